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
	ARMPMU_CPU_EVENT("l1i_cache_refill", 0x0001, .help = "Level 1 instruction cache refills"),
	ARMPMU_CPU_EVENT("l1i_tlb_refill", 0x0002, .help = "Level 1 instruction TLB refills"),
	ARMPMU_CPU_EVENT("l1d_cache_refill", 0x0003, .help = "Level 1 data cache refills"),
	ARMPMU_CPU_EVENT("l1d_cache", 0x0004, .help = "Level 1 data cache lookups"),
	ARMPMU_CPU_EVENT("l1d_tlb_refill", 0x0005, .help = "Level 1 data TLB refills"),
	ARMPMU_CPU_EVENT("ld_retired", 0x0006, .help = "Loads executed"),
	ARMPMU_CPU_EVENT("st_retired", 0x0007, .help = "Stores executed"),
	ARMPMU_CPU_EVENT("inst_retired", 0x0008, .help = "Instructions executed"),
	ARMPMU_CPU_EVENT("exc_taken", 0x0009, .help = "Exceptions taken"),
	ARMPMU_CPU_EVENT("exc_return", 0x000a, .help = "Returns from exceptions"),
	ARMPMU_CPU_EVENT("cid_write_retired", 0x000b, .help = "Writes to CONTEXTIDR"),
	ARMPMU_CPU_EVENT("pc_write_retired", 0x000c, .help = "Changes of the PC by software"),
	ARMPMU_CPU_EVENT("br_immed_retired", 0x000d, .help = "Direct branches executed"),
	ARMPMU_CPU_EVENT("br_return_retired", 0x000e, .help = "Returns from procedures"),
	ARMPMU_CPU_EVENT("unaligned_ldst_retired", 0x000f, .help = "Unaligned loads and stores"),
	ARMPMU_CPU_EVENT("br_mis_pred", 0x0010, .help = "Branches mispredicted, or not predicted"),
	ARMPMU_CPU_EVENT("cpu_cycles", 0x0011, .help = "Cycles of the CPU"),
	ARMPMU_CPU_EVENT("br_pred", 0x0012, .help = "Branches that could be predicted"),
	ARMPMU_CPU_EVENT("mem_access", 0x0013, .help = "Data accesses to memory"),
	ARMPMU_CPU_EVENT("l1i_cache", 0x0014, .help = "Level 1 instruction cache lookups"),
	ARMPMU_CPU_EVENT("l1d_cache_wb", 0x0015, .help = "Level 1 data cache write-backs"),
	ARMPMU_CPU_EVENT("l2d_cache", 0x0016, .help = "Level 2 data cache lookups"),
	ARMPMU_CPU_EVENT("l2d_cache_refill", 0x0017, .help = "Level 2 data cache refills"),
	ARMPMU_CPU_EVENT("l2d_cache_wb", 0x0018, .help = "Level 2 data cache write-backs"),
	ARMPMU_CPU_EVENT("bus_access", 0x0019, .help = "Beats of data on the CPU's bus"),
	ARMPMU_CPU_EVENT("memory_error", 0x001a, .help = "Errors in the CPU's own RAMs"),
	ARMPMU_CPU_EVENT("inst_spec", 0x001b, .help = "Instructions begun, if only speculatively"),
	ARMPMU_CPU_EVENT("ttbr_write_retired", 0x001c,
			 .help = "Writes to a translation table base"),
	ARMPMU_CPU_EVENT("bus_cycles", 0x001d, .help = "Cycles of the CPU's bus"),
	ARMPMU_CPU_EVENT("l1d_cache_allocate", 0x001f,
			 .help = "Level 1 lines allocated, with no refill"),
	ARMPMU_CPU_EVENT("l2d_cache_allocate", 0x0020,
			 .help = "Level 2 lines allocated, with no refill"),
	ARMPMU_CPU_EVENT("br_retired", 0x0021, .help = "Branches executed"),
	ARMPMU_CPU_EVENT("br_mis_pred_retired", 0x0022, .help = "Mispredicted branches executed"),
	ARMPMU_CPU_EVENT("stall_frontend", 0x0023, .help = "Cycles with no operation to issue"),
	ARMPMU_CPU_EVENT("stall_backend", 0x0024,
			 .help = "Cycles in which no operation can be issued"),
	ARMPMU_CPU_EVENT("l1d_tlb", 0x0025, .help = "Level 1 data TLB lookups"),
	ARMPMU_CPU_EVENT("l1i_tlb", 0x0026, .help = "Level 1 instruction TLB lookups"),
	ARMPMU_CPU_EVENT("l2i_cache", 0x0027, .help = "Level 2 instruction cache lookups"),
	ARMPMU_CPU_EVENT("l2i_cache_refill", 0x0028, .help = "Level 2 instruction cache refills"),
	ARMPMU_CPU_EVENT("l3d_cache_allocate", 0x0029,
			 .help = "Level 3 lines allocated, with no refill"),
	ARMPMU_CPU_EVENT("l3d_cache_refill", 0x002a, .help = "Level 3 data cache refills"),
	ARMPMU_CPU_EVENT("l3d_cache", 0x002b, .help = "Level 3 data cache lookups"),
	ARMPMU_CPU_EVENT("l3d_cache_wb", 0x002c, .help = "Level 3 data cache write-backs"),
	ARMPMU_CPU_EVENT("l2d_tlb_refill", 0x002d, .help = "Level 2 data TLB refills"),
	ARMPMU_CPU_EVENT("l2i_tlb_refill", 0x002e, .help = "Level 2 instruction TLB refills"),
	ARMPMU_CPU_EVENT("l2d_tlb", 0x002f, .help = "Level 2 data TLB lookups"),
	ARMPMU_CPU_EVENT("l2i_tlb", 0x0030, .help = "Level 2 instruction TLB lookups"),
	ARMPMU_CPU_EVENT("remote_access", 0x0031, .help = "Accesses to another socket"),
	ARMPMU_CPU_EVENT("ll_cache", 0x0032, .help = "Last-level cache lookups"),
	ARMPMU_CPU_EVENT("ll_cache_miss", 0x0033, .help = "Last-level cache misses"),
	ARMPMU_CPU_EVENT("dtlb_walk", 0x0034, .help = "Data accesses that walk a page table"),
	ARMPMU_CPU_EVENT("itlb_walk", 0x0035, .help = "Fetches that walk a page table"),
	ARMPMU_CPU_EVENT("ll_cache_rd", 0x0036, .help = "Last-level cache lookups for reads"),
	ARMPMU_CPU_EVENT("ll_cache_miss_rd", 0x0037, .help = "Last-level cache misses for reads"),
	ARMPMU_CPU_EVENT("remote_access_rd", 0x0038, .help = "Reads from another socket"),
	ARMPMU_CPU_EVENT("l1d_cache_lmiss_rd", 0x0039, .help = "Slow read misses at level 1"),
	ARMPMU_CPU_EVENT("op_retired", 0x003a, .help = "Micro-operations executed"),
	ARMPMU_CPU_EVENT("op_spec", 0x003b,
			 .help = "Micro-operations begun, if only speculatively"),
	ARMPMU_CPU_EVENT("stall", 0x003c, .help = "Cycles in which nothing is issued"),
	ARMPMU_CPU_EVENT("stall_slot_backend", 0x003d, .help = "Issue slots lost to the back end"),
	ARMPMU_CPU_EVENT("stall_slot_frontend", 0x003e,
			 .help = "Issue slots lost to the front end"),
	ARMPMU_CPU_EVENT("stall_slot", 0x003f, .help = "Issue slots lost"),
	ARMPMU_CPU_EVENT("sample_pop", 0x4000, .help = "Operations that SPE could sample"),
	ARMPMU_CPU_EVENT("sample_feed", 0x4001, .help = "Samples that SPE takes"),
	ARMPMU_CPU_EVENT("sample_filtrate", 0x4002, .help = "Samples that pass SPE's filter"),
	ARMPMU_CPU_EVENT("sample_collision", 0x4003, .help = "Samples lost to an earlier one"),
	ARMPMU_CPU_EVENT("cnt_cycles", 0x4004, .help = "Cycles at a constant frequency"),
	ARMPMU_CPU_EVENT("stall_backend_mem", 0x4005,
			 .help = "Back-end stalls that wait for memory"),
	ARMPMU_CPU_EVENT("l1i_cache_lmiss", 0x4006, .help = "Slow fetch misses at level 1"),
	ARMPMU_CPU_EVENT("l2d_cache_lmiss_rd", 0x4009, .help = "Slow read misses at level 2"),
	ARMPMU_CPU_EVENT("l2i_cache_lmiss", 0x400a, .help = "Slow fetch misses at level 2"),
	ARMPMU_CPU_EVENT("l3d_cache_lmiss_rd", 0x400b, .help = "Slow read misses at level 3"),
	ARMPMU_CPU_EVENT("trb_wrap", 0x400c, .help = "Wraps of the trace buffer"),
	ARMPMU_CPU_EVENT("trb_trig", 0x400e, .help = "Triggers of the trace buffer"),
	ARMPMU_CPU_EVENT("trcextout0", 0x4010, .help = "Output 0 of the trace unit"),
	ARMPMU_CPU_EVENT("trcextout1", 0x4011, .help = "Output 1 of the trace unit"),
	ARMPMU_CPU_EVENT("trcextout2", 0x4012, .help = "Output 2 of the trace unit"),
	ARMPMU_CPU_EVENT("trcextout3", 0x4013, .help = "Output 3 of the trace unit"),
	ARMPMU_CPU_EVENT("cti_trigout4", 0x4018, .help = "Output 4 of the cross trigger"),
	ARMPMU_CPU_EVENT("cti_trigout5", 0x4019, .help = "Output 5 of the cross trigger"),
	ARMPMU_CPU_EVENT("cti_trigout6", 0x401a, .help = "Output 6 of the cross trigger"),
	ARMPMU_CPU_EVENT("cti_trigout7", 0x401b, .help = "Output 7 of the cross trigger"),
	ARMPMU_CPU_EVENT("ldst_align_lat", 0x4020, .help = "Accesses slowed by their alignment"),
	ARMPMU_CPU_EVENT("ld_align_lat", 0x4021, .help = "Loads slowed by their alignment"),
	ARMPMU_CPU_EVENT("st_align_lat", 0x4022, .help = "Stores slowed by their alignment"),
	ARMPMU_CPU_EVENT("mem_access_checked", 0x4024,
			 .help = "Accesses whose memory tag is checked"),
	ARMPMU_CPU_EVENT("mem_access_checked_rd", 0x4025,
			 .help = "Reads whose memory tag is checked"),
	ARMPMU_CPU_EVENT("mem_access_checked_wr", 0x4026,
			 .help = "Writes whose memory tag is checked"),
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
