// SPDX-License-Identifier: GPL-2.0
/* Which CPU owns a system PMU, and whether the block has power. */

#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/export.h>

#include "system.h"

static enum cpuhp_state armpmu_hotplug_state, armpmu_probe_state;

static void armpmu_set_down_here(struct armpmu_system *sys, enum armpmu_down reason, bool down)
{
	guard(irqsave)();
	guard(armpmu_system)(sys);
	armpmu_system_set_down(sys, reason, down);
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
	armpmu_set_down_here(to_armpmu_system(&pmu->pmu), ARMPMU_DOWN_BACKEND, true);
}
EXPORT_SYMBOL_GPL(armpmu_suspend);

/**
 * armpmu_resume() - If any event is started, reset the block and carry on counting
 * @pmu: A system PMU.
 *
 * Context: As for armpmu_suspend().
 */
void armpmu_resume(struct arm_pmu *pmu)
{
	armpmu_set_down_here(to_armpmu_system(&pmu->pmu), ARMPMU_DOWN_BACKEND, false);
}
EXPORT_SYMBOL_GPL(armpmu_resume);

struct armpmu_transition {
	struct armpmu_system *sys;
	enum armpmu_down reason;
	bool down;
	bool done;
};

static void armpmu_make_transition(void *data)
{
	struct armpmu_transition *transition = data;
	struct armpmu_system *sys = transition->sys;

	guard(armpmu_system)(sys);
	transition->done = smp_processor_id() == READ_ONCE(sys->owner);
	if (transition->done)
		armpmu_system_set_down(sys, transition->reason, transition->down);
}

/* CPU hotplug's lock cannot be taken under perf's mutexes, so this follows an owner that moves. */
void armpmu_system_set_down_on_owner(struct armpmu_core *core, enum armpmu_down reason, bool down)
{
	struct armpmu_transition transition = { to_armpmu_system(&core->pmu.pmu), reason, down };

	while (!transition.done)
		smp_call_function_single(READ_ONCE(transition.sys->owner), armpmu_make_transition,
					 &transition, true);
}

/* Firmware can turn a cluster off behind its last CPU, and PSCI does not say when it will. */
static void armpmu_set_cpu_idle(struct armpmu_system *sys, bool idle)
{
	unsigned int cpu;

	guard(irqsave)();
	guard(armpmu_system)(sys);
	__assign_bit(smp_processor_id(), cpumask_bits(&sys->idle_cpus), idle);
	for_each_cpu_and(cpu, &sys->core.pmu.supported_cpus, cpu_online_mask)
		idle &= cpumask_test_cpu(cpu, &sys->idle_cpus);
	armpmu_system_set_down(sys, ARMPMU_DOWN_IDLE, idle);
}

static int armpmu_cluster_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct armpmu_system *sys = container_of(block, struct armpmu_system, cluster);
	bool strict = sys->core.pmu.desc.flags & ARMPMU_STRICT_CPUS;

	/* That is news of another cluster. */
	if (!armpmu_system_reaches(sys, smp_processor_id()))
		return NOTIFY_DONE;

	if (strict && action == CPU_PM_ENTER)
		armpmu_set_cpu_idle(sys, true);
	else if (strict && (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED))
		armpmu_set_cpu_idle(sys, false);
	else if (action == CPU_CLUSTER_PM_ENTER)
		armpmu_set_down_here(sys, ARMPMU_DOWN_IDLE, true);
	else if (action == CPU_CLUSTER_PM_EXIT || action == CPU_CLUSTER_PM_ENTER_FAILED)
		armpmu_set_down_here(sys, ARMPMU_DOWN_IDLE, false);
	return NOTIFY_OK;
}

/* Where a line cannot be steered, the lock makes any CPU safe. */
void armpmu_system_steer_irqs(struct armpmu_system *sys)
{
	for (unsigned int i = 0; i < sys->nr_irqs; i++)
		irq_set_affinity(sys->irqs[i], cpumask_of(sys->owner));
}

/* Without its optional fix, perf enables every event that it moves, and no driver can undo that. */
static void armpmu_move_events(struct armpmu_system *sys, unsigned int from, unsigned int to)
{
	struct arm_pmu *pmu = &sys->core.pmu;
	struct armpmu_system_event *own;
	bool enabled = false;

	scoped_guard(mutex, &sys->events_mutex) {
		list_for_each_entry(own, &sys->events, entry)
			own->was_disabled = READ_ONCE(own->event->state) == PERF_EVENT_STATE_OFF;
	}
	perf_pmu_migrate_context(&pmu->pmu, from, to);

	guard(mutex)(&sys->events_mutex);
	/* perf has had them off the counters for a grace period. */
	if (!list_empty(&sys->events))
		atomic_inc(&sys->core.losses);
	list_for_each_entry(own, &sys->events, entry)
		enabled |= own->was_disabled && READ_ONCE(own->event->state) > PERF_EVENT_STATE_OFF;
	if (enabled)
		dev_warn(pmu->dev, "%s: disabled events will count, now that perf has moved them to CPU %u\n",
			 pmu->pmu.name, to);
}

static void armpmu_take_over(void *data)
{
	struct armpmu_system *sys = data;

	if (armpmu_system_reaches(sys, smp_processor_id()))
		armpmu_set_down_here(sys, ARMPMU_DOWN_OFFLINE, false);
	armpmu_system_watch(sys);
}

/* While no online CPU can reach the registers, the events wait on one that cannot. */
static void armpmu_hand_over(struct armpmu_system *sys, unsigned int cpu)
{
	int previous = sys->owner;

	if (!armpmu_system_reaches(sys, cpu))
		armpmu_set_down_here(sys, ARMPMU_DOWN_OFFLINE, true);

	WRITE_ONCE(sys->owner, cpu);
	armpmu_system_steer_irqs(sys);
	if (previous >= 0)
		armpmu_move_events(sys, previous, cpu);

	hrtimer_cancel(&sys->timer);
	smp_call_function_single(cpu, armpmu_take_over, sys, true);
}

static int armpmu_cpu_online(unsigned int cpu, struct hlist_node *node)
{
	struct armpmu_system *sys = hlist_entry(node, struct armpmu_system, hotplug);
	const struct cpumask *preferred = &sys->core.pmu.supported_cpus;

	if (sys->owner < 0 ||
	    (cpumask_test_cpu(cpu, preferred) && !cpumask_test_cpu(sys->owner, preferred)))
		armpmu_hand_over(sys, cpu);
	/* Its cluster has power now, even if all the other CPUs there are asleep. */
	if (sys->cluster.notifier_call && armpmu_system_reaches(sys, cpu))
		armpmu_set_cpu_idle(sys, false);
	return 0;
}

static int armpmu_cpu_offline(unsigned int cpu, struct hlist_node *node)
{
	struct armpmu_system *sys = hlist_entry(node, struct armpmu_system, hotplug);
	unsigned int heir;

	if (cpu != sys->owner)
		return 0;

	heir = cpumask_any_and_but(&sys->core.pmu.supported_cpus, cpu_online_mask, cpu);
	if (heir >= nr_cpu_ids)
		heir = cpumask_any_but(cpu_online_mask, cpu);
	if (heir < nr_cpu_ids)
		armpmu_hand_over(sys, heir);
	return 0;
}

static void armpmu_ignore_idle(void *cluster)
{
	cpu_pm_unregister_notifier(cluster);
	/* A CPU that wakes walks the chain under RCU, for which not every kernel has waited. */
	synchronize_rcu();
}

static void armpmu_ignore_cpus(void *data)
{
	struct armpmu_system *sys = data;

	cpuhp_state_remove_instance_nocalls(armpmu_hotplug_state, &sys->hotplug);
	hrtimer_cancel(&sys->timer);
}

/* Adding the instance picks the owner, which resets the block. */
int armpmu_system_follow_cpus(struct armpmu_system *sys)
{
	struct device *dev = sys->core.pmu.dev;
	int ret;

	/* This comes first, to hear of each CPU that the next step wakes as it sleeps again. */
	if (sys->core.pmu.desc.flags & ARMPMU_CLUSTER_POWERED) {
		sys->cluster.notifier_call = armpmu_cluster_notify;
		cpu_pm_register_notifier(&sys->cluster);
		ret = devm_add_action_or_reset(dev, armpmu_ignore_idle, &sys->cluster);
		if (ret)
			return ret;
	}

	ret = cpuhp_state_add_instance(armpmu_hotplug_state, &sys->hotplug);
	if (ret)
		return ret;
	return devm_add_action_or_reset(dev, armpmu_ignore_cpus, sys);
}

/* This may be called more than once. */
int armpmu_system_init(void)
{
	static DEFINE_MUTEX(mutex);
	int state;

	guard(mutex)(&mutex);
	if (armpmu_hotplug_state)
		return 0;

	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "perf/armpmu:probe",
					  armpmu_wake_waiters, NULL);
	if (state < 0)
		return state;
	armpmu_probe_state = state;

	state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "perf/armpmu:online",
					armpmu_cpu_online, armpmu_cpu_offline);
	if (state < 0) {
		cpuhp_remove_state_nocalls(armpmu_probe_state);
		return state;
	}
	armpmu_hotplug_state = state;
	return 0;
}

void armpmu_system_exit(void)
{
	cpuhp_remove_multi_state(armpmu_hotplug_state);
	cpuhp_remove_state_nocalls(armpmu_probe_state);
	armpmu_forget_waiters();
}
