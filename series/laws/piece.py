"""What the methods can ask of one independent summand of a step; see docs/methods/walks.md.

Its transform E e^(sX) is a sum of exponentials e^(xs), times a factor that decays with Im s.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from flint import acb, arb, fmpq

from keener.exact.numbers.balls import ball
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import to_fmpq, to_fraction

from .slope import Slope

if TYPE_CHECKING:
    from ..numerics.discs import Discs

Ball = TypeVar("Ball", acb, "Discs")  # one of Arb's, or an array of them in doubles

ZERO = Interval.of(0)
INFINITY = Interval.of(math.inf)


class Cgf(Protocol):
    """log E e^(sX), written with +, ×, exp, expm1 and `log1p`, so that it runs on doubles too."""

    def __call__(self, s: Ball) -> Ball: ...


class PieceTransform(NamedTuple):
    """E e^(sX) and its logarithmic derivative, at the precision at which they were made."""

    value: Callable[[acb], acb]  # not finite unless it is analytic on the whole ball
    slope: Callable[[acb], acb]
    cgf: Cgf | None = None

    @staticmethod
    def of_cgf(cgf: Cgf, slope: Callable[[acb], acb]) -> PieceTransform:
        return PieceTransform(lambda s: cgf(s).exp(), slope, cgf)


class PolarForm(NamedTuple):
    """E e^(sX) = regular(s)/gap(s)^order, where the gap is 0 at the pole."""

    name: Hashable  # forms of one name have the same gap
    order: Fraction
    fall: Callable[[acb], acb]  # −gap′
    regular: PieceTransform = PieceTransform(lambda s: acb(1), lambda s: acb(0))


class CountStep(NamedTuple):
    """The step unit·(K − slope), for a count K with this mean and these trials."""

    unit: Fraction
    mean: Callable[[], arb]
    trials: Fraction | None
    slope: Slope = Slope(Fraction(0))


class Extent(NamedTuple):
    """The infimum and the supremum of a set. They are points unless they are irrational."""

    low: Interval
    high: Interval

    @staticmethod
    def between(one: Interval, other: Interval) -> Extent:
        return Extent(one, other) if one.lower <= other.lower else Extent(other, one)

    @staticmethod
    def hull(parts: Sequence[Extent]) -> Extent:
        lows, highs = zip(*parts, strict=True)
        return Extent(
            Interval(min(low.lower for low in lows), min(low.upper for low in lows)),
            Interval(max(high.lower for high in highs), max(high.upper for high in highs)),
        )

    @staticmethod
    def of_sum(parts: Iterable[Extent]) -> Extent:
        low = high = ZERO
        for part in parts:
            low += part.low
            high += part.high
        return Extent(low, high)


class Piece(ABC):
    """The law of a random variable X. Balls come at the working precision.

    Four methods are required. Each of the others opens a further method, or tightens a bound.
    """

    has_density = False

    @abstractmethod
    def scaled(self, factor: Fraction) -> Piece:
        """Return the law of factor·X, for a factor other than zero."""

    @abstractmethod
    def transform(self) -> PieceTransform:
        """Return the moment generating function E e^(sX)."""

    @abstractmethod
    def cgf_series(self, count: int) -> list[Interval]:
        """Return the first coefficients of log E e^(sX) at 0, which are the cumulants over k!."""

    @abstractmethod
    def support(self) -> Extent:
        """Return the infimum and the supremum of X. They decide whether a step can rise or fall."""

    def merged(self, other: Piece) -> Piece | None:
        """Return the law of the sum of the two, if it is one piece of the same kind."""
        return None

    # Right of the imaginary axis.

    def pole(self) -> arb | None:
        """Return the least s > 0 at which E e^(sX) is singular, if there is one."""
        return None

    def polar_form(self) -> PolarForm | None:
        """Return the transform with its pole written out, which helps where γ is very near it."""
        return None

    def overshoot_transform(self, root: arb) -> arb:
        """Return a bound on E e^(γR), for what remains of X past any point ≥ 0 that it passes."""
        return arb("inf")

    # Far from the real axis.

    def exponential_type(self) -> Extent:
        """Return the range of the x of the exponentials e^(xs) in the transform."""
        return self.support()

    def majorant(self, c: arb, height: arb) -> arb:
        """Return the exponentials at c, with absolute coefficients, times a bound on the rest.

        That bound holds where Im s = height and |Re s| ≤ height/2, and for all Re s unless the
        piece has a normal part.
        """
        return self.transform().value(acb(c)).real

    @property
    def decay_order(self) -> Fraction:
        """Return the r for which the majorant is a multiple of height^−r, unless X is normal."""
        return Fraction(0)

    def decay(self, height: arb) -> arb:
        """Return an r for which the majorant falls at least like y^−r from this height on."""
        return ball(self.decay_order)

    @property
    def decays(self) -> bool:
        """Return whether the majorant depends on the height."""
        return self.has_density

    @property
    def has_normal_part(self) -> bool:
        """Return whether the transform grows like a Gaussian along horizontal lines."""
        return bool(self.normal_variance)

    # Special forms.

    @property
    def normal_variance(self) -> Fraction:
        """Return the variance if X is normal, and otherwise 0."""
        return Fraction(0)

    @property
    def exponential_scale(self) -> Fraction | None:
        """Return c, if X is c times a standard exponential variable."""
        return None

    def rising_phases(self, most: int) -> list[Fraction] | None:
        """Return the mean of each exponential phase, if X rises only through `most` of them."""
        return None

    @property
    def alternatives(self) -> list[tuple[tuple[Piece, ...], Fraction]]:
        """Return sums of pieces with their masses, of which X is a mixture."""
        return [((self,), Fraction(1))]

    def as_count(self) -> CountStep | None:
        """Return X as a multiple of a count less a fraction, if it is one."""
        return None

    def as_exponential_sum(self, most: int) -> dict[Fraction, Fraction] | None:
        """Return the c of each x, if the transform is Σ c·e^(xs)/s^r with at most `most` terms."""
        return None

    # Atoms.

    def atoms(self) -> Extent | None:
        """Return a range that holds every atom, or None if there is no atom."""
        return None if self.has_density else self.support()

    @property
    def span(self) -> Fraction | None:
        """Return the greatest common divisor of the values, if they are rational and discrete."""
        return None

    def top_mass(self) -> Interval:
        """Return the mass at the supremum."""
        return ZERO

    # For estimates of time.

    def frequency(self) -> Fraction:
        """Return about how fast the transform oscillates along a vertical line."""
        return Fraction(0)

    @property
    def terms(self) -> int:
        """Return about how many exponentials and logarithms the transform takes."""
        return 1


def log1p(z: Ball) -> Ball:
    """The principal Log(1 + z). It is not finite where a ball meets the cut."""
    if isinstance(z, acb) and not is_off_the_cut(-z):
        return acb("nan")
    return z.log1p()


def is_off_the_cut(value: acb) -> bool:
    """Whether a ball surely avoids [1, ∞), the cut of Log(1 − value)."""
    return bool(value.real < 1 or value.imag > 0 or value.imag < 0)


def common_divisor(numbers: Iterable[Fraction]) -> Fraction:
    listed = list(numbers)
    top = math.gcd(*(number.numerator for number in listed))
    return Fraction(top, math.lcm(*(number.denominator for number in listed)))


def exponential_taylor(value: Interval, count: int) -> list[Interval]:
    """Of e^(s·value)."""
    found = [Interval.of(1)]
    for k in range(1, count):
        found.append(found[-1] * value / k)
    return found


def mixed(parts: Iterable[tuple[Interval, list[Interval]]], count: int) -> list[Interval]:
    """Σ mass·series."""
    found = [ZERO] * count
    for mass, series in parts:
        found = [so_far + mass * term for so_far, term in zip(found, series, strict=True)]
    return found


def moments(masses: Iterable[tuple[Fraction, Fraction]], count: int) -> list[Interval]:
    """Σ mass·value^k for each k < count, from pairs of a value and its mass."""
    pairs = [(to_fmpq(value), to_fmpq(mass)) for value, mass in masses]
    sums = (_sum_by_halves([mass * value**k for value, mass in pairs]) for k in range(count))
    return [Interval.of(to_fraction(moment)) for moment in sums]


def _sum_by_halves(terms: list[fmpq]) -> fmpq:
    """Only the last few additions then have the long common denominator."""
    half = len(terms) // 2
    return _sum_by_halves(terms[:half]) + _sum_by_halves(terms[half:]) if half else terms[0]
