# SPDX-License-Identifier: GPL-2.0
"""Run scenarios of the workload in one boot, and turn the plugin's counts into costs."""

import contextlib
import dataclasses
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from lab.base.cache import LabError, progress
from lab.bench import opcodes, programs
from lab.bench.symbols import LIST_MODULES, USER, Symbols
from lab.images import kernel
from lab.machine import boot, nested

#: What the kernel calls each time that it rotates events.
ROTATION = "perf_mux_hrtimer_handler"
#: The entry points of the slab, page, per-CPU and vmalloc allocators.
ALLOCATOR = re.compile(r"alloc.*_noprof")
#: Each boot first runs a loop of known length, to prove the plugin; markers add a few more.
CALIBRATION, CALIBRATION_INSTRUCTIONS, CALIBRATION_SLACK = "spin 4", 1_000_000, 20
#: No idle state calls a driver's power hooks, and no worker tidies page lists during a window.
QUIET = "cpuidle.off=1 sysctl.vm.stat_interval=86400"


class Metric(Enum):
    INSTRUCTIONS = "instructions"
    IN_DRIVER = "  in the driver"
    ACCESSES = "register accesses"
    BARRIERS = "barriers"
    MISSED = "events missed"
    ALLOCATIONS = "allocations"


@dataclass(frozen=True)
class Machine:
    name: str
    title: str
    board: str
    qemu_args: tuple[str, ...] = ()
    #: The workload runs in a KVM guest of the board.
    nested: bool = False

    def boot(self, drivers: str, version: str, command: str) -> boot.Boot:
        # Idle time is skipped, so a run does not depend on the host's clock.
        return boot.Boot(self.board, command, drivers, version, cpus=1, icount=True, timeout=1800,
                         append=QUIET,
                         qemu_args=("-icount", "sleep=off", *self.qemu_args))


@dataclass
class Cost:
    """The totals of one window, for each metric and function."""

    operations: int
    profile: dict[tuple[Metric, str], float] = field(default_factory=lambda: defaultdict(float))

    def total(self, metric: Metric) -> float:
        return sum(count for (kind, _), count in self.profile.items() if kind is metric)

    def each(self, metric: Metric) -> float:
        return self.total(metric) / self.operations

    def minus(self, other: "Cost", scale: float = 1) -> "Cost":
        rest = Cost(self.operations, defaultdict(float, self.profile))
        for key, count in other.profile.items():
            rest.profile[key] -= count * scale
        return rest


def _cost(arch: str, symbols: Symbols, report: str, counts: str, rotates: bool) -> Cost:
    operations, accesses, missed = map(int, report.split())
    cost = Cost(0 if rotates else operations)
    cost.profile[Metric.ACCESSES, "[MMIO]"] = accesses
    cost.profile[Metric.MISSED, "[model]"] = missed
    for line in counts.splitlines():
        words = line.split()
        address, opcode, times = int(words[0], 16), int(words[1], 16), int(words[2])
        function = symbols.at(address)
        entry, in_kernel = address == function.start, function is not USER
        for metric, applies in [
                (Metric.INSTRUCTIONS, True),
                (Metric.IN_DRIVER, function.driver),
                (Metric.ACCESSES, opcodes.is_pmu_access(arch, opcode) and in_kernel),
                (Metric.BARRIERS, opcodes.is_barrier(arch, opcode) and in_kernel),
                (Metric.ALLOCATIONS, entry and ALLOCATOR.search(function.name))]:
            if applies:
                cost.profile[metric, function.name] += times
        if rotates and entry and function.name == ROTATION:
            cost.operations += times
    if not cost.operations:
        raise LabError("a window of the benchmark held no operation")
    return cost


def _median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.each(Metric.INSTRUCTIONS))[len(costs) // 2]


def checked_run(wanted: boot.Boot) -> boot.Outcome:
    outcome = boot.run(wanted)
    if outcome.failure:
        said = "".join(outcome.output.splitlines(keepends=True)[-3:])
        raise LabError(f"{outcome.failure}:\n{said}The kernel's log is {outcome.log}")
    return outcome


def measure(machine: Machine, drivers: str, version: str,
            scenarios: Iterable[str]) -> dict[str, Cost]:
    """The cost of each scenario. Of several windows it is the median, which no tick fell into."""
    # The serial port stays quiet until the last window has closed. So must the console, where
    # perf would say that samples take too long in a guest.
    script = ["set -e", "trap 'cat /tmp/report' EXIT", f"{LIST_MODULES} >/tmp/report",
              "echo 5000 >/proc/sys/kernel/perf_event_max_sample_rate", "sleep 3",
              f"l2x0={'l2c_310' if drivers == 'mainline' else 'l2x0'}",
              *(f"{{ echo 'scenario {scenario}'; workload {scenario}; }} >>/tmp/report 2>&1"
                for scenario in [CALIBRATION, *scenarios])]
    wanted = machine.boot(drivers, version, "\n".join(script))
    arch = wanted.kernel.arch
    with tempfile.NamedTemporaryFile("r") as counts:
        wanted = dataclasses.replace(
            wanted, roots=(programs.workload(arch),),
            qemu_args=(*wanted.qemu_args, "-plugin",
                       f"{programs.plugin('profile')},out={counts.name}"))
        built = kernel.build(wanted.kernel)
        progress(f"measuring {machine.name} with {drivers} drivers")
        with nested.in_guest(wanted) if machine.nested else contextlib.nullcontext(wanted) as final:
            output = checked_run(dataclasses.replace(final, append=QUIET)).output
        windows = counts.read().split("end\n")[:-1]

    reports = [(part.partition("\n")[0].strip(), report)
               for part in re.split(r"^scenario ", output, flags=re.MULTILINE)[1:]
               for report in re.findall(r"^window (.*)", part, re.MULTILINE)]
    if len(reports) != len(windows):
        raise LabError(f"the workload marked {len(reports)} windows; the plugin saw {len(windows)}")
    symbols = Symbols(built, output)
    costs = defaultdict(list)
    for (scenario, report), window in zip(reports, windows):
        costs[scenario].append(_cost(arch, symbols, report, window, scenario.startswith("rotate")))
    counted = costs[CALIBRATION][0].profile[Metric.INSTRUCTIONS, USER.name]
    if not 0 <= counted - CALIBRATION_INSTRUCTIONS <= CALIBRATION_SLACK:
        raise LabError(f"the plugin saw {counted:.0f} of {CALIBRATION_INSTRUCTIONS} instructions")
    return {scenario: _median(found) for scenario, found in costs.items()}
