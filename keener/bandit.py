"""A problem's two indices, and its threshold: ξ*/(1 − ξ*) = c2·V_B/(c1·V_A).

This is Theorem 1 at β = 1, and Corollary 1 under a discount.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from exact.algebraic import MAX_DEGREE, Algebraic
from exact.errors import InputError
from keener.problem import ARMS, Problem, two_armed
from keener.refine import QUICK_TIME_LIMIT
from series.budget import Budget
from series.enclosure import Work
from series.index import QUICK_DEGREE, exact_index, index, ratio_by_symmetry
from series.interval import End, Interval

_SECONDS_FOR_ALGEBRA = 5.0


class Balance(NamedTuple):
    index_a: Interval
    index_b: Interval
    odds: Interval
    work: tuple[Work, ...]


class Bandit:
    """Keeps what is known exactly of the threshold from one precision to the next."""

    def __init__(self, problem: Problem, smooth: Fraction = Fraction(0)) -> None:
        self.problem, self.smooth = two_armed(problem), smooth
        self.A, self.B, self.discount = problem.arm("A"), problem.arm("B"), problem.discount
        self.cost_ratio = problem.c2 / problem.c1
        self.exact_odds = self._evident_odds()
        self.needs_indices = self.exact_odds is None
        self._rounds = 0

    def _evident_odds(self) -> End | None:
        if self.discount < 1 or self.smooth or not (self.A.uninformative or self.B.uninformative):
            ratio = ratio_by_symmetry(self.B, self.A, self.discount, self.smooth)
            return ratio and self.cost_ratio * ratio
        if has_no_threshold(self.problem):
            raise InputError(
                "A, B: both are uninformative and there is no discount, "
                "so there is no threshold: every policy has infinite risk"
            )
        return math.inf if self.A.uninformative else Fraction(0)

    def balance(self, bits: int, budget: Budget, thorough: bool = False) -> Balance:
        """Indices that ξ* does not need get little time, unless we are to be `thorough`."""
        if not (self.needs_indices or thorough):
            budget = Budget(min(budget.left, 2 * QUICK_TIME_LIMIT))
        first, second = (
            index(arm, self.discount, bits + 1, budget.share(share), name, self.smooth)
            for arm, share, name in ((self.A, 0.5, "index_A"), (self.B, 1, "index_B"))
        )
        odds = self.odds(first.value, second.value, budget)
        return Balance(first.value, second.value, odds, (first.work, second.work))

    def odds(self, index_a: Interval, index_b: Interval, budget: Budget) -> Interval:
        """Cheap algebra at first, and all that we can do once precision has not settled it."""
        self._rounds += 1
        thorough = self._rounds == 2 and budget.left > _SECONDS_FOR_ALGEBRA
        if self.exact_odds is None and (self._rounds == 1 or thorough):
            first, second = self._closed_indices(MAX_DEGREE if thorough else QUICK_DEGREE)
            if first and second and (ratio := second.rational_multiple_of(first)):
                self.exact_odds = self.cost_ratio * ratio
        if self.exact_odds is not None:
            return Interval.of(self.exact_odds)
        return index_b / index_a * self.cost_ratio

    def closed_forms(self) -> dict[str, Algebraic | None]:
        first, second = self._closed_indices(MAX_DEGREE)
        forms = {"index_A": first, "index_B": second}
        if isinstance(self.exact_odds, float):
            return forms | {"threshold": Algebraic.of(Fraction(1))}
        odds = None if self.exact_odds is None else Algebraic.of(self.exact_odds)
        if odds is None and first and second and (ratio := second.over(first)):
            odds = ratio.scaled(self.cost_ratio)
        return forms | {"threshold": odds and odds.odds_to_probability(), "odds": odds}

    def _closed_indices(self, max_degree: int) -> tuple[Algebraic | None, Algebraic | None]:
        if self.smooth:
            return None, None
        first, second = (exact_index(arm, self.discount, max_degree) for arm in (self.A, self.B))
        return first, second


def has_no_threshold(problem: Problem) -> bool:
    return problem.discount == 1 and all(problem.arm(name).uninformative for name in ARMS)


def probability_of(odds: Interval) -> Interval:
    return 1 / (1 + 1 / odds)
