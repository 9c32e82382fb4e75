// SPDX-License-Identifier: GPL-2.0
/* What the exclude_* bits mean for a selector's filter, and what they leave to KVM. */

#include <kunit/visibility.h>
#include <linux/perf_event.h>
#include <linux/perf/arm_pmuv3.h>

#include <asm/virt.h>

#include "cpu.h"

/*
 * The filter is the one that applies while the host runs. The bits are the same in
 * PMUv2 and PMUv3. Documentation/admin-guide/perf/armpmu/exclusion.rst has the table.
 */
struct armpmu_exclusion armpmu_exclusion(const struct perf_event_attr *attr, enum armpmu_mode mode)
{
	/* To a guest, everything that it can see is its own: neither bit takes any of it away. */
	bool host = mode == ARMPMU_GUEST || !attr->exclude_host;
	bool guest = mode == ARMPMU_GUEST || !attr->exclude_guest;
	bool el0 = !attr->exclude_user, el1 = !attr->exclude_kernel, el2;
	bool switched = host != guest;

	if (mode == ARMPMU_VHE_HOST) {
		/* The host kernel is EL2, and EL1 is all guests. KVM flips EL0. */
		el2 = host && !attr->exclude_kernel;
		switched &= el0;
		el1 &= guest;
		el0 &= host;
	} else {
		/* Host and guests share EL0 and EL1. KVM starts and stops the whole counter. */
		el2 = host && !attr->exclude_hv;
		el1 &= host || guest;
		el0 &= host || guest;
	}

	return (struct armpmu_exclusion) {
		.filter = (el0 ? 0 : ARMV8_PMU_EXCLUDE_EL0) | (el1 ? 0 : ARMV8_PMU_EXCLUDE_EL1) |
			  (el2 ? ARMV8_PMU_INCLUDE_EL2 : 0),
		.mode = !switched ? ARMPMU_UNSWITCHED :
			host ? ARMPMU_HOST_ONLY : ARMPMU_GUEST_ONLY,
	};
}
EXPORT_SYMBOL_IF_KUNIT(armpmu_exclusion);

enum armpmu_mode armpmu_mode(void)
{
	/* A 32-bit kernel hosts no guests, whatever mode it was booted in. */
	if (!IS_ENABLED(CONFIG_ARM64) || !is_hyp_mode_available())
		return ARMPMU_GUEST;
	return is_kernel_in_hyp_mode() ? ARMPMU_VHE_HOST : ARMPMU_NVHE_HOST;
}
