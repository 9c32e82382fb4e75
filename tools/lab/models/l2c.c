// SPDX-License-Identifier: GPL-2.0
/* The L2C-310 and L220 cache controllers: two counters that saturate, behind one interrupt bit. */
#include "qemu/osdep.h"

#include "armpmu-model.h"

#define CACHE_ID		0x000
#define AUX			0x104
#define COUNTER_CONTROL		0x200
#define CONFIG_1		0x204
#define CONFIG_0		0x208
#define VALUE_1			0x20c
#define VALUE_0			0x210
#define IRQ_MASK		0x214
#define IRQ_MASKED		0x218
#define IRQ_RAW			0x21c
#define IRQ_CLEAR		0x220
#define MAINTENANCE		0x700
#define MAINTENANCE_END		0x800

#define AUX_MONITOR_BUS		BIT(20)
#define AUX_NS_INTERRUPTS	BIT(27)
#define IRQ_COUNTERS		BIT(0)
#define MODE_INCREMENT		1
#define MODE_OVERFLOW		2

struct l2c {
	struct pmu pmu;
	uint32_t part;
	bool ns_interrupts;
	bool needs_monitor_bus;
	bool strict_writes;

	/* The cache's own set-up outlasts a power-down, as if firmware had put it back. */
	uint32_t setup[PAGE_BYTES / 4];
	bool enabled;
	uint32_t config[2];
	uint32_t irq_mask;
	bool latched;
};

static const struct feed feeds[] = {
	{ 1, BUS_WRITE, 1 },
	{ 2, L2_READ_HIT, 1 },
	{ 3, L2_READ, 1 },
	{ 4, L2_WRITE_HIT, 1 },
	{ 5, L2_WRITE, 1 },
	{ 9, L2_WRITE_ALLOCATE, 1 },
	{ }
};

static bool l2c_realize(void *model, Error **errp)
{
	struct l2c *l2c = model;

	if (l2c->part != 220 && l2c->part != 310) {
		error_setg(errp, "part: give 220 or 310");
		return false;
	}
	l2c->pmu.feeds = feeds;
	l2c->setup[AUX / 4] = BIT(25) | ctz32(L2_WAY_BYTES / 8192) << 17 |
			      (l2c->part == 220 ? L2_WAYS << 13 : 0) |
			      (l2c->ns_interrupts ? AUX_NS_INTERRUPTS : 0);
	return true;
}

static void l2c_reset(void *model)
{
	struct l2c *l2c = model;

	for (int n = 0; n < 2; n++) {
		pmu_add_counter(&l2c->pmu, n, 32)->saturates = true;
		l2c->config[n] = 0;
	}
	l2c->enabled = false;
	l2c->irq_mask = 0;
	l2c->latched = false;
}

/* The counters have no flags of their own: one that may interrupt latches the shared bit. */
static uint32_t raw_status(struct l2c *l2c)
{
	return pmu_get_flags(&l2c->pmu, COUNTER_FLAG(overflowed), 0) &
	       pmu_get_flags(&l2c->pmu, COUNTER_FLAG(irq_enabled), 0) || l2c->latched;
}

static uint32_t l2c_levels(void *model)
{
	struct l2c *l2c = model;

	return raw_status(l2c) & l2c->irq_mask;
}

static bool l2c_refuses(void *model, hwaddr offset)
{
	struct l2c *l2c = model;

	return (offset == IRQ_MASK || offset == IRQ_CLEAR) &&
	       !(l2c->setup[AUX / 4] & AUX_NS_INTERRUPTS);
}

static uint32_t l2c_read(void *model, hwaddr offset)
{
	struct l2c *l2c = model;

	switch (offset) {
	case CACHE_ID:
		return l2c->part == 220 ? 0x41000086 : 0x410000c8;
	case COUNTER_CONTROL:
		return l2c->enabled;
	case CONFIG_0:
	case CONFIG_1:
		return l2c->config[offset == CONFIG_1];
	case VALUE_0:
	case VALUE_1:
		return l2c->pmu.counters[offset == VALUE_1].value;
	case IRQ_MASK:
		return l2c->irq_mask;
	case IRQ_MASKED:
		return l2c_levels(l2c);
	case IRQ_RAW:
		return raw_status(l2c);
	case MAINTENANCE ... MAINTENANCE_END - 1:
		return 0;
	default:
		return l2c->setup[offset / 4];
	}
}

static void configure(struct l2c *l2c, int n, uint32_t value)
{
	struct counter *counter = &l2c->pmu.counters[n];
	unsigned int mode = value & 3;

	l2c->latched = raw_status(l2c);
	counter->overflowed = false;

	l2c->config[n] = value & 0x3f;
	counter->event = l2c->config[n] >> 2;
	counter->enabled = counter->event && (l2c->part == 310 || counter->event < 0xa);
	counter->irq_enabled = mode == MODE_INCREMENT || mode == MODE_OVERFLOW;
	counter->flags_each = mode == MODE_INCREMENT;
}

static void l2c_write(void *model, hwaddr offset, uint32_t value)
{
	struct l2c *l2c = model;
	struct counter *counters = l2c->pmu.counters;

	switch (offset) {
	case COUNTER_CONTROL:
		l2c->enabled = value & 1;
		l2c->pmu.gate = l2c->enabled &&
				(!l2c->needs_monitor_bus || l2c->setup[AUX / 4] & AUX_MONITOR_BUS);
		for (int n = 0; n < 2; n++)
			if (value & BIT(1 + n))
				counters[n].value = 0;
		break;
	case CONFIG_0:
	case CONFIG_1:
		configure(l2c, offset == CONFIG_1, value);
		break;
	case VALUE_0:
	case VALUE_1:
		/* The manual asks for no event. Mainline only closes the gate. */
		if (!counters[offset == VALUE_1].event || !(l2c->enabled || l2c->strict_writes))
			counters[offset == VALUE_1].value = value;
		break;
	case IRQ_MASK:
		l2c->irq_mask = value & 0x1ff;
		break;
	case IRQ_CLEAR:
		if (value & IRQ_COUNTERS) {
			pmu_set_flags(&l2c->pmu, COUNTER_FLAG(overflowed), 0, ~0, false);
			l2c->latched = false;
		}
		break;
	default:
		l2c->setup[offset / 4] = value;
	}
}

static const struct pmu_ops ops = {
	.realize = l2c_realize,
	.reset = l2c_reset,
	.read = l2c_read,
	.write = l2c_write,
	.levels = l2c_levels,
	.refuses = l2c_refuses,
	.unrelated_from = MAINTENANCE,
};

static const Property properties[] = {
	DEFINE_PROP_UINT32("part", struct l2c, part, 310),
	DEFINE_PROP_BOOL("ns-interrupts", struct l2c, ns_interrupts, false),
	DEFINE_PROP_BOOL("needs-monitor-bus", struct l2c, needs_monitor_bus, false),
	DEFINE_PROP_BOOL("strict-writes", struct l2c, strict_writes, false),
};

DEFINE_PMU_MODEL("armpmu-l2c", struct l2c, ops, properties)
