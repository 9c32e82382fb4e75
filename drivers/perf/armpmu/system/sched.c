// SPDX-License-Identifier: GPL-2.0
/* perf's calls on a system PMU, and the order in which its counters start and stop. */

#include <linux/hardirq.h>

#include "counter.h"

DEFINE_PER_CPU(bool, armpmu_system_busy);

/* Whatever the registers held, leave them counting nothing and raising no interrupt. */
void armpmu_system_quiet(struct armpmu_system *sys)
{
	const struct arm_pmu_ops *ops = &sys->core.ops;
	struct arm_pmu *pmu = &sys->core.pmu;

	lockdep_assert_held(&sys->lock);
	armpmu_assert(!sys->nr_counting);
	sys->block = ARMPMU_UNUSED;
	sys->reset = ARMPMU_RESET_DONE;
	sys->stale = false;
	if (ops->reset) {
		ops->reset(pmu);
		return;
	}
	if (ops->enable)
		ops->enable(pmu, false);
	if (ops->overflow && !(pmu->desc.flags & ARMPMU_NO_IRQ))
		ops->overflow(pmu);
}

/* Firmware or an idle state may have done anything to a block that was not in use. */
static noinline void armpmu_set_up(struct armpmu_system *sys)
{
	armpmu_system_quiet(sys);
	sys->block = ARMPMU_PAUSED;
	sys->reloaded = false;
	armpmu_for_each_slot(slot, sys)
		if (slot->bank->pacer)
			armpmu_reload(sys, slot);
}

/* The members of a group start and stop behind the closed gate, to see the same events. */
static inline bool armpmu_in_group(const struct armpmu_slot *slot)
{
	return slot->event->group_leader->nr_siblings;
}

/* This may leave the block paused, for armpmu_system_settle() to end. */
static __always_inline void armpmu_start_counter(struct armpmu_system *sys,
						 struct armpmu_slot *slot)
{
	struct armpmu_core *core = &sys->core;

	armpmu_assert(!sys->down);
	/* A pacer or a fixed counter may run whenever the gate is open, which a reload forbids. */
	if (unlikely(sys->block == ARMPMU_UNUSED))
		armpmu_set_up(sys);
	else if (sys->block == ARMPMU_RUNNING &&
		 (sys->pauses_to_start || armpmu_in_group(slot) ||
		  (sys->reload && (slot->bank->pacer || slot->bank->fixed))))
		armpmu_set_gate(sys, false);

	if (core->ops.select)
		core->ops.select(&core->pmu, &slot->counter);
	if (sys->reload)
		armpmu_reload(sys, slot);
	else
		slot->value = armpmu_system_value(sys, slot);

	armpmu_set_state(slot, ARMPMU_COUNTING);
	sys->nr_counting++;
	armpmu_switch_on(sys, slot);
}

/* This too may leave the block paused. */
static __always_inline void armpmu_stop_counter(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	/* The gate closes before the last read, in case events are still passing through it. */
	if (sys->block == ARMPMU_RUNNING && (sys->nr_counting == 1 || armpmu_in_group(slot)))
		armpmu_set_gate(sys, false);

	armpmu_switch_off(sys, slot);
	armpmu_system_update(sys, slot);
	armpmu_set_state(slot, ARMPMU_RESERVED);
	sys->nr_counting--;
}

/*
 * End a pause. Only now does a block with nothing to count become unused, so one
 * whose events all leave and come back in a rotation is not reset.
 */
__always_inline void armpmu_system_settle(struct armpmu_system *sys)
{
	if (sys->block != ARMPMU_PAUSED)
		return;
	if (!sys->nr_counting) {
		sys->block = ARMPMU_UNUSED;
		return;
	}

	armpmu_set_gate(sys, true);
	/* Not every gate can be read back. */
	if (unlikely(!sys->can_check) && sys->core.ops.is_set_up)
		sys->can_check = sys->core.ops.is_set_up(&sys->core.pmu, true);
}

/* The block has lost its power or been reset, so what its counters hold means nothing. */
static void armpmu_abandon_counters(struct armpmu_system *sys)
{
	armpmu_for_each_slot(slot, sys)
		if (slot->state == ARMPMU_COUNTING)
			armpmu_set_state(slot, ARMPMU_RESERVED);
	sys->nr_counting = 0;
	sys->block = ARMPMU_UNUSED;
}

/* Start every event that perf has not stopped. If the block is still off, the poll tries again. */
void armpmu_system_start_all(struct armpmu_system *sys)
{
	bool was_running = sys->block == ARMPMU_RUNNING;

	armpmu_for_each_slot(slot, sys)
		if (slot->state == ARMPMU_RESERVED && !slot->event->hw.state)
			armpmu_start_counter(sys, slot);
	armpmu_system_settle(sys);
	if (!armpmu_has_lost_settings(sys))
		return;

	if (was_running)
		armpmu_system_note_loss(sys);
	armpmu_abandon_counters(sys);
}

/* The next check cannot just ask again: by then the end of a pause may have opened the gate. */
void armpmu_system_note_loss(struct armpmu_system *sys)
{
	if (!sys->stale)
		armpmu_report(&sys->core, ARMPMU_LOST_SETTINGS);
	sys->stale = true;
}

void armpmu_system_recover(struct armpmu_system *sys)
{
	armpmu_system_note_loss(sys);
	armpmu_abandon_counters(sys);
	armpmu_system_start_all(sys);
}

/*
 * A block that is not in use is left alone, but for its first reset, and for one
 * that lowers its interrupt before nothing can answer that any more.
 */
void armpmu_system_set_down(struct armpmu_system *sys, enum armpmu_down reason, bool down)
{
	bool must_quiet = reason & (ARMPMU_DOWN_FOR_GOOD | ARMPMU_DOWN_UNSUPPLIED);
	bool was_down = sys->down;

	lockdep_assert_held(&sys->lock);
	if (down && !was_down && (sys->block != ARMPMU_UNUSED || must_quiet)) {
		armpmu_system_check(sys);
		armpmu_pause(sys);
		armpmu_for_each_slot(slot, sys)
			if (slot->state == ARMPMU_COUNTING)
				armpmu_stop_counter(sys, slot);
		armpmu_system_quiet(sys);
	}

	sys->down = down ? sys->down | reason : sys->down & ~reason;
	if (was_down && !sys->down) {
		if (sys->reset == ARMPMU_NEVER_RESET)
			armpmu_system_quiet(sys);
		else
			sys->reset = ARMPMU_RESET_DUE;
		armpmu_system_start_all(sys);
	}
}

/* Unlike add and del, these two need not be followed by pmu_enable. */
static void armpmu_system_start(struct perf_event *event, int flags)
{
	struct armpmu_system *sys = to_armpmu_system(event->pmu);
	struct armpmu_slot *slot = armpmu_system_event(event)->slot;

	guard(armpmu_system)(sys);
	armpmu_system_check(sys);
	event->hw.state = 0;
	if (slot->state == ARMPMU_RESERVED && !sys->down)
		armpmu_start_counter(sys, slot);
	armpmu_system_settle(sys);
}

static void armpmu_system_stop(struct perf_event *event, int flags)
{
	struct armpmu_system *sys = to_armpmu_system(event->pmu);
	struct armpmu_slot *slot = armpmu_system_event(event)->slot;

	guard(armpmu_system)(sys);
	armpmu_system_check(sys);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (slot->state == ARMPMU_COUNTING)
		armpmu_stop_counter(sys, slot);
	armpmu_system_settle(sys);
}

static int armpmu_system_add(struct perf_event *event, int flags)
{
	struct armpmu_system *sys = to_armpmu_system(event->pmu);
	struct armpmu_system_event *own = armpmu_system_event(event);

	/* An event that was opened as the owner changed may have stayed on the old one. */
	if (unlikely(!armpmu_system_reaches(sys, smp_processor_id())) &&
	    smp_processor_id() != READ_ONCE(sys->owner))
		return -ENODEV;

	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED | PERF_HES_UPTODATE;
	scoped_guard(armpmu_system, sys) {
		int index = armpmu_place(&sys->core, sys->core.pmu.desc.banks, sys->taken,
					 &own->config);
		struct armpmu_slot *slot;

		if (index < 0)
			return -EAGAIN;

		armpmu_system_check(sys);
		slot = &sys->slots[index];
		own->slot = slot;
		armpmu_reserve(slot, event);
		sys->nr_added++;
		if (likely(!event->hw.state && !sys->down))
			armpmu_start_counter(sys, slot);
		/* Only pmu_enable tells that the last member of a group has come. */
		if (sys->block == ARMPMU_PAUSED && !armpmu_in_group(slot))
			armpmu_system_settle(sys);
	}

	if (unlikely(!hrtimer_is_queued(&sys->timer)))
		armpmu_system_watch(sys);
	armpmu_update_userpage(event);
	return 0;
}

static void armpmu_system_del(struct perf_event *event, int flags)
{
	struct armpmu_system *sys = to_armpmu_system(event->pmu);
	struct armpmu_slot *slot = armpmu_system_event(event)->slot;

	scoped_guard(armpmu_system, sys) {
		armpmu_system_check(sys);
		if (likely(slot->state == ARMPMU_COUNTING))
			armpmu_stop_counter(sys, slot);
		sys->nr_added--;
		armpmu_vacate(slot);
	}
	armpmu_update_userpage(event);
}

static void armpmu_system_read(struct perf_event *event)
{
	struct armpmu_system *sys = to_armpmu_system(event->pmu);
	struct armpmu_slot *slot = armpmu_system_event(event)->slot;

	/* A tracepoint, a kprobe or an NMI can read from under the lock. It gets the last count. */
	if (unlikely(__this_cpu_read(armpmu_system_busy) || in_nmi()))
		return;

	guard(armpmu_system)(sys);
	if (!sys->group_is_checked)
		armpmu_system_check(sys);
	sys->group_is_checked = sys->reading_group;
	if (likely(armpmu_counts_for(slot, event)))
		armpmu_system_update(sys, slot);
}

/* The members of a group are read in one go, so one check of the block serves them all. */
static void armpmu_system_start_txn(struct pmu *pmu, unsigned int flags)
{
	to_armpmu_system(pmu)->reading_group = flags & PERF_PMU_TXN_READ;
}

static int armpmu_system_commit_txn(struct pmu *pmu)
{
	to_armpmu_system(pmu)->reading_group = false;
	to_armpmu_system(pmu)->group_is_checked = false;
	return 0;
}

/* A closed gate misses events, so add and del close it only where they must. */
static void armpmu_system_disable(struct pmu *pmu)
{
}

static void armpmu_system_enable(struct pmu *pmu)
{
	struct armpmu_system *sys = to_armpmu_system(pmu);

	/* No lock is needed to see a pause that this CPU began. */
	if (data_race(sys->block) == ARMPMU_PAUSED) {
		guard(armpmu_system)(sys);
		armpmu_system_settle(sys);
	}
}

void armpmu_system_init_pmu(struct pmu *pmu)
{
	pmu->task_ctx_nr = perf_invalid_context;
	pmu->capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT;
	pmu->event_init = armpmu_system_event_init;
	pmu->pmu_disable = armpmu_system_disable;
	pmu->pmu_enable = armpmu_system_enable;
	pmu->add = armpmu_system_add;
	pmu->del = armpmu_system_del;
	pmu->start = armpmu_system_start;
	pmu->stop = armpmu_system_stop;
	pmu->read = armpmu_system_read;
	pmu->start_txn = armpmu_system_start_txn;
	pmu->commit_txn = armpmu_system_commit_txn;
}
