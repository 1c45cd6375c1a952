"""How time is spent: on which part, to how many bits, and by which method.

A `Schedule` divides the time among the parts of a quantity, `refined` raises the bits until the
result is narrow enough, and `choose` picks the method of one part. Nothing here enters a bound.
"""

import bisect
import functools
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple

from keener.exact.numbers.locks import imported

from .budget import SHORTEST_SECONDS, Budget, OutOfTime, Stopwatch
from .method import Method, Result, Work
from .prices import IMPORT_SECONDS

# Dividing the time among the parts of a quantity


class Part(NamedTuple):
    """A part's claim on the time, against those of the parts that follow it."""

    weight: float = 1
    most_seconds: float = math.inf


REQUIRED = Part()
MAIN = Part(weight=3)  # required, and the slowest by far
OPTIONAL = Part(most_seconds=3.0)  # a value that nobody asked for
ROUGH = Part(weight=1.5, most_seconds=0.5)  # a first look, for a later part that needs few digits


class Schedule:
    """The parts of a quantity, in the order in which they run. One given as None is left out."""

    def __init__(self, budget: Budget, **parts: Part | None) -> None:
        self._budget = budget
        self._parts = {name: part for name, part in parts.items() if part}

    def time_for(self, name: str) -> Budget:
        """The part's share of the time now left, so that what one part saves goes to the next."""
        place = list(self._parts).index(name)
        part, *later = list(self._parts.values())[place:]
        total = part.weight + sum(other.weight for other in later)
        return self._budget.share(part.weight / total).at_most(part.most_seconds)


# Raising the precision

_MAX_BITS = 400_000
_FIRST_BITS = 512
_DOUBLING_COST = 3  # an evaluation takes so many times as long at twice the precision


def refined(
    compute: Callable[[int], Result],
    missing_bits: Callable[[Result], int],
    bits: int,
    budget: Budget,
    narrowest: Callable[[Result, Result], Result] = lambda old, new: new,
    rounds: float = math.inf,
) -> Result:
    """The result of computing with ever more bits, until none are missing or the time is up."""
    result = compute(bits)
    step = 2
    while missing := missing_bits(result):
        step = max(2 * step, missing + 3)
        bits += step
        rounds -= 1
        if bits > _MAX_BITS or budget.left <= 0 or not rounds:
            break
        result = narrowest(result, compute(bits))
    return result


def doubling_bits(bits: int, budget: Budget) -> Iterator[int]:
    """For work with no estimate: precisions that double up to `bits`, while the next should fit."""
    for halvings in range((bits // _FIRST_BITS).bit_length(), -1, -1):
        before = budget.left
        yield bits >> halvings
        if _DOUBLING_COST * (before - budget.left) > budget.left:
            return


# Choosing a method; docs/methods/README.md says it in five sentences

FIRST_DIGIT = 5  # bits
_QUICK_SECONDS = 0.002  # to look for a cheaper method would take longer
_FLOOR_SECONDS = 0.01  # so short a first run may start however late it is
_LATE_SECONDS = 2  # so short a run ends only a little late, even if it overruns
_ROOM = 0.7  # the part of the time left that a run is planned to take, at most
_DOUBT = 100  # an estimate that no run has tested may be this many times too high or too low
_GROWTH = 8  # a run is about this many times as long as the trial before it
_QUOTA = 1 / 3  # an anytime method gets this part of the estimate of the next in order
_SHORTEST_RUN = 1.5  # times the cost of a single bit


class Run(NamedTuple, Generic[Result]):
    method: Method[Result]
    bits: int
    result: Result


class Choice(NamedTuple, Generic[Result]):
    """The run that met the goal, or else all that finished, the best last. See also Work."""

    runs: list[Run[Result]]
    needs: float | None = None
    time_limited: bool = False

    def narrowest(self, known: Result, intersect: Callable[[Result, Result], Result]) -> Result:
        """What was `known` before, narrowed by each run as `intersect(new, old)`."""
        for run in self.runs:
            known = intersect(run.result, known)
        return known

    def work(self, quantity: str) -> Work:
        """The record that credits the best run."""
        method = self.runs[-1].method.name if self.runs else "bounds"
        return Work(quantity, method, needs=self.needs, time_limited=self.time_limited)


def choose(methods: Iterable[Method[Result]], bits: int, budget: Budget) -> Choice[Result]:
    """Run methods until one gives `bits`, or none can get further in the time left."""
    return _Chooser[Result](bits, budget).choose(methods)


class _Candidate(Generic[Result]):
    """A method on its way to `goal` bits, and what the clock has shown of it."""

    def __init__(self, method: Method[Result], goal: int) -> None:
        self.method = method
        self.cost = functools.cache(method.cost)
        self.afterwards = functools.cache(method.cost_afterwards)
        self.rank = self.cost(goal) + method.handicap  # no clock enters it
        self.slowdown = 1.0  # measured over estimated seconds
        self.tried = False
        self.last_bits = 0  # of the last run that finished
        self.last_seconds = 0.0
        self.ceiling = goal  # more bits than these are known not to fit
        self.stalled = False  # fell short with time to spare

    @property
    def import_seconds(self) -> float:
        library = self.method.library
        return 0.0 if library in sys.modules else IMPORT_SECONDS[library]

    def estimate(self, bits: int) -> float:
        """The formula's seconds for a run, once the library is loaded."""
        untimed = IMPORT_SECONDS[self.method.library] + self.afterwards(bits)
        return max(self.cost(bits) - untimed, SHORTEST_SECONDS)

    def forecast(self, bits: int) -> float:
        """The estimate, corrected by the clock."""
        if self.stalled:
            return math.inf
        return self.slowdown * self.estimate(bits) + self.afterwards(bits)

    def fits(self, bits: int, seconds: float) -> bool:
        return bits <= self.ceiling and self.forecast(bits) + self.import_seconds <= seconds

    def most_bits(self, seconds: float) -> int:
        """The most bits whose forecast is within `seconds`, or zero."""
        if self.ceiling < 1 or self.forecast(1) > seconds:
            return 0
        return bisect.bisect_right(range(1, self.ceiling + 1), seconds, key=self.forecast)

    def shortest_run(self) -> int:
        """The bits of a run that is about as cheap as any."""
        least = self.forecast(1)
        return self.most_bits(_SHORTEST_RUN * least) if least < math.inf else 0

    def run(self, bits: int, budget: Budget) -> Run[Result] | None:
        """The run, or None after an overrun. Either sets the slowdown."""
        self.tried = True
        if self.method.library:
            imported(self.method.library)
        stopwatch = Stopwatch()
        try:
            result = self.method.run(bits, budget)
        except OutOfTime:
            self.slowdown = max(self.slowdown, 2 * stopwatch.seconds / self.estimate(bits))
            self.ceiling = bits - 1
            return None
        reached = self.method.reached(result, bits)
        self.last_bits = max(min(reached, bits), 1)
        self.last_seconds = stopwatch.seconds
        if self.estimate(self.last_bits) < math.inf:
            self.slowdown = self.last_seconds / self.estimate(self.last_bits)
        return Run(self.method, reached, result)


class _Chooser(Generic[Result]):
    def __init__(self, goal: int, budget: Budget) -> None:
        self.goal = max(goal, 1)
        self.budget = budget
        self.candidates: list[_Candidate[Result]] = []
        self.runs: list[Run[Result]] = []
        self.time_limited = False  # whether the clock has ruled out a method that came first

    def choose(self, methods: Iterable[Method[Result]]) -> Choice[Result]:
        for candidate, quota in self._in_order(methods):
            if run := self._run_to_goal(candidate, quota):
                return Choice([run], time_limited=self.time_limited)
        self._get_furthest()
        runs = sorted(self.runs, key=lambda run: run.bits)
        if self._known >= self.goal:
            return Choice(runs, time_limited=True)  # the goal came out of a run planned for less
        needs = min((c.forecast(self.goal) for c in self.candidates), default=math.inf)
        return Choice(runs, needs)

    def _in_order(
        self, methods: Iterable[Method[Result]]
    ) -> Iterator[tuple[_Candidate[Result], float]]:
        """Each with its quota: the quick ones as they come, and then the rest, cheapest first."""
        for method in methods:
            self.candidates.append(candidate := _Candidate(method, self.goal))
            if candidate.rank < _QUICK_SECONDS:
                yield candidate, math.inf
        order = [c for c in self.candidates if _QUICK_SECONDS <= c.rank < math.inf]
        order.sort(key=lambda candidate: candidate.rank)
        for place, candidate in enumerate(order, 1):
            yield candidate, _QUOTA * order[place].rank if place < len(order) else math.inf

    def _run_to_goal(self, candidate: _Candidate[Result], quota: float) -> Run[Result] | None:
        """Make trials until the clock says whether the goal fits, and run to it if it does."""
        while trial := self._next_trial(candidate, self.goal):
            self._run(candidate, trial)
        if not candidate.fits(self.goal, self._room(candidate)):
            self.time_limited = True
            return None
        before = self.budget.left
        run = self._run(candidate, self.goal, quota)
        if run and run.bits >= self.goal:
            return run
        self.time_limited |= not (run and self._has_time_to_spare(before))
        return None

    def _get_furthest(self) -> None:
        """Spend the time left on the most bits that fit, planning anew after each run."""
        while self._known < self.goal:
            plans = [(self._reach(candidate), candidate) for candidate in self.candidates]
            gains = [(bits, candidate) for bits, candidate in plans if bits > self._known]
            if not gains:
                break
            bits, candidate = max(gains, key=lambda plan: (plan[0], -plan[1].cost(plan[0])))
            last = self.goal if candidate.method.anytime else bits
            self._run(candidate, self._next_trial(candidate, bits) or last)
        if self._known < min(FIRST_DIGIT, self.goal) and self._run_last_resort():
            self._get_furthest()

    def _run_last_resort(self) -> bool:
        """Whether a run finished that might give a first digit, though it was not meant to fit."""
        for candidate in sorted(self.candidates, key=lambda candidate: candidate.cost(1)):
            if candidate.method.interruptible and not candidate.last_bits:
                bits = candidate.shortest_run()
                if bits > self._known and candidate.fits(bits, _DOUBT * self.budget.left):
                    return self._run(candidate, bits) is not None
        return False

    def _next_trial(self, candidate: _Candidate[Result], bits: int) -> int:
        """The bits of a shorter run to make before one to `bits`, or zero if none is of use."""
        left = self.budget.left
        forecast = candidate.forecast(bits)
        if bits > candidate.ceiling or forecast > _DOUBT * left or left < _FLOOR_SECONDS:
            return 0  # it is hopeless, or there is time for one run only
        fits = candidate.fits(bits, self._room(candidate))
        # A run can hardly overrun if it takes a tiny part of the time, or is near one timed.
        safe = max(left / (2 * _DOUBT), 2 * _GROWTH * candidate.last_seconds)
        if fits and (forecast <= safe or candidate.method.anytime):
            return 0
        affordable = left / _GROWTH if forecast < 4 * left else left / _GROWTH**2
        trial = candidate.most_bits(min(forecast / _GROWTH, safe, affordable))
        if not candidate.last_bits:
            trial = max(trial, candidate.shortest_run())
        if trial <= candidate.last_bits:
            return 0
        longest = forecast / 2 if fits else left / _GROWTH - candidate.import_seconds
        return trial if 2 * candidate.last_seconds <= candidate.forecast(trial) <= longest else 0

    def _run(
        self, candidate: _Candidate[Result], bits: int, quota: float = math.inf
    ) -> Run[Result] | None:
        """A run that should be short gets half the time, so that its overrun leaves some."""
        is_short = candidate.forecast(bits) < self.budget.left / _GROWTH
        keeps_its_gains = candidate.method.anytime and bits == self.goal
        if not (self.runs or is_short or keeps_its_gains):
            self._run_fallback(candidate.forecast(bits) / _GROWTH)
        before = self.budget.left
        if bits < self.goal:
            quota = 2 * candidate.estimate(bits)  # a trial is meant to be cheap
        budget = Budget(before / 2 if is_short and not keeps_its_gains else before, quota)
        if run := candidate.run(bits, budget):
            self.runs.append(run)
            if run.bits < bits and budget.quota >= 0:  # an anytime method has done all it can
                candidate.ceiling = 0
                candidate.stalled = self._has_time_to_spare(before)
        return run

    def _run_fallback(self, seconds: float) -> None:
        """Get some result within these seconds, before a first run that may take all the time."""
        cheapest = min(self.candidates, key=lambda candidate: candidate.cost(1))
        bits = max(cheapest.shortest_run(), cheapest.most_bits(seconds / _GROWTH))
        if bits and not cheapest.tried and cheapest.fits(bits, seconds):
            self._run(cheapest, bits)

    def _room(self, candidate: _Candidate[Result]) -> float:
        """The seconds to plan a run for. One that cannot be stopped needs a wider margin."""
        begun = any(other.tried for other in self.candidates)
        room = max(_ROOM * self.budget.left, 0 if begun else _FLOOR_SECONDS)
        return room if candidate.method.interruptible else min(room, max(room / 2, _LATE_SECONDS))

    def _reach(self, candidate: _Candidate[Result]) -> int:
        """The bits that fit. A method not yet timed may be as slow as the one timed longest."""
        timed = max(self.candidates, key=lambda other: other.last_seconds)
        is_telling = timed.last_seconds > _FLOOR_SECONDS and not candidate.last_bits
        slowdown = max(timed.slowdown, 1) if is_telling else 1
        return candidate.most_bits(self._room(candidate) / slowdown - candidate.import_seconds)

    @property
    def _known(self) -> int:
        return max([0, *(run.bits for run in self.runs)])  # a run may give less than none

    def _has_time_to_spare(self, before: float) -> bool:
        """Whether a run left so much of the time that the clock cannot be what stopped it."""
        return self.budget.left > 0.8 * before > 0
