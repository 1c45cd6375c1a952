"""Fractions rounded to decimals and doubles in a stated direction."""

import functools
import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

from .rationals import text


def rounded(number: Fraction, digits: int, rounding: str) -> Decimal:
    """`number` to `digits` significant digits, whatever the caller's decimal context."""
    top, bottom = (Decimal(text(part)) for part in number.as_integer_ratio())
    return context(digits, rounding).divide(top, bottom)


@functools.lru_cache(maxsize=64)
def context(digits: int, rounding: str) -> Context:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, capitals=1, clamp=0, traps=[])


def shortest(number: Fraction) -> str:
    """A short decimal that is exact, or else the fraction."""
    decimal = rounded(number, 30, ROUND_FLOOR)
    return written(decimal) if Fraction(decimal) == number else text(number)


def approximate(number: Fraction, digits: int) -> str:
    """For a message: to so many digits, after ≈ unless that is exact."""
    decimal = rounded(number, digits, ROUND_HALF_EVEN)
    return ("" if Fraction(decimal) == number else "≈") + written(decimal)


def to_places(number: Fraction, places: int) -> Decimal:
    """`number` to `places` decimals, ties to even."""
    return Decimal(f"{text(round(number * Fraction(10) ** places))}E{-places}")


def written(number: Decimal) -> str:
    """Plain notation for moderate sizes, and otherwise an exponent."""
    return format(number, "f" if -6 <= number.adjusted() <= 20 else "e")


def exponent(number: Fraction) -> int:
    """⌊log₁₀ number⌋ for a positive number."""
    top, bottom = number.as_integer_ratio()
    guess = math.floor(math.log10(top) - math.log10(bottom))
    tries = guess + 1, guess, guess - 1
    return next(e for e in tries if bottom * 10 ** max(e, 0) <= top * 10 ** max(-e, 0))


def nearest_double(number: Fraction | float) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
