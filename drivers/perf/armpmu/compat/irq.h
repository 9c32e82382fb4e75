/* SPDX-License-Identifier: GPL-2.0 */
/* The interrupts of system PMUs. */
#ifndef _ARMPMU_COMPAT_IRQ_H
#define _ARMPMU_COMPAT_IRQ_H

/* 5.11 */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

/* 5.14 exported it. Before that a module could only give a hint, which moves the line too. */
#ifndef ARMPMU_HAVE_IRQ_SET_AFFINITY
static inline int armpmu_irq_set_affinity(unsigned int irq, const struct cpumask *cpus)
{
	/* A line must have no hint when it is freed. */
	return irq_set_affinity_hint(irq, cpus) ?: irq_set_affinity_hint(irq, NULL);
}

#define irq_set_affinity armpmu_irq_set_affinity
#endif

/* 5.17. A platform device here has one MSI. */
#ifndef ARMPMU_HAVE_MSI_GET_VIRQ
#define msi_get_virq(dev, index) (BUILD_BUG_ON_ZERO(index) + first_msi_entry(dev)->irq)
#endif

/* 6.9 */
#ifndef ARMPMU_HAVE_PLATFORM_MSI
#define platform_device_msi_init_and_alloc_irqs	platform_msi_domain_alloc_irqs
#define platform_device_msi_free_irqs_all	platform_msi_domain_free_irqs
#endif

#endif /* _ARMPMU_COMPAT_IRQ_H */
