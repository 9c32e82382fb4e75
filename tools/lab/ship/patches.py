# SPDX-License-Identifier: GPL-2.0
""""make patches": armpmu as a series for "git am" and for review, and perf's fixes as another."""

import os
import re
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Iterable
from pathlib import Path

from lab.base import host, needs, sources, tree
from lab.base.cache import REPO, LabError, Stage, patched, progress, write_if_changed
from lab.settings import Settings
from lab.ship.stages import stages

OUT = REPO / "out/patches"
FIXES = "perf-fixes"
#: "git am *.patch" would stop at a patch that has no diff.
COVER = "0000-cover-letter.txt"

LETTER = """\
perf: armpmu: One core for Arm CPU, cache and bus PMUs

Each of the kernel's Arm PMU drivers does the same work for itself: it \
checks events and groups, allocates counters, keeps totals across \
overflows, and follows CPU hotplug and suspend. This series adds a core \
that does that once, so that a backend only describes its registers. The \
backends keep the PMU names, events and encodings of today's drivers, and \
perf needs no change to use them.

No driver is removed and no default changes. The patches before "Add the \
CPU scope" stand by themselves, and run beside arm_pmu.

{figures}

These are counts of instructions and accesses under QEMU, not times on \
silicon. The price is a core that is larger than arm_pmu, more memory for \
each PMU, and a lock and a check for lost power in each of perf's calls on \
a system PMU.

Nothing has run on real hardware. The system backends have met only QEMU \
models, which are not part of this series, and the selftests that need one \
skip without it. Tests on boards are what this needs most.

It is based on Linux {version}. The fixes to perf's core that the tests \
led to are a series of their own, and this one does not depend on them.
"""

FIXES_LETTER = """\
perf: Fixes for cgroup switches and migrating events

Tests of a PMU driver came upon these faults in perf's core. They hit every \
driver, and none can work around them. The patches do not depend on each \
other, and are based on Linux {version}.
"""


def _identity() -> dict[str, str]:
    """git's variables for the user, as git knows them in this checkout."""
    ident = subprocess.run(["git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"],
                           cwd=REPO, capture_output=True, text=True).stdout
    if not (found := re.match(r"(.+) <(.+)>", ident)):
        raise LabError("the patches need an author: set git's user.name and user.email")
    return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER")
            for part, value in zip(("NAME", "EMAIL"), found.groups())}


def _filled(text: str) -> str:
    """Wrap each paragraph that is not indented."""
    return "\n\n".join(paragraph if paragraph.startswith(" ") else
                       textwrap.fill(paragraph, 72, break_on_hyphens=False)
                       for paragraph in text.strip().split("\n\n")) + "\n"


def _figures() -> str:
    """The README's comparison with mainline, in plain text."""
    table = re.search(r"(?m)^\| \| Mainline \| armpmu \|\n.*\n((?:\|.*\n)+)",
                      (REPO / "README.md").read_text())
    if not table:
        raise LabError("README.md has no table of figures for the cover letter")
    rows = [[cell.strip() for cell in row.split("|")[1:-1]] for row in table[1].splitlines()]
    return "\n".join(f"  {what}\n    mainline {theirs}, armpmu {ours}"
                     for what, theirs, ours in rows)


def _write(stage: Stage, linux: Path, out: Path, identity: dict[str, str], letter: str,
           commits: list[tuple[str, dict[str, bytes]]]) -> list[Path]:
    """Make a series of these messages and file contents, in place of any series in out."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)

        def git(*arguments: str, stdin: str = "") -> None:
            # The user's hooks, signing and diff settings have no business in this repository.
            stage.run("git", *arguments, cwd=scratch, stdin=stdin, env={
                "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **identity})

        def commit(message: str, files: dict[str, bytes]) -> None:
            for path, content in files.items():
                write_if_changed(scratch / path, content)
                shutil.copymode((linux if (linux / path).exists() else REPO) / path, scratch / path)
            git("add", "--force", "--", *files)
            git("commit", "--signoff", "--file=-", stdin=message)

        git("init", "--initial-branch=series")
        commit("Linux", {path: (linux / path).read_bytes() for path in commits[-1][1]
                         if (linux / path).exists()})
        for message, files in commits:
            commit(message, files)
        git("config", "branch.series.description", _filled(letter))
        _remove(out.glob("[0-9][0-9][0-9][0-9]-*.patch"))
        git("format-patch", "--cover-letter", "--cover-from-description=subject", "--no-renames",
            f"--output-directory={out}", f"series~{len(commits)}..series")
    (out / COVER).with_suffix(".patch").replace(out / COVER)
    return sorted(out.glob("*.patch"))


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        file.unlink()


def write_series(linux: Path, out: Path, identity: dict[str, str]) -> list[Path]:
    """Write armpmu's series for this tree, which is only read."""
    letter = LETTER.format(figures=_figures(), version=sources.version_of(linux))
    person = f"{identity['GIT_AUTHOR_NAME']} <{identity['GIT_AUTHOR_EMAIL']}>"
    commits = [(f"{patch.subject}\n\n{_filled(patch.why)}", files)
               for patch, files in stages(linux, tree.files_for(linux, tree.parts_for(linux)),
                                          person)]
    return _write(Stage("patches", f"writing the series for {linux}"), linux, out, identity, letter,
                  commits)


def write_fixes(linux: Path, out: Path, identity: dict[str, str]) -> list[Path]:
    """The same for the fixes to perf's core, if they apply to the tree."""
    fixes = sorted(REPO.glob(f"{FIXES}/*.patch"))
    for fix in fixes:
        if host.run("patch", "-p1", "--dry-run", "--force", "--input", fix, cwd=linux).returncode:
            progress(f"there is no series of fixes to perf's core: {fix.name} does not apply")
            _remove(out.glob("[0-9][0-9][0-9][0-9]-*"))
            return []
    stage = Stage("perf-fixes", f"writing the fixes to perf's core for {linux}")
    commits = [(fix.read_text().removeprefix("Subject: [PATCH] ").partition("\n---\n")[0],
                patched(stage, linux, fixes[:count])) for count, fix in enumerate(fixes, 1)]
    return _write(stage, linux, out, identity,
                  FIXES_LETTER.format(version=sources.version_of(linux)), commits)


def main(settings: Settings) -> int:
    identity = _identity()
    linux = sources.linux(settings.choice("KERNEL", sources.buildable(), sources.versions()[0]))
    for write, out in [(write_series, OUT), (write_fixes, OUT / FIXES)]:
        if files := write(linux, out, identity):
            print(out / COVER, *files, sep="\n")
    progress(f"they are signed off by {identity['GIT_AUTHOR_NAME']}, whom MAINTAINERS names too")
    if needs.lacking(linux, needs.PLAIN):
        progress("this tree needs the compatibility layer; the series for review is KERNEL=7.3's")
    return 0
