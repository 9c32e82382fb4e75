# SPDX-License-Identifier: GPL-2.0
"""Build QEMU with the lab's device models."""

import os
import re
import shutil
from pathlib import Path

from lab.base import debian, sources, tree
from lab.base.cache import (CACHE, JOBS, LAB, LabError, Stage, cached, digest, files_in, lock,
                            overlaid, patched)

MODELS = LAB / "models"
#: Where the models go in QEMU's tree.
MODELS_IN_QEMU = "hw/armpmu"
EXTERNAL = f"{MODELS_IN_QEMU}/external"
BINARY = "qemu-system-aarch64"

CONFIGURE = [
    "--target-list=aarch64-softmmu", "--without-default-features", "--without-default-devices",
    "--with-devices-aarch64=lab", "--enable-tcg", "--enable-plugins", "--enable-fdt=system",
    "--disable-download", "--disable-debug-info", "--disable-werror", "--disable-install-blobs",
]
DEVICES = "".join(f"CONFIG_{name}=y\n" for name in [
    "ARM_VIRT", "PLATFORM_BUS", "VEXPRESS", "SABRELITE", "FSL_IMX8MP_EVK", "RASPI"]).encode()


def _changed_files(stage: Stage, pristine: Path) -> dict[str, bytes]:
    """The models, and QEMU's own files as the patches leave them."""
    return {"configs/devices/aarch64-softmmu/lab.mak": DEVICES,
            **{f"{MODELS_IN_QEMU}/{path.relative_to(MODELS)}": path.read_bytes()
               for path in files_in(MODELS) if path.suffix != ".patch"},
            **patched(stage, pristine, sorted(MODELS.glob("*.patch")))}


def _external_files(folder: Path) -> dict[str, bytes]:
    """A folder's models and headers. A kernel driver beside them is left alone."""
    files = {str(path.relative_to(folder)): path.read_bytes() for path in files_in(folder)
             if path.suffix in (".c", ".h")}
    files = {name: text for name, text in files.items() if name.endswith(".h") or
             b"qemu/osdep.h" in text or not re.search(rb"#\s*include\s*<linux/", text)}
    models = [name for name in files if name.endswith(".c")]
    if not models:
        raise LabError(f"MODELS={folder} has no model's .c file")
    if odd := [name for name in files if not re.fullmatch(r"[\w./+,-]+", name)]:
        raise LabError(f"MODELS={folder}: QEMU's build cannot take the name {odd[0]!r}")
    files["meson.build"] = f"system_ss.add(files({models}))\n".encode()
    # This is how a model finds the interface, in whichever subfolder it is.
    files |= {str(Path(name).with_name("armpmu-model.h")):
              f'#include "{MODELS_IN_QEMU}/armpmu-model.h"\n'.encode() for name in models}
    return {f"{EXTERNAL}/{name}": text for name, text in files.items()}


def devices(folder: Path) -> list[str]:
    """QEMU's arguments for the hardware that the folder's files "devices" list."""
    lines = [line.partition("#")[0].strip().removeprefix("-device").strip()
             for path in files_in(folder) if path.name == "devices"
             for line in path.read_text("utf-8-sig", "replace").splitlines()]
    return [word for line in lines if line for word in ("-device", re.sub(r",\s+", ",", line))]


def build(models: Path | None = None) -> Path:
    """A folder with the emulator, which runs the 32-bit boards too.

    A user's models take the place of the sample's, of which they may be a copy.
    """
    pristine = sources.qemu()
    external = _external_files(models or tree.SAMPLE_MODEL)

    def fill(stage: Stage, out: Path) -> None:
        # QEMU 10.0 needs a newer meson than Debian 12 has.
        env = {"PYTHONPATH": str(debian.unpacked(["meson"]) / "usr/lib/python3/dist-packages")}
        with lock("qemu"):
            source = overlaid("qemu", pristine, _changed_files(stage, pristine) | external)
            objects = CACHE / f"qemu-objects-{digest(str(pristine), *CONFIGURE)}"
            if not (objects / "configured").exists():
                shutil.rmtree(objects, ignore_errors=True)
                objects.mkdir()
                stage.run(source / "configure", "--python=/usr/bin/python3", *CONFIGURE,
                          cwd=objects, env=env)
                (objects / "configured").touch()
            with stage.on_behalf_of(models, Path(os.path.relpath(source / EXTERNAL, objects))):
                stage.run("ninja", f"-j{JOBS}", BINARY, cwd=objects, env=env)
            shutil.copy(objects / BINARY, out)

    return cached("qemu", [str(pristine), *CONFIGURE, repr(DEVICES), MODELS, repr(external)],
                  f"building the models in {models}" if models else
                  "building QEMU (6 minutes the first time)", fill)
