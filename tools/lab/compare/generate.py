# SPDX-License-Identifier: GPL-2.0
"""Make scenarios from a seed.

A scenario that had every disturbance would mark every count, and so prove nothing. Each draws
a few disturbances, and a few ways to open events, and uses only those.
"""

import random
from collections.abc import Callable, Iterator

from lab.compare.scenario import CPU_KINDS, CPUS, MAX_EVENTS, SOFTWARE, TASKS, Scenario, Step
from lab.compare.targets import Target

#: In microseconds: within a tick, a few ticks, a poll or two, and a wrap or two.
SLEEPS = (50, 1_000, 5_000, 30_000, 30_000, 200_000, 1_200_000, 5_000_000)
#: Each rotation costs the host time, so a PMU with too many events sleeps no longer than this.
CROWDED_SLEEP = 200_000
LOOPS = (100_000, 1_000_000, 1_000_000, 10_000_000)
PERIODS = (100_000, 1_000_000)
#: As shares of the top rate.
RATES = (0.001, 0.1, 0.5, 1, 1)
RATES_BEYOND = (1, 1.5, 3, 6)
CPU_COUNTERS = 6


class _Writer:
    """One scenario in the making."""

    def __init__(self, target: Target, dice: random.Random) -> None:
        self.target, self.dice = target, dice
        self.steps: list[Step] = []
        #: The step that opened each event that is still open.
        self.events: dict[int, Step] = {}
        self.opened = 0
        self.offline: int | None = None
        self.unpowered = self.rival_loaded = self.deep_idle = False

        self.tasks = dice.choice(["a", "ab", "ab", "au", "abu"])
        self.crowded = dice.random() < 0.2
        self.rates = RATES_BEYOND if dice.random() < 0.2 else RATES
        #: How often each choice is made in this scenario.
        self.odds = {name: dice.choice(odds) for name, odds in {
            "pinned": (0, 0.5), "user": (0, 0.5, 1, 1), "host": (0, 0, 0.5),
            "inherit": (0, 0, 0.7), "rdpmc": (0, 0, 0.7), "long": (0, 0, 0.5),
            "period": (0, 0, 0.4), "group": (0, 0.5, 0.5), "cpu": (0, 0, 0.5, 1),
            "flow": (0, 0.5, 1, 1)}.items()}
        possible = self._possible_disturbances()
        self.disturbances = dice.sample(possible, min(dice.choice((0, 1, 1, 1, 2)), len(possible)))

    def _possible_disturbances(self) -> list[Callable[[], None]]:
        target, block = self.target, self.target.block
        return [disturbance for disturbance, possible in [
            (self.idle, target.can_sleep), (self.freeze, target.can_sleep),
            (self.suspend, target.can_sleep), (self.hotplug, target.can_hotplug),
            # The CPU PMU's one rival has as many ways to strike as a system PMU has upsets.
            *[(self.rival, not block and not target.is_apple)] * 3,
            (self.reset, block), (self.zero, block), (self.power, block and block.on_a_bus),
            (self.stall, block),
        ] if possible]

    def add(self, task: str, verb: str, *words: object) -> None:
        self.steps.append(Step(task, verb, tuple(map(str, words))))

    def sometimes(self, name: str) -> bool:
        return self.dice.random() < self.odds[name]

    def anyone(self) -> str:
        return self.dice.choice(self.tasks)

    def root(self) -> str:
        """It may be a task that does nothing else, so that the others sleep through the step."""
        return self.dice.choice(TASKS[:2])

    def disturb(self) -> None:
        if self.disturbances:
            self.dice.choice(self.disturbances)()

    def idle(self) -> None:
        self.deep_idle = not self.deep_idle
        self.add(self.root(), "idle", int(self.deep_idle))
        self.sleep()

    def freeze(self) -> None:
        if not self.deep_idle and self.dice.random() < 0.8:
            self.idle()
        self.add(self.root(), "freeze", self.dice.choice((2, 2, 6)))

    def suspend(self) -> None:
        self.add(self.root(), "suspend")

    def hotplug(self) -> None:
        if self.offline is None:
            self.offline = self.dice.choice(CPUS)
            self.add(self.root(), "offline", self.offline)
        else:
            self.add(self.root(), "online", self.offline)
            self.offline = None

    def pass_ticks(self, task: str) -> None:
        """Within a tick of the driver's own write, the rival's would prove nothing."""
        time = 2 * self.target.tick
        if self.dice.random() < 0.8:
            self.add(task, *self.dice.choice((("sleep", time // 1000), ("sleep", time // 1000),
                                              ("run", time >> self.target.shift))))

    def rival(self) -> None:
        task = self.root()
        self.pass_ticks(task)
        if not self.rival_loaded:
            self.add(task, "rival", self.dice.choice(("take", "start")))
        self.rival_loaded = not self.rival_loaded and self.dice.random() < 0.5
        if not self.rival_loaded:
            self.add(task, "leave")
        self.pass_ticks(task)

    def reset(self) -> None:
        self.add(self.root(), "reset")

    def zero(self) -> None:
        self.add(self.root(), "zero")

    def stall(self) -> None:
        self.add(self.root(), "stall", self.dice.randrange(1, 24))

    def power(self) -> None:
        self.add(self.root(), "power", int(self.unpowered))
        self.unpowered = not self.unpowered

    def sleep(self) -> None:
        self.add(self.anyone(), "sleep", self.dice.choice(
            [each for each in SLEEPS if each <= CROWDED_SLEEP or not self.crowded]))

    def traffic(self) -> None:
        name = self.dice.choice([name for name, source in self.target.sources.items()
                                 if source.top_rate])
        if self.sometimes("flow"):
            self.flow(name)
        else:
            self.add(self.root(), "burst", name, self.dice.randrange(1, 10**6))

    def flow(self, name: str) -> None:
        self.add(self.root(), "flow", name,
                 int(self.target.sources[name].top_rate * self.dice.choice(self.rates)))

    def work(self) -> None:
        """Something for the events to count."""
        if self.target.block:
            self.dice.choice((self.traffic, self.sleep, self.sleep))()
        elif self.dice.random() < 0.7:
            self.add(self.anyone(), "run", self.dice.choice(LOOPS))
        else:
            self.sleep()

    def bustle(self) -> None:
        """Many task switches or perf calls, or a move."""
        task = self.anyone()
        match self.dice.choice(("fork", "fork", "churn", "move")):
            case "fork":
                if self.dice.random() < 0.6:
                    self.open(task, subject=task)
                self.add(task, "fork", *self.dice.choice(((1, 1_000_000), (20, 50_000), (200, 0))))
            case "churn":
                # Without privileges these may well be refused, but only after the driver saw them.
                words = self.event("a", 0.5) if self.dice.random() < 0.3 else self.event(task, 0.5)
                self.add(task, "churn", self.dice.choice((3, 60)), *words)
            case "move":
                self.add(task, "move", self.dice.choice(CPUS))

    def cpu_event(self, task: str, place: str) -> list[str]:
        target = self.target
        kind = self.dice.choice((CPU_KINDS[0], *CPU_KINDS * 4, SOFTWARE))
        if task == "u" and not target.has_filters:
            kind = SOFTWARE
        words = [kind, place]
        if task == "u" or (target.has_filters and self.sometimes("user")):
            words.append("user")
        # Apple's driver in Linux 6.12 accepts nothing else.
        if target.is_apple or (target.has_filters and self.sometimes("host")):
            words.append("host")
        if target.has_pmuv3 and kind != SOFTWARE:
            if place == f"task={task}" and self.sometimes("rdpmc"):
                words.append("rdpmc")
            elif self.sometimes("long"):
                words.append("long")
        # A CPU's cycles would be sampled all through the longest sleep.
        if self.sometimes("period") and (kind == "instructions" or
                                         (kind == "cycles" and place.startswith("task"))):
            words.append(f"period={self.dice.choice(PERIODS) << target.shift * (kind == 'cycles')}")
        return words

    def system_event(self) -> list[str]:
        return [self.dice.choice([name for name, source in self.target.sources.items()
                                  if source.terms])]

    def has_room(self) -> bool:
        """Whether the system PMU gets another event. Counts that take turns prove little."""
        used = sum(step.kind in self.target.sources for step in self.events.values())
        return self.target.block is not None and (self.crowded or used < self.target.block.counters)

    def event(self, task: str, system_odds: float, subject: str = "") -> list[str]:
        """The words for an event that has no leader."""
        subject = task if task == "u" else subject
        if not subject and self.has_room() and self.dice.random() < system_odds:
            words = self.system_event()
        elif not subject and self.sometimes("cpu"):
            words = self.cpu_event(task, f"cpu={self.dice.choice(CPUS)}")
        else:
            words = self.cpu_event(task, f"task={subject or self.anyone()}")
            if "rdpmc" not in words and self.sometimes("inherit"):
                words.append("inherit")
        # Nothing shows that perf has given up on a child's copy of a pinned event.
        return words + ["pinned"] * (self.sometimes("pinned") and "inherit" not in words)

    def open_one(self, task: str, words: list[str]) -> int:
        self.add(task, "open", self.opened, *words)
        self.events[self.opened] = self.steps[-1]
        self.opened += 1
        return self.opened - 1

    def open(self, task: str = "", subject: str = "") -> None:
        if self.opened > MAX_EVENTS - 3:
            return
        task = task or self.anyone()
        words = self.event(task, 0.9, subject)
        leader = self.open_one(task, words)
        for _ in range(self.dice.choice((1, 2)) * self.sometimes("group")):
            if words[0] not in self.target.sources:
                member = self.cpu_event(task, words[1]) + ["inherit"] * ("inherit" in words)
            elif self.has_room():
                member = self.system_event()
            else:
                break
            self.open_one(task, [*member, f"group={leader}"])
        if self.dice.random() < 0.1:
            self.disturb()
        if self.dice.random() < 0.9:
            self.add(task, "enable", leader)

    def read(self, number: int) -> None:
        opener = self.events[number]
        if "rdpmc" in opener.words and self.dice.random() < 0.7:
            self.add(opener.task, "peek", number)
        else:
            self.add(self.dice.choice((opener.task, self.root())), "read", number)

    def call(self) -> None:
        verb = self.dice.choice(("open", "enable", "enable", "disable", "read", "read", "close"))
        if verb == "open" or not self.events:
            self.open()
            return
        number = self.dice.choice(list(self.events))
        if verb in ("read", "close"):
            self.read(number)
        if verb != "read":
            self.add(self.events[number].task, verb, number)
        if verb == "close":
            self.events = {other: step for other, step in self.events.items()
                           if other != number and step.option("group") != str(number)}

    def read_all(self) -> None:
        for number in self.events:
            self.read(number)

    def measure(self) -> None:
        """Reads on both sides show a loss that would be a small part of the whole count."""
        self.read_all()
        self.dice.choice((self.work, self.bustle, self.bustle))()
        self.read_all()

    def write(self) -> Scenario:
        dice, block = self.dice, self.target.block
        if block and block.modules and dice.random() < 0.15:
            self.add("a", "reload")
        if dice.random() < 0.3:
            self.disturb()
        for name, source in self.target.sources.items():
            if source.top_rate and self.sometimes("flow"):
                self.flow(name)
        for task in "a" * dice.randrange(2) + self.tasks:
            self.open(task)
        while self.crowded and self.opened < min(block.counters if block else CPU_COUNTERS, 10) + 2:
            self.open()
        for _ in range(dice.randrange(4, 14)):
            dice.choices((self.work, self.disturb, self.call, self.bustle, self.measure),
                         (8, 4, 4, 2, 0 if self.crowded else 2))[0]()
        if self.unpowered and dice.random() < 0.7:
            self.power()
        self.work()
        self.work()
        self.read_all()
        return tuple(self.steps)


def scenarios(target: Target, seed: int, steps: int) -> Iterator[Scenario]:
    """As many as make up that many steps. More steps only add scenarios at the end."""
    dice = random.Random(f"{seed} {target.name}")
    while steps > 0:
        scenario = _Writer(target, dice).write()
        steps -= len(scenario)
        yield scenario
