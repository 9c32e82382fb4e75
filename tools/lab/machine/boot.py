# SPDX-License-Identifier: GPL-2.0
"""Boot a board, run one command in it, and judge how that went."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lab.base import sources
from lab.base.cache import CACHE, digest
from lab.images import guest, kernel, qemu, stock
from lab.machine import devicetree
from lab.machine.boards import BOARDS

KERNEL_TROUBLE = re.compile(r"^\[[ \d.]+\] +(WARNING:|BUG:|Kernel panic|Internal error|"
                            r"rcu: INFO:|INFO: task|watchdog: BUG).*", re.MULTILINE)


@dataclass(frozen=True)
class Boot:
    board: str
    #: For the guest's shell. Without one, the user gets that shell.
    command: str = ""
    drivers: str = "armpmu"
    version: str = "6.12"
    flavours: tuple[str, ...] = ()
    perf_fixes: bool = False
    cpus: int = 2
    icount: bool = False
    share: Path | None = None
    dtb: Path | None = None
    #: Device tree source to follow the board's own.
    dts: str = ""
    append: str = ""
    qemu_args: tuple[str, ...] = ()
    #: More folders to lay over the guest's root.
    roots: tuple[Path, ...] = ()
    timeout: int = 300

    @property
    def kernel(self) -> kernel.Kernel:
        return kernel.Kernel(BOARDS[self.board].arch, self.version, self.drivers, self.flavours,
                             self.perf_fixes)


def built(wanted: kernel.Kernel) -> Path:
    """The folder with a kernel's image and modules, whether it is Debian's or built here."""
    return stock.build(wanted) if wanted.version == "debian" else kernel.build(wanted)


@dataclass(frozen=True)
class Outcome:
    #: The command's stdout and stderr, unless they went to ours.
    output: str
    #: The kernel's console, and the file that keeps it.
    console: str
    log: Path
    #: The command's exit status, if it got that far.
    status: int | None
    #: What went wrong outside the command: a warning, a panic, a timeout.
    trouble: str

    @property
    def failure(self) -> str:
        """Empty if all went well."""
        return self.trouble or (f"the command exited with {self.status}" if self.status else "")


def _write_initramfs(boot: Boot, files: Path, scratch: Path) -> Path:
    job = scratch / "job"
    job.mkdir()
    if boot.share:
        shutil.copytree(boot.share, job / "share", ignore_dangling_symlinks=True)
    if boot.command:
        (job / "command").write_text(boot.command + "\n")
    with open(scratch / "initramfs", "wb") as initramfs:
        for root in [*guest.roots(boot.kernel.arch), files / "root", *boot.roots, job]:
            initramfs.write(guest.archive(root))
    return scratch / "initramfs"


def _qemu_command(boot: Boot, scratch: Path, log: Path) -> list[str]:
    board = BOARDS[boot.board]
    emulator = qemu.build() / qemu.BINARY
    files = built(boot.kernel)
    dtb = boot.dtb or devicetree.build(boot.board, boot.cpus, sources.linux(boot.version), boot.dts)
    return [
        str(emulator), "-nodefaults", "-display", "none", "-no-reboot", "-machine", board.machine,
        "-cpu", board.cpu, "-smp", str(boot.cpus), "-m", "1G", "-kernel", str(files / "image"),
        "-dtb", str(dtb), "-initrd", str(_write_initramfs(boot, files, scratch)),
        "-append", f"console=ttyAMA0 panic=-1 maxcpus={boot.cpus} {board.append} {boot.append}",
        # The kernel's messages go to the first port and the command's output to the second.
        "-serial", f"file:{log}", "-chardev",
        f"stdio,id=user,signal={'on' if boot.command else 'off'}", "-serial", "chardev:user",
        *(["-icount", "shift=0"] if boot.icount else []), *board.qemu_args, *boot.qemu_args,
    ]


def run(boot: Boot, capture: bool = True) -> Outcome:
    """Build what the boot needs, and run it."""
    log = CACHE / "logs" / f"{boot.board}-{digest(repr(boot), __file__)}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    trouble = ""
    with tempfile.TemporaryDirectory() as scratch:
        command = _qemu_command(boot, Path(scratch), log)
        log.write_text("")
        with subprocess.Popen(command, stdin=subprocess.DEVNULL if boot.command else None,
                              stdout=subprocess.PIPE if capture else None,
                              stderr=subprocess.PIPE, text=True, errors="replace") as emulator:
            try:
                output, errors = emulator.communicate(timeout=boot.command and boot.timeout or None)
            except subprocess.TimeoutExpired:
                emulator.kill()
                output, errors = emulator.communicate()
                trouble = f"the time ran out after {boot.timeout} s"
    console = log.read_text(errors="replace")
    log.write_text(console + errors)
    ended = re.search(r"init: the command exited with (\d+)", console)
    if warning := KERNEL_TROUBLE.search(console):
        trouble = f"the kernel reported: {warning[0]}"
    elif not trouble and not ended:
        trouble = f"the machine stopped early. {errors}".strip()
    return Outcome(output or "", console, log, int(ended[1]) if ended else None, trouble)
