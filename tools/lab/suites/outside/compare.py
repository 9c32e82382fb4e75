# SPDX-License-Identifier: GPL-2.0
"""Run the same foreign tests under both sets of drivers, and hold ours to mainline's results."""

import dataclasses
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from lab.base import sources, tap
from lab.base.cache import LabError, progress
from lab.machine import boot
from lab.machine.boards import BOARDS


class Ran(NamedTuple):
    """What one command did in the guest."""

    name: str
    output: str
    status: int

    def result(self, passed: bool, skipped: bool = False) -> tap.Result:
        verdict = (tap.Verdict.SKIPPED if skipped else
                   tap.Verdict.PASSED if passed else tap.Verdict.FAILED)
        return tap.Result(self.name, verdict, "\n".join([*self.output.splitlines()[-30:],
                                                         f"It exited with {self.status}."]))


#: Turns that into results, by the conventions of the command's authors.
Judge = Callable[[Ran], Iterable[tap.Result]]


def linux() -> Path:
    """Where the kernel's tests come from. Like perf, they are Debian 13's under every kernel."""
    return sources.debian_linux("6.12")


def guest(board: str, version: str, commands: Mapping[str, str], *roots: Path,
          set_up: str = "") -> boot.Boot:
    """A boot that runs each of these named commands, whatever became of the one before."""
    script = [set_up, *(f"echo '=== {name}'; sh -c {shlex.quote(command)}; "
                        r"printf '\n=== exited with %d\n' $?"
                        for name, command in commands.items())]
    # Only under icount does QEMU count instructions, and only arm64 has the flavour.
    return boot.Boot(board, "\n".join(script), version=version, icount=True, roots=roots,
                     flavours=("distro",) if BOARDS[board].arch == "arm64" else (), timeout=1800)


def _results(suite: str, wanted: boot.Boot, judge: Judge) -> dict[str, tap.Result]:
    outcome = boot.run(wanted)
    if outcome.failure:
        raise LabError("\n".join([f"with {wanted.drivers} drivers {outcome.failure}; the kernel's "
                                  f"log is {outcome.log}, and the output ends with:",
                                  *outcome.output.splitlines()[-10:]]))
    commands = re.findall(r"^=== (.*?)\n(.*?)\n=== exited with (\d+)$", outcome.output,
                          re.MULTILINE | re.DOTALL)
    results = {result.name: result for name, output, status in commands
               for result in judge(Ran(name, output, int(status)))}
    others = [f"{name} {verdict.name.lower()}" for name, verdict, _ in results.values()
              if verdict is not tap.Verdict.PASSED]
    progress("; ".join([f"outside/{suite}, {wanted.drivers}: {len(results) - len(others)} of "
                        f"{len(results)} passed", *others]))
    return results


def with_mainline(suite: str, wanted: boot.Boot, judge: Judge,
                  at_least: int) -> Iterator[tap.Result]:
    """A result for each test that mainline passes, of which there must be enough."""
    theirs = _results(suite, dataclasses.replace(wanted, drivers="mainline"), judge)
    ours = _results(suite, wanted, judge)
    passed = [name for name, verdict, _ in theirs.values() if verdict is tap.Verdict.PASSED]
    yield tap.check(f"mainline passes at least {at_least}", len(passed) >= at_least, "\n".join(
        [f"It passes {len(passed)}.",
         *(f"{name}:\n{detail}" for name, _, detail in theirs.values() if name not in passed)]))
    for name in passed:
        result = ours.get(name, tap.check(name, False, "It gave no result."))
        yield tap.check(name, result.verdict is tap.Verdict.PASSED, result.detail)
