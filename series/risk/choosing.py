"""The methods for g1, g2 and J, and the chosen one's values on an interval of y."""

import functools
import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import NONNEGATIVE, Interval
from keener.exact.numbers.rationals import rough_log

from ..control.budget import Budget
from ..control.method import Work, meeting_hypotheses
from ..control.scheduler import choose
from .atoms import AtomLists
from .common_lattice import CommonLattice
from .normal import NormalArms
from .pair import USUAL_BITS, Curve, LeastCost, Pair, RiskMethod, ScaledPulls
from .rows import CountRows
from .transform import Transform

RISK_METHODS: tuple[type[RiskMethod], ...] = (
    CommonLattice,
    AtomLists,
    CountRows,
    NormalArms,
    Transform,
)

_TINY_BITS = 200
_MOST_LOST_BITS = 2_000  # to the smallness of g1 or g2


class RiskCurve(NamedTuple):
    """What a run to `bits` gave: a `curve` in y, or the `least_cost` in x, or neither."""

    pair: Pair
    work: Work
    method: RiskMethod | None = None
    bits: int = 0
    curve: Curve | None = None
    least_cost: LeastCost = LeastCost()

    @property
    def obstacle(self) -> str | None:
        """What in the arms keeps g1, g2 and the jumps from the usual digits, if anything does."""
        guard = self.pair.queries.guard
        is_short = self.work.needs is not None and self.bits - guard < USUAL_BITS
        if not (is_short or isinstance(self.method, Transform)):
            return None
        if guard > _TINY_BITS:
            return "one of them is extremely small"
        if rows := next(meeting_hypotheses([CountRows], self.pair), None):
            if rows.cost(USUAL_BITS + guard) < math.inf:
                return "the jumps were not all listed, to save time"
            return "an arm is so weak that the jumps are too many to list"
        if any(arm.has_density for arm in self.pair.arms):
            return "an arm has a density, so f1 and f2 are only bounded by chords of the least risk"
        return "an arm has three or more outcomes, so the jumps are too many to list"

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
    runs, needs, time_limited = choose(methods, bits, budget)
    if not runs or runs[-1].bits <= known.bits:
        return known._replace(work=replace(known.work, needs=needs))
    method, reached, result = runs[-1]
    assert isinstance(method, RiskMethod)
    work = Work("risk", method.name, needs=needs, time_limited=time_limited)
    if isinstance(result, LeastCost):
        return RiskCurve(pair, work, method, reached, least_cost=result)
    return RiskCurve(pair, work, method, reached, curve=functools.cache(result))


def deepened(known: RiskCurve, y: Fraction, bits: int, budget: Budget) -> RiskCurve:
    """Run again while g1 or g2 is too small at y for an absolute error to leave it these bits."""
    while known.curve and known.method:
        pair, guard = known.pair, known.pair.queries.guard
        aim = min(bits, known.bits - guard)
        root = rough_log(y) / 2  # the errors are about 2^−bits/√y and 2^−bits·√y
        lost = [
            math.ceil((-rough_log(Fraction(share.upper)) - shift) / math.log(2))
            for share, shift in zip(known.at(y), (root, -root), strict=False)
            if share.width * 2 ** max(aim, 0) > share.upper
        ]
        if not guard < max(lost, default=0) < _MOST_LOST_BITS:
            break
        guard = max(*lost, 3 * guard // 2) + 5
        pair = Pair(
            *pair.given,
            pair.discounts,
            pair.indices,
            pair.queries._replace(guard=guard, is_rerun=True),
        )
        method = type(known.method)(pair)
        runs = choose([method], aim + guard, budget).runs
        if not runs or runs[-1].bits <= known.bits or isinstance(runs[-1].result, LeastCost):
            break
        curve = functools.cache(runs[-1].result)
        known = RiskCurve(pair, known.work, method, runs[-1].bits, curve)
    return known
