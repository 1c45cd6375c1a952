"""Arrays of Python's integers as fixed-point numbers, which are exact and never wrap."""

import math
from typing import TypeAlias

import numpy as np
from flint import arb, fmpz_poly
from numpy.typing import NDArray

from keener.exact.numbers.balls import floor

Wholes: TypeAlias = NDArray[np.object_]


def rounded_down(value: arb, point: int) -> int:
    """At most 2^point times a number that is not negative."""
    return max(floor((value * arb(2) ** point).lower()), 0)


def powers_rounded_down(exponent: arb, count: int, point: int) -> Wholes:
    """At most 2^point·e^(j·exponent) for each j < count, as products from two short tables."""
    side = math.isqrt(count) + 1
    coarse, fine = (
        np.array([rounded_down((exponent * (k * step)).exp(), point) for k in range(side)], object)
        for step in (side, 1)
    )
    powers: Wholes = np.multiply.outer(coarse, fine).ravel()[:count] >> point
    return powers


def coefficients(polynomial: fmpz_poly, count: int) -> Wholes:
    found = list(map(int, polynomial.truncate(count).coeffs()))
    return np.array(found + [0] * (count - len(found)), object)
