// SPDX-License-Identifier: GPL-2.0
/*
 * A driver that has its device for another purpose, and registers a PMU from the
 * first initcall level, long before the core's own. The PMU counts microseconds.
 */
#include <linux/module.h>
#include <linux/perf/armpmu.h>
#include <linux/sched/clock.h>

static bool enable;
module_param(enable, bool, 0444);
MODULE_PARM_DESC(enable, "Register the PMU armpmu_early");

static u64 early_read(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	return div_u64(local_clock(), NSEC_PER_USEC);
}

static const struct armpmu_desc early_desc = {
	.name = "armpmu_early",
	.ops = &(const struct arm_pmu_ops){ .read = early_read },
	.banks = { { .count = 1, .width = 64, .fixed = true } },
	.fields = (const struct armpmu_field[]){ ARMPMU_CODE_FIELD("event", 0, 0), {} },
	.events = { (const struct armpmu_event[]){ ARMPMU_EVENT("microseconds", 0), {} } },
};

static int early_probe(struct platform_device *pdev)
{
	int ret;

	platform_set_drvdata(pdev, &enable);
	ret = PTR_ERR_OR_ZERO(devm_armpmu_register(&pdev->dev, &early_desc));
	WARN_ON(platform_get_drvdata(pdev) != &enable);
	return ret;
}

static struct platform_driver early_driver = {
	.driver = { .name = KBUILD_MODNAME, .suppress_bind_attrs = true },
	.probe = early_probe,
};

static int __init early_init(void)
{
	struct platform_device *pdev;

	if (!enable)
		return 0;
	pdev = platform_device_register_simple(KBUILD_MODNAME, PLATFORM_DEVID_NONE, NULL, 0);
	WARN_ON(IS_ERR(pdev) || platform_driver_register(&early_driver) || !pdev->dev.driver);
	return 0;
}
pure_initcall(early_init);
