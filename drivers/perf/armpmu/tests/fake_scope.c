// SPDX-License-Identifier: GPL-2.0
/* What differs between a fake system PMU and a fake CPU PMU: the ways into the core. */

#include <linux/module.h>

#include "../cpu/cpu.h"
#include "../system/system.h"
#include "fake.h"

static bool is_cpu(const struct fake *fake)
{
	return IS_ENABLED(CONFIG_ARMPMU_CPU) && fake->spec.cpu;
}

static bool fake_identify(struct arm_pmu *pmu)
{
	return true;
}

static bool fake_finds_none(struct arm_pmu *pmu, struct armpmu_bank *banks)
{
	return false;
}

static u64 fake_peek_overflow(struct arm_pmu *pmu)
{
	struct fake *fake = pmu->desc.priv;
	u64 flags = 0;

	for (unsigned int i = 0; i < fake->nr_counters; i++)
		flags |= (u64)fake->counters[i].overflowed << i;
	return flags;
}

static struct arm_pmu *fake_register_cpu(struct fake *fake)
{
	static const struct armpmu_generic generic[] = { ARMPMU_HW(CPU_CYCLES, FAKE_CYCLES), {} };
	const struct armpmu_cpu_desc desc = {
		.common = fake->spec.desc, .generic = { generic }, .identify = fake_identify,
		.identify_cpu = fake->spec.cpu_lacks_it ? fake_finds_none : NULL,
		.peek_overflow = fake_peek_overflow,
	};
	int *irqs = kunit_kcalloc(fake->test, nr_cpu_ids, sizeof(*irqs), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(fake->test, irqs);
	irqs[fake_cpu(fake)] = fake->irqs[0];
	return armpmu_register_cpus(fake->dev, &desc, cpumask_of(fake_cpu(fake)), irqs);
}

int fake_register(struct fake *fake)
{
	struct arm_pmu *pmu;

	if (is_cpu(fake))
		pmu = fake_register_cpu(fake);
	else if (fake->spec.cpu)
		kunit_skip(fake->test, "needs CONFIG_ARMPMU_CPU");
	else
		pmu = devm_armpmu_register(fake->dev, &fake->spec.desc);

	if (IS_ERR(pmu))
		return PTR_ERR(pmu);
	fake->pmu = pmu;
	return 0;
}

int fake_cpu(struct fake *fake)
{
	return is_cpu(fake) ? 0 : READ_ONCE(to_armpmu_system(&fake->pmu->pmu)->owner);
}

void fake_poll(struct fake *fake)
{
	guard(on_fake_cpu)(fake);
	if (is_cpu(fake))
		armpmu_cpu_poll(&armpmu_this_cpu(to_armpmu_cpu_pmu(&fake->pmu->pmu))->timer);
	else
		armpmu_system_poll(&to_armpmu_system(&fake->pmu->pmu)->timer);
}

void fake_pass_time(struct fake *fake, u64 ns)
{
	struct armpmu_system *sys;

	if (!fake->pmu || fake->spec.cpu)
		return;
	sys = to_armpmu_system(&fake->pmu->pmu);
	sys->clock_ns -= ns;
	armpmu_for_each_slot(slot, sys)
		slot->time_ns -= ns;
}

irqreturn_t fake_call_handler(struct fake *fake)
{
	guard(irqsave)();
	return armpmu_system_irq(0, to_armpmu_system(&fake->pmu->pmu));
}

/* This goes past the chain, whose other members would really save the interrupt controller. */
void fake_tell_idle(struct fake *fake, enum cpu_pm_event news)
{
	struct notifier_block *idle = is_cpu(fake) ? &to_armpmu_cpu_pmu(&fake->pmu->pmu)->idle :
						     &to_armpmu_system(&fake->pmu->pmu)->cluster;

	guard(on_fake_cpu)(fake);
	idle->notifier_call(idle, news, NULL);
}

/* Tests add events in the meantime. An unused block, which ignores idle, never sees that. */
void fake_suspend(struct fake *fake)
{
	fake->idle = fake->spec.regs && fake_counting(fake);
	if (fake->idle || is_cpu(fake)) {
		fake_tell_idle(fake, is_cpu(fake) ? CPU_PM_ENTER : CPU_CLUSTER_PM_ENTER);
	} else {
		guard(on_fake_cpu)(fake);
		armpmu_suspend(fake->pmu);
	}
	fake_power_off(fake);
}

void fake_resume(struct fake *fake)
{
	fake_power_on(fake);
	if (fake->idle || is_cpu(fake)) {
		fake_tell_idle(fake, is_cpu(fake) ? CPU_PM_EXIT : CPU_CLUSTER_PM_EXIT);
	} else {
		guard(on_fake_cpu)(fake);
		armpmu_resume(fake->pmu);
	}
}
