"""The region on which a formula holds: where the signs that it used are those at one point."""

from collections.abc import Mapping
from typing import Any

import sympy

from keener.exact.numbers.errors import InputError, quoted
from keener.formulas.polynomials import Expr, Factored, factored
from keener.series.control.budget import Budget


class Region:
    """It starts as all points, and shrinks round `near` as a derivation goes on."""

    def __init__(self, near: Mapping[Expr, Expr], budget: Budget) -> None:
        self.near = dict(near)
        self.budget = budget
        self._positive: dict[Expr, None] = {}  # irreducible polynomials, in the order of their use
        self._relations: dict[Any, None] = {}

    def sign(self, expression: Expr) -> int:
        """The sign of a rational function. From now on each of its factors keeps its own."""
        self.budget.check()
        constant, powers = self.oriented(factored(expression))
        for factor in powers:
            if factor.xreplace(self.near) == 0:
                raise InputError(
                    f"near: {quoted(factor)} is 0 there, and the formula depends on its sign; "
                    "choose a point on one side"
                )
            self._positive[factor] = None
        return int(sympy.sign(constant))

    def require(self, *relations: Any) -> None:
        self._relations |= {relation: None for relation in relations if relation != sympy.true}

    def require_a_discount(self, discount: Expr) -> None:
        """For a formula that fails at β = 1."""
        if discount.xreplace(self.near) == 1:
            raise InputError("discount: this formula needs one below 1")
        self._relations = {
            discount < 1 if x == (discount <= 1) else x: None for x in self._relations
        }
        self.require(discount < 1)  # in case sympy's assumptions had settled the other

    def oriented(self, product: Factored) -> Factored:
        """The same product, of factors that are not negative at the point."""
        constant, powers = product.constant, {}
        for factor, power in product.powers.items():
            sign = -1 if factor.xreplace(self.near).is_negative else 1
            constant *= sympy.Integer(sign) ** power
            powers[sign * factor] = power
        return Factored(constant, powers)

    def tidy(self, expression: Expr) -> Expr:
        """A rational function as such a product, and anything else as it is."""
        powers = expression.atoms(sympy.Pow)
        if expression.atoms(sympy.Function) or not all(power.exp.is_Integer for power in powers):
            return expression
        return self.oriented(factored(expression)).expression

    def is_nonnegative(self, factor: Expr) -> bool:
        """Whether that is one of the conditions."""
        return factor in self._positive or sympy.Le(0, factor) in self._relations

    @property
    def is_convex(self) -> bool:
        """Whether each sign so far is that of a linear function, or leaves an interval."""
        return all(len(f.free_symbols) == 1 or is_linear(f) for f in self._positive)

    @property
    def conditions(self) -> list[Any]:
        """The signs of polynomials in one symbol become the interval round the point."""
        intervals = [end for symbol in self.near for end in self._interval(symbol)]
        others = [_positive(f) for f in self._positive if len(f.free_symbols) > 1]
        found = dict.fromkeys([*intervals, *others, *self._relations])
        return [relation for relation in found if relation != sympy.true]

    def _interval(self, symbol: Expr) -> list[Any]:
        factors = (f for f in self._positive if f.free_symbols == {symbol})
        polynomial = sympy.Poly(sympy.Mul(*factors), symbol)
        roots = polynomial.real_roots()
        below = polynomial.count_roots(sup=self.near[symbol])
        lower = [sympy.Lt(root, symbol) for root in roots[:below][-1:]]
        return lower + [sympy.Lt(symbol, root) for root in roots[below:][:1]]


def is_linear(expression: Expr) -> bool:
    return not any(expression.diff(symbol).free_symbols for symbol in expression.free_symbols)


def _positive(polynomial: Expr) -> Any:
    """As in q < p, with each term on the side where it has no minus sign."""
    smaller = -sympy.Add(*(term for term in polynomial.args if term.could_extract_minus_sign()))
    return sympy.Lt(smaller, polynomial + smaller)
