# SPDX-License-Identifier: GPL-2.0
"""Debian's own binary kernels, with armpmu built as modules against their headers."""

import lzma
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from lab.base import debian, sources, tree
from lab.base.cache import CACHE, JOBS, LAB, Arg, LabError, Stage, cached, lock, write_if_changed
from lab.images import guest
from lab.images.kernel import CROSS_COMPILE, EXTERNAL_MODULES, Kernel, external_modules

PACKAGING = LAB / "packaging"
FLAVOUR = {"arm": "armmp", "arm64": "arm64"}
COMPILER = {"bullseye": "gcc-10", "bookworm": "gcc-12", "trixie": "gcc-14"}
#: The CPU scope and the MMDC cannot be modules, and Debian's kernel has no KUnit.
NOT_FOR_MODULES = ["Kconfig", "tests/*", "cpu/*", "pmuv3*", "*mmdc.[ch]"]


class Stock(NamedTuple):
    """A root folder with a kernel's headers, and its own release's tools to build modules."""

    root: Path
    arch: str
    release: str

    @property
    def headers(self) -> Path:
        return self.root / f"usr/src/linux-headers-{self.release}"

    @property
    def environment(self) -> dict[str, str]:
        return {"PATH": f"{self.root / 'toolchain'}:{os.environ['PATH']}",
                "CROSS_COMPILE": CROSS_COMPILE[self.arch]}


def _rebuild_modpost(stage: Stage, stock: Stock, version: str) -> None:
    """A 64-bit host's linux-kbuild takes its own pointer size for arm's in device tables."""
    with tempfile.TemporaryDirectory() as objects:
        for goal in ("allnoconfig", "prepare0"):
            stage.run("make", f"-j{JOBS}", "-C", sources.debian_linux(version), f"O={objects}",
                      "ARCH=arm", f"CROSS_COMPILE={CROSS_COMPILE['arm']}", goal)
        shutil.copy(Path(objects, "scripts/mod/modpost"), stock.headers / "scripts/mod/modpost")


def fetch(version: str, arch: str) -> Stock:
    """What it takes to build modules for Debian's newest kernel of this version."""
    cross, suite = CROSS_COMPILE[arch], sources.LINUX_SUITES[version]

    def fill(stage: Stage, root: Path) -> None:
        target = guest.DEBIAN_ARCH[arch]
        headers = debian.newest(
            stage, rf"linux-headers-{re.escape(version)}\.[0-9]+[-+][0-9a-z]+-{FLAVOUR[arch]}",
            target, suite)
        stock = Stock(root, arch, headers.removeprefix("linux-headers-"))
        abi = stock.release.removesuffix(f"-{FLAVOUR[arch]}")
        # Before Debian 13, one package served all kernels of a version.
        kbuild = f"linux-kbuild-{abi if suite == debian.SUITE else version}"
        debian.unpack(stage, root, [kbuild, f"{COMPILER[suite]}-{cross[:-1]}", "dwarves"],
                      depends=True, suite=suite)
        debian.make_runnable(stage, root)
        debian.unpack(stage, root, [headers, f"linux-headers-{abi}-common"], target, suite=suite)
        debian.relocate(root, stock.headers / "Makefile")
        if arch == "arm":
            _rebuild_modpost(stage, stock, version)
        (root / "toolchain").mkdir()
        for tool in [*root.glob(f"usr/bin/{cross}*"), root / "usr/bin/pahole"]:
            (root / "toolchain" / tool.name).symlink_to(tool)
        # DKMS expects the modules to be of the host's architecture.
        (root / "toolchain/strip").symlink_to(f"{cross}strip")

    root = cached("stock", [version, arch, suite],
                  f"fetching the headers of Debian's {version} for {arch}", fill)
    headers = next(root.glob(f"usr/src/linux-headers-*-{FLAVOUR[arch]}"))
    return Stock(root, arch, headers.name.removeprefix("linux-headers-"))


def module_source() -> dict[str, bytes]:
    """What "make M=" needs to build the core and the system backends, by path."""
    return {path: content
            for path, content in tree.own_files(["Kbuild", "drivers", "include"]).items()
            if not any(Path(path).match(pattern) for pattern in NOT_FOR_MODULES)}


def _make(stage: Stage, stock: Stock, core: Path | None, *arguments: Arg) -> None:
    """Run make for external modules, which may use the core that was built in this folder."""
    stage.run("make", f"-j{JOBS}", "-C", stock.headers, *arguments,
              *([f"KCFLAGS=-I{core / 'include'}", f"KBUILD_EXTRA_SYMBOLS={core / 'Module.symvers'}"]
                if core else []), env=stock.environment)


def _install_modules(stage: Stage, stock: Stock, external: dict[str, str], out: Path) -> None:
    """Build ours, and then the external ones as a vendor would."""
    work = CACHE / f"{stock.root.name}-objects"
    core = work / "armpmu"
    with lock(work.name):
        for root, files in [(core, module_source()), (work, tree.own_files(EXTERNAL_MODULES))]:
            for path, content in files.items():
                write_if_changed(root / path, content)
        for path, name in {core.name: "root", **external}.items():
            folder = work / path
            _make(stage, stock, None if folder == core else core, f"M={folder}", "modules")
            into = out / name / "lib/modules" / stock.release / "updates"
            into.mkdir(parents=True, exist_ok=True)
            for built in (folder / "modules.order").read_text().splitlines():
                module = (folder / built).with_suffix(".ko")
                stage.run(f"{CROSS_COMPILE[stock.arch]}strip", "--strip-debug", "-o",
                          into / module.name, module)
        shutil.copytree(core / "include", out / "build/include")
        shutil.copy(core / "Module.symvers", out / "build")


def build(kernel: Kernel) -> Path:
    """A folder like kernel.build()'s. Of Debian's modules it has only the PMU drivers."""
    if kernel.flavours:
        raise LabError(f"Debian's kernel comes ready built, with no {kernel.flavours[0]} flavour")
    version = sources.DEBIAN_KERNELS[kernel.version]
    stock = fetch(version, kernel.arch)
    package = debian.unpacked([f"linux-image-{stock.release}"], guest.DEBIAN_ARCH[kernel.arch],
                              suite=sources.LINUX_SUITES[version])
    # Unlike busybox's, it tries modules in the order that a real system does.
    kmod = guest.debian_programs(kernel.arch, ["kmod"], ["usr/bin/kmod"])
    ours = kernel.drivers == "armpmu"

    def fill(stage: Stage, out: Path) -> None:
        shutil.copy(package / f"boot/vmlinuz-{stock.release}", out / "image")
        shutil.copy(package / f"boot/config-{stock.release}", out / "config")
        root = shutil.copytree(kmod, out / "root")
        (root / "bin").mkdir()
        for name in ("depmod", "modprobe"):
            (root / "bin" / name).symlink_to("/usr/bin/kmod")
        theirs = next(package.glob(f"**/lib/modules/{stock.release}"))
        modules = root / "lib/modules" / stock.release
        modules.mkdir(parents=True)
        for listing in theirs.glob("modules.*"):
            shutil.copy(listing, modules)
        for module in theirs.glob("kernel/drivers/perf/**/*.ko*"):
            content = module.read_bytes()
            write_if_changed(modules / str(module.relative_to(theirs)).removesuffix(".xz"),
                             lzma.decompress(content) if module.suffix == ".xz" else content)
        if ours:
            _install_modules(stage, stock, external_modules(sources.debian_linux(version), True),
                             out)

    code = repr(module_source() | tree.own_files(EXTERNAL_MODULES)) if ours else ""
    return cached("kernel", [repr(kernel), stock.release, Path(__file__), code],
                  f"preparing Debian's {stock.release} with {kernel.drivers} drivers", fill)


def make_external(stage: Stage, kernel: Kernel, *arguments: Arg) -> None:
    _make(stage, fetch(sources.DEBIAN_KERNELS[kernel.version], kernel.arch),
          build(kernel) / "build" if kernel.drivers == "armpmu" else None, *arguments)
