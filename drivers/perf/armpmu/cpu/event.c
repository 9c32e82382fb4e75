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
		own->world = exclusion.world;
	}

	own->samples = attr->sample_period;
	/* KVM rewrites a selector that it switches through 32 bits, and so drops a threshold. */
	own->cacheable = !config->paired && !config->uses_shared && !config->filter2 &&
			 !config->user_width && !(own->world && upper_32_bits(config->filter));
	own->plain = own->cacheable && !own->samples;
	if (own->plain && pmu->desc.has_filters && own->world == ARMPMU_UNSWITCHED &&
	    armpmu_counts_only_el0(exclusion.filter, armpmu_mode()))
		own->world = ARMPMU_USER_ONLY;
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

/*
 * Anything may have written the registers since the last event, so a new one
 * has them set up afresh. Not so the copies that a fork makes, nor the events
 * that KVM makes whenever its guest programs a counter: there are too many.
 */
static void armpmu_distrust_registers(struct armpmu_cpu_pmu *pmu, struct perf_event *event)
{
	int n;

	if (event->parent || (IS_ENABLED(CONFIG_KVM) && armpmu_runs_a_vcpu()))
		return;
	for_each_cpu(n, event->cpu < 0 ? &pmu->core.pmu.supported_cpus : cpumask_of(event->cpu))
		WRITE_ONCE(armpmu_cpu_of(pmu, n)->stale, true);
}

static bool armpmu_is_coasting(int n, void *pmu)
{
	/* Our own event has left. Any other that is changing this has its own close to come. */
	return data_race(armpmu_coasting(armpmu_cpu_of(pmu, n)));
}

static void armpmu_stop_coasting(void *pmu)
{
	struct armpmu_cpu *cpu = armpmu_this_cpu(pmu);

	guard(armpmu_busy)(cpu);
	armpmu_hold(cpu);
	armpmu_close_gate(cpu);
	armpmu_release(cpu);
}

static void armpmu_cpu_destroy(struct perf_event *event)
{
	struct armpmu_cpu_pmu *pmu = to_armpmu_cpu_pmu(event->pmu);

	/* In a guest, a running counter takes up one of the host's. A fork's copies go first. */
	if (armpmu_cpu_event(event)->world == ARMPMU_USER_ONLY && !event->parent)
		on_each_cpu_cond_mask(armpmu_is_coasting, armpmu_stop_coasting, pmu, true,
				      &pmu->core.pmu.supported_cpus);
	/* If this was its task's last event, perf will not call the PMU at the next task switch. */
	if (READ_ONCE(armpmu_user_access) && event->ctx)
		armpmu_revoke_from(event->ctx);
	kfree(armpmu_cpu_event(event));
}

/* -ENOENT makes perf try the next PMU. */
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

	armpmu_distrust_registers(pmu, event);
	if (own->config.user_width)
		event->hw.flags |= PERF_EVENT_FLAG_USER_READ_CNT;
	event->hw.idx = 0;
	event->destroy = armpmu_cpu_destroy;
	return 0;
}
