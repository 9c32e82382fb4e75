// SPDX-License-Identifier: GPL-2.0
/*
 * Fixed counters cannot check one another by counting the same event. A wrong offset or stride
 * shows as one that stays at zero or mirrors another, but so may a right one. That is a failure
 * only where the events' names rule it out.
 */
#include "conformance.h"

#define ADVICE "are the stride and the offset of the counters right?"

/* The first event of plain reads or writes that shows that the walks reach the block. */
static const struct profile *find_witness(const struct target *target)
{
	for_each_profile(profile, target)
		if (named_direction(profile->name) && follows(profile))
			return profile;
	return NULL;
}

static bool cannot_be_alike(const struct profile *a, const struct profile *b)
{
	enum direction x = named_direction(a->name), y = named_direction(b->name);

	return (x && y && x != y) || (names_the_clock(a->name) && (y || bytes_per_count(b))) ||
	       (names_the_clock(b->name) && (x || bytes_per_count(a)));
}

/* Returns whether the counter has shown that it counts something of its own. */
static bool judge_counter(const struct target *target, const struct profile *profile)
{
	const struct profile *witness = find_witness(target);
	bool distinct = true;

	if (never_moves(profile)) {
		if (witness && !profile->guessed &&
		    (named_direction(profile->name) || names_the_clock(profile->name)))
			fail("%s stays at zero, though %s sees memory being read and written: %s",
			     profile->name, witness->name, ADVICE);
		return false;
	}
	for_each_profile(other, target) {
		if (!mirrors(profile, other))
			continue;
		distinct = false;
		if (!profile->guessed && !other->guessed && cannot_be_alike(profile, other)) {
			fail("%s mirrors %s under every load: %s", profile->name, other->name,
			     ADVICE);
			break;
		}
	}
	return distinct;
}

static bool has_fixed_counter(struct target *target, const struct event *event)
{
	int fds[MAX_GROUP], refusal, room = fill_group(target, event, -1, fds, &refusal);

	close_events();
	return room != target->counters || room == 1;
}

static void judge_fixed_counters(struct target *target)
{
	struct name_list doubtful = {};
	int judged = 0;

	for_each_profile(profile, target) {
		if (!has_fixed_counter(target, &profile->event))
			continue;
		judged++;
		if (!is_vouched_for(profile) && !judge_counter(target, profile))
			add_name(&doubtful, profile->name);
	}
	if (doubtful.count)
		skip("a wrong stride would also leave these at zero or alike: %s; give --expect",
		     doubtful.text);
	else if (judged < target->fixed)
		skip("events/ names only %d of the %d; see --fixed", judged, target->fixed);
}

void check_fixed_counters(struct target *target)
{
	judge_survey(target, judge_fixed_counters);
}
