/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CPU scope: a set of counters on each CPU, which only that CPU touches,
 * with interrupts off. A task switch is the hot path, so the registers are
 * shadowed, and changes are made under a hold: the gate closes at its start,
 * and the counters' enable bits are written once, at its end. If only counters
 * of user code are counting, the gate stays open until a register must change.
 */
#ifndef _ARMPMU_CPU_H
#define _ARMPMU_CPU_H

#include <linux/cleanup.h>
#include <linux/interrupt.h>
#include <linux/perf/armpmu_cpu.h>

#include "../core/place.h"

/* Where an event counts. KVM reprograms the last two at guest entry and exit. */
enum armpmu_world {
	ARMPMU_UNSWITCHED,
	ARMPMU_USER_ONLY,	/* It is plain, and stands still while the kernel runs. */
	ARMPMU_HOST_ONLY,
	ARMPMU_GUEST_ONLY,
	ARMPMU_NR_WORLDS,
};

/* Where the kernel runs. */
enum armpmu_mode {
	ARMPMU_VHE_HOST,
	ARMPMU_NVHE_HOST,
	ARMPMU_GUEST,
};

/* How an event's exclude_* bits are carried out. */
struct armpmu_exclusion {
	u32 filter;		/* It has the P, U and NSH bits of PMEVTYPER. */
	enum armpmu_world world;
};

/* An event's pmu_private points into this. */
struct armpmu_cpu_event {
	struct armpmu_config config;
	struct armpmu_slot *slot;	/* It has this counter, or last had it. */
	struct armpmu_cpu *returns_to;	/* On this CPU, that counter is its first choice. */
	u8 world;			/* It is an enum armpmu_world. */
	bool samples;
	bool cacheable;			/* Its code and filter are all that its counter holds. */
	bool plain;			/* It is cacheable, and does not sample. */
	unsigned int samples_owed;	/* So many periods have ended without a sample. */
	u64 owed_period;		/* This was the length of the last of them. */
};

struct armpmu_cpu_pmu {
	struct armpmu_core core;
	struct armpmu_cpu * __percpu *cpus;	/* It is NULL for another PMU's CPU. */
	struct armpmu_cpu_desc desc;		/* Its common part is the backend's original. */
	/* Each is the largest that any CPU has shown. Those of the arm_pmu are the smallest. */
	struct armpmu_bank largest[ARMPMU_MAX_BANKS];
	struct armpmu_config cycles;		/* It has no banks if there is no such event. */
	const int *irqs;			/* It has each CPU's interrupt, or zero. */
	u64 poll_ns;
	struct hlist_node hotplug;
	struct notifier_block idle;
};

/* One CPU's counters. In a mask, bit n is counter n. */
struct armpmu_cpu {
	struct armpmu_core *core;
	unsigned int holds;		/* While there is any, an NMI leaves its work for later. */
	bool busy;			/* A counter or its record is being changed. */
	bool gate_open;
	bool stale;			/* The next hold must reset the registers. */
	u64 counting[ARMPMU_NR_WORLDS];	/* These are in the state ARMPMU_COUNTING. */
	u64 enabled;			/* PMCNTENSET holds this. */
	u64 told_kvm[ARMPMU_NR_WORLDS];	/* KVM takes these to be counting. */
	struct perf_event_context *reader;	/* User space can read counters for this task. */
	unsigned int down;		/* Bits of enum armpmu_down. */
	bool identified;
	int number;

	int irq;
	enum armpmu_irq_health irq_health;
	bool irq_enabled;
	bool irq_is_nmi;
	bool irq_shared;
	unsigned int unhandled;		/* So many interrupts have lately had no cause. */
	unsigned long last_unhandled;
	atomic64_t deferred;		/* The irq_work is to serve these counters. */
	struct irq_work work;
	struct hrtimer timer;

	struct armpmu_bank banks[ARMPMU_MAX_BANKS];
	const struct armpmu_config **taken;
	unsigned int nr_slots;
	struct armpmu_slot slots[];
};

/* The counters that firmware has given each CPU. Two PMUs may share a PPI. */
DECLARE_PER_CPU(struct armpmu_cpu *, armpmu_claimed);

#define to_armpmu_cpu_pmu(perf_pmu) \
	container_of(to_armpmu_core(perf_pmu), struct armpmu_cpu_pmu, core)

static inline struct armpmu_cpu_pmu *armpmu_pmu_of(const struct armpmu_cpu *cpu)
{
	return container_of(cpu->core, struct armpmu_cpu_pmu, core);
}

static inline struct armpmu_cpu *armpmu_cpu_of(struct armpmu_cpu_pmu *pmu, int cpu)
{
	return *per_cpu_ptr(pmu->cpus, cpu);
}

static inline struct armpmu_cpu *armpmu_this_cpu(struct armpmu_cpu_pmu *pmu)
{
	return __this_cpu_read(*pmu->cpus);
}

static inline bool armpmu_can_exclude(const struct armpmu_cpu_pmu *pmu)
{
	return pmu->desc.has_filters || pmu->desc.maps_filters;
}

static inline struct armpmu_cpu_event *armpmu_cpu_event(const struct perf_event *event)
{
	return container_of(armpmu_config_of(event), struct armpmu_cpu_event, config);
}

/* The counters that only a closed gate keeps still. */
static inline u64 armpmu_gated(const struct armpmu_cpu *cpu)
{
	return cpu->counting[ARMPMU_UNSWITCHED] | cpu->counting[ARMPMU_HOST_ONLY] |
	       cpu->counting[ARMPMU_GUEST_ONLY];
}

static inline u64 armpmu_counting(const struct armpmu_cpu *cpu)
{
	return armpmu_gated(cpu) | cpu->counting[ARMPMU_USER_ONLY];
}

/* The counters that run on for no event, because theirs has left with the gate open. */
static inline u64 armpmu_coasting(const struct armpmu_cpu *cpu)
{
	return cpu->gate_open ? cpu->enabled & ~armpmu_counting(cpu) : 0;
}

/* Whether a free counter still holds this configuration. */
static inline bool armpmu_caches(const struct armpmu_slot *slot, const struct armpmu_config *config)
{
	const struct armpmu_config *held = &slot->counter.config;

	return slot->state == ARMPMU_CACHED &&
	       !((held->code ^ config->code) | (held->filter ^ config->filter));
}

static inline void armpmu_take_cached(struct armpmu_cpu_event *own, struct perf_event *event)
{
	struct armpmu_slot *slot = own->slot;

	*slot->taken = &own->config;
	slot->event = event;
	armpmu_set_state(slot, ARMPMU_STOPPED);
}

/* The kernel may switch a shared line off without a word to us. */
static inline bool armpmu_trusts_irq(const struct armpmu_cpu *cpu)
{
	return cpu->irq_health == ARMPMU_IRQ_WORKING && !cpu->irq_shared;
}

/* A read or an NMI that comes in between sees this, and keeps away. It does not nest. */
static __always_inline void armpmu_set_busy(struct armpmu_cpu *cpu, bool busy)
{
	lockdep_assert_irqs_disabled();
	barrier();
	cpu->busy = busy;
	barrier();
}

DEFINE_GUARD(armpmu_busy, struct armpmu_cpu *, armpmu_set_busy(_T, true),
	     armpmu_set_busy(_T, false))

/* acpi.c */
int armpmu_read_madt(struct platform_device *pdev, struct cpumask *cpus, int *irqs);

/* event.c */
int armpmu_cpu_event_init(struct perf_event *event);
void armpmu_find_cycles(struct armpmu_cpu_pmu *pmu);

/* exclude.c */
enum armpmu_mode armpmu_mode(void);
struct armpmu_exclusion armpmu_exclusion(const struct perf_event_attr *attr, enum armpmu_mode mode);
bool armpmu_counts_only_el0(u32 filter, enum armpmu_mode mode);

/* irq.c */
int armpmu_request_cpu_irq(struct armpmu_cpu *cpu);
void armpmu_enable_cpu_irq(struct armpmu_cpu *cpu);
void armpmu_disable_cpu_irq(struct armpmu_cpu *cpu);
void armpmu_give_up_stuck_irq(struct armpmu_cpu *cpu);

/* kvm.c */
bool armpmu_runs_a_vcpu(void);
void armpmu_tell_kvm(struct armpmu_cpu *cpu);
void armpmu_resync_kvm(void);

/* overflow.c */
void armpmu_begin_period(struct armpmu_cpu *cpu, struct armpmu_slot *slot);
void armpmu_end_period(struct perf_event *event);
void armpmu_cpu_service(struct armpmu_cpu *cpu, u64 overflowed);
void armpmu_cpu_watch(struct armpmu_cpu *cpu);
enum hrtimer_restart armpmu_cpu_poll(struct hrtimer *timer);
void armpmu_cpu_work(struct irq_work *work);

/* place.c */
bool armpmu_cpu_place(struct armpmu_cpu *cpu, struct perf_event *event);

/* probe.c */
struct arm_pmu *armpmu_register_cpus(struct device *dev, const struct armpmu_cpu_desc *desc,
				     const struct cpumask *cpus, const int *irqs);
int armpmu_add_this_cpu(struct armpmu_cpu_pmu *pmu);

/* sched.c: all but the last need the CPU to be marked busy. */
void armpmu_close_gate(struct armpmu_cpu *cpu);
void armpmu_hold(struct armpmu_cpu *cpu);
void armpmu_release(struct armpmu_cpu *cpu);
void armpmu_cpu_load(struct armpmu_cpu *cpu, struct armpmu_slot *slot);
void armpmu_cpu_collect(struct armpmu_cpu *cpu, struct armpmu_slot *slot, bool overflowed);
void armpmu_cpu_start_counter(struct armpmu_cpu *cpu, struct armpmu_cpu_event *own);
void armpmu_cpu_stop_counter(struct armpmu_cpu *cpu, struct armpmu_slot *slot);
void armpmu_cpu_forget(struct armpmu_slot *slot);
bool armpmu_cpu_check(struct armpmu_cpu *cpu);
void armpmu_cpu_refresh(struct armpmu_cpu *cpu);
void armpmu_cpu_set_down(struct armpmu_cpu *cpu, enum armpmu_down reason, bool down);
void armpmu_cpu_init_pmu(struct pmu *pmu);

/* user.c */
void armpmu_set_user_access(struct armpmu_cpu *cpu);
void armpmu_revoke_from(struct perf_event_context *task);
int armpmu_user_index(struct perf_event *event);

/* Call this under a hold, whenever the current task or its events may have changed. */
static inline void armpmu_sync_user_access(struct armpmu_cpu *cpu)
{
	if (unlikely(READ_ONCE(armpmu_user_access) || cpu->reader))
		armpmu_set_user_access(cpu);
}

/* wiring.c */
int armpmu_read_wiring(struct platform_device *pdev, bool generic, struct cpumask *cpus, int *irqs);

#endif /* _ARMPMU_CPU_H */
