/* SPDX-License-Identifier: GPL-2.0 */
/* ACPI. */
#ifndef _ARMPMU_COMPAT_ACPI_H
#define _ARMPMU_COMPAT_ACPI_H

/* 6.1 */
#ifndef ARMPMU_HAVE_ACPI_DEV_PARENT
#define acpi_dev_parent(adev) ((adev)->parent)
#endif

/* 6.2. Before it no device has a node, and this only lets the code that reads one compile. */
#ifndef ARMPMU_HAVE_ACPI_APMT
struct acpi_apmt_node {
	u32 flags, type, id, inst_primary, inst_secondary, proc_affinity, impl_id;
};

enum {
	ACPI_APMT_NODE_TYPE_MC,
	ACPI_APMT_NODE_TYPE_SMMU,
	ACPI_APMT_NODE_TYPE_PCIE_ROOT,
	ACPI_APMT_NODE_TYPE_ACPI,
	ACPI_APMT_NODE_TYPE_CACHE,
};

#define ACPI_APMT_FLAGS_AFFINITY	0
#define ACPI_APMT_FLAGS_ATOMIC		0
#endif

/* 6.6. An older kernel gives no device this model. */
#ifndef IORT_SMMU_V3_PMCG_HISI_HIP09
#define IORT_SMMU_V3_PMCG_HISI_HIP09 2
#endif

/*
 * Before 7.3, arm_cspmu.c numbers the PMUs of each type in the order of probing. No header shows
 * that, so another that came in the same release stands for it. This is used in place of
 * backends/cspmu_name.h.
 */
#ifndef ARMPMU_HAVE_HRTIMER_BASES
#define _ARMPMU_CSPMU_NAME_H

#define apmt_name(dev, desc, type, ...) ({					\
	(desc)->flags |= ARMPMU_NUMBERED;					\
	(desc)->name = devm_kasprintf(dev, GFP_KERNEL, "arm_cspmu_%s_", type);	\
})
#endif

#endif /* _ARMPMU_COMPAT_ACPI_H */
