# SPDX-License-Identifier: GPL-2.0
"""bpftrace's hardware probes, which run a BPF program from the PMU's overflow interrupt."""

import re
from collections.abc import Iterator

from lab.base import tap
from lab.images import guest
from lab.suites import profiles
from lab.suites.outside import compare

EVENTS = ("cpu-cycles", "instructions")
PERIOD = profiles.INSTRUCTIONS // profiles.SAMPLES
#: The probes count whatever runs on a CPU, so the workload starts in the middle of a period.
TOLERANCE = 0.05


def _by_hits(ran: compare.Ran) -> Iterator[tap.Result]:
    for event in EVENTS:
        hits = re.search(rf"^@hits\[{event}, profiled.*\]: (\d+)", ran.output, re.MULTILINE)
        yield ran._replace(name=f"hardware:{event}").result(
            ran.status == 0 and hits is not None and
            abs(int(hits[1]) / profiles.SAMPLES - 1) <= TOLERANCE)


def probes(version: str) -> Iterator[tap.Result]:
    program = " ".join(f'hardware:{event}:{PERIOD} {{ @hits["{event}", comm] = count(); }}'
                       for event in EVENTS)
    wanted = compare.guest(
        "virt-vhe", version,
        {"bpftrace": f"bpftrace -e '{program}' -c '/bin/profiled-arm64-fp calls'"},
        guest.debian_programs("arm64", ["bpftrace"], ["usr/bin/bpftrace"]), profiles.workloads())
    return compare.with_mainline("bpftrace", wanted, _by_hits, at_least=len(EVENTS))
