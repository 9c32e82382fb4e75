// SPDX-License-Identifier: GPL-2.0
/* Run a command, and print how often each event happened in a model meanwhile, counted or not. */
#include <err.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "model.h"

extern char **environ;

int main(int argc, char **argv)
{
	int count, status, model = argc > 1 ? model_find(argv[1]) : -1;
	char **events = argv + 2;
	uint64_t totals[argc];
	pid_t child;

	for (count = 0; count + 2 < argc && strcmp(events[count], "--"); count++)
		;
	if (model < 0 || count + 3 >= argc)
		errx(2, "usage: model-saw MODEL EVENT... -- COMMAND");

	for (int i = 0; i < count; i++)
		totals[i] = model_totals(model, strtoul(events[i], NULL, 0)).occurred;
	if (posix_spawnp(&child, events[count + 1], NULL, NULL, events + count + 1, environ) ||
	    waitpid(child, &status, 0) < 0)
		errx(2, "cannot run %s", events[count + 1]);
	for (int i = 0; i < count; i++)
		totals[i] = model_totals(model, strtoul(events[i], NULL, 0)).occurred - totals[i];

	printf("saw %s", argv[1]);
	for (int i = 0; i < count; i++)
		printf(" %" PRIu64, totals[i]);
	printf("\n");
	return !!status;
}
