"""Information numbers of an experiment."""

import contextlib
import math

from flint import acb, arb

from exact.balls import precision
from series import chernoff
from series.budget import Budget, OutOfTime
from series.families import Experiment
from series.interval import NONNEGATIVE, Interval


def kullback_leibler(arm: Experiment, bits: int) -> Interval:
    """KL(P‖Q)."""
    if arm.reveals:
        return Interval.of(math.inf)
    with precision(bits):
        return Interval.of(arm.information()) & NONNEGATIVE


def chernoff_information(arm: Experiment, bits: int, budget: Budget) -> Interval:
    """−log of the least value of φ on [0, 1]. Comparing φ near its minimum takes twice the bits."""
    with precision(2 * bits + 16), contextlib.suppress(OutOfTime):
        for bracket in chernoff.brackets(arm):
            if bracket.rad() < arb(2) ** -bits:
                break
            budget.check()
    with precision(bits):
        least = arm.transform(acb(bracket)).real
        if least.is_zero():
            return Interval.of(math.inf)
        return Interval.of(-least.log()) & NONNEGATIVE
