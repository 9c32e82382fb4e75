// SPDX-License-Identifier: GPL-2.0
/*
 * Play the scenarios on standard input, and print what happened in each step.
 * play.py writes the one and reads the other. Nothing is judged here.
 *
 * A task is a thread, and only one is awake at a time. It goes on for as long as
 * the steps are its own, so its events stay on the PMU from one to the next.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <termios.h>
#include <unistd.h>

#include "lib/cpu.h"
#include "player.h"

#ifdef SYS_setresuid32
#undef SYS_setresuid
#define SYS_setresuid SYS_setresuid32
#endif

#define NOBODY		65534
/* Time for the task before to fall asleep. */
#define HANDOVER_NS	100000
/* In the guest's time, which flies while a scenario hangs. */
#define PATIENCE_S	3600

static int do_begin(struct step *step)
{
	return 0;
}

static const struct {
	const char *name;
	int (*act)(struct step *step);
} verbs[] = {
	{ "begin", do_begin }, { "end", NULL },
	{ "open", do_open }, { "churn", do_churn }, { "enable", do_enable },
	{ "disable", do_disable }, { "read", do_read }, { "peek", do_peek }, { "close", do_close },
	{ "run", do_run }, { "fork", do_fork }, { "sleep", do_sleep }, { "move", do_move },
	{ "flow", do_flow }, { "burst", do_burst }, { "idle", do_idle }, { "freeze", do_freeze },
	{ "suspend", do_suspend }, { "offline", do_offline }, { "online", do_online },
	{ "reset", do_reset }, { "zero", do_zero }, { "power", do_power }, { "reload", do_reload },
	{ "rival", do_rival }, { "leave", do_leave }, { "stall", do_stall },
};

struct stage stage;

/* A scenario's first step has the model, the number of codes to watch, and those codes. */
static struct step *first, *next;
static sem_t turns[TASKS], finished;

static void parse_step(const char *line, struct step *step)
{
	long long *n = step->numbers;
	char verb[16];

	*step = (struct step){};
	if (sscanf(line, "%d %15s %63s %lld %lld %lld %lld %lld %lld", &step->task, verb,
		   step->word, n, n + 1, n + 2, n + 3, n + 4, n + 5) < 3)
		errx(1, "this is no step: %s", line);
	for (size_t i = 0; i < sizeof(verbs) / sizeof(*verbs); i++) {
		if (!strcmp(verb, verbs[i].name)) {
			step->act = verbs[i].act;
			return;
		}
	}
	errx(1, "this is no verb: %s", verb);
}

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

static void take_steps(int task)
{
	sleep_ns(HANDOVER_NS);
	for (; next->act && next->task == task; next++) {
		next->began = boot_time_ns();
		next->error = -next->act(next);
		next->cpu = sched_getcpu();
		take_snapshot(&next->after, first->numbers + 2, first->numbers[1]);
	}
	sem_post(next->act ? &turns[next->task] : &finished);
}

static void *task_main(void *turn)
{
	int task = (sem_t *)turn - turns;

	stage.tids[task] = gettid();
	/* libc's wrapper would change every thread. */
	if (task == TASKS - 1 && syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY))
		err(1, "giving up root");
	sem_post(&finished);
	for (await(turn); next->act; await(turn))
		take_steps(task);
	return NULL;
}

static void print_step(const struct step *step)
{
	const struct snapshot *before = &step[-1].after, *after = &step->after;

	printf("%d %d %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, step->error, step->cpu,
	       step->began - before->time, after->time - step->began,
	       after->cpu_losses - before->cpu_losses,
	       after->system_losses - before->system_losses);
	for (int i = 0; i < first->numbers[1]; i++)
		printf(" %" PRIu64, after->happened[i] - before->happened[i]);
	for (int i = 0; i < step->nr_values; i++)
		printf(" %" PRIu64, step->values[i]);
	printf("\n");
}

static void flush(void)
{
	fflush(stdout);
	tcdrain(STDOUT_FILENO);
}

static uint64_t bystander_ticks(void)
{
	return interrupts_on(BYSTANDER, "arch_timer") + interrupts_on(BYSTANDER, "twd");
}

/* Play the scenario that starts at @first, and leave @next at its end. */
static void play(int log)
{
	pthread_t threads[TASKS];
	uint64_t ipis, ticks;
	int owner;

	alarm(PATIENCE_S);
	stage.model = first->numbers[0];
	stage.modules = first->word;
	world_prepare();
	owner = system_pmu_owner();
	next = first;
	for (int task = 0; task < TASKS; task++) {
		if (pthread_create(&threads[task], NULL, task_main, &turns[task]))
			errx(1, "no thread could be made");
		await(&finished);
	}

	ipis = interrupts_on(BYSTANDER, "IPI");
	ticks = bystander_ticks();
	sem_post(&turns[first->task]);
	await(&finished);
	close_all();
	ipis = interrupts_on(BYSTANDER, "IPI") - ipis;
	ticks = bystander_ticks() - ticks;

	for (int task = 0; task < TASKS; task++) {
		sem_post(&turns[task]);
		pthread_join(threads[task], NULL);
	}
	world_restore();

	printf("begin\n");
	for (struct step *step = first + 1; step < next; step++)
		print_step(step);
	printf("%" PRIu64 " %" PRIu64 " %d %d\nend\n", ipis, ticks, owner,
	       kernel_log_count(log, "WARNING:"));
	flush();
}

int main(void)
{
	int log = kernel_log_open();
	struct step *steps = NULL;
	size_t count = 0;
	char line[256];

	setvbuf(stdout, NULL, _IOFBF, 0);
	while (fgets(line, sizeof(line), stdin)) {
		steps = reallocarray(steps, count + 1, sizeof(*steps));
		if (!steps)
			err(1, "reading the scenarios");
		parse_step(line, &steps[count++]);
	}
	sem_init(&finished, 0, 0);
	for (int task = 0; task < TASKS; task++)
		sem_init(&turns[task], 0, 0);
	world_init();
	calls_init();
	printf("ready\n");
	flush();

	for (first = steps; first < steps + count; first = next + 1)
		play(log);
	return 0;
}
