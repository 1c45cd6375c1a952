"""The risk of a threshold rule: "B when the posterior is at most T, else A".

f1 is the expected discounted number of pulls of B under θ1, f2 that of A under θ2, and the risk is
ξ·c1·f1 + (1 − ξ)·c2·f2. Every rule pulls A once θ1 is certain, and B once θ2 is.
"""

import math
from fractions import Fraction

from exact.balls import precision
from exact.numbers import Number, probability, text
from keener.bandit import Balance, Bandit, has_no_threshold, probability_of
from keener.problem import Problem, two_armed
from keener.report import Report
from series.budget import Budget
from series.enclosure import Work
from series.families import Experiment
from series.interval import NONNEGATIVE, Interval
from series.risk.atoms import AtomLists
from series.risk.chooser import Evaluator, evaluator
from series.risk.common_lattice import CommonLattice
from series.risk.pair import Pair
from series.spitzer import Series

ON_A_JUMP = "The prior lies exactly on a jump of f1 and f2. The values are those of B at a tie."
NEAR_A_JUMP = (
    "The prior may lie on a jump of f1 and f2, so their enclosures cover both sides of it."
)

NO_THRESHOLD = "Both arms are uninformative: there is no ξ*, and every rule has infinite risk."

_MOST_EXTRA_BITS = 20_000


class Rule:
    """One threshold rule for one problem. No `threshold` means ξ*."""

    def __init__(self, problem: Problem, threshold: Number | None) -> None:
        self.problem, self.a, self.b = two_armed(problem), problem.arm("A"), problem.arm("B")
        self.inputs = problem.to_dict()
        self.bandit = None if has_no_threshold(problem) else Bandit(problem)
        self.odds, self.sharp = None, False
        if threshold is not None:
            level = probability(threshold, "threshold")
            self.odds = Interval.of(level) / (1 - level)
            self.inputs["policy_threshold"] = text(level)

    def reports(self, priors: list[Fraction], bits: int, budget: Budget) -> list[Report]:
        zero = Interval.of(0)
        balance = Balance(zero, zero, NONNEGATIVE, ())
        if self.bandit:
            balance = self.bandit.balance(bits + 3, budget.share(0.3), thorough=True)
        cuts = [balance.odds] if self.odds is None else [balance.odds, self.odds]
        extra = max(_distance_bits(prior, cut) for prior in priors for cut in cuts)
        pair = Pair(self.a, self.b, self.problem.discount, queries=2 * len(priors) * len(cuts))
        shares = evaluator(pair, bits + 5 + extra, budget)
        self.sharp = shares.method is not None and shares.method.sharp
        work = (*balance.work, Work("risk", shares.method.name if shares.method else "bounds"))
        reports = []
        for prior in priors:
            values, notes = self._at(prior, balance, shares, bits)
            reports.append(Report(values, self.inputs | {"prior": text(prior)}, work, notes))
        return reports

    def _at(
        self, prior: Fraction, balance: Balance, shares: Evaluator, bits: int
    ) -> tuple[dict[str, Interval], list[str]]:
        best, notes = self._pulls(prior, balance.odds, balance, shares, bits)
        if self.bandit is None and 0 < prior < 1:
            best["risk"], notes = Interval.of(math.inf), [NO_THRESHOLD]
        if self.odds is None:
            return best | {"threshold": probability_of(balance.odds)}, notes
        if balance.odds.width == 0 and balance.odds in self.odds:
            return best | {"regret": Interval.of(0), "bayes_risk": best["risk"]}, notes
        chosen, notes = self._pulls(prior, self.odds, balance, shares, bits)
        # R ≤ R_t ≤ e^|t − s*|·R
        factor = max((self.odds / balance.odds).upper, (balance.odds / self.odds).upper)
        if isinstance(factor, Fraction) and factor:
            chosen["risk"] &= best["risk"] * Interval(Fraction(1), factor)
        infinite = best["risk"].upper == math.inf
        regret = NONNEGATIVE if infinite else (chosen["risk"] - best["risk"]) & NONNEGATIVE
        return chosen | {"regret": regret, "bayes_risk": best["risk"]}, notes

    def _pulls(
        self, prior: Fraction, cut: Interval, balance: Balance, shares: Evaluator, bits: int
    ) -> tuple[dict[str, Interval], list[str]]:
        """The risk, f1 and f2 of the rule that changes arms at the odds `cut`."""
        weight1, weight2 = prior * self.problem.c1, (1 - prior) * self.problem.c2
        if (pulls := self._one_arm_only(prior, cut, bits)) is not None:
            f1, f2 = pulls
            return {"risk": weight1 * f1 + weight2 * f2, "f1": f1, "f2": f2}, []
        y = prior / (1 - prior) / cut
        found, straddles = shares.over(y)
        f1 = self._count(found.g1, balance.index_b, y.upper <= 1, self.a.mirror().rises)
        f2 = self._count(found.g2, balance.index_a, y.lower > 1, self.b.rises)
        total = weight1 * f1 + weight2 * f2
        if balance.index_a.lower > 0 and balance.index_b.lower > 0:
            # J = y·g1 + g2 is continuous, so this form needs no decision about a jump.
            offset = (
                0 if cut is balance.odds else (prior / (1 - prior) / balance.odds - y) * found.g1
            )
            total &= (found.value + offset) * weight2 / balance.index_a
        if found.jump.lower > 0 or y.point == 1:
            notes = [ON_A_JUMP]
        else:
            discrete = isinstance(shares.method, CommonLattice | AtomLists)
            notes = [NEAR_A_JUMP] * (1 in y or (straddles and discrete))
        return {"risk": total, "f1": f1, "f2": f2}, notes

    @staticmethod
    def _count(share: Interval, index: Interval, pulled_first: bool, reachable: bool) -> Interval:
        """An arm of index zero, once pulled, is pulled for ever."""
        if index.upper == 0 and (pulled_first or reachable):
            return Interval.of(math.inf)
        return share / index & Interval(Fraction(pulled_first), math.inf)

    def _one_arm_only(
        self, prior: Fraction, cut: Interval, bits: int
    ) -> tuple[Interval, Interval] | None:
        """f1 and f2 where the prior or the threshold is 0 or 1."""
        zero, discount = Interval.of(0), self.problem.discount
        if prior in (0, 1):
            for_ever = 1 / Interval.of(1 - discount)
            return (zero, for_ever) if prior else (for_ever, zero)
        if cut.upper == 0:
            return zero, _until_revealed(self.a.mirror(), discount, bits)
        if cut.lower == math.inf:
            return _until_revealed(self.b, discount, bits), zero
        return None


def _until_revealed(arm: Experiment, discount: Fraction, bits: int) -> Interval:
    """The expected discounted pulls under θ1 until one reveals it."""
    if arm.finite or not arm.reveals:
        return 1 / Interval.of(1 - discount * (arm.finite.mass.p if arm.finite else 1))
    series = Series(arm, discount)
    with precision(bits + series.guard):
        return 1 / (Interval.of(1 - series.transform(1)) & NONNEGATIVE)


def _distance_bits(prior: Fraction, cut: Interval) -> int:
    """The bits that f1 or f2 loses at this prior: it is about 1/y, and its error 2^−bits/√y."""
    if prior in (0, 1) or not isinstance(cut.lower, Fraction) or cut.lower == 0:
        return 0
    y = prior / (1 - prior) / cut.lower
    return min(abs(y.numerator.bit_length() - y.denominator.bit_length()) // 2, _MOST_EXTRA_BITS)
