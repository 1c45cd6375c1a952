"""Lattice arms, from the roots of the Wiener–Hopf polynomial; see docs/methods/roots.md."""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.laws.wiener_hopf import arm_roots, inner_and_outer
from keener.exact.numbers.polynomials import from_complex_roots

from ..control.budget import Budget
from ..control.method import Inapplicable
from ..factor.polynomial import polynomial_cost
from .spitzer import Halves, Series, SumMethod, Sums


class Factorisation(NamedTuple):
    """F(z) = z^m·(1 − β·Σ p_k·z^k) = Π(z − inner) · leading·Π(z − outer)."""

    inner: list[acb]
    outer: list[acb]
    leading: arb
    ratio: arb

    @classmethod
    def of(cls, law: LatticeLaw, discount: Fraction) -> "Factorisation":
        ratio = law.ratio.ball()
        inner, outer = inner_and_outer(arm_roots(law, discount))
        leading = arb(law.polynomial(discount).leading_coefficient())
        if law.state == 2:  # the polynomial is in w = rz
            leading *= ratio ** len(outer)
        return cls(inner, outer, leading, ratio)

    def halves(self) -> Halves:
        """e^−N = F_in(1), e^−Z = F_out(0) and e^−(G+Z) = F_out(1/r)."""
        below = _log_product([1 - root for root in self.inner])
        tie = _log_product([acb(self.leading), *(-root for root in self.outer)])
        above = _log_product([1 - 1 / (self.ratio * root) for root in self.outer])
        return Halves(-below, -tie, -above)

    def descending_heights(self) -> list[arb]:
        """The θ1-masses a_1, …, a_m of the strict descending ladder depths."""
        return _ladder_masses(self.inner)

    def ascending_heights(self) -> list[arb]:
        """The θ1-masses b_1, …, b_n of the strict ascending ladder heights."""
        return _ladder_masses([1 / root for root in self.outer])


class Roots(SumMethod):
    name = "roots"
    interruptible = False

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        moving = series.reduced()
        law = moving.arm.lattice
        if law is None or law.is_wide:
            raise Inapplicable
        self.law = law
        self.discount = moving.discount

    def cost(self, bits: int) -> float:
        return roots_cost(self.law, self.discount, bits + self.series.guard)

    def _sum(self, bits: int, budget: Budget) -> Sums:
        sums = Sums.of_halves(Factorisation.of(self.law, self.discount).halves())
        return self.series.restored(sums)


def roots_cost(law: LatticeLaw, discount: Fraction, bits: int) -> float:
    return polynomial_cost(law.polynomial(discount), bits)


def _log_product(factors: list[acb]) -> arb:
    """The logarithm of a product that is known to be positive."""
    return math.prod(map(abs, factors), start=arb(1)).log()


def _ladder_masses(roots: list[acb]) -> list[arb]:
    """The c_j of Π(1 − root·w) = 1 − Σ c_j·w^j."""
    *lower_coefficients, _ = from_complex_roots(roots).coeffs()
    return [-coefficient.real for coefficient in reversed(lower_coefficients)]
