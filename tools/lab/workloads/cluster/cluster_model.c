// SPDX-License-Identifier: GPL-2.0
/* An imaginary block in system registers: a free-running count of reads, and its width. */
#include "qemu/osdep.h"

#include "armpmu-model.h"

#define WIDTH		0x0
#define COUNT		0x8
#define COUNTER_BITS	40

static const struct system_register registers[] = {
	{ "CLUSTER_WIDTH", 0, 15, 9, 0, WIDTH },
	{ "CLUSTER_COUNT", 0, 15, 9, 1, COUNT },
	{ }
};

static const struct feed feeds[] = { { 1, BUS_READ, 1 }, { } };

static bool cluster_realize(void *model, Error **errp)
{
	struct pmu *pmu = model;

	pmu->size = 0;
	pmu->feeds = feeds;
	return true;
}

static void cluster_reset(void *model)
{
	struct counter *counter = pmu_add_counter(model, 0, COUNTER_BITS);

	/* It is close to carrying into its upper half. */
	counter->value = UINT32_MAX - 1000000;
	counter->event = 1;
	counter->enabled = true;
	((struct pmu *)model)->gate = true;
}

static uint32_t cluster_read(void *model, hwaddr offset)
{
	struct pmu *pmu = model;

	return (offset < COUNT ? COUNTER_BITS : pmu->counters[0].value) >> offset % 8 * 8;
}

static void cluster_write(void *model, hwaddr offset, uint32_t value)
{
}

static const struct pmu_ops ops = {
	.realize = cluster_realize,
	.reset = cluster_reset,
	.read = cluster_read,
	.write = cluster_write,
	.system_registers = registers,
};

DEFINE_PMU_MODEL("cluster-pmu", struct pmu, ops)
