/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between Linux 6.12 and 7.3. The rest of the code is written for 7.3. */
#ifndef _ARMPMU_COMPAT_H
#define _ARMPMU_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/perf_event.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/sysctl.h>
#include <linux/topology.h>
#include <linux/version.h>

#if LINUX_VERSION_MAJOR >= 7

#include <linux/hrtimer_bases.h>

static inline u64 armpmu_config4(const struct perf_event_attr *attr) { return attr->config4; }

/* Whether arm_cspmu.c names an APMT node by its ID, and not by the order of probing. */
#define ARMPMU_APMT_NAMES_HAVE_IDS true

#define ARMPMU_IMPORT_KUNIT_NS() MODULE_IMPORT_NS("EXPORTED_FOR_KUNIT_TESTING")

/* What perf keeps for the PMU on one CPU. */
static inline struct perf_cpu_pmu_context *armpmu_perf_context(struct pmu *pmu, int cpu)
{
	return *per_cpu_ptr(pmu->cpu_pmu_context, cpu);
}

/* Whether any event is scheduled through the PMU on this CPU. The PMU has one reference itself. */
static inline bool armpmu_context_in_use(struct pmu *pmu, int cpu)
{
	return atomic_read(&armpmu_perf_context(pmu, cpu)->epc.refcount) > 1;
}

/* The CPUs that a private interrupt is wired to. */
static inline int armpmu_ppi_cpus(struct platform_device *pdev, int irq, struct cpumask *cpus)
{
	const struct cpumask *affinity;

	irq = platform_get_irq_affinity(pdev, 0, &affinity);
	if (irq < 0)
		return irq;
	cpumask_copy(cpus, affinity);
	return 0;
}

#else

static inline u64 armpmu_config4(const struct perf_event_attr *attr) { return 0; }

#define ARMPMU_APMT_NAMES_HAVE_IDS false

#define ARMPMU_IMPORT_KUNIT_NS() MODULE_IMPORT_NS(EXPORTED_FOR_KUNIT_TESTING)

static inline struct perf_cpu_pmu_context *armpmu_perf_context(struct pmu *pmu, int cpu)
{
	return per_cpu_ptr(pmu->cpu_pmu_context, cpu);
}

static inline bool armpmu_context_in_use(struct pmu *pmu, int cpu)
{
	return READ_ONCE(armpmu_perf_context(pmu, cpu)->epc.ctx);
}

static inline int armpmu_ppi_cpus(struct platform_device *pdev, int irq, struct cpumask *cpus)
{
	return irq_get_percpu_devid_partition(irq, cpus);
}

static inline int armpmu_request_percpu_nmi(unsigned int irq, irq_handler_t handler,
					    const char *name, const struct cpumask *cpus,
					    void __percpu *data)
{
	return request_percpu_nmi(irq, handler, name, data);
}

#define request_percpu_nmi armpmu_request_percpu_nmi

static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#ifndef kzalloc_obj
#define kzalloc_obj(object) kzalloc(sizeof(object), GFP_KERNEL)
#endif

/* This kernel's prototype lacks the const, but it does not write to the table. */
#undef register_sysctl
#define register_sysctl(path, table) register_sysctl_sz(path, (void *)(table), ARRAY_SIZE(table))

#define topology_core_has_smt(cpu) (cpu_topology[cpu].thread_id != -1)

/* This kernel's KVM and boot code do not provide for PMUACR. */
#define ARMV8_PMU_USERENR_UEN 0
static inline bool is_pmuv3p9(int pmuver) { return false; }
static inline void write_pmuacr(u64 counters) {}

#endif

#endif /* _ARMPMU_COMPAT_H */
