# SPDX-License-Identifier: GPL-2.0
"""The system backends are small, and leave the plumbing to the core."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from lab.base import host
from lab.base.cache import REPO
from lab.base.tap import Result, check
from lab.suites.kit.example import GUIDES, SAMPLE

BACKENDS = REPO / "drivers/perf/armpmu/backends"

LINE_LIMITS = {
    BACKENDS / "l2x0.c": 130,
    BACKENDS / "cci.c": 400,
    BACKENDS / "imx8_ddr.c": 230,
    # Each of the next seven has a third of the lines of the driver that it replaces.
    BACKENDS / "cspmu.c": 426,
    BACKENDS / "dmc620.c": 198,
    BACKENDS / "dsu.c": 215,
    BACKENDS / "imx9_ddr.c": 219,
    BACKENDS / "meson_ddr.c": 267,
    BACKENDS / "mmdc.c": 135,
    BACKENDS / "smmu_pmcg.c": 249,
    BACKENDS / "rpi_axi.c": 310,
    SAMPLE / "armpmu_example.c": 60,
}
CORES_BUSINESS = r"cpuhp|hrtimer|sibling|group_leader|PERF_HES_|request_irq|perf_pmu_|_ATTR"


def _with_headers(source: Path) -> list[Path]:
    return [source, *(path for header in re.findall(r'#include "(.*)"', source.read_text())
                      for path in _with_headers(source.with_name(header)))]


def within_limits() -> Iterator[Result]:
    table = (GUIDES / "porting.rst").read_text()
    for source, limit in LINE_LIMITS.items():
        files = _with_headers(source)
        lines = json.loads(host.run("cloc", "--json", *files).stdout)["SUM"]["code"]
        yield check(f"{source.stem} has at most {limit} lines", lines <= limit, f"it has {lines}")
        yield check(f"porting.rst gives the size of {source.stem}",
                    bool(re.search(rf"^{source.stem} .* {lines}$", table, re.MULTILINE)),
                    f"it has {lines} lines")
        found = re.findall(CORES_BUSINESS, "".join(path.read_text() for path in files))
        yield check(f"{source.stem} leaves the plumbing to the core", not found, str(found))
