"""Rows of cases, and the names of their columns."""

import difflib
import re
from collections.abc import Collection
from typing import NamedTuple

from keener.exact.numbers.errors import InputError, quoted
from keener.formats.cells import ENDS, INPUT_COLUMNS, VALUE, Cells, input_named
from keener.model.containers import known_key
from keener.quantities.catalogue import OUTPUTS, known_output

TABLE_FORMAT = 1
INTERVAL_COLUMNS = "quantity", *ENDS
RESULT_COLUMNS = *INTERVAL_COLUMNS, "double", "digits", "method", "status", "format"
ROW_NAME = "row"  # where the row names of R and pandas go, unless they only count
MAX_ROWS = 200_000

_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # as pandas and readr rename an empty name


class Row(NamedTuple):
    """`line` is the line of the file, or the position from 1. `fault` says why it is unreadable.

    `own` holds the kept cells whose columns are named like inputs. In `cells` they are empty.
    If it `may_print_doubles`, a long decimal in it need not be meant to its last digit.
    """

    line: int
    cells: Cells
    fault: str = ""
    own: tuple[tuple[str, str], ...] = ()
    may_print_doubles: bool = False


class Sheet(NamedTuple):
    """`kept` are the user's own columns, which we neither read nor judge."""

    columns: list[str]
    rows: list[Row]
    kept: tuple[str, ...] = ()

    @classmethod
    def of(cls, rows: list[Row], keep: Collection[str]) -> "Sheet":
        columns = list(dict.fromkeys(column for row in rows for column in row.cells))
        return cls(columns, rows, tuple(c for c in columns if c in keep or c == ROW_NAME))


def set_apart(cells: Cells, keep: Collection[str]) -> tuple[Cells, tuple[tuple[str, str], ...]]:
    """A row's `cells` and its `own`."""
    own = {column: cell for column, cell in cells.items() if column in keep and input_named(column)}
    return cells | dict.fromkeys(own, ""), tuple(own.items())


def columns_named(names: list[str], keep: Collection[str]) -> list[str]:
    """The proper spelling of each name, and "" for a column that has none."""
    known = (ROW_NAME, *_result_columns(names))
    columns: list[str] = []
    for name in names:
        column = (
            known_key(name, keep)
            or known_output(re.sub(r"[. -]", "_", name.strip()))
            or input_named(name)
            or known_key(name, known)
        )
        if column is None and not _UNNAMED.fullmatch(name):
            raise _unknown(name)
        if column in columns:
            raise InputError(f"the column {quoted(column)} appears twice")
        columns.append(column or "")
    return columns


def check_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"at most {MAX_ROWS:,} cases are allowed at once")


def _result_columns(names: list[str]) -> tuple[str, ...]:
    """All of them count only in a table that we wrote, and those of an interval only together."""
    present = {name.strip().lower() for name in names}
    if not present >= set(INTERVAL_COLUMNS):
        return ()
    return (VALUE, *RESULT_COLUMNS) if "format" in present else INTERVAL_COLUMNS


def _unknown(name: str) -> InputError:
    if known_key(name, INTERVAL_COLUMNS):
        guess = f"an interval needs the columns {', '.join(INTERVAL_COLUMNS)}. Otherwise "
    else:
        close = difflib.get_close_matches(name[:40], [*INPUT_COLUMNS, *OUTPUTS], n=1)
        guess = f"did you mean {close[0]}? Otherwise " if close else ""
    return InputError(
        f"unknown column {quoted(name)}; {guess}leave it out, or pass it through with --keep"
    )
