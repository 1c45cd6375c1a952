"""The half-series by the contour of the arm's step law; see docs/methods/continuous.md.

Under θ2, with L(s) = −log(1 − β·φ(s)), on the path that goes up from 1/2,
    N = Im ∫ L(s)/(1 − s) ds / π,        G = Im ∫ L(s)/s ds / π.
That serves an arm with a density. A wide lattice takes one period, with other kernels.
"""

import math
from dataclasses import replace

from flint import acb, arb

from keener.exact.numbers.balls import magnitude, precision
from keener.exact.numbers.locks import IMPORTING

from ..arms.arm import ArmLaw
from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable
from ..laws.law import StepLaw
from ..numerics.quadrature import rule_bytes
from .spitzer import Halves, Series, SumMethod, Sums


class Contour(SumMethod):
    name = "contour"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if not series.discount or (law := _step_law_with_a_path(series.arm)) is None:
            raise Inapplicable
        with IMPORTING:
            from ..factor.lundberg import Saddle
            from ..factor.path import Path
        self.law = law  # on a lattice, its span is 1
        with precision(series.guard + 64):
            half = (self.law.base.log() / 2).mid()
        start = Saddle(half, size=arb(1), guard=series.guard)  # for absolute errors
        self.path = Path(self.law, start, self.law.span is not None, series.discount)
        self.octaves = abs(magnitude(self.path.corner))

    def working_bits(self, bits: int) -> int:
        return self._accuracy(bits) + self.series.guard + self.octaves

    def cost(self, bits: int) -> float:
        accuracy = self._accuracy(bits)
        working = self.working_bits(bits)
        if rule_bytes(accuracy, working) > MAX_BYTES:
            return math.inf
        if self.path.periodic:
            return self.path.seconds(accuracy, working, 3, None)
        end = self.path.choose_end({0: bits + 2})
        return math.inf if end is None else self.path.seconds(accuracy, working, 2, end)

    def _accuracy(self, bits: int) -> int:
        """For each segment."""
        return bits + (100 + 8 * self.octaves).bit_length()

    def _sum(self, bits: int, budget: Budget) -> Sums:
        return self._on_lattice(bits, budget) if self.path.periodic else self._on_line(bits, budget)

    def _on_line(self, bits: int, budget: Budget) -> Sums:
        unit = self.law.base.log()

        def kernels(s: acb) -> list[acb]:
            return [1 / (unit - s), 1 / s]

        end = self.path.choose_end({0: bits + 2})
        assert end is not None  # the cost is finite
        below, above = self.path.integrals(kernels, self._accuracy(bits), budget, end)
        rest = self.path.beyond(end, 0)
        sums = Sums.of_halves(Halves(below + rest, arb(0), above + rest))
        return replace(sums, tail=rest.abs_upper())

    def _on_lattice(self, bits: int, budget: Budget) -> Sums:
        spacing = self.law.base.log()

        def kernels(s: acb) -> list[acb]:
            return [1 / (spacing - s).expm1(), acb(1), 1 / s.expm1()]

        return Sums.of_halves(Halves(*self.path.integrals(kernels, self._accuracy(bits), budget)))


def _step_law_with_a_path(arm: ArmLaw) -> StepLaw | None:
    """A normal arm has quicker methods, and so has a narrow lattice."""
    is_wide = arm.is_listed and arm.lattice is not None and arm.lattice.is_wide
    return arm.step_law() if is_wide or (arm.has_density and not arm.normal_variance) else None
