/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps on one CPU's counters. All need cpu->busy to be set. Those of a task
 * switch are inline here, and the rest are in counter.c.
 *
 * Counters are started and stopped between armpmu_cpu_disable(), which clears all
 * their enable bits in one write, and armpmu_cpu_enable(), which sets those of
 * cpu->counting in another.
 */
#ifndef _ARMPMU_CPU_COUNTER_H
#define _ARMPMU_CPU_COUNTER_H

#include <linux/jiffies.h>

#include "cpu.h"

/* No counter counts this much between two reads. */
#define ARMPMU_MAX_DELTA	BIT_ULL(60)

void armpmu_cpu_end_period(struct perf_event *event);
void armpmu_cpu_load(struct armpmu_cpu *cpu, struct armpmu_slot *slot);
void armpmu_cpu_program(struct armpmu_cpu *cpu, struct armpmu_slot *slot);
void armpmu_cpu_global_enable(struct armpmu_cpu *cpu);
bool armpmu_cpu_verify(struct armpmu_cpu *cpu);
bool armpmu_cpu_handle_decrease(struct armpmu_cpu *cpu, struct armpmu_slot *slot, u64 now);
void armpmu_cpu_expire(struct armpmu_cpu *cpu);
void armpmu_cpu_set_down(struct armpmu_cpu *cpu, enum armpmu_down reason, bool down);

static __always_inline bool armpmu_cache_expired(const struct armpmu_cpu *cpu)
{
	return cpu->tick != jiffies;
}

/* Cached register state lasts until the next tick, since others can write the registers too. */
static __always_inline void armpmu_cpu_check_tick(struct armpmu_cpu *cpu)
{
	if (unlikely(armpmu_cache_expired(cpu)))
		armpmu_cpu_expire(cpu);
}

/* Stop all counters in hardware, and leave cpu->counting alone. This nests. */
static __always_inline void armpmu_cpu_disable(struct armpmu_cpu *cpu)
{
	unsigned long enabled = cpu->enabled;

	armpmu_assert(cpu->busy);
	cpu->disable_count++;
	cpu->enabled = 0;
	if (enabled)
		cpu->core->ops.commit(&cpu->core->pmu, 0, enabled);
}

/* The outermost call starts the counters of cpu->counting. */
static __always_inline void armpmu_cpu_enable(struct armpmu_cpu *cpu)
{
	unsigned long counters;

	armpmu_assert(cpu->busy && cpu->disable_count);
	if (--cpu->disable_count)
		return;

	if (IS_ENABLED(CONFIG_KVM) && (cpu->counting[ARMPMU_HOST_ONLY] != cpu->kvm_host ||
				       cpu->counting[ARMPMU_GUEST_ONLY] != cpu->kvm_guest))
		armpmu_update_kvm(cpu);

	/* The overflow handler may have left a lone counter enabled. */
	counters = armpmu_counting(cpu);
	if (!counters || cpu->enabled)
		return;
	if (unlikely(cpu->needs_global_enable))
		armpmu_cpu_global_enable(cpu);

	/* Without VHE, KVM enables a guest-only counter itself, as it enters the guest. */
	if (IS_ENABLED(CONFIG_KVM) && unlikely(cpu->kvm_guest) && armpmu_mode() == ARMPMU_NVHE_HOST)
		counters &= ~cpu->kvm_guest;
	cpu->enabled = counters;
	cpu->core->ops.commit(&cpu->core->pmu, counters, 0);
}

/* Read an event's counter, and add the delta since slot->value to its count. */
static __always_inline void armpmu_cpu_update(struct armpmu_cpu *cpu, struct armpmu_cpu_event *own)
{
	struct armpmu_slot *slot = own->slot;
	u64 delta, now = cpu->core->ops.read(&cpu->core->pmu, &slot->counter) & slot->mask;
	struct hw_perf_event *hw;

	armpmu_assert(cpu->busy);
	/* If another user has cleared PMCR.LC, a 64-bit counter sets its flag at 32 bits. */
	if (unlikely(now < slot->value) &&
	    !((cpu->overflowed & slot->bits) &&
	      ((now - slot->value) & slot->mask) <= ARMPMU_MAX_DELTA) &&
	    !armpmu_cpu_handle_decrease(cpu, slot, now))
		return;
	delta = armpmu_add_delta(slot, now);

	/* perf needs period_left of a sampling event, and prev_count for a task's direct reads. */
	if (likely(own->plain))
		return;
	hw = &slot->event->hw;
	if (own->samples)
		local64_set(&hw->period_left, local64_read(&hw->period_left) - delta);
	if (own->config.user_width)
		local64_set(&hw->prev_count,
			    sign_extend64(slot->value, own->config.user_width - 1));
}

/*
 * The counter runs from the next armpmu_cpu_enable(). A counting event needs no
 * write if its selector is cached, and the counter is in the upper half of its range.
 */
static __always_inline void armpmu_cpu_start_counter(struct armpmu_cpu *cpu,
						     struct armpmu_cpu_event *own)
{
	struct armpmu_slot *slot = own->slot;

	armpmu_assert(cpu->disable_count && !cpu->enabled && !cpu->down);
	if (unlikely(!(cpu->cached & slot->bits) || own->samples || slot->value <= slot->mask / 2))
		armpmu_cpu_program(cpu, slot);
	cpu->counting[own->exclude_mode] |= slot->bits;
	armpmu_set_state(slot, ARMPMU_COUNTING);
}

/* Take the final value of a counter that armpmu_cpu_disable() has stopped. */
static __always_inline void armpmu_cpu_stop_counter(struct armpmu_cpu *cpu,
						    struct armpmu_cpu_event *own)
{
	struct armpmu_slot *slot = own->slot;

	armpmu_assert(cpu->disable_count && !cpu->enabled);
	armpmu_cpu_update(cpu, own);
	cpu->counting[own->exclude_mode] &= ~slot->bits;
	armpmu_set_state(slot, ARMPMU_RESERVED);
	if (unlikely(own->samples))
		armpmu_cpu_end_period(slot->event);
}

#endif /* _ARMPMU_CPU_COUNTER_H */
