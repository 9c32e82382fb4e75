// SPDX-License-Identifier: GPL-2.0
/*
 * Use the cycle counter behind perf's back, as the modules do that give it to
 * user space. Both modes zero every counter and start the cycle counter.
 *
 * mode=take, the default, also masks that counter's interrupt, and stops every
 * counter at unload. mode=start does nothing more, and nothing at unload.
 */
#include <linux/module.h>
#include <linux/smp.h>
#include <linux/string.h>

#ifdef CONFIG_ARM64
#include <asm/sysreg.h>
#define write_pmu(value, name, crm, op2) write_sysreg(value, name)
#elif defined(CONFIG_ARM)
#include <asm/cp15.h>
#define write_pmu(value, name, crm, op2) write_sysreg(value, __ACCESS_CP15(c9, 0, crm, op2))
#else
#define write_pmu(value, name, crm, op2) do { } while (0)
#endif

#define PMCR_E		BIT(0)
#define PMCR_P		BIT(1)
#define PMCR_C		BIT(2)
#define CYCLE_COUNTER	BIT(31)

static char *mode = "take";
module_param(mode, charp, 0444);
MODULE_PARM_DESC(mode, "take or start");

static bool takes_over;

static void meddler_start(void *unused)
{
	if (takes_over)
		write_pmu(CYCLE_COUNTER, pmintenclr_el1, c14, 2);
	write_pmu(PMCR_E | PMCR_P | PMCR_C, pmcr_el0, c12, 0);
	write_pmu(CYCLE_COUNTER, pmcntenset_el0, c12, 1);
}

static void meddler_leave(void *unused)
{
	write_pmu(PMCR_P | PMCR_C, pmcr_el0, c12, 0);
	write_pmu(U32_MAX, pmcntenclr_el0, c12, 2);
}

static int __init meddler_init(void)
{
	takes_over = !strcmp(mode, "take");
	if (!takes_over && strcmp(mode, "start"))
		return -EINVAL;

	on_each_cpu(meddler_start, NULL, true);
	return 0;
}

static void __exit meddler_exit(void)
{
	if (takes_over)
		on_each_cpu(meddler_leave, NULL, true);
}

module_init(meddler_init);
module_exit(meddler_exit);

MODULE_DESCRIPTION("Another user of the CPU PMU's registers, for armpmu's tests");
MODULE_LICENSE("GPL");
