// SPDX-License-Identifier: GPL-2.0
/*
 * The two event counters of the L220 and L2C-310 (PL310) cache controllers, from
 * the PL310 manual (DDI 0246). What is known of the L220 is from cache-l2x0-pmu.c.
 */
#include <linux/bitfield.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/perf/armpmu.h>

#define L2X0_ID			0x000
#define L2X0_ID_PART		GENMASK(9, 6)
#define L2X0_PART_L220		2
#define L2X0_PART_L310		3
#define L2X0_AUX		0x104
#define L2X0_AUX_NS_IRQ		BIT(27)
#define L2X0_IRQ_ON_OVERFLOW	2
#define L2X0_SIZE		0x224

static bool part_name;
module_param(part_name, bool, 0444);
MODULE_PARM_DESC(part_name, "Call the PMU l2c_310 or l2c_220 in sysfs, with l2x0 as its alias");

/*
 * Counter 1's registers lie below counter 0's. A value may be written only while
 * its event is off, whereas the reset bits work at any time.
 */
static const struct armpmu_regs l2x0_regs = {
	.gate = ARMPMU_REG(0x200, BIT(0)),
	.zero = ARMPMU_REG(0x200, BIT(1), .packed = 32),
	.select = ARMPMU_REG_EACH(0x208, -4, GENMASK(5, 2), .ones = L2X0_IRQ_ON_OVERFLOW),
	.select_starts = true,
	.count = ARMPMU_REG_EACH(0x210, -4, GENMASK(31, 0)),
	.irq_enable = ARMPMU_REG(0x214, BIT(0), .keep = true),
	.overflow = ARMPMU_REG(0x21c, BIT(0), ARMPMU_CLEAR_AT(0x220)),
};

static const struct armpmu_field l2x0_fields[] = {
	ARMPMU_CODE_FIELD("event", 0, 3),
	{ }
};

static const struct armpmu_event l2x0_events[] = {
	ARMPMU_EVENT("co", 0x1, .help = "Lines evicted to memory"),
	ARMPMU_EVENT("drhit", 0x2, .help = "Data read lookups that hit"),
	ARMPMU_EVENT("drreq", 0x3, .help = "Data read lookups"),
	ARMPMU_EVENT("dwhit", 0x4, .help = "Data write lookups that hit"),
	ARMPMU_EVENT("dwreq", 0x5, .help = "Data write lookups"),
	ARMPMU_EVENT("dwtreq", 0x6, .help = "Data write lookups that are write-through"),
	ARMPMU_EVENT("irhit", 0x7, .help = "Instruction lookups that hit"),
	ARMPMU_EVENT("irreq", 0x8, .help = "Instruction lookups"),
	ARMPMU_EVENT("wa", 0x9, .help = "Lines allocated by write misses"),
	{ }
};

static const struct armpmu_event l310_events[] = {
	ARMPMU_EVENT("ipfalloc", 0xa, .help = "Lines allocated by the controller's own prefetch"),
	ARMPMU_EVENT("epfhit", 0xb, .help = "Prefetch hints that hit"),
	ARMPMU_EVENT("epfalloc", 0xc, .help = "Prefetch hints that allocate a line"),
	ARMPMU_EVENT("srrcvd", 0xd, .help = "Speculative reads received"),
	ARMPMU_EVENT("srconf", 0xe, .help = "Speculative reads confirmed"),
	ARMPMU_EVENT("epfrcvd", 0xf, .help = "Prefetch hints received"),
	{ }
};

/* These take both counters. Any more would take turns, and make the hit ratio an estimate. */
static const struct armpmu_metric l2x0_metrics[] = {
	ARMPMU_RATIO("hit_ratio", "drhit", "drreq", "Data reads that hit"),
	ARMPMU_BANDWIDTH("read", "drreq - drhit", 32, "Data reads that miss"),
	{ }
};

static int l2x0_probe(struct platform_device *pdev)
{
	struct armpmu_desc desc = {
		.name = "l2x0",
		.regs = &l2x0_regs,
		.banks = { { .count = 2, .width = 32 } },
		.overflow = ARMPMU_SATURATES,
		.max_rate = 1000000000,		/* a lookup in each cycle at 1 GHz */
		.flags = ARMPMU_WRITES_ZERO | ARMPMU_CLUSTER_POWERED,
		.fields = l2x0_fields,
		.ignored = { 0, U64_MAX, U64_MAX, U64_MAX },
		.events = { l2x0_events },
		.metrics = l2x0_metrics,
	};
	struct device *dev = &pdev->dev;
	u32 id;

	/* That driver binds to no device, so only an out-of-tree build can meet it. */
	if (IS_ENABLED(CONFIG_CACHE_L2X0_PMU))
		return dev_err_probe(dev, -EBUSY, "CACHE_L2X0_PMU has the counters\n");

	desc.base[0] = devm_armpmu_ioremap(dev, 0, L2X0_SIZE);
	if (IS_ERR(desc.base[0]))
		return PTR_ERR(desc.base[0]);

	id = readl(desc.base[0] + L2X0_ID);
	switch (FIELD_GET(L2X0_ID_PART, id)) {
	case L2X0_PART_L220:
		desc.alias = "l2c_220";
		break;
	case L2X0_PART_L310:
		desc.alias = "l2c_310";
		desc.events[1] = l310_events;
		break;
	default:
		if (id == U32_MAX)
			return armpmu_all_ones(dev);
		return dev_err_probe(dev, -ENODEV, "cache ID %#x is no L220 or L2C-310\n", id);
	}

	if (part_name)
		swap(desc.name, desc.alias);

	/* Without this bit, a non-secure access to the interrupt registers aborts. */
	if (!(readl(desc.base[0] + L2X0_AUX) & L2X0_AUX_NS_IRQ))
		desc.flags |= ARMPMU_NO_IRQ;

	return PTR_ERR_OR_ZERO(devm_armpmu_register(dev, &desc));
}

static const struct of_device_id l2x0_matches[] = {
	{ .compatible = "arm,l220-cache" },
	{ .compatible = "arm,pl310-cache" },
	{ .compatible = "bcm,bcm11351-a2-pl310-cache" },
	{ .compatible = "brcm,bcm11351-a2-pl310-cache" },
	{ .compatible = "marvell,tauros3-cache" },
	{ }
};
module_armpmu_driver(l2x0_matches, l2x0_probe);

MODULE_DESCRIPTION("armpmu backend for the L220 and L2C-310 cache controllers");
MODULE_LICENSE("GPL");
