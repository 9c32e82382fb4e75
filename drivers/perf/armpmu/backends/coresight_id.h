/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CoreSight architecture (IHI 0029) defines one 64-bit peripheral ID, and
 * spreads it over eight registers, a byte in each.
 */
#ifndef _ARMPMU_CORESIGHT_ID_H
#define _ARMPMU_CORESIGHT_ID_H

#include <linux/bitfield.h>
#include <linux/io.h>

/* PIDR4 to PIDR7 lie below PIDR0 to PIDR3. */
#define CORESIGHT_PIDR(n)	(0xfd0 + 4 * ((n) ^ 4))

#define PIDR_PART		GENMASK_ULL(11, 0)
#define PIDR_JEP106_CODE	GENMASK_ULL(18, 12)
#define PIDR_REVISION		GENMASK_ULL(23, 20)
#define PIDR_REVAND		GENMASK_ULL(31, 28)
#define PIDR_JEP106_BANK	GENMASK_ULL(35, 32)

/* What a block that has no IIDR would hold there. */
static inline u32 coresight_iidr(void __iomem *page)
{
	u64 pidr = 0;

	for (int n = 4; n >= 0; n--)
		pidr = pidr << 8 | (u8)readl(page + CORESIGHT_PIDR(n));

	return FIELD_GET(PIDR_PART, pidr) << 20 | FIELD_GET(PIDR_REVISION, pidr) << 16 |
	       FIELD_GET(PIDR_REVAND, pidr) << 12 | FIELD_GET(PIDR_JEP106_BANK, pidr) << 8 |
	       FIELD_GET(PIDR_JEP106_CODE, pidr);
}

#endif /* _ARMPMU_CORESIGHT_ID_H */
