/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the core share. Documentation/driver-api/armpmu/architecture.rst */
#ifndef _ARMPMU_INTERNAL_H
#define _ARMPMU_INTERNAL_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/notifier.h>
#include <linux/perf/armpmu_cpu.h>
#include <linux/spinlock.h>

#define ARMPMU_HOSTS_GUESTS (IS_ENABLED(CONFIG_ARMPMU_CPU) && IS_ENABLED(CONFIG_KVM))

struct armpmu_core;
struct armpmu_cpu;
struct armpmu_state;
struct armpmu_unit;

/* A 32-bit counter's own registers, and what to write to @control. See direct.c. */
struct armpmu_shortcut {
	void __iomem *count;
	void __iomem *control;
	u32 stop;
	u32 start;
	u32 code_mask;			/* where @start takes the event's code, if it does */
	u32 code_shift;
};

/* One counter, and the shadow of its registers. */
struct armpmu_slot {
	struct armpmu_counter counter;
	struct armpmu_unit *unit;
	const struct armpmu_bank *bank;
	struct perf_event *event;	/* from add to del; a pair has it in both */
	struct armpmu_slot *next_staged;
	const struct armpmu_state *awaits;	/* free, as this event left it; may dangle */
	const struct armpmu_shortcut *direct;	/* only while live and simple */
	u64 value;			/* as last read or written */
	u64 mask;			/* the bits of it that count */
	u64 bits;			/* the counter, or the pair, in a mask register */

	bool live;			/* its gain since @value belongs to @event */
	bool wanted;			/* it should be started... */
	bool on;			/* ...and it is */
	bool staged;			/* on the list of those where the two may differ */
	bool selected;			/* the hardware holds @counter.config */
	bool settled;			/* the hardware holds @value, and is still */
	bool drifts;			/* it cannot be stopped on its own, so never settles */
	bool pacer;
	bool rewinds;			/* see enum armpmu_rewind */
	bool simple;			/* @event only counts, and this is its first choice */
	bool needs_watching;		/* by the timer, for the sake of @event */
	bool residue;			/* its value tells of an earlier event */
};

/* Why a unit's registers may not be touched. It is up when there is no reason. */
enum armpmu_down {
	ARMPMU_DOWN_OFFLINE	= BIT(0),
	ARMPMU_DOWN_IDLE	= BIT(1),
	ARMPMU_DOWN_SUSPEND	= BIT(2),
	ARMPMU_DOWN_BACKEND	= BIT(3),
	ARMPMU_DOWN_FOR_GOOD	= BIT(4),
};

/* Where an event counts. KVM reprograms the last two at guest entry and exit. */
enum armpmu_world {
	ARMPMU_UNSWITCHED,
	ARMPMU_HOST_ONLY,
	ARMPMU_GUEST_ONLY,
	ARMPMU_NR_WORLDS,
};

/*
 * One set of counters. A CPU's own is used only by that CPU, with interrupts
 * off. That of a system PMU has a lock, because a shared interrupt or a power
 * transition can reach it from a CPU that does not own it. While it has
 * @shortcuts, such a CPU leaves the counters alone, and perf's calls skip the lock.
 */
struct armpmu_unit {
	struct armpmu_core *core;
	bool gate_open;
	bool busy;			/* in the core without a hold; an NMI must wait */
	bool batched;			/* one of the holds is for pmu_enable to end */
	unsigned int holds;		/* while any, the gate is closed and changes are staged */
	unsigned int down;
	unsigned int nr_live;
	struct armpmu_slot *staged;
	const struct armpmu_config **taken;
	const struct armpmu_shortcut *shortcuts;
	raw_spinlock_t lock;

	struct hrtimer timer;
	bool watched;			/* the timer is armed, or not needed */
	bool wrapped;			/* a counter has, and no interrupt has said so yet */
	bool overdue;			/* the previous poll saw that too */
	bool irq_heard;
	bool irq_dead;
	unsigned long lost;
	struct irq_work work;

	struct {
		u64 counters[ARMPMU_NR_WORLDS];
		u64 told;
		bool changed;
	} kvm;
	bool user_open;

#ifdef CONFIG_ARMPMU_CPU
	bool irq_enabled;
	bool irq_is_nmi;
	bool irq_shared;
	bool irq_stuck;
	int irq;
	unsigned int unhandled;
	unsigned long last_unhandled;
	atomic64_t put_off;		/* overflow flags that an NMI could not serve */
#endif

	struct armpmu_slot slots[];
};

/* Where a counting event's counter is set before it gets too far. */
enum armpmu_rewind {
	ARMPMU_REWIND_NEVER,		/* polling takes differences often enough */
	ARMPMU_REWIND_TO_MIDDLE,	/* the interrupt then has half the range to come in */
	ARMPMU_REWIND_TO_ZERO,		/* it must never reach its end */
};

struct armpmu_core {
	struct arm_pmu pmu;
	struct arm_pmu_ops ops;
	/* Each CPU's unit: its own or NULL on a CPU PMU, and @unit on a system PMU. */
	struct armpmu_unit * __percpu *units;
	unsigned int nr_slots;
	enum armpmu_rewind rewind;
	u64 poll_ns;
	atomic_t nr_pairs;
	atomic_t said_dead;

	struct list_head entry;
	struct hlist_node hotplug;
	struct notifier_block idle;
	struct notifier_block reboot;
	struct dentry *debugfs;

	/* CPU scope */
	struct armpmu_cpu *cpu;

	/* System scope */
	struct armpmu_unit *unit;
	int owner;
	bool moving;			/* to a new owner */
	struct list_head events;	/* all that are open; under the unit's lock */
	const struct armpmu_shortcut *shortcuts;
	int *irqs;
	unsigned int nr_irqs;
};

/* An event's pmu_private. */
struct armpmu_state {
	struct armpmu_config config;
	struct armpmu_slot *slot;	/* from add to del; then the one that it left */
	int hint;			/* the counter to try first, or -1 */
	bool samples;
	bool simple;			/* as its slot was, at its last placing */
	bool unusual;			/* the shadows cannot describe it */
	u8 world;			/* an enum armpmu_world */
	bool guest_started;		/* only KVM may start its counter */
	u64 period_due;			/* of a sample that is owed, or zero */

	/* System scope */
	struct perf_event *event;
	struct list_head entry;
};

static inline struct armpmu_core *to_armpmu_core(struct pmu *pmu)
{
	return container_of(to_arm_pmu(pmu), struct armpmu_core, pmu);
}

static inline struct armpmu_state *armpmu_state(const struct perf_event *event)
{
	return event->pmu_private;
}

static inline bool armpmu_is_cpu(const struct armpmu_core *core)
{
	return IS_ENABLED(CONFIG_ARMPMU_CPU) && core->cpu;
}

static inline struct armpmu_unit *armpmu_this_unit(struct armpmu_core *core)
{
	return __this_cpu_read(*core->units);
}

static inline bool armpmu_holds_config(const struct armpmu_slot *slot,
				       const struct armpmu_config *config)
{
	return slot->selected && slot->counter.config.code == config->code &&
	       slot->counter.config.filter == config->filter;
}

static inline bool armpmu_pairs_at(const struct armpmu_config *config, unsigned int width)
{
	return config->paired && width < 64;
}

/* Flags of ops that zero every counter. */
#define ARMPMU_ANY_CLEARS	(ARMPMU_WRITE_CLEARS | ARMPMU_START_CLEARS | \
				 ARMPMU_ENABLE_CLEARS | ARMPMU_DISABLE_CLEARS)

#define armpmu_for_each_slot(slot, unit)						\
	for (struct armpmu_slot *slot = (unit)->slots;					\
	     slot < (unit)->slots + (unit)->core->nr_slots; slot++)			\
		if (!slot->counter.width) {} else

#define armpmu_for_each_bank(bank, desc)						\
	for (const struct armpmu_bank *bank = (desc)->banks;				\
	     bank < (desc)->banks + ARMPMU_MAX_BANKS; bank++)				\
		if (!bank->count) {} else

#define armpmu_for_each_field(field, desc) \
	for (const struct armpmu_field *field = (desc)->fields; field && field->name; field++)

#define armpmu_for_each_event(event, desc)						\
	for (int __table = 0; __table < ARMPMU_MAX_EVENT_TABLES; __table++)		\
		for (const struct armpmu_event *event = (desc)->events[__table];	\
		     event && event->name; event++)

static inline bool armpmu_has_event(struct armpmu_core *core, u64 code)
{
	return !core->ops.has_event || core->ops.has_event(&core->pmu, code);
}

/* core.c */
extern struct list_head armpmu_list;
struct armpmu_core *armpmu_create(struct device *dev, const struct armpmu_desc *desc);
struct armpmu_unit *armpmu_create_unit(struct armpmu_core *core, int node);
int armpmu_claim_name(struct armpmu_core *core);
int armpmu_publish(struct armpmu_core *core);

/* describe.c */
int armpmu_check_desc(struct armpmu_core *core);
unsigned int armpmu_narrowest(const struct armpmu_desc *desc);

/* direct.c */
int armpmu_init_direct(struct armpmu_core *core);
void armpmu_leave_direct(struct armpmu_unit *unit);

/* dispatch.c */
void armpmu_init_dispatch(struct armpmu_core *core);
int armpmu_add_anew(struct perf_event *event, int flags, struct armpmu_unit *unit);
int armpmu_system_add(struct perf_event *event, int flags);
void armpmu_system_del(struct perf_event *event, int flags);
void armpmu_system_read(struct perf_event *event);

/* event.c */
int armpmu_event_init(struct perf_event *event);

/* overflow.c */
int armpmu_plan_overflow(struct armpmu_core *core);
void armpmu_init_overflow(struct armpmu_unit *unit);
void armpmu_watch(struct armpmu_unit *unit);
void armpmu_rewatch(struct armpmu_unit *unit);
void armpmu_note_full(struct armpmu_unit *unit);
u64 armpmu_poll_period(const struct armpmu_unit *unit);
void armpmu_heard_irq(struct armpmu_unit *unit);
irqreturn_t armpmu_system_irq(int irq, void *data);
#if IS_ENABLED(CONFIG_KUNIT)
void armpmu_poll_now(struct arm_pmu *pmu);
irqreturn_t armpmu_interrupt_now(struct arm_pmu *pmu);
#endif

/* place.c */
int armpmu_place(struct armpmu_core *core, const struct armpmu_unit *unit,
		 const struct armpmu_config **taken, struct armpmu_state *state);
int armpmu_check_group(struct perf_event *event);

/* regs.c */
int armpmu_regs_init(struct arm_pmu *pmu, struct arm_pmu_ops *ops);
bool armpmu_regs_shortcut(struct arm_pmu *pmu, const struct arm_pmu_ops *ops,
			  const struct armpmu_counter *counter, struct armpmu_shortcut *shortcut);

/* sysfs.c */
int armpmu_init_sysfs(struct armpmu_core *core);

/* system.c */
void armpmu_adopt(struct perf_event *event);
void armpmu_disown(struct perf_event *event);
int armpmu_system_init(void);
void armpmu_system_exit(void);

/* debugfs.c */
#ifdef CONFIG_DEBUG_FS
void armpmu_debugfs_init(void);
void armpmu_debugfs_exit(void);
void armpmu_debugfs_add(struct armpmu_core *core);
#else
static inline void armpmu_debugfs_init(void) {}
static inline void armpmu_debugfs_exit(void) {}
static inline void armpmu_debugfs_add(struct armpmu_core *core) {}
#endif

/* The CPU scope. Calls stand behind armpmu_is_cpu() or IS_ENABLED(). */
int armpmu_cpu_init(void);
int armpmu_cpu_accept(struct perf_event *event, u64 *generic_code);
void armpmu_cpu_exclude(struct perf_event *event);
void armpmu_kvm_hold(struct armpmu_unit *unit);
void armpmu_kvm_release(struct armpmu_unit *unit);
void armpmu_load_period(struct armpmu_slot *slot);
void armpmu_end_period(struct perf_event *event);
void armpmu_cpu_service(struct armpmu_unit *unit, u64 overflowed);
void armpmu_set_user_access(struct armpmu_unit *unit);
bool armpmu_cpu_trusts_irq(const struct armpmu_unit *unit);

/* Under a hold, whenever the current task or its events may have changed. */
static inline void armpmu_sync_user_access(struct armpmu_unit *unit)
{
	if (unlikely(READ_ONCE(armpmu_user_access) || unit->user_open))
		armpmu_set_user_access(unit);
}

#endif /* _ARMPMU_INTERNAL_H */
