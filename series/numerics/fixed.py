"""Integers as fixed-point numbers, which are exact and never wrap."""

import math

from flint import arb, fmpz_poly

from keener.exact.numbers.balls import floor


def rounded_down(value: arb, point: int) -> int:
    """At most 2^point times a number that is not negative."""
    return max(floor((value * arb(2) ** point).lower()), 0)


def powers_rounded_down(exponent: arb, count: int, point: int) -> list[int]:
    """At most 2^point·e^(j·exponent) for each j < count, as products from two short tables."""
    side = math.isqrt(count) + 1
    coarse, fine = (
        [rounded_down((exponent * (k * step)).exp(), point) for k in range(side)]
        for step in (side, 1)
    )
    return [first * second >> point for first in coarse for second in fine][:count]


def coefficients(polynomial: fmpz_poly, count: int) -> list[int]:
    found = list(map(int, polynomial.truncate(count).coeffs()))
    return found + [0] * (count - len(found))
