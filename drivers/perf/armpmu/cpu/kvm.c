// SPDX-License-Identifier: GPL-2.0
/* Tell KVM which counters to switch at guest entry and exit: once a hold, not once an event. */

#include <linux/kvm_host.h>

#include "cpu.h"

/* KVM takes the direction from an event's attributes. */
static struct perf_event_attr armpmu_worlds[ARMPMU_NR_WORLDS] = {
	[ARMPMU_HOST_ONLY] = { .exclude_guest = 1 },
	[ARMPMU_GUEST_ONLY] = { .exclude_host = 1 },
};

bool armpmu_runs_a_vcpu(void)
{
	return kvm_get_running_vcpu();
}

/* With VHE, KVM puts a guest's filters in the selectors for as long as its vCPU is loaded. */
static struct kvm_vcpu *armpmu_loaded_vcpu(void)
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
	u64 left = (cpu->told_kvm[ARMPMU_HOST_ONLY] & ~cpu->counting[ARMPMU_HOST_ONLY]) |
		   (cpu->told_kvm[ARMPMU_GUEST_ONLY] & ~cpu->counting[ARMPMU_GUEST_ONLY]);

	for (; left; left &= left - 1) {
		struct armpmu_slot *slot = &cpu->slots[__ffs64(left)];

		if (slot->state == ARMPMU_COUNTING)
			cpu->core->ops.select(&cpu->core->pmu, &slot->counter);
		else
			armpmu_cpu_forget(slot);
	}
	armpmu_resync_kvm();
}

void armpmu_tell_kvm(struct armpmu_cpu *cpu)
{
	u64 told = cpu->told_kvm[ARMPMU_HOST_ONLY] | cpu->told_kvm[ARMPMU_GUEST_ONLY];

	if (unlikely(armpmu_loaded_vcpu()))
		armpmu_change_under_a_guest(cpu);
	if (told)
		kvm_clr_pmu_events(told);

	for (enum armpmu_world world = ARMPMU_HOST_ONLY; world < ARMPMU_NR_WORLDS; world++) {
		cpu->told_kvm[world] = cpu->counting[world];
		if (cpu->counting[world])
			kvm_set_pmu_events(cpu->counting[world], &armpmu_worlds[world]);
	}
}
