"""The threshold ξ* of a problem, and the index of one arm."""

from fractions import Fraction

from exact.algebraic import MAX_DEGREE
from exact.balls import precision
from exact.errors import InputError
from exact.numbers import Number, probability, rational, text
from keener.bandit import Bandit, probability_of
from keener.problem import Problem, arm_to_dict, experiment
from keener.refine import Goal, Question, answer
from keener.report import Report
from series import index as indices
from series.budget import Budget
from series.enclosure import Enclosure
from series.families import Experiment
from series.interval import NONNEGATIVE, Interval
from series.smoothing import smoothing_gap
from series.spitzer import Series


def threshold(
    problem: Problem,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
    smooth: Number = 0,
    exact: bool = False,
) -> Enclosure:
    """ξ*: pull A when the posterior probability of θ1 is above it, and B when it is below.

    `digits` certified digits, or a proved rounding to `decimals` places, are required: if they
    cannot be reached in `time_limit` seconds, OutOfReach carries the best enclosure. With neither
    you get what comes in a second or two, up to 30 digits. `exact` adds any closed form.
    """
    question = threshold_question(problem, smooth, exact)._replace(required=("threshold",))
    return answer(question, Goal.of(digits, decimals, time_limit))["threshold"]


def solve(
    problem: Problem,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
    smooth: Number = 0,
    exact: bool = False,
) -> Report:
    """`threshold` with the `odds` ξ*/(1 − ξ*) and both indices, `index_A` and `index_B`."""
    return answer(threshold_question(problem, smooth, exact), Goal.of(digits, decimals, time_limit))


def index(
    arm: Experiment,
    discount: Number = 1,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
    smooth: Number = 0,
    exact: bool = False,
    method: str | None = None,
) -> Enclosure:
    """W = exp(−Σ mₙ/n), or V under a discount. `method` forces one; the rest is as above."""
    question = index_question(arm, discount, smooth, exact, method)
    return answer(question, Goal.of(digits, decimals, time_limit))["index"]


def smoothing_bound(arm: Experiment, smooth: Number, discount: Number = 1) -> Enclosure:
    """An enclosure [0, b] of log(V_ε/V), where V_ε is the index under the noise N(±ε, 2ε)."""
    arm, beta = experiment(arm, "arm"), probability(discount, "discount")
    if arm.uninformative and beta == 1:
        return Enclosure.around(NONNEGATIVE)
    with precision(64):
        gap = Interval.of(smoothing_gap(Series(arm, beta), _noise(smooth)))
    return Enclosure.around(Interval(Fraction(0), gap.upper))


def threshold_question(problem: Problem, smooth: Number = 0, exact: bool = False) -> Question:
    bandit = Bandit(problem, _noise(smooth))
    inputs = problem.to_dict() | _smoothing(bandit.smooth)
    forms = bandit.closed_forms() if exact else {}

    def evaluate(bits: int, budget: Budget) -> Report:
        index_a, index_b, odds, work = bandit.balance(bits, budget)
        values = {"threshold": probability_of(odds), "odds": odds}
        report = Report(values | {"index_A": index_a, "index_B": index_b}, inputs, work)
        return report.with_closed_forms(forms)

    return Question(evaluate, ("threshold", "odds") + ("index_A", "index_B") * bandit.needs_indices)


def index_question(
    arm: Experiment,
    discount: Number = 1,
    smooth: Number = 0,
    exact: bool = False,
    method: str | None = None,
    name: str = "index",
) -> Question:
    arm, beta, noise = experiment(arm, "arm"), probability(discount, "discount"), _noise(smooth)
    if method and noise:
        raise InputError("method: a smoothed index has a method of its own, so none can be forced")
    inputs = {"A": arm_to_dict(arm), "discount": text(beta)} | _smoothing(noise)
    forms = {name: None if noise else indices.exact_index(arm, beta, MAX_DEGREE)} if exact else {}

    def evaluate(bits: int, budget: Budget) -> Report:
        value, work = indices.index(arm, beta, bits, budget, smooth=noise, method=method)
        distance = {"log_ratio": smoothing_bound(arm, noise, beta)} if noise else {}
        return Report({name: value, **distance}, inputs, [work]).with_closed_forms(forms)

    return Question(evaluate, (name,))


def _noise(smooth: Number) -> Fraction:
    if (noise := rational(smooth, "smooth")) < 0:
        raise InputError("smooth: cannot be negative")
    return noise


def _smoothing(noise: Fraction) -> dict[str, str]:
    return {"smooth": text(noise)} if noise else {}
