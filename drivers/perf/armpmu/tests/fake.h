/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A system or CPU PMU made of memory. It behaves as its description says, and
 * fails the test if the core breaks a promise of <linux/perf/armpmu.h>.
 */
#ifndef ARMPMU_TESTS_FAKE_H
#define ARMPMU_TESTS_FAKE_H

#include <kunit/test.h>
#include <linux/cleanup.h>
#include <linux/cpu_pm.h>
#include <linux/interrupt.h>
#include <linux/perf/armpmu.h>
#include <linux/prandom.h>

#define FAKE_NAME		"armpmu_fake"
#define FAKE_COUNTERS		4
#define FAKE_WIDTH		32
#define FAKE_MAX_IRQS		4

/* Everything that happens takes a cycle, so FAKE_CYCLES counts all the others too. */
enum fake_code {
	FAKE_READS = 1,
	FAKE_WRITES,
	FAKE_MISSES,
	FAKE_CYCLES,
	FAKE_UNLISTED = 0x7f,
};

/* For ``config``. A filter of zero passes everything; another, only traffic with that ID. */
#define FAKE_FILTER(id)		((u64)(id) << 8)
#define FAKE_SHARED(id)		((u64)(id) << 16)
#define FAKE_PAIRED		BIT_ULL(24)
#define FAKE_BANK(n)		BIT_ULL(25 + (n))

enum fake_op {
	FAKE_WRITE	= BIT(0),
	FAKE_SELECT	= BIT(1),
	FAKE_START_STOP	= BIT(2),
	FAKE_ENABLE	= BIT(3),
	FAKE_OVERFLOW	= BIT(4),
	FAKE_RESET	= BIT(5),
};

/* Zero throughout is a block with every op, no interrupt, and four counters that wrap. */
struct fake_spec {
	const char *what;
	/* Unless given: FAKE_NAME, the fields and events above, and a poll once a minute. */
	struct armpmu_desc desc;
	/* The ops that it does without. */
	unsigned int lacks;
	/* It has @commit in place of @start and @stop. */
	bool commits;
	/* It is a CPU PMU, of the first CPU alone. That implies @commits and @checks. */
	bool cpu;
	/* The CPU turns out to have no PMU as it comes up. */
	bool cpu_lacks_it;
	/* It has @is_set_up. */
	bool checks;
	/* It has these registers in place of its ops. Its counters do not pair. */
	const struct armpmu_regs *regs;
	/* Counter n raises line n % nr_irqs. */
	unsigned int nr_irqs;
	/* The cycles in a window of %ARMPMU_WINDOWED. */
	u64 window;
	/* Only @has_event and @place are taken from here. */
	struct arm_pmu_ops ops;
};

struct fake_counter {
	/* NULL if there is no such counter. */
	const struct armpmu_bank *bank;
	struct armpmu_config config;
	u64 value;
	bool started;
	bool overflowed;
};

/* The window of a fake that has @regs. */
struct fake_window {
	u32 gate, shared;
	struct fake_registers {
		u32 count, select, filter, uses_shared, enable;
	} counters[FAKE_COUNTERS];
};

/* With an enable bit for each counter, and with selectors that start them. */
extern const struct armpmu_regs fake_regs, fake_regs_select_starts;

struct fake {
	struct kunit *test;
	struct fake_spec spec;
	struct arm_pmu_ops ops;
	struct device *dev;
	struct arm_pmu *pmu;
	int irqs[FAKE_MAX_IRQS];

	struct fake_counter counters[ARMPMU_MAX_COUNTERS];
	unsigned int nr_counters;
	struct fake_window window;
	u64 shared_filter;
	u64 window_left;
	bool gate_open;
	bool powered;
	bool idle;
	bool needs_reset;
	bool dead_line;
	/* The counters read as all ones, and @is_set_up returns false. */
	bool reads_ones;
	/* Someone else has written the registers since the last reset, and masked the interrupt. */
	bool spoilt;

	/* In the middle of each op this is read, if it is active, as a kprobe might read it. */
	struct perf_event *read_in_ops;
	/* In the middle of the next op, the line is raised as an NMI would be. */
	bool nmi_in_op;
	/* If set, this runs before each op, when @ops_called has been raised for it. */
	void (*before_op)(struct fake *fake);
	/* The block is reset as a counter is next read. That one holds zero, and the rest junk. */
	bool forgets_in_read;
	/* The block is reset just after it has next said whether it is set up. */
	bool forgets_after_check;

	/* Traffic goes on while the core works: one FAKE_READS before each op. */
	bool busy;
	unsigned long ops_called, selects, writes, resets, wraps, interrupts;
	atomic_t in_op;
	const char *broken_promise;
};

/* The test's end undoes both. Between them, a test may change fake->spec.desc and fake->ops. */
struct fake *fake_build(struct kunit *test, const struct fake_spec *spec);
int fake_register(struct fake *fake);
/* Both at once; the test ends if that fails. */
struct fake *fake_create(struct kunit *test, const struct fake_spec *spec);
void fake_unregister(struct fake *fake);

#define FAKE_CREATE(test, ...) ({				\
	static const struct fake_spec spec_ = { __VA_ARGS__ };	\
	fake_create(test, &spec_);				\
})

#define FAKE_BUILD(test, ...) ({				\
	static const struct fake_spec spec_ = { __VA_ARGS__ };	\
	fake_build(test, &spec_);				\
})

/* The CPU that owns the PMU. */
int fake_cpu(struct fake *fake);
/* Move there and turn interrupts off, as perf does before it calls a PMU. */
void fake_enter(struct fake *fake);
static inline void fake_leave(struct fake *fake) { local_irq_enable(); }
DEFINE_GUARD(on_fake_cpu, struct fake *, fake_enter(_T), fake_leave(_T))

/* The most that can happen between two polls, at the description's top rate. */
u64 fake_poll_budget(const struct fake *fake);
/* Let events happen, with any interrupts that they raise, but with no poll. */
void fake_emit(struct fake *fake, enum fake_code code, u8 id, u64 count);
/* The same over enough time, with a poll whenever one is due. */
void fake_run(struct fake *fake, enum fake_code code, u64 count);
void fake_poll(struct fake *fake);
/* Make a system PMU's last reads this much older. Events do so too, at the top rate. */
void fake_pass_time(struct fake *fake, u64 ns);
/* Call a system PMU's interrupt handler on this CPU. */
irqreturn_t fake_call_handler(struct fake *fake);
/* Raise a line, whatever the flags say. */
void fake_raise(struct fake *fake, unsigned int line);

/* Without a word to the core, fill every register with junk. */
void fake_spoil(struct fake *fake, struct rnd_state *random);
/* Every register forgets, and no op may run until power is back. */
void fake_power_off(struct fake *fake);
void fake_power_on(struct fake *fake);
void fake_tell_idle(struct fake *fake, enum cpu_pm_event news);
/* Lose and regain power, announced by the backend, the cluster (with @regs) or the CPU. */
void fake_suspend(struct fake *fake);
void fake_resume(struct fake *fake);
/* How many counters would count now. */
unsigned int fake_counting(struct fake *fake);

/* A CPU that can go offline, and is back at the test's end. Without one, the test skips. */
int spare_cpu(struct kunit *test);

bool fake_one_per_column(struct arm_pmu *pmu, const struct armpmu_config *config,
			 unsigned int index, const struct armpmu_config *const *taken);

#endif
