# SPDX-License-Identifier: GPL-2.0
"""What a vendor is promised: small backends, mainline's names, and a guide that works."""

from collections.abc import Iterator

from lab.suites import Case
from lab.suites.kit import example, likeness, size, vendor


def cases(version: str) -> Iterator[Case]:
    yield Case("size", size.within_limits)
    yield from example.cases(version)
    yield from vendor.cases(version)
    yield from likeness.cases(version)
