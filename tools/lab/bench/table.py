# SPDX-License-Identifier: GPL-2.0
"""Print figures side by side, and judge them."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

SIDES = ["mainline", "armpmu"]
LAYOUT = "{:26}{:20}{:>11}{:>11}{:>7}{:>7}  {}"


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:z,.0f}" if abs(value) >= 100 else f"{value:z.1f}".removesuffix(".0")


@dataclass(frozen=True)
class Line:
    row: str
    metric: str
    #: By side.
    figures: Mapping[str, float]
    #: The highest ratio allowed.
    limit: float | None = None
    #: armpmu's figure must be exactly zero, whatever mainline's is.
    zero: bool = False
    #: armpmu's figure may pass mainline's by this much.
    spare: int | None = None

    @property
    def ratio(self) -> float | None:
        """To two places, from figures to one: finer than that, the timer tick shows."""
        if len(self.figures) < len(SIDES):
            return None
        theirs, ours = (round(self.figures[side], 1) for side in SIDES)
        if theirs <= 0:
            return math.inf if ours > theirs else None
        return round(ours / theirs, 2)

    @property
    def holds(self) -> bool | None:
        """None if there is nothing to judge."""
        if self.zero and "armpmu" in self.figures:
            return not self.figures["armpmu"]
        if len(self.figures) < len(SIDES):
            return None
        if self.spare is not None:
            return round(self.figures["armpmu"] - self.figures["mainline"], 1) <= self.spare
        return None if self.limit is None else (self.ratio or 0) <= self.limit

    @property
    def shown_limit(self) -> str:
        if self.zero:
            return "zero"
        if self.spare is not None:
            return f"+{self.spare}"
        return "" if self.limit is None else f"{self.limit:.2f}"


class Table:
    def __init__(self) -> None:
        self.judged: list[Line] = []

    def show(self, title: str, lines: Iterable[Line]) -> None:
        print(f"\n{title}\n" + LAYOUT.format("", "", *SIDES, "ratio", "limit", "").rstrip())
        previous = ""
        for line in lines:
            ratio = "" if line.ratio in (None, math.inf) else f"{line.ratio:.2f}"
            print(LAYOUT.format("" if line.row == previous else line.row, line.metric,
                                *(_figure(line.figures.get(side)) for side in SIDES), ratio,
                                line.shown_limit,
                                "MISSED" if line.holds is False else "").rstrip(), flush=True)
            previous = line.row
            if line.holds is not None:
                self.judged.append(line)

    def conclude(self) -> int:
        """Sum up, and return the exit status."""
        missed = [line for line in self.judged if not line.holds]
        print(f"{len(self.judged) - len(missed)} limits held, {len(missed)} missed")
        return 1 if missed else 0
