/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What all the system PMU models share: counters, the sources of events, the
 * totals, interrupt lines and faults. A model only decodes its registers.
 */
#ifndef ARMPMU_ENGINE_H
#define ARMPMU_ENGINE_H

#include "exec/memory.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/bitops.h"
#include "qemu/notify.h"
#include "qemu/timer.h"

#include "model_abi.h"
#include "traffic.h"

#define MAX_COUNTERS	256
#define MAX_LINES	8
#define PAGE_BYTES	0x1000
/* A second page of registers lies this far above the first. */
#define PAGE_1		0x10000

struct counter {
	uint64_t value;
	/* Zero if there is no such counter. */
	uint64_t max;
	uint32_t event;
	/* It counts only every 2^prescale events. */
	unsigned int prescale;
	uint64_t residue;
	bool saturates;
	/* While it is full, no counter of this PMU counts. */
	bool halts_all;
	/* If set, this one stands still while that one is full. */
	const struct counter *halted_by;
	bool enabled;
	bool irq_enabled;
	bool overflowed;
	/* It overflows, as far as the flag and the interrupt go, with every event. */
	bool flags_each;
};

/* Each line of this traffic is @weight events. A table ends with a weight of zero. */
struct feed {
	uint32_t event;
	enum traffic kind;
	unsigned int weight;
};

struct stream {
	uint32_t event;
	uint32_t id;
	uint64_t rate;
	uint64_t count;
	uint64_t sent;
	int64_t started;
};

#define TYPE_PMU "armpmu-system-pmu"
#define PMU(object) OBJECT_CHECK(struct pmu, object, TYPE_PMU)

struct pmu {
	DeviceState device;

	uint64_t address;
	int32_t first_spi;
	uint32_t clock_hz;
	bool sees_traffic;
	uint32_t faults;

	/* The model's realize() fills these in. */
	uint64_t size;
	unsigned int nr_lines;
	bool edge_triggered;
	const struct feed *feeds;
	/* The code by which ordinary counters count cycles, or -1. */
	int cycles_event;

	/* Zeroed before the model's reset(), which creates the counters. */
	struct counter counters[MAX_COUNTERS];
	unsigned int nr_counters;
	bool gate;

	/* The rest is the engine's. */
	const struct pmu_ops *ops;
	MemoryRegion registers;
	qemu_irq lines[MAX_LINES];
	uint32_t levels;
	bool spurious;
	bool watching;
	QEMUTimer *timer;
	int64_t synced;
	uint64_t traffic[TRAFFIC_KINDS];
	struct stream streams[MODEL_MAX_STREAMS];
	GHashTable *totals;
	struct model_status status;
	Notifier power_loss;
};

/* A model's state starts with its struct pmu, and is what these are given. */
struct pmu_ops {
	bool (*realize)(void *model, Error **errp);
	void (*reset)(void *model);
	uint32_t (*read)(void *model, hwaddr offset);
	void (*write)(void *model, hwaddr offset, uint32_t value);

	/* The rest are optional. */

	/* Bit n is the level of line n. By default, one line for all the unmasked flags. */
	uint32_t (*levels)(void *model);
	/* Whether counter @n's filter lets this ID through. */
	bool (*passes)(void *model, unsigned int n, uint32_t id);
	/* Whether the bus gives an error for this register. */
	bool (*refuses)(void *model, hwaddr offset);
	/* From here up the registers are not the PMU's: they have no statistics or faults. */
	hwaddr unrelated_from;
};

struct pmu_class {
	DeviceClass device;
	const struct pmu_ops *ops;
};

#define DEFINE_PMU_MODEL(type_name, state, model_ops, properties)		\
	static void class_init(ObjectClass *class, void *unused)		\
	{									\
		((struct pmu_class *)class)->ops = &(model_ops);		\
		device_class_set_props(DEVICE_CLASS(class), properties);	\
	}									\
	static const TypeInfo types[] = {					\
		{ .name = type_name, .parent = TYPE_PMU,			\
		  .instance_size = sizeof(state), .class_init = class_init },	\
	};									\
	DEFINE_TYPES(types)

/* For models. */
struct counter *pmu_add_counter(struct pmu *pmu, unsigned int n, unsigned int width);
/* The counter whose register this is, in an array at @base; or NULL. */
struct counter *pmu_counter_at(struct pmu *pmu, hwaddr offset, hwaddr base, hwaddr stride);

/* One of the counters' bool members, as a word with a bit for each of 32 counters. */
#define COUNTER_FLAG(member) offsetof(struct counter, member)
uint32_t pmu_get_flags(struct pmu *pmu, size_t flag, unsigned int word);
void pmu_set_flags(struct pmu *pmu, size_t flag, unsigned int word, uint32_t mask, bool value);

/* For the control device. Each call goes between a pmu_sync() and a pmu_settle(). */
struct pmu *pmu_get(unsigned int index);
unsigned int pmu_count(void);
void pmu_sync(struct pmu *pmu);
void pmu_settle(struct pmu *pmu);
void pmu_deliver(struct pmu *pmu, uint32_t event, uint32_t id, uint64_t count);
bool pmu_stream(struct pmu *pmu, uint32_t event, uint32_t id, uint64_t rate, uint64_t count);
struct model_totals *pmu_totals(struct pmu *pmu, uint32_t event);
void pmu_spurious_interrupt(struct pmu *pmu);
void pmu_power_down(struct pmu *pmu);

#endif
