/* SPDX-License-Identifier: GPL-2.0 */
/* A KVM guest with one vCPU and no operating system, which runs loops of known length. */
#ifndef ARMPMU_LIB_VMM_H
#define ARMPMU_LIB_VMM_H

#include <stdbool.h>
#include <stdint.h>

struct vmm;

/* The number of the cycle counter, in the guest as in hardware. */
#define VMM_CYCLE_COUNTER	31
/* For a counter's selector, beside the event number. */
#define VMM_EXCLUDE_KERNEL	0x80000000
#define VMM_EXCLUDE_USER	0x40000000

/* NULL, with errno set, if there is no KVM for this program. 32-bit programs never have it. */
struct vmm *vmm_create(bool virtual_pmu);
void vmm_destroy(struct vmm *vmm);

/*
 * The rest run the guest in the calling thread until it is done, whatever
 * signals arrive. They end the program if they fail.
 */

/* spin() at the guest's EL1, then at its EL0. Either number may be zero. */
void vmm_spin(struct vmm *vmm, unsigned long kernel_turns, unsigned long user_turns);
/* Make hypercalls, which KVM answers without returning to this program. */
void vmm_hypercalls(struct vmm *vmm, unsigned long calls);

/*
 * Let the virtual PMU run. With @wide, counters overflow at 64 bits if they can.
 * The cycle counter always can; returns whether the event counters now do.
 */
bool vmm_pmu_enable(struct vmm *vmm, bool wide);
/* Load a counter, clear its overflow flag, and start it. */
void vmm_counter_start(struct vmm *vmm, unsigned int counter, uint32_t selector, uint64_t value);
void vmm_counter_stop(struct vmm *vmm, unsigned int counter);
uint64_t vmm_counter_read(struct vmm *vmm, unsigned int counter);
bool vmm_counter_overflowed(struct vmm *vmm, unsigned int counter);
/* Eight accesses a round: stop the PMU, read the cycle counter and counters 0 to 4, start it. */
void vmm_stop_read_start(struct vmm *vmm, unsigned long rounds);

#endif
