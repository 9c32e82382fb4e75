// SPDX-License-Identifier: GPL-2.0
/* What armpmu's debugfs file says of a PMU, and sysfs does not. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "conformance.h"

bool read_debugfs(const char *pmu, struct debugfs *state)
{
	char line[PATH_MAX];
	FILE *file;
	int width;

	*state = (struct debugfs){};
	snprintf(line, sizeof(line), DEBUGFS "/%s", pmu);
	file = fopen(line, "r");
	if (!file)
		return false;
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, " poll period: %lf us", &state->poll_us) == 1 ||
		    sscanf(line, " max_rate: %lf", &state->max_rate) == 1)
			continue;
		if (strstr(line, " interrupt:"))
			state->has_irq = !strstr(line, "none");
		if (sscanf(line, " counter %*u: %d bits", &width) == 1 &&
		    strstr(line, ", running, ") && (!state->width || width < state->width))
			state->width = width;
	}
	fclose(file);
	return true;
}

int width_for(struct target *target, const struct event *event)
{
	int leader = open_event(target, event, -1);
	struct debugfs state;

	if (leader < 0)
		return target->width;
	/* The first may get a wide counter of its own. */
	open_event(target, event, leader);
	perf_enable(leader);
	read_debugfs(target->name, &state);
	close_events();
	return options.width < 0 && state.width ? state.width : target->width;
}
