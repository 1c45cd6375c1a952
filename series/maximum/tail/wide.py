"""P(M > n) on a wide lattice, from integers that are rounded down; see docs/methods/tail.md.

Every mass is tilted by e^(γj), so that the ladder heights have the total 1. No polynomial here has
a negative coefficient.
"""

import functools
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb, arb_poly, fmpz_poly

from keener.exact.numbers.balls import error_term, floor, up_to

from ...control.budget import Budget, OutOfTime
from ...factor.guess import Factors
from ...numerics.fixed import Wholes, coefficients, powers_rounded_down
from .problem import TailCurve, TailProblem

_KEPT_BLOCKS = 4


class _Block(NamedTuple):
    """For the points d + k, times e^(γd): lower bounds on P(M > d + k), and what they may lack."""

    beyond: arb  # P(M ≥ the next d)
    later: Wholes  # the renewal masses from d + k on, untilted and summed
    lack: arb


class OvershootBlocks(TailCurve):
    """Blocks of up to J points, from the first J ladder heights. The budget holds for them all."""

    def __init__(
        self,
        problem: TailProblem,
        factors: Factors,
        root: arb,
        reach: int,
        point: int,
        budget: Budget,
    ) -> None:
        self.root = root
        self.point = point
        self.budget = budget
        self.at_zero = (-factors.upper(0)[0]).exp()  # P(M = 0)
        self.reach = min(reach, len(factors.heights) - 1)
        self.heights = _heights(factors, root, self.reach, point)
        self.first = int(problem.nearest)
        self.length = min(self.reach, int(problem.farthest) - self.first + 1)
        self.untilt = powers_rounded_down(-root, self.reach + 1, point)
        self.start = fmpz_poly([1 << point])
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
        found = beyond + self.at_zero * int(later[place + 1]) / arb(4) ** self.point + up_to(lack)
        return found * (-self.root * distance).exp()

    def _block(self, distance: int) -> _Block:
        """P(M ≥ d) is at most its lower bound plus the mass that the overshoots of d have lost."""
        overshoots = self.latest[1] if self.latest[0] == distance else self._overshoots(distance)
        visits, following = self._crossed(overshoots, self.length)
        self.latest = distance + self.length, following
        untilted = coefficients(visits, self.length + 1) * self.untilt[: self.length + 1]
        later = np.cumsum(untilted[::-1])[::-1]
        beyond = self._untilted(following) * (-self.root * self.length).exp()
        lost = error_term(1 - overshoots(1) / arb(2) ** self.point)
        within_block = self.at_zero * later[0] / arb(4) ** self.point
        lack = self._untilted(overshoots) + lost - beyond - within_block
        return _Block(beyond, later, error_term(lack))

    def _untilted(self, overshoots: fmpz_poly) -> arb:
        return arb_poly(overshoots)((-self.root).exp()) / arb(2) ** self.point

    def _overshoots(self, distance: int) -> fmpz_poly:
        """Two legs of the same length land less than 2J − 1 past their sum. A last leg follows."""
        leg = max((distance - self.reach + 1) // 2, 0)
        half = self._overshoots(leg) if leg else self.start
        return self._crossed(self._times(half, half, 0, 2 * self.reach), distance - 2 * leg)[1]

    def _crossed(self, masses: fmpz_poly, distance: int) -> tuple[fmpz_poly, fmpz_poly]:
        """From these masses on: the visits to points below the distance, and its overshoots."""
        visits = self._times(masses, self.renewals, 0, distance)
        arrivals = self._times(visits, self.heights, distance, distance + self.reach)
        return visits, masses.right_shift(distance) + arrivals

    def _times(self, first: fmpz_poly, second: fmpz_poly, start: int, stop: int) -> fmpz_poly:
        self.budget.check()
        return first.mul_low(second, stop).right_shift(start) // (1 << self.point)


def _heights(factors: Factors, root: arb, reach: int, point: int) -> fmpz_poly:
    """Tilted by c, each guess is within ‖up‖·(e^ε − 1) ≤ 2(e^ε − 1) of the true mass.

    Past ε = 1 that leaves nothing, or ε is infinite and P(M = 0) is unknown.
    """
    doubt = error_term(2 * factors.error.min(arb(1)).expm1() * arb(2) ** factors.point)
    heights = np.maximum(factors.heights[: reach + 1] - floor(doubt.upper()) - 1, 0)
    tilts = powers_rounded_down(root - factors.tilt, reach + 1, point)
    return fmpz_poly((heights * tilts >> factors.point).tolist())
