"""Bounds from the size of the steps alone: valid for any arm, and tight for a very weak one.

V/(1 − βρ) is a product of two ratios, one for each direction. With γ ≥ 1/2 the root of
β·φ(1/2 + γ) = 1 and x the largest step, each lies in
    [1 + (1 − e^(−x/2))/(e^(γx) − 1),  1 + 1/(2γ)]  ⊂  [1, 2].
See docs/methods/series.md.
"""

import math
from dataclasses import replace

from flint import arb

from keener.exact.numbers.balls import error_term, magnitude, precision, up_to

from ..control.budget import Budget
from ..control.prices import Price, length
from ..numerics.convex import root_brackets
from .spitzer import Series, SumMethod, Sums


def crude_sums(series: Series) -> Sums:
    """1 − βρ ≤ V ≤ min(1, 4(1 − βρ)), at no cost."""
    with precision(series.guard + 32):
        most = -(-series.transform(0.5)).log1p()
        both_ratios = error_term(arb(4).log())
        least = (most - both_ratios).lower().max(arb(0))
        return replace(Sums.of_total(least.union(most)), method="squeeze")


class Squeeze(SumMethod):
    name = "squeeze"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        moving = series.reduced()
        self.sides = moving, Series(moving.arm.mirror(), moving.discount)
        with precision(series.guard + 32):
            steps = [side.arm.largest_step() for side in self.sides if side.arm.rises]
            # The bits that the squeeze can give: the leading zeros of the largest step.
            self.reach = min((0 if x is None else -magnitude(x) for x in steps), default=0)

    def cost(self, bits: int) -> float:
        if bits > self.reach or self.series.halves:
            return math.inf
        terms = bits * self.series.reduced().arm.transform_terms
        return terms * Price.bisection_term * length(bits + self.series.guard)

    def _sum(self, bits: int, budget: Budget) -> Sums:
        bisections = min(bits, max(self.reach, 0) + 8)
        up, down = (_log_ratio(side, bisections, budget) for side in self.sides)
        sums = Sums.of_total(-self.sides[0].gap().log() - up - down)
        return Sums.of_total(self.series.restored(sums).total)


def _log_ratio(series: Series, bisections: int, budget: Budget) -> arb:
    """The logarithm of the ratio for the upward direction."""
    if not series.arm.rises:
        return arb(0)
    step = series.arm.largest_step()
    if step is None:
        whole_range = error_term(arb.const_log2())
        return up_to(whole_range)
    low, high = _bracket_inverse_root(series, bisections, budget)
    least = _least_excess(step, low).log1p()
    most = (high / 2).log1p()
    overshoot = error_term(most - least)
    return least + up_to(overshoot)


def _bracket_inverse_root(series: Series, bisections: int, budget: Budget) -> tuple[arb, arb]:
    """Exact numbers with low ≤ 1/γ ≤ high."""
    for low, high in root_brackets(lambda x: 1 - series.transform(0.5 + 1 / x), arb(0), arb(2)):
        budget.check()
        if high - low < arb(2) ** (1 - bisections):
            break
    return low, high


def _least_excess(step: arb, low: arb) -> arb:
    """At most (1 − e^(−x/2))/(e^(γx) − 1), which falls in γ, given that γ ≤ 1/`low`."""
    if not low > 0:
        return arb(0)
    excess = -(-step / 2).expm1() / (step / low).expm1()
    return excess.lower() if excess > 0 else arb(0)
