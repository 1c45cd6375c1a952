"""Pulling one arm only: until it reveals the state, or for ever once the state is certain."""

from fractions import Fraction

from keener.exact.numbers.balls import precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..arms.arm import ArmLaw
from ..index.spitzer import Series


def until_revealed(arm: ArmLaw, discount: Fraction, bits: int) -> Interval:
    """The expected discounted pulls under θ1 until one reveals it: 1/(1 − β·φ(1))."""
    if arm.finite or not arm.reveals:
        return 1 / Interval.of(1 - discount * (arm.finite.mass.p if arm.finite else 1))
    series = Series(arm, discount)
    with precision(bits + series.guard):
        return 1 / (Interval.of(1 - series.transform(1)) & NONNEGATIVE)


def when_certain(prior: Fraction, discount: Fraction) -> tuple[Interval, Interval]:
    """f1 and f2 at a prior of 0 or 1."""
    never = Interval.of(0)
    for_ever = 1 / Interval.of(1 - discount)
    return (never, for_ever) if prior else (for_ever, never)
