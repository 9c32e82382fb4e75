# SPDX-License-Identifier: GPL-2.0
"""A vendor's own folder, outside the checkout, through "make run" as the guide has it."""

import contextlib
import functools
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lab.base import host
from lab.base.cache import LAB, files_in
from lab.base.tap import Result, check
from lab.suites import Case
from lab.suites.kit.example import SAMPLE

#: memwalk fills its buffer, which reads it, and then makes its four passes.
WALKED_MB = 5 * 8 * 2**20 / 1e6
BACKEND = "armpmu_example.c"


@contextlib.contextmanager
def _copy_of(original: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(original, Path(scratch, "my pmu"))


def _edit(file: Path, old: str, new: str) -> None:
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def _run(version: str, folder: Path, *variables: str) -> subprocess.CompletedProcess[str]:
    return host.run("make", "--silent", "run", f"KERNEL={version}", "BOARD=virt-el1",
                    f"MODULES={folder}", f"MODELS={folder}", f"DTS={next(folder.glob('*.dtsi'))}",
                    *variables)


def _stat(event: str) -> str:
    return f"perf stat -x, -e {event} memwalk 8M 4"


def _shows_the_walk(name: str, done: subprocess.CompletedProcess[str]) -> Result:
    shown = re.search(r"^([\d.]+),MB,", done.stdout, re.MULTILINE)
    return check(name, not done.returncode and shown is not None and
                 abs(float(shown[1]) / WALKED_MB - 1) < 0.1, done.stdout)


def copy_of_the_sample(version: str) -> Iterator[Result]:
    with _copy_of(SAMPLE) as folder:
        # The sample's own module and model have no such event.
        _edit(folder / "model/example.c", "{ 4, BUS_READ,", "{ 0x24, BUS_READ,")
        _edit(folder / BACKEND, '"read_beats", 0x4', '"mine", 0x20 + 4')
        _edit(folder / BACKEND, '"read_beats"', '"mine"')
        before = {path: path.read_bytes() for path in files_in(folder)}
        yield _shows_the_walk("one command builds the model and the backend, and counts",
                              _run(version, folder, f"CMD={_stat('example_bus/mine/')}"))
        yield check("the folder is only read",
                    before == {path: path.read_bytes() for path in files_in(folder)})

        _edit(folder / BACKEND, '"mine"', '"edited"')
        done = _run(version, folder, f"CMD={_stat('example_bus/edited/')}")
        yield _shows_the_walk("an edit to the backend takes effect", done)
        yield check("it rebuilds neither QEMU nor the kernel",
                    not re.search("building (the models|QEMU|Linux)", done.stdout), done.stdout)


def mistakes(version: str) -> Iterator[Result]:
    """The message must name the vendor's own file."""
    for name, file, old, new, words in [
            ("an error in the backend", BACKEND, ".max_rate", ".top_rate", "{}:"),
            ("an error in the model", "model/example.c", ".feeds =", ".feed =", "{}:"),
            ("an unknown label in the node", "example-bus-pmu.dtsi", "&soc", "&bus", "{}:"),
            ("a Kbuild that builds nothing", "Kbuild", "obj-m", "obj-$(CONFIG_MINE)", "obj-m +="),
            ("an unknown device", "model/devices", "armpmu-example", "mine", "'mine' is not")]:
        with _copy_of(SAMPLE) as folder:
            _edit(folder / file, old, new)
            done = _run(version, folder, "CMD=true")
            yield check(f"{name} is named", bool(done.returncode) and "Traceback" not in done.stdout
                        and words.format(folder / file) in done.stdout, done.stdout)
    with _copy_of(SAMPLE) as folder:
        # The path makes the text new, so that the module is compiled and not found in the cache.
        _edit(folder / BACKEND, "MODULE_LICENSE",
              f"static int unused; /* {folder} */\nMODULE_LICENSE")
        done = _run(version, folder, "CMD=true")
        yield check("a warning in the backend is passed on", not done.returncode and bool(
            re.search(rf"{re.escape(str(folder / BACKEND))}:.* warning: ", done.stdout)),
            done.stdout)


def system_registers(version: str) -> Iterator[Result]:
    """One flat folder, an overlay for a node, and a block whose only CPU comes up late."""
    files = "/sys/bus/event_source/devices/cluster"
    with _copy_of(LAB / "workloads/cluster") as folder:
        done = _run(version, folder, "APPEND=maxcpus=1", "TIMEOUT=120", f"""CMD=
            [ -e {files} ] || echo it waits
            echo 1 >/sys/devices/system/cpu/cpu1/online
            until [ -e {files}/caps ]; do sleep 1; done
            echo it has $(cat {files}/caps/counter_width) bits
            {_stat("cluster/read-bytes/")}""")
    yield check("it is identified when its CPU comes up",
                "it waits\nit has 40 bits" in done.stdout, done.stdout)
    yield _shows_the_walk("it counts", done)


def cases(version: str) -> Iterator[Case]:
    for test in (copy_of_the_sample, system_registers, mistakes):
        yield Case(test.__name__.replace("_", "-"), functools.partial(test, version),
                   slow=test is mistakes)
