// SPDX-License-Identifier: GPL-2.0
/* The events that a check holds open, the workload, and how counts are judged. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "conformance.h"

/* Larger than most caches, so that the walk reaches the bus and the memory controller. */
#define BUFFER_BYTES	(16 << 20)
#define CHUNK_BYTES	(256 << 10)
#define LINE_BYTES	64
#define STEP_NS		4000000

static int open_fds[2 * MAX_GROUP + 8];
static unsigned int nr_open;

int open_attr(struct perf_event_attr attr, pid_t pid, int cpu, int group)
{
	int fd;

	if (nr_open == sizeof(open_fds) / sizeof(*open_fds))
		errx(1, "too many events are open");
	attr.disabled = group < 0;
	fd = perf_open(&attr, pid, cpu, group);
	if (fd >= 0)
		open_fds[nr_open++] = fd;
	return fd;
}

int open_event(const struct target *target, const struct event *event, int group)
{
	return open_attr(event->attr, -1, pmu_cpu(target->name), group);
}

int fill_group(const struct target *target, const struct event *event, int group, int *fds,
	       int *refusal)
{
	int size, cpu = pmu_cpu(target->name);

	*refusal = 0;
	for (size = 0; size < MAX_GROUP; size++) {
		fds[size] = open_attr(event->attr, -1, cpu, group);
		if (fds[size] < 0) {
			*refusal = -fds[size];
			break;
		}
		if (group < 0)
			group = fds[0];
	}
	return size;
}

void close_events(void)
{
	while (nr_open)
		close(open_fds[--nr_open]);
}

/* Reads every line but writes one in four, so that read and write events can be told apart. */
static void walk_memory(void)
{
	static unsigned char *buffer;
	static size_t offset;
	uint64_t start;

	if (!buffer) {
		buffer = malloc(BUFFER_BYTES);
		if (!buffer)
			err(1, "the workload's buffer");
		for (size_t i = 0; i < BUFFER_BYTES; i += getpagesize())
			buffer[i] = 1;
	}
	start = now_ns();
	do {
		unsigned char *line = buffer + offset;

		for (; line < buffer + offset + CHUNK_BYTES; line += 4 * LINE_BYTES)
			line[0] += line[LINE_BYTES] + line[2 * LINE_BYTES] + line[3 * LINE_BYTES];
		offset = (offset + CHUNK_BYTES) % BUFFER_BYTES;
	} while (now_ns() - start < STEP_NS);
}

void run_workload(void)
{
	if (!options.workload)
		walk_memory();
	else if (system(options.workload))
		errx(1, "the workload failed: %s", options.workload);
}

struct reading measure_step(int fd)
{
	struct reading before = perf_read(fd), after;

	run_workload();
	after = perf_read(fd);
	return (struct reading){
		.count = after.count - before.count,
		.time_enabled = after.time_enabled - before.time_enabled,
		.time_running = after.time_running - before.time_running,
	};
}

/* A counter that goes back shows as a gain of over half its range, at an absurd rate. */
bool is_jump(const struct target *target, struct reading step)
{
	int width = target->width > 0 ? MIN(target->width, 32) : 32;

	return step.count >> (width - 1) && step.count > 50 * target->rate * step.time_running;
}

/* Without a common gate, counters start and stop a moment apart. */
bool counts_agree(uint64_t a, uint64_t b)
{
	return a && b && MAX(a, b) - MIN(a, b) <= MAX(a, b) / 20;
}
