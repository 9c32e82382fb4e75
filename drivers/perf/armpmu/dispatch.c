// SPDX-License-Identifier: GPL-2.0
/* perf's calls on an event that is open: the hot path. */

#include <linux/hardirq.h>

#include "counter.h"

/* perf holds the PMU around nearly every call, but KVM and throttling do not. */
static void armpmu_held(struct armpmu_slot *slot, void (*change)(struct armpmu_slot *slot))
{
	struct armpmu_unit *unit = slot->unit;

	if (likely(unit->holds)) {
		change(slot);
		return;
	}
	armpmu_hold(unit);
	change(slot);
	armpmu_release(unit);
}

static void armpmu_start(struct perf_event *event, int flags)
{
	struct armpmu_slot *slot = armpmu_state(event)->slot;

	event->hw.state = 0;
	if (!slot->live && !slot->unit->down)
		armpmu_held(slot, armpmu_launch);
}

/* The count is always brought up to date: the counter may be gone before anyone asks. */
static void armpmu_stop(struct perf_event *event, int flags)
{
	struct armpmu_slot *slot = armpmu_state(event)->slot;

	if (slot->live)
		armpmu_held(slot, armpmu_park);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	armpmu_update_userpage(event);
}

noinline int armpmu_add_anew(struct perf_event *event, int flags, struct armpmu_unit *unit)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_core *core;
	struct armpmu_slot *slot;
	int index;

	/* A task can move to a CPU of another type. */
	if (!unit)
		return -ENOENT;

	core = unit->core;
	index = armpmu_place(core, unit, unit->taken, state);
	if (index < 0)
		return index;

	slot = &unit->slots[index];
	slot->event = event;
	slot->awaits = NULL;
	if (armpmu_pairs_at(&state->config, slot->counter.width)) {
		slot[1].event = event;
		slot[1].awaits = NULL;
	}
	/* A second choice is made again each time, as it was for the group's check. */
	slot->simple = !state->samples && !state->unusual && state->hint == index &&
		       !slot->drifts && core->ops.enable;
	/* A dead line costs a 64-bit counter no count, but it does cost samples. */
	slot->needs_watching = slot->counter.width < 64 || state->samples ||
			       state->config.user_width == 32 ||
			       core->pmu.desc.overflow != ARMPMU_WRAPS;

	state->slot = slot;
	state->simple = slot->simple;
	event->hw.idx = index;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		armpmu_start(event, PERF_EF_RELOAD);
	armpmu_keep_watch(slot);
	return 0;
}

/* Two tasks that count the same thing take turns on one counter. */
static inline bool armpmu_awaits(const struct armpmu_slot *slot, const struct armpmu_state *state)
{
	return likely(slot->awaits == state) ||
	       (slot->awaits && state->simple && armpmu_holds_config(slot, &state->config));
}

static int armpmu_add(struct perf_event *event, int flags)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	struct armpmu_unit *unit = armpmu_this_unit(core);
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;

	if (unlikely(!slot || slot->unit != unit || !armpmu_awaits(slot, state) ||
		     !unit->holds || !(flags & PERF_EF_START) || atomic_read(&core->nr_pairs)))
		return armpmu_add_anew(event, flags, unit);

	/* The counter is as the event left it. */
	slot->event = event;
	unit->taken[slot->counter.index] = &state->config;
	event->hw.state = 0;
	armpmu_run(unit, slot, state);
	armpmu_keep_watch(slot);
	armpmu_update_userpage(event);
	return 0;
}

static noinline void armpmu_del_any(struct perf_event *event)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;

	armpmu_stop(event, PERF_EF_UPDATE);
	armpmu_vacate(slot->unit, slot);
	if (armpmu_pairs_at(&state->config, slot->counter.width))
		armpmu_vacate(slot->unit, slot + 1);
}

static void armpmu_del(struct perf_event *event, int flags)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;
	struct armpmu_unit *unit = slot->unit;

	if (unlikely(!slot->simple || !slot->live || !unit->holds)) {
		armpmu_del_any(event);
		return;
	}

	__armpmu_park(unit, slot, state, true);
	armpmu_vacate(unit, slot);
	if (slot->selected && !armpmu_needs_rewind(slot))
		slot->awaits = state;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	armpmu_update_userpage(event);
}

static __always_inline void __armpmu_read(struct armpmu_slot *slot)
{
	if (unlikely(!slot->live))
		return;
	if (likely(slot->simple))
		__armpmu_update(slot->unit, slot, true);
	else
		armpmu_update(slot);
}

static void armpmu_read(struct perf_event *event)
{
	struct armpmu_slot *slot = armpmu_state(event)->slot;
	struct armpmu_unit *unit = slot->unit;

	/* BPF can read from an NMI that has interrupted a read. It gets the last count. */
	if (unit->busy)
		return;

	unit->busy = true;
	barrier();
	__armpmu_read(slot);
	barrier();
	unit->busy = false;
}

static void armpmu_disable(struct pmu *pmu)
{
	struct armpmu_unit *unit = armpmu_this_unit(to_armpmu_core(pmu));

	if (unit)
		armpmu_hold(unit);
}

static void armpmu_enable(struct pmu *pmu)
{
	struct armpmu_unit *unit = armpmu_this_unit(to_armpmu_core(pmu));

	if (!unit)
		return;
	if (IS_ENABLED(CONFIG_ARMPMU_CPU))
		armpmu_sync_user_access(unit);
	armpmu_release(unit);
}

/* The system scope makes the same calls under its unit's lock, if that is needed. */

static __always_inline void armpmu_lock(struct armpmu_unit *unit)
{
	if (!unit->shortcuts)
		raw_spin_lock(&unit->lock);
}

static __always_inline void armpmu_unlock(struct armpmu_unit *unit)
{
	if (!unit->shortcuts)
		raw_spin_unlock(&unit->lock);
}

DEFINE_GUARD(armpmu_unit, struct armpmu_unit *, armpmu_lock(_T), armpmu_unlock(_T))

static inline struct armpmu_unit *armpmu_system_unit(struct pmu *pmu)
{
	return to_armpmu_core(pmu)->unit;
}

static void armpmu_system_start(struct perf_event *event, int flags)
{
	guard(armpmu_unit)(armpmu_system_unit(event->pmu));
	armpmu_start(event, flags);
}

static void armpmu_system_stop(struct perf_event *event, int flags)
{
	guard(armpmu_unit)(armpmu_system_unit(event->pmu));
	armpmu_stop(event, flags);
}

int armpmu_system_add(struct perf_event *event, int flags)
{
	struct armpmu_unit *unit = armpmu_system_unit(event->pmu);

	guard(armpmu_unit)(unit);
	armpmu_hold_batch(unit);
	return armpmu_add(event, flags);
}

void armpmu_system_del(struct perf_event *event, int flags)
{
	struct armpmu_unit *unit = armpmu_system_unit(event->pmu);

	guard(armpmu_unit)(unit);
	armpmu_hold_batch(unit);
	armpmu_state(event)->slot->direct = NULL;
	armpmu_del(event, flags);
}

void armpmu_system_read(struct perf_event *event)
{
	/* BPF can read from an NMI, perhaps over the lock's holder. It gets the last count. */
	if (in_nmi())
		return;

	guard(armpmu_unit)(armpmu_system_unit(event->pmu));
	__armpmu_read(armpmu_state(event)->slot);
}

/* perf often has no change to make, and a closed gate misses events. So add and del hold. */
static void armpmu_system_disable(struct pmu *pmu)
{
}

static noinline void armpmu_end_batch(struct armpmu_unit *unit)
{
	guard(armpmu_unit)(unit);
	/* While the owner changes, two CPUs can be here. */
	if (unit->batched) {
		WRITE_ONCE(unit->batched, false);
		armpmu_release(unit);
	}
}

static void armpmu_system_enable(struct pmu *pmu)
{
	struct armpmu_unit *unit = armpmu_system_unit(pmu);

	if (READ_ONCE(unit->batched))
		armpmu_end_batch(unit);
}

void armpmu_init_dispatch(struct armpmu_core *core)
{
	struct pmu *pmu = &core->pmu.pmu;
	bool cpu = armpmu_is_cpu(core);

	pmu->event_init = armpmu_event_init;
	pmu->pmu_disable = cpu ? armpmu_disable : armpmu_system_disable;
	pmu->pmu_enable = cpu ? armpmu_enable : armpmu_system_enable;
	pmu->add = cpu ? armpmu_add : armpmu_system_add;
	pmu->del = cpu ? armpmu_del : armpmu_system_del;
	pmu->start = cpu ? armpmu_start : armpmu_system_start;
	pmu->stop = cpu ? armpmu_stop : armpmu_system_stop;
	pmu->read = cpu ? armpmu_read : armpmu_system_read;
}
