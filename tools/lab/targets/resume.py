# SPDX-License-Identifier: GPL-2.0
"""Which cases of a long run have passed on this checkout, so that the next run skips them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from lab.base import sources, tree
from lab.base.cache import CACHE, REPO, digest, progress
from lab.base.tap import Result, Verdict

NOT_SOURCES = (".git", ".mypy_cache", "out")
#: Any other file at the top of the checkout is the user's, such as the log of this very run.
TOP_FILES = ("Makefile", "Kbuild", ".gitignore", "*.md")


def _sources() -> list[Path]:
    return tree.source_files([
        path.name for path in REPO.iterdir() if path.name not in NOT_SOURCES and
        (path.is_dir() or any(map(path.match, TOP_FILES)))])


def _time_stamps() -> dict[Path, int]:
    try:
        return {path: path.stat().st_mtime_ns for path in _sources()}
    except FileNotFoundError:
        return {}


def _replace(path: Path, text: str) -> None:
    """A run that is killed leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_text(text)
    draft.replace(path)


class Record:
    """The verdicts of one target on this checkout. Under CI it is empty, and stays so."""

    def __init__(self, target: str, *inputs: object) -> None:
        """The inputs are all that changes a case, apart from the sources and the seed."""
        self._stamps = _time_stamps()
        self._in_use = not os.environ.get("CI")
        self.folder = CACHE / "passed" / "-".join([target, digest(
            repr(inputs), os.environ.get("QEMU_SRC", ""), sources.users_linux_state(),
            *(item for path in self._stamps
              for item in (f"{path.relative_to(REPO)} {os.access(path, os.X_OK)}", path)))])

    def _file(self, seed: int, case: str, verdict: str) -> Path:
        return self.folder / f"{seed}-{digest(case)}.{verdict}"

    def carried_over(self, seed: int, case: str) -> list[Result]:
        """The results of an earlier pass. It may take many runs to see a failure again."""
        passed = self._file(seed, case, "passed")
        if not self._in_use or not passed.exists() or self._file(seed, case, "failed").exists():
            return []
        return [Result(name, Verdict[verdict]) for name, verdict in json.loads(passed.read_text())]

    def add(self, seed: int, case: str, results: list[Result]) -> None:
        if self._in_use and _time_stamps() != self._stamps:
            progress("the checkout has changed, so the rest of this run is not recorded")
            self._in_use = False
        if self._in_use:
            failed = any(result.verdict is Verdict.FAILED for result in results)
            _replace(self._file(seed, case, "failed" if failed else "passed"),
                     json.dumps([(result.name, result.verdict.name) for result in results]))

    def unfinished_seed(self, cases: Iterable[str], otherwise: int) -> int:
        """The seed that this last gave, until these cases have all passed with it."""
        if not self._in_use:
            return otherwise
        file = self.folder / "seed"
        if file.exists():
            seed = int(file.read_text())
            if not all(self._file(seed, case, "passed").exists() for case in cases):
                return seed
        _replace(file, str(otherwise))
        return otherwise
