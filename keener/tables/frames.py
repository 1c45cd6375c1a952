"""A table as a pandas DataFrame, with numbers as numbers."""

import contextlib
import math
from typing import Any

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, missing_package
from keener.exact.numbers.locks import imported
from keener.exact.numbers.reading import rational
from keener.formats.cells import VALUE, Cells, is_numeric, kind_of
from keener.model.experiment import Kind
from keener.model.steps.stated import level
from keener.quantities.catalogue import known_output
from keener.tables.entries import OK
from keener.tables.roundings import enclosure_of


def frame_of(own: list[str], rows: list[Cells], rounded: list[str]) -> Any:
    """`own` are the columns of the cases. The `rounded` values displace none of them."""
    try:
        pandas = imported("pandas")
    except ImportError:
        raise missing_package("pandas", "a DataFrame") from None
    data = {column: [_input(column, row) for row in rows] for column in own}
    data["quantity"] = [row["quantity"] for row in rows]
    data.setdefault(VALUE, list(map(_value, rows, rounded)))
    ends = list(map(_outward, rows))
    data["lower"] = [lower for lower, _ in ends]
    data["upper"] = [upper for _, upper in ends]
    data["double"] = [float(row["double"] or "nan") for row in rows]
    data["digits"] = [int(row["digits"] or 0) for row in rows]
    data["method"] = [row["method"] for row in rows]
    data["status"] = [row["status"] for row in rows]
    data["format"] = [int(row["format"]) for row in rows]
    return pandas.DataFrame(data)


def _value(row: Cells, rounded: str) -> float:
    """The midpoint stands in where a row has its digits but their rounding is not proved."""
    if not rounded and row["status"].startswith(OK):
        return decimals.nearest_double(enclosure_of(row).mid)
    return float(rounded or "nan")


def _outward(row: Cells) -> tuple[float, float]:
    return enclosure_of(row).to_floats() if row["lower"] else (math.nan, math.nan)


def _input(column: str, row: Cells) -> object:
    """A cell that stands for one number as the nearest double or a count, and any other as text."""
    cell = row[column]
    kind = kind_of(column, row) if is_numeric(column) else Kind.WORD
    if not cell:
        return math.nan
    if kind in (Kind.NUMBER, Kind.WHOLE) or known_output(column):
        with contextlib.suppress(InputError):
            number = level(cell, column) if column == "percentile" else rational(cell, column)
            is_count = kind is Kind.WHOLE and number.denominator == 1
            return int(number) if is_count else decimals.nearest_double(number)
    return cell
