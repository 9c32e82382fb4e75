// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "system.h"
#include "trace.h"

bool tracepoint_attr(const char *name, struct perf_event_attr *attr)
{
	char *id = read_line(TRACEFS "/events/%s/id", name);

	if (!id)
		return false;
	*attr = event_attr(PERF_TYPE_TRACEPOINT, atoi(id));
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_GROUP;
	free(id);
	return true;
}
