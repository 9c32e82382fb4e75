# SPDX-License-Identifier: GPL-2.0
"""Checks that run a command on the host."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from lab.base.cache import REPO, TIED, Arg
from lab.base.tap import Result, check

#: What each level of make adds to a compiler's error.
MAKE_GIVING_UP = r"make(\[\d+\])?: (Target .* not remade.*|.* Error \d+)\n"


def run(*command: Arg, cwd: Path = REPO,
        env: Mapping[str, str] | None = None, stdin: str = "") -> subprocess.CompletedProcess[str]:
    """Run a command, and collect its stdout and stderr together."""
    return subprocess.run([*TIED, *command], cwd=cwd, env={**os.environ, **(env or {})}, text=True,
                          errors="replace", input=stdin, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)


def succeeds(name: str, *command: Arg, cwd: Path = REPO,
             env: Mapping[str, str] | None = None) -> Result:
    done = run(*command, cwd=cwd, env=env)
    return check(name, not done.returncode, "\n".join(done.stdout.splitlines()[-30:]))


def silent(name: str, *command: Arg, cwd: Path = REPO, env: Mapping[str, str] | None = None,
           chatter: str = "") -> Result:
    """The command must succeed, and print nothing but what the pattern chatter matches."""
    done = run(*command, cwd=cwd, env=env)
    output = re.sub(chatter, "", done.stdout).rstrip()
    return check(name, not (done.returncode or output), output)
