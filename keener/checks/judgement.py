"""Many verdicts together: the accuracy of each column, as text and as JSON."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING
from fractions import Fraction
from typing import Any, NamedTuple

from keener.checks.verdicts import Verdict
from keener.exact.numbers import decimals
from keener.formats.cells import ENDS, Cells
from keener.formats.messages import one_line
from keener.results.enclosure import Enclosure
from keener.results.report import FORMAT

_FAULTS_SHOWN = 10
_LONGEST_CELL = 60


class Accuracy(NamedTuple):
    """One column's counts, and upper bounds on its errors. A nan has an infinite error.

    The worst line is the one with the largest bound on its relative error.
    """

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
    """The `verdicts` in order, and the `accuracy` of each column. True if all are proved within.

    `inputs` has the cells of each case, by its line.
    """

    verdicts: list[Verdict]
    accuracy: dict[str, Accuracy]
    rtol: Fraction
    atol: Fraction = Fraction(0)
    inputs: Mapping[int, Cells] | None = None

    @property
    def counts(self) -> Counter[str]:
        """The number of verdicts with each outcome."""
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
        tolerance = f"rtol {decimals.approximate(self.rtol, 12)}"
        if self.atol:
            tolerance += f" and atol {decimals.approximate(self.atol, 12)}"
        lines = [f"Judged at {tolerance}: {', '.join(self.accuracy) or 'nothing'}"]
        for column, found in self.accuracy.items():
            lines += [
                f"{column}: {found.within} within, {found.outside} outside, "
                f"{found.undecided} undecided",
                f"  relative error  {_bounds(found.max_relative, found.rms_relative, 2)}",
                f"  ulps            {_bounds(found.max_ulps, found.rms_ulps, 3)}",
                f"  worst bound     line {found.worst_line}: {_case(found.worst_input)}",
            ]
        faults = [v for v in self.verdicts if v.outcome in ("outside", "undecided")]
        for verdict in faults[:_FAULTS_SHOWN]:
            lines.append(_fault(verdict))
            if self.inputs:
                lines.append(f"  for {_case(self.inputs[verdict.line])}")
        if len(faults) > _FAULTS_SHOWN:
            lines.append(f"and {len(faults) - _FAULTS_SHOWN} more")
        if bad := self.counts["bad input"]:
            lines.append(f"not judged, for bad input: {bad}")
        return "\n".join(map(one_line, lines))


def _fault(verdict: Verdict) -> str:
    details = [verdict.message] if verdict.message else []
    if verdict.truth is not None:
        is_end = verdict.column in ENDS  # which may miss in its last digit only
        digits = min(max(17, len(verdict.value)), _LONGEST_CELL) if is_end else 17
        details.insert(0, f"true value {verdict.truth.show(digits)}")
    claim = f"{verdict.column} = {_readable(verdict.value) or '(empty)'}"
    return f"line {verdict.line}: {claim} is {verdict.outcome}; {'; '.join(details)}"


def _case(inputs: Cells) -> str:
    return " ".join(f"{column}={_readable(cell)}" for column, cell in inputs.items())


def _bounds(largest: float, rms: float, digits: int) -> str:
    return f"max ≤ {_rounded_up(largest, digits)}, rms ≤ {_rounded_up(rms, digits)}"


def _rounded_up(bound: float, digits: int) -> str:
    if math.isinf(bound):
        return "inf"
    return format(decimals.rounded(Fraction(bound), digits, ROUND_CEILING), "g")


def _readable(cell: str) -> str:
    """Hexadecimal floats as the decimals that read back as them, and a long cell cut short."""
    decimal = re.sub(
        r"-?0x[\da-f]\.[\da-f]+p[-+]\d{1,3}\b", lambda m: repr(float.fromhex(m[0])), cell
    )
    return decimal if len(decimal) <= _LONGEST_CELL else f"{decimal[: _LONGEST_CELL - 3]}..."


def _plain(value: object) -> object:
    if isinstance(value, Enclosure):
        return Enclosure(value.lower, value.upper).to_json()
    return "inf" if value == math.inf else value


def accuracy_of(verdicts: list[Verdict], inputs: Mapping[int, Cells]) -> Accuracy:
    counts = Counter(v.outcome for v in verdicts)
    relative = [v.relative for v in verdicts]
    ulps = [v.ulps for v in verdicts]
    worst = max(verdicts, key=lambda verdict: verdict.relative)
    return Accuracy(
        within=counts["within"],
        outside=counts["outside"],
        undecided=counts["undecided"],
        max_relative=max(relative),
        rms_relative=_rms_bound(relative),
        max_ulps=max(ulps),
        rms_ulps=_rms_bound(ulps),
        worst_line=worst.line,
        worst_input=inputs[worst.line],
    )


def _rms_bound(bounds: list[float]) -> float:
    """A double that is proved to be no less than the root mean square."""
    largest = max(bounds)
    if largest in (0, math.inf):
        return largest
    mean_square = sum(Fraction(bound) ** 2 for bound in bounds) / len(bounds)
    root = min(largest, math.hypot(*(bound / math.sqrt(len(bounds)) for bound in bounds)))
    while Fraction(root) ** 2 < mean_square:
        root = math.nextafter(root, math.inf)
    return root
