"""Products of polynomials, made safe.

FLINT up to 3.6 can give a coefficient of a product the wrong sign (its pull request 2790), and
Arb's ball then misses. The faulty sign test is in the Schönhage–Strassen product, and runs only
if a factor has a negative coefficient. Arb hands that product its midpoints times powers of two,
and multiplies by a linear factor term by term. So FLINT gets only factors with no negative
coefficient here, or a linear one. Products of matrices never reach that test.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from flint import acb, acb_poly, arb, arb_poly, fmpq_poly, fmpz_poly

_Polynomial = TypeVar("_Polynomial", fmpz_poly, arb_poly, acb_poly)
_Real = TypeVar("_Real", fmpz_poly, arb_poly)


def product(first: arb_poly, second: arb_poly) -> arb_poly:
    if _has_linear_factor(first, second):
        return first * second
    return _from_signed_parts(*_signed_parts(first), *_signed_parts(second))


def integer_product(first: fmpz_poly, second: fmpz_poly) -> fmpz_poly:
    a = fmpz_poly([x if x > 0 else 0 for x in first.coeffs()])
    c = fmpz_poly([x if x > 0 else 0 for x in second.coeffs()])
    return _from_signed_parts(a, a - first, c, c - second)


def complex_product(first: acb_poly, second: acb_poly) -> acb_poly:
    a, b = _real_and_imaginary(first)
    c, d = _real_and_imaginary(second)
    real = product(a, c) - product(b, d)
    imag = product(a, d) + product(b, c)
    return acb_poly([acb(real[k], imag[k]) for k in range(max(len(real), len(imag)))])


def from_complex_roots(roots: Sequence[acb]) -> acb_poly:
    """Π(x − root)."""
    return _product_of([acb_poly([-root, 1]) for root in roots], complex_product, acb_poly([1]))


def irreducible_factors(polynomial: fmpq_poly | fmpz_poly) -> list[tuple[fmpq_poly, int]]:
    """With their multiplicities. FLINT finds them, and we check their product."""
    integral = fmpq_poly(polynomial).numer()
    content, factors = integral.factor()
    repeated = [factor for factor, multiplicity in factors for _ in range(multiplicity)]
    if _product_of(repeated, integer_product, fmpz_poly([1])) * content != integral:
        raise ArithmeticError("FLINT factored a polynomial wrongly")
    return [(fmpq_poly(factor), multiplicity) for factor, multiplicity in factors]


def _product_of(
    factors: Sequence[_Polynomial],
    multiply: Callable[[_Polynomial, _Polynomial], _Polynomial],
    one: _Polynomial,
) -> _Polynomial:
    if len(factors) <= 1:
        return factors[0] if factors else one
    half = (len(factors) + 1) // 2
    left = _product_of(factors[:half], multiply, one)
    right = _product_of(factors[half:], multiply, one)
    return multiply(left, right)


def _from_signed_parts(a: _Real, b: _Real, c: _Real, d: _Real) -> _Real:
    """(a − b)(c − d), where a, b, c and d have no negative coefficient."""
    return (a * c + b * d) - (a * d + b * c)


def _has_linear_factor(first: arb_poly, second: arb_poly) -> bool:
    return len(first) <= 2 or len(second) <= 2


def _is_negative(coefficient: arb) -> bool:
    """Only the midpoint goes into the product of integers. Radii have no sign."""
    return bool(coefficient.mid() < 0)


def _signed_parts(polynomial: arb_poly) -> tuple[arb_poly, arb_poly]:
    """The coefficients that are not negative, and minus the others."""
    zero = arb(0)
    coefficients = polynomial.coeffs()
    positive = [zero if _is_negative(c) else c for c in coefficients]
    negative = [-c if _is_negative(c) else zero for c in coefficients]
    return arb_poly(positive), arb_poly(negative)


def _real_and_imaginary(polynomial: acb_poly) -> tuple[arb_poly, arb_poly]:
    coefficients = polynomial.coeffs()
    return arb_poly([c.real for c in coefficients]), arb_poly([c.imag for c in coefficients])
