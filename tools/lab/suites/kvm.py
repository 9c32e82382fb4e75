# SPDX-License-Identifier: GPL-2.0
"""Exclusion in each mode, the host's events beside KVM, and guests' virtual PMUs."""

import functools
import re
from collections.abc import Iterator

from lab.base import tap
from lab.machine import boot, harsh, nested
from lab.suites import Case, profiles, results_of, selftests, tap_case

#: What kvm_exclude_test must find each board to be.
MODES = {"virt-vhe": "vhe", "virt-nvhe": "nvhe", "virt-el1": "no_el2", "virt-a15": "no_el2",
         "vexpress-a9": "no_filters", "virt-acpi": "vhe"}
HOSTS = ("virt-vhe", "virt-nvhe", "virt-acpi")
COMBINATIONS = 32
#: It runs 2^32 instructions.
LONG_TEST = "period_of_zero_on_a_live_event"
THROTTLED = "too_many_samples_are_throttled"
TIME_FOR_SAMPLES = "/proc/sys/kernel/perf_cpu_time_max_percent"


def _exact(board: str, version: str, command: str, drivers: str = "armpmu") -> boot.Boot:
    return boot.Boot(board, command, drivers, version, cpus=1, icount=True, timeout=900)


def _combinations(results: list[tap.Result], mode: str) -> list[tap.Result]:
    return [result for result in results if result.name.startswith(f"{mode}.exclude_")]


def _selftests(board: str, version: str) -> Iterator[tap.Result]:
    beside_kvm = ["kvm_host_test", f"kvm_guest_test -T {LONG_TEST}"] if board in HOSTS else []
    results = list(results_of(_exact(board, version, selftests("kvm_exclude_test", *beside_kvm))))
    yield from results
    yield tap.check(f"the mode is {MODES[board]}",
                    len(_combinations(results, MODES[board])) == COMBINATIONS)


def _mainline_exclusion(version: str) -> Iterator[tap.Result]:
    """Mainline follows our table, except that without EL2 exclude_host makes it count nothing."""
    for board in (*HOSTS, "virt-el1"):
        results = _combinations(list(results_of(_exact(
            board, version, selftests("kvm_exclude_test"), "mainline"))), MODES[board])
        differing = {result.name for result in results if result.verdict is not tap.Verdict.PASSED}
        expected = {result.name for result in results if board == "virt-el1" and
                    "_host" in result.name and "_user_kernel" not in result.name}
        yield tap.check(f"{board}: mainline agrees on {COMBINATIONS - len(expected)}",
                        len(results) == COMBINATIONS and differing == expected,
                        f"of {len(results)}, it differs on: {' '.join(sorted(differing))}")


def _counts_the_workload(stat: str) -> bool:
    count = re.search(r"^(\d+),,instructions:u,", stat, re.MULTILINE)
    return count is not None and 0 <= int(count[1]) - profiles.INSTRUCTIONS < 100_000


def _linux_guest(board: str, arch: str, version: str) -> Iterator[tap.Result]:
    checks = [
        profiles.Check("the_pmu_is_pmuv3", "ls /sys/bus/event_source/devices",
                       lambda devices: "armv8_pmuv3" in devices),
        profiles.Check("perf_stat_counts",
                       f"perf stat -x, -e instructions:u profiled-{arch}-fp calls",
                       _counts_the_workload),
        profiles.hot_function(arch),
    ]
    wanted = boot.Boot(board, profiles.script(checks), version=version, cpus=1, icount=True,
                       roots=(profiles.workloads(),), timeout=1800)
    with nested.in_guest(wanted, arch) as host:
        return profiles.judge(checks, boot.run(host))


def _chained_in_a_guest(version: str, drivers: str) -> Iterator[tap.Result]:
    """Not under icount: KVM miscounts a carry whose interrupt comes with no delay at all."""
    # KVM carries in the host's interrupt, and until then mainline reads 2^32 too few. The test
    # allows that for one read, and a late interrupt can take several.
    never = (harsh.LATE_IRQ,) if drivers == "mainline" else ()
    wanted = boot.Boot("virt-nvhe",
                       "export LAB_MACHINE=guest\n" + selftests("cpu_long_test -f guest"), drivers,
                       version, cpus=1, timeout=1800, never=never)
    with nested.in_guest(wanted) as host:
        yield from results_of(host)


def _acpi_guest(version: str) -> Iterator[tap.Result]:
    """The CPU's selftests in a KVM guest that boots by ACPI."""
    programs = ["kvm_exclude_test", "cpu_count_test -f any -f model -f filters",
                "cpu_refuse_test -f any -f filters -f v3", "cpu_irq_test -f any",
                f"cpu_sample_test -T {THROTTLED} -f any -f filters", "cpu_long_test -f v3",
                "cpu_user_test -f user", "cpu_reuse_test -f filters -f module"]
    # A sample traps so often that perf would throttle every event. Only the last test wants that.
    command = "\n".join([
        "export LAB_MACHINE='qemu guest counters=6 pmu=armv8_pmuv3_0'",
        f"echo 0 >{TIME_FOR_SAMPLES}", f"({selftests(*programs)}) || exit",
        f"echo 25 >{TIME_FOR_SAMPLES}", selftests(f"cpu_sample_test -t {THROTTLED}")])
    wanted = boot.Boot("virt-acpi", command, version=version, cpus=1, icount=True, timeout=3000)
    with nested.in_guest(wanted) as host:
        results = list(results_of(host))
    yield from results
    yield tap.check("the mode is no_el2", len(_combinations(results, "no_el2")) == COMBINATIONS)


def cases(version: str) -> Iterator[Case]:
    for board in MODES:
        yield Case(board, functools.partial(_selftests, board, version))
    yield Case("mainline-exclusion", functools.partial(_mainline_exclusion, version))
    yield Case("acpi-guest", functools.partial(_acpi_guest, version), slow=True,
               skips="interrupts_no_other_reader")
    for drivers in ("armpmu", "mainline"):
        yield Case(f"chained-in-a-guest-{drivers}",
                   functools.partial(_chained_in_a_guest, version, drivers), slow=True)
    for board in HOSTS:
        yield tap_case(f"{board}-long-guest",
                       _exact(board, version, selftests(f"kvm_guest_test -t {LONG_TEST}")),
                       slow=True)
    for board, arch in [("virt-vhe", "arm64"), ("virt-nvhe", "arm64"), ("virt-nvhe", "arm"),
                        ("virt-acpi", "arm64")]:
        yield Case(f"{board}-linux-guest-{arch}",
                   functools.partial(_linux_guest, board, arch, version), slow=True)
