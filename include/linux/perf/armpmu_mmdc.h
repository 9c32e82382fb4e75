/* SPDX-License-Identifier: GPL-2.0 */
/* For the i.MX6's MMDC driver, which owns the node that the PMU is in. */
#ifndef _LINUX_PERF_ARMPMU_MMDC_H
#define _LINUX_PERF_ARMPMU_MMDC_H

#include <linux/compiler_types.h>

struct device;

int armpmu_mmdc_register(struct device *dev, void __iomem *base);

#endif /* _LINUX_PERF_ARMPMU_MMDC_H */
