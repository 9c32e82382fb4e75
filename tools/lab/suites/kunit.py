# SPDX-License-Identifier: GPL-2.0
"""The KUnit tests of the core, over fake hardware, on each kind of CPU."""

from collections.abc import Iterator

from lab.machine.boards import BOARDS
from lab.machine.boot import Boot
from lab.suites import Case, tap_case

I_MX = ("sabrelite", "imx8mp-evk")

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
    # The fakes gain nothing from the i.MX boards, and the SABRE Lite's hotplug needs a fast host.
    for number, board in enumerate((name for name in BOARDS if name not in I_MX), 1):
        yield tap_case(board, Boot(board, COMMAND.format(seed=number * 1000), version=version))
