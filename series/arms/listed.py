"""Walks with finitely many steps, seen through balls."""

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

from .arm import ArmLaw


class Step(NamedTuple):
    """A finite step log(p/q) and its tilted mass √(pq)."""

    size: arb
    weight: arb


def tilted_mass(atom: Atom) -> arb:
    return (ball(atom.p) * ball(atom.q)).sqrt()


class AtomicArm(ArmLaw):
    """A walk with finitely many steps."""

    @abstractmethod
    def _steps(self) -> list[Step]: ...

    def steps(self) -> list[Step]:
        """The finite steps in increasing order."""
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
class FiniteArm(AtomicArm):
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


@dataclass(frozen=True)
class LatticeArm(AtomicArm):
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


class Scores(NamedTuple):
    """A walk of scores, of which `unit` make one step of its lattice."""

    arm: LatticeArm
    unit: Fraction


STANDING = FiniteArm(UNINFORMATIVE)
