/* SPDX-License-Identifier: GPL-2.0 */
/* Random perf system calls, valid and invalid, on every PMU of the machine. */
#ifndef ARMPMU_LIB_FUZZ_H
#define ARMPMU_LIB_FUZZ_H

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define FUZZ_MAX_PMUS		32
#define FUZZ_MAX_EVENTS		128
#define FUZZ_MAX_FIELDS		16

enum fuzz_call {
	FUZZ_OPEN,
	FUZZ_IOCTL,
	FUZZ_READ,
	FUZZ_MMAP,
	FUZZ_FORK,
	FUZZ_MIGRATE,
	FUZZ_CLOSE,
	FUZZ_CALLS
};

extern const char *const fuzz_call_names[FUZZ_CALLS];

struct fuzz_pmu {
	char name[256];
	bool system;
	atomic_uint type;
	/* The named events, and each field of format/ set to 1. */
	struct perf_event_attr events[FUZZ_MAX_EVENTS], fields[FUZZ_MAX_FIELDS];
	unsigned int nr_events, nr_fields;
	/* How many events it accepted, and how many reads showed progress. */
	atomic_ulong opened, counted;
};

/* Shared by all processes that are forked after fuzz_create(). */
struct fuzz {
	uint64_t seed;
	unsigned int nr_cpus, nr_pmus;
	struct fuzz_pmu pmus[FUZZ_MAX_PMUS];
	/* While this is set, events of system PMUs are closed as soon as they are open. */
	atomic_bool release_system_pmus;
	/* Odd while a CPU is going offline, which waits until no event is joining a group. */
	atomic_ulong unplugs;
	atomic_uint joining;
	atomic_ulong accepted[FUZZ_CALLS], refused[FUZZ_CALLS];
	/* Reads that gave less than the one before, or a negative count. */
	atomic_ulong bad_counts;
};

struct fuzz *fuzz_create(uint64_t seed);
/* A PMU may have another type number after its module was loaded again. */
void fuzz_refresh_types(struct fuzz *fuzz);
/* The choices for each call follow from the seed, the worker and the call's number alone. */
void fuzz_run(struct fuzz *fuzz, unsigned int worker, unsigned long calls);
unsigned long fuzz_calls_made(struct fuzz *fuzz);
/* Call around taking a CPU offline. */
void fuzz_begin_unplug(struct fuzz *fuzz);
void fuzz_end_unplug(struct fuzz *fuzz);

/* Each process has one generator. */
void fuzz_seed(uint64_t seed, unsigned int stream, unsigned long step);
unsigned int fuzz_below(unsigned int limit);

#endif
