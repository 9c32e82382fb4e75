// SPDX-License-Identifier: GPL-2.0
/*
 * An armpmu backend that is data only, for an imaginary bus monitor.
 */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/perf/armpmu.h>

static const struct armpmu_regs example_regs = {
	.gate = ARMPMU_REG(0x00, BIT(0)),
	.enable = ARMPMU_REG_BITS(0x04),
	.irq_enable = ARMPMU_REG_BITS(0x08),
	.overflow = ARMPMU_REG_BITS(0x0c),
	.select = ARMPMU_REG_EACH(0x40, 4, GENMASK(7, 0)),
	.count = ARMPMU_REG_EACH(0x80, 4, GENMASK(31, 0)),
};

static const struct armpmu_field example_fields[] = {
	ARMPMU_CODE_FIELD("event", 0, 7),
	{ }
};

static const struct armpmu_event example_events[] = {
	ARMPMU_EVENT("cycles", 0x1, .help = "Cycles of the bus"),
	ARMPMU_EVENT("reads", 0x2, .help = "Read requests"),
	ARMPMU_EVENT("writes", 0x3, .help = "Write requests"),
	ARMPMU_EVENT("read_beats", 0x4, ARMPMU_BYTES(16), .help = "Data read"),
	ARMPMU_EVENT("write_beats", 0x5, ARMPMU_BYTES(16), .help = "Data written"),
	{ }
};

static const struct armpmu_metric example_metrics[] = {
	ARMPMU_BANDWIDTH("read", "read_beats", 16, "Data read over the bus"),
	ARMPMU_BANDWIDTH("write", "write_beats", 16, "Data written over the bus"),
	{ }
};

static const struct armpmu_desc example_desc = {
	.name = "example_bus",
	.identifier = "example_bus",
	.regs = &example_regs,
	.banks = { { .count = 4, .width = 32 } },
	.max_rate = 2000000000,		/* an event in each cycle at 2 GHz */
	.fields = example_fields,
	.events = { example_events },
	.metrics = example_metrics,
};

static const struct of_device_id example_matches[] = {
	{ .compatible = "example,bus-pmu", .data = &example_desc },
	{ }
};
module_armpmu_driver(example_matches, armpmu_platform_probe);

MODULE_DESCRIPTION("Example armpmu backend");
MODULE_LICENSE("GPL");
