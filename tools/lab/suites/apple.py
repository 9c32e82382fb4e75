# SPDX-License-Identifier: GPL-2.0
"""Apple's CPU PMU: the same tests on the same model, with mainline's driver and with ours."""

import dataclasses
import functools
import re
from collections.abc import Iterator

from lab.base import tap
from lab.machine.boot import Boot
from lab.suites import Case, results_of, selftests, tap_case

M2 = ('&pmu_little { compatible = "apple,blizzard-pmu"; };'
      '&pmu_big { compatible = "apple,avalanche-pmu"; };')

#: By kernel. That driver lacks two events, ignores exclude_host, and refuses to count guests.
MAINLINE_FAILS = {"6.12": ["model.generic_branch_events", "model.exclusion_in_other_worlds"]}


def _boot(version: str, machine: str, tests: str, *qemu_args: str, dts: str = "",
          append: str = "") -> Boot:
    return Boot("virt-apple", f"export LAB_MACHINE='{machine}'\n{selftests(f'apple_test {tests}')}",
                version=version, dts=dts, append=append, timeout=120,
                qemu_args=("-icount", "shift=0,sleep=off", *qemu_args))


def _observations(results: list[tap.Result]) -> list[str]:
    return [line for result in results for line in re.findall(r"# observed: (.*)", result.detail)]


def _with_both(wanted: Boot) -> Iterator[tap.Result]:
    """Mainline's driver vouches for the model, and says which groups are to fit."""
    ours = list(results_of(wanted))
    yield from ours

    theirs = list(results_of(dataclasses.replace(wanted, drivers="mainline")))
    for test, verdict, detail in theirs:
        fails = test in MAINLINE_FAILS.get(wanted.version, [])
        yield tap.check(f"mainline {'fails' if fails else 'passes'} {test}",
                        verdict is (tap.Verdict.FAILED if fails else tap.Verdict.PASSED), detail)

    seen, expected = _observations(ours), _observations(theirs)
    yield tap.check("the same groups fit as with mainline", len(seen) == 2 and seen == expected,
                    "\n".join([*seen, "but mainline has", *expected]))


def cases(version: str) -> Iterator[Case]:
    machine = "apple" if version == "6.12" else "apple guest-pmu"
    yield Case("m1", functools.partial(_with_both, _boot(version, machine, "-f model")))
    m2 = _boot(version, machine, "-f model", "-global", "armpmu-apple.width=64", dts=M2)
    yield Case("m2", functools.partial(_with_both, m2), slow=True)
    yield tap_case("nmi", _boot(version, machine, "-f model",
                                append="irqchip.gicv3_pseudo_nmi=1"), slow=True)
    yield tap_case("nvhe", _boot(version, "apple-at-el1 nvhe", "-f at_el1",
                                 append="kvm-arm.mode=nvhe"), slow=True)
    yield tap_case("no-el2", _boot(version, "apple-at-el1", "-f at_el1",
                                   "-machine", "virtualization=off"), slow=True)
