// SPDX-License-Identifier: GPL-2.0
/* Spend known shares of the time in known places, for perf record to find. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TURNS		10000000UL
#define HUGE_PAGE_BYTES	(2UL << 20)

#ifdef __arm__
/* perf unwinds from this section, which GCC leaves empty on 32-bit Arm. */
asm(".cfi_sections .eh_frame");
#endif

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
	asm volatile("1: subs %0, %0, #1\n\tbne 1b" : "+r" (turns) : : "cc", "memory");
}

/* After a call, so that it does not become a jump. */
static inline void keep_frame(void)
{
	asm volatile("" : : : "memory");
}

static __attribute__((noipa)) void cold(void)
{
	spin(TURNS);
}

/* Its call gives it a frame, which a leaf would not have. */
static __attribute__((noipa)) void hot(void)
{
	spin(9 * TURNS);
	cold();
	keep_frame();
}

static __attribute__((noipa)) void inner(void)
{
	hot();
	keep_frame();
}

static __attribute__((noipa)) void outer(void)
{
	inner();
	keep_frame();
}

/* As a JIT compiler does: write spin() into fresh memory, tell perf its name, and call it. */
static void generate(const char *name, int flags)
{
#ifdef __aarch64__
	static const uint32_t code[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
#else
	static const uint32_t code[] = { 0xe2500001, 0x1afffffd, 0xe12fff1e };
#endif
	char *memory = mmap(NULL, HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
	char path[32];
	FILE *map;

	if (memory == MAP_FAILED)
		err(1, "memory for %s", name);
	memcpy(memory, code, sizeof(code));
	__builtin___clear_cache(memory, memory + sizeof(code));

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	fprintf(map, "%lx %zx %s\n", (unsigned long)memory, sizeof(code), name);
	if (fclose(map))
		err(1, "%s", path);

	((void (*)(unsigned long))memory)(10 * TURNS);
}

int main(int argc, char **argv)
{
	const char *what = argc == 2 ? argv[1] : "";

	if (!strcmp(what, "calls"))
		outer();
	else if (!strcmp(what, "anonymous"))
		generate("generated_anonymous", 0);
	else if (!strcmp(what, "hugetlb"))
		generate("generated_hugetlb", MAP_HUGETLB);
	else
		errx(2, "usage: %s calls|anonymous|hugetlb", argv[0]);
	return 0;
}
