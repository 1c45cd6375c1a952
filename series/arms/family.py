"""The arm of two laws of one exponential family, whose step is linear in the outcome."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from flint import acb, arb, ctx

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.odds import E, Odds

from ..laws.count import Count
from ..laws.law import StepLaw, StepTransform
from ..laws.piece import Ball, Cgf
from ..laws.slope import Slope
from .arm import ArmLaw, Reduction
from .listed import UNINFORMATIVE_ARM, one_finite_step

_MAX_LISTED_BITS = 1_000_000  # of all the probabilities of a binomial law that we list


def family_arm(
    first: StepLaw, second: StepLaw, evidence: Callable[[Fraction | int], Odds]
) -> ArmLaw:
    """From the outcome's laws under θ1 and θ2, and the likelihood ratio of each outcome."""
    if first == second:
        return UNINFORMATIVE_ARM
    for law in (first, second):
        if not law.random_pieces:  # any other outcome reveals the state
            return one_finite_step(evidence(Fraction(law.support().low.lower)))
    at_zero = evidence(0)
    per_unit = Odds.product([evidence(1), at_zero**-1])
    under_theta1, under_theta2 = (law.log_ratio(at_zero, per_unit) for law in (first, second))
    ratios = tuple(per_unit.rational_bases + at_zero.rational_bases)
    return FamilyArm(under_theta2, -under_theta1, ratios)


def normal_arm(variance: Fraction) -> ArmLaw:
    """Steps N(±d²/2, d²), given by their variance d², as d itself may be irrational."""
    if not variance:
        return UNINFORMATIVE_ARM
    step = StepLaw.normal(-variance / 2, variance)
    return FamilyArm(step, step)


@dataclass(frozen=True)
class FamilyArm(ArmLaw):
    """A step law with φ(1) = 1. That of the `mirrored` arm is minus its tilt."""

    step: StepLaw
    mirrored: StepLaw
    ratios: tuple[Fraction, ...] = field(default=(), compare=False)  # the bases in its evidence

    def mirror(self) -> FamilyArm:
        return self._mirror

    @cached_property
    def _mirror(self) -> FamilyArm:
        return FamilyArm(self.mirrored, self.step, self.ratios)

    def step_law(self) -> StepLaw:
        return self.step

    def transform(self, s: acb) -> acb:
        unit, phi = self._at_this_precision()
        return phi.cgf(s * unit).exp() if phi.has_cgf else phi(s * unit)

    def cgf(self) -> Cgf | None:
        unit, phi = self._at_this_precision()

        def in_nats(s: Ball) -> Ball:
            return phi.cgf(s * unit)

        return in_nats if phi.has_cgf else None

    def _at_this_precision(self) -> tuple[arb, StepTransform]:
        if ctx.prec not in self._by_precision:
            self._by_precision.clear()
            self._by_precision[ctx.prec] = self.step.base.log(), self.step.transform()
        return self._by_precision[ctx.prec]

    @cached_property
    def _by_precision(self) -> dict[int, tuple[arb, StepTransform]]:
        return {}

    def information(self) -> arb:
        return -self.mirrored.cumulants(2)[1].ball() * self.step.base.log()

    def largest_step(self) -> arb | None:
        highest = self.step.support().high.ball()
        return highest * self.step.base.log() if highest.is_finite() else None

    def same_law(self, other: ArmLaw) -> bool:
        """The law under either state fixes the other, and φ(1) = 1 fixes the constant."""
        if self.finite or not isinstance(other, FamilyArm):
            return super().same_law(other)
        pairs = (self.step, other.step), (self.mirrored, other.mirrored)
        is_alike = any(mine.random_pieces == theirs.random_pieces for mine, theirs in pairs)
        return is_alike and Slope.of(self.step.base, other.step.base).rational == 1

    @cached_property
    def counts(self) -> tuple[Count, Count] | None:
        minus_first, second = self.mirrored.count, self.step.count
        if minus_first is None or second is None:
            return None
        first = minus_first.scaled(Fraction(-1))
        return first if first.scale == second.scale else first.complement(), second

    @cached_property
    def finite(self) -> FiniteLaw | None:
        if self.counts is None:
            return None
        first, second = (count.exact_masses(_MAX_LISTED_BITS) for count in self.counts)
        return FiniteLaw.of(first, second) if first and second else None

    def reduction(self, discount: Fraction) -> Reduction | None:
        """A geometric count goes trial by trial; see "Reductions" in docs/methods/series.md."""
        if self.counts is None or self.counts[0].trials != -1:
            return super().reduction(discount)
        p, q = (1 / (1 + count.mean) for count in self.counts)
        law = FiniteLaw.of((discount * p, 1 - p), (discount * q, 1 - q))
        return Reduction(law, below=1 / p) if p > q else Reduction(law, above=1 / q)

    @property
    def rises(self) -> bool:
        return True

    @property
    def reveals(self) -> bool:
        return False

    @property
    def may_tie(self) -> bool:
        return self.step.may_tie

    @property
    def has_density(self) -> bool:
        return self.step.has_density

    @property
    def rational_ratios(self) -> list[Fraction]:
        return [] if self.has_density else list(self.ratios)

    @property
    def normal_variance(self) -> Fraction | None:
        piece, *others = self.step.random_pieces
        return None if others or self.step.base != E else piece.normal_variance or None

    @property
    def exponential_ratio(self) -> Fraction | None:
        """Under θ2 the step is a constant plus (1 − R) times a standard exponential variable."""
        piece, *others = self.step.random_pieces
        return 1 - scale if not others and (scale := piece.exponential_scale) else None
