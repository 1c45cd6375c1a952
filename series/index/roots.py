"""Lattice arms, from the roots of the Wiener–Hopf polynomial; see docs/methods/roots.md."""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, fmpq_poly

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.laws.wiener_hopf import split_roots
from keener.exact.numbers.polynomials import from_complex_roots

from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable
from ..control.prices import Price, length
from ..control.strides import ball_bytes
from .spitzer import Halves, Series, SumMethod, Sums

_BALLS_PER_ROOT = 24  # complex copies, at up to twice the precision, while Arb refines them


class Factorisation(NamedTuple):
    """F(z) = z^m·(1 − β·Σ p_k·z^k) = Π(z − inner) · leading·Π(z − outer)."""

    inner: list[acb]
    outer: list[acb]
    leading: arb
    ratio: arb

    @classmethod
    def of(cls, law: LatticeLaw, discount: Fraction) -> "Factorisation":
        ratio = law.ratio.ball()
        factors = split_roots(law, discount)
        inner = [root for factor in factors for root in factor.inner * factor.multiplicity]
        outer = [root for factor in factors for root in factor.outer * factor.multiplicity]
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


def polynomial_cost(polynomial: fmpq_poly, bits: int) -> float:
    """Estimated seconds for the roots; infinite past the memory limit."""
    degree = max(polynomial.degree(), 0)
    if degree * _BALLS_PER_ROOT * ball_bytes(bits) > MAX_BYTES:
        return math.inf
    coefficient_bits = polynomial.numer().height_bits()
    sweeps = 6 + math.log2(degree + 2)
    per_pair = sweeps * Price.root_pair
    if degree > 2:
        per_pair += coefficient_bits * Price.root_pair_coefficient_bit
    return (degree + 2) ** 2 * per_pair * length(max(bits, coefficient_bits // 4))


def _log_product(factors: list[acb]) -> arb:
    """The logarithm of a product that is known to be positive."""
    return math.prod(map(abs, factors), start=arb(1)).log()


def _ladder_masses(roots: list[acb]) -> list[arb]:
    """The c_j of Π(1 − root·w) = 1 − Σ c_j·w^j."""
    *lower_coefficients, _ = from_complex_roots(roots).coeffs()
    return [-coefficient.real for coefficient in reversed(lower_coefficients)]
