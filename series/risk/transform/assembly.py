"""All that a run computes before it sees a prior."""

import math
from fractions import Fraction

import numpy as np
from flint import arb

from keener.exact.numbers.interval import Interval

from ...control.budget import Budget
from ...index.epochs import epochs
from ..pair import SINGULAR, Pair
from . import sizes
from .arms import ArmMeasure
from .brackets import CosineSums, unit_atom
from .curve import ArmScale, BracketedCost, KnownAtom
from .sizes import Mesh
from .spectrum import LogSpectrum


def least_cost(pair: Pair, mesh: Mesh, budget: Budget) -> BracketedCost:
    """Raises ArithmeticError where doubles fail."""
    if mesh.period < sizes.LEAST_PERIOD or mesh.size % sizes.SIZE_UNIT:
        raise ValueError("the bounds do not hold on this mesh")
    mirrored_a, b = pair.arms
    arms = SINGULAR if mirrored_a is SINGULAR else mirrored_a.mirror(), b
    measures = [
        ArmMeasure(arm, Fraction(1) if arm is SINGULAR else pair.discount, mesh, budget)
        for arm in arms
    ]
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        spectrum = LogSpectrum(measures[0], measures[1], mesh, budget)
        sums = CosineSums(mesh, spectrum.exponentials, budget)
    scales = []
    for arm, measure, index in zip(arms, measures, pair.indices, strict=True):
        whole = _series(index)
        if arm is SINGULAR:  # its maximum is 0, so all of S is a plain factor
            scales.append(ArmScale(whole, arb(0)))
        else:
            scales.append(ArmScale(measure.removed, whole - measure.removed))
    return BracketedCost(mesh, sums, scales[0], scales[1], _known_atom(pair, mesh, budget))


def _series(index: Interval) -> arb:
    """S = −log V."""
    at_lower, at_upper = (-Interval.of(end).ball().log() for end in (index.lower, index.upper))
    return at_lower.union(at_upper)


def _known_atom(pair: Pair, mesh: Mesh, budget: Budget) -> KnownAtom | None:
    """K·ν({0}) ≥ K = 1/(T+w(A)·T−w(B)). It is worth its time only if a prior is near it."""
    reach = sizes.atom_reach(mesh, pair.gaps)
    if pair.queries.nearest >= reach:
        return None
    bits = max(4, math.ceil(math.log2(8 * sizes.atom_mass(pair.gaps) / mesh.step)))
    mass = Interval.of(1)
    for arm in pair.arms:
        if arm is not SINGULAR:
            found, _ = epochs(arm, pair.discount, bits, budget.share(0.2), "epochs")
            mass /= found.down_weak
    return KnownAtom(Fraction(mass.lower), CosineSums(mesh, unit_atom, budget), reach)
