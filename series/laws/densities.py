"""The pieces that have a density."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, precision, total
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import cached_property

from ..numerics.power_series import logarithm
from .piece import INFINITY, ZERO, Ball, Extent, Piece, PieceTransform, PolarForm, log1p, moments


@dataclass(frozen=True)
class GammaPiece(Piece):
    """`scale` times a gamma variable of rate 1. The scale may be negative."""

    shape: Fraction
    scale: Fraction
    has_density = True

    def scaled(self, factor: Fraction) -> GammaPiece:
        return GammaPiece(self.shape, self.scale * factor)

    def merged(self, other: Piece) -> Piece | None:
        if isinstance(other, GammaPiece) and other.scale == self.scale:
            return GammaPiece(self.shape + other.shape, self.scale)
        return None

    def transform(self) -> PieceTransform:
        shape = ball(self.shape)
        scale = ball(self.scale)

        def cgf(s: Ball) -> Ball:
            return log1p(s * -scale) * -shape

        def slope(s: acb) -> acb:
            return shape * scale / (1 - scale * s)

        if self.shape == 1:
            return PieceTransform(lambda s: 1 / (1 - scale * s), slope, cgf)
        return PieceTransform.of_cgf(cgf, slope)

    def cgf_series(self, count: int) -> list[Interval]:
        return [Interval.of(self.shape * self.scale**k / k) if k else ZERO for k in range(count)]

    def support(self) -> Extent:
        return Extent.between(ZERO, INFINITY * self.scale)

    def pole(self) -> arb | None:
        return ball(1 / self.scale) if self.scale > 0 else None

    def polar_form(self) -> PolarForm | None:
        """The gap is 1 − scale·s."""
        scale = acb(ball(self.scale))
        return PolarForm(self.scale, self.shape, lambda s: scale) if self.scale > 0 else None

    def exponential_type(self) -> Extent:
        return Extent(ZERO, ZERO)

    def majorant(self, c: arb, height: arb) -> arb:
        """|1 − scale·s| ≥ |scale|·Im s."""
        return (ball(abs(self.scale)) * height) ** -ball(self.shape)

    @property
    def decay_order(self) -> Fraction:
        return self.shape

    def overshoot_transform(self, root: arb) -> arb:
        return (1 - root * ball(self.scale)) ** -ball(max(self.shape, Fraction(1)))

    @property
    def exponential_scale(self) -> Fraction | None:
        return self.scale if self.shape == 1 else None

    def rising_phases(self, most: int) -> list[Fraction] | None:
        is_erlang = self.scale > 0 and self.shape.denominator == 1 and self.shape <= most
        return [self.scale] * int(self.shape) if is_erlang else None


@dataclass(frozen=True)
class HyperexpPiece(Piece):
    """An exponential variable whose scale is random. The scales have one sign."""

    masses: tuple[tuple[Fraction, Fraction], ...]  # (scale, mass) in increasing scale
    has_density = True

    def scaled(self, factor: Fraction) -> HyperexpPiece:
        return HyperexpPiece(tuple(sorted((scale * factor, mass) for scale, mass in self.masses)))

    def transform(self) -> PieceTransform:
        parts = [(ball(scale), ball(mass)) for scale, mass in self.masses]

        def value(s: acb) -> acb:
            return sum((mass / (1 - scale * s) for scale, mass in parts), acb(0))

        def slope(s: acb) -> acb:
            terms = (mass * scale * (1 / (1 - scale * s)) ** 2 for scale, mass in parts)
            return sum(terms, acb(0)) / value(s)

        return PieceTransform(value, slope)

    def cgf_series(self, count: int) -> list[Interval]:
        return logarithm(moments(self.masses, count))

    def support(self) -> Extent:
        return Extent.between(ZERO, INFINITY * self.masses[0][0])

    def pole(self) -> arb | None:
        largest = self.masses[-1][0]
        return ball(1 / largest) if largest > 0 else None

    def polar_form(self) -> PolarForm | None:
        """The gap is that of the exponential variable of the largest scale."""
        largest, weight = self.masses[-1]
        if largest < 0:
            return None
        scale = acb(ball(largest))
        rest = HyperexpPiece(self.masses[:-1]).transform()

        def value(s: acb) -> acb:
            return ball(weight) + (1 - scale * s) * rest.value(s)

        def slope(s: acb) -> acb:
            return ((1 - scale * s) * rest.slope(s) - scale) * rest.value(s) / value(s)

        return PolarForm(largest, Fraction(1), lambda s: scale, PieceTransform(value, slope))

    def exponential_type(self) -> Extent:
        return Extent(ZERO, ZERO)

    def majorant(self, c: arb, height: arb) -> arb:
        return self._mean_rate / height

    @cached_property
    def _mean_rate(self) -> arb:
        """Kept, since planning asks for thousands of majorants."""
        with precision(128):
            return total(ball(mass / abs(scale)) for scale, mass in self.masses)

    @property
    def decay_order(self) -> Fraction:
        return Fraction(1)

    def overshoot_transform(self, root: arb) -> arb:
        return 1 / (1 - root * ball(self.masses[-1][0]))

    def rising_phases(self, most: int) -> list[Fraction] | None:
        return [scale for scale, _ in self.masses] if self.masses[0][0] > 0 else None

    @property
    def terms(self) -> int:
        return len(self.masses)


@dataclass(frozen=True)
class NormalPiece(Piece):
    """With mean zero."""

    variance: Fraction
    has_density = True

    def scaled(self, factor: Fraction) -> NormalPiece:
        return NormalPiece(self.variance * factor**2)

    def merged(self, other: Piece) -> Piece | None:
        if isinstance(other, NormalPiece):
            return NormalPiece(self.variance + other.variance)
        return None

    def transform(self) -> PieceTransform:
        variance = ball(self.variance)

        def cgf(s: Ball) -> Ball:
            return s * s * (variance / 2)

        return PieceTransform.of_cgf(cgf, lambda s: variance * s)

    def cgf_series(self, count: int) -> list[Interval]:
        return [Interval.of(self.variance / 2) if k == 2 else ZERO for k in range(count)]

    def support(self) -> Extent:
        return Extent(-INFINITY, INFINITY)

    def exponential_type(self) -> Extent:
        return Extent(ZERO, ZERO)

    def majorant(self, c: arb, height: arb) -> arb:
        """Re s² ≤ −3·height²/4."""
        return (-3 * ball(self.variance) * height * height / 8).exp()

    def decay(self, height: arb) -> arb:
        return 3 * ball(self.variance) * height * height / 4

    def overshoot_transform(self, root: arb) -> arb:
        """What remains is at most the absolute value of such a variable."""
        spread = root * ball(self.variance / 2).sqrt()
        return (spread * spread).exp() * (1 + spread.erf())

    @property
    def normal_variance(self) -> Fraction:
        return self.variance


@dataclass(frozen=True)
class UniformPiece(Piece):
    """Uniform between 0 and `end`, which may be negative."""

    end: Fraction
    has_density = True

    def scaled(self, factor: Fraction) -> UniformPiece:
        return UniformPiece(self.end * factor)

    def transform(self) -> PieceTransform:
        end = ball(self.end)

        def value(s: acb) -> acb:
            z = end * s
            quotient = z.expm1() / z
            return quotient if quotient.is_finite() or not abs(z) < 4 else z.hypgeom_1f1(1, 2)

        def slope(s: acb) -> acb:
            z = end * s
            if abs(z) < 1:  # where the two terms below cancel
                return end * z.hypgeom_1f1(2, 3) / (2 * z.hypgeom_1f1(1, 2))
            return -end / (-z).expm1() - 1 / s

        return PieceTransform(value, slope)

    def cgf_series(self, count: int) -> list[Interval]:
        return logarithm([Interval.of(self.end**k / math.factorial(k + 1)) for k in range(count)])

    def support(self) -> Extent:
        return Extent.between(ZERO, Interval.of(self.end))

    def as_exponential_sum(self, most: int) -> dict[Fraction, Fraction]:
        return {self.end: 1 / self.end, Fraction(0): -1 / self.end}

    def majorant(self, c: arb, height: arb) -> arb:
        """The transform is (e^(end·s) − 1)/(end·s)."""
        end = ball(self.end)
        return ((end * c).exp() + 1) / (abs(end) * height)

    @property
    def decay_order(self) -> Fraction:
        return Fraction(1)

    def frequency(self) -> Fraction:
        return abs(self.end)
