# SPDX-License-Identifier: GPL-2.0
"""What a kernel tree must contain for each part of armpmu. Its version number plays no part."""

from pathlib import Path
from typing import NamedTuple


class Need(NamedTuple):
    """A name that must stand in one of these files, and the release that brought it."""

    name: str
    paths: list[str]
    since: str

    def met_by(self, linux: Path) -> bool:
        return any((linux / path).is_file() and self.name.encode() in (linux / path).read_bytes()
                   for path in self.paths)


#: Of the interfaces that the compatibility layer has no stand-in for, the newest.
SYSTEM = [
    Need("dev_err_probe", ["include/linux/dev_printk.h", "include/linux/device.h"], "5.9"),
    Need("sysfs_emit", ["include/linux/sysfs.h"], "5.10"),
    Need("pm_runtime_resume_and_get", ["include/linux/pm_runtime.h"], "5.10"),
    Need("IRQ_WORK_HARD_IRQ", ["include/linux/smp_types.h"], "5.8"),
]

#: The same for each option that not every kernel can have.
OPTIONS = {
    "ARMPMU_CPU": [
        Need("cntr_mask", ["include/linux/perf/arm_pmu.h"], "6.12"),
        Need("ARMV8_PMU_INSTR_IDX", ["include/linux/perf/arm_pmuv3.h"], "6.12"),
        Need("armv7_pmu_of_device_ids", ["drivers/perf/arm_v7_pmu.c"], "6.11"),
        Need("register_sysctl_sz", ["include/linux/sysctl.h"], "6.6"),
        Need("cpu_pmu_context", ["include/linux/perf_event.h"], "6.2"),
    ],
    "ARMPMU_KUNIT_TEST": [
        Need("kunit_platform_device_alloc", ["include/kunit/platform_device.h"], "6.12"),
        Need("config3", ["include/uapi/linux/perf_event.h"], "6.3"),
    ],
}

#: The same for building with no compatibility layer.
PLAIN = [Need("hrtimer_callback_running", ["include/linux/hrtimer_bases.h"], "7.3")]

#: Every file that decides any of this.
PATHS = [path for needs in (SYSTEM, *OPTIONS.values(), PLAIN) for need in needs
         for path in need.paths]


def lacking(linux: Path, needs: list[Need]) -> str:
    """In words, what the tree lacks. Empty if it has all."""
    return ", ".join(f"{need.name} (from Linux {need.since})"
                     for need in needs if not need.met_by(linux))


def withheld(linux: Path) -> dict[str, str]:
    """The options that the tree cannot have, with what it lacks for each."""
    return {option: reason for option, needs in OPTIONS.items()
            if (reason := lacking(linux, needs))}
