# SPDX-License-Identifier: GPL-2.0
"""A hook: a small edit in one of the kernel's own files."""

from pathlib import Path
from typing import NamedTuple

from lab.base.cache import LabError


class Hook(NamedTuple):
    """Text to put in place of an anchor, which must stand once in the file."""

    path: str
    anchor: str
    text: str

    def applied(self, linux: Path, content: bytes) -> bytes:
        """The file's contents with the hook, which they may have already."""
        if self.text.encode() in content:
            return content
        if content.count(self.anchor.encode()) != 1:
            raise LabError(f"{linux / self.path} has a conflicting change: "
                           f"{self.anchor.strip()!r} must stand there exactly once")
        return content.replace(self.anchor.encode(), self.text.encode())


def before(path: str, anchor: str, added: str) -> Hook:
    return Hook(path, anchor, added + anchor)


def after(path: str, anchor: str, added: str) -> Hook:
    return Hook(path, anchor, anchor + added)
