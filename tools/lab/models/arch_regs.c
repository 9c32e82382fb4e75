// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"

#include "arch_regs.h"

/* Three pairs of arrays, each array with a bit for every counter. */
#define MASKS		0xc00
#define INTERRUPT_SET	0xc40
#define OVERFLOW_MASKS	0xc80
#define OVERFLOW_SET	0xcc0
#define MASKS_END	0xce0
#define MASK_BYTES	0x20

static const struct {
	size_t flag;
	bool exists;
	bool sets;
} masks[] = {
	{ COUNTER_FLAG(enabled), true, true },
	{ COUNTER_FLAG(enabled), true, false },
	{ COUNTER_FLAG(irq_enabled), true, true },
	{ COUNTER_FLAG(irq_enabled), true, false },
	{ COUNTER_FLAG(overflowed), true, false },
	{ },
	{ COUNTER_FLAG(overflowed), true, true },
};

hwaddr arch_register(hwaddr offset, bool has_page_1)
{
	hwaddr reg = offset % PAGE_1;
	bool moves = reg < ARCH_TYPE || (reg >= OVERFLOW_MASKS && reg < MASKS_END);

	return offset / PAGE_1 == (has_page_1 && moves) ? reg : -1;
}

static int mask_at(hwaddr reg)
{
	int mask = (reg - MASKS) / MASK_BYTES;

	return reg >= MASKS && reg < MASKS_END && masks[mask].exists ? mask : -1;
}

/* The counter that has half of its count here, and the bit at which that half starts. */
static struct counter *count_at(struct pmu *pmu, hwaddr reg, unsigned int width, int *low)
{
	unsigned int stride = width > 32 ? 8 : 4;

	*low = reg % stride * 8;
	return reg < ARCH_TYPE ? pmu_counter_at(pmu, ROUND_DOWN(reg, stride), 0, stride) : NULL;
}

uint32_t arch_read(struct pmu *pmu, hwaddr reg, unsigned int width)
{
	int low, mask = mask_at(reg);
	struct counter *counter = count_at(pmu, reg, width, &low);

	if (counter)
		return counter->value >> low;
	return mask < 0 ? 0 : pmu_get_flags(pmu, masks[mask].flag, reg % MASK_BYTES / 4);
}

void arch_write(struct pmu *pmu, hwaddr reg, unsigned int width, uint32_t value)
{
	int low, mask = mask_at(reg);
	struct counter *counter = count_at(pmu, reg, width, &low);

	if (counter)
		counter->value = deposit64(counter->value, low, 32, value) & counter->max;
	else if (mask >= 0)
		pmu_set_flags(pmu, masks[mask].flag, reg % MASK_BYTES / 4, value, masks[mask].sets);
}

void arch_undefined(struct pmu *pmu, bool has_page_1)
{
	hwaddr page = has_page_1 ? PAGE_1 : 0;

	pmu_undefined(pmu, page, ARCH_TYPE / 4);
	pmu_undefined(pmu, ARCH_TYPE, pmu->nr_counters);
	pmu_undefined(pmu, ARCH_FILTER, MIN(pmu->nr_counters, (ARCH_FILTER_END - ARCH_FILTER) / 4));
	pmu_undefined(pmu, MASKS, MASK_BYTES / 4);
	pmu_undefined(pmu, INTERRUPT_SET, MASK_BYTES / 4);
	pmu_undefined(pmu, page + OVERFLOW_SET, MASK_BYTES / 4);
}
