"""From one line of text to an arm, or to a value of a key's kind and back. Numbers stay text."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from keener.exact.numbers.commas import refuse_decimal_commas, split_list
from keener.exact.numbers.errors import InputError, quoted
from keener.model.experiment import Kind
from keener.model.problem import family_named

_TRUE = "true", "t", "yes", "1", "1.0", ".true."
_FALSE = "false", "f", "no", "0", "0.0", ".false."
_MISSING = "", "na", "nan", "<na>"
_BRACKETS = re.compile(r"^c?[\[{(]|[\]})]$")
_PUNCTUATION = re.compile(r"""[\s,;:\[\]{}()'"]""")


def is_missing(cell: str) -> bool:
    """Empty, or what R, MATLAB and pandas write for that."""
    return cell.lower() in _MISSING


def value_of(cell: str, kind: Kind, field: str) -> Any:
    """A list is `0.2 0.3 0.5` or, by label, `a:2 b:3`. Steps are `2:1/4 -3:3/4`."""
    if kind is Kind.FLAG:
        word = cell.strip().lower()
        return word in _TRUE if word in _TRUE + _FALSE else cell
    if kind is Kind.WORDS:
        words = re.split(r",?\s+|;\s*", _unwrapped(cell))
        return words if len(words) > 1 else words[0].split(",")
    if kind is Kind.STEPS or (kind is Kind.NUMBERS and ":" in cell):
        return _pairs(cell, field)
    if kind is Kind.NUMBERS:
        items = split_list(_unwrapped(cell), field)
        if len(items) == 1 and items != ["1"]:
            raise InputError(f"{field}: expected a list such as 0.2,0.8, not {quoted(cell)}")
        return items
    return cell


def cell_of(value: object) -> str:
    """The inverse of `value_of`, for a value whose numbers are text."""
    if isinstance(value, Mapping):
        return " ".join(f"{key}:{item}" for key, item in value.items())
    return " ".join(value) if isinstance(value, list) else str(value)


def as_word(label: str) -> str:
    """A label with an underscore for whatever would end it in a list."""
    return _PUNCTUATION.sub("_", label) or "_"


def mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    """`function` of a number, of each item of a list, or of each mass of some pairs."""
    if isinstance(value, Mapping):
        return {key: function(mass) for key, mass in value.items()}
    return [function(item) for item in value] if isinstance(value, list) else function(value)


def _unwrapped(cell: str) -> str:
    """Without the brackets and quotes of a list as Python, R or MATLAB prints it."""
    inner = _BRACKETS.sub("", cell.strip())
    if inner != cell.strip():
        inner = re.sub(r"""(['"])([^'"]*)\1""", r"\2", inner)
    return inner.strip().rstrip(",;")


def _pairs(cell: str, field: str) -> dict[str, str]:
    tight = re.sub(" ?: ?", ":", " ".join(_unwrapped(cell).split()))
    pairs = [item.split(":") for item in split_list(tight, field)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"{field}: expected pairs such as 2:1/4 -3:3/4, not {quoted(cell)}")
    if len(table := dict(pairs)) < len(pairs):
        raise InputError(f"{field}: a score or label appears twice")
    return table


def arm_from_words(line: str) -> dict[str, Any]:
    """`normal 1 0 sd=2`, `categorical 0.2,0.8 0.6,0.4`, or laws with the word `vs`."""
    if re.search(r"\bvs\b", line, re.IGNORECASE) and "labels=" not in line.replace(" ", ""):
        return {"laws": line}
    name, _, rest = " ".join(line.split()).partition(" ")
    kinds = family_named(name.rstrip(",")).keys
    first = next(iter(kinds.values()))
    rest = re.sub(" ?= ?", "=", rest)
    rest = re.sub(r"[,;] (?=\w+=)", " ", rest)
    # A comma and a space continue a list, and end any other value.
    words = re.sub("([,;]) ", r"\1" if first is Kind.NUMBERS else " ", rest).split()
    plain = [word for word in words if "=" not in word]
    if first is Kind.STEPS and plain:
        plain = [" ".join(plain)]
    if len(plain) > len(kinds):
        raise InputError(f"{quoted(line)} has too many values; it takes {', '.join(kinds)}")
    named = (word.partition("=") for word in words if "=" in word)
    cells = [("family", name.rstrip(",")), *zip(kinds, plain, strict=False)]
    cells += [(key.lower(), cell) for key, _, cell in named]
    if len(dict(cells)) < len(cells):
        raise InputError(f"{quoted(line)} gives a key twice")
    values = {key: value_of(cell, kinds.get(key, Kind.WORD), key) for key, cell in cells}
    for key, kind in kinds.items():
        if kind.is_numeric and key in values:
            refuse_decimal_commas(cell_of(values[key]), key)
    return values
