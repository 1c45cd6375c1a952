"""A bandit's two indices, and its threshold: ξ*/(1 − ξ*) = c2·V_B/(c1·V_A).

This is Theorem 1 at β = 1, and Corollary 1 under a discount. Each arm may have its own β.
"""

import contextlib
import math
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from keener.exact.numbers.algebraic import MAX_DEGREE, Algebraic
from keener.exact.numbers.errors import InputError, located
from keener.exact.numbers.interval import End, Interval

from .arms.arm import ArmLaw
from .control.budget import Budget, OutOfTime
from .control.method import Work
from .control.scheduler import OPTIONAL, REQUIRED, Schedule
from .index.value import QUICK_DEGREE, Index, exact_index, index, ratio_by_symmetry

Discounts: TypeAlias = tuple[Fraction, Fraction]  # after a pull of A, and of B

_SECONDS_FOR_ALGEBRA = 5.0


class Bandit(NamedTuple):
    """The laws of the two arms, the costs and the discounts."""

    a: ArmLaw
    b: ArmLaw
    c1: Fraction
    c2: Fraction
    discounts: Discounts
    names: tuple[str, str] = ("A", "B")  # by which users know a and b

    @property
    def has_threshold(self) -> bool:
        return min(self.discounts) < 1 or not (self.a.uninformative and self.b.uninformative)

    @property
    def has_twins(self) -> bool:
        """Whether the arms are the same but for the states, and so have one index at every β."""
        return self.a.same_law(self.b) or self.a.same_law(self.b.mirror())


class Indices(NamedTuple):
    """V_A and V_B, and the odds of ξ* that they give."""

    index_a: Interval
    index_b: Interval
    odds: Interval
    work: tuple[Work, ...]


class Threshold:
    """Keeps what is known exactly of ξ* from one precision to the next.

    The steps may be smoothed by `noise`, or a `method` may be forced on both series.
    """

    def __init__(
        self, bandit: Bandit, noise: Fraction = Fraction(0), method: str | None = None
    ) -> None:
        self.bandit = bandit
        self.noise = noise
        self.method = method
        self.cost_ratio = bandit.c2 / bandit.c1
        self.exact_odds = self._evident_odds()
        self.needs_indices = self.exact_odds is None or method is not None
        self._rounds = 0

    def indices(self, bits: int, budget: Budget, thorough: bool = False) -> Indices:
        """Indices that ξ* does not need get little time, unless we are to be `thorough`."""
        needed = self.needs_indices or thorough
        if not needed:
            budget = Schedule(budget, indices=OPTIONAL).time_for("indices")
        schedule = Schedule(budget, A=REQUIRED, B=REQUIRED)
        first = self._index(0, bits + 1, schedule.time_for("A"))
        second = self._index(1, bits + 1, schedule.time_for("B"))
        work = first.work, second.work
        if not needed:
            work = first.work.optional(), second.work.optional()
        return Indices(first.value, second.value, self._odds(first, second, budget), work)

    def closed_forms(self, budget: Budget) -> dict[str, Algebraic | None]:
        first, second = self._closed_indices(MAX_DEGREE, budget)
        name_a, name_b = self.bandit.names
        forms = {f"index_{name_a}": first, f"index_{name_b}": second}
        if isinstance(self.exact_odds, float):
            return forms | {"threshold": Algebraic.of(Fraction(1))}
        odds = None if self.exact_odds is None else Algebraic.of(self.exact_odds)
        with contextlib.suppress(OutOfTime):
            if odds is None and first and second and (ratio := second.over(first, budget.check)):
                odds = ratio.scaled(self.cost_ratio)
        return forms | {"threshold": odds and odds.odds_to_probability(), "odds": odds}

    def _evident_odds(self) -> End | None:
        a, b, (beta_a, beta_b) = self.bandit.a, self.bandit.b, self.bandit.discounts
        a_is_idle, b_is_idle = a.uninformative and beta_a == 1, b.uninformative and beta_b == 1
        if self.noise or not (a_is_idle or b_is_idle):
            ratio = ratio_by_symmetry(b, a, beta_a, self.noise) if beta_a == beta_b else None
            return None if ratio is None else self.cost_ratio * ratio
        if not self.bandit.has_threshold:
            raise InputError(
                "A, B: both are uninformative and there is no discount, "
                "so there is no threshold: every policy has infinite risk"
            )
        return math.inf if a_is_idle else Fraction(0)

    def _index(self, side: int, bits: int, budget: Budget) -> Index:
        name, arm = self.bandit.names[side], (self.bandit.a, self.bandit.b)[side]
        discount = self.bandit.discounts[side]
        with located(f"{name}: "):
            return index(arm, discount, bits, budget, f"index_{name}", self.noise, self.method)

    def _odds(self, first: Index, second: Index, budget: Budget) -> Interval:
        """Cheap algebra at first, and all that we can do once precision has not settled it."""
        self._rounds += 1
        if self.exact_odds is None and self.method is None:
            if self._rounds == 1:
                self.exact_odds = self._rational_odds(QUICK_DEGREE, Budget(math.inf))
            elif self._rounds == 2 and budget.left > _SECONDS_FOR_ALGEBRA:
                self.exact_odds = self._rational_odds(MAX_DEGREE, budget)
        if self.exact_odds is not None:
            return Interval.of(self.exact_odds)
        return second.value / first.value * self.cost_ratio

    def _rational_odds(self, max_degree: int, budget: Budget) -> Fraction | None:
        first, second = self._closed_indices(max_degree, budget)
        if first and second and (ratio := second.rational_multiple_of(first)):
            return self.cost_ratio * ratio
        return None

    def _closed_indices(
        self, max_degree: int, budget: Budget
    ) -> tuple[Algebraic | None, Algebraic | None]:
        if self.noise:
            return None, None
        beta_a, beta_b = self.bandit.discounts
        first = exact_index(self.bandit.a, beta_a, max_degree, budget)
        return first, exact_index(self.bandit.b, beta_b, max_degree, budget)


def probability_of(odds: Interval) -> Interval:
    return 1 / (1 + 1 / odds)
