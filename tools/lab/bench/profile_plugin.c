// SPDX-License-Identifier: GPL-2.0
/*
 * A TCG plugin that counts how often each guest instruction runs between two
 * markers. For every window it writes lines of "ADDRESS OPCODE TIMES" and then
 * "end" to the file that out= names. It serves one CPU.
 */
#include <err.h>
#include <stdio.h>

#include "qemu-plugin.h"
#include "marker.h"

#define MAX_INSTRUCTIONS 500000

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

/* Programs share addresses and the kernel patches itself, so the opcode is part of the key. */
struct instruction {
	uint64_t address;
	uint32_t opcode;
};

static struct instruction instructions[MAX_INSTRUCTIONS];
static size_t nr_instructions;
static GHashTable *known;
/* A counter for each of instructions[], which the translated code increments by itself. */
static struct qemu_plugin_scoreboard *times;
static qemu_plugin_id_t self;
static bool attached;
static FILE *out;

static guint instruction_hash(gconstpointer key)
{
	const struct instruction *instruction = key;

	return instruction->address ^ instruction->opcode;
}

static gboolean instruction_equal(gconstpointer first, gconstpointer second)
{
	const struct instruction *a = first, *b = second;

	return a->address == b->address && a->opcode == b->opcode;
}

static qemu_plugin_u64 counter_of(struct instruction wanted)
{
	struct instruction *found = g_hash_table_lookup(known, &wanted);

	if (!found) {
		if (nr_instructions == MAX_INSTRUCTIONS)
			errx(1, "profile plugin: too many different instructions");
		found = &instructions[nr_instructions++];
		*found = wanted;
		g_hash_table_add(known, found);
	}
	return (qemu_plugin_u64){ times, (found - instructions) * sizeof(uint64_t) };
}

static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *block);

static void attach(qemu_plugin_id_t id)
{
	attached = true;
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
}

static void on_attach(unsigned int cpu, void *unused)
{
	/* A reset throws away the code that was translated without counters. */
	if (!attached)
		qemu_plugin_reset(self, attach);
}

static void on_begin(unsigned int cpu, void *unused)
{
	memset(qemu_plugin_scoreboard_find(times, cpu), 0, nr_instructions * sizeof(uint64_t));
}

static void on_end(unsigned int cpu, void *unused)
{
	const uint64_t *counts = qemu_plugin_scoreboard_find(times, cpu);

	for (size_t i = 0; i < nr_instructions; i++)
		if (counts[i])
			fprintf(out, "%" PRIx64 " %" PRIx32 " %" PRIu64 "\n",
				instructions[i].address, instructions[i].opcode, counts[i]);
	if (fputs("end\n", out) == EOF || fflush(out))
		err(1, "profile plugin: writing");
}

static void instrument(struct qemu_plugin_insn *insn)
{
	static const qemu_plugin_vcpu_udata_cb_t actions[NR_MARKERS] = {
		[MARKER_ATTACH] = on_attach, [MARKER_BEGIN] = on_begin, [MARKER_END] = on_end,
	};
	struct instruction this = { .address = qemu_plugin_insn_vaddr(insn) };

	qemu_plugin_insn_data(insn, &this.opcode, sizeof(this.opcode));
	this.opcode = GUINT32_FROM_LE(this.opcode);
	if (attached)
		qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(insn,
								    QEMU_PLUGIN_INLINE_ADD_U64,
								    counter_of(this), 1);
	for (enum marker marker = 0; marker < NR_MARKERS; marker++)
		if (this.opcode == MARKER_A64(marker) || this.opcode == MARKER_A32(marker))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, actions[marker],
							       QEMU_PLUGIN_CB_NO_REGS, NULL);
}

static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
		instrument(qemu_plugin_tb_get_insn(block, i));
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info,
					   int argc, char **argv)
{
	if (argc != 1 || !g_str_has_prefix(argv[0], "out=") || info->system.smp_vcpus != 1)
		errx(1, "profile plugin: it needs out=FILE, and a machine with one CPU");
	out = fopen(argv[0] + strlen("out="), "w");
	if (!out)
		err(1, "profile plugin: %s", argv[0]);

	self = id;
	known = g_hash_table_new(instruction_hash, instruction_equal);
	times = qemu_plugin_scoreboard_new(MAX_INSTRUCTIONS * sizeof(uint64_t));
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
