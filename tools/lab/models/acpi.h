/* SPDX-License-Identifier: GPL-2.0 */
/* The models' entries in the ACPI tables of the machine virt. acpi.patch calls most of this. */
#ifndef ARMPMU_ACPI_H
#define ARMPMU_ACPI_H

#include "hw/acpi/aml-build.h"

enum apmt_node_type {
	APMT_MEMORY_CONTROLLER,
	APMT_SMMU,
	APMT_PCIE_ROOT_COMPLEX,
	APMT_ACPI_DEVICE,
	APMT_CPU_CACHE,
};

/* The type that the property node-type names, or -1. No name means a memory controller. */
int armpmu_apmt_node_type(const char *name);

/* Adds no table if there is no CoreSight PMU. */
void armpmu_build_apmt(GArray *offsets, GArray *tables, BIOSLinker *linker, const char *oem_id,
		       const char *oem_table_id);

unsigned int armpmu_iort_node_count(void);

/* @its_group and @monitored are offsets of nodes. @identifier is the first that is free. */
void armpmu_iort_add_nodes(GArray *tables, uint32_t identifier, uint32_t its_group,
			   uint32_t monitored);

/* Adds nothing and returns false unless a model needs a processor container. */
bool armpmu_dsdt_add_cpus(Aml *scope);
void armpmu_dsdt_add_devices(Aml *scope);

/* madt.c: a CPU's GICC entry. The last adds all that follows its efficiency class. */
unsigned int armpmu_gicc_bytes(void);
uint32_t armpmu_gicc_pmu_interrupt(unsigned int cpu, uint32_t usual);
void armpmu_gicc_finish(GArray *tables, unsigned int cpu);

#endif
