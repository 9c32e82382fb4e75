/* SPDX-License-Identifier: GPL-2.0 */
/* The DMC-620's events, under the names that arm_dmc620_pmu.c gives them. */
#ifndef _ARMPMU_DMC620_EVENTS_H
#define _ARMPMU_DMC620_EVENTS_H

#include <linux/perf/armpmu.h>

/* A code is bits 8:1 of a counter's control register, and above them the clock domain. */
#define DMC620_CODE_INVERT	0
#define DMC620_CODE_EVENT	1
#define DMC620_CODE_INCR	6
#define DMC620_CODE_CLKDIV2	8

#define DMC620_EVENT(name, event, clkdiv2)						\
	{ name, (event) << DMC620_CODE_EVENT | (clkdiv2) << DMC620_CODE_CLKDIV2,	\
	  "event=" #event ",clkdiv2=" #clkdiv2 }
#define DMC620_CLKDIV2(name, event)	DMC620_EVENT("clkdiv2_" name, event, 0x1)
#define DMC620_CLK(name, event)		DMC620_EVENT("clk_" name, event, 0x0)

static const struct armpmu_event dmc620_events[] = {
	DMC620_CLKDIV2("cycle_count", 0x0),
	DMC620_CLKDIV2("allocate", 0x1),
	DMC620_CLKDIV2("queue_depth", 0x2),
	DMC620_CLKDIV2("waiting_for_wr_data", 0x3),
	DMC620_CLKDIV2("read_backlog", 0x4),
	DMC620_CLKDIV2("waiting_for_mi", 0x5),
	DMC620_CLKDIV2("hazard_resolution", 0x6),
	DMC620_CLKDIV2("enqueue", 0x7),
	DMC620_CLKDIV2("arbitrate", 0x8),
	DMC620_CLKDIV2("lrank_turnaround_activate", 0x9),
	DMC620_CLKDIV2("prank_turnaround_activate", 0xa),
	DMC620_CLKDIV2("read_depth", 0xb),
	DMC620_CLKDIV2("write_depth", 0xc),
	DMC620_CLKDIV2("highigh_qos_depth", 0xd),
	DMC620_CLKDIV2("high_qos_depth", 0xe),
	DMC620_CLKDIV2("medium_qos_depth", 0xf),
	DMC620_CLKDIV2("low_qos_depth", 0x10),
	DMC620_CLKDIV2("activate", 0x11),
	DMC620_CLKDIV2("rdwr", 0x12),
	DMC620_CLKDIV2("refresh", 0x13),
	DMC620_CLKDIV2("training_request", 0x14),
	DMC620_CLKDIV2("t_mac_tracker", 0x15),
	DMC620_CLKDIV2("bk_fsm_tracker", 0x16),
	DMC620_CLKDIV2("bk_open_tracker", 0x17),
	DMC620_CLKDIV2("ranks_in_pwr_down", 0x18),
	DMC620_CLKDIV2("ranks_in_sref", 0x19),
	DMC620_CLK("cycle_count", 0x0),
	DMC620_CLK("request", 0x1),
	DMC620_CLK("upload_stall", 0x2),
	{ }
};

#endif /* _ARMPMU_DMC620_EVENTS_H */
