"""The step of two laws of an exponential family with several parameters.

The law p^s·q^(1−s) has natural parameters that are linear in s. With K(s) for its log-partition
function, log φ(s) = K(s) − K(0) − s·(K(1) − K(0)). See docs/methods/pairs.md.
"""

from __future__ import annotations

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import NamedTuple, Self

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, log, precision, total, within
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.odds import E, Odds

from ..numerics.power_series import exponential, times
from .atoms import ConstantPiece
from .densities import NormalPiece
from .law import StepLaw
from .piece import INFINITY, ZERO, Extent, Piece, PieceTransform, is_off_the_cut, log1p
from .slope import Slope

_HALF = Fraction(1, 2)
_MOST_OCTAVES = 400  # of the height from which the slope is bounded
_STIRLING_HEIGHT = 8  # from here on, Arb's log Γ and ψ of a wide ball are poorer than ours


class DistanceFromOne(NamedTuple):
    """|ratio − 1|."""

    ratio: Odds

    def ball(self) -> arb:
        return abs(self.ratio.log().expm1())


class Line(NamedTuple):
    """A parameter u + v·s. Its v is multiplied by a positive `stretch`, which may be irrational."""

    u: Fraction
    v: Fraction
    stretch: Slope | DistanceFromOne | None = None

    @staticmethod
    def of(theta1: Fraction, theta2: Fraction) -> Line:
        return Line(theta2, theta1 - theta2)

    def rate(self) -> arb:
        return ball(self.v) * self.stretch.ball() if self.stretch else ball(self.v)

    def function(self) -> Callable[[acb], acb]:
        u, v = ball(self.u), self.rate()
        return lambda s: u + v * s

    def series(self, count: int) -> list[arb]:
        return [ball(self.u), self.rate(), *[arb(0)] * count][:count]

    def log_series(self, count: int) -> list[arb]:
        fall = -self.rate() / ball(self.u)
        return [log(self.u), *(-(fall**k) / k for k in range(1, count))]

    def far_log(self, w: acb) -> acb:
        """Log(u + v·s) at s = 1/w above the real axis, less Log s unless v = 0."""
        if not self.v:
            return acb(log(self.u))
        turn = -arb.pi() if self.v < 0 else 0
        return acb(abs(self.rate()).log(), turn) + log1p(w * (ball(self.u) / self.rate()))

    def far_over(self, other: Line, w: acb) -> acb:
        """This line over the other, at s = 1/w."""
        return (ball(self.u) * w + self.rate()) / (ball(other.u) * w + other.rate())


@dataclass(frozen=True)
class Term(ABC):
    """A summand of K. Its line `z` is positive wherever φ is finite on the real axis."""

    z: Line

    @abstractmethod
    def functions(self) -> PieceTransform:
        """Return the term as `value`, and its derivative as `slope`."""

    @abstractmethod
    def series(self, count: int) -> list[arb]:
        """Return the first coefficients at s = 0."""

    @abstractmethod
    def far(self, w: acb) -> tuple[Fraction, acb]:
        """Return A and B, where the derivative is A·Log s + B at s = 1/w above the real axis."""

    def positive_lines(self) -> list[Line]:
        """Return the lines at whose zeros the term is singular."""
        return [self.z]

    def scaled(self, factor: Fraction) -> Self:
        lines = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: x._replace(v=x.v * factor) for name, x in lines.items()})


@dataclass(frozen=True)
class LogGamma(Term):
    """log Γ(z). Off the real axis |ψ(z) − Log z| ≤ π/|Im z|."""

    def functions(self) -> PieceTransform:
        z, rate = self.z.function(), self.z.rate()
        return PieceTransform(lambda s: _log_gamma(z(s)), lambda s: rate * _digamma(z(s)))

    def series(self, count: int) -> list[arb]:
        u, rate = ball(self.z.u), self.z.rate()
        higher = (arb(k).zeta(u) * (-rate) ** k / k for k in range(2, count))
        return [u.lgamma(), rate * u.digamma(), *higher][:count]

    def far(self, w: acb) -> tuple[Fraction, acb]:
        from_stirling = error_term(arb.pi() * w) if self.z.v else 0
        return self.z.v, self.z.rate() * self.z.far_log(w) + from_stirling


@dataclass(frozen=True)
class TimesLog(Term):
    """factor·Log z."""

    factor: Line

    def functions(self) -> PieceTransform:
        a, z = self.factor.function(), self.z.function()
        a_rate, z_rate = self.factor.rate(), self.z.rate()
        return PieceTransform(
            lambda s: a(s) * z(s).log(analytic=True),
            lambda s: a_rate * z(s).log() + z_rate * a(s) / z(s),
        )

    def series(self, count: int) -> list[arb]:
        return times(self.factor.series(count), self.z.log_series(count))

    def far(self, w: acb) -> tuple[Fraction, acb]:
        first = self.factor.rate() * self.z.far_log(w)
        if not self.z.v:
            return Fraction(0), first
        return self.factor.v, first + self.z.rate() * self.factor.far_over(self.z, w)


@dataclass(frozen=True)
class SquareOver(Term):
    """top²/(2z), where z is not constant."""

    top: Line

    def functions(self) -> PieceTransform:
        top, z = self.top.function(), self.z.function()
        return PieceTransform(
            lambda s: top(s) * top(s) / (2 * z(s)), lambda s: self._slope(top(s) / z(s))
        )

    def series(self, count: int) -> list[arb]:
        top = self.top.series(count)
        inverse = exponential([-term for term in self.z.log_series(count)])
        return [term / ball(2 * self.z.u) for term in times(times(top, top), inverse)]

    def far(self, w: acb) -> tuple[Fraction, acb]:
        return Fraction(0), self._slope(self.top.far_over(self.z, w))

    def _slope(self, quotient: acb) -> acb:
        return quotient * (self.top.rate() - self.z.rate() * quotient / 2)


@dataclass(frozen=True)
class Roots(Term):
    """√z·√other."""

    other: Line

    def functions(self) -> PieceTransform:
        z, other = self.z.function(), self.other.function()
        return PieceTransform(
            lambda s: z(s).sqrt(analytic=True) * other(s).sqrt(analytic=True),
            lambda s: self._slope(z(s).log() - other(s).log()),
        )

    def series(self, count: int) -> list[arb]:
        pairs = zip(self.z.log_series(count), self.other.log_series(count), strict=True)
        start = ball(self.z.u * self.other.u).sqrt()
        return [start * term for term in exponential([(x + y) / 2 for x, y in pairs])]

    def far(self, w: acb) -> tuple[Fraction, acb]:
        """If only one line moves, the derivative is at most √(u·|v|/Im s)/2."""
        if self.z.v and self.other.v:
            return Fraction(0), self._slope(self.z.far_log(w) - self.other.far_log(w))
        product = abs(self.z.v * self.other.u + self.other.v * self.z.u)
        side = within(error_term((ball(product) * w.abs_upper()).sqrt() / 2))
        return Fraction(0), acb(side, side)

    def positive_lines(self) -> list[Line]:
        return [self.z, self.other]

    def _slope(self, log_quotient: acb) -> acb:
        root = (log_quotient / 2).exp()
        return (self.z.rate() / root + self.other.rate() * root) / 2


class Asymptote(NamedTuple):
    """For Im s ≥ `height`, Re φ′/φ is in `exponents`, and Im φ′/φ ≥ `fall` unless that is 0."""

    height: arb
    exponents: Extent
    fall: arb


@dataclass(frozen=True)
class PartitionPiece(Piece):
    """K is the sum of the terms, each with a weight, and φ(`root`) = 1 before the `shifts`."""

    weighted: tuple[tuple[Term, Fraction], ...]
    root: Fraction = Fraction(1)
    shifts: tuple[ConstantPiece, ...] = ()
    has_density = True

    def scaled(self, factor: Fraction) -> PartitionPiece:
        weighted = tuple((term.scaled(factor), weight) for term, weight in self.weighted)
        shifts = tuple(shift.scaled(factor) for shift in self.shifts)
        return PartitionPiece(weighted, self.root / factor, shifts)

    def merged(self, other: Piece) -> Piece | None:
        """So that slopes of opposite signs are added before their sum is bounded."""
        if isinstance(other, ConstantPiece):
            return replace(self, shifts=(*self.shifts, other))
        if not isinstance(other, PartitionPiece) or other.root != self.root:
            return None
        weights = dict(self.weighted)
        for term, weight in other.weighted:
            weights[term] = weights.get(term, 0) + weight
        return PartitionPiece(tuple(weights.items()), self.root, self.shifts + other.shifts)

    def transform(self) -> PieceTransform:
        k = self._partition()
        start, tilt = k.value(acb(0)), self._tilt(k)
        return PieceTransform(
            lambda s: (k.value(s) - start + tilt * s).exp(), lambda s: k.slope(s) + tilt
        )

    def cgf_series(self, count: int) -> list[Interval]:
        found = [arb(0), self._tilt(self._partition()), *[arb(0)] * count]
        for term, weight in self.weighted:
            found = [x + ball(weight) * y for x, y in zip(found, term.series(count), strict=False)]
        return [ZERO, *map(Interval.of, found[1:])]

    def support(self) -> Extent:
        """The step may be bounded on one side. That changes no sign, since it is an arm's."""
        return Extent(-INFINITY, INFINITY)

    def pole(self) -> arb | None:
        lines = (line for term, _ in self.weighted for line in term.positive_lines())
        zeros = [-ball(line.u) / line.rate() for line in lines if line.v < 0]
        return functools.reduce(arb.min, zeros) if zeros else None

    def exponential_type(self) -> Extent:
        return self._far.exponents

    def majorant(self, c: arb, height: arb) -> arb:
        if not height >= self._far.height:
            return arb("inf")
        fallen = (self._far.fall * (self._far.height - height)).exp()
        return self.transform().value(acb(c)).real * fallen

    def decay(self, height: arb) -> arb:
        return self._far.fall * height

    @property
    def terms(self) -> int:
        return 4 * len(self.weighted)

    def _partition(self) -> PieceTransform:
        parts = [(term.functions(), ball(weight)) for term, weight in self.weighted]
        return PieceTransform(
            lambda s: sum((weight * part.value(s) for part, weight in parts), acb(0)),
            lambda s: sum((weight * part.slope(s) for part, weight in parts), acb(0)),
        )

    def _tilt(self, k: PieceTransform) -> arb:
        """The coefficient of s that is added to K."""
        root = ball(self.root)
        chord = (k.value(acb(root)) - k.value(acb(0))).real / root
        return total(shift.value.ball() for shift in self.shifts) - chord

    @cached_property
    def _far(self) -> Asymptote:
        """From the least octave above which the slope keeps well away from 0."""
        with precision(128 + 4 * self._bits_of_parameters()):
            tilt = self._tilt(self._partition())
            for octave in range(_MOST_OCTAVES):
                height = arb(2) ** octave
                w = acb(within(1 / height), within(1 / height))
                growth, slope = Fraction(0), acb(tilt)
                for term, weight in self.weighted:
                    own_growth, rest = term.far(w)
                    growth += weight * own_growth
                    slope += ball(weight) * rest
                least = slope.real + ball(growth) * height.log()  # as Re Log s ≥ log height
                if growth and ball(growth) * least > 0:
                    return Asymptote(
                        height, Extent.between(Interval.of(least), INFINITY * growth), arb(0)
                    )
                if not growth and slope.rad() < slope.abs_lower() / 2:
                    real = Interval.of(slope.real)
                    return Asymptote(height, Extent(real, real), slope.imag.lower().max(arb(0)))
        return Asymptote(arb(1), Extent(-INFINITY, INFINITY), arb(0))

    def _bits_of_parameters(self) -> int:
        numbers = (x for term, _ in self.weighted for x in term.z[:2])
        return max(max(map(abs, x.as_integer_ratio())).bit_length() for x in numbers)


def normal_step(distance: Odds, variance1: Fraction, variance2: Fraction) -> StepLaw:
    """Under the second of two normal laws, whose means differ by the logarithm of `distance`."""
    unit = distance ** distance.sign()
    size = Slope.of(unit, E)
    if variance1 == variance2:  # in that unit, the step is N(−size/2v, 1/v)
        pieces = NormalPiece(1 / variance1), ConstantPiece(size * (-1 / (2 * variance1)))
        return StepLaw(pieces, unit)
    tau = Line.of(1 / variance1, 1 / variance2)
    top = Line(Fraction(0), 1 / variance1, size)
    return _step([(SquareOver(tau, top), 1), (_log_of(tau), -_HALF)])


def gamma_step(first: tuple[Fraction, Fraction], second: tuple[Fraction, Fraction]) -> StepLaw:
    """Under the second of two laws (shape, rate)."""
    shape, rate = map(Line.of, first, second)
    return _step([(LogGamma(shape), 1), (TimesLog(rate, shape), -1)])


def beta_step(first: tuple[Fraction, Fraction], second: tuple[Fraction, Fraction]) -> StepLaw:
    """The same for the two shapes."""
    a, b = map(Line.of, first, second)
    both = Line(a.u + b.u, a.v + b.v)
    return _step([(LogGamma(a), 1), (LogGamma(b), 1), (LogGamma(both), -1)])


def inverse_gaussian_step(
    first: tuple[Fraction, Fraction], second: tuple[Fraction, Fraction]
) -> StepLaw:
    """The same for (mean, shape)."""
    shape = Line.of(first[1], second[1])
    rate = Line.of(first[1] / first[0] ** 2, second[1] / second[0] ** 2)
    return _step([(Roots(shape, rate), -1), (_log_of(shape), -_HALF)])


def exponential_step(ratio: Odds) -> StepLaw:
    """For rates in a ratio that is irrational."""
    return _step([(_log_of(Line(Fraction(1), Fraction(ratio.sign()), DistanceFromOne(ratio))), -1)])


def _log_of(line: Line) -> TimesLog:
    return TimesLog(line, Line(Fraction(1), Fraction(0)))


def _step(weighted: Iterable[tuple[Term, Fraction | int]]) -> StepLaw:
    pieces = (PartitionPiece(((term, Fraction(weight)),)) for term, weight in weighted)
    return StepLaw.of(*pieces)


def _is_wide_and_high(z: acb) -> bool:
    return bool(z.rad() > 0.01 and abs(z.imag) > _STIRLING_HEIGHT)


def _digamma(z: acb) -> acb:
    if not _is_wide_and_high(z) and (plain := z.digamma()).is_finite():
        return plain
    side = within(error_term(arb.pi() / z.imag.abs_lower()))
    return z.log() + acb(side, side)


def _log_gamma(z: acb) -> acb:
    """Not finite on the cut. A wide ball takes the mean value form."""
    if not is_off_the_cut(1 - z):
        return acb(math.nan)
    if not _is_wide_and_high(z):
        return z.lgamma()
    return z.mid().lgamma() + error_term(_digamma(z) * (z - z.mid()))
