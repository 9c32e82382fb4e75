// SPDX-License-Identifier: GPL-2.0
/* Open and close a CPU PMU's events, and find the codes for perf's generic ones. */

#include <linux/bitfield.h>
#include <linux/slab.h>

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

static int armpmu_map_generic(struct armpmu_cpu_pmu *pmu, u32 type, u64 config, u64 *code)
{
	struct armpmu_core *core = &pmu->core;
	const struct armpmu_generic *entry;

	if (!armpmu_generic_exists(type, config))
		return armpmu_refuse(&core->pmu, -EINVAL, "perf has no generic event %#llx",
				     config);

	config &= CACHE_WHICH | CACHE_OP | CACHE_RESULT;
	for (int i = 0; i < ARMPMU_MAX_GENERIC_TABLES; i++) {
		for (entry = pmu->desc.generic[i]; entry && entry->code; entry++) {
			if (entry->type == type && entry->config == config &&
			    armpmu_has_event(core, entry->code)) {
				*code = entry->code;
				return 0;
			}
		}
	}
	return armpmu_refuse(&core->pmu, -ENOENT, "this CPU lacks the generic event %#llx", config);
}

/* Fill in a zeroed @own, as far as the attributes alone decide. */
static int armpmu_cpu_configure(struct armpmu_cpu_pmu *pmu, const struct perf_event_attr *attr,
				struct armpmu_cpu_event *own)
{
	struct armpmu_exclusion exclusion = armpmu_exclusion(attr, armpmu_mode());
	struct armpmu_config *config = &own->config;
	u64 code = 0;
	int ret;

	if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) {
		ret = armpmu_map_generic(pmu, attr->type, attr->config, &code);
		if (ret)
			return ret;
	}
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return armpmu_refuse(&pmu->core.pmu, -EOPNOTSUPP, "there are no branch records");
	if (!armpmu_can_exclude(pmu) && (attr->exclude_user || attr->exclude_kernel ||
					 attr->exclude_hv || attr->exclude_host ||
					 attr->exclude_guest || attr->exclude_idle))
		return armpmu_refuse(&pmu->core.pmu, -EINVAL, "this CPU cannot exclude anything");
	if (attr->exclude_idle)
		return armpmu_refuse(&pmu->core.pmu, -EOPNOTSUPP, "no filter tells idle from busy");

	ret = armpmu_configure(&pmu->core, attr, code, config);
	if (ret)
		return ret;
	if (pmu->desc.has_filters) {
		config->filter |= exclusion.filter;
		own->exclude_mode = exclusion.mode;
	}

	own->samples = attr->sample_period;
	/* KVM rewrites a selector that it switches through 32 bits, and so drops a threshold. */
	own->cacheable = !config->paired && !config->uses_shared && !config->filter2 &&
			 !config->user_width &&
			 (own->exclude_mode == ARMPMU_UNSWITCHED || !upper_32_bits(config->filter));
	own->plain = own->cacheable && !own->samples;
	return 0;
}

void armpmu_find_cycles(struct armpmu_cpu_pmu *pmu)
{
	struct perf_event_attr attr = { PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES };
	struct armpmu_cpu_event own = {};

	if (!armpmu_cpu_configure(pmu, &attr, &own))
		pmu->cycles = own.config;
}

static int armpmu_cpu_accept(struct armpmu_cpu_pmu *pmu, struct perf_event *event)
{
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);
	int ret = armpmu_cpu_configure(pmu, &event->attr, own);

	if (ret)
		return ret;
	if (own->config.user_width && !(event->attach_state & PERF_ATTACH_TASK))
		return armpmu_refuse(&pmu->core.pmu, -EINVAL,
				     "only a task can read its counter directly");
	/* A task's group runs on those of the CPUs that have enough counters. */
	return armpmu_check_group(event, event->cpu < 0 ? pmu->largest :
					 armpmu_cpu_of(pmu, event->cpu)->banks);
}

static void armpmu_cpu_destroy(struct perf_event *event)
{
	/* If this was its task's last event, perf will not call the PMU at the next task switch. */
	if (READ_ONCE(armpmu_user_access) && event->ctx)
		armpmu_revoke_from(event->ctx);
	kfree(armpmu_cpu_event(event));
}

/* This runs before perf checks permissions, so it touches no CPU. -ENOENT tries the next PMU. */
int armpmu_cpu_event_init(struct perf_event *event)
{
	struct armpmu_cpu_pmu *pmu = to_armpmu_cpu_pmu(event->pmu);
	u32 type = event->attr.type;
	struct armpmu_cpu_event *own;
	int ret;

	if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE && type != PERF_TYPE_RAW &&
	    type != event->pmu->type)
		return -ENOENT;
	if (event->cpu >= 0 && !armpmu_cpu_of(pmu, event->cpu))
		return armpmu_refuse(&pmu->core.pmu, -ENOENT, "CPU %d is not one of its own",
				     event->cpu);

	own = kzalloc_obj(*own);
	if (!own)
		return -ENOMEM;
	event->pmu_private = &own->config;
	ret = armpmu_cpu_accept(pmu, event);
	if (ret) {
		event->pmu_private = NULL;
		kfree(own);
		return ret;
	}

	if (own->config.user_width)
		event->hw.flags |= PERF_EVENT_FLAG_USER_READ_CNT;
	event->destroy = armpmu_cpu_destroy;
	return 0;
}
