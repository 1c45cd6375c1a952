"""The step law of an experiment with finitely many outcomes and rational probabilities."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN
from fractions import Fraction
from typing import NamedTuple

from ..numbers import decimals
from ..numbers.algebraic import Algebraic
from ..numbers.errors import InputError
from ..numbers.locks import cached_property
from ..numbers.ratios import common_powers
from ..numbers.reading import MAX_NUMBER_BITS, MAX_NUMBER_DIGITS
from .lattice import LatticeLaw

MAX_OUTCOMES = 5_000
MAX_LAW_DIGITS = 500_000  # outcomes times the digits of their common denominator


class Atom(NamedTuple):
    """A finite step log(p/q), with mass p under θ1 and q under θ2."""

    p: Fraction
    q: Fraction

    @property
    def ratio(self) -> Fraction:
        return self.p / self.q


@dataclass(frozen=True)
class FiniteLaw:
    """The finite steps in increasing order. Missing mass is at +∞ under θ1 and −∞ under θ2."""

    atoms: tuple[Atom, ...]

    @classmethod
    def of(cls, theta1: Iterable[Fraction], theta2: Iterable[Fraction]) -> FiniteLaw:
        """Merge outcomes of equal ratio, and drop those that one state rules out."""
        mass_by_ratio: defaultdict[Fraction, Fraction] = defaultdict(Fraction)
        for p, q in zip(theta1, theta2, strict=True):
            if p and q:
                mass_by_ratio[p / q] += p
        return cls(tuple(Atom(p, p / ratio) for ratio, p in sorted(mass_by_ratio.items())))

    @classmethod
    def bernoulli(cls, p: Fraction, q: Fraction) -> FiniteLaw:
        return cls.of((p, 1 - p), (q, 1 - q))

    @cached_property
    def mass(self) -> Atom:
        """The probability of a finite step under each state."""
        zero = Fraction(0)
        return Atom(sum((p for p, _ in self.atoms), zero), sum((q for _, q in self.atoms), zero))

    @cached_property
    def lattice(self) -> LatticeLaw | None:
        """The same law on the coarsest lattice that holds it, if one does."""
        found = common_powers([atom.ratio for atom in self.atoms])
        if found is None:
            return None
        ratio, steps = found
        masses = tuple(zip(steps, (p for p, _ in self.atoms), strict=True))
        return LatticeLaw(masses, state=1, base=Algebraic.of(ratio))

    def mirror(self) -> FiniteLaw:
        """The law with the two states exchanged."""
        return FiniteLaw(tuple(Atom(q, p) for p, q in reversed(self.atoms)))

    def discounted(self, discount: Fraction) -> FiniteLaw:
        return FiniteLaw(tuple(Atom(discount * p, discount * q) for p, q in self.atoms if discount))

    def moving(self, discount: Fraction) -> tuple[FiniteLaw, Fraction]:
        """The law of the next nonzero step, killed by the discount, and 1 − β·P(X = 0).

        See "Reductions" in docs/methods/series.md.
        """
        leaving = 1 - discount * sum(p for p, q in self.atoms if p == q)
        if leaving == discount == 1:
            return self, leaving  # with all that it has cached
        moves = FiniteLaw(tuple(atom for atom in self.atoms if atom.p != atom.q))
        if leaving == 0:  # the walk stands for ever, and has no moves
            return moves, leaving
        return moves.discounted(discount / leaving), leaving


UNINFORMATIVE = FiniteLaw((Atom(Fraction(1), Fraction(1)),))


def distribution(masses: Sequence[Fraction], field: str) -> tuple[Fraction, ...]:
    """The masses, scaled to a sum of 1."""
    denominator = 1
    for mass in masses:
        if mass < 0:
            raise InputError(f"{field}: {readable(mass)} is negative")
        denominator = math.lcm(denominator, mass.denominator)
        bits = max(denominator, mass.numerator).bit_length()
        if bits > MAX_NUMBER_BITS or len(masses) * bits * math.log10(2) > MAX_LAW_DIGITS:
            raise InputError(
                f"{field}: the common denominator may have at most {MAX_NUMBER_DIGITS:,} digits, "
                f"and {MAX_LAW_DIGITS:,} when counted once for each outcome"
            )
    whole = sum(masses, Fraction(0))
    if whole == 0:
        raise InputError(f"{field}: no outcome has positive probability")
    return tuple(mass / whole for mass in masses)


def readable(number: Fraction) -> str:
    """A few digits that tell the number from 1: its own, or those of the difference."""
    short = decimals.rounded(number, 8, ROUND_HALF_EVEN)
    if Fraction(short) == number:
        return decimals.written(short)
    if short != 1:
        return f"about {decimals.written(short)}"
    difference = decimals.rounded(abs(number - 1), 2, ROUND_HALF_EVEN)
    return f"about 1 {'+' if number > 1 else '-'} {difference:e}"
