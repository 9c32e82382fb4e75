// SPDX-License-Identifier: GPL-2.0
/* Reboot, or kexec a stub that turns the machine off, while every CPU counts cycles. */
#include <err.h>
#include <linux/kexec.h>
#include <linux/perf_event.h>
#include <linux/reboot.h>
#include <stdint.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In the RAM of a virt board. */
#define STUB_ADDRESS 0x60000000UL

/* PSCI SYSTEM_OFF, through HVC. */
static const uint32_t stub[] = {
#ifdef __aarch64__
	0x52b08000,	/* mov w0, #0x84000000 */
	0x72800100,	/* movk w0, #8 */
	0xd4000002,	/* hvc #0 */
#else
	0xe3a00008,	/* mov r0, #8 */
	0xe3480400,	/* movt r0, #0x8400 */
	0xe1400070,	/* hvc #0 */
#endif
};

int main(int argc, char **argv)
{
	struct perf_event_attr cycles = { .size = sizeof(cycles), .type = PERF_TYPE_HARDWARE };
	struct kexec_segment segment = { stub, sizeof(stub), (void *)STUB_ADDRESS, getpagesize() };

	if (argc != 2 || (strcmp(argv[1], "reboot") && strcmp(argv[1], "kexec")))
		errx(2, "say reboot or kexec");

	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		if (syscall(SYS_perf_event_open, &cycles, -1, cpu, -1, 0) < 0)
			err(1, "counting on CPU %d", cpu);
	}

	if (!strcmp(argv[1], "reboot"))
		reboot(LINUX_REBOOT_CMD_RESTART);
	else if (!syscall(SYS_kexec_load, STUB_ADDRESS, 1, &segment, KEXEC_ARCH_DEFAULT))
		reboot(LINUX_REBOOT_CMD_KEXEC);
	err(1, "%s", argv[1]);
}
