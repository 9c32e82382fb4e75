// SPDX-License-Identifier: GPL-2.0
/* Reading counters and time from user space: the sysctl, the trap controls and the mmap page. */

#include <clocksource/arm_arch_timer.h>
#include <linux/sched_clock.h>
#include <linux/sysctl.h>

#include "pmuv3.h"

/* No barrier: these act only at EL0, and the return to it synchronizes. */
void pmuv3_open_to_user(struct arm_pmu *pmu, bool open, u64 counters)
{
	const struct pmuv3 *v3 = pmu->desc.priv;
	u32 allowed = 0;

	if (open) {
		allowed = ARMV8_PMU_USERENR_ER |
			(v3->avoid_cycle_counter ? 0 : ARMV8_PMU_USERENR_CR);
		if (v3->has_pmuacr) {
			write_pmuacr(counters);
			allowed |= ARMV8_PMU_USERENR_UEN;
		}
	}

	/* While a vCPU has the register, KVM keeps the host's value for later. */
	if (!kvm_set_pmuserenr(allowed))
		write_pmuserenr(allowed);
}

static int pmuv3_sysctl(const struct ctl_table *table, int write, void *buffer, size_t *length,
			loff_t *position)
{
	int ret = proc_dointvec_minmax(table, write, buffer, length, position);

	if (write && !ret)
		armpmu_revoke_user_access();
	return ret;
}

static const struct ctl_table pmuv3_sysctls[] = {
	{
		.procname = "perf_user_access",
		.mode = 0644,
		.data = &armpmu_user_access,
		.maxlen = sizeof(armpmu_user_access),
		.extra1 = SYSCTL_ZERO,
		.extra2 = SYSCTL_ONE,
		.proc_handler = pmuv3_sysctl,
	},
};

void pmuv3_register_sysctl(void)
{
	static atomic_t registered;

	if (!atomic_xchg(&registered, 1))
		register_sysctl("kernel", pmuv3_sysctls);
}

/* Returns false if perf's clock is not one that user space can read. */
static bool pmuv3_publish_clock(struct perf_event_mmap_page *page, u64 now)
{
	struct clock_read_data clock;
	unsigned int sequence;

	do {
		clock = *sched_clock_read_begin(&sequence);
	} while (sched_clock_read_retry(sequence));

	if (!IS_ENABLED(CONFIG_ARM_ARCH_TIMER) || clock.read_sched_clock != arch_timer_read_counter)
		return false;

	/* The page's formula scales the whole counter, so its zero is the time at count 0. */
	page->time_zero = clock.epoch_ns -
		mul_u64_u32_shr(clock.epoch_cyc, clock.mult, clock.shift);
	page->time_offset = page->time_zero - now;
	page->time_cycles = clock.epoch_cyc;
	page->time_mask = clock.sched_clock_mask;

	/* Readers may shift a 32-bit value by it. */
	page->time_shift = min(clock.shift, 31U);
	page->time_mult = clock.mult >> (clock.shift - page->time_shift);
	return true;
}

/* perf calls this for the events of every PMU. */
void arch_perf_update_userpage(struct perf_event *event, struct perf_event_mmap_page *page, u64 now)
{
	unsigned int width = armpmu_user_width(event);
	bool has_time = pmuv3_publish_clock(page, now);

	page->cap_user_time = has_time;
	page->cap_user_time_zero = has_time;
	page->cap_user_time_short = has_time;
	page->cap_user_rdpmc = !!width;
	page->pmc_width = width;
}
