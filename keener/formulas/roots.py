"""The largest real root of a polynomial whose coefficients have symbols."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy
from flint import arb, fmpq, fmpq_poly

from keener.exact.numbers.algebraic import roots
from keener.exact.numbers.balls import midpoint, precision
from keener.formulas.polynomials import Expr, Factored, Polynomial, Ring, factored
from keener.formulas.region import Region


class LargestRoot(sympy.Function):  # type: ignore[misc]
    """LargestRoot(c1, …, cd) is the largest real root of x^d + c1·x^(d−1) + … + cd.

    In a formula it is a positive and simple root. sympy can differentiate and evaluate it.

    >>> import keener
    >>> keener.LargestRoot(0, 0, -2).evalf(6)
    1.25992
    """

    __module__ = "keener"
    is_real = True

    def terms(self, x: Expr) -> list[Expr]:
        """Those of its polynomial that are not 0, from the highest power down."""
        return [c * x ** (len(self.args) - k) for k, c in enumerate([1, *self.args]) if c != 0]

    def fdiff(self, argindex: int = 1) -> Expr:
        x = sympy.Dummy()
        slope = sympy.Add(*self.terms(x)).diff(x).subs(x, self)
        return -(self ** (len(self.args) - argindex)) / slope

    def _eval_evalf(self, bits: int) -> Expr | None:
        value = None if self.free_symbols else _approximate(self.args, 256 + 64 * (bits // 32))
        return None if value is None else sympy.Float(value, precision=bits)


@functools.lru_cache(maxsize=256)
def _approximate(coefficients: tuple[Expr, ...], bits: int) -> Expr | None:
    """Roots may be close together, so `bits` must be well above those that are wanted."""
    rising = [c.evalf(bits // 3, maxn=bits) for c in reversed(coefficients)]
    if not all(c.is_Number and c.is_finite for c in rising):
        return None
    exact = (fmpq(c.p, c.q) for c in map(sympy.Rational, rising))
    with precision(bits):
        real = [midpoint(z.real) for z in roots(fmpq_poly([*exact, 1])) if z.imag.is_zero()]
    return sympy.Rational(max(real)) if real else None


def largest_root(falling: Sequence[Polynomial], ring: Ring, region: Region) -> Expr:
    """As a radical up to degree 2."""
    leading, *rest = falling
    monic = [region.oriented(ring.factored(c, leading)).expression for c in rest]
    if len(monic) != 2:
        return LargestRoot(*monic) if len(monic) > 2 else -monic[0]
    centre = -monic[0] / 2
    constant, powers = region.oriented(factored(centre**2 - monic[1]))
    outside = {f: power // 2 for f, power in powers.items() if region.is_nonnegative(f)}
    inside = {f: power - 2 * outside.get(f, 0) for f, power in powers.items()}
    radical = Factored(1, outside).expression * sympy.sqrt(Factored(constant, inside).expression)
    return sympy.together(centre + radical)


def vanishing_factor(polynomial: Polynomial, point: Callable[[int], list[arb]]) -> Polynomial:
    """The irreducible factor that is 0 at a simple root. `point` encloses it, to so many digits."""
    factors = [factor for factor, _ in polynomial.factor()[1] if factor.degrees()[0]]
    digits = 30
    while len(factors) > 1:
        with precision(4 * digits):
            balls = point(digits)
            factors = [factor for factor in factors if _value(factor, balls).contains(0)]
        digits *= 2
    (found,) = factors
    return found


def _value(polynomial: Polynomial, balls: list[arb]) -> Any:
    return sum(math.prod(map(pow, balls, powers), start=arb(c)) for powers, c in polynomial.terms())
