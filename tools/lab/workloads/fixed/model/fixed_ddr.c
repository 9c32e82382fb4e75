// SPDX-License-Identifier: GPL-2.0
/*
 * Two made-up DDR monitors with only fixed counters, one gate and no interrupt.
 *
 * The first has the six counters of the i.MX6's MMDC. The second, like Amlogic's, has a total and
 * four channels. All the CPUs' traffic takes the first channel, so that one rightly mirrors the
 * total, and the others rightly stay at zero.
 */
#include "qemu/osdep.h"

#include "armpmu-model.h"

#define CONTROL		0x00
#define COUNT		0x18

enum { BUSY = 1, READS, WRITES, READ_BYTES, WRITE_BYTES, BEATS, NOTHING };

struct fixed_ddr {
	struct pmu pmu;
	bool channels;
};

static const struct feed feeds[] = {
	{ BUSY, BUS_READ, 1 },
	{ BUSY, BUS_WRITE, 1 },
	{ READS, BUS_READ, 1 },
	{ WRITES, BUS_WRITE, 1 },
	{ READ_BYTES, BUS_READ, LINE_BYTES },
	{ WRITE_BYTES, BUS_WRITE, LINE_BYTES },
	{ BEATS, BUS_READ, LINE_BEATS },
	{ BEATS, BUS_WRITE, LINE_BEATS },
	{ }
};

static const uint32_t ddr_events[] = {
	MODEL_CYCLES, BUSY, READS, WRITES, READ_BYTES, WRITE_BYTES, 0
};

static const uint32_t channel_events[] = { BEATS, BEATS, NOTHING, NOTHING, NOTHING, 0 };

static bool fixed_realize(void *model, Error **errp)
{
	struct pmu *pmu = model;

	pmu->feeds = feeds;
	return true;
}

static void fixed_reset(void *model)
{
	struct fixed_ddr *ddr = model;
	const uint32_t *events = ddr->channels ? channel_events : ddr_events;

	for (unsigned int n = 0; events[n]; n++) {
		/* The channels are narrow, so that a test can afford the traffic for a wrap. */
		struct counter *counter = pmu_add_counter(model, n, ddr->channels ? 22 : 32);

		counter->event = events[n];
		counter->enabled = true;
	}
}

static uint32_t fixed_read(void *model, hwaddr offset)
{
	struct counter *counter = pmu_counter_at(model, offset, COUNT, 4);
	struct pmu *pmu = model;

	return offset == CONTROL ? pmu->gate : counter ? counter->value : 0;
}

static void fixed_write(void *model, hwaddr offset, uint32_t value)
{
	struct pmu *pmu = model;

	if (offset == CONTROL)
		pmu->gate = value & 1;
}

static const struct pmu_ops ops = {
	.realize = fixed_realize,
	.reset = fixed_reset,
	.read = fixed_read,
	.write = fixed_write,
};

static const Property properties[] = {
	DEFINE_PROP_BOOL("channels", struct fixed_ddr, channels, false),
};

DEFINE_PMU_MODEL("fixed-ddr", struct fixed_ddr, ops, properties)
