// SPDX-License-Identifier: GPL-2.0
/* The device that makes the machine harsh. It must come before the models on the command line. */
#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "hw/irq.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "system/reset.h"

#include "cpu-pmu.h"
#include "engine.h"
#include "harsh.h"

#define TYPE_HARSH "armpmu-harsh"

/* Under icount this is as many instructions. */
#define MAX_IRQ_DELAY_NS	4000

struct sleep {
	bool asleep;
	int64_t began;
	int64_t total;
};

struct harsh {
	DeviceState device;
	uint64_t seed;
	uint32_t behaviours;
	GRand *random;
	struct sleep sleeps[64];
};

struct late_line {
	qemu_irq target;
	bool edge_triggered;
	bool level;
	QEMUTimer *timer;
};

static struct harsh *harsh;

bool harsh_has(enum harshness behaviour)
{
	return harsh && harsh->behaviours & BIT(behaviour);
}

uint64_t harsh_random(void)
{
	uint64_t upper = g_rand_int(harsh->random);

	return upper << 32 | g_rand_int(harsh->random);
}

static void arrive(void *opaque)
{
	struct late_line *line = opaque;

	qemu_irq_raise(line->target);
	if (line->edge_triggered)
		qemu_irq_lower(line->target);
}

static void set_level(void *opaque, int unused, int level)
{
	struct late_line *line = opaque;

	if (level && !line->level) {
		timer_mod_anticipate(line->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
						  harsh_random() % MAX_IRQ_DELAY_NS);
	} else if (!level && line->level && !line->edge_triggered) {
		timer_del(line->timer);
		qemu_irq_lower(line->target);
	}
	line->level = level;
}

qemu_irq harsh_late_line(qemu_irq target, bool edge_triggered)
{
	struct late_line *line;

	if (!harsh_has(HARSH_LATE_IRQ))
		return target;
	line = g_new(struct late_line, 1);
	*line = (struct late_line){ target, edge_triggered,
				    .timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, arrive, line) };
	return qemu_allocate_irq(set_level, line, 0);
}

int64_t harsh_clocked_ns(CPUState *cpu)
{
	struct sleep sleep = harsh ? harsh->sleeps[cpu->cpu_index] : (struct sleep){ };

	return (sleep.asleep ? sleep.began : qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL)) - sleep.total;
}

bool harsh_is_unclocked(CPUState *cpu)
{
	return harsh && harsh->sleeps[cpu->cpu_index].asleep;
}

void harsh_set_asleep(CPUState *cpu, bool asleep)
{
	struct sleep *sleep;

	if (!harsh_has(HARSH_WFI_STOPS_CYCLES) || harsh_is_unclocked(cpu) == asleep)
		return;

	BQL_LOCK_GUARD();
	sleep = &harsh->sleeps[cpu->cpu_index];
	if (asleep)
		sleep->began = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
	else
		sleep->total += qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) - sleep->began;
	sleep->asleep = asleep;
	armpmu_cpu_pmu_update(cpu);
}

/* Otherwise the CPU that boots would find zeroes in its PMU. */
static void on_reset(void *unused)
{
	CPUState *cpu;

	CPU_FOREACH(cpu)
		armpmu_cpu_pmu_lose_power(cpu);
}

static void realize(DeviceState *device, Error **errp)
{
	uint32_t halves[2];
	CPUState *cpu;

	if (harsh || pmu_count()) {
		error_setg(errp, "give this device once, and before the PMUs");
		return;
	}
	harsh = OBJECT_CHECK(struct harsh, device, TYPE_HARSH);
	halves[0] = harsh->seed;
	halves[1] = harsh->seed >> 32;
	harsh->random = g_rand_new_with_seed_array(halves, ARRAY_SIZE(halves));
	info_report("the hardware is harsh, with seed %" PRIu64, harsh->seed);

	if (harsh_has(HARSH_JUNK))
		qemu_register_reset(on_reset, NULL);
	CPU_FOREACH(cpu) {
		qemu_irq line = qdev_get_gpio_out_connector(DEVICE(cpu), "pmu-interrupt", 0);

		if (line)
			qdev_connect_gpio_out_named(DEVICE(cpu), "pmu-interrupt", 0,
						    harsh_late_line(line, false));
	}
}

#define BEHAVIOUR(name, bit) DEFINE_PROP_BIT(name, struct harsh, behaviours, bit, true)

static const Property properties[] = {
	DEFINE_PROP_UINT64("seed", struct harsh, seed, 1),
	BEHAVIOUR("junk", HARSH_JUNK),
	BEHAVIOUR("power-loss", HARSH_POWER_LOSS),
	BEHAVIOUR("access-faults", HARSH_ACCESS_FAULTS),
	BEHAVIOUR("late-irq", HARSH_LATE_IRQ),
	BEHAVIOUR("wfi-stops-cycles", HARSH_WFI_STOPS_CYCLES),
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
		.name = TYPE_HARSH,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct harsh),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
