"""Cases from Python: problems, arms, mappings, a DataFrame's rows, or a grid of some axes."""

import itertools
import math
import numbers
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from keener.exact.numbers import decimals
from keener.exact.numbers.commas import split_numbers
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import rational
from keener.formats.cells import Inputs, cells_of, columns_of, input_named, is_numeric, laws_in
from keener.formats.exact_text import is_absent
from keener.formats.rows import (
    MAX_ROWS,
    ROW_NAME,
    Row,
    Sheet,
    check_count,
    columns_named,
    set_apart,
)
from keener.model.containers import each_of, items_of
from keener.model.problem import WALK


def sheet_from_objects(cases: Any, keep: Collection[str], inputs: Inputs) -> Sheet:
    if not isinstance(cases, Iterable):
        raise InputError(f"cases: expected a path, a DataFrame or a list, not {quoted(cases)}")
    rows = []
    for position, case in enumerate(_records(cases) if hasattr(cases, "columns") else cases, 1):
        check_count(position)
        with located(f"case {position}: "):
            rows.append(_row(position, _by_column(case, keep), keep, inputs))
    return Sheet.of(rows, keep)


def _by_column(case: object, keep: Collection[str]) -> dict[str, Any]:
    given = columns_of(case)
    values = {}
    columns = columns_named(list(given), keep)
    for column, (name, value) in zip(columns, given.items(), strict=True):
        if column:
            values[column] = value
        elif not (is_absent(value) or isinstance(value, numbers.Integral)):  # or a row number
            raise InputError(f"{quoted(value)} stands under {quoted(name)}, which names no column")
    return values


def _row(position: int, values: dict[str, Any], keep: Collection[str], inputs: Inputs) -> Row:
    kept = {column: _as_given(value) for column, value in values.items() if column in keep}
    as_given, own = set_apart(kept, keep)
    try:
        cells = cells_of({c: as_given.get(c, value) for c, value in values.items()}, inputs)
    except InputError as error:
        return Row(position, {c: _as_given(value) for c, value in values.items()}, str(error))
    return Row(position, cells | as_given, own=own)


def _as_given(value: object) -> str:
    try:
        return "" if is_absent(value) else str(value)
    except ValueError:  # Python prints no integer past 4,300 digits
        return "..."


def _records(frame: Any) -> list[dict[str, Any]]:
    """A DataFrame's rows. Its index counts as columns, unless it only numbers the rows."""
    check_count(len(frame))
    columns = {}
    for position, label in enumerate(frame.columns):
        name = ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        if name in columns:
            raise InputError(f"the column {quoted(name)} appears twice")
        columns[name] = list(items_of(frame.iloc[:, position]))
    columns = _index_columns(frame.index, columns) | columns
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _index_columns(index: Any, beside: dict[str, list[Any]]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    for level, label in enumerate(index.names):
        values = list(items_of(index.get_level_values(level)))
        if label is None and all(isinstance(value, numbers.Integral) for value in values):
            continue
        name = ROW_NAME if label is None else str(label)
        other = (beside | columns).get(name, values)
        if list(map(_as_given, other)) != list(map(_as_given, values)):
            raise InputError(f"{quoted(name)} names an index and a column that differ")
        columns[name] = values
    return columns


_RANGE = re.compile(r"(\S+?)\s*\.\.\s*(\S+)(?:\s+by\s+(\S+))?")


def grid(axes: Mapping[str, Any] | None = None, /, **more: Any) -> list[dict[str, Any]]:
    """Return every combination of the values, as a list of cases for `table` or `check_function`.

    Each keyword, or each key of `axes`, is a column. A list or an array is an axis, and any other
    value is fixed. Write `A_theta1` for the column `A.theta1`.

    >>> import keener
    >>> len(keener.grid(family="bernoulli", theta1=[0.6, 0.7, 0.8], theta2=[0.4, 0.5]))
    6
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
