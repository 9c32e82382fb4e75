// SPDX-License-Identifier: GPL-2.0
/*
 * Every combination of exclude_user, _kernel, _hv, _host and _guest, against
 * work of known length in each place where code can run.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../kselftest.h"
#include "lib/exclude.h"
#include "lib/perf.h"
#include "lib/system.h"
#include "lib/vmm.h"

#define TURNS			1000000
#define SYSCALLS		2000
#define HYPERCALLS		100
/* User instructions in one turn of make_syscalls(). */
#define SYSCALL_INSTRUCTIONS	3
/* No kernel or hypervisor is entered and left in fewer instructions. */
#define SHORTEST_TRAP		20
/* The most that this program and the guest run around the work. */
#define GLUE			500

#define SYSLOG_ACTION_READ_ALL		3
#define SYSLOG_ACTION_SIZE_BUFFER	10

static const char *const exclude_names[] = { "user", "kernel", "hv", "host", "guest" };

enum mode { VHE, NVHE, NO_EL2, NO_FILTERS };
static const char *const mode_names[] = { "vhe", "nvhe", "no_el2", "no_filters" };

/* "Own" code is the host's where there are guests. */
enum place { OWN_USER, OWN_KERNEL, GUEST_USER, GUEST_KERNEL, HYPERVISOR };
static const char *const place_names[] = {
	"own user", "own kernel", "guest user", "guest kernel", "hypervisor",
};

struct machine {
	char *pmu;
	enum mode mode;
	struct vmm *vmm;
};

/* Three events that run side by side. */
struct counts {
	uint64_t unfiltered;
	uint64_t tested;
	/* The tested event with exclude_hv the other way. */
	uint64_t twin;
};

/* The table in Documentation/admin-guide/perf/armpmu/exclusion.rst. */
static bool is_counted(enum mode mode, unsigned int excluded, enum place place)
{
	static const unsigned int dropped_by[] = {
		[OWN_USER]	= USER | HOST,
		[OWN_KERNEL]	= KERNEL | HOST,
		[GUEST_USER]	= USER | GUEST,
		[GUEST_KERNEL]	= KERNEL | GUEST,
		[HYPERVISOR]	= HV | HOST,
	};

	if (mode == NO_EL2)
		excluded &= ~HOST;
	if (place == HYPERVISOR && mode != NVHE)
		return false;
	return !(excluded & dropped_by[place]);
}

static void make_syscalls(unsigned long calls)
{
#ifdef __aarch64__
	register long number asm("x8") = SYS_getppid;
	register long result asm("x0");
#else
	register long number asm("r7") = SYS_getppid;
	register long result asm("r0");
#endif

	asm volatile("1: svc #0\n\tsubs %0, %0, #1\n\tbne 1b"
		     : "+r" (calls), "=&r" (result) : "r" (number) : "cc", "memory");
}

static void work(const struct machine *machine, enum place place)
{
	if (place == OWN_USER)
		spin(TURNS);
	else if (place == OWN_KERNEL)
		make_syscalls(SYSCALLS);
	else if (place == GUEST_USER)
		vmm_spin(machine->vmm, 0, TURNS);
	else if (place == GUEST_KERNEL)
		vmm_spin(machine->vmm, TURNS, 0);
	else
		vmm_hypercalls(machine->vmm, HYPERCALLS);
}

static struct perf_event_attr attr_for(const struct machine *machine, unsigned int excluded)
{
	struct perf_event_attr attr;

	if (!pmu_event_attr(machine->pmu, "inst_retired", &attr))
		ksft_exit_skip("%s has no INST_RETIRED\n", machine->pmu);
	return excluding(attr, excluded);
}

static int open_event(const struct machine *machine, unsigned int excluded, int group)
{
	struct perf_event_attr attr = attr_for(machine, excluded);
	int fd;

	attr.disabled = group < 0;
	fd = perf_open(&attr, 0, -1, group);
	if (fd < 0)
		ksft_exit_fail_msg("exclusion %#x: %s\n", excluded, strerror(-fd));
	return fd;
}

static struct counts measure(const struct machine *machine, unsigned int excluded, enum place place)
{
	int leader = open_event(machine, 0, -1);
	int tested = open_event(machine, excluded, leader);
	int twin = open_event(machine, excluded ^ HV, leader);
	struct counts counts;

	perf_enable(leader);
	work(machine, place);
	perf_disable(leader);
	counts = (struct counts){ perf_count(leader), perf_count(tested), perf_count(twin) };
	close(twin);
	close(tested);
	close(leader);
	return counts;
}

static bool within(const char *what, enum place place, int64_t count, int64_t low, int64_t high)
{
	if (low <= count && count <= high)
		return true;
	ksft_print_msg("%s code: %s is %" PRId64 ", not %" PRId64 " to %" PRId64 "\n",
		       place_names[place], what, count, low, high);
	return false;
}

/* A loop's length is known. What interrupts add to it shows in the unfiltered count. */
static bool loop_is_right(const struct machine *machine, unsigned int excluded, enum place place)
{
	const int64_t length = TURNS * SPIN_INSTRUCTIONS;
	struct counts counts = measure(machine, excluded, place);
	int64_t expected = is_counted(machine->mode, excluded, place) ? length : 0;
	bool sees_interrupts = is_counted(machine->mode, excluded, OWN_KERNEL) ||
			       is_counted(machine->mode, excluded, HYPERVISOR);

	return within("the unfiltered count", place, counts.unfiltered, length, length * 5 / 4) &&
	       within("the count", place, counts.tested, expected,
		      expected + (sees_interrupts ? counts.unfiltered - length : GLUE));
}

/* The kernel's share of a loop of system calls is all that is not the loop itself. */
static bool kernel_is_right(const struct machine *machine, unsigned int excluded)
{
	const int64_t user = SYSCALLS * SYSCALL_INSTRUCTIONS;
	struct counts counts = measure(machine, excluded, OWN_KERNEL);
	int64_t kernel = counts.unfiltered - user;
	int64_t expected = is_counted(machine->mode, excluded, OWN_USER) * user +
			   is_counted(machine->mode, excluded, OWN_KERNEL) * kernel;

	return within("its length", OWN_KERNEL, kernel, SYSCALLS * SHORTEST_TRAP, INT64_MAX) &&
	       within("the count", OWN_KERNEL, counts.tested, expected - GLUE, expected + GLUE);
}

/* Nothing runs in the hypervisor alone, so it shows as the difference between twins. */
static bool hypervisor_is_right(const struct machine *machine, unsigned int excluded)
{
	struct counts counts = measure(machine, excluded, machine->vmm ? HYPERVISOR : OWN_KERNEL);
	int64_t share = excluded & HV ? counts.twin - counts.tested : counts.tested - counts.twin;

	if (!is_counted(machine->mode, excluded & ~HV, HYPERVISOR))
		return within("what exclude_hv drops", HYPERVISOR, share, 0, 0);
	return within("what exclude_hv drops", HYPERVISOR, share, HYPERCALLS * SHORTEST_TRAP,
		      counts.unfiltered - HYPERCALLS * SHORTEST_TRAP);
}

static bool is_right(const struct machine *machine, unsigned int excluded)
{
	bool right = loop_is_right(machine, excluded, OWN_USER);

	right &= kernel_is_right(machine, excluded);
	right &= hypervisor_is_right(machine, excluded);
	if (machine->vmm) {
		right &= loop_is_right(machine, excluded, GUEST_USER);
		right &= loop_is_right(machine, excluded, GUEST_KERNEL);
	}
	return right;
}

static bool opening_gives(const struct perf_event_attr *attr, int error)
{
	int fd = perf_open(attr, 0, -1, -1);
	int seen = fd < 0 ? -fd : 0;

	if (fd >= 0)
		close(fd);
	if (seen != error)
		ksft_print_msg("opening gave errno %d, not %d\n", seen, error);
	return seen == error;
}

static void test_combination(const struct machine *machine, unsigned int excluded)
{
	struct perf_event_attr attr = attr_for(machine, excluded);
	char name[64] = "";

	for (int bit = 0; bit < ARRAY_SIZE(exclude_names); bit++)
		if (excluded >> bit & 1)
			strcat(strcat(name, "_"), exclude_names[bit]);
	ksft_test_result(machine->mode == NO_FILTERS ? opening_gives(&attr, excluded ? EINVAL : 0) :
						       is_right(machine, excluded),
			 "%s.exclude%s\n", mode_names[machine->mode], excluded ? name : "_nothing");
}

static void test_idle(const struct machine *machine)
{
	struct perf_event_attr attr = attr_for(machine, 0);

	attr.exclude_idle = 1;
	ksft_test_result(opening_gives(&attr, machine->mode == NO_FILTERS ? EINVAL : EOPNOTSUPP),
			 "%s.idle_is_refused\n", mode_names[machine->mode]);
}

/* Only the boot log tells which mode KVM is in. */
static bool kernel_said(const char *text)
{
	int size = klogctl(SYSLOG_ACTION_SIZE_BUFFER, NULL, 0);
	char *log = size > 0 ? calloc(size + 1, 1) : NULL;
	bool said = log && klogctl(SYSLOG_ACTION_READ_ALL, log, size) > 0 && strstr(log, text);

	free(log);
	return said;
}

static enum mode find_mode(const struct machine *machine)
{
	if (!strcmp(machine->pmu, "armv7_cortex_a5") || !strcmp(machine->pmu, "armv7_cortex_a8") ||
	    !strcmp(machine->pmu, "armv7_cortex_a9"))
		return NO_FILTERS;
	if (machine->vmm && kernel_said(": VHE mode initialized"))
		return VHE;
	if (machine->vmm && kernel_said("VHE mode initialized"))
		return NVHE;
	if (kernel_said("started at EL1") || kernel_said("CPU: ARMv7"))
		return NO_EL2;
	ksft_exit_skip("needs the boot log, and KVM if the kernel started at EL2\n");
}

int main(void)
{
	struct machine machine = { .pmu = cpu_pmu_name(0) };

	ksft_print_header();
	if (!machine.pmu || pin_to_cpu(0))
		ksft_exit_skip("needs to run on CPU 0, with a PMU\n");
	machine.vmm = vmm_create(false);
	machine.mode = find_mode(&machine);

	/* Take the page faults and KVM's first-run work outside any measurement. */
	if (machine.vmm)
		vmm_spin(machine.vmm, 1, 1);

	ksft_set_plan(COMBINATIONS + 1);
	for (unsigned int excluded = 0; excluded < COMBINATIONS; excluded++)
		test_combination(&machine, excluded);
	test_idle(&machine);

	vmm_destroy(machine.vmm);
	free(machine.pmu);
	ksft_finished();
}
