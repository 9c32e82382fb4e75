/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the player share. */
#ifndef ARMPMU_COMPARE_PLAYER_H
#define ARMPMU_COMPARE_PLAYER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As in scenario.py. */
#define TASKS		3
#define BYSTANDER	2
#define MAX_EVENTS	64

#define MAX_NUMBERS	6
#define MAX_CODES	(MAX_NUMBERS - 2)
#define MAX_VALUES	4
#define WORD_BYTES	64

/* How things stand at a moment. */
struct snapshot {
	uint64_t time;
	uint64_t cpu_losses;
	uint64_t system_losses;
	uint64_t happened[MAX_CODES];
};

struct step {
	int task;
	/* Returns zero or a negative errno. */
	int (*act)(struct step *step);
	char word[WORD_BYTES];
	long long numbers[MAX_NUMBERS];

	int error;
	int cpu;
	uint64_t began;
	struct snapshot after;
	int nr_values;
	uint64_t values[MAX_VALUES];
};

/* What a scenario plays on. */
struct stage {
	pid_t tids[TASKS];
	const char *cpu_pmus[BYSTANDER];
	/* The system PMU's model, or -1, and its name. */
	int model;
	char *pmu;
	/* The modules that may drive it, between commas. */
	const char *modules;
};

extern struct stage stage;

/* calls.c */
void calls_init(void);
void close_all(void);
int do_open(struct step *step);
int do_churn(struct step *step);
int do_enable(struct step *step);
int do_disable(struct step *step);
int do_read(struct step *step);
int do_peek(struct step *step);
int do_close(struct step *step);

/* world.c */
void world_init(void);
void world_prepare(void);
void world_restore(void);
void take_snapshot(struct snapshot *snapshot, const long long *codes, int nr_codes);
uint64_t boot_time_ns(void);
int system_pmu_owner(void);
int do_run(struct step *step);
int do_fork(struct step *step);
int do_sleep(struct step *step);
int do_move(struct step *step);
int do_flow(struct step *step);
int do_burst(struct step *step);
int do_idle(struct step *step);
int do_freeze(struct step *step);
int do_suspend(struct step *step);
int do_offline(struct step *step);
int do_online(struct step *step);
int do_reset(struct step *step);
int do_zero(struct step *step);
int do_stall(struct step *step);
int do_power(struct step *step);
int do_reload(struct step *step);
int do_rival(struct step *step);
int do_leave(struct step *step);

#endif
