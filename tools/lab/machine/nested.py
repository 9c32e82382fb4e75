# SPDX-License-Identifier: GPL-2.0
"""Run a command in Linux under KVM, inside a board that has EL2."""

import contextlib
import dataclasses
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lab.images import guest, modules
from lab.machine import initramfs
from lab.machine.boards import BOARDS
from lab.machine.boot import Boot, roots, uefi

VMM = "usr/bin/qemu-system-aarch64"
CPU = {"arm64": "host", "arm": "host,aarch64=off"}


def _write_guest(wanted: Boot, arch: str, folder: Path) -> None:
    shutil.copy(modules.built(dataclasses.replace(wanted.kernel, arch=arch)) / "image", folder)
    if BOARDS[wanted.board].acpi:
        shutil.copy(uefi(), folder / "uefi")
    with open(folder / "initramfs", "wb") as initrd:
        initramfs.write(initrd, roots(wanted, arch), wanted.command, wanted.share)


@contextlib.contextmanager
def in_guest(wanted: Boot, arch: str = "arm64") -> Iterator[Boot]:
    """A boot like this one, whose command runs in a guest with one vCPU and a virtual PMU.

    The guest has the same kernel version and drivers as its host, and gets the boot's share,
    roots and kernel arguments. It boots by ACPI if its host does. All else is the host's. Both
    kernels write to one console, where the guest's exit status comes first, so the outcome is
    judged like that of any other boot.
    """
    command = shlex.join([
        f"/{VMM}", "-nodefaults", "-display", "none", "-no-reboot", "-accel", "kvm",
        "-machine", "virt,gic-version=3,highmem=off,its=off", "-cpu", CPU[arch], "-m", "384M",
        "-kernel", "/guest/image", "-initrd", "/guest/initramfs",
        *(["-bios", "/guest/uefi"] if BOARDS[wanted.board].acpi else []),
        # Each character costs two emulated UARTs: keep the boot's messages to warnings.
        "-append", f"console=ttyAMA0 panic=-1 {wanted.append} loglevel=5",
        "-serial", "file:/dev/ttyAMA0", "-serial", "stdio"])
    vmm = guest.debian_programs("arm64", ["qemu-system-arm"], [VMM])
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root) / "guest"
        folder.mkdir()
        _write_guest(wanted, arch, folder)
        yield dataclasses.replace(wanted, command=command, share=None, append="",
                                  roots=(vmm, Path(root)), hosts_a_guest=True)
