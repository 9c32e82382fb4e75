// SPDX-License-Identifier: GPL-2.0
/* Check a new event, and decode it for the hardware. */

#include <linux/export.h>
#include <linux/slab.h>

#include "compat.h"
#include "internal.h"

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

	armpmu_for_each_bank(bank, desc) {
		if (!bank->fixed)
			programmable |= BIT(bank - desc->banks);
		else if (code - bank->code < bank->count)
			fixed |= BIT(bank - desc->banks);
	}
	return fixed ?: programmable;
}

static int armpmu_system_accept(struct perf_event *event)
{
	struct arm_pmu *pmu = to_arm_pmu(event->pmu);

	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || has_branch_stack(event))
		return armpmu_refuse(pmu, -EOPNOTSUPP, "a system PMU cannot sample");
	if (event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK))
		return armpmu_refuse(pmu, -EINVAL, "a system PMU cannot follow a task");
	if (event_has_any_exclude_flag(event))
		return armpmu_refuse(pmu, -EINVAL, "a system PMU cannot exclude anything");
	return 0;
}

static int armpmu_configure(struct perf_event *event, u64 generic_code)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	struct armpmu_state *state = armpmu_state(event);
	struct armpmu_config *config = &state->config;
	struct arm_pmu *pmu = &core->pmu;
	int ret;

	ret = armpmu_decode(pmu, &event->attr, config);
	if (ret)
		return ret;
	if (generic_code)
		config->code = generic_code;
	if (!armpmu_knows_code(core, config->code))
		return armpmu_refuse(pmu, -EINVAL, "the code %#llx is unknown", config->code);

	ret = core->ops.map ? core->ops.map(pmu, &event->attr, config) : 0;
	if (ret)
		return ret;
	if (config->user_width && !(event->attach_state & PERF_ATTACH_TASK))
		return armpmu_refuse(pmu, -EINVAL, "only a task can read its counter directly");
	if (!config->banks)
		config->banks = armpmu_default_banks(&pmu->desc, config->code);

	state->hint = -1;
	state->samples = is_sampling_event(event);
	state->unusual = config->paired || config->uses_shared || config->filter2 ||
			 config->user_width;
	if (armpmu_is_cpu(core))
		armpmu_cpu_exclude(event);

	return armpmu_check_group(event);
}

static void armpmu_event_destroy(struct perf_event *event)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);

	if (!armpmu_is_cpu(core))
		armpmu_disown(event);
	if (armpmu_state(event)->config.paired)
		atomic_dec(&core->nr_pairs);
	/* If it was its task's last, perf will not call the PMU at the next task switch. */
	if (IS_ENABLED(CONFIG_ARMPMU_CPU) && armpmu_state(event)->config.user_width)
		armpmu_revoke_user_access();
	kfree(event->pmu_private);
}

int armpmu_event_init(struct perf_event *event)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	struct armpmu_state *state;
	u64 generic_code = 0;
	int ret;

	ret = armpmu_is_cpu(core) ? armpmu_cpu_accept(event, &generic_code) :
				    armpmu_system_accept(event);
	if (ret)
		return ret;

	state = kzalloc_obj(*state);
	if (!state)
		return -ENOMEM;
	event->pmu_private = state;

	ret = armpmu_configure(event, generic_code);
	if (ret) {
		event->pmu_private = NULL;
		kfree(state);
		return ret;
	}

	if (!armpmu_is_cpu(core))
		armpmu_adopt(event);
	if (state->config.paired)
		atomic_inc(&core->nr_pairs);
	if (state->config.user_width)
		event->hw.flags |= PERF_EVENT_FLAG_USER_READ_CNT;
	event->destroy = armpmu_event_destroy;
	return 0;
}
