// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cpu.h"

/* What follows this text in the first word that starts with it and has @next after it. */
static char *find_word(const char *text, char next)
{
	char *words = strdup(getenv("LAB_MACHINE") ?: ""), *rest = words, *word, *found = NULL;
	size_t length = strlen(text);

	while (!found && (word = strsep(&rest, " "))) {
		if (!strncmp(word, text, length) && word[length] == next)
			found = strdup(word + length + !!next);
	}
	free(words);
	return found;
}

bool machine_has(const char *word)
{
	char *rest = find_word(word, '\0');
	bool found = rest;

	free(rest);
	return found;
}

char *machine_value(const char *key)
{
	return find_word(key, '=');
}

int online_cpus(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void move_to_cpu(int cpu)
{
	if (pin_to_cpu(cpu))
		err(1, "moving to CPU %d", cpu);
}

const char *this_pmu(void)
{
	static char *names[CPU_SETSIZE];
	int cpu = sched_getcpu();

	if (!names[cpu])
		names[cpu] = cpu_pmu_name(cpu);
	if (!names[cpu])
		errx(1, "CPU %d has no PMU", cpu);
	return names[cpu];
}

bool this_pmu_is_v3(void)
{
	return strncmp(this_pmu(), "armv7", 5);
}

bool this_pmu_filters(void)
{
	return strcmp(this_pmu(), "armv7_cortex_a5") && strcmp(this_pmu(), "armv7_cortex_a8") &&
	       strcmp(this_pmu(), "armv7_cortex_a9");
}

int this_pmu_counters(void)
{
	char *text = machine_value("counters") ?: pmu_text(this_pmu(), "caps/counters");
	int counters;

	if (!text)
		errx(1, "%s does not say how many counters it has", this_pmu());
	counters = atoi(text);
	free(text);
	return counters;
}

struct perf_event_attr raw_event(unsigned int code)
{
	struct perf_event_attr attr;

	if (!pmu_event_attr(this_pmu(), "event=0", &attr))
		errx(1, "%s has no format for events", this_pmu());
	attr.config = code;
	return attr;
}

struct perf_event_attr cycles_event(void)
{
	return raw_event(this_pmu_is_v3() ? CPU_CYCLES : 0xff);
}

struct perf_event_attr instructions_event(void)
{
	/* Cortex-A9 lacks the architecture's event, and has one of its own. */
	return raw_event(strcmp(this_pmu(), "armv7_cortex_a9") ? INST_RETIRED : 0x68);
}

struct perf_event_attr loop_event(void)
{
	struct perf_event_attr attr = instructions_event();

	attr.exclude_kernel = this_pmu_filters();
	attr.exclude_hv = this_pmu_filters();
	return attr;
}

uint64_t loop_slack(uint64_t instructions)
{
	/* Without a filter, system calls and interrupts count too. */
	return this_pmu_filters() ? 100 : 50000 + instructions / 20;
}

int must_open(struct perf_event_attr attr, pid_t pid, int cpu, int group)
{
	int fd;

	attr.disabled = group < 0;
	fd = perf_open(&attr, pid, cpu, group);
	if (fd < 0)
		errx(1, "opening event %u:%#llx on CPU %d: %s", attr.type, attr.config, cpu,
		     strerror(-fd));
	return fd;
}

int refusal(struct perf_event_attr attr, int group)
{
	int fd = perf_open(&attr, 0, -1, group);

	return fd < 0 ? -fd : close(fd);
}

#ifdef SPIN_INSTRUCTIONS
uint64_t count_loop(int fd, unsigned long instructions)
{
	uint64_t before = perf_count(fd);

	perf_enable(fd);
	hot_loop(instructions);
	perf_disable(fd);
	return perf_count(fd) - before;
}
#endif

struct partner partner_start(void (*turn)(void))
{
	int ping[2], pong[2];
	char token;
	pid_t pid;

	signal(SIGPIPE, SIG_IGN);
	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (pid) {
		close(ping[0]);
		close(pong[1]);
		return (struct partner){ pid, ping[1], pong[0] };
	}

	close(ping[1]);
	while (read(ping[0], &token, 1) == 1) {
		if (turn)
			turn();
		if (write(pong[1], &token, 1) != 1)
			_exit(1);
	}
	_exit(0);
}

bool partner_round(struct partner *partner)
{
	char token = 0;

	return write(partner->ping, &token, 1) == 1 && read(partner->pong, &token, 1) == 1;
}

int partner_stop(struct partner *partner)
{
	int status;

	close(partner->ping);
	close(partner->pong);
	if (waitpid(partner->pid, &status, 0) < 0)
		err(1, "waiting for a child");
	return status;
}

int boot_log_count(const char *text)
{
	int log = kernel_log_open(), count;

	if (lseek(log, 0, SEEK_SET) < 0)
		err(1, "/dev/kmsg");
	count = kernel_log_count(log, text);
	close(log);
	return count;
}
