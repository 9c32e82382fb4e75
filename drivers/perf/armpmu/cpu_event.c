// SPDX-License-Identifier: GPL-2.0
/* Which events a CPU PMU takes, and the codes for perf's generic ones. */

#include <linux/bitfield.h>

#include "cpu.h"

#define CACHE_WHICH	GENMASK(7, 0)
#define CACHE_OP	GENMASK(15, 8)
#define CACHE_RESULT	GENMASK(23, 16)

static bool armpmu_generic_exists(u32 type, u64 config)
{
	if (type == PERF_TYPE_HARDWARE)
		return config < PERF_COUNT_HW_MAX;

	return FIELD_GET(CACHE_WHICH, config) < PERF_COUNT_HW_CACHE_MAX &&
	       FIELD_GET(CACHE_OP, config) < PERF_COUNT_HW_CACHE_OP_MAX &&
	       FIELD_GET(CACHE_RESULT, config) < PERF_COUNT_HW_CACHE_RESULT_MAX;
}

static int armpmu_map_generic(struct armpmu_core *core, u32 type, u64 config, u64 *code)
{
	const struct armpmu_generic *entry;

	if (!armpmu_generic_exists(type, config))
		return armpmu_refuse(&core->pmu, -EINVAL, "perf has no generic event %#llx",
				     config);

	config &= CACHE_WHICH | CACHE_OP | CACHE_RESULT;
	for (int i = 0; i < ARMPMU_MAX_GENERIC_TABLES; i++) {
		for (entry = core->cpu->generic[i]; entry && entry->code; entry++) {
			if (entry->type == type && entry->config == config &&
			    armpmu_has_event(core, entry->code)) {
				*code = entry->code;
				return 0;
			}
		}
	}
	return armpmu_refuse(&core->pmu, -ENOENT, "this CPU lacks the generic event %#llx", config);
}

/* -ENOENT makes perf try the next PMU. @generic_code is set only for a generic event. */
int armpmu_cpu_accept(struct perf_event *event, u64 *generic_code)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	const struct perf_event_attr *attr = &event->attr;
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	int ret;

	if (!generic && attr->type != PERF_TYPE_RAW && attr->type != event->pmu->type)
		return -ENOENT;
	if (event->cpu >= 0 && !armpmu_unit_of(core, event->cpu))
		return armpmu_refuse(&core->pmu, -ENOENT, "CPU %d is not one of its own",
				     event->cpu);

	ret = generic ? armpmu_map_generic(core, attr->type, attr->config, generic_code) : 0;
	if (ret)
		return ret;

	if (has_branch_stack(event))
		return armpmu_refuse(&core->pmu, -EOPNOTSUPP, "there are no branch records");
	if (!core->cpu->has_filters && event_has_any_exclude_flag(event))
		return armpmu_refuse(&core->pmu, -EINVAL, "this CPU cannot exclude anything");
	if (attr->exclude_idle)
		return armpmu_refuse(&core->pmu, -EOPNOTSUPP, "no filter tells idle from busy");
	return 0;
}
