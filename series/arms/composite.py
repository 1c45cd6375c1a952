"""An arm whose steps get independent noise N(±ε, 2ε); see docs/methods/smoothing.md."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball

from .arm import ArmLaw
from .family import normal_arm


def smoothed(arm: ArmLaw, noise: Fraction) -> ArmLaw:
    """The arm with the noise ε > 0. It is normal if the arm is, or if the arm stands still."""
    if arm.uninformative or arm.normal_variance:
        return normal_arm((arm.normal_variance or 0) + 2 * noise)
    return SmoothedArm(arm, noise)


@dataclass(frozen=True)
class SmoothedArm(ArmLaw):
    """The noise multiplies the `plain` arm's φ(s) by e^(−εs(1−s))."""

    plain: ArmLaw
    noise: Fraction

    def mirror(self) -> SmoothedArm:
        return SmoothedArm(self.plain.mirror(), self.noise)

    @property
    def unsmoothed(self) -> ArmLaw:
        return self.plain

    @property
    def reveals(self) -> bool:
        return self.plain.reveals

    @property
    def has_density(self) -> bool:
        return True

    @property
    def transform_terms(self) -> int:
        return self.plain.transform_terms + 1

    def transform(self, s: acb) -> acb:
        return self.plain.transform(s) * (ball(self.noise) * s * (s - 1)).exp()

    def information(self) -> arb:
        return self.plain.information() + ball(self.noise)
