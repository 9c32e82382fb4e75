/* SPDX-License-Identifier: GPL-2.0 */
/* The driver model, power management and the device tree. */
#ifndef _ARMPMU_COMPAT_DEVICE_H
#define _ARMPMU_COMPAT_DEVICE_H

#include <linux/cleanup.h>

/* 5.15 */
#ifndef ARMPMU_HAVE_DEVM_PM_RUNTIME
static inline void armpmu_pm_runtime_disable(void *dev)
{
	pm_runtime_disable(dev);
}

static inline int armpmu_pm_runtime_enable(struct device *dev)
{
	pm_runtime_enable(dev);
	return devm_add_action_or_reset(dev, armpmu_pm_runtime_disable, dev);
}

#define devm_pm_runtime_enable armpmu_pm_runtime_enable
#endif

/* 5.17. Unlike the older SET_ macros, these use their functions even if the kernel never sleeps. */
#ifndef pm_sleep_ptr
#define pm_sleep_ptr(pointer) (IS_ENABLED(CONFIG_PM_SLEEP) ? (pointer) : NULL)
#endif

#ifndef SYSTEM_SLEEP_PM_OPS
#define SYSTEM_SLEEP_PM_OPS(down, up)					\
	.suspend = (down), .freeze = (down), .poweroff = (down),	\
	.resume = (up), .thaw = (up), .restore = (up),
#endif

#ifndef NOIRQ_SYSTEM_SLEEP_PM_OPS
#define NOIRQ_SYSTEM_SLEEP_PM_OPS(down, up)						\
	.suspend_noirq = (down), .freeze_noirq = (down), .poweroff_noirq = (down),	\
	.resume_noirq = (up), .thaw_noirq = (up), .restore_noirq = (up),
#endif

/* 6.3 */
#ifndef ARMPMU_HAVE_OF_PROPERTY_PRESENT
#define of_property_present(node, name) (!!of_find_property(node, name, NULL))
#endif

/* 6.4. Before it the kernel writes to a class, so it gets a copy. A file can have only one. */
#ifndef ARMPMU_HAVE_CONST_CLASS
static struct class armpmu_class_copy __maybe_unused;

static inline int armpmu_class_register(const struct class *class)
{
	armpmu_class_copy = *class;
	return class_register(&armpmu_class_copy);
}

#undef class_register
#define class_register			armpmu_class_register
#define class_unregister(...)		class_unregister(&armpmu_class_copy)
#define class_is_registered(...)	(!!armpmu_class_copy.p)
#define device_create(class, ...) \
	device_create(((void)(class), &armpmu_class_copy), __VA_ARGS__)
#endif

/* 6.5. Only backends that the device tree describes use it. */
#ifndef ARMPMU_HAVE_DEVICE_IS_COMPATIBLE
#define device_is_compatible(dev, name) (!!of_device_is_compatible((dev)->of_node, name))
#endif

/* 6.9 */
#ifndef ARMPMU_HAVE_FREE_DEVICE_NODE
DEFINE_FREE(device_node, struct device_node *, of_node_put(_T))
#endif

#endif /* _ARMPMU_COMPAT_DEVICE_H */
