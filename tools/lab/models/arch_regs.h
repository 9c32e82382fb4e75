/* SPDX-License-Identifier: GPL-2.0 */
/* The counts and the set and clear registers, as CoreSight PMUs and PMCGs both have them. */
#ifndef ARMPMU_ARCH_REGS_H
#define ARMPMU_ARCH_REGS_H

#include "armpmu-model.h"

#define ARCH_TYPE	0x400
#define ARCH_FILTER	0xa00
#define ARCH_FILTER_END	0xc00
#define ARCH_CONFIG	0xe00
#define ARCH_CONTROL	0xe04
#define ARCH_IIDR	0xe08

/* The register that an access reaches, less its page; or -1 if that page does not have it. */
hwaddr arch_register(hwaddr offset, bool has_page_1);
uint32_t arch_read(struct pmu *pmu, hwaddr reg, unsigned int width);
void arch_write(struct pmu *pmu, hwaddr reg, unsigned int width, uint32_t value);
/* Neither architecture gives a reset value to the counts, the types, the filters or the masks. */
void arch_undefined(struct pmu *pmu, bool has_page_1);

#endif
