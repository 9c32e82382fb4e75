// SPDX-License-Identifier: GPL-2.0
/* The CPU scope over a fake: its cached registers, its interrupt, and pending samples. */

#include <linux/delay.h>

#include "events.h"
#include "observe.h"

#define RANGE	BIT_ULL(FAKE_WIDTH)
#define PERIOD	1000

#define CPU_CREATE(test, ...) FAKE_CREATE(test, .cpu = true, __VA_ARGS__)

static void a_task_switch_costs_two_writes_and_a_read_each(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test);
	struct perf_event *leader = staged_open(fake, FAKE_READS, NULL);
	unsigned long before, tick;
	u64 rounds = 0;

	staged_open(fake, FAKE_WRITES, leader);
	staged_open(fake, FAKE_MISSES, leader);
	do {
		tick = jiffies;
		staged_del(fake, leader);
		KUNIT_ASSERT_TRUE(test, staged_add(fake, leader));
		fake_emit(fake, FAKE_READS, 0, 5);

		before = fake->ops_called;
		staged_del(fake, leader);
		fake_emit(fake, FAKE_READS, 0, 50);
		KUNIT_ASSERT_TRUE(test, staged_add(fake, leader));
	} while (++rounds < 1000 && time_after(jiffies, tick));

	KUNIT_EXPECT_EQ(test, fake->ops_called - before, 2 + 3);
	fake_emit(fake, FAKE_READS, 0, 500);
	EXPECT_COUNT(test, leader, 5 * rounds + 500);
}

static void events_return_to_their_counters(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test);
	struct perf_event *events[] = {
		staged_open(fake, FAKE_READS, NULL), staged_open(fake, FAKE_WRITES, NULL),
	};
	struct perf_event *reversed[] = { events[1], events[0] };
	struct perf_event *newcomer = staged_open(fake, FAKE_MISSES, NULL);
	unsigned long before, tick, rounds = 0;

	do {
		tick = jiffies;
		KUNIT_ASSERT_EQ(test, staged_switch(fake, events, 2, events, 2), 2);
		KUNIT_ASSERT_EQ(test, staged_switch(fake, events, 2, &newcomer, 1), 1);
		before = fake->selects;
		KUNIT_ASSERT_EQ(test, staged_switch(fake, &newcomer, 1, reversed, 2), 2);
	} while (++rounds < 1000 && time_after(jiffies, tick));
	KUNIT_EXPECT_EQ(test, fake->selects, before);

	fake_emit(fake, FAKE_READS, 0, 1);
	fake_emit(fake, FAKE_WRITES, 0, 20);
	fake_emit(fake, FAKE_MISSES, 0, 300);
	EXPECT_COUNT(test, events[0], 1);
	EXPECT_COUNT(test, events[1], 20);
	EXPECT_COUNT(test, newcomer, 0);
}

static void a_pair_fits_however_the_others_are_scattered(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test);
	struct perf_event *pair = staged_open(fake, FAKE_READS | FAKE_PAIRED, NULL);
	struct perf_event *singles[FAKE_COUNTERS];

	for (int i = 0; i < FAKE_COUNTERS; i++)
		singles[i] = staged_open(fake, FAKE_READS | FAKE_FILTER(i % 2), NULL);
	KUNIT_ASSERT_EQ(test, staged_switch(fake, NULL, 0, singles, FAKE_COUNTERS), FAKE_COUNTERS);
	staged_del(fake, singles[0]);
	KUNIT_EXPECT_FALSE(test, staged_add(fake, pair));
	staged_del(fake, singles[3]);
	fake_emit(fake, FAKE_READS, 1, 1);

	KUNIT_ASSERT_TRUE(test, staged_add(fake, pair));
	fake_emit(fake, FAKE_READS, 1, 20);
	fake_emit(fake, FAKE_READS, 2, 300);
	EXPECT_COUNT(test, singles[1], 21);
	EXPECT_COUNT(test, singles[2], 321);
	EXPECT_COUNT(test, pair, 320);
}

/* As another user of the PMU might. */
static void overwrite_registers(struct fake *fake)
{
	guard(on_fake_cpu)(fake);
	for (int i = 0; i < FAKE_COUNTERS; i++)
		fake->counters[i] = (struct fake_counter){ fake->counters[i].bank };
	fake->gate_open = false;
	fake->spoilt = true;
}

static void cached_registers_expire_at_the_next_tick(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, 3);
	perf_event_disable(event);
	overwrite_registers(fake);
	schedule_timeout_uninterruptible(1);
	perf_event_enable(event);
	fake_emit(fake, FAKE_READS, 0, 2 * RANGE);
	EXPECT_COUNT(test, event, 2 * RANGE + 3);
	KUNIT_EXPECT_STREQ(test, sysfs_text(test, FAKE_NAME, "losses"), "0");
}

static void a_first_add_programs_all_that_it_needs(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *old = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *new = staged_open(fake, FAKE_READS, NULL);

	KUNIT_ASSERT_TRUE(test, staged_add(fake, old));
	staged_del(fake, old);
	overwrite_registers(fake);
	KUNIT_ASSERT_TRUE(test, staged_add(fake, new));
	fake_emit(fake, FAKE_READS, 0, 2 * RANGE);
	EXPECT_COUNT(test, new, 2 * RANGE);
}

static void opening_an_event_leaves_the_others_alone(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *old = event_open(fake, FAKE_READS), *new;
	unsigned long resets = fake->resets, selects = fake->selects;

	fake_emit(fake, FAKE_READS, 0, 3);
	new = staged_open(fake, FAKE_READS, NULL);
	KUNIT_ASSERT_TRUE(test, staged_add(fake, new));
	KUNIT_EXPECT_EQ(test, fake->resets, resets);
	KUNIT_EXPECT_EQ(test, fake->selects, selects + 1);
	fake_emit(fake, FAKE_READS, 0, 40);
	EXPECT_COUNT(test, old, 43);
	EXPECT_COUNT(test, new, 40);
}

static void no_counter_stays_enabled_after_the_last_close(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *single = event_open(fake, FAKE_READS);
	struct perf_event *pair = event_open(fake, FAKE_WRITES | FAKE_PAIRED);

	KUNIT_EXPECT_EQ(test, fake_counting(fake), 3);
	event_close(fake, pair);
	event_close(fake, single);
	for (int i = 0; i < FAKE_COUNTERS; i++)
		KUNIT_EXPECT_FALSE_MSG(test, fake->counters[i].started, "counter %d", i);
}

/* An irq_work does what is left, and on some boards that waits for the next tick. */
static void let_work_run(void)
{
	msleep(30);
}

static void a_counter_that_was_reset_has_not_wrapped(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	fake_emit(fake, FAKE_READS, 0, 3);
	EXPECT_COUNT(test, event, 3);
	fake->counters[event->hw.idx] = (struct fake_counter){ fake->counters[0].bank };
	fake->spoilt = true;
	EXPECT_COUNT(test, event, 3);

	fake_emit(fake, FAKE_READS, 0, 2 * RANGE);
	EXPECT_COUNT(test, event, 2 * RANGE + 3);
	let_work_run();
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 1);
}

/* Nothing else is changed, so the backend cannot tell. */
static void a_wide_counter_that_was_zeroed_has_not_wrapped(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1, .desc.banks = { { 0, 4, 64 } });
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	fake_emit(fake, FAKE_READS, 0, 3);
	EXPECT_COUNT(test, event, 3);
	fake->counters[event->hw.idx].value = 0;
	EXPECT_COUNT(test, event, 3);

	let_work_run();
	fake_emit(fake, FAKE_READS, 0, 40);
	EXPECT_COUNT(test, event, 43);
	KUNIT_EXPECT_EQ(test, log_count(mark, "lost its settings"), 1);
}

static void a_flag_does_not_make_a_zeroed_wide_counter_wrap(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1, .desc.banks = { { 0, 4, 64 } });
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake->counters[event->hw.idx].value = RANGE;
	fake->counters[event->hw.idx].overflowed = true;
	fake_raise(fake, 0);
	EXPECT_COUNT(test, event, 0);
	KUNIT_EXPECT_STREQ(test, sysfs_text(test, FAKE_NAME, "losses"), "1");
}

/* Only the missing overflow flag tells. */
static void zeroing_a_narrow_counter_costs_no_other_its_count(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct perf_event *other = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, 3);
	fake->counters[event->hw.idx].value = 0;
	EXPECT_COUNT(test, event, 0);
	KUNIT_EXPECT_STREQ(test, sysfs_text(test, FAKE_NAME, "losses"), "1");

	fake_emit(fake, FAKE_READS, 0, 40);
	EXPECT_COUNT(test, event, 40);
	EXPECT_COUNT(test, other, 43);
}

static void a_proven_line_needs_no_timer(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *event;

	/* Registration has left a counter one cycle from its overflow. */
	fake_emit(fake, FAKE_CYCLES, 0, 1);
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 0);
	event = event_open(fake, FAKE_READS);
	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), ", working");
	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "timer idle");
	fake_emit(fake, FAKE_READS, 0, 3 * RANGE);
	EXPECT_COUNT(test, event, 3 * RANGE);
}

static void a_line_that_fails_the_proof_is_polled(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct kmsg_dump_iter mark = log_mark();
	struct perf_event *event;

	fake->dead_line = true;
	fake_emit(fake, FAKE_CYCLES, 0, 1);
	event = event_open(fake, FAKE_READS);
	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "timer armed");
	fake_run(fake, FAKE_READS, 3 * RANGE);
	EXPECT_COUNT(test, event, 3 * RANGE);
	let_work_run();
	KUNIT_EXPECT_EQ(test, log_count(mark, "interrupt is dead"), 1);
}

static void count_sample(struct perf_event *event, struct perf_sample_data *sample,
			 struct pt_regs *regs)
{
	unsigned int *samples = event->overflow_handler_context;

	++*samples;
}

static struct perf_event *sampler_open(struct fake *fake, unsigned int **samples)
{
	struct perf_event_attr attr = fake_attr(fake, FAKE_READS);
	struct perf_event *event;

	*samples = kunit_kzalloc(fake->test, sizeof(**samples), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(fake->test, *samples);
	attr.sample_period = PERIOD;
	event = event_try(fake, attr, fake_cpu(fake), NULL);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(fake->test, event);
	event->overflow_handler = count_sample;
	event->overflow_handler_context = *samples;
	return event;
}

/* End a period, and disable the event before the interrupt can come. */
static void leave_a_sample_pending(struct fake *fake, struct perf_event *event)
{
	fake->dead_line = true;
	fake_emit(fake, FAKE_READS, 0, PERIOD);
	perf_event_disable(event);
	fake->dead_line = false;
}

static void a_pending_sample_does_not_wait_for_the_next_event(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);

	for (int round = 1; round <= 3; round++) {
		leave_a_sample_pending(fake, event);
		KUNIT_EXPECT_EQ(test, *samples, round - 1);
		perf_event_enable(event);
		let_work_run();
		KUNIT_EXPECT_EQ(test, *samples, round);
	}
}

static void a_new_period_cancels_a_pending_sample(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);

	leave_a_sample_pending(fake, event);
	KUNIT_ASSERT_EQ(test, perf_event_period(event, 5 * PERIOD), 0);
	perf_event_enable(event);
	fake_emit(fake, FAKE_READS, 0, 5 * PERIOD - 1);
	let_work_run();
	KUNIT_EXPECT_EQ(test, *samples, 0);
	fake_emit(fake, FAKE_READS, 0, 1);
	KUNIT_EXPECT_EQ(test, *samples, 1);
}

static void an_nmi_in_mid_change_is_served_afterwards(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);

	fake->dead_line = true;
	fake_emit(fake, FAKE_READS, 0, PERIOD + 1);
	fake->nmi_in_op = true;
	scoped_guard(on_fake_cpu, fake)
		event->pmu->read(event);
	KUNIT_EXPECT_FALSE(test, fake->nmi_in_op);
	let_work_run();
	KUNIT_EXPECT_EQ(test, *samples, 1);
	EXPECT_COUNT(test, event, PERIOD + 1);
}

/* A flag that the NMI left set would bring it back until the line was given up as stuck. */
static void an_nmi_on_the_way_to_idle_is_acknowledged(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);

	fake->dead_line = true;
	fake_emit(fake, FAKE_READS, 0, PERIOD);
	KUNIT_ASSERT_TRUE(test, fake->counters[event->hw.idx].overflowed);
	fake->nmi_in_op = true;
	fake_tell_idle(fake, CPU_PM_ENTER);
	KUNIT_EXPECT_FALSE(test, fake->counters[event->hw.idx].overflowed);
	fake_tell_idle(fake, CPU_PM_EXIT);
	let_work_run();
	KUNIT_EXPECT_EQ(test, *samples, 1);
}

/* Some hypervisors keep the line high for as long as a flag is set, whatever else is disabled. */
static void an_overflow_is_acknowledged_after_the_pmu_goes_down(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct kmsg_dump_iter mark = log_mark();
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);
	struct fake_counter *counter = &fake->counters[event->hw.idx];

	fake->dead_line = true;
	fake_emit(fake, FAKE_READS, 0, PERIOD);
	KUNIT_ASSERT_TRUE(test, counter->overflowed);
	fake_tell_idle(fake, CPU_PM_ENTER);
	for (int i = 0; i < 2000 && counter->overflowed; i++)
		fake_raise(fake, 0);
	KUNIT_EXPECT_FALSE(test, counter->overflowed);
	fake_tell_idle(fake, CPU_PM_EXIT);
	let_work_run();
	KUNIT_EXPECT_EQ(test, *samples, 1);
	KUNIT_EXPECT_EQ(test, log_count(mark, "interrupt is stuck"), 0);
}

static void a_cpu_without_the_pmu_takes_no_event(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .cpu_lacks_it = true);
	struct perf_event_attr attr = fake_attr(fake, FAKE_READS);

	attr.disabled = true;
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(event_try(fake, attr, fake_cpu(fake), NULL)),
			-EINVAL);
	KUNIT_EXPECT_EQ(test, fake->ops_called, 0);
}

static struct kunit_case cpu_cases[] = {
	KUNIT_CASE(a_task_switch_costs_two_writes_and_a_read_each),
	KUNIT_CASE(events_return_to_their_counters),
	KUNIT_CASE(a_pair_fits_however_the_others_are_scattered),
	KUNIT_CASE(cached_registers_expire_at_the_next_tick),
	KUNIT_CASE(a_first_add_programs_all_that_it_needs),
	KUNIT_CASE(opening_an_event_leaves_the_others_alone),
	KUNIT_CASE(no_counter_stays_enabled_after_the_last_close),
	KUNIT_CASE(a_counter_that_was_reset_has_not_wrapped),
	KUNIT_CASE(a_wide_counter_that_was_zeroed_has_not_wrapped),
	KUNIT_CASE(a_flag_does_not_make_a_zeroed_wide_counter_wrap),
	KUNIT_CASE(zeroing_a_narrow_counter_costs_no_other_its_count),
	KUNIT_CASE(a_proven_line_needs_no_timer),
	KUNIT_CASE(a_line_that_fails_the_proof_is_polled),
	KUNIT_CASE(a_pending_sample_does_not_wait_for_the_next_event),
	KUNIT_CASE(a_new_period_cancels_a_pending_sample),
	KUNIT_CASE(an_nmi_in_mid_change_is_served_afterwards),
	KUNIT_CASE(an_nmi_on_the_way_to_idle_is_acknowledged),
	KUNIT_CASE(an_overflow_is_acknowledged_after_the_pmu_goes_down),
	KUNIT_CASE(a_cpu_without_the_pmu_takes_no_event),
	{}
};

static struct kunit_suite cpu_suite = {
	.name = "armpmu-cpu",
	.test_cases = cpu_cases,
};

kunit_test_suite(cpu_suite);
