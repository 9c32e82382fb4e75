// SPDX-License-Identifier: GPL-2.0
/* Let a task read its counters directly, and nothing that other tasks left in them. */

#include "cpu.h"

int armpmu_user_access __read_mostly;

/**
 * armpmu_user_width() - How much of its counter an event's task may read
 * @event: An event of any PMU.
 *
 * Return: The number of bits, or zero.
 */
unsigned int armpmu_user_width(const struct perf_event *event)
{
	if (!(event->hw.flags & PERF_EVENT_FLAG_USER_READ_CNT) ||
	    event->pmu->event_init != armpmu_event_init)
		return 0;
	return armpmu_state(event)->config.user_width;
}

static void armpmu_wipe_residue(struct armpmu_slot *slot)
{
	if (slot->live) {
		armpmu_update(slot);
		armpmu_write(slot, -(slot->mask / 2));
	} else {
		armpmu_write(slot, 0);
	}
}

void armpmu_set_user_access(struct armpmu_unit *unit)
{
	struct perf_event_context *task = perf_cpu_task_ctx();
	struct armpmu_core *core = unit->core;
	/* Also while its event has no counter: the task may be just about to read it. */
	bool open = READ_ONCE(armpmu_user_access) && task && task->nr_user;
	u64 counters = 0;

	if (unit->down || !core->cpu->open_to_user || (!open && !unit->user_open))
		return;

	armpmu_for_each_slot(slot, unit) {
		/* Writing a pair's lower half writes both. */
		bool upper_half = slot->counter.index % 2 && slot[-1].counter.config.paired;

		if (open && slot->residue && !upper_half)
			armpmu_wipe_residue(slot);
		if (slot->event && armpmu_state(slot->event)->config.user_width)
			counters |= slot->bits;
	}

	core->cpu->open_to_user(&core->pmu, open, counters);
	unit->user_open = open;
}

static bool armpmu_open_to_user(int cpu, void *unused)
{
	struct armpmu_unit *unit = per_cpu(armpmu_cpu_unit, cpu);

	return unit && READ_ONCE(unit->user_open);
}

static void armpmu_revoke_here(void *unused)
{
	struct armpmu_unit *unit = __this_cpu_read(armpmu_cpu_unit);

	armpmu_hold(unit);
	armpmu_sync_user_access(unit);
	armpmu_release(unit);
}

/**
 * armpmu_revoke_user_access() - Take user access from every CPU whose task has lost the right
 *
 * Context: May sleep.
 */
void armpmu_revoke_user_access(void)
{
	on_each_cpu_cond(armpmu_open_to_user, armpmu_revoke_here, NULL, true);
}
