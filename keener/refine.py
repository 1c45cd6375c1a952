"""Raising the precision until a question is answered well enough, or the time is up."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from exact.numbers import Number, positive, whole
from keener.report import Report
from series.budget import Budget
from series.enclosure import DEFAULT_DIGITS, Enclosure
from series.interval import Undecided

MAX_DIGITS = 100_000
DEFAULT_TIME_LIMIT = 60.0
QUICK_TIME_LIMIT = 1.5  # when no digits are asked for

_BITS_PER_DIGIT = math.log2(10)
_MAX_BITS = 4 * MAX_DIGITS
_ROUNDS_FOR_WANTED = 3


class OutOfReach(ArithmeticError):
    """The digits asked for were not reached in time. `best` is wider, and still valid."""

    def __init__(self, message: str, report: Report, quantity: str) -> None:
        super().__init__(message, report, quantity)
        self.report, self.best = report, report[quantity]

    def __str__(self) -> str:
        return str(self.args[0])


class Question(NamedTuple):
    """`evaluate(bits, budget)` gives a report. Digits bind `required`; we try for `wanted()`."""

    evaluate: Callable[[int, Budget], Report]
    required: tuple[str, ...]
    wanted: Callable[[], tuple[str, ...]] = tuple


@dataclass(frozen=True)
class Goal:
    """Certified `digits`, a correct rounding to `decimals`, or with neither what comes quickly."""

    digits: int | None
    decimals: int | None
    seconds: float
    binding: bool  # whether falling short is an error

    @classmethod
    def of(
        cls, digits: Number | None, decimals: Number | None, time_limit: Number | None
    ) -> "Goal":
        quick = digits is None and decimals is None
        return cls(
            None if digits is None else whole(digits, "digits", 1, MAX_DIGITS),
            None if decimals is None else whole(decimals, "decimals", 0, MAX_DIGITS),
            seconds(time_limit, QUICK_TIME_LIMIT if quick else DEFAULT_TIME_LIMIT),
            binding=not quick,
        )

    @property
    def target_digits(self) -> int:
        return self.digits or (DEFAULT_DIGITS if self.decimals is None else self.decimals + 2)

    @property
    def bits(self) -> int:
        return bits_for(max(self.target_digits, (self.decimals or 0) + 2))

    def missing_bits(self, value: Enclosure) -> int:
        """Zero if the goal is met, and otherwise a guess at how many more bits it needs."""
        if self.decimals is not None:
            try:
                value.rounded(self.decimals)
            except Undecided:
                return 1
        short = self.target_digits - value.digits if self.digits or self.decimals is None else 0
        return math.ceil((short - 0.7) * _BITS_PER_DIGIT) if short > 0 else 0


def bits_for(digits: int) -> int:
    return math.ceil(digits * _BITS_PER_DIGIT + 1.1)


def seconds(time_limit: Number | None, default: float) -> float:
    if time_limit is None:
        return default
    if isinstance(time_limit, float) and time_limit > 0:
        return min(time_limit, 1e9)
    return float(min(positive(time_limit, "time limit"), Fraction(10**9)))


def refine(
    question: Question, missing_bits: Callable[[Report], int], bits: int, budget: Budget
) -> Report:
    """Evaluate with ever more bits until none are missing, and keep the narrowest results."""
    report, step = question.evaluate(bits, budget), 2
    while (missing := missing_bits(report)) and not budget.fell_short and budget.left > 0:
        step = max(2 * step, missing + 3)
        if (bits := bits + step) > _MAX_BITS:
            break
        report = _narrowest(report, question.evaluate(bits, budget))
    return report


def answer(question: Question, goal: Goal) -> Report:
    """The report that meets the goal. Raises OutOfReach if the goal binds and is not met."""
    rounds = 0

    def missing_bits(report: Report) -> int:
        nonlocal rounds
        rounds += 1
        names = question.required + (question.wanted() if rounds < _ROUNDS_FOR_WANTED else ())
        return max(goal.missing_bits(report[name]) for name in names)

    report = refine(question, missing_bits, goal.bits, Budget(goal.seconds))
    for name in question.required if goal.binding else ():
        if goal.missing_bits(report[name]):
            asked = "the digits" if goal.digits else "the decimals"
            raise OutOfReach(
                f"{name}: {asked} asked for are out of reach with a time limit of "
                f"{goal.seconds:g} s; certified digits: {report[name].digits}",
                report,
                name,
            )
    return report


def _narrowest(old: Report, new: Report) -> Report:
    values = {name: new[name] if new[name].width <= old[name].width else old[name] for name in new}
    source = new if any(new[name].width < old[name].width for name in new) else old
    return Report(values, source.inputs, source.work, source.notes)
