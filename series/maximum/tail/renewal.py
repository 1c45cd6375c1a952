"""P(M > n) on a lattice, from the masses of A; see docs/methods/tail.md.

The table holds t(n) = e^(γn)·P(M > n), which obeys a renewal equation.
"""

import functools
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx

from keener.exact.numbers.balls import error_term, total, up_to, within

from ...control.budget import MAX_BYTES, Budget, OutOfTime, ball_bytes
from ...numerics.power_series import convolve, doubled_renewals, long_exponential
from .problem import TailCurve

LONGEST_TABLE = 2**18
_BALLS_PER_ENTRY = 16  # at the peak of a product


def longest_table(bits: int) -> int:
    return min(LONGEST_TABLE, MAX_BYTES // (_BALLS_PER_ENTRY * ball_bytes(bits)))


class LadderMasses(NamedTuple):
    total: arb  # G
    first: list[arb]  # a₁ to a_J


class RenewalTable(TailCurve):
    """`long_step` is ε: it bounds the tilted chance of first reaching a barrier by J or more.

    The budget also holds for the leaps to points past the table.
    """

    def __init__(self, masses: LadderMasses, root: arb, long_step: arb, budget: Budget) -> None:
        self.root = root
        self.long_step = long_step
        self.budget = budget
        self.is_settled = False
        self.reach = len(masses.first)
        # 1 − h = e^−A, with the jth coefficients times e^(γj).
        tilts = [(root * j).exp() for j in range(self.reach + 1)]
        exponent = [-mass * tilt for mass, tilt in zip([arb(0), *masses.first], tilts, strict=True)]
        self.heights = [arb(0), *(-term for term in long_exponential(exponent, budget)[1:])]
        self.passed_at_once = []  # e^(γn)·P(n < H < ∞)
        higher = -(-masses.total).expm1()
        for height, tilt in zip(self.heights, tilts, strict=True):
            higher -= height / tilt
            self.passed_at_once.append(higher * tilt)
        self.renewals = [arb(1)]
        while len(self.renewals) <= self.reach:
            budget.check()
            self.renewals = doubled_renewals(self.renewals, self.heights)
        self._tabulate()

    def extend(self, farthest: int, bits: int) -> None:
        """Until the table holds that point, or has settled to 2^−bits."""
        while True:
            self.is_settled = self.hull.rad() < arb(2) ** -(bits + 1)
            if self.is_settled or len(self.table) > min(farthest, longest_table(ctx.prec) // 2):
                return
            self.budget.check()
            self.renewals = doubled_renewals(self.renewals, self.heights)
            self._tabulate()

    def at(self, x: Fraction) -> arb:
        n = int(x)
        tilted = self._with_long_heights(self.table[n], n) if n < len(self.table) else self._far(n)
        return tilted * (-self.root * n).exp()

    def _tabulate(self) -> None:
        """Past the table, t is within ε of the hull of the last J values."""
        self.table = convolve(self.renewals, self.passed_at_once, 0, len(self.renewals))
        last = functools.reduce(arb.union, self.table[-self.reach :])
        lands_past_the_hull = error_term(self.long_step)
        self.hull = self._with_long_heights(last, len(self.table)) + within(lands_past_the_hull)

    def _with_long_heights(self, without: arb, n: int) -> arb:
        """Each equation past the Jth has lost at most ε, and its renewal mass is at most 1."""
        long_heights = error_term(max(n - self.reach, 0) * self.long_step)
        return without + up_to(long_heights)

    def _far(self, n: int) -> arb:
        if self.is_settled:
            return self.hull
        try:
            masses = self._landing(n - (len(self.table) - 1))
        except OutOfTime:
            return self.hull
        pairs = zip(masses, reversed(self.table), strict=False)
        return self._with_long_heights(total(mass * value for mass, value in pairs), n)

    def _landing(self, distance: int) -> list[arb]:
        """The masses at distance + k, for k < J, of ladder heights that are summed that far.

        Two legs of the same length land less than 2J − 1 past their sum. A last leg narrows that.
        """
        last_legs = []
        while distance:
            leg = max((distance - self.reach + 1) // 2, 0)
            last_legs.append(distance - 2 * leg)
            distance = leg
        masses = [arb(1)]
        for last_leg in reversed(last_legs):
            self.budget.check()
            end = last_leg + self.reach
            after_two = convolve(masses, masses, 0, end)
            visits = convolve(after_two, self.renewals, 0, last_leg)
            arrivals = convolve(visits, self.heights, last_leg, end)
            masses = [old + new for old, new in zip(after_two[last_leg:], arrivals, strict=True)]
        return masses
