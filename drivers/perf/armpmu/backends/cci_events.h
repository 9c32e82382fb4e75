/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CCI's events, under the names that the arm-cci driver made an interface.
 * "si" events belong to a slave interface and "mi" events to a master interface.
 */
#ifndef _ARMPMU_CCI_EVENTS_H
#define _ARMPMU_CCI_EVENTS_H

#include <linux/perf/armpmu.h>

#define CCI_CODE		GENMASK(4, 0)
#define CCI_SOURCE		GENMASK(8, 5)
#define CCI400_CYCLES		0xff
#define CCI5XX_GLOBAL		0xf

/* The "?" makes perf ask for the port. */
#define CCI_PORT_EVENT(_name, _code, ...) \
	{ .name = _name, .code = _code, .terms = "source=?,event=" #_code, __VA_ARGS__ }

#define CCI_GLOBAL_EVENT(_name, _code) \
	{ _name, CCI5XX_GLOBAL << 5 | (_code), "event=" #_code ",source=0xf" }

static const struct armpmu_event cci400_events[] = {
	{ "cycles", CCI400_CYCLES, "config=0xff" },
	CCI_PORT_EVENT("si_rrq_hs_any", 0x0),
	CCI_PORT_EVENT("si_rrq_hs_device", 0x1),
	CCI_PORT_EVENT("si_rrq_hs_normal_or_nonshareable", 0x2),
	CCI_PORT_EVENT("si_rrq_hs_inner_or_outershareable", 0x3),
	CCI_PORT_EVENT("si_rrq_hs_cache_maintenance", 0x4),
	CCI_PORT_EVENT("si_rrq_hs_mem_barrier", 0x5),
	CCI_PORT_EVENT("si_rrq_hs_sync_barrier", 0x6),
	CCI_PORT_EVENT("si_rrq_hs_dvm_msg", 0x7),
	CCI_PORT_EVENT("si_rrq_hs_dvm_msg_sync", 0x8),
	CCI_PORT_EVENT("si_rrq_stall_tt_full", 0x9),
	CCI_PORT_EVENT("si_r_data_last_hs_snoop", 0xa),
	CCI_PORT_EVENT("si_r_data_stall_rvalids_h_rready_l", 0xb),
	CCI_PORT_EVENT("si_wrq_hs_any", 0xc),
	CCI_PORT_EVENT("si_wrq_hs_device", 0xd),
	CCI_PORT_EVENT("si_wrq_hs_normal_or_nonshareable", 0xe),
	CCI_PORT_EVENT("si_wrq_hs_inner_or_outershare_wback_wclean", 0xf),
	CCI_PORT_EVENT("si_wrq_hs_write_unique", 0x10),
	CCI_PORT_EVENT("si_wrq_hs_write_line_unique", 0x11),
	CCI_PORT_EVENT("si_wrq_hs_evict", 0x12),
	CCI_PORT_EVENT("si_wrq_stall_tt_full", 0x13),
	{ }
};

static const struct armpmu_event cci400_r0_events[] = {
	CCI_PORT_EVENT("mi_retry_speculative_fetch", 0x14),
	CCI_PORT_EVENT("mi_rrq_stall_addr_hazard", 0x15),
	CCI_PORT_EVENT("mi_rrq_stall_id_hazard", 0x16),
	CCI_PORT_EVENT("mi_rrq_stall_tt_full", 0x17),
	CCI_PORT_EVENT("mi_rrq_stall_barrier_hazard", 0x18),
	CCI_PORT_EVENT("mi_wrq_stall_barrier_hazard", 0x19),
	CCI_PORT_EVENT("mi_wrq_stall_tt_full", 0x1a),
	{ }
};

static const struct armpmu_event cci400_r1_events[] = {
	CCI_PORT_EVENT("si_rrq_stall_slave_id_hazard", 0x14),
	CCI_PORT_EVENT("mi_retry_speculative_fetch", 0x0),
	CCI_PORT_EVENT("mi_stall_cycle_addr_hazard", 0x1),
	CCI_PORT_EVENT("mi_rrq_stall_master_id_hazard", 0x2),
	CCI_PORT_EVENT("mi_rrq_stall_hi_prio_rtq_full", 0x3),
	CCI_PORT_EVENT("mi_rrq_stall_barrier_hazard", 0x4),
	CCI_PORT_EVENT("mi_wrq_stall_barrier_hazard", 0x5),
	CCI_PORT_EVENT("mi_wrq_stall_wtq_full", 0x6),
	CCI_PORT_EVENT("mi_rrq_stall_low_prio_rtq_full", 0x7),
	CCI_PORT_EVENT("mi_rrq_stall_mid_prio_rtq_full", 0x8),
	CCI_PORT_EVENT("mi_rrq_stall_qvn_vn0", 0x9),
	CCI_PORT_EVENT("mi_rrq_stall_qvn_vn1", 0xa),
	CCI_PORT_EVENT("mi_rrq_stall_qvn_vn2", 0xb),
	CCI_PORT_EVENT("mi_rrq_stall_qvn_vn3", 0xc),
	CCI_PORT_EVENT("mi_wrq_stall_qvn_vn0", 0xd),
	CCI_PORT_EVENT("mi_wrq_stall_qvn_vn1", 0xe),
	CCI_PORT_EVENT("mi_wrq_stall_qvn_vn2", 0xf),
	CCI_PORT_EVENT("mi_wrq_stall_qvn_vn3", 0x10),
	CCI_PORT_EVENT("mi_wrq_unique_or_line_unique_addr_hazard", 0x11),
	{ }
};

/* Every data channel is 128 bits wide. */
static const struct armpmu_event cci5xx_slave_events[] = {
	CCI_PORT_EVENT("si_rrq_hs_arvalid", 0x0),
	CCI_PORT_EVENT("si_rrq_dev", 0x1),
	CCI_PORT_EVENT("si_rrq_hs_nonshareable", 0x2),
	CCI_PORT_EVENT("si_rrq_hs_shareable_non_alloc", 0x3),
	CCI_PORT_EVENT("si_rrq_hs_shareable_alloc", 0x4),
	CCI_PORT_EVENT("si_rrq_hs_invalidate", 0x5),
	CCI_PORT_EVENT("si_rrq_hs_cache_maint", 0x6),
	CCI_PORT_EVENT("si_rrq_hs_dvm_msg", 0x7),
	CCI_PORT_EVENT("si_rrq_hs_rval", 0x8),
	CCI_PORT_EVENT("si_rrq_hs_rlast_snoop", 0x9),
	CCI_PORT_EVENT("si_wrq_hs_awalid", 0xa),
	CCI_PORT_EVENT("si_wrq_dev", 0xb),
	CCI_PORT_EVENT("si_wrq_non_shareable", 0xc),
	CCI_PORT_EVENT("si_wrq_share_wb", 0xd),
	CCI_PORT_EVENT("si_wrq_share_wlu", 0xe),
	CCI_PORT_EVENT("si_wrq_share_wunique", 0xf),
	CCI_PORT_EVENT("si_wrq_evict", 0x10),
	CCI_PORT_EVENT("si_wrq_wrevict", 0x11),
	CCI_PORT_EVENT("si_w_data_beat", 0x12, ARMPMU_BYTES(16)),
	CCI_PORT_EVENT("si_srq_acvalid", 0x13),
	CCI_PORT_EVENT("si_srq_read", 0x14),
	CCI_PORT_EVENT("si_srq_clean", 0x15),
	CCI_PORT_EVENT("si_srq_data_transfer_low", 0x16),
	CCI_PORT_EVENT("si_rrq_stall_arvalid", 0x17),
	CCI_PORT_EVENT("si_r_data_stall", 0x18),
	CCI_PORT_EVENT("si_wrq_stall", 0x19),
	CCI_PORT_EVENT("si_w_data_stall", 0x1a),
	CCI_PORT_EVENT("si_w_resp_stall", 0x1b),
	CCI_PORT_EVENT("si_srq_stall", 0x1c),
	CCI_PORT_EVENT("si_s_data_stall", 0x1d),
	CCI_PORT_EVENT("si_rq_stall_ot_limit", 0x1e),
	CCI_PORT_EVENT("si_r_stall_arbit", 0x1f),
	{ }
};

static const struct armpmu_event cci5xx_master_events[] = {
	CCI_PORT_EVENT("mi_r_data_beat_any", 0x0, ARMPMU_BYTES(16)),
	CCI_PORT_EVENT("mi_w_data_beat_any", 0x1, ARMPMU_BYTES(16)),
	CCI_PORT_EVENT("mi_rrq_stall", 0x2),
	CCI_PORT_EVENT("mi_r_data_stall", 0x3),
	CCI_PORT_EVENT("mi_wrq_stall", 0x4),
	CCI_PORT_EVENT("mi_w_data_stall", 0x5),
	CCI_PORT_EVENT("mi_w_resp_stall", 0x6),
	{ }
};

static const struct armpmu_event cci5xx_global_events[] = {
	CCI_GLOBAL_EVENT("cci_snoop_access_filter_bank_0_1", 0x0),
	CCI_GLOBAL_EVENT("cci_snoop_access_filter_bank_2_3", 0x1),
	CCI_GLOBAL_EVENT("cci_snoop_access_filter_bank_4_5", 0x2),
	CCI_GLOBAL_EVENT("cci_snoop_access_filter_bank_6_7", 0x3),
	CCI_GLOBAL_EVENT("cci_snoop_access_miss_filter_bank_0_1", 0x4),
	CCI_GLOBAL_EVENT("cci_snoop_access_miss_filter_bank_2_3", 0x5),
	CCI_GLOBAL_EVENT("cci_snoop_access_miss_filter_bank_4_5", 0x6),
	CCI_GLOBAL_EVENT("cci_snoop_access_miss_filter_bank_6_7", 0x7),
	CCI_GLOBAL_EVENT("cci_snoop_back_invalidation", 0x8),
	CCI_GLOBAL_EVENT("cci_snoop_stall_alloc_busy", 0x9),
	CCI_GLOBAL_EVENT("cci_snoop_stall_tt_full", 0xa),
	CCI_GLOBAL_EVENT("cci_wrq", 0xb),
	CCI_GLOBAL_EVENT("cci_snoop_cd_hs", 0xc),
	CCI_GLOBAL_EVENT("cci_rq_stall_addr_hazard", 0xd),
	CCI_GLOBAL_EVENT("cci_snoop_rq_stall_tt_full", 0xe),
	CCI_GLOBAL_EVENT("cci_snoop_rq_tzmp1_prot", 0xf),
	{ }
};

#endif /* _ARMPMU_CCI_EVENTS_H */
