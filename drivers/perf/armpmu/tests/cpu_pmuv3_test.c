// SPDX-License-Identifier: GPL-2.0
/* PMUv3 features that QEMU lacks: thresholds, the instruction counter, SMT's cycle counter. */

#include <kunit/test.h>

#include "../backends/pmuv3.h"
#include "../core/core.h"

#define CYCLES		0x11
#define INSTRUCTIONS	0x08
#define STALL_SLOT	0x3f

/* config1, as users write it */
#define LONG			BIT(0)
#define RDPMC			BIT(1)
#define THRESHOLD_COUNT		BIT(2)
#define THRESHOLD_COMPARE(how)	((how) << 3)
#define THRESHOLD(value)	((value) << 5)

#define ANY			BIT(PMUV3_PROGRAMMABLE)
#define CYCLE_COUNTER		BIT(PMUV3_CYCLES)
#define INSTRUCTION_COUNTER	BIT(PMUV3_INSTRUCTIONS)

struct mapping {
	const char *name;
	struct pmuv3 cpu;
	u64 code;
	u64 config1;

	int error;
	u8 banks;
	u64 filter;
	bool paired;
	u8 user_width;
};

static const struct mapping mappings[] = {
	{ "cycles", {}, CYCLES, .banks = CYCLE_COUNTER | ANY },
	{ "cycles with SMT", { .avoid_cycle_counter = true }, CYCLES, .banks = ANY },
	{ "instructions", {}, INSTRUCTIONS, .banks = INSTRUCTION_COUNTER | ANY },
	{ "instructions with rdpmc", {}, INSTRUCTIONS, RDPMC, .banks = ANY, .user_width = 32 },
	{ "lone CHAIN", {}, 0x1e, .error = -EINVAL },

	/* PMEVTYPER has TH at bit 32, and TC at bit 61 with "count" as its lowest bit. */
	{ "threshold", { .threshold_max = 255 }, STALL_SLOT,
	  THRESHOLD(255) | THRESHOLD_COMPARE(2) | THRESHOLD_COUNT,
	  .banks = ANY, .filter = 0xa00000ff00000000 },
	{ "threshold too high", { .threshold_max = 255 }, STALL_SLOT, THRESHOLD(256),
	  .error = -EINVAL },
	{ "threshold without the feature", {}, STALL_SLOT, THRESHOLD(1), .error = -EINVAL },
	{ "comparison without a threshold", {}, STALL_SLOT, THRESHOLD_COMPARE(3), .banks = ANY },
	{ "cycles with a threshold", { .threshold_max = 1 }, CYCLES, THRESHOLD(1),
	  .banks = ANY, .filter = BIT_ULL(32) },
	{ "instructions with a threshold", { .threshold_max = 1 }, INSTRUCTIONS, THRESHOLD(1),
	  .banks = ANY, .filter = BIT_ULL(32) },

	{ "long, native", { .long_counters = true }, STALL_SLOT, LONG, .banks = ANY },
	{ "long, chained", {}, STALL_SLOT, LONG, .banks = ANY, .paired = true },
	{ "long rdpmc, native", { .long_counters = true }, STALL_SLOT, LONG | RDPMC,
	  .banks = ANY, .user_width = 64 },
	{ "long rdpmc, cycles", {}, CYCLES, LONG | RDPMC, .banks = CYCLE_COUNTER,
	  .user_width = 64 },
	{ "long rdpmc, cycles with SMT", { .avoid_cycle_counter = true }, CYCLES, LONG | RDPMC,
	  .error = -EOPNOTSUPP },
	{ "long rdpmc, short counters", {}, STALL_SLOT, LONG | RDPMC, .error = -EOPNOTSUPP },
};

KUNIT_ARRAY_PARAM_DESC(mapping, mappings, name);

static struct arm_pmu *new_pmu(struct kunit *test)
{
	struct armpmu_core *core = kunit_kzalloc(test, sizeof(*core), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, core);
	return &core->pmu;
}

static void maps(struct kunit *test)
{
	const struct mapping *want = test->param_value;
	struct perf_event_attr attr = { .config = want->code, .config1 = want->config1 };
	struct armpmu_config config = { .code = want->code };
	struct arm_pmu *pmu = new_pmu(test);

	pmu->desc.priv = (void *)&want->cpu;
	for (const struct armpmu_field *field = pmuv3_fields; field->name; field++)
		if (field->role == ARMPMU_TO_FILTER)
			config.filter |= armpmu_field_get(field, &attr) << field->shift;

	KUNIT_ASSERT_EQ(test, pmuv3_map(pmu, &attr, &config), want->error);
	if (want->error)
		return;
	KUNIT_EXPECT_EQ(test, config.banks, want->banks);
	KUNIT_EXPECT_EQ(test, config.filter, want->filter);
	KUNIT_EXPECT_EQ(test, config.paired, want->paired);
	KUNIT_EXPECT_EQ(test, config.user_width, want->user_width);
}

static void has_what_pmceid_reports(struct kunit *test)
{
	struct arm_pmu *pmu = new_pmu(test);

	__set_bit(0x3f, pmu->pmceid_bitmap);
	__set_bit(0x05, pmu->pmceid_ext_bitmap);

	KUNIT_EXPECT_TRUE(test, pmuv3_has_event(pmu, 0x003f));
	KUNIT_EXPECT_FALSE(test, pmuv3_has_event(pmu, 0x0005));
	KUNIT_EXPECT_TRUE(test, pmuv3_has_event(pmu, 0x4005));
	KUNIT_EXPECT_FALSE(test, pmuv3_has_event(pmu, 0x403f));
	KUNIT_EXPECT_TRUE(test, pmuv3_has_event(pmu, 0x00c2));
}

static struct kunit_case cpu_pmuv3_cases[] = {
	KUNIT_CASE_PARAM(maps, mapping_gen_params),
	KUNIT_CASE(has_what_pmceid_reports),
	{}
};

static struct kunit_suite cpu_pmuv3_suite = {
	.name = "armpmu_cpu_pmuv3",
	.test_cases = cpu_pmuv3_cases,
};

kunit_test_suite(cpu_pmuv3_suite);
