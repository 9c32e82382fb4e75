// SPDX-License-Identifier: GPL-2.0
/* Tell KVM which counters to switch at guest entry and exit: once a hold, not once an event. */

#include <linux/kvm_host.h>

#include "cpu.h"

/* KVM takes the direction from an event's attributes. */
static struct perf_event_attr armpmu_host_only = { .exclude_guest = 1 };
static struct perf_event_attr armpmu_guest_only = { .exclude_host = 1 };

/*
 * While a vCPU is loaded, these selectors may have the guest's filter. A task's
 * events leave before its vCPU is put, and then KVM does not change them back.
 */
void armpmu_kvm_hold(struct armpmu_unit *unit)
{
	if (likely(!kvm_get_running_vcpu()))
		return;

	for (u64 counters = unit->kvm.told; counters; counters &= counters - 1)
		unit->slots[__ffs64(counters)].selected = false;
}

void armpmu_kvm_release(struct armpmu_unit *unit)
{
	u64 host = unit->kvm.counters[ARMPMU_HOST_ONLY];
	u64 guest = unit->kvm.counters[ARMPMU_GUEST_ONLY];

	if (unit->kvm.told)
		kvm_clr_pmu_events(unit->kvm.told);
	unit->kvm.told = host | guest;
	unit->kvm.changed = false;
	if (!unit->kvm.told)
		return;

	if (host)
		kvm_set_pmu_events(host, &armpmu_host_only);
	if (guest)
		kvm_set_pmu_events(guest, &armpmu_guest_only);
	/* A selector that was just written has the host's filter. */
	kvm_vcpu_pmu_resync_el0();
}
