"""The slope κ of the line ΣY = nκ, on which the walk of an arm changes sign."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, ends, precision
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.ratios import coprime_base


@dataclass(frozen=True)
class Slope:
    """A fraction, or that multiple of log(top)/log(bottom), which must then be irrational."""

    multiple: Fraction
    logarithms: tuple[Odds, Odds] | None = None

    @classmethod
    def of(cls, top: Odds, bottom: Odds) -> Slope:
        """log(top)/log(bottom), for odds with rational bases.

        The logarithms of coprime integers are independent over the fractions, and by Lindemann's
        theorem so is 1 of them. So the quotient is rational only if all coordinates are in step.
        """
        members = coprime_base(top.rational_bases + bottom.rational_bases)
        above, below = ([odds.exponent, *odds.coordinates(members)] for odds in (top, bottom))
        pairs = list(zip(above, below, strict=True))
        multiple = next(x / y for x, y in pairs if y)
        if all(x == multiple * y for x, y in pairs):
            return cls(multiple)
        return cls(Fraction(1), (top, bottom))

    @property
    def rational(self) -> Fraction | None:
        return None if self.logarithms else self.multiple

    def __add__(self, other: Slope) -> Slope:
        """Two irrational slopes must have the same bottom."""
        if (logarithms := self.logarithms or other.logarithms) is None:
            return Slope(self.multiple + other.multiple)
        _, bottom = logarithms
        assert all(slope.logarithms[1] == bottom for slope in (self, other) if slope.logarithms)
        tops = ((s.logarithms[0] if s.logarithms else bottom) ** s.multiple for s in (self, other))
        return Slope.of(Odds.product(tops), bottom)

    def __mul__(self, factor: Fraction | int) -> Slope:
        return replace(self, multiple=self.multiple * factor)

    def ball(self) -> arb:
        if self.logarithms is None:
            return ball(self.multiple)
        top, bottom = self.logarithms
        return ball(self.multiple) * top.log() / bottom.log()

    def separating_fraction(self, reach: int, with_ties: bool) -> Fraction:
        """A fraction whose line parts the points (n, k) with n ≤ `reach` as ours does.

        None of them is on it. Those on our own line lie below it, if it is `with_ties`.
        """
        if self.logarithms is None:
            nudge = Fraction(1, self.multiple.denominator * (reach + 1))
            return self.multiple + (nudge if with_ties else -nudge)
        bits = 2 * reach.bit_length() + 32
        while True:
            with precision(bits):
                lower, upper = ends(self.ball())
            middle = (lower + upper) / 2
            nearest_short_fraction = middle.limit_denominator(reach)
            if not lower <= nearest_short_fraction <= upper:
                return middle
            bits *= 2
