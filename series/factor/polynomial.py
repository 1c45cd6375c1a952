"""The Wiener–Hopf polynomial of a bounded lattice walk, and the cost of finding its roots."""

import itertools
import math
from fractions import Fraction

from flint import fmpq_poly

from keener.exact.numbers.rationals import to_fmpq

from ..control.budget import MAX_BYTES, ball_bytes
from ..control.method import Inapplicable
from ..control.prices import Price, length
from ..laws.law import StepLaw

_BALLS_PER_ROOT = 24  # complex copies, at up to twice the precision, while Arb refines them


def characteristic(
    law: StepLaw, most_span: int, most_values: float = math.inf, most_digits: float = math.inf
) -> fmpq_poly:
    """z^m·(1 − E z^X) for the least step −m, over z − 1, and at zero drift over its square.

    So no root lies on the unit circle. The masses must be rational. The limits are on the span,
    on the values of all pieces together, and on the digits of all coefficients.
    """
    lowest, highest = law.support()
    if law.span is None or (highest - lowest).upper > most_span:
        raise Inapplicable
    span = int((highest - lowest).upper)
    transform = fmpq_poly([1])
    for piece in law.pieces:
        if not (masses := piece.as_exponential_sum(int(min(span + 1, most_values)))):
            raise Inapplicable
        most_values -= len(masses)
        transform *= _from_lowest(masses)  # no coefficient is negative, so the product is safe
        if span * transform.denom().bit_length() * math.log10(2) > most_digits:
            raise Inapplicable
    whole = fmpq_poly([1]).left_shift(int(-lowest.lower)) - transform
    return _over_z_less_one(whole if law.drift else _over_z_less_one(whole))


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


def _from_lowest(masses: dict[Fraction, Fraction]) -> fmpq_poly:
    """Σ mass·z^(value − least value), for whole values."""
    values = range(int(min(masses)), int(max(masses)) + 1)
    return fmpq_poly([to_fmpq(masses.get(Fraction(value), 0)) for value in values])


def _over_z_less_one(polynomial: fmpq_poly) -> fmpq_poly:
    """For one that vanishes at 1, the quotient's coefficients are minus its partial sums."""
    sums = itertools.accumulate(polynomial.coeffs())
    return fmpq_poly([-partial for partial in sums])
