# SPDX-License-Identifier: GPL-2.0
"""How the CPU scope meets the kernel's arm_pmu drivers.

On arm64 it takes their place, because KVM knows only one struct arm_pmu. On 32-bit Arm they
stay, and serve the CPUs that have no backend.
"""

from lab.base.hooks import Hook, after, before

CPU_HOOKS = [
    after("drivers/perf/Kconfig", "config ARM_PMU\n\tdepends on ARM || ARM64\n",
          "\tdepends on !(ARM64 && ARMPMU_CPU)\n"),
    after("drivers/perf/Kconfig", "config ARM_PMUV3\n", "\tdepends on ARM_PMU\n"),
    before("drivers/perf/Kconfig", "config ARM_PMUV3\n",
           "config ARM_PMUV3_DRIVER\n\tdef_bool ARM_PMUV3 && !ARMPMU_PMUV3\n\n"),
    Hook("drivers/perf/Makefile", "obj-$(CONFIG_ARM_PMUV3) += arm_pmuv3.o\n",
         "obj-$(CONFIG_ARM_PMUV3_DRIVER) += arm_pmuv3.o\n"),
    Hook("arch/arm64/Kconfig", "config HW_PERF_EVENTS\n\tdef_bool y\n\tdepends on ARM_PMU\n",
         "config HW_PERF_EVENTS\n\tdef_bool y\n\tdepends on ARM_PMU || ARMPMU_CPU\n"),
    before("include/linux/perf/arm_pmu.h", "#endif /* CONFIG_ARM_PMU */\n",
           "#elif defined(CONFIG_ARMPMU_CPU)\n#include <linux/perf/armpmu_cpu.h>\n"),
    after("arch/arm/kernel/Makefile", "perf_regs.o perf_callchain.o\n",
          "obj-$(CONFIG_ARMPMU_V7)\t\t+= armpmu_v7.o\n"),
    before("drivers/perf/arm_v7_pmu.c",
           "\treturn arm_pmu_device_probe(pdev, armv7_pmu_of_device_ids, NULL);\n",
           "\tconst struct of_device_id *match =\n"
           "\t\tof_match_node(armv7_pmu_of_device_ids, pdev->dev.of_node);\n\n"
           '\tif (IS_ENABLED(CONFIG_ARMPMU_V7) && match && '
           'strstarts(match->compatible, "arm,cortex-a"))\n'
           "\t\treturn -ENODEV;\n\n"),
]
