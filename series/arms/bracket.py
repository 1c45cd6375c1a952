"""An arm with no closed transform lies between two finite arms; see docs/methods/pairs.md.

The outcomes are cut into cells. To merge a cell's outcomes loses information, and to split its
mass between its least and its greatest likelihood ratio gains some.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, NoReturn

from flint import acb, arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import ball, error_term, floor, magnitude, precision, within
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import End

from ..control.budget import Budget
from ..laws.outcomes import Density, OutcomeLaw, SmoothDensity
from .arm import NOT_MONOTONE, ArmLaw, Bracket
from .listed import FiniteArm

_BITS = 160  # of the balls
_GRAIN = 2**240  # the masses of the finite arms are multiples of its inverse
_RATIO_BITS = 64  # of their likelihood ratios, which lie between 2^±this
_LONGEST_STEP = 1000  # a cell with a longer one reveals the state, to the stronger arm
_MOST_CELLS_TO_DIFFER = 256
_NARROW = 2.0**-56  # a cell whose log-ratio varies less is kept whole


@dataclass(frozen=True)
class BracketedArm(ArmLaw):
    """Two laws that differ. Whatever needs more than Blackwell's order is refused."""

    first: OutcomeLaw
    second: OutcomeLaw
    is_bracketed = True

    def mirror(self) -> BracketedArm:
        return BracketedArm(self.second, self.first)

    def bracket(self, cells: int, budget: Budget) -> Bracket:
        with precision(_BITS):
            found = Partition(self.first, self.second).refined(cells, budget)
            return Bracket(FiniteArm(_merged(found)), FiniteArm(_split(found)))

    def is_informative(self) -> bool:
        """Whether a few cells prove that the two laws differ."""
        weaker = (self.bracket(n, Budget(math.inf)).weaker for n in (8, _MOST_CELLS_TO_DIFFER))
        return not all(arm.uninformative for arm in weaker)

    def transform(self, s: acb) -> NoReturn:
        raise InputError(NOT_MONOTONE)

    def information(self) -> NoReturn:
        raise InputError(NOT_MONOTONE)

    @property
    def rises(self) -> NoReturn:
        raise InputError(NOT_MONOTONE)

    @property
    def reveals(self) -> NoReturn:
        raise InputError(NOT_MONOTONE)


class Edge(NamedTuple):
    """A point, with the masses below it and its log-ratio, as seen from one side."""

    y: End
    p: arb
    q: arb
    step: arb


@dataclass(frozen=True, order=True)
class Cell:
    """Outcomes with the masses p and q, whose log-ratio lies between the two `steps`."""

    priority: float  # minus about the width that it causes
    p: arb = field(compare=False)
    q: arb = field(compare=False)
    steps: tuple[arb, arb] = field(compare=False)
    span: tuple[DensityPair, Edge, Edge] | None = field(default=None, compare=False)


class DensityPair(NamedTuple):
    """Two densities on an interval on which both are smooth."""

    first: SmoothDensity
    second: SmoothDensity

    def edge(self, y: End) -> Edge:
        step = arb("nan") if isinstance(y, float) else self.first.log(y) - self.second.log(y)
        return Edge(y, self.first.below(y), self.second.below(y), step)

    def cell(self, left: Edge, right: Edge) -> Cell:
        p, q = right.p - left.p, right.q - left.q
        steps = self._steps(left, right)
        spread = abs(steps[1] - steps[0])
        share = min(float(spread.upper()) ** 2 / 8, 1) if spread < 10 else 1
        loss = p.min(q).upper() * share
        return Cell(-float(loss) if loss.is_finite() else 0, p, q, steps, (self, left, right))

    def _steps(self, left: Edge, right: Edge) -> tuple[arb, arb]:
        """The log-ratio at the two ends if it is monotone, and otherwise its mean value form."""
        if isinstance(left.y, float) or isinstance(right.y, float):
            return arb("nan"), arb("nan")
        middle = (left.y + right.y) / 2
        offset = within(ball(right.y - middle))
        at_middle, on_cell = (
            [
                a - b
                for a, b in zip(self.first.scores(*ends), self.second.scores(*ends), strict=True)
            ]
            for ends in ((middle, middle), (left.y, right.y))
        )
        slope = at_middle[0] + error_term(on_cell[1] * offset)
        if slope > 0 or slope < 0:
            return left.step, right.step
        step = self.first.log(middle) - self.second.log(middle) + error_term(slope * offset)
        return step.lower(), step.upper()


class Partition:
    """The cells, of which the one that causes the most width is halved next."""

    def __init__(self, first: OutcomeLaw, second: OutcomeLaw) -> None:
        self._cells = [*_atoms(first, second)]
        parts = [part for part in first.parts + second.parts if isinstance(part.shape, Density)]
        landmarks = {y for part in parts for y in (*part.ends(), part.loc, part.loc + part.scale)}
        finite = [y for y in landmarks if isinstance(y, Fraction)]
        self._extent = min(finite, default=Fraction(0)), max(finite, default=Fraction(0))
        for low, high in itertools.pairwise(sorted(landmarks)):
            self._cells += _first_cell(
                first.density_on(low, high), second.density_on(low, high), low, high
            )
        heapq.heapify(self._cells)

    def refined(self, count: int, budget: Budget) -> list[Cell]:
        cells = self._cells
        while 0 < len(cells) < count and cells[0].priority < 0 and cells[0].span:
            budget.check()
            densities, left, right = cells[0].span
            middle = densities.edge(self._between(left.y, right.y))
            halves = densities.cell(left, middle), densities.cell(middle, right)
            heapq.heapreplace(cells, halves[0])
            heapq.heappush(cells, halves[1])
        return [cell for cell in cells if cell.p.is_finite() and cell.q.is_finite()]

    def _between(self, low: End, high: End) -> Fraction:
        """Far out, the distance from the other end of the landmarks doubles."""
        if isinstance(low, float):
            return 2 * Fraction(high) - self._extent[1]
        return 2 * low - self._extent[0] if isinstance(high, float) else (low + high) / 2


def _atoms(first: OutcomeLaw, second: OutcomeLaw) -> Iterator[Cell]:
    for y in sorted(first.heavy_atoms() | second.heavy_atoms()):
        p, q = (arb(0) if (mass := law.atom(y)) is None else mass for law in (first, second))
        step = (p / q).log()
        yield Cell(0, p, q, (step, step))


def _first_cell(
    first: SmoothDensity | None, second: SmoothDensity | None, low: End, high: End
) -> list[Cell]:
    if first and second:
        densities = DensityPair(first, second)
        return [densities.cell(densities.edge(low), densities.edge(high))]
    p, q = (law.below(high) - law.below(low) if law else arb(0) for law in (first, second))
    return [Cell(0, p, q, (arb("nan"), arb("nan")))] if first or second else []


# Both finite arms are counted in grains. A ratio and its inverse are rounded alike, so that steps
# which cancel exactly still do.


def _split(cells: list[Cell]) -> FiniteLaw:
    """A more informative arm. Whatever mass is left out reveals the state."""
    multiples: Counter[Fraction] = Counter()

    def keep(p: arb, q: arb, ratio: Fraction) -> None:
        """The part of these masses that is in this ratio."""
        multiples[ratio] += min(_grains(p) // ratio.numerator, _grains(q) // ratio.denominator)

    for cell in cells:
        if not all(abs(step) < _LONGEST_STEP for step in cell.steps):
            continue
        a, b = (step.exp() for step in cell.steps)
        if abs(cell.steps[1] - cell.steps[0]) < _NARROW:
            keep(cell.q * a.union(b), cell.q, _rounded(a))
            continue
        for ratio, other in ((a, b), (b, a)):
            q = (cell.p - other * cell.q) / (ratio - other)
            keep(q * ratio, q, _rounded(ratio))
    return _law((k * r.numerator, k * r.denominator) for r, k in multiples.items())


def _merged(cells: list[Cell]) -> FiniteLaw:
    """A less informative arm: its ROC curve is concave, and each corner is a weakened test.

    The tests take cells from either end. All that they leave makes one outcome in the middle.
    """
    high = _weakened((cell.p, cell.q) for cell in cells)
    low = [(p, q) for q, p in _weakened((cell.q, cell.p) for cell in cells)]
    p, q = (_GRAIN - sum(masses[state] for masses in high + low) for state in (0, 1))
    while True:
        if high and p * high[-1][1] > q * high[-1][0]:
            more = high.pop()
        elif low and p * low[-1][1] < q * low[-1][0]:
            more = low.pop()
        else:
            return _law([*low, (p, q), *high])
        p += more[0]
        q += more[1]


def _weakened(masses: Iterable[tuple[arb, arb]]) -> list[tuple[int, int]]:
    """The cells with p > q, with no more of p and no less of q, from the greatest ratio down."""
    multiples: Counter[Fraction] = Counter()
    for p, q in masses:
        most, least = _grains(p), _grains(q.upper()) + 1
        if most <= least:
            continue
        ratio = _rounded(arb(most) / least * (1 - arb(2) ** (3 - _RATIO_BITS)))
        k = most // ratio.numerator
        if ratio > 1 and k * ratio.denominator >= least:
            multiples[ratio] += k
    ratios = sorted(multiples, reverse=True)
    return [(multiples[r] * r.numerator, multiples[r] * r.denominator) for r in ratios]


def _grains(mass: arb) -> int:
    """At most the mass, and not negative."""
    return floor((mass.lower().min(arb(1)) * _GRAIN).lower()) if mass > 0 else 0


def _rounded(ratio: arb) -> Fraction:
    """A short fraction near it. Any would be valid."""
    if ratio.mid() < 1:
        return 1 / _rounded(1 / ratio.mid()) if ratio.mid() > 0 else Fraction(1, 2**_RATIO_BITS)
    shift = _RATIO_BITS - magnitude(ratio)
    if shift <= 0:
        return Fraction(2**_RATIO_BITS)
    return Fraction(floor(ratio * 2**shift + 0.5), 2**shift)


def _law(masses: Iterable[tuple[int, int]]) -> FiniteLaw:
    atoms = [(Fraction(p, _GRAIN), Fraction(q, _GRAIN)) for p, q in masses]
    return FiniteLaw.of((p for p, _ in atoms), (q for _, q in atoms))
