/* SPDX-License-Identifier: GPL-2.0 */
/* Tracepoints that read the other members of their group. */
#ifndef ARMPMU_LIB_TRACE_H
#define ARMPMU_LIB_TRACE_H

#include "perf.h"

#define TRACEFS "/sys/kernel/tracing"

/*
 * A disabled leader that samples its group's counts at each hit of a tracepoint
 * such as "timer/hrtimer_start". Returns false if there is no such tracepoint.
 */
bool tracepoint_attr(const char *name, struct perf_event_attr *attr);

#endif
