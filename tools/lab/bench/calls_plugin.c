// SPDX-License-Identifier: GPL-2.0
/*
 * A TCG plugin that logs calls. Each at=ADDRESS names the entry of a function;
 * each call adds a line of "ADDRESS ARG0 ARG1 ARG2 RETURN-ADDRESS" to the file
 * that out= names. It serves one CPU.
 */
#include <err.h>
#include <stdio.h>

#include "qemu-plugin.h"

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

static const char *const register_names[][2] = {
	{ "x0", "r0" }, { "x1", "r1" }, { "x2", "r2" }, { "x30", "lr" },
};

static qemu_plugin_reg_descriptor registers[G_N_ELEMENTS(register_names)];
static GHashTable *entries;
static FILE *out;

static void find_registers(qemu_plugin_id_t id, unsigned int cpu)
{
	GArray *all = qemu_plugin_get_registers();

	for (size_t i = 0; i < all->len; i++) {
		qemu_plugin_reg_descriptor one = g_array_index(all, qemu_plugin_reg_descriptor, i);

		for (size_t n = 0; n < G_N_ELEMENTS(registers); n++)
			if (!strcmp(one.name, register_names[n][0]) ||
			    !strcmp(one.name, register_names[n][1]))
				registers[n] = one;
	}
	g_array_unref(all);
}

static void log_call(unsigned int cpu, void *entry)
{
	fprintf(out, "%" PRIx64, *(uint64_t *)entry);
	for (size_t n = 0; n < G_N_ELEMENTS(registers); n++) {
		GByteArray *bytes = g_byte_array_new();
		uint64_t value = 0;

		if (!registers[n].name || qemu_plugin_read_register(registers[n].handle, bytes) < 0)
			errx(1, "calls plugin: cannot read %s", register_names[n][0]);
		memcpy(&value, bytes->data, MIN(bytes->len, sizeof(value)));
		fprintf(out, " %" PRIx64, GUINT64_FROM_LE(value));
		g_byte_array_unref(bytes);
	}
	fputc('\n', out);
}

static void translate(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
	/* A call is a branch, so its target starts a block. */
	uint64_t address = qemu_plugin_tb_vaddr(block);
	uint64_t *entry = g_hash_table_lookup(entries, &address);

	if (entry)
		qemu_plugin_register_vcpu_tb_exec_cb(block, log_call, QEMU_PLUGIN_CB_R_REGS, entry);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info,
					   int argc, char **argv)
{
	entries = g_hash_table_new(g_int64_hash, g_int64_equal);
	for (int i = 0; i < argc; i++) {
		uint64_t address;

		if (g_str_has_prefix(argv[i], "out="))
			out = fopen(argv[i] + strlen("out="), "w");
		else if (sscanf(argv[i], "at=%" SCNx64, &address) == 1)
			g_hash_table_add(entries, g_memdup2(&address, sizeof(address)));
		else
			errx(1, "calls plugin: unknown argument %s", argv[i]);
	}
	if (!out || info->system.smp_vcpus != 1)
		errx(1, "calls plugin: it needs a writable out=FILE, and a machine with one CPU");

	qemu_plugin_register_vcpu_init_cb(id, find_registers);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
	return 0;
}
