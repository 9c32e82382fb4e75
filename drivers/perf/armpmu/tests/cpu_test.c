// SPDX-License-Identifier: GPL-2.0
/* The CPU scope over a fake: its shadows, its interrupt, and the samples that it owes. */

#include <linux/delay.h>

#include "events.h"
#include "observe.h"

#define RANGE	BIT_ULL(FAKE_WIDTH)
#define PERIOD	1000

#define CPU_CREATE(test, ...) FAKE_CREATE(test, .cpu = true, __VA_ARGS__)

static void a_task_switch_costs_the_gate_and_a_read_each(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test);
	struct perf_event *leader = staged_open(fake, FAKE_READS, NULL);
	unsigned long before;

	staged_open(fake, FAKE_WRITES, leader);
	staged_open(fake, FAKE_MISSES, leader);
	KUNIT_ASSERT_TRUE(test, staged_add(fake, leader));
	fake_emit(fake, FAKE_READS, 0, 5);

	before = fake->ops_called;
	staged_del(fake, leader);
	fake_emit(fake, FAKE_READS, 0, 50);
	KUNIT_ASSERT_TRUE(test, staged_add(fake, leader));
	KUNIT_EXPECT_EQ(test, fake->ops_called - before, 2 + 3);
	fake_emit(fake, FAKE_READS, 0, 500);
	EXPECT_COUNT(test, leader, 505);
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

static void a_new_event_has_the_registers_set_up_again(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	struct perf_event *old = event_open(fake, FAKE_READS), *new;
	unsigned long before = fake->resets;

	fake_emit(fake, FAKE_READS, 0, 3);
	perf_event_disable(old);
	perf_event_enable(old);
	KUNIT_EXPECT_EQ(test, fake->resets, before);

	new = event_open(fake, FAKE_READS);
	KUNIT_EXPECT_EQ(test, fake->resets, before + 1);
	fake_emit(fake, FAKE_READS, 0, 40);
	EXPECT_COUNT(test, old, 43);
	EXPECT_COUNT(test, new, 40);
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

	let_work_run();
	fake_emit(fake, FAKE_READS, 0, 2 * RANGE);
	EXPECT_COUNT(test, event, 2 * RANGE + 3);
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
static void owe_a_sample(struct fake *fake, struct perf_event *event)
{
	fake->dead_line = true;
	fake_emit(fake, FAKE_READS, 0, PERIOD);
	perf_event_disable(event);
	fake->dead_line = false;
}

static void an_owed_sample_does_not_wait_for_the_next_event(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);

	for (int round = 1; round <= 3; round++) {
		owe_a_sample(fake, event);
		KUNIT_EXPECT_EQ(test, *samples, round - 1);
		perf_event_enable(event);
		let_work_run();
		KUNIT_EXPECT_EQ(test, *samples, round);
	}
}

static void a_new_period_cancels_an_owed_sample(struct kunit *test)
{
	struct fake *fake = CPU_CREATE(test, .nr_irqs = 1);
	unsigned int *samples;
	struct perf_event *event = sampler_open(fake, &samples);

	owe_a_sample(fake, event);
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
	KUNIT_CASE(a_task_switch_costs_the_gate_and_a_read_each),
	KUNIT_CASE(a_pair_fits_however_the_others_are_scattered),
	KUNIT_CASE(a_new_event_has_the_registers_set_up_again),
	KUNIT_CASE(a_counter_that_was_reset_has_not_wrapped),
	KUNIT_CASE(a_wide_counter_that_was_zeroed_has_not_wrapped),
	KUNIT_CASE(a_proven_line_needs_no_timer),
	KUNIT_CASE(a_line_that_fails_the_proof_is_polled),
	KUNIT_CASE(an_owed_sample_does_not_wait_for_the_next_event),
	KUNIT_CASE(a_new_period_cancels_an_owed_sample),
	KUNIT_CASE(an_nmi_in_mid_change_is_served_afterwards),
	KUNIT_CASE(an_nmi_on_the_way_to_idle_is_acknowledged),
	KUNIT_CASE(a_cpu_without_the_pmu_takes_no_event),
	{}
};

static struct kunit_suite cpu_suite = {
	.name = "armpmu-cpu",
	.test_cases = cpu_cases,
};

kunit_test_suite(cpu_suite);
