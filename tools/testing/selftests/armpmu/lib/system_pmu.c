// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model.h"
#include "perf.h"
#include "system.h"
#include "system_pmu.h"

/* No power of two, so that the counters wrap in the middle of one. */
#define BURST 100000007

const struct pmu_kind kind_l2x0 = {
	{ "l2x0", "l2c_*" }, { "armpmu_l2x0" }, 2, 1000000000,
	.quiet = { 0x6, 0x7 }, .reads = 0x3, .unknown = { 0x10, 0x103, WRAP + 3 },
};

/* Codes past the end of a slave's and a master's list, and a source past the field. */
const struct pmu_kind kind_cci400 = {
	{ "CCI_400*" }, { "armpmu_cci", "arm_cci" }, 4, 2000000000,
	.quiet = { 0x21, 0x42 }, .reads = 0x0, .unknown = { 0x15, 0xbb, 0x100 },
};

/* A source between the slaves and the masters, and codes past a master's and the global list. */
const struct pmu_kind kind_cci5xx = {
	{ "CCI_5*" }, { "armpmu_cci", "arm_cci" }, 8, 2000000000,
	.quiet = { 0x21, 0x42 }, .reads = 0x0, .unknown = { 0xe0, 0x107, 0x1f0 },
};

#define CSPMU(name, counters) {							\
	{ name }, { "armpmu_cspmu", "arm_cspmu_module" }, counters, 2000000000,	\
	.quiet = { 0x20, 0x21 }, .reads = 0x2, .unknown = { WRAP + 1 },		\
}

#define DDR(name) {								\
	{ name }, { "armpmu_imx8_ddr", "fsl_imx8_ddr_perf" }, 3, 2000000000,	\
	.quiet = { 0x31, 0x32 }, .reads = 0x35,					\
}

#define PMCG(name) {								\
	{ name }, { "armpmu_smmu_pmcg", "arm_smmuv3_pmu" }, 4, 2000000000,	\
	.quiet = { 0x2, 0x3 }, .reads = 0x1, .unknown = { 0x7f },		\
}

const struct pmu_kind kind_cspmu0 = CSPMU("arm_cspmu_0", 4);
const struct pmu_kind kind_cspmu1 = CSPMU("arm_cspmu_1", 40);
/* The lab puts one with 16-bit counters here. */
const struct pmu_kind kind_cspmu16 = {
	{ "arm_cspmu_2" }, { "armpmu_cspmu", "arm_cspmu_module" }, 4, 1000000000,
	.quiet = { 0x20, 0x21 },
};

const struct pmu_kind kind_ddr0 = DDR("imx8_ddr0");
const struct pmu_kind kind_ddr1 = DDR("imx8_ddr1");
const struct pmu_kind kind_ddr2 = DDR("imx8_ddr2");
const struct pmu_kind kind_pmcg = PMCG("smmuv3_pmcg_*");
/* sysfs does not tell how many filters a group has. The lab puts one with only one here. */
const struct pmu_kind kind_pmcg_one_filter = PMCG("smmuv3_pmcg_c320");

static char *first_match(const char *pattern)
{
	char path[PATH_MAX], *name;
	glob_t found;

	snprintf(path, sizeof(path), PMU_DEVICES "/%s", pattern);
	if (glob(path, 0, NULL, &found))
		return NULL;
	name = strdup(strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);
	return name;
}

const char *system_pmu_find(struct system_pmu *pmu, const struct pmu_kind *kind, bool needs_model)
{
	char *counters;

	*pmu = (struct system_pmu){ kind, first_match(kind->patterns[0]) };
	if (!pmu->name && kind->patterns[1])
		pmu->name = first_match(kind->patterns[1]);
	if (!pmu->name)
		return "this machine has no such PMU";
	if (geteuid())
		return "it needs root";
	pmu->model = model_find(pmu->name);
	if (needs_model && pmu->model < 0)
		return "it needs the lab's model of the PMU";

	counters = pmu_text(pmu->name, "caps/counters");
	pmu->counters = pmu->model < 0 && counters ? atoi(counters) : kind->counters;
	free(counters);
	if (pin_to_cpu(pmu_cpu(pmu->name)))
		errx(1, "the cpumask of %s names no usable CPU", pmu->name);
	return NULL;
}

int system_open(const struct system_pmu *pmu, uint64_t code, int group)
{
	char terms[32];

	snprintf(terms, sizeof(terms), "config=%" PRIu64, code);
	return pmu_open(pmu->name, terms, group);
}

static int started(const struct system_pmu *pmu, int fd)
{
	if (fd < 0)
		errx(1, "opening an event of %s: %s", pmu->name, strerror(-fd));
	perf_enable(fd);
	return fd;
}

int system_start(const struct system_pmu *pmu, uint64_t code)
{
	return started(pmu, system_open(pmu, code, -1));
}

int system_start_terms(const struct system_pmu *pmu, const char *terms)
{
	return started(pmu, pmu_open(pmu->name, terms, -1));
}

void system_inject(const struct system_pmu *pmu, uint32_t code, uint64_t rate, uint64_t count)
{
	while (count) {
		uint64_t burst = count < BURST ? count : BURST;

		model_inject(pmu->model, code, burst);
		sleep_ns(burst * SECOND / rate);
		count -= burst;
	}
}

const char *system_module(const struct system_pmu *pmu)
{
	for (int i = 0; i < 2 && pmu->kind->modules[i]; i++) {
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "/sys/module/%s/refcnt", pmu->kind->modules[i]);
		if (!access(path, F_OK))
			return pmu->kind->modules[i];
	}
	return NULL;
}

int module_load(const char *name)
{
	char command[PATH_MAX];

	snprintf(command, sizeof(command), "modprobe %s", name);
	return system(command) ? -EIO : 0;
}

int module_unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

char *file_contents(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t size;

	if (!file || getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = strdup("");
	}
	if (file)
		fclose(file);
	return text;
}
