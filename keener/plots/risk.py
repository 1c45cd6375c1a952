"""The risk against the prior."""

import itertools
import math
from fractions import Fraction
from typing import TYPE_CHECKING

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number
from keener.model.problem import Problem
from keener.plots.drawing import BLUE, FURTHER_COLOURS, axes, band, mark_threshold
from keener.quantities.risk import curve_question
from keener.quantities.rules import MYOPIC, OPTIMAL, THOMPSON, Rule, Rules, rule_of, rules_of
from keener.quantities.threshold import THRESHOLD
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal
from keener.results.refine import answer_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FOR_THE_EYE = Goal(digits=3, decimals=None, seconds=10, binding=False)
_FOR_THE_LABEL = Goal(digits=6, decimals=None, seconds=5, binding=False)
_PRIORS = [Fraction(k * k * (180 - 2 * k), 60**3) for k in range(61)]  # closer near 0 and 1
_TITLES = {OPTIMAL: "optimal rule", MYOPIC: "myopic rule", THOMPSON: "Thompson sampling"}


def plot_risk(
    problem: Problem, other: Number | None = None, *, rules: Rules = (), ax: "Axes | None" = None
) -> "Axes":
    """The least risk against the prior, with ξ* marked, and that of any further `rules`.

    Those are names or thresholds, and `other` is one more threshold.
    """
    further = [rule_of(problem, None, other), *rules_of(problem, rules)]
    best = answer_each(THRESHOLD.question(problem, "threshold"), _FOR_THE_LABEL)[0].threshold
    marked = Fraction(best.mid).limit_denominator(10**9)
    with_mark = sorted({marked, *_PRIORS})
    ax = axes(ax, "prior probability of θ1", "risk")

    def risks(rule: Rule, priors: list[Fraction]) -> list[Enclosure]:
        question = curve_question(problem, priors, rule, "risk").only("risk")
        return [report["risk"] for report in answer_each(question, _FOR_THE_EYE)]

    least = risks(Rule(), with_mark)
    if any(value.lower == math.inf for value in least):
        raise InputError("an arm is uninformative and the risk is infinite, so there is no curve")
    band(ax, list(map(float, with_mark)), least, BLUE, _TITLES[OPTIMAL])
    others = dict.fromkeys(rule for rule in further if not rule.is_optimal)
    for rule, colour in zip(others, itertools.cycle(FURTHER_COLOURS)):
        title = _TITLES.get(rule.label, rule.label)
        is_continuous = rule.threshold is None  # the risk of a threshold other than ξ* jumps
        band(
            ax, list(map(float, _PRIORS)), risks(rule, _PRIORS), colour, title, joined=is_continuous
        )
    mark_threshold(ax, best)
    ax.set(xlim=(0, 1), ylim=(0, None))
    ax.legend(frameon=False, loc="best")
    return ax
