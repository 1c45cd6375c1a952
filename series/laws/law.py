"""The law of a step that is a sum of independent pieces."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from keener.exact.numbers.balls import log, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import cached_property

from ..arms.arm import ArmLaw
from ..arms.continuous import GammaWalk, NormalWalk
from ..arms.counts import BinomialWalk, GeometricWalk, PoissonWalk
from ..numerics.power_series import exponential
from .atoms import AtomsPiece, ConstantPiece, LogarithmPiece, SlopePiece, TiltedPiece
from .counts import BinomialPiece, FailuresPiece, PoissonPiece
from .densities import GammaPiece, MixturePiece, NormalPiece, UniformPiece
from .piece import CountStep, Extent, StepPiece, common_divisor, mixed
from .slope import Slope
from .transform import StepTransform

_ONE = Fraction(1)


@dataclass(frozen=True)
class StepLaw:
    """The step is `unit()` times the sum X of the pieces. All else here describes X.

    Balls, and intervals round irrational numbers, come at the working precision.
    """

    pieces: tuple[StepPiece, ...] = ()
    base: Fraction | None = None  # the unit of a count arm is the logarithm of this

    @staticmethod
    def constant(value: Fraction) -> StepLaw:
        return _sum_of([ConstantPiece(value)])

    @staticmethod
    def gamma(shape: Fraction, rate: Fraction) -> StepLaw:
        _require(shape > 0, "the shape must be positive")
        _require(rate > 0, "the rate must be positive")
        return StepLaw((GammaPiece(shape, _ONE / rate),))

    @staticmethod
    def hyperexp(masses: Mapping[Fraction, Fraction]) -> StepLaw:
        """An exponential variable whose rate has these masses."""
        _require(all(rate > 0 for rate in masses), "the rates must be positive")
        rates = _possible(masses)
        if len(rates) == 1:
            return StepLaw.gamma(_ONE, rates[0][0])
        return StepLaw((MixturePiece(tuple((_ONE / rate, mass) for rate, mass in rates[::-1])),))

    @staticmethod
    def normal(mean: Fraction, variance: Fraction) -> StepLaw:
        _require(variance >= 0, "the variance cannot be negative")
        if not variance:
            return StepLaw.constant(mean)
        return _sum_of([NormalPiece(variance), ConstantPiece(mean)])

    @staticmethod
    def uniform(low: Fraction, high: Fraction) -> StepLaw:
        _require(low <= high, "the lower end is above the upper end")
        if low == high:
            return StepLaw.constant(low)
        return _sum_of([UniformPiece(high - low), ConstantPiece(low)])

    @staticmethod
    def poisson(mean: Fraction) -> StepLaw:
        _require(mean >= 0, "the mean cannot be negative")
        return StepLaw((PoissonPiece(_ONE, mean),)) if mean else StepLaw()

    @staticmethod
    def binomial(trials: Fraction | int, p: Fraction) -> StepLaw:
        _require(trials >= 0 and trials.denominator == 1, "the trials must be a whole number")
        _require(0 <= p <= 1, "p must lie between 0 and 1")
        if not trials or p in (0, 1):
            return StepLaw.constant(trials * p)
        if 2 * p > 1:  # the failures are rarer, and cancel less
            return StepLaw.constant(Fraction(trials)) - StepLaw.binomial(trials, 1 - p)
        return StepLaw((BinomialPiece(_ONE, int(trials), p),))

    @staticmethod
    def geometric(p: Fraction) -> StepLaw:
        """The trials up to the first success, from 1."""
        _require(0 < p <= 1, "p must be positive and at most 1")
        if p == 1:
            return StepLaw.constant(_ONE)
        return StepLaw((FailuresPiece(_ONE, 1, p), ConstantPiece(_ONE)))

    @staticmethod
    def atoms(masses: Mapping[Fraction, Fraction]) -> StepLaw:
        possible = _possible(masses)
        mode, _ = max(possible, key=lambda entry: entry[1])
        if len(possible) == 1:
            return StepLaw.constant(mode)
        # Counted from the mode, the pieces do not cancel when the other values are rare.
        from_mode = tuple((value - mode, mass) for value, mass in possible)
        return _sum_of([AtomsPiece(from_mode), ConstantPiece(mode)])

    @staticmethod
    def of_arm(arm: ArmLaw, state: int) -> StepLaw:
        """The log-likelihood ratio of one observation under θ1 (state 1) or θ2 (state 2)."""
        if arm.uninformative:
            return StepLaw()
        if isinstance(arm, NormalWalk):
            information = arm.variance / 2
            return StepLaw.normal(information if state == 1 else -information, arm.variance)
        if isinstance(arm, GammaWalk):
            rate = arm.ratio if state == 1 else _ONE
            observed = GammaPiece(arm.shape, (1 - arm.ratio) / rate)
            return StepLaw((observed, LogarithmPiece(arm.shape, arm.ratio)))
        if arm.reveals or arm.mirror().reveals:
            raise InputError("an outcome of this arm reveals the state, so its step is infinite")
        if arm.lattice:
            return StepLaw((TiltedPiece(arm.lattice, state),))
        return _of_count_arm(arm, state)

    def __add__(self, other: StepLaw) -> StepLaw:
        """The sum of independent steps. It holds at most one logarithm, so signs can be decided."""
        pieces = self.pieces + other.pieces
        has_lattice_arm = len(pieces) > 1 and any(isinstance(p, TiltedPiece) for p in pieces)
        if has_lattice_arm or self.base or other.base:
            raise InputError("the step of a lattice or count arm can be scaled, but not added to")
        if sum(isinstance(piece, LogarithmPiece) for piece in pieces) > 1:
            raise InputError("the steps of two gamma arms cannot be added")
        return _sum_of(pieces)

    def __neg__(self) -> StepLaw:
        return self.scaled(-_ONE)

    def __sub__(self, other: StepLaw) -> StepLaw:
        return self + -other

    def scaled(self, factor: Fraction) -> StepLaw:
        if not factor:
            return StepLaw()
        return StepLaw(tuple(piece.scaled(factor) for piece in self.pieces), self.base)

    def unit(self) -> Interval:
        """log r for a lattice arm, the step for one more count of a count arm, and otherwise 1."""
        match self.pieces:
            case (TiltedPiece(law),):
                return Interval.of(law.spacing())
        return Interval.of(log(self.base) if self.base else 1)

    def as_count(self) -> CountStep | None:
        """X as unit·(K − slope), if it is a multiple of one count, plus a constant."""
        match self.pieces:
            case (piece,):
                return piece.as_count()
            case (piece, ConstantPiece(value)) | (ConstantPiece(value), piece):
                step = piece.as_count()
                return step and step._replace(slope=Slope(step.slope.multiple - value / step.unit))
            case (piece, SlopePiece(shift)):  # from an arm, whose count has no slope of its own
                step = piece.as_count()
                return step and step._replace(slope=shift * (-1 / step.unit))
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

    @property
    def terms(self) -> int:
        """Those of its pieces together. For estimates of time."""
        return sum(piece.terms for piece in self.pieces)

    def support(self) -> Extent:
        return Extent.of_sum(piece.support() for piece in self.pieces)

    def exponents(self) -> Extent:
        """Of the exponentials in φ."""
        return Extent.of_sum(piece.exponents() for piece in self.pieces)

    def cumulants(self, count: int) -> list[Interval]:
        """Those of order 0 to count − 1."""
        return [term * math.factorial(k) for k, term in enumerate(self._log_taylor(count))]

    def taylor(self, count: int) -> list[Interval]:
        """The first coefficients of φ at 0: the moments over k!."""
        return exponential(self._log_taylor(count))

    def transform(self) -> StepTransform:
        return StepTransform(self.pieces)

    def _log_taylor(self, count: int) -> list[Interval]:
        return mixed(((Interval.of(1), piece.log_taylor(count)) for piece in self.pieces), count)


def _of_count_arm(arm: ArmLaw, state: int) -> StepLaw:
    """The step is (K − slope)·log(ratio), for the count K of one observation."""
    count: StepPiece
    if isinstance(arm, PoissonWalk):
        count = PoissonPiece(_ONE, arm.theta1 if state == 1 else arm.theta2)
        ratio = arm.theta1 / arm.theta2
        slope = Slope.of_poisson(arm.theta1, arm.theta2)
    elif isinstance(arm, GeometricWalk):
        count = FailuresPiece(_ONE, 1, arm.theta1 if state == 1 else arm.theta2)
        ratio = (1 - arm.theta1) / (1 - arm.theta2)
        slope = Slope.of_logarithms(arm.theta2 / arm.theta1, ratio)
    else:
        trial, trials = (arm.trial, arm.trials) if isinstance(arm, BinomialWalk) else (arm, 1)
        if trial.finite is None or len(trial.finite.atoms) != 2:
            raise InputError("a walk takes an arm with three or more outcomes only on a lattice")
        rare, common = sorted(trial.finite.atoms, key=lambda atom: atom[state - 1])
        count = BinomialPiece(_ONE, trials, rare[state - 1])
        ratio = rare.ratio / common.ratio
        slope = Slope.of_logarithms(1 / common.ratio, ratio) * trials
    shift = SlopePiece(slope * -1) if slope.rational is None else ConstantPiece(-slope.rational)
    return StepLaw((count, shift), max(ratio, 1 / ratio)).scaled(_ONE if ratio > 1 else -_ONE)


def _sum_of(pieces: Iterable[StepPiece]) -> StepLaw:
    kept: list[StepPiece] = []
    for piece in pieces:
        for place, earlier in enumerate(kept):
            if both := earlier.merged(piece):
                kept[place] = both
                break
        else:
            kept.append(piece)
    return StepLaw(tuple(piece for piece in kept if piece != ConstantPiece(Fraction(0))))


def _sign(number: Callable[[], Interval]) -> int:
    """Of a number that is given as a point if it is zero.

    A fraction plus a `LogarithmPiece` or a `SlopePiece` is irrational, and an arm's mean is not 0.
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
    _require(all(mass >= 0 for mass in masses.values()), "a mass cannot be negative")
    _require(sum(masses.values()) == 1, "the masses must sum to 1")
    return sorted((value, mass) for value, mass in masses.items() if mass)


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise InputError(message)
