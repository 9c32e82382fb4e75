/* SPDX-License-Identifier: GPL-2.0 */
/* The name of a CoreSight PMU that ACPI lists, from its type and firmware's number for it. */
#ifndef _ARMPMU_CSPMU_NAME_H
#define _ARMPMU_CSPMU_NAME_H

#include <linux/acpi.h>
#include <linux/perf/armpmu.h>

static void apmt_name(struct device *dev, struct armpmu_desc *desc, const char *type,
		      const struct acpi_apmt_node *node)
{
	u32 instance = node->inst_primary;

	if (node->type == ACPI_APMT_NODE_TYPE_MC)
		instance = node->id;
	else if (node->type == ACPI_APMT_NODE_TYPE_CACHE)
		instance = node->inst_secondary;
	desc->name = devm_kasprintf(dev, GFP_KERNEL, "arm_cspmu_%s_%u", type, instance);
}

#endif /* _ARMPMU_CSPMU_NAME_H */
