/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Register descriptions: default ops for a block with a regular layout.
 *
 * Backends get this through <linux/perf/armpmu.h>.
 */
#ifndef _LINUX_PERF_ARMPMU_REGS_H
#define _LINUX_PERF_ARMPMU_REGS_H

#include <linux/bits.h>
#include <linux/io.h>
#include <linux/types.h>

struct arm_pmu;
struct arm_pmu_ops;
struct armpmu_counter;
struct device;

/**
 * struct armpmu_reg - Where one field is, for the whole block or for each counter
 * @mask: The field's bits, for counter 0. Zero means that the block has no
 *	such field. With any bit above 31, the register is 64 bits wide.
 * @window: Which entry of ``reg``, and of &armpmu_desc.base, it is in.
 * @offset: The first register.
 * @stride: From one register to the next. It may be negative.
 * @offsets: Every register's offset, in place of @offset and @stride. It must
 *	reach the highest counter.
 * @packed: This many counters share each register, 32 / @packed bits apart.
 * @ones: Other bits of the register, which every write sets.
 * @keep: Read the register before each write, to keep its other bits. Without
 *	it they are written as zero, except for other counters' fields.
 * @inverted: The register holds the complement, as an interrupt mask does.
 * @has_clear: Ones written to @offset set bits, and ones written to another
 *	register clear them. ARMPMU_CLEAR_AT() sets both members.
 * @clear: The first clearing register. The others follow at @stride.
 * @atomic64: One access can move all 64 bits. Without it, and on a 32-bit
 *	kernel, the halves are moved apart, and a read cannot tear.
 */
struct armpmu_reg {
	u64 mask;
	u8 window;
	u32 offset;
	s32 stride;
	const u32 *offsets;
	u8 packed;
	u32 ones;
	bool keep;
	bool inverted;
	bool has_clear;
	u32 clear;
	bool atomic64;
};

/* A field that the block has once. In all three, more arguments set other members. */
#define ARMPMU_REG(_offset, _mask, ...) { .offset = _offset, .mask = _mask, __VA_ARGS__ }

/* A field in a register for each counter. */
#define ARMPMU_REG_EACH(_offset, _stride, _mask, ...) \
	ARMPMU_REG(_offset, _mask, .stride = _stride, __VA_ARGS__)

/* Bit n for counter n, going on into the next register after 32. */
#define ARMPMU_REG_BITS(_offset, ...) ARMPMU_REG_EACH(_offset, 4, BIT(0), .packed = 32, __VA_ARGS__)

#define ARMPMU_CLEAR_AT(_offset) .has_clear = true, .clear = _offset

/**
 * struct armpmu_regs - A block's registers, and the ops that follow from them
 * @count: Each counter's value. Gives &arm_pmu_ops.read and &arm_pmu_ops.write.
 *	Of a 64-bit register, a counter of up to 32 bits uses the lower half.
 * @zero: Writing one here zeroes a counter. &arm_pmu_ops.write then does that,
 *	so it needs %ARMPMU_WRITES_ZERO.
 * @select: Takes &armpmu_config.code. This and the next three give
 *	&arm_pmu_ops.select. Fixed counters have no @select and no filter of their own.
 * @filter: Takes &armpmu_config.filter.
 * @filter2: Takes &armpmu_config.filter2.
 * @shared: Takes &armpmu_config.shared, once for the block.
 * @enable: Lets each counter count. Gives &arm_pmu_ops.commit if it is a bit
 *	each for at most 64 counters, or else &arm_pmu_ops.start and
 *	&arm_pmu_ops.stop. With @select and the filters it gives
 *	&arm_pmu_ops.is_started.
 * @gate: The global enable. Gives &arm_pmu_ops.enable. This, or else
 *	@enable, gives &arm_pmu_ops.is_set_up to a block that never stops itself.
 * @irq_enable: Lets overflows interrupt, for each counter or for the block.
 *	Only &arm_pmu_ops.reset writes it.
 * @overflow: The overflow flags, for each counter or for the block. Gives
 *	&arm_pmu_ops.overflow, which writes ones to the flags that it saw, or to
 *	their &armpmu_reg.clear register.
 * @never_write: Leave out &arm_pmu_ops.write.
 * @select_starts: There is no @enable: a counter counts unless its @select is
 *	zero. &arm_pmu_ops.start and &arm_pmu_ops.stop then write that.
 * @ack_with_zero: An overflow flag is cleared by writing zero to it.
 *
 * Every member is optional, and an op in &armpmu_desc.ops wins over the one that
 * would follow from here. There is always a &arm_pmu_ops.reset. With
 * %ARMPMU_NO_IRQ, @irq_enable and @overflow are never touched.
 *
 * Registration maps each ``reg`` entry that is used here and missing from
 * &armpmu_desc.base. It fails if a register lies outside its ``reg`` entry, if
 * members contradict each other, or if @gate's register reads as all ones.
 */
struct armpmu_regs {
	struct armpmu_reg count;
	struct armpmu_reg zero;
	struct armpmu_reg select;
	struct armpmu_reg filter;
	struct armpmu_reg filter2;
	struct armpmu_reg shared;
	struct armpmu_reg enable;
	struct armpmu_reg gate;
	struct armpmu_reg irq_enable;
	struct armpmu_reg overflow;
	bool never_write;
	bool select_starts;
	bool ack_with_zero;
};

void __iomem *devm_armpmu_ioremap(struct device *dev, unsigned int window, resource_size_t needed);
int armpmu_all_ones(struct device *dev);

/* For a backend's own op that adds to the default. */
void armpmu_regs_select(struct arm_pmu *pmu, const struct armpmu_counter *counter);
void armpmu_regs_reset(struct arm_pmu *pmu);

/* For the core. */
int armpmu_regs_init(struct arm_pmu *pmu, struct arm_pmu_ops *ops);

#endif /* _LINUX_PERF_ARMPMU_REGS_H */
