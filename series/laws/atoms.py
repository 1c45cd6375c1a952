"""The pieces that are a list of values: constants, finite laws, and the steps of finite arms."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import acb

from keener.exact.laws.finite import Atom, FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, log, precision
from keener.exact.numbers.interval import Interval

from ..numerics.power_series import logarithm
from .piece import (
    ZERO,
    Ball,
    CountStep,
    Extent,
    Piece,
    PieceTransform,
    common_divisor,
    exponential_taylor,
    mixed,
    moments,
)
from .slope import Slope


@dataclass(frozen=True)
class ConstantPiece(Piece):
    value: Slope  # only that of an arm may be irrational

    def size(self) -> Interval:
        rational = self.value.rational
        return Interval.of(self.value.ball() if rational is None else rational)

    def scaled(self, factor: Fraction) -> ConstantPiece:
        return ConstantPiece(self.value * factor)

    def merged(self, other: Piece) -> Piece | None:
        return ConstantPiece(self.value + other.value) if isinstance(other, ConstantPiece) else None

    def transform(self) -> PieceTransform:
        size = self.value.ball()

        def cgf(s: Ball) -> Ball:
            return s * size

        return PieceTransform.of_cgf(cgf, lambda s: acb(size))

    def cgf_series(self, count: int) -> list[Interval]:
        return [self.size() if k == 1 else ZERO for k in range(count)]

    def support(self) -> Extent:
        return Extent(self.size(), self.size())

    def as_exponential_sum(self, most: int) -> dict[Fraction, Fraction] | None:
        return None if self.value.rational is None else {self.value.rational: Fraction(1)}

    @property
    def span(self) -> Fraction | None:
        return self.value.rational and abs(self.value.rational)

    def top_mass(self) -> Interval:
        return Interval.of(1)


class ListedPiece(Piece):
    @abstractmethod
    def sizes(self) -> list[Interval]:
        """Return the values."""

    @abstractmethod
    def chances(self) -> list[Interval]:
        """Return the mass of each value."""

    def transform(self) -> PieceTransform:
        pairs = zip(self.sizes(), self.chances(), strict=True)
        parts = [(size.ball(), mass.ball()) for size, mass in pairs]

        def value(s: acb) -> acb:
            return sum((mass * (size * s).exp() for size, mass in parts), acb(0))

        def slope(s: acb) -> acb:
            return sum((mass * size * (size * s).exp() for size, mass in parts), acb(0)) / value(s)

        return PieceTransform(value, slope)

    def cgf_series(self, count: int) -> list[Interval]:
        series = (exponential_taylor(size, count) for size in self.sizes())
        return logarithm(mixed(zip(self.chances(), series, strict=True), count))

    def frequency(self) -> Fraction:
        with precision(64):
            low, high = self.support()
        return Fraction(high.upper - low.lower)


class LatticePiece(ListedPiece):
    @abstractmethod
    def values(self) -> list[Fraction]:
        """Return the values, which are rational."""

    def sizes(self) -> list[Interval]:
        return list(map(Interval.of, self.values()))

    def as_count(self) -> CountStep | None:
        """Of two values we count the rarer, which cancels less."""
        if len(values := self.values()) != 2:
            return None
        with precision(64):
            rare = int(self.chances()[1].mid < self.chances()[0].mid)
        unit = values[rare] - values[1 - rare]
        slope = Slope(-values[1 - rare] / unit)
        return CountStep(unit, lambda: self.chances()[rare].ball(), Fraction(1), slope)

    def support(self) -> Extent:
        return Extent(Interval.of(min(self.values())), Interval.of(max(self.values())))

    @property
    def span(self) -> Fraction:
        return common_divisor(self.values())

    def top_mass(self) -> Interval:
        return self.chances()[self.values().index(max(self.values()))]

    @property
    def terms(self) -> int:
        return len(self.values())


@dataclass(frozen=True)
class AtomsPiece(LatticePiece):
    """One of the values is 0, so that their common divisor is that of their differences."""

    masses: tuple[tuple[Fraction, Fraction], ...]  # (value, mass) in increasing value

    def values(self) -> list[Fraction]:
        return [value for value, _ in self.masses]

    def chances(self) -> list[Interval]:
        return [Interval.of(mass) for _, mass in self.masses]

    def cgf_series(self, count: int) -> list[Interval]:
        """As for any list, but in FLINT's fractions, since it may be long."""
        found = moments(self.masses, count)
        return logarithm([moment / math.factorial(k) for k, moment in enumerate(found)])

    def scaled(self, factor: Fraction) -> AtomsPiece:
        return AtomsPiece(tuple(sorted((value * factor, mass) for value, mass in self.masses)))

    def as_exponential_sum(self, most: int) -> dict[Fraction, Fraction] | None:
        return dict(self.masses) if len(self.masses) <= most else None


@dataclass(frozen=True)
class TiltedPiece(LatticePiece):
    """The steps k·unit of a lattice arm under θ2. The law that holds it counts in log r."""

    law: LatticeLaw
    unit: Fraction = Fraction(1)

    def values(self) -> list[Fraction]:
        return [step * self.unit for step, _ in self.law.masses]

    def chances(self) -> list[Interval]:
        """q_k = p_k·r^−k."""
        if self.law.state == 2:
            return [Interval.of(mass) for _, mass in self.law.masses]
        spacing = self.law.spacing()
        return [Interval.of(ball(mass) * (-k * spacing).exp()) for k, mass in self.law.masses]

    def as_exponential_sum(self, most: int) -> dict[Fraction, Fraction] | None:
        if self.law.is_wide or len(self.law.masses) > most:
            return None
        if (ratio := self.law.ratio.rational if self.law.state == 1 else Fraction(1)) is None:
            return None
        return {k * self.unit: mass / ratio**k for k, mass in self.law.masses}

    def scaled(self, factor: Fraction) -> TiltedPiece:
        return replace(self, unit=self.unit * factor)


@dataclass(frozen=True)
class RatiosPiece(ListedPiece):
    """`scale` times the steps log(p/q) of a finite arm under θ2, where they are on no lattice."""

    law: FiniteLaw
    scale: Fraction = Fraction(1)

    def sizes(self) -> list[Interval]:
        return [self._size(atom) for atom in self.law.atoms]

    def chances(self) -> list[Interval]:
        return [Interval.of(atom.q) for atom in self.law.atoms]

    def scaled(self, factor: Fraction) -> RatiosPiece:
        return replace(self, scale=self.scale * factor)

    def support(self) -> Extent:
        return Extent.between(self._size(self.law.atoms[0]), self._size(self.law.atoms[-1]))

    @property
    def terms(self) -> int:
        return len(self.law.atoms)

    def _size(self, atom: Atom) -> Interval:
        return Interval.of(log(atom.ratio)) * self.scale
