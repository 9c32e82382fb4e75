// SPDX-License-Identifier: GPL-2.0
/* Checks of what a PMU offers in sysfs, and of what it refuses. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "conformance.h"

/* No PMU has this type, so perf offers such an event to each of them in turn. */
#define UNUSED_TYPE 0x7fff0000

void check_description(struct target *target)
{
	const char *file = target->per_cpu ? "cpus" : "cpumask";
	char *cpus = pmu_text(target->name, file);

	if (!cpus || !*cpus)
		fail("%s is missing or empty, so perf does not know where to open events", file);
	else if (!target->per_cpu && cpus[strspn(cpus, "0123456789")])
		fail("cpumask is \"%s\": perf would count each event once for each CPU there",
		     cpus);
	else if (!target->per_cpu && !cpu_is_online(atoi(cpus)))
		fail("cpumask names CPU %s, which is offline", cpus);
	free(cpus);

	if (target->counters < 0)
		fail("there is no caps/counters; give the number with --counters");
	else if (target->counters + target->fixed < 1 ||
		 target->counters + target->fixed > MAX_COUNTERS)
		fail("it claims %d programmable and %d fixed counters", target->counters,
		     target->fixed);
	if (target->width < 0)
		fail("there is no caps/counter_width; give the width with --width");
	else if (target->width < 8 || target->width > 64)
		fail("it claims counters of %d bits", target->width);
}

void check_formats(struct target *target)
{
	char **names = list_files(target->name, "format");
	struct field field, other;

	if (!*names)
		fail("format/ is missing or empty, so users cannot write an event by its fields");
	for (char **name = names; *name; name++) {
		if (!pmu_field(target->name, *name, &field)) {
			fail("format/%s is not of the form config1:0-15", *name);
			continue;
		}
		for (char **earlier = names; earlier < name; earlier++)
			if (pmu_field(target->name, *earlier, &other) &&
			    other.word == field.word && other.mask & field.mask)
				note("the fields %s and %s share bits", *earlier, *name);
	}
	free_list(names);
}

static void check_scale(const char *pmu, const char *name)
{
	char *text = read_line(PMU_DEVICES "/%s/events/%s", pmu, name), *end;

	if (text && (!(strtod(text, &end) > 0) || *end))
		fail("events/%s is \"%s\", not a positive number", name, text);
	free(text);
}

static void check_named_event(const char *pmu, const char *name)
{
	char *meaning = read_line(PMU_DEVICES "/%s/events/%s", pmu, name);
	struct event event;
	int ret = resolve_event(pmu, name, &event);
	struct field field;

	if (pmu_field(pmu, name, &field))
		fail("the event %s has the name of a field, and perf takes it for that", name);
	else if (ret == -EBADMSG)
		fail("perf cannot parse the event %s, which is \"%s\": %s", name, meaning ?: "",
		     "each term needs a field in format/, and a plain number that fits it");
	else if (ret)
		fail("the event %s (%s) is listed, but opening it fails: %s", name, meaning ?: "",
		     strerror(-ret));
	free(meaning);
}

void check_events(struct target *target)
{
	char **names = list_files(target->name, "events");

	for (char **name = names; *name; name++) {
		if (is_event_file(*name))
			check_named_event(target->name, *name);
		else if (!strcmp(strrchr(*name, '.'), ".scale"))
			check_scale(target->name, *name);
	}
	if (!*names)
		skip("it names no events");
	free_list(names);
}

static void expect_refusal(const char *what, struct perf_event_attr attr, pid_t pid, int cpu,
			   int expected)
{
	int fd = open_attr(attr, pid, cpu, -1);

	if (fd >= 0)
		fail("it accepts %s", what);
	else if (fd != -expected)
		fail("it refuses %s with \"%s\" in place of \"%s\"", what, strerror(-fd),
		     strerror(expected));
}

#define expect_flag_refused(attr, cpu, flag) do {		\
	struct perf_event_attr flagged = attr;			\
								\
	flagged.flag = 1;					\
	expect_refusal(#flag, flagged, -1, cpu, EINVAL);	\
} while (0)

static void check_system_refusals(struct target *target)
{
	struct perf_event_attr sampling = target->busy.attr;
	int cpu = pmu_cpu(target->name);

	sampling.sample_period = 100000;
	expect_refusal("sampling", sampling, -1, cpu, EOPNOTSUPP);
	expect_refusal("an event for one task", target->busy.attr, 0, -1, EINVAL);
	expect_refusal("an event for one task on one CPU", target->busy.attr, 0, cpu, EINVAL);
	expect_flag_refused(target->busy.attr, cpu, exclude_user);
	expect_flag_refused(target->busy.attr, cpu, exclude_kernel);
	expect_flag_refused(target->busy.attr, cpu, exclude_hv);
	expect_flag_refused(target->busy.attr, cpu, exclude_idle);
	expect_flag_refused(target->busy.attr, cpu, exclude_host);
	expect_flag_refused(target->busy.attr, cpu, exclude_guest);
}

void check_refusals(struct target *target)
{
	struct perf_event_attr attr = event_attr(UNUSED_TYPE, 0);
	int cpu = pmu_cpu(target->name);

	/* Any answer but ENOENT ends perf's search, and hides the PMUs that come later. */
	attr.sample_period = 100000;
	attr.exclude_idle = 1;
	expect_refusal("another PMU's event (or some other driver here does)", attr, 0, -1, ENOENT);

	if (options.unknown && pmu_event_attr(target->name, options.unknown, &attr))
		expect_refusal(options.unknown, attr, -1, cpu, EINVAL);

	if (!target->per_cpu) {
		check_system_refusals(target);
		return;
	}
	attr = target->busy.attr;
	attr.exclude_idle = 1;
	if (open_attr(attr, -1, cpu, -1) >= 0)
		fail("it accepts exclude_idle, which no Arm CPU can honour");
}

/* With one counter for both, they are counted in turn, which is less exact. */
static bool counts_like_busy_alone(struct target *target, const struct event *event)
{
	bool alike = false;

	for (int i = 0; i < TRIES && !alike; i++) {
		double plain = steady_rate(target, &target->busy);

		close_events();
		alike = plain && is_near(steady_rate(target, event), plain, 0.25);
		close_events();
	}
	return alike;
}

static bool counts_like_busy(struct target *target, const struct event *event)
{
	bool alike = false;

	if (target->room < 2)
		return counts_like_busy_alone(target, event);
	for (int i = 0; i < TRIES && !alike; i++) {
		int leader = open_event(target, &target->busy, -1);
		int twin = open_event(target, event, leader);

		if (leader >= 0 && twin >= 0) {
			perf_enable(leader);
			run_workload();
			perf_disable(leader);
			alike = counts_agree(perf_count(leader), perf_count(twin));
		}
		close_events();
	}
	return alike;
}

void check_stray_bits(struct target *target)
{
	static const char * const word_names[] = { "config", "config1", "config2" };
	char **names = list_files(target->name, "format");
	uint64_t used[CONFIG_WORDS] = {};
	bool has_fields = *names;
	struct field field;

	for (char **name = names; *name; name++)
		if (pmu_field(target->name, *name, &field))
			used[field.word] |= field.mask;
	free_list(names);
	if (!has_fields) {
		skip("it has no format/");
		return;
	}

	for (int word = 0; word < sizeof(word_names) / sizeof(*word_names); word++) {
		struct event stray = target->busy;
		__u64 *words[] = { &stray.attr.config, &stray.attr.config1, &stray.attr.config2 };
		uint64_t plain = *words[word], accepted = 0;

		for (uint64_t bit = 1; bit; bit <<= 1) {
			*words[word] = plain | bit;
			if (!(used[word] & bit) && open_event(target, &stray, -1) >= 0)
				accepted |= bit;
			close_events();
		}
		*words[word] = plain | accepted;
		if (accepted && !counts_like_busy(target, &stray))
			fail("bits %#llx of %s are in no field, yet some of them change the count",
			     (unsigned long long)accepted, word_names[word]);
	}
}
