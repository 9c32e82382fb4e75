// SPDX-License-Identifier: GPL-2.0
/* Hold a system PMU's clocks and power domain only while it has an open event. */

#include <linux/clk.h>
#include <linux/pm_runtime.h>

#include "system.h"

static bool armpmu_controls_power(const struct armpmu_power *power)
{
	return power->nr_clocks || power->runtime_pm;
}

static int armpmu_power_on(struct armpmu_power *power, struct device *dev)
{
	int ret = power->runtime_pm ? pm_runtime_resume_and_get(dev) : 0;

	if (ret)
		return ret;
	ret = clk_bulk_prepare_enable(power->nr_clocks, power->clocks);
	if (ret && power->runtime_pm)
		pm_runtime_put_sync(dev);
	return ret;
}

static void armpmu_power_off(struct armpmu_power *power, struct device *dev)
{
	clk_bulk_disable_unprepare(power->nr_clocks, power->clocks);
	if (power->runtime_pm)
		pm_runtime_put_sync(dev);
}

/* A block may come up interrupting, which the handler can end only once it knows of the power. */
static int armpmu_power_up(struct armpmu_system *sys)
{
	int ret;

	for (unsigned int i = 0; i < sys->nr_irqs; i++)
		disable_irq(sys->irqs[i]);
	ret = armpmu_power_on(&sys->power, sys->core.pmu.dev);
	if (ret)
		dev_err_ratelimited(sys->core.pmu.dev, "cannot turn on its clocks or power: %d\n",
				    ret);
	else
		armpmu_system_set_down_on_owner(&sys->core, ARMPMU_DOWN_UNPOWERED, false);
	for (unsigned int i = 0; i < sys->nr_irqs; i++)
		enable_irq(sys->irqs[i]);
	return ret;
}

int armpmu_power_get(struct armpmu_system *sys)
{
	struct armpmu_power *power = &sys->power;
	int ret;

	if (!armpmu_controls_power(power))
		return 0;

	guard(mutex)(&power->mutex);
	ret = power->users ? 0 : armpmu_power_up(sys);
	if (!ret)
		power->users++;
	return ret;
}

void armpmu_power_put(struct armpmu_system *sys)
{
	struct armpmu_power *power = &sys->power;

	if (!armpmu_controls_power(power))
		return;

	guard(mutex)(&power->mutex);
	if (--power->users)
		return;
	armpmu_system_set_down_on_owner(&sys->core, ARMPMU_DOWN_UNPOWERED, true);
	armpmu_power_off(power, sys->core.pmu.dev);
}

/* Only a registration that failed still holds a reference. */
static void armpmu_power_drop(void *data)
{
	struct armpmu_system *sys = data;

	if (sys->power.users)
		armpmu_power_off(&sys->power, sys->core.pmu.dev);
}

/* The registration is the first user, and must call armpmu_power_put() once it succeeds. */
int armpmu_power_init(struct armpmu_system *sys)
{
	struct armpmu_power *power = &sys->power;
	unsigned int flags = sys->core.pmu.desc.flags;
	struct device *dev = sys->core.pmu.dev;
	int ret;

	if (flags & ARMPMU_GATE_CLOCKS) {
		ret = devm_clk_bulk_get_all(dev, &power->clocks);
		if (ret < 0)
			return dev_err_probe(dev, ret, "cannot get the \"clocks\"\n");
		power->nr_clocks = ret;
	}

	power->runtime_pm = flags & ARMPMU_RUNTIME_PM;
	if (power->runtime_pm && !pm_runtime_enabled(dev)) {
		ret = devm_pm_runtime_enable(dev);
		if (ret)
			return ret;
	}

	ret = armpmu_power_on(power, dev);
	if (ret)
		return dev_err_probe(dev, ret,
				     "cannot turn on the \"clocks\" or \"power-domains\"\n");
	mutex_init(&power->mutex);
	power->users = 1;
	return devm_add_action_or_reset(dev, armpmu_power_drop, sys);
}
