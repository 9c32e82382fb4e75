/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the conformance suite share. */
#ifndef ARMPMU_CONFORMANCE_H
#define ARMPMU_CONFORMANCE_H

#include "../lib/perf.h"
#include "../lib/system.h"

#define MAX_COUNTERS	256
/* A group that grows to this size is taken to have no limit. */
#define MAX_GROUP	(MAX_COUNTERS + 2)

/* What sysfs cannot say. Numbers are -1 and strings NULL unless the user gave them. */
struct options {
	int counters;
	int fixed;
	int width;
	int seconds;
	const char *busy;
	const char *quiet;
	const char *unknown;
	const char *workload;
	const char *reload;
};

extern struct options options;

struct event {
	char terms[320];
	struct perf_event_attr attr;
};

/* The PMU under test. */
struct target {
	const char *name;
	bool per_cpu;
	/* Programmable and fixed counters, and the width in bits; -1 if nothing says. */
	int counters;
	int fixed;
	int width;
	/* Whether any event opens, and whether one counts under the workload. */
	bool opens;
	bool counts;
	/* The best one found, how many of it a group takes, and its count per nanosecond. */
	struct event busy;
	int room;
	double rate;
};

/* conformance_test.c: a check passes unless it calls one of these. */
__printf(1, 2) void fail(const char *format, ...);
__printf(1, 2) void skip(const char *format, ...);
__printf(1, 2) void note(const char *format, ...);

/* target.c */
bool is_cpu_pmu(const char *pmu);
void learn_target(struct target *target, const char *name);
/* The sorted names in one of a PMU's folders, ended by NULL. */
char **list_files(const char *pmu, const char *folder);
void free_list(char **names);
/* Whether a file in events/ is an event, and not the scale or the like of one. */
bool is_event_file(const char *name);
/* Returns zero, -EBADMSG if the terms make no sense, or why the kernel refuses the event. */
int resolve_event(const char *pmu, const char *terms, struct event *event);
/* Offers each event that opens, named ones first, until the visitor returns true. */
bool find_event(struct target *target, bool (*visit)(struct target *, const struct event *, void *),
		void *data);

/* measure.c: these events stay open until close_events(), which follows every check. */
int open_attr(struct perf_event_attr attr, pid_t pid, int cpu, int group);
int open_event(const struct target *target, const struct event *event, int group);
/* Adds the event to a group, or starts one, until it is refused. Returns how many went in. */
int fill_group(const struct target *target, const struct event *event, int group, int *fds,
	       int *refusal);
void close_events(void);
void run_workload(void);
/* What an enabled event gains during one run of the workload. */
struct reading measure_step(int fd);
bool is_jump(const struct target *target, struct reading step);
bool counts_agree(uint64_t a, uint64_t b);

/* Comparisons get this many tries: noise comes and goes, but a fault stays. */
#define TRIES 5

/* interface.c */
void check_description(struct target *target);
void check_formats(struct target *target);
void check_events(struct target *target);
void check_refusals(struct target *target);
void check_stray_bits(struct target *target);

/* counting.c */
void check_counts(struct target *target);
void check_wraps(struct target *target);
void check_disable(struct target *target);
void check_every_counter(struct target *target);
void check_selection(struct target *target);
void check_neighbours(struct target *target);
void check_every_cpu(struct target *target);
void check_sampling(struct target *target);

/* groups.c */
void check_group_limit(struct target *target);
void check_software_leader(struct target *target);
void check_mixed_group(struct target *target);
void check_multiplexing(struct target *target);

/* lifecycle.c */
bool cpu_is_online(int cpu);
bool cpu_is_listed(const char *pmu, const char *file, int cpu);
void check_hotplug(struct target *target);
void check_migration(struct target *target);
void check_unbind(struct target *target);
void check_unload(struct target *target);

#endif
