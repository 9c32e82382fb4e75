// SPDX-License-Identifier: GPL-2.0
/* The CPUs that have a PMUv3: the name of each, and the events that are its own. */

#include "pmuv3.h"

/* Arm's recommended codes for reads and for writes. An architected event comes first. */
#define BY_DIRECTION(cache, result, event)						\
	ARMPMU_CACHE(cache, READ, result, ARMV8_IMPDEF_PERFCTR_##event##_RD),		\
	ARMPMU_CACHE(cache, WRITE, result, ARMV8_IMPDEF_PERFCTR_##event##_WR)

static const struct armpmu_generic a53_generic[] = {
	ARMPMU_CACHE(L1D, PREFETCH, MISS, 0xc2),
	BY_DIRECTION(NODE, ACCESS, BUS_ACCESS),
	{}
};

static const struct armpmu_generic a57_generic[] = {
	BY_DIRECTION(L1D, ACCESS, L1D_CACHE),
	BY_DIRECTION(L1D, MISS, L1D_CACHE_REFILL),
	BY_DIRECTION(DTLB, MISS, L1D_TLB_REFILL),
	BY_DIRECTION(NODE, ACCESS, BUS_ACCESS),
	{}
};

static const struct armpmu_generic a73_generic[] = {
	BY_DIRECTION(L1D, ACCESS, L1D_CACHE),
	{}
};

static const struct armpmu_generic thunder_generic[] = {
	BY_DIRECTION(L1D, ACCESS, L1D_CACHE),
	ARMPMU_CACHE(L1D, READ, MISS, ARMV8_IMPDEF_PERFCTR_L1D_CACHE_REFILL_RD),
	ARMPMU_CACHE(L1D, WRITE, MISS, 0xe9),
	ARMPMU_CACHE(L1D, PREFETCH, ACCESS, 0xea),
	ARMPMU_CACHE(L1D, PREFETCH, MISS, 0xeb),
	ARMPMU_CACHE(L1I, PREFETCH, ACCESS, 0xec),
	ARMPMU_CACHE(L1I, PREFETCH, MISS, 0xed),
	BY_DIRECTION(DTLB, ACCESS, L1D_TLB),
	BY_DIRECTION(DTLB, MISS, L1D_TLB_REFILL),
	{}
};

static const struct armpmu_generic vulcan_generic[] = {
	BY_DIRECTION(L1D, ACCESS, L1D_CACHE),
	BY_DIRECTION(L1D, MISS, L1D_CACHE_REFILL),
	BY_DIRECTION(DTLB, ACCESS, L1D_TLB),
	BY_DIRECTION(DTLB, MISS, L1D_TLB_REFILL),
	BY_DIRECTION(NODE, ACCESS, BUS_ACCESS),
	{}
};

#define MODEL(match, ...) \
	{ .compatible = match, .data = &(const struct pmuv3_model){ __VA_ARGS__ } }

const struct of_device_id pmuv3_matches[] = {
	MODEL("arm,armv8-pmuv3", "armv8_pmuv3"),
	MODEL("arm,c1-nano-pmu", "armv8_c1_nano"),
	MODEL("arm,c1-premium-pmu", "armv8_c1_premium"),
	MODEL("arm,c1-pro-pmu", "armv8_c1_pro"),
	MODEL("arm,c1-ultra-pmu", "armv8_c1_ultra"),
	MODEL("arm,cortex-a34-pmu", "armv8_cortex_a34"),
	MODEL("arm,cortex-a35-pmu", "armv8_cortex_a35", a53_generic),
	MODEL("arm,cortex-a53-pmu", "armv8_cortex_a53", a53_generic),
	MODEL("arm,cortex-a55-pmu", "armv8_cortex_a55"),
	MODEL("arm,cortex-a57-pmu", "armv8_cortex_a57", a57_generic),
	MODEL("arm,cortex-a65-pmu", "armv8_cortex_a65"),
	MODEL("arm,cortex-a72-pmu", "armv8_cortex_a72", a57_generic),
	MODEL("arm,cortex-a73-pmu", "armv8_cortex_a73", a73_generic),
	MODEL("arm,cortex-a75-pmu", "armv8_cortex_a75"),
	MODEL("arm,cortex-a76-pmu", "armv8_cortex_a76"),
	MODEL("arm,cortex-a77-pmu", "armv8_cortex_a77"),
	MODEL("arm,cortex-a78-pmu", "armv8_cortex_a78"),
	MODEL("arm,cortex-a320-pmu", "armv9_cortex_a320"),
	MODEL("arm,cortex-a510-pmu", "armv9_cortex_a510"),
	MODEL("arm,cortex-a520-pmu", "armv9_cortex_a520"),
	MODEL("arm,cortex-a520ae-pmu", "armv9_cortex_a520ae"),
	MODEL("arm,cortex-a710-pmu", "armv9_cortex_a710"),
	MODEL("arm,cortex-a715-pmu", "armv9_cortex_a715"),
	MODEL("arm,cortex-a720-pmu", "armv9_cortex_a720"),
	MODEL("arm,cortex-a720ae-pmu", "armv9_cortex_a720ae"),
	MODEL("arm,cortex-a725-pmu", "armv9_cortex_a725"),
	MODEL("arm,cortex-x1-pmu", "armv8_cortex_x1"),
	MODEL("arm,cortex-x2-pmu", "armv9_cortex_x2"),
	MODEL("arm,cortex-x3-pmu", "armv9_cortex_x3"),
	MODEL("arm,cortex-x4-pmu", "armv9_cortex_x4"),
	MODEL("arm,cortex-x925-pmu", "armv9_cortex_x925"),
	MODEL("arm,neoverse-e1-pmu", "armv8_neoverse_e1"),
	MODEL("arm,neoverse-n1-pmu", "armv8_neoverse_n1"),
	MODEL("arm,neoverse-n2-pmu", "armv9_neoverse_n2"),
	MODEL("arm,neoverse-n3-pmu", "armv9_neoverse_n3"),
	MODEL("arm,neoverse-v1-pmu", "armv8_neoverse_v1"),
	MODEL("arm,neoverse-v2-pmu", "armv8_neoverse_v2"),
	MODEL("arm,neoverse-v3-pmu", "armv8_neoverse_v3"),
	MODEL("arm,neoverse-v3ae-pmu", "armv8_neoverse_v3ae"),
	MODEL("arm,rainier-pmu", "armv8_rainier"),
	MODEL("brcm,vulcan-pmu", "armv8_brcm_vulcan", vulcan_generic),
	MODEL("cavium,thunder-pmu", "armv8_cavium_thunder", thunder_generic),
	MODEL("nvidia,carmel-pmu", "armv8_nvidia_carmel"),
	MODEL("nvidia,denver-pmu", "armv8_nvidia_denver"),
	MODEL("samsung,mongoose-pmu", "armv8_samsung_mongoose"),
	{}
};
