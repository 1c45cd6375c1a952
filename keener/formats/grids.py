"""Cases as every combination of some axes, and an axis written on one line."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any

from keener.exact.numbers import decimals
from keener.exact.numbers.commas import split_numbers
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.reading import rational
from keener.formats.cells import input_named, is_numeric
from keener.formats.rows import MAX_ROWS, check_count
from keener.formats.walk_cells import laws_in
from keener.model.containers import each_of
from keener.model.problem import WALK

_RANGE = re.compile(r"(\S+?)\s*\.\.\s*(\S+)(?:\s+by\s+(\S+))?")


def grid(axes: Mapping[str, Any] | None = None, /, **more: Any) -> list[dict[str, Any]]:
    """Every combination of the values, as cases. A list or an array is an axis.

    grid(family="bernoulli", theta1=[0.6, 0.7], theta2=0.5); write A_theta1 for A.theta1.
    """
    if twice := more.keys() & (axes or {}):
        raise InputError(f"the axis {quoted(twice.pop())} is given twice")
    options = {key: _axis(values) for key, values in {**(axes or {}), **more}.items()}
    check_count(math.prod(map(len, options.values())))
    return [
        dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())
    ]


def axis_values(line: str, key: str) -> list[str]:
    """`0.5, 0.6..0.9 by 0.1`: values and ranges between commas, or else between semicolons."""
    column = input_named(key)
    if column == WALK or (column == "steps" and "(" in line):
        return laws_in(line)
    items = split_numbers(line, column) if column and is_numeric(column) else line.split(",")
    values: list[str] = []
    for item in map(str.strip, items):
        match = _RANGE.fullmatch(item)
        values += _range(item, match[1], match[2], match[3], key) if match else [item]
        check_count(len(values))
    return values


def _axis(values: Any) -> list[Any]:
    if isinstance(values, Mapping):  # the masses of one law
        return [values]
    return list(itertools.islice(each_of(values), MAX_ROWS + 1))


def _range(item: str, start: str, stop: str, stride: str | None, key: str) -> list[str]:
    """Whole ends may leave out `by 1`."""
    first, last = rational(start, key), rational(stop, key)
    if stride is None and not first.denominator == last.denominator == 1:
        raise InputError(f"{key}: {quoted(item)} needs a step, as in '0..1 by 0.1'")
    step = rational(stride or 1, key)
    if not step or not 0 <= (count := (last - first) // step) < MAX_ROWS:
        raise InputError(f"{key}: {quoted(item)} must hold from 1 to {MAX_ROWS:,} values")
    return [decimals.shortest(first + i * step) for i in range(count + 1)]
