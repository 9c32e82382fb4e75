// SPDX-License-Identifier: GPL-2.0
/* An SMMUv3 performance monitor counter group, which sees the CPUs' traffic as stream 0. */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/irq.h"

#include "arch_regs.h"
#include "harsh.h"

#define PMCG_COUNTERS		64
#define EVENT_IDS		0xe20
#define IRQ_CONTROL		0xe50
#define IRQ_CONTROL_ACK		0xe54
#define IRQ_CFG0		0xe58
#define IRQ_CFG1		0xe60
#define IRQ_CFG2		0xe64
#define IRQ_STATUS		0xe68

#define TYPE_EVENT		0xffff
#define TYPE_SPAN		BIT(29)
#define CONFIG_PAGE_1		BIT(20)
#define CONFIG_MSI		BIT(21)
#define CONFIG_GLOBAL_FILTER	BIT(23)
#define CFG0_ADDR		MAKE_64BIT_MASK(2, 54)
#define CFG2_SH_MEMATTR		0x3f

#define EVENT_CYCLES		0

/* The ITS has 16 bits of DeviceID, all of which PCI may use. Its last bus is empty. */
#define FIRST_DEVICE_ID		0xff00

struct msi {
	uint64_t address;
	uint32_t data;
	uint32_t attributes;
};

struct pmcg {
	struct pmu pmu;
	uint8_t counters;
	uint8_t width;
	bool has_page_1;
	bool global_filter;
	uint32_t events;
	uint32_t iidr;
	bool has_msi;
	uint16_t device_id;
	bool read_only_counters;
	bool ignores_disable;

	qemu_irq wire;
	qemu_irq doorbell;
	struct msi in_flight;
	bool resetting;

	uint32_t types[PMCG_COUNTERS];
	uint32_t streams[PMCG_COUNTERS];
	bool enabled;
	bool irq_enabled;
	struct msi msi;
	bool msi_aborted;
};

static const struct feed feeds[] = {
	{ 1, BUS_READ, 1 },
	{ 1, BUS_WRITE, 1 },
	{ }
};

static bool pmcg_realize(void *model, Error **errp)
{
	static uint16_t next_device_id = FIRST_DEVICE_ID;
	struct pmcg *pmcg = model;

	if (!pmcg->counters || pmcg->counters > PMCG_COUNTERS || !pmcg->width || pmcg->width > 64) {
		error_setg(errp, "give 1 to %d counters of 1 to 64 bits", PMCG_COUNTERS);
		return false;
	}
	if (pmcg->device_id && !pmcg->has_msi) {
		error_setg(errp, "device-id: it needs msi=on");
		return false;
	}
	if (pmcg->has_msi && !pmcg->device_id)
		pmcg->device_id = next_device_id++;
	pmcg->pmu.size += pmcg->has_page_1 ? PAGE_1 : 0;
	pmcg->pmu.edge_triggered = true;
	pmcg->pmu.feeds = feeds;
	pmcg->pmu.cycles_event = EVENT_CYCLES;
	return true;
}

static void on_doorbell(void *model, int unused, int level)
{
	struct pmcg *pmcg = model;
	MemTxAttrs attrs = { .requester_id = pmcg->device_id };
	MemTxResult result;

	if (!level)
		return;
	address_space_stl_le(&address_space_memory, pmcg->in_flight.address, pmcg->in_flight.data,
			     attrs, &result);
	pmcg->msi_aborted |= result != MEMTX_OK;
}

/* A message that arrives late still has the address and the data that it left with. */
static void on_line(void *model, int unused, int level)
{
	struct pmcg *pmcg = model;

	if (level && pmcg->msi.address) {
		pmcg->in_flight = pmcg->msi;
		qemu_irq_pulse(pmcg->doorbell);
	} else {
		qemu_set_irq(pmcg->wire, level);
	}
}

/*
 * An MSI starts as a pulse of the engine's line, so that it has the same faults and statistics.
 * The engine connects that line after realize, which leaves the first reset to divert it.
 */
static void divert_line(struct pmcg *pmcg)
{
	pmcg->wire = pmcg->pmu.lines[0];
	pmcg->doorbell = harsh_late_line(qemu_allocate_irq(on_doorbell, pmcg, 0), true);
	pmcg->pmu.lines[0] = qemu_allocate_irq(on_line, pmcg, 0);
}

static void pmcg_reset(void *model)
{
	struct pmcg *pmcg = model;

	for (unsigned int n = 0; n < pmcg->counters; n++)
		pmu_add_counter(model, n, pmcg->width);
	memset(pmcg->types, 0, sizeof(pmcg->types));
	memset(pmcg->streams, 0, sizeof(pmcg->streams));
	pmcg->enabled = false;
	pmcg->irq_enabled = false;
	pmcg->resetting = true;
	arch_undefined(model, pmcg->has_page_1);
	pmcg->resetting = false;
	if (!pmcg->has_msi)
		return;

	if (!pmcg->doorbell)
		divert_line(pmcg);
	pmcg->msi = (struct msi){ };
	pmcg->msi_aborted = harsh_has(HARSH_JUNK) && harsh_random() & 1;
	pmu_undefined(model, IRQ_CFG0, (IRQ_STATUS - IRQ_CFG0) / 4);
}

static uint32_t pmcg_levels(void *model)
{
	struct pmcg *pmcg = model;

	return pmcg->irq_enabled;
}

static bool pmcg_passes(void *model, unsigned int n, uint32_t id)
{
	struct pmcg *pmcg = model;
	unsigned int filter = pmcg->global_filter ? 0 : n;
	uint32_t stream = pmcg->streams[filter];
	/* A span ignores the lowest zero bit and all below it. */
	uint32_t ignored = pmcg->types[filter] & TYPE_SPAN ? stream ^ (stream + 1) : 0;

	return pmcg->pmu.counters[n].event == EVENT_CYCLES || !((stream ^ id) & ~ignored);
}

static uint32_t pmcg_read(void *model, hwaddr offset)
{
	struct pmcg *pmcg = model;
	hwaddr reg = arch_register(offset, pmcg->has_page_1);

	switch (reg) {
	case ARCH_TYPE ... ARCH_TYPE + 4 * PMCG_COUNTERS - 1:
		return pmcg->types[(reg - ARCH_TYPE) / 4];
	case ARCH_FILTER ... ARCH_FILTER + 4 * PMCG_COUNTERS - 1:
		return pmcg->streams[(reg - ARCH_FILTER) / 4];
	case ARCH_CONFIG:
		return (pmcg->counters - 1) | (pmcg->width - 1) << 8 |
		       (pmcg->has_page_1 ? CONFIG_PAGE_1 : 0) | (pmcg->has_msi ? CONFIG_MSI : 0) |
		       (pmcg->global_filter ? CONFIG_GLOBAL_FILTER : 0);
	case ARCH_CONTROL:
		return pmcg->enabled;
	case ARCH_IIDR:
		return pmcg->iidr;
	case EVENT_IDS:
		return pmcg->events;
	case IRQ_CONTROL:
	case IRQ_CONTROL_ACK:
		return pmcg->irq_enabled;
	case IRQ_CFG0:
		return pmcg->msi.address;
	case IRQ_CFG0 + 4:
		return pmcg->msi.address >> 32;
	case IRQ_CFG1:
		return pmcg->msi.data;
	case IRQ_CFG2:
		return pmcg->msi.attributes;
	case IRQ_STATUS:
		return pmcg->msi_aborted;
	default:
		return arch_read(model, reg, pmcg->width);
	}
}

static void write_msi(struct msi *msi, hwaddr reg, uint32_t value)
{
	if (reg == IRQ_CFG1)
		msi->data = value;
	else if (reg == IRQ_CFG2)
		msi->attributes = value & CFG2_SH_MEMATTR;
	else
		msi->address = deposit64(msi->address, 8 * (reg - IRQ_CFG0), 32, value) & CFG0_ADDR;
}

static void pmcg_write(void *model, hwaddr offset, uint32_t value)
{
	struct pmcg *pmcg = model;
	hwaddr reg = arch_register(offset, pmcg->has_page_1);

	switch (reg) {
	case 0 ... ARCH_TYPE - 1:
		/* Counts that software cannot write are still UNKNOWN at reset. */
		if (!pmcg->read_only_counters || pmcg->resetting)
			arch_write(model, reg, pmcg->width, value);
		break;
	case ARCH_TYPE ... ARCH_TYPE + 4 * PMCG_COUNTERS - 1:
		pmcg->types[(reg - ARCH_TYPE) / 4] = value & (TYPE_EVENT | TYPE_SPAN);
		pmcg->pmu.counters[(reg - ARCH_TYPE) / 4].event = value & TYPE_EVENT;
		break;
	case ARCH_FILTER ... ARCH_FILTER + 4 * PMCG_COUNTERS - 1:
		pmcg->streams[(reg - ARCH_FILTER) / 4] = value;
		break;
	case ARCH_CONTROL:
		pmcg->enabled = value & 1;
		pmcg->pmu.gate = pmcg->enabled || (pmcg->ignores_disable && pmcg->pmu.gate);
		break;
	case IRQ_CONTROL:
		if (value & 1 && !pmcg->irq_enabled)
			pmcg->msi_aborted = false;
		pmcg->irq_enabled = value & 1;
		break;
	case IRQ_CFG0 ... IRQ_CFG2:
		/* IRQ_CTRLACK follows IRQ_CTRL at once, so one test covers both guards. */
		if (pmcg->has_msi && !pmcg->irq_enabled)
			write_msi(&pmcg->msi, reg, value);
		break;
	default:
		arch_write(model, reg, pmcg->width, value);
	}
}

static const struct pmu_ops ops = {
	.realize = pmcg_realize,
	.reset = pmcg_reset,
	.read = pmcg_read,
	.write = pmcg_write,
	.levels = pmcg_levels,
	.passes = pmcg_passes,
};

static const Property properties[] = {
	DEFINE_PROP_UINT8("counters", struct pmcg, counters, 4),
	DEFINE_PROP_UINT8("width", struct pmcg, width, 32),
	DEFINE_PROP_BOOL("page1", struct pmcg, has_page_1, false),
	DEFINE_PROP_BOOL("global-filter", struct pmcg, global_filter, false),
	DEFINE_PROP_UINT32("events", struct pmcg, events, 0x3f),
	DEFINE_PROP_UINT32("iidr", struct pmcg, iidr, 0x4830043b),
	DEFINE_PROP_BOOL("msi", struct pmcg, has_msi, false),
	DEFINE_PROP_UINT16("device-id", struct pmcg, device_id, 0),
	DEFINE_PROP_BOOL("read-only-counters", struct pmcg, read_only_counters, false),
	DEFINE_PROP_BOOL("ignores-disable", struct pmcg, ignores_disable, false),
};

DEFINE_PMU_MODEL("armpmu-pmcg", struct pmcg, ops, properties)
