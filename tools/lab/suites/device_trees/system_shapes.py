# SPDX-License-Identifier: GPL-2.0
"""How real boards describe their system PMUs, and the same descriptions for the lab's models."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lab.suites.device_trees.survey import Node, Tree, quoted

#: Lines of the virt machine that nothing drives.
SPARE_SPIS = range(106, 112)


class Family(NamedTuple):
    #: Matches any compatible of the hardware.
    pattern: str
    #: A board that has a model of it.
    board: str

    def has(self, node: Node) -> bool:
        return any(re.fullmatch(self.pattern, name) for name in node.strings("compatible"))


L2 = Family(r"arm,l220-cache|.*pl310-cache|marvell,tauros3-cache", "virt-a15")
CCI_400 = Family(r"arm,cci-400-pmu.*", "virt-a15")
CCI_5XX = Family(r"arm,cci-5\d0-pmu.*", "virt-vhe")
CORESIGHT = Family(r"arm,coresight-pmu", "virt-vhe")
DDR = Family(r"fsl,imx8.*-(ddr|db)-pmu", "virt-vhe")
PMCG = Family(r"arm,smmu-v3-pmcg", "virt-vhe")
FAMILIES = [L2, CCI_400, CCI_5XX, CORESIGHT, DDR, PMCG]


class Parent(NamedTuple):
    """The size of the CCI's own window, and where its PMU lies."""

    size: int
    offset: int


@dataclass(frozen=True)
class Shape:
    family: Family
    compatible: tuple[str, ...]
    #: The size of each entry of "reg".
    sizes: tuple[int, ...]
    #: The interrupts, each as the number of its line among the node's distinct lines.
    lines: tuple[int, ...]
    clocks: tuple[str, ...]
    parent: Parent | None
    #: The board that it was seen on.
    name: str = field(compare=False)

    def __str__(self) -> str:
        return (f"{' '.join(self.compatible)}, reg of {'+'.join(map(hex, self.sizes))}, "
                f"{len(self.lines)} interrupts on {len(set(self.lines))} lines")


def _windows(node: Node) -> list[tuple[int, int]]:
    """The low cell of each address and size in "reg"."""
    assert node.parent
    address, = node.parent.cells("#address-cells") or [2]
    size, = node.parent.cells("#size-cells") or [1]
    cells = node.cells("reg")
    return list(zip(cells[address - 1::address + size], cells[address + size - 1::address + size]))


def _cci_parent(node: Node) -> Node | None:
    return node.parent if CCI_400.has(node) or CCI_5XX.has(node) else None


def shapes_in(trees: Iterable[Tree]) -> Iterator[Shape]:
    """Disabled nodes count too: some board may yet enable them."""
    for tree in trees:
        for node, family in itertools.product(tree.nodes, FAMILIES):
            if "compatible" in node.properties and family.has(node):
                lines = [tuple(cells) for _, cells in tree.interrupts(node)]
                cci, windows = _cci_parent(node), _windows(node)
                yield Shape(family, node.strings("compatible"), tuple(size for _, size in windows),
                            tuple(list(dict.fromkeys(lines)).index(line) for line in lines),
                            node.strings("clock-names"),
                            Parent(_windows(cci)[0][1], windows[0][0]) if cci else None,
                            Path(tree.name).stem)


class Model(NamedTuple):
    """Where a lab board has one model."""

    node: Node
    shape: Shape
    #: The address of each window; for a CCI, of its parent.
    addresses: list[int]
    interrupts: list[list[int]]


def model_of(family: Family, board: Tree) -> Model:
    node = next(filter(family.has, board.nodes))
    return Model(node, next(shape for shape in shapes_in([board]) if shape.family is family),
                 [address for address, _ in _windows(_cci_parent(node) or node)],
                 [cells for _, cells in board.interrupts(node)])


def source(name: str, shape: Shape, model: Model) -> str:
    """A node /NAME, which the kernel leaves alone, with a device NAME of this shape in it."""
    lines = model.interrupts + [[0, spi, 4] for spi in SPARE_SPIS]
    addresses = [shape.parent.offset] if shape.parent else model.addresses
    lists = {"reg": [f"<{address:#x} {size:#x}>" for address, size in zip(addresses, shape.sizes)],
             "interrupts": [f"<{' '.join(map(str, lines[line]))}>" for line in shape.lines],
             "clocks": ["<&clock>" for _ in shape.clocks],
             "clock-names": [f'"{clock}"' for clock in shape.clocks]}
    properties = "".join(f"{key} = {', '.join(items)}; " for key, items in lists.items() if items)
    node = f"{name} {{ compatible = {quoted(shape.compatible)}; {properties}}};"
    bus = "ranges = <0 0 0 0x80000000>;"
    if shape.parent:
        # It stands in for the CCI, but has no compatible: the kernel's bus driver would give
        # the PMU static platform data, and such a device can never be removed.
        base = model.addresses[0]
        bus = f"reg = <0 {base:#x} 0 {shape.parent.size:#x}>; ranges = <0 0 {base:#x} 0x100000>;"
    return f"/ {{ {name} {{ #address-cells = <1>; #size-cells = <1>; {bus} {node} }}; }};"
