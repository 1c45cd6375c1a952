"""Gamma observations, by the contour of any step law; see docs/methods/continuous.md.

Under θ2, with L(s) = −log(1 − β·φ(s)), on the path that goes up from 1/2,
    N = Im ∫ L(s)/(1 − s) ds / π,        G = Im ∫ L(s)/s ds / π.
"""

import math
from dataclasses import replace

from flint import acb, arb

from keener.exact.numbers.balls import magnitude
from keener.exact.numbers.locks import IMPORTING

from ..arms.continuous import GammaWalk
from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable
from ..numerics.quadrature import rule_bytes
from .spitzer import Halves, Series, SumMethod, Sums


class Contour(SumMethod):
    name = "contour"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if not isinstance(series.arm, GammaWalk) or not series.discount:
            raise Inapplicable
        with IMPORTING:
            from ..factor.lundberg import Saddle
            from ..factor.path import Path
            from ..laws.law import StepLaw
        law = StepLaw.of_arm(series.arm, 2)
        start = Saddle(arb(0.5), size=arb(1), guard=series.guard)  # for absolute errors
        self.path = Path(law, start, discount=series.discount)
        self.octaves = magnitude(self.path.corner)

    def working_bits(self, bits: int) -> int:
        return self._accuracy(bits) + self.series.guard + self.octaves

    def cost(self, bits: int) -> float:
        accuracy = self._accuracy(bits)
        working = self.working_bits(bits)
        if rule_bytes(accuracy, working) > MAX_BYTES:
            return math.inf
        end = self.path.choose_end({0: bits + 2})
        return math.inf if end is None else self.path.seconds(accuracy, working, 2, end)

    def _accuracy(self, bits: int) -> int:
        """For each segment."""
        return bits + (100 + 8 * self.octaves).bit_length()

    def _sum(self, bits: int, budget: Budget) -> Sums:
        end = self.path.choose_end({0: bits + 2})
        assert end is not None  # the cost is finite
        below, above = self.path.integrals(_kernels, self._accuracy(bits), budget, end)
        rest = self.path.beyond(end, 0)
        sums = Sums.of_halves(Halves(below + rest, arb(0), above + rest))
        return replace(sums, tail=rest.abs_upper())


def _kernels(s: acb) -> list[acb]:
    return [1 / (1 - s), 1 / s]
