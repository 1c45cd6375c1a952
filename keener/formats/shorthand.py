"""An arm written on one line, for the command line."""

import re
from typing import Any

from keener.exact.numbers.commas import refuse_decimal_commas
from keener.exact.numbers.errors import InputError, quoted
from keener.formats.values import cell_of, value_of
from keener.model.experiment import Kind
from keener.model.problem import family_named


def arm_from_words(line: str) -> dict[str, Any]:
    """`normal 1 0 sd=2`, `categorical 0.2,0.8 0.6,0.4` or `lattice 1:1/3 -1:2/3`."""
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
