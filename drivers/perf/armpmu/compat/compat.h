/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Make any kernel from 5.10 on look like 7.3, for which the rest of the code is written. kbuild
 * includes this before every source file. A comment gives the release that brought each
 * interface, but only probes.mk decides whether a kernel has it.
 */
#ifndef _ARMPMU_COMPAT_H
#define _ARMPMU_COMPAT_H

#include <armpmu_have.h>

#include "headers.h"

#ifndef CONFIG_PERF_EVENTS
#error "armpmu needs a kernel with CONFIG_PERF_EVENTS"
#endif

#include "acpi.h"
#include "device.h"
#include "helpers.h"
#include "irq.h"
#include "perf.h"

#ifdef CONFIG_ARMPMU_CPU
#include "cpu.h"
#endif

#endif /* _ARMPMU_COMPAT_H */
