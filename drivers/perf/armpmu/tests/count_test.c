// SPDX-License-Identifier: GPL-2.0
/* Accumulation into 64 bits, and the timer behind it. */

#include <linux/delay.h>

#include "events.h"
#include "observe.h"

#define RANGE		BIT_ULL(FAKE_WIDTH)
/* Fills a counter in 4 ms, so the core must poll every millisecond. */
#define FAST_RATE	(RANGE * 250)
#define PATIENCE_MS	10000

static void only_the_selected_event_counts(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *reads = event_open(fake, FAKE_READS);
	struct perf_event *filtered = event_open(fake, FAKE_READS | FAKE_FILTER(2));

	fake_emit(fake, FAKE_READS, 1, 1);
	fake_emit(fake, FAKE_READS, 2, 20);
	fake_emit(fake, FAKE_WRITES, 2, 300);
	EXPECT_COUNT(test, reads, 21);
	EXPECT_COUNT(test, filtered, 20);
	EXPECT_COUNT(test, reads, 21);
}

static void totals_span_many_wraps(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_run(fake, FAKE_READS, 5 * RANGE + 17);
	EXPECT_COUNT(test, event, 5 * RANGE + 17);
	KUNIT_EXPECT_GE(test, fake->wraps, 5);
}

static void one_short_of_a_whole_turn_is_exact(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, RANGE - 1);
	EXPECT_COUNT(test, event, RANGE - 1);
}

static void a_disabled_event_gains_nothing(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, 1);
	perf_event_disable(event);
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 0);
	fake_emit(fake, FAKE_READS, 0, 20);
	perf_event_enable(event);
	fake_emit(fake, FAKE_READS, 0, 300);
	EXPECT_COUNT(test, event, 301);
}

static void stop_and_start_may_repeat(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *event = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *other = event_open(fake, FAKE_READS);

	KUNIT_ASSERT_TRUE(test, staged_add(fake, event));
	fake_emit(fake, FAKE_READS, 0, 1);
	staged_stop(fake, event);
	fake_emit(fake, FAKE_READS, 0, 20);
	staged_stop(fake, event);
	staged_start(fake, event);
	fake_emit(fake, FAKE_READS, 0, 300);
	staged_start(fake, event);
	EXPECT_COUNT(test, event, 301);
	EXPECT_COUNT(test, other, 321);
}

static void a_reused_counter_passes_nothing_on(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .nr_irqs = 1, .desc.banks = { { 0, 1, FAKE_WIDTH } });
	struct perf_event *old = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *new = staged_open(fake, FAKE_READS, NULL);

	/* The overflow's interrupt comes only after the switch. */
	KUNIT_ASSERT_TRUE(test, staged_add(fake, old));
	fake->dead_line = true;
	fake_emit(fake, FAKE_READS, 0, RANGE - 1);
	KUNIT_ASSERT_EQ(test, staged_switch(fake, &old, 1, &new, 1), 1);
	fake_raise(fake, 0);
	fake_emit(fake, FAKE_READS, 0, 5);
	EXPECT_COUNT(test, old, RANGE - 1);
	EXPECT_COUNT(test, new, 5);
}

static bool timer_polls(struct fake *fake)
{
	unsigned long before = READ_ONCE(fake->ops_called);

	for (int ms = 0; ms < PATIENCE_MS && READ_ONCE(fake->ops_called) == before; ms++)
		usleep_range(1000, 2000);
	return READ_ONCE(fake->ops_called) != before;
}

static bool timer_lapses(struct kunit *test)
{
	for (int ms = 0; ms < PATIENCE_MS; ms += 20) {
		if (strstr(debugfs_text(test, FAKE_NAME), "timer idle"))
			return true;
		msleep(20);
	}
	return false;
}

static void the_timer_runs_only_under_an_event(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.max_rate = FAST_RATE);

	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "poll period: 999 us, timer idle");
	for (int round = 0; round < 2; round++) {
		struct perf_event *event = event_open(fake, FAKE_READS);

		for (int step = 0; step < 6; step++) {
			fake_emit(fake, FAKE_READS, 0, RANGE / 2);
			KUNIT_ASSERT_TRUE(test, timer_polls(fake));
		}
		EXPECT_COUNT(test, event, 3 * RANGE);
		event_close(fake, event);
		KUNIT_EXPECT_TRUE(test, timer_lapses(test));
	}
}

static void wide_counters_need_no_timer(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.banks = { { 0, 1, 64 } });
	struct perf_event *event = event_open(fake, FAKE_READS);

	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "timer idle");
	fake_emit(fake, FAKE_READS, 0, S64_MAX);
	EXPECT_COUNT(test, event, S64_MAX);
}

static struct kunit_case count_cases[] = {
	KUNIT_CASE(only_the_selected_event_counts),
	KUNIT_CASE(totals_span_many_wraps),
	KUNIT_CASE(one_short_of_a_whole_turn_is_exact),
	KUNIT_CASE(a_disabled_event_gains_nothing),
	KUNIT_CASE(stop_and_start_may_repeat),
	KUNIT_CASE(a_reused_counter_passes_nothing_on),
	KUNIT_CASE(the_timer_runs_only_under_an_event),
	KUNIT_CASE(wide_counters_need_no_timer),
	{}
};

static struct kunit_suite count_suite = {
	.name = "armpmu-count",
	.test_cases = count_cases,
};

kunit_test_suite(count_suite);
