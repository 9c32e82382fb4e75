/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the CPU scope share. */
#ifndef _ARMPMU_CPU_H
#define _ARMPMU_CPU_H

#include "counter.h"

/* What the CPU scope keeps of a struct armpmu_cpu_desc. */
struct armpmu_cpu {
	const struct armpmu_generic *generic[ARMPMU_MAX_GENERIC_TABLES];
	bool has_filters;
	bool reloads_running;
	void (*open_to_user)(struct arm_pmu *pmu, bool open, u64 counters);
};

/* A CPU has one PMU at most. Interrupts find it here, since two PMUs may share a PPI. */
DECLARE_PER_CPU(struct armpmu_unit *, armpmu_cpu_unit);

static inline struct armpmu_unit *armpmu_unit_of(struct armpmu_core *core, int cpu)
{
	return *per_cpu_ptr(core->units, cpu);
}

/* Where the kernel runs. */
enum armpmu_mode {
	ARMPMU_VHE_HOST,
	ARMPMU_NVHE_HOST,
	ARMPMU_GUEST,
};

/* How an event's exclude_* bits are carried out. */
struct armpmu_exclusion {
	u32 filter;		/* P, U and NSH, as the selector has them */
	enum armpmu_world world;
	bool guest_started;	/* only KVM may start the counter */
};

/* cpu_exclude.c */
struct armpmu_exclusion armpmu_exclusion(const struct perf_event_attr *attr, enum armpmu_mode mode);

/* cpu_irq.c */
int armpmu_request_cpu_irqs(struct armpmu_core *core, const int *irqs);
void armpmu_enable_cpu_irq(struct armpmu_unit *unit);
void armpmu_disable_cpu_irq(struct armpmu_unit *unit);

/* cpu_wiring.c */
int armpmu_read_wiring(struct platform_device *pdev, struct cpumask *cpus, int *irqs);

#endif /* _ARMPMU_CPU_H */
