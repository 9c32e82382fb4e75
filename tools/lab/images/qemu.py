# SPDX-License-Identifier: GPL-2.0
"""Build QEMU with the lab's device models."""

import shutil
from pathlib import Path

from lab.base import debian, sources
from lab.base.cache import (CACHE, JOBS, LAB, Stage, cached, digest, files_in, lock, overlaid,
                            patched)

MODELS = LAB / "models"
#: Where the models go in QEMU's tree.
MODELS_IN_QEMU = "hw/armpmu"
BINARY = "qemu-system-aarch64"

CONFIGURE = [
    "--target-list=aarch64-softmmu", "--without-default-features", "--without-default-devices",
    "--with-devices-aarch64=lab", "--enable-tcg", "--enable-plugins", "--enable-fdt=system",
    "--disable-download", "--disable-debug-info", "--disable-werror", "--disable-install-blobs",
]
DEVICES = b"CONFIG_ARM_VIRT=y\nCONFIG_VEXPRESS=y\nCONFIG_PLATFORM_BUS=y\n"


def _changed_files(stage: Stage, pristine: Path) -> dict[str, bytes]:
    """The models, and QEMU's own files as the patches leave them."""
    return {"configs/devices/aarch64-softmmu/lab.mak": DEVICES,
            **{f"{MODELS_IN_QEMU}/{path.relative_to(MODELS)}": path.read_bytes()
               for path in files_in(MODELS) if path.suffix != ".patch"},
            **patched(stage, pristine, sorted(MODELS.glob("*.patch")))}


def build() -> Path:
    """A folder with the emulator, which runs the 32-bit boards too."""
    pristine = sources.qemu()

    def fill(stage: Stage, out: Path) -> None:
        # QEMU 10.0 needs a newer meson than Debian 12 has.
        env = {"PYTHONPATH": str(debian.unpacked(["meson"]) / "usr/lib/python3/dist-packages")}
        with lock("qemu"):
            tree = overlaid("qemu", pristine, _changed_files(stage, pristine))
            objects = CACHE / f"qemu-objects-{digest(str(pristine), *CONFIGURE)}"
            if not (objects / "configured").exists():
                shutil.rmtree(objects, ignore_errors=True)
                objects.mkdir()
                stage.run(tree / "configure", "--python=/usr/bin/python3", *CONFIGURE,
                          cwd=objects, env=env)
                (objects / "configured").touch()
            stage.run("ninja", f"-j{JOBS}", BINARY, cwd=objects, env=env)
            shutil.copy(objects / BINARY, out)

    return cached("qemu", [str(pristine), *CONFIGURE, MODELS],
                  "building QEMU (6 minutes the first time)", fill)
