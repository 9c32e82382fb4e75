# SPDX-License-Identifier: GPL-2.0
"""PAPI's own tests, built from Debian's examples and run on Debian's library."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from lab.base import debian, tap
from lab.base.cache import JOBS, Stage, cached
from lab.images import guest
from lab.images.kernel import CROSS_COMPILE
from lab.suites.outside import compare

#: By folder. outside.rst says why the others are left out.
PROGRAMS = {
    "validation_tests": ("cycles_validation", "papi_tot_ins"),
    "ctests": ("all_events", "attach_cpu_validate", "attach_validate", "first", "max_multiplex",
               "overflow", "overflow_single_event", "remove_events", "zero", "zero_attach",
               "zero_fork", "zero_pthreads"),
}


def _built() -> Path:
    """A root folder with the programs in /outside."""
    papi = debian.unpacked(["papi-examples", "libpapi-dev", "libpapi7.1t64"], "arm64") / "usr"

    def fill(stage: Stage, root: Path) -> None:
        examples = shutil.copytree(papi / "share/doc/papi-examples/examples", root / "examples")
        # The library's own needs are met only in the guest, whose C library may be newer.
        make = ["make", f"-j{JOBS}", f"CC={CROSS_COMPILE['arm64']}gcc -I{papi}/include",
                f"AR={CROSS_COMPILE['arm64']}ar", f"PAPIINCDIR={papi}/include",
                f"PAPILIB={next(papi.glob('lib/*/libpapi.so'))}", "ENABLE_FORTRAN=no",
                "LDFLAGS=-Wl,--allow-shlib-undefined"]
        stage.run(*make, cwd=examples / "testlib")
        (root / "outside").mkdir()
        for folder, names in PROGRAMS.items():
            stage.run(*make, *names, cwd=examples / folder)
            for name in names:
                shutil.copy(examples / folder / name, root / "outside")
        shutil.rmtree(examples)

    return cached("outside", [str(papi), repr(PROGRAMS)], "building PAPI's tests", fill)


def _by_last_word(ran: compare.Ran) -> Iterator[tap.Result]:
    """A program that skips exits with 0 too."""
    skipped = "SKIPPED" in ran.output
    yield ran.result(ran.status == 0 and "PASSED" in ran.output and "FAILED" not in ran.output,
                     skipped)


def programs(version: str) -> Iterator[tap.Result]:
    commands = {name: f"/outside/{name}" for names in PROGRAMS.values() for name in names}
    # papi_avail brings the libraries. libpfm knows this board's CPU, and not QEMU's "max".
    wanted = compare.guest("virt-nvhe", version, commands, _built(),
                           guest.debian_programs("arm64", ["papi-tools"], ["usr/bin/papi_avail"]))
    return compare.with_mainline("papi", wanted, _by_last_word, at_least=12)
