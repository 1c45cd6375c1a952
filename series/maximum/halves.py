"""The constants of the factor from an arm's half-series, which any method of the index can sum.

A step X that drifts down is, but for the factor γ, the step of an arm under θ2. Then A₊(0) = G,
and A₋(γ) = N.
"""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import magnitude

from ..arms.arm import ArmLaw
from ..arms.listed import LatticeArm
from ..control.budget import Budget
from ..control.method import Method
from ..factor.wiener_hopf import FactorContour, LadderFactor
from ..index.choosing import applicable
from ..index.spitzer import Series, SumMethod


class FactorHalves(Method[LadderFactor]):
    """A method of the index, under its own name. It leaves the cumulants unknown."""

    def __init__(self, summing: SumMethod, order: int) -> None:
        self.summing = summing
        self.order = order
        self._take_after(summing)

    def cost(self, bits: int) -> float:
        return self.summing.cost(bits + 2)

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        below, tie, above = self.summing.run(bits + 2, budget).halves
        return LadderFactor([above, *[arb("nan")] * self.order], tie, tie + below)

    def working_bits(self, bits: int) -> int:
        return self.summing.working_bits(bits + 2)

    def reached(self, result: LadderFactor, bits: int) -> int:
        radius = result.lower.rad() + result.upper[0].rad()
        return -magnitude(radius) if self.anytime and radius > 0 else bits


def by_half_series(
    contour: FactorContour, arm: ArmLaw | None = None
) -> Iterator[Method[LadderFactor]]:
    """`arm` is that of the contour's law, where the user gave one."""
    if arm is None and contour.law.drift and (lattice := contour.law.as_lattice_arm()):
        arm = LatticeArm(lattice)
    for summing in applicable(Series(arm, Fraction(1), halves=True)) if arm else []:
        yield FactorHalves(summing, contour.order)
