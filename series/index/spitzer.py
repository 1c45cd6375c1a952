"""The Spitzer series S = Σ βⁿ·mₙ/n of one arm, and what a method that sums it provides.

mₙ = P(Sₙ<0) + P(Sₙ=0) + Q(Sₙ>0) splits S into three half-series, and the index is V = e^−S.
"""

from __future__ import annotations

import itertools
import operator
from abc import abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, ctx

from keener.exact.numbers.balls import ball, error_term, floor, log, magnitude, precision, up_to
from keener.exact.numbers.locks import cached_property

from ..arms.arm import ArmLaw, Reduction
from ..arms.listed import FiniteArm
from ..control.budget import Budget
from ..control.method import Method
from ..numerics.convex import minimiser_brackets

_STEEPEST_DECAY = 10**6  # e^−this is below any accuracy that can be asked for
_SPARE_BITS = 24
_PROBES = 8  # of φ, for its least value: more would save few terms
_ALL_BITS = 10**9  # the accuracy of an exact sum, and minus that of an unbounded one


class Halves(NamedTuple):
    """N = Σ βⁿ·P(Sₙ<0)/n, Z = Σ βⁿ·P(Sₙ=0)/n and G = Σ βⁿ·Q(Sₙ>0)/n."""

    below: arb
    tie: arb
    above: arb

    def mirror(self) -> Halves:
        return Halves(self.above, self.tie, self.below)


@dataclass(frozen=True)
class Sums:
    """Balls round S and its half-series, and how they were got."""

    total: arb
    halves: Halves
    method: str = ""
    terms: int | None = None
    tail: arb | None = None
    needs: float | None = None  # as in Work
    time_limited: bool = False  # likewise

    @classmethod
    def of_halves(cls, halves: Halves) -> Sums:
        return cls(halves.below + halves.tie + halves.above, halves)

    @classmethod
    def of_total(cls, total: arb) -> Sums:
        return cls(total, Halves(up_to(total), up_to(total), up_to(total)))

    def truncated(self, terms: int, tail: arb) -> Sums:
        """Allow for omitted terms that sum to at most `tail`."""
        rest_of_total = error_term(up_to(tail))
        rest_of_half = error_term(up_to(tail))
        halves = Halves(*(half + rest_of_half for half in self.halves))
        total = self.total + rest_of_total
        return replace(self, total=total, halves=halves, terms=terms, tail=tail)

    def accuracy(self, halves: bool) -> int:
        """The bits after the point that are known of S, and of the half-series if they count."""
        balls = (self.total, *self.halves) if halves else (self.total,)
        radii = [value.rad() for value in balls if not value.is_exact()]
        known = (-magnitude(r) if r.is_finite() else -_ALL_BITS for r in radii)
        return min(known, default=_ALL_BITS)

    def useful_bits(self, bits: int) -> int:
        """The precision for what is made of the sums, which may have fallen short of `bits`."""
        return max(min(bits, self.accuracy(halves=False)), 32) + 32


class Series:
    """One convergent series. With `halves`, the three half-series are wanted apart."""

    def __init__(self, arm: ArmLaw, discount: Fraction, halves: bool = False) -> None:
        self.arm = arm
        self.discount = discount
        self.halves = halves
        self.guard = arm.lost_bits(discount) + _SPARE_BITS

    @cached_property
    def reduction(self) -> Reduction | None:
        return self.arm.reduction(self.discount)

    def reduced(self) -> Series:
        """The series with no discount and no idle step, where there is one; else this series."""
        return self._reduced or self

    @cached_property
    def _reduced(self) -> Series | None:
        if self.reduction is None:
            return None
        moving = FiniteArm(self.reduction.law)
        is_reduced = moving == self.arm and self.discount == 1
        return None if is_reduced else Series(moving, Fraction(1), self.halves)

    def restored(self, sums: Sums) -> Sums:
        """From the sums of the `reduced` series to ours."""
        if self.reduction is None:
            return sums
        _, *factors = self.reduction
        shifts = [log(factor) for factor in factors]
        halves = Halves(*map(operator.sub, sums.halves, shifts))
        return replace(sums, total=sums.total - sum(shifts), halves=halves)

    def transform(self, s: arb | float) -> arb:
        """β·φ(s)."""
        return ball(self.discount) * self.arm.transform(acb(s)).real

    def gap(self) -> arb:
        """1 − βρ."""
        return 1 - self.transform(0.5)

    @cached_property
    def decay(self) -> arb:
        """An exact μ > 0 with βⁿ·mₙ ≤ e^(−μn). Any β·φ(s), 0 ≤ s ≤ 1, may serve as e^−μ."""
        with precision(self.guard + 40):
            brackets = minimiser_brackets(lambda s: self.arm.transform(acb(s)).real)
            *_, bracket = itertools.islice(brackets, _PROBES)
            rate = self.transform(bracket.mid()).upper().min(self.transform(0.5).upper())
            return (-rate.max(arb(-_STEEPEST_DECAY).exp()).log()).lower()

    def terms(self, bits: int) -> int:
        """Enough terms for a tail of about 2^−bits."""
        with precision(64):
            return floor(bits * arb.const_log2() / self.decay)

    def tail(self, terms: int) -> arb:
        """Σ_{n>K} βⁿ·mₙ/n ≤ e^(−μ(K+1)) / ((K+1)(1 − e^−μ))."""
        decay = self.decay
        with precision(min(ctx.prec, 64)):
            return (-decay * (terms + 1)).exp() / ((terms + 1) * -(-decay).expm1())


class SumMethod(Method[Sums]):
    """One way to sum a series."""

    def __init__(self, series: Series) -> None:
        self.series = series

    @abstractmethod
    def _sum(self, bits: int, budget: Budget) -> Sums:
        """Return balls round the sums, with radii of about 2^−bits."""

    def _run(self, bits: int, budget: Budget) -> Sums:
        return replace(self._sum(bits, budget), method=self.name)

    def working_bits(self, bits: int) -> int:
        return bits + self.series.guard

    def reached(self, result: Sums, bits: int) -> int:
        return result.accuracy(self.series.halves) + 1 if self.anytime else bits
