# SPDX-License-Identifier: GPL-2.0
""""make test" and "make test-all": run the cases in suites/ and add up their results."""

import importlib
import pkgutil
import re
import sys
import textwrap
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed

from lab import suites
from lab.base import needs, sources
from lab.base.cache import JOBS, LabError, progress, say
from lab.base.tap import Result, Verdict, check
from lab.machine import harsh
from lab.machine.boards import BOARDS
from lab.settings import Settings
from lab.suites import kernels
from lab.targets.resume import Record

#: One of each architecture.
USUALLY_HARSH = ("sabrelite", "virt-vhe")


def cases(version: str) -> list[suites.Case]:
    if (linux := sources.users_linux()) and (withheld := needs.withheld(linux)):
        progress(f"without {' and '.join(withheld)}, only the system PMUs' conformance is tested")
        return kernels.system_scope_cases(version)
    return [case._replace(name=f"{version}/{module.name}/{case.name}")
            for module in pkgutil.iter_modules(suites.__path__)
            for case in importlib.import_module(f"lab.suites.{module.name}").cases(version)]


def _totals(results: list[Result]) -> str:
    count = Counter(result.verdict for result in results)
    return ", ".join(f"{count[verdict]} {verdict.name.lower()}" for verdict in Verdict)


def _judged(case: suites.Case, result: Result) -> Result:
    if result.verdict is not Verdict.SKIPPED or (case.skips and re.search(case.skips, result.name)):
        return result
    return check(result.name, False, f"the case does not expect this skip: {result.detail}")


def _run_case(case: suites.Case) -> tuple[str, list[Result]]:
    started = time.monotonic()
    try:
        results = ([_judged(case, result) for result in case.run()] or
                   [check("case", False, "it gave no result")])
    except LabError as error:
        results = [check("set-up", False, str(error))]
    counts = Counter(result.verdict for result in results)
    return (f"{'FAIL' if counts[Verdict.FAILED] else 'ok':4} {case.name} "
            f"({counts[Verdict.PASSED]} of {len(results)}, {time.monotonic() - started:.0f} s)",
            results)


def selected(wanted: list[suites.Case], settings: Settings) -> list[suites.Case]:
    try:
        wanted = [case for case in wanted if re.search(settings.text("ONLY"), case.name)]
    except re.error as error:
        raise LabError(f"ONLY is not a regular expression: {error}") from error
    if not wanted:
        raise LabError(f"ONLY={settings.text('ONLY')} matches nothing")
    return wanted


def run_cases(wanted: list[suites.Case], settings: Settings, record: Record | None = None) -> int:
    """Run the cases that ONLY selects, print what did not pass, and end with the totals."""
    wanted = selected(wanted, settings)
    seed = harsh.chosen.seed
    earlier = [record.carried_over(seed, case.name) if record else [] for case in wanted]
    left = [case for case, results in zip(wanted, earlier) if not results]
    everything = [result for results in earlier for result in results]
    carried = (f"{len(wanted) - len(left)} of {len(wanted)} cases carried over from earlier runs, "
               f"with {len(everything)} results" if everything else "")
    if record and carried:
        progress(f"{carried}; to run them again, delete {record.folder}")
    pool = ThreadPoolExecutor(JOBS)
    try:
        running = {pool.submit(_run_case, case): case for case in left}
        for finished in as_completed(running):
            line, results = finished.result()
            everything += results
            if record:
                record.add(seed, running[finished].name, results)
            say(line, sys.stdout)
            for name, verdict, detail in results:
                if verdict is Verdict.FAILED:
                    say(f"     failed: {name}\n" + textwrap.indent(detail, " " * 7), sys.stdout)
                elif verdict is Verdict.SKIPPED:
                    say(f"     skipped: {name} {detail}", sys.stdout)
    finally:
        pool.shutdown(cancel_futures=True)
    if carried:
        print(carried)
    print(_totals(everything))
    return any(result.verdict is Verdict.FAILED for result in everything)


def main(settings: Settings) -> int:
    """Slow cases run only if ONLY names them."""
    settings.choose_harshness(USUALLY_HARSH)
    versions = sources.versions()
    return run_cases([case for case in cases(settings.choice("KERNEL", versions, versions[0]))
                      if settings.text("ONLY") or not case.slow], settings)


def everything(settings: Settings) -> int:
    settings.choose_harshness(BOARDS)
    return run_cases([case for version in sources.versions() for case in cases(version)], settings,
                     Record("test-all", sorted(harsh.chosen.boards)))
