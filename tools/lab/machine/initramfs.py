# SPDX-License-Identifier: GPL-2.0
"""Put a command, the user's files and the guest's programs into an initramfs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from lab.base.cache import LabError


def _copy(source: Path, target: Path, share: Path, above: tuple[Path, ...] = ()) -> None:
    """A link out of the share brings what it points to. Any other stays a link."""
    if source.is_symlink():
        try:
            real = Path(os.path.realpath(source, strict=True))
        except FileNotFoundError:
            target.symlink_to(source.readlink())
            return
        if real.is_relative_to(share) and source.is_relative_to(share):
            target.symlink_to(os.path.relpath(real, source.parent))
            return
        source = real
    if source in above:
        raise LabError(f"SHARE: a link leads back into {source}, which would never end")
    if source.is_dir():
        target.mkdir()
        for entry in source.iterdir():
            _copy(entry, target / entry.name, share, (*above, source))
    elif source.is_file():
        shutil.copy2(source, target)
    else:
        raise LabError(f"SHARE: {source} is no file, folder or link")


def _append(root: Path, initramfs: IO[bytes]) -> None:
    names = b"\0".join(bytes(path.relative_to(root)) for path in sorted(root.rglob("*")))
    cpio = subprocess.run(["cpio", "--create", "--null", "--format=newc", "--owner=0:0", "--quiet"],
                          cwd=root, input=names, stdout=initramfs, stderr=subprocess.PIPE)
    if cpio.returncode or cpio.stderr:
        raise LabError(f"cannot pack the guest's files: {os.fsdecode(cpio.stderr).strip()}")


def write(initramfs: IO[bytes], roots: Iterable[Path], command: str, share: Path | None) -> None:
    """The kernel unpacks the folders in a row, later over earlier."""
    with tempfile.TemporaryDirectory() as scratch:
        job = Path(scratch)
        if share:
            if job.resolve().is_relative_to(share.resolve()):
                raise LabError(f"SHARE: {share} holds the lab's own temporary files; set TMPDIR")
            try:
                _copy(share.resolve(), job / "share", share.resolve())
            except OSError as error:
                raise LabError(f"SHARE: {error.filename}: {error.strerror}") from error
        if command:
            (job / "command").write_bytes(command.encode() + b"\n")
        for root in [*roots, job]:
            _append(root, initramfs)
