// SPDX-License-Identifier: GPL-2.0
/* Let a backend read its ID registers, which may have to wait for a CPU that can reach them. */

#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "system.h"

/* The driver core tries a deferred probe again when a driver binds, but not when a CPU comes up. */
struct armpmu_waiter {
	struct device *dev;
	struct list_head entry;
};

static LIST_HEAD(armpmu_waiters);
static DEFINE_MUTEX(armpmu_waiters_mutex);

static void armpmu_release_waiters(bool probe)
{
	struct armpmu_waiter *waiter, *next;
	LIST_HEAD(waiters);

	scoped_guard(mutex, &armpmu_waiters_mutex)
		list_splice_init(&armpmu_waiters, &waiters);

	list_for_each_entry_safe(waiter, next, &waiters, entry) {
		/* A probe that must go on waiting puts its device back on the list. */
		if (probe && device_attach(waiter->dev) < 0)
			dev_dbg(waiter->dev, "still has no driver\n");
		put_device(waiter->dev);
		kfree(waiter);
	}
}

static void armpmu_probe_waiters(struct work_struct *work)
{
	armpmu_release_waiters(true);
}

static DECLARE_WORK(armpmu_waiters_work, armpmu_probe_waiters);

/* A probe takes CPU hotplug's lock, so it cannot run from this callback. */
int armpmu_wake_waiters(unsigned int cpu)
{
	guard(mutex)(&armpmu_waiters_mutex);
	if (!list_empty(&armpmu_waiters))
		schedule_work(&armpmu_waiters_work);
	return 0;
}

void armpmu_forget_waiters(void)
{
	cancel_work_sync(&armpmu_waiters_work);
	armpmu_release_waiters(false);
}

static int armpmu_wait_for_cpu(struct device *dev)
{
	struct armpmu_waiter *waiter;

	guard(mutex)(&armpmu_waiters_mutex);
	list_for_each_entry(waiter, &armpmu_waiters, entry)
		if (waiter->dev == dev)
			return -EPROBE_DEFER;

	waiter = kzalloc_obj(*waiter);
	if (!waiter)
		return -ENOMEM;
	waiter->dev = get_device(dev);
	list_add_tail(&waiter->entry, &armpmu_waiters);
	return -EPROBE_DEFER;
}

static int armpmu_identify_here(void *data)
{
	struct arm_pmu *pmu = data;

	return pmu->desc.identify(pmu);
}

int armpmu_system_identify(struct armpmu_system *sys)
{
	struct arm_pmu *pmu = &sys->core.pmu;
	unsigned int cpu;
	int ret;

	if (!pmu->desc.identify)
		return 0;

	cpus_read_lock();
	cpu = cpumask_first_and(pmu->desc.flags & ARMPMU_STRICT_CPUS ? pmu->desc.cpus :
				cpu_possible_mask, cpu_online_mask);
	if (cpu < nr_cpu_ids)
		ret = smp_call_on_cpu(cpu, armpmu_identify_here, pmu, false);
	else
		ret = dev_err_probe(pmu->dev, armpmu_wait_for_cpu(pmu->dev),
				    "none of its \"cpus\" is online\n");
	cpus_read_unlock();

	if (pmu->desc.ops)
		sys->core.ops = *pmu->desc.ops;
	return ret;
}
