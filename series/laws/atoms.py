"""The pieces that are a list of values: constants, finite laws, and the steps of a lattice arm."""

from __future__ import annotations

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import acb

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, log, precision
from keener.exact.numbers.interval import Interval

from ..numerics.power_series import logarithm
from .piece import (
    ZERO,
    CountStep,
    Extent,
    PieceTransform,
    StepPiece,
    common_divisor,
    exponential_taylor,
    mixed,
    moments,
)
from .slope import Slope


class OneValue(StepPiece):
    @abstractmethod
    def size(self) -> Interval: ...

    def transform(self) -> PieceTransform:
        size = self.size().ball()
        return PieceTransform(lambda s: (size * s).exp(), lambda s: acb(size))

    def log_taylor(self, count: int) -> list[Interval]:
        return [self.size() if k == 1 else ZERO for k in range(count)]

    def support(self) -> Extent:
        return Extent(self.size(), self.size())

    def top_mass(self) -> Interval:
        return Interval.of(1)


@dataclass(frozen=True)
class ConstantPiece(OneValue):
    value: Fraction

    def size(self) -> Interval:
        return Interval.of(self.value)

    def scaled(self, factor: Fraction) -> ConstantPiece:
        return ConstantPiece(self.value * factor)

    def merged(self, other: StepPiece) -> StepPiece | None:
        return ConstantPiece(self.value + other.value) if isinstance(other, ConstantPiece) else None

    def exponentials(self, most: int) -> dict[Fraction, Fraction]:
        return {self.value: Fraction(1)}

    @property
    def span(self) -> Fraction:
        return abs(self.value)


@dataclass(frozen=True)
class LogarithmPiece(OneValue):
    """The constant multiple·log(ratio) of a gamma arm, for a ratio other than 1."""

    multiple: Fraction
    ratio: Fraction

    def size(self) -> Interval:
        return Interval.of(log(self.ratio)) * self.multiple

    def scaled(self, factor: Fraction) -> LogarithmPiece:
        return LogarithmPiece(self.multiple * factor, self.ratio)


@dataclass(frozen=True)
class SlopePiece(OneValue):
    """The irrational constant in the step of a count arm."""

    value: Slope

    def size(self) -> Interval:
        return Interval.of(self.value.ball())

    def scaled(self, factor: Fraction) -> SlopePiece:
        return SlopePiece(self.value * factor)


class ListedValues(StepPiece):
    @abstractmethod
    def values(self) -> list[Fraction]: ...

    @abstractmethod
    def chances(self) -> list[Interval]:
        """In the order of the values."""

    def transform(self) -> PieceTransform:
        pairs = zip(self.values(), self.chances(), strict=True)
        parts = [(ball(size), mass.ball()) for size, mass in pairs]

        def value(s: acb) -> acb:
            return sum((mass * (size * s).exp() for size, mass in parts), acb(0))

        def slope(s: acb) -> acb:
            return sum((mass * size * (size * s).exp() for size, mass in parts), acb(0)) / value(s)

        return PieceTransform(value, slope)

    def log_taylor(self, count: int) -> list[Interval]:
        series = (exponential_taylor(Interval.of(size), count) for size in self.values())
        return logarithm(mixed(zip(self.chances(), series, strict=True), count))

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

    def frequency(self) -> Fraction:
        return max(self.values()) - min(self.values())

    @property
    def terms(self) -> int:
        return len(self.values())


@dataclass(frozen=True)
class AtomsPiece(ListedValues):
    """One of the values is 0, so that their common divisor is that of their differences."""

    masses: tuple[tuple[Fraction, Fraction], ...]  # (value, mass) in increasing value

    def values(self) -> list[Fraction]:
        return [value for value, _ in self.masses]

    def chances(self) -> list[Interval]:
        return [Interval.of(mass) for _, mass in self.masses]

    def log_taylor(self, count: int) -> list[Interval]:
        """As for any list, but in FLINT's fractions, since it may be long."""
        found = moments(self.masses, count)
        return logarithm([moment / math.factorial(k) for k, moment in enumerate(found)])

    def scaled(self, factor: Fraction) -> AtomsPiece:
        return AtomsPiece(tuple(sorted((value * factor, mass) for value, mass in self.masses)))

    def exponentials(self, most: int) -> dict[Fraction, Fraction] | None:
        return dict(self.masses) if len(self.masses) <= most else None


@dataclass(frozen=True)
class TiltedPiece(ListedValues):
    """The steps k·unit of a lattice arm under `state`. The law that holds it counts in log r."""

    law: LatticeLaw
    state: int
    unit: Fraction = Fraction(1)

    def values(self) -> list[Fraction]:
        return [step * self.unit for step, _ in self.law.masses]

    def chances(self) -> list[Interval]:
        """p_k = q_k·r^k."""
        sign = self.law.state - self.state
        if not sign:
            return [Interval.of(mass) for _, mass in self.law.masses]
        tilt = sign * self.law.spacing()
        return [Interval.of(ball(mass) * (step * tilt).exp()) for step, mass in self.law.masses]

    def exponentials(self, most: int) -> dict[Fraction, Fraction] | None:
        sign = self.law.state - self.state
        if self.law.is_wide or len(self.law.masses) > most:
            return None
        if (ratio := self.law.ratio.rational if sign else Fraction(1)) is None:
            return None
        return {step * self.unit: mass * ratio ** (sign * step) for step, mass in self.law.masses}

    def scaled(self, factor: Fraction) -> TiltedPiece:
        return replace(self, unit=self.unit * factor)
