"""A smoothed arm, whose Fourier integral decays like a Gaussian; see docs/methods/smoothing.md."""

import math
from dataclasses import replace
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, inverse_expm1, precision, up_to, within

from ..control.budget import Budget
from ..control.method import Inapplicable
from ..control.prices import Price, length, size
from ..fourier.kink import aliasing, long_period
from .spitzer import Series, SumMethod, Sums


class Fourier(SumMethod):
    """The trapezoid sum F = (1/P)·Σ_j g(t_j)/(1/4 + t_j²) at t_j = 2πj/P, g = −log|1 − βφ_ε|."""

    name = "fourier"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if not series.arm.noise or series.halves:
            raise Inapplicable
        self.noise = series.arm.noise
        self._transform = series.arm.discounted_transform(series.discount)

    def cost(self, bits: int) -> float:
        _, points = self._sizes(bits)
        terms = size(points) * (1 + self.series.arm.transform_terms)
        per_term = Price.transform_term + bits * Price.transform_term_bit
        return terms * per_term * length(bits + self.series.guard)

    def _sizes(self, bits: int) -> tuple[int, int]:
        """The period, and enough points to reach a T with εT² above bits·log 2."""
        with precision(self.series.guard + 32):
            period = int(long_period(self._transform, bits))
        reach = math.isqrt(int(bits / self.noise * 7 / 10)) + 2
        return period, period * reach // 6 + 1

    def _sum(self, bits: int, budget: Budget) -> Sums:
        period, points = self._sizes(bits)
        with precision(bits + self.series.guard + points.bit_length()):
            spacing = 2 * arb.pi() / period
            value = self._sample(arb(0))
            for j in range(1, points + 1):
                budget.check()
                value += 2 * self._sample(j * spacing)
            tail = self._tail(points * spacing)
            omitted = error_term(within(tail))
            folded = error_term(up_to(aliasing(self._transform, Fraction(period))))
            sums = Sums.of_total(value / period + omitted - folded)
        return replace(sums, terms=points, tail=tail)

    def _sample(self, t: arb) -> arb:
        return -abs(1 - self._transform(acb(0.5, t))).log() / (0.25 + t * t)

    def _tail(self, last: arb) -> arb:
        """Past T = `last`, |g| ≤ 1/(e^(εT²) − 1) and (2/P)·Σ 1/t_j² ≤ 1/(πT)."""
        return inverse_expm1(ball(self.noise) * last * last) / (arb.pi() * last)
