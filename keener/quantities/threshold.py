"""The threshold ξ* of a problem."""

from fractions import Fraction

from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number
from keener.model.problem import Problem, exchange_notes, two_armed
from keener.quantities.declaration import (
    OF_A_PLAYER,
    OF_A_WALK,
    Options,
    Output,
    Quantity,
    sums_quickly,
)
from keener.quantities.index import EXACT, METHOD, SMOOTH, noise_of, not_run
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.bandit import Threshold, probability_of
from keener.series.control.budget import Budget


def threshold(
    problem: Problem,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
    smooth: Number = 0,
    exact: bool = False,
    method: str | None = None,
) -> Enclosure:
    """ξ*: pull A when the posterior probability of θ1 is above it, and B when it is below.

    `digits` certified digits, or a proved rounding to `decimals` places, are required: if they
    cannot be reached in `time_limit` seconds, OutOfReach carries the best enclosure. With neither
    you get what comes in a second or two, up to 30 digits. `exact` adds any closed form, `smooth`
    adds normal noise to each step, and `method` forces one way to sum the series, such as "direct".
    """
    options: Options = {"smooth": smooth, "exact": exact, "method": method}
    question = THRESHOLD.question(problem, "threshold", **options)
    return answer(question, Goal.of(digits, decimals, time_limit))["threshold"]


def solve(
    problem: Problem,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
    smooth: Number = 0,
    exact: bool = False,
    method: str | None = None,
) -> Report:
    """`threshold` with the `odds` ξ*/(1 − ξ*) and both indices, `index_A` and `index_B`."""
    question = THRESHOLD.question(problem, smooth=smooth, exact=exact, method=method)
    return answer(question, Goal.of(digits, decimals, time_limit))


def _ask(
    problem: Problem, smooth: Fraction = Fraction(0), exact: bool = False, method: str | None = None
) -> Question:
    noise = noise_of(smooth)
    known = Threshold(two_armed(problem).bandit, noise, method)
    inputs = problem.to_dict() | ({"smooth": text(noise)} if noise else {})
    notes = ["These are the values of the problem with the noise added."] if noise else []
    notes += exchange_notes(problem)
    forms: dict[str, Algebraic | None] = {}

    def prepare(budget: Budget) -> None:
        if exact:
            forms.update(known.closed_forms(budget))

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        first, second, odds, work = known.indices(bits, budget)
        by_arm = dict(zip(problem.right_arms, (first, second), strict=True))
        values = {"threshold": probability_of(odds), "odds": odds}
        values |= {"index_A": by_arm["A"], "index_B": by_arm["B"]}
        report = Report(values, inputs, work, notes + not_run(method, work))
        return [report.with_closed_forms(forms)]

    indices = ("index_A", "index_B") if known.needs_indices else ()
    return Question(evaluate, ("threshold", "odds", *indices), prepare=prepare)


def _quick(problem: Problem) -> bool:
    return all(sums_quickly(problem.arm(name).law, problem.discount_of(name)) for name in "AB")


THRESHOLD = Quantity(
    "threshold",
    "problem",
    _ask,
    outputs=(
        Output("threshold", "ξ*, the posterior at which the best arm changes", "threshold ξ*"),
        Output("odds", "ξ*/(1 − ξ*)"),
    ),
    options=(SMOOTH, EXACT, METHOD),
    summary="The threshold ξ* of the optimal rule.",
    closing="Pull A when the posterior probability of θ1 is above ξ*, and B when it is below.",
    ignores=(*OF_A_PLAYER, *OF_A_WALK),
    quick=_quick,
)
