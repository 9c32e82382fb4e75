// SPDX-License-Identifier: GPL-2.0
/* The exclusion rules, for every combination of bits in every mode. */

#include <kunit/test.h>
#include <linux/perf_event.h>
#include <linux/perf/arm_pmuv3.h>

#include "../cpu/cpu.h"

struct place {
	const char *name;
	bool guest;
	unsigned int el;
};

static const struct place places[] = {
	{ "host EL0", false, 0 }, { "host EL1", false, 1 }, { "host EL2", false, 2 },
	{ "guest EL0", true, 0 }, { "guest EL1", true, 1 },
};

/* The table in the manual. */
static bool should_count(const struct perf_event_attr *attr, enum armpmu_mode mode,
			 const struct place *place)
{
	if (mode != ARMPMU_GUEST && (place->guest ? attr->exclude_guest : attr->exclude_host))
		return false;
	if (place->el == 0)
		return !attr->exclude_user;
	if (place->el == 1 || mode == ARMPMU_VHE_HOST)
		return !attr->exclude_kernel;
	return !attr->exclude_hv;
}

/* What the hardware does with the filter, once KVM has done its part. */
static bool does_count(struct armpmu_exclusion exclusion, enum armpmu_mode mode,
		       const struct place *place)
{
	bool its_side = exclusion.mode == (place->guest ? ARMPMU_GUEST_ONLY : ARMPMU_HOST_ONLY);
	bool switched_in = place->guest && exclusion.mode;

	if (mode == ARMPMU_VHE_HOST && switched_in && place->el == 0)
		return its_side;
	if (mode != ARMPMU_VHE_HOST && exclusion.mode && !its_side)
		return false;

	if (place->el == 2)
		return exclusion.filter & ARMV8_PMU_INCLUDE_EL2;
	return !(exclusion.filter & (place->el ? ARMV8_PMU_EXCLUDE_EL1 : ARMV8_PMU_EXCLUDE_EL0));
}

static void check_mode(struct kunit *test, enum armpmu_mode mode)
{
	for (unsigned int bits = 0; bits < BIT(5); bits++) {
		struct perf_event_attr attr = {
			.exclude_user = bits & 1, .exclude_kernel = bits >> 1 & 1,
			.exclude_hv = bits >> 2 & 1, .exclude_host = bits >> 3 & 1,
			.exclude_guest = bits >> 4 & 1,
		};
		struct armpmu_exclusion exclusion = armpmu_exclusion(&attr, mode);

		for (const struct place *place = places; place < places + ARRAY_SIZE(places);
		     place++) {
			if (mode == ARMPMU_VHE_HOST && !place->guest && place->el == 1)
				continue;
			KUNIT_EXPECT_EQ_MSG(test, does_count(exclusion, mode, place),
					    should_count(&attr, mode, place),
					    "bits %#x, %s", bits, place->name);
		}
	}
}

static void vhe_host(struct kunit *test)
{
	check_mode(test, ARMPMU_VHE_HOST);
}

static void nvhe_host(struct kunit *test)
{
	check_mode(test, ARMPMU_NVHE_HOST);
}

static void guest(struct kunit *test)
{
	check_mode(test, ARMPMU_GUEST);
}

static struct kunit_case cpu_exclude_cases[] = {
	KUNIT_CASE(vhe_host),
	KUNIT_CASE(nvhe_host),
	KUNIT_CASE(guest),
	{}
};

static struct kunit_suite cpu_exclude_suite = {
	.name = "armpmu_cpu_exclude",
	.test_cases = cpu_exclude_cases,
};

kunit_test_suite(cpu_exclude_suite);
