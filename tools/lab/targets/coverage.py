# SPDX-License-Identifier: GPL-2.0
""""make coverage": run the tests on kernels with gcov, and list the core's lines that they miss."""

import base64
import dataclasses
import gzip
import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections import defaultdict
from pathlib import Path
from unittest import mock

from lab.base.cache import LabError
from lab.base.sources import MAIN_VERSIONS
from lab.images import kernel
from lab.machine import boot
from lab.settings import Settings
from lab.targets import test

CORE = "drivers/perf/armpmu"
TARGET_PERCENT = 90

DUMP = f"""
status=$?
for file in $(find /sys/kernel/debug/gcov | grep '/{CORE}/.*gcda$'); do
    echo "gcov data: ${{file##*/{CORE}/}} $(gzip <"$file" | base64 -w 0)"
done
exit $status"""
DUMPED = re.compile(r"gcov data: ([\w/]+\.gcda) (\S+)\n")


class Lines:
    """Whether each line that has code, in any of the kernels, was reached in any boot."""

    def __init__(self) -> None:
        self.reached: dict[str, dict[int, bool]] = defaultdict(dict)
        self._lock = threading.Lock()
        self._run_plain = boot.run

    def run(self, wanted: boot.Boot, capture: bool = True) -> boot.Outcome:
        """Stands in for boot.run(), so that the suites need not know."""
        if wanted.drivers != "armpmu" or wanted.version not in MAIN_VERSIONS or wanted.ready_built:
            return self._run_plain(wanted, capture)
        wanted = dataclasses.replace(wanted, flavours=(*wanted.flavours, "gcov"),
                                     command=f"(\n{wanted.command}\n){DUMP}")
        built = kernel.build(wanted.kernel)
        outcome = self._run_plain(wanted, capture)
        with tempfile.TemporaryDirectory() as scratch:
            for name, text in DUMPED.findall(outcome.output):
                data = Path(scratch) / Path(name).name
                data.write_bytes(gzip.decompress(base64.b64decode(text)))
                shutil.copy((built / CORE / name).with_suffix(".gcno"), scratch)
                self._add(wanted.kernel.arch, data)
        return dataclasses.replace(outcome, output=DUMPED.sub("", outcome.output))

    def _add(self, arch: str, data: Path) -> None:
        gcov = subprocess.run([kernel.CROSS_COMPILE[arch] + "gcov", "--json-format", "--stdout",
                               data], cwd=data.parent, capture_output=True, text=True)
        if gcov.returncode:
            raise LabError(f"gcov cannot read {data.name}: {gcov.stderr.strip()}")
        with self._lock:
            for source in json.loads(gcov.stdout)["files"]:
                if path := os.path.normpath(source["file"]).partition(f"{CORE}/")[2]:
                    lines = self.reached[path]
                    for line in source["lines"]:
                        number = line["line_number"]
                        lines[number] = lines.get(number, False) or line["count"] > 0


def _missed(lines: dict[int, bool]) -> str:
    runs = (list(run) for hit, run in itertools.groupby(sorted(lines), lines.get) if not hit)
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _row(name: str, hits: list[bool], missed: str = "") -> str:
    return f"{name:20}{sum(hits):5} of {len(hits):4}{sum(hits) / len(hits):8.1%}  {missed}".rstrip()


def main(settings: Settings) -> int:
    lines = Lines()
    with mock.patch.object(boot, "run", lines.run):
        failed = test.main(settings)
    hits = [hit for reached in lines.reached.values() for hit in reached.values()]
    if not hits:
        raise LabError("no boot gave any gcov data")
    print(f"\nLines reached in {CORE}, and those missed:")
    for name, reached in sorted(lines.reached.items()):
        print(_row(name, list(reached.values()), _missed(reached)))
    print(_row("total", hits))
    if 100 * sum(hits) < TARGET_PERCENT * len(hits):
        raise LabError(f"the tests reach less than {TARGET_PERCENT}% of the core's lines")
    return failed
