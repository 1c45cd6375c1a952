"""The tail of a walk's maximum."""

import math
from decimal import ROUND_CEILING
from fractions import Fraction
from typing import TYPE_CHECKING

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.reading import Number, positive
from keener.model.steps.stated import state_of
from keener.plots.drawing import BLUE, GUIDE, LEAST, axes, require_drawable
from keener.quantities.walks import law_of, stated_walk, walk_problem
from keener.results.enclosure import Enclosure
from keener.series.control.budget import Budget
from keener.series.control.scheduler import MAIN, REQUIRED, Schedule
from keener.series.laws.law import StepLaw
from keener.series.maximum.tail import tail
from keener.series.maximum.values import maximum_and_heights

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 60
_CURVE_BITS = 8
_SECONDS = 10
_DECAYS = 7  # γx at the right edge, where the tail is below 1/1000
_THIN = Fraction(102, 100)  # the ratio of ends that a line covers


def plot_tail(
    steps: object,
    up_to: Number | None = None,
    *,
    state: str | int | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw P(M > x) for x from 0 `up_to` some point, with Lundberg's bound, and return the axes.

    `steps` and `state` are as in `walk`. The tail never increases, so the shaded boxes hold it
    between the points too.

    >>> import keener
    >>> keener.plot_tail("exp(1) - exp(0.9)", up_to=50).get_yscale()
    'log'
    """
    problem = walk_problem(steps)
    state = None if state is None else state_of(state, "state")
    law = law_of(problem, stated_walk(problem, state=state, tail_at=(), percentile=()))
    if not law.rises:
        raise InputError("the steps never rise, so the maximum is 0 and there is no tail")
    if law.drift >= 0:
        raise InputError("the drift is not negative, so the maximum is infinite and has no tail")
    budget = Budget(_SECONDS)
    schedule = Schedule(budget, exponent=REQUIRED, curve=MAIN)
    gamma = maximum_and_heights(law, 30, schedule.time_for("exponent"), ["lundberg"]).values[
        "lundberg"
    ]
    edge = _edge(gamma) if up_to is None else positive(up_to, "up_to")
    require_drawable(edge, "the range of x")
    is_every_atom, grid = _grid(law, edge)
    values = list(map(Enclosure.around, tail(law, grid, _CURVE_BITS, budget).values))
    ax = axes(ax, "x", "P(M > x)")
    _draw(ax, list(map(float, grid)), values, is_every_atom)
    bound = [math.exp(-float(min(gamma.lower * x, 690))) for x in grid]
    ax.plot(list(map(float, grid)), bound, label="Lundberg's bound exp(−γx)", **GUIDE)
    ax.set(xlim=(0, float(edge)), yscale="log")
    if min(value.lower for value in values) < _floor(values):  # a box goes on below the axis
        ax.set_ylim(bottom=_floor(values))
    ax.legend(frameon=False, loc="best")
    return ax


def _edge(gamma: Interval) -> Fraction:
    if not gamma.lower > 0:
        raise InputError("Lundberg's exponent is out of reach, so give --up-to, or up_to in Python")
    return Fraction(decimals.rounded(_DECAYS / Fraction(gamma.lower), 2, ROUND_CEILING))


def _grid(law: StepLaw, edge: Fraction) -> tuple[bool, list[Fraction]]:
    """Whether the points are all those of a lattice, and the points."""
    span = law.span if law.unit().point == 1 else None
    if span is None:
        return False, [edge * k / _POINTS for k in range(_POINTS + 1)]
    stride = math.ceil(edge / span / (2 * _POINTS))
    count = math.ceil(edge / (span * stride))
    return stride == 1, [span * stride * k for k in range(count + 1)]


def _floor(values: list[Enclosure]) -> float:
    """The least height that is drawn."""
    return float(max(min(value.upper for value in values) / 10, LEAST))


def _draw(ax: "Axes", xs: list[float], values: list[Enclosure], is_every_atom: bool) -> None:
    lower, upper = zip(*(value.to_floats() for value in values), strict=True)
    floor = _floor(values)
    # From one point to the next the tail is constant, or else at least its value at the next.
    bottoms = lower if is_every_atom else (*lower[1:], lower[-1])
    ax.fill_between(
        xs, [max(end, floor) for end in bottoms], [max(end, floor) for end in upper],
        step="post", color=BLUE, alpha=0.25, linewidth=0,
    )  # fmt: skip
    middles = [
        float(value.mid) if LEAST < value.upper <= _THIN * value.lower else math.nan
        for value in values
    ]
    style = {"drawstyle": "steps-post"} if is_every_atom else {"marker": ".", "linestyle": ""}
    (line,) = ax.plot(xs, middles, color=BLUE, label="P(M > x)")
    line.set(**style)
