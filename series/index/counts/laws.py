"""The law of a count: g(t, k) = exp(base(t, k) + k·η + t·ψ) is the mass of k in t observations."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, log
from keener.exact.numbers.locks import cached_property


@dataclass(frozen=True)
class Count(ABC):
    """One observation, by its mean."""

    mean: Fraction

    @property
    @abstractmethod
    def variance(self) -> Fraction: ...

    @property
    def cancelled_bits(self) -> int:
        """About how many bits `base` loses, beyond those of the count itself."""
        return 0

    @abstractmethod
    def largest(self, observations: int) -> float:
        """The largest count that is possible."""

    @abstractmethod
    def natural(self) -> tuple[arb, arb]:
        """η and ψ."""

    @abstractmethod
    def base(self, t: arb, k: arb) -> arb:
        """The part of log g(t, k) that does not depend on the mean."""

    @abstractmethod
    def descents(self, t: int, k: int, length: int) -> list[arb]:
        """g(t, j − 1)/g(t, j) for j = k, k − 1, …, `length` of them."""

    def mass(self, t: int, k: int) -> arb:
        if not 0 <= k <= self.largest(t):
            return arb(0)
        eta, psi = self.natural()
        return (self.base(arb(t), arb(k)) + k * eta + t * psi).exp()

    def divergence(self, mean: Fraction) -> arb:
        """KL(law with that mean ‖ this law)."""
        eta, psi = replace(self, mean=mean).natural()
        own_eta, own_psi = self.natural()
        return ball(mean) * (eta - own_eta) + psi - own_psi


@dataclass(frozen=True)
class BinomialCount(Count):
    trials: int

    @property
    def variance(self) -> Fraction:
        return self.mean * (1 - self.mean / self.trials)

    @property
    def cancelled_bits(self) -> int:
        return (self.trials // int(self.mean + 1)).bit_length() - 1

    @cached_property
    def _odds_of_failure(self) -> Fraction:
        return (self.trials - self.mean) / self.mean

    def largest(self, observations: int) -> float:
        return observations * self.trials

    def natural(self) -> tuple[arb, arb]:
        failures = self.trials - self.mean
        return log(self.mean / failures), self.trials * log(failures / self.trials)

    def base(self, t: arb, k: arb) -> arb:
        top = t * self.trials + 1
        return top.lgamma() - (k + 1).lgamma() - (top - k).lgamma()

    def descents(self, t: int, k: int, length: int) -> list[arb]:
        odds = ball(self._odds_of_failure)
        failures = t * self.trials - k + 1
        return [odds * (k - i) / (failures + i) for i in range(length)]


@dataclass(frozen=True)
class PoissonCount(Count):
    @property
    def variance(self) -> Fraction:
        return self.mean

    def largest(self, observations: int) -> float:
        return float("inf")

    def natural(self) -> tuple[arb, arb]:
        return log(self.mean), -ball(self.mean)

    def base(self, t: arb, k: arb) -> arb:
        return k * t.log() - (k + 1).lgamma()

    def descents(self, t: int, k: int, length: int) -> list[arb]:
        inverse = 1 / (t * ball(self.mean))
        return [inverse * (k - i) for i in range(length)]
