// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gic.h"

#define DISTRIBUTOR 0x8000000
#define REDISTRIBUTOR_PPIS(cpu) (0x80b0000 + 0x20000 * (cpu))
#define FIRST_SPI 32

/* In words, and the same in both kinds of frame. */
#define SET_ENABLE (0x100 / 4)
#define CLEAR_ENABLE (0x180 / 4)
#define SET_PENDING (0x200 / 4)

struct gic_line gic_line(int intid, int cpu)
{
	/* The 64-bit boards have a GICv3. */
	bool redistributor = sizeof(long) == 8 && intid < FIRST_SPI;
	int memory = open("/dev/mem", O_RDWR | O_SYNC);
	uint32_t *frame = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, memory,
			       redistributor ? REDISTRIBUTOR_PPIS(cpu) : DISTRIBUTOR);

	if (frame == MAP_FAILED)
		err(1, "mapping the GIC");
	close(memory);
	return (struct gic_line){ frame + intid / 32, 1U << intid % 32 };
}

void gic_mask(struct gic_line line, bool masked)
{
	__atomic_store_n(&line.word[masked ? CLEAR_ENABLE : SET_ENABLE], line.bit,
			 __ATOMIC_RELAXED);
}

bool gic_is_pending(struct gic_line line)
{
	return __atomic_load_n(&line.word[SET_PENDING], __ATOMIC_RELAXED) & line.bit;
}

void gic_make_pending(struct gic_line line)
{
	__atomic_store_n(&line.word[SET_PENDING], line.bit, __ATOMIC_RELAXED);
}
