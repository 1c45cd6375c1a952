"""How Xₙ = Pr(Kₙ ≤ kₙ) changes in one step of the boundary kₙ = ⌊nκ⌋.

With d = ⌊κ⌋, F the distribution function of one observation, and cᵢ = F(i) − 1{i ≥ d},
    Xₙ − Xₙ₋₁ = Σ cᵢ·g(n−1, kₙ−i) + 1{kₙ − kₙ₋₁ > d}·g(n−1, kₙ−d).
Keeping a window of i that leaves out mass ε changes each increment by at most ε.
"""

import bisect
import math
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import precision

from ...control.budget import Budget, ball_bytes, strides
from ...laws.count import Count


def window(count: Count, slope: Fraction, bits: int) -> range:
    """The values of one observation that hold all but about 2^−bits of its mass, and d."""
    centre = int(count.mean)
    widest = _widest_bulk(count, bits)

    def negligible(value: int) -> bool:
        return bool(count.divergence(Fraction(value)) > 0.7 * bits)

    with precision(64 + centre.bit_length()):
        above = range(centre + 1, widest[-1])
        below = range(centre, widest[0], -1)
        last = centre + 1 + bisect.bisect_left(above, True, key=negligible)
        first = centre - bisect.bisect_left(below, True, key=negligible)
    return _with_least_rise(range(first, last + 1), slope)


def window_bytes(count: Count, slope: Fraction, bits: int, working: int) -> int:
    """At least the memory of the `Increments` to `bits`, at a `working` precision."""
    values = _with_least_rise(_widest_bulk(count, bits), slope)
    return (values.stop - values.start) * ball_bytes(working)  # len() fails past 2^63


def _widest_bulk(count: Count, bits: int) -> range:
    centre = int(count.mean)
    reach = math.isqrt(2 * bits * int(count.variance + 1))
    reach += bits * math.ceil(1 - count.chance)  # a negative binomial has a longer tail
    last = min(centre + reach, count.most) if count.most else centre + reach
    return range(max(centre - reach, 0), last + 1)


def _with_least_rise(values: range, slope: Fraction) -> range:
    least_rise = int(slope)
    return range(min(values[0], least_rise), max(values[-1], least_rise) + 1)


class Increments:
    """`weights` holds cᵢ from i = `first` on, `omitted` is at least ε, and `first_tail` is F(d)."""

    def __init__(self, count: Count, slope: Fraction, bits: int, budget: Budget) -> None:
        values = window(count, slope, bits)
        self.count = count
        self.budget = budget
        self.least_rise = int(slope)
        self.first = values[0]
        self.weights: list[arb] = []
        masses = self._masses_downward(values)
        kept = arb(0)  # F(i), less the mass below the window
        for stride in strides(values, budget):
            for i in stride:
                kept += masses.pop()
                self.weights.append(kept - 1 if i >= self.least_rise else kept)
                if i == self.least_rise:
                    self.first_tail = kept
        self.omitted = abs(self.weights.pop()).upper()  # the last weight is −ε, and is left out

    def _masses_downward(self, values: range) -> list[arb]:
        masses = [self.count.mass(1, values[-1])]
        for stride in strides(range(values[-1], values[0], -1), self.budget):
            for ratio in self.count.mass_ratios(1, stride.start, len(stride)):
                masses.append(masses[-1] * ratio)
        return masses

    def relative_sum(self, t: int, k: int, skipped: int = 0) -> arb:
        """Σ cᵢ·g(t, k−i) over g(t, k−i₀), from the i₀ that lies `skipped` places into the window.

        This is Horner's rule, from the last weight down.
        """
        weights = self.weights
        last = len(weights) - 1
        if last <= skipped:
            return weights[last] if last == skipped else arb(0)
        value = weights[last]
        for places in strides(range(last - 1, skipped - 1, -1), self.budget):
            ratios = self.count.mass_ratios(t, k - (self.first + places[-1]), len(places))
            for place, ratio in zip(places, reversed(ratios), strict=True):
                value = weights[place] + ratio * value
        return value

    def at(self, n: int, k: int, up: bool) -> arb:
        """Xₙ − Xₙ₋₁ for n ≥ 2 and kₙ = k."""
        most = self.count.most
        impossible = max(0, k - self.first - (n - 1) * most) if most else 0
        leading = self.count.mass(n - 1, k - self.first - impossible)
        change = leading * self.relative_sum(n - 1, k, skipped=impossible)
        if up:
            change += self.count.mass(n - 1, k - self.least_rise)
        return change
