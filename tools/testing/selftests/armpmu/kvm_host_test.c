// SPDX-License-Identifier: GPL-2.0
/*
 * The host's events while KVM works on the same registers: it rewrites
 * selectors (VHE), enables (non-VHE), PMUSERENR and PMSELR behind the driver.
 */
#include <setjmp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "../kselftest_harness.h"
#include "lib/perf.h"
#include "lib/ring.h"
#include "lib/system.h"
#include "lib/vmm.h"

#define TURNS		100000
#define LENGTH		(TURNS * SPIN_INSTRUCTIONS)
/* The most that this program runs around one loop or one entry to the guest. */
#define GLUE		400
#define MAX_COUNTERS	31
#define USER_ACCESS	"/proc/sys/kernel/perf_user_access"

/* Whose user code an event counts. */
enum side { HOST = 1, GUEST = 2, BOTH = HOST | GUEST };

FIXTURE(kvm_host) {
	char *pmu;
	struct vmm *vmm;
	char *user_access;
};

FIXTURE_SETUP(kvm_host)
{
	struct perf_event_attr attr;

	ASSERT_EQ(0, pin_to_cpu(0));
	self->pmu = cpu_pmu_name(0);
	if (!self->pmu || !pmu_event_attr(self->pmu, "inst_retired", &attr))
		SKIP(return, "needs a PMU that counts instructions");
	self->vmm = vmm_create(false);
	if (!self->vmm)
		SKIP(return, "needs KVM: %s", strerror(errno));
	/* Take the page faults and KVM's first-run work outside any measurement. */
	vmm_spin(self->vmm, 1, 1);
	self->user_access = read_line(USER_ACCESS);
}

FIXTURE_TEARDOWN(kvm_host)
{
	if (self->user_access)
		write_text(self->user_access, USER_ACCESS);
	free(self->user_access);
	vmm_destroy(self->vmm);
	free(self->pmu);
}

static struct perf_event_attr instructions(const char *pmu, const char *terms, enum side side)
{
	struct perf_event_attr attr;

	if (!pmu_event_attr(pmu, terms, &attr))
		ksft_exit_fail_msg("sysfs does not describe %s/%s/\n", pmu, terms);
	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.exclude_host = !(side & HOST);
	attr.exclude_guest = !(side & GUEST);
	return attr;
}

static int open_event(const struct perf_event_attr *attr)
{
	int fd = perf_open(attr, 0, -1, -1);

	if (fd < 0)
		ksft_exit_fail_msg("opening an event: %s\n", strerror(-fd));
	return fd;
}

static int open_counting(const char *pmu, enum side side)
{
	struct perf_event_attr attr = instructions(pmu, "inst_retired", side);

	return open_event(&attr);
}

static int start_counting(const char *pmu, enum side side)
{
	int fd = open_counting(pmu, side);

	perf_enable(fd);
	return fd;
}

struct mapped_event {
	int fd;
	struct ring ring;
};

static struct mapped_event start_mapped(const struct perf_event_attr *attr)
{
	int fd = open_event(attr);
	struct mapped_event event = { fd, ring_map(fd, attr, 1) };

	perf_enable(fd);
	return event;
}

/* One loop in the host and two in the guest, so that each side has its own total. */
static void run_both(struct vmm *vmm)
{
	spin(TURNS);
	vmm_spin(vmm, 0, 2 * TURNS);
}

static uint64_t length_of_both(enum side side)
{
	return (side & HOST ? LENGTH : 0) + (side & GUEST ? 2 * LENGTH : 0);
}

#define EXPECT_COUNT(length, glue, count) do {	\
	uint64_t counted = (count);		\
						\
	EXPECT_LE(length, counted);		\
	EXPECT_GE((length) + (glue), counted);	\
} while (0)

static unsigned int programmable_counters(const char *pmu)
{
	struct perf_event_attr attr = instructions(pmu, "event=0", BOTH);
	int fds[MAX_COUNTERS];
	unsigned int count;

	attr.disabled = 0;
	for (count = 0; count < MAX_COUNTERS; count++) {
		fds[count] = perf_open(&attr, 0, -1, count ? fds[0] : -1);
		if (fds[count] < 0)
			break;
	}
	for (unsigned int i = 0; i < count; i++)
		close(fds[i]);
	return count;
}

static uint64_t scaled(struct reading reading)
{
	return reading.time_running ?
	       (double)reading.count * reading.time_enabled / reading.time_running : 0;
}

/* Each round is short beside a turn on the counters, so the mix of work is steady. */
static void run_mix(struct vmm *vmm)
{
	for (int round = 0; round < 500; round++)
		run_both(vmm);
}

/* Every rotation happens with the vCPU loaded. */
static void run_guest_only(struct vmm *vmm)
{
	vmm_spin(vmm, 0, 1500 * TURNS);
}

/* Twice as many events as counters must give what two events give with a counter each. */
static void compare_rotating(struct __test_metadata *_metadata, const char *pmu, struct vmm *vmm,
			     void (*work)(struct vmm *vmm))
{
	unsigned int events = 2 * programmable_counters(pmu);
	int fds[2 * MAX_COUNTERS];
	uint64_t unshared[2];
	double worst = 0;

	ASSERT_LE(4, events);
	for (int i = 0; i < 2; i++)
		fds[i] = open_counting(pmu, i ? GUEST : HOST);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_ENABLE));
	work(vmm);
	for (int i = 0; i < 2; i++) {
		unshared[i] = perf_count(fds[i]);
		close(fds[i]);
	}
	ASSERT_LE(1000 * LENGTH, unshared[1]);

	for (int i = 0; i < events; i++)
		fds[i] = open_counting(pmu, i % 2 ? GUEST : HOST);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_ENABLE));
	work(vmm);
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_DISABLE));
	for (int i = 0; i < events; i++) {
		struct reading reading = perf_read(fds[i]);
		uint64_t error = llabs((int64_t)(scaled(reading) - unshared[i % 2]));

		EXPECT_LT(reading.time_running, reading.time_enabled);
		EXPECT_GE(unshared[i % 2] / 50 + 10 * GLUE, error);
		if (unshared[i % 2] > LENGTH && worst < 100.0 * error / unshared[i % 2])
			worst = 100.0 * error / unshared[i % 2];
	}
	TH_LOG("%u events; the scaled counts are within %.2f%%", events, worst);
}

TEST_F_TIMEOUT(kvm_host, events_rotate_across_guest_entries, 120)
{
	compare_rotating(_metadata, self->pmu, self->vmm, run_mix);
}

TEST_F_TIMEOUT(kvm_host, events_rotate_while_the_guest_runs, 120)
{
	compare_rotating(_metadata, self->pmu, self->vmm, run_guest_only);
}

#define RIVAL_TURNS 10

/*
 * Run the guest while a second task, with this event or none, keeps taking the
 * CPU from the loaded vCPU. Returns the sum of what its turns return, and adds
 * the number of entries to the guest to @entries.
 */
static uint64_t run_with_rival(struct __test_metadata *_metadata, struct vmm *vmm,
			       const struct perf_event_attr *attr,
			       uint64_t (*turn)(const struct mapped_event *event),
			       unsigned int *entries)
{
	uint64_t *seen = mmap(NULL, sizeof(*seen), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct rusage before, after;
	int status;
	pid_t pid;

	ASSERT_TRUE(seen != MAP_FAILED);
	getrusage(RUSAGE_SELF, &before);
	pid = fork();
	ASSERT_LE(0, pid);
	if (!pid) {
		struct mapped_event event = {};

		if (attr)
			event = start_mapped(attr);
		for (int i = 0; i < RIVAL_TURNS; i++) {
			sleep_ns(1000000);
			*seen += turn(&event);
		}
		_exit(0);
	}
	do {
		vmm_spin(vmm, 0, 50 * TURNS);
		++*entries;
	} while (!waitpid(pid, &status, WNOHANG));
	getrusage(RUSAGE_SELF, &after);

	EXPECT_EQ(0, status);
	EXPECT_LE(RIVAL_TURNS, after.ru_nivcsw - before.ru_nivcsw);
	return *seen;
}

static uint64_t count_one_loop(const struct mapped_event *event)
{
	uint64_t before = perf_count(event->fd);

	spin(TURNS);
	return perf_count(event->fd) - before;
}

/*
 * A task's events leave before its vCPU is put, so the selector stays as KVM
 * set it for the guest. The next task asks for the very same selector.
 */
TEST_F_TIMEOUT(kvm_host, selector_after_a_switch_from_a_loaded_vcpu, 120)
{
	for (enum side side = HOST; side <= BOTH; side++) {
		struct perf_event_attr attr = instructions(self->pmu, "inst_retired", side);
		unsigned int entries = 0;
		int fd = start_counting(self->pmu, side);
		uint64_t seen = run_with_rival(_metadata, self->vmm, &attr, count_one_loop,
					       &entries);

		EXPECT_COUNT(side & HOST ? RIVAL_TURNS * LENGTH : 0, RIVAL_TURNS * GLUE, seen);
		spin(TURNS);
		EXPECT_COUNT((side & GUEST ? 50ULL * entries * LENGTH : 0) +
			     (side & HOST ? LENGTH : 0), (entries + 5) * GLUE, perf_count(fd));
		close(fd);
	}
}

/* The event uses up its one overflow in the guest, and so leaves with the vCPU loaded. */
TEST_F(kvm_host, selector_after_leaving_in_an_interrupt)
{
	struct perf_event_attr attr = instructions(self->pmu, "inst_retired", GUEST);
	uint64_t stopped_at;
	int fd;

	attr.sample_period = LENGTH;
	fd = open_event(&attr);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_REFRESH, 1));
	vmm_spin(self->vmm, 0, 100 * TURNS);
	stopped_at = perf_count(fd);
	EXPECT_COUNT(LENGTH, 50 * LENGTH, stopped_at);

	perf_enable(fd);
	spin(TURNS);
	EXPECT_EQ(stopped_at, perf_count(fd));
}

/* Each kind of event takes over the counter from each other kind, after KVM has switched it. */
TEST_F(kvm_host, enables_when_a_counter_changes_sides)
{
	for (enum side first = HOST; first <= BOTH; first++) {
		for (enum side second = HOST; second <= BOTH; second++) {
			int old = start_counting(self->pmu, first), new;
			uint64_t stopped_at;

			run_both(self->vmm);
			perf_disable(old);
			stopped_at = perf_count(old);
			EXPECT_COUNT(length_of_both(first), 2 * GLUE, stopped_at);

			new = start_counting(self->pmu, second);
			run_both(self->vmm);
			run_both(self->vmm);
			EXPECT_COUNT(2 * length_of_both(second), 4 * GLUE, perf_count(new));
			EXPECT_EQ(stopped_at, perf_count(old));
			close(new);
			close(old);
		}
	}
}

/* A change to one event must not start or stop another that KVM is in charge of. */
TEST_F(kvm_host, enables_when_a_neighbour_changes)
{
	int host = start_counting(self->pmu, HOST);
	int guest = start_counting(self->pmu, GUEST);

	for (enum side side = HOST; side <= BOTH; side++) {
		int neighbour = start_counting(self->pmu, side);

		run_both(self->vmm);
		close(neighbour);
		run_both(self->vmm);
	}
	/* The host also opens and closes three events. A mistake would add a whole loop. */
	EXPECT_COUNT(6 * length_of_both(HOST), LENGTH * 3 / 4, perf_count(host));
	EXPECT_COUNT(6 * length_of_both(GUEST), GLUE, perf_count(guest));
}

/* KVM zeroes PMSELR at each entry, between two accesses to the same counter. */
TEST_F(kvm_host, pmselr_after_a_guest_entry)
{
	unsigned int counters = programmable_counters(self->pmu);
	int first = start_counting(self->pmu, HOST);

	ASSERT_LE(2, counters);
	for (int i = 1; i < counters; i++) {
		int fd = start_counting(self->pmu, GUEST);

		EXPECT_EQ(0, perf_count(fd));
		run_both(self->vmm);
		EXPECT_COUNT(length_of_both(GUEST), GLUE, perf_count(fd));
	}
	EXPECT_COUNT((counters - 1) * length_of_both(HOST), LENGTH - 1, perf_count(first));
}

/* The interrupt reloads both counters, and sometimes does so with the vCPU loaded. */
TEST_F(kvm_host, samples_stay_on_their_side)
{
	/* No period ends close to the end of a loop, where a late interrupt would change sides. */
	const unsigned int rounds = 50, period = 5 * LENGTH - LENGTH / 25;
	struct mapped_event events[2];

	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = instructions(self->pmu, "inst_retired",
							   i ? GUEST : HOST);

		attr.sample_period = period;
		attr.sample_type = PERF_SAMPLE_IP;
		events[i].fd = open_event(&attr);
		events[i].ring = ring_map(events[i].fd, &attr, 1);
	}
	ASSERT_EQ(0, prctl(PR_TASK_PERF_EVENTS_ENABLE));
	for (int round = 0; round < rounds; round++)
		run_both(self->vmm);
	for (int i = 0; i < 2; i++) {
		uint64_t length = rounds * length_of_both(i ? GUEST : HOST);
		unsigned int on_its_side = 0, skidded = 0;
		struct sample sample;

		EXPECT_COUNT(length, 2 * rounds * GLUE, perf_count(events[i].fd));
		while (ring_next(&events[i].ring, &sample)) {
			on_its_side += sample.mode ==
				       (i ? PERF_RECORD_MISC_GUEST_USER : PERF_RECORD_MISC_USER);
			skidded += !i && sample.mode == PERF_RECORD_MISC_KERNEL;
		}
		EXPECT_EQ(length / period, on_its_side + skidded);
		/* A late interrupt can find that the host's tick has come first. */
		EXPECT_LE(skidded, hardware_is_harsh("late-irq") ? 1 : 0);
	}
}

#ifdef __aarch64__
static sigjmp_buf trapped;

static void on_trap(int signal)
{
	siglongjmp(trapped, 1);
}

/* Returns false if the access traps. */
static bool read_counter(unsigned long counter, uint64_t *value)
{
	signal(SIGILL, on_trap);
	if (sigsetjmp(trapped, 1))
		return false;
	if (counter == VMM_CYCLE_COUNTER)
		asm volatile("mrs %0, pmccntr_el0" : "=r" (*value));
	else
		asm volatile("msr pmselr_el0, %1\n\tisb\n\tmrs %0, pmxevcntr_el0"
			     : "=r" (*value) : "r" (counter));
	return true;
}

/* How many of the first counter and the cycle counter this task can read. */
static uint64_t readable_counters(const struct mapped_event *unused)
{
	uint64_t value;

	return read_counter(0, &value) + read_counter(VMM_CYCLE_COUNTER, &value);
}

/* Whether a direct read works, and lies between two calls of read(). */
static uint64_t direct_read_agrees(const struct mapped_event *event)
{
	const struct perf_event_mmap_page *page = event->ring.page;
	uint64_t before = perf_count(event->fd), value;
	unsigned int sequence, shift;
	bool readable;

	do {
		sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		readable = page->index && read_counter(page->index - 1, &value);
		shift = 64 - page->pmc_width;
		value = readable ? page->offset + ((int64_t)(value << shift) >> shift) : 0;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
	} while (sequence != page->lock);
	return readable && before < value && value < perf_count(event->fd);
}

TEST_F(kvm_host, direct_reads_after_running_a_vcpu)
{
	struct perf_event_attr attr = instructions(self->pmu, "inst_retired,rdpmc", HOST);
	struct mapped_event event;

	ASSERT_EQ(0, write_text("1", USER_ACCESS));
	event = start_mapped(&attr);
	for (int round = 0; round < 10; round++) {
		run_both(self->vmm);
		EXPECT_TRUE(direct_read_agrees(&event));
	}
	EXPECT_COUNT(10 * LENGTH, 30 * GLUE, perf_count(event.fd));
}

TEST_F_TIMEOUT(kvm_host, a_task_without_events_sees_nothing, 120)
{
	struct perf_event_attr attr = instructions(self->pmu, "inst_retired,rdpmc", HOST);
	unsigned int entries = 0;
	struct mapped_event event;

	ASSERT_EQ(0, write_text("1", USER_ACCESS));
	event = start_mapped(&attr);
	EXPECT_EQ(0, run_with_rival(_metadata, self->vmm, NULL, readable_counters, &entries));
	EXPECT_TRUE(direct_read_agrees(&event));
}

/* KVM saves PMUSERENR when it loads the vCPU, and restores it after the events have left. */
TEST_F_TIMEOUT(kvm_host, pmuserenr_after_a_switch_between_readers, 120)
{
	struct perf_event_attr attr = instructions(self->pmu, "inst_retired,rdpmc", HOST);
	unsigned int entries = 0;
	struct mapped_event event;

	ASSERT_EQ(0, write_text("1", USER_ACCESS));
	event = start_mapped(&attr);
	EXPECT_EQ(RIVAL_TURNS,
		  run_with_rival(_metadata, self->vmm, &attr, direct_read_agrees, &entries));
	EXPECT_TRUE(direct_read_agrees(&event));
}

TEST_F_TIMEOUT(kvm_host, pmuserenr_does_not_pass_to_the_vmm, 120)
{
	struct perf_event_attr attr = instructions(self->pmu, "inst_retired,rdpmc", HOST);
	unsigned int entries = 0;

	ASSERT_EQ(0, write_text("1", USER_ACCESS));
	start_counting(self->pmu, HOST);
	EXPECT_EQ(RIVAL_TURNS,
		  run_with_rival(_metadata, self->vmm, &attr, direct_read_agrees, &entries));
	EXPECT_EQ(0, readable_counters(NULL));
}
#endif

TEST_HARNESS_MAIN
