# SPDX-License-Identifier: GPL-2.0
"""Build a folder of external modules against any kernel that the lab boots, as a vendor would."""

import shutil
import tempfile
from pathlib import Path

from lab.base.cache import Arg, LabError, Stage, cached
from lab.base.sources import DEBIAN_KERNELS
from lab.images import kernel, stock

#: What an earlier "make M=" has left in the folder, and what no build reads.
LEFT_OUT = shutil.ignore_patterns("*.o", "*.ko", "*.mod", "*.mod.c", ".*.cmd", "modules.order",
                                  "Module.symvers", ".git")


def built(wanted: kernel.Kernel) -> Path:
    """The folder with a kernel's image and modules, whether it is Debian's or built here."""
    return stock.build(wanted) if wanted.version in DEBIAN_KERNELS else kernel.build(wanted)


def compile_in(stage: Stage, wanted: kernel.Kernel, folder: Path, *arguments: Arg) -> list[Path]:
    """Run "make M=" in a folder of the lab's own, and return the modules."""
    make = stock.make_external if wanted.version in DEBIAN_KERNELS else kernel.make_external
    make(stage, wanted, f"M={folder}", *arguments, "modules")
    return [(folder / name).with_suffix(".ko")
            for name in (folder / "modules.order").read_text().splitlines()]


def root(wanted: kernel.Kernel, folder: Path) -> Path:
    """A root folder with the modules where modprobe finds them. The user's folder is only read."""
    if not any((folder / name).is_file() for name in ("Kbuild", "Makefile")):
        raise LabError(f"MODULES={folder} has no Kbuild or Makefile")
    files = built(wanted)
    release = next(files.glob("root/lib/modules/*")).name

    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "modules")
        try:
            shutil.copytree(folder, copy, ignore=LEFT_OUT, ignore_dangling_symlinks=True)
        except OSError as error:
            raise LabError(f"MODULES={folder} cannot be copied: {error}") from error

        def fill(stage: Stage, out: Path) -> None:
            target = out / "lib/modules" / release / "updates"
            target.mkdir(parents=True)
            with stage.on_behalf_of(folder, copy):
                modules = compile_in(stage, wanted, copy)
            if not modules:
                raise LabError(f"MODULES={folder} builds no module: it needs a line such as "
                               "'obj-m += NAME.o'")
            for module in modules:
                stage.run(f"{kernel.CROSS_COMPILE[wanted.arch]}strip", "--strip-debug", "-o",
                          target / module.name, module)

        return cached("modules", [str(files), copy], f"building the modules in {folder}", fill)
