// SPDX-License-Identifier: GPL-2.0
/* Ten ways in which real PMUs differ from a plain block of counters: a case for each. */

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/kthread.h>

#include "events.h"
#include "observe.h"

#define RANGE			BIT_ULL(FAKE_WIDTH)
#define CYCLE_COUNTER(n, bits)	{ n, 1, bits, .fixed = true, .code = FAKE_CYCLES }
#define PACER(n)		{ n, 1, FAKE_WIDTH, true, .pacer = true, .code = FAKE_CYCLES }

#define EXPECT_REFUSED(test, event) KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(event), -EINVAL)

/* One event counts over many ranges, while a second comes, pauses and goes. */
static void expect_exact(struct kunit *test, struct fake *fake, const char *what)
{
	struct perf_event *steady = event_open(fake, FAKE_READS), *visitor;
	struct kmsg_dump_iter mark = log_mark();

	fake_run(fake, FAKE_READS, 2 * RANGE + 1);
	fake_emit(fake, FAKE_READS, 0, 20);
	visitor = event_open(fake, FAKE_WRITES);
	fake_run(fake, FAKE_WRITES, 3 * RANGE + 5);
	fake_emit(fake, FAKE_READS, 0, 300);
	perf_event_disable(visitor);
	fake_emit(fake, FAKE_WRITES, 0, 7);
	fake_emit(fake, FAKE_READS, 0, 4000);
	perf_event_enable(visitor);
	fake_emit(fake, FAKE_WRITES, 0, 60);
	KUNIT_EXPECT_EQ_MSG(test, event_count(visitor), 3 * RANGE + 65, "%s", what);
	event_close(fake, visitor);
	fake_run(fake, FAKE_READS, 3 * RANGE);
	KUNIT_EXPECT_EQ_MSG(test, event_count(steady), 5 * RANGE + 4321, "%s", what);
	KUNIT_EXPECT_EQ_MSG(test, log_count(mark, "events were lost"), 0, "%s", what);
	KUNIT_EXPECT_EQ_MSG(test, log_count(mark, "interrupt is dead"), 0, "%s", what);
	event_close(fake, steady);
}

#define EXPECT_EXACT(test, ...) expect_exact(test, FAKE_CREATE(test, __VA_ARGS__), #__VA_ARGS__)

/* What comes faster than the declared rate may be lost, but not in silence, nor for ever. */
static void expect_loss_reported(struct kunit *test, struct fake *fake)
{
	struct perf_event *event = event_open(fake, FAKE_READS);
	struct kmsg_dump_iter mark = log_mark();

	fake_emit(fake, FAKE_READS, 0, 2 * RANGE);
	fake_poll(fake);
	EXPECT_CONTAINS(test, debugfs_text(test, fake->pmu->pmu.name), "lost overflows: 1");
	KUNIT_EXPECT_EQ(test, log_count(mark, "events were lost"), 1);
	fake_emit(fake, FAKE_READS, 0, 11);
	EXPECT_COUNT(test, event, RANGE - 1 + 11);
}

static void counters_that_do_not_wrap_are_exact(struct kunit *test)
{
	EXPECT_EXACT(test, .desc.overflow = ARMPMU_SATURATES);
	EXPECT_EXACT(test, .desc.overflow = ARMPMU_SATURATES, .nr_irqs = 1);
	EXPECT_EXACT(test, .desc.overflow = ARMPMU_STOPS_ALL, .nr_irqs = 1);
	EXPECT_EXACT(test, .desc.overflow = ARMPMU_WINDOWED, .window = RANGE / 3, .nr_irqs = 1,
		     .lacks = FAKE_WRITE, .desc.flags = ARMPMU_DISABLE_CLEARS);

	expect_loss_reported(test, FAKE_CREATE(test, .desc.overflow = ARMPMU_SATURATES));
	expect_loss_reported(test, FAKE_CREATE(test, .desc.overflow = ARMPMU_STOPS_ALL));
}

static void restricted_writes_are_respected(struct kunit *test)
{
	EXPECT_EXACT(test, .lacks = FAKE_WRITE, .nr_irqs = 1);
	EXPECT_EXACT(test, .desc.flags = ARMPMU_WRITES_ZERO, .desc.overflow = ARMPMU_SATURATES);
	/* At this rate the core would rather start a counter in the middle of its range. */
	EXPECT_EXACT(test, .desc.flags = ARMPMU_WRITES_ZERO, .nr_irqs = 1,
		     .desc.max_rate = RANGE * 100);
}

static void ops_that_clear_counters_lose_nothing(struct kunit *test)
{
	EXPECT_EXACT(test, .desc.flags = ARMPMU_WRITE_CLEARS, .desc.overflow = ARMPMU_SATURATES);
	EXPECT_EXACT(test, .desc.flags = ARMPMU_START_CLEARS);
	EXPECT_EXACT(test, .desc.flags = ARMPMU_START_CLEARS, .commits = true);
	EXPECT_EXACT(test, .desc.flags = ARMPMU_ENABLE_CLEARS, .lacks = FAKE_WRITE);
	EXPECT_EXACT(test, .desc.flags = ARMPMU_DISABLE_CLEARS, .lacks = FAKE_WRITE);
}

static void expect_interrupts_suffice(struct kunit *test, struct fake *fake)
{
	struct perf_event *reads = event_open(fake, FAKE_READS);
	struct perf_event *writes = event_open(fake, FAKE_WRITES);

	fake_emit(fake, FAKE_READS, 0, 3 * RANGE + 1);
	fake_emit(fake, FAKE_WRITES, 0, 4 * RANGE + 2);
	EXPECT_COUNT(test, reads, 3 * RANGE + 1);
	EXPECT_COUNT(test, writes, 4 * RANGE + 2);
}

static void every_interrupt_wiring_works(struct kunit *test)
{
	struct fake *one_line = FAKE_CREATE(test, .nr_irqs = 1, .desc.max_rate = 1ULL << 50);
	struct fake *sharer = FAKE_BUILD(test, .nr_irqs = 1, .desc.max_rate = 1ULL << 50);

	EXPECT_EXACT(test, .lacks = FAKE_OVERFLOW);
	sharer->irqs[0] = one_line->irqs[0];
	KUNIT_ASSERT_EQ(test, fake_register(sharer), 0);
	expect_interrupts_suffice(test, one_line);
	expect_interrupts_suffice(test, sharer);
	expect_interrupts_suffice(test, FAKE_CREATE(test, .nr_irqs = FAKE_COUNTERS,
						    .desc.max_rate = 1ULL << 50));
	/* A message needs no acknowledgment, and tells of no counter. */
	expect_interrupts_suffice(test, FAKE_CREATE(test, .nr_irqs = 1, .lacks = FAKE_OVERFLOW,
						    .desc.max_rate = 1ULL << 50));
	/* Only the cycle counter interrupts, and it runs though no event asks for it. */
	EXPECT_EXACT(test, .nr_irqs = 1, .desc.overflow = ARMPMU_STOPS_ALL,
		     .desc.flags = ARMPMU_WRITES_ZERO, .desc.banks = { PACER(0), { 1, 3, 32 } });
}

static void each_counter_uses_its_own_width(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.banks = {
		{ 0, 2, 32 }, { 2, 1, 40 }, { 3, 1, 48 }, { 4, 1, 64 } });
	struct perf_event *events[4], *pair;

	for (int bank = 0; bank < ARRAY_SIZE(events); bank++)
		events[bank] = event_open(fake, FAKE_READS | FAKE_BANK(bank));
	fake_run(fake, FAKE_READS, 3 * RANGE);
	KUNIT_EXPECT_GE(test, fake->wraps, 3 + 3);
	for (int bank = 0; bank < ARRAY_SIZE(events); bank++)
		EXPECT_COUNT(test, events[bank], 3 * RANGE);

	/* Each uses its own whole width. */
	fake_emit(fake, FAKE_READS, 0, 5 * RANGE);
	for (int bank = 1; bank < ARRAY_SIZE(events); bank++)
		EXPECT_COUNT(test, events[bank], 8 * RANGE);

	/* A read between the wrap of a pair's lower half and its carry. */
	event_close(fake, events[0]);
	pair = event_open(fake, FAKE_WRITES | FAKE_PAIRED | FAKE_BANK(0));
	fake_emit(fake, FAKE_WRITES, 0, RANGE - 1);
	EXPECT_COUNT(test, pair, RANGE - 1);
	fake_emit(fake, FAKE_WRITES, 0, RANGE - fake->counters[0].value);
	fake->counters[1].value--;
	EXPECT_COUNT(test, pair, RANGE - 1);
	fake->counters[1].value++;
	KUNIT_EXPECT_GE(test, event_count(pair), RANGE);
}

/* Two neighbours have one control register, so one filter. */
static bool two_per_control(struct arm_pmu *pmu, const struct armpmu_config *config,
			    unsigned int index, const struct armpmu_config *const *taken)
{
	return !taken[index ^ 1] || taken[index ^ 1]->filter == config->filter;
}

/* All but the last make a group that gets these counters; the last cannot join it. */
static void expect_places(struct kunit *test, struct fake *fake, const u64 *configs,
			  const int *places)
{
	struct perf_event *events[8] = {};
	unsigned int nr_places;

	for (nr_places = 0; places[nr_places] >= 0; nr_places++)
		events[nr_places] = staged_open(fake, configs[nr_places], events[0]);
	EXPECT_REFUSED(test, staged_try(fake, configs[nr_places], events[0]));
	KUNIT_ASSERT_TRUE(test, staged_add(fake, events[0]));
	for (enum fake_code code = FAKE_READS; code <= FAKE_MISSES; code++)
		fake_emit(fake, code, 1, code * 100);

	for (unsigned int i = 0; i < nr_places; i++) {
		u8 code = configs[i], filter = configs[i] / FAKE_FILTER(1);

		KUNIT_EXPECT_EQ(test, events[i]->hw.idx, places[i]);
		EXPECT_COUNT(test, events[i],
			     code == FAKE_CYCLES ? 600 : filter > 1 ? 0 : code * 100);
	}
}

#define CONFIGS(...)	((const u64[]){ __VA_ARGS__ })
#define PLACES(...)	((const int[]){ __VA_ARGS__, -1 })

static void placement_follows_the_backends_rules(struct kunit *test)
{
	const u64 anywhere = FAKE_BANK(0) | FAKE_BANK(1);

	/* Fixed counters */
	expect_places(test, FAKE_CREATE(test, .desc.banks = { { 2, 3, 32, true, .code = 1 } }),
		      CONFIGS(FAKE_MISSES, FAKE_READS, FAKE_MISSES), PLACES(4, 2));
	/* Cycles keep to their own counter, unless they may spill. */
	expect_places(test,
		      FAKE_CREATE(test, .desc.banks = { CYCLE_COUNTER(31, 64), { 0, 2, 32 } }),
		      CONFIGS(FAKE_CYCLES | anywhere, FAKE_CYCLES | anywhere, FAKE_CYCLES),
		      PLACES(31, 0));
	/* Pools */
	expect_places(test, FAKE_CREATE(test, .desc.banks = { { 0, 2, 32 }, { 8, 1, 32 } }),
		      CONFIGS(FAKE_READS | FAKE_BANK(1), FAKE_WRITES, FAKE_READS | FAKE_BANK(1)),
		      PLACES(8, 0));
	/* Pairs start on an even counter, and end in the same bank. */
	expect_places(test, FAKE_CREATE(test, .desc.banks = { { 0, 5, 32 } }),
		      CONFIGS(FAKE_READS, FAKE_WRITES | FAKE_PAIRED, FAKE_MISSES,
			      FAKE_READS | FAKE_PAIRED), PLACES(0, 2, 1));
	expect_places(test, FAKE_CREATE(test, .ops.place = fake_one_per_column),
		      CONFIGS(FAKE_READS, FAKE_WRITES, FAKE_READS), PLACES(0, 1));
	expect_places(test, FAKE_CREATE(test, .ops.place = two_per_control),
		      CONFIGS(FAKE_READS | FAKE_FILTER(1), FAKE_READS | FAKE_FILTER(2),
			      FAKE_WRITES | FAKE_FILTER(1), FAKE_READS | FAKE_FILTER(3)),
		      PLACES(0, 2, 1));
}

static void a_shared_filter_has_one_value_at_a_time(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *first = staged_open(fake, FAKE_READS | FAKE_SHARED(1), NULL);
	struct perf_event *ally = staged_open(fake, FAKE_WRITES | FAKE_SHARED(1), NULL);
	struct perf_event *rival = staged_open(fake, FAKE_READS | FAKE_SHARED(2), NULL);
	struct perf_event *unfiltered = staged_open(fake, FAKE_READS, rival);

	EXPECT_REFUSED(test, staged_try(fake, FAKE_WRITES | FAKE_SHARED(2), first));
	KUNIT_ASSERT_TRUE(test, staged_add(fake, first));
	KUNIT_ASSERT_TRUE(test, staged_add(fake, ally));
	KUNIT_EXPECT_FALSE(test, staged_add(fake, rival));
	fake_emit(fake, FAKE_READS, 1, 1);
	staged_del(fake, first);
	KUNIT_EXPECT_FALSE(test, staged_add(fake, rival));

	KUNIT_ASSERT_EQ(test, staged_switch(fake, &ally, 1, &rival, 1), 1);
	fake_emit(fake, FAKE_READS, 1, 20);
	fake_emit(fake, FAKE_READS, 2, 300);

	KUNIT_ASSERT_EQ(test, staged_switch(fake, &rival, 1, &first, 1), 1);
	fake_emit(fake, FAKE_READS, 1, 4000);
	fake_emit(fake, FAKE_READS, 2, 50000);
	EXPECT_COUNT(test, first, 4001);
	EXPECT_COUNT(test, rival, 300);
	EXPECT_COUNT(test, unfiltered, 320);
}

/* Some events are on their way when the gate closes, and the op waits for them. */
static void enable_and_drain(struct arm_pmu *pmu, bool on)
{
	struct fake *fake = pmu->desc.priv;

	if (!on && fake->gate_open)
		fake->counters[0].value = (u32)(fake->counters[0].value + 5);
	fake->gate_open = on;
}

static void missing_and_slow_enables_are_exact(struct kunit *test)
{
	struct fake *draining = FAKE_BUILD(test, .lacks = FAKE_START_STOP);
	struct perf_event *event;

	/* No gate, or one that does not work */
	EXPECT_EXACT(test, .lacks = FAKE_ENABLE);
	EXPECT_EXACT(test, .lacks = FAKE_ENABLE, .commits = true,
		     .desc.overflow = ARMPMU_SATURATES);
	/* Only a gate; then nothing at all */
	EXPECT_EXACT(test, .lacks = FAKE_START_STOP);
	EXPECT_EXACT(test, .lacks = ~0U, .desc.banks = { { 0, 4, 32, true, .code = FAKE_READS } });
	/* Choosing an event is what starts the counter. */
	EXPECT_EXACT(test, .lacks = FAKE_SELECT | FAKE_RESET);

	draining->ops.enable = enable_and_drain;
	KUNIT_ASSERT_EQ(test, fake_register(draining), 0);
	event = event_open(draining, FAKE_READS);
	fake_emit(draining, FAKE_READS, 0, 100);
	perf_event_disable(event);
	EXPECT_COUNT(test, event, 105);
}

#define TILES 3

/* Replicated units behind one index register, which an op that cut in would move. */
struct tiles {
	unsigned int index;
	u64 counts[TILES];
	atomic_t interrupts;
};

static u64 read_tiles(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	struct tiles *tiles = ((struct fake *)pmu->desc.priv)->test->priv;
	u64 sum = 0;

	for (int tile = 0; tile < TILES; tile++) {
		WRITE_ONCE(tiles->index, tile);
		udelay(9);
		sum += tiles->counts[READ_ONCE(tiles->index)];
	}
	return sum;
}

static int interrupt_from_afar(void *data)
{
	struct fake *fake = data;
	struct tiles *tiles = fake->test->priv;

	while (!kthread_should_stop()) {
		fake_call_handler(fake);
		atomic_inc(&tiles->interrupts);
		usleep_range(20, 40);
	}
	return 0;
}

static void ops_behind_an_index_never_overlap(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test, .lacks = ~0U,
				       .desc.banks = { { 0, 1, 64, true, .code = FAKE_READS } });
	struct tiles *tiles = kunit_kzalloc(test, sizeof(*tiles), GFP_KERNEL);
	struct task_struct *intruder;
	struct perf_event *event;
	unsigned int wrong = 0;

	KUNIT_ASSERT_NOT_NULL(test, tiles);
	test->priv = tiles;
	fake->ops.read = read_tiles;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	event = event_open(fake, FAKE_READS);
	fake_poll(fake);
	memcpy(tiles->counts, ((u64[]){ 1, 20, 300 }), sizeof(tiles->counts));

	intruder = kthread_run_on_cpu(interrupt_from_afar, fake, cpumask_last(cpu_online_mask),
				      "armpmu_intruder/%u");
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, intruder);
	while (atomic_read(&tiles->interrupts) < 100) {
		wrong += event_count(event) != 321;
		cond_resched();
	}
	kthread_stop(intruder);
	KUNIT_EXPECT_EQ(test, wrong, 0);
	EXPECT_COUNT(test, event, 321);
}

static void counts_outlast_the_only_cpu_and_the_clock(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test, .nr_irqs = 1, .desc.flags = ARMPMU_STRICT_CPUS);
	struct perf_event *event, *late;
	int cpu = spare_cpu(test);

	fake->spec.desc.cpus = cpumask_of(cpu);
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	event = event_open(fake, FAKE_READS | FAKE_FILTER(1));
	fake_emit(fake, FAKE_READS, 1, 1);

	/* Its clock is turned off. */
	fake_suspend(fake);
	fake_resume(fake);
	fake_emit(fake, FAKE_READS, 1, 20);

	/* Its last CPU takes the power along. */
	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);
	fake_power_off(fake);
	late = event_open(fake, FAKE_READS);
	fake_poll(fake);
	fake_raise(fake, 0);
	EXPECT_COUNT(test, event, 21);

	fake_power_on(fake);
	KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	KUNIT_EXPECT_EQ(test, fake_cpu(fake), cpu);
	fake_emit(fake, FAKE_READS, 1, 300);
	fake_emit(fake, FAKE_READS, 2, 4000);
	EXPECT_COUNT(test, event, 321);
	EXPECT_COUNT(test, late, 4300);
}

static struct kunit_case quirk_cases[] = {
	KUNIT_CASE(counters_that_do_not_wrap_are_exact),
	KUNIT_CASE(restricted_writes_are_respected),
	KUNIT_CASE(ops_that_clear_counters_lose_nothing),
	KUNIT_CASE(every_interrupt_wiring_works),
	KUNIT_CASE(each_counter_uses_its_own_width),
	KUNIT_CASE(placement_follows_the_backends_rules),
	KUNIT_CASE(a_shared_filter_has_one_value_at_a_time),
	KUNIT_CASE(missing_and_slow_enables_are_exact),
	KUNIT_CASE_SLOW(ops_behind_an_index_never_overlap),
	KUNIT_CASE(counts_outlast_the_only_cpu_and_the_clock),
	{}
};

static struct kunit_suite quirk_suite = {
	.name = "armpmu-quirk",
	.test_cases = quirk_cases,
};

kunit_test_suite(quirk_suite);
