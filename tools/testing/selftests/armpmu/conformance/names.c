// SPDX-License-Identifier: GPL-2.0
/* Does each event count what its name says? Only names that leave no doubt are judged. */
#include <stdlib.h>
#include <string.h>

#include "conformance.h"

/* No bus is wider, so nothing that passes over it can happen more often in a cycle. */
#define WIDEST_BUS_BYTES 128

/* These say how or where traffic is counted, and do not narrow down which. */
#define MEASURES	" access accesses beat beats burst bursts byte bytes data trans transactions "
#define REQUESTS	" cmd command commands req request requests "
#define PLACES		" all any total axi bus ddr dram mem "

static bool is_among(const char *word, size_t length, const char *words)
{
	char spaced[64];

	snprintf(spaced, sizeof(spaced), " %.*s ", (int)length, word);
	return strstr(words, spaced);
}

enum direction named_direction(const char *name)
{
	enum direction direction = NEITHER;

	for (size_t length; *name; name += length + !!name[length]) {
		length = strcspn(name, "-_");
		if (!direction && is_among(name, length, " r rd read reads "))
			direction = READING;
		else if (!direction && is_among(name, length, " w wr write writes "))
			direction = WRITING;
		else if (!is_among(name, length, MEASURES REQUESTS PLACES))
			return NEITHER;
	}
	return direction;
}

bool names_the_clock(const char *name)
{
	return is_among(name, strlen(name), " cycles cycle total-cycles total_cycles ");
}

const char *lacks_plain_names(const struct target *target)
{
	char **names = list_files(target->name, "events");
	bool found = false;

	for (char **name = names; *name; name++)
		found |= named_direction(*name) || names_the_clock(*name);
	free_list(names);
	return found ? NULL : "no event is plainly named for cycles, reads or writes";
}

/* A clock may be gated at rest, but not while something that takes cycles goes on. */
static bool judge_clock(struct target *target, const struct profile *clock)
{
	double at_rest = rate_of(clock->under[AT_REST]), rate;

	if (is_steady(clock))
		return true;
	/* One stall can spoil the survey's single reading. */
	rate = steady_rate(target, &clock->event);
	close_events();
	if (rate && ticks_at_rest(target, &clock->event, rate))
		return true;
	for_each_profile(other, target) {
		bool part = strstr(other->name, "busy") || strstr(other->name, "active");

		if ((part || named_direction(other->name)) && is_steady(other) &&
		    !never_moves(clock) &&
		    rate_of(other->under[AT_REST]) > at_rest * (part ? 4 : WIDEST_BUS_BYTES)) {
			fail("%s follows the load, and %s ticks like a clock: %s", clock->name,
			     other->name, "are the two events swapped?");
			break;
		}
	}
	return false;
}

static void fail_direction(const struct target *target, const struct profile *reads)
{
	for_each_profile(other, target) {
		if (named_direction(other->name) == WRITING && follows(other) == READING) {
			fail("%s counts writes, and %s counts reads: are the two events swapped?",
			     reads->name, other->name);
			return;
		}
	}
	fail("%s counts writes and not reads: is it swapped with another, or the stride wrong?",
	     reads->name);
}

static void compare_with_accesses(const struct target *target, const struct profile *bytes)
{
	enum direction direction = named_direction(bytes->name);
	enum load load = direction == READING ? READS : WRITES;
	double amount = net_count(bytes, load) * bytes_per_count(bytes);

	for_each_profile(other, target)
		if (strstr(other->name, "access") && named_direction(other->name) == direction &&
		    !other->scaled && !other->guessed && follows(other) &&
		    amount < net_count(other, load) / 2)
			fail("%s gives %.0f bytes for %.0f %s: %s", bytes->name, amount,
			     net_count(other, load), other->name,
			     "are the two events swapped, or is the scale too small?");
}

/* A cache may write out clean lines, so writes that follow the reads prove no mistake. */
static bool judge_traffic(const struct target *target, const struct profile *profile)
{
	enum direction named = named_direction(profile->name), seen = follows(profile);

	if (profile->guessed)
		return named == seen;
	if (named == READING && seen == WRITING)
		fail_direction(target, profile);
	else if (named == seen && bytes_per_count(profile))
		compare_with_accesses(target, profile);
	return named == seen;
}

static void judge_names(struct target *target)
{
	struct name_list doubtful = {};
	int judged = 0;

	for_each_profile(profile, target) {
		bool clock = names_the_clock(profile->name);

		if (!clock && !named_direction(profile->name))
			continue;
		judged++;
		if (!is_vouched_for(profile) &&
		    !(clock ? judge_clock(target, profile) : judge_traffic(target, profile)))
			add_name(&doubtful, profile->name);
	}
	if (doubtful.count)
		skip("walks through memory do not bear out %s; give --expect", doubtful.text);
	else if (!judged)
		skip("no event opens that is named for cycles, reads or writes");
}

void check_names(struct target *target)
{
	judge_survey(target, judge_names);
}
