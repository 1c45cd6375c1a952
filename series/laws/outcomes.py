"""The law of an outcome, by its masses and its density, for a pair that has no closed transform."""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, NamedTuple

from flint import arb

from keener.exact.numbers.balls import ball, total
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import End

from .count import Count
from .law import StepLaw

_MOST_VALUES = 5_000  # of a count, on each side of its mean
_LEAST_MASS = 2.0**-70  # of one of them


class Density(ABC):
    """A law in its standard form. Its density is smooth and positive from `low` to `high`.

    One that has no lower end is symmetric.
    """

    low: ClassVar[End] = -math.inf
    high: ClassVar[End] = math.inf

    @abstractmethod
    def log(self, z: arb) -> arb:
        """Return the logarithm of the density."""

    @abstractmethod
    def scores(self, z: arb) -> tuple[arb, arb]:
        """Return the first two derivatives of that logarithm."""

    @abstractmethod
    def cdf(self, z: arb) -> arb:
        """Return the mass below a point inside the support."""

    @property
    def mean(self) -> Fraction | None:
        """Return the mean, if it exists and is known to be rational."""
        return None

    def reflected(self) -> tuple[Density, int] | None:
        """Return the law of c − Z and that c, if it is of the same kind."""
        return (self, 0) if self.low == -math.inf else None


@dataclass(frozen=True)
class Gaussian(Density):
    mean = Fraction(0)

    def log(self, z: arb) -> arb:
        return -(z * z + (2 * arb.pi()).log()) / 2

    def scores(self, z: arb) -> tuple[arb, arb]:
        return -z, arb(-1)

    def cdf(self, z: arb) -> arb:
        return (-z / arb(2).sqrt()).erfc() / 2


@dataclass(frozen=True)
class Logistic(Density):
    mean = Fraction(0)

    def log(self, z: arb) -> arb:
        return -2 * (2 * (z / 2).cosh()).log()

    def scores(self, z: arb) -> tuple[arb, arb]:
        tanh = (z / 2).tanh()
        return -tanh, (tanh * tanh - 1) / 2

    def cdf(self, z: arb) -> arb:
        return 1 / (1 + (-z).exp())


@dataclass(frozen=True)
class Student(Density):
    df: Fraction

    @property
    def mean(self) -> Fraction | None:
        return Fraction(0) if self.df > 1 else None

    def log(self, z: arb) -> arb:
        n = ball(self.df)
        constant = ((n + 1) / 2).lgamma() - (n / 2).lgamma() - (n * arb.pi()).log() / 2
        return constant - (n + 1) / 2 * (z * z / n).log1p()

    def scores(self, z: arb) -> tuple[arb, arb]:
        n = ball(self.df)
        inverse = 1 / (n + z * z)
        return -(n + 1) * z * inverse, (n + 1) * inverse * (1 - 2 * n * inverse)

    def cdf(self, z: arb) -> arb:
        n = ball(self.df)
        inside = _beta_cdf(z * z / (n + z * z), n / (n + z * z), arb(0.5), n / 2)
        return (1 + z.sgn() * inside) / 2


@dataclass(frozen=True)
class GammaDensity(Density):
    shape: Fraction
    low = Fraction(0)

    @property
    def mean(self) -> Fraction:
        return self.shape

    def log(self, z: arb) -> arb:
        return _log_power(z, self.shape - 1) - z - ball(self.shape).lgamma()

    def scores(self, z: arb) -> tuple[arb, arb]:
        first, second = _power_scores(z, self.shape - 1)
        return first - 1, second

    def cdf(self, z: arb) -> arb:
        """Kummer's series has positive terms, where Arb's own function may cancel."""
        a = ball(self.shape)
        if z > 2 * a + 100:
            return 1 - z.gamma_upper(a, regularized=1)
        return (a * z.log() - z - (a + 1).lgamma()).exp() * z.hypgeom_1f1(1, a + 1)


@dataclass(frozen=True)
class Weibull(Density):
    shape: Fraction
    low = Fraction(0)

    def log(self, z: arb) -> arb:
        k = ball(self.shape)
        return k.log() + _log_power(z, self.shape - 1) - z**k

    def scores(self, z: arb) -> tuple[arb, arb]:
        k = ball(self.shape)
        first, second = _power_scores(z, self.shape - 1)
        return first - k * z ** (k - 1), second - k * (k - 1) * z ** (k - 2)

    def cdf(self, z: arb) -> arb:
        return -(-(z ** ball(self.shape))).expm1()


@dataclass(frozen=True)
class Lognormal(Density):
    mu: Fraction
    sigma: Fraction
    low = Fraction(0)

    def log(self, z: arb) -> arb:
        return Gaussian().log(self._standard(z)) - (z * ball(self.sigma)).log()

    def scores(self, z: arb) -> tuple[arb, arb]:
        sigma = ball(self.sigma)
        pull = 1 + self._standard(z) / sigma
        return -pull / z, (pull - 1 / (sigma * sigma)) / (z * z)

    def cdf(self, z: arb) -> arb:
        return Gaussian().cdf(self._standard(z))

    def _standard(self, z: arb) -> arb:
        return (z.log() - ball(self.mu)) / ball(self.sigma)


@dataclass(frozen=True)
class InverseGaussian(Density):
    """With the mean 1."""

    shape: Fraction
    low = Fraction(0)
    mean = Fraction(1)

    def log(self, z: arb) -> arb:
        shape = ball(self.shape)
        return ((shape / (2 * arb.pi())).log() - 3 * z.log() - shape * (z - 1) * (z - 1) / z) / 2

    def scores(self, z: arb) -> tuple[arb, arb]:
        shape, inverse = ball(self.shape), 1 / z
        first = (shape * (inverse * inverse - 1) - 3 * inverse) / 2
        return first, inverse * inverse * (1.5 - shape * inverse)

    def cdf(self, z: arb) -> arb:
        shape = ball(self.shape)
        root = (shape / z).sqrt()
        reflected = (2 * shape).exp() * Gaussian().cdf(-root * (z + 1))
        return Gaussian().cdf(root * (z - 1)) + reflected


@dataclass(frozen=True)
class BetaDensity(Density):
    a: Fraction
    b: Fraction
    low = Fraction(0)
    high = Fraction(1)

    @property
    def mean(self) -> Fraction:
        return self.a / (self.a + self.b)

    def reflected(self) -> tuple[Density, int]:
        return BetaDensity(self.b, self.a), 1

    def log(self, z: arb) -> arb:
        constant = _log_beta(ball(self.a), ball(self.b))
        return _log_power(z, self.a - 1) + _log_power(1 - z, self.b - 1) - constant

    def scores(self, z: arb) -> tuple[arb, arb]:
        left, right = _power_scores(z, self.a - 1), _power_scores(1 - z, self.b - 1)
        return left[0] - right[0], left[1] + right[1]

    def cdf(self, z: arb) -> arb:
        return _beta_cdf(z, 1 - z, ball(self.a), ball(self.b))


UNIFORM = BetaDensity(Fraction(1), Fraction(1))


def _log_power(z: arb, exponent: Fraction) -> arb:
    return ball(exponent) * z.log() if exponent else arb(0)


def _power_scores(z: arb, exponent: Fraction) -> tuple[arb, arb]:
    return (ball(exponent) / z, -ball(exponent) / (z * z)) if exponent else (arb(0), arb(0))


def _log_beta(a: arb, b: arb) -> arb:
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


def _beta_cdf(x: arb, rest: arb, a: arb, b: arb) -> arb:
    """At x = 1 − rest, by a series of positive terms from the nearer end."""
    if x.is_zero():
        return x
    if x.mid() * (b + 1).mid() > rest.mid() * (a + 1).mid():
        x, rest, a, b = rest, x, b, a
        return 1 - _beta_series(x, rest, a, b)
    return _beta_series(x, rest, a, b)


def _beta_series(x: arb, rest: arb, a: arb, b: arb) -> arb:
    leading = (a * x.log() + b * rest.log() - _log_beta(a, b)).exp() / a
    return leading * x.hypgeom_2f1(a + b, 1, a + 1)


class Component(NamedTuple):
    """A share of the mass, on which the outcome is loc + scale·Z, moved into [`least`, `most`]."""

    shape: Density | Count
    loc: Fraction = Fraction(0)
    scale: Fraction = Fraction(1)
    weight: Fraction = Fraction(1)
    least: End = -math.inf
    most: End = math.inf

    def standard(self, y: Fraction) -> Fraction:
        return (y - self.loc) / self.scale

    def upright(self) -> Component:
        """The same law with a positive scale where it has one, so that equal laws look equal."""
        if self.scale > 0 or isinstance(self.shape, Count) or not (found := self.shape.reflected()):
            return self
        return self._replace(
            shape=found[0], loc=self.loc + found[1] * self.scale, scale=-self.scale
        )

    def ends(self) -> tuple[End, End]:
        """Of its values."""
        shape = self.shape
        own = (shape.low, shape.high) if isinstance(shape, Density) else (0, shape.most or math.inf)
        low, high = sorted(_moved(end, self.scale, self.loc) for end in own)
        return _clipped(low, self.least, self.most), _clipped(high, self.least, self.most)

    def below(self, y: Fraction) -> arb:
        """The mass of loc + scale·Z < y."""
        return self._up_to(self.standard(y)) if self.scale > 0 else self._from(self.standard(y))

    def above(self, y: Fraction) -> arb:
        return self._from(self.standard(y)) if self.scale > 0 else self._up_to(self.standard(y))

    def _up_to(self, z: Fraction) -> arb:
        """The mass of Z < z."""
        shape = self.shape
        if isinstance(shape, Count):
            if z > 20 * _MOST_VALUES:
                raise InputError(f"a count can be censored at {20 * _MOST_VALUES:,} at most")
            return ball(self.weight) * total(shape.mass(1, k) for k in range(math.ceil(z)))
        if not shape.low < z < shape.high:
            return ball(self.weight if z >= shape.high else 0)
        return ball(self.weight) * shape.cdf(ball(z))

    def _from(self, z: Fraction) -> arb:
        """The mass of Z > z."""
        past = Fraction(math.floor(z) + 1) if isinstance(self.shape, Count) else z
        return ball(self.weight) - self._up_to(past)

    def atom(self, y: Fraction) -> arb | None:
        """The mass at y, if it is positive."""
        low, high = self.ends()
        if not low <= y <= high:
            return None
        if y == self.most:
            return ball(self.weight) - (self.below(y) if y > low else 0)
        if y == self.least:
            return ball(self.weight) - (self.above(y) if y < high else 0)
        if isinstance(self.shape, Count) and (k := self.standard(y)).denominator == 1:
            return ball(self.weight) * self.shape.mass(1, int(k))
        return None

    def heavy_atoms(self) -> Iterator[Fraction]:
        """The places of all atoms but the lightest."""
        yield from self.censoring_points()
        if isinstance(count := self.shape, Count):
            centre = int(count.mean)
            for side in (
                range(centre + 1, centre + _MOST_VALUES),
                range(centre, centre - _MOST_VALUES, -1),
            ):
                heavy = itertools.takewhile(lambda k: count.mass(1, k) > _LEAST_MASS, side)
                yield from (self.loc + self.scale * k for k in heavy)

    def censoring_points(self) -> list[Fraction]:
        return [end for end in (self.least, self.most) if isinstance(end, Fraction)]


@dataclass(frozen=True)
class OutcomeLaw:
    """Points with rational masses, in order, and parts that have a density or are counts."""

    points: tuple[tuple[Fraction, Fraction], ...] = ()
    parts: tuple[Component, ...] = ()

    @staticmethod
    def of(
        shape: Density, loc: Fraction = Fraction(0), scale: Fraction = Fraction(1)
    ) -> OutcomeLaw:
        return OutcomeLaw(parts=(Component(shape, loc, scale),))

    @staticmethod
    def point(value: Fraction) -> OutcomeLaw:
        return OutcomeLaw(((value, Fraction(1)),))

    @staticmethod
    def laplace(loc: Fraction, scale: Fraction) -> OutcomeLaw:
        sides = (OutcomeLaw.of(GammaDensity(Fraction(1)), loc, sign * scale) for sign in (1, -1))
        return OutcomeLaw.mixture((side, Fraction(1, 2)) for side in sides)

    @staticmethod
    def of_count(law: StepLaw) -> OutcomeLaw:
        """From a constant, or from one count and perhaps a constant."""
        low, _ = law.support()
        if law.count is None:
            return OutcomeLaw.point(Fraction(low.lower))
        count = law.count if law.count.scale > 0 else law.count.complement()
        return OutcomeLaw(parts=(Component(count, Fraction(low.lower)),))

    @staticmethod
    def mixture(choices: Iterable[tuple[OutcomeLaw, Fraction]]) -> OutcomeLaw:
        points: dict[Fraction, Fraction] = {}
        parts: dict[Component, Fraction] = {}
        for law, share in choices:
            for value, mass in law.points:
                points[value] = points.get(value, Fraction(0)) + share * mass
            for part in law.parts:
                whole = part._replace(weight=Fraction(1))
                parts[whole] = parts.get(whole, Fraction(0)) + share * part.weight
        return OutcomeLaw(
            tuple(sorted(point for point in points.items() if point[1])),
            tuple(
                part._replace(weight=parts[part]) for part in sorted(parts, key=repr) if parts[part]
            ),
        )

    def moved(self, scale: Fraction, shift: Fraction) -> OutcomeLaw:
        """The law of scale·Y + shift, for a scale other than zero."""

        def moved_part(part: Component) -> Component:
            least, most = sorted(_moved(end, scale, shift) for end in (part.least, part.most))
            loc = part.loc * scale + shift
            return part._replace(
                loc=loc, scale=part.scale * scale, least=least, most=most
            ).upright()

        points = tuple((value * scale + shift, mass) for value, mass in self.points)
        return replace(self, points=points, parts=tuple(map(moved_part, self.parts)))._tidied()

    def censored(self, at: Fraction) -> OutcomeLaw:
        """The law of min(Y, at)."""
        points = [(min(value, at), mass) for value, mass in self.points]
        parts = []
        for part in self.parts:
            low, high = part.ends()
            if at <= low:
                points.append((at, part.weight))
            else:
                parts.append(part._replace(most=at) if at < high else part)
        return OutcomeLaw(tuple(points), tuple(parts))._tidied()

    def _tidied(self) -> OutcomeLaw:
        return OutcomeLaw.mixture([(self, Fraction(1))])

    @property
    def is_discrete(self) -> bool:
        return all(isinstance(part.shape, Count) for part in self.parts)

    @property
    def mean(self) -> Fraction | None:
        """If it exists and is known to be rational."""
        found = sum((value * mass for value, mass in self.points), Fraction(0))
        for part in self.parts:
            if part.shape.mean is None or part.censoring_points():
                return None
            found += part.weight * (part.loc + part.scale * part.shape.mean)
        return found

    def atom(self, y: Fraction) -> arb | None:
        """The mass at y, if it is positive."""
        masses = [ball(mass) for value, mass in self.points if value == y]
        masses += [mass for part in self.parts if (mass := part.atom(y)) is not None]
        return total(masses) if masses else None

    def heavy_atoms(self) -> set[Fraction]:
        """The places of all atoms but the lightest."""
        return {value for value, _ in self.points}.union(*(p.heavy_atoms() for p in self.parts))

    def density_on(self, low: End, high: End) -> SmoothDensity | None:
        """The density from `low` to `high`, between which no part has an end. None if it is 0."""
        parts = [
            (part, part.shape)
            for part in self.parts
            if isinstance(part.shape, Density) and part.ends()[0] <= low and high <= part.ends()[1]
        ]
        return SmoothDensity(parts) if parts else None

    def at(self, y: Fraction) -> SmoothDensity | None:
        """The density just above y or, at the top of the support, just below it."""
        ends = [end for part in self.parts for end in part.ends()]
        above = min((end for end in ends if end > y), default=math.inf)
        below = max((end for end in ends if end < y), default=-math.inf)
        return self.density_on(y, above) or self.density_on(below, y)


class SmoothDensity:
    """A density on an interval on which it is smooth. It is the sum of those of its parts."""

    def __init__(self, parts: list[tuple[Component, Density]]) -> None:
        self._parts = parts

    def below(self, y: End) -> arb:
        """The mass below y, up to a constant."""
        if isinstance(y, float):
            return total(ball(part.weight) for part, _ in self._parts if y > 0)
        return total(part.below(y) for part, _ in self._parts)

    def log(self, y: Fraction) -> arb:
        logs = self._logs([ball(part.standard(y)) for part, _ in self._parts])
        return logs[0] if len(logs) == 1 else total(term.exp() for term in logs).log()

    def scores(self, low: Fraction, high: Fraction) -> tuple[arb, arb]:
        """Balls that hold the first two derivatives of the logarithm, from `low` to `high`."""
        zs = [ball(p.standard(low)).union(ball(p.standard(high))) for p, _ in self._parts]
        scores = []
        for (part, shape), z in zip(self._parts, zs, strict=True):
            first, second = shape.scores(z)
            scores.append((first / ball(part.scale), second / ball(part.scale**2)))
        if len(scores) == 1:
            return scores[0]
        # The first is the mean of the parts' scores, and the second gains their variance.
        logs = self._logs(zs)
        shares = [
            1 / total((other - own).exp() if other is not own else arb(1) for other in logs)
            for own in logs
        ]
        mean = total(share * first for share, (first, _) in zip(shares, scores, strict=True))
        pairs = zip(shares, scores, strict=True)
        return mean, total(
            share * (second + (first - mean) * (first - mean)) for share, (first, second) in pairs
        )

    def _logs(self, zs: list[arb]) -> list[arb]:
        pairs = zip(self._parts, zs, strict=True)
        return [shape.log(z) + ball(p.weight / abs(p.scale)).log() for (p, shape), z in pairs]


def _moved(end: End | int, scale: Fraction, shift: Fraction) -> End:
    if isinstance(end, float):  # infinite, and a long fraction would not convert
        return end if scale > 0 else -end
    return end * scale + shift


def _clipped(end: End, least: End, most: End) -> End:
    return min(max(end, least), most)
