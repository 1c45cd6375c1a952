"""The least risk, where A falls and B rises by single steps of one lattice."""

import math

import sympy

from keener.exact.numbers.errors import InputError
from keener.formulas.arms import Formulas, Lattice
from keener.formulas.polynomials import Expr
from keener.formulas.region import Region

_MAX_POWER = 10_000
_WRITTEN_OUT = 3  # terms of a geometric sum


def least_risk(
    first: Formulas, second: Formulas, costs: tuple[Expr, Expr], prior: Expr, region: Region
) -> Expr:
    """The piece of it that holds the point. The letters are those of docs/methods/risk.md."""
    if not (
        isinstance(first, Lattice)
        and isinstance(second, Lattice)
        and first.m == second.n == 1
        and (r := _ratio(first, region)) == _ratio(second, region)
    ):
        raise InputError(
            "the risk has a formula only if both arms are on one lattice, "
            "and A falls and B rises by single steps"
        )
    # M_A and M_B are geometric, with these ratios.
    a, c = region.tidy(1 - first.halves.below), region.tidy(1 - second.halves.above)
    weight1, weight2 = prior * costs[0] / second.index, (1 - prior) * costs[1] / first.index
    y = region.tidy(weight1 / weight2)
    k = _piece(y, r, region)

    def powers(x: Expr, count: int, is_one: bool) -> Expr:
        """x + x² + … + x^count. Only β = 1 can make x equal to 1, which its form may hide."""
        if is_one:
            return count
        x = region.tidy(x)
        if count <= _WRITTEN_OUT:
            return sympy.Add(*(x**v for v in range(1, count + 1)))
        if first.discount.free_symbols:
            region.require_a_discount(first.discount)
        return x * (1 - x**count) / (1 - x)

    if k >= 1:
        g1, g2 = a**k / (1 - a), 1 / (1 - c) + powers(a * r, k - 1, first.has_inverse)
    else:
        g1, g2 = 1 / (1 - a) + powers(c * r, -k, second.has_one), c ** (1 - k) / (1 - c)
    risk = (1 - a) * (1 - c) / (1 - a * c * r) * (weight1 * g1 + weight2 * g2)
    return region.tidy(risk) if abs(k) <= _WRITTEN_OUT else risk


def _ratio(arm: Lattice, region: Region) -> Expr:
    return region.tidy(arm.law.ratio).xreplace(arm.law.tilt)


def _piece(y: Expr, r: Expr, region: Region) -> int:
    """The k with r^(k−1) ≤ y ≤ r^k, which becomes a condition. So k itself is only a guess."""
    k = math.ceil(
        (sympy.log(y) / sympy.log(r)).xreplace(region.near).evalf(60) - sympy.S(10) ** -50
    )
    if abs(k) > _MAX_POWER:
        raise InputError(f"the formula is too large: the prior is {abs(k):,} steps from ξ*")
    region.require(sympy.Le(r ** (k - 1), y), sympy.Le(y, r**k))
    return int(k)
