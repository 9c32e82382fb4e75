// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling periods, and the service of a CPU PMU's overflow.
 *
 * Whether a period has ended is a matter of the event's count, never of the
 * overflow flag, which an earlier user of the counter may have left.
 */

#include <asm/irq_regs.h>

#include "cpu.h"

static void armpmu_begin_period(struct hw_perf_event *hw, s64 overshoot)
{
	/* KVM sets the period of a live event to anything, and means 2^64 by zero. */
	s64 period = (s64)hw->sample_period > 0 ? hw->sample_period : S64_MAX;

	hw->last_period = hw->sample_period;
	local64_set(&hw->period_left, overshoot < period ? period - overshoot : period);
}

/* If the period has run out, owe a sample. Only an overflow may deliver it. */
void armpmu_end_period(struct perf_event *event)
{
	s64 left = local64_read(&event->hw.period_left);

	if (left > 0)
		return;
	armpmu_state(event)->period_due = event->hw.last_period ?: 1;
	armpmu_begin_period(&event->hw, -left);
}

/* Set a counter so that it overflows when its event next needs service. */
void armpmu_load_period(struct armpmu_slot *slot)
{
	struct perf_event *event = slot->event;
	struct armpmu_state *state = armpmu_state(event);
	u64 distance = slot->mask / 2;

	if (state->samples) {
		/* perf asks for a fresh period by zeroing what is left. */
		if (local64_read(&event->hw.period_left) <= 0)
			armpmu_begin_period(&event->hw, 0);
		distance = state->period_due ? 1 :
			   min_t(u64, distance, local64_read(&event->hw.period_left));
	}

	/* All the upper bits are set, so a wider counter overflows at the same count. */
	armpmu_write(slot, -distance);
	if (state->config.user_width)
		local64_set(&event->hw.prev_count, -distance);
}

static void armpmu_serve_event(struct perf_event *event)
{
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_slot *slot = state->slot;
	struct perf_sample_data sample;
	u64 period;

	if (!slot->live)
		return;
	armpmu_update(slot);

	if (!state->samples && !state->config.user_width) {
		if (armpmu_needs_rewind(slot))
			armpmu_rewind(slot);
		return;
	}

	if (state->samples)
		armpmu_end_period(event);
	period = state->period_due;
	state->period_due = 0;
	armpmu_load_period(slot);
	if (READ_ONCE(event->rb) && state->config.user_width)
		perf_event_update_userpage(event);
	if (!period)
		return;

	perf_sample_data_init(&sample, 0, period);
	if (perf_event_overflow(event, &sample, get_irq_regs()))
		event->pmu->stop(event, 0);
}

void armpmu_cpu_service(struct armpmu_unit *unit, u64 overflowed)
{
	/* Behind the closed gate, a group's members all miss the same events. */
	bool pause = unit->nr_live > 1 || !unit->core->cpu->reloads_running;

	if (pause)
		armpmu_hold(unit);
	for (; overflowed; overflowed &= overflowed - 1) {
		struct perf_event *event = unit->slots[__ffs64(overflowed)].event;

		if (event)
			armpmu_serve_event(event);
	}
	if (pause)
		armpmu_release(unit);
}
