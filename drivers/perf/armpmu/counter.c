// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path: perf's calls, and what they do to a set of counters.
 *
 * Every change happens under a hold, behind the closed gate. Starts and stops
 * are staged, and reach the hardware only when the gate is about to open. So an
 * event that leaves and comes back to its counter costs one read.
 */

#include <linux/bitops.h>
#include <linux/hardirq.h>

#include "internal.h"

static __always_inline void __armpmu_update(struct armpmu_slot *slot)
{
	struct armpmu_unit *unit = slot->unit;
	struct armpmu_core *core = unit->core;
	u64 now = core->ops.read(&core->pmu, &slot->counter) & slot->mask;
	u64 gain = (now - slot->value) & slot->mask;
	struct perf_event *event = slot->event;

	if (unlikely(now < slot->value)) {
		/* The upper half of a running pair may lag the wrap of the lower. */
		if ((s64)gain < 0 && slot->counter.config.paired)
			return;
		unit->wrapped = true;
	} else if (unlikely(now == slot->mask) && gain && core->rewind == ARMPMU_REWIND_TO_ZERO) {
		unit->lost++;
	}
	slot->value = now;

	/* A pacer is watched even when it counts for nobody. */
	if (unlikely(!slot->live))
		return;

	local64_add(gain, &event->count);
	if (armpmu_state(event)->samples)
		local64_set(&event->hw.period_left, local64_read(&event->hw.period_left) - gain);
	if (unlikely(slot->counter.config.user_width))
		local64_set(&event->hw.prev_count,
			    sign_extend64(now, slot->counter.config.user_width - 1));
}

void armpmu_update(struct armpmu_slot *slot)
{
	__armpmu_update(slot);
}

static noinline void armpmu_collect_all(struct armpmu_unit *unit)
{
	armpmu_for_each_slot(slot, unit) {
		if (slot->live)
			armpmu_update(slot);
		slot->value = 0;
	}
}

/* Call before an op that, if @flag is set, zeroes every counter. */
static inline void armpmu_before(struct armpmu_unit *unit, enum armpmu_flag flag)
{
	if (unlikely(unit->core->pmu.desc.flags & flag))
		armpmu_collect_all(unit);
}

void armpmu_write(struct armpmu_slot *slot, u64 value)
{
	struct armpmu_core *core = slot->unit->core;

	armpmu_before(slot->unit, ARMPMU_WRITE_CLEARS);
	core->ops.write(&core->pmu, &slot->counter, value);
	slot->value = value & slot->mask;
	slot->residue = false;
}

static inline bool armpmu_rewinds(const struct armpmu_slot *slot)
{
	enum armpmu_rewind rewind = slot->unit->core->rewind;

	return rewind == ARMPMU_REWIND_TO_ZERO ||
	       (rewind == ARMPMU_REWIND_TO_MIDDLE && slot->mask != U64_MAX);
}

/* Whether the counter is in the wrong half of its range. */
bool armpmu_needs_rewind(const struct armpmu_slot *slot)
{
	return armpmu_rewinds(slot) &&
	       (slot->value > slot->mask / 2) == (slot->unit->core->rewind == ARMPMU_REWIND_TO_ZERO);
}

void armpmu_rewind(struct armpmu_slot *slot)
{
	armpmu_write(slot, slot->unit->core->rewind == ARMPMU_REWIND_TO_ZERO ?
			   0 : -(slot->mask / 2));
}

static inline void armpmu_stage(struct armpmu_slot *slot)
{
	if (slot->staged)
		return;
	slot->staged = true;
	slot->next_staged = slot->unit->staged;
	slot->unit->staged = slot;
}

/* Stop a counter at once. If it is wanted, the end of the hold starts it again. */
void armpmu_halt(struct armpmu_slot *slot)
{
	struct armpmu_core *core = slot->unit->core;

	if (!slot->on)
		return;
	if (core->ops.commit)
		core->ops.commit(&core->pmu, 0, armpmu_bits(slot));
	else if (core->ops.stop)
		core->ops.stop(&core->pmu, &slot->counter);
	slot->on = false;
	armpmu_stage(slot);
}

static void armpmu_commit_masks(struct armpmu_unit *unit)
{
	u64 on = 0, off = 0;

	for (struct armpmu_slot *slot = unit->staged; slot; slot = slot->next_staged) {
		slot->staged = false;
		if (slot->on == slot->wanted)
			continue;
		slot->on = slot->wanted;
		if (slot->on)
			on |= armpmu_bits(slot);
		else
			off |= armpmu_bits(slot);
	}

	if (on)
		armpmu_before(unit, ARMPMU_START_CLEARS);
	if (on | off)
		unit->core->ops.commit(&unit->core->pmu, on, off);
}

/* Stops go first: they may give up what the counters share. */
static void armpmu_commit_singly(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;
	struct armpmu_slot *slot;

	for (slot = unit->staged; slot; slot = slot->next_staged)
		if (!slot->wanted)
			armpmu_halt(slot);

	for (slot = unit->staged; slot; slot = slot->next_staged) {
		slot->staged = false;
		if (slot->on == slot->wanted)
			continue;
		slot->on = true;
		if (core->ops.start) {
			armpmu_before(unit, ARMPMU_START_CLEARS);
			core->ops.start(&core->pmu, &slot->counter);
		}
	}
}

void armpmu_hold(struct armpmu_unit *unit)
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
}

void armpmu_release(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;

	/* With nothing to count the gate stays closed, and what is staged can wait. */
	if (unit->holds == 1 && unit->nr_live) {
		if (core->ops.commit)
			armpmu_commit_masks(unit);
		else
			armpmu_commit_singly(unit);
		unit->staged = NULL;

		if (core->ops.enable) {
			armpmu_before(unit, ARMPMU_ENABLE_CLEARS);
			core->ops.enable(&core->pmu, true);
			unit->gate_open = true;
		}
	}
	barrier();
	unit->holds--;
}

static void armpmu_forget(struct armpmu_slot *slot)
{
	slot->selected = false;
	slot->settled = false;
	slot->residue = true;
	slot->counter.config.paired = false;
	slot->counter.config.user_width = 0;
	slot->mask = GENMASK_ULL(slot->counter.width - 1, 0);
}

static noinline void armpmu_select(struct armpmu_slot *slot, const struct armpmu_config *config)
{
	struct armpmu_core *core = slot->unit->core;
	bool paired = armpmu_pairs_at(config, slot->counter.width);
	unsigned int width = config->user_width ?: min(slot->counter.width << paired, 64);

	/* ops.stop is owed the event that ops.start got. An enable bit can simply stay set. */
	if (!core->ops.commit || paired)
		armpmu_halt(slot);
	if (paired) {
		armpmu_halt(slot + 1);
		armpmu_forget(slot + 1);
		slot->residue = true;
	}
	/* Which register a system PMU reads may depend on the event. */
	if (paired || !armpmu_is_cpu(core))
		slot->settled = false;

	slot->counter.config = *config;
	slot->counter.config.paired = paired;
	slot->mask = GENMASK_ULL(width - 1, 0);
	slot->selected = true;
	if (core->ops.select)
		core->ops.select(&core->pmu, &slot->counter);
}

/* Under a hold: from here on, the counter counts for its event. */
static __always_inline void armpmu_launch(struct armpmu_slot *slot, struct armpmu_state *state)
{
	struct armpmu_unit *unit = slot->unit;
	struct armpmu_core *core = unit->core;

	if (unlikely(state->unusual || !armpmu_holds_config(slot, &state->config)))
		armpmu_select(slot, &state->config);

	if (IS_ENABLED(CONFIG_ARMPMU_CPU) && (state->samples || state->config.user_width))
		armpmu_load_period(slot);
	else if (slot->settled ? armpmu_needs_rewind(slot) : armpmu_rewinds(slot))
		armpmu_rewind(slot);
	else if (!slot->settled)
		slot->value = core->ops.read(&core->pmu, &slot->counter) & slot->mask;

	slot->settled = false;
	slot->live = true;
	slot->wanted = !state->guest_started;
	unit->nr_live++;
	if (slot->on != slot->wanted)
		armpmu_stage(slot);

	if (ARMPMU_HOSTS_GUESTS && state->world_switched)
		armpmu_kvm_started(slot);
}

/* Under a hold: take the counter's last gain for its event. */
static __always_inline void armpmu_park(struct armpmu_slot *slot, struct armpmu_state *state)
{
	struct armpmu_unit *unit = slot->unit;

	slot->wanted = false;
	if (unlikely(!unit->core->ops.enable || state->unusual))
		armpmu_halt(slot);
	armpmu_stage(slot);

	__armpmu_update(slot);
	slot->live = false;
	slot->settled = !slot->drifts;
	slot->residue = true;
	unit->nr_live--;

	if (IS_ENABLED(CONFIG_ARMPMU_CPU) && state->samples)
		armpmu_end_period(slot->event);
	if (ARMPMU_HOSTS_GUESTS && state->world_switched)
		armpmu_kvm_stopped(slot);
	if (unlikely(state->unusual))
		armpmu_forget(slot);
}

static inline void armpmu_update_userpage(struct perf_event *event)
{
	if (rcu_access_pointer(event->rb))
		perf_event_update_userpage(event);
}

static void __armpmu_start(struct perf_event *event)
{
	struct armpmu_state *state = armpmu_state(event);

	event->hw.state = 0;
	if (likely(!state->slot->unit->down))
		armpmu_launch(state->slot, state);
	armpmu_update_userpage(event);
}

/* The count is always brought up to date: the counter may be gone before anyone asks. */
static void __armpmu_stop(struct perf_event *event)
{
	struct armpmu_state *state = armpmu_state(event);

	if (state->slot->live)
		armpmu_park(state->slot, state);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	armpmu_update_userpage(event);
}

/* perf holds the PMU around nearly every call, but KVM and throttling do not. */
static __always_inline void armpmu_held(struct armpmu_unit *unit, struct perf_event *event,
					void (*change)(struct perf_event *event))
{
	bool unheld = !unit->holds;

	if (unlikely(unheld))
		armpmu_hold(unit);
	change(event);
	if (unlikely(unheld))
		armpmu_release(unit);
}

static void armpmu_start(struct perf_event *event, int flags)
{
	struct armpmu_unit *unit = armpmu_state(event)->slot->unit;

	armpmu_lock(unit);
	if (event->hw.state & PERF_HES_STOPPED)
		armpmu_held(unit, event, __armpmu_start);
	armpmu_unlock(unit);
}

static void armpmu_stop(struct perf_event *event, int flags)
{
	struct armpmu_unit *unit = armpmu_state(event)->slot->unit;

	armpmu_lock(unit);
	armpmu_held(unit, event, __armpmu_stop);
	armpmu_unlock(unit);
}

static int armpmu_add(struct perf_event *event, int flags)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	struct armpmu_unit *unit = armpmu_this_unit(core);
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot;
	int index;

	/* A task can move to a CPU of another type. */
	if (!unit)
		return -ENOENT;

	armpmu_lock(unit);
	index = armpmu_place(core, unit, unit->taken, state);
	if (index >= 0) {
		slot = &unit->slots[index];
		slot->event = event;
		if (unlikely(armpmu_pairs_at(&state->config, slot->counter.width)))
			slot[1].event = event;
		state->slot = slot;
		event->hw.idx = index;
		event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;

		if (flags & PERF_EF_START)
			armpmu_held(unit, event, __armpmu_start);
		if (!unit->watched && armpmu_needs_watching(slot))
			armpmu_watch(unit);
	}
	armpmu_unlock(unit);
	return min(index, 0);
}

static void armpmu_del(struct perf_event *event, int flags)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;
	struct armpmu_unit *unit = slot->unit;

	armpmu_lock(unit);
	armpmu_held(unit, event, __armpmu_stop);
	slot->event = NULL;
	unit->taken[slot->counter.index] = NULL;
	if (unlikely(armpmu_pairs_at(&state->config, slot->counter.width))) {
		slot[1].event = NULL;
		unit->taken[slot->counter.index + 1] = NULL;
	}
	armpmu_unlock(unit);
}

static void armpmu_read(struct perf_event *event)
{
	struct armpmu_slot *slot = armpmu_state(event)->slot;
	struct armpmu_unit *unit = slot->unit;

	/* BPF can read from an NMI that has interrupted the core. It gets the last count. */
	if (unit->busy || (unit->locks && in_nmi()))
		return;

	armpmu_lock(unit);
	unit->busy = !unit->locks;
	barrier();
	if (slot->live)
		__armpmu_update(slot);
	barrier();
	unit->busy = false;
	armpmu_unlock(unit);
}

static void armpmu_disable(struct pmu *pmu)
{
	struct armpmu_unit *unit = armpmu_this_unit(to_armpmu_core(pmu));

	if (!unit)
		return;
	armpmu_lock(unit);
	armpmu_hold(unit);
	armpmu_unlock(unit);
}

static void armpmu_enable(struct pmu *pmu)
{
	struct armpmu_unit *unit = armpmu_this_unit(to_armpmu_core(pmu));

	if (!unit)
		return;
	armpmu_lock(unit);
	if (armpmu_is_cpu(unit->core))
		armpmu_sync_user_access(unit);
	armpmu_release(unit);
	armpmu_unlock(unit);
}

void armpmu_init_dispatch(struct pmu *pmu)
{
	pmu->pmu_disable = armpmu_disable;
	pmu->pmu_enable = armpmu_enable;
	pmu->add = armpmu_add;
	pmu->del = armpmu_del;
	pmu->start = armpmu_start;
	pmu->stop = armpmu_stop;
	pmu->read = armpmu_read;
}

static void armpmu_reset(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;

	if (core->ops.reset)
		core->ops.reset(&core->pmu);
	else if (core->ops.enable)
		core->ops.enable(&core->pmu, false);

	unit->staged = NULL;
	unit->wrapped = false;
	unit->overdue = false;
	armpmu_for_each_slot(slot, unit) {
		slot->on = false;
		slot->staged = false;
		armpmu_forget(slot);
	}
}

/* Collect every count, and leave the registers alone until the unit is up again. */
void armpmu_unit_down(struct armpmu_unit *unit, enum armpmu_down reason)
{
	if (!unit->down) {
		armpmu_hold(unit);
		armpmu_for_each_slot(slot, unit) {
			if (slot->live)
				armpmu_park(slot, armpmu_state(slot->event));
			/* Without ops.reset, nothing else would stop it. */
			if (!unit->core->ops.reset)
				armpmu_halt(slot);
		}
		if (reason == ARMPMU_DOWN_FOR_GOOD)
			armpmu_reset(unit);
	}
	unit->down |= reason;
}

/* Trust nothing that the registers held. An event that perf had stopped stays so. */
void armpmu_unit_up(struct armpmu_unit *unit, enum armpmu_down reason)
{
	if (unit->down != reason) {
		unit->down &= ~reason;
		return;
	}

	armpmu_reset(unit);
	unit->down = 0;
	armpmu_for_each_slot(slot, unit) {
		struct perf_event *event = slot->event;

		if (event && armpmu_state(event)->slot == slot && !event->hw.state)
			__armpmu_start(event);
	}
	armpmu_release(unit);
}
