"""The heavy atoms of a renewal measure of ladder heights, tilted by e^(−x/2)."""

from __future__ import annotations

import math
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import error_term, floor, total

from ..arms.listed import tilted_mass
from ..control.budget import MAX_BYTES, Budget, batches
from ..index.roots import Factorisation
from ..numerics.power_series import renewal_masses
from .keys import Scale, nearest

QUICK_SPAN = 20  # so few roots are found at once
_LIGHT = 2**32  # a state of at most so many units is dropped


class Renewal(NamedTuple):
    """Increasing heights with their tilted masses, and a bound on the tilted mass left out."""

    keys: list[int]
    masses: list[arb]
    omitted: arb

    @classmethod
    def of_lattice(
        cls, law: LatticeLaw, discount: Fraction, scale: Scale, depth: float, budget: Budget
    ) -> Renewal:
        most = scale.most_steps([law.ratio.rational] if law.ratio.rational else [])
        masses, whole = lattice_masses(law, discount, min(lattice_atoms(law, depth), most), budget)
        omitted = error_term(whole - total(masses))
        unit = scale.key(law.ratio) or 0
        return cls([i * unit for i in range(len(masses))], masses, omitted.abs_upper())

    @classmethod
    def of_walk(cls, law: FiniteLaw, scale: Scale, depth: float, budget: Budget) -> Renewal:
        """By time reversal, U is the occupation measure of the walk kept strictly positive.

        Whatever is lost on the way has descendants of at most 1/(1 − ρ) times its mass.
        """
        point = math.ceil(depth / math.log(2)) + _LIGHT.bit_length() - 1
        weights = [tilted_mass(atom) for atom in law.atoms]
        keys = [scale.key(atom.ratio) or 0 for atom in law.atoms]
        occupation = Occupation(keys, weights, point, scale.margin)
        most_steps = scale.most_steps([atom.ratio for atom in law.atoms])
        occupation.run(most_steps, most_atoms(point), budget)

        unit = arb(2) ** -point
        dropped = error_term(occupation.dropped)
        rounded_away = error_term(occupation.rounded_away)
        unfinished = error_term(sum(occupation.layer.values()))
        lost = (dropped + rounded_away + unfinished) * unit
        rho = total(weights)
        descendants = error_term(lost * rho / (1 - rho))

        heights = sorted(occupation.visits)
        masses = [occupation.visits[key] * unit for key in heights]
        return cls(heights, masses, (lost + descendants).upper())


class Occupation:
    """The tilted walk kept strictly positive, with masses in units of 2^−`point`, rounded down."""

    def __init__(self, keys: list[int], weights: list[arb], point: int, margin: int) -> None:
        self.point = point
        self.margin = margin
        rounded = [max(0, nearest(weight * 2**point) - 1) for weight in weights]  # by less than 2
        self.steps = list(zip(keys, rounded, strict=True))
        self.layer = {0: 1 << point}  # the states after the steps taken so far
        self.visits: defaultdict[int, int] = defaultdict(int)  # the sum of the earlier layers
        self.dropped = 0
        self.rounded_away = 0

    def run(self, most_steps: int, room: int, budget: Budget) -> None:
        """Take steps until no state is left, or the next might not fit among `room` atoms."""
        for _ in range(most_steps):
            most_arrivals = len(self.layer) * len(self.steps)  # three take the room of an atom
            if not self.layer or len(self.visits) + most_arrivals // 3 > room:
                return
            self._settle(self._arrivals(budget))

    def _arrivals(self, budget: Budget) -> dict[int, int]:
        """Record the layer, and move it by one step. The masses are in squared units."""
        visits = self.visits
        steps = self.steps
        arrivals: defaultdict[int, int] = defaultdict(int)
        for batch in batches(self.layer.items(), budget):
            for key, mass in batch:
                visits[key] += mass
                for step, weight in steps:
                    arrivals[key + step] += mass * weight
        return arrivals

    def _settle(self, arrivals: dict[int, int]) -> None:
        """The heavy arrivals that are surely positive make the next layer."""
        point = self.point
        margin = self.margin
        # A layer's mass is at most 1, so a rounded weight loses under 2 units, and a shift under 1.
        self.rounded_away += 2 * len(self.steps) + len(arrivals)
        self.layer = {}
        for key, product in arrivals.items():
            mass = product >> point
            if key > margin and mass > _LIGHT:
                self.layer[key] = mass
            elif key != 0 and key >= -margin:  # light, or too close to zero to tell its side
                self.dropped += mass


def lattice_masses(
    law: LatticeLaw, discount: Fraction, count: int, budget: Budget
) -> tuple[list[arb], arb]:
    """The first tilted masses of U(i) = Σ bⱼ·U(i − j), and that of all: 1/(1 − Σ bⱼ·r^(−j/2))."""
    factorisation = Factorisation.of(law, discount)
    root = factorisation.ratio.sqrt()
    heights = [mass / root**j for j, mass in enumerate(factorisation.ascending_heights(), 1)]
    return renewal_masses(heights, count, budget), 1 / (1 - total(heights))


def most_atoms(bits: int) -> int:
    """How many one arm may list, so that both fit in memory."""
    return MAX_BYTES // (2 * (560 + bits))


def lattice_atoms(law: LatticeLaw, depth: float) -> int:
    """How many atoms reach the height 2·depth, where the tilted measure is about e^−depth."""
    return floor(2 * depth / law.spacing()) + 2 if law.masses else 1
