"""The threshold ξ* of a problem."""

from fractions import Fraction

from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, not_negative
from keener.model.problem import Problem, exchange_notes, two_armed
from keener.quantities.declaration import (
    OF_A_PLAYER,
    OF_A_WALK,
    Options,
    Output,
    Quantity,
    sums_quickly,
)
from keener.quantities.index import EXACT, METHOD, SMOOTH, not_run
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
    """Return an `Enclosure` of ξ*. The optimal rule pulls A above that posterior, and B below it.

    With `digits`, the width is at most 10^−digits of the value. With `decimals`, the rounding to so
    many places is proved. If that takes more than `time_limit` seconds, by default 60, OutOfReach
    is raised with the best enclosure. With neither, you get what comes in a second or two.

    `exact` adds any closed form, as the result's `exact`. `smooth` adds the noise of
    `smoothing_bound` to each step. `method` forces one way to sum the series, such as "direct".

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> keener.threshold(problem, decimals=10).rounded(10)
    Decimal('0.6315243046')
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
    """Return a `Report` of the `threshold`, its `odds`, and the indices `index_A` and `index_B`.

    It takes the arguments of `threshold`.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli("2/3", "1/3"), keener.Bernoulli(0.8, 0.2))
    >>> keener.solve(problem)
    threshold  27/37
    odds       2.7
    index_A    1/6
    index_B    0.45
    """
    question = THRESHOLD.question(problem, smooth=smooth, exact=exact, method=method)
    return answer(question, Goal.of(digits, decimals, time_limit))


def _ask(
    problem: Problem, smooth: Fraction = Fraction(0), exact: bool = False, method: str | None = None
) -> Question:
    noise = not_negative(smooth, "smooth")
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
