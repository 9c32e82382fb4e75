/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The system scope: one set of counters for the whole machine, which one CPU
 * owns at a time. It is called a few times a second, so it writes each change at
 * once, keeps no shadow of the registers, and makes no access without its lock.
 */
#ifndef _ARMPMU_SYSTEM_H
#define _ARMPMU_SYSTEM_H

#include <linux/cleanup.h>
#include <linux/interrupt.h>
#include <linux/mutex.h>

#include "../core/place.h"

enum armpmu_block {
	ARMPMU_UNUSED,		/* Nothing counts, and the registers may hold anything. */
	ARMPMU_PAUSED,		/* The gate is closed until the change in hand is complete. */
	ARMPMU_RUNNING,		/* The gate is open, and at least one counter counts. */
};

/* Where a counter is set as it starts, and again whenever it is half a range from there. */
enum armpmu_reload {
	ARMPMU_RELOAD_NEVER,	/* It wraps, and polling takes differences often enough. */
	ARMPMU_RELOAD_MIDDLE,	/* It wraps too fast to poll, so its interrupt needs a margin. */
	ARMPMU_RELOAD_ZERO,	/* It must never reach the end of its range. */
};

enum armpmu_reset {
	ARMPMU_NEVER_RESET,	/* No CPU has been able to reach the block yet. */
	ARMPMU_RESET_DUE,	/* Power has returned, so no other op may come first. */
	ARMPMU_RESET_DONE,
};

/* What the core turns on for as long as an event is open. */
struct armpmu_supplies {
	struct clk_bulk_data *clocks;
	int nr_clocks;
	bool runtime_pm;
	struct mutex mutex;		/* It guards the next. */
	unsigned int users;
};

struct armpmu_system {
	struct armpmu_core core;
	enum armpmu_reload reload;
	bool pauses_to_start;		/* A quirk forbids starting a counter as others run. */
	u64 poll_ns;			/* It is zero if the counters need no polling. */
	struct hrtimer timer;
	struct notifier_block cluster;
	struct armpmu_supplies supplies;

	/* CPU hotplug's lock guards these. */
	int owner;
	struct hlist_node hotplug;
	int *irqs;
	unsigned int nr_irqs;

	/* Only the CPU that has the events uses these, with interrupts off. */
	bool reading_group;
	bool group_is_checked;

	struct mutex events_mutex;	/* It guards the next. */
	struct list_head events;	/* All that are open. */

	/*
	 * This guards the registers and the rest, because an interrupt or a power
	 * transition can arrive on any CPU. No other lock is taken under it: a
	 * tracepoint under that other lock could be waiting for this one.
	 */
	raw_spinlock_t lock;
	enum armpmu_block block;
	unsigned int down;		/* Bits of enum armpmu_down. */
	cpumask_t idle_cpus;		/* Those of its strict CPUs that may lose power. */
	unsigned int nr_added;		/* So many events have a counter... */
	unsigned int nr_counting;	/* ...and so many of those are started. */
	enum armpmu_reset reset;
	bool can_check;			/* ops.is_set_up has been seen to say yes. */
	bool stale;			/* It lost its settings, and has yet to be reset. */
	bool reloaded;			/* A reload has paused the block since its reset. */
	enum armpmu_irq_health irq_health;
	unsigned long lost;		/* How often a counter has filled up. */
	const struct armpmu_config **taken;
	struct armpmu_slot *slots;
	unsigned int nr_slots;
};

/* An event's pmu_private points into this. */
struct armpmu_system_event {
	struct armpmu_config config;
	struct perf_event *event;
	struct armpmu_slot *slot;	/* It has this counter, if the slot says so too. */
	struct list_head entry;
	bool was_disabled;		/* It was so when the PMU last changed owner. */
};

#define to_armpmu_system(perf_pmu) \
	container_of(to_armpmu_core(perf_pmu), struct armpmu_system, core)

static inline struct armpmu_system_event *armpmu_system_event(const struct perf_event *event)
{
	return container_of(armpmu_config_of(event), struct armpmu_system_event, config);
}

/* It is set while this CPU has, or is about to have, the lock of any system PMU. */
DECLARE_PER_CPU(bool, armpmu_system_busy);

static __always_inline void armpmu_system_lock(struct armpmu_system *sys)
{
	lockdep_assert_irqs_disabled();
	__this_cpu_write(armpmu_system_busy, true);
	raw_spin_lock(&sys->lock);
}

static __always_inline void armpmu_system_unlock(struct armpmu_system *sys)
{
	raw_spin_unlock(&sys->lock);
	__this_cpu_write(armpmu_system_busy, false);
}

DEFINE_GUARD(armpmu_system, struct armpmu_system *, armpmu_system_lock(_T),
	     armpmu_system_unlock(_T))

static inline bool armpmu_system_reaches(struct armpmu_system *sys, unsigned int cpu)
{
	return !(sys->core.pmu.desc.flags & ARMPMU_STRICT_CPUS) ||
	       cpumask_test_cpu(cpu, &sys->core.pmu.supported_cpus);
}

/* event.c */
int armpmu_system_event_init(struct perf_event *event);

/* identify.c */
int armpmu_system_identify(struct armpmu_system *sys);
int armpmu_wake_waiters(unsigned int cpu);
void armpmu_forget_waiters(void);

/* overflow.c */
int armpmu_system_plan(struct armpmu_system *sys);
u64 armpmu_system_poll_ns(const struct armpmu_system *sys);
void armpmu_system_watch(struct armpmu_system *sys);
void armpmu_weigh_gain(struct armpmu_system *sys, struct armpmu_slot *slot, u64 now);
void armpmu_expect_zeroes(struct armpmu_system *sys);
void armpmu_system_filled_up(struct armpmu_system *sys);
enum hrtimer_restart armpmu_system_poll(struct hrtimer *timer);
irqreturn_t armpmu_system_irq(int irq, void *data);

/* owner.c */
void armpmu_system_steer_irqs(struct armpmu_system *sys);
void armpmu_system_set_down_on_owner(struct armpmu_core *core, enum armpmu_down reason, bool down);
int armpmu_system_follow_cpus(struct armpmu_system *sys);
int armpmu_system_init(void);
void armpmu_system_exit(void);

/* sched.c: all but the last need the lock. */
void armpmu_system_quiet(struct armpmu_system *sys);
void armpmu_system_note_loss(struct armpmu_system *sys);
void armpmu_system_recover(struct armpmu_system *sys);
void armpmu_system_settle(struct armpmu_system *sys);
void armpmu_system_start_all(struct armpmu_system *sys);
void armpmu_system_set_down(struct armpmu_system *sys, enum armpmu_down reason, bool down);
void armpmu_system_init_pmu(struct pmu *pmu);

/* supply.c */
int armpmu_supplies_init(struct armpmu_system *sys);
int armpmu_supplies_get(struct armpmu_system *sys);
void armpmu_supplies_put(struct armpmu_system *sys);

/* wiring.c */
int armpmu_system_find_irqs(struct armpmu_system *sys);
int armpmu_system_request_irqs(struct armpmu_system *sys, unsigned int count);

#endif /* _ARMPMU_SYSTEM_H */
