"""The four expected ladder epochs."""

import math
from fractions import Fraction

from exact.balls import precision
from exact.numbers import Number, probability, text
from keener.problem import arm_to_dict, experiment
from keener.refine import Goal, Question, answer
from keener.report import Report
from series.budget import Budget
from series.chooser import sum_series
from series.enclosure import Work
from series.families import Experiment
from series.index import work_of
from series.interval import Interval
from series.spitzer import Series

EPOCHS = "up_strict", "up_weak", "down_strict", "down_weak"

AT_LEAST_ONE = Interval(Fraction(1), math.inf)


def ladder(
    arm: Experiment,
    discount: Number = 1,
    *,
    digits: Number | None = None,
    decimals: Number | None = None,
    time_limit: Number | None = None,
) -> Report:
    """The expected discounted times to Sₙ > 0 and Sₙ ≥ 0 under θ1, and to Sₙ < 0 and ≤ 0 under θ2.

    The index is 1/(up_strict·down_weak) = 1/(up_weak·down_strict).
    """
    return answer(ladder_question(arm, discount), Goal.of(digits, decimals, time_limit))


def ladder_question(arm: Experiment, discount: Number = 1) -> Question:
    arm, beta = experiment(arm, "arm"), probability(discount, "discount")

    def evaluate(bits: int, budget: Budget) -> Report:
        values, work = epochs(arm, beta, bits, budget, "epochs")
        return Report(values, {"A": arm_to_dict(arm), "discount": text(beta)}, [work])

    return Question(evaluate, EPOCHS)


def epochs(
    arm: Experiment, discount: Fraction, bits: int, budget: Budget, name: str
) -> tuple[dict[str, Interval], Work]:
    if arm.uninformative:
        pair = 1 / Interval.of(1 - discount), Interval.of(1)
        return dict(zip(EPOCHS, pair * 2, strict=True)), Work(name, "exact")
    sums = sum_series(Series(arm, discount, halves=True), bits + 1, budget)
    below, tie, above = sums.halves
    with precision(bits + 32):
        values = (Interval.exp(x) & AT_LEAST_ONE for x in (below + tie, below, above + tie, above))
        return dict(zip(EPOCHS, values, strict=True)), work_of(name, sums)
