/* SPDX-License-Identifier: GPL-2.0 */
/* Events on a fake PMU. The test's end closes those that are still open. */
#ifndef ARMPMU_TESTS_EVENTS_H
#define ARMPMU_TESTS_EVENTS_H

#include "fake.h"

#define EXPECT_COUNT(test, event, count) KUNIT_EXPECT_EQ(test, event_count(event), (u64)(count))

struct perf_event_attr fake_attr(struct fake *fake, u64 config);

/* Real events, which perf schedules. The first returns an error pointer; the second asserts. */
struct perf_event *event_try(struct fake *fake, struct perf_event_attr attr, int cpu,
			     struct task_struct *task);
struct perf_event *event_open(struct fake *fake, u64 config);
void event_close(struct fake *fake, struct perf_event *event);

/*
 * perf makes groups only for user space, and schedules when it pleases. For
 * staged events the test stands in for perf, and calls the PMU itself.
 * The first returns an error pointer; the others assert. @leader may be NULL.
 */
struct perf_event *staged_try(struct fake *fake, u64 config, struct perf_event *leader);
struct perf_event *staged_open(struct fake *fake, u64 config, struct perf_event *leader);
struct perf_event *staged_software(struct fake *fake, struct perf_event *leader);
/* Close a leader and its group. */
void staged_close(struct fake *fake, struct perf_event *leader);

/* Take the groups in @out off the counters, then put those in @in on until one does not fit. */
unsigned int staged_switch(struct fake *fake, struct perf_event *const *out, unsigned int nr_out,
			   struct perf_event *const *in, unsigned int nr_in);
/* The same for one group. */
bool staged_add(struct fake *fake, struct perf_event *leader);
void staged_del(struct fake *fake, struct perf_event *leader);
/* As throttling does it, with the PMU left enabled. */
void staged_start(struct fake *fake, struct perf_event *event);
void staged_stop(struct fake *fake, struct perf_event *event);

/* For both kinds. */
u64 event_count(struct perf_event *event);

#endif
