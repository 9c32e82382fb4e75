// SPDX-License-Identifier: GPL-2.0
/* kexec into a few instructions that switch the machine off, through PSCI and an HVC. */
#include <err.h>
#include <linux/kexec.h>
#include <linux/reboot.h>
#include <stdint.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In the RAM of QEMU's virt machine, far from the kernel. */
#define ENTRY		0x60000000UL
#define PAGE_BYTES	4096

static const uint32_t power_off[] = {
#ifdef __aarch64__
	0x52800100,	/* mov	w0, #8 */
	0x72b08000,	/* movk	w0, #0x8400, lsl #16 */
	0xd4000002,	/* hvc	#0 */
#else
	0xe3000008,	/* movw	r0, #8 */
	0xe3480400,	/* movt	r0, #0x8400 */
	0xe1400070,	/* hvc	#0 */
#endif
};

int main(void)
{
	struct kexec_segment segment = { power_off, sizeof(power_off), (void *)ENTRY, PAGE_BYTES };

	if (syscall(SYS_kexec_load, ENTRY, 1, &segment, KEXEC_ARCH_DEFAULT))
		err(1, "kexec_load");
	reboot(LINUX_REBOOT_CMD_KEXEC);
	err(1, "kexec");
}
