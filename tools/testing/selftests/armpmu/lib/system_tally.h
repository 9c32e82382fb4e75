/* SPDX-License-Identifier: GPL-2.0 */
/* Judging the count of a system PMU's event against its model's totals. */
#ifndef ARMPMU_LIB_SYSTEM_TALLY_H
#define ARMPMU_LIB_SYSTEM_TALLY_H

#include "perf.h"
#include "system_pmu.h"

/* An event that the model counts only when it is injected. */
struct quiet_event {
	struct system_pmu *pmu;
	struct perf_event_attr attr;
	int cpu;
	/* What the model calls it. */
	uint32_t code;
};

/* The first QUIET_EVENTS can count side by side, if the PMU has that many counters. */
struct quiet_event quiet_event(struct system_pmu *pmu, unsigned int n);

/* An open event, and how things stood when it was last read. */
struct tally {
	struct quiet_event event;
	int fd;
	/* Its place in a group that is read as one, or -1. */
	int place;
	struct reading reading;
	/* The model's total, and how much of that came while the event was enabled. */
	uint64_t occurred;
	uint64_t truth;
	unsigned int losses;
};

/* From one read of an event to the next. */
struct interval {
	uint64_t gain;
	uint64_t truth;
	uint64_t time_running;
	/* The PMU's "losses" rose. */
	bool lost;
	/* That, or perf shows less time running than enabled. */
	bool marked;
};

/* Open and enable an event, or a group of them. These end the program if they fail. */
void tally_start(struct tally *tally, const struct quiet_event *event, bool pinned);
void tally_start_group(struct tally *tallies, const struct quiet_event *events, int members);

/* Stop any stream of the event first, or the truth will be newer than the count. */
struct interval tally_read(struct tally *tally);

/* Whether the count has all but the thousandth that pauses may miss, and nothing more. */
bool interval_is_whole(const struct interval *interval);
/* Print it for the table of faults. */
void interval_observed(const struct interval *interval);

#endif
