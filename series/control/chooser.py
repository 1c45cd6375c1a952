"""Which method runs, to how many bits, and for how long; see docs/methods/README.md.

The cost formulas put the methods in order. Whether a run fits the time is judged by the clock, from
shorter runs of the same method, whose results are kept.
"""

import math
from collections.abc import Iterable
from typing import Generic, NamedTuple

from .budget import Budget
from .method import Method, Result
from .pace import Candidate

_QUICK_SECONDS = 0.002  # to look for a cheaper method would take longer
_FLOOR_SECONDS = 0.01  # so short a first run may start however late it is
_BLIND_SECONDS = 0.5  # the longest estimate that we test without being able to interrupt the run
_LATE_SECONDS = 2  # so short a run ends only a little late, even if it overruns
_ROOM = 0.7  # the part of the time left that a run is planned to take, at most
_DOUBT = 100  # an estimate that no run has tested may be this many times too high or too low
_STEP = 8  # a pilot is at least this many times cheaper than the run that it prepares
_FIRST_DIGIT = 5  # bits
_TURN = 1 / 3  # an anytime method gets this part of the estimate of the next in order


class Run(NamedTuple, Generic[Result]):
    method: Method[Result]
    bits: int
    result: Result


class Choice(NamedTuple, Generic[Result]):
    """The run that met the goal, or else all that finished, the best last. See also Work."""

    runs: list[Run[Result]]
    needs: float | None = None
    stand_in: bool = False


def choose(methods: Iterable[Method[Result]], bits: int, budget: Budget) -> Choice[Result]:
    """Run methods until one gives `bits`, or none can get further in the time left."""
    return Chooser[Result](bits, budget).choose(methods)


class Chooser(Generic[Result]):
    def __init__(self, goal: int, budget: Budget) -> None:
        self.goal = max(goal, 1)
        self.budget = budget
        self.candidates: list[Candidate[Result]] = []
        self.runs: list[Run[Result]] = []
        self.hurried = False  # whether the clock has ruled out a method that was next in order

    def choose(self, methods: Iterable[Method[Result]]) -> Choice[Result]:
        for method in methods:
            self.candidates.append(candidate := Candidate(method, self.goal))
            if candidate.rank < _QUICK_SECONDS and (run := self._pursue(candidate, math.inf)):
                return Choice([run], stand_in=self.hurried)  # too quick to look further
        order = [c for c in self.candidates if _QUICK_SECONDS <= c.rank < math.inf]
        order.sort(key=lambda candidate: candidate.rank)
        for place, candidate in enumerate(order, 1):
            turn = _TURN * order[place].rank if place < len(order) else math.inf
            if run := self._pursue(candidate, turn):
                return Choice([run], stand_in=self.hurried)  # the first in order that got there
        self._get_furthest()
        runs = sorted(self.runs, key=lambda run: run.bits)
        if self._known >= self.goal:
            return Choice(runs, stand_in=True)  # the goal came out of a run planned for less
        needs = min((c.forecast(self.goal) for c in self.candidates), default=math.inf)
        return Choice(runs, needs)  # no method gets there in time

    @property
    def _known(self) -> int:
        return max([0, *(run.bits for run in self.runs)])  # a run may give less than none

    def _room(self, candidate: Candidate[Result]) -> float:
        """The seconds to plan a run for. One that cannot be stopped needs a wider margin."""
        begun = any(other.tried for other in self.candidates)
        room = max(_ROOM * self.budget.left, 0 if begun else _FLOOR_SECONDS)
        return room if candidate.method.interruptible else min(room, max(room / 2, _LATE_SECONDS))

    def _pursue(self, candidate: Candidate[Result], turn: float) -> Run[Result] | None:
        """Run pilots until the clock says whether the goal fits, and then run to it if it does."""
        if run := self._dash(candidate):
            return run
        fits = candidate.fits(self.goal, self._room(candidate))
        while self._prepare(candidate, self.goal, fits):
            fits = candidate.fits(self.goal, self._room(candidate))
        before = self.budget.left
        if not fits:
            self.hurried = True
            return None
        run = self._run(candidate, self.goal, turn)
        if run and run.bits >= self.goal:
            return run
        self.hurried |= not (run and self._spared(before))
        return None

    def _dash(self, candidate: Candidate[Result]) -> Run[Result] | None:
        """A run that should be brief needs no pilot, if it is stopped before much time is lost."""
        left = self.budget.left
        is_brief = left / (2 * _DOUBT) <= candidate.forecast(self.goal) < left / _STEP**2
        if not is_brief or candidate.method.anytime or not candidate.method.interruptible:
            return None
        run = self._try(candidate, self.goal, left / (2 * _STEP))
        return run if run and run.bits >= self.goal else None

    def _get_furthest(self) -> None:
        """Spend the time left on the most bits that fit, planning anew after each run."""
        while self._known < self.goal:
            plans = [(self._reach(candidate), candidate) for candidate in self.candidates]
            gains = [(bits, candidate) for bits, candidate in plans if bits > self._known]
            if gains:
                bits, candidate = max(gains, key=lambda plan: (plan[0], -plan[1].cost(plan[0])))
                if not self._prepare(candidate, bits, fits=True):
                    self._run(candidate, self.goal if candidate.method.anytime else bits)
            elif any(self._test(c, self._known + 1) for c in self.candidates):
                continue
            elif self._known >= _FIRST_DIGIT or not self._gamble():
                return  # nothing more fits, and no estimate that says so is left untested

    def _reach(self, candidate: Candidate[Result]) -> int:
        """The bits that fit. A method not yet timed may be as slow as the one timed longest."""
        timed = max(self.candidates, key=lambda other: other.last_seconds)
        is_telling = timed.last_seconds > _FLOOR_SECONDS and not candidate.last_bits
        slowness = max(timed.pace, 1) if is_telling else 1
        return candidate.most_bits(self._room(candidate) / slowness - candidate.import_seconds)

    def _gamble(self) -> bool:
        """With no digit to show, give all the time to the least run that might give one."""
        plans = [(c.least_run(), c) for c in self.candidates if c.method.interruptible]
        for bits, candidate in sorted(plans, key=lambda plan: plan[1].cost(1)):
            is_new = bits > self._known and not candidate.last_bits
            if is_new and candidate.fits(bits, _DOUBT * self.budget.left):
                return self._run(candidate, bits) is not None
        return False

    def _prepare(self, candidate: Candidate[Result], bits: int, fits: bool) -> bool:
        """Make one cheaper run before a run to `bits`, if there is a use for one."""
        left = self.budget.left
        forecast = candidate.forecast(bits)
        if fits and (candidate.method.anytime or left < _FLOOR_SECONDS):
            return False  # it keeps what it has found, or there is time for one run only
        if fits and _DOUBT * forecast < left / 2:
            return False  # it can hardly overrun
        if fits and forecast <= 2 * _STEP * candidate.last_seconds:
            return False  # a run nearly as long has been timed
        if not fits and not candidate.last_bits:
            return self._test(candidate, bits)
        if bits <= candidate.ceiling and (pilot := self._pilot(candidate, bits)):
            self._run(candidate, pilot)
            return True
        return fits and not self.runs and self._insure(candidate, forecast)

    def _pilot(self, candidate: Candidate[Result], bits: int) -> int:
        """The bits of the next run on the way to `bits`, or zero if it would teach nothing."""
        left = self.budget.left
        forecast = candidate.forecast(bits)
        safe = max(left / (4 * _DOUBT), 2 * _STEP * candidate.last_seconds)
        worthwhile = left / _STEP if forecast < 4 * left else left / _STEP**2
        pilot = candidate.most_bits(min(forecast / _STEP, safe, worthwhile))
        if not candidate.last_bits:
            pilot = max(pilot, candidate.least_run())
        if pilot <= candidate.last_bits:
            return 0
        lies_between = 2 * candidate.last_seconds <= candidate.forecast(pilot) <= forecast / 2
        return pilot if lies_between else 0

    def _insure(self, candidate: Candidate[Result], forecast: float) -> bool:
        """A method with no cheap pilot of its own follows the cheapest run of another."""
        for other in sorted(self.candidates, key=lambda other: other.cost(1)):
            bits = 0 if other.tried or other is candidate else other.least_run()
            if bits and other.fits(bits, forecast / _STEP):
                self._run(other, bits)
                return True
        return False

    def _test(self, candidate: Candidate[Result], bits: int) -> bool:
        """Time the least run of a method that is ruled out for `bits` by its estimate alone."""
        left = self.budget.left
        if candidate.tried or candidate.forecast(bits) > _DOUBT * left:
            return False
        if candidate.import_seconds > left / _STEP:
            return False
        least = candidate.least_run()
        forecast = candidate.forecast(least)
        if forecast <= left / _STEP**2:
            self._run(candidate, least)
            return True
        # Enough time to finish if the estimate is far too high, and little to lose if it is not.
        seconds = max(2 * forecast / _DOUBT, min(2 * forecast, left / _STEP**2))
        if seconds > left / 2 or not (candidate.method.interruptible or forecast <= _BLIND_SECONDS):
            return False
        self._try(candidate, least, seconds)
        return True

    def _try(self, candidate: Candidate[Result], bits: int, seconds: float) -> Run[Result] | None:
        """A run with so few `seconds` that its overrun rules out no other."""
        run = self._keep(candidate, bits, Budget(seconds + candidate.import_seconds))
        if run is None:
            candidate.ceiling = self.goal
        return run

    def _run(
        self, candidate: Candidate[Result], bits: int, turn: float = math.inf
    ) -> Run[Result] | None:
        """A run that should be short gets half the time, so that its overrun leaves some."""
        before = self.budget.left
        may_use_all = candidate.method.anytime and bits == self.goal
        is_short = candidate.forecast(bits) < before / _STEP and not may_use_all
        if bits < self.goal:
            turn = 2 * candidate.estimate(bits)  # a pilot is meant to be cheap
        budget = Budget(before / 2 if is_short else before, turn)
        run = self._keep(candidate, bits, budget)
        if run and run.bits < bits and budget.turn >= 0:  # an anytime method has done all it can
            candidate.ceiling = 0
            candidate.stalled = self._spared(before)
        return run

    def _keep(self, candidate: Candidate[Result], bits: int, budget: Budget) -> Run[Result] | None:
        if (found := candidate.run(bits, budget)) is None:
            return None
        result, reached = found
        self.runs.append(Run(candidate.method, reached, result))
        return self.runs[-1]

    def _spared(self, before: float) -> bool:
        """Whether a run left so much of the time that the clock cannot be what stopped it."""
        return self.budget.left > 0.8 * before > 0
