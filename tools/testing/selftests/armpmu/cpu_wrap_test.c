// SPDX-License-Identifier: GPL-2.0
/*
 * Counts that outgrow 32 bits, with every kind of overflow interrupt. QEMU's
 * cycles are nanoseconds, asleep or awake, so the clock gives the right count.
 */
#include "../kselftest_harness.h"
#include "lib/cpu.h"
#include "lib/gic.h"
#include "lib/ring.h"

#define WRAP 0x100000000ULL
#define MAX_CPUS 8

/* Twins: one on the cycle counter, and one on an event counter. */
struct stopwatch {
	int fds[2];
	uint64_t started;
};

static struct stopwatch stopwatch_start(int cpu, uint64_t config1)
{
	struct perf_event_attr attr = cycles_event();
	struct stopwatch watch;

	attr.config1 = config1;
	watch.fds[0] = must_open(attr, -1, cpu, -1);
	attr.config = CPU_CYCLES;
	watch.fds[1] = must_open(attr, -1, cpu, watch.fds[0]);
	perf_enable(watch.fds[0]);
	watch.started = now_ns();
	return watch;
}

static void expect_whole(struct __test_metadata *_metadata, struct stopwatch *watch)
{
	uint64_t elapsed = now_ns() - watch->started;

	perf_disable(watch->fds[0]);
	observed("%.3f and %.3f billion cycles of %.3f", perf_count(watch->fds[0]) / 1e9,
		 perf_count(watch->fds[1]) / 1e9, elapsed / 1e9);
	EXPECT_GT(elapsed, WRAP);
	/* The slack is for the time that the counters stand still to be serviced. */
	EXPECT_NEAR(elapsed, perf_count(watch->fds[0]), elapsed / 200);
	EXPECT_EQ(perf_count(watch->fds[0]), perf_count(watch->fds[1]));
	close(watch->fds[1]);
	close(watch->fds[0]);
}

static void expect_whole_asleep(struct __test_metadata *_metadata, uint64_t config1)
{
	struct stopwatch watch = stopwatch_start(0, config1);

	sleep_ns(10 * SEC);
	expect_whole(_metadata, &watch);
}

static int sampling_refusal(void)
{
	struct perf_event_attr attr = raw_event(CPU_CYCLES);

	attr.sample_period = 1000000;
	return refusal(attr, -1);
}

CPU_FIXTURE(ppi, machine_has("irq=ppi"), "the PPI of a virt board")

TEST_F(ppi, each_wrap_is_serviced_later_than_the_last)
{
	struct perf_event_attr attr = raw_event(CPU_CYCLES);
	struct gic_line line = gic_line(GIC_PMU_PPI, 0);
	struct stopwatch watch;
	int serviced = 0, fd;

	/* Show the driver that the interrupt works, so that it does not poll. */
	attr.sample_period = MSEC;
	fd = must_open(attr, -1, 0, -1);
	perf_enable(fd);
	sleep_ns(5 * MSEC);
	close(fd);

	watch = stopwatch_start(0, 0);
	while (now_ns() - watch.started < 3 * WRAP) {
		gic_mask(line, true);
		sleep_ns(50 * MSEC);
		if (gic_is_pending(line))
			sleep_ns(++serviced * 200 * MSEC);
		gic_mask(line, false);
		sleep_ns(MSEC);
	}
	expect_whole(_metadata, &watch);
	EXPECT_GE(serviced, 2);
}

/* A new event may start from wherever the last one left the counter. */
TEST_F_TIMEOUT(ppi, counter_taken_over_part_way, 60)
{
	for (uint64_t lead = SEC; lead < WRAP; lead += SEC) {
		struct stopwatch watch = stopwatch_start(0, 0);

		sleep_ns(lead);
		close(watch.fds[1]);
		close(watch.fds[0]);
		watch = stopwatch_start(0, 0);
		sleep_ns(5 * SEC);
		expect_whole(_metadata, &watch);
	}
}

TEST_F(ppi, period_longer_than_the_counter)
{
	struct perf_event_attr attrs[] = { cycles_event(), raw_event(CPU_CYCLES) };
	struct ring rings[2];

	for (int i = 0; i < 2; i++) {
		int fd;

		attrs[i].sample_period = 5 * SEC;
		fd = must_open(attrs[i], -1, 0, -1);
		rings[i] = ring_map(fd, &attrs[i], 1);
		perf_enable(fd);
	}
	sleep_ns(11 * SEC);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(2, ring_drain(&rings[i]));
}

CPU_FIXTURE(v3, machine_has("qemu") && this_pmu_is_v3(), "a PMUv3 in the lab")

TEST_F(v3, long_events_carry)
{
	expect_whole_asleep(_metadata, CONFIG1_LONG);
}

CPU_FIXTURE(none, machine_has("irq=none"), "a PMU node without an interrupt")

TEST_F(none, count_is_whole)
{
	expect_whole_asleep(_metadata, 0);
}

TEST_F(none, sampling_is_refused)
{
	EXPECT_EQ(EOPNOTSUPP, sampling_refusal());
}

CPU_FIXTURE(shared, machine_has("irq=shared"), "one SPI for all CPUs")

TEST_F(shared, every_cpu_counts)
{
	struct perf_event_attr attr = raw_event(CPU_CYCLES);
	struct stopwatch watches[MAX_CPUS];

	ASSERT_GT(online_cpus(), 1);
	for (int cpu = 0; cpu < online_cpus(); cpu++) {
		int fd = perf_open(&attr, -1, cpu, -1);

		ASSERT_GE(fd, 0)
			observed("CPU %d refuses the event: %s", cpu, strerrorname_np(-fd));
		close(fd);
		watches[cpu] = stopwatch_start(cpu, 0);
	}
	sleep_ns(5 * SEC);
	for (int cpu = 0; cpu < online_cpus(); cpu++)
		expect_whole(_metadata, &watches[cpu]);
}

CPU_FIXTURE(dead, machine_has("irq=dead"), "an interrupt that never fires")

TEST_F(dead, count_is_whole_and_the_log_says_why)
{
	expect_whole_asleep(_metadata, 0);
	observed("%d log lines", boot_log_count("interrupt is dead"));
	EXPECT_EQ(1, boot_log_count("interrupt is dead"));
}

CPU_FIXTURE(stuck, machine_has("irq=stuck"), "an interrupt that never stops")

TEST_F(stuck, machine_lives_and_count_is_whole)
{
	expect_whole_asleep(_metadata, 0);
	EXPECT_EQ(1, boot_log_count("interrupt is stuck"));
}

CPU_FIXTURE(swapped, machine_has("irq=swapped"), "two CPUs with each other's SPI")

/* Both CPUs prove their lines at one time, so each may take the other's interrupt for its own. */
TEST_F(swapped, count_is_whole)
{
	expect_whole_asleep(_metadata, 0);
}

TEST_HARNESS_MAIN
