// SPDX-License-Identifier: GPL-2.0
/* /sys/kernel/debug/armpmu/PMU: what to look at when a counter reads zero. */

#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/sched.h>
#include <linux/seq_file.h>

#include "internal.h"

static struct dentry *armpmu_debugfs;

static void armpmu_show_slot(struct seq_file *file, const struct armpmu_slot *slot)
{
	struct perf_event *event = slot->event;
	const struct armpmu_config *config;
	struct task_struct *owner;

	seq_printf(file, "  counter %u: %u bits%s, ", slot->counter.index, slot->counter.width,
		   slot->counter.fixed ? ", fixed" : "");
	if (!event) {
		seq_puts(file, "free\n");
		return;
	}

	config = &armpmu_state(event)->config;
	seq_printf(file, "%s, code %#llx, filter %#llx, count %lld, ",
		   event->hw.state ? "stopped" : "running", config->code,
		   config->filter | config->shared, (s64)local64_read(&event->count));

	/* perf marks the kernel's own events with a pointer that is an error value. */
	guard(rcu)();
	owner = READ_ONCE((event->parent ?: event)->owner);
	if (IS_ERR_OR_NULL(owner))
		seq_puts(file, "owner kernel\n");
	else
		seq_printf(file, "owner %s/%d\n", owner->comm, task_pid_nr(owner));
}

static void armpmu_show_irqs(struct seq_file *file, const struct armpmu_unit *unit)
{
	const struct armpmu_core *core = unit->core;
	const char *health = unit->irq_dead ? "dead" :
		unit->irq_heard ? "working" : "not yet heard";

	if (!core->pmu.has_irq) {
		seq_puts(file, "  interrupt: none\n");
		return;
	}

	seq_puts(file, "  interrupt:");
	for (unsigned int i = 0; i < core->nr_irqs; i++)
		seq_printf(file, " %d", core->irqs[i]);
#ifdef CONFIG_ARMPMU_CPU
	if (armpmu_is_cpu(core))
		seq_printf(file, " %d%s", unit->irq, unit->irq_is_nmi ? " (NMI)" : "");
	if (unit->irq_stuck)
		health = "stuck";
#endif
	seq_printf(file, ", %s\n", health);
}

/* On the unit's CPU, where its events cannot go away. */
static void armpmu_show_unit(void *data)
{
	struct seq_file *file = data;
	struct armpmu_unit *unit = armpmu_this_unit(file->private);

	guard(raw_spinlock)(&unit->lock);
	seq_printf(file, "cpu %d%s\n", smp_processor_id(), unit->down ? ", powered down" : "");
	armpmu_show_irqs(file, unit);
	seq_printf(file, "  poll period: %llu us, timer %s\n",
		   div_u64(armpmu_poll_period(unit), NSEC_PER_USEC),
		   hrtimer_active(&unit->timer) ? "armed" : "idle");
	seq_printf(file, "  lost overflows: %lu\n", unit->lost);
	armpmu_for_each_slot(slot, unit)
		armpmu_show_slot(file, slot);
}

static int armpmu_units_show(struct seq_file *file, void *unused)
{
	struct armpmu_core *core = file->private;
	int cpu;

	cpus_read_lock();
	for_each_cpu(cpu, armpmu_is_cpu(core) ? &core->pmu.supported_cpus : cpumask_of(core->owner))
		smp_call_function_single(cpu, armpmu_show_unit, file, true);
	cpus_read_unlock();
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(armpmu_units);

void armpmu_debugfs_add(struct armpmu_core *core)
{
	core->debugfs = debugfs_create_file(core->pmu.pmu.name, 0400, armpmu_debugfs, core,
					    &armpmu_units_fops);
}

void __init armpmu_debugfs_init(void)
{
	armpmu_debugfs = debugfs_create_dir("armpmu", NULL);
}

void armpmu_debugfs_exit(void)
{
	debugfs_remove(armpmu_debugfs);
}
