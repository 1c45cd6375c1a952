"""A₊ of a finite lattice law, from the zeros of 1 − φ; see docs/methods/walks.md.

With z = e^u, 1 − h₊ = Π(1 − z/outer) and 1 − h₋ = Π(1 − inner/z). The zero at 1 counts as inner,
and at zero drift as outer too.
"""

import functools
import itertools
import math
from fractions import Fraction

from flint import acb, arb, ctx, fmpq_poly

from keener.exact.laws.lattice import MAX_LATTICE_DIGITS, MAX_SPAN
from keener.exact.numbers.algebraic import roots
from keener.exact.numbers.balls import magnitude, precision, total
from keener.exact.numbers.polynomials import irreducible_factors
from keener.exact.numbers.rationals import to_fmpq

from ..control.budget import Budget
from ..control.method import Inapplicable, Method
from ..factor.lundberg import Saddle
from ..index.roots import polynomial_cost
from ..laws.law import StepLaw
from ..numerics.power_series import logarithm
from .factor import FactorContour, LadderFactor


class FactorRoots(Method[LadderFactor]):
    """For the law of this contour, and with the same meaning of bits."""

    name = "roots"
    interruptible = False

    def __init__(self, contour: FactorContour) -> None:
        self.contour = contour
        self.polynomial = _without_one(contour.law)

    def working_bits(self, bits: int) -> int:
        """If the walk seldom rises, the terms of the zeros cancel down to about L(c)."""
        start = self.contour.start
        rarity = max(-magnitude(start.size), 0) if isinstance(start, Saddle) else 0
        return self.contour.working_bits(bits) + rarity

    def cost(self, bits: int) -> float:
        return polynomial_cost(self.polynomial, self.working_bits(bits))

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        inner, outer = split_zeros(self.polynomial)
        order = self.contour.order
        upper = [arb(0)] * (order + 1)
        for zero in outer:
            upper = [x - y for x, y in zip(upper, _log_factor(zero, order), strict=True)]
        leading = arb(abs(self.polynomial.leading_coefficient()))
        tie = -leading.log() - total(abs(zero).log() for zero in outer)
        if not self.contour.law.drift:  # the factor 1 − e^u, over −u
            at_one = logarithm([1 / arb.fac_ui(k + 1) for k in range(order + 1)])
            upper = [x - y for x, y in zip(upper, at_one, strict=True)]
            return LadderFactor(upper, tie, lower=arb("nan"))
        nearest = functools.reduce(arb.min, map(abs, outer))  # e^γ
        below = -total(abs(1 - zero / nearest).log() for zero in [acb(1), *inner])
        return LadderFactor(upper, tie, tie + below)


def _without_one(law: StepLaw) -> fmpq_poly:
    """z^m·(1 − φ) for the longest step down m, over z − 1, and at zero drift over its square."""
    lowest, highest = law.support()
    if law.span is None or (highest - lowest).upper > MAX_SPAN:
        raise Inapplicable
    span = int((highest - lowest).upper)
    transform = fmpq_poly([1])
    for piece in law.pieces:
        if (masses := piece.as_exponential_sum(span + 1)) is None:
            raise Inapplicable
        transform *= from_lowest(masses)  # no coefficient is negative
        if span * transform.denom().bit_length() * math.log10(2) > MAX_LATTICE_DIGITS:
            raise Inapplicable
    whole = fmpq_poly([1]).left_shift(int(-lowest.lower)) - transform
    return over_z_less_one(whole if law.drift else over_z_less_one(whole))


def from_lowest(masses: dict[Fraction, Fraction]) -> fmpq_poly:
    """Σ mass·z^(value − least value), for whole values."""
    values = range(int(min(masses)), int(max(masses)) + 1)
    return fmpq_poly([to_fmpq(masses.get(Fraction(value), 0)) for value in values])


def over_z_less_one(polynomial: fmpq_poly) -> fmpq_poly:
    """For one that vanishes at 1, the quotient's coefficients are minus its partial sums."""
    sums = itertools.accumulate(polynomial.coeffs())
    return fmpq_poly([-partial for partial in sums])


def split_zeros(polynomial: fmpq_poly) -> tuple[list[acb], list[acb]]:
    """The zeros inside and outside the unit circle. None lies on it, so precision decides each."""
    zeros = [
        zero
        for factor, multiplicity in irreducible_factors(polynomial)
        for zero in roots(factor) * multiplicity
    ]
    inner = [zero for zero in zeros if abs(zero) < 1]
    outer = [zero for zero in zeros if abs(zero) > 1]
    if len(inner) + len(outer) == len(zeros):
        return inner, outer
    with precision(2 * ctx.prec):
        return split_zeros(polynomial)


def _log_factor(zero: acb, order: int) -> list[arb]:
    """The series of log|1 − e^u/zero|, where 1 − e^u/zero = (1 − 1/zero)·(1 − v·(e^u − 1))."""
    v = 1 / (zero - 1)
    _, *rest = logarithm([acb(1), *(-v / arb.fac_ui(k) for k in range(1, order + 1))])
    return [abs(1 - 1 / zero).log(), *(term.real for term in rest)]
