// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf.h"
#include "system.h"

char *pmu_text(const char *pmu, const char *file)
{
	return read_line(PMU_DEVICES "/%s/%s", pmu, file);
}

/* The number that a PMU's file starts with, or -1. */
static int pmu_number(const char *pmu, const char *file)
{
	char *text = pmu_text(pmu, file);
	int number = text && *text ? atoi(text) : -1;

	free(text);
	return number;
}

bool pmu_exists(const char *pmu)
{
	return pmu_number(pmu, "type") >= 0;
}

int pmu_cpu(const char *pmu)
{
	int cpu = pmu_number(pmu, "cpumask");

	return cpu >= 0 ? cpu : pmu_number(pmu, "cpus");
}

char *cpu_pmu_name(int cpu)
{
	DIR *devices = opendir(PMU_DEVICES);
	struct dirent *entry;
	char *name = NULL;

	while (devices && !name && (entry = readdir(devices))) {
		char *cpus = pmu_text(entry->d_name, "cpus");

		if (cpus && cpu_list_has(cpus, cpu))
			name = strdup(entry->d_name);
		free(cpus);
	}
	if (devices)
		closedir(devices);
	return name;
}

struct perf_event_attr event_attr(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.config = config,
		.disabled = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

/* Put a value where a format such as "config1:0-15" or "config" says. */
static bool set_field(struct perf_event_attr *attr, const char *format, uint64_t value)
{
	__u64 *words[] = { &attr->config, &attr->config1, &attr->config2 };
	unsigned int word = 0, low = 0, high = 63;
	const char *bits = strchr(format, ':');
	uint64_t mask;

	if (strncmp(format, "config", 6) || (sscanf(format, "config%u", &word) == 1 && word > 2))
		return false;
	if (bits && sscanf(bits, ":%u-%u", &low, &high) == 1)
		high = low;
	mask = (UINT64_MAX >> (63 - high + low)) << low;
	*words[word] = (*words[word] & ~mask) | (value << low & mask);
	return value <= mask >> low;
}

static bool apply_terms(const char *pmu, const char *terms, struct perf_event_attr *attr)
{
	char *copy = strdup(terms), *rest = copy, *value;
	bool known = true;

	while (known && (value = strsep(&rest, ","))) {
		char *name = strsep(&value, "=");
		char *event = value ? NULL : read_line(PMU_DEVICES "/%s/events/%s", pmu, name);
		char *format = read_line(PMU_DEVICES "/%s/format/%s", pmu, name);

		if (event)
			known = apply_terms(pmu, event, attr);
		else if (!value || *value != '?')
			known = set_field(attr, format ?: name,
					  value ? strtoull(value, NULL, 0) : 1);
		free(event);
		free(format);
	}
	free(copy);
	return known;
}

bool pmu_event_attr(const char *pmu, const char *terms, struct perf_event_attr *attr)
{
	*attr = event_attr(pmu_number(pmu, "type"), 0);
	return pmu_exists(pmu) && apply_terms(pmu, terms, attr);
}

int perf_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	/* The kernel writes to the size when it refuses it. */
	struct perf_event_attr copy = *attr;
	int fd = syscall(SYS_perf_event_open, &copy, pid, cpu, group, 0);

	return fd < 0 ? -errno : fd;
}

int pmu_open(const char *pmu, const char *terms, int group)
{
	struct perf_event_attr attr;

	if (!pmu_event_attr(pmu, terms, &attr))
		errx(1, "sysfs does not describe %s/%s/", pmu, terms);
	attr.disabled = group < 0;
	return perf_open(&attr, -1, pmu_cpu(pmu), group);
}

void perf_enable(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "enabling an event");
}

void perf_disable(int fd)
{
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0))
		err(1, "disabling an event");
}

struct reading perf_read(int fd)
{
	struct reading reading;

	if (read(fd, &reading, sizeof(reading)) != sizeof(reading))
		err(1, "reading an event");
	return reading;
}

uint64_t perf_count(int fd)
{
	return perf_read(fd).count;
}
