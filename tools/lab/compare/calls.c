// SPDX-License-Identifier: GPL-2.0
/* The steps that are perf calls. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/cpu.h"
#include "lib/ring.h"
#include "player.h"

#define RING_PAGES	8
#define CYCLE_COUNTER	31

/* The numbers of an "open". A "churn" has its rounds in place of the first. */
enum { EVENT, TASK, CPU, LEADER, PERIOD, FLAGS };

enum flag {
	PINNED	= 1 << 0,
	USER	= 1 << 1,
	HOST	= 1 << 2,
	INHERIT	= 1 << 3,
	RDPMC	= 1 << 4,
	LONG	= 1 << 5,
};

struct event {
	bool is_open;
	bool pinned;
	int fd;
	struct event *leader;
	/* The task that may read its counter, or -1. */
	int reader;
	struct ring ring;
	uint64_t samples;
};

struct request {
	struct perf_event_attr attr;
	pid_t pid;
	int cpu;
};

static struct event events[MAX_EVENTS];
static uint64_t cpu_types[BYSTANDER];

void calls_init(void)
{
	for (int cpu = 0; cpu < BYSTANDER; cpu++)
		cpu_types[cpu] = atoi(pmu_text(stage.cpu_pmus[cpu], "type"));
	/* Only arm64 has this. */
	write_text("1", "/proc/sys/kernel/perf_user_access");
	/* perf interrupts every CPU to patch the scheduler for a task's first event. */
	must_open(event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), 0, -1, -1);
}

static int describe(const struct step *step, struct request *request)
{
	const char *what = strchr(step->word, '/') + 1;
	struct perf_event_attr *attr = &request->attr;
	int flags = step->numbers[FLAGS];

	request->cpu = step->numbers[CPU];
	request->pid = request->cpu < 0 ? stage.tids[step->numbers[TASK]] : -1;
	if (!strncmp(step->word, "system/", what - step->word)) {
		if (!pmu_event_attr(stage.pmu, what, attr))
			return -ENODEV;
		request->cpu = pmu_cpu(stage.pmu);
		request->pid = -1;
	} else if (!strcmp(what, "software")) {
		*attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
	} else {
		/* Where CPUs differ, a task's event is for those that are like CPU 0. */
		*attr = event_attr(PERF_TYPE_HARDWARE,
				   cpu_types[request->cpu > 0] << PERF_PMU_TYPE_SHIFT |
				   (strcmp(what, "cycles") ? PERF_COUNT_HW_INSTRUCTIONS :
							     PERF_COUNT_HW_CPU_CYCLES));
		attr->config1 = (flags & RDPMC ? CONFIG1_RDPMC : 0) |
				(flags & LONG ? CONFIG1_LONG : 0);
	}
	attr->sample_period = step->numbers[PERIOD];
	attr->pinned = !!(flags & PINNED);
	attr->inherit = !!(flags & INHERIT);
	attr->exclude_kernel = !!(flags & USER);
	attr->exclude_hv = !!(flags & USER);
	attr->exclude_guest = !!(flags & HOST);
	return 0;
}

int do_open(struct step *step)
{
	struct event *leader = step->numbers[LEADER] < 0 ? NULL : &events[step->numbers[LEADER]];
	struct event *event = &events[step->numbers[EVENT]];
	bool direct = step->numbers[FLAGS] & RDPMC;
	struct request request;
	int fd;

	if (event->is_open || (leader && !leader->is_open))
		return -EBADF;
	if (describe(step, &request))
		return -ENODEV;
	request.attr.disabled = !leader;
	fd = perf_open(&request.attr, request.pid, request.cpu, leader ? leader->fd : -1);
	if (fd < 0)
		return fd;

	*event = (struct event){
		.is_open = true,
		.pinned = request.attr.pinned,
		.fd = fd,
		.leader = leader,
		.reader = direct ? step->numbers[TASK] : -1,
	};
	/* perf gives an inherited event no buffer, unless it is for one CPU. */
	if (!request.attr.inherit && (direct || request.attr.sample_period))
		event->ring = ring_map(fd, &request.attr, RING_PAGES);
	return 0;
}

int do_churn(struct step *step)
{
	struct request request;

	if (describe(step, &request))
		return -ENODEV;
	for (int round = 0; round < step->numbers[0]; round++) {
		int fd = perf_open(&request.attr, request.pid, request.cpu, -1);

		if (fd >= 0) {
			perf_enable(fd);
			close(fd);
		}
	}
	return 0;
}

static int control(const struct step *step, unsigned long command)
{
	struct event *event = &events[step->numbers[EVENT]];

	if (!event->is_open)
		return -EBADF;
	return ioctl(event->fd, command, 0) ? -errno : 0;
}

/* A pinned event that has found no counter reads as empty, until it is enabled again. */
static bool perf_gave_up(const struct event *event)
{
	struct reading reading;

	return event && event->is_open && event->pinned &&
	       !read(event->fd, &reading, sizeof(reading));
}

int do_enable(struct step *step)
{
	step->values[step->nr_values++] = perf_gave_up(&events[step->numbers[EVENT]]);
	return control(step, PERF_EVENT_IOC_ENABLE);
}

int do_disable(struct step *step)
{
	return control(step, PERF_EVENT_IOC_DISABLE);
}

int do_read(struct step *step)
{
	struct event *event = &events[step->numbers[EVENT]];
	struct reading reading;

	if (!event->is_open)
		return -EBADF;
	if (read(event->fd, &reading, sizeof(reading)) != sizeof(reading) ||
	    perf_gave_up(event->leader))
		return -ENODATA;
	if (event->ring.page)
		event->samples += ring_drain(&event->ring);

	step->values[step->nr_values++] = reading.count;
	step->values[step->nr_values++] = reading.time_enabled;
	step->values[step->nr_values++] = reading.time_running;
	if (event->ring.page && !event->ring.lost && !event->ring.throttles)
		step->values[step->nr_values++] = event->samples;
	return 0;
}

static uint64_t read_counter(unsigned long index)
{
	uint64_t value = 0;

#ifdef __aarch64__
	if (index == CYCLE_COUNTER)
		asm volatile("mrs %0, pmccntr_el0" : "=r" (value));
	else
		asm volatile("msr pmselr_el0, %1\n\tisb\n\tmrs %0, pmxevcntr_el0"
			     : "=r" (value) : "r" (index));
#endif
	return value;
}

/* Returns false if the page does not offer the counter. */
static bool read_directly(const volatile struct perf_event_mmap_page *page, uint64_t *count)
{
	uint32_t sequence;

	do {
		unsigned int index, unused;

		sequence = page->lock;
		index = page->index;
		unused = 64 - page->pmc_width;
		if (!page->cap_user_rdpmc || !index)
			return false;
		*count = page->offset + ((int64_t)(read_counter(index - 1) << unused) >> unused);
	} while (page->lock != sequence);
	return true;
}

/* A read, but the count is the one that the task finds by itself just before. */
int do_peek(struct step *step)
{
	struct event *event = &events[step->numbers[EVENT]];
	uint64_t count;
	bool found = event->is_open && event->ring.page && event->reader == step->task &&
		     read_directly(event->ring.page, &count);
	int ret = do_read(step);

	if (found)
		step->values[0] = count;
	return ret;
}

/* A leader takes its members along, as perf would leave them in no state that it defines. */
static void close_event(struct event *event)
{
	for (struct event *member = events; member < events + MAX_EVENTS; member++)
		if (member->is_open && member->leader == event)
			close_event(member);
	if (event->ring.page)
		ring_unmap(&event->ring);
	close(event->fd);
	event->is_open = false;
}

int do_close(struct step *step)
{
	if (!events[step->numbers[EVENT]].is_open)
		return -EBADF;
	close_event(&events[step->numbers[EVENT]]);
	return 0;
}

void close_all(void)
{
	for (struct event *event = events; event < events + MAX_EVENTS; event++)
		if (event->is_open)
			close_event(event);
}
