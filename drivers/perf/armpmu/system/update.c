// SPDX-License-Identifier: GPL-2.0
/*
 * Read a system PMU's counters, and decide whether the new values can be believed. Firmware,
 * a power domain or another program can reset the block between any two accesses.
 */

#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "system.h"

/* The timestamp is not taken at the instant of the read, and the clock may be coarse. */
#define ARMPMU_CLOCK_SLACK_NS	(100 * NSEC_PER_USEC)

/* A tracepoint can call ->read() under the hrtimer base's lock, so this uses irq_work. */
void armpmu_system_poll_soon(struct armpmu_system *sys)
{
	if (READ_ONCE(sys->timer_ns) > ARMPMU_FAST_POLL_NS)
		irq_work_queue(&sys->timer_work);
}

/* Fetch and acknowledge the overflow flags, and return whether any was set. */
bool armpmu_system_take_overflow(struct armpmu_system *sys)
{
	struct armpmu_core *core = &sys->core;

	if (!core->ops.overflow || (core->pmu.desc.flags & ARMPMU_NO_IRQ) ||
	    !core->ops.overflow(&core->pmu))
		return false;
	sys->overflowed = true;
	return true;
}

/* Some global enables cannot be read back, so false is ignored until the op has returned true. */
bool armpmu_system_is_set_up(struct armpmu_system *sys)
{
	struct armpmu_core *core = &sys->core;

	if (!core->ops.is_set_up || !core->ops.is_set_up(&core->pmu, true))
		return !sys->can_check;
	sys->can_check = true;
	return true;
}

static bool armpmu_rate_allows(struct armpmu_system *sys, u64 delta, u64 elapsed_ns)
{
	u64 max_rate = sys->core.pmu.desc.max_rate;

	/* Only 64-bit counters may do without a max_rate. */
	if (!max_rate)
		return delta <= S64_MAX;
	/* Allow half as much again for bursts, which keeps a poll period under half a range. */
	elapsed_ns += elapsed_ns / 2 + ARMPMU_CLOCK_SLACK_NS;
	return delta <= mul_u64_u64_div_u64(elapsed_ns, max_rate, NSEC_PER_SEC);
}

/* On most buses, a block that has no power reads as all ones. */
bool armpmu_is_all_ones(const struct armpmu_slot *slot, u64 raw)
{
	return (raw == U32_MAX || raw == U64_MAX) && (raw & slot->mask) == slot->mask;
}

static bool armpmu_has_live_irq(struct armpmu_system *sys)
{
	return sys->irq_health != ARMPMU_IRQ_NONE && sys->irq_health != ARMPMU_IRQ_DEAD;
}

/* Whether counting took the counter from slot->value to @raw, rather than a reset or power loss. */
static bool armpmu_value_is_valid(struct armpmu_system *sys, struct armpmu_slot *slot, u64 raw,
				  u64 elapsed_ns)
{
	const struct armpmu_desc *desc = &sys->core.pmu.desc;
	u64 value = raw & slot->mask, delta = (value - slot->value) & slot->mask;

	/* All ones are an ordinary value only if ops.is_set_up has just returned true. */
	if (armpmu_is_all_ones(slot, raw) && !(sys->can_check && sys->state == ARMPMU_RUNNING))
		return (sys->can_check || armpmu_must_not_fill(desc)) &&
		       armpmu_rate_allows(sys, delta, elapsed_ns);

	/* A reset can leave any value. A paused block was last read only moments ago. */
	if (value >= slot->value)
		return sys->state != ARMPMU_PAUSED || armpmu_rate_allows(sys, delta, elapsed_ns);
	/* A chained pair decreases while a carry is on its way to the upper counter. */
	if (slot->counter.config.paired && slot->value - value <= BIT_ULL(slot->bank->width))
		return true;
	if (armpmu_must_not_fill(desc))
		return false;
	/* A counter can wrap in a window only if it is not cleared for each. */
	if (desc->overflow == ARMPMU_WINDOWED)
		return !(desc->flags & ARMPMU_ENABLE_CLEARS) &&
		       armpmu_rate_allows(sys, delta, elapsed_ns);
	if (armpmu_rate_allows(sys, delta, elapsed_ns))
		return true;
	/* A reset can leave any flag too, and in a pause ops.is_set_up has not ruled one out. */
	if (sys->state == ARMPMU_PAUSED)
		return false;

	/* max_rate may be too low. Without an interrupt, a flag may be from an earlier wrap. */
	if (!armpmu_has_live_irq(sys) || !(sys->overflowed || armpmu_system_take_overflow(sys)))
		return false;
	armpmu_system_poll_soon(sys);
	return true;
}

/* Whether the counter may have gone through its whole range unseen since it was last read. */
static bool armpmu_may_have_wrapped(struct armpmu_system *sys, struct armpmu_slot *slot, u64 delta,
				    u64 elapsed_ns)
{
	if (elapsed_ns >= armpmu_reading_of(sys, slot)->wrap_ns)
		return !slot->counter.config.paired;
	/* The poll allows for a quarter of the range. Only an interrupt covers a higher rate. */
	return delta > slot->mask / 4 && sys->core.pmu.desc.overflow != ARMPMU_SATURATES &&
	       !armpmu_has_live_irq(sys) && !armpmu_rate_allows(sys, delta, elapsed_ns);
}

/* Forget what the registers hold. Each event keeps its counter and its count. */
void armpmu_system_mark_lost(struct armpmu_system *sys)
{
	armpmu_for_each_slot(slot, sys)
		if (slot->state == ARMPMU_COUNTING)
			armpmu_set_state(slot, ARMPMU_RESERVED);
	sys->nr_counting = 0;
	sys->state = ARMPMU_LOST;
}

void armpmu_system_report_lost(struct armpmu_system *sys)
{
	armpmu_report(&sys->core, ARMPMU_LOST_SETTINGS);
	armpmu_system_mark_lost(sys);
}

/*
 * Read the counters, and add the deltas to their events. As with a seqcount, the block is checked
 * after the reads and before the values are used. If it has lost its state, report that, go to
 * ARMPMU_LOST and return false.
 */
bool armpmu_system_update(struct armpmu_system *sys, const struct armpmu_slot_list *list)
{
	struct armpmu_core *core = &sys->core;
	u64 now;

	lockdep_assert_held(&sys->lock);
	armpmu_assert(!sys->down);
	armpmu_for_each_listed(slot, list)
		armpmu_reading_of(sys, slot)->raw = core->ops.read(&core->pmu, &slot->counter);
	/* ops.is_set_up cannot tell a pause from a reset. */
	if (sys->state == ARMPMU_RUNNING && !armpmu_system_is_set_up(sys))
		goto lost;

	now = ktime_get_boot_fast_ns();
	armpmu_for_each_listed(slot, list) {
		struct armpmu_reading *reading = armpmu_reading_of(sys, slot);
		u64 elapsed_ns = max_t(s64, now - reading->time_ns, 0);
		u64 value = reading->raw & slot->mask;

		if (!armpmu_value_is_valid(sys, slot, reading->raw, elapsed_ns))
			goto lost;
		if (value == slot->mask && sys->reload == ARMPMU_RELOAD_ZERO) {
			sys->nr_filled += value != slot->value;
			armpmu_report(core, ARMPMU_FILLED_UP);
		}

		reading->time_ns = now;
		if (slot->state != ARMPMU_COUNTING) {
			slot->value = value;
			continue;
		}
		if (armpmu_may_have_wrapped(sys, slot, armpmu_add_delta(slot, value), elapsed_ns))
			armpmu_report(core, ARMPMU_READ_TOO_LATE);
	}
	return true;

lost:
	armpmu_system_report_lost(sys);
	return false;
}

/* The same for every counter that runs, including pacers. They are left in @sys->active. */
bool armpmu_system_update_all(struct armpmu_system *sys)
{
	sys->active.nr = 0;
	armpmu_for_each_slot(slot, sys)
		if (slot->state == ARMPMU_COUNTING || slot->bank->pacer)
			sys->active.slots[sys->active.nr++] = slot;
	return armpmu_system_update(sys, &sys->active);
}
