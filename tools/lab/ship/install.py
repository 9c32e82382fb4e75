# SPDX-License-Identifier: GPL-2.0
""""make install" and "make uninstall". Each checks everything before it changes anything."""

import hashlib
import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lab.base import needs, sources, tree
from lab.base.cache import REPO, LabError, progress
from lab.base.hooks import Hook
from lab.settings import Settings

#: In the root of the user's tree, where the kernel's .gitignore hides it.
RECORD = ".armpmu-installed"

#: A tree has armpmu if it has this.
LANDMARK = "drivers/perf/armpmu/Kconfig"

#: New contents by kernel path; None removes the file.
Changes = dict[str, bytes | None]


@dataclass
class Record:
    """What an installation did, so that any version of armpmu can undo it."""

    #: The hash of each file that it added.
    added: dict[str, str] = field(default_factory=dict)
    #: The hash that each hooked file had before.
    hooked: dict[str, str] = field(default_factory=dict)
    hooks: list[Hook] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read(linux: Path, path: str) -> bytes | None:
    file = linux / path
    if not file.resolve().is_relative_to(linux) or file.is_symlink() or file.is_dir():
        raise LabError(f"{file} is not a plain file inside the tree")
    return file.read_bytes() if file.exists() else None


def _load(linux: Path) -> Record:
    try:
        record = Record(**json.loads(_read(linux, RECORD) or "{}"))
        return Record(dict(record.added), dict(record.hooked),
                      [Hook(*hook) for hook in record.hooks], list(record.folders))
    except (TypeError, ValueError) as error:
        raise LabError(f"{linux / RECORD} is damaged: {error}") from error


def _undoing(linux: Path, record: Record) -> Changes:
    """What takes an installation out. Edits that the user made around the hooks stay."""
    changes: Changes = {}
    for path, added in record.added.items():
        content = _read(linux, path)
        if content is not None and _hash(content) != added:
            raise LabError(f"{linux / path} has a local change, which would be lost: "
                           "move the file away first")
        changes[path] = None
    for path, anchor, text in record.hooks:
        content = changes.get(path) or _read(linux, path) or b""
        if content.count(text.encode()) == 1:
            changes[path] = content.replace(text.encode(), anchor.encode())
        elif _hash(content) != record.hooked.get(path):
            raise LabError(f"{linux / path} has a conflicting change: "
                           f"{text.strip()!r} must stand there exactly once")
    return changes


def _installing(linux: Path, undone: Changes) -> tuple[Changes, Record]:
    """What adds armpmu to the tree as it would be after these changes."""
    def original(path: str) -> bytes | None:
        return undone[path] if path in undone else _read(linux, path)

    changes: Changes = {}
    record = Record()
    for path, content in tree.files_for(linux, tree.parts_for(linux)).items():
        if original(path) is None:
            changes[path] = content
            record.added[path] = _hash(content)
        elif original(path) != content:
            raise LabError(f"{linux / path} exists already, and differs from armpmu's")
    for hook in tree.hooks_for(linux, tree.ALL_HOOKS):
        unhooked = changes.get(hook.path) or original(hook.path) or b""
        if (hooked := hook.applied(linux, unhooked)) != unhooked:
            changes[hook.path] = hooked
            record.hooks.append(hook)
            record.hooked.setdefault(hook.path, _hash(unhooked))
    return changes, record


def _check_writable(linux: Path, changes: Changes) -> None:
    for path in [RECORD, *changes]:
        folder = next(parent for parent in (linux / path).parents if os.path.lexists(parent))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise LabError(f"{folder} is not a folder that you can write to")


def _write(linux: Path, changes: Changes) -> None:
    """Each file is replaced in one step, which also spares other hard links to it."""
    for path, content in changes.items():
        file = linux / path
        if content == _read(linux, path):
            continue
        if content is None:
            file.unlink()
            continue
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(".armpmu-draft")
        draft.write_bytes(content)
        if path != RECORD:
            shutil.copymode(file if file.exists() else REPO / path, draft)
        draft.replace(file)


def _remove_folders(linux: Path, folders: list[str]) -> None:
    for folder in sorted((linux / name for name in folders), reverse=True):
        if folder.resolve().is_relative_to(linux) and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def add_to(linux: Path) -> None:
    """Install armpmu, in place of any version that is there."""
    old = _load(linux)
    undone = _undoing(linux, old)
    changes, record = _installing(linux, undone)
    _check_writable(linux, undone | changes)
    record.folders = sorted({str(folder) for path in record.added for folder in Path(path).parents
                             if str(folder) in old.folders or not (linux / folder).exists()})
    # In this order, the record on disk covers all that is in the tree if the run is cut short.
    _write(linux, {path: content for path, content in undone.items()
                   if changes.get(path) != _read(linux, path)})
    _remove_folders(linux, old.folders)
    _write(linux, {RECORD: json.dumps(asdict(record), indent=1).encode() if changes else None,
                   **changes})


def remove_from(linux: Path) -> list[str]:
    """Uninstall armpmu. Return the folders that had to stay."""
    record = _load(linux)
    undone = _undoing(linux, record)
    if (linux / LANDMARK).exists() and LANDMARK not in record.added:
        raise LabError(f"{linux} has armpmu, but no {RECORD} that says how it got there: it came "
                       "as patches, or 'git clean -X' removed that file. Take it out with git")
    _check_writable(linux, undone)
    _write(linux, undone)
    _remove_folders(linux, record.folders)
    _write(linux, {RECORD: None})
    return [folder for folder in record.folders if (linux / folder).exists()]


def _users_tree() -> Path:
    linux = sources.users_linux()
    if not linux:
        raise LabError("set KERNEL_SRC to your Linux tree")
    return linux


def install(settings: Settings) -> int:
    linux = _users_tree()
    version = sources.version_of(linux)
    add_to(linux)
    if version not in sources.LINUX_SUITES:
        progress(f"Linux {version} has not been tested, unlike {', '.join(sources.LINUX_SUITES)}")
    for option, reason in needs.withheld(linux).items():
        progress(f"CONFIG_{option} is not offered: the tree lacks {reason}")
    for part in tree.absent_parts(linux):
        progress(f"the tree lacks the kernel's own {part}, so armpmu's is left out")
    progress(f"armpmu is in {linux}; choose CONFIG_ARMPMU and the backends that you need")
    return 0


def uninstall(settings: Settings) -> int:
    linux = _users_tree()
    if (linux / RECORD).exists() or (linux / LANDMARK).exists():
        for folder in remove_from(linux):
            progress(f"{folder} stays: it holds files that armpmu did not install")
        progress(f"armpmu is out of {linux}")
    else:
        progress(f"nothing to do: 'make install' has put nothing in {linux}")
    return 0
