// SPDX-License-Identifier: GPL-2.0
/* Tell KVM which counters to switch at guest entry and exit: once for each pmu_enable. */

#include <linux/kvm_host.h>

#include "cpu.h"

/* With VHE, KVM puts a guest's filters in the selectors for as long as its vCPU is loaded. */
static __always_inline struct kvm_vcpu *armpmu_loaded_vcpu(void)
{
	return has_vhe() ? kvm_get_running_vcpu() : NULL;
}

/* A selector has been written with the host's filter. */
void armpmu_resync_kvm(void)
{
	struct kvm_vcpu *vcpu = armpmu_loaded_vcpu();

	if (vcpu)
		kvm_make_request(KVM_REQ_RESYNC_PMU_EL0, vcpu);
}

/*
 * A task's events leave before its vCPU is put, and KVM then does not give their
 * selectors the host's filter back. Nor has it yet changed those that have come.
 */
static noinline void armpmu_change_under_a_guest(struct armpmu_cpu *cpu)
{
	unsigned long left = (cpu->kvm_host & ~cpu->counting[ARMPMU_HOST_ONLY]) |
			     (cpu->kvm_guest & ~cpu->counting[ARMPMU_GUEST_ONLY]);

	cpu->cached &= ~left;
	for (; left; left &= left - 1) {
		struct armpmu_slot *slot = &cpu->slots[__ffs(left)];

		if (slot->state == ARMPMU_COUNTING)
			cpu->core->ops.select(&cpu->core->pmu, &slot->counter);
	}
	armpmu_resync_kvm();
}

/* kvm_set_pmu_events() would only work out again, event by event, what the masks say. */
void armpmu_update_kvm(struct armpmu_cpu *cpu)
{
	struct kvm_pmu_events *switched;

	if (unlikely(armpmu_loaded_vcpu()))
		armpmu_change_under_a_guest(cpu);

	switched = kvm_get_pmu_events();
	cpu->kvm_host = cpu->counting[ARMPMU_HOST_ONLY];
	cpu->kvm_guest = cpu->counting[ARMPMU_GUEST_ONLY];
	switched->events_host = cpu->kvm_host;
	switched->events_guest = cpu->kvm_guest;
}
