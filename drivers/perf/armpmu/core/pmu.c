// SPDX-License-Identifier: GPL-2.0
/* The life of a PMU: its name, its place in perf, suspend and shutdown. */

#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/device.h>
#include <linux/mutex.h>
#include <linux/reboot.h>

#include "core.h"
#include "perf.h"

static LIST_HEAD(armpmu_list);
static DEFINE_MUTEX(armpmu_list_mutex);
static struct dentry *armpmu_debugfs;

/* The defaults do nothing, because perf has the PMU disabled around every group that it adds. */
static void armpmu_start_txn(struct pmu *pmu, unsigned int flags)
{
}

static int armpmu_commit_txn(struct pmu *pmu)
{
	return 0;
}

static void armpmu_cancel_txn(struct pmu *pmu)
{
}

void armpmu_init_core(struct armpmu_core *core, struct device *dev, const struct armpmu_desc *desc,
		      const struct armpmu_scope *scope)
{
	armpmu_set_parent(&core->pmu.pmu, dev);
	core->pmu.pmu.start_txn = armpmu_start_txn;
	core->pmu.pmu.commit_txn = armpmu_commit_txn;
	core->pmu.pmu.cancel_txn = armpmu_cancel_txn;
	core->pmu.dev = dev;
	core->pmu.desc = *desc;
	core->scope = scope;
	if (desc->ops)
		core->ops = *desc->ops;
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

/* The PMU can report trouble from here on. */
int armpmu_claim_name(struct armpmu_core *core)
{
	struct armpmu_desc *desc = &core->pmu.desc;
	size_t size = strlen(desc->name) + sizeof("_4294967295");
	char *name = devm_kzalloc(core->pmu.dev, size, GFP_KERNEL);
	unsigned int number = 0;

	if (!name || armpmu_init_reports(core))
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

/* A driver with runtime PM may turn its block off from the first phase of a suspend. */
static int armpmu_set_asleep(struct device *dev, bool first_phase, bool asleep)
{
	struct armpmu_core *core = dev_get_drvdata(dev);

	if (first_phase == !!(core->pmu.desc.flags & ARMPMU_RUNTIME_PM))
		core->scope->set_down(core, ARMPMU_DOWN_ASLEEP, asleep);
	return 0;
}

static int armpmu_sleep(struct device *dev)
{
	return armpmu_set_asleep(dev, true, true);
}

static int armpmu_wake(struct device *dev)
{
	return armpmu_set_asleep(dev, true, false);
}

static int armpmu_sleep_noirq(struct device *dev)
{
	return armpmu_set_asleep(dev, false, true);
}

static int armpmu_wake_noirq(struct device *dev)
{
	return armpmu_set_asleep(dev, false, false);
}

static const struct dev_pm_ops armpmu_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(armpmu_sleep, armpmu_wake)
	NOIRQ_SYSTEM_SLEEP_PM_OPS(armpmu_sleep_noirq, armpmu_wake_noirq)
};

/*
 * Each PMU has a device of this class below the backend's. It sleeps before its
 * parent's power domain goes off, and wakes after that is back. Unlike syscore
 * callbacks, it also hears of suspend-to-idle, in which no timer runs.
 */
static const struct class armpmu_class = {
	.name = "armpmu",
	.pm = pm_sleep_ptr(&armpmu_pm_ops),
};

static void armpmu_remove_pm_dev(void *pm_dev)
{
	device_unregister(pm_dev);
}

/* This is also called for kexec: the next kernel must not inherit a raised interrupt. */
static int armpmu_reboot_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct armpmu_core *core = container_of(block, struct armpmu_core, reboot);

	core->scope->set_down(core, ARMPMU_DOWN_FOR_GOOD, true);
	return NOTIFY_DONE;
}

static int armpmu_follow_machine(struct armpmu_core *core)
{
	struct device *dev = core->pmu.dev, *pm_dev;
	int ret;

	pm_dev = device_create(&armpmu_class, dev, 0, core, "%s", core->pmu.pmu.name);
	if (IS_ERR(pm_dev))
		return PTR_ERR(pm_dev);
	ret = devm_add_action_or_reset(dev, armpmu_remove_pm_dev, pm_dev);
	if (ret)
		return ret;

	core->reboot.notifier_call = armpmu_reboot_notify;
	return devm_register_reboot_notifier(dev, &core->reboot);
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
 * PMU after that one has closed. perf pins no module for it and offers no way to
 * wait for it, and before 6.16 perf_pmu_unregister() frees the context under it.
 * So poll perf's reference count. A timeout could only end in a use after free.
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

static void armpmu_unregister(void *data)
{
	struct armpmu_core *core = data;

	armpmu_wait_for_members(&core->pmu);
	debugfs_remove(core->debugfs);
	perf_pmu_unregister(&core->pmu.pmu);
}

/* This is the last step that can fail, because events may be opened from here on. */
int armpmu_publish(struct armpmu_core *core)
{
	struct arm_pmu *pmu = &core->pmu;
	int ret;

	ret = armpmu_init_sysfs(core);
	if (ret)
		return ret;

	ret = armpmu_follow_machine(core);
	if (ret)
		return ret;

	ret = perf_pmu_register(&pmu->pmu, pmu->pmu.name, -1);
	if (ret)
		return dev_err_probe(pmu->dev, ret, "perf refused the PMU %s\n", pmu->pmu.name);

	if (armpmu_debugfs)
		armpmu_debugfs_add(core, armpmu_debugfs);
	ret = devm_add_action_or_reset(pmu->dev, armpmu_unregister, core);
	if (ret)
		return ret;

	dev_info(pmu->dev, "%s: %u counters, %s\n", pmu->pmu.name,
		 bitmap_weight(pmu->cntr_mask, ARMPMU_MAX_COUNTERS),
		 pmu->has_irq ? "with an overflow interrupt" : "polled");
	return 0;
}

/* This may be called more than once, and before debugfs has started. */
int armpmu_core_init(void)
{
	struct armpmu_core *core;

	guard(mutex)(&armpmu_list_mutex);
	if (!armpmu_debugfs && debugfs_initialized()) {
		armpmu_debugfs = debugfs_create_dir("armpmu", NULL);
		list_for_each_entry(core, &armpmu_list, entry)
			armpmu_debugfs_add(core, armpmu_debugfs);
	}
	return class_is_registered(&armpmu_class) ? 0 : class_register(&armpmu_class);
}

void armpmu_core_exit(void)
{
	debugfs_remove(armpmu_debugfs);
	class_unregister(&armpmu_class);
}
