"""The index of one arm."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from keener.exact.numbers.algebraic import MAX_DEGREE, Algebraic
from keener.exact.numbers.balls import precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, not_negative, rational
from keener.model.experiment import Experiment, Kind, experiment
from keener.model.problem import Problem, arm_inputs, one_armed
from keener.quantities.declaration import (
    BESIDE_AN_ARM,
    Option,
    Output,
    Quantity,
    sums_quickly,
)
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal
from keener.results.refine import Question, answer
from keener.results.report import Report
from keener.series.control.budget import Budget
from keener.series.control.method import Work
from keener.series.control.scheduler import OPTIONAL, Schedule
from keener.series.index import METHODS
from keener.series.index import value as indices
from keener.series.index.choosing import smoothing_gap
from keener.series.index.spitzer import Series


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
    """Return an `Enclosure` of the index of one arm: W, or V under a `discount`.

    The index is exp(−Σ βⁿ·mₙ/n), and lies between 0 and 1. The keywords are those of `threshold`.

    >>> import keener
    >>> keener.index(keener.Bernoulli(0.031, 0.030), digits=12).show(12)
    '0.0000168125088301 ± 3e-17'
    """
    question = INDEX.question(one_armed(arm, discount), smooth=smooth, exact=exact, method=method)
    return answer(question, Goal.of(digits, decimals, time_limit))["index"]


def smoothing_bound(arm: Experiment, smooth: Number, discount: Number = 1) -> Enclosure:
    """Return an `Enclosure` [0, b] of how far the paper's smoothing can raise the log of the index.

    Smoothing adds normal noise of mean ±ε and variance 2ε to each step, where ε is `smooth`.

    >>> import keener
    >>> keener.smoothing_bound(keener.Bernoulli(0.7, 0.4), 1e-6) < 0.1
    True
    """
    law = experiment(arm, "arm").law
    beta = one_armed(arm, discount).discount_of("A")
    noise = not_negative(smooth, "smooth")
    if law.uninformative and beta == 1:
        return Enclosure.around(NONNEGATIVE)
    with precision(64):
        gap = Interval.of(smoothing_gap(Series(law, beta), noise))
    return Enclosure.around(Interval(Fraction(0), gap.upper))


def not_run(method: str | None, work: Iterable[Work]) -> list[str]:
    """A note for each series that the forced method did not sum."""
    notes = []
    for entry in work:
        if method and entry.method != method:
            why = "is not needed" if entry.needs is None else "cannot get a digit in this time"
            why = "cannot reach this arm" if entry.needs == math.inf else why
            notes.append(f"{entry.quantity}: {method} {why}, so the value is from {entry.method}.")
    return notes


def _ask(
    problem: Problem,
    smooth: Fraction = Fraction(0),
    exact: bool = False,
    method: str | None = None,
    name: str = "index",
) -> Question:
    arm = problem.arm("A")
    discount = problem.discount_of("A")
    noise = not_negative(smooth, "smooth")
    inputs = arm_inputs(problem) | ({"smooth": text(noise)} if noise else {})
    forms: dict[str, Algebraic | None] = {name: None} if exact else {}

    def prepare(budget: Budget) -> None:
        if exact and not noise:
            forms[name] = indices.exact_index(arm.law, discount, MAX_DEGREE, budget)

    def log_ratio(smoothed: Interval, bits: int, budget: Budget) -> Interval:
        share = Schedule(budget, plain=OPTIONAL).time_for("plain")
        plain = indices.index(arm.law, discount, bits, share).value
        with precision(bits + 32):
            computed = Interval.of((smoothed / plain).ball().log())
        if arm.law.is_bracketed:
            return computed & NONNEGATIVE
        return computed & smoothing_bound(arm.with_own_discount(None), noise, discount)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        value, work = indices.index(arm.law, discount, bits, budget, smooth=noise, method=method)
        distance = {"log_ratio": log_ratio(value, bits, budget)} if noise else {}
        report = Report({name: value, **distance}, inputs, [work], not_run(method, [work]))
        return [report.with_closed_forms(forms)]

    undefined = {} if noise else {"log_ratio": "is defined only with a positive smooth"}
    return Question(evaluate, (name,), undefined=undefined, prepare=prepare)


def _index_of(arm: str) -> Quantity:
    """The index of one arm of a problem, which needs nothing of the other."""
    name = f"index_{arm}"

    def ask(problem: Problem, **options: Any) -> Question:
        return _ask(problem.alone(arm), name=name, **options)

    return Quantity(
        name,
        "problem",
        ask,
        outputs=(Output(name, f"the index of arm {arm}", f"index of {arm}"),),
        options=(SMOOTH,),
        ignores=BESIDE_AN_ARM,
        quick=lambda problem: sums_quickly(problem.arm(arm).law, problem.discount_of(arm)),
    )


SMOOTH = Option(
    "smooth", "EPS", "Add noise N(±EPS, 2·EPS) to each step.", column="smooth", read=rational
)
EXACT = Option("exact", "", "Also give a closed form, where there is one.", Kind.FLAG)
METHOD = Option("method", "NAME", f"Force one of: {', '.join(METHODS)}.", Kind.WORD)

INDEX = Quantity(
    "index",
    "arm",
    _ask,
    outputs=(
        Output("index", "the index W, or V under a discount"),
        Output("log_ratio", "log(V_ε/V), with `smooth`", "log(V_ε/V)"),
    ),
    options=(SMOOTH, EXACT, METHOD),
    summary="The index of one arm: W, or V under a discount.",
    ignores=BESIDE_AN_ARM,
    quick=lambda problem: sums_quickly(problem.arm("A").law, problem.discount_of("A")),
)
INDEX_A, INDEX_B = _index_of("A"), _index_of("B")
