/* SPDX-License-Identifier: GPL-2.0 */
/* The ports of the G12's memory controller, under the names that meson_g12_ddr_pmu.c gives them. */
#ifndef _ARMPMU_MESON_DDR_PORTS_H
#define _ARMPMU_MESON_DDR_PORTS_H

#include <linux/perf/armpmu.h>

/* Bit n of the filter is port n. From bit 32 on come the subports of the port "device". */
#define MESON_PORT(name, bit) { name, 1, bit, bit, ARMPMU_TO_FILTER, bit }

static const struct armpmu_field meson_fields[] = {
	ARMPMU_CODE_FIELD("event", 0, 7),
	MESON_PORT("arm", 0),
	MESON_PORT("gpu", 1),
	MESON_PORT("pcie", 2),
	MESON_PORT("hdcp", 3),
	MESON_PORT("hevc_front", 4),
	MESON_PORT("usb3_0", 6),
	MESON_PORT("device", 7),
	MESON_PORT("hevc_back", 8),
	MESON_PORT("h265enc", 9),
	MESON_PORT("nna", 10),
	MESON_PORT("gdc", 11),
	MESON_PORT("mipi_isp", 12),
	MESON_PORT("arm1", 13),
	MESON_PORT("vpu_read1", 16),
	MESON_PORT("vpu_read2", 17),
	MESON_PORT("vpu_read3", 18),
	MESON_PORT("vpu_write1", 19),
	MESON_PORT("vpu_write2", 20),
	MESON_PORT("vdec", 21),
	MESON_PORT("hcodec", 22),
	MESON_PORT("ge2d", 23),
	MESON_PORT("spicc1", 32),
	MESON_PORT("usb0", 33),
	MESON_PORT("dma", 34),
	MESON_PORT("arb0", 35),
	MESON_PORT("sd_emmc_b", 36),
	MESON_PORT("usb1", 37),
	MESON_PORT("audio", 38),
	MESON_PORT("aififo", 39),
	MESON_PORT("sd_emmc_a", 40),
	MESON_PORT("parser", 41),
	MESON_PORT("ao_cpu", 42),
	MESON_PORT("sd_emmc_c", 43),
	MESON_PORT("spicc2", 44),
	MESON_PORT("ethernet", 45),
	MESON_PORT("sana", 46),
	{ }
};

#endif /* _ARMPMU_MESON_DDR_PORTS_H */
