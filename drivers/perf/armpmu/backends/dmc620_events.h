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

#define DMC620_EVENT(name, event, clkdiv2, _help)					\
	{ name, (event) << DMC620_CODE_EVENT | (clkdiv2) << DMC620_CODE_CLKDIV2,	\
	  "event=" #event ",clkdiv2=" #clkdiv2, .help = _help }
#define DMC620_CLKDIV2(name, event, help)	DMC620_EVENT("clkdiv2_" name, event, 0x1, help)
#define DMC620_CLK(name, event, help)		DMC620_EVENT("clk_" name, event, 0x0, help)

static const struct armpmu_event dmc620_events[] = {
	DMC620_CLKDIV2("cycle_count", 0x0, "Cycles at half the controller's clock"),
	DMC620_CLKDIV2("allocate", 0x1, "Requests that get an entry in the queue"),
	DMC620_CLKDIV2("queue_depth", 0x2, "The depth of the queue"),
	DMC620_CLKDIV2("waiting_for_wr_data", 0x3, "Requests that wait for their write data"),
	DMC620_CLKDIV2("read_backlog", 0x4, "Read data that waits to be returned"),
	DMC620_CLKDIV2("waiting_for_mi", 0x5, "Requests that wait for the memory interface"),
	DMC620_CLKDIV2("hazard_resolution", 0x6, "Hazards resolved between requests"),
	DMC620_CLKDIV2("enqueue", 0x7, "Requests put in the queue"),
	DMC620_CLKDIV2("arbitrate", 0x8, "Requests picked from the queue"),
	DMC620_CLKDIV2("lrank_turnaround_activate", 0x9, "Activates that change the logical rank"),
	DMC620_CLKDIV2("prank_turnaround_activate", 0xa, "Activates that change the physical rank"),
	DMC620_CLKDIV2("read_depth", 0xb, "Reads in the queue"),
	DMC620_CLKDIV2("write_depth", 0xc, "Writes in the queue"),
	DMC620_CLKDIV2("highigh_qos_depth", 0xd, "Requests of the highest QoS in the queue"),
	DMC620_CLKDIV2("high_qos_depth", 0xe, "Requests of high QoS in the queue"),
	DMC620_CLKDIV2("medium_qos_depth", 0xf, "Requests of medium QoS in the queue"),
	DMC620_CLKDIV2("low_qos_depth", 0x10, "Requests of low QoS in the queue"),
	DMC620_CLKDIV2("activate", 0x11, "Rows opened"),
	DMC620_CLKDIV2("rdwr", 0x12,
		       "Reads and writes of 64 bytes; with mask=1, match picks which"),
	DMC620_CLKDIV2("refresh", 0x13, "Refresh commands"),
	DMC620_CLKDIV2("training_request", 0x14, "Requests to train the PHY"),
	DMC620_CLKDIV2("t_mac_tracker", 0x15, "Events of the tracker of row activations (tMAC)"),
	DMC620_CLKDIV2("bk_fsm_tracker", 0x16, "Events of the tracker of bank states"),
	DMC620_CLKDIV2("bk_open_tracker", 0x17, "Events of the tracker of open banks"),
	DMC620_CLKDIV2("ranks_in_pwr_down", 0x18, "Ranks that are powered down"),
	DMC620_CLKDIV2("ranks_in_sref", 0x19, "Ranks in self-refresh"),
	DMC620_CLK("cycle_count", 0x0, "Cycles of the controller"),
	DMC620_CLK("request", 0x1, "Requests from the system"),
	DMC620_CLK("upload_stall", 0x2, "Cycles in which a request from the system waits"),
	{ }
};

static const struct armpmu_metric dmc620_metrics[] = {
	ARMPMU_BANDWIDTH("read", "clkdiv2_rdwr,mask=1,match=0", 64, "Data read from DRAM"),
	ARMPMU_BANDWIDTH("write", "clkdiv2_rdwr,mask=1,match=1", 64, "Data written to DRAM"),
	{ }
};

#endif /* _ARMPMU_DMC620_EVENTS_H */
