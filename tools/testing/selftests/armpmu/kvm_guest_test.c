// SPDX-License-Identifier: GPL-2.0
/*
 * A guest's virtual counters. KVM backs each with an event whose period is the
 * distance to the guest's overflow. At that overflow it stops the event, gives
 * it another period and starts it, all without the perf core.
 */
#include "../kselftest_harness.h"
#include "lib/perf.h"
#include "lib/system.h"
#include "lib/vmm.h"

#define INST_RETIRED	0x08
#define TURNS		500000
#define LENGTH		((uint64_t)TURNS * SPIN_INSTRUCTIONS)
/* The most that the guest runs around one loop. */
#define GLUE		100
/* The same for this program. */
#define HOST_GLUE	10000

FIXTURE(kvm_guest) {
	struct vmm *vmm;
	/* Of the host's user instructions. */
	struct perf_event_attr attr;
};

FIXTURE_SETUP(kvm_guest)
{
	char *pmu = cpu_pmu_name(0);

	ASSERT_EQ(0, pin_to_cpu(0));
	if (!pmu || !pmu_event_attr(pmu, "inst_retired", &self->attr))
		SKIP(return, "needs a PMU that counts instructions");
	free(pmu);
	self->attr.exclude_kernel = 1;
	self->attr.exclude_hv = 1;
	self->attr.exclude_guest = 1;
	if (access("/dev/kvm", R_OK | W_OK) || sizeof(long) < 8)
		SKIP(return, "needs KVM");
	self->vmm = vmm_create(true);
	ASSERT_TRUE(!!self->vmm)
		TH_LOG("KVM gives no virtual PMU: %s", strerror(errno));

	/* KVM resets the enable bits to junk, whose events would crowd out the test's. */
	for (unsigned int counter = 0; counter <= VMM_CYCLE_COUNTER; counter++)
		vmm_counter_stop(self->vmm, counter);
}

FIXTURE_TEARDOWN(kvm_guest)
{
	vmm_destroy(self->vmm);
}

#define EXPECT_ADVANCE(length, from, to) do {	\
	uint64_t advance = (to) - (from);	\
						\
	EXPECT_LE(length, advance);		\
	EXPECT_GE((length) + GLUE, advance);	\
} while (0)

TEST_F(kvm_guest, filters_by_exception_level)
{
	vmm_pmu_enable(self->vmm, false);
	vmm_counter_start(self->vmm, 0, INST_RETIRED | VMM_EXCLUDE_KERNEL, 0);
	vmm_counter_start(self->vmm, 1, INST_RETIRED | VMM_EXCLUDE_USER, 0);
	vmm_counter_start(self->vmm, 2, INST_RETIRED, 0);
	vmm_spin(self->vmm, TURNS, 2 * TURNS);
	spin(TURNS);
	EXPECT_ADVANCE(2 * LENGTH, 0, vmm_counter_read(self->vmm, 0));
	EXPECT_ADVANCE(LENGTH, 0, vmm_counter_read(self->vmm, 1));
	EXPECT_ADVANCE(3 * LENGTH, 0, vmm_counter_read(self->vmm, 2));
}

TEST_F(kvm_guest, a_stopped_counter_stands_still)
{
	vmm_pmu_enable(self->vmm, false);
	vmm_counter_start(self->vmm, 0, INST_RETIRED, 0);
	vmm_spin(self->vmm, 0, TURNS);
	vmm_counter_stop(self->vmm, 0);
	vmm_spin(self->vmm, TURNS, TURNS);
	EXPECT_ADVANCE(LENGTH, 0, vmm_counter_read(self->vmm, 0));
}

/* The restart must keep the guest's count, its filter, and the host's event beside it. */
static void overflow_once(struct __test_metadata *_metadata, struct vmm *vmm,
			  const struct perf_event_attr *attr, bool wide)
{
	uint64_t mask = vmm_pmu_enable(vmm, wide) ? UINT64_MAX : UINT32_MAX;
	uint64_t start = -(LENGTH + LENGTH / 2) & mask;
	int host = perf_open(attr, 0, -1, -1);

	ASSERT_LE(0, host);
	perf_enable(host);
	vmm_counter_start(vmm, 0, INST_RETIRED | VMM_EXCLUDE_KERNEL, start);
	for (int loops = 1; loops <= 3; loops++) {
		vmm_spin(vmm, TURNS, TURNS);
		spin(TURNS);
		EXPECT_EQ(loops > 1, vmm_counter_overflowed(vmm, 0));
		EXPECT_ADVANCE(loops * LENGTH, 0, (vmm_counter_read(vmm, 0) - start) & mask);
	}
	EXPECT_LE(3 * LENGTH, perf_count(host));
	EXPECT_GE(3 * LENGTH + HOST_GLUE, perf_count(host));
}

TEST_F(kvm_guest, restart_after_overflow_at_32_bits)
{
	overflow_once(_metadata, self->vmm, &self->attr, false);
}

/* Where counters have 64 bits, the new period is just short of 2^64. */
TEST_F(kvm_guest, restart_after_overflow_at_full_width)
{
	overflow_once(_metadata, self->vmm, &self->attr, true);
}

/* These make periods of 0, 2^64 - 1, and each side of 2^63. Only the cycle counter always can. */
TEST_F(kvm_guest, periods_of_zero_and_beyond_63_bits)
{
	const uint64_t starts[] = { 0, 1, (1ULL << 63) - 1, 1ULL << 63, (1ULL << 63) + 1 };
	bool wide_events = vmm_pmu_enable(self->vmm, true);

	for (int i = 0; i < ARRAY_SIZE(starts); i++) {
		uint64_t cycles;

		vmm_counter_start(self->vmm, VMM_CYCLE_COUNTER, VMM_EXCLUDE_KERNEL, starts[i]);
		if (wide_events)
			vmm_counter_start(self->vmm, 0, INST_RETIRED | VMM_EXCLUDE_KERNEL,
					  starts[i]);
		vmm_spin(self->vmm, 0, TURNS);

		/* No core turns the loop in less than a cycle. */
		cycles = vmm_counter_read(self->vmm, VMM_CYCLE_COUNTER) - starts[i];
		EXPECT_LE(TURNS, cycles);
		EXPECT_GE(20 * TURNS, cycles);
		EXPECT_FALSE(vmm_counter_overflowed(self->vmm, VMM_CYCLE_COUNTER))
			TH_LOG("counting from %#llx", (unsigned long long)starts[i]);
		if (wide_events) {
			EXPECT_ADVANCE(LENGTH, starts[i], vmm_counter_read(self->vmm, 0));
			EXPECT_FALSE(vmm_counter_overflowed(self->vmm, 0));
		}
	}
}

/*
 * KVM takes each new period from the event's total. An overflow that comes with
 * no skid at a total of 2^32 therefore gives a live event the period 0.
 */
TEST_F_TIMEOUT(kvm_guest, period_of_zero_on_a_live_event, 600)
{
	const uint32_t start = -(uint32_t)LENGTH;

	vmm_pmu_enable(self->vmm, false);
	vmm_counter_start(self->vmm, 0, INST_RETIRED | VMM_EXCLUDE_KERNEL, start);
	vmm_spin(self->vmm, 0, (1ULL << 32) / SPIN_INSTRUCTIONS + 3 * TURNS);
	EXPECT_TRUE(vmm_counter_overflowed(self->vmm, 0));
	EXPECT_ADVANCE(3 * LENGTH, 0, (uint32_t)(vmm_counter_read(self->vmm, 0) - start));
}

TEST_HARNESS_MAIN
