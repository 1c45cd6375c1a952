"""The log-likelihood ratios of binomial, geometric and Poisson counts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import ball, log
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.rationals import height

from .arm import ArmLaw, Reduction
from .listed import FiniteArm

_MAX_LISTED_BITS = 1_000_000  # of all the probabilities of a binomial law that we list


@dataclass(frozen=True)
class BinomialWalk(ArmLaw):
    """A step is the sum of those of `trials` Bernoulli trials."""

    theta1: Fraction
    theta2: Fraction
    trials: int

    @cached_property
    def trial(self) -> FiniteArm:
        return FiniteArm(FiniteLaw.bernoulli(self.theta1, self.theta2))

    def mirror(self) -> BinomialWalk:
        return BinomialWalk(self.theta2, self.theta1, self.trials)

    def same_law(self, other: ArmLaw) -> bool:
        """Counting failures in place of successes changes nothing."""
        failures = BinomialWalk(1 - self.theta1, 1 - self.theta2, self.trials)
        return super().same_law(other) or other == failures

    @cached_property
    def finite(self) -> FiniteLaw | None:
        if self.trial.uninformative or not self.trial.finite.atoms:
            return self.trial.finite
        count = self.trials
        bits = height(self.theta1) + height(self.theta2)
        if count > 1 and count * count * bits > _MAX_LISTED_BITS:
            return None
        theta1, theta2 = (
            [math.comb(count, k) * s**k * (1 - s) ** (count - k) for k in range(count + 1)]
            for s in (self.theta1, self.theta2)
        )
        return FiniteLaw.of(theta1, theta2)

    @property
    def rises(self) -> bool:
        return self.trial.rises

    @property
    def reveals(self) -> bool:
        return self.trial.reveals

    @property
    def may_tie(self) -> bool:
        return self.trial.may_tie

    @property
    def rational_ratios(self) -> list[Fraction]:
        return self.trial.rational_ratios

    def transform(self, s: acb) -> acb:
        return self.trial.transform(s) ** self.trials

    def information(self) -> arb:
        return self.trials * self.trial.information()

    def largest_step(self) -> arb:
        return self.trials * self.trial.largest_step()


@dataclass(frozen=True)
class GeometricWalk(ArmLaw):
    """The trials up to a success. Its two probabilities differ, and neither is 0 or 1."""

    theta1: Fraction
    theta2: Fraction

    def mirror(self) -> GeometricWalk:
        return GeometricWalk(self.theta2, self.theta1)

    def reduction(self, discount: Fraction) -> Reduction | None:
        """Trial by trial, with a discount per success; see docs/methods/series.md."""
        p, q = self.theta1, self.theta2
        law = FiniteLaw.of((discount * p, 1 - p), (discount * q, 1 - q))
        return Reduction(law, below=1 / p) if p > q else Reduction(law, above=1 / q)

    def transform(self, s: acb) -> acb:
        p, q = self.theta1, self.theta2
        return _blend(p, q, s) / -(s * log((1 - p) / (1 - q)) + log(1 - q)).expm1()

    def information(self) -> arb:
        trial = FiniteArm(FiniteLaw.bernoulli(self.theta1, self.theta2))
        return trial.information() / ball(self.theta1)


@dataclass(frozen=True)
class PoissonWalk(ArmLaw):
    """A count whose two means differ."""

    theta1: Fraction
    theta2: Fraction

    def mirror(self) -> PoissonWalk:
        return PoissonWalk(self.theta2, self.theta1)

    @property
    def rises(self) -> bool:
        return self.theta2 > 0

    @property
    def reveals(self) -> bool:
        return self.theta2 == 0

    @property
    def may_tie(self) -> bool:
        """A tie would make e^(n(θ1 − θ2)) rational."""
        return False

    @property
    def rational_ratios(self) -> list[Fraction]:
        return [self.theta1 / self.theta2] if self.theta1 and self.theta2 else []

    def transform(self, s: acb) -> acb:
        a, b = self.theta1, self.theta2
        return (_blend(a, b, s) - ball(b) - s * ball(a - b)).exp()

    def information(self) -> arb:
        a, b = self.theta1, self.theta2
        return ball(b - a) + (ball(a) * log(a / b) if a else 0)

    def largest_step(self) -> arb | None:
        return ball(self.theta2 - self.theta1) if self.theta1 < self.theta2 else None


def _blend(p: Fraction, q: Fraction, s: acb) -> acb:
    """p^s·q^(1−s), or 0 for an outcome that one state rules out."""
    return ball(q) * (s * log(p / q)).exp() if p and q else acb(0)
