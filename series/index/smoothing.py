"""A smoothed walk's series, from that of the plain walk; see docs/methods/smoothing.md."""

import math
from dataclasses import replace
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, error_term, magnitude, precision, up_to

from ..control.budget import Budget
from .spitzer import Series, SumMethod, Sums

_SPARE_BITS = 4  # of the plain sum, so that the gap makes nearly all of the width


def smoothing_gap(series: Series, noise: Fraction) -> arb:
    """0 ≤ log(V_ε/V) ≤ √(ε/π)·Σ e^(−μn)/√n ≤ √(ε/μ)."""
    return (ball(noise) / series.decay).sqrt().upper()


class Unsmoothed(SumMethod):
    """Any method of the `plain` series, under its own name, widened by the smoothing gap."""

    def __init__(self, series: Series, plain: SumMethod, noise: Fraction) -> None:
        super().__init__(series)
        self.plain = plain
        self._take_after(plain)
        with precision(64):
            self.gap = smoothing_gap(plain.series, noise)

    def cost(self, bits: int) -> float:
        return self.plain.cost(bits + _SPARE_BITS) if bits <= -magnitude(self.gap) else math.inf

    def _sum(self, bits: int, budget: Budget) -> Sums:
        sums = self.plain.run(min(bits, 1 - magnitude(self.gap)) + _SPARE_BITS, budget)
        gain_from_noise = error_term(up_to(self.gap))
        total = sums.total - gain_from_noise
        return replace(Sums.of_total(total), terms=sums.terms, tail=sums.tail)
