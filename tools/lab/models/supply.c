// SPDX-License-Identifier: GPL-2.0
/*
 * The clock gate and the power switch of one PMU, in one register. Both start off.
 * Only harsh hardware obeys them. The kernel's driver is armpmu_supply.c in the selftests.
 */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"

#include "engine.h"
#include "harsh.h"

#define TYPE_SUPPLY "armpmu-supply"

#define CLOCK_ON	BIT(0)
#define POWER_ON	BIT(1)

struct supply {
	DeviceState device;
	uint64_t address;
	struct pmu *pmu;
	uint32_t switches;
	MemoryRegion registers;
};

static uint64_t on_read(void *opaque, hwaddr offset, unsigned int size)
{
	return ((struct supply *)opaque)->switches;
}

static void on_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	struct supply *supply = opaque;
	bool loses_power = supply->switches & ~value & POWER_ON;

	supply->switches = value & (CLOCK_ON | POWER_ON);
	if (!harsh_has(HARSH_ACCESS_FAULTS))
		return;

	pmu_sync(supply->pmu);
	if (loses_power)
		pmu_power_down(supply->pmu);
	supply->pmu->unsupplied = supply->switches != (CLOCK_ON | POWER_ON);
	pmu_settle(supply->pmu);
}

static const MemoryRegionOps register_ops = {
	.read = on_read,
	.write = on_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

static void realize(DeviceState *device, Error **errp)
{
	struct supply *supply = OBJECT_CHECK(struct supply, device, TYPE_SUPPLY);

	if (!supply->pmu || !supply->address || supply->address % 4) {
		error_setg(errp, "give pmu, the id of a model, and addr, that of a word");
		return;
	}
	on_write(supply, 0, supply->switches, 4);
	memory_region_init_io(&supply->registers, OBJECT(supply), &register_ops, supply,
			      TYPE_SUPPLY, 4);
	memory_region_add_subregion_overlap(get_system_memory(), supply->address,
					    &supply->registers, 1);
}

static const Property properties[] = {
	DEFINE_PROP_UINT64("addr", struct supply, address, 0),
	DEFINE_PROP_LINK("pmu", struct supply, pmu, TYPE_PMU, struct pmu *),
	DEFINE_PROP_BIT("clock-on", struct supply, switches, __builtin_ctz(CLOCK_ON), false),
	DEFINE_PROP_BIT("power-on", struct supply, switches, __builtin_ctz(POWER_ON), false),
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
		.name = TYPE_SUPPLY,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct supply),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
