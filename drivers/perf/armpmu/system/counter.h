/* SPDX-License-Identifier: GPL-2.0 */
/* The single steps that are taken on a system PMU's registers. The caller has the lock. */
#ifndef _ARMPMU_COUNTER_H
#define _ARMPMU_COUNTER_H

#include "system.h"

static __always_inline bool armpmu_has_lost_settings(struct armpmu_system *sys)
{
	return sys->block == ARMPMU_RUNNING && sys->can_check &&
	       !sys->core.ops.is_set_up(&sys->core.pmu, true);
}

/* Before anything else touches a running block, make sure that it is still as we left it. */
static __always_inline void armpmu_system_check(struct armpmu_system *sys)
{
	if (unlikely((sys->block == ARMPMU_RUNNING && sys->stale) || armpmu_has_lost_settings(sys)))
		armpmu_system_recover(sys);
}

static __always_inline u64 armpmu_system_value(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	u64 now = sys->core.ops.read(&sys->core.pmu, &slot->counter) & slot->mask;

	lockdep_assert_held(&sys->lock);
	if (unlikely(now == slot->mask) && now != slot->value && sys->reload == ARMPMU_RELOAD_ZERO)
		armpmu_system_filled_up(sys);
	return now;
}

/* Bring the event of a counter that is counting up to date. */
static __always_inline void armpmu_system_update(struct armpmu_system *sys,
						 struct armpmu_slot *slot)
{
	u64 now = armpmu_system_value(sys, slot);

	if (unlikely(now < slot->value || sys->stale))
		armpmu_weigh_gain(sys, slot, now);
	else
		armpmu_add_gain(slot, now);
}

/* Call this before an op that, if the backend sets @flag, zeroes every counter. */
static inline void armpmu_before(struct armpmu_system *sys, enum armpmu_flag flag)
{
	if (unlikely(sys->core.pmu.desc.flags & flag))
		armpmu_expect_zeroes(sys);
}

static __always_inline void armpmu_set_gate(struct armpmu_system *sys, bool open)
{
	lockdep_assert_held(&sys->lock);
	armpmu_before(sys, open ? ARMPMU_ENABLE_CLEARS : ARMPMU_DISABLE_CLEARS);
	if (sys->core.ops.enable)
		sys->core.ops.enable(&sys->core.pmu, open);
	sys->block = open ? ARMPMU_RUNNING : ARMPMU_PAUSED;
}

static __always_inline void armpmu_pause(struct armpmu_system *sys)
{
	if (sys->block == ARMPMU_RUNNING)
		armpmu_set_gate(sys, false);
}

static __always_inline void armpmu_switch_on(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	armpmu_before(sys, ARMPMU_START_CLEARS);
	if (sys->core.ops.commit)
		sys->core.ops.commit(&sys->core.pmu, slot->bits, 0);
	else if (sys->core.ops.start)
		sys->core.ops.start(&sys->core.pmu, &slot->counter);
}

static __always_inline void armpmu_switch_off(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	if (sys->core.ops.commit)
		sys->core.ops.commit(&sys->core.pmu, 0, slot->bits);
	else if (sys->core.ops.stop)
		sys->core.ops.stop(&sys->core.pmu, &slot->counter);
}

static __always_inline void armpmu_reload(struct armpmu_system *sys, struct armpmu_slot *slot)
{
	u64 value = sys->reload == ARMPMU_RELOAD_ZERO ? 0 : -(slot->mask / 2);

	armpmu_before(sys, ARMPMU_WRITE_CLEARS);
	sys->core.ops.write(&sys->core.pmu, &slot->counter, value);
	slot->value = value & slot->mask;
}

#endif /* _ARMPMU_COUNTER_H */
