"""The pieces that are a count times a `unit`, which may be negative."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, log, within
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import height

from ..numerics.power_series import logarithm
from .piece import (
    INFINITY,
    ZERO,
    CountStep,
    Extent,
    PieceTransform,
    PolarForm,
    StepPiece,
    exponential_taylor,
)

_LONGEST_POWER = 10_000  # bits; a longer power of a fraction is enclosed
_LONGEST_LIST = 5_000_000  # bits, in all the exact masses of a binomial piece


@dataclass(frozen=True)
class CountPiece(StepPiece):
    unit: Fraction

    def scaled(self, factor: Fraction) -> Self:
        return replace(self, unit=self.unit * factor)

    def support(self) -> Extent:
        return Extent.between(ZERO, INFINITY * self.unit)

    @property
    def span(self) -> Fraction:
        return abs(self.unit)

    def frequency(self) -> Fraction:
        return abs(self.unit)

    def _one_trial(self, weight: Fraction, count: int) -> list[Interval]:
        """The series of 1 + weight·(e^(unit·s) − 1)."""
        first, *rest = exponential_taylor(Interval.of(self.unit), count)
        return [first, *(term * weight for term in rest)]


@dataclass(frozen=True)
class PoissonPiece(CountPiece):
    mean: Fraction

    def merged(self, other: StepPiece) -> StepPiece | None:
        if isinstance(other, PoissonPiece) and other.unit == self.unit:
            return PoissonPiece(self.unit, self.mean + other.mean)
        return None

    def transform(self) -> PieceTransform:
        unit = ball(self.unit)
        mean = ball(self.mean)
        return PieceTransform(
            value=lambda s: (mean * (unit * s).expm1()).exp(),
            slope=lambda s: mean * unit * (unit * s).exp(),
        )

    def log_taylor(self, count: int) -> list[Interval]:
        return [ZERO, *self._one_trial(self.mean, count)[1:]]

    def as_count(self) -> CountStep:
        return CountStep(self.unit, lambda: ball(self.mean), None)

    def top_mass(self) -> Interval:
        return Interval.exp(-ball(self.mean)) if self.unit < 0 else ZERO


@dataclass(frozen=True)
class BinomialPiece(CountPiece):
    trials: int
    p: Fraction

    def merged(self, other: StepPiece) -> StepPiece | None:
        if isinstance(other, BinomialPiece) and (other.unit, other.p) == (self.unit, self.p):
            return replace(self, trials=self.trials + other.trials)
        return None

    def transform(self) -> PieceTransform:
        unit = ball(self.unit)
        p = ball(self.p)
        q = ball(1 - self.p)
        return PieceTransform(
            value=lambda s: _complex_power(q + p * (unit * s).exp(), self.trials),
            slope=lambda s: self.trials * unit * p / (p + q * (-unit * s).exp()),
        )

    def log_taylor(self, count: int) -> list[Interval]:
        return [term * self.trials for term in logarithm(self._one_trial(self.p, count))]

    def as_count(self) -> CountStep:
        return CountStep(self.unit, lambda: ball(self.trials * self.p), Fraction(self.trials))

    def support(self) -> Extent:
        return Extent.between(ZERO, Interval.of(self.trials * self.unit))

    def exponentials(self, most: int) -> dict[Fraction, Fraction] | None:
        n = self.trials
        p = self.p
        if n >= most or n * n * height(p) > _LONGEST_LIST:
            return None
        return {k * self.unit: math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)}

    def top_mass(self) -> Interval:
        return _power(self.p if self.unit > 0 else 1 - self.p, self.trials)


@dataclass(frozen=True)
class FailuresPiece(CountPiece):
    """The failures before a number of `successes`, each of chance `p`."""

    successes: int
    p: Fraction

    def merged(self, other: StepPiece) -> StepPiece | None:
        if isinstance(other, FailuresPiece) and (other.unit, other.p) == (self.unit, self.p):
            return replace(self, successes=self.successes + other.successes)
        return None

    def transform(self) -> PieceTransform:
        unit = ball(self.unit)
        p = ball(self.p)
        q = ball(1 - self.p)
        return PieceTransform(
            value=lambda s: _complex_power(p / (1 - q * (unit * s).exp()), self.successes),
            slope=lambda s: self.successes * unit * q / ((-unit * s).exp() - q),
        )

    def log_taylor(self, count: int) -> list[Interval]:
        inverse = self._one_trial(1 - 1 / self.p, count)  # of one success's transform
        return [term * -self.successes for term in logarithm(inverse)]

    def as_count(self) -> CountStep:
        mean = self.successes * (1 - self.p) / self.p
        return CountStep(self.unit, lambda: ball(mean), Fraction(-self.successes))

    def pole(self) -> arb | None:
        return -log(1 - self.p) / ball(self.unit) if self.unit > 0 else None

    def polar_form(self) -> PolarForm | None:
        """The gap is (1 − q·e^(unit·s))/p."""
        if self.unit < 0:
            return None
        unit = ball(self.unit)
        odds = ball((1 - self.p) / self.p)
        name = (self.unit, self.p)
        return PolarForm(name, Fraction(self.successes), lambda s: odds * unit * (unit * s).exp())

    def top_mass(self) -> Interval:
        return _power(self.p, self.successes) if self.unit < 0 else ZERO


def _power(base: Fraction, exponent: int) -> Interval:
    if height(base) * exponent <= _LONGEST_POWER:
        return Interval.of(base**exponent)
    return Interval.exp(log(base) * exponent)


def _complex_power(base: acb, exponent: int) -> acb:
    """Repeated squaring widens a wide ball past the disc of radius |base|^exponent."""
    found = base**exponent
    radius = base.abs_upper() ** exponent
    if not base.is_finite() or found.rad() < radius:
        return found
    side = error_term(within(radius))
    return acb(side, side)
