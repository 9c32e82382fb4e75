// SPDX-License-Identifier: GPL-2.0
/* Check a register description against itself and its node, and map its windows. */

#include <kunit/visibility.h>
#include <linux/device.h>
#include <linux/export.h>

#include "../core/core.h"
#include "regs.h"

static bool is_per_counter(const struct armpmu_reg *reg)
{
	return reg->stride || reg->offsets || reg->packed;
}

static s64 clear_offset_of(const struct armpmu_reg *reg, unsigned int n)
{
	return offset_of(reg, n) + (reg->has_clear ? (s64)reg->clear - reg->offset : 0);
}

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
 * The whole entry is mapped, but only the first @needed bytes are claimed: in
 * some device trees the entry takes in other devices.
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

	if (needed && !devm_request_mem_region(dev, res->start, needed, dev_name(dev)))
		return IOMEM_ERR_PTR(dev_err_probe(dev, -EBUSY,
						   "another device has reg entry %u: %pR\n",
						   window, res));
	return devm_ioremap(dev, res->start, resource_size(res)) ?: IOMEM_ERR_PTR(-ENOMEM);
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

/* This also moves the end of the register's window, in @ends, past the register. */
static int check_offset(struct arm_pmu *pmu, const struct member *member, s64 offset,
			unsigned int size, resource_size_t *ends)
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

	ends[reg->window] = max_t(resource_size_t, ends[reg->window], offset + size);
	return 0;
}

static unsigned int size_of(struct arm_pmu *pmu, const struct armpmu_reg *reg, unsigned int n)
{
	if (reg == &pmu->desc.regs->count)
		return __ffs64(reg->mask) + bank_of(pmu, n)->width > 32 ? 8 : 4;

	return is_wide(reg) ? 8 : 4;
}

static int check_places(struct arm_pmu *pmu, const struct member *member, resource_size_t *ends)
{
	const struct armpmu_reg *reg = member->reg;
	unsigned int n;
	int err;

	for_each_counter(n, pmu) {
		unsigned int size;

		if (!has_member(pmu, member, n))
			continue;
		size = size_of(pmu, reg, n);
		if (reg->packed && upper_32_bits(mask_of(reg, n)))
			return bad_member(pmu, member->name, "has no room for counter %u", n);

		err = check_offset(pmu, member, offset_of(reg, n), size, ends);
		if (err)
			return err;
		err = check_offset(pmu, member, clear_offset_of(reg, n), size, ends);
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
static int check_fields(struct arm_pmu *pmu, const struct arm_pmu_ops *ops)
{
	const struct armpmu_regs *regs = pmu->desc.regs;
	const struct member targets[] = {
		[ARMPMU_TO_CODE] = { "select", &regs->select },
		[ARMPMU_TO_FILTER] = { "filter", &regs->filter },
		[ARMPMU_TO_FILTER2] = { "filter2", &regs->filter2 },
		[ARMPMU_TO_SHARED] = { "shared", &regs->shared },
	};

	for (const struct armpmu_field *field = pmu->desc.fields; field && field->name; field++) {
		const struct member *target;

		if (field->role >= ARRAY_SIZE(targets) ||
		    (ops->has_field && !ops->has_field(pmu, field)))
			continue;

		target = &targets[field->role];
		if (!target->reg->mask && field->role == ARMPMU_TO_CODE)
			continue;
		if (fls64(armpmu_field_reach(field)) > width_of(target->reg))
			return bad_member(pmu, target->name,
					  "has no room for the field \"%s\", which may need a width",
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

	return ops->map || ops->select || ops->start ? 0 : check_fields(pmu, ops);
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
	resource_size_t ends[ARMPMU_MAX_WINDOWS] = {};
	int err = 0;

	for (a = members; a < end && !err; a++)
		err = check_shape(pmu, a) ?: check_places(pmu, a, ends);
	for (a = members; a < end && !err; a++)
		for (b = members; b < end && !err; b++)
			err = check_neighbours(pmu, a, b);
	if (!err)
		err = check_meaning(pmu, ops);
	if (err)
		return err;

	for (unsigned int window = 0; window < ARMPMU_MAX_WINDOWS; window++) {
		if (!ends[window] || pmu->desc.base[window])
			continue;
		pmu->desc.base[window] = devm_armpmu_ioremap(pmu->dev, window, ends[window]);
		if (IS_ERR(pmu->desc.base[window]))
			return PTR_ERR(pmu->desc.base[window]);
	}
	return armpmu_regs_supply(pmu, ops);
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_regs_init);
