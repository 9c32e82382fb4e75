// SPDX-License-Identifier: GPL-2.0
/* A clock and a power domain for one PMU, over the lab's device armpmu-supply. */
#include <linux/clk-provider.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_domain.h>

#define SUPPLY_CLOCK_BIT	0
#define SUPPLY_POWER		BIT(1)

struct supply {
	struct generic_pm_domain domain;
	void __iomem *switches;
	spinlock_t lock;	/* The clock's gate is in the same register. */
};

static int supply_set_power(struct generic_pm_domain *domain, u32 power)
{
	struct supply *supply = container_of(domain, struct supply, domain);

	guard(spinlock_irqsave)(&supply->lock);
	writel((readl(supply->switches) & ~SUPPLY_POWER) | power, supply->switches);
	return 0;
}

static int supply_power_on(struct generic_pm_domain *domain)
{
	return supply_set_power(domain, SUPPLY_POWER);
}

static int supply_power_off(struct generic_pm_domain *domain)
{
	return supply_set_power(domain, 0);
}

static int supply_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct supply *supply = devm_kzalloc(dev, sizeof(*supply), GFP_KERNEL);
	struct clk_hw *gate;
	int ret;

	if (!supply)
		return -ENOMEM;
	supply->switches = devm_platform_ioremap_resource(pdev, 0);
	if (IS_ERR(supply->switches))
		return PTR_ERR(supply->switches);
	spin_lock_init(&supply->lock);

	gate = devm_clk_hw_register_gate(dev, dev_name(dev), NULL, 0, supply->switches,
					 SUPPLY_CLOCK_BIT, 0, &supply->lock);
	if (IS_ERR(gate))
		return PTR_ERR(gate);
	ret = devm_of_clk_add_hw_provider(dev, of_clk_hw_simple_get, gate);
	if (ret)
		return ret;

	supply->domain.name = dev_name(dev);
	supply->domain.power_on = supply_power_on;
	supply->domain.power_off = supply_power_off;
	ret = pm_genpd_init(&supply->domain, NULL, !(readl(supply->switches) & SUPPLY_POWER));
	if (ret)
		return ret;
	ret = of_genpd_add_provider_simple(dev->of_node, &supply->domain);
	if (ret)
		pm_genpd_remove(&supply->domain);
	return ret;
}

static const struct of_device_id supply_matches[] = {
	{ .compatible = "example,supply" },
	{ }
};
MODULE_DEVICE_TABLE(of, supply_matches);

static struct platform_driver supply_driver = {
	.driver = {
		.name = KBUILD_MODNAME,
		.of_match_table = supply_matches,
		.suppress_bind_attrs = true,
	},
	.probe = supply_probe,
};

/* It has no exit, because a power domain cannot be taken from its devices. */
builtin_platform_driver(supply_driver);

MODULE_DESCRIPTION("A clock and a power domain for armpmu's tests");
MODULE_LICENSE("GPL");
