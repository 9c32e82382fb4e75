# SPDX-License-Identifier: GPL-2.0
"""perf's shell tests, run on Debian's perf."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from lab.base import debian, tap
from lab.base.cache import Stage, cached
from lab.images import guest
from lab.images.kernel import CROSS_COMPILE
from lab.machine import boot
from lab.machine.boards import BOARDS
from lab.suites.outside import compare

SKIP = 2
#: outside.rst says why the others are left out.
SCRIPTS = ("stat", "stat+csv_output", "stat+csv_summary", "stat+json_output", "stat+shadow_stat",
           "stat+std_output", "record", "record+zstd_comp_decomp", "record_sideband",
           "test_arm_callgraph_fp")

#: The scripts use options that busybox lacks.
PACKAGES = ["bash", "coreutils", "dash", "findutils", "grep", "libc-bin", "python3.13-minimal",
            "util-linux"]
PROGRAMS = [f"usr/bin/{name}" for name in ("bash", "dash", "date", "find", "getconf", "grep",
                                           "mktemp", "python3.13", "taskset")]
PYTHON_LIBRARY = ["libpython3.13-minimal", "libpython3.13-stdlib"]
SET_UP = """\
ln -sf /usr/bin/bash /bin/bash
ln -sf /usr/bin/dash /bin/sh
export PATH=/outside/bin:/usr/bin:/bin PYTHON=python3.13
# perf puts this folder first in the PATH of its workload.
export PERF_EXEC_PATH=/outside/bin
"""

#: Debian's perf is stripped, and a script that profiles one of its built-in workloads skips if
#: it has no symbols. So those workloads are built again, and this stands in front of perf.
WORKLOADS = ("leafloop", "thloop")
WORKLOAD_MAIN = """\
#include "{source}"
int main(int argc, const char **argv)
{{
    return {name}(argc - 1, argv + 1);
}}
"""
PERF_WITH_SYMBOLS = """\
#!/bin/sh
case "$*" in
"test -w "*) name=$3; shift 3; exec "/outside/workloads/$name/perf" "$@" ;;
"test -vv -F Symbols") exec cat /outside/workloads/symbols ;;
esac
exec /usr/bin/perf "$@"
"""

#: perf computes no metric, not even a DDR controller's, on a CPU that it does not know.
CORTEX_A53 = "0x00000000410fd030"

#: Between them, these boards have every backend that mainline has a driver for.
EVENTS_AT_LEAST = {"virt-vhe": 200, "virt-a15": 75, "sabrelite": 20, "virt-socs": 180,
                   "virt-acpi": 150}
#: The script leaves out events that take a parameter, as most of a CCI's do, and is content with
#: "not supported". So give it the parameters, and keep what perf says of each event.
ALL_PMU = """\
set -o pipefail
perf() {
    case $1 in
    list) /usr/bin/perf "$@" | sed 's/=?/=0/g' ;;
    *) /usr/bin/perf "$@" 2>&1 | tee -a /tmp/counts ;;
    esac
}
. /outside/shell/stat_all_pmu.sh
"""


def _scripts() -> Path:
    """A root folder with the scripts in /outside/shell."""
    source = compare.linux() / "tools/perf/tests/shell"

    def fill(stage: Stage, root: Path) -> None:
        shutil.copytree(source, root / "outside/shell")

    return cached("outside", [source], "copying perf's shell tests", fill)


def _perf_with_symbols() -> Path:
    tools = compare.linux() / "tools"
    cross = CROSS_COMPILE["arm64"]

    def fill(stage: Stage, root: Path) -> None:
        workloads, perf = root / "outside/workloads", root / "outside/bin/perf"
        for name in WORKLOADS:
            source = tools / f"perf/tests/workloads/{name}.c"
            # A script expects the samples to be of a process called perf.
            (workloads / name).mkdir(parents=True)
            stage.run(cross + "gcc", "-g", "-pthread", f"-I{tools}/include", "-o",
                      workloads / name / "perf", "-xc", "-",
                      stdin=WORKLOAD_MAIN.format(source=source, name=name))
        stage.run("sh", "-c", f"{cross}nm */perf >symbols", cwd=workloads)
        perf.parent.mkdir()
        perf.write_text(PERF_WITH_SYMBOLS)
        perf.chmod(0o755)

    return cached("outside", [str(tools), WORKLOAD_MAIN, PERF_WITH_SYMBOLS, *WORKLOADS],
                  "building perf's workloads", fill)


def _by_status(ran: compare.Ran) -> Iterator[tap.Result]:
    yield ran.result(ran.status == 0, skipped=ran.status == SKIP)
    # A script exits with 0 even if it has skipped some of its parts.
    for part, word in re.findall(r"^(.+?) *\[(Success|Skip|Fail)", ran.output, re.MULTILINE):
        yield ran._replace(name=f"{ran.name}: {part}").result(word == "Success", word == "Skip")


def _guest(version: str, commands: dict[str, str]) -> boot.Boot:
    return compare.guest("virt-vhe", version, commands,
                         guest.debian_programs("arm64", PACKAGES, PROGRAMS),
                         debian.unpacked(PYTHON_LIBRARY, "arm64"), _scripts(), _perf_with_symbols(),
                         set_up=SET_UP)


def scripts(version: str) -> Iterator[tap.Result]:
    wanted = _guest(version, {name: f"/outside/shell/{name}.sh" for name in SCRIPTS})
    return compare.with_mainline("perf-shell", wanted, _by_status, at_least=50)


def _by_metric(ran: compare.Ran) -> Iterator[tap.Result]:
    yield ran.result(ran.status == 0, skipped=ran.status == SKIP)
    # The script says nothing more of a metric that passes.
    for metric, complaint in re.findall(r"^Testing (\S+)\n?(\[.*)?", ran.output, re.MULTILINE):
        yield tap.check(metric, not complaint, complaint)


def metrics(version: str) -> Iterator[tap.Result]:
    wanted = _guest(version, {
        "stat_all_metrics": f"PERF_CPUID={CORTEX_A53} /outside/shell/stat_all_metrics.sh"})
    return compare.with_mainline("all-metrics", wanted, _by_metric, at_least=50)


def _by_event(ran: compare.Ran) -> Iterator[tap.Result]:
    if ran.name != "counts":
        yield ran.result(ran.status == 0)
        return
    # The L2's PMU is the only one that armpmu has renamed.
    output = ran.output.replace(" l2c/", " l2x0/")
    # An event may have a unit, which goes between the count and the name.
    for count, event in re.findall(r"^ +([\d.]+|<not \w+>) (?!seconds)\w* +(\S+)", output,
                                   re.MULTILINE):
        yield tap.check(event, count[0].isdigit(), count)


def all_pmu(board: str, version: str) -> Iterator[tap.Result]:
    wanted = compare.guest(board, version, {"stat_all_pmu": ALL_PMU, "counts": "cat /tmp/counts"},
                           _scripts())
    results = list(compare.with_mainline(f"all-pmu-{board}", wanted, _by_event,
                                         EVENTS_AT_LEAST[board]))
    yield from results
    # perf lists PMUs of one kind together, under their name less its number.
    visited = tuple(result.name.split("/")[0] for result in results if "/" in result.name)
    for pmu in re.findall(r"\bid=(\w+)", " ".join(BOARDS[board].pmus)):
        yield tap.check(f"it visits {pmu}", pmu.startswith(visited))
