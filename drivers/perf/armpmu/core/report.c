// SPDX-License-Identifier: GPL-2.0
/*
 * Tell the log when a count may be wrong. That is often found in an NMI, or
 * under the scheduler's locks, so an irq_work does the printing.
 */

#include <linux/device.h>

#include "core.h"

static const struct {
	const char *text;
	bool once;
} armpmu_troubles[] = {
	[ARMPMU_FILLED_UP] = { "a counter filled up, and events were lost" },
	[ARMPMU_WINDOW_ENDED] = { "a window ended with no interrupt, and events were lost" },
	[ARMPMU_PAUSES_TO_RELOAD] = { "the counters are narrow; events are missed at each reload" },
	[ARMPMU_LOST_SETTINGS] = { "the block lost its settings, and with them some events" },
	[ARMPMU_DEAD_LINE] = { "the overflow interrupt is dead; polling instead", true },
	[ARMPMU_LEFT_DISABLED] = { "perf has left the PMU disabled; counts will be short", true },
};

static void armpmu_print_reports(struct irq_work *work)
{
	struct armpmu_core *core = container_of(work, struct armpmu_core, report_work);
	unsigned long troubles = xchg(&core->to_report, 0);
	unsigned int n;

	for_each_set_bit(n, &troubles, ARRAY_SIZE(armpmu_troubles)) {
		if (armpmu_troubles[n].once ? !test_and_set_bit(n, &core->reported) :
					      __ratelimit(&core->ratelimit))
			dev_warn(core->pmu.dev, "%s: %s\n", core->pmu.pmu.name,
				 armpmu_troubles[n].text);
	}
}

void armpmu_report(struct armpmu_core *core, enum armpmu_trouble trouble)
{
	set_bit(trouble, &core->to_report);
	irq_work_queue(&core->report_work);
}

/* A poll has found an overflow flag. The interrupt may have been just behind it, but not twice. */
void armpmu_irq_was_late(struct armpmu_core *core, enum armpmu_irq_health *health)
{
	if (*health == ARMPMU_IRQ_UNPROVEN || *health == ARMPMU_IRQ_WORKING) {
		*health = ARMPMU_IRQ_LATE;
	} else if (*health == ARMPMU_IRQ_LATE) {
		*health = ARMPMU_IRQ_DEAD;
		armpmu_report(core, ARMPMU_DEAD_LINE);
	}
}

static void armpmu_end_reports(void *work)
{
	irq_work_sync(work);
}

int armpmu_init_reports(struct armpmu_core *core)
{
	core->report_work = IRQ_WORK_INIT_HARD(armpmu_print_reports);
	ratelimit_default_init(&core->ratelimit);
	return devm_add_action(core->pmu.dev, armpmu_end_reports, &core->report_work);
}
