# SPDX-License-Identifier: GPL-2.0
# The compile tests. ARMPMU_HAVE_NAME is defined if the expression in probe-NAME compiles after
# the header before it. All of them do in Linux 7.3. A macro needs no test but #ifdef.

probe-ACPI_APMT		:= linux/acpi.h sizeof(struct acpi_apmt_node)
probe-ACPI_DEV_PARENT	:= linux/acpi.h $(if $(CONFIG_ACPI),acpi_dev_parent,0)
probe-BITMAP_TO_ARR64	:= linux/bitmap.h \
			   BUILD_BUG_ON_ZERO(!__same_type(bitmap_to_arr64(NULL, NULL, 64), void))
probe-CONFIG3		:= uapi/linux/perf_event.h ((struct perf_event_attr *)0)->config3
probe-CONFIG4		:= uapi/linux/perf_event.h ((struct perf_event_attr *)0)->config4
probe-CONST_CLASS	:= linux/device.h class_is_registered, \
			   BUILD_BUG_ON_ZERO(!__same_type(class_register, int(const struct class *)))
probe-CONST_SYSCTL	:= linux/sysctl.h BUILD_BUG_ON_ZERO(!__same_type(register_sysctl_sz, \
			   struct ctl_table_header *(const char *, const struct ctl_table *, size_t)))
probe-CPU_PMU_CONTEXT	:= linux/perf_event.h ((struct pmu *)0)->cpu_pmu_context
probe-CPU_PMU_POINTERS	:= linux/perf_event.h (*((struct pmu *)0)->cpu_pmu_context)->epc
probe-DEVICE_IS_COMPATIBLE := linux/property.h device_is_compatible
probe-DEVM_PM_RUNTIME	:= linux/pm_runtime.h devm_pm_runtime_enable
probe-FREE_DEVICE_NODE	:= linux/of.h __free_device_node
probe-FREE_KFREE	:= linux/slab.h __free_kfree
probe-GUARD_IRQSAVE	:= linux/spinlock.h sizeof(class_irqsave_t)
probe-GUARD_MUTEX	:= linux/mutex.h sizeof(class_mutex_t)
probe-GUARD_RCU		:= linux/rcupdate.h sizeof(class_rcu_t)
probe-HK_TYPE		:= linux/sched/isolation.h HK_TYPE_DOMAIN
probe-HRTIMER_BASES	:= linux/hrtimer_bases.h 0
probe-HRTIMER_SETUP	:= linux/hrtimer.h hrtimer_setup
probe-IRQ_AFFINITY	:= linux/platform_device.h platform_get_irq_affinity
probe-IRQ_SET_AFFINITY	:= linux/interrupt.h ({ extern char __irq_set_affinity; 0; })
probe-MSI_GET_VIRQ	:= linux/msi.h $(if $(CONFIG_GENERIC_MSI_IRQ),msi_get_virq,0)
probe-NMI_AFFINITY	:= linux/interrupt.h request_percpu_nmi(0, NULL, NULL, NULL, NULL)
probe-OF_PROPERTY_PRESENT := linux/of.h of_property_present
probe-PLATFORM_MSI	:= linux/msi.h \
			   $(if $(CONFIG_GENERIC_MSI_IRQ),platform_device_msi_free_irqs_all,0)
probe-PMU_PARENT	:= linux/perf_event.h ((struct pmu *)0)->parent
probe-PMUV3P9		:= linux/perf/arm_pmuv3.h is_pmuv3p9
probe-TOPOLOGY_SMT	:= linux/arch_topology.h topology_core_has_smt

armpmu-probes := $(sort $(patsubst probe-%,compat/%.probe,$(filter probe-%,$(.VARIABLES))))
targets += compat/headers.probed $(armpmu-probes) compat/armpmu_have.h

# Without warnings, only what the language forbids can fail a test.
armpmu-try = $(subst $(armpmu-layer),,$(c_flags)) -w -fsyntax-only -x c

# This stops the build where every test would fail for some other reason. It also has kbuild run
# the tests again whenever the kernel's headers change.
quiet_cmd_armpmu_headers = PROBE   $(obj)/compat
      cmd_armpmu_headers = $(CC) $(armpmu-try) $< && touch $@

$(obj)/compat/headers.probed: $(armpmu-dir)/compat/headers.h FORCE
	$(call if_changed_dep,armpmu_headers)

# The compiler's reasons for a "no" stay in the file.
cmd_armpmu_probe = echo 'void probe(void) { (void)($(wordlist 2,99,$(probe-$*))); }' | \
	$(CC) $(filter-out -Wp%,$(armpmu-try)) -include $(firstword $(probe-$*)) - >$@ 2>&1 && \
	echo '$(pound)define ARMPMU_HAVE_$*' >$@ || test $$? = 1

$(obj)/compat/%.probe: $(obj)/compat/headers.probed FORCE
	$(call if_changed,armpmu_probe)

cmd_armpmu_have = sed -n '/^.define ARMPMU_HAVE_/p' $(real-prereqs) >$@

$(obj)/compat/armpmu_have.h: $(addprefix $(obj)/,$(armpmu-probes)) FORCE
	$(call if_changed,armpmu_have)
