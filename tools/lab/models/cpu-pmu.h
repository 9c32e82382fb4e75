/* SPDX-License-Identifier: GPL-2.0 */
/* What cpu-pmu.patch adds to QEMU. It is kept out of QEMU's own headers to spare rebuilds. */
#ifndef ARMPMU_CPU_PMU_H
#define ARMPMU_CPU_PMU_H

#include "qemu/notify.h"

/* Tell a device when suspend-to-RAM takes its power away. The BQL is held. */
void armpmu_add_power_loss_notifier(Notifier *notifier);

/* Stop a CPU's PMU, and fill with rubbish what the architecture leaves UNKNOWN at reset. */
void armpmu_cpu_pmu_lose_power(CPUState *cs);

/* Bring the counters up to date, and aim the timer at their next overflow. The BQL is held. */
void armpmu_cpu_pmu_update(CPUState *cs);

/* The instructions that this CPU alone has executed. Needs icount. */
uint64_t armpmu_cpu_instructions(CPUState *cs);

#endif
