"""A walk whose steps get independent noise N(±ε, 2ε); see docs/methods/smoothing.md."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball

from .arm import ArmLaw
from .continuous import NormalWalk


def smoothed(arm: ArmLaw, noise: Fraction) -> ArmLaw:
    """The walk with the noise ε > 0. It is normal if the walk is, or if the walk stands still."""
    if arm.uninformative:
        return NormalWalk(2 * noise)
    if isinstance(arm, NormalWalk):
        return NormalWalk(arm.variance + 2 * noise)
    return SmoothedArm(arm, noise)


@dataclass(frozen=True)
class SmoothedArm(ArmLaw):
    """The noise multiplies the `plain` walk's φ(s) by e^(−εs(1−s))."""

    plain: ArmLaw
    noise: Fraction

    def mirror(self) -> SmoothedArm:
        return SmoothedArm(self.plain.mirror(), self.noise)

    @property
    def reveals(self) -> bool:
        return self.plain.reveals

    @property
    def may_tie(self) -> bool:
        return False

    @property
    def transform_terms(self) -> int:
        return self.plain.transform_terms + 1

    def transform(self, s: acb) -> acb:
        return self.plain.transform(s) * (ball(self.noise) * s * (s - 1)).exp()

    def information(self) -> arb:
        return self.plain.information() + ball(self.noise)
