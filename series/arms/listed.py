"""Arms with finitely many steps, seen through balls."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, ctx

from keener.exact.laws.finite import UNINFORMATIVE, Atom, FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, log, precision, total
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.odds import Odds

from ..laws.atoms import RatiosPiece, TiltedPiece
from ..laws.law import StepLaw
from .arm import ArmLaw, Step


def tilted_mass(atom: Atom) -> arb:
    return (ball(atom.p) * ball(atom.q)).sqrt()


class ListedArm(ArmLaw):
    is_listed = True

    @abstractmethod
    def _steps(self) -> list[Step]:
        """Return the finite steps in increasing order, computed anew."""

    def steps(self) -> list[Step]:
        if ctx.prec not in self._steps_by_precision:
            self._steps_by_precision.clear()
            self._steps_by_precision[ctx.prec] = self._steps()
        return self._steps_by_precision[ctx.prec]

    @cached_property
    def _steps_by_precision(self) -> dict[int, list[Step]]:
        return {}

    @cached_property
    def transform_terms(self) -> int:
        with precision(64):
            return len(self.steps())

    def transform(self, s: acb) -> acb:
        shift = s - 0.5
        return sum((weight * (shift * size).exp() for size, weight in self.steps()), acb(0))

    def information(self) -> arb:
        return total(size * weight * (size / 2).exp() for size, weight in self.steps())

    def largest_step(self) -> arb:
        return self.steps()[-1].size


@dataclass(frozen=True)
class FiniteArm(ListedArm):
    """Steps whose masses under both states are rational."""

    law: FiniteLaw

    @property
    def finite(self) -> FiniteLaw:
        return self.law

    def mirror(self) -> FiniteArm:
        return self._mirror

    @cached_property
    def _mirror(self) -> FiniteArm:
        return FiniteArm(self.law.mirror())

    def _steps(self) -> list[Step]:
        return [Step(log(atom.ratio), tilted_mass(atom)) for atom in self.law.atoms]

    def step_law(self) -> StepLaw | None:
        if min(self.law.mass) < 1:
            return None
        if self.lattice:
            return LatticeArm(self.lattice).step_law()
        if len(self.law.atoms) > 2:
            return StepLaw.of(RatiosPiece(self.law))
        failure, success = self.law.atoms
        at_zero = Odds.of(*failure)
        per_unit = Odds.product([Odds.of(*success), at_zero**-1])
        return StepLaw.binomial(1, success.q).log_ratio(at_zero, per_unit)


@dataclass(frozen=True)
class LatticeArm(ListedArm):
    """Steps k·log r, where r may be irrational."""

    law: LatticeLaw

    @property
    def lattice(self) -> LatticeLaw:
        return self.law

    @cached_property
    def finite(self) -> FiniteLaw | None:
        ratio = None if self.law.is_wide else self.law.ratio.rational
        if ratio is None:
            return None
        theta1 = [m * ratio**k if self.law.state == 2 else m for k, m in self.law.masses]
        theta2 = [m / ratio**k if self.law.state == 1 else m for k, m in self.law.masses]
        return FiniteLaw.of(theta1, theta2)

    def mirror(self) -> LatticeArm:
        return self._mirror

    @cached_property
    def _mirror(self) -> LatticeArm:
        return LatticeArm(self.law.mirror())

    def _steps(self) -> list[Step]:
        spacing = self.law.spacing()
        half = spacing / (2 if self.law.state == 2 else -2)
        return [Step(k * spacing, ball(mass) * (k * half).exp()) for k, mass in self.law.masses]

    def step_law(self) -> StepLaw:
        return StepLaw((TiltedPiece(self.law),), Odds(((self.law.base, Fraction(1)),)))


@dataclass(frozen=True)
class OneStepArm(ListedArm):
    """One outcome is certain in one state, and every other outcome reveals the other state."""

    ratio: Odds  # of that outcome, which is not 1

    def mirror(self) -> OneStepArm:
        return OneStepArm(self.ratio**-1)

    def _steps(self) -> list[Step]:
        size = self.ratio.log()
        return [Step(size, (-abs(size) / 2).exp())]

    @property
    def rises(self) -> bool:
        return self.ratio.sign() > 0

    @property
    def reveals(self) -> bool:
        return not self.rises

    @property
    def may_tie(self) -> bool:
        return False

    @property
    def rational_ratios(self) -> list[Fraction]:
        return self.ratio.rational_bases


def one_finite_step(ratio: Odds) -> ArmLaw:
    """As a `OneStepArm`, but with exact masses where they are short."""
    if ratio.certain:
        return FiniteArm(FiniteLaw(()))
    if (exact := ratio.rational()) is None:
        return OneStepArm(ratio)
    return FiniteArm(FiniteLaw.of([min(exact, Fraction(1))], [min(1 / exact, Fraction(1))]))


class Scores(NamedTuple):
    """An arm of scores, of which `unit` make one step of its lattice."""

    arm: LatticeArm
    unit: Fraction


UNINFORMATIVE_ARM = FiniteArm(UNINFORMATIVE)
