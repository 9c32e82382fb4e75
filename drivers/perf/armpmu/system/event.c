// SPDX-License-Identifier: GPL-2.0
/* Open and close a system PMU's events. */

#include <linux/slab.h>

#include "system.h"

static void armpmu_system_destroy(struct perf_event *event)
{
	kfree(armpmu_system_event(event));
	armpmu_power_put(to_armpmu_system(event->pmu));
}

int armpmu_system_event_init(struct perf_event *event)
{
	struct armpmu_system *sys = to_armpmu_system(event->pmu);
	struct arm_pmu *pmu = &sys->core.pmu;
	struct armpmu_system_event *own;
	int ret;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event))
		return armpmu_refuse(pmu, -EOPNOTSUPP, "a system PMU cannot sample");
	if (has_branch_stack(event))
		return armpmu_refuse(pmu, -EOPNOTSUPP, "a system PMU has no branch records");
	if (event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK))
		return armpmu_refuse(pmu, -EINVAL, "a system PMU cannot follow a task");

	own = kzalloc_obj(*own);
	if (!own)
		return -ENOMEM;
	own->slot = sys->slots;
	event->pmu_private = &own->config;

	ret = armpmu_configure(&sys->core, &event->attr, 0, &own->config);
	if (!ret)
		ret = armpmu_check_group(event, pmu->desc.banks);
	/* perf tries every event with exclude_guest first, which must not hide another cause. */
	if (!ret && event_has_any_exclude_flag(event))
		ret = armpmu_refuse(pmu, -EINVAL, "a system PMU cannot exclude anything");
	if (!ret) {
		ret = armpmu_power_get(sys);
		if (ret)
			armpmu_refuse(pmu, ret, "the block's clocks or power will not come on");
	}
	if (ret) {
		event->pmu_private = NULL;
		kfree(own);
		return ret;
	}

	WRITE_ONCE(sys->was_opened, true);
	event->cpu = READ_ONCE(sys->owner);
	event->destroy = armpmu_system_destroy;
	return 0;
}
