// SPDX-License-Identifier: GPL-2.0
/*
 * perf's calls on a CPU PMU.
 *
 * A counting event takes differences from wherever its counter stands, and comes
 * back to the counter that it left. So a task switch out and in costs one read
 * for each event, and the closing and opening of the gate.
 *
 * In a guest the gate costs far more than reads. A counter of user code alone
 * stands still during the switch anyway, so it is read as its event leaves and
 * as that returns, and coasts in between. What it gains then goes to nobody.
 *
 * The steps that a task switch takes are inline here, and have a name for the
 * other files too.
 */

#include "cpu.h"

static __always_inline u64 armpmu_read_counter(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	return cpu->core->ops.read(&cpu->core->pmu, &slot->counter) & slot->mask;
}

static __always_inline void armpmu_write_gate(struct armpmu_cpu *cpu, bool open)
{
	cpu->gate_open = open;
	cpu->core->ops.enable(&cpu->core->pmu, open);
}

/* Under a hold, make every counter still. Behind a closed gate, each slot's value is true. */
void armpmu_close_gate(struct armpmu_cpu *cpu)
{
	u64 coasting = armpmu_coasting(cpu);

	armpmu_assert(cpu->busy && cpu->holds);
	if (cpu->gate_open)
		armpmu_write_gate(cpu, false);
	for (; coasting; coasting &= coasting - 1) {
		struct armpmu_slot *slot = &cpu->slots[__ffs64(coasting)];

		slot->value = armpmu_read_counter(cpu, slot);
	}
}

__always_inline void armpmu_hold(struct armpmu_cpu *cpu)
{
	armpmu_assert(cpu->busy);
	cpu->holds++;
	if (cpu->gate_open && armpmu_gated(cpu)) {
		armpmu_assert(!armpmu_coasting(cpu));
		armpmu_write_gate(cpu, false);
	}
}

static noinline void armpmu_commit(struct armpmu_cpu *cpu, u64 wanted)
{
	/* Without VHE, KVM enables a guest's counters itself, as it enters the guest. */
	if (armpmu_mode() == ARMPMU_NVHE_HOST)
		wanted &= ~cpu->counting[ARMPMU_GUEST_ONLY];
	if (wanted != cpu->enabled)
		cpu->core->ops.commit(&cpu->core->pmu, wanted & ~cpu->enabled,
				      cpu->enabled & ~wanted);
	cpu->enabled = wanted;
}

__always_inline void armpmu_release(struct armpmu_cpu *cpu)
{
	u64 wanted;

	armpmu_assert(cpu->busy && cpu->holds);
	if (--cpu->holds)
		return;

	if (IS_ENABLED(CONFIG_KVM) &&
	    (cpu->counting[ARMPMU_HOST_ONLY] != cpu->told_kvm[ARMPMU_HOST_ONLY] ||
	     cpu->counting[ARMPMU_GUEST_ONLY] != cpu->told_kvm[ARMPMU_GUEST_ONLY]))
		armpmu_tell_kvm(cpu);

	/* Behind an open gate nothing has changed. With nothing to count, the enables can wait. */
	wanted = armpmu_counting(cpu);
	if (!wanted || cpu->gate_open)
		return;
	if (unlikely(wanted != cpu->enabled || cpu->counting[ARMPMU_GUEST_ONLY]))
		armpmu_commit(cpu, wanted);
	armpmu_write_gate(cpu, true);
}

/* Have the registers reset as soon as can be. */
static void armpmu_note_loss(struct armpmu_cpu *cpu)
{
	armpmu_report(cpu->core, ARMPMU_LOST_SETTINGS);
	WRITE_ONCE(cpu->stale, true);
	irq_work_queue(&cpu->work);
}

/* Say whether the registers are as we left them. */
bool armpmu_cpu_check(struct armpmu_cpu *cpu)
{
	struct armpmu_core *core = cpu->core;

	if (!core->ops.is_set_up || core->ops.is_set_up(&core->pmu, cpu->gate_open))
		return true;
	armpmu_note_loss(cpu);
	return false;
}

/* A counter has fallen to @now. Say whether it got there by counting. */
static bool armpmu_has_wrapped(struct armpmu_cpu *cpu, struct armpmu_slot *slot, u64 now)
{
	/*
	 * A 64-bit counter wraps only from close to its end, where a sampling event has
	 * put it, or left it. A small fall is a pair whose carry is late.
	 */
	if (slot->mask == U64_MAX && now - slot->value > BIT_ULL(60) &&
	    slot->value - now > BIT_ULL(32)) {
		armpmu_note_loss(cpu);
		return false;
	}
	return armpmu_cpu_check(cpu);
}

static noinline u64 armpmu_gain_of_fall(struct armpmu_cpu *cpu, struct armpmu_slot *slot, u64 now)
{
	if (!armpmu_has_wrapped(cpu, slot, now))
		slot->value = now;
	return armpmu_add_gain(slot, now);
}

/* A counter that has @overflowed is known to have wrapped. */
static __always_inline u64 armpmu_read_gain(struct armpmu_cpu *cpu, struct armpmu_slot *slot,
					    bool overflowed)
{
	u64 now = armpmu_read_counter(cpu, slot);

	armpmu_assert(cpu->busy);
	if (unlikely(now < slot->value) && !overflowed)
		return armpmu_gain_of_fall(cpu, slot, now);
	return armpmu_add_gain(slot, now);
}

/* Keep up to date what perf knows of a sampling period, and user space of a counter. */
static __always_inline void armpmu_note_gain(struct armpmu_slot *slot, u64 gain)
{
	struct hw_perf_event *hw = &slot->event->hw;
	unsigned int user_width = slot->counter.config.user_width;

	if (armpmu_cpu_event(slot->event)->samples)
		local64_set(&hw->period_left, local64_read(&hw->period_left) - gain);
	if (unlikely(user_width))
		local64_set(&hw->prev_count, sign_extend64(slot->value, user_width - 1));
}

__always_inline void armpmu_cpu_collect(struct armpmu_cpu *cpu, struct armpmu_slot *slot,
					bool overflowed)
{
	armpmu_note_gain(slot, armpmu_read_gain(cpu, slot, overflowed));
}

/*
 * Set a counter to overflow at the end of its period, or else after half its
 * range, which leaves the interrupt the other half to come in. The lower half of
 * a counting pair thereby starts at 1. KVM needs that: it times a guest's later
 * carries from the number of events, and not from the register.
 */
void armpmu_cpu_load(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	struct perf_event *event = slot->event;
	u64 distance = slot->mask / 2;

	if (armpmu_cpu_event(event)->samples)
		distance = min_t(u64, distance, local64_read(&event->hw.period_left));

	/* All the upper bits are set, so a wider counter overflows at the same count. */
	cpu->core->ops.write(&cpu->core->pmu, &slot->counter, -distance);
	slot->value = -distance & slot->mask;
	if (slot->counter.config.user_width)
		local64_set(&event->hw.prev_count, -distance);
}

/* Whether a still counter holds its event's selector, and has room to count from where it is. */
static __always_inline bool armpmu_is_ready(struct armpmu_slot *slot, struct armpmu_cpu_event *own)
{
	return slot->state == ARMPMU_STOPPED && !own->samples && slot->value > slot->mask / 2;
}

static noinline void armpmu_cpu_prepare(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	struct armpmu_cpu_event *own = armpmu_cpu_event(slot->event);

	/* A counter that has been coasting for the event only has to say how far it has got. */
	if (own->world == ARMPMU_USER_ONLY && slot->state == ARMPMU_STOPPED &&
	    (armpmu_coasting(cpu) & slot->bits))
		slot->value = armpmu_read_counter(cpu, slot);
	else
		armpmu_close_gate(cpu);
	if (armpmu_is_ready(slot, own))
		return;

	armpmu_close_gate(cpu);
	if (slot->state == ARMPMU_RESERVED) {
		cpu->core->ops.select(&cpu->core->pmu, &slot->counter);
		if (IS_ENABLED(CONFIG_KVM) && own->world >= ARMPMU_HOST_ONLY)
			armpmu_resync_kvm();
	}
	if (own->samples)
		armpmu_begin_period(cpu, slot);
	armpmu_cpu_load(cpu, slot);
}

__always_inline void armpmu_cpu_start_counter(struct armpmu_cpu *cpu, struct armpmu_cpu_event *own)
{
	struct armpmu_slot *slot = own->slot;

	armpmu_assert(cpu->holds && !cpu->down);
	if (unlikely(!armpmu_is_ready(slot, own) || cpu->gate_open))
		armpmu_cpu_prepare(cpu, slot);
	armpmu_set_state(slot, ARMPMU_COUNTING);
	cpu->counting[own->world] |= slot->bits;
}

static noinline enum armpmu_state armpmu_wind_up(struct armpmu_slot *slot, u64 gain)
{
	struct armpmu_cpu_event *own = armpmu_cpu_event(slot->event);

	armpmu_note_gain(slot, gain);
	if (own->samples)
		armpmu_end_period(slot->event);
	return own->cacheable ? ARMPMU_STOPPED : ARMPMU_RESERVED;
}

__always_inline void armpmu_cpu_stop_counter(struct armpmu_cpu *cpu, struct armpmu_slot *slot)
{
	u64 gain = armpmu_read_gain(cpu, slot, false);
	struct armpmu_cpu_event *own = armpmu_cpu_event(slot->event);

	armpmu_assert(cpu->holds && (!cpu->gate_open || own->world == ARMPMU_USER_ONLY));
	cpu->counting[own->world] &= ~slot->bits;
	armpmu_set_state(slot, likely(own->plain) ? ARMPMU_STOPPED : armpmu_wind_up(slot, gain));
}

/* Stop trusting what the registers of a counter that is not counting hold. */
void armpmu_cpu_forget(struct armpmu_slot *slot)
{
	if (slot->state == ARMPMU_CACHED)
		armpmu_set_state(slot, ARMPMU_FREE);
	else if (slot->state == ARMPMU_STOPPED)
		armpmu_set_state(slot, ARMPMU_RESERVED);
}

static void armpmu_stop_all(struct armpmu_cpu *cpu)
{
	armpmu_close_gate(cpu);
	armpmu_for_each_slot(slot, cpu) {
		if (slot->state == ARMPMU_COUNTING)
			armpmu_cpu_stop_counter(cpu, slot);
		armpmu_cpu_forget(slot);
	}
}

/* A reset also takes user access away. */
static void armpmu_reset(struct armpmu_cpu *cpu)
{
	WRITE_ONCE(cpu->stale, false);
	cpu->core->ops.reset(&cpu->core->pmu);
	cpu->enabled = 0;
	WRITE_ONCE(cpu->reader, NULL);
}

/* An event that perf has stopped stays so. */
static void armpmu_start_all(struct armpmu_cpu *cpu)
{
	armpmu_for_each_slot(slot, cpu) {
		if (slot->state == ARMPMU_RESERVED && !slot->event->hw.state) {
			armpmu_cpu_start_counter(cpu, armpmu_cpu_event(slot->event));
			armpmu_update_userpage(slot->event);
		}
	}
}

/* Under a hold, drop every shadow and set the registers up afresh. */
noinline void armpmu_cpu_refresh(struct armpmu_cpu *cpu)
{
	if (cpu->down)
		return;
	armpmu_stop_all(cpu);
	armpmu_reset(cpu);
	armpmu_start_all(cpu);
}

/* A CPU that is down has one hold for that, so its gate stays closed. */
void armpmu_cpu_set_down(struct armpmu_cpu *cpu, enum armpmu_down reason, bool down)
{
	bool was_down = cpu->down;

	/* The gate closes first, because an NMI leaves the flags of a CPU that is down. */
	if (down && !was_down) {
		armpmu_hold(cpu);
		armpmu_close_gate(cpu);
	}

	cpu->down = down ? cpu->down | reason : cpu->down & ~reason;
	if (cpu->down && !was_down) {
		armpmu_stop_all(cpu);
		if (reason == ARMPMU_DOWN_FOR_GOOD)
			armpmu_reset(cpu);
	} else if (!cpu->down && was_down) {
		armpmu_cpu_refresh(cpu);
		/* In suspend, a task that reads its own counters may be the current one. */
		armpmu_sync_user_access(cpu);
		armpmu_release(cpu);
	}
}

static inline struct armpmu_cpu *armpmu_cpu_for(struct pmu *pmu)
{
	return armpmu_this_cpu(to_armpmu_cpu_pmu(pmu));
}

static void armpmu_cpu_disable(struct pmu *pmu)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(pmu);

	if (!cpu)
		return;

	guard(armpmu_busy)(cpu);
	armpmu_hold(cpu);
	if (unlikely(READ_ONCE(cpu->stale)))
		armpmu_cpu_refresh(cpu);
}

static void armpmu_cpu_enable(struct pmu *pmu)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(pmu);

	if (!cpu)
		return;

	guard(armpmu_busy)(cpu);
	armpmu_sync_user_access(cpu);
	armpmu_release(cpu);
	if (unlikely(!armpmu_trusts_irq(cpu)))
		armpmu_cpu_watch(cpu);
}

/* perf holds the PMU around add and del. KVM and throttling do not, around these two. */
static void armpmu_cpu_start(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_slot *slot = armpmu_cpu_event(event)->slot;

	guard(armpmu_busy)(cpu);
	event->hw.state = 0;
	if (slot->state != ARMPMU_COUNTING && !cpu->down) {
		armpmu_hold(cpu);
		armpmu_cpu_start_counter(cpu, armpmu_cpu_event(event));
		armpmu_release(cpu);
	}
	armpmu_update_userpage(event);
}

/* The count is always brought up to date, since the counter may be gone before anyone asks. */
static void armpmu_cpu_stop(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_slot *slot = armpmu_cpu_event(event)->slot;

	guard(armpmu_busy)(cpu);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (slot->state == ARMPMU_COUNTING) {
		armpmu_hold(cpu);
		armpmu_cpu_stop_counter(cpu, slot);
		armpmu_release(cpu);
	}
	armpmu_update_userpage(event);
}

static int armpmu_cpu_add(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	/* A task can move to a CPU of another type. */
	if (!cpu)
		return -ENOENT;

	guard(armpmu_busy)(cpu);
	event->hw.state = 0;
	if (likely(own->returns_to == cpu && armpmu_caches(own->slot, &own->config)))
		armpmu_take_cached(own, event);
	else if (!armpmu_cpu_place(cpu, event))
		return -EAGAIN;

	if (unlikely(!(flags & PERF_EF_START)))
		event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	else if (likely(!cpu->down))
		armpmu_cpu_start_counter(cpu, own);
	armpmu_update_userpage(event);
	return 0;
}

static void armpmu_cpu_del(struct perf_event *event, int flags)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);
	struct armpmu_slot *slot = armpmu_cpu_event(event)->slot;

	armpmu_set_busy(cpu, true);
	/* The event is still active, so only this keeps its counter out of the user's page. */
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (likely(slot->state == ARMPMU_COUNTING))
		armpmu_cpu_stop_counter(cpu, slot);
	armpmu_vacate(slot);
	armpmu_update_userpage(event);
	armpmu_set_busy(cpu, false);
}

static void armpmu_cpu_read(struct perf_event *event)
{
	struct armpmu_cpu *cpu = armpmu_cpu_for(event->pmu);

	/* A tracepoint, a kprobe or an NMI can read in mid-change. It gets the last count. */
	if (unlikely(!cpu || cpu->busy))
		return;

	guard(armpmu_busy)(cpu);
	if (armpmu_counts_for(&cpu->slots[event->hw.idx], event))
		armpmu_cpu_collect(cpu, &cpu->slots[event->hw.idx], false);
}

static bool armpmu_is_foreign_cpu(struct pmu *pmu, int cpu)
{
	return !armpmu_cpu_of(to_armpmu_cpu_pmu(pmu), cpu);
}

void armpmu_cpu_init_pmu(struct pmu *pmu)
{
	pmu->event_init = armpmu_cpu_event_init;
	pmu->pmu_disable = armpmu_cpu_disable;
	pmu->pmu_enable = armpmu_cpu_enable;
	pmu->add = armpmu_cpu_add;
	pmu->del = armpmu_cpu_del;
	pmu->start = armpmu_cpu_start;
	pmu->stop = armpmu_cpu_stop;
	pmu->read = armpmu_cpu_read;
	if (!cpumask_subset(cpu_possible_mask, &to_arm_pmu(pmu)->supported_cpus))
		pmu->filter = armpmu_is_foreign_cpu;
	pmu->event_idx = armpmu_user_index;
}
