# SPDX-License-Identifier: GPL-2.0
"""Compile and read the device trees of real boards, from the kernel's source."""

import functools
import re
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from lab.base import sources
from lab.base.cache import JOBS, Stage, cached
from lab.images.kernel import CROSS_COMPILE

INCLUDE = re.compile(r'^\s*(?:#\s*include|/include/)\s*["<]([^">]+\.dtsi?)[">]', re.MULTILINE)
#: A source file can change what a probe sees only if it has one of these.
MATTERS = re.compile(r'''
      -pmu(v3|,r\d)?" | -cache" | "arm,cci- | interrupt-affinity | ppi-partitions
    | device_type\s*=\s*"cpu" | status\s*=\s*"fail | /delete-node/\s*&?\S*(cpu|pmu|l2|cci)
    | (^|[\s&_-])(pmu|l2|l2c|l2cc|cache-controller|cci|ddr_pmu)\d*(_a\d+)?(@\w+)?\s*\{
''', re.VERBOSE | re.IGNORECASE)

FDT_BEGIN_NODE, FDT_END_NODE, FDT_PROP, FDT_END = 1, 2, 3, 9


@dataclass(eq=False)
class Node:
    name: str
    parent: "Node | None" = field(repr=False)
    properties: dict[str, bytes] = field(default_factory=dict)

    def strings(self, name: str) -> tuple[str, ...]:
        return tuple(self.properties.get(name, b"").decode().split("\0")[:-1])

    def cells(self, name: str) -> list[int]:
        return [cell for cell, in struct.iter_unpack(">I", self.properties.get(name, b""))]

    @property
    def path(self) -> str:
        return f"{self.parent.path}/{self.name}" if self.parent else ""

    @property
    def enabled(self) -> bool:
        return self.strings("status") in ((), ("okay",), ("ok",))


class Tree:
    """A compiled device tree. Its name is its source's path below arch/."""

    def __init__(self, name: str, blob: bytes) -> None:
        self.name = name
        self.nodes = list(_unflatten(blob))
        self.phandles = {node.cells("phandle")[0]: node for node in self.nodes
                         if "phandle" in node.properties}
        self.cpus = [node for node in self.nodes if node.parent and node.parent.name == "cpus"
                     and (node.name.startswith("cpu@") or node.strings("device_type") == ("cpu",))]

    def _interrupt_parent(self, node: Node) -> Node | None:
        above: Node | None = node
        while above:
            link = above.cells("interrupt-parent")
            above = self.phandles[link[0]] if link else above.parent
            if above and "#interrupt-cells" in above.properties:
                break
        return above

    def interrupts(self, node: Node) -> Iterator[tuple[Node, list[int]]]:
        """Each interrupt's controller and specifier."""
        extended = "interrupts-extended" in node.properties
        cells = node.cells("interrupts-extended" if extended else "interrupts")
        while cells:
            controller = self.phandles[cells.pop(0)] if extended else self._interrupt_parent(node)
            if not controller or len(cells) < (size := controller.cells("#interrupt-cells")[0]):
                return
            yield controller, cells[:size]
            del cells[:size]


def quoted(strings: tuple[str, ...]) -> str:
    """A list of strings as device tree source."""
    return ", ".join(f'"{string}"' for string in strings)


def _unflatten(blob: bytes) -> Iterator[Node]:
    offset, strings = struct.unpack_from(">II", blob, 8)
    node = None

    def text(start: int) -> str:
        return blob[start:blob.index(0, start)].decode()

    while (token := struct.unpack_from(">I", blob, offset)[0]) != FDT_END:
        offset += 4
        if token == FDT_BEGIN_NODE:
            node = Node(text(offset), node)
            offset += len(node.name) + 1
            yield node
        elif token == FDT_END_NODE and node:
            node = node.parent
        elif token == FDT_PROP and node:
            length, name = struct.unpack_from(">II", blob, offset)
            node.properties[text(strings + name)] = blob[offset + 8:offset + 8 + length]
            offset += 8 + length
        offset += -offset % 4


def all_boards(linux: Path, arch: str) -> list[str]:
    return sorted(str(path.relative_to(linux / "arch"))
                  for path in (linux / "arch" / arch / "boot/dts").rglob("*.dts"))


def distinct_boards(linux: Path, arch: str) -> list[str]:
    """One board of each set whose sources differ only in files that cannot matter."""
    @functools.cache
    def files_that_matter(path: Path) -> frozenset[Path]:
        source = path.read_text(errors="replace")
        found = {path} if MATTERS.search(source) else set()
        for name in INCLUDE.findall(source):
            for folder in (path.parent, linux / "scripts/dtc/include-prefixes"):
                if (folder / name).exists():
                    found |= files_that_matter((folder / name).resolve())
                    break
        return frozenset(found)

    def fill(stage: Stage, out: Path) -> None:
        first: dict[frozenset[Path], str] = {}
        for board in all_boards(linux, arch):
            first.setdefault(files_that_matter((linux / "arch" / board).resolve()), board)
        (out / "boards").write_text("\n".join(first.values()))

    return (cached("dt-boards", [str(linux), arch, MATTERS.pattern],
                   f"sorting the kernel's device trees for {arch}", fill)
            / "boards").read_text().splitlines()


def _kernels_dtc(version: str) -> Path:
    """A kernel's trees may use syntax that only its own copy of dtc knows."""
    # Not the user's tree: kbuild refuses one that has been built in.
    linux = sources.debian_linux(version)

    def fill(stage: Stage, out: Path) -> None:
        for goal in ("allnoconfig", "scripts_dtc"):
            stage.run("make", f"-j{JOBS}", "-C", linux, f"O={out}", "ARCH=arm64",
                      f"CROSS_COMPILE={CROSS_COMPILE['arm64']}", goal)

    return cached("dtc", [str(linux)], "building the kernel's dtc", fill) / "scripts/dtc/dtc"


def trees(linux: Path, boards: list[str]) -> Iterator[Tree]:
    def blob(out: Path, board: str) -> Path:
        return out / (board.replace("/", "_") + ".dtb")

    def fill(stage: Stage, out: Path) -> None:
        dtc = _kernels_dtc(sources.version_of(linux))

        def build(board: str) -> None:
            source, expanded = linux / "arch" / board, blob(out, board).with_suffix(".tmp")
            stage.run("cpp", "-nostdinc", "-undef", "-D__DTS__", "-x", "assembler-with-cpp", "-I",
                      linux / "scripts/dtc/include-prefixes", "-o", expanded, source)
            stage.run(dtc, "-qq", "-I", "dts", "-i", source.parent, "-o", blob(out, board),
                      expanded)
            expanded.unlink()

        with ThreadPoolExecutor(JOBS) as pool:
            list(pool.map(build, boards))

    folder = cached("dt-survey", [str(linux), *boards],
                    f"compiling {len(boards)} of the kernel's device trees", fill)
    return (Tree(board, blob(folder, board).read_bytes()) for board in boards)
