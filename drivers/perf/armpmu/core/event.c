// SPDX-License-Identifier: GPL-2.0
/* Decode an event for the hardware. */

#include "core.h"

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

	ret = armpmu_decode(core, attr, config);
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
