// SPDX-License-Identifier: GPL-2.0
/* Filters on an AXI ID, a stream ID or a port, and the turns that events take at a shared one. */
#include <errno.h>

#include "../kselftest_harness.h"
#include "lib/model.h"
#include "lib/perf.h"
#include "lib/system.h"
#include "lib/system_pmu.h"

/* The CPUs have ID zero, so none of their traffic passes these filters. */
#define ID_A	0x12
#define ID_B	0x13
#define ID_C	0x32

#define DDR_PORT(n) ((n) << 16)

FIXTURE(filter) {
	struct system_pmu pmu;
	/* What one event adds to the count. */
	uint64_t weight;
};

FIXTURE_VARIANT(filter) {
	const struct pmu_kind *kind;
	uint32_t event;
	const char *only_a;
	const char *only_b;
	const char *a_and_b;
	bool shared;
};

#define CSPMU_FILTERS 0x20, "event=0x20,filter=0x12", "event=0x20,filter=0x13"

#define DDR_FILTERS 0x41, "axid-read,axi_id=0x12", "axid-read,axi_id=0x13", \
		    "axid-read,axi_id=0x12,axi_mask=1"

#define PMCG_FILTERS 2, "tlb_miss,filter_enable=1,filter_stream_id=0x12", \
		     "tlb_miss,filter_enable=1,filter_stream_id=0x13", \
		     "tlb_miss,filter_enable=1,filter_stream_id=0x12,filter_span=1"

FIXTURE_VARIANT_ADD(filter, cspmu0) { &kind_cspmu0, CSPMU_FILTERS };
FIXTURE_VARIANT_ADD(filter, cspmu1) { &kind_cspmu1, CSPMU_FILTERS };
FIXTURE_VARIANT_ADD(filter, ddr0) { &kind_ddr0, DDR_FILTERS, .shared = true };
FIXTURE_VARIANT_ADD(filter, ddr1) { &kind_ddr1, DDR_FILTERS };
FIXTURE_VARIANT_ADD(filter, pmcg) { &kind_pmcg, PMCG_FILTERS };
FIXTURE_VARIANT_ADD(filter, pmcg_one_filter) {
	&kind_pmcg_one_filter, PMCG_FILTERS, .shared = true
};

static bool has_cap(const struct system_pmu *pmu, const char *file)
{
	char *text = pmu_text(pmu->name, file);
	bool has = text && atoi(text);

	free(text);
	return has;
}

FIXTURE_SETUP(filter)
{
	const char *missing = system_pmu_find(&self->pmu, variant->kind, true);

	if (missing)
		SKIP(return, "%s", missing);
	/* The i.MX8MP counts the bytes of each burst. */
	self->weight = has_cap(&self->pmu, "caps/enhanced_filter") ? 32 : 1;
}

FIXTURE_TEARDOWN(filter)
{
	model_stream(self->pmu.model, variant->event, ID_A, 0, 0);
	model_stream(self->pmu.model, variant->event, ID_B, 0, 0);
}

static void inject_each(const struct system_pmu *pmu, uint32_t event)
{
	model_inject_id(pmu->model, event, ID_A, 1);
	model_inject_id(pmu->model, event, ID_B, 20);
	model_inject_id(pmu->model, event, ID_C, 300);
}

TEST_F(filter, picks_its_ids)
{
	const struct {
		const char *terms;
		uint64_t events;
	} filters[] = { { variant->only_a, 1 }, { variant->only_b, 20 }, { variant->a_and_b, 21 } };

	for (size_t i = 0; i < ARRAY_SIZE(filters) && filters[i].terms; i++) {
		int fd = system_start_terms(&self->pmu, filters[i].terms);

		inject_each(&self->pmu, variant->event);
		EXPECT_EQ(filters[i].events * self->weight, perf_count(fd));
		close(fd);
	}

	if (has_cap(&self->pmu, "caps/super_filter")) {
		int reads = system_start_terms(&self->pmu, "axid-read,axi_id=0x12,axi_port=2");
		int writes = system_start_terms(&self->pmu, "axid-write,axi_id=0x12,axi_port=1");

		for (uint32_t event = 0x41; event <= 0x42; event++) {
			model_inject_id(self->pmu.model, event, DDR_PORT(1) | ID_A, 5);
			model_inject_id(self->pmu.model, event, DDR_PORT(2) | ID_A, 60);
		}
		EXPECT_EQ(60, perf_count(reads));
		EXPECT_EQ(5, perf_count(writes));
	}
}

/* A block that counts nothing may lose its power, and its filter with it. */
TEST_F(filter, holds_after_a_rest)
{
	int fd = system_start_terms(&self->pmu, variant->only_b);

	for (int round = 1; round <= 3; round++) {
		inject_each(&self->pmu, variant->event);
		EXPECT_EQ(round * 20 * self->weight, perf_count(fd));
		perf_disable(fd);
		sleep_ns(SECOND / 100);
		perf_enable(fd);
	}
}

TEST_F(filter, two_filter_values_in_a_group_are_refused)
{
	int leader = pmu_open(self->pmu.name, variant->only_a, -1);
	int other = pmu_open(self->pmu.name, variant->only_b, leader);
	int same = pmu_open(self->pmu.name, variant->only_a, leader);

	ASSERT_LE(0, leader);
	ASSERT_LE(0, same);
	perf_enable(leader);
	inject_each(&self->pmu, variant->event);
	EXPECT_EQ(self->weight, perf_count(leader));
	EXPECT_EQ(self->weight, perf_count(same));
	if (variant->shared) {
		EXPECT_EQ(-EINVAL, other);
	} else {
		ASSERT_LE(0, other);
		EXPECT_EQ(20 * self->weight, perf_count(other));
	}
}

TEST_F(filter, two_filter_values_take_turns)
{
	const uint64_t rates[] = { 1000000, 5000000 };
	int fds[2];

	model_stream(self->pmu.model, variant->event, ID_A, rates[0], MODEL_FOREVER);
	model_stream(self->pmu.model, variant->event, ID_B, rates[1], MODEL_FOREVER);
	fds[0] = system_start_terms(&self->pmu, variant->only_a);
	fds[1] = system_start_terms(&self->pmu, variant->only_b);
	sleep_ns(SECOND / 4);

	for (int i = 0; i < 2; i++) {
		struct reading reading = perf_read(fds[i]);
		uint64_t expected = reading.time_running * rates[i] / SECOND * self->weight;

		EXPECT_LT(reading.time_enabled / 4, reading.time_running);
		EXPECT_EQ(variant->shared, reading.time_running < reading.time_enabled);
		EXPECT_LE(expected - expected / 50, reading.count);
		EXPECT_GE(expected + expected / 50, reading.count);
	}
}

TEST_F(filter, filter_outlasts_suspend)
{
	uint64_t power_downs = model_status(self->pmu.model).power_downs;
	int fd = system_start_terms(&self->pmu, variant->only_b);

	inject_each(&self->pmu, variant->event);
	if (suspend_to_ram() || model_status(self->pmu.model).power_downs == power_downs)
		SKIP(return, "this board cannot suspend to RAM");
	inject_each(&self->pmu, variant->event);
	EXPECT_EQ(40 * self->weight, perf_count(fd));
}

TEST(instances_count_side_by_side)
{
	const struct pmu_kind *kinds[] = {
		&kind_l2x0, &kind_cci400, &kind_cci5xx, &kind_cspmu0, &kind_cspmu1, &kind_ddr0,
		&kind_ddr1, &kind_ddr2, &kind_pmcg, &kind_pmcg_one_filter,
	};
	struct system_pmu pmus[ARRAY_SIZE(kinds)];
	int fds[ARRAY_SIZE(kinds)], found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (system_pmu_find(&pmus[found], kinds[i], true))
			continue;
		fds[found] = system_start(&pmus[found], kinds[i]->quiet[0]);
		found++;
	}
	if (model_count() < 2)
		SKIP(return, "it needs two of the lab's models");
	ASSERT_EQ(model_count(), found);

	for (int i = 0; i < found; i++)
		model_inject(pmus[i].model, pmus[i].kind->quiet[0], 1000 + i);
	for (int i = 0; i < found; i++)
		EXPECT_EQ(1000 + i, perf_count(fds[i]));
}

TEST_HARNESS_MAIN
