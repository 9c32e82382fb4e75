// SPDX-License-Identifier: GPL-2.0
/*
 * A fault at every access. One script runs on a fake CPU PMU, again and again, with a
 * fault before its first op, then before its second, and so on. From one read to the next:
 *
 * - no event may gain more than happened while it was scheduled;
 * - one that gains less must be marked, by a rise of "losses".
 *
 * Whatever the fault did, an event that is added in a later tick must count exactly.
 */

#include "../cpu/cpu.h"
#include "events.h"

#define RANGE	BIT_ULL(FAKE_WIDTH)

enum fault { RESET, POWER_LOSS, ZEROING, NR_FAULTS };
enum step { OPEN, SECOND, GROUP, READS, WRAP, ROTATE, SWITCH, CLOSE };
enum { FIRST, OTHER, LEADER, SIBLING, WAITING, NR_EVENTS };

static const char * const fault_names[] = { "a reset", "a power loss", "a zeroing" };
static const char * const step_names[] = {
	"open", "second event", "group", "read", "wrap", "rotation", "switch", "close",
};

/* Each step is in a tick of its own, and traffic follows it. */
static const enum step script[] = {
	OPEN, READS, SECOND, READS, GROUP, READS, READS, WRAP, READS,
	ROTATE, READS, SWITCH, READS, CLOSE,
};

/*
 * The steps in which a fault may leave a count wrong and unmarked. A reset or a power
 * loss before the step's first access belongs to an earlier tick, and is never excused.
 */
static const struct {
	enum fault fault;
	enum step step;
} exceptions[] = {
	/* Selectors are lost among the core's own writes, and its global enable hides that. */
	{ RESET, OPEN }, { RESET, SECOND }, { RESET, GROUP }, { RESET, WRAP }, { RESET, ROTATE },
	{ RESET, SWITCH }, { POWER_LOSS, OPEN }, { POWER_LOSS, SECOND }, { POWER_LOSS, GROUP },
	/* A counter rises to junk just after this tick's check of the PMU. */
	{ POWER_LOSS, READS }, { POWER_LOSS, WRAP }, { POWER_LOSS, ROTATE }, { POWER_LOSS, SWITCH },
	{ POWER_LOSS, CLOSE },
	/* The counter has really wrapped, so a low value is expected and no register shows it. */
	{ ZEROING, WRAP },
};

static const enum fake_code codes[NR_EVENTS] = {
	FAKE_READS, FAKE_WRITES, FAKE_MISSES, FAKE_READS, FAKE_WRITES,
};

struct watched {
	struct perf_event *event;
	u64 truth;		/* What has happened to it since its last read */
	u64 count;		/* At that read */
	int losses;		/* At that read */
};

struct run {
	struct kunit *test;
	struct fake *fake;
	struct watched events[NR_EVENTS];
	enum fault fault;
	unsigned long ops_left;		/* The fault comes when this reaches zero. */
	enum step step;
	unsigned long ops_in_step;
	bool faulted;
	bool excused;
	enum step faulted_step;
	unsigned long faulted_op;
};

static const struct fake_spec hardware[] = {
	{ "32 bits", .cpu = true, .nr_irqs = 1 },
	{ "32 bits, polled", .cpu = true },
	{ "64 bits", .cpu = true, .nr_irqs = 1, .desc.banks = { { 0, FAKE_COUNTERS, 64 } } },
};

KUNIT_ARRAY_PARAM_DESC(hardware, hardware, what);

static void inflict(struct fake *fake, enum fault fault)
{
	for (int i = 0; i < FAKE_COUNTERS; i++) {
		struct fake_counter *counter = &fake->counters[i];

		if (fault == RESET)
			*counter = (struct fake_counter){ counter->bank };
		counter->value = 0;
	}
	if (fault == POWER_LOSS) {
		fake_power_on(fake);
		fake->needs_reset = false;
	}
	if (fault != ZEROING) {
		fake->gate_open = false;
		fake->spoilt = true;
	}
}

static void before_op(struct fake *fake)
{
	struct run *run = fake->test->priv;

	run->ops_in_step++;
	if (run->faulted || --run->ops_left)
		return;

	inflict(fake, run->fault);
	run->faulted = true;
	run->faulted_step = run->step;
	run->faulted_op = run->ops_in_step;
	if (run->ops_in_step == 1 && run->fault != ZEROING)
		return;
	for (int i = 0; i < ARRAY_SIZE(exceptions); i++)
		run->excused |= exceptions[i].fault == run->fault &&
				exceptions[i].step == run->step;
}

/* Waiting for thousands of real ticks would take a minute. */
static void pass_a_tick(struct fake *fake)
{
	guard(on_fake_cpu)(fake);
	armpmu_this_cpu(to_armpmu_cpu_pmu(&fake->pmu->pmu))->tick = jiffies - 1;
}

static int losses(struct run *run)
{
	return atomic_read(&to_armpmu_core(&run->fake->pmu->pmu)->losses);
}

static void happen(struct run *run, enum fake_code code, u64 count)
{
	fake_emit(run->fake, code, 0, count);
	for (int i = 0; i < NR_EVENTS; i++) {
		struct watched *watched = &run->events[i];

		if (watched->event && watched->event->state == PERF_EVENT_STATE_ACTIVE &&
		    codes[i] == code)
			watched->truth += count;
	}
}

static void traffic(struct run *run)
{
	happen(run, FAKE_READS, 100);
	happen(run, FAKE_WRITES, 2000);
	happen(run, FAKE_MISSES, 30000);
}

static void judge(struct run *run, struct watched *watched, bool may_be_upset)
{
	u64 count = event_count(watched->event), delta = count - watched->count;
	bool marked = losses(run) != watched->losses;
	bool allowed = run->excused || (marked && delta < watched->truth);

	allowed &= may_be_upset && run->faulted;
	KUNIT_EXPECT_TRUE_MSG(run->test, delta == watched->truth || allowed,
			      "event %td got %llu for %llu%s, after %s at access %lu of the %s",
			      watched - run->events, delta, watched->truth,
			      marked ? ", marked" : "", fault_names[run->fault], run->faulted_op,
			      step_names[run->faulted_step]);
	*watched = (struct watched){ watched->event, 0, count, losses(run) };
}

static void read_all(struct run *run)
{
	for (int i = 0; i < NR_EVENTS; i++) {
		if (run->events[i].event)
			judge(run, &run->events[i], true);
	}
}

static struct perf_event *open_event(struct run *run, int n, struct perf_event *leader)
{
	run->events[n] = (struct watched){ staged_open(run->fake, codes[n], leader) };
	run->events[n].losses = losses(run);
	return run->events[n].event;
}

static void take_step(struct run *run, enum step step)
{
	struct perf_event *all[] = {
		run->events[WAITING].event, run->events[FIRST].event, run->events[OTHER].event,
		run->events[LEADER].event,
	};
	struct fake *fake = run->fake;

	switch (step) {
	case OPEN:
	case SECOND:
		KUNIT_ASSERT_TRUE(run->test,
				  staged_add(fake, open_event(run, step == OPEN ? FIRST : OTHER,
							      NULL)));
		break;
	case GROUP:
		open_event(run, WAITING, NULL);
		open_event(run, SIBLING, open_event(run, LEADER, NULL));
		KUNIT_ASSERT_TRUE(run->test, staged_add(fake, run->events[LEADER].event));
		break;
	case READS:
		read_all(run);
		break;
	case WRAP:
		for (int i = 0; i < 3; i++) {
			happen(run, FAKE_READS, RANGE / 5);
			fake_poll(fake);
		}
		break;
	case SWITCH:
		/* The second of the two finds its counters cached. */
		KUNIT_ASSERT_EQ(run->test, staged_switch(fake, all, 4, all, 3), 3);
		traffic(run);
		fallthrough;
	case ROTATE:
		KUNIT_ASSERT_EQ(run->test, staged_switch(fake, all, 4, all, 4), 3);
		break;
	case CLOSE:
		staged_switch(fake, all, 4, NULL, 0);
		read_all(run);
		break;
	}
}

static void run_script(struct run *run)
{
	struct fake *fake = run->fake;

	fake->before_op = before_op;
	for (int i = 0; i < ARRAY_SIZE(script); i++) {
		pass_a_tick(fake);
		run->step = script[i];
		run->ops_in_step = 0;
		take_step(run, script[i]);
		traffic(run);
	}
	fake->before_op = NULL;

	pass_a_tick(fake);
	KUNIT_ASSERT_TRUE(run->test, staged_add(fake, run->events[FIRST].event));
	traffic(run);
	judge(run, &run->events[FIRST], false);

	for (int i = 0; i < NR_EVENTS; i++) {
		if (i != SIBLING)
			staged_close(fake, run->events[i].event);
	}
	/* Power can return with a counter running, just as the core programs it. */
	if (run->faulted && run->fault == POWER_LOSS)
		fake->broken_promise = NULL;
	KUNIT_ASSERT_NULL_MSG(run->test, fake->broken_promise, "%s", fake->broken_promise);
}

static void a_fault_at_every_access(struct kunit *test)
{
	struct fake *fake = fake_create(test, test->param_value);
	struct run *run = kunit_kzalloc(test, sizeof(*run), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, run);
	test->priv = run;
	/* Let the interrupt, if there is one, show that it works. */
	fake_emit(fake, FAKE_CYCLES, 0, 1);

	for (enum fault fault = 0; fault < NR_FAULTS; fault++) {
		unsigned long op = 0;

		do {
			/* An announced loss of power gives each run the same start. */
			fake_suspend(fake);
			fake_resume(fake);
			*run = (struct run){ test, fake, .fault = fault, .ops_left = ++op };
			run_script(run);
			cond_resched();
		} while (run->faulted);
		KUNIT_EXPECT_GT(test, op, 50);
	}
}

static struct kunit_case cpu_upset_cases[] = {
	KUNIT_CASE_PARAM_ATTR(a_fault_at_every_access, hardware_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	{}
};

static struct kunit_suite cpu_upset_suite = {
	.name = "armpmu-cpu-upset",
	.test_cases = cpu_upset_cases,
};

kunit_test_suite(cpu_upset_suite);
