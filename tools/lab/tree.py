# SPDX-License-Identifier: GPL-2.0
"""How armpmu joins a kernel tree: its own files, and a few hooks in the kernel's."""

from pathlib import Path
from typing import NamedTuple

from .cache import REPO, LabError, files_in

#: The folders of this repository that hold kernel code, at their kernel paths.
CODE = ["arch", "drivers", "include"]


class Hook(NamedTuple):
    """Text to put in place of an anchor, which must stand once in the file."""

    path: str
    anchor: str
    text: str


def before(path: str, anchor: str, added: str) -> Hook:
    return Hook(path, anchor, added + anchor)


def after(path: str, anchor: str, added: str) -> Hook:
    return Hook(path, anchor, anchor + added)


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
]


def own_files(folders: list[str]) -> dict[str, bytes]:
    """The contents of this repository's files in these folders, by kernel path."""
    return {str(path.relative_to(REPO)): path.read_bytes()
            for path in files_in(*(REPO / folder for folder in folders))}


def hooked_files(linux: Path, hooks: list[Hook]) -> dict[str, bytes]:
    """What the kernel's files hold once hooked, by kernel path. The tree is only read."""
    texts = {hook.path: (linux / hook.path).read_text() for hook in hooks}
    for path, anchor, text in hooks:
        if text in texts[path]:
            continue
        if texts[path].count(anchor) != 1:
            raise LabError(f"{linux / path} has a conflicting change: "
                           f"{anchor.strip()!r} must stand there exactly once")
        texts[path] = texts[path].replace(anchor, text)
    return {path: text.encode() for path, text in texts.items()}
