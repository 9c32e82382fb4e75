// SPDX-License-Identifier: GPL-2.0
/*
 * The default ops that follow from a register description.
 *
 * The accessors are relaxed: accesses to one device stay in order, and nothing
 * here is ordered against memory.
 */
#include <linux/device.h>
#include <linux/export.h>
#include <linux/io-64-nonatomic-lo-hi.h>

#include "regs.h"

/* The upper half moves once in 2^32 events, so only a broken block uses these up. */
#define TORN_READ_TRIES	4

/* Where one field is. Registration works that out, so that the ops need not. */
struct location {
	void __iomem *addr;
	void __iomem *clear;	/* Writing ones here clears bits. It may be the same address. */
	const struct armpmu_reg *reg;
	u64 mask;		/* It is zero if there is no such field. */
	u8 shift;
	bool wide;		/* The field reaches past bit 31. */
	bool plain;		/* One 32-bit write sets it, and nothing else has to be kept. */
	bool set_clear;		/* It is 32 bits wide, and writing ones to @addr sets bits. */
	bool inverted;
	u32 ones;
};

struct armpmu_regs_map {
	const struct arm_pmu_ops *ops;
	struct location gate, shared;
	/* These have an entry for each counter, or are NULL if the description lacks them. */
	struct location *count, *zero, *select, *filter, *filter2, *enable;
	/* These have one for each register, with the fields of all its counters, and then none. */
	struct location *irq_enable, *overflow;
};

static noinline u64 load_wide(const struct location *at)
{
	unsigned int tries = TORN_READ_TRIES;
	u32 low, high, before;

	if (IS_ENABLED(CONFIG_64BIT) && at->reg->atomic64)
		return readq_relaxed(at->addr);

	high = readl_relaxed(at->addr + 4);
	do {
		before = high;
		low = readl_relaxed(at->addr);
		high = readl_relaxed(at->addr + 4);
	} while (high != before && --tries);

	return (u64)high << 32 | low;
}

static __always_inline u64 load(const struct location *at)
{
	return at->wide ? load_wide(at) : readl_relaxed(at->addr);
}

static void store(const struct location *at, void __iomem *addr, u64 value)
{
	if (!at->wide)
		writel_relaxed(value, addr);
	else if (at->reg->atomic64)
		writeq_relaxed(value, addr);
	else
		lo_hi_writeq_relaxed(value, addr);
}

/* Set and clear bits of the register. */
static void change(const struct location *at, u64 set, u64 clear)
{
	const struct armpmu_reg *reg = at->reg;

	if (reg->inverted)
		swap(set, clear);

	if (reg->has_clear) {
		if (clear)
			store(at, at->clear, clear);
		if (set)
			store(at, at->addr, set);
		return;
	}

	if (reg->keep || reg->packed)
		set |= load(at) & ~clear;
	store(at, at->addr, set | reg->ones);
}

/* This stays out of line, so that an op which makes one plain write needs no stack frame. */
static noinline void change_field(const struct location *at, u64 value)
{
	if (at->mask)
		change(at, value << at->shift & at->mask, ~value << at->shift & at->mask);
}

static __always_inline void put_field(const struct location *at, u64 value)
{
	if (likely(at->plain))
		writel_relaxed(((u32)value << at->shift & at->mask) | at->ones, at->addr);
	else
		change_field(at, value);
}

static u64 regs_read(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct location *at = &pmu->regs_map->count[counter->index];

	if (unlikely(at->wide))
		return load_wide(at) >> at->shift;
	return readl_relaxed(at->addr) >> at->shift;
}

static void regs_write(struct arm_pmu *pmu, const struct armpmu_counter *counter, u64 value)
{
	put_field(&pmu->regs_map->count[counter->index], value);
}

static void regs_zero(struct arm_pmu *pmu, const struct armpmu_counter *counter, u64 value)
{
	put_field(&pmu->regs_map->zero[counter->index], U64_MAX);
}

/**
 * armpmu_regs_select() - The default &arm_pmu_ops.select
 * @pmu: A PMU with a register description.
 * @counter: The counter to program.
 */
void armpmu_regs_select(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct armpmu_config *config = &counter->config;
	const struct armpmu_regs_map *map = pmu->regs_map;

	if (config->uses_shared)
		put_field(&map->shared, config->shared);
	if (counter->fixed)
		return;

	if (map->filter)
		put_field(&map->filter[counter->index], config->filter);
	if (map->filter2)
		put_field(&map->filter2[counter->index], config->filter2);
	if (map->select && !pmu->desc.regs->select_starts)
		put_field(&map->select[counter->index], config->code);
}
EXPORT_SYMBOL_GPL(armpmu_regs_select);

static void regs_start(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct armpmu_regs_map *map = pmu->regs_map;

	if (map->enable)
		put_field(&map->enable[counter->index], U64_MAX);
	else
		put_field(&map->select[counter->index], counter->config.code);
}

static void regs_stop(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct armpmu_regs_map *map = pmu->regs_map;

	put_field(&(map->enable ?: map->select)[counter->index], 0);
}

static noinline void change_enables(const struct location *enable, u64 on, u64 off)
{
	if (upper_32_bits(on | off))
		change(&enable[32], upper_32_bits(on), upper_32_bits(off));
	if (lower_32_bits(on | off))
		change(&enable[0], lower_32_bits(on), lower_32_bits(off));
}

static void regs_commit(struct arm_pmu *pmu, u64 on, u64 off)
{
	const struct location *enable = pmu->regs_map->enable;

	if (unlikely(!enable->set_clear || upper_32_bits(on | off))) {
		change_enables(enable, on, off);
		return;
	}

	if (off)
		writel_relaxed(off, enable->clear);
	if (on)
		writel_relaxed(on, enable->addr);
}

static void regs_enable(struct arm_pmu *pmu, bool on)
{
	put_field(&pmu->regs_map->gate, on ? U64_MAX : 0);
}

static __always_inline bool is_on(const struct location *at, u32 value)
{
	return !!(value & (u32)at->mask) != at->inverted;
}

static bool regs_gate_is_set_up(struct arm_pmu *pmu, bool enabled)
{
	const struct location *gate = &pmu->regs_map->gate;
	u32 value = readl_relaxed(gate->addr);

	/* On most buses, a block that has no power reads as all ones. */
	return value != U32_MAX && is_on(gate, value) == enabled;
}

/* Without a global enable, a block that runs has at least one counter started. */
static bool regs_enable_is_set_up(struct arm_pmu *pmu, bool enabled)
{
	const struct location *enable = pmu->regs_map->enable;
	unsigned int n;

	for_each_counter(n, pmu) {
		u32 value = readl_relaxed(enable[n].addr);

		/* All ones mean no power, unless 32 counters share the register. */
		if (value == U32_MAX && bitmap_weight(pmu->cntr_mask, ARMPMU_MAX_COUNTERS) < 32)
			return false;
		if (is_on(&enable[n], value))
			return true;
	}
	return !enabled;
}

static bool field_is(const struct location *table, unsigned int n, u64 value)
{
	const struct location *at = table ? &table[n] : NULL;

	return !at || !at->mask ||
	       !((load(at) ^ (at->inverted ? ~value : value) << at->shift) & at->mask);
}

static bool regs_is_started(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct armpmu_config *config = &counter->config;
	const struct armpmu_regs_map *map = pmu->regs_map;
	unsigned int n = counter->index;

	return field_is(map->enable, n, U64_MAX) && field_is(map->select, n, config->code) &&
	       field_is(map->filter, n, config->filter) &&
	       field_is(map->filter2, n, config->filter2) &&
	       (!config->uses_shared || field_is(&map->shared, 0, config->shared));
}

static u64 regs_overflow(struct arm_pmu *pmu)
{
	u64 seen = 0;

	for (const struct location *at = pmu->regs_map->overflow; at->mask; at++) {
		u64 value = load(at), flags = value & at->mask, ack;

		if (!flags)
			continue;

		/* A flag that has risen since the read must survive the write. */
		ack = pmu->desc.regs->ack_with_zero ? at->mask & ~flags : flags;
		if (at->reg->keep)
			ack |= value & ~at->mask;
		store(at, at->clear, ack | at->reg->ones);
		seen |= flags;
	}

	return seen;
}

static void stop_all(struct arm_pmu *pmu, const struct arm_pmu_ops *ops)
{
	unsigned int n;
	u64 all = 0;

	for_each_counter(n, pmu) {
		const struct armpmu_bank *bank = bank_of(pmu, n);

		if (ops->commit)
			all |= BIT_ULL(n);
		else if (ops->stop)
			ops->stop(pmu, &(struct armpmu_counter){ n, bank->width, bank->fixed });
	}
	if (all)
		ops->commit(pmu, 0, all);
}

/**
 * armpmu_regs_reset() - The default &arm_pmu_ops.reset
 * @pmu: A PMU with a register description.
 *
 * Clear the global enable, stop every counter and clear the overflow flags,
 * through the backend's own ops where it has them. Then enable the interrupts if
 * one is wired up, and disable them if not. They can stay so: only a counter
 * that counts can overflow.
 */
void armpmu_regs_reset(struct arm_pmu *pmu)
{
	const struct arm_pmu_ops *ops = pmu->regs_map->ops;

	if (ops->enable)
		ops->enable(pmu, false);
	stop_all(pmu, ops);
	if (pmu->desc.flags & ARMPMU_NO_IRQ)
		return;

	if (ops->overflow)
		ops->overflow(pmu);
	for (const struct location *at = pmu->regs_map->irq_enable; at && at->mask; at++)
		change(at, pmu->has_irq ? at->mask : 0, pmu->has_irq ? 0 : at->mask);
}
EXPORT_SYMBOL_GPL(armpmu_regs_reset);

static struct location locate(struct arm_pmu *pmu, const struct armpmu_reg *reg, unsigned int n)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	bool programmable = reg == &regs->select || reg == &regs->filter || reg == &regs->filter2;
	bool exists = test_bit(n, pmu->cntr_mask);
	struct location at = { .reg = reg };

	if (!reg->mask || (programmable && (!exists || bank_of(pmu, n)->fixed)))
		return at;

	at.addr = pmu->desc.base[reg->window] + offset_of(reg, n);
	at.clear = at.addr + (reg->has_clear ? (s64)reg->clear - reg->offset : 0);
	at.ones = reg->ones;
	at.mask = mask_of(reg, n);
	at.shift = __ffs64(at.mask);
	if (reg == &regs->count && exists)
		at.mask &= GENMASK_ULL(bank_of(pmu, n)->width - 1, 0) << at.shift;
	at.wide = upper_32_bits(at.mask);
	at.inverted = reg->inverted;
	at.set_clear = !at.wide && reg->has_clear && !reg->inverted;
	at.plain = !at.wide && !reg->packed && !reg->keep && !reg->has_clear && !reg->inverted;
	return at;
}

/* With @by_register, counters that share a register share an entry. Return false without memory. */
static bool locate_all(struct arm_pmu *pmu, const struct armpmu_reg *reg, bool by_register,
		       struct location **table)
{
	unsigned int last = find_last_bit(pmu->cntr_mask, ARMPMU_MAX_COUNTERS);
	struct location *next;

	if (!reg->mask)
		return true;
	next = devm_kcalloc(pmu->dev, last + 2, sizeof(*next), GFP_KERNEL);
	*table = next;

	for (unsigned int n = 0; next && n <= last; n++) {
		struct location at = locate(pmu, reg, n);

		if (by_register && !test_bit(n, pmu->cntr_mask))
			continue;
		if (by_register && next > *table && next[-1].addr == at.addr)
			next[-1].mask |= at.mask;
		else
			*next++ = at;
	}
	return next;
}

static void fill_ops(struct arm_pmu *pmu, struct arm_pmu_ops *ops)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	bool bit_each = regs->enable.packed == 32 && regs->enable.mask == BIT(0) &&
			find_last_bit(pmu->cntr_mask, ARMPMU_MAX_COUNTERS) < 64;

	if (!ops->read && regs->count.mask)
		ops->read = regs_read;
	if (!ops->write && regs->zero.mask)
		ops->write = regs_zero;
	if (!ops->write && regs->count.mask && !regs->never_write)
		ops->write = regs_write;
	if (!ops->select && (regs->filter.mask || regs->filter2.mask || regs->shared.mask ||
			     (regs->select.mask && !regs->select_starts)))
		ops->select = armpmu_regs_select;
	if (!ops->commit && !ops->start && !ops->stop && bit_each)
		ops->commit = regs_commit;
	if (!ops->commit && (regs->enable.mask || regs->select_starts)) {
		ops->start = ops->start ?: regs_start;
		ops->stop = ops->stop ?: regs_stop;
	}
	if (!ops->enable && regs->gate.mask)
		ops->enable = regs_enable;
	if (!ops->overflow && regs->overflow.mask)
		ops->overflow = regs_overflow;
	if (!ops->reset)
		ops->reset = armpmu_regs_reset;

	/* A block that stops itself may clear its own enables, which then prove nothing. */
	if (pmu->desc.overflow == ARMPMU_STOPS_ALL || pmu->desc.overflow == ARMPMU_WINDOWED)
		return;
	if (!ops->is_started && (ops->start == regs_start || ops->commit == regs_commit))
		ops->is_started = regs_is_started;
	if (ops->is_set_up)
		return;
	if (ops->enable == regs_enable && !is_wide(&regs->gate))
		ops->is_set_up = regs_gate_is_set_up;
	else if (regs->enable.mask && !is_wide(&regs->enable) &&
		 (ops->start == regs_start || ops->commit == regs_commit))
		ops->is_set_up = regs_enable_is_set_up;
}

/* The description has passed its checks, and its windows are mapped. @ops must last. */
int armpmu_regs_supply(struct arm_pmu *pmu, struct arm_pmu_ops *ops)
{
	struct armpmu_regs_map *map = devm_kzalloc(pmu->dev, sizeof(*map), GFP_KERNEL);
	const struct armpmu_regs *regs = pmu->desc.regs;

	if (!map || !locate_all(pmu, &regs->count, false, &map->count) ||
	    !locate_all(pmu, &regs->zero, false, &map->zero) ||
	    !locate_all(pmu, &regs->select, false, &map->select) ||
	    !locate_all(pmu, &regs->filter, false, &map->filter) ||
	    !locate_all(pmu, &regs->filter2, false, &map->filter2) ||
	    !locate_all(pmu, &regs->enable, false, &map->enable) ||
	    !locate_all(pmu, &regs->irq_enable, true, &map->irq_enable) ||
	    !locate_all(pmu, &regs->overflow, true, &map->overflow))
		return -ENOMEM;
	map->gate = locate(pmu, &regs->gate, 0);
	map->shared = locate(pmu, &regs->shared, 0);

	/* This CPU may be one that cannot reach the block. */
	if (map->gate.mask && !(pmu->desc.flags & ARMPMU_STRICT_CPUS) &&
	    readl_relaxed(map->gate.addr) == U32_MAX)
		return armpmu_all_ones(pmu->dev);

	map->ops = ops;
	pmu->regs_map = map;
	fill_ops(pmu, ops);
	return 0;
}
