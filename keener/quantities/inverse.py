"""Every value of one number of a problem at which ξ* takes a given value."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval, Undecided
from keener.exact.numbers.reading import Number, probability
from keener.model.problem import Problem, exchange_notes, two_armed
from keener.quantities.crossings import Crossings
from keener.quantities.parameter import Parameter
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal
from keener.results.refine import OutOfReach, Question, attempt
from keener.results.report import Report
from keener.series.bandit import Threshold
from keener.series.control.budget import Budget, OutOfTime

_BITS_TO_ISOLATE = 14, 28, 56, 112, 224, 448
_QUICK_LIMITS = 8  # counting is all or nothing, so by default it gets so many quick time limits


def invert(
    problem: Problem,
    threshold: Number,
    parameter: str,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> list[Enclosure]:
    """Return every value of `parameter` at which ξ* is `threshold`, in rising order.

    The parameter is "discount", "c1", "c2", or a rate or mean such as "A.theta1". Each enclosure
    holds exactly one solution. OutOfReach is raised if the list cannot be proved complete.
    The keywords are those of `threshold`.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.3), keener.Bernoulli(0.3, 0.01))
    >>> [f"{beta:.4f}" for beta in keener.invert(problem, 0.495, "discount", digits=8)]
    ['0.2003', '0.7607']
    """
    goal = Goal.of(digits, decimals, time_limit)
    report, shortfall = solutions_of(problem, threshold, parameter, goal)
    if shortfall:
        raise shortfall
    return list(report.values())


def solutions_of(
    problem: Problem, threshold: Number, parameter: str, goal: Goal
) -> tuple[Report, OutOfReach | None]:
    """A report of all the solutions, and the error to raise if required digits are missing."""
    varied = Parameter(two_armed(problem), parameter)
    if (target := probability(threshold, "threshold")) in (0, 1):
        raise InputError("threshold: must lie strictly between 0 and 1")
    budget = Budget(goal.seconds_for_each(_QUICK_LIMITS))
    question = (
        _cost(varied, target) if varied.name in ("c1", "c2") else _ask(varied, target, budget)
    )
    claim = f"at which ξ* = {decimals.shortest(target)}, with all else fixed."
    if not question.required:
        notes = [f"There is no value of {varied.name} {claim}", *exchange_notes(problem)]
        return Report({}, problem.to_dict(), notes=notes), None

    seconds = min(goal.seconds, max(budget.left, goal.seconds / 2))
    (report,), shortfall = attempt(question, goal._replace(seconds=float(f"{seconds:.2g}")))
    if _overlap(list(report.values())):
        raise OutOfReach(f"{varied.name}: two solutions could not be told apart in this time")
    notes = [f"There is no other value of {varied.name} {claim}", *exchange_notes(problem)]
    return Report(report, report.inputs, report.work, notes), shortfall


def _cost(varied: Parameter, target: Fraction) -> Question:
    """The odds of ξ* are proportional to c2/c1."""
    known = Threshold(varied.problem.bandit)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        *_, odds, work = known.indices(bits, budget)
        excess = odds * ((1 - target) / target)
        cost = excess * varied.own if varied.name == "c1" else varied.own / excess
        return [Report({varied.name: cost}, varied.problem.to_dict(), work)]

    return Question(evaluate, () if known.exact_odds in (0, math.inf) else (varied.name,))


def _ask(varied: Parameter, target: Fraction, budget: Budget) -> Question:
    crossings = Crossings(varied, target, budget)
    brackets = _isolated(crossings)
    count = len(brackets)
    names = [f"{varied.name}[{i + 1}]" if count > 1 else varied.name for i in range(count)]

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        while True:
            for i, bracket in enumerate(brackets):
                crossings.budget = budget.share(1 / (count - i))
                brackets[i] = crossings.narrowed(bracket, bits)
            values = dict(zip(names, brackets, strict=True))
            report = Report(values, varied.problem.to_dict(), crossings.work.values())
            if crossings.fell_short or not _overlap(list(report.values())):
                return [report]
            bits *= 2

    return Question(evaluate, tuple(names))


def _isolated(crossings: Crossings) -> list[Interval]:
    for crossings.bits in _BITS_TO_ISOLATE:
        try:
            return crossings.brackets()
        except Undecided as place:
            reason = f"ξ* cannot be told from the target {place}"
            if crossings.fell_short:
                break
        except OutOfTime:
            reason = "the time limit was too short"
            break
    raise OutOfReach(f"{crossings.varied.name}: the solutions could not be counted: {reason}")


def _overlap(rising: Sequence[Interval]) -> bool:
    return any(one.overlaps(other) for one, other in itertools.pairwise(rising))
