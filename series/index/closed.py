"""Closed forms: arms that move one way only, and exponential observations."""

from flint import arb, ctx

from keener.exact.numbers.balls import ball, log, precision
from keener.exact.numbers.rationals import height

from ..control.budget import Budget
from ..control.method import Inapplicable
from ..control.prices import Price, length
from .spitzer import Halves, Series, SumMethod, Sums


class OneSided(SumMethod):
    """If every finite step is negative, P(Sₙ<0) = φ(1)ⁿ and so N = −log(1 − β·φ(1))."""

    name = "one-sided"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.moving = series.reduced()
        self.rises = self.moving.arm.rises
        if self.rises and self.moving.arm.mirror().rises:
            raise Inapplicable

    def cost(self, bits: int) -> float:
        return 0.0

    def _sum(self, bits: int, budget: Budget) -> Sums:
        with precision(ctx.prec + self.moving.guard):
            half = -(-self._finite_mass()).log1p()
        halves = Halves(half, arb(0), arb(0))
        return self.series.restored(Sums.of_halves(halves.mirror() if self.rises else halves))

    def _finite_mass(self) -> arb:
        """β·φ(0) or β·φ(1). A list of steps gives it exactly, with no logarithm for each."""
        law = self.moving.arm.finite
        if law is None:
            return self.moving.transform(0 if self.rises else 1)
        return ball(self.moving.discount * (law.mass.q if self.rises else law.mass.p))


class Lambert(SumMethod):
    """Exponential observations with rates in the ratio r < 1; see docs/methods/continuous.md."""

    name = "lambert"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if (ratio := series.arm.exponential_ratio) is None or not series.discount:
            raise Inapplicable
        self.mirrored = ratio < 1
        self.ratio = min(ratio, 1 / ratio)
        self.extra_bits = 4 * height(self.ratio) + height(series.discount)

    def cost(self, bits: int) -> float:
        return Price.lambert_value * length(bits + self.extra_bits)

    def _sum(self, bits: int, budget: Budget) -> Sums:
        discount = self.series.discount
        with precision(ctx.prec + self.extra_bits):
            ratio = ball(self.ratio)
            fall = -log(self.ratio)
            jump_rate = ball(1 / (1 - self.ratio))
            if discount == 1:
                root = arb(1)
                index = 1 - ratio - ratio * fall
            else:  # the root t₀ > 1 of β·r^t = 1 − t(1 − r)
                argument = -jump_rate * ball(discount) * fall * (-jump_rate * fall).exp()
                root = jump_rate + argument.lambertw() / fall
                index = ball(1 - discount) * ratio * root / (root - 1)
            below = (jump_rate / root).log()
            above = -index.log() - below
        halves = Halves(below, arb(0), above)
        return Sums.of_halves(halves.mirror() if self.mirrored else halves)
