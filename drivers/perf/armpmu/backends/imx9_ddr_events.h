/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events of the i.MX9's DDR controller, under the names that fsl_imx9_ddr_perf.c
 * gives them. The upper byte of a code is the one counter that has the event, if any.
 */
#ifndef _ARMPMU_IMX9_DDR_EVENTS_H
#define _ARMPMU_IMX9_DDR_EVENTS_H

#include <linux/perf/armpmu.h>

/* The first eight events of these counters differ only in a number. */
#define IMX9_NUMBERED(name, counter, n) ARMPMU_EVENT(name #n, (counter) << 8 | (64 + (n)))
#define IMX9_EIGHT(name, counter)						\
	IMX9_NUMBERED(name, counter, 0), IMX9_NUMBERED(name, counter, 1),	\
	IMX9_NUMBERED(name, counter, 2), IMX9_NUMBERED(name, counter, 3),	\
	IMX9_NUMBERED(name, counter, 4), IMX9_NUMBERED(name, counter, 5),	\
	IMX9_NUMBERED(name, counter, 6), IMX9_NUMBERED(name, counter, 7)

static const struct armpmu_event imx9_events[] = {
	ARMPMU_EVENT("cycles", 0x00),
	ARMPMU_EVENT("ddrc_ddrc1_rmw_for_ecc", 0x0c),
	ARMPMU_EVENT("eddrtq_pmon_rreorder", 0x0d),
	ARMPMU_EVENT("eddrtq_pmon_wreorder", 0x0e),
	ARMPMU_EVENT("ddrc_pm_0", 0x0f),
	ARMPMU_EVENT("ddrc_pm_1", 0x10),
	ARMPMU_EVENT("ddrc_pm_2", 0x11),
	ARMPMU_EVENT("ddrc_pm_3", 0x12),
	ARMPMU_EVENT("ddrc_pm_4", 0x13),
	ARMPMU_EVENT("ddrc_pm_5", 0x16),
	ARMPMU_EVENT("ddrc_pm_6", 0x17),
	ARMPMU_EVENT("ddrc_pm_7", 0x18),
	ARMPMU_EVENT("ddrc_pm_8", 0x19),
	ARMPMU_EVENT("ddrc_pm_9", 0x1a),
	ARMPMU_EVENT("ddrc_pm_10", 0x1b),
	ARMPMU_EVENT("ddrc_pm_11", 0x1c),
	ARMPMU_EVENT("ddrc_pm_12", 0x1f),
	ARMPMU_EVENT("ddrc_pm_13", 0x3b),
	ARMPMU_EVENT("ddrc_pm_15", 0x3d),
	ARMPMU_EVENT("ddrc_pm_29", 0x3f),
	IMX9_EIGHT("ddrc_ld_riq_", 1),
	IMX9_EIGHT("ddrc_ld_wiq_", 2),
	ARMPMU_EVENT("eddrtq_pmon_empty", 0x248),
	IMX9_EIGHT("ddrc_qx_row_collision_", 3),
	ARMPMU_EVENT("eddrtq_pmon_full", 0x348),
	IMX9_EIGHT("ddrc_qx_row_open_", 4),
	ARMPMU_EVENT("eddrtq_pmon_ld_rdq2_rmw", 0x448),
	IMX9_EIGHT("ddrc_qx_valid_start_", 5),
	ARMPMU_EVENT("eddrtq_pmon_ld_rdq1", 0x548),
	ARMPMU_EVENT("ddrc_qx_valid_end_0", 0x640),
	ARMPMU_EVENT("eddrtq_pmon_ld_rdq2", 0x648),
	ARMPMU_EVENT("eddrtq_pmon_1_2_full", 0x740),
	ARMPMU_EVENT("eddrtq_pmon_ld_wrq0", 0x741),
	ARMPMU_EVENT("eddrtq_pmon_bias_switched", 0x840),
	ARMPMU_EVENT("eddrtq_pmon_1_4_full", 0x841),
	ARMPMU_EVENT("eddrtq_pmon_ld_wrq1", 0x941),
	ARMPMU_EVENT("eddrtq_pmon_3_4_full", 0x942),
	ARMPMU_EVENT("eddrtq_pmon_misc_mrk", 0xa41),
	ARMPMU_EVENT("eddrtq_pmon_ld_rdq0", 0xa42),
	{ }
};

static const struct armpmu_event imx93_events[] = {
	ARMPMU_EVENT("eddrtq_pm_rd_trans_filt", 0x249),
	ARMPMU_EVENT("eddrtq_pm_wr_trans_filt", 0x349),
	ARMPMU_EVENT("eddrtq_pm_rd_beat_filt", 0x449),
	{ }
};

static const struct armpmu_event imx95_events[] = {
	ARMPMU_EVENT("eddrtq_pm_wr_beat_filt", 0x249),
	ARMPMU_EVENT("eddrtq_pm_rd_beat_filt2", 0x349),
	ARMPMU_EVENT("eddrtq_pm_rd_beat_filt1", 0x449),
	ARMPMU_EVENT("eddrtq_pm_rd_beat_filt0", 0x549),
	{ }
};

#endif /* _ARMPMU_IMX9_DDR_EVENTS_H */
