# SPDX-License-Identifier: GPL-2.0
"""Build a kernel and its modules, with armpmu or with the kernel's own PMU drivers."""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab.base import needs, sources, tree
from lab.base.cache import (CACHE, JOBS, LAB, REPO, Arg, Stage, cached, digest, lock, overlaid,
                            patched, write_if_changed)

CROSS_COMPILE = {"arm": "arm-linux-gnueabihf-", "arm64": "aarch64-linux-gnu-",
                 "x86_64": "x86_64-linux-gnu-"}
IMAGE = {"arm": "zImage", "arm64": "Image"}

TEST_MODULES = "tools/testing/selftests/armpmu/test_modules"
#: Built with "make M=", as a vendor would.
EXTERNAL_MODULES = [tree.SAMPLE, TEST_MODULES]
#: What such a build reads of a kernel's object folder.
FOR_MODULES = [".config", "Makefile", "Module.symvers", "include", "scripts", "arch/{arch}/include"]


@dataclass(frozen=True)
class Kernel:
    """One configuration. Flavours name further fragments in config/, such as "debug"."""

    arch: str
    version: str = "6.12"
    drivers: str = "armpmu"
    flavours: tuple[str, ...] = ()
    #: With the optional fixes to perf's core.
    perf_fixes: bool = False

    @property
    def patches(self) -> list[Path]:
        return sorted(REPO.glob("perf-fixes/*.patch")) if self.perf_fixes else []

    def __str__(self) -> str:
        return " ".join([f"Linux {self.version} for {self.arch}", *self.flavours,
                         f"with {self.drivers} drivers"])

    @property
    def fragments(self) -> list[Path]:
        folder = LAB / "config"
        return [*(folder / f"{name}.config"
                  for name in ("common", self.arch, self.drivers, *self.flavours)),
                *folder.glob(f"{self.drivers}-{self.version}.config")]

    @property
    def variables(self) -> list[str]:
        """For make."""
        # 32-bit KASAN keeps the red zones of an unloaded module, and blames the next one there.
        stale_red_zones = self.arch == "arm" and "debug" in self.flavours
        return ["CFLAGS_MODULE=--param=asan-globals=0"] if stale_red_zones else []


@dataclass(frozen=True)
class Workshop:
    """A configured object folder. It lasts, so that a change rebuilds only what it touches."""

    stage: Stage
    kernel: Kernel
    linux: Path
    objects: Path

    def command(self, *arguments: Arg) -> list[Arg]:
        return ["make", f"-j{JOBS}", "-C", self.linux, f"O={self.objects}",
                f"ARCH={self.kernel.arch}", f"CROSS_COMPILE={CROSS_COMPILE[self.kernel.arch]}",
                "KBUILD_BUILD_USER=lab", "KBUILD_BUILD_HOST=armpmu", *self.kernel.variables,
                *arguments]

    def make(self, *arguments: Arg) -> None:
        self.stage.run(*self.command(*arguments))

    def external(self, path: str) -> Path:
        """A copy of one of EXTERNAL_MODULES, for "make M=" to build in."""
        folder = self.objects / "external" / Path(path).name
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.linux / path, folder)
        return folder


def _source_tree(stage: Stage, name: str, kernel: Kernel) -> Path:
    """The kernel's source with armpmu laid over it, as the user's own tree stands now."""
    pristine = sources.linux(kernel.version)
    files = tree.files_for(pristine, tree.CODE + EXTERNAL_MODULES)
    files |= tree.hooked_files(pristine, tree.HOOKS) | patched(stage, pristine, kernel.patches)
    linux = overlaid(name, pristine, files)
    if state := sources.users_linux_state():
        copied = linux.with_name("state")
        if copied.exists() and copied.read_text() != state:
            shutil.rmtree(linux.parent)
            linux = overlaid(name, pristine, files)
        copied.write_text(state)
        # kbuild refuses a source that has been built in. This removes only our links.
        for arch in IMAGE:
            if any((linux / path).exists()
                   for path in (".config", "include/config", f"arch/{arch}/include/generated")):
                stage.run("make", "-C", linux, f"ARCH={arch}", "mrproper")
    return linux


@contextlib.contextmanager
def _own_source_tree(stage: Stage, kernel: Kernel) -> Iterator[Path]:
    """There is a tree for each flavour, so that a long debug build holds up no other."""
    name = "-".join(["linux", *kernel.flavours])
    with lock(f"{name}-{sources.version_of(sources.linux(kernel.version))}"):
        yield _source_tree(stage, name, kernel)


@contextlib.contextmanager
def workshop(stage: Stage, kernel: Kernel) -> Iterator[Workshop]:
    """Configure the kernel, and keep other builds out of its tree meanwhile."""
    source = digest(str(sources.linux(kernel.version)))
    with _own_source_tree(stage, kernel) as linux:
        # Both sets of drivers share a folder: switching costs seconds, a second folder minutes.
        objects = CACHE / "-".join(["linux-objects", kernel.arch, *kernel.flavours, source])
        objects.mkdir(exist_ok=True)
        shop = Workshop(stage, kernel, linux, objects)
        wanted = objects / "lab.config"
        wanted.write_text("".join(path.read_text() for path in [
            *shop.linux.glob("kernel/configs/tiny-base.config"), *kernel.fragments]))
        shop.make(f"KCONFIG_ALLCONFIG={wanted}", "allnoconfig")
        yield shop


def external_modules(linux: Path, with_armpmu: bool) -> dict[str, str]:
    """Those of EXTERNAL_MODULES that a kernel gets, and the root folder that each goes to."""
    # The test modules have no compatibility layer, and only the main versions' suites use them.
    return (({} if needs.withheld(linux) else {TEST_MODULES: "root"}) |
            ({tree.SAMPLE: "sample"} if with_armpmu else {}))


def build(kernel: Kernel) -> Path:
    """A folder with "image", "config", the maps, gcov's notes, and "build" for external modules.

    The modules are under "root", but for the sample's, which is under "sample".
    """
    ours = kernel.drivers == "armpmu"
    external = external_modules(sources.linux(kernel.version), ours)
    code = repr(tree.own_files([*(tree.CODE if ours else []), *external]))

    def fill(stage: Stage, out: Path) -> None:
        with workshop(stage, kernel) as shop:
            install = ["DEPMOD=true", "modules_install"]
            shop.make(IMAGE[kernel.arch], "modules")
            shop.make(f"INSTALL_MOD_PATH={out / 'root'}", *install)
            for path, root in external.items():
                folder = shop.external(path)
                shop.make(f"M={folder}", "modules")
                shop.make(f"M={folder}", f"INSTALL_MOD_PATH={out / root}", *install)
            (out / "build").mkdir()
            stage.run("cp", "--archive", "--parents",
                      *(path.format(arch=kernel.arch) for path in FOR_MODULES), out / "build",
                      cwd=shop.objects)
            shutil.copy(shop.objects / "arch" / kernel.arch / "boot" / IMAGE[kernel.arch],
                        out / "image")
            for listing in shop.objects.glob("*.map"):
                shutil.copy(listing, out)
            for notes in (shop.objects / "drivers/perf/armpmu").rglob("*.gcno"):
                write_if_changed(out / notes.relative_to(shop.objects), notes.read_bytes())
            shutil.copy(shop.objects / ".config", out / "config")

    inputs: list[Arg] = [repr(kernel), str(sources.linux(kernel.version)), repr(tree.HOOKS),
                         *filter(None, [sources.users_linux_state()]), *kernel.fragments, code,
                         *kernel.variables, *kernel.patches]
    return cached("kernel", inputs, f"building {kernel} (5 minutes the first time)", fill)


def make_external(stage: Stage, kernel: Kernel, *arguments: Arg) -> None:
    """Run make for external modules. That needs no object folder, so no kernel is relinked."""
    files = build(kernel)
    with _own_source_tree(stage, kernel) as linux:
        Workshop(stage, kernel, linux, files / "build").make(*arguments)
