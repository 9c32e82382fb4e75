/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the PMUv3 backend share. */
#ifndef _ARMPMU_PMUV3_H
#define _ARMPMU_PMUV3_H

#include <linux/mod_devicetable.h>
#include <linux/perf/armpmu_cpu.h>
/* On 32-bit Arm this one needs what the one above includes. */
#include <linux/perf/arm_pmuv3.h>

/* In order of preference. */
enum pmuv3_bank {
	PMUV3_CYCLES,
	PMUV3_INSTRUCTIONS,
	PMUV3_PROGRAMMABLE,
};

#define PMUV3_NR_CAPS	4

/* The PMU's desc.priv. */
struct pmuv3 {
	u32 pmcr;			/* It has every bit but E. */
	u32 threshold_max;
	bool long_counters;
	bool avoid_cycle_counter;
	bool has_pmuacr;
	struct armpmu_cap caps[PMUV3_NR_CAPS + 1];
	char cap_texts[PMUV3_NR_CAPS][sizeof("0x12345678")];
};

/* What a compatible stands for. */
struct pmuv3_model {
	const char *name;
	/* Generic events that only this CPU has codes for. */
	const struct armpmu_generic *generic;
};

/* pmuv3_events.c */
extern const struct armpmu_field pmuv3_fields[];
extern const struct armpmu_event pmuv3_events[];
extern const struct armpmu_generic pmuv3_generic[];
bool pmuv3_has_event(struct arm_pmu *pmu, u64 code);
int pmuv3_map(struct arm_pmu *pmu, const struct perf_event_attr *attr,
	      struct armpmu_config *config);

/* pmuv3_models.c */
extern const struct of_device_id pmuv3_matches[];

/* pmuv3_user.c */
void pmuv3_open_to_user(struct arm_pmu *pmu, bool open, u64 counters);
void pmuv3_register_sysctl(void);

#endif /* _ARMPMU_PMUV3_H */
