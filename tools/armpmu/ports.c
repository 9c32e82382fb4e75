// SPDX-License-Identifier: GPL-2.0
/*
 * A bandwidth may add up more ports than there are counters, because no register
 * says which ones the chip uses. Taking turns would make all of it an estimate.
 * So look first which ports have traffic, and leave the turns to the others.
 */
#include <sys/mman.h>

#include "group.h"

/* The look is part of the machine's traffic, so it is small. Ports interleave more finely. */
#define TOUCHED_BYTES	(8 * 1024)

/* A port is what an event's terms say after its name, as in "beats,source=8". */
static char *port_of(char *event)
{
	return strchrnul(event, ',');
}

static void miss_the_caches(void)
{
	void *fresh = mmap(NULL, TOUCHED_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (fresh == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map memory");
	munmap(fresh, TOUCHED_BYTES);
}

/* One pinned event fits beside other users. A refusal is left for the real opening to report. */
static bool has_traffic(const struct pmu *pmu, char *event)
{
	const char *refusal;
	struct group *group;
	char **alone = NULL;
	bool seen;

	append(&alone, event);
	group = group_open(pmu, alone, true, &refusal);
	if (!group)
		return false;
	group_start(group);
	miss_the_caches();
	seen = group_read(group) && group_gain(group, event);
	group_close(group);
	return seen;
}

/* Only a plain sum of ports stays true when its events count at different times. */
static bool adds_up_ports(const struct metric *metric)
{
	for (char **term = metric->sum; *term; term += 2)
		if (*term[0] == '-' || !*port_of(term[1]))
			return false;
	return !metric->whole;
}

/*
 * Say whether the PMU has too many ports, so that each event should count by itself.
 * If so, @pinned gets those that should keep their counters.
 */
bool choose_ports(const struct meter *meter, const struct pmu *pmu, char ***pinned)
{
	size_t counters = pmu_number(pmu, "caps/counters");
	char **events = NULL, **busy = NULL;

	*pinned = NULL;
	for (size_t i = 0; i < meter->nr_metrics; i++) {
		if (meter->metrics[i].pmu != pmu)
			continue;
		if (!adds_up_ports(&meter->metrics[i]))
			return false;
		for (char **event = meter->metrics[i].events; *event; event++)
			append(&events, *event);
	}
	if (length_of(events) <= counters)
		return false;

	for (char **event = events; *event; event++)
		if (index_in(busy, port_of(*event)) < 0 && has_traffic(pmu, *event))
			append(&busy, port_of(*event));
	/* A port that is read will also be written, though perhaps not in so short a time. */
	for (char **event = events; *event; event++)
		if (index_in(busy, port_of(*event)) >= 0)
			append(pinned, *event);

	/* The other ports need a counter between them, in case they wake up. */
	if (length_of(*pinned) >= counters)
		*pinned = NULL;
	return true;
}
