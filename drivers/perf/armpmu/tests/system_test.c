// SPDX-License-Identifier: GPL-2.0
/* What the system scope does to a block, and what it leaves alone. */

#include "events.h"
#include "observe.h"

#define RANGE	BIT_ULL(FAKE_WIDTH)
#define WINDOW	(RANGE / 16)

/* Whether the gate is open between pmu_disable and pmu_enable, once @event has left. */
static bool gate_stays_open(struct fake *fake, struct perf_event *event)
{
	struct pmu *pmu = event->pmu;
	bool open;

	guard(on_fake_cpu)(fake);
	pmu->pmu_disable(pmu);
	pmu->del(event, 0);
	event->state = PERF_EVENT_STATE_INACTIVE;
	open = fake->window.gate;
	pmu->pmu_enable(pmu);
	return open;
}

static void only_a_group_pauses_the_others(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .regs = &fake_regs);
	struct perf_event *alone = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *leader = staged_open(fake, FAKE_WRITES, NULL);

	staged_open(fake, FAKE_WRITES, leader);
	KUNIT_ASSERT_TRUE(test, staged_add(fake, alone) && staged_add(fake, leader));
	KUNIT_EXPECT_TRUE(test, gate_stays_open(fake, alone));
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 2);
	KUNIT_EXPECT_FALSE(test, gate_stays_open(fake, leader));
}

/* A busy fake has one event before each op. */
static void a_bystander_misses_nothing(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.overflow = ARMPMU_SATURATES);
	struct perf_event *bystander = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *visitor = staged_open(fake, FAKE_WRITES, NULL);
	unsigned long before;

	KUNIT_ASSERT_TRUE(test, staged_add(fake, bystander));
	before = fake->ops_called;
	fake->busy = true;
	KUNIT_ASSERT_TRUE(test, staged_add(fake, visitor));
	KUNIT_ASSERT_EQ(test, staged_switch(fake, &visitor, 1, &visitor, 1), 1);
	staged_del(fake, visitor);
	fake->busy = false;
	before = fake->ops_called - before;
	KUNIT_EXPECT_GT(test, before, 0);
	EXPECT_COUNT(test, bystander, before);
}

static void the_gate_closes_with_the_last_event(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .regs = &fake_regs);

	event_close(fake, event_open(fake, FAKE_READS));
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 0);
	KUNIT_EXPECT_EQ(test, fake->window.gate, 0);
}

static void a_first_event_resets_the_block_and_a_rotation_does_not(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *first = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *second = staged_open(fake, FAKE_WRITES, NULL);
	unsigned long before = fake->resets;

	KUNIT_ASSERT_TRUE(test, staged_add(fake, first));
	KUNIT_EXPECT_EQ(test, fake->resets, before + 1);
	KUNIT_ASSERT_EQ(test, staged_switch(fake, &first, 1, &second, 1), 1);
	KUNIT_EXPECT_EQ(test, fake->resets, before + 1);
	staged_del(fake, second);
	KUNIT_ASSERT_TRUE(test, staged_add(fake, second));
	KUNIT_EXPECT_EQ(test, fake->resets, before + 2);
}

static void an_unused_block_is_not_touched(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .checks = true,
					.desc.flags = ARMPMU_CLUSTER_POWERED |
						      ARMPMU_NEVER_SUSPENDS);
	struct perf_event *event = event_open(fake, FAKE_READS);
	unsigned long before;

	perf_event_disable(event);
	before = fake->ops_called;
	fake_poll(fake);
	fake_suspend(fake);
	fake_resume(fake);
	fake_tell_idle(fake, CPU_CLUSTER_PM_ENTER);
	fake_tell_idle(fake, CPU_CLUSTER_PM_EXIT);
	EXPECT_COUNT(test, event, 0);
	KUNIT_EXPECT_EQ(test, fake->ops_called, before);
}

static void an_unused_block_that_interrupts_is_quietened(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .nr_irqs = 1);

	/* The core cannot know that power has come and gone. */
	fake_power_on(fake);
	fake->needs_reset = false;
	KUNIT_EXPECT_EQ(test, fake_call_handler(fake), IRQ_NONE);
	KUNIT_EXPECT_FALSE(test, fake->counters[0].overflowed);
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 0);
}

static void another_devices_interrupt_resets_nothing(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .nr_irqs = 1);
	unsigned long before = fake->resets;

	KUNIT_EXPECT_EQ(test, fake_call_handler(fake), IRQ_NONE);
	KUNIT_EXPECT_EQ(test, fake->resets, before);
}

static void an_interrupt_after_a_resume_begins_with_a_reset(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .nr_irqs = 1);
	unsigned long before;

	fake_suspend(fake);
	fake_resume(fake);
	before = fake->resets;
	for (int i = 0; i < 2; i++)
		KUNIT_EXPECT_EQ(test, fake_call_handler(fake), IRQ_NONE);
	KUNIT_EXPECT_NULL(test, fake->broken_promise);
	KUNIT_EXPECT_EQ(test, fake->resets, before + 1);
}

static void add_without_pmu_enable(struct fake *fake, struct perf_event *event)
{
	guard(on_fake_cpu)(fake);
	KUNIT_EXPECT_EQ(fake->test, event->pmu->add(event, PERF_EF_START), 0);
	event->state = PERF_EVENT_STATE_ACTIVE;
}

/* perf stops calling pmu_enable once a pinned cgroup event has failed to fit. */
static void a_pmu_that_perf_left_disabled_still_counts(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *alone = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *leader = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *member = staged_open(fake, FAKE_READS, leader);
	struct kmsg_dump_iter mark = log_mark();

	add_without_pmu_enable(fake, alone);
	fake_emit(fake, FAKE_READS, 0, 3);
	EXPECT_COUNT(test, alone, 3);

	/* Nothing tells where a group ends, so it waits for the poll. */
	add_without_pmu_enable(fake, leader);
	add_without_pmu_enable(fake, member);
	fake_poll(fake);
	fake_emit(fake, FAKE_READS, 0, 40);
	EXPECT_COUNT(test, member, 40);
	KUNIT_EXPECT_EQ(test, log_count(mark, "left the PMU disabled"), 1);
}

static void junk_in_a_running_block_is_not_counted(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .checks = true);
	struct perf_event *event = event_open(fake, FAKE_READS | FAKE_FILTER(1));
	struct kmsg_dump_iter mark = log_mark();
	struct rnd_state random;

	/* The junk is now above the counter's value, and now below. */
	prandom_seed_state(&random, 1);
	for (int round = 1; round <= 8; round++) {
		fake_emit(fake, FAKE_READS, 1, 10);
		EXPECT_COUNT(test, event, round * 10);
		fake_spoil(fake, &random);
		if (round % 2)
			fake_poll(fake);
		else
			EXPECT_COUNT(test, event, round * 10);
	}
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 8);
}

static void a_reset_just_after_the_check_is_no_wrap(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .checks = true);
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	fake_emit(fake, FAKE_READS, 0, 10);
	EXPECT_COUNT(test, event, 10);
	fake->forgets_in_read = true;
	EXPECT_COUNT(test, event, 10);
	fake_poll(fake);
	fake_emit(fake, FAKE_READS, 0, 5);
	EXPECT_COUNT(test, event, 15);
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 1);
}

/* The gate is closed for the last read, so the block cannot be asked. */
static void a_reset_during_a_pause_takes_nothing_from_a_64_bit_count(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .checks = true, .desc.banks = { { 0, 1, 64 } });
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	fake_emit(fake, FAKE_READS, 0, 10);
	EXPECT_COUNT(test, event, 10);
	fake->forgets_in_read = true;
	perf_event_disable(event);
	EXPECT_COUNT(test, event, 10);
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 1);
}

static void no_counter_is_believed_once_one_has_shown_a_reset(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .checks = true);
	struct perf_event *one = event_open(fake, FAKE_READS);
	struct perf_event *other = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, 10);
	fake_poll(fake);
	fake->forgets_in_read = true;
	fake_poll(fake);
	EXPECT_COUNT(test, one, 10);
	EXPECT_COUNT(test, other, 10);
}

/* With a stopped event, the poll asks the block a second time. */
static void a_reset_between_the_checks_of_a_poll_is_reported(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .checks = true);
	struct perf_event *running = event_open(fake, FAKE_READS);
	struct perf_event *stopped = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	scoped_guard(on_fake_cpu, fake)
		stopped->pmu->stop(stopped, PERF_EF_UPDATE);
	fake->forgets_after_check = true;
	fake_poll(fake);
	fake_poll(fake);
	fake_emit(fake, FAKE_READS, 0, 5);
	EXPECT_COUNT(test, running, 5);
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 1);
}

static bool gate_is_open(struct arm_pmu *pmu, bool enabled)
{
	return ((struct fake *)pmu->desc.priv)->gate_open;
}

/* The end of the pause opens the gate, after which the block seems to be set up. */
static void a_reset_that_a_pause_hides_is_still_repaired(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test, .desc.banks = { { 0, 2, 64 } });
	struct perf_event *leader, *member;
	struct kmsg_dump_iter mark = log_mark();

	fake->ops.is_set_up = gate_is_open;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	leader = staged_open(fake, FAKE_READS, NULL);
	member = staged_open(fake, FAKE_READS, leader);
	add_without_pmu_enable(fake, leader);
	add_without_pmu_enable(fake, member);
	fake_poll(fake);
	fake_emit(fake, FAKE_READS, 0, 10);
	fake_poll(fake);

	fake->forgets_in_read = true;
	scoped_guard(on_fake_cpu, fake)
		member->pmu->stop(member, PERF_EF_UPDATE);
	fake_poll(fake);
	fake_emit(fake, FAKE_READS, 0, 5);
	EXPECT_COUNT(test, leader, 15);
	EXPECT_COUNT(test, member, 10);
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 1);
}

static bool never_set_up(struct arm_pmu *pmu, bool enabled)
{
	return false;
}

static void a_gate_that_cannot_be_read_back_is_trusted(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test);
	struct perf_event *event;

	fake->ops.is_set_up = never_set_up;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	event = event_open(fake, FAKE_READS);
	fake_run(fake, FAKE_READS, 2 * RANGE);
	EXPECT_COUNT(test, event, 2 * RANGE);
}

static void a_read_notices_a_full_counter(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .regs = &fake_regs,
					.desc.overflow = ARMPMU_SATURATES);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, RANGE + 2);
	EXPECT_COUNT(test, event, U32_MAX);
	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "lost overflows: 1");
}

static void a_hidden_counter_is_zeroed_at_each_poll(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.overflow = ARMPMU_SATURATES,
					.desc.flags = ARMPMU_ZERO_EACH_POLL);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_run(fake, FAKE_READS, 5);
	KUNIT_EXPECT_EQ(test, fake->counters[event->hw.idx].value, 0);
	EXPECT_COUNT(test, event, 5);
}

static void a_window_that_ends_unannounced_is_logged(struct kunit *test)
{
	for (int has_line = 0; has_line < 2; has_line++) {
		const struct fake_spec spec = {
			.desc.overflow = ARMPMU_WINDOWED, .window = WINDOW, .nr_irqs = has_line,
		};
		struct fake *fake = fake_create(test, &spec);
		struct perf_event *event = event_open(fake, FAKE_READS);
		struct kmsg_dump_iter mark = log_mark();

		fake->dead_line = true;
		fake_run(fake, FAKE_READS, 3 * WINDOW);
		KUNIT_EXPECT_EQ(test, log_count(mark, "events were lost"), 1);
		fake_emit(fake, FAKE_READS, 0, 7);
		EXPECT_COUNT(test, event, WINDOW + 7);
	}
}

static void a_window_of_known_length_needs_no_interrupt(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.overflow = ARMPMU_WINDOWED, .window = WINDOW,
					.desc.window_ns = 100 * NSEC_PER_MSEC);
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "poll period: 50000 us");
	for (int half = 0; half < 20; half++)
		fake_run(fake, FAKE_READS, WINDOW / 2);
	EXPECT_COUNT(test, event, 10 * WINDOW);
	KUNIT_EXPECT_EQ(test, log_count(mark, "events were lost"), 0);
}

static struct kunit_case system_cases[] = {
	KUNIT_CASE(only_a_group_pauses_the_others),
	KUNIT_CASE(a_bystander_misses_nothing),
	KUNIT_CASE(the_gate_closes_with_the_last_event),
	KUNIT_CASE(a_first_event_resets_the_block_and_a_rotation_does_not),
	KUNIT_CASE(an_unused_block_is_not_touched),
	KUNIT_CASE(an_unused_block_that_interrupts_is_quietened),
	KUNIT_CASE(another_devices_interrupt_resets_nothing),
	KUNIT_CASE(an_interrupt_after_a_resume_begins_with_a_reset),
	KUNIT_CASE(a_pmu_that_perf_left_disabled_still_counts),
	KUNIT_CASE(junk_in_a_running_block_is_not_counted),
	KUNIT_CASE(a_reset_just_after_the_check_is_no_wrap),
	KUNIT_CASE(a_reset_during_a_pause_takes_nothing_from_a_64_bit_count),
	KUNIT_CASE(no_counter_is_believed_once_one_has_shown_a_reset),
	KUNIT_CASE(a_reset_between_the_checks_of_a_poll_is_reported),
	KUNIT_CASE(a_reset_that_a_pause_hides_is_still_repaired),
	KUNIT_CASE(a_gate_that_cannot_be_read_back_is_trusted),
	KUNIT_CASE(a_read_notices_a_full_counter),
	KUNIT_CASE(a_hidden_counter_is_zeroed_at_each_poll),
	KUNIT_CASE(a_window_that_ends_unannounced_is_logged),
	KUNIT_CASE(a_window_of_known_length_needs_no_interrupt),
	{}
};

static struct kunit_suite system_suite = {
	.name = "armpmu-system",
	.test_cases = system_cases,
};

kunit_test_suite(system_suite);
