"""The slope κ of the line Kₙ = nκ, on which a walk that follows a count Kₙ changes sign."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, ends, precision
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.ratios import common_powers


@dataclass(frozen=True)
class Slope:
    """A fraction, or that multiple of log(top)/log(bottom), which must then be irrational."""

    multiple: Fraction
    logarithms: tuple[Odds, Odds] | None = None

    @classmethod
    def of_logarithms(cls, top: Fraction, bottom: Fraction) -> Slope:
        """log(top)/log(bottom), for two positive fractions other than 1."""
        if powers := common_powers([top, bottom]):
            return cls(Fraction(*powers[1]))
        one = Fraction(1)
        return cls(one, (Odds.of(top, one), Odds.of(bottom, one)))

    @classmethod
    def of_poisson(cls, first: Fraction, second: Fraction) -> Slope:
        """(a − b)/log(a/b) is irrational, since e^x is for rational x ≠ 0."""
        return cls(Fraction(1), (Odds(exponent=first - second), Odds.of(first, second)))

    @property
    def rational(self) -> Fraction | None:
        return None if self.logarithms else self.multiple

    def __mul__(self, factor: Fraction | int) -> Slope:
        return replace(self, multiple=self.multiple * factor)

    def ball(self) -> arb:
        if self.logarithms is None:
            return ball(self.multiple)
        top, bottom = self.logarithms
        return ball(self.multiple) * top.log() / bottom.log()

    def stand_in(self, reach: int, with_ties: bool) -> Fraction:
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
