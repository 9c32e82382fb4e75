// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vmm.h"

#define PMCR_ENABLE		0x01
#define PMCR_LONG_CYCLES	0x40
#define PMCR_LONG_EVENTS	0x80

/* In the order of the table in the guest's code. */
enum routine {
	SPIN,
	HYPERCALLS,
	WRITE_PMCR,
	START_COUNTER,
	STOP_COUNTER,
	READ_COUNTER,
	READ_OVERFLOWS,
	STOP_READ_START,
};

#ifdef __aarch64__
#include <linux/kvm.h>

/* One page of any size, at address zero. */
#define MEMORY_BYTES	0x10000
/* Up to the end of the last vector in use. */
#define CODE_BYTES	0x404
#define CORE_REG(name)	(KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE | \
			 KVM_REG_ARM_CORE_REG(name))

struct vmm {
	int vm;
	int vcpu;
	void *memory;
	struct kvm_run *run;
	size_t run_bytes;
};

/*
 * The guest starts at address zero with its MMU off and interrupts masked. It
 * runs the routine that x3 names on x0 to x2, and stores the result just past
 * its memory, which KVM hands to us as a device access.
 */
asm(".pushsection .rodata\n"
"	.balign	4\n"
"guest_code:\n"
"	msr	vbar_el1, xzr\n"
"	isb\n"
".Lnext:	adr	x4, .Ltable\n"
"	add	x4, x4, x3, lsl #2\n"
"	br	x4\n"
".Ldone:	mov	x4, #0x10000\n"
"	str	x0, [x4]\n"
"	b	.Lnext\n"

".Ltable:\n"
"	b	.Lspin\n"
"	b	.Lhypercalls\n"
"	b	.Lwrite_pmcr\n"
"	b	.Lstart_counter\n"
"	b	.Lstop_counter\n"
"	b	.Lread_counter\n"
"	b	.Lread_overflows\n"
"	b	.Lstop_read_start\n"

".Lspin:	cbz	x0, 2f\n"
"1:	subs	x0, x0, #1\n"
"	b.ne	1b\n"
"2:	cbz	x1, .Ldone\n"
"	mov	x4, #0x3c0\n"		/* EL0, interrupts still masked */
"	msr	spsr_el1, x4\n"
"	adr	x4, 3f\n"
"	msr	elr_el1, x4\n"
"	eret\n"
"3:	subs	x1, x1, #1\n"
"	b.ne	3b\n"
"	svc	#0\n"

".Lhypercalls:\n"
"	mov	x19, x0\n"
"1:	cbz	x19, .Ldone\n"
"	mov	x0, #0x80000000\n"	/* SMCCC_VERSION */
"	hvc	#0\n"
"	sub	x19, x19, #1\n"
"	b	1b\n"

".Lwrite_pmcr:\n"
"	msr	pmcr_el0, x0\n"
"	isb\n"
"	mrs	x0, pmcr_el0\n"
"	b	.Ldone\n"

".Lstart_counter:\n"
"	bl	.Lselect\n"
"	msr	pmcntenclr_el0, x4\n"
"	msr	pmxevtyper_el0, x1\n"
"	b.eq	1f\n"
"	msr	pmxevcntr_el0, x2\n"
"	b	2f\n"
"1:	msr	pmccntr_el0, x2\n"
"2:	msr	pmovsclr_el0, x4\n"
"	msr	pmcntenset_el0, x4\n"
"	b	.Ldone\n"

".Lstop_counter:\n"
"	bl	.Lselect\n"
"	msr	pmcntenclr_el0, x4\n"
"	b	.Ldone\n"

".Lread_counter:\n"
"	bl	.Lselect\n"
"	b.eq	1f\n"
"	mrs	x0, pmxevcntr_el0\n"
"	b	.Ldone\n"
"1:	mrs	x0, pmccntr_el0\n"
"	b	.Ldone\n"

".Lread_overflows:\n"
"	mrs	x0, pmovsset_el0\n"
"	b	.Ldone\n"

".Lstop_read_start:\n"
"	mrs	x1, pmcr_el0\n"
"	bic	x2, x1, #1\n"
"1:	cbz	x0, .Ldone\n"
"	msr	pmcr_el0, x2\n"
"	mrs	x4, pmccntr_el0\n"
"	.irp	n, 0, 1, 2, 3, 4\n"
"	mrs	x4, pmevcntr\\n\\()_el0\n"
"	.endr\n"
"	msr	pmcr_el0, x1\n"
"	sub	x0, x0, #1\n"
"	b	1b\n"

/* Select counter x0. Leaves its mask in x4, and "eq" if it is the cycle counter. */
".Lselect:\n"
"	msr	pmselr_el0, x0\n"
"	isb\n"
"	mov	x4, #1\n"
"	lsl	x4, x4, x0\n"
"	cmp	x0, #31\n"
"	ret\n"

/* The vector for a fault at EL1 stores to the wrong address; the next is for the SVC. */
"	.org	guest_code + 0x200\n"
"	mov	x4, #0x20000\n"
"	str	x0, [x4]\n"
"	.org	guest_code + 0x400\n"
"	b	.Ldone\n"
"	.popsection\n");

static bool add_memory(struct vmm *vmm)
{
	struct kvm_userspace_memory_region region = { .memory_size = MEMORY_BYTES };
	const void *code;

	vmm->memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (vmm->memory == MAP_FAILED)
		return false;
	asm("adrp %0, guest_code\n\tadd %0, %0, :lo12:guest_code" : "=r" (code));
	memcpy(vmm->memory, code, CODE_BYTES);
	region.userspace_addr = (uintptr_t)vmm->memory;
	return !ioctl(vmm->vm, KVM_SET_USER_MEMORY_REGION, &region);
}

static bool add_vcpu(struct vmm *vmm, bool virtual_pmu)
{
	struct kvm_device_attr pmu = {
		.group = KVM_ARM_VCPU_PMU_V3_CTRL,
		.attr = KVM_ARM_VCPU_PMU_V3_INIT,
	};
	struct kvm_vcpu_init init;

	vmm->vcpu = ioctl(vmm->vm, KVM_CREATE_VCPU, 0);
	if (vmm->vcpu < 0 || ioctl(vmm->vm, KVM_ARM_PREFERRED_TARGET, &init))
		return false;
	init.features[0] |= virtual_pmu << KVM_ARM_VCPU_PMU_V3;
	if (ioctl(vmm->vcpu, KVM_ARM_VCPU_INIT, &init) ||
	    (virtual_pmu && ioctl(vmm->vcpu, KVM_SET_DEVICE_ATTR, &pmu)))
		return false;
	vmm->run = mmap(NULL, vmm->run_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, vmm->vcpu, 0);
	return vmm->run != MAP_FAILED;
}

struct vmm *vmm_create(bool virtual_pmu)
{
	struct vmm *vmm = malloc(sizeof(*vmm));
	int kvm, error;

	if (!vmm)
		return NULL;
	*vmm = (struct vmm){ .vm = -1, .vcpu = -1, .memory = MAP_FAILED, .run = MAP_FAILED };
	kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	if (kvm >= 0) {
		vmm->run_bytes = ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
		vmm->vm = ioctl(kvm, KVM_CREATE_VM,
				ioctl(kvm, KVM_CHECK_EXTENSION, KVM_CAP_ARM_VM_IPA_SIZE));
		close(kvm);
	}
	if (vmm->vm >= 0 && add_memory(vmm) && add_vcpu(vmm, virtual_pmu))
		return vmm;

	error = errno;
	vmm_destroy(vmm);
	errno = error;
	return NULL;
}

void vmm_destroy(struct vmm *vmm)
{
	if (!vmm)
		return;
	if (vmm->run != MAP_FAILED)
		munmap(vmm->run, vmm->run_bytes);
	if (vmm->memory != MAP_FAILED)
		munmap(vmm->memory, MEMORY_BYTES);
	if (vmm->vcpu >= 0)
		close(vmm->vcpu);
	if (vmm->vm >= 0)
		close(vmm->vm);
	free(vmm);
}

static void set_register(struct vmm *vmm, uint64_t id, uint64_t value)
{
	struct kvm_one_reg reg = { .id = id, .addr = (uintptr_t)&value };

	if (ioctl(vmm->vcpu, KVM_SET_ONE_REG, &reg))
		err(1, "setting a register of the guest");
}

static uint64_t call(struct vmm *vmm, enum routine routine, uint64_t x0, uint64_t x1, uint64_t x2)
{
	uint64_t result;

	set_register(vmm, CORE_REG(regs.regs[0]), x0);
	set_register(vmm, CORE_REG(regs.regs[1]), x1);
	set_register(vmm, CORE_REG(regs.regs[2]), x2);
	set_register(vmm, CORE_REG(regs.regs[3]), routine);

	while (ioctl(vmm->vcpu, KVM_RUN, 0))
		if (errno != EINTR)
			err(1, "running the guest");
	if (vmm->run->exit_reason != KVM_EXIT_MMIO)
		errx(1, "the guest stopped with KVM exit %u", vmm->run->exit_reason);
	if (vmm->run->mmio.phys_addr != MEMORY_BYTES)
		errx(1, "the guest took an exception in routine %d", routine);
	memcpy(&result, vmm->run->mmio.data, sizeof(result));
	return result;
}
#else
struct vmm *vmm_create(bool virtual_pmu)
{
	errno = ENODEV;
	return NULL;
}

void vmm_destroy(struct vmm *vmm)
{
}

static uint64_t call(struct vmm *vmm, enum routine routine, uint64_t x0, uint64_t x1, uint64_t x2)
{
	errx(1, "only an arm64 program can run a guest");
}
#endif

void vmm_spin(struct vmm *vmm, unsigned long kernel_turns, unsigned long user_turns)
{
	call(vmm, SPIN, kernel_turns, user_turns, 0);
}

void vmm_hypercalls(struct vmm *vmm, unsigned long calls)
{
	call(vmm, HYPERCALLS, calls, 0, 0);
}

bool vmm_pmu_enable(struct vmm *vmm, bool wide)
{
	uint64_t pmcr = PMCR_ENABLE | (wide ? PMCR_LONG_CYCLES | PMCR_LONG_EVENTS : 0);

	return call(vmm, WRITE_PMCR, pmcr, 0, 0) & PMCR_LONG_EVENTS;
}

void vmm_counter_start(struct vmm *vmm, unsigned int counter, uint32_t selector, uint64_t value)
{
	call(vmm, START_COUNTER, counter, selector, value);
}

void vmm_counter_stop(struct vmm *vmm, unsigned int counter)
{
	call(vmm, STOP_COUNTER, counter, 0, 0);
}

uint64_t vmm_counter_read(struct vmm *vmm, unsigned int counter)
{
	return call(vmm, READ_COUNTER, counter, 0, 0);
}

bool vmm_counter_overflowed(struct vmm *vmm, unsigned int counter)
{
	return call(vmm, READ_OVERFLOWS, 0, 0, 0) >> counter & 1;
}

void vmm_stop_read_start(struct vmm *vmm, unsigned long rounds)
{
	call(vmm, STOP_READ_START, rounds, 0, 0);
}
