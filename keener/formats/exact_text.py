"""Python's values as cells of text that are read back as the very same values."""

import math
import numbers
from collections.abc import Iterable, Set
from decimal import ROUND_FLOOR
from fractions import Fraction
from typing import Any

from keener.exact.numbers import decimals
from keener.exact.numbers.commas import with_points
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import as_reported, exact_value, float_bits, rational
from keener.formats.values import as_word
from keener.model.containers import entries_of, is_list, items_of
from keener.model.outcomes import label_of

_MOST_DECIMAL_DIGITS = 80  # a double of moderate size has up to about so many
_SHORT_LENGTH = 24


def is_absent(value: object) -> bool:
    """None, a nan, or pandas' NA."""
    if isinstance(value, numbers.Real):
        return bool(value != value)
    return value is None or type(value).__name__ == "NAType"


def numeric_cell(value: Any, field: str, as_double: bool) -> str:
    """A number, a list, or masses by score or label."""

    def written(item: Any, listed: bool) -> str:
        if isinstance(item, str):
            return item.strip()
        number = rational(item, field)
        if as_double and float_bits(item):
            return repr(decimals.nearest_double(exact_value(item, field)))
        return _number(number, float_bits(item) is not None, listed)

    if is_absent(value):
        return ""
    if (entries := entries_of(value, field)) is not None:
        return " ".join(f"{_key(key)}:{written(mass, listed=True)}" for key, mass in entries)
    if isinstance(value, Set) or hasattr(value, "columns"):
        raise InputError(f"{field}: expected a list, not {quoted(value)}")
    if is_list(value):
        return " ".join(written(item, listed=True) for item in items_of(value))
    return written(value, listed=False)


def result_cell(value: Any, field: str, as_double: bool) -> str:
    """A value to be judged. One that is no finite number keeps its text, such as inf."""
    if isinstance(value, float) and (as_double or not math.isfinite(value)):
        return repr(float(value))
    try:
        if isinstance(value, str) or not float_bits(value):
            return numeric_cell(value, field, as_double=False)
        number = (exact_value if as_double else as_reported)(value, field)
        return _number(number, was_float=True, listed=False)
    except InputError:
        return plain_cell(value)


def double_text(written: str, field: str) -> str:
    """The double nearest to a number, in hexadecimal if that is a change."""
    number = rational(written, field)
    if math.isinf(double := decimals.nearest_double(number)):
        raise InputError(f"{field}: {quoted(written)} is too large for a double")
    return written if double == number else double.hex()


def plain_cell(value: Any) -> str:
    """Text, a flag, a list of words, or a list of pairs such as the pulls of a history."""
    if is_absent(value):
        return ""
    if not is_list(value):
        return str(value).strip()
    items = (item if isinstance(item, tuple | list) else [item] for item in items_of(value))
    return " ".join(":".join(map(_key, parts)) for parts in items)


def refuse_ambiguous_labels(laws: Iterable[Any], field: str) -> None:
    """As words in cells, the labels of an arm's laws must pair up as they do in Python."""
    labels: dict[str, str] = {}
    words: dict[object, str] = {}
    for key, _ in (entry for law in laws for entry in entries_of(law, field) or ()):
        word = _key(key)
        if (other := labels.setdefault(word, label_of(key))) != label_of(key):
            raise InputError(f"{field}: a cell cannot tell {quoted(key)} from {quoted(other)}")
        if (other := words.setdefault(key, word)) != word:
            raise InputError(f"{field}: write {quoted(key)} and {quoted(other)} in the same way")


def _key(key: Any) -> str:
    """A score, exactly, or a label."""
    try:
        number = rational(key, "key")
    except InputError:
        return as_word(label_of(key))
    if isinstance(key, str):
        return with_points("".join(key.split()), "key")
    return _number(number, float_bits(key) is not None, listed=False)


def _number(number: Fraction, was_float: bool, listed: bool) -> str:
    """Hexadecimal tells the reader of a list that its masses were rounded."""
    short = decimals.shortest(number) if was_float else text(number)
    is_binary = number.denominator.bit_count() == 1
    if not (was_float and is_binary) or len(short) <= _SHORT_LENGTH:
        return short
    decimal = decimals.rounded(number, _MOST_DECIMAL_DIGITS, ROUND_FLOOR)
    if Fraction(decimal) == number and not listed:
        return decimals.written(decimal)
    double = decimals.nearest_double(number)
    if double == number:
        return double.hex()
    return f"{number.numerator:#x}p-{number.denominator.bit_length() - 1}"
