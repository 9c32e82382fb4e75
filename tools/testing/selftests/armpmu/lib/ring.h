/* SPDX-License-Identifier: GPL-2.0 */
/* Reading samples from an event's ring buffer. */
#ifndef ARMPMU_LIB_RING_H
#define ARMPMU_LIB_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Members that the event's sample_type does not ask for are zero. */
struct sample {
	/* PERF_RECORD_MISC_USER, PERF_RECORD_MISC_KERNEL and so on. */
	unsigned int mode;
	uint64_t ip;
	uint32_t pid;
	uint32_t tid;
	uint64_t time;
	uint32_t cpu;
	uint64_t period;
	/* What follows the period, such as a read or a call chain. Valid until the next sample. */
	const uint64_t *rest;
};

struct ring {
	struct perf_event_mmap_page *page;
	size_t length;
	uint64_t sample_type;
	uint64_t *record;

	/* What ring_next() has met besides samples. */
	uint64_t lost;
	unsigned int throttles;
	unsigned int unthrottles;
};

/* Map a power of two of data pages, or none for the first page alone. Failure ends the program. */
struct ring ring_map(int fd, const struct perf_event_attr *attr, unsigned int pages);
void ring_unmap(struct ring *ring);

/* Take the oldest sample, or return false if there is none. */
bool ring_next(struct ring *ring, struct sample *sample);
/* Take all samples, and say how many there were. */
unsigned int ring_drain(struct ring *ring);

#endif
