# SPDX-License-Identifier: GPL-2.0
"""Compile the boards' device trees."""

from pathlib import Path

from lab.base.cache import REPO, Stage, cached
from lab.machine.boards import BOARDS

DTS = REPO / "dts"


def build(board: str, cpus: int, linux: Path, changes: str = "", folder: Path = DTS) -> Path:
    """The board's compiled tree. Changes are source text that follows the board's own."""
    kernel_dts = BOARDS[board].kernel_dts
    source = linux / kernel_dts if kernel_dts else folder / f"{board}.dts"

    def fill(stage: Stage, out: Path) -> None:
        stage.run("cpp", "-nostdinc", "-undef", "-x", "assembler-with-cpp", f"-DCPUS={cpus}",
                  "-I", linux / "scripts/dtc/include-prefixes", "-o", out / "board.dts", "-",
                  stdin=f'#include "{source}"\n{changes}\n')
        stage.run("dtc", "-o", out / "board.dtb", out / "board.dts")

    return cached("dtb", [board, str(cpus), str(linux), changes, folder],
                  f"compiling the device tree of {board}", fill) / "board.dtb"
