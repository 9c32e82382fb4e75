# SPDX-License-Identifier: GPL-2.0
"""How armpmu joins a kernel tree: its own files, and a few hooks in the kernel's."""

from pathlib import Path
from typing import NamedTuple

from lab.base.cache import REPO, LabError, files_in

#: The folders of this repository that hold kernel code, at their kernel paths.
CODE = ["arch", "drivers", "include"]
SAMPLES = "samples"
SELFTESTS = "tools/testing/selftests"
BINDINGS = "Documentation/devicetree/bindings"
#: All that "make install" copies.
INSTALLED = [*CODE, "Documentation", SAMPLES, SELFTESTS]
#: A kernel builds without these, and vendors' trees often lack them.
OPTIONAL = ["Documentation", SAMPLES, SELFTESTS]
SAMPLE = f"{SAMPLES}/armpmu"
#: This is QEMU's code, and has no place in a kernel.
SAMPLE_MODEL = REPO / SAMPLE / "model"


class Hook(NamedTuple):
    """Text to put in place of an anchor, which must stand once in the file."""

    path: str
    anchor: str
    text: str

    def applied(self, linux: Path, content: bytes) -> bytes:
        """The file's contents with the hook, which they may have already."""
        if self.text.encode() in content:
            return content
        if content.count(self.anchor.encode()) != 1:
            raise LabError(f"{linux / self.path} has a conflicting change: "
                           f"{self.anchor.strip()!r} must stand there exactly once")
        return content.replace(self.anchor.encode(), self.text.encode())


def before(path: str, anchor: str, added: str) -> Hook:
    return Hook(path, anchor, added + anchor)


def after(path: str, anchor: str, added: str) -> Hook:
    return Hook(path, anchor, anchor + added)


#: What a kernel build needs.
HOOKS = [
    before("drivers/perf/Kconfig", "config ARM_CCI_PMU\n",
           'source "drivers/perf/armpmu/Kconfig"\n\n'),
    after("drivers/perf/Makefile", "obj-$(CONFIG_CXL_PMU) += cxl_pmu.o\n",
          "obj-$(CONFIG_ARMPMU) += armpmu/\n"
          "ifdef CONFIG_ARMPMU_CPU\n"
          "obj-y := $(filter-out arm_pmu%.o arm_v6_pmu.o arm_v7_pmu.o arm_xscale_pmu.o \\\n"
          "\t\t      apple_m1_cpu_pmu.o arm_brbe.o,$(obj-y))\n"
          "endif\n"),
    after("arch/arm/kernel/Makefile", "perf_regs.o perf_callchain.o\n",
          "obj-$(CONFIG_ARMPMU_V7)\t\t+= armpmu_v7.o\n"),
    Hook("include/linux/perf/arm_pmu.h", "\n#ifdef CONFIG_ARM_PMU\n",
         "\n#ifdef CONFIG_ARMPMU_CPU\n#include <linux/perf/armpmu_cpu.h>\n"
         "#elif defined(CONFIG_ARM_PMU)\n"),
    Hook("drivers/bus/arm-cci.c", "#ifdef CONFIG_ARM_CCI5xx_PMU\n",
         "#if defined(CONFIG_ARM_CCI5xx_PMU) || IS_ENABLED(CONFIG_ARMPMU_CCI)\n"),
    Hook("arch/arm/mach-imx/mmdc.c", "\n#ifdef CONFIG_PERF_EVENTS\n",
         "\n#ifdef CONFIG_ARMPMU_MMDC\n#include <linux/perf/armpmu_mmdc.h>\n"
         "#define imx_mmdc_remove NULL\n"
         "#define imx_mmdc_perf_init(pdev, base, clk) armpmu_mmdc_register(&(pdev)->dev, base)\n"
         "#elif defined(CONFIG_PERF_EVENTS)\n"),
    after("arch/arm/mach-imx/mmdc.c", "\t\t.of_match_table = imx_mmdc_dt_ids,\n",
          "\t\t.suppress_bind_attrs = IS_ENABLED(CONFIG_ARMPMU_MMDC),\n"),
]

ALL_HOOKS = [
    *HOOKS,
    after("Documentation/admin-guide/perf/index.rst", "   arm-cmn\n", "   armpmu/index\n"),
    after("Documentation/dev-tools/index.rst", "   kunit/index\n", "   armpmu/index\n"),
    after("Documentation/driver-api/index.rst", "   acpi/index\n", "   armpmu/index\n"),
    before(f"{BINDINGS}/vendor-prefixes.yaml", '  "^exar,.*":\n',
           '  "^example,.*":\n    description: Imaginary hardware in sample code\n'),
    before("samples/Kconfig", "config SAMPLE_AUXDISPLAY\n",
           "config SAMPLE_ARMPMU\n"
           '\ttristate "Build the armpmu example backend -- loadable module only"\n'
           "\tdepends on ARMPMU && m\n"
           "\thelp\n"
           "\t  A complete driver for an imaginary system PMU, which consists of\n"
           "\t  a description of its registers and a list of its events. The guide\n"
           "\t  in Documentation/driver-api/armpmu/ explains it, and a new backend\n"
           "\t  can start as a copy of it.\n\n"),
    before("samples/Makefile", "subdir-$(CONFIG_SAMPLE_AUXDISPLAY)",
           "obj-$(CONFIG_SAMPLE_ARMPMU)\t\t+= armpmu/\n"),
    after(f"{SELFTESTS}/Makefile", "TARGETS += arm64\n", "TARGETS += armpmu\n"),
]


def own_files(folders: list[str]) -> dict[str, bytes]:
    """The contents of this repository's files in these folders, by kernel path."""
    return {str(path.relative_to(REPO)): path.read_bytes()
            for path in files_in(*(REPO / folder for folder in folders))
            if not path.is_relative_to(SAMPLE_MODEL)}


def hooked_files(linux: Path, hooks: list[Hook]) -> dict[str, bytes]:
    """What the kernel's files hold once hooked, by kernel path. The tree is only read."""
    files = {hook.path: (linux / hook.path).read_bytes() for hook in hooks}
    for hook in hooks:
        files[hook.path] = hook.applied(linux, files[hook.path])
    return files
