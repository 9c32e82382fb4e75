// SPDX-License-Identifier: GPL-2.0
/* A counter of user code runs on while its task is away. None of that may reach any event. */
#include "../kselftest_harness.h"
#include "lib/cpu.h"

#define LOOP 100000
#define OTHERS_LOOP (7 * LOOP)
#define ROUNDS 20
/* The user code of a round, besides its loop. */
#define ROUND_SLACK 200

static void others_loop(void)
{
	hot_loop(OTHERS_LOOP);
}

/* Whether debugfs shows a counter that runs for no event. */
static bool is_coasting(void)
{
	char line[256];
	bool found = false;
	FILE *file;

	snprintf(line, sizeof(line), "/sys/kernel/debug/armpmu/%s", this_pmu());
	file = fopen(line, "r");
	while (file && fgets(line, sizeof(line), file))
		found |= !!strstr(line, "running for no event");
	if (file)
		fclose(file);
	return found;
}

static void take_turns(struct __test_metadata *_metadata, struct partner *partner, int fd)
{
	perf_enable(fd);
	for (int round = 0; round < ROUNDS; round++) {
		hot_loop(LOOP);
		ASSERT_TRUE(partner_round(partner));
	}
	perf_disable(fd);
	EXPECT_NEAR(ROUNDS * LOOP, perf_count(fd), ROUNDS * ROUND_SLACK);
}

CPU_FIXTURE(filters, this_pmu_filters(), "a PMU with filters")

TEST_F(filters, task_without_events_adds_nothing)
{
	struct partner partner = partner_start(others_loop);
	int leader = must_open(loop_event(), 0, -1, -1);
	int twin = must_open(loop_event(), 0, -1, leader);

	take_turns(_metadata, &partner, leader);
	EXPECT_EQ(perf_count(leader), perf_count(twin));
	partner_stop(&partner);
}

/* The same event takes the counter over in motion. The others close the gate on it. */
TEST_F(filters, task_with_any_kind_of_event_keeps_its_own_count)
{
	enum { SAME, WITH_KERNEL, SAMPLING, KINDS };

	for (int kind = 0; kind < KINDS; kind++) {
		struct perf_event_attr attr = kind == WITH_KERNEL ? instructions_event() :
								    loop_event();
		struct partner partner = partner_start(others_loop);
		int own = must_open(loop_event(), 0, -1, -1), other;

		attr.sample_period = kind == SAMPLING ? 3 * LOOP : 0;
		other = must_open(attr, partner.pid, -1, -1);
		ASSERT_TRUE(partner_round(&partner));
		perf_enable(other);
		take_turns(_metadata, &partner, own);
		EXPECT_GE(perf_count(other), ROUNDS * OTHERS_LOOP - ROUND_SLACK);
		if (kind != WITH_KERNEL)
			EXPECT_NEAR(ROUNDS * OTHERS_LOOP, perf_count(other), ROUNDS * ROUND_SLACK);
		close(other);
		close(own);
		partner_stop(&partner);
	}
}

TEST_F(filters, disabled_event_gains_nothing)
{
	int fd = must_open(loop_event(), 0, -1, -1);

	for (int round = 0; round < ROUNDS; round++) {
		EXPECT_NEAR(LOOP, count_loop(fd, LOOP), loop_slack(LOOP));
		others_loop();
	}
	EXPECT_NEAR(ROUNDS * LOOP, perf_count(fd), ROUNDS * loop_slack(LOOP));
}

CPU_FIXTURE(debugfs, this_pmu_filters() && !access("/sys/kernel/debug/armpmu", F_OK),
	    "armpmu's debugfs, and a PMU with filters")

TEST_F(debugfs, only_user_code_coasts_and_only_until_the_close)
{
	for (int with_kernel = 0; with_kernel < 2; with_kernel++) {
		struct perf_event_attr attr = with_kernel ? instructions_event() : loop_event();
		int fd;

		attr.exclude_guest = 0;
		fd = must_open(attr, 0, -1, -1);
		EXPECT_GE(count_loop(fd, LOOP), LOOP);
		EXPECT_EQ(!with_kernel, is_coasting());
		close(fd);
		EXPECT_FALSE(is_coasting());
	}
}

CPU_FIXTURE(wrap, machine_has("coast-wrap"), "a lab machine with 32-bit counters and time to spare")

static void more_than_a_wrap(void)
{
	for (int i = 0; i < 5; i++)
		hot_loop(1UL << 30);
}

TEST_F_TIMEOUT(wrap, counter_that_wraps_for_no_event_loses_nothing, 600)
{
	struct partner partner = partner_start(more_than_a_wrap);
	int fd = must_open(loop_event(), 0, -1, -1);

	perf_enable(fd);
	hot_loop(LOOP);
	ASSERT_TRUE(partner_round(&partner));
	hot_loop(LOOP);
	EXPECT_NEAR(2 * LOOP, perf_count(fd), 2 * ROUND_SLACK);
	EXPECT_EQ(0, boot_log_count("lost its settings"));
	partner_stop(&partner);
}

TEST_HARNESS_MAIN
