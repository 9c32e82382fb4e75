/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Instructions by which the workload signals to the profile plugin. They have
 * no effect, and no compiler emits them.
 */
#ifndef BENCH_MARKER_H
#define BENCH_MARKER_H

enum marker {
	MARKER_ATTACH,	/* Booting is over: start to count. */
	MARKER_BEGIN,	/* Forget the counts so far. */
	MARKER_END,	/* Write them out as one window. */
	NR_MARKERS
};

/* movz xzr, #0xbec0 + marker */
#define MARKER_A64(marker)	(0xd297d81fU + ((marker) << 5))
/* teq ip, #marker, with the immediate rotated by 30, where an assembler would use none */
#define MARKER_A32(marker)	(0xe33c0f00U + (marker))

#endif
