"""What each arm gives to `rows`, and about how much work that is."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, log, precision
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import rough_log

from ...arms.arm import ArmLaw
from ...arms.listed import OneStepArm, tilted_mass
from ...control.budget import MAX_BYTES
from ...control.method import Inapplicable
from ...control.prices import Price, length, size
from ...index.roots import roots_cost
from ...index.spitzer import Series
from ...laws.slope import Slope
from ..generators import evidence_of_count
from ..pair import Pair
from ..renewal import QUICK_SPAN, lattice_atoms

MOST_ATOMS = MAX_BYTES // 50  # of both arms
MOST_BITS = 600  # the lightest atoms must stay within the range of doubles
_MOST_WEIGHTS = 10**6
_MOST_RATIO = 10**6  # of two rates: E[e^M; M ≤ t] grows by as much within one cell


class Size(NamedTuple):
    atoms: float
    seconds: float
    roundings: float = 0


class Line:
    """The step log(offset·unit^J) = log(unit)·(J − slope), where J is whole and unit > 1.

    `weight(j)` is the tilted mass β√(pq) of J = j, and `rho` their sum. They peak near `centre`,
    with about this `spread`, and far out they fall by e in about `decay` counts.
    """

    interruptible = True

    def __init__(self, arm: ArmLaw, discount: Fraction) -> None:
        self.series = Series(arm, discount)
        self.guard = self.series.guard
        self.centre, self.spread, self.decay, self.span = 0, 0.0, 0.0, 1.0
        self._mass: Callable[[int], arb]
        if arm.counts:
            self.offset, self.unit = evidence_of_count(*arm.counts)
            self._of_count(arm)
        elif isinstance(arm, OneStepArm):
            self.offset = self.unit = arm.ratio
            self._mass = lambda k: ball(discount) * arm.steps()[0].weight * (k == 0)
        elif arm.finite and len((law := arm.finite.moving(discount)[0]).atoms) == 2:
            self.series = self.series.reduced()
            low, high = law.atoms
            self.offset, self.unit = Odds.of(*low), Odds.of(high.ratio, low.ratio)
            self._mass = lambda k: tilted_mass(law.atoms[k]) if k in (0, 1) else arb(0)
            with precision(53):
                self.spread = float(
                    (self._mass(0) * self._mass(1)).sqrt() / (self._mass(0) + self._mass(1))
                )
        else:
            raise Inapplicable
        self.sign = self.unit.sign()
        self.unit **= self.sign
        self.centre *= self.sign
        self.slope = Slope.of(self.offset**-1, self.unit)
        with precision(self.guard + 53):
            self.gap = max(float(self.series.gap()), 1e-30)
            self.rate = max(-float(self.series.transform(0.5).log()), 1e-30)

    def _of_count(self, arm: ArmLaw) -> None:
        """The tilted count is of the same family, with the geometric mean of the two odds."""
        assert arm.counts
        first, second = arm.counts
        discount = self.series.discount
        self._mass = lambda k: ball(discount) * (first.mass(1, k) * second.mass(1, k)).sqrt()
        self.guard += math.ceil(first.mean + second.mean).bit_length() + first.cancelled_bits
        with precision(self.guard + 128):
            odds = ball(first.mean / (1 - first.chance) * second.mean / (1 - second.chance)).sqrt()
            excess = 1 / (1 + odds / ball(first.trials)) if first.trials else arb(1)
            if not odds * excess < 2**40 or not excess < 2**40:
                raise Inapplicable
            self.centre = round(float(odds * excess))
            self.spread = float(odds.sqrt() * excess)
            self.decay = max(float(excess) - 1, 0.0)
        self.span = size(first.most or _MOST_WEIGHTS)

    def weight(self, j: int) -> arb:
        """Zero where J cannot be j."""
        return self._mass(self.sign * j).nonnegative_part()

    def lightest(self, bits: int) -> float:
        """About 1/gap layers each drop a kernel's length of states, with 1/gap descendants each."""
        return math.ldexp(math.pow(self.gap, 1.5) / (24 * self._width(bits * 0.7 + 8)), -bits)

    def _width(self, depth: float) -> float:
        return 1 + min(self.span, 2.8 * self.spread * math.sqrt(depth) + depth * (self.decay + 0.2))

    def size(self, bits: int) -> Size:
        """A state of layer n weighs about e^(−n·rate)/n^1.5, times a bell of variance n·spread²."""
        depth = -math.log(self.lightest(min(bits, MOST_BITS)))
        width = self._width(depth)
        kept = max(depth - math.log(1 + self.spread) - 1.1 * math.log1p(depth / self.rate), 1)
        layers = kept / self.rate + 1
        atoms = layers * (
            1 + 0.58 * self.spread * math.sqrt(layers * kept) + 0.5 * kept * self.decay
        )
        products = (atoms + layers * width) * width
        seconds = layers * Price.row + products * Price.row_product + width * Price.row_weight
        return Size(atoms, seconds if width < _MOST_WEIGHTS else math.inf, layers * (width + 3))


class OnLattice(NamedTuple):
    """An arm whose atoms come from the renewal equation, however weak it is."""

    law: LatticeLaw
    discount: Fraction
    guard: int

    @property
    def interruptible(self) -> bool:
        return self.law.span <= QUICK_SPAN

    def atoms(self, bits: int) -> int:
        with precision(self.guard + 53):
            return lattice_atoms(self.law, bits * math.log(2) + 3)

    def size(self, bits: int) -> Size:
        atoms = size(self.atoms(bits))
        seconds = atoms * (3 * Price.renewal_atom + self.law.span * Price.renewal_atom_step)
        seconds += roots_cost(self.law, self.discount, bits + self.guard)
        return Size(atoms, seconds if atoms < MOST_ATOMS / 8 else math.inf)  # balls take more room


def source_of(arm: ArmLaw, discount: Fraction) -> Line | OnLattice:
    law = arm.lattice
    if law and not law.is_wide and not (arm.counts and law.span > QUICK_SPAN):
        return OnLattice(law, discount, Series(arm, discount).guard + 2 * law.span)
    return Line(arm, discount)


class DelayedMaximum(NamedTuple):
    """The maximum of an exponential arm, whose step is log R + (1 − R)·(a standard exponential).

    Its law solves a linear equation, which has the delay log R if R > 1.
    """

    side: int
    arm: ArmLaw
    discount: Fraction
    ratio: Fraction
    farthest: float

    @classmethod
    def of(cls, pair: Pair) -> DelayedMaximum | None:
        for side, (arm, discount) in enumerate(pair.sides):
            if (ratio := arm.exponential_ratio) and ratio < _MOST_RATIO and abs(ratio - 1) > 1e-100:
                return cls(side, arm, discount, ratio, pair.queries.farthest)
        return None

    @property
    def degree(self) -> int:
        """Of the polynomial on each cell."""
        return 22 + math.ceil(8 * rough_log(self.ratio / self.discount) if self.ratio > 1 else 0)

    def extent(self, bits: int) -> tuple[float, float]:
        """The t past which the law hardly matters, and about how many cells lead up to it."""
        with precision(64):
            length = float(abs(log(self.ratio)))
        decay = max(1, 0.8 * math.sqrt(1 - self.discount) / length)  # about γ − 1, or else 1
        end = (0.7 * bits + 8 + self.farthest) / decay
        return end, end * (1 / length if self.ratio > 1 else 2 * decay) + 2

    def cost(self, bits: int) -> float:
        _, cells = self.extent(bits)
        if cells * self.degree > MOST_ATOMS / 64:
            return math.inf
        delays = cells if self.ratio > 1 else 0
        products = cells * (24 * self.degree + delays)
        return products * Price.delay_product * length(2 * bits + 400 + int(2 * delays))
