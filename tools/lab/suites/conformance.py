# SPDX-License-Identifier: GPL-2.0
"""Every backend passes the conformance suite, and the suite fails the ones that it should."""

import functools
import re
from collections.abc import Iterator
from dataclasses import replace

from lab.base import tap
from lab.base.cache import LabError
from lab.machine import boot
from lab.machine.boot import Boot
from lab.suites import Case, results_of, selftests

#: The PMUs that each board must have, and the checks that cannot run on it: a 32-bit kernel
#: keeps CPU 0 online, and virt-biglittle has only one PMU for each CPU.
BOARDS = {
    "virt-a15": (["armv7_cortex_a15", "l2x0", "CCI_400_r1"], "migration"),
    "vexpress-a9": (["armv7_cortex_a9", "l2x0"], "migration"),
    "virt-vhe": (["armv8_pmuv3", "CCI_550", "arm_cspmu_0", "arm_cspmu_1", "imx8_ddr0",
                  "smmuv3_pmcg_c300"], ""),
    "virt-nvhe": (["armv8_cortex_a57", "CCI_500"], ""),
    "virt-biglittle": (["armv8_cortex_a53", "armv8_cortex_a57"], "mixed-group"),
}

#: Each PMU of test_modules/armpmu_flawed.c, the check that must catch it, and in what words.
FLAWS = {
    "stuck": ("counts", "no event counts"),
    "dead_counter": ("every-counter", "member 3 counted 0"),
    "wrong_stride": ("selection", "share a register"),
    "no_select": ("selection", "is the selector written"),
    "too_wide": ("counts", "narrower than declared"),
    "low_rate": ("wraps", "max_rate too low"),
    "saturating": ("log", "events were lost"),
    "start_clears": ("neighbours", "starting one event made another jump"),
    "refused_event": ("events", "slow .* is listed, but opening it fails"),
    "bad_scale": ("events", "not a positive number"),
    "lost_counter": ("group-limit", "only 3 times"),
    "hidden_bit": ("stray-bits", "0x100 of config"),
    "no_owner": ("unload", "does not hold armpmu_flawed"),
}

BAD_USAGE = {
    "no_such_pmu": "there is no PMU",
    "--only speed sound": "there is no check",
    "--counters 257 sound": "not a number from 0 to 256",
    "--busy colour=3 sound": "does not fit",
    "--only sampling sound": "none of the chosen checks",
}


def _board_results(version: str, board: str) -> Iterator[tap.Result]:
    """With no name given, the suite must find the PMUs itself."""
    pmus, impossible = BOARDS[board]
    results = list(results_of(Boot(
        board, selftests("conformance_test" + (f" --skip {impossible}" if impossible else "")),
        version=version, timeout=900)))
    yield from results
    missing = set(pmus) - {result.name.split()[0] for result in results}
    yield tap.check("the suite finds every PMU", not missing, f"it missed {missing}")


def _complains(output: str, pmu: str, check: str, words: str) -> bool:
    return any(name.startswith(f"{pmu} {check}:") and verdict is tap.Verdict.FAILED and
               re.search(f"wrong: .*{words}", detail)
               for name, verdict, detail in tap.parse(output))


def _run_each(wanted: Boot, arguments: list[str]) -> Iterator[tuple[str, int]]:
    """What the suite prints for each of these command lines, and its exit status."""
    outcome = boot.run(replace(wanted, command="\n".join([wanted.command, *(
        f'/selftests/conformance_test {line}; echo "=== $?"' for line in arguments)])))
    if outcome.failure:
        raise LabError(f"{outcome.failure}; the kernel's log is {outcome.log}")
    parts = re.split(r"^=== (\d+)\n", outcome.output, flags=re.MULTILINE)
    return zip(parts[::2], map(int, parts[1::2]))


def _flaw_results(version: str) -> Iterator[tap.Result]:
    runs = _run_each(Boot("virt-el1", "modprobe armpmu_flawed", version=version), [
        *(f"--only {check} {pmu}" for pmu, (check, _) in FLAWS.items()), *BAD_USAGE,
        "--unknown event=9 sound"])
    for (pmu, (check, words)), (output, status) in zip(FLAWS.items(), runs):
        yield tap.check(f"{check} catches {pmu}",
                        status == 1 and _complains(output, pmu, check, words), output)
    for (line, words), (output, status) in zip(BAD_USAGE.items(), runs):
        yield tap.check(f"it refuses {line}", status == 2 and words in output, output)
    yield from tap.parse(next(runs)[0])


def _mainline_results(version: str) -> Iterator[tap.Result]:
    (output, status), = _run_each(Boot("virt-a15", drivers="mainline", version=version),
                                  ["--counters 2 --only counts,group-limit l2c_310"])
    yield tap.check("l2c_310 counts", "\nok 1 l2c_310 counts:" in output, output)
    yield tap.check("l2c_310 is caught with three events on two counters", status == 1 and
                    _complains(output, "l2c_310", "group-limit", "3 grouped events on 2 counters"),
                    output)


def cases(version: str) -> Iterator[Case]:
    for board in BOARDS:
        yield Case(board, functools.partial(_board_results, version, board))
    yield Case("flaws", functools.partial(_flaw_results, version))
    yield Case("mainline", functools.partial(_mainline_results, version))
