"""The roots of a Wiener–Hopf polynomial, and a lattice arm's index as an algebraic number.

F(z) = z^m·(1 − β·Σ p_k·z^k) = F_in·F_out, and V = F_in(1)·F_out(1/r). See docs/methods/roots.md.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import acb, arb, ctx, fmpq_poly, fmpz, fmpz_mpoly_ctx

from ..numbers.algebraic import Algebraic, is_small, roots
from ..numbers.balls import precision
from ..numbers.polynomials import irreducible_factors
from ..numbers.power_sums import Check, of_products
from ..numbers.rationals import to_fmpq
from .lattice import LatticeLaw


class SplitRoots(NamedTuple):
    """The roots of one irreducible factor, inside and outside a circle."""

    inner: list[acb]
    outer: list[acb]
    multiplicity: int


def split_roots(
    polynomial: fmpq_poly, squared_radius: Callable[[], arb] = lambda: arb(1)
) -> list[SplitRoots]:
    """The roots, factor by factor. None may lie on the circle, so that precision decides each."""
    bound = squared_radius()
    factors = []
    for factor, multiplicity in irreducible_factors(polynomial):
        found = roots(factor)
        inner = [root for root in found if abs(root) * abs(root) < bound]
        outer = [root for root in found if abs(root) * abs(root) > bound]
        if len(inner) + len(outer) < len(found):
            with precision(2 * ctx.prec):
                return split_roots(polynomial, squared_radius)
        factors.append(SplitRoots(inner, outer, multiplicity))
    return factors


def inner_and_outer(factors: list[SplitRoots]) -> tuple[list[acb], list[acb]]:
    """The roots of all factors, each as often as it is repeated."""
    inner = [root for factor in factors for root in factor.inner * factor.multiplicity]
    outer = [root for factor in factors for root in factor.outer * factor.multiplicity]
    return inner, outer


def arm_roots(law: LatticeLaw, discount: Fraction) -> list[SplitRoots]:
    """The roots of F, split by the circle |z|² = 1/r."""
    polynomial = law.polynomial(discount)
    if law.state == 1:
        return split_roots(polynomial, lambda: 1 / law.ratio.ball())
    ratio = law.ratio.ball()  # the polynomial is in w = rz
    return [
        SplitRoots([w / ratio for w in inner], [w / ratio for w in outer], multiplicity)
        for inner, outer, multiplicity in split_roots(polynomial, law.ratio.ball)
    ]


def index_polynomial(
    rising: Sequence[Any],
    ratio: tuple[Any, Any],
    outer: int,
    has_roots: tuple[bool, bool],
    check: Check,
) -> list[Any]:
    """A monic polynomial, falling, whose root of greatest modulus is V·D·(numerator of r)^(m+n).

    `rising` has the coefficients of D·F, and `ratio` the numerator and denominator of r. They are
    integers or integer polynomials. `outer` is n, and `has_roots` says whether 1 and 1/r are roots.
    """
    top, bottom = ratio
    # Σ c_k·(top·w + bottom)^k·(top·w + top)^(m+n−k), by Horner's rule. Its roots are the −g(z).
    moved, power = [rising[-1]], [top**0]
    for coefficient in reversed(rising[:-1]):
        check()
        power = _times_linear(power, top, top)
        moved = _times_linear(moved, top, bottom)
        moved = [a + coefficient * b for a, b in zip(moved, power, strict=True)]
    has_one, has_inverse = has_roots  # where g is ∞, and 0
    return of_products(moved[has_one : len(moved) - has_inverse], outer - has_one, check)


def _times_linear(falling: list[Any], slope: Any, constant: Any) -> list[Any]:
    return [slope * a + constant * b for a, b in zip([*falling, 0], [0, *falling], strict=True)]


def algebraic_index(
    law: LatticeLaw, discount: Fraction, max_degree: int, check: Check
) -> Algebraic | None:
    """V of a law with steps of both signs, or None past `max_degree` or our limit on size."""
    if law.is_wide or law.span > max_degree + 2:
        return None
    law = law.mirror() if law.state == 2 else law
    polynomial = law.polynomial(discount)
    ratio = law.ratio.rational
    has_one = polynomial(1) == 0
    has_inverse = discount == 1 if ratio is None else polynomial(to_fmpq(1 / ratio)) == 0
    outer = law.span - law.depth
    degree = law.ratio.degree * math.comb(law.span - has_one - has_inverse, outer - has_one)
    ratio_bits = max(map(int.bit_length, law.ratio.coefficients))
    bits = polynomial.numer().height_bits() + outer * ratio_bits
    if ratio is None:  # its resultant is slow, and cannot be interrupted
        bits *= 16
    if degree > max_degree or not is_small(degree, bits):
        return None

    x, r = fmpz_mpoly_ctx.get(("x", "r")).gens()
    top, bottom = (r, 1) if ratio is None else map(fmpz, ratio.as_integer_ratio())
    rising = [c * top**0 for c in polynomial.numer().coeffs()]
    monic = index_polynomial(rising, (top, bottom), outer, (has_one, has_inverse), check)
    scale = polynomial.denom() * top**law.span
    in_x = [c * scale**k for k, c in enumerate(reversed(monic))]
    if ratio is None:  # take the product over the conjugates of r
        minimal = sum(c * r**k for k, c in enumerate(law.ratio.coefficients))
        in_both: Any = sum(c * x**k for k, c in enumerate(in_x))
        norm = in_both.resultant(minimal, "r")
        in_x = [norm[k, 0] for k in range(degree + 1)]

    def value() -> arb:
        check()
        inside, outside = inner_and_outer(arm_roots(law, discount))
        gaps = [1 - z for z in inside] + [1 / law.ratio.ball() - z for z in outside]
        return math.prod(gaps, start=acb(polynomial.leading_coefficient())).real

    return Algebraic.among_roots(fmpq_poly(in_x), value)
