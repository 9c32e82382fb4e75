// SPDX-License-Identifier: GPL-2.0
/* Get to every counter before it has gone round: by interrupt, or by polling. */

#include <kunit/visibility.h>
#include <linux/device.h>
#include <linux/math64.h>

#include "compat.h"
#include "counter.h"

#define ARMPMU_POLLS_PER_RANGE	4
#define ARMPMU_MIN_POLL_NS	(100 * NSEC_PER_USEC)
/* Where polling would have to be faster than this, a live interrupt does the work. */
#define ARMPMU_EASY_POLL_NS	(10 * NSEC_PER_MSEC)
#define ARMPMU_MAX_POLL_SECONDS	60

static u64 armpmu_safe_poll_ns(const struct armpmu_desc *desc, unsigned int width)
{
	u64 step = GENMASK_ULL(width - 1, 0) / ARMPMU_POLLS_PER_RANGE;

	if (!desc->max_rate || div64_u64(step, desc->max_rate) >= ARMPMU_MAX_POLL_SECONDS)
		return (u64)ARMPMU_MAX_POLL_SECONDS * NSEC_PER_SEC;
	return mul_u64_u64_div_u64(step, NSEC_PER_SEC, desc->max_rate);
}

int armpmu_plan_overflow(struct armpmu_core *core)
{
	const struct armpmu_desc *desc = &core->pmu.desc;
	const struct arm_pmu_ops *ops = &core->ops;
	/* A task that reads its counter directly may use only 32 bits of it. */
	unsigned int width = armpmu_is_cpu(core) ? 32 : armpmu_narrowest(desc);
	bool can_reload = ops->write && !(desc->flags & (ARMPMU_WRITES_ZERO | ARMPMU_ANY_CLEARS)) &&
			  (ops->enable || ops->stop || ops->commit);

	core->poll_ns = armpmu_safe_poll_ns(desc, width);

	/* A system PMU misses events while it is rewound, so there polling comes first. */
	if (desc->overflow == ARMPMU_SATURATES || desc->overflow == ARMPMU_STOPS_ALL)
		core->rewind = ARMPMU_REWIND_TO_ZERO;
	else if (core->pmu.has_irq && can_reload &&
		 (armpmu_is_cpu(core) || core->poll_ns < ARMPMU_EASY_POLL_NS))
		core->rewind = ARMPMU_REWIND_TO_MIDDLE;
	else
		core->rewind = ARMPMU_REWIND_NEVER;

	if (desc->overflow == ARMPMU_WINDOWED && !core->pmu.has_irq &&
	    (!ops->overflow || (desc->flags & ARMPMU_NO_IRQ)))
		return dev_err_probe(core->pmu.dev, -EINVAL,
				     "overflow: nothing tells when the window ends; it needs \"interrupts\" or ops.overflow\n");
	if (core->poll_ns < ARMPMU_MIN_POLL_NS && core->rewind != ARMPMU_REWIND_TO_MIDDLE)
		return dev_err_probe(core->pmu.dev, -EINVAL,
				     "max_rate: %u-bit counters fill too fast to poll; they need \"interrupts\" and ops.write\n",
				     width);
	return 0;
}

u64 armpmu_poll_period(const struct armpmu_unit *unit)
{
	bool backstop = unit->core->rewind == ARMPMU_REWIND_TO_MIDDLE && !unit->irq_dead;

	return max_t(u64, unit->core->poll_ns, backstop ? ARMPMU_EASY_POLL_NS : ARMPMU_MIN_POLL_NS);
}

static void armpmu_report_loss(struct irq_work *work)
{
	struct arm_pmu *pmu = &container_of(work, struct armpmu_unit, work)->core->pmu;

	dev_warn_ratelimited(pmu->dev, "%s: a counter filled up, and events were lost\n",
			     pmu->pmu.name);
}

/* A counter has reached its end, which is a loss unless it wraps. */
void armpmu_note_full(struct armpmu_unit *unit)
{
	if (unit->core->rewind != ARMPMU_REWIND_TO_ZERO)
		return;
	unit->lost++;
	/* The log line has to wait: perf may hold the scheduler's lock. */
	irq_work_queue(&unit->work);
}

static void armpmu_system_service(struct armpmu_unit *unit, bool overflowed)
{
	struct armpmu_core *core = unit->core;
	bool jammed = overflowed && core->pmu.desc.overflow == ARMPMU_STOPS_ALL;
	bool restart = jammed || (overflowed && core->pmu.desc.overflow == ARMPMU_WINDOWED);
	unsigned long lost = unit->lost;

	armpmu_for_each_slot(slot, unit) {
		if (slot->live || slot->pacer) {
			armpmu_update(slot);
			restart |= armpmu_needs_rewind(slot);
		}
	}
	if (jammed && unit->lost == lost)
		armpmu_note_full(unit);

	if (restart) {
		/* All pause together, so that the members of a group miss the same events. */
		armpmu_hold(unit);
		if (!core->ops.enable) {
			armpmu_for_each_slot(slot, unit)
				armpmu_halt(slot);
		}
		armpmu_for_each_slot(slot, unit) {
			if (!slot->live && !slot->pacer)
				continue;
			armpmu_update(slot);
			if (jammed || armpmu_needs_rewind(slot))
				armpmu_rewind(slot);
		}
		armpmu_release(unit);
	}
}

void armpmu_heard_irq(struct armpmu_unit *unit)
{
	unit->irq_heard = true;
	unit->irq_dead = false;
	unit->wrapped = false;
	unit->overdue = false;
}

irqreturn_t armpmu_system_irq(int irq, void *data)
{
	struct armpmu_core *core = data;
	struct armpmu_unit *unit = core->unit;

	/* Another user of a shared line may have moved it. */
	if ((core->pmu.desc.flags & ARMPMU_STRICT_CPUS) &&
	    !cpumask_test_cpu(smp_processor_id(), &core->pmu.supported_cpus))
		return IRQ_NONE;

	guard(raw_spinlock)(&unit->lock);
	if (unit->down || (core->ops.overflow && !core->ops.overflow(&core->pmu)))
		return IRQ_NONE;

	/* The owner may be at work without the lock. Its next poll is soon enough. */
	if (!unit->shortcuts || smp_processor_id() == READ_ONCE(core->owner))
		armpmu_system_service(unit, true);
	armpmu_heard_irq(unit);
	return IRQ_HANDLED;
}

/*
 * The overflow flags, if it is up to the poll to fetch them. It leaves those of
 * a wrapping counter to the interrupt for one whole period, and only if they are
 * still there then is the line dead.
 */
static u64 armpmu_poll_flags(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;
	struct arm_pmu *pmu = &core->pmu;
	bool trusted = pmu->has_irq && !unit->irq_dead && pmu->desc.overflow == ARMPMU_WRAPS;
	/* A closed gate masks the interrupt. */
	bool overdue = unit->overdue && unit->nr_live;
	u64 flags;

	if (!core->ops.overflow || (pmu->desc.flags & ARMPMU_NO_IRQ) || (trusted && !overdue))
		return 0;

	flags = core->ops.overflow(pmu);
	unit->wrapped = false;
	if (trusted && flags) {
		unit->irq_dead = true;
		if (!atomic_xchg(&core->said_dead, 1))
			dev_warn(pmu->dev, "%s: the overflow interrupt is dead; polling instead\n",
				 pmu->pmu.name);
	}
	return flags;
}

static void armpmu_poll(struct armpmu_unit *unit)
{
	u64 flags;

	if (unit->down)
		return;

	if (armpmu_is_cpu(unit->core)) {
		unit->busy = true;
		barrier();
		flags = armpmu_poll_flags(unit);
		armpmu_for_each_slot(slot, unit)
			if (slot->live)
				armpmu_update(slot);
		barrier();
		unit->busy = false;
		if (flags)
			armpmu_cpu_service(unit, flags);
	} else {
		armpmu_system_service(unit, armpmu_poll_flags(unit));
	}
	unit->overdue = unit->wrapped;
}

static bool armpmu_needs_watching(struct armpmu_unit *unit)
{
	armpmu_for_each_slot(slot, unit)
		if (slot->event && slot->needs_watching)
			return true;
	return false;
}

/* Nothing cancels the timer when an event leaves. It lapses here. */
static enum hrtimer_restart armpmu_timer(struct hrtimer *timer)
{
	struct armpmu_unit *unit = container_of(timer, struct armpmu_unit, timer);

	if (armpmu_is_cpu(unit->core) && armpmu_cpu_trusts_irq(unit))
		return HRTIMER_NORESTART;

	guard(raw_spinlock)(&unit->lock);
	armpmu_poll(unit);
	unit->watched = armpmu_needs_watching(unit);
	if (!unit->watched) {
		if (unit->shortcuts)
			armpmu_close_idle_gate(unit);
		return HRTIMER_NORESTART;
	}

	hrtimer_forward_now(timer, ns_to_ktime(armpmu_poll_period(unit)));
	return HRTIMER_RESTART;
}

void armpmu_init_overflow(struct armpmu_unit *unit)
{
	hrtimer_setup(&unit->timer, armpmu_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	unit->work = IRQ_WORK_INIT_HARD(armpmu_report_loss);
}

/* Arm the timer on this CPU. Not from an NMI. */
void armpmu_watch(struct armpmu_unit *unit)
{
	unit->watched = true;
	hrtimer_start(&unit->timer, ns_to_ktime(armpmu_poll_period(unit)),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

/* The timer has been cancelled or has lapsed, and may be needed after all. */
void armpmu_rewatch(struct armpmu_unit *unit)
{
	armpmu_poll(unit);
	unit->watched = false;
	if (armpmu_needs_watching(unit))
		armpmu_watch(unit);
}

#if IS_ENABLED(CONFIG_KUNIT)
/* What a system PMU's timer does, on this CPU. */
void armpmu_poll_now(struct arm_pmu *pmu)
{
	struct armpmu_unit *unit = to_armpmu_core(&pmu->pmu)->unit;

	guard(raw_spinlock_irqsave)(&unit->lock);
	armpmu_poll(unit);
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_poll_now);

/* What its interrupt does. */
irqreturn_t armpmu_interrupt_now(struct arm_pmu *pmu)
{
	guard(irqsave)();
	return armpmu_system_irq(0, to_armpmu_core(&pmu->pmu));
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_interrupt_now);
#endif
