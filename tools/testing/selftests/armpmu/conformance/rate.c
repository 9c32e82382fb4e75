// SPDX-License-Identifier: GPL-2.0
/* The check that no event is faster than the backend has declared, without waiting for a wrap. */
#include "conformance.h"

/* The periods that the core polls at for reasons of its own, and how often it polls in a wrap. */
#define CHECK_POLL_US	1000000
#define IRQ_POLL_US	10000
#define POLLS_PER_RANGE	4

/* Half as much again is more than any error of measurement, and less than loses events. */
#define MARGIN		1.5

/* The event that fills its counter soonest. */
struct fastest {
	const char *terms;
	int width;
	double per_second;
	double fill_seconds;
};

static void consider(struct fastest *fastest, struct target *target, const struct event *event,
		     double rate)
{
	int width = rate ? width_for(target, event) : 64;

	if (width < 64 &&
	    (!fastest->terms || range_of(width) / (rate * SECOND) < fastest->fill_seconds))
		*fastest = (struct fastest){
			event->terms, width, rate * SECOND, range_of(width) / (rate * SECOND)
		};
}

/* Where the core does not show max_rate itself, the poll period mostly follows from it. */
static void judge_poll(const struct target *target, const struct fastest *fastest,
		       const struct debugfs *state)
{
	double poll = state->poll_us / 1e6;

	if (state->has_irq && state->poll_us == IRQ_POLL_US)
		skip("the interrupt sets the pace, which hides max_rate; see wraps");
	else if (poll > MARGIN * fastest->fill_seconds / POLLS_PER_RANGE)
		fail("%s fills %d bits in %.3g s, but is polled only every %.3g s: %s",
		     fastest->terms, fastest->width, fastest->fill_seconds, poll,
		     "max_rate is too low");
	else if (state->poll_us == CHECK_POLL_US && target->width <= 32)
		skip("a poll each second hides any max_rate below %.3g; give a heavier --workload",
		     range_of(target->width) / POLLS_PER_RANGE);
}

static void judge_max_rate(struct target *target)
{
	struct fastest fastest = {};
	struct debugfs state;

	if (!read_debugfs(target->name, &state) || !(state.poll_us || state.max_rate)) {
		skip("it needs " DEBUGFS "/%s; mount debugfs", target->name);
		return;
	}
	consider(&fastest, target, &target->busy, target->rate);
	for_each_profile(profile, target)
		consider(&fastest, target, &profile->event, top_rate(profile));

	if (!fastest.terms)
		skip("only counters of 64 bits have moved; give --workload");
	else if (!state.max_rate)
		judge_poll(target, &fastest, &state);
	else if (fastest.per_second > MARGIN * state.max_rate)
		fail("%s gains %.3g a second, but the driver declares %.3g: max_rate is too low",
		     fastest.terms, fastest.per_second, state.max_rate);
}

void check_max_rate(struct target *target)
{
	if (target->jumped)
		fail("the core took a decrease for a reset: if it was a wrap, max_rate is too low");
	else if (!target->counts)
		skip("no event counts; give --workload or --busy");
	else
		judge_survey(target, judge_max_rate);
}
