// SPDX-License-Identifier: GPL-2.0
/* Get to every counter of a system PMU before it has gone round: by polling, or by interrupt. */

#include <kunit/visibility.h>
#include <linux/device.h>

#include "counter.h"

#define ARMPMU_MIN_POLL_NS	(100 * NSEC_PER_USEC)
/* Where polling would have to be faster than this, a live interrupt does the work. */
#define ARMPMU_EASY_POLL_NS	(10 * NSEC_PER_MSEC)
/* A block that has lost its settings counts nothing until that is noticed. */
#define ARMPMU_CHECK_NS		NSEC_PER_SEC

int armpmu_system_plan(struct armpmu_system *sys)
{
	struct armpmu_core *core = &sys->core;
	const struct armpmu_desc *desc = &core->pmu.desc;
	const struct arm_pmu_ops *ops = &core->ops;
	unsigned int width = armpmu_narrowest(desc);
	bool stops_each = ops->stop || ops->commit;
	bool has_flags = ops->overflow && !(desc->flags & ARMPMU_NO_IRQ);
	bool can_reload = ops->write && (ops->enable || stops_each) &&
			  !(desc->flags & (ARMPMU_WRITES_ZERO | ARMPMU_ANY_CLEARS));
	u64 poll_ns = armpmu_poll_ns(desc, width);

	/* Events are missed during a reload, so polling comes first wherever it is easy. */
	if (armpmu_must_not_fill(desc))
		sys->reload = ARMPMU_RELOAD_ZERO;
	else if (core->pmu.has_irq && can_reload && poll_ns < ARMPMU_EASY_POLL_NS)
		sys->reload = ARMPMU_RELOAD_MIDDLE;
	else
		sys->reload = ARMPMU_RELOAD_NEVER;

	if (poll_ns < ARMPMU_MIN_POLL_NS && sys->reload != ARMPMU_RELOAD_MIDDLE)
		return armpmu_bad_desc(core,
				       "max_rate: %u-bit counters fill too fast to poll; they need \"interrupts\" and ops.write\n",
				       width);
	if (desc->window_ns && desc->window_ns < 2 * ARMPMU_MIN_POLL_NS)
		return armpmu_bad_desc(core, "window_ns: %llu is too short to poll\n",
				       desc->window_ns);
	if (desc->overflow == ARMPMU_WINDOWED && !desc->window_ns && !has_flags) {
		if (!core->pmu.has_irq)
			return armpmu_bad_desc(core,
					       "overflow: nothing tells when the window ends; it needs window_ns, \"interrupts\" or ops.overflow\n");
		dev_notice(core->pmu.dev, "without window_ns or ops.overflow, a dead interrupt would lose events unnoticed\n");
	}

	if (desc->window_ns)
		poll_ns = min(poll_ns, desc->window_ns / 2);
	if (ops->is_set_up)
		poll_ns = min_t(u64, poll_ns, ARMPMU_CHECK_NS);
	sys->poll_ns = width < 64 || desc->overflow != ARMPMU_WRAPS || ops->is_set_up ? poll_ns : 0;
	sys->irq_health = core->pmu.has_irq ? ARMPMU_IRQ_UNPROVEN : ARMPMU_IRQ_NONE;
	sys->pauses_to_start = (desc->flags & ARMPMU_ANY_CLEARS) ||
			       sys->reload == ARMPMU_RELOAD_MIDDLE ||
			       (!stops_each && (ops->select || sys->reload));
	return 0;
}

u64 armpmu_system_poll_ns(const struct armpmu_system *sys)
{
	if (sys->reload != ARMPMU_RELOAD_MIDDLE)
		return sys->poll_ns;
	if (READ_ONCE(sys->irq_health) == ARMPMU_IRQ_DEAD)
		return max_t(u64, sys->poll_ns, ARMPMU_MIN_POLL_NS);
	/* The poll only has to notice that the interrupt has died. */
	return ARMPMU_EASY_POLL_NS;
}

/* Arm the timer on this CPU, without the lock. Nothing cancels it: it lapses with no event. */
void armpmu_system_watch(struct armpmu_system *sys)
{
	if (sys->poll_ns && READ_ONCE(sys->nr_added))
		armpmu_start_timer(&sys->timer, armpmu_system_poll_ns(sys));
}

/*
 * The block may have been reset since it was last checked, so a fall is not always a wrap.
 * A paused block cannot be asked, but no 64-bit counter gains half its range. Once a reset
 * has shown, no counter is believed.
 */
noinline void armpmu_weigh_gain(struct armpmu_system *sys, struct armpmu_slot *slot, u64 now)
{
	bool impossible = slot->bank->width == 64 && now - slot->value > S64_MAX;

	if (sys->stale || impossible || armpmu_has_lost_settings(sys)) {
		armpmu_system_note_loss(sys);
		slot->value = now;
	} else {
		armpmu_add_gain(slot, now);
	}
}

static void armpmu_collect(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	if (slot->state == ARMPMU_COUNTING)
		armpmu_system_update(sys, slot);
	else if (slot->bank->pacer)
		slot->value = armpmu_system_value(sys, slot);
}

void armpmu_expect_zeroes(struct armpmu_system *sys)
{
	armpmu_for_each_slot(slot, sys) {
		if (slot->state == ARMPMU_COUNTING)
			armpmu_collect(sys, slot);
		slot->value = 0;
	}
}

static bool armpmu_needs_reload(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	bool upper_half = slot->value > slot->mask / 2;

	if (sys->reload == ARMPMU_RELOAD_MIDDLE)
		return !upper_half && slot->mask != U64_MAX;
	return sys->reload == ARMPMU_RELOAD_ZERO && upper_half;
}

void armpmu_system_filled_up(struct armpmu_system *sys)
{
	sys->lost++;
	armpmu_report(&sys->core, ARMPMU_FILLED_UP);
}

static bool armpmu_in_motion(const struct armpmu_slot *slot)
{
	return slot->state == ARMPMU_COUNTING || slot->bank->pacer;
}

/* A block that has no gate pauses by stopping each counter. */
static void armpmu_switch_all(struct armpmu_system *sys, bool on)
{
	armpmu_for_each_slot(slot, sys) {
		if (slot->state == ARMPMU_COUNTING && on)
			armpmu_switch_on(sys, slot);
		else if (slot->state == ARMPMU_COUNTING)
			armpmu_switch_off(sys, slot);
	}
}

/* Collect every count, and reload the counters that need it. With @restart, pause in any case. */
static void armpmu_service(struct armpmu_system *sys, bool restart)
{
	bool reload_all = restart && sys->reload == ARMPMU_RELOAD_ZERO;
	bool running = sys->block == ARMPMU_RUNNING;

	armpmu_for_each_slot(slot, sys) {
		armpmu_collect(sys, slot);
		restart |= armpmu_in_motion(slot) && armpmu_needs_reload(sys, slot);
	}
	if (!restart)
		return;

	/* All pause together, so that the members of a group miss the same events. */
	armpmu_pause(sys);
	if (!sys->core.ops.enable)
		armpmu_switch_all(sys, false);
	armpmu_for_each_slot(slot, sys) {
		armpmu_collect(sys, slot);
		if (armpmu_in_motion(slot) && (reload_all || armpmu_needs_reload(sys, slot)))
			armpmu_reload(sys, slot);
	}
	if (!sys->core.ops.enable)
		armpmu_switch_all(sys, true);

	/* If the owner has paused the block for a group, it is the owner that goes on. */
	if (running)
		armpmu_system_settle(sys);

	/* Counters this narrow are reloaded so often that the pauses show in the count. */
	if (sys->reload == ARMPMU_RELOAD_MIDDLE && !sys->reloaded) {
		sys->reloaded = true;
		armpmu_report(&sys->core, ARMPMU_PAUSES_TO_RELOAD);
	} else if (sys->reload == ARMPMU_RELOAD_MIDDLE) {
		atomic_inc(&sys->core.losses);
	}
}

/* @restart says to pause the block and start it afresh, whether or not it has overflowed. */
static void armpmu_serve(struct armpmu_system *sys, bool overflowed, bool restart)
{
	enum armpmu_overflow mode = sys->core.pmu.desc.overflow;
	bool jammed = overflowed && mode == ARMPMU_STOPS_ALL;
	unsigned long lost = sys->lost;

	armpmu_service(sys, restart || jammed || mode == ARMPMU_WINDOWED);
	/* Not every block shows which counter it was that filled up. */
	if (jammed && sys->lost == lost)
		armpmu_system_filled_up(sys);
}

static void armpmu_poll(struct armpmu_system *sys)
{
	struct armpmu_core *core = &sys->core;
	const struct armpmu_desc *desc = &core->pmu.desc;
	bool overflowed;

	/* perf holds a PMU only with interrupts off, unless it has lost count. */
	if (sys->block == ARMPMU_PAUSED && smp_processor_id() == READ_ONCE(sys->owner)) {
		armpmu_report(core, ARMPMU_LEFT_DISABLED);
		armpmu_system_settle(sys);
	}

	armpmu_system_check(sys);
	if (sys->block != ARMPMU_PAUSED && sys->nr_counting < sys->nr_added)
		armpmu_system_start_all(sys);
	if (sys->block == ARMPMU_UNUSED)
		return;

	overflowed = core->ops.overflow && !(desc->flags & ARMPMU_NO_IRQ) &&
		     core->ops.overflow(&core->pmu);
	if (overflowed && desc->overflow == ARMPMU_WRAPS)
		armpmu_irq_was_late(core, &sys->irq_health);
	if (overflowed && desc->overflow == ARMPMU_WINDOWED)
		armpmu_report(core, ARMPMU_WINDOW_ENDED);
	armpmu_serve(sys, overflowed, desc->flags & ARMPMU_ZERO_EACH_POLL);
}

enum hrtimer_restart armpmu_system_poll(struct hrtimer *timer)
{
	struct armpmu_system *sys = container_of(timer, struct armpmu_system, timer);

	scoped_guard(armpmu_system, sys) {
		if (!sys->down && armpmu_system_reaches(sys, smp_processor_id()))
			armpmu_poll(sys);
	}
	armpmu_system_watch(sys);
	return HRTIMER_NORESTART;
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_system_poll);

irqreturn_t armpmu_system_irq(int irq, void *data)
{
	struct armpmu_system *sys = data;
	struct armpmu_core *core = &sys->core;

	guard(armpmu_system)(sys);
	/* Another user of a shared line may have moved it to a CPU that cannot reach the block. */
	if (sys->down || !armpmu_system_reaches(sys, smp_processor_id()))
		return IRQ_NONE;

	armpmu_system_check(sys);
	if (sys->reset == ARMPMU_RESET_DONE && core->ops.overflow &&
	    !core->ops.overflow(&core->pmu))
		return IRQ_NONE;

	/* A block that came up running would go on interrupting. */
	if (sys->block == ARMPMU_UNUSED) {
		armpmu_system_quiet(sys);
		return IRQ_NONE;
	}

	sys->irq_health = ARMPMU_IRQ_WORKING;
	armpmu_serve(sys, true, false);
	return IRQ_HANDLED;
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_system_irq);
