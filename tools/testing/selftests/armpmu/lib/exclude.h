/* SPDX-License-Identifier: GPL-2.0 */
/* The exclude_* bits of an event as one mask, so that a test can go through them. */
#ifndef ARMPMU_LIB_EXCLUDE_H
#define ARMPMU_LIB_EXCLUDE_H

#include <linux/perf_event.h>

enum exclude { USER = 1, KERNEL = 2, HV = 4, HOST = 8, GUEST = 16, COMBINATIONS = 32 };

static inline struct perf_event_attr excluding(struct perf_event_attr attr, unsigned int excluded)
{
	attr.exclude_user = !!(excluded & USER);
	attr.exclude_kernel = !!(excluded & KERNEL);
	attr.exclude_hv = !!(excluded & HV);
	attr.exclude_host = !!(excluded & HOST);
	attr.exclude_guest = !!(excluded & GUEST);
	return attr;
}

#endif
