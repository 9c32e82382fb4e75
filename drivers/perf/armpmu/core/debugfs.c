// SPDX-License-Identifier: GPL-2.0
/* /sys/kernel/debug/armpmu/PMU: what to look at when a counter reads zero. */

#include <linux/debugfs.h>
#include <linux/sched.h>
#include <linux/seq_file.h>

#include "core.h"

void armpmu_show_slot(struct seq_file *file, const struct armpmu_slot *slot)
{
	const struct armpmu_config *config = &slot->counter.config;
	struct perf_event *event = slot->event;
	struct task_struct *owner;

	seq_printf(file, "  counter %u: %u bits%s, ", slot->counter.index, slot->counter.width,
		   slot->counter.fixed ? ", fixed" : "");
	if (!event) {
		seq_puts(file, slot->state == ARMPMU_CHAINED ? "chained\n" : "free\n");
		return;
	}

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

/* End the line about the interrupt, and add one about the timer. */
void armpmu_show_overflow(struct seq_file *file, enum armpmu_irq_health health,
			  const struct hrtimer *timer, u64 poll_ns)
{
	static const char * const healths[] = {
		[ARMPMU_IRQ_NONE] = " none",	[ARMPMU_IRQ_UNPROVEN] = ", not yet heard",
		[ARMPMU_IRQ_LATE] = ", late",	[ARMPMU_IRQ_WORKING] = ", working",
		[ARMPMU_IRQ_DEAD] = ", dead",	[ARMPMU_IRQ_STUCK] = ", stuck",
	};

	seq_printf(file, "%s\n  poll period: %llu us, timer %s\n", healths[health],
		   div_u64(poll_ns, NSEC_PER_USEC), hrtimer_active(timer) ? "armed" : "idle");
}

static int armpmu_debugfs_show(struct seq_file *file, void *unused)
{
	struct armpmu_core *core = file->private;

	core->scope->show(core, file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(armpmu_debugfs);

void armpmu_debugfs_add(struct armpmu_core *core, struct dentry *folder)
{
	core->debugfs = debugfs_create_file(core->pmu.pmu.name, 0400, folder, core,
					    &armpmu_debugfs_fops);
}
