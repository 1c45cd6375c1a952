"""P(M = 0) in closed form, which decides ties; see docs/methods/tail.md."""

from fractions import Fraction

from keener.exact.numbers.balls import precision
from keener.exact.numbers.interval import Interval

from ...laws.law import StepLaw


def without_arrivals(law: StepLaw) -> tuple[Fraction, StepLaw] | None:
    """λ and B, if the step is B ≥ 0 less an exponential variable of rate λ (M/G/1)."""
    for piece in law.pieces:
        if (scale := piece.exponential_scale) and scale < 0:
            service = StepLaw(tuple(other for other in law.pieces if other is not piece))
            return None if service.falls else (-1 / scale, service)
    return None


def chance_of_zero(law: StepLaw, bits: int) -> Interval | None:
    """P(M = 0) = |EX|/E|H|, where the law of the weak descending ladder height H is plain."""
    with precision(bits):
        drift = -law.cumulants(2)[1]
        if parts := without_arrivals(law):
            return drift * parts[0]
        if law.span == 1 and law.support().low.point == -1:
            return drift / (-law).top_mass()
    return None
