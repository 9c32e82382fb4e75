// SPDX-License-Identifier: GPL-2.0
/* Decode an event for the hardware. */

#include <linux/export.h>

#include "../compat.h"
#include "core.h"

static u64 armpmu_config_word(const struct perf_event_attr *attr, unsigned int word)
{
	const u64 words[ARMPMU_CONFIG_WORDS] = {
		attr->config, attr->config1, attr->config2, attr->config3
	};

	return words[word];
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
	return (armpmu_config_word(attr, field->word) & GENMASK_ULL(field->high, field->low)) >>
	       field->low;
}
EXPORT_SYMBOL_GPL(armpmu_field_get);

static int armpmu_decode(struct arm_pmu *pmu, const struct perf_event_attr *attr,
			 struct armpmu_config *config)
{
	u64 known[ARMPMU_CONFIG_WORDS];

	memcpy(known, pmu->desc.ignored, sizeof(known));
	armpmu_for_each_field(field, &pmu->desc) {
		u64 value = armpmu_field_get(field, attr) << field->shift;

		known[field->word] |= GENMASK_ULL(field->high, field->low);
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

	for (unsigned int word = 0; word < ARMPMU_CONFIG_WORDS; word++) {
		u64 stray = armpmu_config_word(attr, word) & ~known[word];

		if (stray)
			return armpmu_refuse(pmu, -EINVAL,
					     "no field has bits %#llx of config word %u",
					     stray, word);
	}
	/* No field can be there, and a driver that ignores all of config3 is older than config4. */
	if (armpmu_config4(attr) && pmu->desc.ignored[ARMPMU_CONFIG_WORDS - 1] != U64_MAX)
		return armpmu_refuse(pmu, -EINVAL, "no field is in config4");
	return 0;
}

static bool armpmu_knows_code(struct armpmu_core *core, u64 code)
{
	if (core->pmu.desc.flags & ARMPMU_RAW_CODES)
		return true;

	armpmu_for_each_event(event, &core->pmu.desc)
		if (event->code == code)
			return armpmu_has_event(core, code);
	return false;
}

static u8 armpmu_default_banks(const struct armpmu_desc *desc, u64 code)
{
	u8 fixed = 0, programmable = 0;

	armpmu_for_each_bank(bank, desc->banks) {
		if (!bank->fixed)
			programmable |= BIT(bank - desc->banks);
		else if (code - bank->code < bank->count)
			fixed |= BIT(bank - desc->banks);
	}
	return fixed ?: programmable;
}

/* Fill in a zeroed @config. Unless @code is zero, it takes the place of the one in @attr. */
int armpmu_configure(struct armpmu_core *core, const struct perf_event_attr *attr, u64 code,
		     struct armpmu_config *config)
{
	struct arm_pmu *pmu = &core->pmu;
	int ret;

	ret = armpmu_decode(pmu, attr, config);
	if (ret)
		return ret;
	if (code)
		config->code = code;
	if (!armpmu_knows_code(core, config->code))
		return armpmu_refuse(pmu, -EINVAL, "the code %#llx is unknown", config->code);

	ret = core->ops.map ? core->ops.map(pmu, attr, config) : 0;
	if (!config->banks)
		config->banks = armpmu_default_banks(&pmu->desc, config->code);
	config->banks &= GENMASK(ARMPMU_MAX_BANKS - 1, 0);
	return ret;
}
