"""Numbers as users write them, read exactly."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias

from .binary import DOUBLE_BITS, binary_of, just_missed, rounded_from
from .commas import with_points, without_groups
from .errors import InputError, quoted
from .rationals import height, text

Number: TypeAlias = str | SupportsFloat

ONLY_IN_FORMULAS = "has symbols, which only `formula` takes"
MAX_NUMBER_DIGITS = 10_000
MAX_NUMBER_BITS = (10**MAX_NUMBER_DIGITS).bit_length()

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?(\d+))?", re.ASCII)
_HEXADECIMAL = re.compile(
    r"([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d{1,5})", re.ASCII
)
# Fortran's exponent starts with D or Q, or with no letter at all if it has three digits.
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dq](?=[+-]?\d)|(?<=\d{4})(?=[+-]\d{3}$)", re.ASCII)


def rational(value: object, field: str) -> Fraction:
    """The number that the user meant by text, or by a number of Python or of a library."""
    if binary := binary_of(_scalar(value), field):
        is_machine_float = isinstance(value, float) or hasattr(value, "dtype")
        plain = rounded_from(binary) or (just_missed(binary) if is_machine_float else None)
        number = plain or binary.value
    else:
        number = exact_value(value, field)
    if height(number) > MAX_NUMBER_BITS:
        raise _too_long(field)
    return number


def as_reported(value: object, field: str) -> Fraction:
    """For a number of any size that is compared or judged: a float's small error is kept."""
    binary = binary_of(_scalar(value), field)
    return (binary and rounded_from(binary)) or exact_value(value, field)


def exact_value(value: object, field: str) -> Fraction:
    """Like `as_reported`, but a float is always its own binary value. For computed results."""
    value = _scalar(value)
    if type(value) is Fraction:
        return value
    if isinstance(value, str | Decimal):
        return _from_text(str(value), field)
    if (binary := binary_of(value, field)) is not None:
        return binary.value
    if hasattr(value, "denominator") and not isinstance(value, bool):
        fraction: Any = value
        return Fraction(int(fraction.numerator), int(fraction.denominator))
    if getattr(value, "free_symbols", None):
        raise InputError(f"{field}: {ONLY_IN_FORMULAS}")
    raise InputError(f"{field}: expected a number, not the {type(value).__name__} {quoted(value)}")


def float_bits(value: object) -> int | None:
    """The precision of a float. A hexadecimal one is a double. None for an exact number."""
    if isinstance(value, str):
        return DOUBLE_BITS if "0x" in value.lower() else None
    binary = binary_of(_scalar(value), "number")
    return None if binary is None else binary.bits


def probability(value: object, field: str) -> Fraction:
    number = rational(value, field)
    if not 0 <= number <= 1:
        raise InputError(f"{field}: must lie between 0 and 1, not {quoted(text(number))}")
    return number


def positive(value: object, field: str) -> Fraction:
    number = rational(value, field)
    if number <= 0:
        raise InputError(f"{field}: must be positive, not {quoted(text(number))}")
    return number


def not_negative(value: object, field: str) -> Fraction:
    number = rational(value, field)
    if number < 0:
        raise InputError(f"{field}: cannot be negative")
    return number


def whole(value: object, field: str, least: int, most: int) -> int:
    number = rational(without_groups(value, field) if isinstance(value, str) else value, field)
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(
            f"{field}: must be a whole number from {least:,} to {most:,}, "
            f"not {quoted(text(number))}"
        )
    return int(number)


def _scalar(value: Any) -> Any:
    """The number in an array of no dimensions."""
    return value[()] if getattr(value, "ndim", None) == 0 and hasattr(value, "flat") else value


def _from_text(written: str, field: str) -> Fraction:
    if len(written) > 2 * MAX_NUMBER_DIGITS + 100:
        raise _too_long(field)
    clean = written.strip().lower().replace("−", "-")
    if match := _HEXADECIMAL.fullmatch(clean):
        sign, before, after, exponent = match.groups("")
        return int(sign + before + after, 16) * Fraction(2) ** (int(exponent) - 4 * len(after))
    scale = 100 if clean.endswith("%") else 1
    top, slash, bottom = with_points(clean, field).removesuffix("%").partition("/")
    divisor = _from_decimal(bottom, written, field) if slash else 1
    if divisor == 0:
        raise InputError(f"{field}: {quoted(written)} divides by zero")
    return _from_decimal(top, written, field) / divisor / scale


def _from_decimal(part: str, written: str, field: str) -> Fraction:
    match = _DECIMAL.fullmatch(_FORTRAN_EXPONENT.sub("e", part.strip()))
    if not match:
        raise InputError(f"{field}: {quoted(written)} is not a number such as 0.7, 7/10 or 70%")
    if Decimal(match[1] or 0) > 2 * MAX_NUMBER_DIGITS:
        raise _too_long(field)
    return Fraction(Decimal(match[0]))


def _too_long(field: str) -> InputError:
    return InputError(
        f"{field}: a numerator or denominator may have at most {MAX_NUMBER_DIGITS:,} digits"
    )
