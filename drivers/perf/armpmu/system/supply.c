// SPDX-License-Identifier: GPL-2.0
/* Hold a system PMU's clocks and power domain only while it has an open event. */

#include <linux/clk.h>
#include <linux/pm_runtime.h>

#include "system.h"

static bool armpmu_has_supplies(const struct armpmu_supplies *supplies)
{
	return supplies->nr_clocks || supplies->runtime_pm;
}

static int armpmu_supplies_on(struct armpmu_supplies *supplies, struct device *dev)
{
	int ret = supplies->runtime_pm ? pm_runtime_resume_and_get(dev) : 0;

	if (ret)
		return ret;
	ret = clk_bulk_prepare_enable(supplies->nr_clocks, supplies->clocks);
	if (ret && supplies->runtime_pm)
		pm_runtime_put_sync(dev);
	return ret;
}

static void armpmu_supplies_off(struct armpmu_supplies *supplies, struct device *dev)
{
	clk_bulk_disable_unprepare(supplies->nr_clocks, supplies->clocks);
	if (supplies->runtime_pm)
		pm_runtime_put_sync(dev);
}

/* A block may come up interrupting, which the handler can end only once it knows of the power. */
static int armpmu_power_up(struct armpmu_system *sys)
{
	int ret;

	for (unsigned int i = 0; i < sys->nr_irqs; i++)
		disable_irq(sys->irqs[i]);
	ret = armpmu_supplies_on(&sys->supplies, sys->core.pmu.dev);
	if (ret)
		dev_err_ratelimited(sys->core.pmu.dev, "cannot turn on its clocks or power: %d\n",
				    ret);
	else
		armpmu_system_set_down_on_owner(&sys->core, ARMPMU_DOWN_UNSUPPLIED, false);
	for (unsigned int i = 0; i < sys->nr_irqs; i++)
		enable_irq(sys->irqs[i]);
	return ret;
}

int armpmu_supplies_get(struct armpmu_system *sys)
{
	struct armpmu_supplies *supplies = &sys->supplies;
	int ret;

	if (!armpmu_has_supplies(supplies))
		return 0;

	guard(mutex)(&supplies->mutex);
	ret = supplies->users ? 0 : armpmu_power_up(sys);
	if (!ret)
		supplies->users++;
	return ret;
}

void armpmu_supplies_put(struct armpmu_system *sys)
{
	struct armpmu_supplies *supplies = &sys->supplies;

	if (!armpmu_has_supplies(supplies))
		return;

	guard(mutex)(&supplies->mutex);
	if (--supplies->users)
		return;
	armpmu_system_set_down_on_owner(&sys->core, ARMPMU_DOWN_UNSUPPLIED, true);
	armpmu_supplies_off(supplies, sys->core.pmu.dev);
}

/* Only a registration that failed still has them. */
static void armpmu_supplies_drop(void *data)
{
	struct armpmu_system *sys = data;

	if (sys->supplies.users)
		armpmu_supplies_off(&sys->supplies, sys->core.pmu.dev);
}

/* The registration is their first user, and must call armpmu_supplies_put() once it succeeds. */
int armpmu_supplies_init(struct armpmu_system *sys)
{
	struct armpmu_supplies *supplies = &sys->supplies;
	unsigned int flags = sys->core.pmu.desc.flags;
	struct device *dev = sys->core.pmu.dev;
	int ret;

	if (flags & ARMPMU_GATE_CLOCKS) {
		ret = devm_clk_bulk_get_all(dev, &supplies->clocks);
		if (ret < 0)
			return dev_err_probe(dev, ret, "cannot get the \"clocks\"\n");
		supplies->nr_clocks = ret;
	}

	supplies->runtime_pm = flags & ARMPMU_RUNTIME_PM;
	if (supplies->runtime_pm && !pm_runtime_enabled(dev)) {
		ret = devm_pm_runtime_enable(dev);
		if (ret)
			return ret;
	}

	ret = armpmu_supplies_on(supplies, dev);
	if (ret)
		return dev_err_probe(dev, ret,
				     "cannot turn on the \"clocks\" or \"power-domains\"\n");
	mutex_init(&supplies->mutex);
	supplies->users = 1;
	return devm_add_action_or_reset(dev, armpmu_supplies_drop, sys);
}
