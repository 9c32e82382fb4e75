// SPDX-License-Identifier: GPL-2.0
/* A set of counters and the shadows of its registers. counter.h has the rules. */

#include "counter.h"

void armpmu_update(struct armpmu_slot *slot)
{
	__armpmu_update(slot->unit, slot, false);
}

void armpmu_collect_all(struct armpmu_unit *unit)
{
	armpmu_for_each_slot(slot, unit) {
		if (slot->live)
			armpmu_update(slot);
		slot->value = 0;
	}
}

void armpmu_write(struct armpmu_slot *slot, u64 value)
{
	struct armpmu_core *core = slot->unit->core;

	armpmu_before(slot->unit, ARMPMU_WRITE_CLEARS);
	core->ops.write(&core->pmu, &slot->counter, value);
	slot->value = value & slot->mask;
	slot->residue = false;
	slot->awaits = NULL;
}

void armpmu_rewind(struct armpmu_slot *slot)
{
	armpmu_write(slot, slot->unit->core->rewind == ARMPMU_REWIND_TO_ZERO ?
			   0 : -(slot->mask / 2));
}

/* Stop a counter at once. If it is wanted, the end of the hold starts it again. */
void armpmu_halt(struct armpmu_slot *slot)
{
	struct armpmu_core *core = slot->unit->core;

	if (!slot->on)
		return;
	if (core->ops.commit)
		core->ops.commit(&core->pmu, 0, slot->bits);
	else if (core->ops.stop)
		core->ops.stop(&core->pmu, &slot->counter);
	slot->on = false;
	armpmu_stage(slot->unit, slot);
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
			on |= slot->bits;
		else
			off |= slot->bits;
	}

	if (on)
		armpmu_before(unit, ARMPMU_START_CLEARS);
	if (on | off)
		unit->core->ops.commit(&unit->core->pmu, on, off);
}

/* Stops go first: they may give up what the counters share. */
static noinline void armpmu_commit_singly(struct armpmu_unit *unit)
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

/* Carry out what is staged, and open the gate. */
void armpmu_commit(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;

	if (core->ops.commit)
		armpmu_commit_masks(unit);
	else if (unit->staged)
		armpmu_commit_singly(unit);
	unit->staged = NULL;

	if (core->ops.enable) {
		armpmu_before(unit, ARMPMU_ENABLE_CLEARS);
		core->ops.enable(&core->pmu, true);
		unit->gate_open = true;
	}
}

/* Work out what follows from the width of the counter and of its event. */
static void armpmu_shape(struct armpmu_slot *slot)
{
	const struct armpmu_counter *counter = &slot->counter;
	enum armpmu_rewind rewind = slot->unit->core->rewind;
	bool paired = counter->config.paired;
	unsigned int width = counter->config.user_width ?: min(counter->width << paired, 64);

	slot->mask = GENMASK_ULL(width - 1, 0);
	slot->bits = (paired ? 3ULL : 1ULL) << counter->index % 64;
	slot->rewinds = rewind == ARMPMU_REWIND_TO_ZERO ||
			(rewind == ARMPMU_REWIND_TO_MIDDLE && width < 64);
}

void armpmu_forget(struct armpmu_slot *slot)
{
	slot->awaits = NULL;
	slot->selected = false;
	slot->settled = false;
	slot->residue = true;
	slot->counter.config.paired = false;
	slot->counter.config.user_width = 0;
	armpmu_shape(slot);
}

static void armpmu_select(struct armpmu_slot *slot, const struct armpmu_config *config)
{
	struct armpmu_core *core = slot->unit->core;
	bool paired = armpmu_pairs_at(config, slot->counter.width);

	/* ops.stop is owed the event that ops.start got. An enable bit can simply stay set. */
	if (!core->ops.commit || paired)
		armpmu_halt(slot);
	if (paired) {
		armpmu_halt(slot + 1);
		armpmu_forget(slot + 1);
		slot->residue = true;
	}
	/* Which register a system backend reads may depend on the event. */
	if (paired || !(armpmu_is_cpu(core) || slot->unit->shortcuts))
		slot->settled = false;

	slot->counter.config = *config;
	slot->counter.config.paired = paired;
	/* Such events are forgotten as they leave, so any other finds the usual shape. */
	if (paired || config->user_width)
		armpmu_shape(slot);
	slot->selected = true;
	if (core->ops.select)
		core->ops.select(&core->pmu, &slot->counter);
}

static __always_inline void __armpmu_prepare(struct armpmu_slot *slot, struct armpmu_state *state)
{
	struct armpmu_core *core = slot->unit->core;

	if (state->unusual || !armpmu_holds_config(slot, &state->config))
		armpmu_select(slot, &state->config);

	if (IS_ENABLED(CONFIG_ARMPMU_CPU) && (state->samples || state->config.user_width))
		armpmu_load_period(slot);
	else if (slot->settled ? armpmu_needs_rewind(slot) : slot->rewinds)
		armpmu_rewind(slot);
	else if (!slot->settled)
		slot->value = core->ops.read(&core->pmu, &slot->counter) & slot->mask;
}

/* Make a still counter ready for its event, with as few accesses as the shadows allow. */
void armpmu_prepare(struct armpmu_slot *slot)
{
	__armpmu_prepare(slot, armpmu_state(slot->event));
}

void armpmu_launch(struct armpmu_slot *slot)
{
	struct armpmu_state *state = armpmu_state(slot->event);

	__armpmu_prepare(slot, state);
	armpmu_run(slot->unit, slot, state);
	armpmu_update_userpage(slot->event);
}

void armpmu_park(struct armpmu_slot *slot)
{
	slot->direct = NULL;
	__armpmu_park(slot->unit, slot, armpmu_state(slot->event), false);
}

/* A hold leaves the gate closed if nothing counts. */
void armpmu_close_idle_gate(struct armpmu_unit *unit)
{
	if (unit->gate_open && !unit->nr_live) {
		armpmu_hold(unit);
		armpmu_release(unit);
	}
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
				armpmu_park(slot);
			slot->awaits = NULL;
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

		if (slot->pacer)
			armpmu_rewind(slot);
		if (event && armpmu_state(event)->slot == slot && !event->hw.state)
			armpmu_launch(slot);
	}
	armpmu_release(unit);
}
