# SPDX-License-Identifier: GPL-2.0
"""The KUnit tests of the core, over fake hardware, on each kind of CPU."""

from collections.abc import Iterator

from lab.machine.boot import Boot
from lab.suites import Case, tap_case

#: One for each kind of CPU and of exception level. The other boards add nothing to fake hardware.
BOARDS = ("virt-a15", "vexpress-a9", "virt-vhe", "virt-nvhe", "virt-el1", "virt-biglittle")

COMMAND = """
cd /sys/kernel/debug
# Let the tests make any allocation fail, without a stack dump for each.
echo N >failslab/ignore-gfp-wait
echo 0 >failslab/verbose
# Linux 6.12 always runs them, and ignores "autorun".
modprobe kunit enable=1 autorun=1
modprobe armpmu_kunit seed={seed} && cat kunit/armpmu*/results"""


def cases(version: str) -> Iterator[Case]:
    # Fixed, so that a run repeats; different, so that each board adds sequences.
    for number, board in enumerate(BOARDS, 1):
        yield tap_case(board, Boot(board, COMMAND.format(seed=number * 1000), version=version))
