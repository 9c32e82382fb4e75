# SPDX-License-Identifier: GPL-2.0
"""The C programs in the kernel's source that test KVM's PMU, libperf and perf's core."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from lab.base import debian, tap
from lab.base.cache import JOBS, Arg, Stage, cached
from lab.images.kernel import CROSS_COMPILE
from lab.suites.outside import compare

CROSS = CROSS_COMPILE["arm64"]
KSFT_SKIP = 4
#: The other two files of tests open no event.
LIBPERF_FILES = ("evlist", "evsel")
#: As for the library, or the two disagree on the size of perf_event_attr.
LIBPERF_INCLUDES = ("lib/perf/include", "lib", "include", "arch/arm64/include",
                    "arch/arm64/include/uapi", "include/uapi")
#: libperf's own main() gives one verdict for each file, and stops at the first that fails.
LIBPERF_MAIN = """\
#include "{source}"
int tests_failed, tests_verbose = 1;
int main(void)
{{
    libperf_init(libperf_print);
    return {call} || tests_failed;
}}
"""


def _make(stage: Stage, folder: str, *arguments: Arg) -> None:
    stage.run("make", f"-j{JOBS}", "-C", compare.linux() / folder, "ARCH=arm64",
              f"CROSS_COMPILE={CROSS}", *arguments)


def _selftests(folder: str, *programs: str) -> Path:
    """A root folder with these programs of a folder of selftests in /outside."""
    # The cross compiler's own kernel headers may be older than the tests.
    headers = debian.unpacked(["linux-libc-dev"], "arm64") / "usr/include"

    def fill(stage: Stage, root: Path) -> None:
        objects = root / "objects"
        (objects / "tools").mkdir(parents=True)
        # Without these three, KVM's makefile would write to the source.
        elsewhere = [f"OUTPUT={objects}", f"abs_objdir={objects}", f"TMPOUT={objects}/tmp"]
        _make(stage, f"tools/testing/selftests/{folder}", *elsewhere, "USERLDFLAGS=-static",
              f"KHDR_INCLUDES=-isystem {headers} -isystem {headers / CROSS.rstrip('-')}",
              *(objects / program for program in programs))
        (root / "outside").mkdir()
        for program in programs:
            shutil.copy(objects / program, root / "outside")
        shutil.rmtree(objects)

    return cached("outside", [str(compare.linux()), folder, *programs],
                  f"building the kernel's selftests of {folder}", fill)


def _libperf_tests() -> Path:
    """A root folder with a program in /outside for each of libperf's tests."""
    tools = compare.linux() / "tools"

    def fill(stage: Stage, root: Path) -> None:
        objects = root / "objects"
        objects.mkdir()
        libraries = [objects / "libperf.a", objects / "libapi.a"]
        for library in libraries:
            _make(stage, "tools/lib/perf", f"O={objects}", library)
        (root / "outside").mkdir()
        for file in LIBPERF_FILES:
            source = tools / f"lib/perf/tests/test-{file}.c"
            for call in re.findall(r"^\t(test_\w+\(\w*\));", source.read_text(), re.MULTILINE):
                name = "-".join([file, *re.findall(r"\w+", call)])
                stage.run(CROSS + "gcc", "-static", "-o", root / "outside" / name,
                          *(f"-I{tools / path}" for path in LIBPERF_INCLUDES),
                          "-xc", "-", "-xnone", *libraries,
                          stdin=LIBPERF_MAIN.format(source=source, call=call))
        shutil.rmtree(objects)

    return cached("outside", [str(tools), LIBPERF_MAIN, *LIBPERF_FILES, *LIBPERF_INCLUDES],
                  "building libperf's tests", fill)


def _each_program(root: Path) -> dict[str, str]:
    return {path.name: f"/outside/{path.name}" for path in sorted(root.glob("outside/*"))}


def _by_status(ran: compare.Ran) -> Iterator[tap.Result]:
    yield ran.result(ran.status == 0, skipped=ran.status == KSFT_SKIP)


def _by_tap(ran: compare.Ran) -> Iterator[tap.Result]:
    for result in tap.parse(ran.output):
        yield result._replace(name=f"{ran.name}: {result.name}")


def kvm(version: str) -> Iterator[tap.Result]:
    root = _selftests("kvm", "aarch64/vpmu_counter_access")
    wanted = compare.guest("virt-vhe", version, _each_program(root), root)
    return compare.with_mainline("kvm", wanted, _by_status, at_least=1)


def libperf(version: str) -> Iterator[tap.Result]:
    root = _libperf_tests()
    wanted = compare.guest("virt-vhe", version, _each_program(root), root,
                           set_up="sysctl -w kernel.perf_user_access=1")
    return compare.with_mainline("libperf", wanted, _by_status, at_least=7)


def perf_events(version: str) -> Iterator[tap.Result]:
    # sigtrap_threads uses only a watchpoint, and hangs on arm64 with mainline's drivers too.
    root = _selftests("perf_events", "mmap", "remove_on_exec", "watermark_signal")
    wanted = compare.guest("virt-vhe", version, _each_program(root), root)
    return compare.with_mainline("perf-events", wanted, _by_tap, at_least=8)
