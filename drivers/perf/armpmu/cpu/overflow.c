// SPDX-License-Identifier: GPL-2.0
/* Handle a CPU's overflows, and poll for them where the interrupt cannot be trusted. */

#include <kunit/visibility.h>
#include <linux/sched/task_stack.h>

#include <asm/irq_regs.h>

#include "counter.h"

/* Update the event, reload its counter, and deliver its samples. */
static void armpmu_handle_counter(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	struct perf_event *event = slot->event;
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);
	struct pt_regs *regs = get_irq_regs();
	struct perf_sample_data sample;

	/* A deferred sample is taken in the kernel. With exclude_kernel, use the task's PC. */
	if (own->pending_samples && event->attr.exclude_kernel && !(current->flags & PF_KTHREAD))
		regs = task_pt_regs(current);

	armpmu_cpu_update(cpu, own);
	if (own->samples)
		armpmu_cpu_end_period(event);
	if (own->samples || slot->value <= slot->mask / 2)
		armpmu_cpu_load(cpu, slot);
	if (own->config.user_width)
		armpmu_update_userpage(event);

	/* Clear busy, because perf may read the event's group, and KVM stops and starts it. */
	while (own->pending_samples && slot->state == ARMPMU_COUNTING) {
		own->pending_samples--;
		perf_sample_data_init(&sample, 0, own->pending_period);
		armpmu_set_busy(cpu, false);
		if (perf_event_overflow(event, &sample, regs))
			event->pmu->stop(event, 0);
		armpmu_set_busy(cpu, true);
	}
}

/* The interrupt, the poll and the irq_work call this with the flags that they have taken. */
void armpmu_cpu_handle_overflow(struct armpmu_cpu *cpu, unsigned long overflowed)
{
	unsigned long counting = armpmu_counting(cpu);

	armpmu_cpu_check_tick(cpu);

	/* Stop all counters, so that a group's members miss the same events. One alone may run. */
	if (counting == overflowed && !(counting & (counting - 1)) &&
	    armpmu_pmu_of(cpu)->desc.reloads_running)
		cpu->disable_count++;
	else
		armpmu_cpu_disable(cpu);

	cpu->overflowed = overflowed;
	for (overflowed &= counting; overflowed; overflowed &= overflowed - 1) {
		struct armpmu_slot *slot = &cpu->slots[__ffs(overflowed)];

		if (slot->state == ARMPMU_CHAINED)
			slot--;
		if (slot->state == ARMPMU_COUNTING)
			armpmu_handle_counter(cpu, slot);
	}
	cpu->overflowed = 0;
	armpmu_cpu_enable(cpu);
}

/* Start the poll timer if an event needs it. Nothing cancels it: it just is not started again. */
void armpmu_cpu_arm_poll(struct armpmu_cpu *cpu)
{
	if (armpmu_trusts_irq(cpu) || hrtimer_is_queued(&cpu->timer))
		return;

	/* Without its interrupt a 64-bit counter loses no count, but it does lose samples. */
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
	if (armpmu_counting(cpu) && !cpu->disable_count && !armpmu_trusts_irq(cpu) &&
	    armpmu_cpu_verify(cpu)) {
		overflowed = core->ops.overflow(&core->pmu);
		if (overflowed) {
			armpmu_irq_was_late(core, &cpu->irq_health);
			armpmu_cpu_handle_overflow(cpu, overflowed);
		}
	}
	armpmu_cpu_arm_poll(cpu);
	return HRTIMER_NORESTART;
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_cpu_poll);
