"""How far a walk can overshoot, for a lower bound on P(M > x); see docs/methods/tail.md."""

import math
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import error_term
from keener.exact.numbers.interval import End, Interval

from ...laws.law import StepLaw


def overshoot_allowance(law: StepLaw, root: arb) -> End:
    """A length b with E[e^(γO) | the barrier is passed] ≤ e^(γb) at any barrier, or infinity."""
    bounded_rise = Interval.of(0)
    unbounded_rises = arb(0)
    for piece in law.pieces:
        if (highest := piece.support().high).upper < math.inf:
            bounded_rise += highest
        else:
            unbounded_rises += error_term(piece.overshoot_transform(root).log() / root)
    return (Interval.of(unbounded_rises) + max(bounded_rise.upper, Fraction(0))).upper
