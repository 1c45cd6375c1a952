"""Pictures of errors: an index's enclosure as terms are added, and an implementation under test."""

import contextlib
import math
from fractions import Fraction
from typing import TYPE_CHECKING

from keener.checks.judgement import Judgement
from keener.checks.verdicts import Verdict
from keener.exact.numbers.balls import precision, within
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.reading import Number
from keener.model.experiment import Experiment
from keener.model.problem import one_armed
from keener.plots.drawing import BLUE, GREY, GUIDE, ORANGE, axes, require_drawable
from keener.quantities.index import index
from keener.series.control.budget import Budget, OutOfTime
from keener.series.index.choosing import applicable, cheapest
from keener.series.index.spitzer import Series, SumMethod

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_TERM_BY_TERM = "walk", "erfc", "direct", "types"
_LEAST_BITS = 20  # a picture that stops short of these says too little
_MOST_BITS = 40
_SECONDS = 5


def plot_convergence(arm: Experiment, discount: Number = 1, *, ax: "Axes | None" = None) -> "Axes":
    """Draw how the enclosure of an arm's index closes as terms are added, and return the axes.

    Where the terms are too many to add one by one, it shows what the bound on the tail proves. Like
    every plot, it needs matplotlib, and draws on `ax` if that is given.

    >>> import keener
    >>> keener.plot_convergence(keener.Bernoulli(0.7, 0.4)).get_yscale()
    'log'
    """
    value = index(arm, discount)
    law, beta = arm.law, one_armed(arm, discount).discount_of("A")
    is_two_sided = beta and law.rises and law.mirror().rises
    methods = applicable(Series(law, beta)) if is_two_sided else []
    methods = [method for method in methods if method.name in _TERM_BY_TERM]
    precisions = range(1, int(min(_MOST_BITS + 1, 3 * value.digits)))
    if not (methods and precisions):
        raise InputError(
            "this arm's series is not summed term by term, so there is nothing to show"
        )
    ratios = _by_terms(methods, precisions, value) or _by_the_tail(Series(law, beta))
    require_drawable(Fraction(max(ratios)), "the number of terms")
    terms = list(map(float, ratios))
    above = [float(ratio.upper - 1) for ratio in ratios.values()]
    below = [float(1 - ratio.lower) for ratio in ratios.values()]
    ax = axes(ax, "terms", "relative distance from the index, at most")
    ax.plot(terms, above, ".-", color=BLUE, label="upper end, above it")
    ax.plot(terms, below, ".-", color=ORANGE, label="lower end, below it")
    ax.set_yscale("log")
    ax.legend(frameon=False)
    return ax


def _by_terms(methods: list[SumMethod], precisions: range, value: Interval) -> dict[int, Interval]:
    """For some numbers of terms, the enclosure over the index. Empty if the sums are too slow."""
    ratios = {}
    budget = Budget(_SECONDS)
    if cheapest(methods, _LEAST_BITS).seconds > _SECONDS / _LEAST_BITS:
        return {}
    with contextlib.suppress(OutOfTime):
        for bits in precisions:
            if (plan := cheapest(methods, bits)).seconds < budget.left:
                sums = plan.method.run(bits, budget)
                with precision(bits + 32):
                    ratios[sums.terms or 1] = Interval.exp(-sums.total) / value
    return ratios


def _by_the_tail(series: Series) -> dict[int, Interval]:
    """After n terms, each end lies within a factor e^tail of the index."""
    counts = (max(series.terms(bits), 1) for bits in range(1, _MOST_BITS + 1))
    with precision(_MOST_BITS + 32):
        return {terms: Interval.exp(within(series.tail(terms))) for terms in counts}


_MARKERS = {
    "within": (BLUE, "o"),
    "outside": (ORANGE, "X"),
    "nan or infinite": (ORANGE, "^"),
    "undecided": (GREY, "s"),
}


def plot_errors(judgement: Judgement, *, ax: "Axes | None" = None) -> "Axes":
    """Draw a bound on the relative error of each value in a `Judgement`, and return the axes.

    >>> import keener
    >>> judgement = keener.check("examples/blastn-2.12.csv", rtol=0.01)
    >>> keener.plot_errors(judgement).get_yscale()
    'log'
    """
    ax = axes(ax, "line or case", "relative error, at most")
    floor = 2.0**-60
    finite = [v.relative for v in judgement.verdicts if math.isfinite(v.relative)]
    ceiling = 10 * max([*finite, float(judgement.rtol), floor])
    for kind, (colour, marker) in _MARKERS.items():
        if verdicts := [v for v in judgement.verdicts if _kind(v) == kind]:
            errors = [min(max(v.relative, floor), ceiling) for v in verdicts]
            ax.scatter([v.line for v in verdicts], errors, color=colour, marker=marker, label=kind)
    ax.axhline(max(float(judgement.rtol), floor), label="rtol", **GUIDE)
    ax.set_yscale("log")
    ax.locator_params(axis="x", integer=True)
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _kind(verdict: Verdict) -> str:
    unbounded = verdict.outcome == "outside" and math.isinf(verdict.relative)
    return "nan or infinite" if unbounded else verdict.outcome
