# SPDX-License-Identifier: GPL-2.0
"""What "make test" runs. Each module here has "def cases(version) -> Iterator[Case]"."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lab.base import tap
from lab.base.cache import progress
from lab.machine import boot, harsh


class Case(NamedTuple):
    """One unit of work, usually one boot. Cases run side by side."""

    name: str
    run: Callable[[], Iterable[tap.Result]]
    #: Only for "make test-all".
    slow: bool = False
    #: A regular expression for the results that may be skips. Any other skip is a failure.
    skips: str = ""


def results_of(wanted: boot.Boot) -> Iterator[tap.Result]:
    """Run a command that prints TAP. A kernel warning or a timeout is one more failure."""
    outcome = boot.run(wanted)
    results = list(tap.parse(outcome.output))
    yield from results
    reported = any(result.verdict is tap.Verdict.FAILED for result in results)
    if outcome.trouble or (outcome.status and not reported):
        yield tap.check("boot", False, f"{outcome.failure}; the kernel's log is {outcome.log}")


def tap_case(name: str, wanted: boot.Boot, slow: bool = False, skips: str = "") -> Case:
    return Case(name, lambda: results_of(wanted), slow, skips)


def beside_mainline(name: str, ours: boot.Boot, mainline_fails: str) -> Case:
    """Show both drivers' figures for the table of faults, and check what it says of mainline.

    Mainline must fail the tests that the regular expression matches, and pass the others.
    """
    def shown(wanted: boot.Boot) -> Iterator[tap.Result]:
        for result in results_of(wanted):
            if figures := re.findall(r"# observed: (.*)", result.detail):
                progress("; ".join([f"{name}, {wanted.drivers}: {result.name} "
                                    f"{result.verdict.name.lower()}", *figures]))
            yield result

    def run() -> Iterator[tap.Result]:
        list(shown(ours))
        # Mainline resets a block only at probe, and warns of the junk that it finds later.
        theirs = dataclasses.replace(ours, drivers="mainline",
                                     never=(*ours.never, harsh.POWER_LOSS))
        for test, verdict, detail in shown(theirs):
            fails = bool(mainline_fails and re.search(mainline_fails, test))
            yield tap.check(f"mainline {'fails' if fails else 'passes'} {test}",
                            verdict is (tap.Verdict.FAILED if fails else tap.Verdict.PASSED),
                            detail)

    return Case(f"beside-mainline/{name}", run, slow=True)


def selftests(*programs: str) -> str:
    """A command that runs these selftests, each with its arguments, and fails if one does."""
    return "\n".join(["cd /selftests", "status=0",
                      *(f"./{program} || status=1" for program in programs), "exit $status"])
