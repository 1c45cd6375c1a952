"""What a binary floating-point number means, whichever library made it.

It means the short decimal or small fraction that rounds to it. A float of Python or numpy also
means a plain number that it just misses. Any other float means its own value.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, arf

from . import decimals
from .errors import InputError, quoted
from .locks import IMPORTING

DOUBLE_BITS = 53
SHORT_DIGITS = 12  # of a double's 16, so that one in 10,000 computed doubles looks short
FEW_ULPS = 4

_SINGLE_BITS = 24
_SMALL_FRACTION_BITS = 30  # of a double's 53, for the numerator times the denominator
_FULL_DIGITS = 15  # the fewest with which programs print a double in full
_MAX_EXPONENT = 10**6


class Binary(NamedTuple):
    """A float's exact `value`, the `bits` of its format, and its unit in the last place."""

    value: Fraction
    bits: int
    ulp: Fraction

    def is_nearest_to(self, number: Fraction) -> bool:
        """Whether `number` rounds to this float, with ties to even."""
        mantissa = abs(self.value) / self.ulp
        below_a_power_of_two = mantissa == 2 ** (self.bits - 1) and abs(number) < abs(self.value)
        half_gap = self.ulp / 4 if below_a_power_of_two else self.ulp / 2
        distance = abs(number - self.value)
        return distance < half_gap or (distance == half_gap and mantissa % 2 == 0)


def binary_of(number: Any, field: str) -> Binary | None:
    """A float of Python, numpy, mpmath, sympy, flint or gmpy2; None for any other value."""
    if isinstance(number, float):
        if not math.isfinite(number):
            raise _not_finite(number, field)
        return Binary(Fraction(number), DOUBLE_BITS, Fraction(math.ulp(number)))
    if getattr(getattr(number, "dtype", None), "kind", "") == "f" and number.ndim == 0:
        return _from_numpy(number, field)
    if isinstance(number, arb | arf):
        return _from_flint(arb(number), field)
    if getattr(number, "is_Float", True) and hasattr(number, "_mpf_"):
        return _from_mpf(number, field)
    return None


def rounded_from(binary: Binary) -> Fraction | None:
    """The short decimal or small fraction that rounds to the float, if there is one."""
    if binary.value == 0:
        return binary.value
    digits = min(SHORT_DIGITS, int((binary.bits - 1) * math.log10(2)))
    fraction_bits = min(binary.bits, DOUBLE_BITS) * _SMALL_FRACTION_BITS // DOUBLE_BITS
    short = [*_decimals(binary, max(1, digits)), *_convergents(binary.value, 2**fraction_bits)]
    return next(filter(binary.is_nearest_to, short), None)


def just_missed(binary: Binary) -> Fraction | None:
    """The plain number within a few ulps of the float, if there is one.

    A plain number takes half the bits of the format, so that a float is seldom near one by chance.
    A difference such as 1 − 0.97 carries the rounding error of 0.97, so 1 less it is tried too.
    """
    value, bits, _ = binary
    if bits < _SINGLE_BITS:  # a few ulps of such a float are no small error
        return None
    if (number := _plain_near(binary)) is not None or not 0 < abs(value) < Fraction(1, 2):
        return number
    one = 1 if value > 0 else -1
    operand = _plain_near(Binary(one - value, bits, Fraction(1, 2**bits)))
    return None if operand is None or operand == one else one - operand


def plain_reading(printed: Decimal) -> Fraction:
    """The number that a long decimal means if it came from a double, and else its own value."""
    value = Fraction(printed)
    digits = len(printed.as_tuple().digits)
    if digits < _FULL_DIGITS or not 0 < abs(double := float(printed)) < math.inf:
        return value
    ulp = Fraction(math.ulp(double))
    short = rounded_from(Binary(Fraction(double), DOUBLE_BITS, ulp))
    last_place = Fraction(10) ** (printed.adjusted() - digits + 1)
    coarser_ulp = max(ulp, last_place / (2 * FEW_ULPS))  # so that a few cover the printing too
    return short or just_missed(Binary(value, DOUBLE_BITS, coarser_ulp)) or value


def is_printed_double(printed: Decimal) -> bool:
    """Whether the nearest double prints so, to as many digits."""
    return Decimal(f"{float(printed):.{len(printed.as_tuple().digits) - 1}e}") == printed


def _plain_near(binary: Binary) -> Fraction | None:
    digits = int(binary.bits * math.log10(2) / 2)
    plain = [*_decimals(binary, digits), *_convergents(binary.value, 2 ** (binary.bits // 2))]
    return next((x for x in plain if x and abs(x - binary.value) <= FEW_ULPS * binary.ulp), None)


def _decimals(binary: Binary, most_digits: int) -> Iterator[Fraction]:
    """The value to `most_digits`. Many decimals round to one subnormal, so shorter come first."""
    subnormal = abs(binary.value) < binary.ulp * 2 ** (binary.bits - 1)
    for digits in range(1 if subnormal else most_digits, most_digits + 1):
        yield Fraction(decimals.rounded(binary.value, digits, ROUND_HALF_EVEN))


def _convergents(value: Fraction, limit: int) -> Iterator[Fraction]:
    """The convergents p/q of the continued fraction with |p·q| ≤ limit."""
    top, bottom = value.as_integer_ratio()
    before, last = (0, 1), (1, 0)
    while bottom:
        quotient, rest = divmod(top, bottom)
        top, bottom = bottom, rest
        before, last = last, (quotient * last[0] + before[0], quotient * last[1] + before[1])
        if abs(last[0] * last[1]) > limit:
            return
        yield Fraction(*last)


def _from_numpy(number: Any, field: str) -> Binary:
    with IMPORTING:
        import numpy

    if not numpy.isfinite(number):
        raise _not_finite(number, field)
    limits = numpy.finfo(number.dtype)
    binary = _binary(Fraction(*number.as_integer_ratio()), limits.nmant + 1)
    least_ulp = Fraction(*limits.smallest_subnormal.as_integer_ratio())
    return binary._replace(ulp=max(binary.ulp, least_ulp))


def _from_flint(number: arb, field: str) -> Binary:
    if not number.is_finite():
        raise _not_finite(number, field)
    if not number.is_exact():
        raise InputError(f"{field}: the ball {quoted(number)} is not one number; pass its .mid()")
    mantissa, exponent = map(int, number.man_exp())
    return _binary(_scaled(mantissa, exponent, field), max(DOUBLE_BITS, mantissa.bit_length()))


def _from_mpf(number: Any, field: str) -> Binary:
    """sympy and gmpy2 keep a precision with each number; mpmath has only the mantissa's length."""
    sign, mantissa, exponent, length = map(int, number._mpf_)
    if mantissa == 0 and number != 0 and getattr(number, "is_zero", False) is not True:
        raise _not_finite(number, field)
    bits = getattr(number, "_prec", 0) or getattr(number, "precision", max(DOUBLE_BITS, length))
    return _binary(_scaled(-mantissa if sign else mantissa, exponent, field), bits)


def _scaled(mantissa: int, exponent: int, field: str) -> Fraction:
    if mantissa and abs(exponent) > _MAX_EXPONENT:
        raise InputError(f"{field}: the exponent of this float is too large")
    return mantissa * Fraction(2) ** exponent if mantissa else Fraction(0)


def _binary(value: Fraction, bits: int) -> Binary:
    """For a value whose denominator is a power of two."""
    exponent = value.numerator.bit_length() - value.denominator.bit_length() + 1
    return Binary(value, bits, Fraction(2) ** (exponent - bits))


def _not_finite(number: object, field: str) -> InputError:
    return InputError(f"{field}: {quoted(number)} is not a number such as 0.7, 7/10 or 70%")
