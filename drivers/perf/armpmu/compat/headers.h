/* SPDX-License-Identifier: GPL-2.0 */
/* The layer replaces some names with macros, so their declarations must all have gone before. */
#ifndef _ARMPMU_COMPAT_HEADERS_H
#define _ARMPMU_COMPAT_HEADERS_H

#include <linux/acpi.h>
#include <linux/acpi_iort.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/msi.h>
#include <linux/of_device.h>
#include <linux/perf_event.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/property.h>
#include <linux/slab.h>
#include <linux/sysctl.h>
#include <linux/topology.h>

#endif /* _ARMPMU_COMPAT_HEADERS_H */
