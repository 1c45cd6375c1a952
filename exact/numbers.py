"""Numbers as users write them, read exactly and written back exactly."""

import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias

from flint import fmpz

from exact.errors import InputError, quoted

Number: TypeAlias = str | SupportsFloat

MAX_NUMBER_DIGITS = 10_000
MAX_NUMBER_BITS = (10**MAX_NUMBER_DIGITS).bit_length()

# A float with more significant digits than this was computed, not typed. Keyed by size in bytes.
_TYPED_DIGITS = {2: 3, 4: 6, 8: 12}
_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?(\d+))?", re.ASCII)
_HEXADECIMAL = re.compile(
    r"([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d{1,5})", re.ASCII
)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def rational(value: object, field: str) -> Fraction:
    """The exact value of a string, int, Fraction, Decimal, float, sympy or numpy number."""
    number = unbounded_rational(value, field)
    if height(number) > MAX_NUMBER_BITS:
        raise _too_long(field)
    return number


def unbounded_rational(value: object, field: str) -> Fraction:
    """Like `rational`, but a fraction that already exists may have any size."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal):
        return _from_text(str(value), field)
    if isinstance(value, float) or _is_foreign_float(value):
        return _from_float(value, field)
    raise InputError(f"{field}: expected a number, not the {type(value).__name__} {quoted(value)}")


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


def whole(value: object, field: str, least: int, most: int) -> int:
    number = rational(value, field)
    if number.denominator != 1 or not least <= number <= most:
        raise InputError(
            f"{field}: must be a whole number from {least:,} to {most:,}, "
            f"not {quoted(text(number))}"
        )
    return int(number)


def height(number: Fraction) -> int:
    """The bits of the numerator or the denominator, whichever is longer."""
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def text(number: Fraction | int) -> str:
    """`p/q` or `p`, at any length: `str` stops at 4300 digits."""
    top = str(fmpz(number.numerator))
    return top if number.denominator == 1 else f"{top}/{fmpz(number.denominator)}"


def from_text(written: str) -> Fraction:
    """The inverse of `text`; it also reads a decimal."""
    top, _, bottom = written.partition("/")
    return Fraction(Decimal(top)) / Fraction(Decimal(bottom or 1))


def _is_foreign_float(value: object) -> bool:
    """A numpy or sympy float, recognised without importing either."""
    return getattr(value, "is_Float", False) or (
        isinstance(value, numbers.Real) and hasattr(value, "dtype")
    )


def _from_float(value: Any, field: str) -> Fraction:
    shortest = str(value)
    number = _from_text(shortest, field)
    significant = shortest.lower().partition("e")[0].replace(".", "").strip("-0")
    if len(significant) > _TYPED_DIGITS.get(getattr(value, "itemsize", 8), 12):
        likely = number.limit_denominator(1000)
        example = text(likely) if abs(likely - number) < abs(number) / 10**6 else "2/3"
        raise InputError(
            f"{field}: the float {shortest} is probably rounded, which would destroy ties. "
            f"Pass the fraction that you mean, such as '{example}', "
            f"or Fraction({float(value)!r}) for the exact value of the double"
        )
    return number


def _from_text(written: str, field: str) -> Fraction:
    if len(written) > 2 * MAX_NUMBER_DIGITS + 100:
        raise _too_long(field)
    clean = written.strip().lower().replace("−", "-")
    if match := _HEXADECIMAL.fullmatch(clean):
        sign, before, after, exponent = match.groups("")
        return int(sign + before + after, 16) * Fraction(2) ** (int(exponent) - 4 * len(after))
    scale = 100 if clean.endswith("%") else 1
    top, slash, bottom = clean.removesuffix("%").partition("/")
    divisor = _from_decimal(bottom, written, field) if slash else 1
    if divisor == 0:
        raise InputError(f"{field}: {quoted(written)} divides by zero")
    return _from_decimal(top, written, field) / divisor / scale


def _from_decimal(part: str, written: str, field: str) -> Fraction:
    part = part.strip()
    if _THOUSANDS.fullmatch(part):
        raise InputError(
            f"{field}: {quoted(written)} is ambiguous: "
            f"write {part.replace(',', '')} or {part.replace(',', '.')}"
        )
    match = _DECIMAL.fullmatch(part.replace(",", "."))
    if not match:
        raise InputError(f"{field}: {quoted(written)} is not a number such as 0.7, 7/10 or 70%")
    if Decimal(match[1] or 0) > 2 * MAX_NUMBER_DIGITS:
        raise _too_long(field)
    return Fraction(Decimal(match[0]))


def _too_long(field: str) -> InputError:
    return InputError(
        f"{field}: a numerator or denominator may have at most {MAX_NUMBER_DIGITS:,} digits"
    )
