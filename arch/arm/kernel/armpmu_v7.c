// SPDX-License-Identifier: GPL-2.0
/*
 * The armpmu backend for the CP15 PMU of ARMv7 Cortex-A CPUs, from the Performance
 * Monitors Extension in the ARMv7-A manual (DDI 0406) and the CPUs' own manuals.
 *
 * As in PMUv3, the core changes only counters that are stopped, so one barrier
 * after PMCNTENCLR and one before PMCNTENSET cover everything. The exception is the
 * overflow of a lone event: its flag and its new value need only be in effect
 * by the return from the interrupt, which synchronizes.
 */

#include <linux/bitfield.h>
#include <linux/of.h>

#include <asm/barrier.h>
#include <asm/cp15.h>

#include "armpmu_v7_events.h"

#define PMCR			__ACCESS_CP15(c9, 0, c12, 0)
#define PMCNTENSET		__ACCESS_CP15(c9, 0, c12, 1)
#define PMCNTENCLR		__ACCESS_CP15(c9, 0, c12, 2)
#define PMOVSR			__ACCESS_CP15(c9, 0, c12, 3)
#define PMSELR			__ACCESS_CP15(c9, 0, c12, 5)
#define PMCCNTR			__ACCESS_CP15(c9, 0, c13, 0)
#define PMXEVTYPER		__ACCESS_CP15(c9, 0, c13, 1)
#define PMXEVCNTR		__ACCESS_CP15(c9, 0, c13, 2)
#define PMINTENSET		__ACCESS_CP15(c9, 0, c14, 1)
#define PMINTENCLR		__ACCESS_CP15(c9, 0, c14, 2)
#define SDER			__ACCESS_CP15(c1, 0, c1, 1)

#define PMCR_E			BIT(0)
#define PMCR_N			GENMASK(15, 11)
#define SDER_SUNIDEN		BIT(1)

#define V7_CYCLE_COUNTER	31

/* Three instructions a cycle at 2.5 GHz */
#define V7_MAX_RATE		7500000000ULL

enum { V7_FIXED, V7_PROGRAMMABLE };

struct v7_model {
	const char *name;
	const struct armpmu_generic *generic;
	/* It is PMUv2, which has filters and more events. */
	bool v2;
	/* Its manual forbids writing the cycle counter while that runs. */
	bool stop_to_write;
};

/* The PMU's desc.priv. */
struct v7 {
	bool has_filters;
	bool secure;
};

/* This is never cached, because a hypervisor or a debugger may change it. */
static void v7_set_pmselr(const struct armpmu_counter *counter)
{
	write_sysreg(counter->index, PMSELR);
	/* The next access depends on this register indirectly. */
	isb();
}

static u64 v7_read(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	if (counter->fixed)
		return read_sysreg(PMCCNTR);
	v7_set_pmselr(counter);
	return read_sysreg(PMXEVCNTR);
}

static void v7_write(struct arm_pmu *pmu, const struct armpmu_counter *counter, u64 value)
{
	if (counter->fixed) {
		write_sysreg(lower_32_bits(value), PMCCNTR);
	} else {
		v7_set_pmselr(counter);
		write_sysreg(lower_32_bits(value), PMXEVCNTR);
	}
}

static void v7_select(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct v7 *v7 = pmu->desc.priv;

	/* Without filters, PMSELR must never select the cycle counter. */
	if (counter->fixed && !v7->has_filters)
		return;
	v7_set_pmselr(counter);
	write_sysreg(counter->config.filter | (counter->fixed ? 0 : counter->config.code),
		     PMXEVTYPER);
}

static void v7_commit(struct arm_pmu *pmu, u64 on, u64 off)
{
	if (off) {
		write_sysreg(off, PMCNTENCLR);
		/* The counters must have stopped before they are read or programmed. */
		isb();
	}
	if (on) {
		/* Selectors and values must be in effect before anything counts. */
		isb();
		write_sysreg(on, PMCNTENSET);
	}
}

/* The bits of counters that a CPU lacks ignore writes. */
static void v7_enable(struct arm_pmu *pmu, bool on)
{
	if (on && pmu->has_irq)
		write_sysreg(U32_MAX, PMINTENSET);
	else
		write_sysreg(U32_MAX, PMINTENCLR);
	write_sysreg(on ? PMCR_E : 0, PMCR);
}

static u64 v7_overflow(struct arm_pmu *pmu)
{
	u32 flags = read_sysreg(PMOVSR);

	if (flags)
		write_sysreg(flags, PMOVSR);
	return flags;
}

static u64 v7_peek_overflow(struct arm_pmu *pmu)
{
	/* The flags must not be read before the counter that was seen to wrap. */
	isb();
	return read_sysreg(PMOVSR);
}

/* PMUSERENR is left as firmware set it. */
static void v7_reset(struct arm_pmu *pmu)
{
	const struct v7 *v7 = pmu->desc.priv;

	v7_enable(pmu, false);
	v7_commit(pmu, 0, U32_MAX);
	write_sysreg(U32_MAX, PMOVSR);
	if (v7->secure)
		write_sysreg(read_sysreg(SDER) | SDER_SUNIDEN, SDER);
}

/* A reset clears PMCR.E, and leaves the counters UNKNOWN. */
static bool v7_is_set_up(struct arm_pmu *pmu, bool enabled)
{
	return read_sysreg(PMCR) & PMCR_E;
}

static bool v7_identify_cpu(struct arm_pmu *pmu, struct armpmu_bank *banks)
{
	banks[V7_PROGRAMMABLE].count = FIELD_GET(PMCR_N, read_sysreg(PMCR));
	return true;
}

static bool v7_identify(struct arm_pmu *pmu)
{
	return v7_identify_cpu(pmu, pmu->desc.banks);
}

static const struct arm_pmu_ops v7_ops = {
	.read = v7_read,
	.write = v7_write,
	.select = v7_select,
	.commit = v7_commit,
	.enable = v7_enable,
	.overflow = v7_overflow,
	.reset = v7_reset,
	.is_set_up = v7_is_set_up,
};

static const struct armpmu_field v7_fields[] = {
	ARMPMU_CODE_FIELD("event", 0, 7),
	{}
};

static int v7_probe(struct platform_device *pdev)
{
	const struct v7_model *model = of_device_get_match_data(&pdev->dev);
	struct v7 *v7 = devm_kzalloc(&pdev->dev, sizeof(*v7), GFP_KERNEL);
	const struct armpmu_cpu_desc desc = {
		.common = {
			.name = model->name,
			.ops = &v7_ops,
			.priv = v7,
			.banks = {
				[V7_FIXED] = { V7_CYCLE_COUNTER, 1, 32, .fixed = true,
					       .code = V7_CYCLE_COUNTER_CODE },
				[V7_PROGRAMMABLE] = { .width = 32 },
			},
			.max_rate = V7_MAX_RATE,
			.flags = ARMPMU_RAW_CODES,
			.fields = v7_fields,
			.ignored = { U64_MAX, U64_MAX, U64_MAX, U64_MAX },
			.events = { v7_pmuv1_events, model->v2 ? v7_pmuv2_events : NULL },
		},
		.generic = { model->generic, model->v2 ? v7_pmuv2_generic : NULL,
			     v7_pmuv1_generic },
		.has_filters = model->v2,
		.reloads_running = !model->stop_to_write,
		.identify = v7_identify,
		.identify_cpu = v7_identify_cpu,
		.peek_overflow = v7_peek_overflow,
	};

	if (!v7)
		return -ENOMEM;
	v7->has_filters = model->v2;
	v7->secure = of_property_read_bool(pdev->dev.of_node, "secure-reg-access");
	return devm_armpmu_register_cpu(pdev, &desc);
}

#define MODEL(match, ...) \
	{ .compatible = match, .data = &(const struct v7_model){ __VA_ARGS__ } }

static const struct of_device_id v7_matches[] = {
	MODEL("arm,cortex-a5-pmu", "armv7_cortex_a5", v7_a5_generic),
	MODEL("arm,cortex-a7-pmu", "armv7_cortex_a7", .v2 = true),
	MODEL("arm,cortex-a8-pmu", "armv7_cortex_a8", v7_a8_generic, .stop_to_write = true),
	MODEL("arm,cortex-a9-pmu", "armv7_cortex_a9", v7_a9_generic),
	MODEL("arm,cortex-a12-pmu", "armv7_cortex_a12", v7_a12_generic, .v2 = true),
	MODEL("arm,cortex-a15-pmu", "armv7_cortex_a15", v7_a15_generic, .v2 = true),
	MODEL("arm,cortex-a17-pmu", "armv7_cortex_a17", v7_a12_generic, .v2 = true),
	{}
};

static struct platform_driver v7_driver = {
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = v7_matches,
		.suppress_bind_attrs = true,
	},
	.probe = v7_probe,
};

static int __init v7_init(void)
{
	return platform_driver_register(&v7_driver);
}

/* After PMUv3: some ARMv8 nodes name an ARMv7 PMU as their fallback. */
device_initcall_sync(v7_init);
