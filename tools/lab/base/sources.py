# SPDX-License-Identifier: GPL-2.0
"""Pristine Linux and QEMU sources: Debian's, or the user's own. Nothing writes to them."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from lab.base import debian
from lab.base.cache import LabError, Stage, cached, digest

LINUX_SUITES = {"6.12": debian.SUITE, "7.3": debian.BACKPORTS}


def _users_own(variable: str, *landmarks: str) -> Path | None:
    if not os.environ.get(variable):
        return None
    tree = Path(os.environ[variable]).expanduser().resolve()
    for landmark in landmarks:
        if not (tree / landmark).is_file():
            raise LabError(f"{variable}={tree} is not the right source tree: it has no {landmark}")
    return tree


def debian_linux(version: str) -> Path:
    package = f"linux-source-{version}"

    def fill(stage: Stage, folder: Path) -> None:
        debian.unpack(stage, folder / "deb", [f"{package}/{LINUX_SUITES[version]}"])
        stage.run("tar", "--extract", "--no-same-owner", "--file",
                  f"deb/usr/src/{package}.tar.xz", cwd=folder)
        shutil.rmtree(folder / "deb")

    return cached("linux-source", [package], f"fetching Linux {version}", fill) / package


def version_of(tree: Path) -> str:
    """A Linux tree's version, which must be one that armpmu supports."""
    found = re.search(r"^VERSION *= *(\d+)\s+PATCHLEVEL *= *(\d+)",
                      (tree / "Makefile").read_text(errors="replace"), re.MULTILINE)
    version = ".".join(found.groups()) if found else "of no known version"
    if version not in LINUX_SUITES:
        raise LabError(f"{tree} is Linux {version}; armpmu supports {' and '.join(LINUX_SUITES)}")
    return version


def users_linux() -> Path | None:
    return _users_own("KERNEL_SRC", "Makefile", "drivers/perf/Kconfig")


def versions() -> list[str]:
    """The versions that can be built, the default first."""
    tree = users_linux()
    return [version_of(tree)] if tree else list(LINUX_SUITES)


@functools.cache
def users_linux_state() -> str:
    """A key that changes whenever a file in the user's tree does."""
    tree = users_linux()
    if not tree:
        return ""
    listing = subprocess.run(["find", tree, "-name", ".git", "-prune", "-o", "!", "-type", "d",
                              "-printf", r"%P %i %s %T@\n"], capture_output=True, check=True)
    return digest(repr(sorted(listing.stdout.splitlines())))


def linux(version: str) -> Path:
    """The source of a kernel. Debian's binary kernel comes from its 6.12."""
    return users_linux() or debian_linux("6.12" if version == "debian" else version)


def qemu() -> Path:
    def fill(stage: Stage, folder: Path) -> None:
        debian.unpack_source(stage, folder / "qemu", "qemu")

    return (_users_own("QEMU_SRC", "hw/arm/virt.c") or
            cached("qemu-source", [debian.SUITE], "fetching QEMU", fill) / "qemu")
