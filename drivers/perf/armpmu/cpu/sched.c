// SPDX-License-Identifier: GPL-2.0
/*
 * perf's callbacks for a CPU PMU. perf calls add and del between pmu_disable and
 * pmu_enable, so all counters are stopped meanwhile.
 *
 * del leaves the selector and the value in the registers. An event that returns
 * within the same tick goes on from there. So a task switch out and in costs one
 * read for each event, one write to stop the counters and one to start them.
 */

#include "counter.h"

static inline struct armpmu_cpu *armpmu_cpu_for(struct pmu *pmu)
{
	return armpmu_this_cpu(to_armpmu_cpu_pmu(pmu));
}

static void armpmu_cpu_pmu_disable(struct pmu *pmu)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(pmu);

	if (!cpu)
		return;

	guard(armpmu_busy)(cpu);
	armpmu_cpu_check_tick(cpu);
	armpmu_cpu_disable(cpu);
}

static void armpmu_cpu_pmu_enable(struct pmu *pmu)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(pmu);

	if (!cpu)
		return;

	guard(armpmu_busy)(cpu);
	armpmu_sync_user_access(cpu);
	armpmu_cpu_enable(cpu);
	if (unlikely(!armpmu_trusts_irq(cpu)))
		armpmu_cpu_arm_poll(cpu);
}

/* KVM and throttling call start and stop without pmu_disable. */
static void armpmu_cpu_start(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	guard(armpmu_busy)(cpu);
	event->hw.state = 0;
	if (own->slot->state != ARMPMU_COUNTING && !cpu->down) {
		armpmu_cpu_check_tick(cpu);
		armpmu_cpu_disable(cpu);
		armpmu_cpu_start_counter(cpu, own);
		armpmu_cpu_enable(cpu);
	}
	armpmu_update_userpage(event);
}

/* The count is updated whatever @flags says, since the counter may be gone before anyone asks. */
static void armpmu_cpu_stop(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	guard(armpmu_busy)(cpu);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (own->slot->state == ARMPMU_COUNTING) {
		armpmu_cpu_check_tick(cpu);
		armpmu_cpu_disable(cpu);
		armpmu_cpu_stop_counter(cpu, own);
		armpmu_cpu_enable(cpu);
	}
	armpmu_update_userpage(event);
}

/* Give an event its last counter back, unless that is in use or programmed for another event. */
static bool armpmu_reclaim(struct armpmu_cpu *cpu, struct armpmu_cpu_event *own,
			   struct perf_event *event)
{
	struct armpmu_slot *slot = own->slot;

	if (unlikely(own->last_cpu != cpu || slot->state != ARMPMU_FREE))
		return false;

	if (unlikely(!(cpu->cached & slot->bits))) {
		armpmu_reserve(slot, event);
		return true;
	}
	if (unlikely(!armpmu_is_cached(cpu, slot, &own->config)))
		return false;

	/* As armpmu_reserve(), but the slot has the configuration already. */
	*slot->taken = &own->config;
	slot->event = event;
	armpmu_set_state(slot, ARMPMU_RESERVED);
	return true;
}

static int armpmu_cpu_add(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	/* A task can move to a CPU of another type. */
	if (!cpu)
		return -ENOENT;

	guard(armpmu_busy)(cpu);
	event->hw.state = 0;
	if (!armpmu_reclaim(cpu, own, event) && !armpmu_cpu_place(cpu, event))
		return -EAGAIN;

	/* On a CPU that is down, armpmu_cpu_set_down() starts the counter later. */
	if (unlikely(!(flags & PERF_EF_START)))
		event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	else if (likely(!cpu->down))
		armpmu_cpu_start_counter(cpu, own);
	armpmu_update_userpage(event);
	return 0;
}

static void armpmu_cpu_del(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	guard(armpmu_busy)(cpu);
	/* The event is still active, so only this keeps its counter out of the user's page. */
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (likely(own->slot->state == ARMPMU_COUNTING))
		armpmu_cpu_stop_counter(cpu, own);
	armpmu_vacate(own->slot);
	armpmu_update_userpage(event);
}

static void armpmu_cpu_read(struct perf_event *event)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	/* A tracepoint, a kprobe or an NMI can read in mid-change. It gets the last count. */
	if (unlikely(!cpu || cpu->busy || !own->slot || !armpmu_counts_for(own->slot, event)))
		return;

	guard(armpmu_busy)(cpu);
	armpmu_cpu_check_tick(cpu);
	armpmu_cpu_update(cpu, own);
}

static bool armpmu_is_foreign_cpu(struct pmu *pmu, int cpu)
{
	return !armpmu_cpu_of(to_armpmu_cpu_pmu(pmu), cpu);
}

void armpmu_cpu_init_pmu(struct pmu *pmu)
{
	pmu->event_init = armpmu_cpu_event_init;
	pmu->pmu_disable = armpmu_cpu_pmu_disable;
	pmu->pmu_enable = armpmu_cpu_pmu_enable;
	pmu->add = armpmu_cpu_add;
	pmu->del = armpmu_cpu_del;
	pmu->start = armpmu_cpu_start;
	pmu->stop = armpmu_cpu_stop;
	pmu->read = armpmu_cpu_read;
	if (!cpumask_subset(cpu_possible_mask, &to_arm_pmu(pmu)->supported_cpus))
		pmu->filter = armpmu_is_foreign_cpu;
	pmu->event_idx = armpmu_user_index;
}
