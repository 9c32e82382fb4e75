// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../kselftest.h"
#include "fuzz.h"
#include "perf.h"
#include "system.h"

/* Several times the counters of any PMU, between all workers, so that events rotate. */
#define SLOTS		24
#define RING_PAGES	2

#define PICK(array)	((array)[fuzz_below(ARRAY_SIZE(array))])

struct slot {
	int fd;
	/* NULL for a software event. */
	struct fuzz_pmu *pmu;
	pid_t pid;
	int cpu;
	/* As they stood just before the open. */
	unsigned long unplugs;
	/* read() starts with this event's own count, which no exiting child adds to. */
	bool plain;
	uint64_t last_count;
	void *map;
	size_t map_size;
};

const char *const fuzz_call_names[FUZZ_CALLS] = {
	"open", "ioctl", "read", "mmap", "fork", "migrate", "close",
};

static struct slot slots[SLOTS];
static unsigned short generator[3];

void fuzz_seed(uint64_t seed, unsigned int stream, unsigned long step)
{
	uint64_t mixed = seed;

	/* Neighbouring states of a linear generator give related numbers, so scatter them. */
	for (int round = 0; round < 3; round++) {
		mixed = (mixed + (round ? step : stream)) * 0x9e3779b97f4a7c15ULL;
		mixed ^= mixed >> 29;
	}
	memcpy(generator, &mixed, sizeof(generator));
}

unsigned int fuzz_below(unsigned int limit)
{
	return (uint64_t)nrand48(generator) * limit >> 31;
}

static bool one_in(unsigned int chances)
{
	return !fuzz_below(chances);
}

/* Numbers of every magnitude, and often one beside a power of two. */
static uint64_t any_number(void)
{
	uint64_t bits = (uint64_t)jrand48(generator) << 32;
	unsigned int shift = fuzz_below(64);

	bits ^= jrand48(generator);
	return one_in(3) ? (1ULL << shift) - fuzz_below(2) : bits >> shift;
}

/* Mostly long enough to leave the machine time for other things. */
static uint64_t any_period(void)
{
	return one_in(16) ? any_number() : 1000000ULL << fuzz_below(12);
}

static unsigned int learn_attrs(const char *pmu, const char *folder, struct perf_event_attr *attrs,
				unsigned int room)
{
	char pattern[PATH_MAX];
	unsigned int count = 0;
	glob_t files;

	snprintf(pattern, sizeof(pattern), PMU_DEVICES "/%s/%s/*", pmu, folder);
	if (glob(pattern, 0, NULL, &files))
		return 0;
	for (size_t i = 0; i < files.gl_pathc && count < room; i++) {
		const char *name = basename(files.gl_pathv[i]);

		if (!strchr(name, '.') && pmu_event_attr(pmu, name, &attrs[count]))
			count++;
	}
	globfree(&files);
	return count;
}

static void learn_pmu(struct fuzz_pmu *pmu, const char *name, bool system)
{
	snprintf(pmu->name, sizeof(pmu->name), "%s", name);
	pmu->system = system;
	/* Event zero stands in for those that have no name. */
	pmu_event_attr(name, "config=0", &pmu->events[0]);
	pmu->nr_events = 1 + learn_attrs(name, "events", pmu->events + 1, FUZZ_MAX_EVENTS - 1);
	pmu->nr_fields = learn_attrs(name, "format", pmu->fields, FUZZ_MAX_FIELDS);
}

struct fuzz *fuzz_create(uint64_t seed)
{
	struct fuzz *fuzz = mmap(NULL, sizeof(*fuzz), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	glob_t files;

	if (fuzz == MAP_FAILED)
		err(1, "mmap");
	fuzz->seed = seed;
	fuzz->nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	if (glob(PMU_DEVICES "/*/{cpus,cpumask}", GLOB_BRACE, NULL, &files))
		return fuzz;
	for (size_t i = 0; i < files.gl_pathc && fuzz->nr_pmus < FUZZ_MAX_PMUS; i++) {
		char *file = files.gl_pathv[i] + strlen(PMU_DEVICES "/");
		const char *name = strsep(&file, "/");

		learn_pmu(&fuzz->pmus[fuzz->nr_pmus++], name, !strcmp(file, "cpumask"));
	}
	globfree(&files);
	fuzz_refresh_types(fuzz);
	return fuzz;
}

void fuzz_refresh_types(struct fuzz *fuzz)
{
	struct perf_event_attr attr;

	for (unsigned int i = 0; i < fuzz->nr_pmus; i++) {
		if (pmu_event_attr(fuzz->pmus[i].name, "config=0", &attr))
			fuzz->pmus[i].type = attr.type;
	}
}

static void add_field(const struct fuzz_pmu *pmu, struct perf_event_attr *attr)
{
	const struct perf_event_attr *unit = &pmu->fields[fuzz_below(pmu->nr_fields)];
	unsigned int value = one_in(2) ? 1 : fuzz_below(32);

	attr->config |= unit->config * value;
	attr->config1 |= unit->config1 * value;
	attr->config2 |= unit->config2 * value;
}

static void add_cpu_options(struct perf_event_attr *attr)
{
	static const uint64_t sample_types[] = {
		PERF_SAMPLE_IP, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
		PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_READ | PERF_SAMPLE_TID,
	};

	if (one_in(2)) {
		attr->type = one_in(8) ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
		attr->config = one_in(4) ? fuzz_below(PERF_COUNT_HW_MAX) : PERF_COUNT_HW_CPU_CYCLES;
	}
	attr->exclude_user = one_in(8);
	attr->exclude_kernel = one_in(4);
	attr->exclude_hv = one_in(4);
	attr->exclude_host = one_in(8);
	attr->exclude_guest = one_in(2);
	attr->inherit = one_in(4);
	if (one_in(4)) {
		attr->freq = one_in(4);
		attr->sample_period = attr->freq ? 1 + fuzz_below(100) : any_period();
		attr->sample_type = PICK(sample_types);
	}
}

static struct perf_event_attr likely_attr(const struct fuzz_pmu *pmu)
{
	static const uint64_t software[] = {
		PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_PAGE_FAULTS,
	};
	struct perf_event_attr attr;

	if (!pmu)
		return event_attr(PERF_TYPE_SOFTWARE, PICK(software));
	attr = pmu->events[fuzz_below(pmu->nr_events)];
	attr.type = pmu->type;
	while (pmu->nr_fields && one_in(3))
		add_field(pmu, &attr);
	if (!pmu->system)
		add_cpu_options(&attr);
	return attr;
}

static void spoil(struct fuzz *fuzz, struct perf_event_attr *attr, struct slot *slot)
{
	switch (fuzz_below(6)) {
	case 0:
		attr->config = any_number();
		break;
	case 1:
		attr->config1 = any_number();
		break;
	case 2:
		add_cpu_options(attr);
		break;
	case 3:
		slot->pid = (int)fuzz_below(2) - 1;
		slot->cpu = (int)fuzz_below(fuzz->nr_cpus + 3) - 2;
		break;
	default:
		((unsigned char *)attr)[fuzz_below(PERF_ATTR_SIZE_VER1)] ^= 1 << fuzz_below(8);
	}
}

/* The first slot from a random one on that is in use, or free; else NULL. */
static struct slot *pick_slot(bool in_use)
{
	unsigned int start = fuzz_below(SLOTS);

	for (unsigned int i = 0; i < SLOTS; i++) {
		struct slot *slot = &slots[(start + i) % SLOTS];

		if (in_use ? slot->fd >= 0 : slot->fd < 0)
			return slot;
	}
	return NULL;
}

void fuzz_begin_unplug(struct fuzz *fuzz)
{
	fuzz->unplugs++;
	while (fuzz->joining)
		usleep(1000);
}

void fuzz_end_unplug(struct fuzz *fuzz)
{
	fuzz->unplugs++;
}

/*
 * When a CPU goes offline, perf detaches its CPU-wide events. It lets a sibling
 * join one all the same, and that sibling then outlives its freed leader. No PMU
 * driver has a part in this, so keep clear of it.
 */
static bool can_join(const struct slot *leader, unsigned long unplugs)
{
	return leader->pid != -1 || (leader->unplugs == unplugs && unplugs % 2 == 0);
}

static bool open_slot(struct fuzz *fuzz, struct slot *slot, const struct slot *leader)
{
	unsigned long unplugs = fuzz->unplugs;
	struct fuzz_pmu *pmu = &fuzz->pmus[fuzz_below(fuzz->nr_pmus)];
	struct perf_event_attr attr;

	if (leader && !can_join(leader, unplugs))
		leader = NULL;
	/* CPU PMUs have the most code behind them, so they get a second draw. */
	if (pmu->system)
		pmu = &fuzz->pmus[fuzz_below(fuzz->nr_pmus)];
	if (!one_in(8) && leader && leader->pmu)
		pmu = leader->pmu;
	*slot = (struct slot){ .pmu = one_in(12) ? NULL : pmu, .unplugs = unplugs };
	slot->pid = one_in(3) || pmu->system ? -1 : 0;
	slot->cpu = one_in(4) || slot->pid ? fuzz_below(fuzz->nr_cpus) : -1;
	if (leader) {
		slot->pid = leader->pid;
		slot->cpu = leader->cpu;
	}

	attr = likely_attr(slot->pmu);
	attr.disabled = one_in(4);
	attr.pinned = one_in(32);
	attr.exclusive = one_in(64);
	if (one_in(4))
		attr.read_format |= PERF_FORMAT_GROUP;
	while (one_in(5))
		spoil(fuzz, &attr, slot);

	slot->plain = !attr.inherit && !(attr.read_format & PERF_FORMAT_GROUP);
	slot->fd = perf_open(&attr, slot->pid, slot->cpu, leader ? leader->fd : -1);
	if (slot->fd >= 0 && slot->pmu)
		pmu->opened++;
	return slot->fd >= 0;
}

static bool call_open(struct fuzz *fuzz, struct slot *slot)
{
	const struct slot *other = pick_slot(true);
	bool opened;

	if (one_in(2))
		return open_slot(fuzz, slot, NULL);

	fuzz->joining++;
	opened = open_slot(fuzz, slot, other);
	fuzz->joining--;
	return opened;
}

static bool call_ioctl(struct fuzz *fuzz, struct slot *slot)
{
	unsigned long scope = one_in(4) ? PERF_IOC_FLAG_GROUP : 0;
	uint64_t number = any_period();

	switch (fuzz_below(16)) {
	case 0 ... 5:
		return !ioctl(slot->fd, PERF_EVENT_IOC_ENABLE, scope);
	case 6 ... 9:
		return !ioctl(slot->fd, PERF_EVENT_IOC_DISABLE, scope);
	case 10:
		for (int i = 0; i < SLOTS; i++) {
			if (scope || &slots[i] == slot)
				slots[i].last_count = 0;
		}
		return !ioctl(slot->fd, PERF_EVENT_IOC_RESET, scope);
	case 11 ... 12:
		return !ioctl(slot->fd, PERF_EVENT_IOC_PERIOD, one_in(16) ? NULL : &number);
	case 13:
		return !ioctl(slot->fd, PERF_EVENT_IOC_REFRESH, fuzz_below(4));
	case 14:
		return !ioctl(slot->fd, PERF_EVENT_IOC_SET_OUTPUT, PICK(slots).fd);
	default:
		return !ioctl(slot->fd, _IOW('$', fuzz_below(16), uint64_t), &number);
	}
}

static bool call_read(struct fuzz *fuzz, struct slot *slot)
{
	uint64_t values[8 * SLOTS];

	if (read(slot->fd, values, one_in(16) ? fuzz_below(32) : sizeof(values)) <= 0)
		return false;
	if (!slot->plain || !slot->pmu)
		return true;
	if (values[0] < slot->last_count || values[0] > INT64_MAX) {
		ksft_print_msg("a count of %s went from %llu to %llu\n", slot->pmu->name,
			       (unsigned long long)slot->last_count, (unsigned long long)values[0]);
		fuzz->bad_counts++;
	} else if (values[0] > slot->last_count) {
		slot->pmu->counted++;
	}
	slot->last_count = values[0];
	return true;
}

static bool unmap(struct slot *slot)
{
	void *map = slot->map;

	slot->map = NULL;
	return map && !munmap(map, slot->map_size);
}

static bool call_mmap(struct fuzz *fuzz, struct slot *slot)
{
	void *map;

	if (unmap(slot))
		return true;
	/* No page at all and a ring of three are both invalid. */
	slot->map_size = fuzz_below(RING_PAGES + 3) * getpagesize();
	map = mmap(NULL, slot->map_size, PROT_READ | (one_in(2) ? PROT_WRITE : 0),
		   one_in(16) ? MAP_PRIVATE : MAP_SHARED, slot->fd, 0);
	slot->map = map == MAP_FAILED ? NULL : map;
	return slot->map;
}

static bool call_migrate(struct fuzz *fuzz, struct slot *slot)
{
	return !pin_to_cpu(fuzz_below(fuzz->nr_cpus));
}

static bool call_fork(struct fuzz *fuzz, struct slot *slot)
{
	pid_t child = fork();

	if (!child) {
		call_migrate(fuzz, slot);
		sched_yield();
		_exit(0);
	}
	/* Reading races with the child's exit, which folds its counts into the parent's. */
	call_read(fuzz, slot);
	return child > 0 && waitpid(child, NULL, 0) == child;
}

static bool call_close(struct fuzz *fuzz, struct slot *slot)
{
	int fd = slot->fd;

	slot->fd = -1;
	unmap(slot);
	return !close(fd);
}

static const struct {
	bool (*make)(struct fuzz *fuzz, struct slot *slot);
	unsigned int per_thousand;
} calls[FUZZ_CALLS] = {
	[FUZZ_OPEN]	= { call_open, 100 },
	[FUZZ_IOCTL]	= { call_ioctl, 380 },
	[FUZZ_READ]	= { call_read, 450 },
	[FUZZ_MMAP]	= { call_mmap, 15 },
	[FUZZ_FORK]	= { call_fork, 2 },
	[FUZZ_MIGRATE]	= { call_migrate, 8 },
	[FUZZ_CLOSE]	= { call_close, 45 },
};

static void make_call(struct fuzz *fuzz)
{
	unsigned int draw = fuzz_below(1000);
	enum fuzz_call call = FUZZ_OPEN;
	struct slot *slot;

	while (draw >= calls[call].per_thousand)
		draw -= calls[call++].per_thousand;
	slot = pick_slot(call != FUZZ_OPEN);
	if (!slot) {
		call = call == FUZZ_OPEN ? FUZZ_CLOSE : FUZZ_OPEN;
		slot = &PICK(slots);
	}
	if (calls[call].make(fuzz, slot))
		fuzz->accepted[call]++;
	else
		fuzz->refused[call]++;
}

void fuzz_run(struct fuzz *fuzz, unsigned int worker, unsigned long count)
{
	/* A spoilt attribute can ask for this signal. */
	signal(SIGTRAP, SIG_IGN);
	for (int i = 0; i < SLOTS; i++)
		slots[i].fd = -1;

	for (unsigned long step = 0; step < count; step++) {
		fuzz_seed(fuzz->seed, worker, step);
		make_call(fuzz);
		for (int i = 0; i < SLOTS && fuzz->release_system_pmus; i++) {
			if (slots[i].fd >= 0 && slots[i].pmu && slots[i].pmu->system)
				call_close(fuzz, &slots[i]);
		}
	}
}

unsigned long fuzz_calls_made(struct fuzz *fuzz)
{
	unsigned long total = 0;

	for (int call = 0; call < FUZZ_CALLS; call++)
		total += fuzz->accepted[call] + fuzz->refused[call];
	return total;
}
