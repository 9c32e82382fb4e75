// SPDX-License-Identifier: GPL-2.0
/*
 * Default ops that follow from a register description, and the checks on it.
 *
 * The accessors are relaxed: accesses to one device stay in order, and nothing
 * here is ordered against memory.
 */
#include <kunit/visibility.h>
#include <linux/bitmap.h>
#include <linux/device.h>
#include <linux/export.h>
#include <linux/io-64-nonatomic-lo-hi.h>

#include "internal.h"

/* The upper half moves once in 2^32 events, so only a broken block uses these up. */
#define TORN_READ_TRIES	4

#define for_each_counter(n, pmu) for_each_set_bit(n, (pmu)->cntr_mask, ARMPMU_MAX_COUNTERS)

static bool is_wide(const struct armpmu_reg *reg)
{
	return upper_32_bits(reg->mask);
}

static bool is_per_counter(const struct armpmu_reg *reg)
{
	return reg->stride || reg->offsets || reg->packed;
}

/* One 32-bit write sets the field, and nothing else has to be kept. */
static bool is_plain(const struct armpmu_reg *reg)
{
	return !is_wide(reg) && !reg->packed && !reg->keep && !reg->has_clear && !reg->inverted;
}

static s64 offset_of(const struct armpmu_reg *reg, unsigned int n)
{
	unsigned int nth = reg->packed ? n / reg->packed : n;

	return reg->offsets ? reg->offsets[nth] : reg->offset + (s64)reg->stride * nth;
}

static s64 clear_offset_of(const struct armpmu_reg *reg, unsigned int n)
{
	return offset_of(reg, n) + (reg->has_clear ? (s64)reg->clear - reg->offset : 0);
}

static u64 mask_of(const struct armpmu_reg *reg, unsigned int n)
{
	return reg->packed ? reg->mask << (n % reg->packed * (32 / reg->packed)) : reg->mask;
}

static u64 load(struct arm_pmu *pmu, const struct armpmu_reg *reg, s64 offset, bool wide)
{
	void __iomem *addr = pmu->desc.base[reg->window] + offset;
	unsigned int tries = TORN_READ_TRIES;
	u32 low, high, before;

	if (!wide)
		return readl_relaxed(addr);
	if (IS_ENABLED(CONFIG_64BIT) && reg->atomic64)
		return readq_relaxed(addr);

	high = readl_relaxed(addr + 4);
	do {
		before = high;
		low = readl_relaxed(addr);
		high = readl_relaxed(addr + 4);
	} while (high != before && --tries);

	return (u64)high << 32 | low;
}

static void store(struct arm_pmu *pmu, const struct armpmu_reg *reg, s64 offset, bool wide,
		  u64 value)
{
	void __iomem *addr = pmu->desc.base[reg->window] + offset;

	if (!wide)
		writel_relaxed(value, addr);
	else if (reg->atomic64)
		writeq_relaxed(value, addr);
	else
		lo_hi_writeq_relaxed(value, addr);
}

/* Set and clear bits in the register that holds counter n's field. */
static void change(struct arm_pmu *pmu, const struct armpmu_reg *reg, unsigned int n,
		   u64 set, u64 clear)
{
	s64 offset = offset_of(reg, n);
	bool wide = is_wide(reg);

	if (reg->inverted)
		swap(set, clear);

	if (reg->has_clear) {
		if (clear)
			store(pmu, reg, clear_offset_of(reg, n), wide, clear);
		if (set)
			store(pmu, reg, offset, wide, set);
		return;
	}

	if (reg->keep || reg->packed)
		set |= load(pmu, reg, offset, wide) & ~clear;
	store(pmu, reg, offset, wide, set | reg->ones);
}

static void put_field(struct arm_pmu *pmu, const struct armpmu_reg *reg, unsigned int n, u64 value)
{
	u64 mask = mask_of(reg, n);

	if (!mask)
		return;

	value <<= __ffs64(mask);
	change(pmu, reg, n, value & mask, ~value & mask);
}

static u64 regs_read(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct armpmu_reg *reg = &pmu->desc.regs->count;
	u64 mask = mask_of(reg, counter->index);
	unsigned int shift = __ffs64(mask);
	u64 value = load(pmu, reg, offset_of(reg, counter->index), shift + counter->width > 32);

	return (value & mask) >> shift;
}

static void regs_write(struct arm_pmu *pmu, const struct armpmu_counter *counter, u64 value)
{
	struct armpmu_reg reg = pmu->desc.regs->count;

	reg.mask &= GENMASK_ULL(counter->width - 1, 0) << __ffs64(reg.mask);
	put_field(pmu, &reg, counter->index, value);
}

static void regs_zero(struct arm_pmu *pmu, const struct armpmu_counter *counter, u64 value)
{
	put_field(pmu, &pmu->desc.regs->zero, counter->index, U64_MAX);
}

/**
 * armpmu_regs_select() - The default &arm_pmu_ops.select
 * @pmu: A PMU with a register description.
 * @counter: The counter to program.
 */
void armpmu_regs_select(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct armpmu_config *config = &counter->config;
	const struct armpmu_regs *regs = pmu->desc.regs;

	if (config->uses_shared)
		put_field(pmu, &regs->shared, 0, config->shared);
	if (counter->fixed)
		return;

	put_field(pmu, &regs->filter, counter->index, config->filter);
	put_field(pmu, &regs->filter2, counter->index, config->filter2);
	if (!regs->select_starts)
		put_field(pmu, &regs->select, counter->index, config->code);
}
EXPORT_SYMBOL_GPL(armpmu_regs_select);

static void set_counting(struct arm_pmu *pmu, const struct armpmu_counter *counter, bool on)
{
	const struct armpmu_regs *regs = pmu->desc.regs;

	if (!regs->select_starts)
		put_field(pmu, &regs->enable, counter->index, on ? U64_MAX : 0);
	else if (!counter->fixed)
		put_field(pmu, &regs->select, counter->index, on ? counter->config.code : 0);
}

static void regs_start(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	set_counting(pmu, counter, true);
}

static void regs_stop(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	set_counting(pmu, counter, false);
}

static void regs_commit(struct arm_pmu *pmu, u64 on, u64 off)
{
	const struct armpmu_reg *reg = &pmu->desc.regs->enable;

	if (lower_32_bits(on | off))
		change(pmu, reg, 0, lower_32_bits(on), lower_32_bits(off));
	if (upper_32_bits(on | off))
		change(pmu, reg, 32, upper_32_bits(on), upper_32_bits(off));
}

static void regs_enable(struct arm_pmu *pmu, bool on)
{
	put_field(pmu, &pmu->desc.regs->gate, 0, on ? U64_MAX : 0);
}

static void regs_enable_plain(struct arm_pmu *pmu, bool on)
{
	const struct armpmu_reg *gate = &pmu->desc.regs->gate;

	writel_relaxed((on ? gate->mask : 0) | gate->ones,
		       pmu->desc.base[gate->window] + gate->offset);
}

static unsigned int next_counter(struct arm_pmu *pmu, unsigned int from)
{
	return find_next_bit(pmu->cntr_mask, ARMPMU_MAX_COUNTERS, from);
}

/* Return the fields in counter *n's register, and move *n on to the next register. */
static u64 take_register(struct arm_pmu *pmu, const struct armpmu_reg *reg, unsigned int *n)
{
	s64 offset = offset_of(reg, *n);
	u64 mask = 0;

	do {
		mask |= mask_of(reg, *n);
		*n = next_counter(pmu, *n + 1);
	} while (*n < ARMPMU_MAX_COUNTERS && offset_of(reg, *n) == offset);

	return mask;
}

static u64 regs_overflow(struct arm_pmu *pmu)
{
	const struct armpmu_reg *reg = &pmu->desc.regs->overflow;
	unsigned int n, next = next_counter(pmu, 0);
	u64 value, flags, ack, seen = 0;

	for (n = next; n < ARMPMU_MAX_COUNTERS; n = next) {
		u64 mask = take_register(pmu, reg, &next);

		value = load(pmu, reg, offset_of(reg, n), is_wide(reg));
		flags = value & mask;
		if (!flags)
			continue;

		/* A flag that has risen since the read must survive the write. */
		ack = pmu->desc.regs->ack_with_zero ? mask & ~flags : flags;
		if (reg->keep)
			ack |= value & ~mask;
		store(pmu, reg, clear_offset_of(reg, n), is_wide(reg), ack | reg->ones);
		seen |= flags;
	}

	return seen;
}

static bool can_commit(struct arm_pmu *pmu, const struct armpmu_reg *enable)
{
	return enable->packed == 32 && enable->mask == BIT(0) &&
	       next_counter(pmu, 64) == ARMPMU_MAX_COUNTERS;
}

static void fill_ops(struct arm_pmu *pmu, struct arm_pmu_ops *ops)
{
	const struct armpmu_regs *regs = pmu->desc.regs;

	if (!ops->read && regs->count.mask)
		ops->read = regs_read;
	if (!ops->write && regs->zero.mask)
		ops->write = regs_zero;
	if (!ops->write && regs->count.mask && !regs->never_write)
		ops->write = regs_write;
	if (!ops->select && (regs->filter.mask || regs->filter2.mask || regs->shared.mask ||
			     (regs->select.mask && !regs->select_starts)))
		ops->select = armpmu_regs_select;
	if (!ops->commit && !ops->start && !ops->stop && can_commit(pmu, &regs->enable))
		ops->commit = regs_commit;
	if (!ops->commit && (regs->enable.mask || regs->select_starts)) {
		ops->start = ops->start ?: regs_start;
		ops->stop = ops->stop ?: regs_stop;
	}
	if (!ops->enable && regs->gate.mask)
		ops->enable = is_plain(&regs->gate) ? regs_enable_plain : regs_enable;
	if (!ops->overflow && regs->overflow.mask)
		ops->overflow = regs_overflow;
	if (!ops->reset)
		ops->reset = armpmu_regs_reset;
}

/* Describe a counter to direct.c, unless it takes more than plain accesses. */
bool armpmu_regs_shortcut(struct arm_pmu *pmu, const struct arm_pmu_ops *ops,
			  const struct armpmu_counter *counter, struct armpmu_shortcut *shortcut)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	const struct armpmu_reg *control = regs->select_starts ? &regs->select : &regs->enable;
	unsigned int n = counter->index;

	if (ops->read != regs_read || counter->width != 32 || regs->count.mask != U32_MAX)
		return false;
	if (ops->start != regs_start || ops->stop != regs_stop || !is_plain(control) ||
	    (regs->select_starts && counter->fixed))
		return false;
	/* Another CPU may acknowledge an interrupt at any time. */
	if (ops->overflow && (ops->overflow != regs_overflow || regs->overflow.keep))
		return false;

	*shortcut = (struct armpmu_shortcut) {
		.count = pmu->desc.base[regs->count.window] + offset_of(&regs->count, n),
		.control = pmu->desc.base[control->window] + offset_of(control, n),
		.stop = control->ones,
		.start = control->ones | (regs->select_starts ? 0 : control->mask),
		.code_mask = regs->select_starts ? control->mask : 0,
		.code_shift = __ffs64(control->mask),
	};
	return true;
}

static void stop_all(struct arm_pmu *pmu, const struct arm_pmu_ops *ops)
{
	const struct armpmu_bank *bank;
	u64 all = 0;

	for (bank = pmu->desc.banks; bank < pmu->desc.banks + ARMPMU_MAX_BANKS; bank++) {
		struct armpmu_counter counter = { bank->first, bank->width, bank->fixed };

		for (; counter.index < bank->first + bank->count; counter.index++) {
			if (ops->commit)
				all |= BIT_ULL(counter.index);
			else if (ops->stop)
				ops->stop(pmu, &counter);
		}
	}
	if (all)
		ops->commit(pmu, 0, all);
}

/**
 * armpmu_regs_reset() - The default &arm_pmu_ops.reset
 * @pmu: A PMU with a register description.
 *
 * Close the gate, stop every counter and clear the overflow flags, through the
 * backend's own ops where it has them. Then enable the interrupts if one is
 * wired up, and disable them if not. They can stay so: only a counter that
 * counts can overflow.
 */
void armpmu_regs_reset(struct arm_pmu *pmu)
{
	const struct armpmu_reg *irq = &pmu->desc.regs->irq_enable;
	unsigned int n, next = next_counter(pmu, 0);
	struct arm_pmu_ops ops = {};

	if (pmu->desc.ops)
		ops = *pmu->desc.ops;
	fill_ops(pmu, &ops);

	if (ops.enable)
		ops.enable(pmu, false);
	stop_all(pmu, &ops);
	if (pmu->desc.flags & ARMPMU_NO_IRQ)
		return;

	if (ops.overflow)
		ops.overflow(pmu);
	for (n = next; irq->mask && n < ARMPMU_MAX_COUNTERS; n = next) {
		u64 mask = take_register(pmu, irq, &next);

		change(pmu, irq, n, pmu->has_irq ? mask : 0, pmu->has_irq ? 0 : mask);
	}
}
EXPORT_SYMBOL_GPL(armpmu_regs_reset);

/**
 * struct member - One &struct armpmu_reg of a description, for the checks
 * @name: Its name in &struct armpmu_regs.
 * @reg: The member itself.
 * @each: Each counter must have its own.
 * @programmable: Fixed counters have none.
 */
struct member {
	const char *name;
	const struct armpmu_reg *reg;
	bool each;
	bool programmable;
};

#define bad_member(pmu, name, why, ...) \
	dev_err_probe((pmu)->dev, -EINVAL, "regs.%s " why "\n", name, ##__VA_ARGS__)

static const struct armpmu_bank *bank_of(struct arm_pmu *pmu, unsigned int n)
{
	const struct armpmu_bank *bank = pmu->desc.banks;

	while (n < bank->first || n >= bank->first + bank->count)
		bank++;

	return bank;
}

static bool has_member(struct arm_pmu *pmu, const struct member *member, unsigned int n)
{
	return member->reg->mask && !(member->programmable && bank_of(pmu, n)->fixed);
}

static unsigned int width_of(const struct armpmu_reg *reg)
{
	return hweight64(reg->mask);
}

static struct resource *window_resource(struct device *dev, unsigned int window)
{
	if (!dev_is_platform(dev))
		return NULL;

	return platform_get_resource(to_platform_device(dev), IORESOURCE_MEM, window);
}

/**
 * devm_armpmu_ioremap() - Map a window that a probe must read before it registers
 * @dev: The platform device being probed.
 * @window: Which entry of its ``reg`` property.
 * @needed: The least size that will do.
 *
 * Context: May sleep.
 * Return: The mapping, or an error pointer after logging the cause.
 */
void __iomem *devm_armpmu_ioremap(struct device *dev, unsigned int window, resource_size_t needed)
{
	struct resource *res = window_resource(dev, window);

	if (!res)
		return IOMEM_ERR_PTR(dev_err_probe(dev, -EINVAL, "reg has no entry %u\n", window));
	if (resource_size(res) < needed)
		return IOMEM_ERR_PTR(dev_err_probe(dev, -EINVAL,
						   "reg entry %u is too short: %pR needs %pa bytes\n",
						   window, res, &needed));

	return devm_ioremap_resource(dev, res);
}
EXPORT_SYMBOL_GPL(devm_armpmu_ioremap);

/**
 * armpmu_all_ones() - Fail a probe because an ID register reads as all ones
 * @dev: The device being probed.
 *
 * That is how most buses answer for a block that is absent or powered down.
 *
 * Return: -ENODEV, after logging the cause.
 */
int armpmu_all_ones(struct device *dev)
{
	return dev_err_probe(dev, -ENODEV,
			     "the registers read as all ones: is reg right, and the block on?\n");
}
EXPORT_SYMBOL_GPL(armpmu_all_ones);

static int check_shape(struct arm_pmu *pmu, const struct member *member)
{
	const struct armpmu_reg *reg = member->reg;
	const char *name = member->name;
	u64 field;

	if (!reg->mask) {
		if (reg->offset || is_per_counter(reg))
			return bad_member(pmu, name, "has a place but no mask");
		return 0;
	}

	field = reg->mask >> __ffs64(reg->mask);
	if (field & (field + 1))
		return bad_member(pmu, name, "has a gap in its mask");
	if (reg->window >= ARMPMU_MAX_WINDOWS)
		return bad_member(pmu, name, "is in window %u, past the limit", reg->window);
	if (reg->packed && width_of(reg) > 32 / reg->packed)
		return bad_member(pmu, name, "is too wide to be packed %u times", reg->packed);
	if (reg->offsets && (reg->offset || reg->stride || reg->has_clear))
		return bad_member(pmu, name, "has offsets, and an offset, stride or clear too");
	if (reg->ones & reg->mask)
		return bad_member(pmu, name, "has ones inside its mask");

	return 0;
}

static int check_offset(struct arm_pmu *pmu, const struct member *member, s64 offset,
			unsigned int size)
{
	const struct armpmu_reg *reg = member->reg;
	struct resource *res = window_resource(pmu->dev, reg->window);

	if (offset < 0)
		return bad_member(pmu, member->name, "runs below the start of its reg entry");
	if (!IS_ALIGNED(offset, reg->atomic64 ? size : 4))
		return bad_member(pmu, member->name, "is misaligned at %#llx", offset);
	if (res && offset + size > resource_size(res))
		return bad_member(pmu, member->name,
				  "is at %#llx, but reg entry %u is too short: %pR",
				  offset, reg->window, res);

	return 0;
}

static unsigned int size_of(struct arm_pmu *pmu, const struct armpmu_reg *reg, unsigned int n)
{
	if (reg == &pmu->desc.regs->count)
		return __ffs64(reg->mask) + bank_of(pmu, n)->width > 32 ? 8 : 4;

	return is_wide(reg) ? 8 : 4;
}

static int check_places(struct arm_pmu *pmu, const struct member *member)
{
	const struct armpmu_reg *reg = member->reg;
	unsigned int n;
	int err;

	for_each_counter(n, pmu) {
		if (!has_member(pmu, member, n))
			continue;
		if (reg->packed && upper_32_bits(mask_of(reg, n)))
			return bad_member(pmu, member->name, "has no room for counter %u", n);

		err = check_offset(pmu, member, offset_of(reg, n), size_of(pmu, reg, n)) ?:
		      check_offset(pmu, member, clear_offset_of(reg, n), size_of(pmu, reg, n));
		if (err)
			return err;
	}

	return 0;
}

/* Check that writing counter n's field @a leaves counter m's field @b alone. */
static int check_pair(struct arm_pmu *pmu, const struct member *a, unsigned int n,
		      const struct member *b, unsigned int m)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	s64 distance = offset_of(b->reg, m) - offset_of(a->reg, n);
	bool keeps = a->reg->keep || a->reg->has_clear;

	if (distance < 0 || distance >= size_of(pmu, a->reg, n))
		return 0;
	if (distance || (mask_of(a->reg, n) & mask_of(b->reg, m)))
		return bad_member(pmu, a->name, "of counter %u overlaps regs.%s of counter %u",
				  n, b->name, m);

	/* Packed fields are read first, unless they are flags. A zero in regs.zero is harmless. */
	if (keeps || a == b || (a->reg->packed && a->reg != &regs->overflow) ||
	    b->reg == &regs->zero)
		return 0;

	return bad_member(pmu, a->name, "needs keep, or it overwrites regs.%s", b->name);
}

static int check_neighbours(struct arm_pmu *pmu, const struct member *a, const struct member *b)
{
	unsigned int n, m;
	int err;

	if (!a->reg->mask || !b->reg->mask || a->reg->window != b->reg->window ||
	    (a == b && !a->each))
		return 0;

	for_each_counter(n, pmu) {
		for_each_counter(m, pmu) {
			if ((a == b && n == m) || !has_member(pmu, a, n) || !has_member(pmu, b, m))
				continue;

			err = check_pair(pmu, a, n, b, m);
			if (err)
				return err;
		}
	}

	return 0;
}

/* Without a map op, whatever users type goes straight to a register. */
static int check_fields(struct arm_pmu *pmu)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	const struct member targets[] = {
		[ARMPMU_TO_CODE] = { "select", &regs->select },
		[ARMPMU_TO_FILTER] = { "filter", &regs->filter },
		[ARMPMU_TO_FILTER2] = { "filter2", &regs->filter2 },
		[ARMPMU_TO_SHARED] = { "shared", &regs->shared },
	};
	const struct armpmu_field *field;

	for (field = pmu->desc.fields; field && field->name; field++) {
		const struct member *target;

		if (field->role >= ARRAY_SIZE(targets))
			continue;

		target = &targets[field->role];
		if (!target->reg->mask && field->role == ARMPMU_TO_CODE)
			continue;
		if (field->shift + field->high - field->low >= width_of(target->reg))
			return bad_member(pmu, target->name, "has no room for the field \"%s\"",
					  field->name);
	}

	return 0;
}

static int check_meaning(struct arm_pmu *pmu, const struct arm_pmu_ops *ops)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	unsigned int n;

	if (is_per_counter(&regs->gate) || is_per_counter(&regs->shared))
		return bad_member(pmu, is_per_counter(&regs->gate) ? "gate" : "shared",
				  "is for the whole block, not for each counter");
	if (regs->select_starts && (regs->enable.mask || !regs->select.mask))
		return bad_member(pmu, "select_starts", "needs regs.select and no regs.enable");
	if (regs->zero.mask && (regs->never_write || !(pmu->desc.flags & ARMPMU_WRITES_ZERO)))
		return bad_member(pmu, "zero", "needs ARMPMU_WRITES_ZERO and no regs.never_write");
	if (regs->count.inverted || regs->overflow.inverted)
		return bad_member(pmu, regs->count.inverted ? "count" : "overflow",
				  "cannot be inverted");
	if (regs->irq_enable.mask && !regs->overflow.mask && !ops->overflow)
		return bad_member(pmu, "irq_enable", "needs regs.overflow, to end the interrupt");

	for_each_counter(n, pmu) {
		const struct armpmu_bank *bank = bank_of(pmu, n);

		if (regs->count.mask && bank->width > width_of(&regs->count))
			return bad_member(pmu, "count", "is narrower than counter %u", n);
		if (!bank->fixed && !regs->select.mask && !ops->select && !ops->start)
			return bad_member(pmu, "select", "is missing for counter %u", n);
	}

	return ops->map || ops->select || ops->start ? 0 : check_fields(pmu);
}

static int map_window(struct arm_pmu *pmu, const struct armpmu_reg *reg)
{
	void __iomem *base;

	if (!reg->mask || pmu->desc.base[reg->window])
		return 0;

	base = devm_armpmu_ioremap(pmu->dev, reg->window, 0);
	if (IS_ERR(base))
		return PTR_ERR(base);

	pmu->desc.base[reg->window] = base;
	return 0;
}

static int check_alive(struct arm_pmu *pmu)
{
	const struct armpmu_reg *gate = &pmu->desc.regs->gate;

	/* This CPU may be one that cannot reach the block. */
	if (!gate->mask || (pmu->desc.flags & ARMPMU_STRICT_CPUS))
		return 0;

	return load(pmu, gate, gate->offset, false) == U32_MAX ? armpmu_all_ones(pmu->dev) : 0;
}

/*
 * Check desc.regs, map its windows and fill in what @ops lacks. The banks must
 * have been checked, and cntr_mask filled in from them.
 */
int armpmu_regs_init(struct arm_pmu *pmu, struct arm_pmu_ops *ops)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	const struct member members[] = {
		{ "count", &regs->count, .each = true },
		{ "zero", &regs->zero, .each = !(pmu->desc.flags & ARMPMU_WRITE_CLEARS) },
		{ "select", &regs->select, .each = true, .programmable = true },
		{ "filter", &regs->filter, .each = true, .programmable = true },
		{ "filter2", &regs->filter2, .each = true, .programmable = true },
		{ "shared", &regs->shared },
		{ "enable", &regs->enable, .each = true },
		{ "gate", &regs->gate },
		{ "irq_enable", &regs->irq_enable },
		{ "overflow", &regs->overflow },
	};
	const struct member *a, *b, *end = members + ARRAY_SIZE(members);
	int err = 0;

	for (a = members; a < end && !err; a++)
		err = check_shape(pmu, a) ?: check_places(pmu, a);
	for (a = members; a < end && !err; a++)
		for (b = members; b < end && !err; b++)
			err = check_neighbours(pmu, a, b);
	err = err ?: check_meaning(pmu, ops);
	for (a = members; a < end && !err; a++)
		err = map_window(pmu, a->reg);
	err = err ?: check_alive(pmu);
	if (!err)
		fill_ops(pmu, ops);

	return err;
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_regs_init);
