# SPDX-License-Identifier: GPL-2.0
"""The arm64 cases of the other suites again, on the kernel that is like a distribution's."""

import functools
import re
from collections.abc import Iterator
from types import ModuleType

from lab.base import sources
from lab.base.tap import Result, check
from lab.machine import boot, distro
from lab.machine.boot import Boot
from lab.suites import Case, conformance, cpu, kunit, kvm, selftests, system, tap_case

#: For each suite, a regular expression for its cases. The others differ in what is no kernel's.
AGAIN: dict[ModuleType, str] = {
    conformance: "virt-(vhe|nvhe|biglittle)",
    cpu: "vhe|nvhe|nmi|watchdog|biglittle|imx8mp|power-vhe|wraps-nvhe|reentry-nmi",
    kunit: "virt-vhe",
    kvm: "virt-n?vhe",
    system: "(reentry-|suspend-to-idle-)?virt-vhe|hotplug|supplies|probes-arm64|shutdown",
}
#: With NO_HZ_FULL, the CPU that keeps time cannot go offline.
KEEPS_CPU_0 = r" (hotplug|migration)$|cspmu0\.count_outlasts_its_owner"
#: This kernel has pseudo-NMIs, from which no code is hidden.
NEEDS_NO_NMI = "masked_code_is_hidden"

#: A command, and what it prints only if the feature is in use.
FEATURES = {
    "NO_HZ_FULL": ("cat /sys/devices/system/cpu/nohz_full", "1"),
    "NUMA": ("cat /sys/devices/system/node/node1/cpulist", "1"),
    "preemption": ("uname -v | grep -o PREEMPT", "PREEMPT"),
    "cgroup v2": ("grep -o pids /sys/fs/cgroup/cgroup.controllers", "pids"),
    # It leaves the CPU that has no tick alone.
    "the NMI watchdog": ("grep -c ', running' /sys/kernel/debug/armpmu/armv8_pmuv3", "1"),
    "a PMU that is owned on its node": ("cat /sys/bus/event_source/devices/CCI_550/cpumask", "1"),
}

#: As systemd does. Without a controller in use, a child in this hierarchy has no perf state.
CGROUP_V2 = "echo +pids >/sys/fs/cgroup/cgroup.subtree_control\n"


def _features(version: str) -> Iterator[Result]:
    outcome = boot.run(Boot("virt-vhe", "".join(f'echo "{name}: $({command})"\n' for name, (
        command, _) in FEATURES.items()), version=version, like_a_distro=True))
    for name, (_, expected) in FEATURES.items():
        yield check(name, f"{name}: {expected}" in outcome.output.splitlines() and
                    not outcome.failure, outcome.output + outcome.failure)


def _again(suite: ModuleType, name: str, version: str) -> list[Result]:
    token = distro.by_default.set(True)
    try:
        return list(next(case for case in suite.cases(version) if case.name == name).run())
    finally:
        distro.by_default.reset(token)


def cases(version: str) -> Iterator[Case]:
    # Once, because each version costs a kernel.
    if version != sources.versions()[0]:
        return
    yield Case("features", functools.partial(_features, version), slow=True)
    yield tap_case("cgroup-v2", Boot("virt-vhe", CGROUP_V2 + selftests("cpu_count_test -f cgroup"),
                                     version=version, icount=True, like_a_distro=True), slow=True)
    for suite, pattern in AGAIN.items():
        for case in suite.cases(version):
            if re.fullmatch(pattern, case.name):
                yield Case(f"{suite.__name__.rpartition('.')[2]}/{case.name}",
                           functools.partial(_again, suite, case.name, version), slow=True,
                           skips="|".join(filter(None, [case.skips, KEEPS_CPU_0, NEEDS_NO_NMI])))
