"""The verdict on one value or end: proved right, proved wrong, or undecided."""

import math
import re
import sys
from decimal import ROUND_HALF_EVEN
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import End, Interval
from keener.exact.numbers.reading import rational
from keener.formats.cells import case_of
from keener.formats.rows import Row
from keener.formats.sheet import fault_of
from keener.formats.values import is_missing
from keener.quantities.catalogue import output_named
from keener.quantities.declaration import BITS_FOR_A_DOUBLE
from keener.results.enclosure import Enclosure
from keener.results.refine import OutOfReach, cause, refine
from keener.results.report import Report
from keener.series.control.budget import Budget

Outcome: TypeAlias = Literal["within", "outside", "undecided", "bad input", "not asked"]

_NOT_A_NUMBER = re.compile(r"|[+-]?nan(\(\w*\))?|na|<na>|n/a|null|none|#\S+", re.IGNORECASE)
_INFINITY = re.compile(r"[+-]?(inf|infinity|oo|∞)", re.IGNORECASE)
_MISSES = {"lower": "it lies above the true value", "upper": "it lies below the true value"}


class Trial(NamedTuple):
    """The value in `column` of `row` claims to be `quantity`, or an end of an interval round it."""

    row: Row
    column: str
    quantity: str
    rtol: Fraction
    atol: Fraction
    seconds: float
    doubles: bool  # whether a value of up to 17 digits stands for the double that prints so
    near: bool = True  # whether it must be within tolerance; an end must also be on its side

    @property
    def written(self) -> str:
        return self.row.cells.get(self.column, "")


class Verdict(NamedTuple):
    """`relative` and `ulps` are upper bounds on the error."""

    line: int
    column: str
    value: str
    outcome: Outcome
    truth: Enclosure | None = None
    relative: float = math.inf
    ulps: float = math.inf
    message: str = ""


def judge(trial: Trial) -> Verdict:
    verdict = Verdict(trial.row.line, trial.column, trial.written, "bad input")
    try:
        return _judged(trial, verdict)
    except InputError as refusal:
        return verdict._replace(message=str(refusal))
    except OutOfReach as shortfall:
        return verdict._replace(outcome="undecided", message=str(shortfall))


def _judged(trial: Trial, verdict: Verdict) -> Verdict:
    if not trial.near and is_missing(trial.written):
        return verdict._replace(outcome="not asked")
    if trial.row.fault:
        raise InputError(trial.row.fault)
    case = case_of(trial.row.cells)
    quantity = output_named(trial.quantity)
    try:
        if fault := fault_of(trial.row, quantity):
            raise InputError(fault)
        question = case.question(quantity)
    except InputError:
        if not is_missing(trial.written):
            raise
        return verdict._replace(outcome="not asked")
    if _NOT_A_NUMBER.fullmatch(trial.written):
        return verdict._replace(outcome="outside", message="not a number")
    value = _read(trial)

    def missing_bits(report: Report) -> int:
        return 1 if _outcome(value, report[quantity], trial) == "undecided" else 0

    needed = (trial.rtol.denominator // max(trial.rtol.numerator, 1)).bit_length() + 4
    bits = max(needed, BITS_FOR_A_DOUBLE if case.doubles_are_cheap(quantity) else 16)
    budget = Budget(trial.seconds)
    report = refine(question, missing_bits, bits, budget)
    truth = report[quantity]
    outcome = _outcome(value, truth, trial)
    if outcome == "undecided":
        verdict = verdict._replace(message=cause(question, report, trial.seconds, budget))
    elif _side(value, truth, trial.column) == "outside":
        verdict = verdict._replace(message=_MISSES[trial.column])
    error = _error(value, truth)
    return verdict._replace(
        outcome=outcome,
        truth=truth,
        relative=math.inf if error.upper == math.inf else _upper_bound(error / abs(truth)),
        ulps=_upper_bound(error / _least_ulp(truth)),
    )


def _least_ulp(truth: Interval) -> Fraction:
    size = abs(truth)
    least, _ = Enclosure(size.lower, size.upper).to_floats()
    return Fraction(math.ulp(min(least, sys.float_info.max)))


def _upper_bound(value: Interval) -> float:
    return Enclosure(value.lower, value.upper).to_floats()[1]


def _read(trial: Trial) -> End:
    written = trial.written
    if _INFINITY.fullmatch(written):
        return -math.inf if written.startswith("-") else math.inf
    value = rational(written, trial.column)
    short = Fraction(decimals.rounded(value, 17, ROUND_HALF_EVEN)) == value
    double = decimals.nearest_double(value)
    return Fraction(double) if trial.doubles and short and math.isfinite(double) else value


def _error(value: End, truth: Interval) -> Interval:
    if isinstance(value, float):
        return Interval(
            Fraction(0) if value in truth else math.inf,
            Fraction(0) if truth.point == value else math.inf,
        )
    return abs(truth - value)


def _outcome(value: End, truth: Interval, trial: Trial) -> Outcome:
    tests = {_side(value, truth, trial.column)}
    if trial.near:
        tests.add(_nearness(value, truth, trial))
    if "outside" in tests:
        return "outside"
    return "undecided" if "undecided" in tests else "within"


def _side(value: End, truth: Interval, column: str) -> Outcome:
    """Is lower ≤ truth, or truth ≤ upper? Any other value may lie on either side."""
    if column == "upper":
        return _side(-value, -truth, "lower")
    if column != "lower" or value <= truth.lower:
        return "within"
    return "outside" if value > truth.upper else "undecided"


def _nearness(value: End, truth: Interval, trial: Trial) -> Outcome:
    """Is |value − truth| ≤ rtol·|truth| + atol?"""
    error = _error(value, truth)
    allowed = abs(truth) * trial.rtol + trial.atol
    if error.lower == math.inf or error.lower > allowed.upper:
        return "outside"
    return "within" if error.upper <= allowed.lower else "undecided"
