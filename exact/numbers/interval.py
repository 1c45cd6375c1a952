"""Intervals with exact ends: arithmetic, and comparisons that refuse to guess."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from typing import Self, TypeAlias

from flint import arb

from . import decimals
from .balls import ball, midpoint
from .locks import cached_property
from .rationals import from_decimal, height, to_fmpq, to_fraction
from .reading import as_reported

End: TypeAlias = Fraction | float  # a float is ±inf

_LONG = 2000  # bits, past which FLINT's fractions are quicker than Python's
_EXTREME = 2**200_000  # the end of a ball beyond this, or its inverse, moves out to 0 or infinity
_EXTREME_BALL = arb(_EXTREME)


class Undecided(ArithmeticError):
    """The enclosure is too wide to answer."""


@dataclass(frozen=True, eq=False, repr=False)
class Interval:
    lower: End
    upper: End

    def __post_init__(self) -> None:
        if not self.lower <= self.upper:
            raise ValueError("the lower end of an interval is above its upper end")

    @staticmethod
    def of(value: object) -> Interval:
        """A number, an infinity, or a ball rounded outward at the working precision."""
        if isinstance(value, Interval):
            return value
        if isinstance(value, arb):
            if not value.is_finite():
                return Interval(-math.inf, math.inf)
            return Interval(_end(value.lower(), upward=False), _end(value.upper(), upward=True))
        if isinstance(value, float) and math.isinf(value):
            return Interval(value, value)
        number = as_reported(value, "number")
        return Interval(number, number)

    @staticmethod
    def exp(value: arb) -> Interval:
        """e^value, end by end, so that a wide ball is not widened further."""
        lower, upper = (Interval.of(end.exp()) for end in (value.lower(), value.upper()))
        return Interval(max(lower.lower, Fraction(0)), upper.upper)

    def ball(self) -> arb:
        lower, upper = (
            arb(x) if isinstance(x, float) else ball(x) for x in (self.lower, self.upper)
        )
        return lower.union(upper)

    @property
    def point(self) -> End | None:
        return self.lower if self.lower == self.upper else None

    @cached_property
    def width(self) -> End:
        return Fraction(0) if self.lower == self.upper else _sum(self.upper, -self.lower)

    @cached_property
    def digits(self) -> float:
        """The largest whole D ≥ 0 with a relative width of at most 10^−D; infinite for a point."""
        width = self.width
        least = max(self.lower, -self.upper)
        if width == 0:
            return math.inf
        if isinstance(width, float) or isinstance(least, float) or least < width:
            return 0
        return decimals.exponent(Fraction(_product(least, 1 / width)))

    @property
    def mid(self) -> End:
        """The point halfway between the ends. It need not be the true value."""
        if self.lower == -self.upper:
            return Fraction(0)
        return _sum(self.lower, self.upper) / 2

    def outward(self, digits: int) -> Interval:
        """The narrowest interval round this one whose ends have `digits` significant digits."""
        lower, upper = (
            end if isinstance(end, float) else from_decimal(decimals.rounded(end, digits, rounding))
            for end, rounding in ((self.lower, ROUND_FLOOR), (self.upper, ROUND_CEILING))
        )
        return Interval(lower, upper)

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.lower, other.lower), max(self.upper, other.upper))

    def __and__(self, other: Interval) -> Interval:
        return Interval(max(self.lower, other.lower), min(self.upper, other.upper))

    def __neg__(self) -> Self:
        return type(self)(-self.upper, -self.lower)

    def __abs__(self) -> Self:
        return type(self)(max(self.lower, -self.upper, Fraction(0)), max(self.upper, -self.lower))

    def __add__(self, other: object) -> Self:
        addend = Interval.of(other)
        return type(self)(_sum(self.lower, addend.lower), _sum(self.upper, addend.upper))

    def __sub__(self, other: object) -> Self:
        return self + -Interval.of(other)

    def __rsub__(self, other: object) -> Self:
        return -self + other

    def __mul__(self, other: object) -> Self:
        factor = Interval.of(other)
        if self.lower >= 0 and factor.lower >= 0:
            return type(self)(
                _product(self.lower, factor.lower), _product(self.upper, factor.upper)
            )
        ends = [
            _product(a, b) for a in (self.lower, self.upper) for b in (factor.lower, factor.upper)
        ]
        return type(self)(min(ends), max(ends))

    def __truediv__(self, other: object) -> Self:
        return self * (1 / Interval.of(other))

    def __rtruediv__(self, other: object) -> Self:
        """An interval that starts at zero has an inverse that ends at +inf."""
        if self.lower < 0 <= self.upper:
            return type(self)(-math.inf, math.inf)
        return type(self)(_inverse(self.upper), _inverse(self.lower)) * other

    __radd__, __rmul__ = __add__, __mul__

    def __contains__(self, other: object) -> bool:
        inner = Interval.of(other)
        return self.lower <= inner.lower and inner.upper <= self.upper

    def overlaps(self, other: object) -> bool:
        theirs = Interval.of(other)
        return self.lower <= theirs.upper and theirs.lower <= self.upper

    def __lt__(self, other: object) -> bool:
        theirs = Interval.of(other)
        return self._decided(self.upper < theirs.lower, self.lower >= theirs.upper)

    def __le__(self, other: object) -> bool:
        theirs = Interval.of(other)
        return self._decided(self.upper <= theirs.lower, self.lower > theirs.upper)

    def __gt__(self, other: object) -> bool:
        return not self <= other

    def __ge__(self, other: object) -> bool:
        return not self < other

    def __eq__(self, other: object) -> bool:
        """True for one and the same point, or for two copies of one result."""
        if isinstance(other, Interval) and self._fields() == other._fields():
            return True
        if not (isinstance(other, Interval | str) or hasattr(other, "__float__")):
            return NotImplemented
        theirs = Interval.of(other)
        return self._decided(self.width == 0 and theirs in self, not self.overlaps(theirs))

    def _fields(self) -> list[object]:
        return [getattr(self, field.name) for field in fields(self)]

    def __repr__(self) -> str:
        lower, upper = (
            end if isinstance(end, float) else decimals.written(decimals.rounded(end, 20, rounding))
            for end, rounding in ((self.lower, ROUND_FLOOR), (self.upper, ROUND_CEILING))
        )
        return f"Interval[{lower}, {upper}]"

    def __reduce__(self) -> tuple[object, ...]:
        ends = self.lower, self.upper
        return Interval, tuple(end if isinstance(end, float) else Fraction(end) for end in ends)

    def __hash__(self) -> int:
        return hash(self.lower if self.lower == self.upper else (self.lower, self.upper))

    def __bool__(self) -> bool:
        return self != 0

    def _decided(self, surely: bool, surely_not: bool) -> bool:
        if not (surely or surely_not):
            raise Undecided("the intervals overlap, so the comparison needs more digits")
        return surely


NONNEGATIVE = Interval(Fraction(0), math.inf)
AT_LEAST_ONE = Interval(Fraction(1), math.inf)
UNIT = Interval(Fraction(0), Fraction(1))


def _end(point: arb, upward: bool) -> End:
    sign = 1 if point > 0 else -1
    away_from_zero = upward == (sign > 0)
    if abs(point) > _EXTREME_BALL:
        return sign * math.inf if away_from_zero else Fraction(sign * _EXTREME)
    if not point.is_zero() and abs(point) * _EXTREME_BALL < 1:
        return Fraction(sign if away_from_zero else 0, _EXTREME)
    return midpoint(point)


def _sum(a: End, b: End) -> End:
    """Python would turn a huge fraction into a float to add an infinity to it."""
    if isinstance(a, float) or isinstance(b, float):
        return sum(x for x in (a, b) if isinstance(x, float))
    return to_fraction(to_fmpq(a) + to_fmpq(b)) if height(a) > _LONG else a + b


def _product(a: End, b: End) -> End:
    """Zero times infinity is zero."""
    if a == 0 or b == 0:
        return Fraction(0)
    if isinstance(a, float) or isinstance(b, float):
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return to_fraction(to_fmpq(a) * to_fmpq(b)) if height(a) > _LONG else a * b


def _inverse(x: End) -> End:
    if isinstance(x, float):
        return Fraction(0)
    return 1 / x if x else math.inf
