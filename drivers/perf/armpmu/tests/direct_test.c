// SPDX-License-Identifier: GPL-2.0
/* Plain registers, which the core drives without its lock and with the gate open. */

#include "../internal.h"
#include "events.h"
#include "observe.h"

#define PAST_HALF	(BIT_ULL(FAKE_WIDTH - 1) + 1)

static struct armpmu_unit *unit_of(struct fake *fake)
{
	return to_armpmu_core(&fake->pmu->pmu)->unit;
}

static struct fake *fake_on(struct kunit *test, int cpu, const struct armpmu_regs *regs)
{
	const struct fake_spec spec = {
		.regs = regs, .desc.overflow = ARMPMU_SATURATES, .desc.cpus = cpumask_of(cpu),
	};

	return fake_create(test, &spec);
}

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

static void the_timer_closes_the_gate_after_the_last_event(struct kunit *test)
{
	/* A poll every 10 ms. */
	struct fake *fake = FAKE_CREATE(test, .regs = &fake_regs,
					.desc.max_rate = 25 * BIT_ULL(FAKE_WIDTH));

	event_close(fake, event_open(fake, FAKE_READS));
	KUNIT_EXPECT_EQ(test, fake_counting(fake), 0);
	for (int tries = 0; tries < 500 && hrtimer_active(&unit_of(fake)->timer); tries++)
		schedule_timeout_uninterruptible(HZ / 100);
	KUNIT_EXPECT_FALSE(test, hrtimer_active(&unit_of(fake)->timer));
	KUNIT_EXPECT_EQ(test, fake->window.gate, 0);
}

static void an_interrupt_elsewhere_leaves_the_counters_to_the_owner(struct kunit *test)
{
	int cpu = spare_cpu(test);
	struct fake *fake = fake_on(test, cpu, &fake_regs_select_starts);
	struct perf_event *event = event_open(fake, FAKE_READS);
	u32 *count = &fake->window.counters[event->hw.idx].count;

	fake_emit(fake, FAKE_READS, 0, PAST_HALF);
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(0)), 0);
	KUNIT_EXPECT_EQ(test, armpmu_interrupt_now(fake->pmu), IRQ_HANDLED);
	KUNIT_EXPECT_EQ(test, *count, PAST_HALF);

	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(cpu)), 0);
	KUNIT_EXPECT_EQ(test, armpmu_interrupt_now(fake->pmu), IRQ_HANDLED);
	KUNIT_EXPECT_EQ(test, *count, 0);
	EXPECT_COUNT(test, event, PAST_HALF);
}

static void a_read_notices_a_full_counter(struct kunit *test)
{
	struct fake *fake = fake_on(test, 0, &fake_regs);
	struct perf_event *event = event_open(fake, FAKE_READS);

	fake_emit(fake, FAKE_READS, 0, 2 * PAST_HALF);
	EXPECT_COUNT(test, event, U32_MAX);
	EXPECT_CONTAINS(test, debugfs_text(test, FAKE_NAME), "lost overflows: 1");
}

static void a_move_brings_the_lock_back_until_all_is_closed(struct kunit *test)
{
	int cpu = spare_cpu(test);
	struct fake *fake = fake_on(test, cpu, &fake_regs);
	struct perf_event *event = event_open(fake, FAKE_READS);

	KUNIT_EXPECT_NOT_NULL(test, unit_of(fake)->shortcuts);
	fake_emit(fake, FAKE_READS, 0, 7);
	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
	event_close(fake, event_open(fake, FAKE_WRITES));
	KUNIT_EXPECT_NULL(test, unit_of(fake)->shortcuts);
	fake_emit(fake, FAKE_READS, 0, 100);
	EXPECT_COUNT(test, event, 107);

	event_close(fake, event);
	KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	event_open(fake, FAKE_READS);
	KUNIT_EXPECT_NOT_NULL(test, unit_of(fake)->shortcuts);
}

static void a_backend_that_may_suspend_keeps_the_lock(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test, .regs = &fake_regs);

	fake->spec.desc.flags &= ~ARMPMU_NEVER_SUSPENDS;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	event_open(fake, FAKE_READS);
	KUNIT_EXPECT_NULL(test, unit_of(fake)->shortcuts);
}

static struct kunit_case direct_cases[] = {
	KUNIT_CASE(only_a_group_pauses_the_others),
	KUNIT_CASE(the_timer_closes_the_gate_after_the_last_event),
	KUNIT_CASE(an_interrupt_elsewhere_leaves_the_counters_to_the_owner),
	KUNIT_CASE(a_read_notices_a_full_counter),
	KUNIT_CASE(a_move_brings_the_lock_back_until_all_is_closed),
	KUNIT_CASE(a_backend_that_may_suspend_keeps_the_lock),
	{}
};

static struct kunit_suite direct_suite = {
	.name = "armpmu-direct",
	.test_cases = direct_cases,
};

kunit_test_suite(direct_suite);
