// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "model.h"
#include "system.h"
#include "system_tally.h"

struct quiet_event quiet_event(struct system_pmu *pmu, unsigned int n)
{
	const struct fixed_event *fixed = &pmu->kind->fixed[n % QUIET_EVENTS];
	struct quiet_event event = {
		.pmu = pmu,
		.cpu = pmu_cpu(pmu->name),
		.code = fixed->terms ? fixed->code : pmu->kind->quiet[n % 2],
	};
	char terms[TERMS_BYTES];

	system_terms(pmu, event.code, terms);
	if (!pmu_event_attr(pmu->name, fixed->terms ?: terms, &event.attr))
		errx(1, "sysfs does not describe %s/%s/", pmu->name, fixed->terms ?: terms);
	return event;
}

static void tally_open(struct tally *tally, int group)
{
	const struct quiet_event *event = &tally->event;

	tally->fd = perf_open(&event->attr, -1, event->cpu, group);
	if (tally->fd < 0)
		errx(1, "opening an event of %s: %s", event->pmu->name, strerror(-tally->fd));
	tally->occurred = model_totals(event->pmu->model, event->code).occurred;
	tally->losses = system_losses(event->pmu);
}

void tally_start(struct tally *tally, const struct quiet_event *event, bool pinned)
{
	*tally = (struct tally){ *event, .place = -1 };
	tally->event.attr.pinned = pinned;
	tally_open(tally, -1);
	perf_enable(tally->fd);
}

void tally_start_group(struct tally *tallies, const struct quiet_event *events, int members)
{
	for (int i = 0; i < members; i++) {
		tallies[i] = (struct tally){ events[i], .place = i };
		tallies[i].event.attr.disabled = !i;
		tallies[i].event.attr.read_format |= PERF_FORMAT_GROUP;
		tally_open(&tallies[i], i ? tallies->fd : -1);
	}
	perf_enable(tallies->fd);
}

static struct reading read_member(int fd, int place)
{
	struct {
		uint64_t members, time_enabled, time_running, counts[QUIET_EVENTS];
	} group;

	if (read(fd, &group, sizeof(group)) <= 0)
		err(1, "reading a group");
	return (struct reading){ group.counts[place], group.time_enabled, group.time_running };
}

struct interval tally_read(struct tally *tally)
{
	struct reading last = tally->reading;
	struct reading now = tally->place < 0 ? perf_read(tally->fd) :
						read_member(tally->fd, tally->place);
	uint64_t occurred = model_totals(tally->event.pmu->model, tally->event.code).occurred;
	unsigned int losses = system_losses(tally->event.pmu);
	struct interval interval = {
		.gain = now.count - last.count,
		.truth = occurred - tally->occurred,
		.time_running = now.time_running - last.time_running,
		.lost = losses != tally->losses,
	};

	interval.marked = interval.lost ||
			  interval.time_running < now.time_enabled - last.time_enabled;
	tally->reading = now;
	tally->occurred = occurred;
	tally->truth += interval.truth;
	tally->losses = losses;
	return interval;
}

bool interval_is_whole(const struct interval *interval)
{
	return interval->gain <= interval->truth &&
	       interval->truth - interval->gain <= interval->truth / 1000;
}

void interval_observed(const struct interval *interval)
{
	observed("%" PRIu64 " for %" PRIu64 ", %s", interval->gain, interval->truth,
		 interval->marked ? "marked" : "not marked");
}
