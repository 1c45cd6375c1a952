"""Likelihood ratios and posterior odds, kept exactly as products of powers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Protocol

from flint import arb, fmpz

from .balls import ball, log, precision, total
from .errors import InputError
from .interval import Interval
from .rationals import height
from .ratios import coprime_base, exponents

_MAX_EXPANDED_BITS = 200_000


class Base(Protocol):
    """A positive number that is not known to be rational."""

    def log(self) -> arb: ...


@dataclass(frozen=True)
class Odds:
    """e^exponent · Π base^power in favour of θ1, unless one state is `certain`."""

    powers: tuple[tuple[Fraction | Base, Fraction], ...] = ()
    exponent: Fraction = Fraction(0)
    certain: Literal[1, 2] | None = None

    @classmethod
    def of(cls, p: Fraction, q: Fraction, power: Fraction | int = 1) -> Odds:
        """(p/q)^power."""
        if power == 0:
            return cls()
        if p and q:
            return cls(((p / q, Fraction(power)),))
        if p or q:
            return cls(certain=1 if p else 2)
        raise InputError("this outcome is impossible under both states")

    @classmethod
    def of_trials(
        cls, p: Fraction, q: Fraction, successes: Fraction | int, failures: Fraction | int
    ) -> Odds:
        """After trials whose chance of success is p under θ1, and q under θ2."""
        return cls.product([cls.of(p, q, successes), cls.of(1 - p, 1 - q, failures)])

    @classmethod
    def product(cls, factors: Iterable[Odds]) -> Odds:
        powers: dict[Fraction | Base, Fraction] = {}
        exponent = Fraction(0)
        certain = None
        for factor in factors:
            if certain and factor.certain and certain != factor.certain:
                raise InputError("the outcomes and the prior rule out both states")
            certain = certain or factor.certain
            exponent += factor.exponent
            for base, power in factor.powers:
                powers[base] = powers.get(base, Fraction(0)) + power
        return cls(tuple((b, power) for b, power in powers.items() if power), exponent, certain)

    def __pow__(self, power: Fraction | int) -> Odds:
        """For a power that is positive, if a state is certain."""
        powers = tuple((base, own * power) for base, own in self.powers)
        return Odds(powers, self.exponent * power, self.certain)

    def sign(self) -> int:
        """The sign of the logarithm, which must not be zero."""
        bits = 64
        while True:
            with precision(bits):
                if not (logarithm := self.log()).contains(0):
                    return 1 if logarithm > 0 else -1
            bits *= 2

    def log(self) -> arb:
        logs = (
            ball(power) * (log(base) if isinstance(base, Fraction) else base.log())
            for base, power in self.powers
        )
        return ball(self.exponent) + total(logs)

    def enclosed(self, bits: int) -> Interval:
        """The value to a relative error of about 2^−bits, and exactly where it is rational."""
        if self.certain:
            return Interval.of(math.inf if self.certain == 1 else 0)
        if (exact := self.rational()) is not None:
            return Interval.of(exact)
        with precision(bits + 32):
            lost = max(0, bits + 32 - self.log().rel_one_accuracy_bits())
        with precision(bits + 96 + lost):
            return Interval.exp(self.log())

    def rational(self) -> Fraction | None:
        """The value, where it is plainly rational and of moderate size."""
        if self.exponent or len(self.rational_bases) < len(self.powers):
            return None
        members = coprime_base(self.rational_bases)
        powers = self.coordinates(members)
        pairs = [(Fraction(m), power) for m, power in zip(members, powers, strict=True) if power]
        expanded_bits = sum(height(m) * max(abs(x.numerator), x.denominator) for m, x in pairs)
        if expanded_bits > _MAX_EXPANDED_BITS:
            return None
        value = Fraction(1)
        for member, power in pairs:
            root = int(fmpz(int(member)).root(power.denominator))
            if root**power.denominator != member:
                return None
            value *= Fraction(root) ** power.numerator
        return value

    @property
    def rational_bases(self) -> list[Fraction]:
        return [base for base, _ in self.powers if isinstance(base, Fraction)]

    def coordinates(self, members: Sequence[int]) -> list[Fraction]:
        """The power of each member of a coprime base. All our own bases must be rational."""
        powers = [Fraction(0)] * len(members)
        for base, (_, power) in zip(self.rational_bases, self.powers, strict=True):
            vector = exponents(base, members) or ()
            powers = [old + power * step for old, step in zip(powers, vector, strict=True)]
        return powers


E = Odds(exponent=Fraction(1))
