# SPDX-License-Identifier: GPL-2.0
"""Build QEMU with the lab's device models."""

import re
import shutil
import tempfile
from pathlib import Path

from . import debian, sources
from .cache import CACHE, JOBS, LAB, Stage, cached, digest, files_in, lock, overlaid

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
    files = {"configs/devices/aarch64-softmmu/lab.mak": DEVICES}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for path in files_in(MODELS):
            if path.suffix != ".patch":
                files[f"{MODELS_IN_QEMU}/{path.relative_to(MODELS)}"] = path.read_bytes()
                continue
            for target in re.findall(r"^--- a/(\S+)", path.read_text(), re.MULTILINE):
                if not (scratch / target).exists():
                    (scratch / target).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(pristine / target, scratch / target)
            stage.run("patch", "-p1", "--no-backup-if-mismatch", "--input", path, cwd=scratch)
        return files | {str(path.relative_to(scratch)): path.read_bytes()
                        for path in files_in(scratch)}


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
