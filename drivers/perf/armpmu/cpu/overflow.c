// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling periods, and the service of a CPU's overflows.
 *
 * Whether a period has ended is a matter of the event's count, never of the
 * overflow flag, which an earlier user of the counter may have left.
 */

#include <kunit/visibility.h>
#include <linux/sched/task_stack.h>

#include <asm/irq_regs.h>

#include "cpu.h"

static void armpmu_next_period(struct hw_perf_event *hw, s64 overshoot)
{
	/* KVM sets the period of a live event to anything, and means 2^64 by zero. */
	s64 period = (s64)hw->sample_period > 0 ? hw->sample_period : S64_MAX;

	hw->last_period = hw->sample_period;
	local64_set(&hw->period_left, overshoot < period ? period - overshoot : period);
}

/* A sampling event is about to start. */
void armpmu_begin_period(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	struct armpmu_cpu_event *own = armpmu_cpu_event(slot->event);
	struct hw_perf_event *hw = &slot->event->hw;

	/* perf asks for a fresh period by zeroing what is left. Nothing of the old one is due. */
	if (local64_read(&hw->period_left) <= 0) {
		own->samples_owed = 0;
		armpmu_next_period(hw, 0);
	}

	/* A rare event may not overflow again for a long time, so its samples do not wait. */
	if (own->samples_owed) {
		atomic64_or(slot->bits, &cpu->deferred);
		irq_work_queue(&cpu->work);
	}
}

/* If the period has run out, owe a sample. Only an interrupt is free of locks to deliver it. */
void armpmu_end_period(struct perf_event *event)
{
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);
	s64 left = local64_read(&event->hw.period_left);

	if (left > 0)
		return;
	own->samples_owed++;
	own->owed_period = event->hw.last_period ?: 1;
	armpmu_next_period(&event->hw, -left);
}

static void armpmu_serve(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	struct perf_event *event = slot->event;
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);
	struct pt_regs *regs = get_irq_regs();
	struct perf_sample_data sample;

	/* An owed sample is taken in the kernel. An event that excludes that gets the task's PC. */
	if (own->samples_owed && event->attr.exclude_kernel && !(current->flags & PF_KTHREAD))
		regs = task_pt_regs(current);

	armpmu_cpu_collect(cpu, slot, true);
	if (own->samples)
		armpmu_end_period(event);
	if (own->samples || slot->value <= slot->mask / 2)
		armpmu_cpu_load(cpu, slot);
	if (own->config.user_width)
		armpmu_update_userpage(event);

	/* perf may now read the event's group, and KVM stops and starts the event. */
	while (own->samples_owed && slot->state == ARMPMU_COUNTING) {
		own->samples_owed--;
		perf_sample_data_init(&sample, 0, own->owed_period);
		armpmu_set_busy(cpu, false);
		if (perf_event_overflow(event, &sample, regs))
			event->pmu->stop(event, 0);
		armpmu_set_busy(cpu, true);
	}
}

/* Call this from an interrupt, with the CPU marked busy. */
void armpmu_cpu_service(struct armpmu_cpu *cpu, u64 overflowed)
{
	u64 counting = armpmu_counting(cpu);

	/* The closed gate makes a group's members miss the same events. One alone needs none. */
	cpu->holds++;
	if (counting != overflowed || (counting & (counting - 1)) ||
	    !armpmu_pmu_of(cpu)->desc.reloads_running)
		armpmu_close_gate(cpu);

	for (overflowed &= counting; overflowed; overflowed &= overflowed - 1) {
		struct armpmu_slot *slot = &cpu->slots[__ffs64(overflowed)];

		if (slot->state == ARMPMU_CHAINED)
			slot--;
		if (slot->state == ARMPMU_COUNTING)
			armpmu_serve(cpu, slot);
	}
	armpmu_release(cpu);
}

/* Arm the backstop, unless the interrupt is trusted. Nothing cancels it: it lapses by itself. */
void armpmu_cpu_watch(struct armpmu_cpu *cpu)
{
	if (armpmu_trusts_irq(cpu) || hrtimer_is_queued(&cpu->timer))
		return;

	/* A dead line costs a 64-bit counter no count, but it does cost samples. */
	armpmu_for_each_slot(slot, cpu) {
		if (slot->event &&
		    (slot->mask != U64_MAX || armpmu_cpu_event(slot->event)->samples)) {
			armpmu_start_timer(&cpu->timer, armpmu_pmu_of(cpu)->poll_ns);
			return;
		}
	}
}

enum hrtimer_restart armpmu_cpu_poll(struct hrtimer *timer)
{
	struct armpmu_cpu *cpu = container_of(timer, struct armpmu_cpu, timer);
	struct armpmu_core *core = cpu->core;
	u64 overflowed;

	guard(armpmu_busy)(cpu);
	/* A closed gate masks the interrupt, so a flag behind it says nothing of the line. */
	if (cpu->gate_open && !armpmu_trusts_irq(cpu) && armpmu_cpu_check(cpu)) {
		overflowed = core->ops.overflow(&core->pmu);
		if (overflowed) {
			armpmu_irq_was_late(core, &cpu->irq_health);
			armpmu_cpu_service(cpu, overflowed);
		}
	}
	armpmu_cpu_watch(cpu);
	return HRTIMER_NORESTART;
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_cpu_poll);

/* Do what could not be done in an NMI, or under perf's locks. */
void armpmu_cpu_work(struct irq_work *work)
{
	struct armpmu_cpu *cpu = container_of(work, struct armpmu_cpu, work);
	u64 deferred = atomic64_xchg(&cpu->deferred, 0);

	armpmu_give_up_stuck_irq(cpu);

	guard(armpmu_busy)(cpu);
	/* perf holds a PMU only with interrupts off, unless it has lost count. */
	if (cpu->holds > !!cpu->down)
		armpmu_report(cpu->core, ARMPMU_LEFT_DISABLED);

	if (READ_ONCE(cpu->stale)) {
		armpmu_hold(cpu);
		armpmu_cpu_refresh(cpu);
		armpmu_sync_user_access(cpu);
		armpmu_release(cpu);
	}
	if (deferred)
		armpmu_cpu_service(cpu, deferred);
	armpmu_cpu_watch(cpu);
}
