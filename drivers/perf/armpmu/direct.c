// SPDX-License-Identifier: GPL-2.0
/*
 * The short way to a system PMU with plain registers.
 *
 * As long as only its owner touches the unit, perf's calls need no lock. An
 * event outside any group also has nothing to keep step with, so it starts and
 * stops with one write, and the gate stays open for the others. After the last
 * one it is the timer that closes the gate, as it lapses.
 *
 * No access needs a barrier: those to one device stay in order, so the read
 * after a stop sees the stopped counter.
 */

#include <linux/device.h>
#include <linux/hardirq.h>
#include <linux/io.h>

#include "counter.h"

static inline bool armpmu_in_group(const struct perf_event *event)
{
	return event->group_leader->nr_siblings;
}

static __always_inline void armpmu_direct_update(struct armpmu_slot *slot,
						 struct perf_event *event)
{
	u32 now = readl_relaxed(slot->direct->count), before = slot->value;

	/* In one comparison: has it wrapped, or is it full? */
	if (unlikely(now + 1 <= before)) {
		armpmu_update(slot);
		return;
	}
	slot->value = now;
	local64_add(now - before, &event->count);
}

static void armpmu_direct_read(struct perf_event *event)
{
	struct armpmu_slot *slot = armpmu_state(event)->slot;

	if (likely(slot->direct && !in_nmi()))
		armpmu_direct_update(slot, event);
	else
		armpmu_system_read(event);
}

/* Start a prepared counter. */
static __always_inline void armpmu_direct_run(struct armpmu_slot *slot, struct perf_event *event)
{
	struct armpmu_unit *unit = slot->unit;
	const struct armpmu_shortcut *shortcut = &unit->shortcuts[slot->counter.index];
	u32 code = slot->counter.config.code;

	unit->nr_live++;
	slot->direct = shortcut;
	slot->awaits = NULL;
	slot->live = true;
	slot->wanted = true;
	slot->on = true;
	slot->settled = false;
	event->hw.state = 0;
	writel_relaxed(shortcut->start | (code << shortcut->code_shift & shortcut->code_mask),
		       shortcut->control);

	/* The end of a hold is what opens the gate. */
	if (unlikely(!unit->gate_open))
		armpmu_hold_batch(unit);
	armpmu_update_userpage(event);
}

static noinline int armpmu_direct_add_anew(struct perf_event *event, int flags)
{
	struct armpmu_unit *unit = to_armpmu_core(event->pmu)->unit;
	struct armpmu_slot *slot;
	int ret;

	if (!unit->shortcuts || unit->down || armpmu_in_group(event) || !(flags & PERF_EF_START))
		return armpmu_system_add(event, flags);

	ret = armpmu_add_anew(event, 0, unit);
	if (ret)
		return ret;

	slot = armpmu_state(event)->slot;
	if (slot->simple) {
		armpmu_prepare(slot);
		armpmu_direct_run(slot, event);
	} else {
		event->pmu->start(event, PERF_EF_RELOAD);
	}
	return 0;
}

/* When events rotate, one takes the counter that another has just left in the same bank. */
static __always_inline struct armpmu_slot *armpmu_inherit(struct armpmu_unit *unit,
							  struct perf_event *event)
{
	struct armpmu_state *state = armpmu_state(event);
	const struct armpmu_bank *bank = state->slot->bank;
	struct armpmu_slot *slot = &unit->slots[bank->first];
	struct armpmu_core *core = unit->core;

	if (!state->simple || bank->fixed)
		return NULL;

	for (unsigned int left = bank->count; left; left--, slot++) {
		if (!slot->awaits)
			continue;
		state->slot = slot;
		state->hint = slot->counter.index;
		event->hw.idx = slot->counter.index;
		slot->counter.config = state->config;
		if (core->ops.select)
			core->ops.select(&core->pmu, &slot->counter);
		return slot;
	}
	return NULL;
}

static int armpmu_direct_add(struct perf_event *event, int flags)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;
	struct armpmu_unit *unit;

	if (unlikely(!slot || armpmu_in_group(event) || !(flags & PERF_EF_START)))
		return armpmu_direct_add_anew(event, flags);
	unit = slot->unit;
	if (unlikely(!unit->shortcuts))
		return armpmu_system_add(event, flags);

	if (slot->awaits != state) {
		/* This is how a rotation ends. */
		if (unit->nr_live == unit->core->nr_slots)
			return -EAGAIN;
		slot = armpmu_inherit(unit, event);
		if (!slot)
			return armpmu_direct_add_anew(event, flags);
	}

	slot->event = event;
	unit->taken[slot->counter.index] = &state->config;
	armpmu_direct_run(slot, event);
	armpmu_keep_watch(slot);
	return 0;
}

static void armpmu_direct_del(struct perf_event *event, int flags)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;
	struct armpmu_unit *unit = slot->unit;

	if (unlikely(!slot->direct || armpmu_in_group(event))) {
		armpmu_system_del(event, flags);
		return;
	}

	writel_relaxed(slot->direct->stop, slot->direct->control);
	armpmu_direct_update(slot, event);
	armpmu_vacate(unit, slot);
	unit->nr_live--;
	slot->direct = NULL;
	slot->live = false;
	slot->wanted = false;
	slot->on = false;
	slot->settled = true;
	if (!slot->rewinds || slot->value <= U32_MAX / 2)
		slot->awaits = state;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	armpmu_update_userpage(event);
}

/* An interrupt on another CPU can only be acknowledged, so polling must be enough. */
static bool armpmu_can_go_direct(struct armpmu_core *core)
{
	const struct armpmu_desc *desc = &core->pmu.desc;

	if (!desc->regs || !(desc->flags & ARMPMU_NEVER_SUSPENDS) ||
	    (desc->flags & ARMPMU_ANY_CLEARS))
		return false;
	return desc->overflow == ARMPMU_SATURATES ||
	       (desc->overflow == ARMPMU_WRAPS && core->rewind == ARMPMU_REWIND_NEVER);
}

/* Offer the short way, if the PMU allows it. armpmu_adopt() takes it. */
int armpmu_init_direct(struct armpmu_core *core)
{
	struct armpmu_shortcut *shortcuts;
	struct pmu *pmu = &core->pmu.pmu;

	if (!armpmu_can_go_direct(core))
		return 0;

	shortcuts = devm_kcalloc(core->pmu.dev, core->nr_slots, sizeof(*shortcuts), GFP_KERNEL);
	if (!shortcuts)
		return -ENOMEM;

	armpmu_for_each_slot(slot, core->unit) {
		if (!armpmu_regs_shortcut(&core->pmu, &core->ops, &slot->counter,
					  &shortcuts[slot->counter.index])) {
			devm_kfree(core->pmu.dev, shortcuts);
			return 0;
		}
	}

	pmu->add = armpmu_direct_add;
	pmu->del = armpmu_direct_del;
	pmu->read = armpmu_direct_read;
	core->shortcuts = shortcuts;
	return 0;
}

/* On the owner, under the lock, before another CPU takes its place. */
void armpmu_leave_direct(struct armpmu_unit *unit)
{
	unit->shortcuts = NULL;
	armpmu_for_each_slot(slot, unit)
		slot->direct = NULL;
	armpmu_close_idle_gate(unit);
}
