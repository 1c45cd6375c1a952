"""Panjer's class of counts: E z^K = (1 + p·(z − 1))^trials, where p = mean/trials.

That is binomial for whole trials, and negative binomial for negative ones. With no trials it is
the limit e^(mean·(z − 1)), which is Poisson.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, log, within
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.rationals import height

from ..numerics.power_series import logarithm
from .piece import (
    ZERO,
    Ball,
    CountStep,
    Extent,
    Piece,
    PieceTransform,
    PolarForm,
    exponential_taylor,
    log1p,
)

_LONGEST_POWER = 10_000  # bits; a longer power of a fraction is enclosed
_LONGEST_LIST = 5_000_000  # bits, in all the exact masses of a binomial piece


@dataclass(frozen=True)
class Count(Piece):
    """`scale` times a count K that is not constant. The scale may be negative."""

    mean: Fraction
    trials: Fraction | None = None
    scale: Fraction = Fraction(1)

    @cached_property
    def chance(self) -> Fraction:
        """p, which is negative for a negative binomial count, and 0 for a Poisson count."""
        return self.mean / self.trials if self.trials else Fraction(0)

    @property
    def variance(self) -> Fraction:
        return self.mean * (1 - self.chance)

    @cached_property
    def most(self) -> int | None:
        """The largest value of K, if it has one."""
        return int(self.trials) if self.trials and self.trials > 0 else None

    def complement(self) -> Count:
        """The failures of a binomial count. With the opposite scale they differ by a constant."""
        return Count((1 - self.chance) * self.mean / self.chance, self.trials, -self.scale)

    # As a piece of a step.

    def scaled(self, factor: Fraction) -> Count:
        return replace(self, scale=self.scale * factor)

    def merged(self, other: Piece) -> Piece | None:
        if isinstance(other, Count) and (other.scale, other.chance) == (self.scale, self.chance):
            mean = self.mean + other.mean
            return Count(mean, mean / self.chance if self.chance else None, self.scale)
        return None

    def transform(self) -> PieceTransform:
        scale, mean, trials = ball(self.scale), ball(self.mean), ball(self.trials or 0)
        p, q = ball(self.chance), ball(1 - self.chance)

        def of_poisson(s: Ball) -> Ball:
            return (s * scale).expm1() * mean

        def cgf(s: Ball) -> Ball:
            return log1p((s * scale).expm1() * p) * trials

        def slope(s: acb) -> acb:
            return mean * scale / (p + q * (-scale * s).exp())

        def whole_power(s: acb) -> acb:
            """It has no cut."""
            one_trial = q + p * (scale * s).exp()
            return _complex_power(one_trial if self.most else 1 / one_trial, exponent)

        if self.trials is None:
            return PieceTransform.of_cgf(of_poisson, lambda s: mean * scale * (scale * s).exp())
        if self.trials.denominator > 1:
            return PieceTransform.of_cgf(cgf, slope)
        exponent = abs(int(self.trials))
        return PieceTransform(
            whole_power, slope, None if self.most else cgf
        )  # a binomial has zeros

    def cgf_series(self, count: int) -> list[Interval]:
        first, *rest = exponential_taylor(Interval.of(self.scale), count)
        if self.trials is None:
            return [ZERO, *(term * self.mean for term in rest)]
        one_trial = [first, *(term * self.chance for term in rest)]
        return [term * self.trials for term in logarithm(one_trial)]

    def support(self) -> Extent:
        return Extent.between(ZERO, Interval.of(self.most or math.inf) * self.scale)

    def pole(self) -> arb | None:
        return log(1 - 1 / self.chance) / ball(self.scale) if self.chance < 0 < self.scale else None

    def polar_form(self) -> PolarForm | None:
        """The gap is 1 + p·(e^(scale·s) − 1)."""
        if not self.chance < 0 < self.scale:
            return None
        scale, odds = ball(self.scale), ball(-self.chance)
        name, order = (self.scale, self.chance), -self.mean / self.chance
        return PolarForm(name, order, lambda s: odds * scale * (scale * s).exp())

    def overshoot_transform(self, root: arb) -> arb:
        """What remains is at most one more than a new count, or than a geometric one."""
        is_heavier_far_out = self.trials is not None and -1 < self.trials < 0
        new = Count(-self.chance, Fraction(-1), self.scale) if is_heavier_far_out else self
        return (root * ball(self.scale)).exp() * new.transform().value(acb(root)).real

    def as_count(self) -> CountStep:
        return CountStep(self.scale, lambda: ball(self.mean), self.trials)

    def as_exponential_sum(self, most: int) -> dict[Fraction, Fraction] | None:
        masses = self.exact_masses(_LONGEST_LIST) if self.most and self.most < most else None
        return {k * self.scale: mass for k, mass in enumerate(masses)} if masses else None

    @property
    def span(self) -> Fraction:
        return abs(self.scale)

    def top_mass(self) -> Interval:
        if self.scale > 0:
            return _power(self.chance, Fraction(self.most)) if self.most else ZERO
        if self.trials is None:
            return Interval.exp(-ball(self.mean))
        return _power(1 - self.chance, self.trials)

    def frequency(self) -> Fraction:
        return abs(self.scale)

    # The sum of t counts has the masses g(t, k) = exp(log_base_measure(t, k) + k·η + t·ψ).

    def exact_masses(self, most_bits: int) -> list[Fraction] | None:
        """Those of one binomial count, unless they are longer than this in all."""
        n, p = self.most, self.chance
        if n is None or n * n * height(p) > most_bits:
            return None
        return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]

    def mass(self, t: int, k: int) -> arb:
        if k < 0 or (self.most and k > t * self.most):
            return arb(0)
        eta, psi = self._natural()
        return (self._log_base_measure(arb(t), arb(k)) + k * eta + t * psi).exp()

    def mass_ratios(self, t: int, k: int, length: int) -> list[arb]:
        """g(t, j − 1)/g(t, j) for j = k, k − 1, …, `length` of them."""
        if self.trials is None:
            inverse = 1 / (t * ball(self.mean))
            return [inverse * (k - i) for i in range(length)]
        top, bottom = self.trials.as_integer_ratio()
        odds = ball(self._odds_of_failure) * bottom
        failures = t * top - (k - 1) * bottom
        possible = range(min(length, k))  # no count is negative
        ratios = [odds * (k - i) / (failures + i * bottom) for i in possible]
        return ratios + [arb(0)] * (length - len(ratios))

    def divergence(self, mean: Fraction) -> arb:
        """KL(the count with that mean ‖ this count)."""
        eta, psi = replace(self, mean=mean)._natural()
        own_eta, own_psi = self._natural()
        return ball(mean) * (eta - own_eta) + psi - own_psi

    @property
    def cancelled_bits(self) -> int:
        """About how many bits `mass` loses, beyond those of the count itself."""
        return (int(abs(self.trials or Fraction(0))) // int(self.mean + 1) // 2).bit_length()

    @cached_property
    def _odds_of_failure(self) -> Fraction:
        return 1 / self.chance - 1

    def _natural(self) -> tuple[arb, arb]:
        """η and ψ."""
        if self.trials is None:
            return log(self.mean), -ball(self.mean)
        return log(abs(1 / self._odds_of_failure)), ball(self.trials) * log(1 - self.chance)

    def _log_base_measure(self, t: arb, k: arb) -> arb:
        if self.trials is None:
            return k * t.log() - (k + 1).lgamma()
        trials = t * ball(self.trials)
        if self.trials < 0:
            return (k - trials).lgamma() - (-trials).lgamma() - (k + 1).lgamma()
        return (trials + 1).lgamma() - (k + 1).lgamma() - (trials + 1 - k).lgamma()


def _power(base: Fraction, exponent: Fraction) -> Interval:
    if exponent.denominator == 1 and height(base) * abs(exponent) <= _LONGEST_POWER:
        return Interval.of(base ** int(exponent))
    return Interval.exp(log(base) * ball(exponent))


def _complex_power(base: acb, exponent: int) -> acb:
    """Repeated squaring widens a wide ball past the disc of radius |base|^exponent."""
    found = base**exponent
    radius = base.abs_upper() ** exponent
    if not base.is_finite() or found.rad() < radius:
        return found
    side = error_term(within(radius))
    return acb(side, side)
