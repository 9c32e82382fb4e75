// SPDX-License-Identifier: GPL-2.0
/* Group checks, the choice of a counter, and multiplexing. */

#include <linux/delay.h>

#include "events.h"
#include "observe.h"

#define EXPECT_REFUSED(test, event) KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(event), -EINVAL)

static struct perf_event *full_group(struct fake *fake, u64 config)
{
	struct perf_event *leader = staged_open(fake, config, NULL);

	for (int i = 1; i < FAKE_COUNTERS; i++)
		staged_open(fake, config, leader);
	return leader;
}

static void one_more_than_fits_is_refused(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *leader = full_group(fake, FAKE_READS);

	EXPECT_REFUSED(test, staged_try(fake, FAKE_READS, leader));
	KUNIT_EXPECT_TRUE(test, staged_add(fake, leader));
	KUNIT_EXPECT_EQ(test, fake_counting(fake), FAKE_COUNTERS);
}

static void expect_cause(struct kunit *test, struct fake *fake, struct perf_event *leader,
			 u64 config, const char *cause)
{
	EXPECT_REFUSED(test, staged_try(fake, config, leader));
	EXPECT_CONTAINS(test, sysfs_text(test, FAKE_NAME, "last_refusal"), cause);
}

static bool only_beside_its_like(struct arm_pmu *pmu, const struct armpmu_config *config,
				 unsigned int index, const struct armpmu_config *const *taken)
{
	return !taken[0] || taken[0]->code == config->code;
}

static void each_refusal_has_its_own_cause(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *leader = full_group(fake, FAKE_READS);

	expect_cause(test, fake, leader, FAKE_READS, "needs 5 counters, and there are 4");
	expect_cause(test, fake, leader, FAKE_READS | FAKE_PAIRED, "no pair");
	expect_cause(test, fake, NULL, FAKE_READS | FAKE_BANK(3), "no counter can count it");
	leader = staged_open(fake, FAKE_READS | FAKE_SHARED(1), NULL);
	expect_cause(test, fake, leader, FAKE_READS | FAKE_SHARED(2), "disagrees on a filter");
}

static void a_refusal_tells_a_fixed_counter_from_a_rule(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .ops.place = only_beside_its_like, .desc.banks = {
		{ 0, 2, 32 }, { 7, 1, 64, true, .code = FAKE_CYCLES } });

	expect_cause(test, fake, staged_open(fake, FAKE_CYCLES, NULL), FAKE_CYCLES,
		     "needs 2 counters of its kind, and there is 1");
	expect_cause(test, fake, staged_open(fake, FAKE_READS, NULL), FAKE_WRITES,
		     "beside the rest of its group");
}

static void software_members_take_no_counter(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *leader = staged_software(fake, NULL);

	for (int i = 0; i < FAKE_COUNTERS; i++) {
		staged_open(fake, FAKE_READS, leader);
		staged_software(fake, leader);
	}
	EXPECT_REFUSED(test, staged_try(fake, FAKE_READS, leader));
}

static void a_group_stays_on_one_pmu(struct kunit *test)
{
	struct fake *one = FAKE_CREATE(test), *other = FAKE_CREATE(test);
	struct perf_event *software = staged_software(one, NULL);

	EXPECT_REFUSED(test, staged_try(other, FAKE_READS, staged_open(one, FAKE_READS, NULL)));
	staged_open(one, FAKE_READS, software);
	EXPECT_REFUSED(test, staged_try(other, FAKE_READS, software));
}

static void only_disabled_siblings_go_uncounted(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *leader = full_group(fake, FAKE_READS);
	struct perf_event *sibling = list_next_entry(leader, sibling_list);

	leader->state = PERF_EVENT_STATE_OFF;
	EXPECT_REFUSED(test, staged_try(fake, FAKE_READS, leader));

	sibling->state = PERF_EVENT_STATE_OFF;
	sibling->attr.enable_on_exec = 1;
	EXPECT_REFUSED(test, staged_try(fake, FAKE_READS, leader));

	sibling->attr.enable_on_exec = 0;
	staged_open(fake, FAKE_READS, leader);
	EXPECT_REFUSED(test, staged_try(fake, FAKE_READS, leader));
}

static void a_check_ignores_the_events_that_run(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *running = full_group(fake, FAKE_READS), *waiting;
	unsigned long ops_before;

	KUNIT_ASSERT_TRUE(test, staged_add(fake, running));
	ops_before = fake->ops_called;
	waiting = full_group(fake, FAKE_WRITES);
	KUNIT_EXPECT_EQ(test, fake->ops_called, ops_before);
	KUNIT_EXPECT_FALSE(test, staged_add(fake, waiting));
	KUNIT_EXPECT_EQ(test, staged_switch(fake, &running, 1, &waiting, 1), 1);
}

static void a_group_that_half_fits_leaves_no_trace(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *first = event_open(fake, FAKE_READS);
	struct perf_event *group = full_group(fake, FAKE_READS);

	KUNIT_EXPECT_FALSE(test, staged_add(fake, group));
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 1);
	fake_emit(fake, FAKE_READS, 0, 9);
	EXPECT_COUNT(test, first, 9);
	EXPECT_COUNT(test, group, 0);
}

static void twins_agree_under_constant_traffic(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.overflow = ARMPMU_SATURATES);
	struct perf_event *leader = staged_open(fake, FAKE_READS, NULL);
	struct perf_event *twin = staged_open(fake, FAKE_READS, leader);

	fake->busy = true;
	KUNIT_ASSERT_TRUE(test, staged_add(fake, leader));
	fake_run(fake, FAKE_READS, 3ULL << FAKE_WIDTH);
	staged_del(fake, leader);
	KUNIT_EXPECT_GT(test, event_count(leader), 3ULL << FAKE_WIDTH);
	EXPECT_COUNT(test, twin, event_count(leader));
}

static void perf_multiplexes_the_excess(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *events[2 * FAKE_COUNTERS];
	unsigned int waiting = 1;
	u64 emitted = 0, total = 0;

	for (int i = 0; i < ARRAY_SIZE(events); i++)
		events[i] = event_open(fake, FAKE_READS);
	for (int turn = 0; turn < 5000 && waiting; turn++) {
		fake_emit(fake, FAKE_READS, 0, 1000);
		emitted += 1000;
		usleep_range(1000, 2000);
		waiting = 0;
		total = 0;
		for (int i = 0; i < ARRAY_SIZE(events); i++) {
			u64 count = event_count(events[i]);

			waiting += !count;
			total += count;
		}
	}
	KUNIT_EXPECT_EQ(test, waiting, 0);
	KUNIT_EXPECT_EQ(test, total, FAKE_COUNTERS * emitted);
}

static struct kunit_case group_cases[] = {
	KUNIT_CASE(one_more_than_fits_is_refused),
	KUNIT_CASE(each_refusal_has_its_own_cause),
	KUNIT_CASE(a_refusal_tells_a_fixed_counter_from_a_rule),
	KUNIT_CASE(software_members_take_no_counter),
	KUNIT_CASE(a_group_stays_on_one_pmu),
	KUNIT_CASE(only_disabled_siblings_go_uncounted),
	KUNIT_CASE(a_check_ignores_the_events_that_run),
	KUNIT_CASE(a_group_that_half_fits_leaves_no_trace),
	KUNIT_CASE(twins_agree_under_constant_traffic),
	KUNIT_CASE(perf_multiplexes_the_excess),
	{}
};

static struct kunit_suite group_suite = {
	.name = "armpmu-group",
	.test_cases = group_cases,
};

kunit_test_suite(group_suite);
