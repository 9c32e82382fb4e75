// SPDX-License-Identifier: GPL-2.0
/* The made-up bus PMU of the guide to writing a backend. */
#include "qemu/osdep.h"

#include "armpmu-model.h"

#define CONTROL		0x00
#define ENABLES		0x04
#define IRQ_ENABLES	0x08
#define OVERFLOWS	0x0c
#define SELECT		0x40
#define COUNT		0x80

struct example {
	struct pmu pmu;
	uint8_t counters;
};

static const struct feed feeds[] = {
	{ 2, BUS_READ, 1 },
	{ 3, BUS_WRITE, 1 },
	{ 4, BUS_READ, LINE_BEATS },
	{ 5, BUS_WRITE, LINE_BEATS },
	{ }
};

static bool example_realize(void *model, Error **errp)
{
	struct example *example = model;

	if (!example->counters || example->counters > (COUNT - SELECT) / 4) {
		error_setg(errp, "counters: give 1 to %d", (COUNT - SELECT) / 4);
		return false;
	}
	example->pmu.feeds = feeds;
	example->pmu.cycles_event = 1;
	return true;
}

static void example_reset(void *model)
{
	struct example *example = model;

	for (unsigned int n = 0; n < example->counters; n++)
		pmu_add_counter(model, n, 32);
	pmu_undefined(model, ENABLES, 1);
	pmu_undefined(model, SELECT, example->counters);
	pmu_undefined(model, COUNT, example->counters);
}

static uint32_t example_read(void *model, hwaddr offset)
{
	struct counter *selected = pmu_counter_at(model, offset, SELECT, 4);
	struct counter *counted = pmu_counter_at(model, offset, COUNT, 4);
	struct pmu *pmu = model;

	switch (offset) {
	case CONTROL:
		return pmu->gate;
	case ENABLES:
		return pmu_get_flags(pmu, COUNTER_FLAG(enabled), 0);
	case IRQ_ENABLES:
		return pmu_get_flags(pmu, COUNTER_FLAG(irq_enabled), 0);
	case OVERFLOWS:
		return pmu_get_flags(pmu, COUNTER_FLAG(overflowed), 0);
	default:
		return selected ? selected->event : counted ? counted->value : 0;
	}
}

static void assign_flags(struct pmu *pmu, size_t flag, uint32_t value)
{
	pmu_set_flags(pmu, flag, 0, value, true);
	pmu_set_flags(pmu, flag, 0, ~value, false);
}

static void example_write(void *model, hwaddr offset, uint32_t value)
{
	struct counter *selected = pmu_counter_at(model, offset, SELECT, 4);
	struct counter *counted = pmu_counter_at(model, offset, COUNT, 4);
	struct pmu *pmu = model;

	if (offset == CONTROL)
		pmu->gate = value & 1;
	else if (offset == ENABLES)
		assign_flags(pmu, COUNTER_FLAG(enabled), value);
	else if (offset == IRQ_ENABLES)
		assign_flags(pmu, COUNTER_FLAG(irq_enabled), value);
	else if (offset == OVERFLOWS)
		pmu_set_flags(pmu, COUNTER_FLAG(overflowed), 0, value, false);
	else if (selected)
		selected->event = value & 0xff;
	else if (counted)
		counted->value = value;
}

static const struct pmu_ops ops = {
	.realize = example_realize,
	.reset = example_reset,
	.read = example_read,
	.write = example_write,
};

static const Property properties[] = {
	DEFINE_PROP_UINT8("counters", struct example, counters, 4),
};

DEFINE_PMU_MODEL("armpmu-example", struct example, ops, properties)
