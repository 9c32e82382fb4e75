# SPDX-License-Identifier: GPL-2.0
"""Scenarios, and the text by which they are shown and given. compare.rst lists the steps."""

import re
from typing import NamedTuple

from lab.base.cache import LabError

#: The last has no privileges.
TASKS = ("a", "b", "u")
#: The steps take place on these CPUs, and the next one has no part in them.
CPUS = (0, 1)
BYSTANDER = 2
MAX_EVENTS = 64

CPU_KINDS = ("instructions", "cycles")
SOFTWARE = "software"
#: In the order of player.c's enum flag.
FLAGS = ("pinned", "user", "host", "inherit", "rdpmc", "long")

_EVENT = rf"\d+ \w+( ({'|'.join(FLAGS)}|task=[abu]|cpu=[01]|(group|period)=\d+))*"
#: What may follow each verb.
SYNTAX = {
    "open": _EVENT, "churn": _EVENT,
    **dict.fromkeys(("enable", "disable", "read", "peek", "close"), r"\d+"),
    "run": r"\d+", "fork": r"\d+ \d+", "sleep": r"\d+", "freeze": r"\d+", "stall": r"\d+",
    "flow": r"\w+ \d+", "burst": r"\w+ \d+",
    **dict.fromkeys(("move", "offline", "online", "idle", "power"), "[01]"),
    **dict.fromkeys(("suspend", "reset", "zero", "reload", "leave"), ""),
    "rival": "take|start",
}
#: Those whose first word is the number of an event.
CALLS = ("open", "enable", "disable", "read", "peek", "close")
#: In each of these, the rival writes to the CPUs' PMUs.
RIVAL = ("rival", "leave")


class Step(NamedTuple):
    task: str
    verb: str
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.task, self.verb, *self.words))

    def number(self, index: int = 0) -> int:
        return int(self.words[index])

    @property
    def kind(self) -> str:
        """What the event of an "open" or a "churn" counts."""
        return self.words[1]

    @property
    def subject(self) -> str:
        """The task that such an event of the CPU follows, unless it counts a whole CPU."""
        return "" if self.option("cpu") else self.option("task") or self.task

    def option(self, name: str) -> str:
        """What follows NAME=, or nothing."""
        return "".join(word.removeprefix(f"{name}=") for word in self.words
                       if word.startswith(f"{name}="))


Scenario = tuple[Step, ...]


def text(scenario: Scenario) -> str:
    return "; ".join(map(str, scenario))


def _step(line: str) -> Step:
    task, verb, *words = [*line.split(), ""] if len(line.split()) == 1 else line.split()
    if task not in TASKS or verb not in SYNTAX or not re.fullmatch(SYNTAX[verb], " ".join(words)):
        raise LabError(f"SCENARIO: '{line.strip()}' is not a step")
    return Step(task, verb, tuple(words))


def parse(steps: str) -> Scenario:
    return tuple(_step(line) for line in re.split("[;\n]", steps) if line.strip())
