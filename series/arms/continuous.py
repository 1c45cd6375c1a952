"""The log-likelihood ratios of normal and gamma observations."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, log

from .arm import ArmLaw
from .listed import STANDING


class Continuous(ArmLaw):
    """A step with a density."""

    @property
    def may_tie(self) -> bool:
        return False


@dataclass(frozen=True)
class NormalWalk(Continuous):
    """Steps N(±d²/2, d²), given by their `variance` d² > 0, as d itself may be irrational."""

    variance: Fraction

    @staticmethod
    def of(variance: Fraction) -> ArmLaw:
        return NormalWalk(variance) if variance else STANDING

    def mirror(self) -> NormalWalk:
        return self

    def transform(self, s: acb) -> acb:
        return (self.information() * s * (s - 1)).exp()

    def information(self) -> arb:
        return ball(self.variance / 2)


@dataclass(frozen=True)
class GammaWalk(Continuous):
    """X = α·log R − (R − 1)·Y, where Y is gamma with rate R ≠ 1 under θ1, and 1 under θ2."""

    ratio: Fraction
    shape: Fraction

    def mirror(self) -> GammaWalk:
        return GammaWalk(1 / self.ratio, self.shape)

    def transform(self, s: acb) -> acb:
        mixed_rate = 1 - s + s * ball(self.ratio)
        return (ball(self.shape) * (s * log(self.ratio) - mixed_rate.log())).exp()

    def information(self) -> arb:
        return ball(self.shape) * (log(self.ratio) + ball(1 / self.ratio - 1))

    def largest_step(self) -> arb | None:
        return ball(self.shape) * log(self.ratio) if self.ratio > 1 else None
