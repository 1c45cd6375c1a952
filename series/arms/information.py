"""Information numbers of an experiment."""

import contextlib
import math

from flint import acb, arb

from keener.exact.numbers.balls import precision, up_to
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..control.budget import Budget, OutOfTime
from ..control.scheduler import doubling_bits
from ..numerics.convex import minimiser_brackets
from .arm import ArmLaw


def kullback_leibler(arm: ArmLaw, bits: int, budget: Budget) -> Interval:
    """KL(P‖Q), to fewer bits if the budget is too short."""
    if arm.uninformative:
        return Interval.of(0)
    if arm.reveals:
        return Interval.of(math.inf)
    for working in doubling_bits(bits, budget):
        with precision(working):
            information = Interval.of(arm.information())
    return information & NONNEGATIVE


def chernoff_information(arm: ArmLaw, bits: int, budget: Budget) -> Interval:
    """−log of the least value of φ on [0, 1]. Comparing φ near its minimum takes twice the bits."""
    if arm.uninformative:
        return Interval.of(0)
    bracket = up_to(arb(1))
    for working in doubling_bits(2 * bits + 16, budget):
        with precision(working):
            bracket = _narrowed(arm, bracket, bits, budget)
    with precision(min(working, bits)):
        least = arm.transform(acb(bracket)).real
        if least.is_zero():
            return Interval.of(math.inf)
        return Interval.of(-least.log()) & NONNEGATIVE


def _narrowed(arm: ArmLaw, start: arb, bits: int, budget: Budget) -> arb:
    """A ball round a minimiser, as narrow as the precision, the `bits` and the time allow."""
    with contextlib.suppress(OutOfTime):
        for bracket in minimiser_brackets(lambda s: arm.transform(acb(s)).real, start):
            if bracket.rad() < arb(2) ** -bits:
                break
            budget.check()
    return bracket
