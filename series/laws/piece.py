"""What we know of one independent summand of a step; see docs/methods/walks.md.

Its transform E e^(sX) is a sum of exponentials e^(xs), times a factor that decays with Im s.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, fmpq

from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import to_fmpq, to_fraction

from .slope import Slope

ZERO = Interval.of(0)
INFINITY = Interval.of(math.inf)


class PieceTransform(NamedTuple):
    """E e^(sX) and its logarithmic derivative, at the precision at which they were made."""

    value: Callable[[acb], acb]  # not finite unless it is analytic on the whole ball
    slope: Callable[[acb], acb]


class PolarForm(NamedTuple):
    """E e^(sX) = regular(s)/gap(s)^order, where the gap is 0 at the pole."""

    name: Hashable  # forms of one name have the same gap
    order: Fraction
    fall: Callable[[acb], acb]  # −gap′
    regular: PieceTransform = PieceTransform(lambda s: acb(1), lambda s: acb(0))


class CountStep(NamedTuple):
    """The step unit·(K − slope), for a count K as in a `CountWalk`."""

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
    def of_sum(parts: Iterable[Extent]) -> Extent:
        low = high = ZERO
        for part in parts:
            low += part.low
            high += part.high
        return Extent(low, high)


class StepPiece(ABC):
    """Balls, and intervals round irrational numbers, come at the working precision."""

    @abstractmethod
    def scaled(self, factor: Fraction) -> StepPiece:
        """For a factor other than zero."""

    @abstractmethod
    def transform(self) -> PieceTransform: ...

    @abstractmethod
    def log_taylor(self, count: int) -> list[Interval]:
        """The first coefficients of log E e^(sX) at 0: the cumulants over k!."""

    @abstractmethod
    def support(self) -> Extent: ...

    def merged(self, other: StepPiece) -> StepPiece | None:
        """The sum of the two, if it is one piece of the same kind."""
        return None

    def as_count(self) -> CountStep | None:
        """The piece as a multiple of a count less a fraction, if it is one."""
        return None

    def pole(self) -> arb | None:
        """The least s > 0 at which E e^(sX) is infinite."""
        return None

    def polar_form(self) -> PolarForm | None:
        """If it has a pole."""
        return None

    def exponents(self) -> Extent:
        """Of the exponentials in the transform."""
        return self.support()

    def exponentials(self, most: int) -> dict[Fraction, Fraction] | None:
        """The c of each x, if the transform is Σ c·e^(xs)/s^power with at most `most` terms."""
        return None

    def majorant(self, c: arb, height: arb) -> arb:
        """The exponentials at c, with absolute coefficients, times a bound on the other factor.

        That bound holds where Im s = height and |Re s| ≤ height/2, and for all Re s unless the
        piece is normal.
        """
        return self.transform().value(acb(c)).real

    @property
    def power(self) -> Fraction:
        """The majorant is a multiple of height^−power, unless the piece is normal."""
        return Fraction(0)

    @property
    def span(self) -> Fraction | None:
        """The greatest common divisor of the values, if they are rational and discrete."""
        return None

    def top_mass(self) -> Interval:
        """The mass at the supremum."""
        return ZERO

    def frequency(self) -> Fraction:
        """About how fast the transform oscillates along a vertical line. For estimates of time."""
        return Fraction(0)

    @property
    def terms(self) -> int:
        """About how many exponentials and logarithms the transform takes. For estimates of time."""
        return 1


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
