"""The boundary Kₙ = nκ on which Sₙ changes sign, and the frame of a method that follows it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import error_term
from keener.exact.numbers.odds import Odds

from ...control.budget import Budget
from ...control.method import Inapplicable
from ...laws.count import Count
from ...laws.slope import Slope
from ..spitzer import Halves, Series, SumMethod, Sums


class Side(NamedTuple):
    """The sum Σ βⁿ·Xₙ/n under one state, where Xₙ = Pr(Kₙ ≤ nκ) − 1 + `start`."""

    law: Count
    discount: Fraction
    start: int


class Crossing(NamedTuple):
    """Sₙ is a positive multiple of Kₙ − n·slope, or a negative one if the states are `mirrored`."""

    sides: tuple[Side, Side]
    slope: Slope
    mirrored: bool

    @classmethod
    def of_two_steps(cls, law: FiniteLaw) -> Crossing:
        """We count the longer step, so κ ≤ 1/2."""
        down, up = law.atoms
        if not down.ratio < 1 < up.ratio:
            raise Inapplicable
        mirrored = down.ratio * up.ratio < 1
        if mirrored:
            law = law.mirror()
            down, up = law.atoms

        def side(success: Fraction, mass: Fraction, start: int) -> Side:
            """Mass that a state lacks acts as a discount."""
            return Side(Count(success / mass, Fraction(1)), mass, start)

        sides = side(up.p, law.mass.p, start=1), side(up.q, law.mass.q, start=0)
        slope = Slope.of(Odds.of(down.q, down.p), Odds.of(up.ratio, down.ratio))
        return cls(sides, slope, mirrored)

    @classmethod
    def of_counts(cls, first: Count, second: Count, slope: Slope, discount: Fraction) -> Crossing:
        """From the count under each state. The greater mean lies above the slope."""
        low, high = sorted((first, second), key=lambda count: count.mean)
        sides = Side(high, discount, start=1), Side(low, discount, start=0)
        return cls(sides, slope, mirrored=first is low)

    def boundary(self, terms: int) -> Fraction:
        """A fraction that gives the same ⌊nκ⌋ as κ for every n ≤ terms."""
        return self.slope.rational or self.slope.separating_fraction(terms, with_ties=True)


class CountMethod(SumMethod):
    """Sums the two sides, and the first once more without its ties if they are wanted apart."""

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.original = series
        arm = series.arm
        if series.reduction and len(series.reduction.law.atoms) == 2:
            self.crossing = Crossing.of_two_steps(series.reduction.law)
            self.series = series.reduced()
        elif arm.counts and (law := arm.step_law()) and (step := law.as_count()):
            self.crossing = Crossing.of_counts(*arm.counts, step.slope, series.discount)
        else:
            raise Inapplicable
        self.passes = 2 if series.halves and self.crossing.slope.rational else 1

    @abstractmethod
    def _count_sums(self, bits: int, budget: Budget) -> Sums:
        """The sums of `self.series`, which may be a reduction of the one that was given."""

    def _sum(self, bits: int, budget: Budget) -> Sums:
        sums = self._count_sums(bits, budget)
        return sums if self.series is self.original else self.original.restored(sums)

    def _assembled(self, not_above: arb, above: arb, below: Callable[[], arb]) -> Sums:
        """From N + Z and G of the crossing. N is computed only if the ties are wanted apart."""
        if self.crossing.slope.rational is None:
            halves = Halves(not_above, arb(0), above)
        elif self.series.halves:
            strict = below()
            halves = Halves(strict, not_above - strict, above)
        else:
            return Sums.of_total(not_above + above)
        return Sums(not_above + above, halves.mirror() if self.crossing.mirrored else halves)


class BoundaryMethod(CountMethod):
    """Follows the boundary kₙ = ⌊nκ⌋ from one term to the next."""

    @abstractmethod
    def _side_sums(self, slope: Fraction, terms: int, bits: int, budget: Budget) -> list[arb]:
        """Each side's sum over n ≤ K, where K is `terms`, or one more for every slope."""

    def _count_sums(self, bits: int, budget: Budget) -> Sums:
        terms = max(1, self.series.terms(bits))
        slope = self.crossing.boundary(2 * terms)
        not_above, minus_above = self._side_sums(slope, terms, bits, budget)

        def below() -> arb:
            just_below = self.crossing.slope.separating_fraction(2 * terms, with_ties=False)
            return self._side_sums(just_below, terms, bits, budget)[0]

        omitted_terms = error_term(self.series.tail(terms))
        return self._assembled(not_above, -minus_above, below).truncated(terms, omitted_terms)
