"""The risk of a threshold rule: "B when the posterior is at most T, else A".

f1 is the expected discounted number of pulls of B under θ1, f2 that of A under θ2, and the risk is
ξ·c1·f1 + (1 − ξ)·c2·f2. Every rule pulls A once θ1 is certain, and B once θ2 is.
"""

import math
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import AT_LEAST_ONE, NONNEGATIVE, Interval
from keener.exact.numbers.rationals import rough_log

from ..bandit import Balance, Bandit, Threshold
from ..control.budget import Budget
from ..control.work import Work
from .atoms import AtomLists
from .choosing import Evaluator, evaluator
from .common_lattice import CommonLattice
from .jumps import JumpPlaces
from .pair import CostTangent, Demand, Pair, Shares
from .revealing import until_revealed, when_certain
from .transform import Transform

_MOST_EXTRA_BITS = 20_000  # that a far prior may add to the goal
_SECONDS_FOR_ROUGH_INDICES = 0.5
_ROUGH_DIGITS = 7


class Jump(Enum):
    """Where the prior lies among the jumps of f1 and f2."""

    NOT_SEEN = auto()
    ON = auto()
    MAYBE = auto()


class Pulls(NamedTuple):
    risk: Interval
    f1: Interval
    f2: Interval
    jump: Jump = Jump.NOT_SEEN


class Assessment(NamedTuple):
    """A rule at one prior, beside the optimal rule, whose threshold has the odds `best_odds`."""

    pulls: Pulls
    bayes_risk: Interval
    regret: Interval
    best_odds: Interval


class ThresholdRule:
    """One threshold rule for one bandit. No `level` means ξ*."""

    def __init__(self, bandit: Bandit, level: Fraction | None) -> None:
        self.bandit = bandit
        self.threshold = Threshold(bandit) if bandit.has_threshold else None
        self.odds = None if level is None else Interval.of(level) / (1 - level)
        self.sharp = False  # whether the last run gave f1 and f2 as well as the risk
        self._places = JumpPlaces(Pair(bandit.a, bandit.b, bandit.discount))
        self._set_up: tuple[list[Fraction], Evaluator] | None = None  # the last, and its priors

    def assess(
        self, priors: list[Fraction], bits: int, budget: Budget
    ) -> tuple[list[Assessment], list[Work]]:
        """The indices get a short time first, since the transforms need few of their digits."""
        balance = self._balance(bits, budget.share(0.3).at_most(_SECONDS_FOR_ROUGH_INDICES))
        cut_short = any(work.needs is not None or work.stand_in for work in balance.work)
        can_improve = cut_short and budget.left > 4 * _SECONDS_FOR_ROUGH_INDICES
        if can_improve and min(balance.index_a.digits, balance.index_b.digits) < _ROUGH_DIGITS:
            balance = self._balance(bits, budget.share(0.3))
            can_improve = False
        shares = self._evaluator(priors, balance, bits, budget.share(0.9))
        self.sharp = shares.method is not None and shares.method.sharp
        if cut_short and isinstance(shares.method, Transform) and self.odds is None:
            balance = balance._replace(work=tuple(map(_sufficient, balance.work)))
        elif can_improve:
            balance = self._balance(bits, budget.share(0.5))
        assessments = [self._at(prior, balance, shares, bits) for prior in priors]
        return assessments, [*balance.work, shares.work]

    def _balance(self, bits: int, budget: Budget) -> Balance:
        if self.threshold is None:
            return Balance(Interval.of(0), Interval.of(0), NONNEGATIVE, ())
        return self.threshold.balance(bits + 3, budget, thorough=True)

    def _evaluator(
        self, priors: list[Fraction], balance: Balance, bits: int, budget: Budget
    ) -> Evaluator:
        demand = _demand(priors, balance.odds, self.odds)
        a, b, _, _, discount = self.bandit
        pair = Pair(a, b, discount, (balance.index_a, balance.index_b), demand)
        earlier = self._set_up[1] if self._set_up and self._set_up[0] == priors else None
        shares = evaluator(pair, bits + demand.guard, budget, earlier)
        self._set_up = list(priors), shares
        return shares

    def _at(self, prior: Fraction, balance: Balance, shares: Evaluator, bits: int) -> Assessment:
        best = self._pulls(prior, balance.odds, balance, shares, bits)
        if self.threshold is None and 0 < prior < 1:
            best = Pulls(Interval.of(math.inf), best.f1, best.f2)
        if self.odds is None or (balance.odds.width == 0 and balance.odds in self.odds):
            return Assessment(best, best.risk, Interval.of(0), balance.odds)
        chosen = self._pulls(prior, self.odds, balance, shares, bits)
        # R ≤ R_t ≤ e^|t − s*|·R
        factor = max((self.odds / balance.odds).upper, (balance.odds / self.odds).upper)
        if isinstance(factor, Fraction) and factor:
            near_the_best = best.risk * Interval(Fraction(1), factor)
            chosen = chosen._replace(risk=chosen.risk & near_the_best)
        if best.risk.upper == math.inf:
            return Assessment(chosen, best.risk, NONNEGATIVE, balance.odds)
        regret = (chosen.risk - best.risk) & NONNEGATIVE
        if isinstance(factor, Fraction) and factor and 0 < prior < 1:
            # The regret is the gap between the concave risk and a tangent, which two slopes bound.
            most = prior * self.bandit.c1 * (1 - balance.odds / self.odds) * (chosen.f1 - best.f1)
            regret &= Interval(Fraction(0), most.upper)
        chosen = chosen._replace(risk=chosen.risk & (best.risk + regret))
        return Assessment(chosen, best.risk, regret, balance.odds)

    def _pulls(
        self, prior: Fraction, cut: Interval, balance: Balance, shares: Evaluator, bits: int
    ) -> Pulls:
        """The risk, f1 and f2 of the rule that changes arms at the odds `cut`."""
        weight1 = prior * self.bandit.c1
        weight2 = (1 - prior) * self.bandit.c2
        if (pulls := self._one_arm_only(prior, cut, bits)) is not None:
            f1, f2 = pulls
            return Pulls(weight1 * f1 + weight2 * f2, f1, f2)
        y = prior / (1 - prior) / cut
        found, straddles = shares.over(y)
        f1 = self._count(found.g1, balance.index_b, y.upper <= 1, self.bandit.a.mirror().rises)
        f2 = self._count(found.g2, balance.index_a, y.lower > 1, self.bandit.b.rises)
        total = NONNEGATIVE
        if balance.index_a.lower > 0 and balance.index_b.lower > 0:
            # The rule is optimal where the costs have the ratio x, so its risk is on that tangent.
            ratio = weight1 / weight2
            x = Interval.of(ratio) if cut is balance.odds else ratio * balance.odds / cut
            tangent = shares.least_cost.tangent(x, y)
            f1, f2, cost = tangent & CostTangent(f1, f2, found.value / balance.index_a)
            # The cost is continuous, so at ξ* this form needs no decision about a jump.
            total = weight2 * (cost + (ratio - x) * f1)
        total &= weight1 * f1 + weight2 * f2
        return Pulls(total, f1, f2, self._jump(y, found, straddles, shares))

    def _jump(self, y: Interval, found: Shares, straddles: bool, shares: Evaluator) -> Jump:
        lists_atoms = isinstance(shares.method, CommonLattice | AtomLists)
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
        discount = self.bandit.discount
        if prior in (0, 1):
            return when_certain(prior, discount)
        if cut.upper == 0:
            return zero, until_revealed(self.bandit.a.mirror(), discount, bits)
        if cut.lower == math.inf:
            return until_revealed(self.bandit.b, discount, bits), zero
        return None


def _sufficient(work: Work) -> Work:
    """For an index that the clock cut short, and whose missing digits the risk does not need."""
    return replace(work, needs=None, stand_in=True)


def _demand(priors: list[Fraction], best: Interval, chosen: Interval | None) -> Demand:
    """f1 or f2 is about 1/y at a far prior, and its error 2^−bits/√y: hence the guard."""
    cuts = [best] if chosen is None else [best, chosen]
    places = [rough_log(Fraction(cut.mid)) for cut in cuts if 0 < cut.mid < math.inf]
    inner = [rough_log(prior / (1 - prior)) for prior in priors if 0 < prior < 1]
    distances = [abs(odds - place) for odds in inner for place in places] or [0.0]
    lost_bits = min(int(max(distances) / (2 * math.log(2))), _MOST_EXTRA_BITS)
    return Demand(
        queries=2 * len(priors) * len(cuts),
        nearest=min(distances),
        farthest=max(distances),
        offset=max(places) - min(places) if places else 0.0,
        guard=5 + lost_bits,
    )
