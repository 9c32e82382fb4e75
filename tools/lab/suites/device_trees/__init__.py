# SPDX-License-Identifier: GPL-2.0
"""The probes against device trees as real boards write them, and against malformed ones."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from lab.base import sources, tap
from lab.machine import boot, devicetree
from lab.suites import Case
from lab.suites.device_trees import cpu_shapes, survey, system_shapes
from lab.suites.device_trees.system_shapes import (CCI_400, CCI_5XX, CORESIGHT, FAMILIES, PMCG,
                                                   Model, Shape)

#: What "make test" tries, by the file names of their sources.
AWKWARD_CPUS = {
    "arm": ["imx6dl-sabresd", "keystone-k2l-evm"],
    "arm64": ["rk3399-rock-pi-4b", "rtd1293-ds418j", "sm8350-hdk"],
}
AWKWARD_SYSTEMS = {
    "arm": ["arm-realview-pb11mp", "bcm28155-ap", "sun8i-a83t-bananapi-m3", "sun9i-a80-optimus"],
    "arm64": ["imx8dxl-evk", "imx8mq-evk", "ns2-svk"],
}

#: On the virt machine: a PCI window with nothing behind it, and the last of the memory.
ALL_ONES, SCRATCH = 0x10000000, 0x7ff00000
RESERVE_SCRATCH = f"""/ {{ reserved-memory {{ #address-cells = <2>; #size-cells = <2>; ranges;
    scratch@{SCRATCH:x} {{ reg = <0 {SCRATCH:#x} 0 0x100000>; no-map; }}; }}; }};"""

LIST_CPU_PMUS = """
cd /sys/bus/event_source/devices
for cpus in */cpus; do [ ! -e $cpus ] || echo "pmu ${cpus%/*} $(cat $cpus)"; done
"""
#: Only the cycle counter counts in every state that these boots run in.
COUNT_CYCLES = {"arm": "event=0xff", "arm64": "event=0x11"}

#: CPU PMU nodes in the order that they probe: core type, interrupts, affinity, and the cause
#: of refusal. "taken" gets as far as its second line, and "after" wants all that it had by then.
CPU_NODES = {
    "first": ("a53", "0 96 4", "&cpu0", ""),
    "dangling": ("a57", "0 97 4", "0xdead", "entry 0 is no node"),
    "mixed": ("a57", "0 97 4 1 7 4", "&cpu1 &cpu2", "a PPI among several"),
    "no-cpu": ("a57", "0 97 4", "&gic", "names no CPU"),
    "taken": ("a57", "0 97 4 0 96 4", "&cpu1 &cpu2", '"interrupts" entry of CPU 2'),
    "after": ("a72", "0 97 4 0 98 4", "&cpu1 &cpu2", ""),
}

TRY_NODE = """
state() {
    ls /sys/bus/event_source/devices /sys/kernel/debug/armpmu
    cat /proc/iomem
    tr -d '0-9 ' </proc/interrupts
}
try() {
    echo "=== $1"
    dmesg -c >/dev/null
    before=$(state)
    modprobe armpmu_populate path=/$1
    cat /sys/bus/platform/devices/*$1/modalias | xargs modprobe -abq
    [ "$(state)" != "$before" ] || echo "nothing is registered"
    for pmu in /sys/bus/event_source/devices/*; do
        case $(realpath $pmu) in *$1/*) /selftests/conformance_test --only counts ${pmu##*/};; esac
    done
    rmmod armpmu_populate
    dmesg
}
modprobe -q armpmu
"""


def _trees(version: str, arch: str, names: list[str] | None) -> Iterator[survey.Tree]:
    """The named boards, or else one of each kind."""
    linux = sources.linux(version)
    if names is None:
        return survey.trees(linux, survey.distinct_boards(linux, arch))
    paths = {path.rsplit("/")[-1]: path for path in survey.all_boards(linux, arch)}
    return survey.trees(linux, [paths[f"{name}.dts"] for name in names])


def _cpu_pmus(output: str) -> dict[str, set[int]]:
    return {name: {cpu for first, last in re.findall(r"(\d+)(?:-(\d+))?", cpus)
                   for cpu in range(int(first), int(last or first) + 1)}
            for name, cpus in re.findall(r"^pmu (\S+) (.*)", output, re.MULTILINE)}


def _passed(output: str) -> bool:
    return all(result.verdict is tap.Verdict.PASSED for result in tap.parse(output))


def _count_on_every_cpu(arch: str) -> str:
    """To follow LIST_CPU_PMUS."""
    return (f"/selftests/conformance_test --only every-cpu --busy {COUNT_CYCLES[arch]} "
            "$(grep -l . */cpus | cut -d/ -f1)")


def _beside_mainline(version: str, machine: cpu_shapes.Machine, title: str) -> tap.Result:
    """We must offer every PMU that mainline does, and count on every CPU that it covers."""
    wanted = replace(cpu_shapes.replay(machine,
                                       cpu_shapes.pmuv3_compatibles(sources.linux(version))),
                     version=version, command=LIST_CPU_PMUS)
    reference = boot.run(replace(wanted, drivers="mainline"))
    if reference.status is None:
        return tap.check(title, False, f"mainline: {reference.failure}; see {reference.log}")
    theirs = _cpu_pmus(reference.output)
    outcome = boot.run(replace(wanted, command=LIST_CPU_PMUS + _count_on_every_cpu(machine.arch)))
    ours = _cpu_pmus(outcome.output)
    detail = (f"mainline has {theirs}, armpmu {ours}. {outcome.failure}\n{outcome.output}"
              f"The kernel's log is {outcome.log}")
    if not theirs:
        # Mainline refuses only a node with too few CPUs in its affinity; else the replay is wrong.
        return tap.check(f"{title}; mainline refuses it", not outcome.failure and
                         "affinity too short" in machine.shape and bool(ours) and
                         _passed(outcome.output) and
                         "interrupt-affinity" in outcome.console, detail)
    return tap.check(title, not outcome.failure and _passed(outcome.output) and
                     theirs.keys() <= ours.keys() and
                     set().union(*theirs.values()) <= set().union(*ours.values()), detail)


def _cpu_results(version: str, arch: str, names: list[str] | None) -> Iterator[tap.Result]:
    linux = sources.linux(version)
    found = list(cpu_shapes.machines(_trees(version, arch, names),
                                     cpu_shapes.driven_compatibles(linux)))
    for machine in cpu_shapes.one_of_each_shape(found):
        yield _beside_mainline(version, machine, f"{machine.name}: {machine.shape}")
    if names is None:
        foreign = cpu_shapes.pmuv3_compatibles(linux) if arch == "arm" else set()
        compatibles = sorted({pmu.compatible for machine in found for pmu in machine.pmus
                              if foreign.isdisjoint(pmu.compatible)})
        for machine in cpu_shapes.side_by_side(arch, compatibles):
            yield _beside_mainline(version, machine, machine.name)


def _malformed_cpus(version: str, append: str) -> Iterator[tap.Result]:
    nodes = [f'pmu-{name} {{ compatible = "arm,cortex-{core}-pmu"; interrupts = <{lines}>; '
             f"interrupt-affinity = <{cpus}>; }};"
             for name, (core, lines, cpus, _) in CPU_NODES.items()]
    outcome = boot.run(boot.Boot(
        "virt-el1", f"{LIST_CPU_PMUS}cat /proc/interrupts\n{_count_on_every_cpu('arm64')}",
        version=version, cpus=3, append=append,
        dts="\n".join(["/delete-node/ &pmu;", "/ {", *nodes, "};"])))
    detail = f"{outcome.output}{outcome.failure}; the kernel's log is {outcome.log}"
    for name, (*_, cause) in CPU_NODES.items():
        if cause:
            yield tap.check(f"{name} is refused",
                            bool(re.search(f"pmu-{name}: .*{cause}", outcome.console)), detail)
    yield tap.check("only the good nodes have PMUs and handlers",
                    _cpu_pmus(outcome.output) == {"armv8_cortex_a53": {0},
                                                  "armv8_cortex_a72": {1, 2}} and
                    outcome.output.count(" arm-pmu\n") == 3, detail)
    yield tap.check("every CPU counts", not outcome.failure and _passed(outcome.output), detail)


def _shared_ppi(version: str) -> Iterator[tap.Result]:
    """Nodes with one PPI. The A78C is a variant of the A78; the A725 is none of the A72."""
    outcome = boot.run(boot.Boot(
        "virt-el1", LIST_CPU_PMUS + _count_on_every_cpu("arm64"), version=version, cpus=4,
        dts="\n".join([
            "/delete-node/ &pmu;",
            *(f'&cpu{cpu} {{ compatible = "arm,cortex-{core}"; }};'
              for cpu, core in enumerate(["a78c", "a55", "a725", "a72"])),
            *(f'/ {{ pmu-{core} {{ compatible = "arm,cortex-{core}-pmu"; interrupts = <1 7 4>; '
              "}; };" for core in ("a55", "a72", "a78"))])))
    detail = f"{outcome.output}{outcome.failure}; the kernel's log is {outcome.log}"
    yield tap.check("a CPU goes to the node of its type or base model, or else to the first",
                    _cpu_pmus(outcome.output) == {"armv8_cortex_a55": {1, 2},
                                                  "armv8_cortex_a72": {3},
                                                  "armv8_cortex_a78": {0}}, detail)
    yield tap.check("every CPU counts", not outcome.failure and _passed(outcome.output), detail)


class Trial(NamedTuple):
    title: str
    shape: Shape
    model: Model
    #: What the probe must say as it fails. Without it, the probe must succeed.
    cause: str = ""
    #: A command to run first.
    prepare: str = "true"


def _malformed(model: Model) -> Iterator[Trial]:
    shape, family = model.shape, model.shape.family

    def trial(title: str, cause: str, changed: Shape) -> Trial:
        return Trial(f"{shape.compatible[0]} with {title}", changed, model, cause)

    def moved(title: str, cause: str, address: int) -> Trial:
        addresses = [address + 0x10000 * n for n in range(len(model.addresses))]
        return trial(title, cause, shape)._replace(model=model._replace(addresses=addresses))

    def claiming(title: str, cause: str, register: int, value: int) -> Trial:
        return moved(title, cause, SCRATCH)._replace(
            prepare=f"devmem {SCRATCH + register:#x} 32 {value:#x}")

    yield trial("a short reg", "too short", replace(shape, sizes=(0x10,) * len(shape.sizes)))
    yield trial("no reg", "reg has no entry 0", replace(shape, sizes=()))
    yield moved("registers that read all ones", "all ones", ALL_ONES)
    if shape.parent:
        yield trial("a short reg in its parent", "parent's reg",
                    replace(shape, parent=shape.parent._replace(size=0x10)))
    if family in (CCI_400, CCI_5XX):
        yield claiming("31 counters", "31 counters", 0x100, 31 << 11)
    if family is CCI_400:
        yield trial("only the deprecated compatible", "compatible needs",
                    replace(shape, compatible=("arm,cci-400-pmu",)))
    if family is CORESIGHT:
        yield claiming("256 counters of 64 bits", "past the limit", 0xe00, 63 << 8 | 255)
    if family is PMCG:
        yield claiming("counters of one bit", "width", 0xe00, 3)
        yield trial("no second page", "reg has no entry 1", replace(shape, sizes=shape.sizes[:1]))


def _judge(name: str, trial: Trial, output: str) -> tap.Result:
    if not trial.cause:
        return tap.check(trial.title, _passed(output), output)
    return tap.check(trial.title, "nothing is registered" in output and
                     bool(re.search(f"{name}: .*{trial.cause}", output)), output)


def _try_on(version: str, board: str, shapes: Iterable[Shape],
            malformed: bool) -> Iterator[tap.Result]:
    """One boot, in which the board's own nodes give way to each of these in turn."""
    tree = survey.Tree(board, devicetree.build(board, boot.Boot.cpus,
                                               sources.linux(version)).read_bytes())
    models = {family: system_shapes.model_of(family, tree)
              for family in FAMILIES if family.board == board}
    trials = [Trial(f"{shape.name}: {shape}", shape, models[shape.family])
              for shape in shapes if shape.family in models]
    trials += [trial for model in models.values() for trial in _malformed(model) if malformed]
    named = {f"trial{number:02}": trial for number, trial in enumerate(trials)}
    outcome = boot.run(boot.Boot(board, version=version, timeout=900, dts="\n".join([
        RESERVE_SCRATCH,
        *(f'&{{{model.node.path}}} {{ status = "disabled"; }};' for model in models.values()),
        *(system_shapes.source(name, trial.shape, trial.model) for name, trial in named.items()),
    ]), command=TRY_NODE + "\n".join(f"{trial.prepare} && try {name}"
                                     for name, trial in named.items())))
    parts = re.split(r"^=== (\w+)\n", outcome.output, flags=re.MULTILINE)
    outputs = dict(zip(parts[1::2], parts[2::2]))
    for name, trial in named.items():
        yield _judge(name, trial, outputs.get(name, "it never ran"))
    if outcome.failure:
        yield tap.check("boot", False, f"{outcome.failure}; the kernel's log is {outcome.log}")


def _system_results(version: str, everything: bool) -> Iterator[tap.Result]:
    shapes = dict.fromkeys(shape for arch, names in AWKWARD_SYSTEMS.items()
                           for shape in system_shapes.shapes_in(
                               _trees(version, arch, None if everything else names)))
    for board in sorted({family.board for family in FAMILIES}):
        yield from _try_on(version, board, shapes, malformed=not everything)


def cases(version: str) -> Iterator[Case]:
    for arch, names in AWKWARD_CPUS.items():
        yield Case(f"cpu-awkward-{arch}", functools.partial(_cpu_results, version, arch, names))
        yield Case(f"cpu-survey-{arch}", functools.partial(_cpu_results, version, arch, None),
                   slow=True)
    for name, append in [("irq", ""), ("nmi", "irqchip.gicv3_pseudo_nmi=1 nmi_watchdog=0")]:
        yield Case(f"cpu-malformed-{name}", functools.partial(_malformed_cpus, version, append))
    yield Case("cpu-shared-ppi", functools.partial(_shared_ppi, version))
    yield Case("system-awkward", functools.partial(_system_results, version, False))
    yield Case("system-survey", functools.partial(_system_results, version, True), slow=True)
