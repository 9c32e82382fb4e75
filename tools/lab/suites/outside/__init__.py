# SPDX-License-Identifier: GPL-2.0
"""Other people's tests and clients: armpmu must pass whatever mainline's drivers pass."""

import functools
from collections.abc import Iterator

from lab.suites import Case
from lab.suites.outside import bpftrace, kernel_tests, papi, perf_shell


def cases(version: str) -> Iterator[Case]:
    for name, run in [("kvm", kernel_tests.kvm), ("libperf", kernel_tests.libperf),
                      ("perf-events", kernel_tests.perf_events), ("perf-shell", perf_shell.scripts),
                      ("all-metrics", perf_shell.metrics), ("papi", papi.programs),
                      ("bpftrace", bpftrace.probes)]:
        yield Case(name, functools.partial(run, version), slow=True)
    for board in perf_shell.EVENTS_AT_LEAST:
        yield Case(f"all-pmu-{board}", functools.partial(perf_shell.all_pmu, board, version),
                   slow=True)
