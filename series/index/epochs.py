"""The four expected ladder epochs, from the three half-series."""

from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.numbers.balls import precision
from keener.exact.numbers.interval import AT_LEAST_ONE, Interval

from ..arms.arm import ArmLaw
from ..control.budget import Budget
from ..control.work import Work
from .choosing import sum_series
from .spitzer import Series
from .value import work_of


class Epochs(NamedTuple):
    """The discounted times to Sₙ > 0 and Sₙ ≥ 0 under θ1, and to Sₙ < 0 and Sₙ ≤ 0 under θ2."""

    up_strict: Interval
    up_weak: Interval
    down_strict: Interval
    down_weak: Interval


def epochs(
    arm: ArmLaw, discount: Fraction, bits: int, budget: Budget, name: str
) -> tuple[Epochs, Work]:
    if arm.uninformative:
        never = 1 / Interval.of(1 - discount)
        at_once = Interval.of(1)
        return Epochs(never, at_once, never, at_once), Work(name, "exact")
    sums = sum_series(Series(arm, discount, halves=True), bits + 1, budget)
    below, tie, above = sums.halves
    with precision(sums.useful_bits(bits)):
        found = Epochs(
            up_strict=_epoch(below + tie),
            up_weak=_epoch(below),
            down_strict=_epoch(above + tie),
            down_weak=_epoch(above),
        )
    return found, work_of(name, sums)


def _epoch(logarithm: arb) -> Interval:
    return Interval.exp(logarithm) & AT_LEAST_ONE
