// SPDX-License-Identifier: GPL-2.0
/*
 * The armpmu backend for the CP15 PMU of ARMv7 Cortex-A CPUs.
 *
 * As in PMUv3, the core changes things while the gate is closed, so one barrier
 * after closing and one before opening cover them all. The exception is the
 * service of a lone event: its flag and its new value need only be in effect
 * by the return from the interrupt, which synchronizes.
 */

#include <linux/bitfield.h>
#include <linux/of.h>

#include <asm/barrier.h>
#include <asm/cp15.h>

#include "armpmu_v7_events.h"

#define V7_CONTROL		__ACCESS_CP15(c9, 0, c12, 0)
#define V7_START		__ACCESS_CP15(c9, 0, c12, 1)
#define V7_STOP			__ACCESS_CP15(c9, 0, c12, 2)
#define V7_OVERFLOW		__ACCESS_CP15(c9, 0, c12, 3)
#define V7_WINDOW		__ACCESS_CP15(c9, 0, c12, 5)
#define V7_CYCLES		__ACCESS_CP15(c9, 0, c13, 0)
#define V7_WINDOW_EVENT		__ACCESS_CP15(c9, 0, c13, 1)
#define V7_WINDOW_COUNT		__ACCESS_CP15(c9, 0, c13, 2)
#define V7_USER_ACCESS		__ACCESS_CP15(c9, 0, c14, 0)
#define V7_IRQ_SET		__ACCESS_CP15(c9, 0, c14, 1)
#define V7_IRQ_CLEAR		__ACCESS_CP15(c9, 0, c14, 2)
#define V7_SECURE_DEBUG		__ACCESS_CP15(c1, 0, c1, 1)

#define V7_CONTROL_GATE		BIT(0)
#define V7_CONTROL_COUNTERS	GENMASK(15, 11)
#define V7_SECURE_USER_COUNTS	BIT(1)

#define V7_CYCLE_COUNTER	31

/* Three instructions a cycle at 2.5 GHz */
#define V7_MAX_RATE		7500000000ULL

enum { V7_FIXED, V7_PROGRAMMABLE };

struct v7_model {
	const char *name;
	const struct armpmu_generic *generic;
	/* PMUv2: it has filters, and more events. */
	bool v2;
};

/* The PMU's desc.priv. */
struct v7 {
	bool has_filters;
	bool secure;
};

/* Never shadowed: a hypervisor or a debugger may move the window. */
static void v7_open_window(const struct armpmu_counter *counter)
{
	write_sysreg(counter->index, V7_WINDOW);
	/* The next access depends on this register indirectly. */
	isb();
}

static u64 v7_read(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	if (counter->fixed)
		return read_sysreg(V7_CYCLES);
	v7_open_window(counter);
	return read_sysreg(V7_WINDOW_COUNT);
}

static void v7_write(struct arm_pmu *pmu, const struct armpmu_counter *counter, u64 value)
{
	if (counter->fixed) {
		write_sysreg(lower_32_bits(value), V7_CYCLES);
	} else {
		v7_open_window(counter);
		write_sysreg(lower_32_bits(value), V7_WINDOW_COUNT);
	}
}

static void v7_select(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	const struct v7 *v7 = pmu->desc.priv;

	/* Without filters, the window must never show the cycle counter. */
	if (counter->fixed && !v7->has_filters)
		return;
	v7_open_window(counter);
	write_sysreg(counter->config.filter | (counter->fixed ? 0 : counter->config.code),
		     V7_WINDOW_EVENT);
}

static void v7_commit(struct arm_pmu *pmu, u64 on, u64 off)
{
	if (off)
		write_sysreg(off, V7_STOP);
	if (on)
		write_sysreg(on, V7_START);
}

static void v7_enable(struct arm_pmu *pmu, bool on)
{
	if (on) {
		/* Selectors, values and enables must be in effect before anything counts. */
		isb();
		write_sysreg(V7_CONTROL_GATE, V7_CONTROL);
	} else {
		write_sysreg(0, V7_CONTROL);
		/* The counters must have stopped before their last values are read. */
		isb();
	}
}

static u64 v7_overflow(struct arm_pmu *pmu)
{
	u32 flags = read_sysreg(V7_OVERFLOW) & pmu->cntr_mask[0];

	if (flags)
		write_sysreg(flags, V7_OVERFLOW);
	return flags;
}

static void v7_reset(struct arm_pmu *pmu)
{
	const struct v7 *v7 = pmu->desc.priv;
	u32 counters = pmu->cntr_mask[0];

	v7_enable(pmu, false);
	write_sysreg(counters, V7_STOP);
	write_sysreg(counters, V7_OVERFLOW);
	write_sysreg(0, V7_USER_ACCESS);
	if (pmu->has_irq)
		write_sysreg(counters, V7_IRQ_SET);
	else
		write_sysreg(counters, V7_IRQ_CLEAR);
	if (v7->secure)
		write_sysreg(read_sysreg(V7_SECURE_DEBUG) | V7_SECURE_USER_COUNTS, V7_SECURE_DEBUG);
}

static bool v7_identify(struct arm_pmu *pmu)
{
	pmu->desc.banks[V7_PROGRAMMABLE].count = FIELD_GET(V7_CONTROL_COUNTERS,
							   read_sysreg(V7_CONTROL));
	return true;
}

static const struct arm_pmu_ops v7_ops = {
	.read = v7_read,
	.write = v7_write,
	.select = v7_select,
	.commit = v7_commit,
	.enable = v7_enable,
	.overflow = v7_overflow,
	.reset = v7_reset,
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
		.reloads_running = true,
		.identify = v7_identify,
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
	MODEL("arm,cortex-a8-pmu", "armv7_cortex_a8", v7_a8_generic),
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
