// SPDX-License-Identifier: GPL-2.0
/*
 * The register description library, with RAM for registers. RAM keeps what was
 * written last, so a test of a write-to-clear register looks at that value.
 */
#include <kunit/test.h>
#include <linux/kmsg_dump.h>
#include <linux/module.h>
#include <linux/perf/armpmu.h>

#define WINDOW_SIZE	0x800
#define UNTOUCHED	0x5a5a5a5a

#define COUNT32		ARMPMU_REG_EACH(0x100, 4, GENMASK(31, 0))
#define COUNT64(...)	ARMPMU_REG_EACH(0x100, 8, GENMASK_ULL(63, 0), __VA_ARGS__)
#define SELECT		ARMPMU_REG_EACH(0x400, 4, GENMASK(7, 0))

struct block {
	struct platform_device pdev;
	struct resource window;
	struct arm_pmu pmu;
	struct arm_pmu_ops ops;
	u32 ram[ARMPMU_MAX_WINDOWS][WINDOW_SIZE / 4] __aligned(8);
	unsigned int own_calls;
};

#define REG(block, offset) ((block)->ram[0][(offset) / 4])
#define COUNTER(n, ...) (&(struct armpmu_counter) { .index = n, .width = 32, __VA_ARGS__ })

/* Four 32-bit counters, on a device that is never registered and so claims nothing. */
static int block_init(struct kunit *test)
{
	struct block *block = kunit_kzalloc(test, sizeof(*block), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, block);
	block->window = DEFINE_RES_MEM(0x10000, WINDOW_SIZE);
	block->pdev.resource = &block->window;
	block->pdev.num_resources = 1;
	/* Enough of a device to hold managed memory. */
	spin_lock_init(&block->pdev.dev.devres_lock);
	INIT_LIST_HEAD(&block->pdev.dev.devres_head);
	KUNIT_ASSERT_NOT_NULL(test, devres_open_group(&block->pdev.dev, block, GFP_KERNEL));
	set_dev_node(&block->pdev.dev, NUMA_NO_NODE);
	block->pdev.dev.bus = &platform_bus_type;
	block->pdev.dev.init_name = "regs-test";
	block->pmu.dev = &block->pdev.dev;
	block->pmu.desc.priv = block;
	block->pmu.desc.banks[0] = (struct armpmu_bank) { .count = 4, .width = 32 };
	for (int i = 0; i < ARMPMU_MAX_WINDOWS; i++)
		block->pmu.desc.base[i] = (void __force __iomem *)block->ram[i];

	test->priv = block;
	return 0;
}

static void block_exit(struct kunit *test)
{
	struct block *block = test->priv;

	if (block)
		devres_release_group(&block->pdev.dev, block);
}

static int try_describe(struct block *block, const struct armpmu_regs *regs)
{
	struct armpmu_desc *desc = &block->pmu.desc;

	for (int i = 0; i < ARMPMU_MAX_BANKS; i++)
		bitmap_set(block->pmu.cntr_mask, desc->banks[i].first, desc->banks[i].count);
	desc->regs = regs;
	block->ops = desc->ops ? *desc->ops : (struct arm_pmu_ops) { };

	return armpmu_regs_init(&block->pmu, &block->ops);
}

static struct block *describe(struct kunit *test, const struct armpmu_regs *regs)
{
	KUNIT_ASSERT_EQ(test, try_describe(test->priv, regs), 0);
	return test->priv;
}

static void expect_refusal(struct kunit *test, const struct armpmu_regs *regs, int err,
			   const char *words)
{
	struct block *block = test->priv;
	struct kmsg_dump_iter log;
	bool said = false;
	char line[200];
	size_t length;

	kmsg_dump_rewind(&log);
	log.cur_seq = log.next_seq;
	KUNIT_EXPECT_EQ(test, try_describe(block, regs), err);
	KUNIT_EXPECT_NULL(test, block->ops.reset);

	while (kmsg_dump_get_line(&log, false, line, sizeof(line), &length))
		said |= !!strnstr(line, words, length);
	KUNIT_EXPECT_TRUE_MSG(test, said, "the log lacks \"%s\"", words);
}

static void ops_follow_from_members(struct kunit *test)
{
	static const struct armpmu_regs regs = { .count = COUNT32, .never_write = true };
	struct block *block = test->priv;

	block->pmu.desc.banks[0].fixed = true;
	describe(test, &regs);
	KUNIT_EXPECT_NOT_NULL(test, block->ops.read);
	KUNIT_EXPECT_NOT_NULL(test, block->ops.reset);
	KUNIT_EXPECT_FALSE(test, block->ops.write || block->ops.select || block->ops.start ||
			   block->ops.stop || block->ops.commit || block->ops.enable ||
			   block->ops.overflow);
}

static void negative_stride(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = ARMPMU_REG_EACH(0x10c, -4, GENMASK(31, 0)), .select = SELECT,
	};
	struct block *block = describe(test, &regs);

	REG(block, 0x104) = 77;
	KUNIT_EXPECT_EQ(test, block->ops.read(&block->pmu, COUNTER(2)), 77);
	block->ops.write(&block->pmu, COUNTER(3), 0xabc00000009);
	KUNIT_EXPECT_EQ(test, REG(block, 0x100), 9);
	KUNIT_EXPECT_EQ(test, REG(block, 0x104), 77);
}

static void offset_table_in_second_window(struct kunit *test)
{
	static const u32 offsets[] = { 0x30, 0x10, 0x64, 0x0 };
	static const struct armpmu_regs regs = {
		.count = { .mask = GENMASK(31, 0), .offsets = offsets, .window = 1 },
		.select = SELECT,
	};
	struct block *block = describe(test, &regs);

	block->ram[1][0x64 / 4] = 5;
	KUNIT_EXPECT_EQ(test, block->ops.read(&block->pmu, COUNTER(2)), 5);
}

static void mixed_widths(struct kunit *test)
{
	static const struct armpmu_regs ways[] = {
		{ .count = COUNT64(), .select = SELECT },
		{ .count = COUNT64(.atomic64 = true), .select = SELECT },
	};
	const struct armpmu_counter wide = { .index = 4, .width = 40 };
	struct block *block = test->priv;

	block->pmu.desc.banks[1] = (struct armpmu_bank) { .first = 4, .count = 1, .width = 40 };
	for (int i = 0; i < ARRAY_SIZE(ways); i++) {
		describe(test, &ways[i]);
		block->ops.write(&block->pmu, &wide, 0xffffff1234567890 + i);
		KUNIT_EXPECT_EQ(test, REG(block, 0x120), 0x34567890 + i);
		KUNIT_EXPECT_EQ(test, REG(block, 0x124), 0x12);
		KUNIT_EXPECT_EQ(test, block->ops.read(&block->pmu, &wide), 0x1234567890 + i);

		REG(block, 0x10c) = UNTOUCHED;
		block->ops.write(&block->pmu, COUNTER(1), U64_MAX);
		KUNIT_EXPECT_EQ(test, REG(block, 0x10c), UNTOUCHED);
		KUNIT_EXPECT_EQ(test, block->ops.read(&block->pmu, COUNTER(1)), U32_MAX);
	}
}

static void zero_bit_keeps_the_gate(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32, .select = SELECT,
		.gate = ARMPMU_REG(0x0, BIT(0)), .zero = ARMPMU_REG(0x0, BIT(1), .packed = 32),
	};
	struct block *block = test->priv;

	block->pmu.desc.flags = ARMPMU_WRITES_ZERO;
	describe(test, &regs);
	REG(block, 0x108) = UNTOUCHED;
	block->ops.enable(&block->pmu, true);
	block->ops.write(&block->pmu, COUNTER(2), 0);
	KUNIT_EXPECT_EQ(test, REG(block, 0x0), BIT(3) | BIT(0));
	KUNIT_EXPECT_EQ(test, REG(block, 0x108), UNTOUCHED);
}

static void packed_selectors_and_filters(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32,
		.select = ARMPMU_REG_EACH(0x400, 4, GENMASK(11, 4), .packed = 2),
		.filter = ARMPMU_REG_EACH(0x500, 4, GENMASK(15, 0), .inverted = true),
		.filter2 = ARMPMU_REG_EACH(0x580, 8, GENMASK_ULL(63, 0)),
		.shared = ARMPMU_REG(0x600, GENMASK(23, 16)),
	};
	struct block *block = describe(test, &regs);

	REG(block, 0x404) = U32_MAX;
	REG(block, 0x600) = UNTOUCHED;
	block->ops.select(&block->pmu, COUNTER(3, .config = {
		.code = 0x12, .filter = 0xf0, .filter2 = 0x700000000 }));
	KUNIT_EXPECT_EQ(test, REG(block, 0x404), 0xf12fffff);
	KUNIT_EXPECT_EQ(test, REG(block, 0x50c), 0xff0f);
	KUNIT_EXPECT_EQ(test, REG(block, 0x59c), 7);
	KUNIT_EXPECT_EQ(test, REG(block, 0x600), UNTOUCHED);

	block->ops.select(&block->pmu, COUNTER(0, .fixed = true, .config = {
		.code = 1, .shared = 0x34, .uses_shared = true }));
	KUNIT_EXPECT_EQ(test, REG(block, 0x600), 0x340000);
	KUNIT_EXPECT_EQ(test, REG(block, 0x400) | REG(block, 0x500), 0);
}

static void selector_as_enable(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32, .select_starts = true,
		.select = ARMPMU_REG_EACH(0x400, 4, GENMASK(5, 2), .ones = 2),
	};
	struct block *block = describe(test, &regs);

	KUNIT_EXPECT_NULL(test, block->ops.select);
	block->ops.start(&block->pmu, COUNTER(1, .config.code = 3));
	KUNIT_EXPECT_EQ(test, REG(block, 0x404), 0xe);
	block->ops.stop(&block->pmu, COUNTER(1, .config.code = 3));
	KUNIT_EXPECT_EQ(test, REG(block, 0x404), 0x2);
}

static void enable_beside_selector(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32,
		.select = ARMPMU_REG_EACH(0x400, 4, GENMASK(15, 8), .keep = true),
		.enable = ARMPMU_REG_EACH(0x400, 4, BIT(0), .keep = true),
	};
	struct block *block = describe(test, &regs);

	KUNIT_EXPECT_NULL(test, block->ops.commit);
	block->ops.select(&block->pmu, COUNTER(2, .config.code = 0x41));
	block->ops.start(&block->pmu, COUNTER(2));
	KUNIT_EXPECT_EQ(test, REG(block, 0x408), 0x4101);
	block->ops.stop(&block->pmu, COUNTER(2));
	KUNIT_EXPECT_EQ(test, REG(block, 0x408), 0x4100);
}

static void commit_to_plain_bits(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32, .select = SELECT, .enable = ARMPMU_REG_BITS(0x0),
	};
	struct block *block = describe(test, &regs);

	KUNIT_EXPECT_NULL(test, block->ops.start);
	REG(block, 0x0) = 0x3;
	REG(block, 0x4) = UNTOUCHED;
	block->ops.commit(&block->pmu, BIT(3), BIT(0));
	KUNIT_EXPECT_EQ(test, REG(block, 0x0), 0xa);
	KUNIT_EXPECT_EQ(test, REG(block, 0x4), UNTOUCHED);
}

static const struct armpmu_regs set_clear_regs = {
	.count = COUNT32, .select = SELECT,
	.enable = ARMPMU_REG_BITS(0x0, ARMPMU_CLEAR_AT(0x20)),
	.irq_enable = ARMPMU_REG_BITS(0x40, ARMPMU_CLEAR_AT(0x60)),
	.overflow = ARMPMU_REG_BITS(0x80, ARMPMU_CLEAR_AT(0xa0)),
	.gate = ARMPMU_REG(0xc0, BIT(4), .keep = true),
};

static void commit_to_set_and_clear(struct kunit *test)
{
	struct block *block = test->priv;

	block->pmu.desc.banks[0].count = 40;
	describe(test, &set_clear_regs);
	REG(block, 0x04) = UNTOUCHED;
	REG(block, 0x20) = UNTOUCHED;
	block->ops.commit(&block->pmu, BIT(1), BIT_ULL(39));
	KUNIT_EXPECT_EQ(test, REG(block, 0x00), BIT(1));
	KUNIT_EXPECT_EQ(test, REG(block, 0x24), BIT(7));
	KUNIT_EXPECT_EQ(test, REG(block, 0x04), UNTOUCHED);
	KUNIT_EXPECT_EQ(test, REG(block, 0x20), UNTOUCHED);
}

static void too_many_counters_to_commit(struct kunit *test)
{
	struct block *block = test->priv;

	block->pmu.desc.banks[0].count = 70;
	describe(test, &set_clear_regs);
	KUNIT_EXPECT_NULL(test, block->ops.commit);
	block->ops.start(&block->pmu, COUNTER(69));
	block->ops.stop(&block->pmu, COUNTER(65));
	KUNIT_EXPECT_EQ(test, REG(block, 0x08), BIT(5));
	KUNIT_EXPECT_EQ(test, REG(block, 0x28), BIT(1));
}

static void overflow_acknowledges_what_it_saw(struct kunit *test)
{
	struct block *block = test->priv;

	block->pmu.desc.banks[0].count = 40;
	describe(test, &set_clear_regs);
	REG(block, 0x84) = BIT(8);	/* no such counter */
	REG(block, 0xa0) = UNTOUCHED;
	KUNIT_EXPECT_EQ(test, block->ops.overflow(&block->pmu), 0);

	REG(block, 0x84) |= BIT(7) | BIT(0);
	KUNIT_EXPECT_NE(test, block->ops.overflow(&block->pmu), 0);
	KUNIT_EXPECT_EQ(test, REG(block, 0xa4), BIT(7) | BIT(0));
	KUNIT_EXPECT_EQ(test, REG(block, 0xa0), UNTOUCHED);
}

static void overflow_acknowledged_with_zero(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32, .select = SELECT,
		.overflow = ARMPMU_REG_BITS(0x80, .keep = true), .ack_with_zero = true,
	};
	struct block *block = describe(test, &regs);

	REG(block, 0x80) = 0x102;
	KUNIT_EXPECT_NE(test, block->ops.overflow(&block->pmu), 0);
	KUNIT_EXPECT_EQ(test, REG(block, 0x80), 0x10d);
}

static void reset_quiets_the_block(struct kunit *test)
{
	struct block *block = describe(test, &set_clear_regs);

	REG(block, 0x80) = 0x5;
	REG(block, 0xc0) = 0x31;
	block->ops.reset(&block->pmu);
	KUNIT_EXPECT_EQ(test, REG(block, 0xc0), 0x21);
	KUNIT_EXPECT_EQ(test, REG(block, 0x20), 0xf);
	KUNIT_EXPECT_EQ(test, REG(block, 0xa0), 0x5);
	KUNIT_EXPECT_EQ(test, REG(block, 0x40), 0);
	KUNIT_EXPECT_EQ(test, REG(block, 0x60), 0xf);

	block->pmu.has_irq = true;
	block->ops.reset(&block->pmu);
	KUNIT_EXPECT_EQ(test, REG(block, 0x40), 0xf);
}

static void no_irq_spares_its_registers(struct kunit *test)
{
	struct block *block = describe(test, &set_clear_regs);

	block->pmu.desc.flags = ARMPMU_NO_IRQ;
	REG(block, 0x80) = 0x5;
	block->ops.reset(&block->pmu);
	KUNIT_EXPECT_EQ(test, REG(block, 0x20), 0xf);
	KUNIT_EXPECT_EQ(test, REG(block, 0x40) | REG(block, 0x60) | REG(block, 0xa0), 0);
}

static void own_stop(struct arm_pmu *pmu, const struct armpmu_counter *counter)
{
	struct block *block = pmu->desc.priv;

	block->own_calls |= BIT(counter->index);
}

static void one_op_can_be_replaced(struct kunit *test)
{
	static const struct arm_pmu_ops own = { .stop = own_stop };
	struct block *block = test->priv;

	block->pmu.desc.ops = &own;
	describe(test, &set_clear_regs);
	KUNIT_EXPECT_NULL(test, block->ops.commit);
	block->ops.start(&block->pmu, COUNTER(2));
	KUNIT_EXPECT_EQ(test, REG(block, 0x0), BIT(2));

	block->ops.reset(&block->pmu);
	KUNIT_EXPECT_EQ(test, block->own_calls, 0xf);
	KUNIT_EXPECT_EQ(test, REG(block, 0x20), 0);
}

static void gate_tells_whether_the_block_is_set_up(struct kunit *test)
{
	struct block *block = describe(test, &set_clear_regs);

	block->ops.enable(&block->pmu, true);
	KUNIT_EXPECT_TRUE(test, block->ops.is_set_up(&block->pmu, true));
	REG(block, 0xc0) = 0;
	KUNIT_EXPECT_FALSE(test, block->ops.is_set_up(&block->pmu, true));
	REG(block, 0xc0) = U32_MAX;
	KUNIT_EXPECT_FALSE(test, block->ops.is_set_up(&block->pmu, true));

	block->pmu.desc.overflow = ARMPMU_WINDOWED;
	REG(block, 0xc0) = 0;
	KUNIT_EXPECT_NULL(test, describe(test, &set_clear_regs)->ops.is_set_up);
}

static void without_a_gate_the_enable_bits_tell(struct kunit *test)
{
	static const struct armpmu_regs regs = {
		.count = COUNT32, .select = SELECT, .enable = ARMPMU_REG_BITS(0x0),
	};
	struct block *block = describe(test, &regs);

	block->ops.commit(&block->pmu, BIT(2), 0);
	KUNIT_EXPECT_TRUE(test, block->ops.is_set_up(&block->pmu, true));
	REG(block, 0x0) = 0;
	KUNIT_EXPECT_FALSE(test, block->ops.is_set_up(&block->pmu, true));
	REG(block, 0x0) = U32_MAX;
	KUNIT_EXPECT_FALSE(test, block->ops.is_set_up(&block->pmu, true));
}

struct mistake {
	const char *words;
	struct armpmu_regs regs;
};

static const u32 four_offsets[] = { 0x0, 0x4, 0x8, 0xc };

#define MISTAKE(words, ...) { words, { .count = COUNT32, .select = SELECT, __VA_ARGS__ } }

static const struct mistake mistakes[] = {
	MISTAKE("regs.gate has a place but no mask", .gate = { .offset = 4 }),
	MISTAKE("regs.gate has a gap", .gate = ARMPMU_REG(0, 0x5)),
	MISTAKE("regs.gate is in window 2", .gate = ARMPMU_REG(0, 1, .window = 2)),
	MISTAKE("regs.gate has ones inside", .gate = ARMPMU_REG(0, 1, .ones = 3)),
	MISTAKE("regs.gate is misaligned", .gate = ARMPMU_REG(2, 1)),
	MISTAKE("regs.gate is for the whole block", .gate = ARMPMU_REG_BITS(0)),
	MISTAKE("regs.gate is at 0x800, but reg entry 0 is too short",
		.gate = ARMPMU_REG(0x800, 1)),
	MISTAKE("regs.enable is at 0x800", .enable = ARMPMU_REG_BITS(0, ARMPMU_CLEAR_AT(0x800))),
	MISTAKE("regs.enable runs below", .enable = ARMPMU_REG_EACH(8, -4, 1)),
	MISTAKE("regs.enable has no room for counter 2",
		.enable = ARMPMU_REG(0, BIT(30), .packed = 32)),
	MISTAKE("regs.enable of counter 0 overlaps regs.enable", .enable = ARMPMU_REG(0, 1)),
	MISTAKE("regs.count of counter 2 overlaps regs.enable of counter 0",
		.enable = ARMPMU_REG_EACH(0x108, 4, 1)),
	MISTAKE("regs.select needs keep",
		.enable = ARMPMU_REG_EACH(0x400, 4, BIT(8), .keep = true)),
	MISTAKE("regs.filter is too wide", .filter = ARMPMU_REG(0, 0x1ff, .packed = 4)),
	MISTAKE("regs.filter has offsets", .filter = ARMPMU_REG(4, 1, .offsets = four_offsets)),
	MISTAKE("regs.select_starts", .select_starts = true, .enable = ARMPMU_REG_BITS(0)),
	MISTAKE("regs.zero needs ARMPMU_WRITES_ZERO", .zero = ARMPMU_REG_BITS(0)),
	MISTAKE("regs.irq_enable needs regs.overflow", .irq_enable = ARMPMU_REG_BITS(0)),
	MISTAKE("regs.overflow cannot be", .overflow = ARMPMU_REG_BITS(0, .inverted = true)),
	{ "regs.select is missing", { .count = COUNT32 } },
	{ "regs.count is narrower", { .count = ARMPMU_REG_EACH(0, 4, 0xffff), .select = SELECT } },
};

KUNIT_ARRAY_PARAM_DESC(mistakes, mistakes, words);

static void mistake_is_named(struct kunit *test)
{
	const struct mistake *mistake = test->param_value;

	expect_refusal(test, &mistake->regs, -EINVAL, mistake->words);
}

static void field_must_fit_its_register(struct kunit *test)
{
	static const struct armpmu_field wide[] = { ARMPMU_CODE_FIELD("event", 0, 8), { } };
	static const struct armpmu_field homeless[] = { { "id", 1, 0, 3, ARMPMU_TO_FILTER }, { } };
	struct block *block = test->priv;

	block->pmu.desc.fields = wide;
	expect_refusal(test, &set_clear_regs, -EINVAL, "regs.select has no room for the field");
	block->pmu.desc.fields = homeless;
	expect_refusal(test, &set_clear_regs, -EINVAL, "regs.filter has no room for the field");
}

static void missing_window_is_named(struct kunit *test)
{
	static const struct armpmu_regs regs = { .count = COUNT64(.window = 1), .select = SELECT };
	struct block *block = test->priv;

	block->pmu.desc.base[1] = NULL;
	expect_refusal(test, &regs, -EINVAL, "reg has no entry 1");
}

static void absent_block_is_noticed(struct kunit *test)
{
	struct block *block = test->priv;

	memset(block->ram, 0xff, sizeof(block->ram));
	expect_refusal(test, &set_clear_regs, -ENODEV, "all ones");
}

static struct kunit_case regs_cases[] = {
	KUNIT_CASE(ops_follow_from_members),
	KUNIT_CASE(negative_stride),
	KUNIT_CASE(offset_table_in_second_window),
	KUNIT_CASE(mixed_widths),
	KUNIT_CASE(zero_bit_keeps_the_gate),
	KUNIT_CASE(packed_selectors_and_filters),
	KUNIT_CASE(selector_as_enable),
	KUNIT_CASE(enable_beside_selector),
	KUNIT_CASE(commit_to_plain_bits),
	KUNIT_CASE(commit_to_set_and_clear),
	KUNIT_CASE(too_many_counters_to_commit),
	KUNIT_CASE(overflow_acknowledges_what_it_saw),
	KUNIT_CASE(overflow_acknowledged_with_zero),
	KUNIT_CASE(reset_quiets_the_block),
	KUNIT_CASE(no_irq_spares_its_registers),
	KUNIT_CASE(one_op_can_be_replaced),
	KUNIT_CASE(gate_tells_whether_the_block_is_set_up),
	KUNIT_CASE(without_a_gate_the_enable_bits_tell),
	KUNIT_CASE_PARAM(mistake_is_named, mistakes_gen_params),
	KUNIT_CASE(field_must_fit_its_register),
	KUNIT_CASE(missing_window_is_named),
	KUNIT_CASE(absent_block_is_noticed),
	{ }
};

static struct kunit_suite regs_suite = {
	.name = "armpmu-regs",
	.init = block_init,
	.exit = block_exit,
	.test_cases = regs_cases,
};

kunit_test_suite(regs_suite);
