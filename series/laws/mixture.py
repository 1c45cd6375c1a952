"""A random choice among step laws; see "Mixtures" in docs/methods/walks.md."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb

from keener.exact.numbers.balls import ball, total
from keener.exact.numbers.interval import Interval

from ..numerics.power_series import logarithm
from .law import StepLaw
from .piece import ZERO, Extent, Piece, PieceTransform, common_divisor, mixed


def mixture(choices: Iterable[tuple[StepLaw, Fraction]]) -> StepLaw:
    """Each law with its mass. The masses sum to 1."""
    masses: dict[StepLaw, Fraction] = {}
    for law, mass in choices:
        masses[law] = masses.get(law, Fraction(0)) + mass
    laws = [law for law in masses if masses[law]]
    if len(laws) == 1:
        return laws[0]
    if not any(law.random_pieces for law in laws):
        return StepLaw.listed({_shift(law): masses[law] for law in laws})
    # On a lattice a piece must take the value 0, so that its span is that of its differences.
    is_lattice = all(law.span or not law.pieces for law in laws)
    shift = StepLaw.constant(_shift(laws[0]) if is_lattice else Fraction(0))
    return StepLaw.of(MixturePiece(tuple((law - shift, masses[law]) for law in laws))) + shift


def without_idle_steps(law: StepLaw) -> StepLaw:
    """A choice of the step 0 changes neither the maximum nor a strict ladder height."""
    merged = ((StepLaw.of(*part.pieces), mass) for part, mass in law.alternatives)
    moves = [(part, mass) for part, mass in merged if part.pieces]
    moving = sum(mass for _, mass in moves)
    return mixture((part, mass / moving) for part, mass in moves) if 0 < moving < 1 else law


@dataclass(frozen=True)
class MixturePiece(Piece):
    choices: tuple[tuple[StepLaw, Fraction], ...]
    decays = True

    def scaled(self, factor: Fraction) -> MixturePiece:
        return MixturePiece(tuple((law.scaled(factor), mass) for law, mass in self.choices))

    def transform(self) -> PieceTransform:
        parts = [(law.transform(), ball(mass)) for law, mass in self.choices]

        def value(s: acb) -> acb:
            return sum((mass * phi(s) for phi, mass in parts), acb(0))

        def slope(s: acb) -> acb:
            return sum((mass * phi(s) * phi.slope(s) for phi, mass in parts), acb(0)) / value(s)

        return PieceTransform(value, slope)

    def cgf_series(self, count: int) -> list[Interval]:
        series = ((Interval.of(mass), law.taylor(count)) for law, mass in self.choices)
        return logarithm(mixed(series, count))

    def support(self) -> Extent:
        return Extent.hull([law.support() for law, _ in self.choices])

    def pole(self) -> arb | None:
        poles = [pole for piece in self._pieces if (pole := piece.pole()) is not None]
        return functools.reduce(arb.min, poles) if poles else None

    def exponential_type(self) -> Extent:
        return Extent.hull([law.exponential_type() for law, _ in self.choices])

    def majorant(self, c: arb, height: arb) -> arb:
        return total(
            math.prod((piece.majorant(c, height) for piece in law.pieces), start=ball(mass))
            for law, mass in self.choices
        )

    def decay(self, height: arb) -> arb:
        rates = (total(piece.decay(height) for piece in law.pieces) for law, _ in self.choices)
        return functools.reduce(arb.min, rates)

    @property
    def has_normal_part(self) -> bool:
        return any(piece.has_normal_part for piece in self._pieces)

    def rising_phases(self, most: int) -> list[Fraction] | None:
        """The transform's denominator is the least common multiple of those of the choices."""
        scales: Counter[Fraction] = Counter()
        for law, _ in self.choices:
            if (own := law.rising_phases(most)) is None:
                return None
            scales |= Counter(own)
        return list(scales.elements())

    @property
    def alternatives(self) -> list[tuple[tuple[Piece, ...], Fraction]]:
        return [(part.pieces, p * q) for law, p in self.choices for part, q in law.alternatives]

    def atoms(self) -> Extent | None:
        extents = [extent for law, _ in self.choices if (extent := law.atoms())]
        return Extent.hull(extents) if extents else None

    @property
    def span(self) -> Fraction | None:
        spans = [law.span for law, _ in self.choices if law.pieces]
        return None if None in spans else common_divisor(filter(None, spans))

    def top_mass(self) -> Interval:
        top = self.support().high
        highest = [(law, mass) for law, mass in self.choices if law.support().high == top]
        return sum((law.top_mass() * mass for law, mass in highest), ZERO)

    def frequency(self) -> Fraction:
        low, high = self.exponential_type()
        spread = high.upper - low.lower
        own = max((piece.frequency() for piece in self._pieces), default=Fraction(0))
        return own if spread == math.inf else max(own, Fraction(spread))

    @property
    def terms(self) -> int:
        return sum(piece.terms for piece in self._pieces)

    @property
    def _pieces(self) -> list[Piece]:
        return [piece for law, _ in self.choices for piece in law.pieces]


def _shift(law: StepLaw) -> Fraction:
    """The constant of a law on a lattice."""
    rest = StepLaw(tuple(piece for piece in law.pieces if piece not in law.random_pieces))
    return Fraction(rest.support().low.lower)
