/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ARMPMU_CORESIGHT_ID_H
#define _ARMPMU_CORESIGHT_ID_H

#include <linux/io.h>

/* What a block that has no IIDR would hold there, from its peripheral ID registers. */
static inline u32 coresight_iidr(void __iomem *page)
{
	u32 pidr1 = readl(page + 0xfe4), pidr2 = readl(page + 0xfe8);
	u32 product = (pidr1 & 0xf) << 8 | (readl(page + 0xfe0) & 0xff);
	u32 variant = pidr2 >> 4 & 0xf;
	u32 revision = readl(page + 0xfec) >> 4 & 0xf;
	u32 designer = (readl(page + 0xfd0) & 0xf) << 8 | (pidr2 & 0x7) << 4 | (pidr1 >> 4 & 0xf);

	return product << 20 | variant << 16 | revision << 12 | designer;
}

#endif /* _ARMPMU_CORESIGHT_ID_H */
