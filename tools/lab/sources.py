# SPDX-License-Identifier: GPL-2.0
"""Pristine Linux and QEMU sources: Debian's, or the user's own. Nothing writes to them."""

import os
import shutil
from pathlib import Path

from . import debian
from .cache import LabError, Stage, cached

LINUX_SUITES = {"6.12": debian.SUITE, "7.3": debian.BACKPORTS}


def _users_own(variable: str, landmark: str) -> Path | None:
    if not os.environ.get(variable):
        return None
    tree = Path(os.environ[variable]).resolve()
    if not (tree / landmark).exists():
        raise LabError(f"{variable}={tree} is not the right source tree: it has no {landmark}")
    return tree


def linux(version: str) -> Path:
    package = f"linux-source-{version}"

    def fill(stage: Stage, folder: Path) -> None:
        debian.unpack(stage, folder / "deb", [f"{package}/{LINUX_SUITES[version]}"])
        stage.run("tar", "--extract", "--no-same-owner", "--file",
                  f"deb/usr/src/{package}.tar.xz", cwd=folder)
        shutil.rmtree(folder / "deb")

    return (_users_own("KERNEL_SRC", "drivers/perf/Kconfig") or
            cached("linux-source", [package], f"fetching Linux {version}", fill) / package)


def qemu() -> Path:
    def fill(stage: Stage, folder: Path) -> None:
        debian.unpack_source(stage, folder / "qemu", "qemu")

    return (_users_own("QEMU_SRC", "hw/arm/virt.c") or
            cached("qemu-source", [debian.SUITE], "fetching QEMU", fill) / "qemu")
