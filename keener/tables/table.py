"""Reference tables, with a row for each case and quantity, and the formats that they take."""

import contextlib
import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, optional_package, quoted
from keener.exact.numbers.reading import Number, rational
from keener.formats.cells import VALUE, Cells, Inputs, inputs_of, is_numeric, kind_of
from keener.formats.delimited import csv_text
from keener.formats.files import FilePath
from keener.formats.rows import MAX_ROWS, RESULT_COLUMNS, TABLE_FORMAT, Row
from keener.formats.sheet import Cases, ambiguous_column_fault, fault_of, sheet_of
from keener.model.containers import each_of, known_key
from keener.model.experiment import Kind
from keener.model.steps.stated import percentile_of
from keener.quantities.catalogue import known_output, output_named
from keener.results.goal import Goal
from keener.results.report import html_table
from keener.tables.entries import ENTRY_COLUMNS, OK, Request, enclosure_of, entry, proved_rounding
from keener.tables.journal import Journal
from keener.tables.latex import latex_table
from keener.version import __version__
from keener.workers import completed

DEFAULT_TABLE_DIGITS = 20

_ROWS_SHOWN = 60  # in Jupyter


class Table(NamedTuple):
    """Rows of text under `columns`. `lines` says where the case of each row came from.

    `rounded` has the values to the digits asked for, under the cells of their rows. Without it,
    a value whose ends straddle a tie has one more digit.
    """

    columns: list[str]
    rows: list[Cells]
    lines: list[int]
    rounded: Mapping[tuple[str, ...], str] | None = None

    @property
    def faults(self) -> list[tuple[int, str]]:
        """The line and status of each row that is bad or out of reach."""
        statuses = zip(self.lines, (row["status"] for row in self.rows), strict=True)
        return [(line, status) for line, status in statuses if not status.startswith(OK)]

    def to_csv(self) -> str:
        """The text of a CSV file, in which a spreadsheet finds no formula."""
        return csv_text(self.columns, self.rows)

    def to_json(self) -> str:
        """The text of a JSON file: the `rows`, with the `format` and the `version`."""
        document = {"format": TABLE_FORMAT, "version": __version__, "rows": self.rows}
        return json.dumps(document, indent=1) + "\n"

    def to_latex(self, label: str | None = None) -> str:
        """A table for a paper, with a row for each case. Its first line names its packages."""
        return latex_table(self._own_columns(), self.rows, self._values(), label)

    def to_pandas(self) -> Any:
        """A DataFrame with numbers as numbers. `lower` and `upper` are rounded outward."""
        return frame_of(self._own_columns(), self.rows, self._values())

    def _own_columns(self) -> list[str]:
        return self.columns[: self.columns.index("quantity")]

    def _values(self) -> list[str]:
        """From each row's own cells, since users sort, sift and edit the rows."""
        if VALUE in self.columns and VALUE not in self._own_columns():
            return [row[VALUE] for row in self.rows]
        known = self.rounded or {}
        return [known.get(tuple(row.values())) or proved_rounding(row) for row in self.rows]

    def __repr__(self) -> str:
        return self.to_csv()

    def _repr_html_(self) -> str:
        heading = [*self._own_columns(), "quantity"]
        rows = [
            [*(row[column] for column in heading), value or _bounds(row), row["status"]]
            for row, value in zip(self.rows[:_ROWS_SHOWN], self._values(), strict=False)
        ]
        more = [f"These are {len(rows)} of {len(self.rows):,} rows."] * (len(rows) < len(self.rows))
        return html_table([*heading, "value", "status"], rows, more)


def table(
    cases: Cases,
    quantity: str | Iterable[str],
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
    inputs: Inputs = "exact",
    keep: Collection[str] = (),
    executor: Executor | None = None,
    journal: FilePath | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Table:
    """Return a `Table` that encloses a `quantity`, or each of several, for each case.

    The cases are a CSV file, a DataFrame, or a list of problems, arms, `Steps` or mappings. The
    default is 20 `digits`. `decimals` adds the column `value`, whose rounding is proved.
    `time_limit` is for each row. `inputs` is as in `check`, and columns in `keep` pass through.

    `executor` is any of `concurrent.futures`, or Dask's. Finished rows are appended to the file
    `journal`, and are not computed again when it is passed again. `progress` is told the rows done
    and their total.

    >>> import keener
    >>> cases = keener.grid(family="normal", theta1=[0.5, 1], theta2=0)
    >>> [row["value"] for row in keener.table(cases, "overshoot", decimals=4).rows]
    ['0.7476', '0.5604']
    """
    names = _quantities(quantity)
    if digits is None and decimals is None:
        digits = DEFAULT_TABLE_DIGITS
    goal = Goal.of(digits, decimals, time_limit)
    results = list(RESULT_COLUMNS)
    if decimals is not None:
        results.insert(1, VALUE)
    sheet = sheet_of(cases, keep, inputs)
    if clash := [name for name in sheet.kept if known_key(name, results)]:
        raise InputError(f"the table has a column {quoted(clash[0])} of its own; rename yours")
    if len(sheet.rows) * len(names) > MAX_ROWS:
        raise InputError(f"a table may have at most {MAX_ROWS:,} rows: cases times quantities")

    def request_for(case: Row, name: str) -> Request:
        cells = tuple(inputs_of(case.cells).items())
        fault = fault_of(case, name) or ambiguous_column_fault(case, name, sheet.kept)
        return Request(cells, fault, name, goal.digits, goal.decimals, goal.seconds)

    asked = [(case, request_for(case, name)) for case in sheet.rows for name in names]
    known = Journal(journal)
    distinct = dict.fromkeys(request for _, request in asked)
    pending = [request for request in distinct if request not in known]
    for done, (request, result) in enumerate(completed(entry, pending, executor), 1):
        known.record(request, result)
        if progress:
            progress(len(asked) - len(pending) + done, len(asked))
    columns = [c for c in sheet.columns if c in sheet.kept or c not in ENTRY_COLUMNS]
    entries = [known[request] for _, request in asked]
    rows = [
        {column: case.cells.get(column, "") for column in columns}
        | dict(case.own)
        | {column: found[column] for column in results}
        for (case, _), found in zip(asked, entries, strict=True)
    ]
    rounded = {tuple(row.values()): found[VALUE] for row, found in zip(rows, entries, strict=True)}
    return Table([*columns, *results], rows, [case.line for case, _ in asked], rounded)


def _quantities(given: str | Iterable[str]) -> list[str]:
    """The proper name of each, once. A set has no order of its own, so it is sorted."""
    names = list(dict.fromkeys(map(output_named, each_of(given))))
    if not names:
        raise InputError("quantity: name at least one")
    return sorted(names) if isinstance(given, set | frozenset) else names


def frame_of(own: list[str], rows: list[Cells], rounded: list[str]) -> Any:
    """`own` are the columns of the cases. The `rounded` values displace none of them."""
    pandas = optional_package("pandas", "a DataFrame")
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


def _bounds(row: Cells) -> str:
    return enclosure_of(row).show() if row["lower"] else ""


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
            number = (
                percentile_of(cell, column) if column == "percentile" else rational(cell, column)
            )
            is_count = kind is Kind.WHOLE and number.denominator == 1
            return int(number) if is_count else decimals.nearest_double(number)
    return cell


class Writer(NamedTuple):
    """`text` is given the table, and the name of its file without the suffix, if it has one."""

    text: Callable[[Table, str | None], str]
    suffixes: tuple[str, ...]


# A new format is a method of Table, and a line here.
WRITERS = {
    "csv": Writer(lambda table, name: table.to_csv(), (".csv", ".txt")),
    "json": Writer(lambda table, name: table.to_json(), (".json",)),
    "latex": Writer(lambda table, name: table.to_latex(name and f"tab:{name}"), (".tex",)),
}
