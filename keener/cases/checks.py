"""Judging a file of someone's values, or a Python routine, against certified enclosures."""

import inspect
import math
import re
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import Executor
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from exact.errors import InputError, located
from exact.numbers import Number, rational, text
from keener.cases.cells import INPUT_COLUMNS, Cells, Inputs, arguments_of, case_of
from keener.cases.quantities import QUANTITIES, quantity_named
from keener.cases.running import completed
from keener.cases.sheet import Cases, Row, Sheet, sheet_of
from keener.cases.verdicts import Trial, Verdict, judge
from keener.problem import SETTINGS
from keener.refine import DEFAULT_TIME_LIMIT, seconds
from keener.report import FORMAT
from series.enclosure import Enclosure

_FAULTS_SHOWN = 10


class Accuracy(NamedTuple):
    """One column's counts, and upper bounds on its errors. A nan has an infinite error."""

    within: int
    outside: int
    undecided: int
    max_relative: float
    rms_relative: float
    max_ulps: float
    rms_ulps: float
    worst_line: int
    worst_input: Cells


@dataclass(frozen=True, repr=False)
class Judgement:
    """The `verdicts` in order, and the `accuracy` of each column. True if all are proved within."""

    verdicts: list[Verdict]
    accuracy: dict[str, Accuracy]
    rtol: Fraction

    @property
    def counts(self) -> Counter[str]:
        return Counter(verdict.outcome for verdict in self.verdicts)

    def __bool__(self) -> bool:
        return all(verdict.outcome == "within" for verdict in self.verdicts)

    def to_json(self) -> dict[str, Any]:
        """Plain data. An infinite error is the string "inf"."""

        def plain(fields: dict[str, Any]) -> dict[str, Any]:
            return {key: _plain(value) for key, value in fields.items()}

        return {
            "passed": bool(self),
            "columns": {name: plain(found._asdict()) for name, found in self.accuracy.items()},
            "verdicts": [plain(verdict._asdict()) for verdict in self.verdicts],
            "format": FORMAT,
        }

    def __repr__(self) -> str:
        lines = [f"Judged at rtol {float(self.rtol):g}: {', '.join(self.accuracy) or 'nothing'}"]
        for column, found in self.accuracy.items():
            inputs = " ".join(f"{key}={_readable(cell)}" for key, cell in found.worst_input.items())
            lines += [
                f"{column}: {found.within} within, {found.outside} outside, "
                f"{found.undecided} undecided",
                f"  relative error  max {found.max_relative:.2g}, rms {found.rms_relative:.2g}",
                f"  ulps            max {found.max_ulps:.3g}, rms {found.rms_ulps:.3g}",
                f"  worst input     line {found.worst_line}: {inputs[:200]}",
            ]
        faults = [v for v in self.verdicts if v.outcome in ("outside", "undecided")]
        for v in faults[:_FAULTS_SHOWN]:
            detail = f"true value {v.truth.show(17)}" if v.truth is not None else v.message
            value = _readable(v.value) or "(empty)"
            lines.append(f"line {v.line}: {v.column} = {value} is {v.outcome}; {detail}")
        if len(faults) > _FAULTS_SHOWN:
            lines.append(f"and {len(faults) - _FAULTS_SHOWN} more")
        return "\n".join(lines)


def check(
    cases: Cases,
    rtol: Number,
    *,
    atol: Number = 0,
    inputs: Inputs = "exact",
    keep: Collection[str] = (),
    time_limit: Number | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Judgement:
    """Judge each column that is named after a quantity: is |value − truth| ≤ rtol·truth + atol?

    With inputs="double", each input is the double nearest to it. `time_limit` is for each value.
    """
    tolerances = _tolerance(rtol, "rtol"), _tolerance(atol, "atol")
    sheet, limit = sheet_of(cases, keep, inputs), seconds(time_limit, DEFAULT_TIME_LIMIT)
    columns = [column for column in sheet.columns if column in QUANTITIES]
    if not columns and {"quantity", "lower", "upper"} <= set(sheet.columns):
        columns = ["lower", "upper"]  # one of our own tables
    if not any(row.cells.get(column) for row in sheet.rows for column in columns):
        raise InputError(
            f"there is nothing to judge: no column of values is named {', '.join(QUANTITIES)}"
        )
    trials = [
        Trial(
            row,
            column,
            column if column in QUANTITIES else row.cells["quantity"],
            *tolerances,
            limit,
        )
        for row in sheet.rows
        for column in columns
    ]
    verdicts = []
    for done, (_, verdict) in enumerate(completed(judge, trials, executor), 1):
        verdicts += [verdict] * (verdict.outcome != "not asked")
        if progress:
            progress(done, len(trials))
    verdicts.sort(key=lambda verdict: (verdict.line, columns.index(verdict.column)))
    judged = {
        c: [v for v in verdicts if v.column == c and v.outcome != "bad input"] for c in columns
    }
    accuracy = {column: _accuracy(found, sheet) for column, found in judged.items() if found}
    return Judgement(verdicts, accuracy, tolerances[0])


def check_function(
    function: Callable[..., Any],
    cases: Cases,
    quantity: str,
    rtol: Number,
    *,
    atol: Number = 0,
    inputs: Inputs = "double",
    time_limit: Number | None = None,
    executor: Executor | None = None,
) -> Judgement:
    """Judge `function` on the doubles that it is given, or with inputs="exact" on Fractions.

    It is called with the columns that it names as keywords (`A.theta1` as `A_theta1`).
    An exception counts as a nan.
    """
    name, rows, errors = quantity_named(quantity), [], {}
    for row in sheet_of(cases, (), inputs).rows:
        with located(f"case {row.line}: "):
            if row.fault:
                raise InputError(row.fault)
            case_of(row.cells).question(name)
        try:
            value = _value_text(_call(function, row.cells, inputs))
        except Exception as error:
            value, errors[row.line] = "nan", f"raised {error!r}"
        rows.append(Row(row.line, _inputs(row.cells) | {name: value}))
    judgement = check(
        Sheet([name], rows), rtol, atol=atol, time_limit=time_limit, executor=executor
    )
    verdicts = [v._replace(message=errors.get(v.line, v.message)) for v in judgement.verdicts]
    return Judgement(verdicts, judgement.accuracy, judgement.rtol)


def assert_accurate(
    function: Callable[..., Any], cases: Cases, quantity: str, rtol: Number, **options: Any
) -> Judgement:
    """For a test suite: `check_function`, failing unless every value is proved within tolerance."""
    __tracebackhide__ = True
    if not (judgement := check_function(function, cases, quantity, rtol, **options)):
        raise AssertionError(judgement)
    return judgement


def _readable(cell: str) -> str:
    """Hexadecimal floats as the decimals that read back as them, and a long cell cut short."""
    decimal = re.sub(
        r"-?0x[\da-f]\.[\da-f]+p[-+]\d{1,3}\b", lambda m: repr(float.fromhex(m[0])), cell
    )
    return decimal if len(decimal) <= 60 else f"{decimal[:57]}..."


def _plain(value: object) -> object:
    if isinstance(value, Enclosure):
        return Enclosure(value.lower, value.upper).to_json()
    return "inf" if value == math.inf else value


def _tolerance(value: Number, field: str) -> Fraction:
    tolerance = rational(repr(value) if type(value) is float else value, field)
    if tolerance < 0:
        raise InputError(f"{field}: cannot be negative")
    return tolerance


def _call(function: Callable[..., Any], cells: Cells, inputs: Inputs) -> Any:
    """A setting that the case leaves at its default is passed only if the function names it."""
    parameters = inspect.signature(function).parameters
    takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    defaults = {key: "1" for key in SETTINGS if key in parameters and not cells.get(key)}
    arguments = arguments_of(cells | defaults, inputs)
    return function(**{k: v for k, v in arguments.items() if takes_all or k in parameters})


def _value_text(value: Any) -> str:
    """A routine's result, exactly."""
    if isinstance(value, str | int | Decimal):
        return str(value)
    if hasattr(value, "_mpf_") and math.isfinite(value) and float(value) != value:
        sign, mantissa, exponent, _ = value._mpf_
        value = (-1) ** sign * int(mantissa) * Fraction(2) ** exponent
    return text(value) if isinstance(value, Fraction) else float(value).hex()


def _accuracy(verdicts: list[Verdict], sheet: Sheet) -> Accuracy:
    counts, root = Counter(v.outcome for v in verdicts), math.sqrt(len(verdicts))
    relative, ulps = [v.relative for v in verdicts], [v.ulps for v in verdicts]
    worst = max(verdicts, key=lambda verdict: verdict.relative)
    cells = next(row.cells for row in sheet.rows if row.line == worst.line)
    return Accuracy(
        counts["within"], counts["outside"], counts["undecided"],
        max(relative), math.hypot(*relative) / root, max(ulps), math.hypot(*ulps) / root,
        worst.line, _inputs(cells),
    )  # fmt: skip


def _inputs(cells: Cells) -> Cells:
    return {column: cell for column, cell in cells.items() if cell and column in INPUT_COLUMNS}
