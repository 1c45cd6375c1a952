"""The least cost r(x) = √x·F(log x) and its tangents, from the brackets of F."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import arb

from keener.exact.numbers.balls import ball, error_term, log, precision, up_to
from keener.exact.numbers.interval import UNIT, Interval

from ...control.budget import Budget
from ...control.method import one_thread
from ...index.value import epochs
from ..pair import SINGULAR, UNKNOWN_TANGENT, CostTangent, LeastCost, Pair
from . import sizes
from .brackets import CosineSums, Integrals, unit_atom
from .sizes import Mesh
from .spectrum import ArmMeasure, LogSpectrum

_BITS = 160
_CHORDS = 0, 0.5, 2, 8, 64  # their lengths, in units of h


class ArmScale(NamedTuple):
    """An arm's S is `removed` + `rest`, and the sums know only of the rest."""

    removed: arb
    rest: arb


class KnownAtom(NamedTuple):
    """ν({0})·K is at least `mass`. It is taken out for |u| ≤ `reach`, with a unit atom's `sums`."""

    mass: Fraction
    sums: CosineSums
    reach: float


class BracketedCost(LeastCost):
    """Inside, costs are those of the measures without their removed masses, at x′ = eʷ."""

    def __init__(
        self, mesh: Mesh, sums: CosineSums, a: ArmScale, b: ArmScale, atom: KnownAtom | None
    ) -> None:
        self._mesh = mesh
        self._sums = sums
        self._a = a
        self._b = b
        self._atom = atom
        self._threshold = a.rest - b.rest  # the w at which u = 0
        self._height = ((a.rest + b.rest) / 2).exp()  # 1/√(V_A·V_B)

    def tangent(self, x: Interval, y: Interval) -> CostTangent:
        if not (isinstance(x.lower, Fraction) and isinstance(x.upper, Fraction) and x.lower > 0):
            return UNKNOWN_TANGENT
        with precision(_BITS), one_thread("numpy"):
            shift = self._b.removed - self._a.removed
            least = (log(x.lower) + shift).lower()
            most = (log(x.upper) + shift).upper()
            lengths = [arb(k * self._mesh.step) for k in _CHORDS]
            points = [(least - d).lower() for d in lengths] + [(most + d).upper() for d in lengths]
            distance = max((w - self._threshold).abs_upper() for w in points)
            if not distance < self._mesh.period:
                return UNKNOWN_TANGENT
            aliased = self._other_periods(self._mesh.period - distance)
            integrals = self._sums.at(points)
            found = self._from_chords(points, integrals, aliased)
            if self._atom and (least - self._threshold).abs_lower() <= self._atom.reach:
                found &= self._with_the_atom(self._atom, points, integrals, aliased, y)
            scale_a = Interval.of(self._a.removed.exp())
            scale_b = Interval.of(self._b.removed.exp())
        return CostTangent(found.f1 * scale_b, found.f2 * scale_a, found.cost * scale_a)

    def _other_periods(self, d: arb) -> arb:
        """Σ_{n≠0} F(w + nP) ≤ 2.01(2 + d)·e^(−d/2)/√(V_A·V_B) for |u| ≤ P − d, by J ≤ Ĵ."""
        bound = error_term(2.01 * (2 + d) * (-d / 2).exp() * self._height)
        return up_to(bound)

    @staticmethod
    def _from_chords(points: list[arb], integrals: list[Integrals], aliased: arb) -> CostTangent:
        knots = []
        for w, (low, high) in zip(points, integrals, strict=True):
            root = (w / 2).exp()
            knots.append(Knot(root * root, root * (low - aliased).union(high)))
        left = knots[: len(_CHORDS)]
        right = knots[len(_CHORDS) :]
        line = supporting_line(left, right)
        cost = Interval.of(left[0].height).hull(Interval.of(right[0].height))  # r rises with x
        return CostTangent(Interval.of(line.slope), Interval.of(line.intercept), cost)

    def _with_the_atom(
        self, atom: KnownAtom, points: list[arb], whole: list[Integrals], aliased: arb, y: Interval
    ) -> CostTangent:
        """μ less the atom is still positive. The atom itself costs mass·min(x/V_B, 1/V_A)."""
        tilted = ball(atom.mass) * self._height
        units = atom.sums.at([w - self._threshold for w in points])
        others = [
            Integrals(low - tilted * unit.low, high - tilted * unit.high)
            for (low, high), unit in zip(whole, units, strict=True)
        ]
        rest = self._from_chords(points, others, aliased)
        pulls_b = Interval.of(self._b.rest.exp()) * atom.mass
        pulls_a = Interval.of(self._a.rest.exp()) * atom.mass
        to_b = UNIT  # whether the atom's pulls go to B, as they do at a tie
        if y.upper <= 1:
            to_b = Interval.of(1)
        elif y.lower > 1:
            to_b = Interval.of(0)
        capped = Interval(min(y.lower, Fraction(1)), min(y.upper, Fraction(1)))
        return CostTangent(
            rest.f1 + pulls_b * to_b, rest.f2 + pulls_a * (1 - to_b), rest.cost + pulls_a * capped
        )


class Knot(NamedTuple):
    x: arb
    height: arb


class Affine(NamedTuple):
    slope: arb
    intercept: arb


def chord(first: Knot, second: Knot) -> Affine:
    run = second.x - first.x
    slope = (second.height - first.height) / run
    intercept = (second.x * first.height - first.x * second.height) / run
    return Affine(slope, intercept)


def supporting_line(left: list[Knot], right: list[Knot]) -> Affine:
    """Holds every tangent of a concave function between `left[0]` and `right[0]`.

    The other knots lie further out. Towards the right, slopes fall and intercepts rise.
    """
    before = [chord(knot, left[0]) for knot in left[1:]]
    after = [chord(right[0], knot) for knot in right[1:]]
    least_slope = max(line.slope.lower() for line in after)
    most_slope = min(line.slope.upper() for line in before)
    least_intercept = max(line.intercept.lower() for line in before)
    most_intercept = min(line.intercept.upper() for line in after)
    return Affine(least_slope.union(most_slope), least_intercept.union(most_intercept))


def least_cost(pair: Pair, mesh: Mesh, budget: Budget) -> BracketedCost:
    """All that is computed before a prior is seen. Raises ArithmeticError where doubles fail."""
    if mesh.period < sizes.LEAST_PERIOD or mesh.size % sizes.SIZE_UNIT:
        raise ValueError("the bounds do not hold on this mesh")
    mirrored_a, b = pair.arms
    arms = SINGULAR if mirrored_a is SINGULAR else mirrored_a.mirror(), b
    measures = [
        ArmMeasure(arm, Fraction(1) if arm is SINGULAR else discount, mesh, budget)
        for arm, discount in zip(arms, pair.discounts, strict=True)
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
    for arm, discount in pair.sides:
        if arm is not SINGULAR:
            found, _ = epochs(arm, discount, bits, budget.share(0.2), "epochs")
            mass /= found.down_weak
    return KnownAtom(Fraction(mass.lower), CosineSums(mesh, unit_atom, budget), reach)
