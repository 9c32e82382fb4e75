// SPDX-License-Identifier: GPL-2.0
/* The CPU scope: a set of counters on each CPU, which comes and goes with it. */

#include <linux/cleanup.h>
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/slab.h>

#include "cpu.h"

DEFINE_PER_CPU(struct armpmu_unit *, armpmu_cpu_unit);

static struct armpmu_core *armpmu_of_node(struct hlist_node *node)
{
	return hlist_entry(node, struct armpmu_core, hotplug);
}

/* A reset also takes user access away. */
static void armpmu_cpu_up(struct armpmu_unit *unit, enum armpmu_down reason)
{
	if (unit->down == reason)
		unit->user_open = false;
	armpmu_unit_up(unit, reason);
}

static int armpmu_cpu_starting(unsigned int cpu, struct hlist_node *node)
{
	struct armpmu_unit *unit = armpmu_unit_of(armpmu_of_node(node), cpu);

	if (unit) {
		/* At registration this runs in a thread. */
		guard(irqsave)();
		armpmu_cpu_up(unit, ARMPMU_DOWN_OFFLINE);
		armpmu_enable_cpu_irq(unit);
	}
	return 0;
}

static int armpmu_cpu_dying(unsigned int cpu, struct hlist_node *node)
{
	struct armpmu_unit *unit = armpmu_unit_of(armpmu_of_node(node), cpu);

	if (unit) {
		guard(irqsave)();
		armpmu_disable_cpu_irq(unit);
		armpmu_unit_down(unit, ARMPMU_DOWN_OFFLINE);
		/* It would go on as another CPU's timer, and read that CPU's registers. */
		hrtimer_cancel(&unit->timer);
		unit->watched = false;
	}
	return 0;
}

static void armpmu_ignore_hotplug(void *node)
{
	cpuhp_state_remove_instance(CPUHP_AP_PERF_ARM_STARTING, node);
}

static int armpmu_idle_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct armpmu_unit *unit = armpmu_this_unit(container_of(block, struct armpmu_core, idle));

	if (!unit)
		return NOTIFY_DONE;

	if (action == CPU_PM_ENTER) {
		armpmu_unit_down(unit, ARMPMU_DOWN_IDLE);
	} else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED) {
		/* In suspend, a task with user access is current. */
		armpmu_hold(unit);
		armpmu_cpu_up(unit, ARMPMU_DOWN_IDLE);
		armpmu_sync_user_access(unit);
		armpmu_release(unit);
	}
	return NOTIFY_OK;
}

static void armpmu_ignore_idle(void *block)
{
	cpu_pm_unregister_notifier(block);
}

static void armpmu_stop_here(void *core)
{
	armpmu_unit_down(armpmu_this_unit(core), ARMPMU_DOWN_FOR_GOOD);
}

static int armpmu_reboot_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct armpmu_core *core = container_of(block, struct armpmu_core, reboot);

	on_each_cpu_mask(&core->pmu.supported_cpus, armpmu_stop_here, core, true);
	return NOTIFY_DONE;
}

static bool armpmu_is_foreign_cpu(struct pmu *pmu, int cpu)
{
	return !armpmu_unit_of(to_armpmu_core(pmu), cpu);
}

static int armpmu_user_index(struct perf_event *event)
{
	return READ_ONCE(armpmu_user_access) && armpmu_user_width(event) ? event->hw.idx + 1 : 0;
}

static void armpmu_leave_cpus(void *data)
{
	struct armpmu_core *core = data;
	int cpu;

	for_each_cpu(cpu, &core->pmu.supported_cpus)
		per_cpu(armpmu_cpu_unit, cpu) = NULL;
}

static int armpmu_take_cpus(struct armpmu_core *core)
{
	int cpu;

	for_each_cpu(cpu, &core->pmu.supported_cpus) {
		struct armpmu_unit *unit = armpmu_create_unit(core, cpu_to_node(cpu));

		if (!unit)
			return -ENOMEM;
		*per_cpu_ptr(core->units, cpu) = unit;
	}

	for_each_cpu(cpu, &core->pmu.supported_cpus)
		per_cpu(armpmu_cpu_unit, cpu) = armpmu_unit_of(core, cpu);
	return devm_add_action_or_reset(core->pmu.dev, armpmu_leave_cpus, core);
}

struct armpmu_identity {
	struct arm_pmu *pmu;
	bool (*identify)(struct arm_pmu *pmu);
	bool found;
};

static void armpmu_identify_here(void *data)
{
	struct armpmu_identity *identity = data;

	identity->found = identity->identify(identity->pmu);
}

static int armpmu_identify(struct arm_pmu *pmu, const struct armpmu_cpu_desc *desc)
{
	struct armpmu_identity identity = { .pmu = pmu, .identify = desc->identify };

	if (smp_call_function_any(&pmu->supported_cpus, armpmu_identify_here, &identity, true))
		return dev_err_probe(pmu->dev, -ENODEV, "none of its CPUs is online\n");
	if (!identity.found)
		return dev_err_probe(pmu->dev, -ENODEV,
				     "the CPU lacks the PMU that \"compatible\" names\n");
	return 0;
}

static int armpmu_follow_cpus(struct armpmu_core *core)
{
	struct device *dev = core->pmu.dev;

	core->idle.notifier_call = armpmu_idle_notify;
	core->reboot.notifier_call = armpmu_reboot_notify;

	return cpu_pm_register_notifier(&core->idle) ?:
	       devm_add_action_or_reset(dev, armpmu_ignore_idle, &core->idle) ?:
	       cpuhp_state_add_instance(CPUHP_AP_PERF_ARM_STARTING, &core->hotplug) ?:
	       devm_add_action_or_reset(dev, armpmu_ignore_hotplug, &core->hotplug) ?:
	       devm_register_reboot_notifier(dev, &core->reboot);
}

/**
 * devm_armpmu_register_cpu() - Register the CPU PMU that a device tree node describes
 * @pdev: The node's device. Its driver is built in, and never unbinds.
 * @desc: The description.
 *
 * Return: Zero, or a negative errno after logging the cause.
 */
int devm_armpmu_register_cpu(struct platform_device *pdev, const struct armpmu_cpu_desc *desc)
{
	int *irqs __free(kfree) = kcalloc(nr_cpu_ids, sizeof(*irqs), GFP_KERNEL);
	struct armpmu_cpu *cpu = devm_kzalloc(&pdev->dev, sizeof(*cpu), GFP_KERNEL);
	struct armpmu_core *core = armpmu_create(&pdev->dev, &desc->common);
	struct arm_pmu *pmu;
	int ret;

	if (!irqs || !cpu || !core)
		return -ENOMEM;

	memcpy(cpu->generic, desc->generic, sizeof(cpu->generic));
	cpu->has_filters = desc->has_filters;
	cpu->reloads_running = desc->reloads_running;
	cpu->open_to_user = desc->open_to_user;
	core->cpu = cpu;
	pmu = &core->pmu;

	ret = armpmu_read_wiring(pdev, &pmu->supported_cpus, irqs);
	if (ret)
		return ret;
	if (cpumask_empty(&pmu->supported_cpus)) {
		dev_info(&pdev->dev, "other PMU nodes serve all CPUs of this PPI\n");
		return 0;
	}
	pmu->has_irq = irqs[cpumask_first(&pmu->supported_cpus)];

	pmu->pmu.filter = armpmu_is_foreign_cpu;
	pmu->pmu.event_idx = armpmu_user_index;
	pmu->pmu.capabilities = PERF_PMU_CAP_EXTENDED_HW_TYPE | PERF_PMU_CAP_EXTENDED_REGS |
				(desc->has_filters ? 0 : PERF_PMU_CAP_NO_EXCLUDE) |
				(pmu->has_irq ? 0 : PERF_PMU_CAP_NO_INTERRUPT);

	ret = armpmu_identify(pmu, desc) ?:
	      armpmu_check_desc(core) ?:
	      armpmu_plan_overflow(core) ?:
	      armpmu_take_cpus(core) ?:
	      armpmu_claim_name(core) ?:
	      armpmu_request_cpu_irqs(core, irqs) ?:
	      armpmu_follow_cpus(core) ?:
	      armpmu_publish(core);
	if (ret)
		return ret;

	/* Last, because KVM cannot forget a PMU. */
	if (IS_ENABLED(CONFIG_KVM))
		kvm_host_pmu_init(pmu);
	return 0;
}

int __init armpmu_cpu_init(void)
{
	return cpuhp_setup_state_multi(CPUHP_AP_PERF_ARM_STARTING, "perf/armpmu:starting",
				       armpmu_cpu_starting, armpmu_cpu_dying);
}
