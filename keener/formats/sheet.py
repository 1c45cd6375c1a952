"""Cases from any source, as rows of text under known columns."""

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.binary import is_printed_double, plain_reading
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import rational
from keener.formats.cells import (
    Inputs,
    as_doubles,
    case_of,
    input_named,
    inputs_of,
    is_flag,
    is_numeric,
    is_walk,
)
from keener.formats.delimited import sheet_from_file
from keener.formats.files import FilePath
from keener.formats.objects import sheet_from_objects
from keener.formats.rows import Row, Sheet
from keener.formats.values import is_missing
from keener.model.problem import WALK
from keener.quantities.catalogue import OPTION_COLUMNS, declared, known_output

Cases: TypeAlias = "FilePath | Iterable[Any] | Sheet"

_LONG_DECIMAL = re.compile(
    r"(?<![\w.])(?=[\d.]{16})\d{0,20}\.\d{1,80}(?:[eEdD][-+]?\d{1,3})?(?![\w.])"
)


def sheet_of(cases: Cases, keep: Collection[str] = (), inputs: Inputs = "exact") -> Sheet:
    """Any column that we do not know is an error, unless `keep` names it."""
    if inputs not in ("exact", "double"):
        raise InputError(f"inputs: must be exact or double, not {quoted(inputs)}")
    keep = [keep] if isinstance(keep, str) else keep
    if clash := [name for name in keep if _defines_the_problem(name)]:
        raise InputError(f"keep: {clash[0]} is an input, and cannot be a column of your own")
    if isinstance(cases, Sheet):
        sheet = cases
    elif isinstance(cases, str | os.PathLike):
        sheet = sheet_from_file(cases, keep)
    else:
        sheet = sheet_from_objects(cases, keep, inputs)
    if not sheet.rows:
        raise InputError("there are no cases")
    return sheet._replace(rows=list(map(_in_doubles, sheet.rows))) if inputs == "double" else sheet


def fault_of(row: Row, name: str) -> str:
    """Why the row cannot be read, or is ambiguous for the value `name`. Empty if it is clear."""
    if row.fault or not row.may_print_doubles:
        return row.fault
    cells = inputs_of(row.cells)
    numbers = [
        (column, written, plain)
        for column, cell in cells.items()
        if is_numeric(column) or is_walk(column, cells)
        for written, plain in _near_misses(cell)
    ]
    for column, written, plain in numbers:
        cells[column] = re.sub(rf"(?<![\d.]){re.escape(written)}(?!\d)", text(plain), cells[column])
    with contextlib.suppress(InputError):  # which the row as written will report
        if numbers and case_of(cells).depends_on_ties(name):
            column, written, plain = numbers[0]
            return (
                f"{column}: '{written}' is ambiguous, since {name} depends on exact ties: "
                f"write {decimals.shortest(plain)} or {text(rational(written, column))}"
            )
    return ""


def ambiguous_column_fault(row: Row, name: str, kept: Collection[str]) -> str:
    """A column of values that a table passes through may be meant as the option of that name."""
    for option in declared(name)[0].options:
        is_given = known_output(option.name) and not is_missing(row.cells.get(option.name, ""))
        if is_given and option.name not in kept and not row.cells.get(str(option.column)):
            return (
                f"{option.name}: beside {name} this column is ambiguous: name it {option.column} "
                "to use it, or keep it (--keep) to pass it through"
            )
    return ""


def _near_misses(cell: str) -> Iterator[tuple[str, Fraction]]:
    """Each double that is printed in full and just misses a plain number, with that number."""
    for written in _LONG_DECIMAL.findall(cell):
        printed = Decimal(written.lower().replace("d", "e"))
        if is_printed_double(printed) and (plain := plain_reading(printed)) != Fraction(printed):
            yield written, plain


def _defines_the_problem(name: str) -> bool:
    """Options, flags and `walk` can be left out, and users have columns of such names."""
    column = input_named(name)
    return column is not None and column not in (*OPTION_COLUMNS, WALK) and not is_flag(column)


def _in_doubles(row: Row) -> Row:
    try:
        return (
            row if row.fault else row._replace(cells=as_doubles(row.cells), may_print_doubles=False)
        )
    except InputError as error:
        return row._replace(fault=str(error))
