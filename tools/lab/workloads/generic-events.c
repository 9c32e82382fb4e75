// SPDX-License-Identifier: GPL-2.0
/*
 * Start each generic and cache event in turn on each CPU, and print whether it
 * opened. While one runs, mark the moment for selectors_plugin.c.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selectors.h"

static void try_event(int cpu, unsigned int type, unsigned int config)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = type, .config = config };
	int fd = syscall(SYS_perf_event_open, &attr, 0, cpu, -1, 0);

	if (fd < 0) {
		printf("cpu%d/%u/%#x:errno %d\n", cpu, type, config, errno);
		return;
	}
#ifdef __aarch64__
	asm volatile(".inst %c0" : : "i" (MARK_A64));
#else
	asm volatile(".inst.w %c0" : : "i" (MARK_T32));
#endif
	close(fd);
	printf("cpu%d/%u/%#x:opens\n", cpu, type, config);
}

/* Each range goes one past its end. */
static void try_events(int cpu)
{
	for (int event = 0; event <= PERF_COUNT_HW_MAX; event++)
		try_event(cpu, PERF_TYPE_HARDWARE, event);
	for (int cache = 0; cache <= PERF_COUNT_HW_CACHE_MAX; cache++)
		for (int op = 0; op <= PERF_COUNT_HW_CACHE_OP_MAX; op++)
			for (int result = 0; result <= PERF_COUNT_HW_CACHE_RESULT_MAX; result++)
				try_event(cpu, PERF_TYPE_HW_CACHE, cache | op << 8 | result << 16);
}

int main(void)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		cpu_set_t set;

		CPU_ZERO(&set);
		CPU_SET(cpu, &set);
		if (sched_setaffinity(0, sizeof(set), &set))
			err(1, "moving to CPU %d", cpu);
		try_events(cpu);
	}
	return 0;
}
