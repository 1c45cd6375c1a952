"""Rational functions of symbols, factored by FLINT, which is far quicker at it than sympy."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import sympy
from flint import fmpz_mpoly, fmpz_mpoly_ctx

Expr: TypeAlias = Any  # of sympy
Polynomial: TypeAlias = Any  # an fmpz_mpoly, whose stubs leave out its operators


class Factored(NamedTuple):
    """A rational `constant` times `powers` of irreducible polynomials."""

    constant: Expr
    powers: dict[Expr, int]

    @property
    def expression(self) -> Expr:
        return sympy.Mul(self.constant, *(f**power for f, power in self.powers.items()))


class Ring:
    """The integer polynomials in the symbols of some expressions, and in one more, x."""

    def __init__(self, expressions: Iterable[Expr]) -> None:
        found = sympy.Tuple(*expressions).free_symbols
        self.symbols = sorted(found, key=sympy.default_sort_key)
        self._context = fmpz_mpoly_ctx.get(("v", 1 + len(self.symbols)))
        self.x, *others = self._context.gens()
        self._variables = dict(zip(self.symbols, others, strict=True))

    def fraction(self, expression: Expr) -> tuple[Polynomial, Polynomial]:
        """The numerator and the denominator of a rational function, in lowest terms."""
        if expression.is_Symbol:
            return self._variables[expression], self._context.constant(1)
        if expression.is_Rational:
            return self._context.constant(expression.p), self._context.constant(expression.q)
        if expression.is_Pow:
            top, bottom = self.fraction(expression.base)
            power = int(expression.exp)
            return (top**power, bottom**power) if power > 0 else (bottom**-power, top**-power)
        if expression.is_Add:
            tops, bottom = self.over_one_denominator(expression.args)
            top = sum(tops)
        else:
            top, bottom = map(math.prod, zip(*map(self.fraction, expression.args), strict=True))
        common = bottom.gcd(top)
        return top / common, bottom / common

    def over_one_denominator(self, expressions: Iterable[Expr]) -> tuple[list[Any], Polynomial]:
        fractions = list(map(self.fraction, expressions))
        common: Polynomial = self._context.constant(1)
        for _, bottom in fractions:
            common *= bottom / common.gcd(bottom)
        return [top * (common / bottom) for top, bottom in fractions], common

    def falling(self, polynomial: Polynomial) -> list[Polynomial]:
        """The coefficients of the powers of x, from the highest down."""
        rows: list[dict[Any, Any]] = [{} for _ in range(polynomial.degrees()[0] + 1)]
        for (power, *others), coefficient in polynomial.terms():
            rows[power][0, *others] = coefficient
        return [self._context.from_dict(row) for row in reversed(rows)]

    def factored(self, top: Polynomial, bottom: Polynomial) -> Factored:
        """Their quotient. Neither has x in it."""
        (above, upper), (below, lower) = top.factor(), bottom.factor()
        powers = Counter({self._expression(f): int(power) for f, power in upper})
        powers.subtract({self._expression(f): int(power) for f, power in lower})
        constant = sympy.Rational(int(above), int(below))
        return Factored(constant, {f: power for f, power in powers.items() if power and constant})

    def _expression(self, polynomial: fmpz_mpoly) -> Expr:
        terms = (
            sympy.Mul(int(c), *(s ** int(k) for s, k in zip(self.symbols, powers[1:], strict=True)))
            for powers, c in polynomial.terms()
        )
        return sympy.Add(*terms)


def factored(expression: Expr) -> Factored:
    ring = Ring([expression])
    return ring.factored(*ring.fraction(sympy.S(expression)))


def is_zero(expression: Expr) -> bool:
    """Whether a rational function is 0 for all values of its symbols."""
    return bool(Ring([expression]).fraction(sympy.S(expression))[0] == 0)
