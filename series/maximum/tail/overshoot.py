"""How far a walk can overshoot, for a lower bound on P(M > x); see docs/methods/tail.md."""

import math
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term
from keener.exact.numbers.interval import End, Interval

from ...laws.counts import CountPiece
from ...laws.densities import GammaPiece, MixturePiece, NormalPiece
from ...laws.law import StepLaw
from ...laws.piece import StepPiece


def overshoot_allowance(law: StepLaw, root: arb) -> End:
    """A length b with E[e^(γO) | the level is passed] ≤ e^(γb) at any level. It may be infinite."""
    bounded_rise = Interval.of(0)
    unbounded_rises = arb(0)
    for piece in law.pieces:
        if (highest := piece.support().high).upper < math.inf:
            bounded_rise += highest
        else:
            unbounded_rises += error_term(_remainder(piece, root).log() / root)
    return (Interval.of(unbounded_rises) + max(bounded_rise.upper, Fraction(0))).upper


def _remainder(piece: StepPiece, root: arb) -> arb:
    """Bounds E e^(γR), where R is what remains of the piece past any point ≥ 0 that it passes."""
    if isinstance(piece, NormalPiece):  # R is at most the absolute value of such a variable
        spread = root * ball(piece.variance / 2).sqrt()
        return (spread * spread).exp() * (1 + spread.erf())
    if isinstance(piece, GammaPiece):
        return (1 - root * ball(piece.scale)) ** -ball(max(piece.shape, Fraction(1)))
    if isinstance(piece, MixturePiece):
        return 1 / (1 - root * ball(piece.masses[-1][0]))
    if isinstance(piece, CountPiece):
        return (root * ball(piece.unit)).exp() * piece.transform().value(acb(root)).real
    return arb("inf")
