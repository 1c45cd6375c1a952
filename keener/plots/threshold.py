"""The threshold against one number of a problem, over the range in which ξ* moves with it.

Apart from the discount, ξ* is monotone in each number, or in θ1 on each side of θ2 and the other
way round. For an index grows with the total variation between the two laws of n outcomes. That
grows with more trials or successes, a larger shape or a smaller sd and, as each family has a
monotone likelihood ratio, when θ1 and θ2 move apart.

The discount's axis opens out near 1, where weak arms do all their changing.
"""

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.reading import Number, rational
from keener.model.containers import each_of
from keener.model.problem import ARMS, Problem, two_armed
from keener.plots.drawing import BLUE, axes, band, require_drawable
from keener.quantities.index import INDEX, index
from keener.quantities.parameter import Parameter
from keener.quantities.threshold import THRESHOLD
from keener.results.enclosure import Enclosure
from keener.results.goal import Goal
from keener.results.refine import answer
from keener.series.bandit import probability_of
from keener.series.control.budget import Budget

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CURVE_GOAL = Goal(digits=4, decimals=None, seconds=1, binding=False)
_SETTLED = Fraction(1, 200)  # of its whole change, ξ* has at most this left beyond the range
_DISTANCES = [32 * 0.7**k for k in range(100)]


class Abscissa(Parameter):
    """ξ* is monotone on each side of the `pivot`. `threshold` gives it at any value."""

    def __init__(self, problem: Problem, written: str) -> None:
        super().__init__(problem, written)
        self.is_positive = not self.allows(Fraction(0))  # as a cost or a rate, whose ratios count
        self.threshold = functools.cache(self._threshold)
        self._index = functools.cache(self._index_of)

    def near(self, value: Fraction, step: Fraction) -> Fraction:
        """A short decimal, or a whole number, that is off by much less than `step`."""
        return Fraction(round(value, 0 if self.is_whole else 1 - decimals.exponent(step)))

    def default_range(self) -> list[Fraction]:
        """Its own value, the pivot, and on each side a value beyond which ξ* hardly moves."""
        ends = [self.own, self.pivot]
        for side in (-1, 1):
            values = self._inward(side)
            end = next(values, self.pivot)
            limit = self.threshold(end)
            little = abs(limit - self.threshold(self.pivot)).lower * _SETTLED
            for value in values:
                if not abs(self.threshold(value) - limit).upper < little:
                    break
                end = value
            ends.append(end)
        return ends

    def _inward(self, side: int) -> Iterator[Fraction]:
        """Allowed values on one `side` of the pivot, from far to near."""
        pivot = self.pivot
        if self.is_positive:
            values = [pivot * Fraction(math.exp(side * distance)) for distance in _DISTANCES]
        else:
            sizes = [abs(self._value_of(key)) for key in self.problem.arm(self.arm).keys]
            size = max([Fraction(1), *sizes])
            values = [pivot + side * size * Fraction(distance) for distance in _DISTANCES]
        short = {self.near(v, min(abs(v - pivot), abs(v))) for v in values if v}
        with_bounds = (v for v in {*short, Fraction(0), Fraction(1)} if side * (v - pivot) > 0)
        return filter(self.allows, sorted(with_bounds, reverse=side > 0))

    def _threshold(self, value: Fraction) -> Enclosure:
        changed = self.problem_at(value)
        if not changed.bandit.has_threshold:
            raise InputError(
                f"at {self.name} = {decimals.shortest(value)} both arms are uninformative and "
                "there is no discount, so there is no threshold"
            )
        if self.key == "discount":
            return answer(THRESHOLD.question(changed, "odds"), _CURVE_GOAL).threshold
        # An arm that stays the same has its index computed once.
        a, b = (self._index(changed.alone(name)) for name in ARMS)
        return Enclosure.around(probability_of(b / a * (changed.c2 / changed.c1)))

    def _index_of(self, alone: Problem) -> Enclosure:
        return answer(INDEX.question(alone), _CURVE_GOAL).index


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
    """Draw ξ* against a `parameter` such as "discount", "c1" or "A.theta1", and return the axes.

    The range is that of `values`, or else that in which ξ* moves. Points are added until a line
    between them is true to the eye. Where time does not allow that, they are not joined. The axis
    of the discount β is logarithmic in 1 − β, with β = 1 as a dot of its own.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli("2/3", "1/3"), keener.Bernoulli(0.8, 0.2))
    >>> keener.plot_threshold(problem, "c1", values=[1, 2]).get_xlabel()
    'c1'
    """
    varied = Abscissa(two_armed(problem), parameter)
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


def _first_points(varied: Abscissa, values: Iterable[Number] | None) -> list[Fraction]:
    """In order, from one end of the range to the other."""
    if values is not None:
        points = [rational(value, varied.name) for value in each_of(values)]
    elif varied.name == "discount":
        points = [Fraction(0), settled_discount(varied.problem), Fraction(1)]
    else:
        points = varied.default_range()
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


def _refine(points: list[Fraction], varied: Abscissa, scale: Scale) -> bool:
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


LAST_DISCOUNT = 1 - Fraction(1, 10**14)  # doubles tell discounts apart no further

_MOST_TICKS = 5
_SECONDS_FOR_AN_INDEX = 0.3


def settled_discount(problem: Problem) -> Fraction:
    """One at which ξ* has come near its value at 1.

    An index V stops following 1 − β once that is far below W, so the least W sets it.
    """
    indices = (index(problem.arm(name), time_limit=_SECONDS_FOR_AN_INDEX).upper for name in "AB")
    least = min(filter(None, indices), default=1)
    return min(1 - Fraction(10) ** (decimals.exponent(Fraction(least)) - 3), LAST_DISCOUNT)


def open_out_near_one(ax: "Axes", last: Fraction) -> None:
    """Logarithmic in 1 − β up to the `last` discount, with 1 a little further. The data stay β."""
    with IMPORTING:
        import numpy

    decades = -decimals.exponent(1 - last)
    stride = math.ceil(decades / _MOST_TICKS)
    bend = 2 * 10.0 ** -(decades + stride)  # below it asinh is linear, which gives 1 a place
    ax.set_xscale(
        "function",
        functions=(
            lambda discount: numpy.arcsinh((discount - 1) / bend),
            lambda place: 1 + bend * numpy.sinh(place),
        ),
    )
    powers = range(0, decades + 1, stride)
    ticks = {1 - 10.0**-power: _nines(power) for power in powers} | {1.0: "1"}
    limits = ax.get_xlim()
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set(xlim=limits, xlabel="discount β, on a scale logarithmic in 1 − β")


def _nines(power: int) -> str:
    return f"{1 - 10.0**-power:.{power}f}" if power <= 3 else f"$1-10^{{-{power}}}$"
