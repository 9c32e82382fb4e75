// SPDX-License-Identifier: GPL-2.0
/*
 * Random sequences over every kind of hardware. The reference knows nothing of
 * counters: an event must count whatever matched it while it was scheduled and
 * started, and the block had power. Meanwhile one event is read in the middle of
 * every op.
 */

#include <linux/cpu.h>
#include <linux/moduleparam.h>
#include <linux/prandom.h>

#include "events.h"
#include "observe.h"

#define MAX_GROUPS	6
#define MAX_MEMBERS	3
#define NR_IDS		3
/* Each takes as long as a thousand other steps. */
#define STEPS_PER_HOTPLUG 1500
#define STEPS_PER_HISTORY 100

static unsigned long long seed;
module_param(seed, ullong, 0444);
MODULE_PARM_DESC(seed, "Seed of the property test; random if zero");

static unsigned int steps = 3000;
module_param(steps, uint, 0444);
MODULE_PARM_DESC(steps, "Steps of the property test on each kind of hardware");

struct member {
	struct perf_event *event;
	u64 expected;
	bool stopped;
};

struct group {
	struct member members[MAX_MEMBERS];
	unsigned int size;
	bool scheduled;
};

struct run {
	struct kunit *test;
	struct fake *fake;
	struct rnd_state random;
	unsigned int step;
	struct group groups[MAX_GROUPS];
	/* A real event, which perf itself moves at hotplug. It is not always open. */
	struct member real;
	u64 since_poll;
	/* The reads of a count that was not zero. */
	unsigned int checks;
	int spare_cpu;
	bool suspended;
	/* The registers are being spoilt under running events, so any count will do. */
	bool lawless;
	/* A hash of what fitted, and of every count that was read. */
	u64 outcome;
};

#define ALL_FIXED	{ { 0, 4, 32, true, .code = FAKE_READS } }
#define TOO_FAST	BIT_ULL(50)

static const struct fake_spec hardware[] = {
	{ "plain" },
	{ "enable masks", .commits = true, .nr_irqs = 1 },
	{ "saturating", .lacks = FAKE_SELECT, .desc.overflow = ARMPMU_SATURATES },
	{ "saturating without a gate", .lacks = FAKE_ENABLE, .desc.overflow = ARMPMU_SATURATES,
	  .desc.flags = ARMPMU_WRITES_ZERO },
	{ "stopping all", .commits = true, .nr_irqs = 1, .desc.overflow = ARMPMU_STOPS_ALL },
	{ "paced by cycles", .nr_irqs = 1, .desc.overflow = ARMPMU_STOPS_ALL,
	  .desc.flags = ARMPMU_WRITES_ZERO,
	  .desc.banks = { { 0, 1, 32, true, true, FAKE_CYCLES }, { 1, 3, 32 } } },
	{ "windowed", .nr_irqs = 1, .lacks = FAKE_WRITE, .window = 1 << 29,
	  .desc.overflow = ARMPMU_WINDOWED, .desc.flags = ARMPMU_DISABLE_CLEARS },
	{ "never written", .nr_irqs = 1, .lacks = FAKE_WRITE | FAKE_RESET },
	{ "cleared by a write", .desc.overflow = ARMPMU_SATURATES,
	  .desc.flags = ARMPMU_WRITE_CLEARS | ARMPMU_WRITES_ZERO },
	{ "cleared by a start", .desc.flags = ARMPMU_START_CLEARS },
	{ "cleared by the gate", .commits = true, .desc.flags = ARMPMU_ENABLE_CLEARS },
	{ "a line per counter", .nr_irqs = FAKE_COUNTERS, .desc.max_rate = TOO_FAST },
	{ "messages and no gate", .nr_irqs = 1, .commits = true, .desc.max_rate = TOO_FAST,
	  .lacks = FAKE_ENABLE | FAKE_OVERFLOW },
	{ "mixed widths", .nr_irqs = 1, .desc.banks = {
		{ 31, 1, 64, true, .code = FAKE_CYCLES },
		{ 0, 3, 16 }, { 4, 2, 40 }, { 8, 1, 64 } } },
	{ "exclusive columns", .ops.place = fake_one_per_column },
	{ "only a gate", .lacks = FAKE_START_STOP, .desc.overflow = ARMPMU_SATURATES },
	{ "free-running", .lacks = ~0U, .desc.banks = ALL_FIXED },
	{ "strict CPUs", .nr_irqs = 1, .desc.flags = ARMPMU_STRICT_CPUS },
	{ "plain registers", .regs = &fake_regs, .nr_irqs = 1 },
	{ "plain registers that saturate", .regs = &fake_regs_select_starts, .nr_irqs = 1,
	  .desc.overflow = ARMPMU_SATURATES },
	{ "checked and zeroed", .checks = true, .desc.overflow = ARMPMU_SATURATES,
	  .desc.flags = ARMPMU_ZERO_EACH_POLL },
#ifdef CONFIG_ARMPMU_CPU
	{ "a CPU", .cpu = true, .nr_irqs = 1,
	  .desc.banks = { { 31, 1, 64, true, .code = FAKE_CYCLES }, { 0, 5, 32 } } },
	{ "a polled CPU", .cpu = true },
	{ "a CPU with exclusive columns", .cpu = true, .nr_irqs = 1,
	  .ops.place = fake_one_per_column },
#endif
};

KUNIT_ARRAY_PARAM_DESC(hardware, hardware, what);

static unsigned int below(struct run *run, unsigned int limit)
{
	return reciprocal_scale(prandom_u32_state(&run->random), limit);
}

static u64 random_config(struct run *run)
{
	const struct armpmu_bank *banks = run->fake->spec.desc.banks;
	u64 config = FAKE_READS + below(run, FAKE_CYCLES);

	/* Fixed counters have no filters, and do not pair. */
	if (banks[0].fixed && config - banks[0].code < banks[0].count)
		return config;
	if (!below(run, 3))
		config |= FAKE_FILTER(below(run, NR_IDS));
	if (!below(run, 3))
		config |= FAKE_SHARED(below(run, NR_IDS));
	if (!below(run, 5))
		config |= FAKE_PAIRED;
	if (banks[1].count && !below(run, 2))
		config |= FAKE_BANK(1 + below(run, 3));
	return config;
}

static void check(struct run *run, struct member *member)
{
	u64 count = event_count(member->event);

	if (run->lawless)
		member->expected = count;
	run->outcome = run->outcome * 31 + count;
	KUNIT_ASSERT_EQ_MSG(run->test, count, member->expected,
			    "config %#llx at step %u of seed %llu", member->event->attr.config,
			    run->step, seed);
	run->checks += !!member->expected;
}

static struct member *random_member(struct run *run, struct group *group)
{
	return &group->members[below(run, group->size)];
}

static void note_scheduled(struct run *run, struct group *group, bool scheduled)
{
	run->outcome = run->outcome * 31 + scheduled;
	group->scheduled = scheduled;
	for (unsigned int i = 0; i < group->size; i++)
		group->members[i].stopped = false;
}

static void step_schedule(struct run *run, struct group *group)
{
	struct perf_event *leader = group->members[0].event;

	if (group->scheduled)
		staged_del(run->fake, leader);
	note_scheduled(run, group, !group->scheduled && staged_add(run->fake, leader));
}

/* Open a leader, or add to a group. */
static void step_open(struct run *run, struct group *group)
{
	struct perf_event *event;

	if (group->size == MAX_MEMBERS)
		return;
	if (group->scheduled)
		step_schedule(run, group);
	event = staged_try(run->fake, random_config(run), group->members[0].event);
	if (IS_ERR(event)) {
		KUNIT_ASSERT_EQ(run->test, PTR_ERR(event), -EINVAL);
		return;
	}
	group->members[group->size++].event = event;
	WRITE_ONCE(run->fake->read_in_ops, event);
	step_schedule(run, group);
}

static void step_close(struct run *run, struct group *group)
{
	if (group->scheduled)
		step_schedule(run, group);
	for (unsigned int i = 0; i < group->size; i++)
		check(run, &group->members[i]);
	staged_close(run->fake, group->members[0].event);
	memset(group, 0, sizeof(*group));
}

static void step_stop_or_start(struct run *run, struct group *group)
{
	struct member *member = random_member(run, group);

	if (!group->scheduled)
		return;
	member->stopped = !member->stopped;
	if (member->stopped)
		staged_stop(run->fake, member->event);
	else
		staged_start(run->fake, member->event);
}

static void step_read(struct run *run, struct group *group)
{
	check(run, random_member(run, group));
}

/* Take every group off, and put them back from this one on for as long as they fit. */
static void step_rotate(struct run *run, struct group *first)
{
	struct perf_event *leaders[MAX_GROUPS];
	struct group *groups[MAX_GROUPS];
	unsigned int count = 0, added;

	for (unsigned int i = 0; i < MAX_GROUPS; i++) {
		struct group *group = &run->groups[(first - run->groups + i) % MAX_GROUPS];

		if (group->size) {
			groups[count] = group;
			leaders[count++] = group->members[0].event;
		}
	}
	added = staged_switch(run->fake, leaders, count, leaders, count);
	for (unsigned int i = 0; i < count; i++)
		note_scheduled(run, groups[i], i < added);
	KUNIT_ASSERT_TRUE_MSG(run->test, added || run->real.event,
			      "an accepted group does not fit, at step %u of seed %llu",
			      run->step, seed);
}

static void step_real_event(struct run *run, struct group *group)
{
	struct perf_event_attr attr = fake_attr(run->fake, FAKE_READS);

	if (run->real.event) {
		check(run, &run->real);
		if (below(run, 4))
			return;
		event_close(run->fake, run->real.event);
		run->real.event = NULL;
		return;
	}

	/* Pinned, and on empty counters, so that perf never needs to rotate it. */
	for (group = run->groups; group < run->groups + MAX_GROUPS; group++) {
		if (group->scheduled)
			step_schedule(run, group);
	}
	attr.pinned = 1;
	run->real = (struct member){ event_try(run->fake, attr, fake_cpu(run->fake), NULL) };
	KUNIT_ASSERT_NOT_ERR_OR_NULL(run->test, run->real.event);
}

static void expect(struct member *member, enum fake_code code, u8 id, u64 count)
{
	u64 config = member->event->attr.config;
	u8 wanted = config, filter = config / FAKE_FILTER(1), shared = config / FAKE_SHARED(1);

	if (member->stopped)
		return;
	if (wanted == FAKE_CYCLES ||
	    (wanted == code && (!filter || filter == id) && (!shared || shared == id)))
		member->expected += count;
}

static void step_poll(struct run *run, struct group *group)
{
	fake_poll(run->fake);
	run->since_poll = 0;
}

static void traffic(struct run *run, enum fake_code code, u8 id, u64 count)
{
	if (run->since_poll + count > fake_poll_budget(run->fake))
		step_poll(run, NULL);
	run->since_poll += count;
	fake_emit(run->fake, code, id, count);
	if (!run->fake->powered)
		return;

	if (run->real.event)
		expect(&run->real, code, id, count);
	for (struct group *group = run->groups; group < run->groups + MAX_GROUPS; group++) {
		for (unsigned int i = 0; i < group->size && group->scheduled; i++)
			expect(&group->members[i], code, id, count);
	}
}

static void step_traffic(struct run *run, struct group *group)
{
	enum fake_code code = FAKE_READS + below(run, FAKE_CYCLES);
	u8 id = below(run, NR_IDS);

	traffic(run, code, id, below(run, fake_poll_budget(run->fake)));
}

/* At the top rate, for more than a whole range. */
static void step_overflow(struct run *run, struct group *group)
{
	enum fake_code code = (u8)random_member(run, group)->event->attr.config;
	u8 id = below(run, NR_IDS);

	for (int i = 0; i < 5; i++)
		traffic(run, code, id, fake_poll_budget(run->fake));
}

static void step_spurious_interrupt(struct run *run, struct group *group)
{
	/* A CPU that has no power runs no handler. */
	if (run->fake->spec.nr_irqs && !(run->fake->spec.cpu && run->suspended))
		fake_raise(run->fake, below(run, run->fake->spec.nr_irqs));
}

static bool cut_off(struct run *run)
{
	return (run->fake->spec.desc.flags & ARMPMU_STRICT_CPUS) && !cpu_online(run->spare_cpu);
}

/* Short spells, since nothing counts in them. */
static void step_suspend(struct run *run, struct group *group)
{
	if (cut_off(run) || (!run->suspended && below(run, 6)))
		return;
	run->suspended = !run->suspended;
	if (run->suspended)
		fake_suspend(run->fake);
	else
		fake_resume(run->fake);
}

static void step_hotplug(struct run *run)
{
	if (run->suspended)
		step_suspend(run, NULL);
	if (cut_off(run))
		fake_power_on(run->fake);
	if (cpu_online(run->spare_cpu))
		KUNIT_ASSERT_EQ(run->test, remove_cpu(run->spare_cpu), 0);
	else
		KUNIT_ASSERT_EQ(run->test, add_cpu(run->spare_cpu), 0);
	if (cut_off(run))
		fake_power_off(run->fake);
}

static const struct {
	void (*take)(struct run *run, struct group *group);
	unsigned int percent;
} choices[] = {
	{ step_open, 6 }, { step_close, 5 }, { step_schedule, 10 }, { step_stop_or_start, 10 },
	{ step_read, 14 }, { step_rotate, 10 }, { step_traffic, 26 }, { step_overflow, 8 },
	{ step_poll, 2 }, { step_spurious_interrupt, 2 }, { step_suspend, 6 },
	{ step_real_event, 1 },
};

static void take_step(struct run *run)
{
	struct group *group = &run->groups[below(run, MAX_GROUPS)];
	unsigned int draw = below(run, 100), choice = 0;

	while (group->size && draw >= choices[choice].percent)
		draw -= choices[choice++].percent;
	choices[choice].take(run, group);
}

static void take_checked_step(struct run *run)
{
	take_step(run);
	KUNIT_ASSERT_NULL_MSG(run->test, run->fake->broken_promise, "at step %u of seed %llu",
			      run->step, seed);
	cond_resched();
}

static struct run *run_begin(struct kunit *test, u64 own_seed)
{
	struct run *run = kunit_kzalloc(test, sizeof(*run), GFP_KERNEL);
	const struct fake_spec *spec = test->param_value;

	KUNIT_ASSERT_NOT_NULL(test, run);
	run->test = test;
	run->spare_cpu = spare_cpu(test);
	prandom_seed_state(&run->random, own_seed);
	run->fake = fake_build(test, spec);
	if (!spec->cpu)
		run->fake->spec.desc.cpus = cpumask_of(run->spare_cpu);
	KUNIT_ASSERT_EQ(test, fake_register(run->fake), 0);
	return run;
}

/* Take every event off the counters, and with @close, close it too. */
static void run_rest(struct run *run, bool close)
{
	if (run->suspended)
		step_suspend(run, NULL);
	if (run->real.event) {
		check(run, &run->real);
		event_close(run->fake, run->real.event);
		run->real.event = NULL;
	}
	for (struct group *group = run->groups; group < run->groups + MAX_GROUPS; group++) {
		if (group->scheduled)
			step_schedule(run, group);
		for (unsigned int i = 0; i < group->size; i++)
			check(run, &group->members[i]);
		if (group->size && close)
			step_close(run, group);
	}
}

static u64 seed_of(struct kunit *test)
{
	return seed + ((const struct fake_spec *)test->param_value - hardware);
}

static void counts_match_the_reference(struct kunit *test)
{
	struct kmsg_dump_iter mark = log_mark();
	struct run *run = run_begin(test, seed_of(test));
	unsigned int hotplug_at = below(run, STEPS_PER_HOTPLUG);

	for (run->step = 0; run->step < steps; run->step++) {
		if (run->step % STEPS_PER_HOTPLUG == hotplug_at)
			step_hotplug(run);
		take_checked_step(run);
	}

	run_rest(run, true);
	KUNIT_EXPECT_GT(test, run->checks, steps / 100);
	KUNIT_EXPECT_EQ(test, log_count(mark, "events were lost"), 0);
	KUNIT_EXPECT_EQ(test, log_count(mark, "interrupt is dead"), 0);
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 0);
}

/* Nobody tells the core of either. */
static void lose_power_or_spoil(struct run *run)
{
	if (below(run, 2)) {
		fake_spoil(run->fake, &run->random);
		return;
	}
	guard(on_fake_cpu)(run->fake);
	fake_power_on(run->fake);
	run->fake->needs_reset = false;
}

static void make_history(struct run *run, bool close)
{
	run->lawless = true;
	for (int step = 0; step < STEPS_PER_HISTORY; step++, run->step++) {
		if (!run->suspended && !below(run, 10))
			lose_power_or_spoil(run);
		take_step(run);
	}
	run_rest(run, close);
	lose_power_or_spoil(run);
	/* The core could keep no promise about registers that changed under running events. */
	run->fake->broken_promise = NULL;
	run->lawless = false;
	/* A CPU PMU trusts its own writes until the next tick. */
	if (run->fake->spec.cpu)
		schedule_timeout_uninterruptible(1);
}

static u64 measure(struct run *run, u64 own_seed)
{
	prandom_seed_state(&run->random, own_seed);
	run->outcome = 0;
	run->since_poll = 0;
	for (int step = 0; step < STEPS_PER_HISTORY; step++, run->step++)
		take_checked_step(run);
	run_rest(run, true);
	return run->outcome;
}

static void history_does_not_matter(struct kunit *test)
{
	struct run *used = run_begin(test, seed_of(test));

	for (unsigned int round = 0; round < steps / (6 * STEPS_PER_HISTORY); round++) {
		u64 own_seed = prandom_u32_state(&used->random);
		struct run *fresh = run_begin(test, own_seed);

		make_history(used, true);
		KUNIT_EXPECT_EQ_MSG(test, measure(used, own_seed), measure(fresh, own_seed),
				    "in round %u of seed %llu", round, seed);
		fake_unregister(fresh->fake);

		make_history(used, false);
		measure(used, ~own_seed);
	}
	KUNIT_EXPECT_GT(test, used->checks, steps / 100);
}

static int choose_seed(struct kunit_suite *suite)
{
	seed = seed ?: get_random_u32_above(0);
	kunit_info(suite, "to replay: armpmu_kunit.seed=%llu\n", seed);
	return 0;
}

static struct kunit_case property_cases[] = {
	KUNIT_CASE_PARAM_ATTR(counts_match_the_reference, hardware_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE_PARAM_ATTR(history_does_not_matter, hardware_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	{}
};

static struct kunit_suite property_suite = {
	.name = "armpmu-property",
	.suite_init = choose_seed,
	.test_cases = property_cases,
};

kunit_test_suite(property_suite);
