// SPDX-License-Identifier: GPL-2.0
/* The text of named events and metrics. perf must be able to parse it, and get the right code. */

#include <linux/device.h>
#include <linux/string.h>

#include "core.h"

#define ARMPMU_DIGITS		"0123456789"
#define ARMPMU_LOWER		"abcdefghijklmnopqrstuvwxyz"
#define ARMPMU_UPPER		"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ARMPMU_LETTERS		ARMPMU_LOWER ARMPMU_UPPER "_"
#define ARMPMU_MAX_TERM		128

/* Between a PMU's slashes, these words steer perf itself. */
static bool armpmu_is_perfs_own(const char *name)
{
	static const char * const words[] = {
		"aux-output", "aux-sample-size", "branch_type", "call-graph", "freq", "inherit",
		"max-stack", "metric-id", "name", "no-inherit", "no-overwrite", "nr", "overwrite",
		"percore", "period", "stack-size", "time",
	};

	return match_string(words, ARRAY_SIZE(words), name) >= 0;
}

/* Whether perf takes this for one word there, and leaves it to the PMU. */
bool armpmu_is_term_name(const char *name)
{
	return !armpmu_is_perfs_own(name) && strspn(name, ARMPMU_LETTERS ARMPMU_DIGITS) &&
	       name[strspn(name, ARMPMU_DIGITS)] &&
	       !name[strspn(name, ARMPMU_LETTERS ARMPMU_DIGITS "-.:")];
}

/* Add "flag", "name=number" or "name=?" to @words, as perf would. perf has no octal. */
static bool armpmu_parse_term(struct armpmu_core *core, char *term, u64 *words)
{
	const char *name = strim(strsep(&term, "="));
	const char *number = term ? strim(term) : "1";
	const struct armpmu_field *field = armpmu_find_field(core, name);
	int word = match_string(armpmu_word_names, ARMPMU_CONFIG_WORDS, name);
	u64 value = 0;

	if (armpmu_is_perfs_own(name))
		return true;
	if (strcmp(number, "?") && kstrtou64(number, strstarts(number, "0x") ? 16 : 10, &value))
		return false;

	if (field) {
		armpmu_scatter(field, value, words);
		return term ? fls64(value) <= armpmu_field_width(field) :
			      armpmu_field_width(field) == 1;
	}
	if (word >= 0)
		words[word] |= value;
	return word >= 0;
}

static bool armpmu_parse_terms(struct armpmu_core *core, const char *terms, u64 *words)
{
	do {
		size_t length = strcspn(terms, ",");
		char term[ARMPMU_MAX_TERM] = {};

		if (length >= sizeof(term))
			return false;
		memcpy(term, terms, length);
		if (!armpmu_parse_term(core, term, words))
			return false;
		terms += length;
	} while (*terms++);
	return true;
}

static bool armpmu_terms_give(struct armpmu_core *core, const char *terms, u64 code)
{
	u64 words[ARMPMU_CONFIG_WORDS] = {};
	struct armpmu_config config = {};

	return armpmu_parse_terms(core, terms, words) &&
	       !armpmu_decode_words(core, words, &config) && config.code == code;
}

/* The text of the event's file, or NULL without memory. */
const char *armpmu_terms_of(struct armpmu_core *core, const struct armpmu_event *event)
{
	const char *terms = "";
	u64 given = 0;

	if (event->terms)
		return event->terms;
	/* A number keeps its spelling, because a ported driver's files must not change. */
	if (event->as_written && armpmu_terms_give(core, event->as_written, event->code))
		return event->as_written;

	armpmu_for_each_field(field, core) {
		u64 reach = armpmu_field_reach(field);

		/* Of two names for the same bits, the first will do. */
		if (!terms || field->role != ARMPMU_TO_CODE || !(reach & ~given))
			continue;
		terms = devm_kasprintf(core->pmu.dev, GFP_KERNEL, "%s%s%s=0x%llx", terms,
				       given ? "," : "", field->name,
				       (event->code & reach) >> field->shift);
		given |= reach;
	}
	return terms;
}

/* perf reads a scale with strtod(), and takes no notice of where that stops. */
static bool armpmu_is_decimal(const char *text)
{
	size_t digits = strspn(text, ARMPMU_DIGITS);

	text += digits;
	if (*text == '.') {
		digits += strspn(++text, ARMPMU_DIGITS);
		text += strspn(text, ARMPMU_DIGITS);
	}
	if (digits && (*text == 'e' || *text == 'E')) {
		text += 1 + (text[1] == '-' || text[1] == '+');
		digits = strspn(text, ARMPMU_DIGITS);
		text += digits;
	}
	return digits && !*skip_spaces(text);
}

/* The text of the event's scale, which it must have, or NULL without memory. */
const char *armpmu_scale_of(struct armpmu_core *core, const struct armpmu_event *event)
{
	if (armpmu_is_decimal(event->scale))
		return event->scale;
	return devm_kasprintf(core->pmu.dev, GFP_KERNEL, "%ue-6", event->bytes);
}

/* The first of this name that the instance has, or else one that it lacks. */
static const struct armpmu_event *armpmu_find_event(struct armpmu_core *core, const char *name)
{
	const struct armpmu_event *found = NULL;

	armpmu_for_each_event(event, &core->pmu.desc)
		if (!strcmp(event->name, name) && !(found && armpmu_has_event(core, found->code)))
			found = event;
	return found;
}

static bool armpmu_is_line(const char *text)
{
	return text && *text && !strchr(text, '\n');
}

static const char *armpmu_event_fault(struct armpmu_core *core, const struct armpmu_event *event)
{
	u64 words[ARMPMU_CONFIG_WORDS] = {};

	if (!armpmu_is_term_name(event->name))
		return "is no name that perf can parse";
	if (armpmu_find_field(core, event->name) || armpmu_find_event(core, event->name) != event)
		return "is the name of a field or of an earlier event";
	if (event->code & ~armpmu_code_bits(core))
		return "has a code that does not fit the fields";
	if (event->terms && !armpmu_parse_terms(core, event->terms, words))
		return "has terms that are not fields with numbers that fit";
	if (event->scale && !event->bytes && !armpmu_is_decimal(event->scale))
		return "has a scale that is not a decimal number";
	if (event->help && !armpmu_is_line(event->help))
		return "has help that is not one line";
	return NULL;
}

int armpmu_check_events(struct armpmu_core *core)
{
	const struct armpmu_desc *desc = &core->pmu.desc;

	if (!desc->events[0] && !(desc->flags & ARMPMU_RAW_CODES))
		return armpmu_bad_desc(core,
				       "events: there are none, and flags lacks ARMPMU_RAW_CODES\n");

	armpmu_for_each_event(event, desc) {
		const char *fault;

		if (!armpmu_has_event(core, event->code))
			continue;
		fault = armpmu_event_fault(core, event);
		if (fault)
			return armpmu_bad_desc(core, "events: \"%s\" %s\n", event->name, fault);
		if (strpbrk(event->name, ARMPMU_LOWER) && strpbrk(event->name, ARMPMU_UPPER))
			dev_warn(core->pmu.dev, "events: perf may not find \"%s\", whose case is mixed\n",
				 event->name);
	}
	return 0;
}

/* Return -EINVAL if the sum is malformed, or -ENOENT if the instance lacks one of its events. */
static int armpmu_check_sum(struct armpmu_core *core, const char *sum)
{
	u64 words[ARMPMU_CONFIG_WORDS] = {};
	int ret = 0;

	for (;; sum += strlen(" + ")) {
		char text[ARMPMU_MAX_TERM] = {}, *terms = text;
		size_t length = strcspn(sum, " ");
		const struct armpmu_event *event;

		if (length >= sizeof(text))
			return -EINVAL;
		memcpy(text, sum, length);
		event = armpmu_find_event(core, strsep(&terms, ","));
		if (!event || (terms && !armpmu_parse_terms(core, terms, words)))
			return -EINVAL;
		if (!armpmu_has_event(core, event->code))
			ret = -ENOENT;

		sum += length;
		if (!strstarts(sum, " + ") && !strstarts(sum, " - "))
			return *sum ? -EINVAL : ret;
	}
}

bool armpmu_has_metric(struct armpmu_core *core, const struct armpmu_metric *metric)
{
	return !armpmu_check_sum(core, metric->sum) &&
	       !(metric->whole && armpmu_check_sum(core, metric->whole));
}

static const char *armpmu_metric_fault(struct armpmu_core *core, const struct armpmu_metric *metric)
{
	if (!*metric->name || metric->name[strspn(metric->name, ARMPMU_LOWER ARMPMU_DIGITS "_")])
		return "is no name of lower-case letters, digits and underscores";
	armpmu_for_each_metric(other, &core->pmu.desc)
		if (other < metric && !strcmp(other->name, metric->name))
			return "stands twice";
	if (!metric->whole == !metric->bytes)
		return "needs either whole or bytes";
	if (!metric->sum || armpmu_check_sum(core, metric->sum) == -EINVAL ||
	    (metric->whole && armpmu_check_sum(core, metric->whole) == -EINVAL))
		return "is no sum of named events";
	return armpmu_is_line(metric->help) ? NULL : "needs one line of help";
}

int armpmu_check_metrics(struct armpmu_core *core)
{
	armpmu_for_each_metric(metric, &core->pmu.desc) {
		const char *fault = armpmu_metric_fault(core, metric);

		if (fault)
			return armpmu_bad_desc(core, "metrics: \"%s\" %s\n", metric->name, fault);
	}
	return 0;
}
