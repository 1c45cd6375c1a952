"""The factor of a lattice walk with a drift, from a guess that an exact product proves.

See "Wide lattices" in docs/methods/walks.md.
"""

from __future__ import annotations

import bisect
import functools
import math
from typing import TYPE_CHECKING

from flint import acb, arb

from keener.exact.numbers.balls import ball, floor, magnitude, precision
from keener.exact.numbers.locks import IMPORTING

from ..control.budget import MAX_BYTES, Budget, ball_bytes
from ..control.method import Inapplicable, Method
from ..control.prices import IMPORT_SECONDS, Price, size
from ..laws.count import Count
from ..laws.law import StepLaw
from ..laws.masses import MassRow
from .lundberg import Saddle, lundberg, natural_scale
from .wiener_hopf import FactorContour, LadderFactor

if TYPE_CHECKING:
    from .guess import Factors

_WIDE = 8  # spans; shorter steps have quicker methods, which need no numpy
_LONGEST_COUNT = 2**21
_BALLS_PER_VALUE = 10  # the memory of a value of the lattice, at the peak
_GAINS = (12, 16, 22, 30)  # the bits that one of Newton's steps may be planned to gain
_LOST_BITS = 2  # a step gains so many fewer than the aliasing of the circle allows


def is_wide(law: StepLaw) -> bool:
    """Whether the steps are on a lattice, and typically many spans long."""
    return law.span is not None and bool(natural_scale(law.scaled(1 / law.span)) < 1 / _WIDE)


class Factoring:
    """The sizes, the cost and the run, for factors with an error of 2^−bits at c = γ/2."""

    def __init__(self, law: StepLaw, saddle: Saddle) -> None:
        self.law = law
        self._row = functools.cache(self._listed)
        with precision(64 + saddle.guard):
            self.tilt = (lundberg(law, saddle, Budget(math.inf)).lower() / 2).lower()
            gap = 1 - law.transform().real(self.tilt)
        if not (self.tilt > 0 and gap > 0):
            raise Inapplicable
        self.gap_bits = 1 - magnitude(gap)
        self._row(1)  # raises if a piece cannot list its masses

    def point(self, bits: int) -> int:
        """Each value of the lattice adds its rounding to the residual."""
        return bits + self.gap_bits + self._row(bits).length.bit_length() + 4

    def cost(self, bits: int) -> float:
        return IMPORT_SECONDS["numpy"] + self._plan(bits)[0]

    def factors(self, bits: int, budget: Budget) -> Factors:
        with IMPORTING:
            from .guess import Factors
        found = Factors(self.law, self._row(bits), self.tilt, self.point(bits), budget)
        found.refine(*self._plan(bits)[1:], bits, budget)
        return found

    def _listed(self, bits: int) -> MassRow:
        row = MassRow(self.law, lambda count: self._last(count, bits + self.gap_bits + 4))
        if not row.least < 0 < row.least + row.length - 1:
            raise Inapplicable
        return row

    def _last(self, count: Count, bits: int) -> int:
        """Where the tilted masses of a count have fallen to about 2^−bits."""
        with precision(128):
            transform, tilt = count.transform(), self.tilt * ball(count.scale)
            mean = transform.slope(acb(self.tilt)).real / ball(count.scale)
            least = transform.value(acb(self.tilt)).real / arb(2) ** bits

            def is_far(k: int) -> bool:
                return bool(k > mean + 1 and k * count.mass(1, k) * (tilt * k).exp() < least)

            return bisect.bisect(range(_LONGEST_COUNT)[: count.most], 0, key=is_far)

    def _plan(self, bits: int) -> tuple[float, int, int]:
        """The seconds, the length of a transform, and how many of them cover half the circle."""
        values, point = self._row(bits).length, self.point(bits)
        if values * _BALLS_PER_VALUE * ball_bytes(point) > MAX_BYTES:
            return math.inf, 0, 0
        length = min(odd << (2 * values // odd + 512).bit_length() for odd in (1, 3, 5))
        step = values * (Price.factor_value + point * Price.factor_value_bit)
        plans = []
        for gain in _GAINS:
            with precision(64):  # N points alias e^(−cN)
                passes = (
                    floor((gain + _LOST_BITS) * arb.const_log2() / (2 * length * self.tilt)) + 1
                )
            seconds = size(passes) * length * Price.factor_node + (1.5 + bits / gain) * step
            plans.append((seconds, length, passes))
        return min(plans)


class FactorProduct(Method[LadderFactor]):
    """Its law and bits are the contour's. Its time grows with the span, and with 1/γ."""

    name = "product"
    library = "numpy"

    def __init__(self, contour: FactorContour) -> None:
        if not (isinstance(contour.start, Saddle) and is_wide(contour.law)):
            raise Inapplicable
        self.contour = contour
        self.saddle = contour.start
        self.factoring = Factoring(contour.law, self.saddle)

    def _accuracy(self, bits: int) -> int:
        """The errors are absolute, and if the walk seldom rises A₊ is only about L(c)."""
        return self.contour.accuracy(bits) + max(-magnitude(self.saddle.size), 0)

    def working_bits(self, bits: int) -> int:
        return self.factoring.point(self._accuracy(bits)) + self.saddle.guard + 40

    def cost(self, bits: int) -> float:
        return self.factoring.cost(self._accuracy(bits))

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        factors = self.factoring.factors(self._accuracy(bits), budget)
        root = lundberg(self.contour.law, self.saddle, budget)
        upper = factors.upper(self.contour.order)
        return LadderFactor(upper, factors.lower(arb(0)), factors.lower((-root).exp()))
