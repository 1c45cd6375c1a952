"""Our own functions for sympy, above all the largest real root of a polynomial."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy
from flint import arb, arb_poly, fmpq

from keener.exact.numbers.balls import midpoint, precision
from keener.formulas.polynomials import Expr, Factored, Polynomial, Ring, factored
from keener.formulas.region import Region

_MOST_TRIES = 7


class exp(sympy.Function):  # type: ignore[misc]
    """sympy's own makes exp(κ·log r) a fraction, which for close rates has millions of digits."""

    __module__ = "keener"  # for pickles

    def fdiff(self, argindex: int = 1) -> Expr:
        return self

    def doit(self, **hints: bool) -> Expr:
        return sympy.exp(self.args[0].doit(**hints))


class LargestRoot(sympy.Function):  # type: ignore[misc]
    """LargestRoot(c1, …, cd) is the largest real root of x^d + c1·x^(d−1) + … + cd.

    In a formula it is positive, and so is each derivative of the polynomial there. sympy can
    differentiate and evaluate such a root.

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
        value = _settled(self.args, 64 * (1 + bits // 64))
        return None if value is None else sympy.Float(value, precision=bits)


@functools.lru_cache(maxsize=256)
def _settled(coefficients: tuple[Expr, ...], bits: int) -> Expr | None:
    """Roots that are close together take many more bits, so two tries must agree."""
    if any(c.free_symbols for c in coefficients):
        return None
    tries = (_approximate(coefficients, (bits + 64) * 2**k) for k in range(_MOST_TRIES))
    for rough, fine in itertools.pairwise(tries):
        if rough is not None and fine is not None and abs(fine - rough) * 2**bits <= abs(fine):
            return fine
    return None


def _approximate(coefficients: tuple[Expr, ...], bits: int) -> Expr | None:
    inner = {root: root.evalf(bits // 3) for root in sympy.Tuple(*coefficients).atoms(LargestRoot)}
    rising = [c if c.is_Number else c.xreplace(inner).evalf(bits // 3) for c in coefficients[::-1]]
    if not all(c.is_Number and c.is_finite for c in rising):
        return None
    exact = (fmpq(c.p, c.q) for c in map(sympy.Rational, rising))
    with precision(bits):
        root = _from_above(arb_poly([*exact, 1]))
    return None if root is None else sympy.Rational(midpoint(root))


def _from_above(monic: arb_poly) -> arb | None:
    """Newton's method, which clusters among the other roots do not slow.

    It finds the largest real root if every derivative is positive there, as in a formula.
    """
    sizes = (c.abs_upper().root(k) for k, c in enumerate(monic.coeffs()[::-1]) if k and c != 0)
    x = 2 * max((size.upper() for size in sizes), default=arb(0))  # Fujiwara's bound
    slope = monic.derivative()
    while monic(x) > 0 and slope(x) > 0 and (lower := (x - monic(x) / slope(x)).mid()) < x:
        x = lower
    return x if all(c > 0 for c in monic(arb_poly([x, 1])).coeffs()[1:]) else None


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
