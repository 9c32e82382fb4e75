// SPDX-License-Identifier: GPL-2.0
/* An SMMUv3 performance monitor counter group, which sees the CPUs' traffic as stream 0. */
#include "qemu/osdep.h"

#include "arch_regs.h"

#define PMCG_COUNTERS		64
#define EVENT_IDS		0xe20
#define IRQ_CONTROL		0xe50
#define IRQ_CONTROL_ACK		0xe54

#define TYPE_EVENT		0xffff
#define TYPE_SPAN		BIT(29)
#define CONFIG_PAGE_1		BIT(20)
#define CONFIG_GLOBAL_FILTER	BIT(23)

#define EVENT_CYCLES		0

struct pmcg {
	struct pmu pmu;
	uint8_t counters;
	uint8_t width;
	bool has_page_1;
	bool global_filter;
	uint32_t events;
	uint32_t iidr;

	uint32_t types[PMCG_COUNTERS];
	uint32_t streams[PMCG_COUNTERS];
	bool irq_enabled;
};

static const struct feed feeds[] = {
	{ 1, BUS_READ, 1 },
	{ 1, BUS_WRITE, 1 },
	{ }
};

static bool pmcg_realize(void *model, Error **errp)
{
	struct pmcg *pmcg = model;

	if (!pmcg->counters || pmcg->counters > PMCG_COUNTERS || !pmcg->width || pmcg->width > 64) {
		error_setg(errp, "give 1 to %d counters of 1 to 64 bits", PMCG_COUNTERS);
		return false;
	}
	pmcg->pmu.size += pmcg->has_page_1 ? PAGE_1 : 0;
	pmcg->pmu.edge_triggered = true;
	pmcg->pmu.feeds = feeds;
	pmcg->pmu.cycles_event = EVENT_CYCLES;
	return true;
}

static void pmcg_reset(void *model)
{
	struct pmcg *pmcg = model;

	for (unsigned int n = 0; n < pmcg->counters; n++)
		pmu_add_counter(model, n, pmcg->width);
	memset(pmcg->types, 0, sizeof(pmcg->types));
	memset(pmcg->streams, 0, sizeof(pmcg->streams));
	pmcg->irq_enabled = false;
	arch_undefined(model, pmcg->has_page_1);
}

static uint32_t pmcg_levels(void *model)
{
	struct pmcg *pmcg = model;

	return pmcg->irq_enabled;
}

static bool pmcg_passes(void *model, unsigned int n, uint32_t id)
{
	struct pmcg *pmcg = model;
	unsigned int filter = pmcg->global_filter ? 0 : n;
	uint32_t stream = pmcg->streams[filter];
	/* A span ignores the lowest zero bit and all below it. */
	uint32_t ignored = pmcg->types[filter] & TYPE_SPAN ? stream ^ (stream + 1) : 0;

	return pmcg->pmu.counters[n].event == EVENT_CYCLES || !((stream ^ id) & ~ignored);
}

static uint32_t pmcg_read(void *model, hwaddr offset)
{
	struct pmcg *pmcg = model;
	hwaddr reg = arch_register(offset, pmcg->has_page_1);

	switch (reg) {
	case ARCH_TYPE ... ARCH_TYPE + 4 * PMCG_COUNTERS - 1:
		return pmcg->types[(reg - ARCH_TYPE) / 4];
	case ARCH_FILTER ... ARCH_FILTER + 4 * PMCG_COUNTERS - 1:
		return pmcg->streams[(reg - ARCH_FILTER) / 4];
	case ARCH_CONFIG:
		return (pmcg->counters - 1) | (pmcg->width - 1) << 8 |
		       (pmcg->has_page_1 ? CONFIG_PAGE_1 : 0) |
		       (pmcg->global_filter ? CONFIG_GLOBAL_FILTER : 0);
	case ARCH_CONTROL:
		return pmcg->pmu.gate;
	case ARCH_IIDR:
		return pmcg->iidr;
	case EVENT_IDS:
		return pmcg->events;
	case IRQ_CONTROL:
	case IRQ_CONTROL_ACK:
		return pmcg->irq_enabled;
	default:
		return arch_read(model, reg, pmcg->width);
	}
}

static void pmcg_write(void *model, hwaddr offset, uint32_t value)
{
	struct pmcg *pmcg = model;
	hwaddr reg = arch_register(offset, pmcg->has_page_1);

	switch (reg) {
	case ARCH_TYPE ... ARCH_TYPE + 4 * PMCG_COUNTERS - 1:
		pmcg->types[(reg - ARCH_TYPE) / 4] = value & (TYPE_EVENT | TYPE_SPAN);
		pmcg->pmu.counters[(reg - ARCH_TYPE) / 4].event = value & TYPE_EVENT;
		break;
	case ARCH_FILTER ... ARCH_FILTER + 4 * PMCG_COUNTERS - 1:
		pmcg->streams[(reg - ARCH_FILTER) / 4] = value;
		break;
	case ARCH_CONTROL:
		pmcg->pmu.gate = value & 1;
		break;
	case IRQ_CONTROL:
		pmcg->irq_enabled = value & 1;
		break;
	default:
		arch_write(model, reg, pmcg->width, value);
	}
}

static const struct pmu_ops ops = {
	.realize = pmcg_realize,
	.reset = pmcg_reset,
	.read = pmcg_read,
	.write = pmcg_write,
	.levels = pmcg_levels,
	.passes = pmcg_passes,
};

static const Property properties[] = {
	DEFINE_PROP_UINT8("counters", struct pmcg, counters, 4),
	DEFINE_PROP_UINT8("width", struct pmcg, width, 32),
	DEFINE_PROP_BOOL("page1", struct pmcg, has_page_1, false),
	DEFINE_PROP_BOOL("global-filter", struct pmcg, global_filter, false),
	DEFINE_PROP_UINT32("events", struct pmcg, events, 0x3f),
	DEFINE_PROP_UINT32("iidr", struct pmcg, iidr, 0x4830043b),
};

DEFINE_PMU_MODEL("armpmu-pmcg", struct pmcg, ops, properties)
