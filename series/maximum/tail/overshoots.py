"""P(M > n) on a lattice, from integers that are rounded down; see docs/methods/tail.md.

Every mass is tilted by e^(γj), so that the ladder heights have the total 1. No polynomial here has
a negative coefficient.
"""

import functools
import itertools
import operator
from fractions import Fraction
from typing import NamedTuple

from flint import arb, arb_poly, fmpz_poly

from keener.exact.numbers.balls import error_term, floor, up_to

from ...control.budget import Budget, OutOfTime
from ...numerics.fixed import coefficients, powers_rounded_down
from .problem import TailCurve, TailProblem

_KEPT_BLOCKS = 4
_BLOCK_FALL = 2  # the tail falls by about e^−2 at most along a block, whose error is absolute


def longest_block(root: arb, reach: int) -> int:
    return min(reach, floor(_BLOCK_FALL / root) + 1)


class LadderHeights(NamedTuple):
    masses: fmpz_poly  # lower bounds on the first J, in units of 2^−point
    point: int
    root: arb  # γ
    at_zero: arb  # P(M = 0)


class _Block(NamedTuple):
    """For the points d + k, times e^(γd): lower bounds on P(M > d + k), and what they may lack."""

    beyond: arb  # P(M ≥ the next d)
    later: list[int]  # the renewal masses from d + k on, untilted and summed
    lack: arb


class OvershootBlocks(TailCurve):
    """Blocks of up to J points, from the first J ladder heights. The budget holds for them all."""

    def __init__(self, problem: TailProblem, heights: LadderHeights, budget: Budget) -> None:
        self.heights, self.point, self.root, self.at_zero = heights
        self.budget = budget
        self.reach = max(self.heights.degree(), 1)
        self.first = int(problem.nearest)
        points = int(problem.farthest) - self.first + 1
        self.length = min(longest_block(self.root, self.reach), points)
        self.untilt = powers_rounded_down(-self.root, self.length + 1, self.point)
        self.start = fmpz_poly([1 << self.point])
        self.renewals = self.start
        known = 1
        while known < (needed := min(self.reach, int(problem.farthest) + 1)):
            more = min(known, needed - known)
            entries = self._times(self.renewals, self.heights, known, known + more)
            self.renewals += self._times(entries, self.renewals, 0, more).left_shift(known)
            known += more
        self.latest = 0, self.start  # a distance, and the overshoots of it
        self.block = functools.lru_cache(_KEPT_BLOCKS)(self._block)
        self.block(self.first)

    def at(self, x: Fraction) -> arb:
        place = (int(x) - self.first) % self.length
        distance = int(x) - place
        try:
            beyond, later, lack = self.block(distance)
        except OutOfTime:
            return up_to(arb(1))
        found = beyond + self.at_zero * later[place + 1] / arb(4) ** self.point + up_to(lack)
        return found * (-self.root * distance).exp()

    def _block(self, distance: int) -> _Block:
        """P(M ≥ d) is at most its lower bound plus the mass that the overshoots of d have lost."""
        overshoots = self.latest[1] if self.latest[0] == distance else self._overshoots(distance)
        visits, following = self._crossed(overshoots, self.length)
        self.latest = distance + self.length, following
        untilted = list(map(operator.mul, coefficients(visits, self.length + 1), self.untilt))
        later = list(itertools.accumulate(reversed(untilted)))[::-1]
        beyond = self._untilted(following) * (-self.root * self.length).exp()
        lost = error_term(1 - overshoots(1) / arb(2) ** self.point)
        within_block = self.at_zero * later[0] / arb(4) ** self.point
        lack = self._untilted(overshoots) + lost - beyond - within_block
        return _Block(beyond, later, error_term(lack))

    def _untilted(self, overshoots: fmpz_poly) -> arb:
        return arb_poly(overshoots)((-self.root).exp()) / arb(2) ** self.point

    def _overshoots(self, distance: int) -> fmpz_poly:
        """Two legs of the same length land less than 2J − 1 past their sum. A last leg follows."""
        last_legs = []
        while distance:
            leg = max((distance - self.reach + 1) // 2, 0)
            last_legs.append(distance - 2 * leg)
            distance = leg
        masses = self.start
        for last_leg in reversed(last_legs):
            _, masses = self._crossed(self._times(masses, masses, 0, 2 * self.reach), last_leg)
        return masses

    def _crossed(self, masses: fmpz_poly, distance: int) -> tuple[fmpz_poly, fmpz_poly]:
        """From these masses on: the visits to points below the distance, and its overshoots."""
        visits = self._times(masses, self.renewals, 0, distance)
        arrivals = self._times(visits, self.heights, distance, distance + self.reach)
        return visits, masses.right_shift(distance) + arrivals

    def _times(self, first: fmpz_poly, second: fmpz_poly, start: int, stop: int) -> fmpz_poly:
        self.budget.check()
        return first.mul_low(second, stop).right_shift(start) // (1 << self.point)
