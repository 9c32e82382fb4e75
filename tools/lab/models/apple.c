// SPDX-License-Identifier: GPL-2.0
/*
 * The CPU PMU of Apple's M1 and M2, in place of each CPU's PMUv3. Its interrupt takes the
 * wires of that PMU, since the machine has a GIC and not Apple's AIC.
 *
 * The facts are from Linux: asm/apple_m1_pmu.h, drivers/perf/apple_m1_cpu_pmu.c and
 * drivers/irqchip/irq-apple-aic.c. Documentation/dev-tools/armpmu/models.rst says what is
 * made up. Everything here runs under the BQL.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "target/arm/cpregs.h"
#include "target/arm/internals.h"

#include "cpu-pmu.h"

#define TYPE_APPLE		"armpmu-apple"

#define COUNTERS		10

/* A counter's bit in each of these fields is given by bit_of(). */
#define PMCR0_COUNT		0
#define PMCR0_INTERRUPT		12
#define PMCR1_USER		8
#define PMCR1_KERNEL		16

#define PMCR0_IMODE		MAKE_64BIT_MASK(8, 3)
#define PMCR0_IMODE_FIQ		(4 << 8)
#define PMCR0_IACT		BIT_ULL(11)

#define CYCLES			0x02
#define INSTRUCTIONS		0x8c
/* It fills the bits below the overflow flag in 2^FLOOD_ORDER instructions. */
#define FLOOD			0xff
#define FLOOD_ORDER		23

#define PMUVER_IMP_DEF		0xf

/* Under icount the CPUs share the time until the next timer, and each must get some of it. */
#define SHORTEST_WAIT_NS	64
/* The timer is never set further ahead, which spares it any overflow. */
#define LONGEST_WAIT_NS		(3600 * NANOSECONDS_PER_SECOND)

struct apple {
	DeviceState device;
	uint8_t width;
};

struct core {
	ARMCPU *cpu;
	QEMUTimer *timer;
	unsigned int width;

	uint64_t counts[COUNTERS];
	uint64_t pmcr0;
	/* EL2 and its user code have one copy, and EL1 and its user code the other. */
	uint64_t pmcr1_el2, pmcr1_el1;
	uint64_t pmesr[2];
	uint64_t pmsr;

	/* The counts are as of this cycle, and the CPU has since been at this level. */
	uint64_t cycle;
	bool under_el2, in_user;
};

/* Each list of events ends with a zero. Other events reach counters 2 to 9. */
static const struct {
	uint16_t counters;
	const char *events;
} wiring[] = {
	{ 0x3fd, "\x02" },
	{ 0x082, "\x8c" },
	{ 0x080, "\x01\x96\x97\x9a\x9b\x9f" },
	{ 0x0e0, "\x8d\x8e\x8f\x90\x93\x94\x95\x98\x99\x9c\xbf\xc0\xc1\xc4\xc5\xc6\xc8\xca\xcb" },
	{ 0x054, "\xf5\xf6\xf7\xfd" },
	{ 0x0fc, "\xf8" },
};

static bool bit_of(uint64_t value, unsigned int field, unsigned int n)
{
	return extract64(value, field + (n < 8 ? n : n - 8 + 32), 1);
}

/* The event that counter n is counting now, or zero. */
static uint8_t event_of(const struct core *core, unsigned int n)
{
	uint8_t event;

	if (!bit_of(core->pmcr0, PMCR0_COUNT, n) ||
	    !bit_of(core->under_el2 ? core->pmcr1_el2 : core->pmcr1_el1,
		    core->in_user ? PMCR1_USER : PMCR1_KERNEL, n))
		return 0;
	if (n < 2)
		return n ? INSTRUCTIONS : CYCLES;

	event = core->pmesr[n >= 6] >> (n - 2) % 4 * 8;
	for (unsigned int i = 0; i < ARRAY_SIZE(wiring); i++)
		if (strchr(wiring[i].events, event) && !(wiring[i].counters & BIT(n)))
			return 0;
	return event;
}

/* How often an event happens in a cycle. */
static uint64_t rate_of(const struct core *core, uint8_t event)
{
	if (event == CYCLES)
		return 1;
	if (!icount_enabled())
		return 0;
	if (event == FLOOD)
		return BIT_ULL(core->width - 1 - FLOOD_ORDER);
	return event == INSTRUCTIONS ? 1 : event;
}

/* Under icount a cycle is one of this CPU's own instructions, and takes a nanosecond or more. */
static void catch_up(struct core *core)
{
	uint64_t now = icount_enabled() ? armpmu_cpu_instructions(CPU(core->cpu)) :
					  qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

	for (unsigned int n = 0; n < COUNTERS; n++)
		core->counts[n] += rate_of(core, event_of(core, n)) * (now - core->cycle);
	core->cycle = now;
}

/* Drive the flags and the line from the counts, and aim the timer at the next overflow. */
static void settle(struct core *core)
{
	uint64_t top = BIT_ULL(core->width - 1), wait = LONGEST_WAIT_NS;

	core->pmsr = 0;
	for (unsigned int n = 0; n < COUNTERS; n++) {
		uint64_t rate = rate_of(core, event_of(core, n));

		core->counts[n] = extract64(core->counts[n], 0, core->width);
		if (core->counts[n] & top) {
			core->pmsr |= BIT(n);
			if (core->pmcr0 & PMCR0_IMODE && bit_of(core->pmcr0, PMCR0_INTERRUPT, n))
				core->pmcr0 |= PMCR0_IACT;
		} else if (rate && !(icount_enabled() && CPU(core->cpu)->halted)) {
			/* The exception that ends a sleep sets the timer again. */
			wait = MIN(wait, (top - core->counts[n] - 1) / rate + 1);
		}
	}
	qemu_set_irq(core->cpu->pmu_interrupt,
		     (core->pmcr0 & (PMCR0_IMODE | PMCR0_IACT)) == (PMCR0_IMODE_FIQ | PMCR0_IACT));
	timer_mod_anticipate_ns(core->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
					     MAX(wait, SHORTEST_WAIT_NS));
}

static void update(void *core)
{
	catch_up(core);
	settle(core);
}

static void note_level(struct core *core)
{
	CPUARMState *env = &core->cpu->env;

	core->in_user = !arm_current_el(env);
	core->under_el2 = arm_current_el(env) == 2 || arm_hcr_el2_eff(env) & HCR_TGE;
}

static void on_level_change(ARMCPU *cpu, void *core)
{
	catch_up(core);
	note_level(core);
	settle(core);
}

#define ENCODING(op1, crm, op2) ((op1) << 8 | (crm) << 4 | (op2))

/* NULL if the PMU has no such register. */
static uint64_t *find_register(struct core *core, unsigned int op1, unsigned int crm,
			       unsigned int op2)
{
	if (op1 == 2 && !op2 && crm != 8 && crm <= COUNTERS)
		return &core->counts[crm - (crm > 8)];

	switch (ENCODING(op1, crm, op2)) {
	case ENCODING(1, 0, 0):
		return &core->pmcr0;
	case ENCODING(1, 1, 0):
		return core->under_el2 ? &core->pmcr1_el2 : &core->pmcr1_el1;
	case ENCODING(1, 7, 2):
		return core->under_el2 ? &core->pmcr1_el1 : NULL;
	case ENCODING(1, 5, 0):
		return &core->pmesr[0];
	case ENCODING(1, 6, 0):
		return &core->pmesr[1];
	case ENCODING(1, 13, 0):
		return &core->pmsr;
	default:
		return NULL;
	}
}

/* The CPUs share translated code, and so each other's descriptions of a register. */
static struct core *core_of(CPUARMState *env, const ARMCPRegInfo *info)
{
	return (struct core *)info->opaque + env_cpu(env)->cpu_index;
}

static uint64_t *register_of(CPUARMState *env, const ARMCPRegInfo *info)
{
	return find_register(core_of(env, info), info->opc1, info->crm, info->opc2);
}

static CPAccessResult on_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	return register_of(env, info) ? CP_ACCESS_OK : CP_ACCESS_UNDEFINED;
}

static uint64_t on_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	update(core_of(env, info));
	return *register_of(env, info);
}

static void on_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	catch_up(core_of(env, info));
	*register_of(env, info) = value;
	settle(core_of(env, info));
}

/* A CPU comes up with the worst that a driver could find, but for an interrupt. */
static void on_reset(CPUARMState *env, const ARMCPRegInfo *info)
{
	struct core *core = core_of(env, info);

	catch_up(core);
	core->under_el2 = arm_feature(env, ARM_FEATURE_EL2);
	core->in_user = false;
	core->pmcr0 = ~PMCR0_IMODE;
	core->pmcr1_el2 = UINT64_MAX;
	/* Linux 6.12 does not know of the guests' copy, and counts on this. */
	core->pmcr1_el1 = 0;
	memset(core->pmesr, 0x55, sizeof(core->pmesr));
	memset(core->counts, 0xa5, sizeof(core->counts));
	settle(core);
}

/* A guest's access to PMUv3 goes to its host, which may imitate one. The host has none. */
static CPAccessResult on_pmuv3_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	return arm_current_el(env) < 2 && arm_hcr_el2_eff(env) & HCR_VM ? CP_ACCESS_TRAP_EL2 :
									   CP_ACCESS_UNDEFINED;
}

static void hide_pmuv3(ARMCPU *cpu)
{
	static const struct { uint8_t op1, crn, first_crm, last_crm; } ranges[] = {
		{ 0, 9, 14, 14 }, { 3, 9, 12, 14 }, { 3, 14, 8, 15 },
	};
	ARMCPRegInfo *features = (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs,
		ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 0, 5, 3, 0, 0));
	ARMCPRegInfo info = {
		.name = "PMUV3", .state = ARM_CP_STATE_AA64, .opc0 = 3, .opc2 = CP_ANY,
		.type = ARM_CP_CONST | ARM_CP_NO_RAW | ARM_CP_OVERRIDE, .accessfn = on_pmuv3_access,
	};

	features->resetvalue = FIELD_DP64(features->resetvalue, ID_AA64DFR0, PMUVER,
					  PMUVER_IMP_DEF);
	for (unsigned int i = 0; i < ARRAY_SIZE(ranges); i++) {
		info.opc1 = ranges[i].op1;
		info.crn = ranges[i].crn;
		info.access = info.opc1 ? PL0_RW : PL1_RW;
		for (info.crm = ranges[i].first_crm; info.crm <= ranges[i].last_crm; info.crm++)
			define_one_arm_cp_reg(cpu, &info);
	}
}

static void add_pmu(ARMCPU *cpu, struct core *cores, unsigned int width)
{
	struct core *core = &cores[CPU(cpu)->cpu_index];
	ARMCPRegInfo info = {
		.name = "APPLE_PMU", .state = ARM_CP_STATE_AA64, .opc0 = 3, .crn = 15,
		.crm = CP_ANY, .opc2 = CP_ANY, .access = PL1_RW, .opaque = cores,
		.type = ARM_CP_IO | ARM_CP_NO_RAW | ARM_CP_OVERRIDE,
		.accessfn = on_access, .readfn = on_read, .writefn = on_write, .resetfn = on_reset,
	};

	core->cpu = cpu;
	core->width = width;
	core->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, update, core);
	for (info.opc1 = 1; info.opc1 <= 2; info.opc1++)
		define_one_arm_cp_reg(cpu, &info);
	arm_register_el_change_hook(cpu, on_level_change, core);
}

static void realize(DeviceState *device, Error **errp)
{
	struct apple *apple = OBJECT_CHECK(struct apple, device, TYPE_APPLE);
	unsigned int nr_cpus = 0;
	struct core *cores;
	CPUState *cpu;

	if (apple->width != 48 && apple->width != 64) {
		error_setg(errp, "give a width of 48, as on the M1, or 64, as on the M2");
		return;
	}
	if (!arm_feature(cpu_env(first_cpu), ARM_FEATURE_AARCH64) ||
	    arm_feature(cpu_env(first_cpu), ARM_FEATURE_PMU)) {
		error_setg(errp, "it needs 64-bit CPUs with pmu=off");
		return;
	}

	CPU_FOREACH(cpu)
		nr_cpus++;
	cores = g_new0(struct core, nr_cpus);
	CPU_FOREACH(cpu) {
		hide_pmuv3(ARM_CPU(cpu));
		add_pmu(ARM_CPU(cpu), cores, apple->width);
	}
}

static const Property properties[] = {
	DEFINE_PROP_UINT8("width", struct apple, width, 48),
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
		.name = TYPE_APPLE,
		.parent = TYPE_DEVICE,
		.instance_size = sizeof(struct apple),
		.class_init = class_init,
	},
};

DEFINE_TYPES(types)
