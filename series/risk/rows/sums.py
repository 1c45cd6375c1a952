"""Sums over the pairs of two listings, on either side of a cut. Close pairs are decided exactly."""

import math
from fractions import Fraction

import numpy as np
from flint import arb, ctx

from keener.exact.numbers.balls import error_term, log, precision, within
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import height

from ...numerics.doubles import UNIT, Floats, Integers
from ..generators import equations
from ..pair import PairSums, ScaledPulls
from .listing import PART, Listing, parts, summed

_MOST_CLOSE = 4 * PART  # pairs that are listed for one part of the depths
_MOST_BITS = 20_000  # at which the heaviest of them is compared with u


class Pairs:
    """ν, the image of U_A × U_B under (x, z) ↦ v = x − z."""

    def __init__(self, depths: Listing, heights: Listing) -> None:
        self.depths, self.heights = depths, heights
        self.bits = ctx.prec
        self.p_before = _running(heights.rising)
        self.q_from = _running(heights.falling[::-1])[::-1]
        running = 2 * math.isqrt(len(heights.heights)) + 4
        self.roundings = depths.roundings + heights.roundings + running
        self.factors = depths.factors + [factor**-1 for factor in heights.factors]
        self.equations = equations(self.factors)

    def __call__(self, y: Fraction) -> ScaledPulls:
        with precision(self.bits):
            return self.sums(y).shares(y, self.depths.totals, self.heights.totals)

    def sums(self, y: Fraction) -> PairSums:
        depths, heights = self.depths, self.heights
        u = float(log(y))
        rounding = 8 * UNIT * (abs(u) + depths.heights[-1] + heights.heights[-1])
        reach = error_term(2 * (depths.margin + heights.margin) + rounding + 2.0**-1000)
        above = below = arb(0)
        close = dict.fromkeys((1, 0, -1, None), arb(0))  # by the sign of v − u
        for part in parts(len(depths.heights)):
            limits, masses = depths.heights[part] - u, depths.falling[part]
            narrow = np.searchsorted(heights.heights, limits - reach)  # only pairs with v > u
            wide = np.searchsorted(heights.heights, limits + reach)  # all pairs with v ≥ u
            surely = summed(masses * self.p_before[narrow], self.roundings)
            above += surely
            below += summed(depths.rising[part] * self.q_from[wide], self.roundings)
            partners = wide - narrow
            if (count := partners.sum()) > _MOST_CLOSE:
                close[None] += summed(masses * self.p_before[wide], self.roundings) - surely
            elif count:
                i = np.repeat(np.arange(len(masses)) + part.start, partners)
                j = np.arange(count) + np.repeat(wide - np.cumsum(partners), partners)
                ratio, mass, rest = self._heaviest_value(i, j)
                close[_compared(ratio, y)] += mass
                close[None] += rest
        # A close pair adds eᵛ times its mass to the integral below the cut.
        # Unobservable: the bound on the rounding of that mass is larger.
        near_odds = (log(y) + within(arb(error_term(2 * reach)))).exp()
        above, below = above + close[1], below + near_odds * close[-1]
        return PairSums(above, close[0], close[None], below, near_odds)

    def _heaviest_value(self, i: Integers, j: Integers) -> tuple[Odds, arb, arb]:
        """eᵛ of the heaviest of these pairs, the mass of those that share it, and of the rest."""
        masses = self.depths.falling[i] * self.heights.rising[j]
        powers = np.array(self.depths.powers(i) + self.heights.powers(j))
        largest = max(sum(map(abs, row)) for row in self.equations) * (int(abs(powers).max()) + 1)
        values = np.array(self.equations, dtype=np.int64 if largest < 2**63 else object) @ powers
        heaviest = masses.argmax()
        same = (values == values[:, [heaviest]]).all(axis=0)
        ratio = Odds.product(map(pow, self.factors, powers[:, heaviest].tolist()))
        return ratio, summed(masses[same], self.roundings), summed(masses[~same], self.roundings)


def _compared(ratio: Odds, y: Fraction) -> int | None:
    with precision(min(256 + 2 * height(y), _MOST_BITS)):
        difference = ratio.log() - log(y)
    if not difference.contains(0):
        return 1 if difference > 0 else -1
    return 0 if ratio.rational() == y else None


def _running(terms: Floats) -> Floats:
    """The sums of the first 0, 1, … terms, each after at most 2√count + 2 roundings."""
    side = math.isqrt(len(terms)) + 1
    square = np.zeros((side, side))
    square.ravel()[1 : len(terms) + 1] = terms
    np.cumsum(square, axis=1, out=square)
    square[1:] += np.cumsum(square[:-1, -1])[:, None]
    return square.ravel()[: len(terms) + 1]
