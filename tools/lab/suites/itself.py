# SPDX-License-Identifier: GPL-2.0
"""The lab itself, as a user meets it: a verdict is the run's own, and no input is dropped."""

import functools
import os
import re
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

#: For a copy of the checkout, in which no case boots. The environment says what each one does.
NO_BOOTS = """
def results_of(wanted):
    import os, pathlib
    if wanted.board in os.environ.get("EDITS", ""):
        pathlib.Path("Kbuild").touch()
    yield tap.check("stub", wanted.board not in os.environ.get("FAILS", ""))
"""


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


class _Copy:
    """A copy of the checkout, with a cache of its own."""

    def __init__(self, scratch: str) -> None:
        self.root = Path(scratch, "checkout")
        self.env = {"XDG_CACHE_HOME": scratch, "CI": "", "KERNEL_SRC": "", "QEMU_SRC": ""}
        self.output = ""
        shutil.copytree(REPO, self.root, symlinks=True,
                        ignore=shutil.ignore_patterns(".git", "out"))
        with (self.root / "tools/lab/suites/__init__.py").open("a") as suites:
            suites.write(NO_BOOTS)

    def runs(self, name: str, cases: int, *arguments: str, carries: int = 0, **env: str) -> Result:
        """Check how many cases a target runs, and how many it says that it carries over."""
        done = host.run("make", "--silent", *arguments, cwd=self.root, env=self.env | env)
        self.output = done.stdout
        verdicts = re.findall(r"^(ok|FAIL) ", done.stdout, re.MULTILINE)
        said = re.findall(r"^(\d+) of \d+ cases carried over", done.stdout, re.MULTILINE)
        failed = verdicts.count("FAIL")
        return check(name, len(verdicts) == cases and sum(map(int, said)) == carries and
                     f"\n{cases + carries - failed} passed, {failed} failed" in done.stdout and
                     bool(done.returncode) == bool(failed) == ("FAILS" in env), done.stdout)

    def seed(self) -> str:
        return "".join(re.findall(r"make stress (SEED=\d+)", self.output))


def resumed_tests() -> Iterator[Result]:
    two = "ONLY=6.12/system/reentry-virt-(a15|vhe)$"
    with tempfile.TemporaryDirectory() as scratch:
        copy = _Copy(scratch)
        yield copy.runs("a part of the run", 1, "test-all", "ONLY=6.12/system/reentry-virt-a15$")
        yield copy.runs("only the rest runs", 1, "test-all", two, carries=1)
        (copy.root / "log").write_text(copy.output)
        yield copy.runs("a log in the checkout is no change", 0, "test-all", two, carries=2)
        yield copy.runs("make test runs everything", 2, "test", two)
        yield copy.runs("CI runs everything", 2, "test-all", two, CI="true")
        yield copy.runs("other hardware starts afresh", 2, "test-all", two, "HARSH=0")
        yield copy.runs("so does another seed", 2, "test-all", two, "SEED=2", FAILS="virt-vhe")
        for name in ("a case that failed runs again", "and again after it has passed"):
            yield copy.runs(name, 1, "test-all", two, "SEED=2", carries=1)

        new = copy.root / "drivers/new.h"
        new.write_text("one")
        yield copy.runs("a new file starts afresh", 2, "test-all", two)
        new.write_text("two")
        yield copy.runs("so does an edit", 2, "test-all", two, EDITS="virt-a15 virt-vhe")
        yield copy.runs("a pass under an edit is not kept", 2, "test-all", two)
        new.unlink()
        yield copy.runs("the first tree's record is still there", 0, "test-all", two, carries=2)


def resumed_stress() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = _Copy(scratch)
        yield copy.runs("a part of the run", 1, "stress", "ONLY=arm$")
        first = copy.seed()
        yield copy.runs("only the rest runs", 2, "stress", carries=1)
        yield check("with the same seed", bool(first) and copy.seed() == first, copy.output)
        yield copy.runs("after a whole run, all run again", 3, "stress", FAILS="virt-a15")
        second = copy.seed()
        yield check("with a new seed", second != first, copy.output)
        yield copy.runs("the case that failed runs again", 1, "stress", carries=2)
        yield check("with the seed that it failed with", copy.seed() == second, copy.output)
        yield copy.runs("its replay always runs", 1, "stress", second, "OPS=1000000", carries=2)
        yield copy.runs("more time changes no case", 0, "stress", first, "TIMEOUT=9999", carries=3)
        for variable in ("OPS=5", "SMP=3", "KERNEL=7.3", "DRIVERS=mainline", "HARSH=0"):
            yield copy.runs(f"{variable} starts afresh", 3, "stress", first, variable)


def cases(version: str) -> Iterator[Case]:
    # Once, because none of this depends on the kernel.
    if version != sources.versions()[0]:
        return
    for test in (refusals, share, verdicts, termination, in_a_guest):
        yield Case(test.__name__.replace("_", "-"), functools.partial(test, f"KERNEL={version}"),
                   slow=test is in_a_guest)
    yield Case("resumed-tests", resumed_tests)
    yield Case("resumed-stress", resumed_stress)
