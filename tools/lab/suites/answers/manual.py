from collections.abc import Iterator
from lab.suites import Case
def cases(version: str) -> Iterator[Case]:
    yield from ()
