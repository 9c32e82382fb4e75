// SPDX-License-Identifier: GPL-2.0
/* The backend for cluster_model.c, whose registers are undefined on every CPU but its own. */
#include <asm/sysreg.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/perf/armpmu.h>

#define CLUSTER_WIDTH	sys_reg(3, 0, 15, 9, 0)
#define CLUSTER_COUNT	sys_reg(3, 0, 15, 9, 1)
#define LINE_BYTES	32

enum { READ_BYTES = 1 };

static u64 cluster_read(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	return read_sysreg_s(CLUSTER_COUNT);
}

static int cluster_identify(struct arm_pmu *pmu)
{
	pmu->desc.banks[0].width = read_sysreg_s(CLUSTER_WIDTH);
	return 0;
}

static const struct arm_pmu_ops cluster_ops = { .read = cluster_read };

static const struct armpmu_field cluster_fields[] = {
	ARMPMU_FIELD("event", "config:0-7", ARMPMU_TO_CODE),
	{ }
};

static const struct armpmu_event cluster_events[] = {
	ARMPMU_EVENT("read-bytes", READ_BYTES, ARMPMU_BYTES(LINE_BYTES)),
	{ }
};

static int cluster_probe(struct platform_device *pdev)
{
	struct armpmu_desc desc = {
		.name = "cluster",
		.ops = &cluster_ops,
		.banks = { { .count = 1, .fixed = true, .code = READ_BYTES } },
		.max_rate = 2000000000,
		.flags = ARMPMU_STRICT_CPUS,
		.fields = cluster_fields,
		.events = { cluster_events },
		.cpus = devm_armpmu_of_cpus(&pdev->dev),
		.identify = cluster_identify,
	};

	if (IS_ERR(desc.cpus))
		return PTR_ERR(desc.cpus);
	return PTR_ERR_OR_ZERO(devm_armpmu_register(&pdev->dev, &desc));
}

static const struct of_device_id cluster_matches[] = {
	{ .compatible = "example,cluster-pmu" },
	{ }
};
module_armpmu_driver(cluster_matches, cluster_probe);

MODULE_DESCRIPTION("A test backend in system registers");
MODULE_LICENSE("GPL");
