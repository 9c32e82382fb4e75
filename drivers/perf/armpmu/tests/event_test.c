// SPDX-License-Identifier: GPL-2.0
/* Which events a system PMU takes, how it decodes them, and the errno for the rest. */

#include <linux/module.h>
#include <linux/sched.h>

#include "events.h"

static long open_error(struct fake *fake, struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	attr.type = fake->pmu->pmu.type;
	return PTR_ERR_OR_ZERO(event_try(fake, attr, fake_cpu(fake), NULL));
}

#define OPEN_ERROR(fake, ...) open_error(fake, (struct perf_event_attr){ __VA_ARGS__ })

static const struct refusal {
	const char *what;
	struct perf_event_attr attr;
	int error;
} refusals[] = {
	{ "a sample period", { .config = FAKE_READS, .sample_period = 1000 }, -EOPNOTSUPP },
	{ "a frequency", { .config = FAKE_READS, .freq = 1, .sample_freq = 10 }, -EOPNOTSUPP },
	{ "branch records", { .config = FAKE_READS, .sample_type = PERF_SAMPLE_BRANCH_STACK },
	  -EOPNOTSUPP },
	{ "exclude_user", { .config = FAKE_READS, .exclude_user = 1 }, -EINVAL },
	{ "exclude_kernel", { .config = FAKE_READS, .exclude_kernel = 1 }, -EINVAL },
	{ "exclude_hv", { .config = FAKE_READS, .exclude_hv = 1 }, -EINVAL },
	{ "exclude_idle", { .config = FAKE_READS, .exclude_idle = 1 }, -EINVAL },
	{ "exclude_host", { .config = FAKE_READS, .exclude_host = 1 }, -EINVAL },
	{ "exclude_guest", { .config = FAKE_READS, .exclude_guest = 1 }, -EINVAL },
	{ "an unknown code", { .config = FAKE_UNLISTED }, -EINVAL },
	{ "a stray bit in config", { .config = FAKE_READS | BIT_ULL(63) }, -EINVAL },
	{ "a stray bit in config1", { .config = FAKE_READS, .config1 = 1 }, -EINVAL },
	{ "a stray bit in config2", { .config = FAKE_READS, .config2 = 1 }, -EINVAL },
	{ "a stray bit in config3", { .config = FAKE_READS, .config3 = 1 }, -EINVAL },
	{ "a bank that is absent", { .config = FAKE_READS | FAKE_BANK(5) }, -EINVAL },
};

KUNIT_ARRAY_PARAM_DESC(refusal, refusals, what);

static void event_is_refused(struct kunit *test)
{
	const struct refusal *refusal = test->param_value;
	struct fake *fake = FAKE_CREATE(test);
	unsigned long ops_before = fake->ops_called;

	KUNIT_EXPECT_EQ(test, open_error(fake, refusal->attr), refusal->error);
	KUNIT_EXPECT_EQ(test, fake->ops_called, ops_before);
}

static void a_task_is_refused(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event_attr attr = fake_attr(fake, FAKE_READS);

	KUNIT_EXPECT_EQ(test, PTR_ERR(event_try(fake, attr, -1, current)), -EINVAL);
	KUNIT_EXPECT_EQ(test, PTR_ERR(event_try(fake, attr, fake_cpu(fake), current)), -EINVAL);
}

/* perf offers an event that no PMU has claimed to each in turn, and stops at any other errno. */
static void a_foreign_event_gets_enoent_first(struct kunit *test)
{
	struct perf_event *event = kunit_kzalloc(test, sizeof(*event), GFP_KERNEL);
	struct pmu *pmu = &FAKE_CREATE(test)->pmu->pmu;

	KUNIT_ASSERT_NOT_NULL(test, event);
	event->pmu = pmu;
	event->cpu = -1;
	event->attr = (struct perf_event_attr) {
		.type = PERF_TYPE_HARDWARE, .sample_period = 1, .exclude_user = 1,
	};
	KUNIT_EXPECT_EQ(test, pmu->event_init(event), -ENOENT);
}

static void events_go_to_the_owner(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test);
	struct perf_event *event = event_try(fake, fake_attr(fake, FAKE_READS),
					     cpumask_last(cpu_online_mask), NULL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, event);
	KUNIT_EXPECT_EQ(test, event->cpu, fake_cpu(fake));
}

static void raw_codes_and_ignored_bits_pass(struct kunit *test)
{
	struct fake *fake = FAKE_CREATE(test, .desc.flags = ARMPMU_RAW_CODES,
					.desc.ignored = { 0, 0xf0 });

	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config = FAKE_UNLISTED), 0);
	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config = FAKE_READS, .config1 = 0xf0), 0);
	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config = FAKE_READS, .config1 = 0x1f0), -EINVAL);
}

static bool has_no_misses(struct arm_pmu *pmu, u64 code)
{
	return code != FAKE_MISSES;
}

static void every_table_counts_but_has_event_decides(struct kunit *test)
{
	static const struct armpmu_event more[] = { ARMPMU_EVENT("more", 0x40), {} };
	struct fake *fake = FAKE_CREATE(test, .ops.has_event = has_no_misses,
					.desc.events[ARMPMU_MAX_EVENT_TABLES - 1] = more);

	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config = FAKE_READS), 0);
	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config = 0x40), 0);
	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config = FAKE_MISSES), -EINVAL);
}

static const struct armpmu_field scattered_fields[] = {
	{ "knob", 3, 60, 63, ARMPMU_TO_MAP },
	ARMPMU_CODE_FIELD("event", 0, 3),
	{ "source", 1, 8, 11, ARMPMU_TO_CODE, 4 },
	{ "id", 1, 32, 63, ARMPMU_TO_FILTER, 32 },
	{ "port", 2, 0, 2, ARMPMU_TO_FILTER, 1 },
	{ "mask", 2, 16, 31, ARMPMU_TO_SHARED },
	{}
};

static int map_knob(struct arm_pmu *pmu, const struct perf_event_attr *attr,
		    struct armpmu_config *config)
{
	u64 knob = armpmu_field_get(&scattered_fields[0], attr);

	if (knob > 9)
		return armpmu_refuse(pmu, -ERANGE, "the knob goes up to 9");
	config->code |= knob << 8;
	return 0;
}

static void fields_reach_the_hardware(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test, .desc.fields = scattered_fields,
				       .desc.flags = ARMPMU_RAW_CODES);

	fake->ops.map = map_knob;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	KUNIT_EXPECT_EQ(test, OPEN_ERROR(fake, .config3 = 10ULL << 60), -ERANGE);
	KUNIT_ASSERT_EQ(test, OPEN_ERROR(fake, .config = 0x3, .config1 = 0xdeadbeef00000a00,
					 .config2 = 0x12340005, .config3 = 9ULL << 60), 0);
	KUNIT_EXPECT_EQ(test, fake->counters[0].config.code, 0x9a3);
	KUNIT_EXPECT_EQ(test, fake->counters[0].config.filter, 0xdeadbeef0000000a);
	KUNIT_EXPECT_EQ(test, fake->shared_filter, 0x1234);
}

static void an_event_holds_its_module(struct kunit *test)
{
	KUNIT_EXPECT_PTR_EQ(test, FAKE_CREATE(test)->pmu->pmu.module, THIS_MODULE);
}

static struct kunit_case event_cases[] = {
	KUNIT_CASE_PARAM(event_is_refused, refusal_gen_params),
	KUNIT_CASE(a_task_is_refused),
	KUNIT_CASE(a_foreign_event_gets_enoent_first),
	KUNIT_CASE(events_go_to_the_owner),
	KUNIT_CASE(raw_codes_and_ignored_bits_pass),
	KUNIT_CASE(every_table_counts_but_has_event_decides),
	KUNIT_CASE(fields_reach_the_hardware),
	KUNIT_CASE(an_event_holds_its_module),
	{}
};

static struct kunit_suite event_suite = {
	.name = "armpmu-event",
	.test_cases = event_cases,
};

kunit_test_suite(event_suite);
