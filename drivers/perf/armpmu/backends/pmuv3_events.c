// SPDX-License-Identifier: GPL-2.0
/* The events that the PMUv3 architecture defines, and which counters can take one. */

#include <kunit/visibility.h>
#include <linux/bitfield.h>

#include "pmuv3.h"

#define PMUV3_EXTENDED_EVENTS	0x4000

enum { EVENT, LONG, RDPMC, THRESHOLD_COUNT, THRESHOLD_COMPARE, THRESHOLD };

/* The threshold fields land where the selector has TC and TH. */
const struct armpmu_field pmuv3_fields[] = {
	[EVENT]			= ARMPMU_CODE_FIELD("event", 0, 15),
	[LONG]			= { "long", 1, 0, 0, ARMPMU_TO_MAP },
	[RDPMC]			= { "rdpmc", 1, 1, 1, ARMPMU_TO_MAP },
	[THRESHOLD_COUNT]	= { "threshold_count", 1, 2, 2, ARMPMU_TO_FILTER, 61 },
	[THRESHOLD_COMPARE]	= { "threshold_compare", 1, 3, 4, ARMPMU_TO_FILTER, 62 },
	[THRESHOLD]		= { "threshold", 1, 5, 16, ARMPMU_TO_FILTER, 32 },
	{}
};
EXPORT_SYMBOL_IF_KUNIT(pmuv3_fields);

/* All but SW_INCR and CHAIN, which make sense only on a counter of the user's choosing. */
const struct armpmu_event pmuv3_events[] = {
	ARMPMU_EVENT("l1i_cache_refill", 0x0001),
	ARMPMU_EVENT("l1i_tlb_refill", 0x0002),
	ARMPMU_EVENT("l1d_cache_refill", 0x0003),
	ARMPMU_EVENT("l1d_cache", 0x0004),
	ARMPMU_EVENT("l1d_tlb_refill", 0x0005),
	ARMPMU_EVENT("ld_retired", 0x0006),
	ARMPMU_EVENT("st_retired", 0x0007),
	ARMPMU_EVENT("inst_retired", 0x0008),
	ARMPMU_EVENT("exc_taken", 0x0009),
	ARMPMU_EVENT("exc_return", 0x000a),
	ARMPMU_EVENT("cid_write_retired", 0x000b),
	ARMPMU_EVENT("pc_write_retired", 0x000c),
	ARMPMU_EVENT("br_immed_retired", 0x000d),
	ARMPMU_EVENT("br_return_retired", 0x000e),
	ARMPMU_EVENT("unaligned_ldst_retired", 0x000f),
	ARMPMU_EVENT("br_mis_pred", 0x0010),
	ARMPMU_EVENT("cpu_cycles", 0x0011),
	ARMPMU_EVENT("br_pred", 0x0012),
	ARMPMU_EVENT("mem_access", 0x0013),
	ARMPMU_EVENT("l1i_cache", 0x0014),
	ARMPMU_EVENT("l1d_cache_wb", 0x0015),
	ARMPMU_EVENT("l2d_cache", 0x0016),
	ARMPMU_EVENT("l2d_cache_refill", 0x0017),
	ARMPMU_EVENT("l2d_cache_wb", 0x0018),
	ARMPMU_EVENT("bus_access", 0x0019),
	ARMPMU_EVENT("memory_error", 0x001a),
	ARMPMU_EVENT("inst_spec", 0x001b),
	ARMPMU_EVENT("ttbr_write_retired", 0x001c),
	ARMPMU_EVENT("bus_cycles", 0x001d),
	ARMPMU_EVENT("l1d_cache_allocate", 0x001f),
	ARMPMU_EVENT("l2d_cache_allocate", 0x0020),
	ARMPMU_EVENT("br_retired", 0x0021),
	ARMPMU_EVENT("br_mis_pred_retired", 0x0022),
	ARMPMU_EVENT("stall_frontend", 0x0023),
	ARMPMU_EVENT("stall_backend", 0x0024),
	ARMPMU_EVENT("l1d_tlb", 0x0025),
	ARMPMU_EVENT("l1i_tlb", 0x0026),
	ARMPMU_EVENT("l2i_cache", 0x0027),
	ARMPMU_EVENT("l2i_cache_refill", 0x0028),
	ARMPMU_EVENT("l3d_cache_allocate", 0x0029),
	ARMPMU_EVENT("l3d_cache_refill", 0x002a),
	ARMPMU_EVENT("l3d_cache", 0x002b),
	ARMPMU_EVENT("l3d_cache_wb", 0x002c),
	ARMPMU_EVENT("l2d_tlb_refill", 0x002d),
	ARMPMU_EVENT("l2i_tlb_refill", 0x002e),
	ARMPMU_EVENT("l2d_tlb", 0x002f),
	ARMPMU_EVENT("l2i_tlb", 0x0030),
	ARMPMU_EVENT("remote_access", 0x0031),
	ARMPMU_EVENT("ll_cache", 0x0032),
	ARMPMU_EVENT("ll_cache_miss", 0x0033),
	ARMPMU_EVENT("dtlb_walk", 0x0034),
	ARMPMU_EVENT("itlb_walk", 0x0035),
	ARMPMU_EVENT("ll_cache_rd", 0x0036),
	ARMPMU_EVENT("ll_cache_miss_rd", 0x0037),
	ARMPMU_EVENT("remote_access_rd", 0x0038),
	ARMPMU_EVENT("l1d_cache_lmiss_rd", 0x0039),
	ARMPMU_EVENT("op_retired", 0x003a),
	ARMPMU_EVENT("op_spec", 0x003b),
	ARMPMU_EVENT("stall", 0x003c),
	ARMPMU_EVENT("stall_slot_backend", 0x003d),
	ARMPMU_EVENT("stall_slot_frontend", 0x003e),
	ARMPMU_EVENT("stall_slot", 0x003f),
	ARMPMU_EVENT("sample_pop", 0x4000),
	ARMPMU_EVENT("sample_feed", 0x4001),
	ARMPMU_EVENT("sample_filtrate", 0x4002),
	ARMPMU_EVENT("sample_collision", 0x4003),
	ARMPMU_EVENT("cnt_cycles", 0x4004),
	ARMPMU_EVENT("stall_backend_mem", 0x4005),
	ARMPMU_EVENT("l1i_cache_lmiss", 0x4006),
	ARMPMU_EVENT("l2d_cache_lmiss_rd", 0x4009),
	ARMPMU_EVENT("l2i_cache_lmiss", 0x400a),
	ARMPMU_EVENT("l3d_cache_lmiss_rd", 0x400b),
	ARMPMU_EVENT("trb_wrap", 0x400c),
	ARMPMU_EVENT("trb_trig", 0x400e),
	ARMPMU_EVENT("trcextout0", 0x4010),
	ARMPMU_EVENT("trcextout1", 0x4011),
	ARMPMU_EVENT("trcextout2", 0x4012),
	ARMPMU_EVENT("trcextout3", 0x4013),
	ARMPMU_EVENT("cti_trigout4", 0x4018),
	ARMPMU_EVENT("cti_trigout5", 0x4019),
	ARMPMU_EVENT("cti_trigout6", 0x401a),
	ARMPMU_EVENT("cti_trigout7", 0x401b),
	ARMPMU_EVENT("ldst_align_lat", 0x4020),
	ARMPMU_EVENT("ld_align_lat", 0x4021),
	ARMPMU_EVENT("st_align_lat", 0x4022),
	ARMPMU_EVENT("mem_access_checked", 0x4024),
	ARMPMU_EVENT("mem_access_checked_rd", 0x4025),
	ARMPMU_EVENT("mem_access_checked_wr", 0x4026),
	{}
};

const struct armpmu_generic pmuv3_generic[] = {
	ARMPMU_HW(CPU_CYCLES, ARMV8_PMUV3_PERFCTR_CPU_CYCLES),
	ARMPMU_HW(INSTRUCTIONS, ARMV8_PMUV3_PERFCTR_INST_RETIRED),
	ARMPMU_HW(CACHE_REFERENCES, ARMV8_PMUV3_PERFCTR_L1D_CACHE),
	ARMPMU_HW(CACHE_MISSES, ARMV8_PMUV3_PERFCTR_L1D_CACHE_REFILL),
	/* The second misses branches not taken, so it is only the fallback. */
	ARMPMU_HW(BRANCH_INSTRUCTIONS, ARMV8_PMUV3_PERFCTR_BR_RETIRED),
	ARMPMU_HW(BRANCH_INSTRUCTIONS, ARMV8_PMUV3_PERFCTR_PC_WRITE_RETIRED),
	ARMPMU_HW(BRANCH_MISSES, ARMV8_PMUV3_PERFCTR_BR_MIS_PRED),
	ARMPMU_HW(BUS_CYCLES, ARMV8_PMUV3_PERFCTR_BUS_CYCLES),
	ARMPMU_HW(STALLED_CYCLES_FRONTEND, ARMV8_PMUV3_PERFCTR_STALL_FRONTEND),
	ARMPMU_HW(STALLED_CYCLES_BACKEND, ARMV8_PMUV3_PERFCTR_STALL_BACKEND),
	ARMPMU_CACHE(L1D, READ, ACCESS, ARMV8_PMUV3_PERFCTR_L1D_CACHE),
	ARMPMU_CACHE(L1D, READ, MISS, ARMV8_PMUV3_PERFCTR_L1D_CACHE_REFILL),
	ARMPMU_CACHE(L1I, READ, ACCESS, ARMV8_PMUV3_PERFCTR_L1I_CACHE),
	ARMPMU_CACHE(L1I, READ, MISS, ARMV8_PMUV3_PERFCTR_L1I_CACHE_REFILL),
	ARMPMU_CACHE(LL, READ, ACCESS, ARMV8_PMUV3_PERFCTR_LL_CACHE_RD),
	ARMPMU_CACHE(LL, READ, MISS, ARMV8_PMUV3_PERFCTR_LL_CACHE_MISS_RD),
	ARMPMU_CACHE(DTLB, READ, ACCESS, ARMV8_PMUV3_PERFCTR_L1D_TLB),
	ARMPMU_CACHE(DTLB, READ, MISS, ARMV8_PMUV3_PERFCTR_L1D_TLB_REFILL),
	ARMPMU_CACHE(ITLB, READ, ACCESS, ARMV8_PMUV3_PERFCTR_L1I_TLB),
	ARMPMU_CACHE(ITLB, READ, MISS, ARMV8_PMUV3_PERFCTR_L1I_TLB_REFILL),
	ARMPMU_CACHE(BPU, READ, ACCESS, ARMV8_PMUV3_PERFCTR_BR_PRED),
	ARMPMU_CACHE(BPU, READ, MISS, ARMV8_PMUV3_PERFCTR_BR_MIS_PRED),
	{}
};

/* PMCEID says nothing about the codes that are the implementer's own. */
bool pmuv3_has_event(struct arm_pmu *pmu, u64 code)
{
	if (code < ARMV8_PMUV3_MAX_COMMON_EVENTS)
		return test_bit(code, pmu->pmceid_bitmap);
	if (code - PMUV3_EXTENDED_EVENTS < ARMV8_PMUV3_MAX_COMMON_EVENTS)
		return test_bit(code - PMUV3_EXTENDED_EVENTS, pmu->pmceid_ext_bitmap);
	return true;
}
EXPORT_SYMBOL_IF_KUNIT(pmuv3_has_event);

int pmuv3_map(struct arm_pmu *pmu, const struct perf_event_attr *attr, struct armpmu_config *config)
{
	const struct pmuv3 *v3 = pmu->desc.priv;
	u32 threshold = armpmu_field_get(&pmuv3_fields[THRESHOLD], attr);
	bool wants_64 = armpmu_field_get(&pmuv3_fields[LONG], attr);
	bool rdpmc = armpmu_field_get(&pmuv3_fields[RDPMC], attr);

	if (config->code == ARMV8_PMUV3_PERFCTR_CHAIN)
		return armpmu_refuse(pmu, -EINVAL, "CHAIN counts nothing alone; use \"long\"");
	if (threshold > v3->threshold_max)
		return armpmu_refuse(pmu, -EINVAL, "the threshold is past %u", v3->threshold_max);
	if (!threshold)
		config->filter = 0;

	/* Fixed counters have no threshold, and user space knows no instruction counter. */
	config->banks = BIT(PMUV3_PROGRAMMABLE);
	if (config->code == ARMV8_PMUV3_PERFCTR_CPU_CYCLES && !threshold &&
	    !v3->avoid_cycle_counter)
		config->banks |= BIT(PMUV3_CYCLES);
	if (config->code == ARMV8_PMUV3_PERFCTR_INST_RETIRED && !threshold && !rdpmc)
		config->banks |= BIT(PMUV3_INSTRUCTIONS);

	if (rdpmc)
		config->user_width = wants_64 ? 64 : 32;
	if (!wants_64 || v3->long_counters)
		return 0;

	/* Two short counters make a long one, but user space reads only one register. */
	if (!rdpmc)
		config->paired = true;
	else if (config->banks & BIT(PMUV3_CYCLES))
		config->banks = BIT(PMUV3_CYCLES);
	else
		return armpmu_refuse(pmu, -EOPNOTSUPP, "no one counter has 64 bits for \"rdpmc\"");
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(pmuv3_map);
