// SPDX-License-Identifier: GPL-2.0
/* Say so when a CPU is left without a PMU, or has one that only the arm_pmu drivers can drive. */

#define pr_fmt(fmt) "armpmu: " fmt

#include <linux/acpi.h>
#include <linux/bitfield.h>
#include <linux/init.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "cpu.h"

static const struct of_device_id armpmu_unsupported[] __initconst = {
	{ .compatible = "apple,avalanche-pmu" },
	{ .compatible = "apple,blizzard-pmu" },
	{ .compatible = "apple,firestorm-pmu" },
	{ .compatible = "apple,icestorm-pmu" },
	{ .compatible = "arm,arm1136-pmu" },
	{ .compatible = "arm,arm1176-pmu" },
	{ .compatible = "qcom,krait-pmu" },
	{ .compatible = "qcom,scorpion-mp-pmu" },
	{ .compatible = "qcom,scorpion-pmu" },
	{}
};

static void __init armpmu_regret(const char *what)
{
	pr_warn("no backend for %s; turn CONFIG_ARMPMU_CPU off to use it\n", what);
}

static bool __init armpmu_has_brbe(void)
{
#ifdef CONFIG_ARM64
	return FIELD_GET(ID_AA64DFR0_EL1_BRBE_MASK, read_sysreg(id_aa64dfr0_el1));
#else
	return false;
#endif
}

static void __init armpmu_report_strays(void)
{
	bool any_claimed = false;
	int cpu;

	for_each_possible_cpu(cpu)
		any_claimed |= !!per_cpu(armpmu_claimed, cpu);
	for_each_possible_cpu(cpu)
		if (any_claimed && !per_cpu(armpmu_claimed, cpu))
			pr_warn("no node claims CPU %d; it will count nothing\n", cpu);
}

static int __init armpmu_report_unsupported(void)
{
	struct device *xscale = bus_find_device_by_name(&platform_bus_type, NULL, "xscale-pmu");
	const struct of_device_id *match;
	struct device_node *node;

	for_each_matching_node_and_match(node, armpmu_unsupported, &match)
		if (of_device_is_available(node))
			armpmu_regret(match->compatible);
	if (xscale)
		armpmu_regret("the XScale PMU");
	put_device(xscale);

	if (!acpi_disabled)
		armpmu_regret("the CPU PMU, SPE or TRBE of an ACPI machine");
	if (armpmu_has_brbe())
		armpmu_regret("branch records (BRBE)");
	armpmu_report_strays();
	return 0;
}
late_initcall_sync(armpmu_report_unsupported);
