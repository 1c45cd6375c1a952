"""A₊ of a step a·K − b with a drift, for a count K, by cones; see docs/methods/blocks.md."""

from dataclasses import replace

from flint import arb

from keener.exact.numbers.balls import ball, magnitude, precision

from ..control.budget import Budget
from ..control.method import Inapplicable, Method
from ..factor.cones import ConeIntegral, integral_cost
from ..factor.lundberg import Saddle, lundberg
from ..factor.ring import CountWalk
from .factor import FactorContour, LadderFactor

_CAUCHY_BITS = 4  # lost at each order, since the weights reach a sixteenth of the depth
_SERIES_COST = 6  # times that of one sum


class FactorCones(Method[LadderFactor]):
    """For the law of this contour, and with the same meaning of bits."""

    name = "blocks"

    def __init__(self, contour: FactorContour) -> None:
        step = contour.law.as_count()
        if step is None or not isinstance(contour.start, Saddle):
            raise Inapplicable
        self.contour = contour
        self.saddle = contour.start
        self.unit = step.unit
        sign = -1 if step.unit > 0 else 1  # so that this walk is negative where ours is positive
        self.walk = CountWalk(step.mean, step.trials, step.slope, sign)

    def working_bits(self, bits: int) -> int:
        return self._accuracy(bits) + self.saddle.guard + 24

    def _accuracy(self, bits: int) -> int:
        """The errors are absolute, and if the walk seldom rises A₊ is only about L(c)."""
        rarity = max(-magnitude(self.saddle.size), 0)
        return self.contour.accuracy(bits) + rarity + _CAUCHY_BITS * self.contour.order

    def cost(self, bits: int) -> float:
        with precision(64):
            least_phi = -(-self.saddle.size).expm1()
            rate = -least_phi.log() if least_phi < 0.5 else -(-(-self.saddle.size).exp()).log1p()
        return (_SERIES_COST + 2) * integral_cost(self.walk, rate, self._accuracy(bits))

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        bits = self._accuracy(bits)
        rising = ConeIntegral(self.walk, budget)
        series = rising.taylor(rising.plan(bits, with_ties=False), bits, self.contour.order)
        upper = [term * ball(abs(self.unit)) ** k for k, term in enumerate(series)]
        tie = arb(0)
        if self.walk.slope.rational is not None:
            tie = rising.total(rising.plan(bits, with_ties=True), bits) - upper[0]
        # Z + A₋(γ) = Σ Pr(Sₙ ≤ 0)/n for the steps tilted by γ.
        tilted = replace(self.walk, mean=lambda: self._tilted_mean(budget), sign=-self.walk.sign)
        falling = ConeIntegral(tilted, budget)
        return LadderFactor(upper, tie, falling.total(falling.plan(bits, with_ties=True), bits))

    def _tilted_mean(self, budget: Budget) -> arb:
        root = lundberg(self.contour.law, self.saddle, budget)
        return self.walk.circles()(root * ball(abs(self.unit))).mean
