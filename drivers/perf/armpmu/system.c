// SPDX-License-Identifier: GPL-2.0
/* The system scope: one set of counters, owned by one CPU at a time. */

#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/export.h>
#include <linux/irq.h>
#include <linux/property.h>
#include <linux/reboot.h>
#include <linux/syscore_ops.h>
#include <linux/topology.h>

#include "compat.h"
#include "counter.h"

static enum cpuhp_state armpmu_hotplug_state;

static void armpmu_power(struct armpmu_core *core, enum armpmu_down reason, bool up)
{
	guard(raw_spinlock_irqsave)(&core->unit->lock);
	if (up)
		armpmu_unit_up(core->unit, reason);
	else
		armpmu_unit_down(core->unit, reason);
}

/**
 * armpmu_suspend() - Collect all counts, because the block is about to lose power
 * @pmu: A system PMU.
 *
 * Only for a power domain or clock that the backend controls: the core sees to
 * system suspend by itself. No op is called until armpmu_resume(). Events can
 * still be opened and read, and gain nothing. Calls do not nest.
 *
 * Context: Any but NMI. With %ARMPMU_STRICT_CPUS, on one of the PMU's CPUs.
 */
void armpmu_suspend(struct arm_pmu *pmu)
{
	WARN_ON_ONCE(pmu->desc.flags & ARMPMU_NEVER_SUSPENDS);
	armpmu_power(to_armpmu_core(&pmu->pmu), ARMPMU_DOWN_BACKEND, false);
}
EXPORT_SYMBOL_GPL(armpmu_suspend);

/**
 * armpmu_resume() - Reset the block, and carry on counting
 * @pmu: A system PMU.
 *
 * Context: As for armpmu_suspend().
 */
void armpmu_resume(struct arm_pmu *pmu)
{
	armpmu_power(to_armpmu_core(&pmu->pmu), ARMPMU_DOWN_BACKEND, true);
}
EXPORT_SYMBOL_GPL(armpmu_resume);

static void armpmu_power_all(bool up)
{
	struct armpmu_core *core;

	list_for_each_entry(core, &armpmu_list, entry)
		if (core->unit)
			armpmu_power(core, ARMPMU_DOWN_SUSPEND, up);
}

static int armpmu_syscore_suspend(void *unused)
{
	armpmu_power_all(false);
	return 0;
}

static void armpmu_syscore_resume(void *unused)
{
	armpmu_power_all(true);
}

static const struct syscore_ops armpmu_syscore_ops = {
	.suspend = armpmu_syscore_suspend,
	.resume = armpmu_syscore_resume,
};

static struct syscore armpmu_syscore = { .ops = &armpmu_syscore_ops };

static int armpmu_cluster_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct armpmu_core *core = container_of(block, struct armpmu_core, idle);

	if (action == CPU_CLUSTER_PM_ENTER)
		armpmu_power(core, ARMPMU_DOWN_IDLE, false);
	else if (action == CPU_CLUSTER_PM_EXIT || action == CPU_CLUSTER_PM_ENTER_FAILED)
		armpmu_power(core, ARMPMU_DOWN_IDLE, true);
	return NOTIFY_OK;
}

static void armpmu_ignore_cluster(void *block)
{
	cpu_pm_unregister_notifier(block);
}

static int armpmu_follow_cluster(struct armpmu_core *core)
{
	if (!(core->pmu.desc.flags & ARMPMU_CLUSTER_POWERED))
		return 0;

	core->idle.notifier_call = armpmu_cluster_notify;
	return cpu_pm_register_notifier(&core->idle) ?:
	       devm_add_action_or_reset(core->pmu.dev, armpmu_ignore_cluster, &core->idle);
}

static void armpmu_on_owner(struct armpmu_core *core, smp_call_func_t function)
{
	cpus_read_lock();
	smp_call_function_single(core->owner, function, core, true);
	cpus_read_unlock();
}

static void armpmu_stop_here(void *core)
{
	armpmu_power(core, ARMPMU_DOWN_FOR_GOOD, false);
}

static void armpmu_stop_for_good(void *core)
{
	armpmu_on_owner(core, armpmu_stop_here);
}

/* Also kexec: the next kernel must not inherit a raised interrupt. */
static int armpmu_reboot_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	armpmu_stop_for_good(container_of(block, struct armpmu_core, reboot));
	return NOTIFY_DONE;
}

static bool armpmu_prefers(struct armpmu_core *core, unsigned int cpu)
{
	return cpumask_test_cpu(cpu, &core->pmu.supported_cpus);
}

static bool armpmu_reaches(struct armpmu_core *core, unsigned int cpu)
{
	return !(core->pmu.desc.flags & ARMPMU_STRICT_CPUS) || armpmu_prefers(core, cpu);
}

static void armpmu_steer_irqs(struct armpmu_core *core)
{
	/* Where a line cannot be steered, the unit's lock makes any CPU safe. */
	for (unsigned int i = 0; i < core->nr_irqs; i++)
		irq_set_affinity(core->irqs[i], cpumask_of(core->owner));
}

/* Give a new event to the owner. */
void armpmu_adopt(struct perf_event *event)
{
	struct armpmu_core *core = to_armpmu_core(event->pmu);
	struct armpmu_state *state = armpmu_state(event);

	guard(raw_spinlock_irqsave)(&core->unit->lock);
	/* An event opened during a move may have stayed on the old owner, and armed the timer. */
	if (list_empty(&core->events) && !core->unit->watched && !core->moving)
		core->unit->shortcuts = core->shortcuts;
	state->event = event;
	list_add(&state->entry, &core->events);
	event->cpu = READ_ONCE(core->owner);
}

void armpmu_disown(struct perf_event *event)
{
	guard(raw_spinlock_irqsave)(&to_armpmu_core(event->pmu)->unit->lock);
	list_del(&armpmu_state(event)->entry);
}

static void armpmu_give_up_here(void *data)
{
	struct armpmu_core *core = data;

	guard(raw_spinlock)(&core->unit->lock);
	core->moving = true;
	armpmu_leave_direct(core->unit);
}

static void armpmu_take_over_here(void *data)
{
	struct armpmu_core *core = data;

	guard(raw_spinlock)(&core->unit->lock);
	if (armpmu_reaches(core, smp_processor_id()))
		armpmu_unit_up(core->unit, ARMPMU_DOWN_OFFLINE);
	armpmu_rewatch(core->unit);
	core->moving = false;
}

/* perf's move forgets which events were disabled, and gives a driver no safe way to mend that. */
static void armpmu_warn_of_disabled(struct armpmu_core *core)
{
	struct armpmu_state *state;
	bool any = false;

	scoped_guard(raw_spinlock_irq, &core->unit->lock) {
		list_for_each_entry(state, &core->events, entry)
			any |= READ_ONCE(state->event->state) == PERF_EVENT_STATE_OFF;
	}
	if (any)
		dev_warn(core->pmu.dev,
			 "%s: disabled events will count, now that perf moves them to CPU %d\n",
			 core->pmu.pmu.name, core->owner);
}

/* While no CPU can reach the registers, the events wait on one that cannot. */
static void armpmu_hand_over(struct armpmu_core *core, unsigned int cpu)
{
	int previous = core->owner;

	if (previous >= 0)
		smp_call_function_single(previous, armpmu_give_up_here, core, true);
	if (!armpmu_reaches(core, cpu))
		armpmu_power(core, ARMPMU_DOWN_OFFLINE, false);

	WRITE_ONCE(core->owner, cpu);
	armpmu_steer_irqs(core);
	if (previous >= 0) {
		armpmu_warn_of_disabled(core);
		perf_pmu_migrate_context(&core->pmu.pmu, previous, cpu);
	}

	hrtimer_cancel(&core->unit->timer);
	smp_call_function_single(cpu, armpmu_take_over_here, core, true);
}

static int armpmu_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct armpmu_core *core = hlist_entry(node, struct armpmu_core, hotplug);

	if (core->owner < 0 || (armpmu_prefers(core, cpu) && !armpmu_prefers(core, core->owner)))
		armpmu_hand_over(core, cpu);
	return 0;
}

static int armpmu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct armpmu_core *core = hlist_entry(node, struct armpmu_core, hotplug);
	unsigned int heir;

	if (cpu != core->owner)
		return 0;

	heir = cpumask_any_and_but(&core->pmu.supported_cpus, cpu_online_mask, cpu);
	if (heir >= nr_cpu_ids)
		heir = cpumask_any_but(cpu_online_mask, cpu);
	if (heir < nr_cpu_ids)
		armpmu_hand_over(core, heir);
	return 0;
}

static void armpmu_ignore_hotplug(void *node)
{
	cpuhp_state_remove_instance_nocalls(armpmu_hotplug_state, node);
}

/* Adding the instance picks the owner, which resets the hardware. */
static int armpmu_follow_hotplug(struct armpmu_core *core)
{
	core->owner = -1;
	INIT_LIST_HEAD(&core->events);
	return cpuhp_state_add_instance(armpmu_hotplug_state, &core->hotplug) ?:
	       devm_add_action_or_reset(core->pmu.dev, armpmu_ignore_hotplug, &core->hotplug);
}

/* Lists the distinct lines in @core->irqs, and returns how many there are. */
static int armpmu_find_irqs(struct armpmu_core *core)
{
	const struct armpmu_desc *desc = &core->pmu.desc;
	struct device *dev = core->pmu.dev;
	int listed = desc->nr_irqs, found = 0;

	if (desc->flags & ARMPMU_NO_IRQ)
		return 0;
	if (!desc->irqs && dev_is_platform(dev))
		listed = platform_irq_count(to_platform_device(dev));
	if (listed <= 0)
		return listed;

	core->irqs = devm_kcalloc(dev, listed, sizeof(*core->irqs), GFP_KERNEL);
	if (!core->irqs)
		return -ENOMEM;

	for (int i = 0; i < listed; i++) {
		int irq = desc->irqs ? desc->irqs[i] : platform_get_irq(to_platform_device(dev), i);
		int known = 0;

		if (irq <= 0)
			return dev_err_probe(dev, irq ?: -EINVAL, "irqs[%d]: no interrupt\n", i);
		while (known < found && core->irqs[known] != irq)
			known++;
		/* Some trees give a shared block a private interrupt, which no handler can take. */
		if (known == found && !irq_is_percpu_devid(irq))
			core->irqs[found++] = irq;
	}
	return found;
}

static void armpmu_reset_here(void *core)
{
	armpmu_power(core, ARMPMU_DOWN_BACKEND, false);
	armpmu_power(core, ARMPMU_DOWN_BACKEND, true);
}

static int armpmu_request_irqs(struct armpmu_core *core, unsigned int count)
{
	struct arm_pmu *pmu = &core->pmu;
	unsigned int i;
	int ret = 0;

	for (i = 0; i < count && !ret; i++)
		ret = devm_request_irq(pmu->dev, core->irqs[i], armpmu_system_irq,
				       IRQF_SHARED | IRQF_NOBALANCING | IRQF_NO_THREAD,
				       pmu->pmu.name, core);

	if (ret == -EBUSY) {
		dev_warn(pmu->dev, "another driver keeps one of the \"interrupts\"; polling instead\n");
		pmu->has_irq = false;
		ret = armpmu_plan_overflow(core);
		armpmu_on_owner(core, armpmu_reset_here);
		return ret;
	}
	if (ret)
		return dev_err_probe(pmu->dev, ret, "cannot take \"interrupts\" entry %u\n", i - 1);

	cpus_read_lock();
	core->nr_irqs = count;
	armpmu_steer_irqs(core);
	cpus_read_unlock();
	return 0;
}

static int armpmu_system_register(struct armpmu_core *core)
{
	struct arm_pmu *pmu = &core->pmu;
	int node = dev_to_node(pmu->dev);
	int cpu, nr_irqs, ret;

	if (!pmu->dev->driver || !pmu->dev->driver->suppress_bind_attrs)
		return dev_err_probe(pmu->dev, -EINVAL,
				     "the driver must set suppress_bind_attrs\n");

	ret = armpmu_check_desc(core);
	if (ret)
		return ret;

	nr_irqs = armpmu_find_irqs(core);
	if (nr_irqs < 0)
		return nr_irqs;
	pmu->has_irq = nr_irqs;
	ret = armpmu_plan_overflow(core);
	if (ret)
		return ret;

	core->unit = armpmu_create_unit(core, node);
	if (!core->unit)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		per_cpu(*core->units, cpu) = core->unit;

	cpumask_copy(&pmu->supported_cpus,
		     pmu->desc.cpus ?:
			     node == NUMA_NO_NODE ? cpu_possible_mask : cpumask_of_node(node));
	pmu->pmu.task_ctx_nr = perf_invalid_context;
	pmu->pmu.capabilities = PERF_PMU_CAP_NO_EXCLUDE | PERF_PMU_CAP_NO_INTERRUPT;
	core->reboot.notifier_call = armpmu_reboot_notify;

	/* The hardware is quiet before its interrupts are taken, and before they are freed. */
	return armpmu_claim_name(core) ?:
	       armpmu_follow_cluster(core) ?:
	       armpmu_follow_hotplug(core) ?:
	       armpmu_request_irqs(core, nr_irqs) ?:
	       devm_add_action_or_reset(pmu->dev, armpmu_stop_for_good, core) ?:
	       devm_register_reboot_notifier(pmu->dev, &core->reboot) ?:
	       armpmu_publish(core);
}

struct arm_pmu *__devm_armpmu_register(struct device *dev, const struct armpmu_desc *desc,
				       struct module *owner)
{
	void *group = devres_open_group(dev, NULL, GFP_KERNEL);
	struct armpmu_core *core;
	int ret = -ENOMEM;

	if (!group)
		return ERR_PTR(ret);

	core = armpmu_create(dev, desc);
	if (core) {
		core->pmu.pmu.module = owner;
		ret = armpmu_system_register(core);
	}
	if (ret) {
		/* At once: a driver with several PMUs may go on without this one. */
		devres_release_group(dev, group);
		return ERR_PTR(ret);
	}

	devres_remove_group(dev, group);
	return &core->pmu;
}
EXPORT_SYMBOL_GPL(__devm_armpmu_register);

/**
 * armpmu_platform_probe() - The probe function of a backend that is only data
 * @pdev: A device whose match data is a &struct armpmu_desc.
 *
 * Return: Zero, or a negative errno after logging the cause.
 */
int armpmu_platform_probe(struct platform_device *pdev)
{
	const struct armpmu_desc *desc = device_get_match_data(&pdev->dev);

	if (!desc)
		return dev_err_probe(&pdev->dev, -EINVAL, "the match has no description\n");
	return PTR_ERR_OR_ZERO(__devm_armpmu_register(&pdev->dev, desc, pdev->dev.driver->owner));
}
EXPORT_SYMBOL_GPL(armpmu_platform_probe);

int __init armpmu_system_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/armpmu:online",
					    armpmu_cpu_online, armpmu_cpu_offline);

	if (state < 0)
		return state;
	armpmu_hotplug_state = state;
	register_syscore(&armpmu_syscore);
	return 0;
}

void armpmu_system_exit(void)
{
	unregister_syscore(&armpmu_syscore);
	cpuhp_remove_multi_state(armpmu_hotplug_state);
}
