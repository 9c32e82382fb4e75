// SPDX-License-Identifier: GPL-2.0
/* The fields of an event's configuration: where they are, and what a user has put in them. */

#include <linux/bitmap.h>
#include <linux/device.h>
#include <linux/export.h>
#include <linux/string.h>

#include "core.h"

const char * const armpmu_word_names[ARMPMU_CONFIG_WORDS] = {
	"config", "config1", "config2", "config3"
};

#define ARMPMU_WORDS_OF(attr) { (attr)->config, (attr)->config1, (attr)->config2, (attr)->config3 }

static struct armpmu_bits armpmu_parse_format(const char *format)
{
	const char *colon = strchr(format, ':');
	struct armpmu_bits bits = {};
	DECLARE_BITMAP(list, 64);

	/* bitmap_parselist() knows more forms than perf does. */
	if (!colon || colon[1 + strspn(colon + 1, "0123456789,-")] ||
	    colon[1] == ',' || strstr(colon, ",,") || format[strlen(format) - 1] == ',' ||
	    bitmap_parselist(colon + 1, list, 64))
		return bits;

	for (unsigned int word = 0; word < ARMPMU_CONFIG_WORDS; word++) {
		if (format + str_has_prefix(format, armpmu_word_names[word]) == colon &&
		    colon != format) {
			bits.word = word;
			bitmap_to_arr64(&bits.mask, list, 64);
		}
	}
	return bits;
}

/* The mask is empty if the field is malformed. */
struct armpmu_bits armpmu_field_bits(const struct armpmu_field *field)
{
	if (field->format)
		return armpmu_parse_format(field->format);
	if (field->word >= ARMPMU_CONFIG_WORDS || field->low > field->high || field->high > 63)
		return (struct armpmu_bits){};
	return (struct armpmu_bits){ field->word, GENMASK_ULL(field->high, field->low) };
}

unsigned int armpmu_field_width(const struct armpmu_field *field)
{
	return field->width ?: hweight64(armpmu_field_bits(field).mask);
}

/* The bits that the field can set in its member of struct armpmu_config. */
u64 armpmu_field_reach(const struct armpmu_field *field)
{
	return GENMASK_ULL(armpmu_field_width(field) - 1, 0) << field->shift;
}

/* As in perf, the lowest bit of the value is at the field's lowest bit, and so on upwards. */
static u64 armpmu_gather(const struct armpmu_field *field, const u64 *words)
{
	struct armpmu_bits bits = armpmu_field_bits(field);
	u64 value = 0;

	for (u64 bit = 1; words[bits.word] & bits.mask; bit <<= 1, bits.mask &= bits.mask - 1)
		if (words[bits.word] & BIT_ULL(__ffs64(bits.mask)))
			value |= bit;
	return value;
}

/**
 * armpmu_field_get() - The value that a user gave a field
 * @field: An entry of &armpmu_desc.fields.
 * @attr: The event.
 *
 * Return: The value, from bit 0.
 */
u64 armpmu_field_get(const struct armpmu_field *field, const struct perf_event_attr *attr)
{
	const u64 words[] = ARMPMU_WORDS_OF(attr);

	return armpmu_gather(field, words);
}
EXPORT_SYMBOL_GPL(armpmu_field_get);

/* Fill in a zeroed @config. */
int armpmu_decode(struct armpmu_core *core, const struct perf_event_attr *attr,
		  struct armpmu_config *config)
{
	const u64 words[] = ARMPMU_WORDS_OF(attr);
	struct arm_pmu *pmu = &core->pmu;
	u64 known[ARMPMU_CONFIG_WORDS];

	/* No field can be there, and a driver that ignores all of config3 is older than config4. */
	if (attr->config4 && pmu->desc.ignored[ARMPMU_CONFIG_WORDS - 1] != U64_MAX)
		return armpmu_refuse(pmu, -EINVAL, "no field is in config4");

	memcpy(known, pmu->desc.ignored, sizeof(known));
	armpmu_for_each_field(field, core) {
		struct armpmu_bits bits = armpmu_field_bits(field);
		u64 value = armpmu_gather(field, words);

		if (field->width && fls64(value) > field->width)
			return armpmu_refuse(pmu, -EINVAL, "%s has only %u bits in the hardware",
					     field->name, field->width);
		known[bits.word] |= bits.mask;
		value <<= field->shift;
		switch (field->role) {
		case ARMPMU_TO_CODE:
			config->code |= value;
			break;
		case ARMPMU_TO_FILTER:
			config->filter |= value;
			break;
		case ARMPMU_TO_FILTER2:
			config->filter2 |= value;
			break;
		case ARMPMU_TO_SHARED:
			config->shared |= value;
			config->uses_shared = true;
			break;
		case ARMPMU_TO_MAP:
			break;
		}
	}

	for (unsigned int word = 0; word < ARMPMU_CONFIG_WORDS; word++)
		if (words[word] & ~known[word])
			return armpmu_refuse(pmu, -EINVAL,
					     "no field has bits %#llx of config word %u",
					     words[word] & ~known[word], word);
	return 0;
}

const struct armpmu_field *armpmu_find_field(struct armpmu_core *core, const char *name)
{
	armpmu_for_each_field(field, core)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}

/* The bits of an event's code that users can set. */
u64 armpmu_code_bits(struct armpmu_core *core)
{
	u64 bits = 0;

	armpmu_for_each_field(field, core)
		if (field->role == ARMPMU_TO_CODE)
			bits |= armpmu_field_reach(field);
	return bits;
}

int armpmu_check_fields(struct armpmu_core *core)
{
	armpmu_for_each_field(field, core) {
		unsigned int size = hweight64(armpmu_field_bits(field).mask);

		if (!armpmu_is_name(field->name) || armpmu_find_field(core, field->name) != field)
			return armpmu_bad_desc(core,
					       "fields: \"%s\" is no name for perf, or stands twice\n",
					       field->name);
		if (!size || field->width > size || field->shift + armpmu_field_width(field) > 64)
			return armpmu_bad_desc(core,
					       "fields: the bits of \"%s\" are malformed or out of range\n",
					       field->name);
	}
	if (!armpmu_code_bits(core))
		return armpmu_bad_desc(core, "fields: none gives the event code\n");
	return 0;
}
