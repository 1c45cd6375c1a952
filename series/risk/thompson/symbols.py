"""What one discounted step of each arm does to e^(−zs), where s is the log-odds."""

from __future__ import annotations

from flint import acb, arb, ctx

from keener.exact.numbers.balls import ball, precision

from ...arms.arm import ArmLaw
from ...bandit import Discounts
from ...index.spitzer import Series

EDGE = 1 / 64

_EDGE_BITS = 5  # a is concave, so a(1/64) ≥ a(1/2)/32


class Symbols:
    """a(z) = 1 − β_A·φ_A(1 − z), and likewise b. Neither arm is uninformative and undiscounted.

    Both are at least m = `least` in modulus wherever EDGE ≤ Re z ≤ 1 − EDGE.
    """

    def __init__(self, first: ArmLaw, second: ArmLaw, discounts: Discounts) -> None:
        self.arms = first, second
        self.discounts = discounts
        self.guard = max(series.guard for series in map(Series, self.arms, discounts)) + _EDGE_BITS
        with precision(64):
            self.least = self.smaller(arb(EDGE)).min(self.smaller(arb(1 - EDGE)))

    def a(self, z: acb) -> acb:
        return self._symbol(0, z)

    def b(self, z: acb) -> acb:
        return self._symbol(1, z)

    def log_ratio(self, z: acb) -> acb:
        """L = log b − log a. Both have a positive real part, so that is the principal value."""
        return (self.b(z) / self.a(z)).log()

    def smaller(self, x: arb) -> arb:
        """An exact number that is at most a(x) and b(x), for a real x."""
        return self.a(acb(x)).real.min(self.b(acb(x)).real).lower()

    def _symbol(self, side: int, z: acb) -> acb:
        with precision(ctx.prec + self.guard):
            return 1 - ball(self.discounts[side]) * self.arms[side].transform(1 - z)
