# SPDX-License-Identifier: GPL-2.0
"""Harsh hardware is as harsh as the manual says, and kind hardware is not."""

import functools
from collections.abc import Iterator

from lab.base.tap import Result, check
from lab.machine import boot, harsh
from lab.machine.boot import Boot
from lab.suites import Case, selftests, tap_case

#: A CoreSight PMU that has no node, so that no driver touches it.
BARE = ("-device", "armpmu-cspmu,id=bare,addr=0xc200000",
        "-device", "armpmu-cspmu,id=unsupplied,addr=0xc210000",
        "-device", "armpmu-supply,addr=0xc600000,pmu=unsupplied")

#: For each behaviour, a command that succeeds only on hardware that has it.
SIGNS = {
    harsh.JUNK: "[ $(devmem 0xc200000) != 0x00000000 ]",
    harsh.POWER_LOSS: "devmem 0xc200400 32 7; sleep 1; [ $(devmem 0xc200400) != 0x00000007 ]",
    harsh.ACCESS_FAULTS: "! devmem 0xc210000",
    harsh.WFI_STOPS_CYCLES:
        "[ $(perf stat -C0 -x, -e cycles sleep 2 2>&1 | cut -d, -f1) -lt 1000000000 ]",
    harsh.UNLIKE_CPUS: "! perf stat -C1 -e '{r8,r8,r8,r8,r8}' true 2>&1 | grep -E '[0-9] +r8'",
}


def _signs(version: str, is_harsh: bool) -> Iterator[Result]:
    outcome = boot.run(Boot(
        "virt-el1", "".join(f"{command} && echo 'it has {name}'\n"
                            for name, command in SIGNS.items()) + "true",
        version=version, qemu_args=(*BARE, "-icount", "shift=0,sleep=off"),
        always=harsh.BEHAVIOURS if is_harsh else (), never=harsh.BEHAVIOURS))
    for name in SIGNS:
        yield check(f"it {'has' if is_harsh else 'lacks'} {name}", not outcome.failure and
                    (f"it has {name}" in outcome.output) == is_harsh,
                    outcome.output + outcome.failure)


def cases(version: str) -> Iterator[Case]:
    yield Case("harsh", functools.partial(_signs, version, True))
    yield Case("kind", functools.partial(_signs, version, False))
    yield tap_case("late-irq", Boot("virt-a15", selftests("cpu_sample_test -f late"),
                                    version=version, cpus=1, icount=True,
                                    always=(harsh.LATE_IRQ,)))
