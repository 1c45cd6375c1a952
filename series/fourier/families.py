"""A formula in doubles for each family, in which large parameters do not cancel.

Most are a drift βρ·e^(it·size) times a characteristic function, whose modulus is at most 1.
"""

from abc import abstractmethod
from fractions import Fraction

import numpy as np
from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, log

from ..arms.arm import ArmLaw
from ..arms.continuous import GammaWalk, NormalWalk
from ..arms.counts import BinomialWalk, GeometricWalk, PoissonWalk
from ..arms.listed import AtomicArm, Step
from ..arms.smoothed import SmoothedArm
from ..numerics import doubles
from ..numerics.doubles import UNIT, Angles, Floats, Integers, Phases
from .formula import COLUMNS, MOST_DECAY, TINY, Formula, Sampled, Waves, damped, multiples

_LARGEST = 2.0**400  # of a parameter, so that nothing overflows and underflow does no harm
_NEGLIGIBLE_DECAY = 40  # e^−40 < u/16
_MOST_LISTED_TRIALS = 128  # BinomialFactor needs more


def formula_for(arm: ArmLaw, discount: Fraction, unit: arb) -> Formula | None:
    """β·φ(1/2 + it) at t = 2π·J·unit, if the walk's family has a formula."""
    beta = ball(discount)
    if isinstance(arm, AtomicArm) and (steps := arm.steps()):
        return Waves([Step(size, beta * weight) for size, weight in steps], unit)
    height = beta * arm.transform(acb(0.5)).real
    if abs(height) < TINY:
        return Negligible()
    match arm:
        case BinomialWalk():
            return _binomial(arm, beta, height, unit)
        case PoissonWalk():
            return _poisson(arm, height, unit)
        case GeometricWalk():
            drift = Waves([Step(log(arm.theta1 / arm.theta2), height)], unit)
            return Product(drift, GeometricFactor(arm, unit))
        case GammaWalk():
            drift = Waves([Step(ball(arm.shape) * log(arm.ratio), height)], unit)
            return Product(drift, GammaFactor(arm, unit))
        case NormalWalk():
            return Bell(arm.variance / 2, beta, unit)
        case SmoothedArm():
            plain = formula_for(arm.plain, discount, unit)
            return plain and Product(plain, Bell(arm.noise, arb(1), unit))
    return None


def _binomial(arm: BinomialWalk, beta: arb, height: arb, unit: arb) -> Formula:
    trials = arm.trials
    steps = arm.trial.steps()
    if len(steps) == 1:
        return Waves([Step(trials * steps[0].size, height)], unit)
    low, high = steps
    spacing = log(arm.trial.law.atoms[1].ratio / arm.trial.law.atoms[0].ratio)
    if trials <= _MOST_LISTED_TRIALS:
        counts = range(trials + 1)
        weights = (arb(trials).bin(k) * high.weight**k * low.weight ** (trials - k) for k in counts)
        sizes = (trials * low.size + k * spacing for k in counts)
        return Waves([Step(x, beta * w) for x, w in zip(sizes, weights, strict=True)], unit)
    both = low.weight + high.weight
    factor = BinomialFactor(trials, high.weight / both, low.weight / both, spacing * unit)
    return Product(factor.drift(trials * low.size * unit, height), factor)


def _poisson(arm: PoissonWalk, height: arb, unit: arb) -> Formula:
    a, b = arm.theta1, arm.theta2
    if not (a and b):
        return Waves([Step(ball(b - a), height)], unit)
    factor = PoissonFactor(ball(a * b).sqrt(), log(a / b) * unit)
    return Product(factor.drift(ball(b - a) * unit, height), factor)


class Negligible(Formula):
    """|βφ| ≤ βρ < TINY."""

    def rows(self, starts: Integers) -> Sampled:
        return Sampled(np.zeros((len(starts), COLUMNS), dtype=np.complex128), error_term(TINY))


class Product(Formula):
    def __init__(self, first: Formula, second: Formula) -> None:
        self._first = first
        self._second = second

    def rows(self, starts: Integers) -> Sampled:
        return self._first.rows(starts).times(self._second.rows(starts))


class Bell(Formula):
    """β·e^(−ε(1/4 + t²)), to within 12u times its height."""

    def __init__(self, noise: Fraction, beta: arb, unit: arb) -> None:
        self._height = doubles.to_float(beta * ball(-noise / 4).exp())
        self._rate = _parameter(ball(noise) * (2 * arb.pi() * unit) ** 2)

    def rows(self, starts: Integers) -> Sampled:
        place = multiples(starts).astype(np.float64)
        decay = np.minimum(self._rate * (place * place), MOST_DECAY)
        values = self._height * doubles.exp(-decay)
        rounding = error_term(12 * UNIT * self._height + TINY)
        return Sampled(values.astype(np.complex128), rounding)


class GammaFactor(Formula):
    """(1 + ix)^−α for x = 2t(R − 1)/(R + 1)."""

    def __init__(self, arm: GammaWalk, unit: arb) -> None:
        self._shape = _parameter(ball(arm.shape))
        self._slope = _parameter(4 * arb.pi() * unit * ball((arm.ratio - 1) / (arm.ratio + 1)))
        if abs(self._slope) > 2**39:
            raise ArithmeticError("a period is outside the range of its rounding analysis")

    def rows(self, starts: Integers) -> Sampled:
        x = multiples(starts).astype(np.float64) * self._slope
        decay = self._shape / 2 * doubles.log1p(x * x)
        angle = -self._shape * doubles.arg(np.ones_like(x), x)
        exponent_error = error_term(UNIT * (104 * decay + 25 * np.abs(angle)))
        return damped(decay, angle, exponent_error)


class GeometricFactor(Formula):
    """(1 − r)/(1 − r·e^(iθ)) = 1/(1 + κ(1 − cos θ) − iκ·sin θ) for κ = r/(1 − r)."""

    def __init__(self, arm: GeometricWalk, unit: arb) -> None:
        p, q = arm.theta1, arm.theta2
        self._odds = _parameter(1 / (-log((1 - p) * (1 - q)) / 2).expm1())
        self._angles = Angles(log((1 - p) / (1 - q)) * unit)

    def rows(self, starts: Integers) -> Sampled:
        grid = multiples(starts)
        angle = self._angles.at(grid)
        real = 1 + self._odds * doubles.versine(angle)
        imag = self._odds * (angle - doubles.sine_defect(angle))
        square = real * real + imag * imag
        values = real / square + 1j * (imag / square)
        rounding = error_term(112 * UNIT / np.sqrt(square))
        from_the_slack = error_term(1.001 * self._odds * self._angles.slack(grid) + TINY)
        return Sampled(values, rounding + from_the_slack)


class CountFactor(Formula):
    """E e^(iθK) for a count K, less the part of its phase that is linear in J.

    With θ = 2π(J·turn − n) in about [−π, π], it is e^(−2πi·n·mean)·E e^(iθ(K − mean)).
    The modulus is at most e^(−variance·(1 − cos θ)), and samples where that is negligible are 0.
    """

    def __init__(self, mean: arb, variance: arb, turn: arb) -> None:
        self._mean = mean
        self._variance = _parameter(variance)
        self._deviation = _parameter(variance.sqrt())
        self._angles = Angles(turn)
        self._unwinding = Phases([-mean])

    def drift(self, turn: arb, height: arb) -> Waves:
        """height·e^(2πi·J·turn), times the part of the phase that this factor leaves out."""
        return Waves([Step(turn + self._mean * self._angles.turn, height)], arb(1))

    @abstractmethod
    def _centred(self, angle: Floats, versine: Floats) -> Sampled:
        """E e^(iθ(K − mean)), where variance·(1 − cos θ) ≤ 40."""

    def rows(self, starts: Integers) -> Sampled:
        grid = multiples(starts)
        angle = self._angles.at(grid)
        versine = doubles.versine(angle)
        kept = self._variance * versine <= _NEGLIGIBLE_DECAY
        windings = self._angles.windings(grid[kept], angle[kept])
        unwound = Sampled(self._unwinding.at(windings).ravel(), error_term(6 * UNIT))
        found = self._centred(angle[kept], versine[kept]).times(unwound)
        values = np.zeros(grid.shape, dtype=np.complex128)
        values[kept] = found.values
        left_out = error_term(UNIT / 16)
        errors = np.full(grid.shape, left_out, dtype=np.float64)
        errors[kept] = found.errors
        from_the_slack = error_term(1.001 * self._deviation * self._angles.slack(grid))
        return Sampled(values, errors + from_the_slack)


class PoissonFactor(CountFactor):
    """The centred part is exp(−λ(1 − cos θ) − iλ(θ − sin θ))."""

    def __init__(self, mean: arb, turn: arb) -> None:
        super().__init__(mean, mean, turn)

    def _centred(self, angle: Floats, versine: Floats) -> Sampled:
        decay = self._variance * versine
        skew = -self._variance * doubles.sine_defect(angle)
        exponent_error = error_term(UNIT * (53 * decay + 48 * np.abs(skew)))
        return damped(decay, skew, exponent_error)


class BinomialFactor(CountFactor):
    """The centred part is ψ^N for ψ = q·e^(−ipθ) + p·e^(iqθ), with |ψ|² = 1 − 2pq(1 − cos θ).

    More than 128 trials keep |ψ|² above 3/8 in the samples that matter.
    """

    def __init__(self, trials: int, p: arb, q: arb, turn: arb) -> None:
        super().__init__(trials * p, trials * p * q, turn)
        self._trials = _parameter(arb(trials))
        self._p = _parameter(p)
        self._q = _parameter(q)
        self._twice_pq = _parameter(2 * p * q)

    def _centred(self, angle: Floats, versine: Floats) -> Sampled:
        p, q = self._p, self._q
        decay = -self._trials / 2 * doubles.log1p(-self._twice_pq * versine)
        real = 1 - (q * doubles.versine(p * angle) + p * doubles.versine(q * angle))
        backward = q * doubles.sine_defect(p * angle)
        forward = p * doubles.sine_defect(q * angle)
        skew = self._trials * doubles.arg(real, backward - forward)
        skew_scale = self._trials * np.abs(backward + forward)
        exponent_error = error_term(UNIT * (192 * decay + 300 * skew_scale))
        return damped(decay, skew, exponent_error)


def _parameter(value: arb) -> float:
    if not abs(value) < _LARGEST:
        raise ArithmeticError("a parameter is outside the range of its rounding analysis")
    return doubles.to_float(value)
