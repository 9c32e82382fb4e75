/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CPU scope of armpmu: what its backends need beyond armpmu.h, and what
 * KVM and the hard-lockup watchdog expect to find in <linux/perf/arm_pmu.h>.
 */
#ifndef _LINUX_PERF_ARMPMU_CPU_H
#define _LINUX_PERF_ARMPMU_CPU_H

#include <linux/perf/armpmu.h>

/* 31 programmable counters, cycles, and on arm64 instructions */
#define ARMPMU_MAX_HWEVENTS	(IS_ENABLED(CONFIG_ARM64) ? 33 : 32)

#define ARMPMU_MAX_GENERIC_TABLES	3

/* The name of the platform device that each type of CPU has on an ACPI machine */
#define ARMPMU_ACPI_DEVICE	"armpmu-acpi"

/* As ARMPMU_EVENT(), for a literal code that keeps its spelling in events/, as mainline has it. */
#define ARMPMU_CPU_EVENT(_name, _code, ...) \
	ARMPMU_EVENT(_name, _code, .terms = "event=" #_code, __VA_ARGS__)

/**
 * struct armpmu_generic - The code for one of perf's generic events
 * @type: %PERF_TYPE_HARDWARE or %PERF_TYPE_HW_CACHE.
 * @config: The event, as perf encodes it.
 * @code: Its &armpmu_config.code. A table ends with an entry that has none.
 */
struct armpmu_generic {
	u8 type;
	u32 config;
	u16 code;
};

#define ARMPMU_HW(event, code) { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event, code }

#define ARMPMU_CACHE(cache, op, result, code) {					\
	PERF_TYPE_HW_CACHE,							\
	PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##op << 8 |	\
	PERF_COUNT_HW_CACHE_RESULT_##result << 16, code				\
}

/**
 * struct armpmu_cpu_desc - All that the core knows about a CPU PMU
 * @common: As for a system PMU, but the core finds the CPUs and interrupts.
 *	Its ops must include write, select, commit, overflow and reset.
 *	&arm_pmu_ops.commit stops and starts the counters around every change, so it
 *	has the barriers. &arm_pmu_ops.enable is only ever asked to enable, and writes
 *	all that the counters share, such as the global and the interrupt enables.
 * @generic: Tables of generic events. The first match that
 *	&arm_pmu_ops.has_event accepts is taken.
 * @has_filters: The selectors have the P, U and NSH bits, which the core then
 *	sets in &armpmu_config.filter.
 * @maps_filters: The filters are of another kind, and KVM switches nothing.
 *	&arm_pmu_ops.map carries out ``exclude_*``, but for ``exclude_idle``. With
 *	neither this nor @has_filters, ``exclude_*`` is refused.
 * @reloads_running: &arm_pmu_ops.write works on a running counter, so a lone
 *	event's counter is not stopped while its overflow is handled.
 * @identify: Fill in what only the registers tell, such as the banks of
 *	&arm_pmu.desc. Runs once, on one of the PMU's CPUs, with interrupts off.
 *	Returns false if the CPU has no such PMU.
 * @open_to_user: Let user space read @counters, where bit n is counter n, or
 *	take all access away. Only needed if &armpmu_config.user_width is used.
 * @peek_overflow: Return the overflow flags, and leave them set. With it the core
 *	tells a wrap from a counter that something else has zeroed. If absent, a
 *	lower value on a counter of under 64 bits is a wrap while the PMU is set up.
 * @identify_cpu: Set the count and width of each of @banks to what this CPU
 *	has. Runs on each CPU when it first comes up, with interrupts off. Returns
 *	false if the CPU has no such PMU. If absent, all CPUs are alike.
 * @any_cpu: The node's compatible names an architecture and no type of CPU. The
 *	PMU then also takes the CPUs that no node claims, and polls them.
 */
struct armpmu_cpu_desc {
	struct armpmu_desc common;
	const struct armpmu_generic *generic[ARMPMU_MAX_GENERIC_TABLES];
	bool has_filters;
	bool maps_filters;
	bool reloads_running;
	bool any_cpu;
	bool (*identify)(struct arm_pmu *pmu);
	bool (*identify_cpu)(struct arm_pmu *pmu, struct armpmu_bank *banks);
	void (*open_to_user)(struct arm_pmu *pmu, bool open, u64 counters);
	u64 (*peek_overflow)(struct arm_pmu *pmu);
};

int devm_armpmu_register_cpu(struct platform_device *pdev, const struct armpmu_cpu_desc *desc);

/* The value of kernel.perf_user_access. After clearing it, revoke what was granted. */
extern int armpmu_user_access;
void armpmu_revoke_user_access(void);
unsigned int armpmu_user_width(const struct perf_event *event);

bool arm_pmu_irq_is_nmi(void);

/* Defined by KVM. */
void kvm_host_pmu_init(struct arm_pmu *pmu);

#endif /* _LINUX_PERF_ARMPMU_CPU_H */
