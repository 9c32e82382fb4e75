// SPDX-License-Identifier: GPL-2.0
/* What an ACPI machine says of its CPUs' monitors: the MADT's GICC entries, and the MIDRs. */
#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "hw/intc/arm_gic_common.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"

#include "acpi.h"
#include "engine.h"

#define TYPE_MADT		"armpmu-madt"

#define GICC_BYTES		80
/* ACPI 6.5 adds the TRBE's interrupt. */
#define GICC_BYTES_WITH_TRBE	82

struct madt {
	DeviceState device;
	bool pmu_interrupt;
	uint16_t pmu_spi;
	uint16_t spe;
	uint16_t odd_spe;
	uint16_t trbe;
	uint32_t odd_midr;
};

static const struct madt *chosen;

unsigned int armpmu_gicc_bytes(void)
{
	return chosen && chosen->trbe ? GICC_BYTES_WITH_TRBE : GICC_BYTES;
}

uint32_t armpmu_gicc_pmu_interrupt(unsigned int cpu, uint32_t usual)
{
	if (chosen && !chosen->pmu_interrupt)
		return 0;
	return chosen && chosen->pmu_spi ? GIC_INTERNAL + chosen->pmu_spi + cpu : usual;
}

void armpmu_gicc_finish(GArray *tables, unsigned int cpu)
{
	uint16_t spe = chosen ? chosen->spe : 0;

	if (chosen && chosen->odd_spe && cpu % 2)
		spe = chosen->odd_spe;
	build_append_int_noprefix(tables, 0, 1);
	build_append_int_noprefix(tables, spe, 2);
	if (armpmu_gicc_bytes() == GICC_BYTES_WITH_TRBE)
		build_append_int_noprefix(tables, chosen->trbe, 2);
}

static void realize(DeviceState *device, Error **errp)
{
	CPUState *cpu;

	if (chosen) {
		error_setg(errp, "a machine has one MADT");
		return;
	}
	chosen = OBJECT_CHECK(struct madt, device, TYPE_MADT);
	CPU_FOREACH(cpu)
		if (chosen->odd_midr && cpu->cpu_index % 2)
			cpu_set_midr(cpu, chosen->odd_midr);
}

static const Property properties[] = {
	DEFINE_PROP_BOOL("pmu-interrupt", struct madt, pmu_interrupt, true),
	DEFINE_PROP_UINT16("pmu-spi", struct madt, pmu_spi, 0),
	DEFINE_PROP_UINT16("spe", struct madt, spe, 0),
	DEFINE_PROP_UINT16("odd-spe", struct madt, odd_spe, 0),
	DEFINE_PROP_UINT16("trbe", struct madt, trbe, 0),
	DEFINE_PROP_UINT32("odd-midr", struct madt, odd_midr, 0),
};

static void class_init(ObjectClass *class, void *unused)
{
	DeviceClass *device = DEVICE_CLASS(class);

	device->realize = realize;
	device->hotpluggable = false;
	device_class_set_props(device, properties);
}

static const TypeInfo types[] = {
	{
		.name = TYPE_MADT,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct madt),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
