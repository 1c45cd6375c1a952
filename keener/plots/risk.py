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

_CURVE_GOAL = Goal(digits=3, decimals=None, seconds=10, binding=False)
_LABEL_GOAL = Goal(digits=6, decimals=None, seconds=5, binding=False)
_PRIORS = [Fraction(k * k * (180 - 2 * k), 60**3) for k in range(61)]  # closer near 0 and 1
_TITLES = {OPTIMAL: "optimal rule", MYOPIC: "myopic rule", THOMPSON: "Thompson sampling"}


def plot_risk(
    problem: Problem,
    other: Number | None = None,
    *,
    rules: Rules = (),
    regret: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the least risk against the prior, with ξ* marked, and return the matplotlib axes.

    Further `rules` are names or thresholds, and `other` is one more threshold. With `regret`,
    it draws their regrets instead, by default those of the myopic rule and Thompson sampling.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli("2/3", "1/3"), keener.Bernoulli(0.8, 0.2))
    >>> keener.plot_risk(problem, rules=["myopic"], regret=True).get_ylabel()
    'regret'
    """
    further = [rule_of(problem, None, other), *rules_of(problem, rules)]
    others = [rule for rule in dict.fromkeys(further) if not rule.is_optimal]
    if regret and not others:
        others = rules_of(problem, (MYOPIC, THOMPSON))
    best = answer_each(THRESHOLD.question(problem, "threshold"), _LABEL_GOAL)[0].threshold
    marked = Fraction(best.mid).limit_denominator(10**9)
    with_mark = sorted({marked, *_PRIORS})
    drawn = "regret" if regret else "risk"
    ax = axes(ax, "prior probability of θ1", drawn)

    def curve(rule: Rule, priors: list[Fraction], name: str = drawn) -> list[Enclosure]:
        question = curve_question(problem, priors, rule, name).only(name)
        return [report[name] for report in answer_each(question, _CURVE_GOAL)]

    least = curve(Rule(), with_mark, "risk")
    if any(value.lower == math.inf for value in least):
        raise InputError("an arm is uninformative and the risk is infinite, so there is no curve")
    if not regret:
        band(ax, list(map(float, with_mark)), least, BLUE, _TITLES[OPTIMAL])
    for rule, colour in zip(others, itertools.cycle(FURTHER_COLOURS)):
        title = _TITLES.get(rule.label, rule.label)
        is_continuous = rule.threshold is None  # the risk of a threshold other than ξ* jumps
        band(
            ax, list(map(float, _PRIORS)), curve(rule, _PRIORS), colour, title, joined=is_continuous
        )
    mark_threshold(ax, best)
    ax.set(xlim=(0, 1), ylim=(0, None))
    ax.legend(frameon=False, loc="best")
    return ax
