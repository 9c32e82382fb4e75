// SPDX-License-Identifier: GPL-2.0
/* Find a counter for an event that cannot simply return to the one that it left. */

#include "counter.h"

static void armpmu_move(struct armpmu_cpu *cpu, struct armpmu_slot *from, struct armpmu_slot *to)
{
	bool counting = from->state == ARMPMU_COUNTING;
	struct perf_event *event = from->event;
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);

	if (counting)
		armpmu_cpu_stop_counter(cpu, own);
	armpmu_vacate(from);
	armpmu_reserve(to, event);
	cpu->cached &= ~to->bits;
	own->slot = to;
	if (counting)
		armpmu_cpu_start_counter(cpu, own);
	armpmu_update_userpage(event);
}

/*
 * Events keep to the counters that they had, which can leave two free counters
 * but no free pair. Moving one event mends that, so what fits on fresh counters
 * fits whatever ran before.
 */
static void armpmu_free_a_pair(struct armpmu_cpu *cpu, const struct armpmu_config *config)
{
	struct armpmu_slot *neighbour = NULL;

	armpmu_for_each_slot(slot, cpu) {
		unsigned int index = slot->counter.index;

		if (cpu->taken[index] || slot->bank->fixed ||
		    !(config->banks & BIT(slot->bank - cpu->banks)))
			continue;
		if (neighbour && neighbour->bank == slot->bank) {
			armpmu_move(cpu, neighbour, slot);
			return;
		}
		if ((index ^ 1) - slot->bank->first < slot->bank->count && cpu->taken[index ^ 1])
			neighbour = &cpu->slots[index ^ 1];
	}
}

/*
 * @first is the first counter of its bank that fits. Prefer one that is programmed
 * for the event already, and then one that is not programmed for another.
 */
static int armpmu_best_of_bank(struct armpmu_cpu *cpu, const struct armpmu_config *config,
			       int first)
{
	const struct armpmu_bank *bank = cpu->slots[first].bank;
	int best = first;

	for (int i = first; i < bank->first + bank->count; i++) {
		if (!armpmu_fits(cpu->core, bank, cpu->taken, config, i))
			continue;
		if (armpmu_is_cached(cpu, &cpu->slots[i], config))
			return i;
		if ((cpu->cached & cpu->slots[best].bits) && !(cpu->cached & cpu->slots[i].bits))
			best = i;
	}
	return best;
}

static bool armpmu_is_first_bank(struct armpmu_cpu *cpu, const struct armpmu_config *config,
				 const struct armpmu_bank *chosen)
{
	armpmu_for_each_bank(bank, cpu->banks)
		if (config->banks & BIT(bank - cpu->banks))
			return bank == chosen;
	return false;
}

/* Give the event a counter, or return false. */
bool armpmu_cpu_place(struct armpmu_cpu *cpu, struct perf_event *event)
{
	struct armpmu_cpu_event *own = armpmu_cpu_event(event);
	const struct armpmu_config *config = &own->config;
	struct armpmu_core *core = cpu->core;
	/* With rules of the backend's own, the counters of a bank are not interchangeable. */
	bool any_will_do = !core->ops.place;
	struct armpmu_slot *slot;
	bool cached;
	int index;

	index = armpmu_place(core, cpu->banks, cpu->taken, config);
	if (index < 0 && config->paired && any_will_do) {
		armpmu_free_a_pair(cpu, config);
		index = armpmu_place(core, cpu->banks, cpu->taken, config);
	}

	/* Either may come of an unbalanced perf_pmu_disable(), which the irq_work detects. */
	if (armpmu_cache_expired(cpu) || (index < 0 && event->group_leader->attr.pinned))
		irq_work_queue(&cpu->work);
	if (index < 0)
		return false;
	slot = &cpu->slots[any_will_do ? armpmu_best_of_bank(cpu, config, index) : index];

	/* An event's first add always programs the counter. */
	cached = own->slot && own->cacheable && armpmu_is_cached(cpu, slot, config);
	armpmu_reserve(slot, event);
	if (!cached)
		cpu->cached &= ~slot->bits;
	own->slot = slot;

	/* An event that had to make do with a later bank tries for its first one each time. */
	if (own->cacheable && any_will_do && armpmu_is_first_bank(cpu, config, slot->bank))
		own->last_cpu = cpu;
	else
		own->last_cpu = NULL;
	return true;
}
