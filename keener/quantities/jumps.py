"""How f1 and f2 jump at ξ*."""

import math

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number
from keener.model.problem import Problem, exchange_notes, two_armed
from keener.quantities.declaration import Output, Quantity
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.bandit import Threshold
from keener.series.control.budget import Budget
from keener.series.risk import jumps as at_threshold


def jumps(
    problem: Problem,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """Return a `Report` of `f1_jump` and `f2_jump`: how f1 and f2 change as the prior passes ξ*.

    The keywords for precision are those of `threshold`.

    >>> import keener
    >>> keener.jumps(keener.Problem(keener.Normal(1, 0), keener.Normal(2, 0))).f1_jump.rounded(4)
    Decimal('-0.6612')
    """
    return answer(JUMPS.question(problem), Goal.of(digits, decimals, time_limit))


def _ask(problem: Problem) -> Question:
    bandit = two_armed(problem).bandit
    if Threshold(bandit).exact_odds in (0, math.inf):
        raise InputError("ξ* is 0 or 1, since an arm is uninformative, so no prior passes it")

    obstacle = None

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        nonlocal obstacle
        values, work, obstacle = at_threshold.jumps(bandit, bits, budget)
        notes = [f"The jumps are wide: {obstacle}."] if obstacle else []
        return [Report(values._asdict(), problem.to_dict(), work, notes + exchange_notes(problem))]

    return Question(evaluate, at_threshold.Jumps._fields, obstacle=lambda: obstacle)


JUMPS = Quantity(
    "jumps",
    "problem",
    _ask,
    outputs=(
        Output("f1_jump", "the change in f1 as the prior passes ξ*", "jump of f1"),
        Output("f2_jump", "the change in f2", "jump of f2"),
    ),
    summary="How f1 and f2 jump as the prior passes ξ*.",
    ignores=("prior", "history"),
    tied=lambda problem, options, output: at_threshold.depend_on_ties(problem.bandit),
    quick=lambda problem: all(problem.arm(name).law.lattice for name in "AB"),
)
