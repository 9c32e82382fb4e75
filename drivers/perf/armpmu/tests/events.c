// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "events.h"

struct staged {
	struct perf_event event;
	/* Only for its mutex, which guards the list of siblings. */
	struct perf_event_context context;
	struct fake *fake;
};

#define to_staged(e) container_of(e, struct staged, event)

/* A leader and its siblings are on one circular list. */
static struct perf_event *next_in_group(struct perf_event *event)
{
	struct perf_event *next = list_next_entry(event, sibling_list);

	return next == event->group_leader ? NULL : next;
}

#define for_each_in_group(member, leader) \
	for (struct perf_event *(member) = (leader); (member); (member) = next_in_group(member))

static struct pmu software_pmu = { .name = "software", .task_ctx_nr = perf_sw_context };

struct perf_event_attr fake_attr(struct fake *fake, u64 config)
{
	return (struct perf_event_attr) {
		.size = sizeof(struct perf_event_attr),
		.type = fake->pmu->pmu.type,
		.config = config,
	};
}

static void event_release(void *event)
{
	perf_event_release_kernel(event);
}

struct perf_event *event_try(struct fake *fake, struct perf_event_attr attr, int cpu,
			     struct task_struct *task)
{
	struct perf_event *event = perf_event_create_kernel_counter(&attr, cpu, task, NULL, NULL);

	if (!IS_ERR(event))
		KUNIT_ASSERT_EQ(fake->test,
				kunit_add_action_or_reset(fake->test, event_release, event), 0);
	return event;
}

struct perf_event *event_open(struct fake *fake, u64 config)
{
	struct perf_event *event = event_try(fake, fake_attr(fake, config), fake_cpu(fake), NULL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(fake->test, event);
	return event;
}

void event_close(struct fake *fake, struct perf_event *event)
{
	kunit_release_action(fake->test, event_release, event);
}

static void staged_release(void *data)
{
	struct perf_event *leader = data, *sibling, *next;
	struct fake *fake = to_staged(leader)->fake;

	staged_del(fake, leader);
	/* On the fake's CPU, no timer can be in the middle of reading it. */
	scoped_guard(on_fake_cpu, fake)
		fake->read_in_ops = NULL;
	for_each_in_group(member, leader) {
		if (member->destroy)
			member->destroy(member);
	}
	list_for_each_entry_safe(sibling, next, &leader->sibling_list, sibling_list)
		kfree(to_staged(sibling));
	kfree(to_staged(leader));
}

void staged_close(struct fake *fake, struct perf_event *leader)
{
	kunit_release_action(fake->test, staged_release, leader);
}

static struct perf_event *staged_create(struct fake *fake, struct pmu *pmu, u64 config,
					struct perf_event *leader)
{
	struct staged *staged = kzalloc(sizeof(*staged), GFP_KERNEL);
	struct perf_event *event;
	int ret = 0;

	KUNIT_ASSERT_NOT_NULL(fake->test, staged);
	staged->fake = fake;
	mutex_init(&staged->context.mutex);
	event = &staged->event;
	event->attr = fake_attr(fake, config);
	event->pmu = pmu;
	event->cpu = fake_cpu(fake);
	event->state = PERF_EVENT_STATE_INACTIVE;
	event->group_leader = leader ?: event;
	event->ctx = &to_staged(event->group_leader)->context;
	INIT_LIST_HEAD(&event->sibling_list);

	mutex_lock(&event->ctx->mutex);
	if (pmu == &software_pmu)
		event->event_caps = PERF_EV_CAP_SOFTWARE;
	else
		ret = pmu->event_init(event);
	mutex_unlock(&event->ctx->mutex);
	if (ret) {
		kfree(staged);
		return ERR_PTR(ret);
	}

	if (leader) {
		list_add_tail(&event->sibling_list, &leader->sibling_list);
		leader->nr_siblings++;
	} else {
		KUNIT_ASSERT_EQ(fake->test,
				kunit_add_action_or_reset(fake->test, staged_release, event), 0);
	}
	return event;
}

struct perf_event *staged_try(struct fake *fake, u64 config, struct perf_event *leader)
{
	return staged_create(fake, &fake->pmu->pmu, config, leader);
}

struct perf_event *staged_open(struct fake *fake, u64 config, struct perf_event *leader)
{
	struct perf_event *event = staged_try(fake, config, leader);

	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(fake->test, event, "config %#llx", config);
	return event;
}

struct perf_event *staged_software(struct fake *fake, struct perf_event *leader)
{
	return staged_create(fake, &software_pmu, 0, leader);
}

static void group_out(struct perf_event *leader)
{
	for_each_in_group(member, leader) {
		if (member->state != PERF_EVENT_STATE_ACTIVE)
			continue;
		member->pmu->del(member, 0);
		member->state = PERF_EVENT_STATE_INACTIVE;
	}
}

static bool group_in(struct pmu *pmu, struct perf_event *leader)
{
	pmu->start_txn(pmu, PERF_PMU_TXN_ADD);
	for_each_in_group(member, leader) {
		if (is_software_event(member) || member->state != PERF_EVENT_STATE_INACTIVE)
			continue;
		member->state = PERF_EVENT_STATE_ACTIVE;
		if (member->pmu->add(member, PERF_EF_START)) {
			member->state = PERF_EVENT_STATE_INACTIVE;
			goto undo;
		}
	}
	if (!pmu->commit_txn(pmu))
		return true;
undo:
	group_out(leader);
	pmu->cancel_txn(pmu);
	return false;
}

unsigned int staged_switch(struct fake *fake, struct perf_event *const *out, unsigned int nr_out,
			   struct perf_event *const *in, unsigned int nr_in)
{
	struct pmu *pmu = &fake->pmu->pmu;
	unsigned int added = 0;

	guard(on_fake_cpu)(fake);
	pmu->pmu_disable(pmu);
	while (nr_out--)
		group_out(*out++);
	while (added < nr_in && group_in(pmu, in[added]))
		added++;
	pmu->pmu_enable(pmu);
	return added;
}

bool staged_add(struct fake *fake, struct perf_event *leader)
{
	return staged_switch(fake, NULL, 0, &leader, 1);
}

void staged_del(struct fake *fake, struct perf_event *leader)
{
	staged_switch(fake, &leader, 1, NULL, 0);
}

void staged_start(struct fake *fake, struct perf_event *event)
{
	guard(on_fake_cpu)(fake);
	event->pmu->start(event, PERF_EF_RELOAD);
}

void staged_stop(struct fake *fake, struct perf_event *event)
{
	guard(on_fake_cpu)(fake);
	event->pmu->stop(event, PERF_EF_UPDATE);
}

u64 event_count(struct perf_event *event)
{
	u64 enabled, running;

	if (event->pmu_ctx)
		return perf_event_read_value(event, &enabled, &running);

	guard(on_fake_cpu)(to_staged(event)->fake);
	if (event->state == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
	return local64_read(&event->count);
}
