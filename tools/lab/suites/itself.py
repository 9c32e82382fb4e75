# SPDX-License-Identifier: GPL-2.0
"""The lab itself, as a user meets it: a verdict is the run's own, and no input is dropped."""

import functools
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from lab.base import host, sources
from lab.base.cache import REPO
from lab.base.tap import Result, check
from lab.suites import Case

RUN = ("make", "--silent", "run")


def _gives(name: str, words: str, *variables: str, fails: bool = False) -> Result:
    done = host.run(*RUN, *variables)
    return check(name, bool(done.returncode) == fails and words in done.stdout and
                 "Traceback" not in done.stdout, done.stdout)


def _start(*variables: str) -> subprocess.Popen[str]:
    """Start a run, and wait for its command's first line."""
    make = subprocess.Popen([*RUN, *variables], cwd=REPO, text=True, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert make.stdout
    make.stdout.readline()
    return make


def refusals(kernel: str) -> Iterator[Result]:
    for name, words, variables in [
            ("a misspelt variable", "did you mean DRIVERS?", ["DRIVER=mainline"]),
            ("a variable in small letters", "did you mean BOARD?", ["board=virt-vhe"]),
            ("a command that is not text", "CMD is not UTF-8", [os.fsdecode(b"CMD=echo \xff")]),
            ("a seed out of range", "SEED=-1 is not a number", ["HARSH=1", "SEED=-1"]),
            ("a 32-bit distribution", "needs an arm64 board", ["DISTRO=1"]),
            ("modules without a Kbuild", "has no Kbuild", [f"MODULES={REPO / 'dts'}"]),
            ("models without a model", "has no model", [f"MODELS={REPO / 'dts'}"]),
            ("two device trees", "cannot go with DTB", ["DTS=Makefile", "DTB=Makefile"]),
            ("a guest without KVM", "needs a board with KVM", ["GUEST=1", "BOARD=virt-a15"]),
            ("a guest without a command", "needs a CMD", ["GUEST=1", "CMD="])]:
        yield _gives(name, words, kernel, "CMD=true", *variables, fails=True)
    done = host.run("make", "help", "BOARD=virt-vhe", "COLOUR=red")
    yield check("variables that have no effect are pointed out",
                "does not use BOARD" in done.stdout and "COLOUR is no variable" in done.stdout,
                done.stdout)
    with tempfile.TemporaryDirectory(" with a space") as checkout:
        for name in ("Makefile", ".gitignore"):
            shutil.copy(REPO / name, checkout)
        shutil.copytree(REPO / "tools/lab", Path(checkout, "tools/lab"))
        yield host.succeeds("a checkout with a space in its path", "make", "help",
                            cwd=Path(checkout))


def share(kernel: str) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "share")
        folder.mkdir()
        variables = (kernel, f"SHARE={folder}")
        (folder / "lib.so.1").write_text("inside ")
        (folder / os.fsdecode(b"\xe9 a")).write_text("odd ")
        Path(scratch, "outside").write_text("outside ")
        for link, target in {"lib.so": "lib.so.1", "absolute": str(folder / "lib.so.1"),
                             "out": "../outside", "guests": "/command"}.items():
            (folder / link).symlink_to(target)
        yield _gives("links and odd names arrive", "inside inside outside odd cat lib.so",
                     *variables, "CMD=cat lib.so absolute out ?\\ a guests")

        bad = folder / "bad"
        for name, words, link in [("a FIFO", "no file, folder or link", ""),
                                  ("a link to itself", "levels of symbolic links", "bad"),
                                  ("a link to the folder above", "never end", "..")]:
            if link:
                bad.symlink_to(link)
            else:
                os.mkfifo(bad)
            yield _gives(f"{name} is refused", words, *variables, "CMD=true", fails=True)
            bad.unlink()

        bad.touch()
        os.truncate(bad, 300 * 2**20)
        done = host.run(*RUN, *variables, "CMD=echo it ran")
        yield check("a file that does not fit is refused", bool(done.returncode) and
                    "do not fit" in done.stdout and "it ran" not in done.stdout, done.stdout)


def verdicts(kernel: str) -> Iterator[Result]:
    yield _gives("a quiet console", "done", kernel, "APPEND=quiet", "CMD=dmesg -n 1; echo done")
    yield _gives("a warning on a quiet console", "the kernel reported", kernel, "APPEND=quiet",
                 "CMD=dmesg -n 1; echo 'WARNING: a test' >/dev/kmsg", fails=True)
    yield _gives("perf record, then perf report", "memwalk", kernel,
                 "CMD=perf record -q memwalk 256K 200 && perf report --sort comm")

    # The variables are the same, and the first run ends last.
    with tempfile.TemporaryDirectory() as folder:
        variables = (kernel, f"SHARE={folder}", "CMD=echo; . ./script")
        Path(folder, "script").write_text("sleep 15; exit 1")
        with _start(*variables) as first:
            Path(folder, "script").write_text("exit 0")
            second = host.run(*RUN, *variables)
            first.communicate()
    yield check("runs side by side each have their own exit status",
                bool(first.returncode) and not second.returncode, second.stdout)


def termination(kernel: str) -> Iterator[Result]:
    """QEMU holds the pipe open for as long as it runs."""
    with _start(kernel, "CMD=echo; sleep 120") as make:
        started = time.monotonic()
        make.terminate()
        output, _ = make.communicate()
    yield check("QEMU ends with make", make.returncode < 0 and time.monotonic() - started < 60,
                output)


def in_a_guest(kernel: str) -> Iterator[Result]:
    variables = (kernel, "GUEST=1", "SMP=1", "TIMEOUT=900")
    done = host.run(*RUN, *variables,
                    "CMD=dmesg | grep 'KVM: hypervisor services'; perf stat -e cycles true; exit 3")
    yield check("the command runs under KVM, and its status is the run's", all(
        words in done.stdout for words in ("KVM:", " cycles", "exited with 3")), done.stdout)
    yield _gives("a guest that stops early fails the run", "stopped early", *variables,
                 "CMD=poweroff -f", fails=True)


def cases(version: str) -> Iterator[Case]:
    # Once, because none of this depends on the kernel.
    if version != sources.versions()[0]:
        return
    for test in (refusals, share, verdicts, termination, in_a_guest):
        yield Case(test.__name__.replace("_", "-"), functools.partial(test, f"KERNEL={version}"),
                   slow=test is in_a_guest)
