"""One number of a problem, and the range in which ξ* moves with it.

Apart from the discount, ξ* is monotone in each number, or in θ1 on each side of θ2 and the other
way round. For an index grows with the total variation between the two laws of n outcomes. That
grows with more trials, a larger shape or a smaller sd and, as each family has a monotone
likelihood ratio, when θ1 and θ2 move apart.
"""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, located, quoted
from keener.model.experiment import Experiment, Kind
from keener.model.keys import known_key, suggestion
from keener.model.problem import ARMS, SETTINGS, Problem, one_armed
from keener.quantities.index import INDEX
from keener.quantities.threshold import THRESHOLD
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal
from keener.results.refine import answer
from keener.series.bandit import probability_of

_FOR_THE_EYE = Goal(digits=4, decimals=None, seconds=1, binding=False)
_OTHER_STATE = {"theta1": "theta2", "theta2": "theta1"}
_SETTLED = Fraction(1, 200)  # of its whole change, ξ* has at most this left beyond the range
_DISTANCES = [32 * 0.7**k for k in range(100)]


class Parameter:
    """The `key` of an `arm`, or with no arm a cost or the discount.

    ξ* is monotone on each side of the `pivot`. `threshold` gives it at any value.
    """

    def __init__(self, problem: Problem, written: str) -> None:
        kinds = dict.fromkeys(SETTINGS, Kind.NUMBER) | {
            f"{arm}.{key}": kind
            for arm in ARMS
            for key, kind in problem.arm(arm).keys.items()
            if kind in (Kind.NUMBER, Kind.WHOLE)
        }
        if (name := known_key(written, kinds)) is None:
            hint = suggestion(written, kinds)
            raise InputError(f"the problem has no single number {quoted(written)}{hint}")
        self.problem = problem
        self.name = name
        self.arm, _, self.key = name.rpartition(".")
        self.own = self._value_of(self.key)
        self.pivot = self._value_of(_OTHER_STATE.get(self.key, self.key))
        self.is_whole = kinds[name] is Kind.WHOLE
        self.is_positive = not self.allows(Fraction(0))  # as a cost or a rate, whose ratios count
        self.threshold = functools.cache(self._threshold)
        self._index = functools.cache(self._index_of)

    def problem_at(self, value: Fraction) -> Problem:
        if not self.arm:
            return self.problem.replace(**{self.key: value})
        arm = self.problem.arm(self.arm)
        with located(f"{self.arm}."):
            changed = type(arm)(**arm.parameters() | {self.key: value})
        return self.problem.replace(**{self.arm: changed})

    def allows(self, value: Fraction) -> bool:
        try:
            self.problem_at(value)
        except InputError:
            return False
        return True

    def near(self, value: Fraction, step: Fraction) -> Fraction:
        """A short decimal, or a whole number, that is off by much less than `step`."""
        return Fraction(round(value, 0 if self.is_whole else 1 - decimals.exponent(step)))

    def telling_range(self) -> list[Fraction]:
        """Its own value, the pivot, and on each side a value beyond which ξ* hardly moves."""
        ends = [self.own, self.pivot]
        for side in (-1, 1):
            values = self._inward(side)
            end = next(values, self.pivot)
            limit = self.threshold(end)
            little = abs(limit - self.threshold(self.pivot)).lower * _SETTLED
            for value in values:
                if not abs(self.threshold(value) - limit).upper < little:
                    break
                end = value
            ends.append(end)
        return ends

    def _inward(self, side: int) -> Iterator[Fraction]:
        """Allowed values on one `side` of the pivot, from far to near."""
        pivot = self.pivot
        if self.is_positive:
            values = [pivot * Fraction(math.exp(side * distance)) for distance in _DISTANCES]
        else:
            sizes = [abs(self._value_of(key)) for key in self.problem.arm(self.arm).keys]
            size = max([Fraction(1), *sizes])
            values = [pivot + side * size * Fraction(distance) for distance in _DISTANCES]
        short = {self.near(v, min(abs(v - pivot), abs(v))) for v in values if v}
        with_bounds = (v for v in {*short, Fraction(0), Fraction(1)} if side * (v - pivot) > 0)
        return filter(self.allows, sorted(with_bounds, reverse=side > 0))

    def _threshold(self, value: Fraction) -> Enclosure:
        changed = self.problem_at(value)
        if not changed.bandit.has_threshold:
            raise InputError(
                f"at {self.name} = {decimals.shortest(value)} both arms are uninformative and "
                "there is no discount, so there is no threshold"
            )
        if self.key == "discount":
            return answer(THRESHOLD.question(changed, "odds"), _FOR_THE_EYE).threshold
        # An arm that stays the same has its index computed once.
        a, b = (self._index(changed.arm(name)) for name in ARMS)
        return Enclosure.around(probability_of(b / a * (changed.c2 / changed.c1)))

    def _index_of(self, arm: Experiment) -> Enclosure:
        return answer(INDEX.question(one_armed(arm, self.problem.discount)), _FOR_THE_EYE).index

    def _value_of(self, key: str) -> Fraction:
        return Fraction(getattr(self.problem.arm(self.arm) if self.arm else self.problem, key))
