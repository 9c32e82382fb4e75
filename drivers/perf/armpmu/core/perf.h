/* SPDX-License-Identifier: GPL-2.0 */
/* What armpmu uses of perf's own records of a PMU: its device, and its context on each CPU. */
#ifndef _ARMPMU_PERF_H
#define _ARMPMU_PERF_H

#include <linux/perf_event.h>

static inline void armpmu_set_parent(struct pmu *pmu, struct device *parent)
{
	pmu->parent = parent;
}

static inline struct perf_cpu_pmu_context *armpmu_perf_context(struct pmu *pmu, int cpu)
{
	return *per_cpu_ptr(pmu->cpu_pmu_context, cpu);
}

/* Whether any event is scheduled through the PMU on this CPU. The PMU has one reference itself. */
static inline bool armpmu_context_in_use(struct pmu *pmu, int cpu)
{
	return atomic_read(&armpmu_perf_context(pmu, cpu)->epc.refcount) > 1;
}

#endif /* _ARMPMU_PERF_H */
