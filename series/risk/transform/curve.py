"""The least cost r(x) = √x·F(log x) and its tangents, from the brackets of F."""

from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.numbers.balls import ball, error_term, log, precision, up_to
from keener.exact.numbers.interval import UNIT, Interval

from ...control.method import one_thread
from ..pair import UNKNOWN_TANGENT, CostTangent, LeastCost
from .brackets import CosineSums, Integrals
from .chords import Knot, supporting_line
from .sizes import Mesh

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
