"""Arms that are made of others: independent measurements, noise, and a choice that is seen."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import acb, arb

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import ball, total
from keener.exact.numbers.locks import cached_property, imported
from keener.exact.numbers.odds import E, Odds
from keener.exact.numbers.rationals import height

from ..control.budget import Budget
from ..laws.law import StepLaw
from .arm import ArmLaw, Bracket
from .family import FamilyArm, family_arm, normal_arm
from .listed import FiniteArm

_MOST_PRODUCTS = 2_000  # of the outcomes of two finite arms that we multiply out
_MOST_BITS = 1_000_000  # of all their masses


def smoothed(arm: ArmLaw, noise: Fraction) -> ArmLaw:
    """The arm with the noise N(±ε, 2ε), for ε > 0; see docs/methods/smoothing.md."""
    return product_of([(arm, 1), (normal_arm(2 * noise), 1)])


def product_of(factors: Iterable[tuple[ArmLaw, int]]) -> ArmLaw:
    """Independent measurements, of which each arm makes so many. φ is the product of theirs."""
    noise = Fraction(0)
    kept: list[tuple[ArmLaw, int]] = []
    for arm, count in factors:
        if arm.normal_variance:
            noise += count * arm.normal_variance / 2
        elif not arm.uninformative:
            batch = _batch(arm, count)
            kept = _with(kept, batch) if batch else [*kept, (arm, count)]
    match kept:
        case []:
            return normal_arm(2 * noise)
        case [(arm, 1)] if not noise:
            return arm
    return ProductArm(tuple(kept), noise)


def choice_of(choices: Iterable[tuple[ArmLaw, Fraction]]) -> ArmLaw:
    """One of the arms at random, and we see which. φ is the mean of theirs."""
    masses: dict[ArmLaw, Fraction] = {}
    for arm, mass in choices:
        masses[arm] = masses.get(arm, Fraction(0)) + mass
    chosen = ChoiceArm(tuple((arm, mass) for arm, mass in masses.items() if mass))
    if len(chosen.choices) == 1:
        return chosen.choices[0][0]
    is_finite = all(arm.finite for arm, _ in chosen.choices)
    return FiniteArm(chosen.atomic_part()) if is_finite else chosen


def _with(factors: list[tuple[ArmLaw, int]], arm: ArmLaw) -> list[tuple[ArmLaw, int]]:
    for place, (earlier, count) in enumerate(factors):
        if count == 1 and (both := _joined(earlier, arm)):
            return [*factors[:place], (both, 1), *factors[place + 1 :]]
    return [*factors, (arm, 1)]


def _batch(arm: ArmLaw, count: int) -> ArmLaw | None:
    """So many measurements as one arm of the same kind, if they make one."""
    if count == 1:
        return arm
    if (law := arm.finite) and len(law.atoms) == 2 and min(law.mass) == 1:
        p, q = law.atoms[1]
        first, second = (StepLaw.binomial(count, chance) for chance in (p, q))
        return family_arm(first, second, lambda k: Odds.of_trials(p, q, k, count - k))
    half = _batch(arm, count // 2)
    even = half and _joined(half, half)
    return _joined(even, arm) if even and count % 2 else even


def _joined(first: ArmLaw, second: ArmLaw) -> ArmLaw | None:
    """Two measurements as one arm of the same kind, if they make one."""
    if (
        isinstance(first, FamilyArm)
        and isinstance(second, FamilyArm)
        and first.step.base == second.step.base
    ):
        steps = first.step + second.step, first.mirrored + second.mirrored
        if all(len(step.random_pieces) == 1 for step in steps):
            return FamilyArm(*steps, tuple(dict.fromkeys(first.ratios + second.ratios)))
    if first.finite and second.finite:
        laws = first.finite.atoms, second.finite.atoms
        size = len(laws[0]) * len(laws[1])
        bits = sum(max((height(p) + height(q) for p, q in law), default=0) for law in laws)
        if size <= _MOST_PRODUCTS and size * bits <= _MOST_BITS:
            pairs = list(itertools.product(*laws))
            return FiniteArm(
                FiniteLaw.of((a.p * b.p for a, b in pairs), (a.q * b.q for a, b in pairs))
            )
    return None


@dataclass(frozen=True)
class ProductArm(ArmLaw):
    """The noise multiplies the product of the factors' transforms by e^(−εs(1−s))."""

    plain: tuple[tuple[ArmLaw, int], ...]
    noise: Fraction = Fraction(0)

    @cached_property
    def factors(self) -> tuple[tuple[ArmLaw, int], ...]:
        return (*self.plain, (normal_arm(2 * self.noise), 1)) if self.noise else self.plain

    @property
    def unsmoothed(self) -> ArmLaw:
        return product_of(self.plain)

    def mirror(self) -> ProductArm:
        return replace(self, plain=tuple((arm.mirror(), count) for arm, count in self.plain))

    def transform(self, s: acb) -> acb:
        return math.prod((arm.transform(s) ** count for arm, count in self.factors), start=acb(1))

    def information(self) -> arb:
        return total(count * arm.information() for arm, count in self.factors)

    def step_law(self) -> StepLaw | None:
        laws = [law for arm, count in self.factors if count == 1 and (law := _in_nats(arm))]
        return functools.reduce(operator.add, laws) if len(laws) == len(self.factors) else None

    def bracket(self, cells: int, budget: Budget) -> Bracket:
        brackets = [(arm.bracket(cells, budget), count) for arm, count in self.factors]
        return Bracket(*(product_of((b[side], count) for b, count in brackets) for side in (0, 1)))

    @property
    def is_bracketed(self) -> bool:
        return any(arm.is_bracketed for arm, _ in self.plain)

    @property
    def rises(self) -> bool:
        return any(arm.rises for arm, _ in self.factors)

    @property
    def reveals(self) -> bool:
        return any(arm.reveals for arm, _ in self.factors)

    @property
    def has_density(self) -> bool:
        return any(arm.has_density for arm, _ in self.factors)

    @property
    def rational_ratios(self) -> list[Fraction]:
        return [] if self.has_density else [r for arm, _ in self.plain for r in arm.rational_ratios]

    @property
    def transform_terms(self) -> int:
        return sum(arm.transform_terms for arm, _ in self.plain) + bool(self.noise)


@dataclass(frozen=True)
class ChoiceArm(ArmLaw):
    choices: tuple[tuple[ArmLaw, Fraction], ...]

    def mirror(self) -> ChoiceArm:
        return ChoiceArm(tuple((arm.mirror(), mass) for arm, mass in self.choices))

    def transform(self, s: acb) -> acb:
        return sum((ball(mass) * arm.transform(s) for arm, mass in self.choices), acb(0))

    def information(self) -> arb:
        return total(ball(mass) * arm.information() for arm, mass in self.choices)

    def step_law(self) -> StepLaw | None:
        laws = [(law, mass) for arm, mass in self.choices if (law := _in_nats(arm))]
        mixture = imported("keener.series.laws.mixture:mixture")
        return mixture(laws) if len(laws) == len(self.choices) else None

    def atomic_part(self) -> FiniteLaw:
        atoms = [(atom, mass) for arm, mass in self.choices for atom in arm.atomic_part().atoms]
        return FiniteLaw.of((a.p * mass for a, mass in atoms), (a.q * mass for a, mass in atoms))

    def bracket(self, cells: int, budget: Budget) -> Bracket:
        share = cells // max(sum(arm.is_bracketed for arm, _ in self.choices), 1)
        brackets = [(arm.bracket(share, budget), mass) for arm, mass in self.choices]
        return Bracket(*(choice_of((b[side], mass) for b, mass in brackets) for side in (0, 1)))

    @property
    def is_bracketed(self) -> bool:
        return any(arm.is_bracketed for arm, _ in self.choices)

    @property
    def rises(self) -> bool:
        return any(arm.rises for arm, _ in self.choices)

    @property
    def reveals(self) -> bool:
        return any(arm.reveals for arm, _ in self.choices)

    @property
    def has_density(self) -> bool:
        return all(arm.has_density for arm, _ in self.choices)

    @property
    def rational_ratios(self) -> list[Fraction]:
        return [ratio for arm, _ in self.choices for ratio in arm.rational_ratios]

    @property
    def transform_terms(self) -> int:
        return sum(arm.transform_terms for arm, _ in self.choices)


def _in_nats(arm: ArmLaw) -> StepLaw | None:
    """The arm's step law, if it can be added to others."""
    law = StepLaw() if arm.uninformative else arm.step_law()
    return law if law and law.base == E else None
