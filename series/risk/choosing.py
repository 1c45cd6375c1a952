"""The methods for g1, g2 and J, and the chosen one's values on an interval of y."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..control.budget import Budget
from ..control.method import Work, meeting_hypotheses
from ..control.scheduler import choose
from .atoms import AtomLists
from .common_lattice import CommonLattice
from .normal import NormalArms
from .pair import Curve, LeastCost, Pair, RiskMethod, ScaledPulls
from .transform import Transform

RISK_METHODS: tuple[type[RiskMethod], ...] = CommonLattice, AtomLists, NormalArms, Transform


class RiskCurve(NamedTuple):
    """What a run to `bits` gave: a `curve` in y, or the `least_cost` in x, or neither."""

    pair: Pair
    work: Work
    method: RiskMethod | None = None
    bits: int = 0
    curve: Curve | None = None
    least_cost: LeastCost = LeastCost()

    def at(self, y: Fraction) -> ScaledPulls:
        bounds = self.pair.universal(y)
        return (bounds & self.curve(y)) if self.curve else bounds

    def over(self, y: Interval) -> tuple[ScaledPulls, bool]:
        """Their values at an unknown y in the interval, and whether g1 provably drops inside it.

        g1 falls with y, and g2 and J rise, so the two ends bound them.
        """
        if not (isinstance(y.lower, Fraction) and isinstance(y.upper, Fraction) and y.lower > 0):
            return ScaledPulls(NONNEGATIVE, NONNEGATIVE, NONNEGATIVE), False
        low = self.at(y.lower)
        if y.width == 0:
            return low, False
        high = self.at(y.upper)
        hull = ScaledPulls(low.g1.hull(high.g1), low.g2.hull(high.g2), low.value.hull(high.value))
        return hull, low.g1.lower > high.g1.upper


def fit_curve(pair: Pair, bits: int, budget: Budget, earlier: RiskCurve | None = None) -> RiskCurve:
    """Set up for an error of 2^−bits, or else for the best that the budget allows.

    An `earlier` set-up for the same queries serves again, unless a method can better it.
    """
    known = earlier or RiskCurve(pair, Work("risk", "bounds"))
    if known.bits >= bits:
        return known._replace(work=replace(known.work, needs=None))
    methods = meeting_hypotheses(RISK_METHODS, pair)
    if earlier:
        methods = (method for method in methods if method.cost(known.bits + 1) < math.inf)
    runs, needs, stand_in = choose(methods, bits, budget)
    if not runs or runs[-1].bits <= known.bits:
        return known._replace(work=replace(known.work, needs=needs))
    method, reached, result = runs[-1]
    assert isinstance(method, RiskMethod)
    work = Work("risk", method.name, needs=needs, stand_in=stand_in)
    if isinstance(result, LeastCost):
        return RiskCurve(pair, work, method, reached, least_cost=result)
    return RiskCurve(pair, work, method, reached, curve=result)
