"""The risk of a threshold rule: "B when the posterior is at most T, else A".

f1 is the expected discounted number of pulls of B under θ1, f2 that of A under θ2, and the risk is
ξ·c1·f1 + (1 − ξ)·c2·f2. Every rule pulls A once θ1 is certain, and B once θ2 is.
"""

import math
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import AT_LEAST_ONE, NONNEGATIVE, UNIT, Interval
from keener.exact.numbers.rationals import rough_log

from ..bandit import Bandit, Indices, Threshold, probability_of
from ..control.budget import Budget
from ..control.method import Work
from ..control.scheduler import MAIN, REQUIRED, ROUGH, Schedule
from .choosing import RiskCurve, deepened, fit_curve
from .jumps import JumpPlaces
from .pair import CostTangent, Pair, Queries, ScaledPulls, until_revealed, when_certain
from .transform import Transform

_MOST_EXTRA_BITS = 20_000  # that a far prior may add to the goal
_ROUGH_DIGITS = 7
_SECONDS_FOR_UNSEEN = 0.1  # on sharp f1 and f2, where only a risk is shown


class Jump(Enum):
    """Where the prior lies among the jumps of f1 and f2."""

    NOT_SEEN = auto()
    ON = auto()
    MAYBE = auto()


class Risk(NamedTuple):
    """A rule at one prior, and as much as is known of the optimal rule beside it."""

    risk: Interval
    f1: Interval
    f2: Interval
    jump: Jump = Jump.NOT_SEEN
    bayes_risk: Interval = NONNEGATIVE
    regret: Interval = NONNEGATIVE
    threshold: Interval = UNIT  # ξ*


def regret_of(risk: Interval, bayes_risk: Interval) -> Interval:
    """Where the Bayes risk may be infinite, only the sign of the difference is known."""
    return NONNEGATIVE if bayes_risk.upper == math.inf else (risk - bayes_risk) & NONNEGATIVE


class ThresholdRule:
    """One threshold rule for one bandit. No `threshold` means ξ*.

    The bits are asked of the risk, unless another `output` is the only one that will be shown.
    """

    def __init__(
        self, bandit: Bandit, threshold: Fraction | None, output: str | None = None
    ) -> None:
        self.output = output
        self.bandit = bandit
        self.optimal = Threshold(bandit) if bandit.has_threshold else None
        self.odds = None if threshold is None else Interval.of(threshold) / (1 - threshold)
        self.sharp = False  # whether the last run gave f1 and f2 as well as the risk
        self.obstacle: str | None = None  # what in the arms kept them wide
        self._places = JumpPlaces(Pair(bandit.a, bandit.b, bandit.discounts))
        self._set_up: tuple[list[Fraction], RiskCurve] | None = None  # the last, and its priors

    def assess(
        self, priors: list[Fraction], bits: int, budget: Budget
    ) -> tuple[list[Risk], list[Work]]:
        """The indices get a short time first, since the transforms need few of their digits."""
        schedule = Schedule(budget, indices=ROUGH, curve=MAIN)
        indices = self._indices(bits, schedule.time_for("indices"))
        cut_short = any(work.needs is not None or work.time_limited for work in indices.work)
        can_improve = cut_short and budget.left > 4 * ROUGH.most_seconds
        if can_improve and min(indices.index_a.digits, indices.index_b.digits) < _ROUGH_DIGITS:
            schedule = Schedule(budget, indices=REQUIRED, curve=MAIN)
            indices = self._indices(bits, schedule.time_for("indices"))
            can_improve = False
        schedule = Schedule(budget, curve=MAIN, indices=REQUIRED if can_improve else None)
        curve = self._curve(priors, indices, bits, schedule.time_for("curve"))
        self.sharp = curve.method is not None and curve.method.sharp
        self.obstacle = curve.obstacle
        if cut_short and isinstance(curve.method, Transform) and self.odds is None:
            indices = indices._replace(work=tuple(map(_sufficient, indices.work)))
        elif can_improve:
            schedule = Schedule(budget, indices=REQUIRED, next_round=REQUIRED)
            indices = self._indices(bits, schedule.time_for("indices"))
        return [self._at(prior, indices, curve, bits) for prior in priors], [
            *indices.work,
            curve.work,
        ]

    def _indices(self, bits: int, budget: Budget) -> Indices:
        if self.optimal is None:
            return Indices(Interval.of(0), Interval.of(0), NONNEGATIVE, ())
        return self.optimal.indices(bits + 3, budget, thorough=True)

    def _curve(
        self, priors: list[Fraction], indices: Indices, bits: int, budget: Budget
    ) -> RiskCurve:
        queries = _queries(priors, indices.odds, self.odds)
        if for_pulls := self.output in ("f1", "f2"):  # as hard as the risk of a far threshold
            queries = queries._replace(offset=1.0)
        elif self.output in ("risk", "bayes_risk"):
            queries = queries._replace(patience=_SECONDS_FOR_UNSEEN)
        a, b, discounts = self.bandit.a, self.bandit.b, self.bandit.discounts
        earlier = self._set_up[1] if self._set_up and self._set_up[0] == priors else None
        queries = queries._replace(is_rerun=earlier is not None)
        pair = Pair(a, b, discounts, (indices.index_a, indices.index_b), queries)
        curve = fit_curve(pair, bits + queries.guard, budget, earlier)
        inner = [prior for prior in priors if 0 < prior < 1]
        if inner and not earlier:
            optional = budget if for_pulls else budget.at_most(queries.patience)
            cut = indices.odds if self.odds is None else self.odds
            for prior in sorted({min(inner), max(inner)}):
                if 0 < (y := (prior / (1 - prior) / cut).lower) < math.inf:
                    curve = deepened(curve, Fraction(y), bits, optional)
        self._set_up = list(priors), curve
        return curve

    def _at(self, prior: Fraction, indices: Indices, curve: RiskCurve, bits: int) -> Risk:
        best = self._risk(prior, indices.odds, indices, curve, bits)
        if self.optimal is None and 0 < prior < 1:
            best = Risk(Interval.of(math.inf), best.f1, best.f2)
        best = best._replace(bayes_risk=best.risk, threshold=probability_of(indices.odds))
        if self.odds is None or (indices.odds.width == 0 and indices.odds in self.odds):
            return best._replace(regret=Interval.of(0))
        chosen = self._risk(prior, self.odds, indices, curve, bits)
        chosen = chosen._replace(bayes_risk=best.risk, threshold=best.threshold)
        # R ≤ R_t ≤ e^|t − s*|·R
        factor = max((self.odds / indices.odds).upper, (indices.odds / self.odds).upper)
        if isinstance(factor, Fraction) and factor:
            near_the_best = best.risk * Interval(Fraction(1), factor)
            chosen = chosen._replace(risk=chosen.risk & near_the_best)
        if best.risk.upper == math.inf:
            return chosen
        regret = (chosen.risk - best.risk) & NONNEGATIVE
        if isinstance(factor, Fraction) and factor and 0 < prior < 1:
            # The regret is the gap between the concave risk and a tangent, which two slopes bound.
            most = prior * self.bandit.c1 * (1 - indices.odds / self.odds) * (chosen.f1 - best.f1)
            regret &= Interval(Fraction(0), most.upper)
        return chosen._replace(risk=chosen.risk & (best.risk + regret), regret=regret)

    def _risk(
        self, prior: Fraction, cut: Interval, indices: Indices, curve: RiskCurve, bits: int
    ) -> Risk:
        """The risk, f1 and f2 of the rule that changes arms at the odds `cut`."""
        weight1 = prior * self.bandit.c1
        weight2 = (1 - prior) * self.bandit.c2
        if (pulls := self._one_arm_only(prior, cut, bits)) is not None:
            f1, f2 = pulls
            return Risk(weight1 * f1 + weight2 * f2, f1, f2)
        y = prior / (1 - prior) / cut
        found, straddles = curve.over(y)
        f1 = self._count(found.g1, indices.index_b, y.upper <= 1, self.bandit.a.mirror().rises)
        f2 = self._count(found.g2, indices.index_a, y.lower > 1, self.bandit.b.rises)
        total = NONNEGATIVE
        if indices.index_a.lower > 0 and indices.index_b.lower > 0:
            # The rule is optimal where the costs have the ratio x, so its risk is on that tangent.
            ratio = weight1 / weight2
            x = Interval.of(ratio) if cut is indices.odds else ratio * indices.odds / cut
            tangent = curve.least_cost.tangent(x, y)
            f1, f2, cost = tangent & CostTangent(f1, f2, found.value / indices.index_a)
            # The cost is continuous, so at ξ* this form needs no decision about a jump.
            total = weight2 * (cost + (ratio - x) * f1)
        total &= weight1 * f1 + weight2 * f2
        return Risk(total, f1, f2, self._jump(y, found, straddles, curve))

    def _jump(self, y: Interval, found: ScaledPulls, straddles: bool, curve: RiskCurve) -> Jump:
        lists_atoms = curve.method is not None and curve.method.lists_atoms
        if not isinstance(y.point, Fraction):
            return Jump.MAYBE if 1 in y or (straddles and lists_atoms) else Jump.NOT_SEEN
        if found.jump.lower > 0 or self._places.has(y.point):
            return Jump.ON
        return Jump.MAYBE if not lists_atoms and self._places.may_have(y.point) else Jump.NOT_SEEN

    @staticmethod
    def _count(share: Interval, index: Interval, pulled_first: bool, reachable: bool) -> Interval:
        """An arm of index zero, once pulled, is pulled for ever."""
        if index.upper == 0 and (pulled_first or reachable):
            return Interval.of(math.inf)
        return (share / index) & (AT_LEAST_ONE if pulled_first else NONNEGATIVE)

    def _one_arm_only(
        self, prior: Fraction, cut: Interval, bits: int
    ) -> tuple[Interval, Interval] | None:
        """f1 and f2 where the prior or the threshold is 0 or 1."""
        zero = Interval.of(0)
        beta_a, beta_b = self.bandit.discounts
        if prior in (0, 1):
            return when_certain(prior, self.bandit.discounts)
        if cut.upper == 0:
            return zero, until_revealed(self.bandit.a.mirror(), beta_a, bits)
        if cut.lower == math.inf:
            return until_revealed(self.bandit.b, beta_b, bits), zero
        return None


def _sufficient(work: Work) -> Work:
    """For an index that the clock cut short, and whose missing digits the risk does not need."""
    return replace(work, needs=None, time_limited=True)


def _queries(priors: list[Fraction], best: Interval, chosen: Interval | None) -> Queries:
    """f1 or f2 is about 1/y at a far prior, and its error 2^−bits/√y: hence the guard."""
    cuts = [best] if chosen is None else [best, chosen]
    places = [rough_log(Fraction(cut.mid)) for cut in cuts if 0 < cut.mid < math.inf]
    inner = [rough_log(prior / (1 - prior)) for prior in priors if 0 < prior < 1]
    distances = [abs(odds - place) for odds in inner for place in places] or [0.0]
    lost_bits = min(int(max(distances) / (2 * math.log(2))), _MOST_EXTRA_BITS)
    return Queries(
        number=2 * len(priors) * len(cuts),
        nearest=min(distances),
        farthest=max(distances),
        offset=max(places) - min(places) if places else 0.0,
        guard=5 + lost_bits,
    )
