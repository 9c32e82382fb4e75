// SPDX-License-Identifier: GPL-2.0
/*
 * Create the devices below one device tree node for as long as this module is loaded. One boot
 * can then try many descriptions of the same hardware, one after the other.
 */
#include <linux/cleanup.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>

static char *path;
module_param(path, charp, 0444);
MODULE_PARM_DESC(path, "The node whose children become devices");

static struct platform_device *parent;

static void populate_remove(void)
{
	of_platform_device_destroy(&parent->dev, NULL);
}

static int __init populate_init(void)
{
	struct device_node *node __free(device_node) = path ? of_find_node_by_path(path) : NULL;
	int ret;

	if (!node)
		return -ENOENT;
	parent = of_platform_device_create(node, NULL, NULL);
	if (!parent)
		return -ENODEV;
	ret = of_platform_populate(node, NULL, NULL, &parent->dev);
	if (ret)
		populate_remove();
	return ret;
}

module_init(populate_init);
module_exit(populate_remove);

MODULE_DESCRIPTION("Devices on demand, for armpmu's device tree tests");
MODULE_LICENSE("GPL");
