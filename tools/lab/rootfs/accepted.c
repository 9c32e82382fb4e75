// SPDX-License-Identifier: GPL-2.0
/* Print the values of "config", below a limit, that a system PMU lets us open. */
#include <err.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };
	unsigned long limit;

	if (argc != 3)
		errx(2, "usage: accepted PMU_TYPE LIMIT");
	attr.type = strtoul(argv[1], NULL, 0);
	limit = strtoul(argv[2], NULL, 0);

	for (; attr.config < limit; attr.config++) {
		int fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);

		if (fd >= 0) {
			printf(" %#llx", attr.config);
			close(fd);
		}
	}
	putchar('\n');
	return 0;
}
