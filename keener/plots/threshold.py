"""The threshold against one parameter."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number, rational
from keener.model.containers import each_of
from keener.model.problem import Problem, two_armed
from keener.plots.discounts import LAST_DISCOUNT, open_out_near_one, settled_discount
from keener.plots.drawing import BLUE, axes, band, require_drawable
from keener.plots.parameters import Parameter
from keener.series.control.budget import Budget

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SECONDS_TO_REFINE = 20
_LONGEST_STEP = 1 / 40  # as a share of either axis
_UPRIGHT = 1 / 1000  # a step that takes less of the horizontal axis may have any height
_LINEAR_RATIO = 20  # of the ends of a positive parameter; more get a logarithmic axis
_LINEAR_DISCOUNT = Fraction(9, 10)


class Scale(NamedTuple):
    """From a value to its `place` on an axis, and back."""

    place: Callable[[Fraction], float]
    value: Callable[[float], Fraction]


_LINEAR = Scale(float, Fraction)
_LOGARITHMIC = Scale(math.log, lambda place: Fraction(math.exp(place)))
_TOWARDS_ONE = Scale(lambda beta: -math.log(1 - beta), lambda place: 1 - Fraction(math.exp(-place)))


def plot_threshold(
    problem: Problem,
    parameter: str = "discount",
    values: Iterable[Number] | None = None,
    *,
    ax: "Axes | None" = None,
) -> "Axes":
    """ξ* against a parameter named as in a table, such as "A.theta1".

    The range is that of `values`, or else that in which ξ* moves. Points are added until a line
    between them is true to the eye. Where time does not allow that, they are not joined.
    """
    varied = Parameter(two_armed(problem), parameter)
    is_discount = varied.name == "discount"

    points = _first_points(varied, values)
    # Endless decades lie between 1 and any other discount, so no line leads to it.
    apart = [points.pop()] if is_discount and len(points) > 1 and points[-1] == 1 else []
    if is_discount and _LINEAR_DISCOUNT < points[-1] < 1:
        scale = _TOWARDS_ONE
    elif varied.is_positive and points[-1] > _LINEAR_RATIO * points[0]:
        scale = _LOGARITHMIC
    else:
        scale = _LINEAR
    joined = len(points) > 1 and _refine(points, varied, scale) and not varied.is_whole
    xs = [float(point) for point in points + apart]
    heights = [varied.threshold(point) for point in points + apart]
    ax = axes(ax, varied.name, "threshold ξ*")
    band(ax, xs, heights, BLUE, joined=joined, last_apart=bool(apart))
    if scale is _TOWARDS_ONE:
        open_out_near_one(ax, points[-1])
    elif scale is _LOGARITHMIC:
        ax.set_xscale("log")
    else:
        ax.ticklabel_format(axis="x", scilimits=(-3, 5))
    return ax


def _first_points(varied: Parameter, values: Iterable[Number] | None) -> list[Fraction]:
    """In order, from one end of the range to the other."""
    if values is not None:
        points = [rational(value, varied.name) for value in each_of(values)]
    elif varied.name == "discount":
        points = [Fraction(0), settled_discount(varied.problem), Fraction(1)]
    else:
        points = varied.telling_range()
    if not points:
        raise InputError("values: there are none")
    for point in points:
        varied.problem_at(point)  # which refuses a bad one
        require_drawable(point, f"a value of {varied.name}")
        if varied.name == "discount" and LAST_DISCOUNT < point < 1:
            raise InputError("discount: an axis cannot show one between 1 − 1e-14 and 1")
    if varied.name != "discount" and min(points) < varied.pivot < max(points):
        points.append(varied.pivot)
    return sorted(set(points))


def _refine(points: list[Fraction], varied: Parameter, scale: Scale) -> bool:
    """Add to `points` until each step is short. False if the time was up before.

    Where ξ* is monotone, it stays in the box that a step spans. As a function of −log(1 − β) it
    has |ξ*″| ≤ 0.6, since the log odds are Σ dₙ·βⁿ/n and a constant, with |dₙ| ≤ 1. So over a step
    of 1/40 of at most 14 decades it stays within 0.05 of the chord, and over 8 within 0.02.
    """
    threshold = varied.threshold
    budget = Budget(_SECONDS_TO_REFINE)
    width = scale.place(points[-1]) - scale.place(points[0])
    while True:
        heights = [threshold(point).mid for point in points]
        height = max(heights) - min(heights)
        between = set()
        for left, right in itertools.pairwise(points):
            run = scale.place(right) - scale.place(left)
            rise = abs(threshold(right) - threshold(left)).lower
            is_long = run > _LONGEST_STEP * width or rise > _LONGEST_STEP * height
            middle = scale.value(scale.place(left) + run / 2)
            if is_long and run > _UPRIGHT * width and left < middle < right:
                between.add(varied.near(middle, min(middle - left, right - middle)))
        if not (between := between - set(points)):
            return True
        for point in sorted(between):
            if budget.left < 0:
                return False
            threshold(point)
            bisect.insort(points, point)
