"""Raising the precision until a question is answered well enough, or the time is up."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from keener.results.goal import DEFAULT_TIME_LIMIT, Goal
from keener.results.report import Report
from keener.series.control.budget import Budget
from keener.series.control.scheduler import refined

# Reports at so many bits that come from one set-up, such as the points of a curve.
Evaluate: TypeAlias = Callable[[int, Budget], list[Report]]

_ROUNDS_FOR_WANTED = 3
_LEAST_DIGITS = 8
_PATIENCE = 30  # times the quick time limit


class OutOfReach(TimeoutError, ArithmeticError):
    """What was asked for is beyond our methods or the time limit. The message says which.

    Where there is a wider and still valid result, `best` holds it, and `report` the rest.
    """

    def __init__(self, message: str, report: Report | None = None, quantity: str = "") -> None:
        super().__init__(message)
        self.report = report
        self.best = None if report is None else report[quantity]


class Question(NamedTuple):
    """The `required` values must get the digits asked for. We also try for those `wanted()`.

    `undefined` says why a value that other cases have is absent from this one's reports.
    `prepare` runs once before an answer, for work that more bits do not improve.
    After a run that fell short, `obstacle()` may say what in the problem makes it hard.
    If it `is_worth_waiting()`, eight digits of each value may pass the quick time limit.
    """

    evaluate: Evaluate
    required: tuple[str, ...]
    wanted: Callable[[], tuple[str, ...]] = tuple
    undefined: Mapping[str, str] = MappingProxyType({})
    prepare: Callable[[Budget], None] = lambda budget: None
    obstacle: Callable[[], str | None] = lambda: None
    is_worth_waiting: Callable[[], bool] = lambda: False

    def only(self, *names: str) -> "Question":
        return self._replace(required=names, wanted=tuple)


def answer(question: Question, goal: Goal) -> Report:
    """The report that meets the goal. Raises OutOfReach if required digits are missing."""
    (report,) = answer_each(question, goal)
    return report


def answer_each(question: Question, goal: Goal) -> list[Report]:
    reports, shortfall = attempt(question, goal)
    if shortfall:
        raise shortfall
    return reports


def attempt(question: Question, goal: Goal) -> tuple[list[Report], OutOfReach | None]:
    """The best reports, and the error to raise if required digits are missing."""
    rounds = 0

    def missing_bits(reports: list[Report]) -> int:
        nonlocal rounds
        rounds += 1
        names = question.required + (question.wanted() if rounds < _ROUNDS_FOR_WANTED else ())
        return max(goal.missing_bits(report[name]) for report in reports for name in names)

    question.prepare(Budget(goal.seconds_to_prepare))
    budget = Budget(goal.seconds)
    reports = _refine_each(question.evaluate, missing_bits, goal.bits, budget)
    if not goal.binding:
        reports = _with_least_digits(question, goal, reports)
    for report in reports if goal.binding else ():
        for name in question.required:
            if goal.missing_bits(report[name]):
                reason = cause(question, report, goal.seconds, budget)
                return reports, OutOfReach(_shortfall(report, name, goal, reason), report, name)
    return reports, None


def _with_least_digits(question: Question, goal: Goal, reports: list[Report]) -> list[Report]:
    """A time limit that the user set has been spent already.

    Any value may call for a second run, but only the required ones gain from further bits.
    """
    least = goal._replace(digits=_LEAST_DIGITS)
    seconds = goal.seconds_for_each(_PATIENCE) - goal.seconds
    is_short = any(least.missing_bits(report[name]) for report in reports for name in report)
    if not (seconds > 0 and is_short and question.is_worth_waiting()):
        return reports

    def missing_bits(found: list[Report]) -> int:
        return max(least.missing_bits(each[name]) for each in found for name in question.required)

    again = _refine_each(question.evaluate, missing_bits, least.bits, Budget(seconds))
    return list(map(_narrowest, reports, again))


def refine(
    question: Question, missing_bits: Callable[[Report], int], bits: int, budget: Budget
) -> Report:
    """Evaluate with ever more bits until none are missing, and keep the narrowest results."""
    (report,) = _refine_each(question.evaluate, lambda found: missing_bits(*found), bits, budget)
    return report


def cause(question: Question, report: Report, seconds: float, budget: Budget) -> str:
    """Why refining stopped short, under a time limit of `seconds` of which `budget` is left."""
    obstacle = question.obstacle()
    if obstacle and (report.needs or 0) > DEFAULT_TIME_LIMIT:  # more time would hardly help
        return obstacle
    return "; ".join(filter(None, [_limit_met(report, seconds, budget), obstacle]))


def _limit_met(report: Report, seconds: float, budget: Budget) -> str:
    limit = f"the time limit of {seconds:g} s"
    if report.needs == math.inf:
        return "no method reaches so far for this problem, whatever the time limit"
    if budget.left < seconds / 2:
        return f"{limit} was too short"
    if report.needs is not None:
        return f"one step is estimated to take {report.needs:.2g} s, too much of {limit}"
    return "more precision no longer narrows the result"


def _refine_each(
    evaluate: Evaluate, missing_bits: Callable[[list[Report]], int], bits: int, budget: Budget
) -> list[Report]:
    def within_reach(reports: list[Report]) -> int:
        missing = missing_bits(reports)
        return missing if reports[0].needs is None else 0

    def narrowest(old: list[Report], new: list[Report]) -> list[Report]:
        return list(map(_narrowest, old, new))

    return refined(lambda more: evaluate(more, budget), within_reach, bits, budget, narrowest)


def _shortfall(report: Report, name: str, goal: Goal, reason: str) -> str:
    digits = report[name].digits
    asked = "the digits" if goal.digits and digits < goal.digits else "the decimals"
    return f"{name}: {asked} asked for are out of reach: {reason}; certified digits: {digits}"


def _narrowest(old: Report, new: Report) -> Report:
    values = {name: new[name] if new[name].width <= old[name].width else old[name] for name in new}
    source = new if any(new[name].width < old[name].width for name in new) else old
    work = [replace(entry, needs=new.needs) for entry in source.work]
    return Report(values, source.inputs, work, source.notes)
