/* SPDX-License-Identifier: GPL-2.0 */
/* Delay or fake an interrupt behind the kernel's back. Only for the lab's virt boards. */
#ifndef ARMPMU_LIB_GIC_H
#define ARMPMU_LIB_GIC_H

#include <stdbool.h>
#include <stdint.h>

#define GIC_PMU_PPI 23
#define GIC_VIRTUAL_TIMER_PPI 27
#define GIC_PMU_SPI(cpu) (32 + 96 + (cpu))

struct gic_line {
	uint32_t *word;
	uint32_t bit;
};

/* On a GICv2, a PPI is always that of the CPU that the caller runs on. */
struct gic_line gic_line(int intid, int cpu);
void gic_mask(struct gic_line line, bool masked);
bool gic_is_pending(struct gic_line line);
void gic_make_pending(struct gic_line line);

#endif
