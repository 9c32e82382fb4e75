# SPDX-License-Identifier: GPL-2.0
""""make patches": what "make install" does, as a series for "git am"."""

import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from lab.base import sources, tree
from lab.base.cache import REPO, LabError, Stage, progress, write_if_changed
from lab.settings import Settings

OUT = REPO / "out/patches"
CORE = "drivers/perf/armpmu"
BACKENDS = f"{CORE}/backends"


class Patch(NamedTuple):
    subject: str
    why: str
    #: A file goes to the patch with the longest pattern that matches it.
    patterns: list[str]


#: The kernel builds after each. Bindings come first and alone, as their maintainers ask.
SERIES = [
    Patch("dt-bindings: perf: Describe the armpmu example device",
          "The guide to writing a backend takes an imaginary PMU from its register table to a "
          "working driver. Give that device a binding, so that the example is complete.",
          [f"{tree.BINDINGS}/*"]),
    Patch("dt-bindings: perf: Describe the Raspberry Pi's AXI monitor",
          "The Raspberry Pi's own kernel has had this node for years. Describe it as it is there, "
          "so that the same device trees work.", [f"{tree.BINDINGS}/perf/brcm,*"]),
    Patch("perf: armpmu: Add one core for CPU, cache and bus PMUs",
          "Every system PMU driver repeats the same event checks, counter allocation, overflow "
          "handling, hotplug and sysfs code, each with its own bugs. Add a core that does all "
          "that, so that a backend only says how to touch its registers. A later patch builds it.",
          [f"{CORE}/*", "include/linux/perf/armpmu*", "Documentation/ABI/*"]),
    Patch("perf: armpmu: Add the register description library",
          "Most counter blocks are regular. Derive the ops from a table of their registers, so "
          "that such a backend is only data.",
          [f"{CORE}/regs/*", "include/linux/perf/armpmu_regs*"]),
    Patch("perf: armpmu: Add the CPU scope",
          "A CPU PMU has a set of counters on each CPU, samples, and filters by privilege. Add "
          "that to the core, with what KVM and the lockup detector need of an arm_pmu.",
          [f"{CORE}/cpu/*", "include/linux/perf/armpmu_cpu*"]),
    Patch("perf: armpmu: Add the PMUv3 and ARMv7 backends",
          "They keep the names and encodings of the arm_pmu drivers, and probe from the device "
          "tree.", [f"{BACKENDS}/pmuv3*", "arch/arm/kernel/armpmu*"]),
    *(Patch(f"perf: armpmu: Add the {device} backend",
            f"It keeps the events and formats of {driver}, and leaves to the core what that "
            "driver does for itself.", [f"{BACKENDS}/{stem}*" for stem in stems])
      for device, driver, stems in [
          ("L220 and L2C-310", "cache-l2x0-pmu", ["l2x0"]),
          ("CCI", "arm-cci", ["cci"]),
          ("CoreSight PMU", "arm_cspmu", ["cspmu", "coresight"]),
          ("DMC-620", "arm_dmc620_pmu", ["dmc620"]),
          ("DSU", "arm_dsu_pmu", ["dsu"]),
          ("i.MX6 MMDC", "mach-imx/mmdc", ["mmdc"]),
          ("i.MX8 DDR", "fsl_imx8_ddr_perf", ["imx8_ddr"]),
          ("i.MX9 DDR", "fsl_imx9_ddr_perf", ["imx9_ddr"]),
          ("Amlogic DDR", "meson_ddr_pmu_g12", ["meson_ddr"]),
          ("Raspberry Pi AXI", "rpi_axi_pmu", ["rpi_axi"]),
          ("SMMUv3 PMCG", "arm_smmuv3_pmu", ["smmu_pmcg"])]),
    Patch("perf: armpmu: Add KUnit tests",
          "Drive the core over fake hardware, which can have quirks that no board at hand has.",
          [f"{CORE}/tests/*"]),
    Patch("perf: armpmu: Add the options that build it",
          "ARMPMU runs beside the other PMU drivers, and each system backend displaces only the "
          "driver for the same device. ARMPMU_CPU takes the place of the arm_pmu drivers.",
          ["arch/*", "drivers/*", "include/*", f"{CORE}/Kbuild", f"{CORE}/Kconfig", f"{CORE}/Makefile",
           f"{BACKENDS}/Kconfig", f"{BACKENDS}/Makefile"]),
    Patch("samples: armpmu: Add an example backend",
          "Show that a regular counter block needs only data, and give vendors a file to start "
          "from.", [f"{tree.SAMPLES}/*"]),
    Patch("selftests: armpmu: Test CPU and system PMUs",
          "Check counts against known loops, and any system PMU against what its sysfs files "
          "promise. Cases that need a model of the hardware skip on a real board.",
          [f"{tree.SELFTESTS}/*"]),
    Patch("docs: perf: Add the armpmu manual",
          "Tell users how to measure, vendors how to write a backend, and developers how to "
          "test a change.", ["Documentation/*"]),
]


def _patch_of(path: str) -> Patch:
    return max((len(pattern), patch) for patch in SERIES for pattern in patch.patterns
               if fnmatch(path, pattern))[1]


def _identity() -> dict[str, str]:
    """git's variables for the user, as git knows them in this checkout."""
    ident = subprocess.run(["git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"],
                           cwd=REPO, capture_output=True, text=True).stdout
    if not (found := re.match(r"(.+) <(.+)>", ident)):
        raise LabError("the patches need an author: set git's user.name and user.email")
    return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER")
            for part, value in zip(("NAME", "EMAIL"), found.groups())}


def write_series(linux: Path, out: Path, identity: dict[str, str]) -> list[Path]:
    """Write the series for this tree, which is only read, in place of any series in out."""
    sources.version_of(linux)
    own = tree.own_files(tree.INSTALLED)
    for path in own:
        if (linux / path).exists():
            raise LabError(f"{linux} has {path} already: the series needs a tree without armpmu")
    hooked = tree.hooked_files(linux, tree.ALL_HOOKS)
    stage = Stage("patches", f"writing the series for {linux}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)

        def git(*arguments: str, stdin: str = "") -> None:
            # The user's hooks, signing and diff settings have no business in this repository.
            stage.run("git", *arguments, cwd=scratch, stdin=stdin, env={
                "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **identity})

        def commit(files: dict[str, bytes], message: str) -> None:
            for path, content in files.items():
                write_if_changed(scratch / path, content)
                shutil.copymode((linux if path in hooked else REPO) / path, scratch / path)
            git("add", "--force", "--", *files)
            git("commit", "--signoff", "--file=-", stdin=message)

        git("init")
        commit({path: (linux / path).read_bytes() for path in hooked}, "Linux")
        for patch in SERIES:
            commit({path: content for path, content in (own | hooked).items()
                    if _patch_of(path) is patch},
                   f"{patch.subject}\n\n{textwrap.fill(patch.why, 72)}\n")
        for old in out.glob("[0-9][0-9][0-9][0-9]-*.patch"):
            old.unlink()
        git("format-patch", f"-{len(SERIES)}", f"--output-directory={out}")
    return sorted(out.glob("*.patch"))


def main(settings: Settings) -> int:
    identity = _identity()
    versions = sources.versions()
    linux = sources.linux(settings.choice("KERNEL", versions, versions[0]))
    print(*write_series(linux, OUT, identity), sep="\n")
    progress(f"they are signed off by {identity['GIT_AUTHOR_NAME']}")
    return 0
