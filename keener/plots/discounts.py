"""An axis for the discount that opens out near 1, where weak arms do all their changing."""

import math
from fractions import Fraction
from typing import TYPE_CHECKING

from keener.exact.numbers import decimals
from keener.exact.numbers.locks import IMPORTING
from keener.model.problem import Problem
from keener.quantities.index import index

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
