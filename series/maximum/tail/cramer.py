"""Cramér's approximation with a proved remainder, off a lattice; see docs/methods/tail.md.

If γ is the only zero of 1 − φ with γ ≤ Re u ≤ d, then |P(M > x) − Ce^(−γx)| ≤ Be^(−dx).
"""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, floor, precision, within

from ...control.budget import Budget
from ...factor.lundberg import lundberg, natural_scale
from ...factor.wiener_hopf import FactorContour
from ...laws.law import StepTransform
from ...laws.piece import is_off_the_cut
from ..moments import cramer
from .problem import TailCurve, TailMethod, TailProblem

_LINES = 14  # that we try, each nearer to γ
_SHRINK = 0.7  # from one line's distance to the next
_WIDEST = 8  # the first distance, in units of 1/√(E X²)
_MOST_SEGMENTS = 1000  # of one line
_SHORTEST_SEGMENT = 1 / 128  # of the line's distance from γ


class FarLine(NamedTuple):
    abscissa: arb  # d
    factor: arb  # B

    def remainder(self, x: Fraction) -> arb:
        return self.factor * (-self.abscissa * ball(x)).exp()

    def bits_at(self, x: Fraction, root: arb) -> int:
        """About the bits that the remainder leaves of e^(γx)·P(M > x)."""
        with precision(64):
            return floor(((self.abscissa - root) * ball(x) - self.factor.log()) / arb.const_log2())


def far_line(problem: TailProblem, budget: Budget) -> FarLine | None:
    """The farthest of a few lines that are proved to pass no further zero."""
    with precision(64 + problem.saddle.guard):
        phi = problem.law.transform()
        distance = _WIDEST * natural_scale(problem.law)
        for pole in phi.poles:
            distance = distance.min(pole - problem.root)
        for _ in range(_LINES):
            distance = (distance * _SHRINK).mid()
            abscissa = (problem.root + distance).mid()
            if not (abscissa > problem.root and phi.real(abscissa) > 1):
                continue
            integral = line_integral(phi, abscissa, distance * _SHORTEST_SEGMENT, budget)
            if integral is not None:
                return FarLine(abscissa, (2 * problem.most_at_zero() * integral / arb.pi()).upper())
    return None


def line_integral(phi: StepTransform, abscissa: arb, shortest: arb, budget: Budget) -> arb | None:
    """Bounds ∫|φ/((1 − φ)u)| dv over v > 0, for u = d + iv with φ(d) > 1.

    None unless φ is proved never to come back to [1, ∞), so that 1 − φ winds once round 0.
    """
    top = 2 * abscissa
    while not (last := phi.majorant(abscissa, top)) < 0.5:
        budget.check()
        top *= 2
    past_the_top = error_term(last / (phi.decay(top) * (1 - last)))
    found = past_the_top
    pending = [(arb(0), top)]
    for _ in range(_MOST_SEGMENTS):
        budget.check()
        low, high = pending.pop()
        size = _largest_on_segment(phi, abscissa, low, high)
        if size.is_finite():
            found += size * (high - low)
        elif high - low > shortest:
            middle = ((low + high) / 2).mid()
            pending += [(middle, high), (low, middle)]
        else:
            return None
        if not pending:
            return found
    return None


def _largest_on_segment(phi: StepTransform, abscissa: arb, low: arb, high: arb) -> arb:
    """Of |φ/((1 − φ)u)|. It is not finite if φ may be in [1, ∞) at some v > 0."""
    u = acb(abscissa, low.union(high))
    value = phi.enclose(u)
    # On the first segment Re φ′ > 0 shows that Im φ rises from 0.
    is_clear = (value * phi.slope(u)).real > 0 if low.is_zero() else is_off_the_cut(value)
    if not is_clear:
        return arb("nan")
    return value.abs_upper() / ((1 - value).abs_lower() * abs(acb(abscissa, low)))


class CramerCurve(TailCurve):
    def __init__(self, constant: arb, root: arb, line: FarLine) -> None:
        self.constant = constant
        self.root = root
        self.line = line

    def at(self, x: Fraction) -> arb:
        further_zeros = error_term(self.line.remainder(x))
        return self.constant * (-self.root * ball(x)).exp() + within(further_zeros)


class CramerResidue(TailMethod):
    """Its bits are those of C. The remainder may leave fewer."""

    name = "cramer"

    def __init__(self, problem: TailProblem, line: FarLine) -> None:
        super().__init__(problem)
        self.line = line
        self.contour = FactorContour(problem.law, Budget(math.inf), order=0)

    def working_bits(self, bits: int) -> int:
        octaves = self.problem.fall_bits(self.problem.farthest).bit_length()
        return self.contour.working_bits(bits) + octaves

    def cost(self, bits: int) -> float:
        return self.contour.cost(bits)

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        root = lundberg(self.problem.law, self.problem.saddle, budget)
        constant = cramer(self.problem.law, self.contour.run(bits, budget), root)
        return CramerCurve(constant.ball(), root, self.line)
