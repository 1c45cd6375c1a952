"""What a comma means in a number, and in a list.

It is a decimal mark only in a file or in Python's text, and only where one number must stand.
Otherwise it separates items, or groups thousands. What can be read in two ways is refused.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto

from .errors import InputError, quoted

_DIGITS = re.compile(r"([\d.,]+)([edq]?)", re.ASCII | re.IGNORECASE)  # and an exponent's letter
_ONE_MARK = re.compile(r"\d*[.,]\d+")
_ONE_GROUP = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_GROUPING_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}(?!\d))")  # spaces that do not break
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_WITH_A_COMMA = re.compile(r"(?<![\d.])[\d.]*+(?:,\d[\d.]*+)+")
_BARE_COMMA = re.compile(r"\d,\d")
_COMMA_IN_A_NUMBER = re.compile(r"\d,0\d|^0,\d+(,0,\d+)+$")
_SPACE_IN_A_NUMBER = re.compile(r"\d\s0\d\d(?!\S)|\d[\u00a0\u202f]\d{3}(?!\d)")


class DecimalMark(Enum):
    """What is known of the decimal mark, from outside the number itself."""

    POINT = auto()
    COMMA = auto()

    @classmethod
    def of(cls, numbers: Iterable[str], default: "DecimalMark") -> "DecimalMark | None":
        """The mark that some numbers plainly use, such as 0,5 but not 1,500. None for both."""
        marks = {
            cls.COMMA if "," in digits else cls.POINT
            for number in numbers
            if "x" not in number.lower()  # hexadecimal floats have a point everywhere
            for digits, exponent in _DIGITS.findall(number)
            if _ONE_MARK.fullmatch(digits) and (exponent or not _ONE_GROUP.fullmatch(digits))
        }
        return None if len(marks) > 1 else next(iter(marks), default)


def with_points(number: str, field: str, mark: DecimalMark | None = DecimalMark.POINT) -> str:
    """The number with decimal points and no groups. 1,500 and 1.500 must suit the `mark`."""

    def plain(match: re.Match[str]) -> str:
        digits, exponent = match.groups()
        if _ONE_GROUP.fullmatch(digits) and not exponent:
            if mark is not (DecimalMark.COMMA if "," in digits else DecimalMark.POINT):
                raise _ambiguous(number, field, *_both_numbers(digits))
        elif not _ONE_MARK.fullmatch(digits) and (grouped := _GROUPED.fullmatch(digits)):
            digits = digits.replace(grouped[1], "")
        is_decimal = digits.count(",") == 1 and "." not in digits
        return (digits.replace(",", ".") if is_decimal else digits) + exponent

    return number if "x" in number.lower() else _DIGITS.sub(plain, _GROUPING_SPACE.sub("", number))


def without_groups(count: str, field: str) -> str:
    """A count is whole, so 10,000 is ten thousand. 10.000 may be too."""
    digits = count.strip()
    if not _ONE_GROUP.fullmatch(digits):
        return count
    if "." in digits:
        raise _ambiguous(count, field, digits.replace(".", ""), digits.rstrip("0").rstrip("."))
    return digits.replace(",", "")


def refuse_decimal_commas(typed: str, field: str) -> None:
    """For text on the command line, where a comma inside a number can only group thousands."""
    for number in _WITH_A_COMMA.findall(typed):
        if not _THOUSANDS.fullmatch(number):
            hint = f", as in {number.replace(',', '.')}" if _ONE_MARK.fullmatch(number) else ""
            raise InputError(
                f"{field}: {quoted(number)} is not one number; decimals take a point{hint}"
            )


def split_list(written: str, field: str) -> list[str]:
    """The items of a list of numbers, or of pairs such as 2:1/4. They may keep decimal commas."""
    pieces = re.split(r"[\s,;]+", written)
    if ":" in written:
        return pieces if all(":" in piece for piece in pieces) else _split_at_spaces(written)
    if match := _SPACE_IN_A_NUMBER.search(written):
        raise _ambiguous(written, field, f"two items at {quoted(match[0])}", "one number there")
    if ";" in written or re.search(r"[^,\s]\s+[^,\s]", written):
        return _split_at_spaces(written)
    return _split_at_commas(written, field)


def split_numbers(written: str, field: str) -> list[str]:
    """One number or several, between semicolons or else commas. None has a decimal comma."""
    if ";" not in written:
        return _split_at_commas(written, field)
    refuse_decimal_commas(written, field)
    return [item.strip() for item in written.split(";")]


def _split_at_commas(written: str, field: str) -> list[str]:
    items = [item.strip() for item in written.split(",")]
    two_kinds = _BARE_COMMA.search(written) and re.search(r",\s", written)
    if _COMMA_IN_A_NUMBER.search(written) or (two_kinds and not re.search(r"[./]", written)):
        raise _ambiguous(
            written,
            field,
            f"the {len(items)} values {quoted('; '.join(items))}",
            "fewer values, with decimal points and no comma inside a number",
        )
    return items


def _split_at_spaces(written: str) -> list[str]:
    return re.split(r"\s?;\s?|,?\s", " ".join(written.split()))


def _both_numbers(digits: str) -> tuple[str, str]:
    """With a fourth decimal, the second can be read in one way only."""
    return re.sub("[.,]", "", digits), f"{digits.replace(',', '.')}0"


def _ambiguous(written: str, field: str, one: str, other: str) -> InputError:
    return InputError(f"{field}: {quoted(written)} is ambiguous: write {one} or {other}")
