/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which counter an event gets. Scheduling and group checks share the one
 * allocator. For both, taken[n] is the event on counter n, or NULL.
 */
#ifndef _ARMPMU_PLACE_H
#define _ARMPMU_PLACE_H

#include "core.h"

void armpmu_init_slots(struct armpmu_slot *slots, const struct armpmu_config **taken,
		       const struct armpmu_bank *banks);
int armpmu_check_group(struct perf_event *event, const struct armpmu_bank *banks);
bool armpmu_rules_allow(struct armpmu_core *core, const struct armpmu_bank *bank,
			const struct armpmu_config **taken, const struct armpmu_config *config,
			unsigned int index);
void armpmu_resize(struct armpmu_slot *slot);
void armpmu_restore_size(struct armpmu_slot *slot);

/* Whether the event takes a pair, or only the bits that user space is to see. */
static inline bool armpmu_resizes(const struct armpmu_config *config)
{
	return config->paired | config->user_width;
}

static __always_inline bool armpmu_fits(struct armpmu_core *core, const struct armpmu_bank *bank,
					const struct armpmu_config **taken,
					const struct armpmu_config *config, unsigned int index)
{
	if (taken[index])
		return false;
	if (unlikely(armpmu_resizes(config) || config->uses_shared || bank->fixed))
		return armpmu_rules_allow(core, bank, taken, config, index);
	return !core->ops.place || core->ops.place(&core->pmu, config, index, taken);
}

/* Return the first counter that fits, or -EAGAIN. */
static __always_inline int armpmu_place(struct armpmu_core *core, const struct armpmu_bank *banks,
					const struct armpmu_config **taken,
					const struct armpmu_config *config)
{
	for (unsigned long allowed = config->banks; allowed; allowed &= allowed - 1) {
		const struct armpmu_bank *bank = &banks[__ffs(allowed)];

		for (unsigned int i = bank->first; i < bank->first + bank->count; i++)
			if (armpmu_fits(core, bank, taken, config, i))
				return i;
	}
	return -EAGAIN;
}

/* Give an event the counter that armpmu_place() found for it. */
static inline void armpmu_reserve(struct armpmu_slot *slot, struct perf_event *event)
{
	const struct armpmu_config *config = armpmu_config_of(event);

	armpmu_set_state(slot, ARMPMU_RESERVED);
	slot->counter.config = *config;
	slot->event = event;
	event->hw.idx = slot->counter.index;
	*slot->taken = config;
	if (unlikely(armpmu_resizes(config)))
		armpmu_resize(slot);
}

/* Take a counter that is not counting away from its event. */
static inline void armpmu_vacate(struct armpmu_slot *slot)
{
	armpmu_set_state(slot, ARMPMU_FREE);
	if (unlikely(armpmu_resizes(&slot->counter.config)))
		armpmu_restore_size(slot);
	slot->event = NULL;
	*slot->taken = NULL;
}

#endif /* _ARMPMU_PLACE_H */
