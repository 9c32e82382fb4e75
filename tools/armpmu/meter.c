// SPDX-License-Identifier: GPL-2.0
/* Count the events of some metrics, and work the metrics out between one reading and the next. */
#include <fnmatch.h>
#include <math.h>
#include <sys/ioctl.h>

#include "armpmu.h"

/* What read() gives for a group. */
struct reading {
	uint64_t members;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t counts[];
};

/* Events that have their counters at the same times, so that a ratio of them is true. */
struct group {
	const struct pmu *pmu;
	char **members;
	int fd;
	size_t size;
	struct reading *before;
	struct reading *after;
	unsigned long losses;
	bool lost;
	struct group *next;
};

static char **read_sum(const struct pmu *pmu, const char *name, const char *suffix)
{
	const char *text = pmu_text(pmu, "metrics/%s%s", name, suffix);

	return text ? split(format("+ %s", text), " ") : NULL;
}

/* Add the PMU's metrics, without counting them yet. */
void meter_add(struct meter *meter, const struct pmu *pmu)
{
	for (char **name = pmu_entries(pmu, "metrics"); *name; name++) {
		meter->metrics = resize(meter->metrics, meter->nr_metrics + 1,
					sizeof(*meter->metrics));
		meter->metrics[meter->nr_metrics++] = (struct metric){
			.pmu = pmu,
			.name = *name,
			.title = format("%s/%s", pmu->name, *name),
			.help = pmu_text(pmu, "metrics/%s.help", *name) ?: "",
			.sum = read_sum(pmu, *name, ""),
			.whole = read_sum(pmu, *name, ".whole"),
			.bytes_each = pmu_number(pmu, format("metrics/%s.bytes", *name)),
			.value = NAN,
		};
	}
}

static bool matches(const char *pattern, const struct metric *metric)
{
	return !fnmatch(pattern, metric->title, 0) || !fnmatch(pattern, metric->name, 0) ||
	       !fnmatch(pattern, metric->pmu->name, 0);
}

struct meter meter_of_board(char **patterns)
{
	struct meter meter = {};
	size_t kept = 0;

	for (char **name = pmu_names(); *name; name++) {
		const struct pmu *pmu = pmu_find(*name);

		if (pmu && pmu->system)
			meter_add(&meter, pmu);
	}
	if (!meter.nr_metrics)
		errx(EXIT_FAILURE, "no PMU of this machine has a metric; see \"armpmu list\"");
	if (!patterns)
		return meter;

	for (char **pattern = patterns; *pattern; pattern++) {
		bool found = false;

		for (size_t i = 0; i < meter.nr_metrics; i++)
			found |= matches(*pattern, &meter.metrics[i]);
		if (!found)
			errx(EXIT_FAILURE, "this machine has no metric \"%s\"; see \"armpmu list\"",
			     *pattern);
	}
	for (size_t i = 0; i < meter.nr_metrics; i++) {
		char **pattern = patterns;

		while (*pattern && !matches(*pattern, &meter.metrics[i]))
			pattern++;
		if (*pattern)
			meter.metrics[kept++] = meter.metrics[i];
	}
	meter.nr_metrics = kept;
	return meter;
}

static int index_in(char **list, const char *text)
{
	for (int i = 0; list && list[i]; i++)
		if (!strcmp(list[i], text))
			return i;
	return -1;
}

static void add_members(char ***members, char **sum)
{
	for (; sum && *sum; sum += 2)
		if (index_in(*members, sum[1]) < 0)
			append(members, sum[1]);
}

static struct group *open_group(const struct metric *metric, char **members)
{
	struct event *leader = NULL;
	struct group *group;
	int *fds = NULL, n;

	for (n = 0; members[n]; n++) {
		struct event *event = event_parse(format("%s/%s/", metric->pmu->name, members[n]));
		const char *refusal;

		event->attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
					  PERF_FORMAT_TOTAL_TIME_RUNNING;
		refusal = event_open(event, metric->pmu, leader);
		if (refusal) {
			warnx("%s is left out, as %s is refused: %s", metric->title, event->text,
			      refusal);
			while (n--)
				close(fds[n]);
			return NULL;
		}
		fds = resize(fds, n + 1, sizeof(*fds));
		fds[n] = event->fd;
		leader = leader ?: event;
	}

	group = resize(NULL, 1, sizeof(*group));
	*group = (struct group){
		.pmu = metric->pmu,
		.members = members,
		.fd = leader->fd,
		.size = sizeof(struct reading) + n * sizeof(uint64_t),
	};
	group->before = resize(NULL, 1, group->size);
	group->after = memset(resize(NULL, 1, group->size), 0, group->size);
	return group;
}

/* Metrics share a group where they can, so that fewer have to take turns. */
static struct group *group_for(struct meter *meter, const struct metric *metric)
{
	char **members = NULL;
	struct group **group;

	add_members(&members, metric->sum);
	add_members(&members, metric->whole);
	for (group = &meter->groups; *group; group = &(*group)->next) {
		char **member = members;

		while (*member && index_in((*group)->members, *member) >= 0)
			member++;
		if (!*member && (*group)->pmu == metric->pmu)
			return *group;
	}
	*group = open_group(metric, members);
	return *group;
}

/* A metric that is refused is dropped, with a warning. */
void meter_start(struct meter *meter)
{
	size_t kept = 0;

	for (size_t i = 0; i < meter->nr_metrics; i++) {
		struct metric *metric = &meter->metrics[i];

		metric->group = group_for(meter, metric);
		if (!metric->group)
			continue;
		if ((int)strlen(metric->title) > meter->title_width)
			meter->title_width = strlen(metric->title);
		meter->metrics[kept++] = *metric;
	}
	meter->nr_metrics = kept;
	if (!kept)
		exit(EXIT_FAILURE);

	for (struct group *group = meter->groups; group; group = group->next)
		if (ioctl(group->fd, PERF_EVENT_IOC_ENABLE, 0))
			err(EXIT_FAILURE, "cannot start the counters of %s", group->pmu->name);
	if (!meter_read(meter))
		err(EXIT_FAILURE, "cannot read the counters");
}

/* Events in flight can make a difference come out just below zero. */
static double gain_of(const struct group *group, char **sum)
{
	double total = 0;

	for (; *sum; sum += 2) {
		int n = index_in(group->members, sum[1]);
		double gain = group->after->counts[n] - group->before->counts[n];

		total += *sum[0] == '-' ? -gain : gain;
	}
	return total > 0 ? total : 0;
}

static void work_out(struct metric *metric)
{
	const struct group *group = metric->group;
	double enabled = (group->after->enabled_ns - group->before->enabled_ns) / 1e9;
	double running = (group->after->running_ns - group->before->running_ns) / 1e9;
	double sum = gain_of(group, metric->sum);

	metric->lost = group->lost;
	metric->counted = running ? running / enabled : 0;
	metric->value = NAN;
	metric->bytes = NAN;
	if (running && metric->whole) {
		double whole = gain_of(group, metric->whole);

		metric->value = whole ? 100 * sum / whole : NAN;
	} else if (running) {
		metric->bytes = sum * metric->bytes_each / metric->counted;
		metric->value = metric->bytes / enabled / 1e6;
	}
}

/* On failure, errno tells why. */
bool meter_read(struct meter *meter)
{
	double time = now();

	for (struct group *group = meter->groups; group; group = group->next) {
		ssize_t size;

		memcpy(group->before, group->after, group->size);
		size = read(group->fd, group->after, group->size);
		if (size != (ssize_t)group->size) {
			errno = size < 0 ? errno : ENODATA;
			return false;
		}
	}

	/* It may have been one of those reads that came upon a loss. */
	for (struct group *group = meter->groups; group; group = group->next) {
		unsigned long losses = pmu_number(group->pmu, "losses");

		group->lost = losses != group->losses;
		group->losses = losses;
	}

	for (size_t i = 0; i < meter->nr_metrics; i++)
		work_out(&meter->metrics[i]);
	meter->seconds = time - meter->read_at;
	meter->read_at = time;
	return true;
}
