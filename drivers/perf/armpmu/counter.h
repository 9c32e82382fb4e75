/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What can be done to a set of counters. The caller has locked the unit.
 *
 * Every change happens under a hold, behind the closed gate. Starts and stops
 * are staged, and reach the hardware only when the gate is about to open. So an
 * event that leaves and comes back to its counter costs one read.
 *
 * The steps of a task switch are inline. Their @simple is a constant, which
 * leaves out all that a slot with that flag cannot need.
 */
#ifndef _ARMPMU_COUNTER_H
#define _ARMPMU_COUNTER_H

#include <linux/bitops.h>

#include "internal.h"

void armpmu_update(struct armpmu_slot *slot);
void armpmu_collect_all(struct armpmu_unit *unit);
void armpmu_write(struct armpmu_slot *slot, u64 value);
void armpmu_rewind(struct armpmu_slot *slot);
void armpmu_halt(struct armpmu_slot *slot);
void armpmu_forget(struct armpmu_slot *slot);
void armpmu_commit(struct armpmu_unit *unit);
void armpmu_prepare(struct armpmu_slot *slot);
void armpmu_launch(struct armpmu_slot *slot);
void armpmu_park(struct armpmu_slot *slot);
void armpmu_close_idle_gate(struct armpmu_unit *unit);
void armpmu_unit_down(struct armpmu_unit *unit, enum armpmu_down reason);
void armpmu_unit_up(struct armpmu_unit *unit, enum armpmu_down reason);

/* Give a counter's gain to its event. */
static __always_inline void __armpmu_update(struct armpmu_unit *unit, struct armpmu_slot *slot,
					    bool simple)
{
	struct armpmu_core *core = unit->core;
	u64 now = core->ops.read(&core->pmu, &slot->counter) & slot->mask;
	u64 gain = (now - slot->value) & slot->mask;
	struct perf_event *event = slot->event;

	if (unlikely(now < slot->value)) {
		/* The upper half of a running pair may lag the wrap of the lower. */
		if (!simple && (s64)gain < 0 && slot->counter.config.paired)
			return;
		unit->wrapped = true;
	} else if (unlikely(now == slot->mask) && gain) {
		armpmu_note_full(unit);
	}
	slot->value = now;

	/* A pacer is watched even when it counts for nobody. */
	if (!simple && !slot->live)
		return;

	local64_add(gain, &event->count);
	if (simple || !IS_ENABLED(CONFIG_ARMPMU_CPU))
		return;

	if (armpmu_state(event)->samples)
		local64_set(&event->hw.period_left, local64_read(&event->hw.period_left) - gain);
	if (slot->counter.config.user_width)
		local64_set(&event->hw.prev_count,
			    sign_extend64(now, slot->counter.config.user_width - 1));
}

/* Call before an op that, if @flag is set, zeroes every counter. */
static inline void armpmu_before(struct armpmu_unit *unit, enum armpmu_flag flag)
{
	if (unlikely(unit->core->pmu.desc.flags & flag))
		armpmu_collect_all(unit);
}

/* Whether the counter is in the wrong half of its range. */
static inline bool armpmu_needs_rewind(const struct armpmu_slot *slot)
{
	return slot->rewinds &&
	       (slot->value > slot->mask / 2) ==
		       (slot->unit->core->rewind == ARMPMU_REWIND_TO_ZERO);
}

static inline void armpmu_stage(struct armpmu_unit *unit, struct armpmu_slot *slot)
{
	if (slot->staged)
		return;
	slot->staged = true;
	slot->next_staged = unit->staged;
	unit->staged = slot;
}

static __always_inline void armpmu_hold(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;

	unit->holds++;
	/* An NMI must see the hold before anything changes. */
	barrier();
	if (!unit->gate_open)
		return;

	unit->gate_open = false;
	armpmu_before(unit, ARMPMU_DISABLE_CLEARS);
	core->ops.enable(&core->pmu, false);
	if (ARMPMU_HOSTS_GUESTS && unit->kvm.told)
		armpmu_kvm_hold(unit);
}

static __always_inline void armpmu_release(struct armpmu_unit *unit)
{
	if (unit->holds == 1) {
		if (ARMPMU_HOSTS_GUESTS && unit->kvm.changed)
			armpmu_kvm_release(unit);
		/* With nothing to count the gate stays closed, and what is staged can wait. */
		if (unit->nr_live)
			armpmu_commit(unit);
	}
	barrier();
	unit->holds--;
}

/* Hold a system PMU until perf calls pmu_enable, as it does after every add and del. */
static inline void armpmu_hold_batch(struct armpmu_unit *unit)
{
	if (unit->batched)
		return;
	WRITE_ONCE(unit->batched, true);
	armpmu_hold(unit);
}

/* From here on, a prepared counter counts for its event. */
static __always_inline void armpmu_run(struct armpmu_unit *unit, struct armpmu_slot *slot,
				       struct armpmu_state *state)
{
	slot->awaits = NULL;
	slot->settled = false;
	slot->live = true;
	slot->wanted = !state->guest_started;
	unit->nr_live++;
	armpmu_stage(unit, slot);

	if (ARMPMU_HOSTS_GUESTS && state->world) {
		unit->kvm.counters[state->world] |= slot->bits;
		unit->kvm.changed = true;
	}
}

/* Take the counter's last gain for its event. */
static __always_inline void __armpmu_park(struct armpmu_unit *unit, struct armpmu_slot *slot,
					  struct armpmu_state *state, bool simple)
{
	slot->wanted = false;
	if (!simple && (state->unusual || !unit->core->ops.enable))
		armpmu_halt(slot);
	armpmu_stage(unit, slot);

	__armpmu_update(unit, slot, simple);
	slot->live = false;
	slot->settled = simple || !slot->drifts;
	slot->residue = true;
	unit->nr_live--;

	if (ARMPMU_HOSTS_GUESTS && state->world) {
		unit->kvm.counters[state->world] &= ~slot->bits;
		unit->kvm.changed = true;
	}
	if (IS_ENABLED(CONFIG_ARMPMU_CPU) && !simple && state->samples)
		armpmu_end_period(slot->event);
	if (!simple && state->unusual)
		armpmu_forget(slot);
}

static inline void armpmu_vacate(struct armpmu_unit *unit, struct armpmu_slot *slot)
{
	slot->event = NULL;
	unit->taken[slot->counter.index] = NULL;
}

/* The timer is armed only if idle, and never touched when an event leaves. */
static inline void armpmu_keep_watch(struct armpmu_slot *slot)
{
	if (slot->needs_watching && unlikely(!slot->unit->watched))
		armpmu_watch(slot->unit);
}

static inline void armpmu_update_userpage(struct perf_event *event)
{
	if (READ_ONCE(event->rb))
		perf_event_update_userpage(event);
}

#endif /* _ARMPMU_COUNTER_H */
