"""The law of a step that is a sum of independent pieces; see docs/methods/walks.md."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import acb, arb

from keener.exact.laws.cramer import CramerRoot
from keener.exact.laws.lattice import MAX_WIDE_SPAN, LatticeLaw
from keener.exact.numbers.balls import error_term, precision, total
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import IMPORTING, cached_property
from keener.exact.numbers.odds import E, Odds

from ..numerics.power_series import exponential
from .atoms import AtomsPiece, ConstantPiece, TiltedPiece
from .count import Count
from .piece import Ball, CountStep, Extent, Piece, common_divisor, mixed
from .slope import Slope

_ONE = Fraction(1)
_MOST_ALTERNATIVES = 16


@dataclass(frozen=True)
class StepLaw:
    """The step is `unit()` times the sum X of the pieces. All else here describes X.

    Balls, and intervals round irrational numbers, come at the working precision.
    """

    pieces: tuple[Piece, ...] = ()
    base: Odds = E  # above 1; the unit is its logarithm

    @staticmethod
    def of(*pieces: Piece) -> StepLaw:
        """Like pieces are merged, so that there is at most one constant, and it is not 0."""
        kept: list[Piece] = []
        for piece in pieces:
            for place, earlier in enumerate(kept):
                if both := earlier.merged(piece) or piece.merged(earlier):
                    kept[place] = both
                    break
            else:
                kept.append(piece)
        return StepLaw(tuple(piece for piece in kept if piece != _constant(Fraction(0))))

    @staticmethod
    def constant(value: Fraction) -> StepLaw:
        return StepLaw.of(_constant(value))

    @staticmethod
    def gamma(shape: Fraction, rate: Fraction) -> StepLaw:
        with IMPORTING:
            from .densities import GammaPiece
        return StepLaw.of(GammaPiece(shape, _ONE / rate))

    @staticmethod
    def hyperexp(masses: Mapping[Fraction, Fraction]) -> StepLaw:
        """An exponential variable whose rate has these masses."""
        rates = _possible(masses)
        if len(rates) == 1:
            return StepLaw.gamma(_ONE, rates[0][0])
        with IMPORTING:
            from .densities import HyperexpPiece
        return StepLaw.of(HyperexpPiece(tuple((_ONE / rate, mass) for rate, mass in rates[::-1])))

    @staticmethod
    def normal(mean: Fraction, variance: Fraction) -> StepLaw:
        with IMPORTING:
            from .densities import NormalPiece
        return StepLaw.of(NormalPiece(variance), _constant(mean))

    @staticmethod
    def uniform(low: Fraction, high: Fraction) -> StepLaw:
        with IMPORTING:
            from .densities import UniformPiece
        return StepLaw.of(UniformPiece(high - low), _constant(low))

    @staticmethod
    def poisson(mean: Fraction) -> StepLaw:
        return StepLaw.of(Count(mean)) if mean else StepLaw()

    @staticmethod
    def binomial(trials: Fraction | int, p: Fraction) -> StepLaw:
        if p in (0, 1):
            return StepLaw.constant(trials * p)
        successes = Count(trials * p, Fraction(trials))
        if 2 * p > 1:  # the failures are rarer, and cancel less
            return StepLaw.of(_constant(Fraction(trials)), successes.complement())
        return StepLaw.of(successes)

    @staticmethod
    def negative_binomial(successes: Fraction, p: Fraction) -> StepLaw:
        """The failures before so many successes."""
        return StepLaw.of(Count(successes * (1 - p) / p, -successes)) if p < 1 else StepLaw()

    @staticmethod
    def geometric(p: Fraction) -> StepLaw:
        """The trials up to the first success, from 1."""
        return StepLaw.negative_binomial(_ONE, p) + StepLaw.constant(_ONE)

    @staticmethod
    def listed(masses: Mapping[Fraction, Fraction]) -> StepLaw:
        possible = _possible(masses)
        mode, _ = max(possible, key=lambda entry: entry[1])
        if len(possible) == 1:
            return StepLaw.constant(mode)
        # Counted from the mode, the pieces do not cancel when the other values are rare.
        from_mode = tuple((value - mode, mass) for value, mass in possible)
        return StepLaw.of(AtomsPiece(from_mode), _constant(mode))

    def __add__(self, other: StepLaw) -> StepLaw:
        """The sum of independent steps that have one unit."""
        assert self.base == other.base
        return replace(StepLaw.of(*self.pieces, *other.pieces), base=self.base)

    def __neg__(self) -> StepLaw:
        return self.scaled(-_ONE)

    def __sub__(self, other: StepLaw) -> StepLaw:
        return self + -other

    def scaled(self, factor: Fraction) -> StepLaw:
        if not factor:
            return StepLaw()
        return StepLaw(tuple(piece.scaled(factor) for piece in self.pieces), self.base)

    def log_ratio(self, at_zero: Odds, per_unit: Odds) -> StepLaw:
        """The law of log(at_zero·per_unit^X)."""
        if not per_unit.powers:
            shift = ConstantPiece(Slope.of(at_zero, E))
            return StepLaw.of(*self.scaled(per_unit.exponent).pieces, shift)
        sign = per_unit.sign()
        base = per_unit**sign
        shift = ConstantPiece(Slope.of(at_zero, base))
        return replace(StepLaw.of(*self.scaled(Fraction(sign)).pieces, shift), base=base)

    def unit(self) -> Interval:
        """log r for a lattice arm, the step for one more count of a count arm, and otherwise 1."""
        return Interval.of(self.base.log())

    # What the methods ask.

    @cached_property
    def random_pieces(self) -> tuple[Piece, ...]:
        """All but the constant."""
        return tuple(piece for piece in self.pieces if not isinstance(piece, ConstantPiece))

    @property
    def count(self) -> Count | None:
        """The count of rational mean, if X is a multiple of one plus a constant."""
        match self.random_pieces:
            case (Count() as count,):
                return count
        return None

    def as_count(self) -> CountStep | None:
        """X as unit·(K − slope), if it is a multiple of one count plus a constant."""
        if len(self.random_pieces) != 1 or (step := self.random_pieces[0].as_count()) is None:
            return None
        for piece in self.pieces:
            if isinstance(piece, ConstantPiece):
                return step._replace(slope=piece.value * (-1 / step.unit) + step.slope)
        return step

    def as_lattice_arm(self) -> LatticeLaw | None:
        """The arm whose step under θ2 is γX, if X drifts down and is one list on a lattice."""
        match self.random_pieces:
            case (TiltedPiece(law),):
                return law
            case (AtomsPiece(masses),) if self.span:
                low, high = self.support()
                if (high - low).upper <= MAX_WIDE_SPAN * self.span:
                    shift = Fraction(low.lower) - masses[0][0]
                    steps = tuple((int((x + shift) / self.span), mass) for x, mass in masses)
                    return LatticeLaw(steps, 2, CramerRoot.of(steps))
        return None

    @cached_property
    def drift(self) -> int:
        """The sign of the mean."""
        return _sign(lambda: self.cumulants(2)[1])

    @cached_property
    def rises(self) -> bool:
        """Whether a step can be positive."""
        return _sign(lambda: self.support().high) > 0

    @cached_property
    def falls(self) -> bool:
        return _sign(lambda: self.support().low) < 0

    @cached_property
    def span(self) -> Fraction | None:
        """The greatest d that divides every value; None off a lattice, and for the constant 0."""
        spans = [span for piece in self.pieces if (span := piece.span) is not None]
        return common_divisor(spans) if 0 < len(spans) == len(self.pieces) else None

    def atoms(self) -> Extent | None:
        """A range that holds every atom, or None if X has a density."""
        extents = [extent for piece in self.pieces if (extent := piece.atoms())]
        return Extent.of_sum(extents) if len(extents) == len(self.pieces) else None

    @cached_property
    def has_density(self) -> bool:
        with precision(64):
            return self.atoms() is None

    @cached_property
    def may_tie(self) -> bool:
        """False only if Sₙ is never 0, as for a count whose slope is irrational."""
        if self.count and self.span is None:
            return False
        with precision(64):
            atoms = self.atoms()
        return atoms is not None and atoms.low.lower <= 0 <= atoms.high.upper

    @cached_property
    def alternatives(self) -> list[tuple[StepLaw, Fraction]]:
        """Laws with masses, of which X is a mixture. Past a few, mixtures are left whole."""
        found: list[tuple[tuple[Piece, ...], Fraction]] = [((), _ONE)]
        for piece in self.pieces:
            own = piece.alternatives
            if len(found) * len(own) > _MOST_ALTERNATIVES:
                own = [((piece,), _ONE)]
            found = [(a + b, p * q) for a, p in found for b, q in own]
        return [(StepLaw(pieces), mass) for pieces, mass in found]

    def top_mass(self) -> Interval:
        """The mass at the supremum."""
        return math.prod((piece.top_mass() for piece in self.pieces), start=Interval.of(1))

    def rising_phases(self, most: int) -> list[Fraction] | None:
        """The mean of each exponential phase, if the other pieces never have a positive sum."""
        scales: list[Fraction] = []
        rest_at_most = Interval.of(0)
        for piece in self.pieces:
            if own := piece.rising_phases(most):
                scales += own
            else:
                rest_at_most += piece.support().high
        return scales if rest_at_most.upper <= 0 and len(scales) <= most else None

    @property
    def terms(self) -> int:
        """Those of its pieces together. For estimates of time."""
        return sum(piece.terms for piece in self.pieces)

    def support(self) -> Extent:
        return Extent.of_sum(piece.support() for piece in self.pieces)

    def exponential_type(self) -> Extent:
        """The range of the x of the exponentials e^(xs) in φ."""
        return Extent.of_sum(piece.exponential_type() for piece in self.pieces)

    def cumulants(self, count: int) -> list[Interval]:
        """Those of order 0 to count − 1."""
        return [term * math.factorial(k) for k, term in enumerate(self._cgf_series(count))]

    def taylor(self, count: int) -> list[Interval]:
        """The first coefficients of φ at 0: the moments over k!."""
        return exponential(self._cgf_series(count))

    def transform(self) -> StepTransform:
        return StepTransform(self.pieces)

    def _cgf_series(self, count: int) -> list[Interval]:
        return mixed(((Interval.of(1), piece.cgf_series(count)) for piece in self.pieces), count)


class StepTransform:
    """φ(s) = E e^(sX) of a sum of pieces, at the precision at which it was made."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._factors = [piece.transform() for piece in pieces]
        self._cgfs = [factor.cgf for factor in self._factors if factor.cgf]
        self.poles = [pole for piece in pieces if (pole := piece.pole()) is not None]
        self.has_cgf = len(self._cgfs) == len(pieces)

    def __call__(self, s: acb) -> acb:
        """Continued off the real axis. It is not finite unless it is analytic on the whole ball."""
        found = acb(1)
        for factor in self._factors:
            found *= factor.value(s)
        return found

    def cgf(self, s: Ball) -> Ball:
        """log φ, if it `has_cgf`."""
        found = self._cgfs[0](s)
        for cgf in self._cgfs[1:]:
            found = found + cgf(s)
        return found

    def slope(self, s: acb) -> acb:
        """φ′/φ."""
        return sum((factor.slope(s) for factor in self._factors), acb(0))

    def real(self, s: arb) -> arb:
        """For s ≥ 0. It is not finite unless the expectation is."""
        if all(s < pole for pole in self.poles):
            return self(acb(s)).real
        return arb("nan")

    def enclose(self, s: acb) -> acb:
        """On a wide ball, where the pieces may cancel: the mean value form, if it is narrower."""
        plain = self(s)
        if not plain.is_finite():
            return plain
        centre = s.mid()
        off_centre = error_term(self.slope(s) * (s - centre))
        centred = self(centre) * off_centre.exp()
        return centred if centred.is_finite() and centred.rad() < plain.rad() else plain

    def majorant(self, c: arb, height: arb) -> arb:
        """m(y) ≥ |φ(c + iy)| at y = height ≥ 2c, for c ≥ 0 with φ(c) finite. It may exceed 1."""
        return math.prod((piece.majorant(c, height) for piece in self._pieces), start=arb(1))

    def decay(self, height: arb) -> arb:
        """r(Y), with m(y) ≤ m(Y)·(Y/y)^r(Y) for y ≥ Y."""
        return total(piece.decay(height) for piece in self._pieces)


def _constant(value: Fraction) -> ConstantPiece:
    return ConstantPiece(Slope(value))


def _sign(number: Callable[[], Interval]) -> int:
    """Of a number that is given as a point if it is zero.

    Only an arm's step has irrational numbers. Its mean is not 0, nor are its ends.
    """
    bits = 64
    while True:
        with precision(bits):
            found = number()
        if found.point is not None or 0 not in found:
            return (found.lower > 0) - (found.upper < 0)
        bits *= 2


def _possible(masses: Mapping[Fraction, Fraction]) -> list[tuple[Fraction, Fraction]]:
    """The entries of positive mass, in order."""
    return sorted((value, mass) for value, mass in masses.items() if mass)
