# SPDX-License-Identifier: GPL-2.0
"""KERNEL=debian: Debian's own binary kernel, with armpmu built as modules against its headers."""

import lzma
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from lab.base import debian, sources, tree
from lab.base.cache import CACHE, JOBS, LAB, Arg, LabError, Stage, cached, lock, write_if_changed
from lab.images import guest
from lab.images.kernel import CROSS_COMPILE, EXTERNAL_MODULES, TEST_MODULES, Kernel

PACKAGING = LAB / "packaging"
FLAVOUR = {"arm": "armmp", "arm64": "arm64"}
COMPILER = "gcc-14"
#: The CPU scope and the MMDC cannot be modules, and Debian's kernel has no KUnit.
NOT_FOR_MODULES = ["Kconfig", "tests/*", "cpu/*", "pmuv3*", "*mmdc.[ch]"]


class Stock(NamedTuple):
    """A root folder with the kernel, its headers, and Debian 13's tools to build modules for it."""

    root: Path
    release: str

    @property
    def headers(self) -> Path:
        return self.root / f"usr/src/linux-headers-{self.release}"

    @property
    def environment(self) -> dict[str, str]:
        return {"PATH": f"{self.root / 'toolchain'}:{os.environ['PATH']}"}


def _rebuild_modpost(stage: Stage, stock: Stock) -> None:
    """A 64-bit host's linux-kbuild takes its own pointer size for arm's in device tables."""
    with tempfile.TemporaryDirectory() as objects:
        for goal in ("allnoconfig", "prepare0"):
            stage.run("make", f"-j{JOBS}", "-C", sources.debian_linux("6.12"), f"O={objects}",
                      "ARCH=arm", f"CROSS_COMPILE={CROSS_COMPILE['arm']}", goal)
        shutil.copy(Path(objects, "scripts/mod/modpost"), stock.headers / "scripts/mod/modpost")


def fetch(arch: str) -> Stock:
    cross = CROSS_COMPILE[arch]

    def fill(stage: Stage, root: Path) -> None:
        target = guest.DEBIAN_ARCH[arch]
        image = debian.first_dependency(stage, f"linux-image-{FLAVOUR[arch]}", target)
        stock = Stock(root, image.removeprefix("linux-image-"))
        abi = stock.release.removesuffix(f"-{FLAVOUR[arch]}")
        debian.unpack(stage, root, [f"linux-kbuild-{abi}", f"{COMPILER}-{cross[:-1]}"],
                      depends=True)
        debian.make_runnable(stage, root)
        debian.unpack(stage, root, [image, stock.headers.name, f"linux-headers-{abi}-common"],
                      target)
        debian.relocate(root, stock.headers / "Makefile")
        if arch == "arm":
            _rebuild_modpost(stage, stock)
        (root / "toolchain").mkdir()
        for tool in [*root.glob(f"usr/bin/{cross}*"), root / "usr/bin/pahole"]:
            (root / "toolchain" / tool.name).symlink_to(tool)
        # DKMS expects the modules to be of the host's architecture.
        (root / "toolchain/strip").symlink_to(f"{cross}strip")

    root = cached("stock", [arch, debian.SUITE], f"fetching Debian's kernel for {arch}", fill)
    return Stock(root, next(root.glob("boot/vmlinuz-*")).name.removeprefix("vmlinuz-"))


def module_source() -> dict[str, bytes]:
    """What "make M=" needs to build the core and the system backends, by path."""
    return {"Kbuild": (PACKAGING / "Kbuild").read_bytes(),
            **{path: content for path, content in tree.own_files(["drivers", "include"]).items()
               if not any(Path(path).match(pattern) for pattern in NOT_FOR_MODULES)}}


def _make(stage: Stage, stock: Stock, core: Path | None, *arguments: Arg) -> None:
    """Run make for external modules, which may use the core that was built in this folder."""
    stage.run("make", f"-j{JOBS}", "-C", stock.headers, *arguments,
              *([f"KCFLAGS=-I{core / 'include'}", f"KBUILD_EXTRA_SYMBOLS={core / 'Module.symvers'}"]
                if core else []), env=stock.environment)


def _install_modules(stage: Stage, stock: Stock, arch: str, out: Path) -> None:
    """Build ours, and then the external ones as a vendor would."""
    work = CACHE / f"{stock.root.name}-objects"
    core = work / "armpmu"
    with lock(work.name):
        for root, files in [(core, module_source()), (work, tree.own_files(EXTERNAL_MODULES))]:
            for path, content in files.items():
                write_if_changed(root / path, content)
        for folder, name in [(core, "root"), (work / TEST_MODULES, "root"),
                             (work / tree.SAMPLE, "sample")]:
            _make(stage, stock, None if folder == core else core, f"M={folder}", "modules")
            into = out / name / "lib/modules" / stock.release / "updates"
            into.mkdir(parents=True, exist_ok=True)
            for built in (folder / "modules.order").read_text().splitlines():
                module = (folder / built).with_suffix(".ko")
                stage.run(f"{CROSS_COMPILE[arch]}strip", "--strip-debug", "-o",
                          into / module.name, module)
        shutil.copytree(core / "include", out / "build/include")
        shutil.copy(core / "Module.symvers", out / "build")


def build(kernel: Kernel) -> Path:
    """A folder like kernel.build()'s. Of Debian's modules it has only the PMU drivers."""
    if kernel.flavours:
        raise LabError(f"Debian's kernel comes ready built, with no {kernel.flavours[0]} flavour")
    stock = fetch(kernel.arch)
    # Unlike busybox's, it tries modules in the order that a real system does.
    kmod = guest.debian_programs(kernel.arch, ["kmod"], ["usr/bin/kmod"])
    ours = kernel.drivers == "armpmu"

    def fill(stage: Stage, out: Path) -> None:
        shutil.copy(stock.root / f"boot/vmlinuz-{stock.release}", out / "image")
        shutil.copy(stock.root / f"boot/config-{stock.release}", out / "config")
        root = shutil.copytree(kmod, out / "root")
        (root / "bin").mkdir()
        for name in ("depmod", "modprobe"):
            (root / "bin" / name).symlink_to("/usr/bin/kmod")
        theirs = stock.root / "usr/lib/modules" / stock.release
        modules = root / "lib/modules" / stock.release
        modules.mkdir(parents=True)
        for listing in theirs.glob("modules.*"):
            shutil.copy(listing, modules)
        for module in theirs.glob("kernel/drivers/perf/**/*.ko.xz"):
            write_if_changed(modules / module.relative_to(theirs).with_suffix(""),
                             lzma.decompress(module.read_bytes()))
        if ours:
            _install_modules(stage, stock, kernel.arch, out)

    code = repr(module_source() | tree.own_files(EXTERNAL_MODULES)) if ours else ""
    return cached("kernel", [repr(kernel), stock.release, Path(__file__), code],
                  f"preparing Debian's {stock.release} with {kernel.drivers} drivers", fill)


def make_external(stage: Stage, kernel: Kernel, *arguments: Arg) -> None:
    _make(stage, fetch(kernel.arch),
          build(kernel) / "build" if kernel.drivers == "armpmu" else None, *arguments)
