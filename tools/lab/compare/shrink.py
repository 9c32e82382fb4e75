# SPDX-License-Identifier: GPL-2.0
"""Cut a failing scenario down. A boot costs more than many scenarios, so each tries many cuts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lab.compare.judge import Failure, Verdict
from lab.compare.play import Job
from lab.compare.scenario import CALLS, FLAGS, Scenario

MAX_ROUNDS = 6


class Finding(NamedTuple):
    job: Job
    failure: Failure


#: Steps, and words of steps, to leave out. A whole step has no word.
Cut = frozenset[tuple[int, str]]


def _without(scenario: Scenario, cut: Cut) -> Scenario:
    return tuple(step._replace(words=tuple(word for word in step.words if (index, word) not in cut))
                 for index, step in enumerate(scenario) if (index, "") not in cut)


def _cuts(finding: Finding) -> Iterator[Cut]:
    """Each other event with its calls, each other step, and each option."""
    scenario, event = finding.job.scenario, finding.failure.event
    for index, step in enumerate(scenario):
        if step.verb != "open":
            yield frozenset({(index, "")})
        elif step.number() != event:
            yield frozenset(
                (other, "" if call.number() == step.number() else f"group={step.number()}")
                for other, call in enumerate(scenario) if call.verb in CALLS)
        for word in step.words:
            if word in FLAGS or word.startswith("period="):
                yield frozenset({(index, word)})


def _unions(cuts: list[Cut]) -> Iterator[Cut]:
    """Cuts that are harmless alone may not be so together, so try ever more from either end."""
    for order in (cuts, cuts[::-1]):
        for count in range(1, len(order) + 1):
            yield frozenset().union(*order[:count])


def _size(finding: Finding) -> tuple[int, int]:
    scenario = finding.job.scenario
    return len(scenario), sum(len(step.words) for step in scenario)


def _trimmed(finding: Finding) -> Finding:
    """Nothing after a read can change it."""
    job, failure = finding
    if failure.step is None:
        return finding
    return Finding(job._replace(scenario=job.scenario[:failure.step + 1]), failure)


def shrink(findings: Sequence[Finding],
           attempt: Callable[[list[Job]], list[Verdict]]) -> list[Finding]:
    """The findings are for one board. Each keeps its rule and its event."""
    best = [_trimmed(finding) for finding in findings]

    def still_failing(cuts: dict[int, list[Cut]]) -> dict[int, dict[Cut, Finding]]:
        trials = [(n, cut, best[n].job._replace(scenario=_without(best[n].job.scenario, cut)))
                  for n in cuts for cut in dict.fromkeys(cuts[n])]
        found: dict[int, dict[Cut, Finding]] = {}
        for (n, cut, job), verdict in zip(trials, attempt([job for _, _, job in trials])):
            for failure in verdict.failures:
                if (failure.rule, failure.event) == (best[n].failure.rule, best[n].failure.event):
                    found.setdefault(n, {}).setdefault(cut, _trimmed(Finding(job, failure)))
        return found

    unsettled = list(range(len(best)))
    for _ in range(MAX_ROUNDS):
        alone = still_failing({n: list(_cuts(best[n])) for n in unsettled})
        together = still_failing({n: list(_unions(list(found))) for n, found in alone.items()
                                  if len(found) > 1})
        for n, found in alone.items():
            best[n] = min((found | together.get(n, {})).values(), key=_size)
        unsettled = list(alone)
    return best
