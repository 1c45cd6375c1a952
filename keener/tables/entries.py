"""One row of a reference table, written so that every run and machine prints the same."""

import functools
import math
from decimal import ROUND_HALF_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import End, Undecided
from keener.formats.cells import ENDS, VALUE, Cells, case_of
from keener.formats.rows import RESULT_COLUMNS, TABLE_FORMAT
from keener.quantities.declaration import BITS_FOR_A_DOUBLE
from keener.results.enclosure import Enclosure
from keener.results.goal import bits_for, to_decimals, to_digits
from keener.results.refine import OutOfReach, cause, refine
from keener.results.report import Report
from keener.series.control.budget import Budget

OK, SHORT, BAD = "ok", "out of reach", "bad input"
UNSETTLED = "ok, but another run may print it differently"
ENTRY_COLUMNS = VALUE, *RESULT_COLUMNS

_DIGITS_OF_A_DOUBLE = 17


class Request(NamedTuple):
    """All that a row's result depends on. It has `digits`, `decimals` or both."""

    cells: tuple[tuple[str, str], ...]
    fault: str
    quantity: str
    digits: int | None
    decimals: int | None
    seconds: float

    @property
    def shown_digits(self) -> int:
        return self.digits or (self.decimals or 0) + 1


class Printing(NamedTuple):
    """What an enclosure decides of a row. It `is_settled` if a narrower one prints the same."""

    ends: tuple[str, str] | None
    rounded: str
    is_settled: bool

    @classmethod
    def of(cls, value: Enclosure, request: Request, seek_double: bool) -> "Printing":
        ends = _ends(value, request)
        is_settled = bool(ends and (_double(value) or not seek_double))
        return cls(ends, _rounded(value, request), is_settled)


def entry(request: Request) -> Cells:
    """The ENTRY_COLUMNS. Bad input is reported in `status`."""
    blank = dict.fromkeys(ENTRY_COLUMNS, "") | {
        "quantity": request.quantity,
        "format": str(TABLE_FORMAT),
    }
    try:
        if request.fault:
            raise InputError(request.fault)
        return blank | _computed(request)
    except InputError as error:
        return blank | {"status": f"{BAD}: {error}"}
    except OutOfReach:  # its message tells how far this machine got
        return blank | {"digits": "0", "status": _shortfall(request, 0, "")}


def _computed(request: Request) -> Cells:
    name = request.quantity
    case = case_of(dict(request.cells))
    question = case.question(name)
    digits = max(request.shown_digits, request.decimals or 0)
    seek_double = (request.digits or 0) >= _DIGITS_OF_A_DOUBLE or case.doubles_are_cheap(name)

    @functools.lru_cache(maxsize=1)
    def printing(lower: End, upper: End) -> Printing:
        return Printing.of(Enclosure(lower, upper), request, seek_double)

    def missing_bits(report: Report) -> int:
        found = printing(report[name].lower, report[name].upper)
        return 0 if found.is_settled and found.rounded else 1

    bits = max(bits_for(digits + 1), BITS_FOR_A_DOUBLE if seek_double else 0)
    budget = Budget(request.seconds)
    report = refine(question, missing_bits, bits, budget)
    value = report[name]
    ends, rounded, is_settled = printing(value.lower, value.upper)
    lower, upper = ends or value.to_text(request.shown_digits)
    printed = Enclosure.from_json({"lower": lower, "upper": upper})
    is_time_limited = report.needs is not None or any(work.time_limited for work in report.work)
    status = _shortfall(request, printed.digits, rounded)
    if not status:
        status = UNSETTLED if is_time_limited or not is_settled else OK
    elif report.needs == math.inf:  # any other cause depends on the machine's speed
        status += f"; {cause(question, report, request.seconds, budget)}"
    elif obstacle := question.obstacle():
        status += f"; {obstacle}"
    most_digits = request.digits or (digits if printed.width == 0 else math.inf)
    return {
        VALUE: rounded,
        "lower": lower,
        "upper": upper,
        "double": _double(value if seek_double else printed),
        "digits": str(min(most_digits, printed.digits)),
        "method": "+".join(dict.fromkeys(work.method for work in report.work)),
        "status": status,
    }


def _shortfall(request: Request, digits: float, rounded: str) -> str:
    """The status of a row with so many `digits` and this rounding, or "" if they are enough."""
    if request.digits and digits < request.digits:
        return f"{SHORT}: {digits} of {request.digits} digits"
    if request.decimals is not None and not rounded:
        return f"{SHORT}: the rounding to {request.decimals} decimals is not proved"
    return ""


def _rounded(value: Enclosure, request: Request) -> str:
    """The value correctly rounded to the decimals, or else to the digits. Empty if undecided."""
    if isinstance(value.lower, float) and value.lower == value.upper:
        return str(value.lower)
    if request.decimals is not None:
        return "" if (number := to_decimals(value, request.decimals)) is None else f"{number:f}"
    return (
        ""
        if (number := to_digits(value, request.shown_digits)) is None
        else significant_text(number)
    )


def significant_text(number: Decimal) -> str:
    """With no zero that only fills a place: 25,532 to three digits is 2.55e+4."""
    if not number:
        return "0"
    has_units = number.adjusted() < len(number.as_tuple().digits)
    return decimals.written(number) if has_units else f"{number:e}"


def _ends(value: Enclosure, request: Request) -> tuple[str, str] | None:
    """Ends that depend on the true value alone, and not on the enclosure that found them."""
    if request.digits:
        return _rounding_cell(value, request.digits)
    if not (rounded := _rounded(value, request)):
        return None
    centre = Decimal(rounded)
    if centre.is_infinite() or (value.width == 0 and value.lower == Fraction(centre)):
        return rounded, rounded
    places = len(rounded.partition(".")[2])
    half = Fraction(1, 2 * 10**places)
    lower = decimals.to_places(Fraction(centre) - half, places + 1)
    upper = decimals.to_places(Fraction(centre) + half, places + 1)
    return f"{lower:f}", f"{upper:f}"


def _rounding_cell(value: Enclosure, digits: int) -> tuple[str, str] | None:
    """The numbers that round to the same `digits` + 1 digits as the value, if that is decided."""
    if value.width == 0:
        return value.to_text(digits)
    if isinstance(value.lower, float) or isinstance(value.upper, float) or 0 in value:
        return None
    if (centre := to_digits(value, digits + 1)) is None:
        return None
    context = decimals.context(len(centre.as_tuple().digits), ROUND_HALF_EVEN)
    lower = (Fraction(context.next_minus(centre)) + Fraction(centre)) / 2
    upper = (Fraction(context.next_plus(centre)) + Fraction(centre)) / 2
    return Enclosure(lower, upper).to_text(digits)


def _double(value: Enclosure) -> str:
    try:
        return repr(float(value))
    except Undecided:
        return ""


def enclosure_of(row: Cells) -> Enclosure:
    return Enclosure.from_json({end: row[end] for end in ENDS})


def proved_rounding(row: Cells) -> str:
    """An `ok` row's value to its digits, or to one more near a tie. Empty if neither is proved."""
    if not row["status"].startswith(OK):
        return ""
    value = enclosure_of(row)
    if isinstance(value.mid, float):
        return row["lower"]
    near, far = sorted([Fraction(value.lower), Fraction(value.upper)], key=abs)
    for digits in (int(row["digits"]), int(row["digits"]) + 1):
        # An end may lie on a tie, where both roundings are correct.
        rounding = decimals.rounded(near, digits, ROUND_HALF_UP)
        if rounding == decimals.rounded(far, digits, ROUND_HALF_DOWN):
            return significant_text(Decimal(f"{rounding:.{digits - 1}e}"))
    return ""
