"""The roots of a Wiener–Hopf polynomial, and a lattice arm's index as an algebraic number.

F(z) = z^m·(1 − β·Σ p_k·z^k) = F_in·F_out, and V = F_in(1)·F_out(1/r). See docs/methods/roots.md.
"""

import itertools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq_poly

from ..numbers.algebraic import MAX_SECONDS, Algebraic, identifiable, roots
from ..numbers.balls import ball, precision
from ..numbers.polynomials import irreducible_factors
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


def algebraic_index(
    law: LatticeLaw, discount: Fraction, max_degree: int, seconds: float = MAX_SECONDS
) -> Algebraic | None:
    """V for rational r, or None past `max_degree`, our limit on size, or about `seconds`."""
    ratio = law.ratio.rational
    polynomial = law.polynomial(discount)
    if polynomial.is_zero():
        return Algebraic.of(Fraction(0))
    if ratio is None or law.span > max_degree + 2:
        return None
    if law.state == 2:
        return algebraic_index(law.mirror(), discount, max_degree, seconds)
    scale = int(polynomial.denom()) * ratio.numerator ** (law.span - law.depth)
    if not identifiable(law.span - 2, scale):
        return None
    with precision(64):
        sizes = [(len(f.inner), len(f.outer)) for f in arm_roots(law, discount)]
    degree = math.prod(math.comb(inner + outer, inner) for inner, outer in sizes)
    if degree > max_degree or not identifiable(degree, scale):
        return None

    def conjugates() -> list[acb]:
        leading = acb(polynomial.leading_coefficient())
        choices = [_regroupings(factor, ratio) for factor in arm_roots(law, discount)]
        return [math.prod(choice, start=leading) for choice in itertools.product(*choices)]

    return Algebraic.identify(conjugates, scale, seconds)


def _regroupings(factor: SplitRoots, ratio: Fraction) -> list[acb]:
    """The factor's share of V for each choice of which roots count as inner, the true one first."""
    found = factor.inner + factor.outer
    shares = []
    for inner in itertools.combinations(range(len(found)), len(factor.inner)):
        gaps = ((1 if i in inner else ball(1 / ratio)) - root for i, root in enumerate(found))
        shares.append(math.prod(gaps, start=acb(1)) ** factor.multiplicity)
    return shares
