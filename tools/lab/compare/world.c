// SPDX-License-Identifier: GPL-2.0
/* The steps that are not perf calls, and how the machine is put back after them. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/cpu.h"
#include "lib/model.h"
#include "player.h"

#define RIVAL		"armpmu_meddler"
/* Long enough for RCU to finish, and for every CPU to go idle. */
#define SETTLE_NS	(200 * MSEC)

/* The losses files, or -1. */
static int cpu_losses[BYSTANDER], system_losses = -1;

static struct {
	int cpus[TASKS];
	bool offline[BYSTANDER];
	bool rival_came;
	bool block_upset;
	int nr_flows;
	uint32_t flows[MODEL_MAX_STREAMS];
} world;

static bool owners_moved;
static unsigned long child_loop;

uint64_t boot_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * SEC + now.tv_nsec;
}

static int open_losses(const char *pmu)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PMU_DEVICES "/%s/losses", pmu);
	return open(path, O_RDONLY);
}

static uint64_t read_losses(int fd)
{
	char text[32] = "";

	return fd >= 0 && pread(fd, text, sizeof(text) - 1, 0) > 0 ? strtoull(text, NULL, 10) : 0;
}

void take_snapshot(struct snapshot *snapshot, const long long *codes, int nr_codes)
{
	for (int i = 0; i < nr_codes; i++)
		snapshot->happened[i] = model_totals(stage.model, codes[i]).occurred;
	for (int cpu = 0; cpu < BYSTANDER; cpu++)
		snapshot->cpu_losses += read_losses(cpu_losses[cpu]);
	snapshot->system_losses = read_losses(system_losses);
	snapshot->time = boot_time_ns();
}

int do_run(struct step *step)
{
	if (step->numbers[0] >= SPIN_INSTRUCTIONS)
		hot_loop(step->numbers[0]);
	return 0;
}

static void child_turn(void)
{
	hot_loop(child_loop);
}

int do_fork(struct step *step)
{
	struct partner child;
	pid_t trial = fork();

	/* Mainline's driver may refuse to copy a group, at which partner_start() would exit. */
	if (!trial)
		_exit(0);
	if (trial < 0 || waitpid(trial, NULL, 0) < 0)
		return -errno;

	child_loop = step->numbers[1];
	child = partner_start(child_loop >= SPIN_INSTRUCTIONS ? child_turn : NULL);
	for (int round = 0; round < step->numbers[0]; round++)
		partner_round(&child);
	return partner_stop(&child) ? -ECHILD : 0;
}

int do_sleep(struct step *step)
{
	sleep_ns(step->numbers[0] * 1000);
	return 0;
}

/* The kernel would let a task whose CPU has been offline run on the bystander too. */
static void place_tasks(void)
{
	for (int task = 0; task < TASKS; task++) {
		cpu_set_t set;

		if (world.offline[world.cpus[task]])
			world.cpus[task] ^= 1;
		CPU_ZERO(&set);
		CPU_SET(world.cpus[task], &set);
		if (sched_setaffinity(stage.tids[task], sizeof(set), &set))
			err(1, "placing a task");
	}
}

int do_move(struct step *step)
{
	int ret = pin_to_cpu(step->numbers[0]);

	if (!ret)
		world.cpus[step->task] = step->numbers[0];
	return ret;
}

int do_flow(struct step *step)
{
	int i = 0;

	while (i < world.nr_flows && world.flows[i] != step->numbers[0])
		i++;
	world.nr_flows += i == world.nr_flows;
	world.flows[i] = step->numbers[0];
	model_stream(stage.model, step->numbers[0], 0, step->numbers[1], MODEL_FOREVER);
	return 0;
}

int do_burst(struct step *step)
{
	model_inject(stage.model, step->numbers[0], step->numbers[1]);
	return 0;
}

static int allow_deep_idle(bool allowed)
{
	int ret = 0;

	for (int cpu = 0; cpu <= BYSTANDER && !ret; cpu++)
		ret = write_text(allowed ? "0" : "1",
				 "/sys/devices/system/cpu/cpu%d/cpuidle/state1/disable", cpu);
	return ret;
}

int do_idle(struct step *step)
{
	return allow_deep_idle(step->numbers[0]);
}

int do_freeze(struct step *step)
{
	return suspend_to_idle(step->numbers[0]);
}

int system_pmu_owner(void)
{
	return stage.pmu && pmu_exists(stage.pmu) ? pmu_cpu(stage.pmu) : 0;
}

static void note_owner(struct step *step)
{
	owners_moved = true;
	step->values[step->nr_values++] = system_pmu_owner();
}

int do_suspend(struct step *step)
{
	int ret = suspend_to_ram();

	world.block_upset = true;
	place_tasks();
	note_owner(step);
	return ret;
}

int do_offline(struct step *step)
{
	int cpu = step->numbers[0], ret;

	if (world.offline[0] || world.offline[1] || geteuid())
		return -EBUSY;
	world.offline[cpu] = true;
	place_tasks();
	ret = set_cpu_online(cpu, false);
	world.offline[cpu] = !ret;
	note_owner(step);
	return ret;
}

int do_online(struct step *step)
{
	int ret = set_cpu_online(step->numbers[0], true);

	if (!ret)
		world.offline[step->numbers[0]] = false;
	return ret;
}

static int upset(enum model_upset what, uint64_t access)
{
	if (stage.model < 0)
		return -ENODEV;
	world.block_upset = true;
	model_upset(stage.model, what, access);
	return 0;
}

int do_reset(struct step *step)
{
	return upset(MODEL_RESET, 0);
}

int do_zero(struct step *step)
{
	return upset(MODEL_ZERO_COUNTERS, 0);
}

int do_stall(struct step *step)
{
	return upset(MODEL_STALL, step->numbers[0]);
}

int do_power(struct step *step)
{
	if (stage.model < 0 || !step->numbers[0])
		return upset(MODEL_LOSE_POWER, 0);
	model_set_faults(stage.model, 0);
	return 0;
}

/* modprobe would be one more task, and a busy one. */
static int load_module(const char *name, const char *arguments)
{
	static char *list;
	char path[PATH_MAX], *file;
	int fd, ret;

	if (!list) {
		FILE *found = popen("find /lib/modules -name '*.ko'", "r");
		size_t size;

		if (!found || getdelim(&list, &size, '\0', found) < 0)
			errx(1, "no modules were found");
		pclose(found);
	}
	for (char *line = list; sscanf(line, "%4095s", path) == 1; line += strlen(path) + 1) {
		file = strdupa(strrchr(path, '/') + 1);
		*strrchr(file, '.') = '\0';
		while (strchr(file, '-'))
			*strchr(file, '-') = '_';
		if (strcmp(file, name))
			continue;
		fd = open(path, O_RDONLY);
		ret = syscall(SYS_finit_module, fd, arguments, 0) ? -errno : 0;
		close(fd);
		return ret;
	}
	return -ENOENT;
}

static int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

static void find_system_pmu(void)
{
	free(stage.pmu);
	close(system_losses);
	stage.pmu = stage.model < 0 ? NULL : model_pmu(stage.model);
	system_losses = stage.pmu ? open_losses(stage.pmu) : -1;
}

static void reload_driver(void)
{
	char *names = strdupa(stage.modules), *name;

	while ((name = strsep(&names, ",")))
		if (!unload_module(name) && load_module(name, ""))
			errx(1, "%s does not load again", name);
	find_system_pmu();
}

int do_reload(struct step *step)
{
	reload_driver();
	return 0;
}

int do_rival(struct step *step)
{
	world.rival_came = true;
	return load_module(RIVAL, step->word);
}

int do_leave(struct step *step)
{
	return unload_module(RIVAL);
}

static void restart_cpu(int cpu)
{
	if (!set_cpu_online(cpu, false) && set_cpu_online(cpu, true))
		errx(1, "CPU %d does not come back", cpu);
}

void world_init(void)
{
	move_to_cpu(0);
	for (int cpu = 1; cpu <= BYSTANDER; cpu++)
		if (online_cpus() <= cpu && set_cpu_online(cpu, true))
			errx(1, "CPU %d does not come up", cpu);
	for (int cpu = 0; cpu < BYSTANDER; cpu++) {
		/* Mainline's driver leaves out the CPUs that share CPU 0's interrupt. */
		stage.cpu_pmus[cpu] = cpu_pmu_name(cpu) ?: cpu_pmu_name(0);
		if (!stage.cpu_pmus[cpu])
			errx(1, "CPU %d has no PMU", cpu);
		cpu_losses[cpu] = open_losses(stage.cpu_pmus[cpu]);
	}
	/* This lists the modules. */
	load_module("", "");
}

/* Every scenario starts with its tasks and its system PMU on CPU 0, and no deep idle state. */
void world_prepare(void)
{
	memset(&world, 0, sizeof(world));
	move_to_cpu(0);
	find_system_pmu();
	for (int tries = 0; owners_moved && system_pmu_owner(); tries++) {
		if (tries == BYSTANDER + 1)
			errx(1, "%s does not return to CPU 0", stage.pmu);
		restart_cpu(system_pmu_owner());
	}
	allow_deep_idle(false);
	sleep_ns(SETTLE_NS);
}

/* Mainline's drivers set their hardware up only at probe, or when a CPU has lost power. */
void world_restore(void)
{
	for (int cpu = 0; cpu < BYSTANDER; cpu++)
		if (world.offline[cpu] && set_cpu_online(cpu, true))
			errx(1, "CPU %d does not come back", cpu);
	move_to_cpu(0);
	while (world.nr_flows--)
		model_stream(stage.model, world.flows[world.nr_flows], 0, 0, 0);
	if (stage.model >= 0) {
		model_upset(stage.model, MODEL_NO_UPSET, 0);
		model_set_faults(stage.model, 0);
	}
	if (world.block_upset && system_losses < 0)
		reload_driver();
	if (world.rival_came) {
		unload_module(RIVAL);
		allow_deep_idle(true);
		sleep_ns(SETTLE_NS);
	}
}
