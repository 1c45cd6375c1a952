"""Lattice and finite arms, from lists of the heavy atoms of their two renewal measures."""

import bisect
import itertools
import math
import operator
from fractions import Fraction
from functools import partial

from flint import arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, error_term, precision, total, within
from keener.exact.numbers.rationals import height
from keener.exact.numbers.ratios import extent_of_products

from ..arms.arm import ArmLaw
from ..arms.listed import FiniteArm
from ..control.budget import Budget, batches
from ..control.method import Inapplicable
from ..control.prices import Price, length, size
from ..index.roots import roots_cost
from ..index.spitzer import Series
from .keys import Scale
from .pair import Curve, Pair, PairSums, RiskMethod, ScaledPulls, Totals
from .renewal import QUICK_SPAN, Renewal, lattice_atoms, most_atoms

_MOST_OUTCOMES = 60  # a key is as long as their coprime base
_MOST_KEYED_BITS = 2**20  # of a y whose exponents surely fit in a key


class AtomLists(RiskMethod):
    name = "atoms"

    def __init__(self, pair: Pair) -> None:
        super().__init__(pair)
        self.laws = [_listable(*side) for side in pair.sides]
        self.guard = max(Series(*side).guard for side in pair.sides)
        spans = [law.span for law in self.laws if isinstance(law, LatticeLaw)]
        self.interruptible = max(spans, default=0) <= QUICK_SPAN

    def cost(self, bits: int) -> float:
        seconds = 0.0
        for law, discount in zip(self.laws, self.pair.discounts, strict=True):
            with precision(self.guard + 53):
                atoms, _ = extent(law, bits)
            if atoms > most_atoms(bits):
                return math.inf
            steps = law.span if isinstance(law, LatticeLaw) else 4 * len(law.atoms)
            per_atom = Price.renewal_atom + bits * Price.renewal_atom_bit
            per_atom += steps * Price.renewal_atom_step
            seconds += atoms * per_atom * length(bits)
            if isinstance(law, LatticeLaw):
                seconds += roots_cost(law, discount, bits + self.guard)
        return seconds + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        with precision(self.guard + 53):
            atoms = sum(extent(law, bits)[0] for law in self.laws)
        return self.pair.queries.number * atoms * Price.renewal_atom_query * length(bits)

    def curve(self, bits: int, budget: Budget) -> Curve:
        working = bits + self.guard + 32
        with precision(working + 96):
            scale = self._scale(working)
            depths, heights = (self._renewal(side, scale, bits, budget) for side in (0, 1))
        with precision(working):
            measure = Difference(depths, heights, scale, budget)

        def shares(y: Fraction) -> ScaledPulls:
            with precision(working + 96):
                estimate = scale.estimate(y)
            with precision(working):
                return measure.shares(y, estimate)

        return shares

    def _scale(self, bits: int) -> Scale:
        """Keys for the steps of both arms."""
        finite = [a.ratio for law in self.laws if isinstance(law, FiniteLaw) for a in law.atoms]
        ratios = [law.ratio for law in self.laws if isinstance(law, LatticeLaw)]
        rational = [ratio.rational for ratio in ratios if ratio.rational]
        irrational = [ratio for ratio in ratios if not ratio.rational]
        return Scale(finite + rational, irrational, bits)

    def _renewal(self, side: int, scale: Scale, bits: int, budget: Budget) -> Renewal:
        law = self.laws[side]
        _, depth = extent(law, bits)
        if isinstance(law, LatticeLaw):
            return Renewal.of_lattice(law, self.pair.discounts[side], scale, depth, budget)
        return Renewal.of_walk(law, scale, depth, budget)


class Difference:
    """ν, the image of U_A × U_B under (x, z) ↦ x − z, ready for sums over either side of a cut."""

    def __init__(self, depths: Renewal, heights: Renewal, scale: Scale, budget: Budget) -> None:
        self.scale = scale
        self.depth_keys = depths.keys
        self.height_keys = heights.keys
        self.depth_q, self.depth_p = _untilted(depths, scale, budget)
        self.height_p, height_q = _untilted(heights, scale, budget)
        self.p_before = list(itertools.accumulate(self.height_p, initial=arb(0)))
        self.q_from = list(itertools.accumulate(reversed(height_q), initial=arb(0)))[::-1]
        budget.check()
        self.totals = (
            Totals(total(depths.masses), total(self.depth_p), depths.omitted),
            Totals(total(heights.masses), self.q_from[0], heights.omitted),
        )

    def shares(self, y: Fraction, estimate: int) -> ScaledPulls:
        """`estimate` is within a margin of u = log y, and each pair's key of its own value v."""
        reach = error_term(2 * self.scale.margin)
        wide = self._partners(estimate - reach)  # all pairs with v ≥ u, and some close ones
        narrow = self._partners(estimate + reach)  # only pairs with v ≥ u
        below = self._sum(self.depth_q, self.q_from, wide)  # ∫ eᵛ dν over the pairs not in `wide`
        maybe = self._sum(self.depth_p, self.p_before, wide)
        surely, tied, undecided = maybe, arb(0), arb(0)
        if narrow != wide:
            surely = self._sum(self.depth_p, self.p_before, narrow)
            tied = self._tied(y, narrow, wide)
            undecided = maybe - surely - tied
        # Unobservable: it is of the size of one rounding at this precision, and a sum has many.
        distance = error_term(arb(2 * reach) / 2**self.scale.shift)  # ≥ |v − u| for a close pair
        near_odds = ball(y) * within(distance).exp()
        return PairSums(surely, tied, undecided, below, near_odds).shares(y, *self.totals)

    def _partners(self, cut: int) -> list[int]:
        """For each depth x, how many heights z have key(x) − key(z) ≥ cut."""
        limits = map(operator.sub, self.depth_keys, itertools.repeat(cut))
        return list(map(partial(bisect.bisect_right, self.height_keys), limits))

    def _tied(self, y: Fraction, narrow: list[int], wide: list[int]) -> arb:
        """The mass of the pairs with v = u exactly."""
        target = self.scale.key(y) if height(y) < _MOST_KEYED_BITS else None
        return total(
            self.depth_p[i] * self.height_p[j]
            for i, (start, stop) in enumerate(zip(narrow, wide, strict=True))
            for j in range(start, stop)
            if self.depth_keys[i] - self.height_keys[j] == target
        )

    @staticmethod
    def _sum(masses: list[arb], running: list[arb], partners: list[int]) -> arb:
        return total(map(operator.mul, masses, map(running.__getitem__, partners)))


def _untilted(renewal: Renewal, scale: Scale, budget: Budget) -> tuple[list[arb], list[arb]]:
    """The masses under the state that the walk rises in, and under the other."""
    roots = [root for keys in batches(renewal.keys, budget) for root in scale.roots(keys)]
    rising = list(map(operator.mul, renewal.masses, roots))
    falling = list(map(operator.truediv, renewal.masses, roots))
    budget.check()
    return rising, falling


def _listable(arm: ArmLaw, discount: Fraction) -> LatticeLaw | FiniteLaw:
    if arm.lattice and not arm.lattice.is_wide:
        return arm.lattice
    if arm.finite and len(arm.finite.atoms) <= _MOST_OUTCOMES:
        return arm.finite.moving(discount)[0]
    raise Inapplicable


def extent(law: LatticeLaw | FiniteLaw, bits: int) -> tuple[float, float]:
    """About how many atoms are listed, and minus the logarithm of the lightest one's mass."""
    depth = bits * math.log(2) + 3
    if isinstance(law, LatticeLaw):
        return size(lattice_atoms(law, depth)), depth
    if not law.atoms:
        return 1, depth
    weights = [step.weight for step in FiniteArm(law).steps()]
    decay = max(float(-total(weights).log()), 1e-30)
    shares = sorted((float(weight / total(weights)) for weight in weights), reverse=True)
    dimension, _ = extent_of_products([atom.ratio for atom in law.atoms])
    variances = shares[1:] if dimension == len(shares) - 1 else [len(shares) / 4] * dimension
    atoms = 1.0
    for _ in range(2):  # the lightest mass depends on how many atoms are dropped
        deeper = depth - 3 + math.log(atoms) * 0.85 - min(0, math.log(decay)) / 2
        steps = deeper / decay + 1
        sides = (1 + 1.4 * math.sqrt(steps * deeper * v / (dimension + 1)) for v in variances)
        atoms = min(1e30, steps * math.prod(sides) / (dimension + 1) + 1)
    return atoms, deeper
