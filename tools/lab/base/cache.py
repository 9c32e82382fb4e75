# SPDX-License-Identifier: GPL-2.0
"""The cache folder, and the stages that fill it."""

import contextlib
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

LAB = Path(__file__).resolve().parent.parent
REPO = LAB.parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "armpmu"
JOBS = len(os.sched_getaffinity(0))

Arg = str | Path
#: Put before a long command, so that it ends with the lab, however that ends.
TIED = ("setpriv", "--pdeathsig", "TERM")


class LabError(Exception):
    """A failure that the user can act on; shown without a traceback."""


def say(line: str, stream: TextIO) -> None:
    """Unlike print(), this writes a line with its end, so no other thread comes between them."""
    stream.write(f"{line}\n")
    stream.flush()


def progress(message: str) -> None:
    say(f"lab: {message}", sys.stderr)


def files_in(*roots: Path) -> list[Path]:
    """Every file that is, or is below, one of the roots."""
    return sorted(path for root in roots for path in [root, *root.rglob("*")]
                  if path.is_file() and "__pycache__" not in path.parts)


def digest(*inputs: Arg) -> str:
    """A short key for strings, and for the contents of files and folders."""
    state = hashlib.sha256()
    for item in inputs:
        if isinstance(item, str):
            state.update(item.encode() + b"\0")
            continue
        for path in files_in(item):
            state.update(bytes(path.relative_to(item.parent)) + b"\0" + path.read_bytes())
    return state.hexdigest()[:12]


@contextlib.contextmanager
def lock(name: str) -> Iterator[None]:
    """Keep other checkouts that share the cache out of a folder."""
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    with open(CACHE / "locks" / name, "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress(f"waiting for another run to finish with {name}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


class Stage:
    """One step of work: a line of progress, and a log of its commands."""

    def __init__(self, name: str, doing: str) -> None:
        self.doing = doing
        self.log = CACHE / "logs" / f"{name}.log"
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.write_text("")
        progress(f"[{time.strftime('%T')}] {doing}")

    def run(self, *command: Arg, cwd: Path | None = None, env: Mapping[str, str] | None = None,
            stdin: str = "") -> None:
        with self.log.open("a") as log:
            print("+", shlex.join(map(str, command)), file=log, flush=True)
            status = subprocess.run([*TIED, *command], cwd=cwd, env={**os.environ, **(env or {})},
                                    input=stdin.encode(), stdout=log, stderr=log).returncode
        if status:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-12:])
            raise LabError(f"{self.doing} failed:\n{tail}\nThe whole log is {self.log}. "
                           "Running again carries on from here.")

    @contextlib.contextmanager
    def on_behalf_of(self, theirs: Path | None, copy: Path | None = None) -> Iterator[None]:
        """Pass on what the tools say of a user's files, which may be built as a copy."""
        def in_full(name: re.Match[str]) -> str:
            return str(theirs / name[0]) if theirs and (theirs / name[0]).is_file() else name[0]

        def complaints() -> list[str]:
            text = self.log.read_text(errors="replace").replace(str(copy or theirs), str(theirs))
            # From Linux 6.13 on, kbuild compiles inside a module's folder, so names are relative.
            text = re.sub(r"^[\w./-]+(?=:\d+:)", in_full, text, flags=re.MULTILINE)
            return [line for line in text.splitlines() if theirs and str(theirs) in line and
                    re.search(r"\b(warning|error):? ", line, re.IGNORECASE) and line[0] != "+"]

        try:
            yield
        finally:
            for line in complaints():
                say(line, sys.stderr)


def cached(name: str, inputs: Iterable[Arg], doing: str,
           fill: Callable[[Stage, Path], None]) -> Path:
    """The folder that fill() makes from these inputs. An unfinished one is made again."""
    folder = CACHE / f"{name}-{digest(*inputs)}"
    finished = folder.with_name(folder.name + ".done")
    with lock(folder.name):
        if not (finished.exists() and folder.exists()):
            finished.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            fill(Stage(folder.name, doing), folder)
            finished.touch()
    return folder


def write_if_changed(path: Path, content: bytes) -> None:
    """Replace a file, but spare its time stamp (and so a rebuild) if nothing differs.

    The old file is unlinked, not overwritten: it may be a hard link into pristine sources.
    """
    if path.exists() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def patched(stage: Stage, pristine: Path, patches: Iterable[Path]) -> dict[str, bytes]:
    """What the files that these patches touch hold afterwards. The source is only read."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for patch in patches:
            for target in re.findall(r"^--- a/(\S+)", patch.read_text(), re.MULTILINE):
                if not (scratch / target).exists():
                    write_if_changed(scratch / target, (pristine / target).read_bytes())
            stage.run("patch", "-p1", "--forward", "--no-backup-if-mismatch", "--input", patch,
                      cwd=scratch)
        return {str(path.relative_to(scratch)): path.read_bytes() for path in files_in(scratch)}


def overlaid(name: str, pristine: Path, files: Mapping[str, bytes]) -> Path:
    """A tree of hard links to a pristine source, with these files added or replaced.

    The tree is shared and lasts between runs, so the caller holds a lock while it builds there.
    """
    def link(stage: Stage, folder: Path) -> None:
        same_disk = pristine.stat().st_dev == folder.stat().st_dev
        stage.run("cp", "-al" if same_disk else "-a", pristine, folder / name)

    tree = cached(f"{name}-tree", [str(pristine)], f"preparing {pristine.name}", link) / name
    manifest = tree.parent / "manifest"
    manifest.touch()
    for gone in set(manifest.read_text().split()) - set(files):
        (tree / gone).unlink(missing_ok=True)
        if (pristine / gone).exists():
            shutil.copy(pristine / gone, tree / gone)
    manifest.write_text("\n".join(files))
    for path, content in files.items():
        write_if_changed(tree / path, content)
    return tree
