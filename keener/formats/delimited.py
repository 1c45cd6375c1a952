"""CSV: cases as spreadsheets, pandas, R, MATLAB and Fortran write them, and our own rows.

How a row is read depends on the header and its delimiter, and never on another row.
"""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from keener.exact.numbers.commas import DecimalMark, with_points
from keener.exact.numbers.errors import InputError, located, quoted
from keener.formats.cells import (
    ENDS,
    FAMILY,
    INPUT_COLUMNS,
    VALUE,
    Cells,
    holds_results,
    input_named,
    is_numeric,
    is_walk,
    kind_of,
    rejoined,
    values_of,
)
from keener.formats.files import FilePath, read_text
from keener.formats.rows import (
    ROW_NAME,
    TABLE_FORMAT,
    Row,
    Sheet,
    check_count,
    columns_named,
    set_apart,
)
from keener.formats.values import cell_of, is_missing, mapped
from keener.model.experiment import Kind
from keener.model.families import FAMILIES

MAX_SHEET_CHARACTERS = 50_000_000

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 100
_LISTS_ELSEWHERE = "tail_at", "percentile"  # so 95,99 is no sign of a decimal comma
_STRAY = "stands under no column name"
_SHORT_ROW = "a cell is missing; between spaces, write NA for an empty one"
_EXCEL_HINT = re.compile(r'"?sep=(.)', re.IGNORECASE)
_NUMBER_LIKE = re.compile(r"[-+.]*\d(?:[\d.,/% ]|e[-+]?)*", re.IGNORECASE)
_SETTING = re.compile(r'"?([\w.]+)[",;|=:\s]+[-+.]?\d[\d.,/%]*[",;|\s]*')
_FORMULA_GUARD = re.compile(r"^'(?=[-+=@])")


class Header(NamedTuple):
    line: int
    names: list[str]
    delimiter: str
    last_line: int  # a quoted name may hold line breaks

    @property
    def inputs(self) -> int:
        return sum(input_named(name) is not None for name in self.names)

    @property
    def is_enough(self) -> bool:
        """A walk needs one column, and an arm more."""
        return self.inputs >= 2 or any(is_walk(input_named(name) or "", {}) for name in self.names)


def sheet_from_file(path: FilePath, keep: Collection[str]) -> Sheet:
    content = read_text(path, MAX_SHEET_CHARACTERS, newline="")
    with located(f"{path}: "), _long_fields():
        header = _header(content)
        _refuse_settings(content, header)
        columns = columns_named(header.names, keep)
        rows = []
        for line, record in _records(content, header):
            rows.append(_row(line, record, columns, header.delimiter, keep))
            check_count(len(rows))
    return Sheet.of(rows, keep)


@contextlib.contextmanager
def _long_fields() -> Iterator[None]:
    before = csv.field_size_limit(MAX_SHEET_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _header(content: str) -> Header:
    """The first line that names two inputs, or else a walk. What stands above it is a title.

    A title has spaces too, so they delimit only if nothing else does, in the line that names most.
    """
    lines = list(itertools.islice(io.StringIO(content, newline=""), _MOST_TITLE_LINES))
    hint = _EXCEL_HINT.match(content)
    delimiters = (hint[1] if hint else "") + _DELIMITERS
    numbers = range(1, len(lines) + 1)
    singles = []
    for number in numbers:
        readings = (_split(number, lines, delimiter) for delimiter in delimiters)
        if (best := max(readings, key=lambda header: header.inputs)).inputs >= 2:
            return best
        singles.append(best)
    spaced = [_split(number, lines, " ") for number in numbers]
    if spaced and (best := max(spaced, key=lambda header: header.inputs)).inputs >= 2:
        return best
    if single := next((header for header in singles + spaced if header.is_enough), None):
        return single
    raise InputError("found no header: a line of column names such as family,theta1,theta2 or walk")


def _refuse_settings(content: str, header: Header) -> None:
    """A line such as "discount = 0.9" is no title, and must not be passed over as one."""
    above = itertools.islice(io.StringIO(content, newline=""), header.line - 1)
    for number, line in enumerate(above, 1):
        if (setting := _SETTING.fullmatch(line[:200])) and (column := input_named(setting[1])):
            raise InputError(f"line {number}: {column} stands above the header; give it a column")


def _split(number: int, lines: list[str], delimiter: str) -> Header:
    """The record that starts on the line of that number."""
    rest: Iterator[str] = iter(lines[number - 1 :])
    if delimiter == " ":
        rest = _without_padding(rest)
    try:
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
        names = [name.strip() for name in next(reader)]
    except (csv.Error, ValueError):
        return Header(number, [], delimiter, number)
    return Header(number, names, delimiter, number + reader.line_num - 1)


def _records(content: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The records below the header that are not blank, each with its first line."""
    above = header.last_line
    lines: Iterator[str] = itertools.islice(io.StringIO(content, newline=""), above, None)
    if header.delimiter == " ":
        lines = _without_padding(lines)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for record in reader:
            if any(cell.strip() for cell in record):
                yield line, record
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}") from None


def _without_padding(lines: Iterator[str]) -> Iterator[str]:
    """Spaces at the end of a record would make an empty cell. Inside quotes they are text."""
    quotes = 0
    for line in lines:
        quotes += line.count('"')
        yield line if quotes % 2 else line.rstrip() + "\n"


def _row(
    line: int, record: list[str], columns: list[str], delimiter: str, keep: Collection[str]
) -> Row:
    if len(record) > len(columns):
        for place in (i for i, column in enumerate(columns) if is_walk(column, {})):
            record = rejoined(record, place, delimiter)
    if _has_extra_name(record, columns):
        columns = ["", *columns]
    pairs = list(itertools.zip_longest(columns, record, fillvalue=""))
    name = record[0].strip()
    if not columns[0] and name.isdigit():  # the row numbers of pandas and R
        del pairs[0]
    elif not (columns[0] or _NUMBER_LIKE.fullmatch(name) or ROW_NAME in columns) and name:
        pairs[0] = ROW_NAME, name
    written = {c: cell if c in keep else _cleaned(c, cell) for c, cell in pairs if c}
    cells, own = set_apart(written, keep)
    if stray := [cell for column, cell in pairs if not column and not is_missing(cell.strip())]:
        return Row(line, cells, f"{quoted(stray[0])} {_STRAY}", own)
    if delimiter == " " and len(record) < len(columns):
        return Row(line, cells, _SHORT_ROW, own)
    is_ours = "format" in cells and "format" not in keep
    if is_ours and (fault := _recorded_fault(cells)):
        return Row(line, cells, fault, own)
    try:
        cells |= _numbers_with_points(cells, delimiter, keep)
        return Row(line, cells, own=own, may_print_doubles=not is_ours)
    except InputError as error:
        return Row(line, cells, str(error), own)


def _has_extra_name(record: list[str], columns: list[str]) -> bool:
    """R's write.table puts a name before each row, and none above them. The family shows it."""
    if len(record) != len(columns) + 1:
        return False
    place = next((i for i, column in enumerate(columns) if _names_family(column)), None)
    if place is None:
        return False
    here, further = (cell.strip().lower() in FAMILIES for cell in record[place : place + 2])
    return further and not here


def _names_family(column: str) -> bool:
    return column in INPUT_COLUMNS and column.rpartition(".")[2] == FAMILY


def _cleaned(column: str, cell: str) -> str:
    cell = _FORMULA_GUARD.sub("", cell.strip())
    if column in INPUT_COLUMNS and is_missing(cell):
        return ""
    return cell.lower() if _names_family(column) else cell


def _recorded_fault(cells: Cells) -> str:
    """In a table that we wrote, a fault that showed only in the original file still stands."""
    if cells["format"] not in ("", str(TABLE_FORMAT)):
        raise InputError(f"format: this version of keener reads tables of format {TABLE_FORMAT}")
    fault = cells.get("status", "").partition(": ")[2]
    doubt = re.match(r"(\S+): '(.*)' is ambiguous", fault)
    unmended = doubt and re.search(rf"{re.escape(doubt[2])}(?!\d)", cells.get(doubt[1], ""))
    return fault if unmended or fault.endswith((_STRAY, _SHORT_ROW)) else ""


def _numbers_with_points(cells: Cells, delimiter: str, keep: Collection[str]) -> Cells:
    """The cells that change when commas are settled, by the row's own numbers or the delimiter."""
    kinds = {column: kind_of(column, cells) for column in cells if column in INPUT_COLUMNS}
    values = {c: value for c, value in values_of(cells).items() if kinds[c].is_numeric}
    values |= {c: cell for c, cell in cells.items() if holds_results(c) and c not in keep}
    usual = DecimalMark.COMMA if delimiter == ";" else DecimalMark.POINT
    mark = DecimalMark.of((cell_of(values[c]) for c in values if c not in _LISTS_ELSEWHERE), usual)

    def settled(column: str) -> Any:
        is_list_or_count = column in _LISTS_ELSEWHERE or kinds.get(column) is Kind.WHOLE
        if is_list_or_count and mark is not DecimalMark.COMMA and "," in values[column]:
            return values[column]  # a list, or a count with its thousands
        value = mapped(values[column], lambda number: with_points(number, column, mark))
        if kinds.get(column) is Kind.WHOLE:
            return value.removesuffix(".000")  # the row has shown that this point is decimal
        if kinds.get(column) is not Kind.STEPS:
            return value
        steps = {with_points(score, column, mark): mass for score, mass in value.items()}
        if len(steps) < len(value):
            raise InputError(f"{column}: a score appears twice")
        return steps

    changes = {column: settled(column) for column in values}
    return {c: cell_of(value) for c, value in changes.items() if value != values[c]}


_DECIMAL = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[ed][-+]?\d++)?"
_HEXADECIMAL = r"[-+]?0x[\da-f.]++(?:p[-+]?\d++)?"
_ITEM = rf"(?:{_HEXADECIMAL}|{_DECIMAL}(?: ?%)?)"

_NUMBER = re.compile(_DECIMAL, re.IGNORECASE)
_NUMBER_OR_INFINITY = re.compile(rf"{_DECIMAL}|-inf", re.IGNORECASE)
_NUMBERS = re.compile(rf"{_ITEM}(?:[ ,;:/]++{_ITEM})*+", re.IGNORECASE)  # fractions, lists, steps
_FORMULA_START = re.compile(r"[\t\r]|\s*[-+=@]")


def csv_text(columns: list[str], rows: list[Cells]) -> str:
    """The rows as CSV, in which a spreadsheet finds no formula."""
    harmless = {column: _harmless_in(column) for column in columns}
    header = _line(_as_text(column, _NUMBER) for column in columns)
    body = (_line(_as_text(row.get(c, ""), harmless[c]) for c in columns) for row in rows)
    return header + "".join(body)


def _line(cells: Iterable[str]) -> str:
    """Python quotes a lone carriage return only if its own line ending has one."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _harmless_in(column: str) -> re.Pattern[str]:
    """What may start with a sign and stay as it is, so that we can read it again."""
    if is_numeric(column):
        return _NUMBERS
    return _NUMBER_OR_INFINITY if column in (VALUE, *ENDS, "double") else _NUMBER


def _as_text(cell: str, harmless: re.Pattern[str]) -> str:
    """An apostrophe stops a spreadsheet from running a cell as a formula."""
    risky = _FORMULA_START.match(cell) and not harmless.fullmatch(cell)
    return f"'{cell}" if risky else cell
