/* SPDX-License-Identifier: GPL-2.0 */
/* Hardware that is as unkind as its manual allows. harsh.patch calls some of this. */
#ifndef ARMPMU_HARSH_H
#define ARMPMU_HARSH_H

enum harshness {
	HARSH_JUNK,
	HARSH_POWER_LOSS,
	HARSH_ACCESS_FAULTS,
	HARSH_LATE_IRQ,
	HARSH_WFI_STOPS_CYCLES,
};

bool harsh_has(enum harshness behaviour);

/* The next number of the seed's sequence. The BQL is held. */
uint64_t harsh_random(void);

/* A line that drives @line, but rises late if the hardware is harsh. */
qemu_irq harsh_late_line(qemu_irq line, bool edge_triggered);

/* The virtual time, less what the CPU has spent in WFI if that stops its cycle counter. */
int64_t harsh_clocked_ns(CPUState *cpu);
bool harsh_is_unclocked(CPUState *cpu);
void harsh_set_asleep(CPUState *cpu, bool asleep);

#endif
