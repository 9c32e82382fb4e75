# SPDX-License-Identifier: GPL-2.0
"""Profiles that people can read: Debian's perf records workloads/profiled.c and reports on it."""

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lab.base import tap
from lab.base.cache import LAB, Stage, cached
from lab.images import guest
from lab.images.kernel import CROSS_COMPILE
from lab.machine import boot
from lab.machine.boards import BOARDS
from lab.suites import Case

WORKLOAD = LAB / "workloads/profiled.c"
#: Of each kind of work. Under icount there are as many cycles.
INSTRUCTIONS = 200_000_000
SAMPLES = 100
RECORD = "perf record -q --no-buildid --no-bpf-event -o /tmp/perf.data"
EVERY_PERIOD = f"-e cycles:u -c {INSTRUCTIONS // SAMPLES}"
REPORT = "perf report -i /tmp/perf.data --stdio -n --sort symbol"
CHAINS = "perf script -i /tmp/perf.data --no-inline -F ip,sym 2>/dev/null"

#: The 32-bit kernels' walkers know only the APCS frame, which Thumb code cannot have.
FRAME_POINTERS = {"arm": ["-fno-omit-frame-pointer", "-marm", "-mapcs-frame"],
                  "arm64": ["-fno-omit-frame-pointer"]}
UNWIND_TABLES = ["-fomit-frame-pointer", "-Wl,--eh-frame-hdr"]


class Check(NamedTuple):
    name: str
    command: str
    holds: Callable[[str], bool]


def workloads() -> Path:
    """A root folder with /bin/profiled-ARCH-fp, and -nofp without frame pointers."""
    def fill(stage: Stage, root: Path) -> None:
        (root / "bin").mkdir()
        for arch, frame_pointers in FRAME_POINTERS.items():
            for name, flags in [("fp", frame_pointers), ("nofp", UNWIND_TABLES)]:
                stage.run(CROSS_COMPILE[arch] + "gcc", "-O2", "-g", "-Wall", "-Werror", "-static",
                          *flags, "-o", root / f"bin/profiled-{arch}-{name}", WORKLOAD)

    return cached("profiled", [WORKLOAD, repr(FRAME_POINTERS), *UNWIND_TABLES],
                  "building the programs to profile", fill)


def _samples_in(symbol: str, report: str) -> int:
    row = re.search(rf"^ *[\d.]+% +(\d+) +\[\.\] {symbol}\b", report, re.MULTILINE)
    return int(row[1]) if row else 0


def _is_about(samples: int, share: float) -> bool:
    return abs(samples - share * SAMPLES) <= 2


def _hot_leads(report: str) -> bool:
    """For frequency mode, where the number of samples is the kernel's choice."""
    top = re.search(r"^ *([\d.]+)% +\d+ +\[\.\] hot\b", report, re.MULTILINE)
    return "of event 'cycles" in report and top is not None and 80 <= float(top[1]) <= 92


def _whole_chains(script: str) -> int:
    # On arm64 perf adds the link register, in case of a leaf, and so can name a caller twice.
    return len(re.findall(r"(?m)^\n.* hot\n(?:.* inner\n){1,2}.* outer\n.* main\n", script))


def hot_function(arch: str) -> Check:
    return Check("hot_function_by_period",
                 f"{RECORD} {EVERY_PERIOD} profiled-{arch}-fp calls && {REPORT}",
                 lambda report: (_is_about(_samples_in("hot", report), 0.9) and
                                 _is_about(_samples_in("cold", report), 0.1)))


def chain(arch: str, method: str, build: str, whole: float = 0.9) -> Check:
    return Check(f"{method}_chains_{'in' if whole else 'break_in'}_{arch}_{build}",
                 f"{RECORD} {EVERY_PERIOD} --call-graph {method} profiled-{arch}-{build} calls && "
                 + CHAINS,
                 lambda script: " hot\n" in script and _is_about(_whole_chains(script), whole))


def generated(arch: str, memory: str) -> Check:
    return Check(f"generated_code_in_{memory}_memory",
                 f"{RECORD} {EVERY_PERIOD} profiled-{arch}-fp {memory} && {REPORT}",
                 lambda report: _is_about(_samples_in(f"generated_{memory}", report), 1))


def native(arch: str) -> Iterator[Check]:
    yield Check("hot_function_by_default", f"{RECORD} profiled-{arch}-fp calls && {REPORT}",
                _hot_leads)
    yield hot_function(arch)
    yield chain(arch, "fp", "fp")
    yield chain(arch, "dwarf", "nofp")
    # Or the DWARF check would prove nothing.
    yield chain(arch, "fp", "nofp", whole=0)
    yield generated(arch, "anonymous")
    if arch == "arm64":
        yield generated(arch, "hugetlb")
        yield chain("arm", "fp", "fp")


def judge(checks: list[Check], outcome: boot.Outcome) -> Iterator[tap.Result]:
    parts = re.split(r"^=== (\w+)\n", outcome.output, flags=re.MULTILINE)
    outputs = dict(zip(parts[1::2], parts[2::2]))
    for name, command, holds in checks:
        output = outputs.get(name, "")
        yield tap.check(name, holds(output), f"{command}\n{output[:1500]}")
    if outcome.failure:
        yield tap.check("boot", False, f"{outcome.failure}; the kernel's log is {outcome.log}")


def script(checks: list[Check]) -> str:
    return "\n".join(f"echo === {check.name}; {check.command}" for check in checks)


def _run(board: str, version: str, checks: list[Check], userland: str) -> Iterator[tap.Result]:
    arch = BOARDS[board].arch
    foreign = guest.roots(userland) if userland != arch else []
    return judge(checks, boot.run(boot.Boot(
        board, script(checks), version=version, cpus=1, icount=True, roots=(*foreign, workloads()),
        append="hugepages=1" if arch == "arm64" else "", timeout=900)))


def cases(version: str) -> Iterator[Case]:
    for board in ("virt-a15", "virt-vhe"):
        arch = BOARDS[board].arch
        yield Case(board, functools.partial(_run, board, version, list(native(arch)), arch))
    # Only a 32-bit perf that takes the machine for a 32-bit one can unwind a 32-bit stack.
    compat = [check._replace(command=f"linux32 {check.command}")
              for check in (chain("arm", "dwarf", "nofp"), generated("arm", "hugetlb"))]
    yield Case("virt-vhe-32-bit-perf", functools.partial(_run, "virt-vhe", version, compat, "arm"))
