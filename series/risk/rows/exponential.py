"""A listed arm beside an exponential one, whose maximum M has an atom at 0 and a known density.

Each listed atom adds its masses times Pr(M > t) and E[e^M; 0 < M ≤ t], at t = its height ∓ u.
"""

import itertools
import math
import operator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb

from keener.exact.numbers.balls import ball, error_term, log, precision, total, up_to, within
from keener.exact.numbers.interval import NONNEGATIVE

from ...control.budget import Budget, OutOfTime, checked
from ...index.value import epochs
from ...numerics.doubles import UNIT, Floats
from ..pair import ScaledPulls, Totals
from .listing import parts, summed
from .sources import DelayedMaximum
from .sums import Pairs

_SPARE_REACH = 50  # in |u|, past the queries that were foreseen


class Delay(NamedTuple):
    """F′(s) = a·F(s) + b·F(s − 1) + c for s > 0, where F is monotone, and 0 for s < 0."""

    a: arb
    b: arb
    c: arb

    def knots(self, start: arb, count: int, budget: Budget) -> list[arb]:
        """F(0), …, F(count): F(k + 1) = Σ bʲ/j!·(eᵃ·F(k − j) + c·∫₀¹ sʲe^(as) ds), over j ≤ k."""
        powers = [self.b**j / arb.fac_ui(j) for j in range(1 if self.b.is_zero() else count)]
        growth, forced, found = self.a.exp(), arb(0), [start]
        for k in checked(range(count), budget):
            if k < len(powers):
                forced += self.c * powers[k] * self.a.hypgeom_1f1(k + 1, k + 2) / (k + 1)
            found.append(growth * total(map(operator.mul, powers, reversed(found))) + forced)
        return found

    def taylor(self, values: list[arb], degree: int, budget: Budget) -> list[list[arb]]:
        """The coefficients of each order at s, s + 1, …, from the values there, for 0 ≤ s < 1."""
        orders = [values]
        for j in checked(range(1, degree + 1), budget):
            a, b, c = self.a / j, self.b / j, self.c * (j == 1)
            pairs = itertools.pairwise([arb(0), *orders[-1]])
            orders.append([a * here + b * before + c for before, here in pairs])
        return orders


class Cells:
    """F − `level` as a polynomial on each cell [k, k + 1], for points known to `margin`.

    The last cell is constant, and serves all points beyond, where F is at most `ceiling`.
    """

    def __init__(
        self,
        delay: Delay,
        knots: list[arb],
        level: arb,
        ceiling: arb,
        degree: int,
        margin: float,
        budget: Budget,
    ) -> None:
        orders = delay.taylor(knots[:-1], degree - 1, budget)
        for order in orders:
            order.append(arb(0))
        beyond = up_to(error_term(ceiling - knots[-1]))
        orders[0] = [value - level for value in (*knots[:-1], knots[-1] + beyond)]
        self.coefficients = np.array([list(map(float, order)) for order in orders])
        hulls = list(itertools.starmap(arb.union, itertools.pairwise([*knots, ceiling])))
        ranges = delay.taylor(hulls, degree, budget)
        slopes = [0.0, *(float(slope.abs_upper()) for slope in ranges[1])]
        remainders = [*ranges[-1][:-1], arb(0)]  # Lagrange's
        errors = []
        for k, cell in enumerate(checked(zip(*orders, strict=True), budget)):
            remainder = error_term(float(remainders[k].abs_upper()))
            moved = error_term(margin * max(slopes[k : k + 3]))
            errors.append(remainder + moved + sum(float(entry.rad()) for entry in cell))
        rounding = error_term((2 * degree + 2) * UNIT * abs(self.coefficients).sum(axis=0))
        self.errors = 1.01 * (np.array(errors) + rounding)

    def sum(self, masses: Floats, points: Floats, roundings: float) -> arb:
        """Σ mass·|F(point) − level|, for points ≥ 0."""
        points = np.minimum(points, len(self.errors) - 1)
        cells = points.astype(np.int64)
        inside = points - cells
        values = np.zeros_like(points)
        for order in self.coefficients[::-1]:
            values *= inside
            values += order.take(cells)
        error = summed(masses * self.errors.take(cells), roundings + 1)
        return summed(masses * abs(values), roundings + 1) + within(error)


class BesideExponential:
    """`pairs` has the atom of M at 0, as if it were all of M."""

    def __init__(self, smooth: DelayedMaximum, pairs: Pairs, bits: int, budget: Budget) -> None:
        self.pairs, self.side = pairs, smooth.side
        self.listing = pairs.depths if smooth.side else pairs.heights
        self.reach = self.listing.heights[-1] + smooth.farthest + _SPARE_REACH
        end, cells = smooth.extent(bits)
        cancelled = math.ceil(3 * end + 2 * cells * (smooth.ratio > 1))
        working = 2 * pairs.bits + cancelled
        found, _ = epochs(smooth.arm, smooth.discount, working, budget, "epochs")
        with precision(working):
            self.at_zero = 1 / found.down_weak.ball()
            length, law, tilted = _equations(smooth, self.at_zero)
            self.length = float(length)
            self.margin = (2 * self.listing.margin + 8 * UNIT * self.reach) / self.length
            if not (self.at_zero.rel_accuracy_bits() > cancelled + 64 and self.margin < 1):
                raise OutOfTime  # the epochs were cut short
            most_gain = 2 + arb(self.reach)  # E[e^M; M ≤ t] ≤ 1 + t
            if smooth.discount < 1:  # and E e^M = Pr(M = 0)/((1 − β)·T+s)
                stops = ball(1 - smooth.discount) * found.up_strict.ball()
                most_gain = most_gain.min(self.at_zero / stops)

            def tabulated(delay: Delay, level: arb, ceiling: arb) -> Cells:
                knots = delay.knots(self.at_zero, math.ceil(end / self.length), budget)
                return Cells(delay, knots, level, ceiling, smooth.degree, self.margin, budget)

            self.tail = tabulated(law, arb(1), arb(1))
            self.gain = tabulated(tilted, self.at_zero, most_gain)

    def __call__(self, y: Fraction) -> ScaledPulls:
        listing = self.listing
        with precision(self.pairs.bits):
            shift = float(-log(y) if self.side else log(y))
            if not listing.heights[-1] + abs(shift) < self.reach:
                return ScaledPulls(NONNEGATIVE, NONNEGATIVE, NONNEGATIVE)
            tail = gain = arb(0)
            for part in parts(len(listing.heights)):
                points = (listing.heights[part] + shift) / self.length
                reached = listing.falling[part] * (points >= -self.margin)
                points = np.maximum(points, 0)
                tail += self.tail.sum(listing.rising[part], points, listing.roundings)
                gain += self.gain.sum(reached, points, listing.roundings)
            above, below = (gain, tail) if self.side else (tail, gain)
            sums = self.pairs.sums(y)
            sums = sums._replace(
                above=sums.above + above / self.at_zero, below=sums.below + below / self.at_zero
            )
            # U is the law of M over its atom, and E e^(M/2) ≤ 2 as Pr(M ≥ x) ≤ e^−x.
            totals = [self.pairs.depths.totals, self.pairs.heights.totals]
            totals[self.side] = Totals(2 / self.at_zero, 1 / self.at_zero, arb(0))
            return sums.shares(y, *totals)


def _equations(smooth: DelayedMaximum, at_zero: arb) -> tuple[arb, Delay, Delay]:
    """A cell's length, and in that unit the equations of Pr(M ≤ t) and of E[e^M; M ≤ t]."""
    rate, beta, zero = 1 / ball(abs(1 - smooth.ratio)), ball(smooth.discount), arb(0)
    if smooth.ratio < 1:  # Pr(M > t) = Pr(M > 0)·e^(−γt)
        length = 1 / (rate * at_zero)
        return length, Delay(arb(-1), zero, arb(1)), Delay(length - 1, zero, 1 - length * at_zero)
    length = log(smooth.ratio)
    own, other = rate * length, (rate + 1) * length
    stopped = own * (beta - 1)
    law = Delay(own, -beta * own, stopped)
    return length, law, Delay(other, -beta * other, stopped - length * at_zero)
