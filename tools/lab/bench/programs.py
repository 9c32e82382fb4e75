# SPDX-License-Identifier: GPL-2.0
"""Build the benchmark's C programs: QEMU's plugins and the guest's workload."""

import subprocess
from pathlib import Path

from lab.base import sources
from lab.base.cache import REPO, Stage, cached
from lab.images import guest
from lab.images.kernel import CROSS_COMPILE

HERE = Path(__file__).parent
MARKERS = HERE / "marker.h"
CFLAGS = ["-O2", "-Wall", "-Werror"]


def plugin(name: str) -> Path:
    source = HERE / f"{name}_plugin.c"
    headers = sources.qemu() / "include/qemu"

    def fill(stage: Stage, out: Path) -> None:
        glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0"], text=True)
        stage.run("gcc", *CFLAGS, "-shared", "-fPIC", "-iquote", headers, "-o", out / "plugin.so",
                  source, *glib.split())

    return cached("bench-plugin", [source, MARKERS, headers / "qemu-plugin.h"],
                  f"building the {name} plugin", fill) / "plugin.so"


def workload(arch: str) -> Path:
    """A root folder with /bin/workload."""
    selftests = REPO / guest.SELFTESTS / "armpmu"
    code = [HERE / "workload.c",
            *(selftests / "lib" / f"{name}.c" for name in ("model", "perf", "system", "vmm"))]

    def fill(stage: Stage, root: Path) -> None:
        (root / "bin").mkdir()
        # The 32-bit markers are A32 instructions.
        stage.run(CROSS_COMPILE[arch] + "gcc", *CFLAGS, *(["-marm"] if arch == "arm" else []),
                  "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-static", "-pthread",
                  "-I", selftests, "-o", root / "bin/workload", *code)

    return cached("bench-workload", [arch, *code, MARKERS, *sorted(selftests.glob("lib/*.h"))],
                  f"building the workload for {arch}", fill)
