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
	ARMPMU_EVENT("cycles", 0x1),
	ARMPMU_EVENT("reads", 0x2),
	ARMPMU_EVENT("writes", 0x3),
	ARMPMU_EVENT("read_beats", 0x4, ARMPMU_BYTES(16)),
	ARMPMU_EVENT("write_beats", 0x5, ARMPMU_BYTES(16)),
	{ }
};

static const struct armpmu_desc example_desc = {
	.name = "example_bus",
	.regs = &example_regs,
	.banks = { { .count = 4, .width = 32 } },
	.max_rate = 2000000000,		/* an event in each cycle at 2 GHz */
	.fields = example_fields,
	.events = { example_events },
};

static const struct of_device_id example_matches[] = {
	{ .compatible = "example,bus-pmu", .data = &example_desc },
	{ }
};
module_armpmu_driver(example_matches, armpmu_platform_probe);

MODULE_DESCRIPTION("Example armpmu backend");
MODULE_LICENSE("GPL");
