"""The least x with P(M > x) ≤ chance, from enclosures of the tail.

An end of the bracket moves only to a point whose side is proved, so a poor guess costs only width.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from flint import arb

from keener.exact.numbers.balls import ball, log, midpoint, precision
from keener.exact.numbers.interval import Interval

from ...control.budget import Budget

Tail: TypeAlias = Callable[[Fraction], Interval]

_MOST_GUESSES = 60  # the secant method gains digits geometrically, so few are ever needed


class PercentileSearch:
    """Where a tail falls to `chance`. It is known to lie between `low` and `high`."""

    def __init__(self, tail: Tail, chance: Fraction, known: Interval) -> None:
        self.tail = tail
        self.chance = chance
        self.low = Fraction(known.lower)
        self.high = Fraction(known.upper)

    def among_whole_numbers(self, budget: Budget) -> Interval:
        """For a tail that falls only at whole numbers, as both ends are."""
        self._bisect(lambda value: value.lower <= self.chance, budget)  # it may be the crossing
        self._bisect(lambda value: value.upper <= self.chance, budget)  # it is not below it
        return Interval(self.low, self.high)

    def _bisect(self, holds: Callable[[Interval], bool], budget: Budget) -> None:
        """Close in on the first whole number at which it holds, and keep what that proves."""
        low = self.low
        high = self.high
        while low < high and budget.left > 0:
            middle = Fraction((low + high) // 2)
            value = self._probe(middle)
            if value.lower > self.chance:
                self.low = middle + 1
            if holds(value):
                high = middle
            else:
                low = middle + 1

    def among_reals(self, decay: arb, bits: int, budget: Budget) -> Interval:
        """`decay` is a first guess at the slope of −log P(M > x)."""
        with precision(bits + 64):
            guess, doubt = self._guess(decay.mid(), bits, budget)
            for side in (-1, 1):
                step = side * doubt
                while self.low < (point := midpoint(guess + step)) < self.high and budget.left > 0:
                    self._probe(point)
                    step *= 2
        return Interval(self.low, self.high)

    def _guess(self, decay: arb, bits: int, budget: Budget) -> tuple[arb, arb]:
        """The secant method on the logarithm. Gives a point, and about how far off it may be."""
        point = ball(self.high).mid()
        value = self._probe(self.high)
        for _ in range(_MOST_GUESSES):
            excess = self._excess(value)
            target = (point + excess / decay).mid()
            blur = ball(Fraction(value.width)) / (ball(Fraction(value.mid)) * decay)
            doubt = (blur * 5 / 8).max(point / 2 ** (bits + 2)).mid()
            if abs(target - point) <= doubt:
                return target.max(ball(self.low)).min(ball(self.high)), doubt
            if not self.low < midpoint(target) < self.high:
                target = ((ball(self.low) + ball(self.high)) / 2).mid()
            if target == point or budget.left <= 0:
                break
            value = self._probe(midpoint(target))
            slope = (excess - self._excess(value)) / (target - point)
            if slope > 0:
                decay = slope.mid()
            point = target
        return point, doubt

    def _excess(self, value: Interval) -> arb:
        return log(Fraction(value.mid) / self.chance).mid()

    def _probe(self, point: Fraction) -> Interval:
        value = self.tail(point)
        if value.lower > self.chance:
            self.low = max(self.low, point)
        elif value.upper <= self.chance:
            self.high = min(self.high, point)
        return value
