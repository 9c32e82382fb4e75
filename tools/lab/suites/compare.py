# SPDX-License-Identifier: GPL-2.0
"""A few seconds of "make compare", with a fixed seed."""

from collections.abc import Iterator
from functools import partial

from lab.compare import targets
from lab.compare.search import Search
from lab.suites import Case

#: An odd seed does not depend on that of harsh hardware.
SEED, STEPS = 1, 150
BOARDS = ("virt-nvhe", "virt-socs")


def cases(version: str) -> Iterator[Case]:
    for board in BOARDS:
        yield Case(board, partial(Search(version, SEED, STEPS).results,
                                  list(targets.on_board(board))))
