// SPDX-License-Identifier: GPL-2.0
/* Which counter an event gets. Scheduling and group checks share the one allocator. */

#include <linux/cleanup.h>
#include <linux/slab.h>

#include "internal.h"

static bool armpmu_shared_filter_agrees(struct armpmu_core *core,
					const struct armpmu_config **taken,
					const struct armpmu_config *config)
{
	for (unsigned int i = 0; i < core->nr_slots; i++)
		if (taken[i] && taken[i]->uses_shared && taken[i]->shared != config->shared)
			return false;
	return true;
}

static bool armpmu_fits(struct armpmu_core *core, const struct armpmu_bank *bank,
			const struct armpmu_config **taken, const struct armpmu_config *config,
			unsigned int i)
{
	if (taken[i])
		return false;
	if (bank->fixed && bank->count > 1 && config->code != bank->code + i - bank->first)
		return false;
	if (armpmu_pairs_at(config, bank->width) &&
	    (i % 2 || i + 1 == bank->first + bank->count || taken[i + 1]))
		return false;
	return !core->ops.place || core->ops.place(&core->pmu, config, i, taken);
}

/*
 * With a unit to look at, prefer the counter that holds the event already, and
 * then one that holds nothing that another event could come back to.
 */
static int armpmu_pick(struct armpmu_core *core, const struct armpmu_unit *unit,
		       const struct armpmu_bank *bank, const struct armpmu_config **taken,
		       const struct armpmu_config *config)
{
	int best = -EAGAIN;

	for (unsigned int i = bank->first; i < bank->first + bank->count; i++) {
		if (!armpmu_fits(core, bank, taken, config, i))
			continue;
		if (!unit || armpmu_holds_config(&unit->slots[i], config))
			return i;
		if (best < 0 || (unit->slots[best].selected && !unit->slots[i].selected))
			best = i;
	}
	return best;
}

/*
 * Enter an event in @taken, and return its counter or -EAGAIN. @unit is NULL in
 * a trial. A real run must fit whatever a trial fits, so it looks at the shadows
 * only while the counters of a bank are interchangeable.
 */
int armpmu_place(struct armpmu_core *core, const struct armpmu_unit *unit,
		 const struct armpmu_config **taken, struct armpmu_state *state)
{
	const struct armpmu_config *config = &state->config;
	unsigned long banks = config->banks & GENMASK(ARMPMU_MAX_BANKS - 1, 0);
	bool first_choice = true;

	if (config->uses_shared && !armpmu_shared_filter_agrees(core, taken, config))
		return -EAGAIN;
	if (unit && (core->ops.place || atomic_read(&core->nr_pairs))) {
		state->hint = -1;
		unit = NULL;
	}

	if (unit && state->hint >= 0 && !taken[state->hint] &&
	    armpmu_holds_config(&unit->slots[state->hint], config)) {
		taken[state->hint] = config;
		return state->hint;
	}

	for (; banks; banks &= banks - 1) {
		const struct armpmu_bank *bank = &core->pmu.desc.banks[__ffs(banks)];
		int i = armpmu_pick(core, unit, bank, taken, config);

		if (i < 0) {
			first_choice &= !bank->count;
			continue;
		}

		taken[i] = config;
		if (armpmu_pairs_at(config, bank->width))
			taken[i + 1] = config;
		if (unit)
			state->hint = first_choice ? i : -1;
		return i;
	}
	return -EAGAIN;
}

static int armpmu_try_member(struct perf_event *event, struct perf_event *member,
			     const struct armpmu_config **taken)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	bool disabled = member->state < PERF_EVENT_STATE_OFF ||
			(member->state == PERF_EVENT_STATE_OFF && !member->attr.enable_on_exec);

	if (member->pmu != event->pmu) {
		if (is_software_event(member))
			return 0;
		return armpmu_refuse(&core->pmu, -EINVAL, "its group has an event of %s",
				     member->pmu->name);
	}
	if (disabled && member != event && member != event->group_leader)
		return 0;
	if (armpmu_place(core, NULL, taken, armpmu_state(member)) < 0)
		return armpmu_refuse(&core->pmu, -EINVAL,
				     "its group has too few counters, or disagrees on a shared filter");
	return 0;
}

/* Place the group on empty counters, in the order in which perf will add it. */
int armpmu_check_group(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	const struct armpmu_config **taken __free(kfree) =
		kcalloc(to_armpmu_core(event->pmu)->nr_slots, sizeof(*taken), GFP_KERNEL);
	int ret;

	if (!taken)
		return -ENOMEM;

	if (leader != event) {
		ret = armpmu_try_member(event, leader, taken);
		if (ret)
			return ret;
		for_each_sibling_event(sibling, leader) {
			ret = armpmu_try_member(event, sibling, taken);
			if (ret)
				return ret;
		}
	}
	return armpmu_try_member(event, event, taken);
}
