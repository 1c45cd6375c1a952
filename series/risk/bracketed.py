"""The least risk, where an arm is known only between two others. It falls with information."""

from fractions import Fraction

from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..bandit import Bandit
from ..control.budget import Budget
from ..control.method import Work
from ..control.scheduler import REQUIRED, Schedule
from ..index.bracketing import by_bracket
from .threshold_rule import ThresholdRule


def least_risks(
    bandit: Bandit, priors: list[Fraction], bits: int, budget: Budget
) -> tuple[list[Interval], Work]:
    def of(problem: Bandit, bits: int, budget: Budget) -> list[Interval]:
        risks, _ = ThresholdRule(problem, None).assess(priors, bits, budget)
        return [found.risk for found in risks]

    def between(cells: int, bits: int, budget: Budget) -> list[Interval]:
        a, b = bandit.a.bracket(cells, budget), bandit.b.bracket(cells, budget)
        schedule = Schedule(budget, least=REQUIRED, most=REQUIRED)
        least = of(bandit._replace(a=a.stronger, b=b.stronger), bits, schedule.time_for("least"))
        most = of(bandit._replace(a=a.weaker, b=b.weaker), bits, schedule.time_for("most"))
        return [Interval(low.lower, high.upper) for low, high in zip(least, most, strict=True)]

    return by_bracket(between, [NONNEGATIVE] * len(priors), bits, budget, "risk")
