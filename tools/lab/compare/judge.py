# SPDX-License-Identifier: GPL-2.0
"""Hold our counts against the truth and against mainline's."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lab.compare import excuses, truth
from lab.compare.play import Job, Trace
from lab.compare.scenario import BYSTANDER, RIVAL, Step
from lab.compare.truth import Count

ABOVE = "a count is above the truth, or falls"
WORSE = "a count is wrong where mainline's is right"
SILENT = "a count is wrong and not marked"
NOISY = "a CPU that has no part is interrupted more than under mainline"
TROUBLE = "the kernel is in trouble"

#: These take what a system PMU's counters hold, under any driver.
WIPES = ("reset", "zero", "power")
#: Every CPU has a part in these.
EVERYWHERE = ("freeze", "suspend", "offline", "reload", *RIVAL)
#: The kernel's own housekeeping does not fall alike in two boots. So the bystander may take
#: this many more interrupts of a kind than under mainline, and this share.
NOISE, NOISE_SHARE = 12, 0.5


class Failure(NamedTuple):
    rule: str
    detail: str
    #: The event and the step that reads it, if it is about a count.
    event: int | None = None
    step: int | None = None


class Verdict(NamedTuple):
    failures: list[Failure]
    #: How many counts were right, marked, excused and wrong.
    tally: Counter[str]


def _shown(count: Count) -> str:
    if count.value is None:
        return "nothing"
    return (f"{count.value:,} for {count.low:,} to {count.high:,}" +
            ", with losses" * count.lost + ", taking turns" * count.took_turns)


def _by_chance(job: Job, count: Count) -> bool:
    """Whether a count of mainline's that is in the truth's range says nothing for its driver."""
    def wipes(index: int, step: Step) -> bool:
        if count.opener.kind in job.target.sources:
            # A stall is at the same access under both drivers, and so at another moment.
            return step.verb == "stall" or (index in count.live and step.verb in WIPES)
        return (step.verb in RIVAL and index in count.live and
                count.opener.subject in ("", step.task))

    return (not count.low or count.took_turns or
            any(wipes(index, step) for index, step in enumerate(job.scenario[:count.step])
                if index > count.since or step.verb == "stall"))


def _may_take_turns(job: Job, ours: Trace, theirs: Trace, count: Count) -> bool:
    """Whether events take turns under mainline too, or only one driver refused another event."""
    unlike = [step for step, mine, other in
              zip(job.scenario[:count.step], ours.records, theirs.records)
              if step.verb == "open" and bool(mine.error) != bool(other.error)]
    if count.opener in unlike:
        return False
    sources = job.target.sources
    return bool(unlike) or any(
        other.took_turns and (other.opener.kind in sources) == (count.opener.kind in sources)
        for other in truth.counts(job, theirs))


def _broken_rule(job: Job, ours: Trace, theirs: Trace, count: Count, other: Count | None) -> str:
    if count.right:
        return ""
    if count.value is not None and not 0 <= count.value <= count.high:
        return ABOVE
    if other and other.right and not _by_chance(job, other):
        took_turns = count.took_turns or count.value is None
        if not (took_turns and _may_take_turns(job, ours, theirs, count)):
            return WORSE
    return "" if count.marked else SILENT


def _noise(job: Job, ours: Trace, theirs: Trace) -> Iterator[Failure]:
    if BYSTANDER in (ours.owner, theirs.owner) or any(step.verb in EVERYWHERE
                                                      for step in job.scenario):
        return
    for kind, usual in theirs.interrupts.items():
        if ours.interrupts[kind] > usual * (1 + NOISE_SHARE) + NOISE:
            yield Failure(NOISY, f"CPU {BYSTANDER} takes {ours.interrupts[kind]} {kind}, and "
                          f"{usual} under mainline")


def judge(job: Job, ours: Trace, theirs: Trace) -> Verdict:
    verdict = Verdict([Failure(TROUBLE, ours.trouble)] if ours.trouble else [], Counter())
    if not ours.records:
        return verdict
    mainline = {(count.step, count.unit): count for count in truth.counts(job, theirs)}
    for count in truth.counts(job, ours):
        other = mainline.get((count.step, count.unit))
        rule = _broken_rule(job, ours, theirs, count, other)
        if not rule:
            verdict.tally["right" if count.right else "marked"] += 1
        elif excuses.excused(job, ours, count):
            verdict.tally["excused"] += 1
        else:
            verdict.tally["wrong"] += 1
            event = count.opener.number()
            verdict.failures.append(Failure(
                rule, f"step {count.step + 1} reads event {event}'s {count.unit} as "
                f"{_shown(count)}; mainline reads {_shown(other) if other else 'nothing'}",
                event, count.step))
    verdict.failures.extend(_noise(job, ours, theirs))
    return verdict
