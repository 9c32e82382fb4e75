// SPDX-License-Identifier: GPL-2.0
/*
 * Does a PMU behave as perf's users expect? This file has the command line and the list of
 * checks; Documentation/driver-api/armpmu/conformance.rst is the manual.
 */
#include <err.h>
#include <getopt.h>
#include <limits.h>

#include "../kselftest.h"
#include "conformance/conformance.h"

#define EXIT_USAGE 2

enum scope { ANY_PMU, SYSTEM_PMU, CPU_PMU };
enum need { NOTHING, AN_EVENT, A_COUNT };

struct check {
	const char *name;
	void (*run)(struct target *target);
	enum scope scope;
	enum need need;
	const char *claim;
};

struct options options = { .counters = -1, .fixed = -1, .width = -1, .seconds = -1 };

static int kernel_log;
static bool failed;
static char skip_reason[256];
static const char *only, *left_out;

static bool is_complaint(const char *line, const char *pmu)
{
	static const char * const troubles[] = {
		"events were lost", "interrupt is dead", "interrupt is stuck",
	};
	char subject[NAME_MAX + 4];

	snprintf(subject, sizeof(subject), " %s: ", pmu);
	for (int i = 0; i < ARRAY_SIZE(troubles); i++)
		if (strstr(line, troubles[i]) && strstr(line, subject))
			return true;
	return strstr(line, "WARNING:") || strstr(line, "BUG:");
}

static void check_log(struct target *target)
{
	char record[8192];
	ssize_t length;

	/* EPIPE says that some records were overwritten; the rest follow. */
	while ((length = read(kernel_log, record, sizeof(record) - 1)) > 0 ||
	       (length < 0 && errno == EPIPE)) {
		record[length > 0 ? length : 0] = '\0';
		record[strcspn(record, "\n")] = '\0';
		if (is_complaint(record, target->name))
			fail("the kernel logged: %s", strchr(record, ';') + 1);
	}
}

static const struct check checks[] = {
	{ "description", check_description, ANY_PMU, NOTHING,
	  "sysfs names its CPUs and counters" },
	{ "formats", check_formats, ANY_PMU, NOTHING,
	  "fields are well formed" },
	{ "events", check_events, ANY_PMU, NOTHING,
	  "every named event opens" },
	{ "refusals", check_refusals, ANY_PMU, AN_EVENT,
	  "what it cannot do gets the right errno" },
	{ "counts", check_counts, ANY_PMU, NOTHING,
	  "counts rise under load, without jumps" },
	{ "wraps", check_wraps, ANY_PMU, A_COUNT,
	  "an event that nobody reads loses nothing" },
	{ "disable", check_disable, ANY_PMU, A_COUNT,
	  "a disabled event stands still, then goes on" },
	{ "every-counter", check_every_counter, ANY_PMU, A_COUNT,
	  "all counters agree on one event" },
	{ "selection", check_selection, ANY_PMU, A_COUNT,
	  "each counter counts its own event" },
	{ "neighbours", check_neighbours, ANY_PMU, A_COUNT,
	  "starting one event leaves another alone" },
	{ "stray-bits", check_stray_bits, ANY_PMU, A_COUNT,
	  "bits outside the fields are refused or ignored" },
	{ "group-limit", check_group_limit, ANY_PMU, AN_EVENT,
	  "a group takes as many events as there are counters" },
	{ "software-leader", check_software_leader, ANY_PMU, AN_EVENT,
	  "software events take no counter" },
	{ "mixed-group", check_mixed_group, ANY_PMU, AN_EVENT,
	  "a group cannot span two PMUs" },
	{ "multiplexing", check_multiplexing, ANY_PMU, A_COUNT,
	  "more events than counters take turns" },
	{ "every-cpu", check_every_cpu, CPU_PMU, A_COUNT,
	  "a task is counted on each of its CPUs" },
	{ "sampling", check_sampling, CPU_PMU, A_COUNT,
	  "sampling gives samples, or is refused" },
	{ "hotplug", check_hotplug, ANY_PMU, A_COUNT,
	  "it counts after a CPU has gone and returned" },
	{ "migration", check_migration, SYSTEM_PMU, A_COUNT,
	  "events survive the loss of the CPU that owns them" },
	{ "unbind", check_unbind, ANY_PMU, NOTHING,
	  "sysfs offers no unbind" },
	{ "unload", check_unload, SYSTEM_PMU, AN_EVENT,
	  "the module unloads only when idle, and loads again" },
	{ "log", check_log, ANY_PMU, NOTHING,
	  "the kernel logged no complaint" },
};

static void print_comment(const char *prefix, const char *format, va_list args)
{
	printf("# %s", prefix);
	vprintf(format, args);
	putchar('\n');
}

void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_comment("wrong: ", format, args);
	va_end(args);
	failed = true;
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_comment("", format, args);
	va_end(args);
}

void skip(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(skip_reason, sizeof(skip_reason), format, args);
	va_end(args);
}

static bool list_has(const char *list, const char *name)
{
	for (size_t length; *list; list += length + !!list[length]) {
		length = strcspn(list, ",");
		if (length == strlen(name) && !strncmp(list, name, length))
			return true;
	}
	return false;
}

static bool is_wanted(const struct check *check, const char *pmu)
{
	if (check->scope == (is_cpu_pmu(pmu) ? SYSTEM_PMU : CPU_PMU))
		return false;
	return (!only || list_has(only, check->name)) &&
	       !(left_out && list_has(left_out, check->name));
}

static void run_check(const struct check *check, struct target *target)
{
	char title[NAME_MAX + 32];

	failed = false;
	skip_reason[0] = '\0';
	if (check->need == AN_EVENT && !target->opens)
		skip("no event opens");
	else if (check->need == A_COUNT && !target->counts)
		skip("no event counts");
	else
		check->run(target);
	close_events();

	snprintf(title, sizeof(title), "%s %s", target->name, check->name);
	if (skip_reason[0] && !failed)
		ksft_test_result_code(KSFT_SKIP, title, "%s", skip_reason);
	else
		ksft_test_result(!failed, "%s: %s\n", title, check->claim);
}

static void run_checks(const char *pmu)
{
	struct target target;

	kernel_log = kernel_log_open();
	learn_target(&target, pmu);
	for (int i = 0; i < ARRAY_SIZE(checks); i++)
		if (is_wanted(&checks[i], pmu))
			run_check(&checks[i], &target);
	close(kernel_log);
}

static void print_help(void)
{
	puts("Usage: conformance_test [OPTION...] [PMU...]\n"
	     "Checks the named PMUs, or all of armpmu's. Takes CPUs offline and reloads modules.\n\n"
	     "  --only CHECK,...   run only these checks\n"
	     "  --skip CHECK,...   leave these out\n"
	     "  --counters N       programmable counters, in place of caps/counters\n"
	     "  --fixed N          fixed counters, in place of caps/fixed_counters\n"
	     "  --width BITS       their width, in place of caps/counter_width\n"
	     "  --busy TERMS       an event that the workload causes, such as event=3\n"
	     "  --quiet TERMS      an event that it causes less than half as often\n"
	     "  --unknown TERMS    an event that the PMU must refuse\n"
	     "  --workload CMD     a short shell command, in place of a walk through memory\n"
	     "  --seconds N        how long \"wraps\" watches; a quarter of a second by default\n"
	     "  --reload CMD       how to load the module again, in place of modprobe\n\n"
	     "Checks:");
	for (int i = 0; i < ARRAY_SIZE(checks); i++)
		printf("  %-18s %s\n", checks[i].name, checks[i].claim);
}

static int parse_number(const char *option, int low, int high)
{
	char *end;
	long value = strtol(optarg, &end, 10);

	if (end == optarg || *end || value < low || value > high)
		errx(EXIT_USAGE, "--%s %s is not a number from %d to %d", option, optarg, low,
		     high);
	return value;
}

static const char *parse_checks(void)
{
	char *copy = strdup(optarg), *rest = copy, *name;

	while ((name = strsep(&rest, ","))) {
		int i = 0;

		while (strcmp(name, checks[i].name))
			if (++i == ARRAY_SIZE(checks))
				errx(EXIT_USAGE, "there is no check \"%s\"; see --help", name);
	}
	free(copy);
	return optarg;
}

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "only", required_argument, NULL, 'o' },
		{ "skip", required_argument, NULL, 's' },
		{ "counters", required_argument, NULL, 'c' },
		{ "fixed", required_argument, NULL, 'f' },
		{ "width", required_argument, NULL, 'w' },
		{ "busy", required_argument, NULL, 'b' },
		{ "quiet", required_argument, NULL, 'q' },
		{ "unknown", required_argument, NULL, 'u' },
		{ "workload", required_argument, NULL, 'l' },
		{ "seconds", required_argument, NULL, 't' },
		{ "reload", required_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		switch (option) {
		case 'o':
			only = parse_checks();
			break;
		case 's':
			left_out = parse_checks();
			break;
		case 'c':
			options.counters = parse_number("counters", 0, MAX_COUNTERS);
			break;
		case 'f':
			options.fixed = parse_number("fixed", 0, MAX_COUNTERS);
			break;
		case 'w':
			options.width = parse_number("width", 8, 64);
			break;
		case 'b':
			options.busy = optarg;
			break;
		case 'q':
			options.quiet = optarg;
			break;
		case 'u':
			options.unknown = optarg;
			break;
		case 'l':
			options.workload = optarg;
			break;
		case 't':
			options.seconds = parse_number("seconds", 1, 24 * 60 * 60);
			break;
		case 'r':
			options.reload = optarg;
			break;
		case 'h':
			print_help();
			exit(0);
		default:
			errx(EXIT_USAGE, "--help lists the options");
		}
	}
}

/* Only armpmu's PMUs have this file. */
static char **armpmu_pmus(void)
{
	char **names = list_files(".", "."), **kept = names;

	for (char **name = names; *name; name++) {
		char *counters = pmu_text(*name, "caps/fixed_counters");

		if (counters)
			*kept++ = *name;
		else
			free(*name);
		free(counters);
	}
	*kept = NULL;
	return names;
}

static void check_arguments(const char *pmu)
{
	const char * const events[] = { options.busy, options.quiet, options.unknown };
	struct perf_event_attr attr;

	if (!pmu_exists(pmu))
		errx(EXIT_USAGE, "there is no PMU \"%s\" in " PMU_DEVICES, pmu);
	for (int i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i] && !pmu_event_attr(pmu, events[i], &attr))
			errx(EXIT_USAGE, "%s/%s/ does not fit the PMU's events/ and format/", pmu,
			     events[i]);
}

int main(int argc, char **argv)
{
	unsigned int plan = 0;
	char **pmus;

	parse_options(argc, argv);
	pmus = optind < argc ? argv + optind : armpmu_pmus();
	for (char **pmu = pmus; *pmu; pmu++) {
		check_arguments(*pmu);
		for (int i = 0; i < ARRAY_SIZE(checks); i++)
			plan += is_wanted(&checks[i], *pmu);
	}
	if (*pmus && !plan)
		errx(EXIT_USAGE, "none of the chosen checks applies");

	ksft_print_header();
	if (!*pmus)
		ksft_exit_skip("armpmu drives no PMU here; name one to check another driver's\n");
	if (geteuid())
		ksft_exit_skip("only root can run the checks\n");
	ksft_set_plan(plan);
	for (char **pmu = pmus; *pmu; pmu++)
		run_checks(*pmu);
	ksft_finished();
}
