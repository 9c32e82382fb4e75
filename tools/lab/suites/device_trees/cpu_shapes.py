# SPDX-License-Identifier: GPL-2.0
"""How real boards describe their CPU PMUs, and the same descriptions for the lab's boards."""

import enum
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from lab.machine.boards import BOARDS, MAX_CPUS
from lab.machine.boot import Boot
from lab.suites.device_trees.survey import Node, Tree, quoted

#: Not GICs, but the kernel gives their PMU interrupt to each CPU apart, like a PPI.
PER_CPU_CONTROLLERS = {"brcm,bcm2836-l1-intc", "marvell,mpic", "marvell,armada-8k-pic"}
GIC_PPI, EDGE_FLAGS = 1, 3

#: Their backends never write a filter, so they cannot run on a CPU whose filters need it.
UNFILTERED = {"arm,cortex-a5-pmu", "arm,cortex-a8-pmu", "arm,cortex-a9-pmu"}

#: CPU 0's own line; the others' follow it.
FIRST_SPI = {"virt-a15": 96, "virt-el1": 96, "vexpress-a9": 60}

#: A partition takes a fourth cell, and then so does every interrupt of the board.
FOUR_CELLS = """
&gic { #interrupt-cells = <4>; interrupts = <GIC_PPI 9 4 0>; };
&timer { interrupts = <GIC_PPI 13 4 0>, <GIC_PPI 14 4 0>, <GIC_PPI 11 4 0>, <GIC_PPI 10 4 0>; };
&uart0 { interrupts = <GIC_SPI 1 4 0>; };
&uart1 { interrupts = <GIC_SPI 8 4 0>; };
"""


class Wiring(enum.Enum):
    NONE = "no interrupt"
    PPI = "a PPI"
    PARTITION = "a partitioned PPI"
    SPIS = "SPIs"


@dataclass(frozen=True)
class CpuPmu:
    compatible: tuple[str, ...]
    wiring: Wiring
    lines: int = 1
    #: CPU numbers, or None without the property.
    affinity: tuple[int, ...] | None = None
    partition: tuple[int, ...] = ()
    edge: bool = False
    has_reg: bool = False
    secure: bool = False

    def shape(self, cpus: int) -> str:
        wiring = self.wiring.value
        if self.wiring is Wiring.SPIS:
            wiring = ("an SPI for each CPU" if self.lines == cpus else
                      "one SPI" if self.lines == 1 else
                      "fewer SPIs than CPUs" if self.lines < cpus else "more SPIs than CPUs")
        words = [wiring]
        if self.affinity is not None:
            surplus = len(self.affinity) - self.lines
            words.append("affinity" + (" too short" if surplus < 0 else
                                       " too long" if surplus else ""))
            if list(self.affinity) != sorted(set(self.affinity)):
                words.append("out of order")
        extras = {"edge": self.edge, "reg": self.has_reg, "secure-reg-access": self.secure}
        return ", ".join(words + [word for word, present in extras.items() if present])


@dataclass(frozen=True)
class Machine:
    """The CPUs of a board, by their compatibles, and the PMU nodes among them."""

    name: str
    arch: str
    cpus: tuple[tuple[str, ...], ...]
    pmus: tuple[CpuPmu, ...]

    @property
    def shape(self) -> str:
        text = " and ".join(sorted({pmu.shape(len(self.cpus)) for pmu in self.pmus}))
        if len(self.cpus) == 1:
            return f"one CPU: {text}"
        if len(self.pmus) == 1:
            return text
        first = self.pmus[0].affinity or self.pmus[0].partition or (0,)
        return f"{len(self.pmus)} nodes{'' if 0 in first else ', boot CPU later'}: {text}"


def _mainline_table(linux: Path, driver: str) -> set[str]:
    return set(re.findall(r'\.compatible = "(.*?)"', (linux / "drivers/perf" / driver).read_text()))


def pmuv3_compatibles(linux: Path) -> set[str]:
    return _mainline_table(linux, "arm_pmuv3.c")


def driven_compatibles(linux: Path) -> set[str]:
    """Taken from mainline's drivers, so that one that armpmu forgets is noticed."""
    return pmuv3_compatibles(linux) | {name for name in _mainline_table(linux, "arm_v7_pmu.c")
                                       if name.startswith("arm,cortex-")}


def _read_pmu(tree: Tree, node: Node) -> CpuPmu:
    def cpus_in(holder: Node, name: str) -> tuple[int, ...]:
        return tuple(tree.cpus.index(tree.phandles[cell]) for cell in holder.cells(name))

    interrupts = list(tree.interrupts(node))
    pmu = CpuPmu(node.strings("compatible"), Wiring.NONE, len(interrupts),
                 cpus_in(node, "interrupt-affinity") or None, has_reg="reg" in node.properties,
                 secure="secure-reg-access" in node.properties)
    if not interrupts:
        return pmu
    controller, cells = interrupts[0]
    like_gic = len(cells) >= 3
    if like_gic and cells[0] == GIC_PPI and any(cells[3:]):
        return replace(pmu, wiring=Wiring.PARTITION,
                       partition=cpus_in(tree.phandles[cells[3]], "affinity"))
    if (like_gic and cells[0] == GIC_PPI or
            PER_CPU_CONTROLLERS.intersection(controller.strings("compatible"))):
        return replace(pmu, wiring=Wiring.PPI)
    return replace(pmu, wiring=Wiring.SPIS, edge=like_gic and bool(cells[2] & EDGE_FLAGS))


def machines(trees: Iterable[Tree], driven: set[str]) -> Iterator[Machine]:
    for tree in trees:
        pmus = tuple(_read_pmu(tree, node) for node in tree.nodes
                     if node.enabled and driven.intersection(node.strings("compatible")))
        if pmus:
            yield Machine(Path(tree.name).stem, tree.name.split("/")[0],
                          tuple(cpu.strings("compatible") for cpu in tree.cpus), pmus)


def one_of_each_shape(found: Iterable[Machine]) -> list[Machine]:
    smallest: dict[str, Machine] = {}
    for machine in sorted(found, key=lambda machine: len(machine.cpus)):
        smallest.setdefault(machine.shape, machine)
    return list(smallest.values())


def side_by_side(arch: str, compatibles: list[tuple[str, ...]]) -> Iterator[Machine]:
    """Invented machines with one of these on each CPU, so that few boots try them all."""
    for filtered in (False, True):
        alike = [names for names in compatibles if UNFILTERED.isdisjoint(names) == filtered]
        for start in range(0, len(alike), MAX_CPUS):
            some = alike[start:start + MAX_CPUS]
            yield Machine(" ".join(names[0] for names in some), arch, ((),) * len(some),
                          tuple(CpuPmu(names, Wiring.SPIS, affinity=(cpu,))
                                for cpu, names in enumerate(some)))


def _node(index: int, pmu: CpuPmu, board: str, cpus: int, tail: str) -> str:
    def phandles(numbers: Iterable[int]) -> str:
        return "<" + " ".join(f"&{{/cpus/cpu@{n}}}" for n in numbers if n < cpus) + ">"

    properties, partition = [f"compatible = {quoted(pmu.compatible)}"], ""
    if pmu.wiring is Wiring.PPI:
        mask = "(GIC_CPU_MASK_SIMPLE(CPUS) | 4)" if board != "virt-el1" else "4"
        properties.append(f"interrupts = <GIC_PPI 7 {mask}{tail}>")
    elif pmu.wiring is Wiring.PARTITION:
        properties.append(f"interrupts = <GIC_PPI 7 4 &partition{index}>")
        partition = (f"&gic {{ ppi-partitions {{ partition{index}: interrupt-partition-{index} "
                     f"{{ affinity = {phandles(pmu.partition)}; }}; }}; }};")
    elif pmu.wiring is Wiring.SPIS:
        named = pmu.affinity or ()
        owners = [*named, *range(len(named), pmu.lines)][:pmu.lines]
        properties.append("interrupts = " + ", ".join(
            f"<0 {FIRST_SPI[board] + cpu} {1 if pmu.edge else 4}{tail}>"
            for cpu in owners if cpu < MAX_CPUS))
    if pmu.affinity:
        properties.append(f"interrupt-affinity = {phandles(pmu.affinity)}")
    if pmu.has_reg:
        properties.append("reg = <0 0x1000>" if board == "vexpress-a9" else "reg = <0 0 0 0x1000>")
    if pmu.secure:
        properties.append("secure-reg-access")
    return f"/ {{ pmu-{index} {{ {'; '.join(properties)}; }}; }};\n{partition}"


def replay(machine: Machine, pmuv3: set[str]) -> Boot:
    """A boot of a lab board whose CPU PMUs are described as this machine's are."""
    pmus, cpus = machine.pmus, min(len(machine.cpus), MAX_CPUS)
    if all(pmu.wiring is Wiring.PPI and not pmu.affinity for pmu in pmus) and len(pmus) == 1:
        cpus = min(cpus, 2)
    boot = Boot("virt-el1", cpus=cpus)
    if machine.arch == "arm":
        # The lab has no 32-bit CPU with a PMUv3.
        pmus = tuple(replace(pmu, compatible=("arm,cortex-a15-pmu",))
                     if pmuv3.intersection(pmu.compatible) else pmu for pmu in pmus)
        boot = Boot("virt-a15", cpus=cpus)
        if any(pmu.secure or UNFILTERED.intersection(pmu.compatible) for pmu in pmus):
            secure = "on" if any(pmu.secure for pmu in pmus) else "off"
            boot = Boot("vexpress-a9", cpus=cpus, qemu_args=("-machine", f"secure={secure}"),
                        dts="".join(f"/delete-node/ &{{/cpus/cpu@{n}}};"
                                    for n in range(cpus, BOARDS["vexpress-a9"].max_cpus)))
    partitioned = any(pmu.wiring is Wiring.PARTITION for pmu in pmus)
    # No module is needed, and loading one on many 32-bit CPUs is slow enough to stall RCU.
    return replace(boot, append="nomodule", dts="\n".join([
        "#include <dt-bindings/interrupt-controller/arm-gic.h>", boot.dts,
        "/ { /delete-node/ pmu; };", FOUR_CELLS if partitioned else "",
        *(f"&{{/cpus/cpu@{n}}} {{ compatible = {quoted(names)}; }};"
          for n, names in enumerate(machine.cpus[:cpus]) if names),
        *(_node(index, pmu, boot.board, cpus, " 0" if partitioned else "")
          for index, pmu in enumerate(pmus))]))
