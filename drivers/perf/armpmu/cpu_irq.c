// SPDX-License-Identifier: GPL-2.0
/* A CPU PMU's interrupt: a PPI or an SPI, an NMI if possible, and perhaps shared or stuck. */

#include <linux/irq.h>
#include <linux/jiffies.h>
#include <linux/sched/clock.h>

#include "compat.h"
#include "cpu.h"

/* A line is stuck after this many interrupts without cause, with no pause between them. */
#define ARMPMU_STUCK_COUNT	1000
#define ARMPMU_STUCK_PAUSE	(HZ / 10)
/* How many of those an interrupt with a cause makes up for. */
#define ARMPMU_STUCK_CREDIT	4

#define ARMPMU_IRQ_NAME		"arm-pmu"

bool arm_pmu_irq_is_nmi(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu(armpmu_cpu_unit, cpu) && per_cpu(armpmu_cpu_unit, cpu)->irq_is_nmi)
			return true;
	return false;
}

/* The kernel may switch a shared line off without a word to us. */
bool armpmu_cpu_trusts_irq(const struct armpmu_unit *unit)
{
	return unit->irq_heard && !unit->irq_shared && !unit->irq_stuck;
}

static void armpmu_mask_irq(struct armpmu_unit *unit)
{
	if (!unit->irq_enabled)
		return;
	unit->irq_enabled = false;

	/* The NMI forms of these two do nothing more. */
	if (irq_is_percpu_devid(unit->irq))
		disable_percpu_irq(unit->irq);
	else
		disable_irq_nosync(unit->irq);
}

/* On the unit's CPU. A shared line stays enabled, and follows whoever needs it. */
void armpmu_enable_cpu_irq(struct armpmu_unit *unit)
{
	if (!unit->irq || unit->irq_shared)
		return;
	if (irq_is_percpu_devid(unit->irq) && unit->irq_is_nmi && prepare_percpu_nmi(unit->irq))
		return;
	if (unit->irq_stuck)
		return;

	unit->irq_enabled = true;
	if (irq_is_percpu_devid(unit->irq))
		enable_percpu_irq(unit->irq, IRQ_TYPE_NONE);
	else
		enable_irq(unit->irq);
}

void armpmu_disable_cpu_irq(struct armpmu_unit *unit)
{
	armpmu_mask_irq(unit);
	if (unit->irq_is_nmi && irq_is_percpu_devid(unit->irq))
		teardown_percpu_nmi(unit->irq);
}

/* What an NMI could not do itself. */
static void armpmu_irq_work(struct irq_work *work)
{
	struct armpmu_unit *unit = container_of(work, struct armpmu_unit, work);
	u64 overflowed = atomic64_xchg(&unit->put_off, 0);

	if (overflowed)
		armpmu_cpu_service(unit, overflowed);

	if (unit->irq_stuck && !unit->irq_dead) {
		unit->irq_dead = true;
		dev_warn(unit->core->pmu.dev, "%s: the overflow interrupt is stuck on CPU %d; polling instead\n",
			 unit->core->pmu.pmu.name, smp_processor_id());
		armpmu_rewatch(unit);
	}
}

/* The kernel has its own guard against a stuck line, but not for a PPI or an NMI. */
static void armpmu_note_unhandled(struct armpmu_unit *unit)
{
	if (time_after(jiffies, unit->last_unhandled + ARMPMU_STUCK_PAUSE))
		unit->unhandled = 0;
	unit->last_unhandled = jiffies;
	if (++unit->unhandled < ARMPMU_STUCK_COUNT)
		return;

	armpmu_mask_irq(unit);
	unit->irq_stuck = true;
	irq_work_queue(&unit->work);
}

static irqreturn_t armpmu_serve_irq(struct armpmu_unit *unit)
{
	struct armpmu_core *core = unit->core;
	u64 start = sched_clock();
	u64 overflowed = unit->down ? 0 : core->ops.overflow(&core->pmu);

	if (!overflowed)
		return IRQ_NONE;

	if (unlikely(unit->holds || unit->busy)) {
		/* Only an NMI gets here: it has come in the middle of a change. */
		atomic64_or(overflowed, &unit->put_off);
		irq_work_queue(&unit->work);
	} else {
		armpmu_cpu_service(unit, overflowed);
	}

	armpmu_heard_irq(unit);
	perf_sample_event_took(sched_clock() - start);
	return IRQ_HANDLED;
}

static irqreturn_t armpmu_own_irq(int irq, void *data)
{
	struct armpmu_unit *unit = *(struct armpmu_unit **)data;

	if (armpmu_serve_irq(unit) == IRQ_NONE) {
		armpmu_note_unhandled(unit);
		return IRQ_NONE;
	}
	unit->unhandled -= min_t(unsigned int, unit->unhandled, ARMPMU_STUCK_CREDIT);
	return IRQ_HANDLED;
}

/* Only the CPU that raised the line can lower it, so it goes round until it gets there. */
static irqreturn_t armpmu_shared_irq(int irq, void *data)
{
	struct armpmu_core *core = data;
	struct armpmu_unit *unit = armpmu_this_unit(core);
	unsigned int next;

	if (unit && armpmu_serve_irq(unit) == IRQ_HANDLED)
		return IRQ_HANDLED;

	next = cpumask_next_and(smp_processor_id(), &core->pmu.supported_cpus, cpu_online_mask);
	if (next >= nr_cpu_ids)
		next = cpumask_first_and(&core->pmu.supported_cpus, cpu_online_mask);
	if (next < nr_cpu_ids)
		irq_set_affinity(irq, cpumask_of(next));
	return IRQ_NONE;
}

static int armpmu_request_ppi(struct armpmu_unit *unit)
{
	unit->irq_is_nmi = !request_percpu_nmi(unit->irq, armpmu_own_irq, ARMPMU_IRQ_NAME,
					       cpu_possible_mask, &armpmu_cpu_unit);
	return unit->irq_is_nmi ? 0 : request_percpu_irq(unit->irq, armpmu_own_irq, ARMPMU_IRQ_NAME,
							 &armpmu_cpu_unit);
}

static int armpmu_request_spi(struct armpmu_unit *unit, int cpu)
{
	unsigned long flags = IRQF_PERCPU | IRQF_NOBALANCING | IRQF_NO_THREAD | IRQF_NO_AUTOEN;
	void *data = per_cpu_ptr(&armpmu_cpu_unit, cpu);
	int ret;

	/* Forced, because the CPU may be offline. With one CPU, no controller need steer it. */
	ret = irq_force_affinity(unit->irq, cpumask_of(cpu));
	if (ret && num_possible_cpus() > 1)
		return ret;

	unit->irq_is_nmi = !request_nmi(unit->irq, armpmu_own_irq, flags, ARMPMU_IRQ_NAME, data);
	return unit->irq_is_nmi ? 0 : request_irq(unit->irq, armpmu_own_irq, flags, ARMPMU_IRQ_NAME,
						  data);
}

/* Another CPU, of any PMU, that has the same line. */
static struct armpmu_unit *armpmu_line_mate(const struct armpmu_unit *unit)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct armpmu_unit *other = per_cpu(armpmu_cpu_unit, cpu);

		if (other && other != unit && other->irq == unit->irq)
			return other;
	}
	return NULL;
}

static void armpmu_free_cpu_irqs(void *data)
{
	struct armpmu_core *core = data;
	int cpu;

	for_each_cpu(cpu, &core->pmu.supported_cpus) {
		struct armpmu_unit *unit = armpmu_unit_of(core, cpu);
		int irq = armpmu_line_mate(unit) ? 0 : unit->irq;

		unit->irq = 0;
		if (!irq)
			continue;

		if (unit->irq_shared)
			free_irq(irq, core);
		else if (irq_is_percpu_devid(irq) && unit->irq_is_nmi)
			free_percpu_nmi(irq, &armpmu_cpu_unit);
		else if (irq_is_percpu_devid(irq))
			free_percpu_irq(irq, &armpmu_cpu_unit);
		else if (unit->irq_is_nmi)
			free_nmi(irq, per_cpu_ptr(&armpmu_cpu_unit, cpu));
		else
			free_irq(irq, per_cpu_ptr(&armpmu_cpu_unit, cpu));
	}
}

static bool armpmu_spi_is_shared(struct armpmu_core *core, const int *irqs, int irq)
{
	int cpu, users = 0;

	for_each_cpu(cpu, &core->pmu.supported_cpus)
		users += irqs[cpu] == irq;
	return users > 1 && !irq_is_percpu_devid(irq);
}

/* A line is requested for the first CPU that has it, and freed for the last. */
static int armpmu_request_cpu_irq(struct armpmu_unit *unit, int cpu)
{
	struct armpmu_unit *mate = armpmu_line_mate(unit);

	if (mate && (irq_is_percpu_devid(unit->irq) || mate->core == unit->core)) {
		unit->irq_is_nmi = mate->irq_is_nmi;
		return 0;
	}
	if (irq_is_percpu_devid(unit->irq))
		return armpmu_request_ppi(unit);
	if (unit->irq_shared)
		return request_irq(unit->irq, armpmu_shared_irq, IRQF_NOBALANCING | IRQF_NO_THREAD,
				   ARMPMU_IRQ_NAME, unit->core);
	return armpmu_request_spi(unit, cpu);
}

int armpmu_request_cpu_irqs(struct armpmu_core *core, const int *irqs)
{
	int cpu, ret;

	if (!core->pmu.has_irq)
		return 0;
	ret = devm_add_action_or_reset(core->pmu.dev, armpmu_free_cpu_irqs, core);
	if (ret)
		return ret;

	for_each_cpu(cpu, &core->pmu.supported_cpus) {
		struct armpmu_unit *unit = armpmu_unit_of(core, cpu);

		unit->work = IRQ_WORK_INIT_HARD(armpmu_irq_work);
		unit->irq = irqs[cpu];
		unit->irq_shared = armpmu_spi_is_shared(core, irqs, unit->irq);
		ret = armpmu_request_cpu_irq(unit, cpu);
		if (ret) {
			unit->irq = 0;
			return dev_err_probe(core->pmu.dev, ret,
					     "cannot take the \"interrupts\" entry of CPU %d\n",
					     cpu);
		}
	}
	return 0;
}
