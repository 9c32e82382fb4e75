/* SPDX-License-Identifier: GPL-2.0 */
/* What the checks on a register description share with the ops that follow from it. */
#ifndef _ARMPMU_REGS_H
#define _ARMPMU_REGS_H

#include <linux/bitops.h>
#include <linux/perf/armpmu.h>

#define for_each_counter(n, pmu) for_each_set_bit(n, (pmu)->cntr_mask, ARMPMU_MAX_COUNTERS)

static inline bool is_wide(const struct armpmu_reg *reg)
{
	return upper_32_bits(reg->mask);
}

static inline s64 offset_of(const struct armpmu_reg *reg, unsigned int n)
{
	unsigned int nth = reg->packed ? n / reg->packed : n;

	return reg->offsets ? reg->offsets[nth] : reg->offset + (s64)reg->stride * nth;
}

static inline u64 mask_of(const struct armpmu_reg *reg, unsigned int n)
{
	return reg->packed ? reg->mask << (n % reg->packed * (32 / reg->packed)) : reg->mask;
}

static inline const struct armpmu_bank *bank_of(struct arm_pmu *pmu, unsigned int n)
{
	const struct armpmu_bank *bank = pmu->desc.banks;

	while (n < bank->first || n >= bank->first + bank->count)
		bank++;

	return bank;
}

int armpmu_regs_supply(struct arm_pmu *pmu, struct arm_pmu_ops *ops);

#endif /* _ARMPMU_REGS_H */
