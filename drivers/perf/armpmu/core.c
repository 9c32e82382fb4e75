// SPDX-License-Identifier: GPL-2.0
/* The life of a PMU, as far as both scopes share it. */

#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "compat.h"
#include "internal.h"

/* Syscore callbacks walk it without the mutex: nothing else runs then. */
LIST_HEAD(armpmu_list);
static DEFINE_MUTEX(armpmu_list_mutex);

struct armpmu_core *armpmu_create(struct device *dev, const struct armpmu_desc *desc)
{
	struct armpmu_core *core = devm_kzalloc(dev, sizeof(*core), GFP_KERNEL);

	if (!core)
		return NULL;
	core->units = devm_alloc_percpu(dev, struct armpmu_unit *);
	if (!core->units)
		return NULL;

	core->pmu.dev = dev;
	core->pmu.desc = *desc;
	if (desc->ops)
		core->ops = *desc->ops;

	core->pmu.pmu.parent = dev;
	return core;
}

static void armpmu_free_unit(void *data)
{
	struct armpmu_unit *unit = data;

	hrtimer_cancel(&unit->timer);
	irq_work_sync(&unit->work);
	kfree(unit);
}

/* The unit starts out down, until a CPU takes it. */
struct armpmu_unit *armpmu_create_unit(struct armpmu_core *core, int node)
{
	size_t size = struct_size_t(struct armpmu_unit, slots, core->nr_slots);
	struct armpmu_unit *unit;

	unit = kzalloc_node(size + core->nr_slots * sizeof(*unit->taken), GFP_KERNEL, node);
	if (!unit)
		return NULL;

	unit->core = core;
	unit->taken = (void *)unit + size;
	unit->down = ARMPMU_DOWN_OFFLINE;
	unit->holds = 1;
	raw_spin_lock_init(&unit->lock);
	armpmu_init_overflow(unit);

	armpmu_for_each_bank(bank, &core->pmu.desc) {
		for (unsigned int i = bank->first; i < bank->first + bank->count; i++) {
			unit->slots[i] = (struct armpmu_slot) {
				.counter = { .index = i, .width = bank->width,
					     .fixed = bank->fixed },
				.unit = unit,
				.bank = bank,
				.drifts = bank->pacer || !(core->ops.stop || core->ops.commit),
				.pacer = bank->pacer,
			};
		}
	}

	return devm_add_action_or_reset(core->pmu.dev, armpmu_free_unit, unit) ? NULL : unit;
}

static bool armpmu_name_taken(const char *name)
{
	struct armpmu_core *other;

	list_for_each_entry(other, &armpmu_list, entry)
		if (!strcmp(other->pmu.pmu.name, name))
			return true;
	return false;
}

static void armpmu_drop_name(void *data)
{
	struct armpmu_core *core = data;

	guard(mutex)(&armpmu_list_mutex);
	list_del(&core->entry);
}

int armpmu_claim_name(struct armpmu_core *core)
{
	struct armpmu_desc *desc = &core->pmu.desc;
	size_t size = strlen(desc->name) + sizeof("_4294967295");
	char *name = devm_kzalloc(core->pmu.dev, size, GFP_KERNEL);
	unsigned int number = 0;

	if (!name)
		return -ENOMEM;

	mutex_lock(&armpmu_list_mutex);
	do {
		if (desc->flags & ARMPMU_NUMBERED)
			snprintf(name, size, "%s%u", desc->name, number);
		else if (number)
			snprintf(name, size, "%s_%u", desc->name, number);
		else
			strscpy(name, desc->name, size);
		number++;
	} while (armpmu_name_taken(name));
	core->pmu.pmu.name = name;
	list_add_tail(&core->entry, &armpmu_list);
	mutex_unlock(&armpmu_list_mutex);

	/* An alias must stand for one PMU. */
	if (number > 1)
		desc->alias = NULL;

	return devm_add_action_or_reset(core->pmu.dev, armpmu_drop_name, core);
}

static bool armpmu_in_use(struct pmu *pmu)
{
	bool in_use = false;
	int cpu;

	/* An event that is moving between CPUs is on neither. */
	cpus_read_lock();
	for_each_possible_cpu(cpu)
		in_use |= armpmu_context_in_use(pmu, cpu);
	cpus_read_unlock();
	return in_use;
}

/*
 * A software event that has been in a group with one of ours goes on using the
 * PMU after that one has closed, and perf pins no module for it.
 */
static void armpmu_wait_for_members(struct arm_pmu *pmu)
{
	if (!armpmu_in_use(&pmu->pmu))
		return;

	dev_notice(pmu->dev, "%s: waiting for the software events of its groups to close\n",
		   pmu->pmu.name);
	while (armpmu_in_use(&pmu->pmu))
		schedule_timeout_idle(HZ / 10);
}

static void armpmu_withdraw(void *data)
{
	struct armpmu_core *core = data;

	armpmu_wait_for_members(&core->pmu);
	debugfs_remove(core->debugfs);
	perf_pmu_unregister(&core->pmu.pmu);
}

/* The last step that can fail: events may be opened from here on. */
int armpmu_publish(struct armpmu_core *core)
{
	struct arm_pmu *pmu = &core->pmu;
	int ret;

	ret = armpmu_init_sysfs(core);
	if (ret)
		return ret;

	armpmu_init_dispatch(core);
	ret = armpmu_is_cpu(core) ? 0 : armpmu_init_direct(core);
	if (ret)
		return ret;

	ret = perf_pmu_register(&pmu->pmu, pmu->pmu.name, -1);
	if (ret)
		return dev_err_probe(pmu->dev, ret, "perf refused the PMU %s\n", pmu->pmu.name);

	armpmu_debugfs_add(core);
	ret = devm_add_action_or_reset(pmu->dev, armpmu_withdraw, core);
	if (ret)
		return ret;

	dev_info(pmu->dev, "%s: %u counters, %s\n", pmu->pmu.name,
		 bitmap_weight(pmu->cntr_mask, ARMPMU_MAX_COUNTERS),
		 pmu->has_irq ? "with an overflow interrupt" : "polled");
	return 0;
}

static int __init armpmu_init(void)
{
	int ret;

	if (IS_ENABLED(CONFIG_ARMPMU_CPU)) {
		ret = armpmu_cpu_init();
		if (ret)
			return ret;
	}

	ret = armpmu_system_init();
	if (ret)
		return ret;

	armpmu_debugfs_init();
	return 0;
}
subsys_initcall(armpmu_init);

static void __exit armpmu_exit(void)
{
	armpmu_debugfs_exit();
	armpmu_system_exit();
}
module_exit(armpmu_exit);

MODULE_DESCRIPTION("One core for Arm CPU, cache and bus PMUs");
MODULE_LICENSE("GPL");
