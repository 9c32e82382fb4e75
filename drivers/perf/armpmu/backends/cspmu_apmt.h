/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a node of ACPI's APMT (Arm DEN 0117) says of a CoreSight PMU. For a device
 * that has no such node, each function here says nothing.
 */
#ifndef _ARMPMU_CSPMU_APMT_H
#define _ARMPMU_CSPMU_APMT_H

#include <linux/acpi.h>
#include <linux/perf/armpmu.h>

#include "cspmu_name.h"

/* The header that has these exists only for architectures with ACPI. */
#define APMT_PROCESSOR_HID	"ACPI0007"
#define APMT_CONTAINER_HID	"ACPI0010"

static const struct acpi_apmt_node *apmt_node(struct device *dev)
{
	const struct acpi_apmt_node **node = dev_get_platdata(dev);

	return IS_ENABLED(CONFIG_ACPI_APMT) && node ? *node : NULL;
}

static bool apmt_has_atomic64(struct device *dev)
{
	return apmt_node(dev) && (apmt_node(dev)->flags & ACPI_APMT_FLAGS_ATOMIC);
}

/* Unless it is zero, this takes the place of PMIIDR. */
static u32 apmt_iidr(struct device *dev)
{
	return apmt_node(dev) ? apmt_node(dev)->impl_id : 0;
}

static const struct cpumask *apmt_cpus(struct device *dev)
{
	const struct acpi_apmt_node *node = apmt_node(dev);
	const struct cpumask *cpus;
	struct acpi_device *scope;
	char uid[11];

	if (!IS_ENABLED(CONFIG_ACPI_APMT) || !node)
		return NULL;

	snprintf(uid, sizeof(uid), "%u", node->proc_affinity);
	scope = acpi_dev_get_first_match_dev(node->flags & ACPI_APMT_FLAGS_AFFINITY ?
					     APMT_CONTAINER_HID : APMT_PROCESSOR_HID, uid, -1);
	cpus = devm_armpmu_acpi_cpus(dev, scope);
	acpi_dev_put(scope);
	return cpus;
}

/* Give the PMU the name that arm_cspmu.c would. */
static int apmt_rename(struct device *dev, struct armpmu_desc *desc)
{
	static const char * const types[] = {
		[ACPI_APMT_NODE_TYPE_MC] = "mc",
		[ACPI_APMT_NODE_TYPE_SMMU] = "smmu",
		[ACPI_APMT_NODE_TYPE_PCIE_ROOT] = "pcie",
		[ACPI_APMT_NODE_TYPE_CACHE] = "cache",
	};
	const struct acpi_apmt_node *node = apmt_node(dev);

	if (!node)
		return 0;
	if (node->type >= ARRAY_SIZE(types))
		return dev_err_probe(dev, -EINVAL, "APMT node %u has the unknown type %u\n",
				     node->id, node->type);

	desc->flags &= ~ARMPMU_NUMBERED;
	if (node->type == ACPI_APMT_NODE_TYPE_ACPI) {
		/* The first instance is a _HID of up to eight characters, and the second a _UID. */
		desc->name = devm_kasprintf(dev, GFP_KERNEL, "arm_cspmu_acpi_%.8s_%u",
					    (const char *)&node->inst_primary,
					    node->inst_secondary);
	} else {
		apmt_name(dev, desc, types[node->type], node);
	}
	return desc->name ? 0 : -ENOMEM;
}

#endif /* _ARMPMU_CSPMU_APMT_H */
