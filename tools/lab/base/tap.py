# SPDX-License-Identifier: GPL-2.0
"""Results, and how to read them from kselftest's and KUnit's TAP."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple


class Verdict(enum.Enum):
    PASSED = enum.auto()
    FAILED = enum.auto()
    SKIPPED = enum.auto()


class Result(NamedTuple):
    name: str
    verdict: Verdict
    detail: str = ""


def check(name: str, holds: bool, detail: str = "") -> Result:
    """The result of a check made on the host."""
    return Result(name, Verdict.PASSED if holds else Verdict.FAILED, detail)


def parse(output: str) -> Iterator[Result]:
    """The innermost results of any number of TAP documents; a broken plan is a failure."""
    missing: dict[int, int] = {}
    notes: list[str] = []
    last_depth = 0
    for line in output.splitlines():
        if plan := re.fullmatch(r"( *)1\.\.(\d+)( # SKIP.*)?", line):
            if missing.get(len(plan[1])):
                yield check("TAP plan", False, "\n".join(["a program ended early", *notes]))
            missing[len(plan[1])] = int(plan[2])
            if plan[3]:
                yield Result("whole program", Verdict.SKIPPED, plan[3][3:])
        elif result := re.fullmatch(r"( *)(not )?ok \d+ ?(.*?) ?(# SKIP.*)?", line):
            depth = len(result[1])
            missing[depth] = max(missing.get(depth, 0) - 1, 0)
            if result[2]:
                yield check(result[3], False, "\n".join(notes))
            elif depth >= last_depth:
                yield Result(result[3], Verdict.SKIPPED if result[4] else Verdict.PASSED,
                             result[4] or "\n".join(notes))
            notes, last_depth = [], depth
        else:
            notes.append(line)
    if any(missing.values()) or not missing:
        yield check("TAP plan", False, "\n".join(["results are missing", *notes]))
