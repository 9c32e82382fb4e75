# SPDX-License-Identifier: GPL-2.0
"""Compile the boards' device trees."""

import re
from pathlib import Path

from lab.base import host
from lab.base.cache import REPO, LabError, Stage, cached
from lab.machine.boards import BOARDS

DTS = REPO / "dts"


def build(board: str, cpus: int, linux: Path, changes: str = "", folder: Path = DTS,
          users: Path | None = None) -> Path:
    """The board's compiled tree. Changes are source text that follows it, before a user's file."""
    kernel_dts = BOARDS[board].kernel_dts
    sources = ([linux / kernel_dts, *folder.glob(f"{board}.dtsi")] if kernel_dts else
               [folder / f"{board}.dts"])
    # With -include, cpp takes any file name, and names that file in its messages.
    expanded = host.run("cpp", "-nostdinc", "-undef", "-x", "assembler-with-cpp", f"-DCPUS={cpus}",
                        "-I", linux / "scripts/dtc/include-prefixes",
                        *(word for source in sources for word in ("-include", source)),
                        "-include", "/dev/stdin", users or "/dev/null", stdin=changes + "\n")
    if expanded.returncode:
        raise LabError(f"the device tree of {board} does not compile:\n{expanded.stdout.strip()}")
    # A file that was written as an overlay, or to stand alone, has a header that cannot repeat.
    text = "/dts-v1/;\n" + re.sub(r"/(dts-v1|plugin)/ *;", "", expanded.stdout)

    def fill(stage: Stage, out: Path) -> None:
        (out / "board.dts").write_text(text)
        with stage.on_behalf_of(users):
            stage.run("dtc", "-o", out / "board.dtb", out / "board.dts")

    # An /include/ is dtc's own, so its file is not in the text.
    included = sorted(users.parent.glob("*.dts*")) if users else []
    return cached("dtb", [text, *included], f"compiling the device tree of {board}",
                  fill) / "board.dtb"
