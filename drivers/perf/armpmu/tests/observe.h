/* SPDX-License-Identifier: GPL-2.0 */
/* What a user would see: sysfs, debugfs and the kernel's log. */
#ifndef ARMPMU_TESTS_OBSERVE_H
#define ARMPMU_TESTS_OBSERVE_H

#include <kunit/test.h>
#include <linux/kmsg_dump.h>

#define NO_FILE "(no such file)"

/* A PMU's file without its last newline, or NO_FILE. Nothing needs to be mounted. */
const char *sysfs_text(struct kunit *test, const char *pmu, const char *file);
const char *debugfs_text(struct kunit *test, const char *pmu);

/* Mark the end of the log; then count the lines since the mark that have this text. */
struct kmsg_dump_iter log_mark(void);
unsigned int log_count(struct kmsg_dump_iter mark, const char *text);

#define EXPECT_CONTAINS(test, text, part) \
	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(text, part), "no \"%s\" in:\n%s", part, text)

#endif
