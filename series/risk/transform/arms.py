"""One arm's measure M, less a mass at zero, seen through its transform L."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term, log

from ...arms.arm import ArmLaw
from ...arms.listed import FiniteArm
from ...control.budget import Budget
from ...fourier.aliasing import aliasing
from ...fourier.sampler import Sampler
from ...index.sandwich.ties import tie_mass
from ...numerics.doubles import UNIT, Complexes, Floats
from . import sizes
from .sizes import Mesh

_MOST_UNRESOLVED = 30_000  # samples that must be redone in balls, before we give the arm up


class Logarithms(NamedTuple):
    values: Complexes
    errors: Floats


class ArmMeasure:
    """M − m₀δ₀, where m₀ = `removed` is at most M({0})."""

    def __init__(self, arm: ArmLaw, discount: Fraction, mesh: Mesh, budget: Budget) -> None:
        idle = ties = arb(0)  # the first is not in the samples, and the second is taken off them
        if reduction := arm.reduction(discount):
            moving = FiniteArm(reduction.law)
            ties = _ties(moving, Fraction(1), mesh, budget)
            if arm.is_listed:  # M is that of the moving law, and `idle` at zero
                idle = -log(reduction.tie)
                arm = moving
                discount = Fraction(1)
            else:
                ties -= log(reduction.tie)
        elif arm.is_listed:
            ties = _ties(arm, discount, mesh, budget)
        self._ties = max(float(ties.lower()) * (1 - 4 * UNIT), 0.0)
        self.removed = idle + self._ties

        self._mesh = mesh
        self._sampler = Sampler(arm, discount, mesh.period)
        self.aliasing = aliasing(arm.discounted_transform(discount), Fraction(mesh.period))
        self._balls_left = dict.fromkeys((False, True), sizes.most_balls(mesh, arm))
        self._unresolved = 0

    def logarithms(self, part: slice, half: bool, budget: Budget) -> Logarithms:
        """L − m₀ at t = jδ, or with `half` at (j + 1/2)δ. The worst samples are redone in balls."""
        budget.check()
        values, errors = self._sampler.logarithms(part.start, part.stop - part.start, half)
        for i in self._poor(part, half, errors):
            budget.check()
            sample = self._sampler.logarithm_ball(part.start + i, half)
            values[i] = rounded = complex(sample)
            errors[i] = error_term(float((sample - rounded).abs_upper()))
        if self._ties:
            values.real -= self._ties
            errors += error_term(UNIT * np.abs(values.real))
        return Logarithms(values, errors)

    def _poor(self, part: slice, half: bool, errors: Floats) -> list[int]:
        """Where doubles gave nothing, and where they cost digits, the worst first."""
        tolerance = sizes.tolerance(self._mesh)
        per_index = 6 / self._mesh.period  # an error counts for less at a high frequency
        if errors.max() <= tolerance * (1 + per_index * part.start):
            return []
        harm = errors / (1 + per_index * np.arange(part.start, part.stop))
        unresolved = int(np.isinf(harm).sum())
        self._unresolved += unresolved
        if self._unresolved > _MOST_UNRESOLVED:
            raise ArithmeticError("doubles cannot resolve this arm")
        (poor,) = np.nonzero(harm > tolerance)
        count = max(unresolved, min(len(poor), self._balls_left[half]))
        self._balls_left[half] -= count
        worst: list[int] = poor[np.argsort(-harm[poor], kind="stable")[:count]].tolist()
        return worst


def _ties(arm: ArmLaw, discount: Fraction, mesh: Mesh, budget: Budget) -> arb:
    if len(arm.steps()) < 2:
        return arb(0)
    return tie_mass(arm, discount, 2 * mesh.size.bit_length() - 6, budget).least
