// SPDX-License-Identifier: GPL-2.0
/* Let a task read its counters directly, and nothing that other tasks left in them. */

#include "../core/perf.h"
#include "counter.h"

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
	    event->pmu->event_idx != armpmu_user_index)
		return 0;
	return armpmu_config_of(event)->user_width;
}

int armpmu_user_index(struct perf_event *event)
{
	return READ_ONCE(armpmu_user_access) && armpmu_user_width(event) ? event->hw.idx + 1 : 0;
}

/* The task can read every counter, and one that was taken over still has another's count in it. */
static void armpmu_wipe(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	if (slot->state == ARMPMU_CHAINED)
		return;

	if (slot->state != ARMPMU_COUNTING) {
		cpu->core->ops.write(&cpu->core->pmu, &slot->counter, 0);
		cpu->cached &= ~slot->bits;
	} else if (armpmu_cpu_event(slot->event)->plain) {
		/* Every other kind is loaded whenever it starts. */
		armpmu_cpu_update(cpu, armpmu_cpu_event(slot->event));
		armpmu_cpu_load(cpu, slot);
	}
}

void armpmu_set_user_access(struct armpmu_cpu *cpu)
{
	const struct armpmu_cpu_desc *desc = &armpmu_pmu_of(cpu)->desc;
	struct perf_event_context *task = perf_cpu_task_ctx();
	u64 counters = 0;
	bool open;

	/*
	 * Access stays open while the event has no counter, since the task may be just
	 * about to read it. But the task must have an event of this very PMU, or perf
	 * would not tell us when it leaves.
	 */
	open = READ_ONCE(armpmu_user_access) && task && task->nr_user &&
	       armpmu_perf_context(&cpu->core->pmu.pmu, cpu->number)->task_epc;
	if (cpu->down || !desc->open_to_user || (!open && !cpu->user_ctx))
		return;

	armpmu_for_each_slot(slot, cpu) {
		if (open)
			armpmu_wipe(cpu, slot);
		if (slot->event && slot->counter.config.user_width)
			counters |= slot->bits;
	}

	desc->open_to_user(&cpu->core->pmu, open, counters);
	WRITE_ONCE(cpu->user_ctx, open ? task : NULL);
}

static void armpmu_revoke_here(void *data)
{
	struct armpmu_cpu *cpu = data;

	guard(armpmu_busy)(cpu);
	armpmu_cpu_disable(cpu);
	armpmu_sync_user_access(cpu);
	armpmu_cpu_enable(cpu);
}

/* Have each CPU on which @task can read counters look again. NULL stands for any task. */
void armpmu_revoke_from(struct perf_event_context *task)
{
	int n;

	for_each_possible_cpu(n) {
		struct armpmu_cpu *cpu = per_cpu(armpmu_claimed, n);
		struct perf_event_context *ctx = cpu ? READ_ONCE(cpu->user_ctx) : NULL;

		if (ctx && (!task || ctx == task))
			smp_call_function_single(n, armpmu_revoke_here, cpu, true);
	}
}

/**
 * armpmu_revoke_user_access() - Take user access from every CPU whose task has lost the right
 *
 * Context: May sleep.
 */
void armpmu_revoke_user_access(void)
{
	armpmu_revoke_from(NULL);
}
