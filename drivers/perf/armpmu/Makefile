# SPDX-License-Identifier: GPL-2.0

# Only with CONFIG_GCOV_KERNEL
GCOV_PROFILE := y

obj-$(CONFIG_ARMPMU) += armpmu.o
armpmu-y := core.o counter.o describe.o direct.o dispatch.o event.o overflow.o place.o \
	    regs.o sysfs.o system.o
armpmu-$(CONFIG_DEBUG_FS) += debugfs.o
armpmu-$(CONFIG_ARMPMU_CPU) += cpu.o cpu_event.o cpu_exclude.o cpu_irq.o cpu_sample.o \
			       cpu_unsupported.o cpu_user.o cpu_wiring.o
ifdef CONFIG_KVM
armpmu-$(CONFIG_ARMPMU_CPU) += cpu_kvm.o
endif

obj-$(CONFIG_ARMPMU) += backends/
obj-$(CONFIG_ARMPMU_KUNIT_TEST) += tests/
