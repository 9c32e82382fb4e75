// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin. At each mark it logs one line with the event numbers of that
 * CPU's enabled counters: what the driver really selected, counted or not.
 */
#include <glib.h>
#include <string.h>

#include "qemu-plugin.h"
#include "selectors.h"

#define CYCLE_COUNTER	31
#define CPU_CYCLES	0x11
#define EVENT_MASK	0xffff

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

/* The low word of the register with this AArch32 name. */
static uint32_t read_register(GArray *registers, const char *name)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	g_autofree char *name_a64 = g_strconcat(name, "_EL0", NULL);
	uint32_t value;

	for (guint i = 0; i < registers->len; i++) {
		qemu_plugin_reg_descriptor *reg =
			&g_array_index(registers, qemu_plugin_reg_descriptor, i);

		if (strcmp(reg->name, name) && strcmp(reg->name, name_a64))
			continue;
		if (qemu_plugin_read_register(reg->handle, bytes) < (int)sizeof(value))
			break;
		memcpy(&value, bytes->data, sizeof(value));
		return GUINT32_FROM_LE(value);
	}
	g_error("cannot read %s", name);
}

static void on_mark(unsigned int cpu, void *unused)
{
	g_autoptr(GString) line = g_string_new("selects");
	GArray *registers = qemu_plugin_get_registers();
	uint32_t enabled = read_register(registers, "PMCNTENSET");

	for (int counter = 0; counter < CYCLE_COUNTER; counter++) {
		g_autofree char *name = g_strdup_printf("PMEVTYPER%d", counter);

		if (enabled >> counter & 1)
			g_string_append_printf(line, " %#x",
					       read_register(registers, name) & EVENT_MASK);
	}
	if (enabled >> CYCLE_COUNTER)
		g_string_append_printf(line, " %#x", CPU_CYCLES);
	qemu_plugin_outs(g_string_append_c(line, '\n')->str);
	g_array_unref(registers);
}

static void on_translation(qemu_plugin_id_t id, struct qemu_plugin_tb *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(block, i);
		uint32_t word = 0;

		qemu_plugin_insn_data(insn, &word, sizeof(word));
		word = GUINT32_FROM_LE(word);
		/* Thumb keeps the upper half first. */
		if (word == MARK_A64 || (word << 16 | word >> 16) == MARK_T32)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, on_mark, QEMU_PLUGIN_CB_R_REGS,
							       NULL);
	}
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
