// SPDX-License-Identifier: GPL-2.0
/* The engine's dealings with the CPUs, which QEMU compiles for each target. */
#include "qemu/osdep.h"
#include "cpu.h"
#include "target/arm/cpregs.h"
#include "target/arm/internals.h"

#include "engine.h"

struct binding {
	struct pmu *pmu;
	hwaddr offset;
};

/* One register. Each cluster may have its own block behind it. */
struct bindings {
	struct binding of_cpu[64];
};

static struct binding *binding_of(CPUARMState *env, const ARMCPRegInfo *info)
{
	return &((struct bindings *)info->opaque)->of_cpu[env_cpu(env)->cpu_index];
}

static CPAccessResult on_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	struct binding *binding = binding_of(env, info);

	return binding->pmu && pmu_accepts(binding->pmu, binding->offset) ? CP_ACCESS_OK :
									    CP_ACCESS_UNDEFINED;
}

static uint64_t on_read(CPUARMState *env, const ARMCPRegInfo *info)
{
	return pmu_read(binding_of(env, info)->pmu, binding_of(env, info)->offset, 8);
}

static void on_write(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	pmu_write(binding_of(env, info)->pmu, binding_of(env, info)->offset, value, 8);
}

/* The CPUs share translated code, so each must know the register, even if only to refuse it. */
static struct bindings *define_register(const struct system_register *reg)
{
	const ARMCPRegInfo *known = get_arm_cp_reginfo(ARM_CPU(first_cpu)->cp_regs,
		ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, reg->crn, reg->crm, 3, reg->op1,
				   reg->op2));
	ARMCPRegInfo info = {
		.name = reg->name, .state = ARM_CP_STATE_AA64, .opc0 = 3, .opc1 = reg->op1,
		.crn = reg->crn, .crm = reg->crm, .opc2 = reg->op2, .access = PL1_RW,
		.type = ARM_CP_IO | ARM_CP_NO_RAW | ARM_CP_OVERRIDE,
		.accessfn = on_access, .readfn = on_read, .writefn = on_write,
	};
	CPUState *cpu;

	if (known && known->accessfn == on_access)
		return known->opaque;
	info.opaque = g_new0(struct bindings, 1);
	CPU_FOREACH(cpu)
		define_one_arm_cp_reg(ARM_CPU(cpu), &info);
	return info.opaque;
}

bool pmu_define_system_registers(struct pmu *pmu, Error **errp)
{
	for (const struct system_register *reg = pmu->ops->system_registers; reg && reg->name;
	     reg++) {
		struct bindings *bindings;

		if (!arm_feature(cpu_env(first_cpu), ARM_FEATURE_AARCH64)) {
			error_setg(errp, "%s: system registers need a 64-bit board", reg->name);
			return false;
		}
		if (reg->op1 > 3 || reg->crn > 15 || reg->crm > 15 || reg->op2 > 7 ||
		    reg->offset % 8) {
			error_setg(errp, "%s: the encoding is none of EL1's, or the offset is odd",
				   reg->name);
			return false;
		}

		bindings = define_register(reg);
		for (unsigned int cpu = 0; cpu < ARRAY_SIZE(bindings->of_cpu); cpu++) {
			if (!(pmu->cpus & BIT_ULL(cpu)))
				continue;
			if (bindings->of_cpu[cpu].pmu) {
				error_setg(errp, "cpus: CPU %u has %s already", cpu, reg->name);
				return false;
			}
			bindings->of_cpu[cpu] = (struct binding){ pmu, reg->offset };
		}
	}
	return true;
}

bool cpu_is_in_kernel(CPUState *cpu)
{
	return !cpu->halted && arm_current_el(cpu_env(cpu));
}

/* The CPU is realized, so its registers have taken their reset values from the property. */
void cpu_set_midr(CPUState *cpu, uint32_t midr)
{
	GHashTableIter registers;
	ARMCPRegInfo *info;

	ARM_CPU(cpu)->midr = midr;
	g_hash_table_iter_init(&registers, ARM_CPU(cpu)->cp_regs);
	while (g_hash_table_iter_next(&registers, NULL, (void **)&info))
		if (g_str_has_prefix(info->name, "MIDR") || g_str_has_prefix(info->name, "VPIDR"))
			info->resetvalue = midr;
}
