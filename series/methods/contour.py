"""Gamma observations, by a contour integral; see docs/methods/continuous.md.

With L(s) = −log(1 − β·φ(s)) and rates in the ratio R > 1,
    N = Im ∫ L(s)/(1 − s) ds / π,        G = Im ∫ L(s)/s ds / π,
on the path from 1/2 up to 1/2 + iT, where T = 2√R/(R − 1), and then left to infinity.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace

from flint import acb, arb

from exact.balls import ball, floor, log, magnitude, precision, within
from series.budget import Budget
from series.families.continuous import Gamma
from series.spitzer import Halves, Inapplicable, Method, Series, Sums, multiplication_cost


class Contour(Method):
    name = "contour"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        arm = series.experiment
        if not isinstance(arm, Gamma) or arm.uninformative or not series.discount:
            raise Inapplicable
        self.mirrored, self.shape = arm.ratio < 1, arm.shape
        self.ratio = max(arm.ratio, 1 / arm.ratio)
        with precision(64):
            scales = ball(self.ratio - 1), ball(self.shape) * log(self.ratio)
            self.octaves = sum(abs(magnitude(scale)) for scale in scales)

    def cost(self, bits: int) -> float:
        evaluations = (20 + self.octaves) * (40 + bits)
        return evaluations * 300 * multiplication_cost(bits + self.series.guard)

    def _sum(self, bits: int, budget: Budget) -> Sums:
        fall = ball(self.shape) * log(self.ratio)
        corner = acb(0.5, (2 * ball(self.ratio).sqrt() / ball(self.ratio - 1)).upper())
        length = ((bits + 2) * arb.const_log2() / fall + 1).upper()
        # Left of the corner |βφ(s)| ≤ e^(−fall·(1/2 − Re s)), and past the end of the path
        # |s| and |1 − s| are at least length − 1/2.
        tail = 1 / ((fall * length).expm1() * fall * (length - 0.5))
        path = _graded(acb(0.5), corner) + _graded(corner, corner - length)[1:]
        logarithm = self._logarithm(budget)

        def half(pole: Callable[[acb], acb]) -> arb:
            def integrand(s: acb, analytic: bool) -> acb:
                return logarithm(s, analytic) / pole(s)

            tolerance = arb(2) ** -(bits + 2) / len(path)
            pieces = (
                acb.integral(integrand, start, end, rel_tol=tolerance, abs_tol=tolerance)
                for start, end in itertools.pairwise(path)
            )
            return (sum(pieces, acb(0)).imag + within(tail)) / arb.pi()

        halves = Halves(half(lambda s: 1 - s), arb(0), half(lambda s: s))
        return replace(Sums.of_halves(halves.mirror() if self.mirrored else halves), tail=tail)

    def _logarithm(self, budget: Budget) -> Callable[[acb, bool], acb]:
        shape, excess, log_ratio = ball(self.shape), ball(self.ratio - 1), log(self.ratio)
        log_discount = log(self.series.discount)

        def logarithm(s: acb, analytic: bool) -> acb:
            """L(s), or nan unless it is analytic on the ball."""
            budget.check()
            rate = 1 + s * excess
            if not (rate.real > 0 or rate.imag > 0):
                return acb("nan")
            # The mean value form: log φ itself cancels badly on the wide balls that bound it.
            centre = s.mid()
            at_centre = centre * log_ratio - (1 + centre * excess).log()
            exponent = shape * (at_centre + (log_ratio - excess / rate) * (s - centre))
            return -(-(exponent + log_discount).expm1()).log(analytic=analytic)

        return logarithm


def _graded(start: acb, end: acb) -> list[acb]:
    """Points from start to end whose distances from the start grow sixteenfold."""
    cuts = max(0, floor(abs(end - start).log() / arb(16).log()))
    return [start, *(start + (end - start) / 16**k for k in range(cuts, 0, -1)), end]
