// SPDX-License-Identifier: GPL-2.0
/* A block that can be identified only later, and one that has power only while it is used. */

#include <kunit/platform_device.h>
#include <linux/cpu.h>
#include <linux/pm_runtime.h>

#include "events.h"
#include "observe.h"

/* A power domain that takes the fake's registers with it. */
struct fake_domain {
	struct dev_pm_domain pm;
	struct fake *fake;
	int error;
};

static struct fake_domain *domain_of(struct device *dev)
{
	return container_of(dev->pm_domain, struct fake_domain, pm);
}

static int domain_off(struct device *dev)
{
	fake_power_off(domain_of(dev)->fake);
	return 0;
}

static int domain_on(struct device *dev)
{
	if (!domain_of(dev)->error)
		fake_power_on(domain_of(dev)->fake);
	return domain_of(dev)->error;
}

static struct fake *fake_in_domain(struct kunit *test)
{
	struct fake_domain *domain = kunit_kzalloc(test, sizeof(*domain), GFP_KERNEL);
	struct fake *fake = FAKE_BUILD(test, .nr_irqs = 1, .desc.flags = ARMPMU_RUNTIME_PM);

	KUNIT_ASSERT_NOT_NULL(test, domain);
	domain->pm.ops.runtime_suspend = domain_off;
	domain->pm.ops.runtime_resume = domain_on;
	domain->fake = fake;
	fake->dev->pm_domain = &domain->pm;
	fake_power_off(fake);
	return fake;
}

/* The fake fails the test if an op runs without power, or before a reset once it has returned. */
static void power_is_held_only_while_an_event_is_open(struct kunit *test)
{
	struct fake *fake = fake_in_domain(test);

	if (!IS_ENABLED(CONFIG_PM))
		kunit_skip(test, "needs CONFIG_PM");
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);

	for (int round = 0; round < 2; round++) {
		struct perf_event *first, *second;

		KUNIT_EXPECT_FALSE(test, fake->powered);
		KUNIT_EXPECT_EQ(test, fake_call_handler(fake), IRQ_NONE);
		fake_poll(fake);

		first = event_open(fake, FAKE_READS);
		second = event_open(fake, FAKE_READS);
		fake_emit(fake, FAKE_READS, 0, 5);
		event_close(fake, first);
		fake_emit(fake, FAKE_READS, 0, 30);
		perf_event_disable(second);
		EXPECT_COUNT(test, second, 35);
		KUNIT_EXPECT_TRUE(test, fake->powered);
		event_close(fake, second);
	}
	KUNIT_EXPECT_FALSE(test, fake->powered);
}

static void refusals_hold_no_power(struct kunit *test)
{
	struct fake *fake = fake_in_domain(test);

	if (!IS_ENABLED(CONFIG_PM))
		kunit_skip(test, "needs CONFIG_PM");
	fake->spec.desc.max_rate = 0;
	KUNIT_EXPECT_EQ(test, fake_register(fake), -EINVAL);
	KUNIT_EXPECT_FALSE(test, fake->powered);
	KUNIT_EXPECT_FALSE(test, pm_runtime_enabled(fake->dev));

	fake->spec.desc.max_rate = 1;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	KUNIT_EXPECT_EQ(test, PTR_ERR(event_try(fake, fake_attr(fake, FAKE_UNLISTED), 0, NULL)),
			-EINVAL);
	KUNIT_EXPECT_FALSE(test, fake->powered);

	domain_of(fake->dev)->error = -EIO;
	KUNIT_EXPECT_EQ(test, PTR_ERR(event_try(fake, fake_attr(fake, FAKE_READS), 0, NULL)), -EIO);
	KUNIT_EXPECT_EQ(test, atomic_read(&fake->dev->power.usage_count), 0);
}

#define LATE_NAME "armpmu_late"

struct late {
	struct platform_driver driver;
	struct fake *fake;
	struct completion probed;
	int identified_on;
};

static int late_identify(struct arm_pmu *pmu)
{
	struct late *late = container_of(pmu->dev->driver, struct late, driver.driver);

	late->identified_on = smp_processor_id();
	pmu->desc.banks[0] = late->fake->spec.desc.banks[0];
	return 0;
}

static int late_probe(struct platform_device *pdev)
{
	struct late *late = container_of(pdev->dev.driver, struct late, driver.driver);
	struct armpmu_desc desc = late->fake->spec.desc;
	struct arm_pmu *pmu;

	desc.banks[0].count = 0;
	desc.identify = late_identify;
	pmu = devm_armpmu_register(&pdev->dev, &desc);
	if (IS_ERR(pmu))
		return PTR_ERR(pmu);
	late->fake->pmu = pmu;
	complete(&late->probed);
	return 0;
}

static void identification_waits_for_the_first_cpu(struct kunit *test)
{
	struct late *late = kunit_kzalloc(test, sizeof(*late), GFP_KERNEL);
	struct fake *fake = FAKE_BUILD(test, .desc.flags = ARMPMU_STRICT_CPUS);
	int cpu = spare_cpu(test);
	struct platform_device *pdev;
	struct perf_event *event;

	KUNIT_ASSERT_NOT_NULL(test, late);
	*late = (struct late){
		.driver = { late_probe, .driver = { LATE_NAME, .suppress_bind_attrs = true } },
		.fake = fake, .identified_on = -1,
	};
	init_completion(&late->probed);
	fake->spec.desc.cpus = cpumask_of(cpu);
	KUNIT_ASSERT_EQ(test, remove_cpu(cpu), 0);

	KUNIT_ASSERT_EQ(test, kunit_platform_driver_register(test, &late->driver), 0);
	pdev = kunit_platform_device_alloc(test, LATE_NAME, PLATFORM_DEVID_NONE);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pdev);
	KUNIT_ASSERT_EQ(test, kunit_platform_device_add(test, pdev), 0);
	wait_for_device_probe();
	KUNIT_EXPECT_EQ(test, late->identified_on, -1);
	KUNIT_EXPECT_STREQ(test, sysfs_text(test, FAKE_NAME, "type"), NO_FILE);

	KUNIT_ASSERT_EQ(test, add_cpu(cpu), 0);
	KUNIT_ASSERT_TRUE(test, wait_for_completion_timeout(&late->probed, 20 * HZ));
	KUNIT_EXPECT_EQ(test, late->identified_on, cpu);
	KUNIT_EXPECT_STREQ(test, sysfs_text(test, FAKE_NAME, "caps/counters"), "4");
	event = event_open(fake, FAKE_READS);
	fake_emit(fake, FAKE_READS, 0, 12);
	EXPECT_COUNT(test, event, 12);
}

static int identify_nothing(struct arm_pmu *pmu)
{
	return -ENODEV;
}

static void failed_identification_leaves_nothing(struct kunit *test)
{
	struct fake *fake = FAKE_BUILD(test, .desc.identify = identify_nothing);

	KUNIT_EXPECT_EQ(test, fake_register(fake), -ENODEV);
	KUNIT_EXPECT_EQ(test, fake->ops_called, 0);
	KUNIT_EXPECT_TRUE(test, list_empty(&fake->dev->devres_head));
}

static struct kunit_case life_cases[] = {
	KUNIT_CASE(power_is_held_only_while_an_event_is_open),
	KUNIT_CASE(refusals_hold_no_power),
	KUNIT_CASE(identification_waits_for_the_first_cpu),
	KUNIT_CASE(failed_identification_leaves_nothing),
	{}
};

static struct kunit_suite life_suite = {
	.name = "armpmu-life",
	.test_cases = life_cases,
};

kunit_test_suite(life_suite);
