/* SPDX-License-Identifier: GPL-2.0 */
/* The events of the ARMv7 Cortex-A CPUs. Only armpmu_v7.c includes this. */

#include <linux/perf/armpmu_cpu.h>

/* No hardware has this code: it is how users ask for the cycle counter. */
#define V7_CYCLE_COUNTER_CODE	0xff

static const struct armpmu_event v7_pmuv1_events[] = {
	ARMPMU_CPU_EVENT("sw_incr", 0x00, .help = "Increments by software"),
	ARMPMU_CPU_EVENT("l1i_cache_refill", 0x01, .help = "Level 1 instruction cache refills"),
	ARMPMU_CPU_EVENT("l1i_tlb_refill", 0x02, .help = "Level 1 instruction TLB refills"),
	ARMPMU_CPU_EVENT("l1d_cache_refill", 0x03, .help = "Level 1 data cache refills"),
	ARMPMU_CPU_EVENT("l1d_cache", 0x04, .help = "Level 1 data cache lookups"),
	ARMPMU_CPU_EVENT("l1d_tlb_refill", 0x05, .help = "Level 1 data TLB refills"),
	ARMPMU_CPU_EVENT("ld_retired", 0x06, .help = "Loads executed"),
	ARMPMU_CPU_EVENT("st_retired", 0x07, .help = "Stores executed"),
	ARMPMU_CPU_EVENT("inst_retired", 0x08, .help = "Instructions executed"),
	ARMPMU_CPU_EVENT("exc_taken", 0x09, .help = "Exceptions taken"),
	ARMPMU_CPU_EVENT("exc_return", 0x0A, .help = "Returns from exceptions"),
	ARMPMU_CPU_EVENT("cid_write_retired", 0x0B, .help = "Writes to CONTEXTIDR"),
	ARMPMU_CPU_EVENT("pc_write_retired", 0x0C, .help = "Changes of the PC by software"),
	ARMPMU_CPU_EVENT("br_immed_retired", 0x0D, .help = "Direct branches executed"),
	ARMPMU_CPU_EVENT("br_return_retired", 0x0E, .help = "Returns from procedures"),
	ARMPMU_CPU_EVENT("unaligned_ldst_retired", 0x0F, .help = "Unaligned loads and stores"),
	ARMPMU_CPU_EVENT("br_mis_pred", 0x10, .help = "Branches mispredicted, or not predicted"),
	ARMPMU_CPU_EVENT("cpu_cycles", 0x11, .help = "Cycles of the CPU"),
	ARMPMU_CPU_EVENT("br_pred", 0x12, .help = "Branches that could be predicted"),
	{}
};

static const struct armpmu_event v7_pmuv2_events[] = {
	ARMPMU_CPU_EVENT("mem_access", 0x13, .help = "Data accesses to memory"),
	ARMPMU_CPU_EVENT("l1i_cache", 0x14, .help = "Level 1 instruction cache lookups"),
	ARMPMU_CPU_EVENT("l1d_cache_wb", 0x15, .help = "Level 1 data cache write-backs"),
	ARMPMU_CPU_EVENT("l2d_cache", 0x16, .help = "Level 2 data cache lookups"),
	ARMPMU_CPU_EVENT("l2d_cache_refill", 0x17, .help = "Level 2 data cache refills"),
	ARMPMU_CPU_EVENT("l2d_cache_wb", 0x18, .help = "Level 2 data cache write-backs"),
	ARMPMU_CPU_EVENT("bus_access", 0x19, .help = "Beats of data on the CPU's bus"),
	ARMPMU_CPU_EVENT("memory_error", 0x1A, .help = "Errors in the CPU's own RAMs"),
	ARMPMU_CPU_EVENT("inst_spec", 0x1B, .help = "Instructions begun, if only speculatively"),
	ARMPMU_CPU_EVENT("ttbr_write_retired", 0x1C, .help = "Writes to a translation table base"),
	ARMPMU_CPU_EVENT("bus_cycles", 0x1D, .help = "Cycles of the CPU's bus"),
	{}
};

/* Where the hardware does not tell reads from writes, both get the total. */
#define EITHER_WAY(cache, result, code) \
	ARMPMU_CACHE(cache, READ, result, code), ARMPMU_CACHE(cache, WRITE, result, code)

/* Where it does, the code for writes follows that for reads. */
#define EACH_WAY(cache, result, code) \
	ARMPMU_CACHE(cache, READ, result, code), ARMPMU_CACHE(cache, WRITE, result, (code) + 1)

static const struct armpmu_generic v7_pmuv1_generic[] = {
	ARMPMU_HW(CPU_CYCLES, V7_CYCLE_COUNTER_CODE),
	ARMPMU_HW(INSTRUCTIONS, 0x08),
	ARMPMU_HW(CACHE_REFERENCES, 0x04),
	ARMPMU_HW(CACHE_MISSES, 0x03),
	ARMPMU_HW(BRANCH_INSTRUCTIONS, 0x0c),
	ARMPMU_HW(BRANCH_MISSES, 0x10),
	EITHER_WAY(L1D, ACCESS, 0x04),
	EITHER_WAY(L1D, MISS, 0x03),
	ARMPMU_CACHE(L1I, READ, MISS, 0x01),
	EITHER_WAY(DTLB, MISS, 0x05),
	EITHER_WAY(ITLB, MISS, 0x02),
	EITHER_WAY(BPU, ACCESS, 0x12),
	EITHER_WAY(BPU, MISS, 0x10),
	{}
};

static const struct armpmu_generic v7_pmuv2_generic[] = {
	ARMPMU_HW(BUS_CYCLES, 0x1d),
	ARMPMU_CACHE(L1I, READ, ACCESS, 0x14),
	EITHER_WAY(LL, ACCESS, 0x16),
	EITHER_WAY(LL, MISS, 0x17),
	{}
};

/* The CPUs' own codes, which come before the architected ones above. */
static const struct armpmu_generic v7_a5_generic[] = {
	ARMPMU_CACHE(L1I, READ, ACCESS, 0x14),
	/* Line fills by the prefetcher, and those that it dropped */
	ARMPMU_CACHE(L1D, PREFETCH, ACCESS, 0xc2),
	ARMPMU_CACHE(L1D, PREFETCH, MISS, 0xc3),
	ARMPMU_CACHE(L1I, PREFETCH, ACCESS, 0xc2),
	ARMPMU_CACHE(L1I, PREFETCH, MISS, 0xc3),
	{}
};

static const struct armpmu_generic v7_a8_generic[] = {
	ARMPMU_HW(STALLED_CYCLES_FRONTEND, 0x56),
	ARMPMU_CACHE(L1I, READ, ACCESS, 0x50),
	EITHER_WAY(LL, ACCESS, 0x43),
	EITHER_WAY(LL, MISS, 0x44),
	{}
};

static const struct armpmu_generic v7_a9_generic[] = {
	/* It has no event 0x08; this one counts at the rename stage. */
	ARMPMU_HW(INSTRUCTIONS, 0x68),
	ARMPMU_HW(STALLED_CYCLES_FRONTEND, 0x60),
	ARMPMU_HW(STALLED_CYCLES_BACKEND, 0x66),
	{}
};

static const struct armpmu_generic v7_a12_generic[] = {
	ARMPMU_HW(BRANCH_INSTRUCTIONS, 0x76),
	EACH_WAY(L1D, ACCESS, 0x40),
	EACH_WAY(LL, ACCESS, 0x50),
	ARMPMU_CACHE(DTLB, PREFETCH, MISS, 0xe7),
	{}
};

static const struct armpmu_generic v7_a15_generic[] = {
	ARMPMU_HW(BRANCH_INSTRUCTIONS, 0x76),
	EACH_WAY(L1D, ACCESS, 0x40),
	EACH_WAY(L1D, MISS, 0x42),
	EACH_WAY(DTLB, MISS, 0x4c),
	EACH_WAY(LL, ACCESS, 0x50),
	EACH_WAY(LL, MISS, 0x52),
	{}
};
