"""The transform Φ of μ at the frequencies of a mesh: log Φ = (L_A + L_B)/2 + z·Q, z = 1/2 + it."""

import math
from fractions import Fraction

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term, log

from ...arms.arm import ArmLaw
from ...arms.listed import FiniteArm
from ...control.budget import Budget
from ...fourier.kink import aliasing
from ...fourier.sampler import Sampler
from ...index.sandwich.ties import tie_mass
from ...numerics import doubles
from ...numerics.discs import Discs
from ...numerics.doubles import UNIT, Complexes, Floats, product
from ...numerics.fft import convolve
from . import sizes
from .arrays import SAFE, Bump, frequencies, moduli, summed
from .sizes import Mesh, parts

_MOST_UNRESOLVED = 30_000  # samples that must be redone in balls, before we give the arm up
_MOST_ERROR = 64  # of log Φ


class ArmMeasure:
    """One arm's M − m₀δ₀, seen through its transform. m₀ = `removed` is at most M({0})."""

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
        self._ties = ties.lower() if ties > 0 else arb(0)
        self.removed = idle + self._ties

        self._mesh = mesh
        self._sampler = Sampler(arm, discount, mesh.period)
        self.aliasing = aliasing(arm.discounted_transform(discount), Fraction(mesh.period))
        self._balls_left = dict.fromkeys((False, True), sizes.most_balls(mesh, arm))
        self._unresolved = 0

    def logarithms(self, part: slice, half: bool, budget: Budget) -> Discs:
        """L − m₀ at t = jδ, or with `half` at (j + 1/2)δ. The worst samples are redone in balls."""
        budget.check()
        found = self._sampler.logarithms(part.start, part.stop - part.start, half)
        values, errors = found.mid, np.asarray(found.rad)
        for i in self._poor(part, half, errors):
            budget.check()
            redone = Discs.of(self._sampler.logarithm_ball(part.start + i, half))
            values[i], errors[i] = redone.mid, redone.rad
        found = Discs(values, errors)
        return found + -self._ties if self._ties > 0 else found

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


class CauchySum:
    """Q at the frequencies of a mesh. It splits the transforms between the two half-lines.

    With τₖ = (k + 1/2)δ, ζₖ = 1/2 + iτₖ and Dₖ = L_B(τₖ) − L_A(τₖ), tapered to zero at |k| = 3m/2,
        Q(jδ) = Σ (Dₖ/ζₖ)/(iπ(2k − 2j + 1)) + (1/P)·Σ Dₖ/|ζₖ|².
    """

    def __init__(self, a: ArmMeasure, b: ArmMeasure, mesh: Mesh, budget: Budget) -> None:
        count = 3 * mesh.size // 2
        quotients = np.zeros(4 * mesh.size, dtype=np.complex128)  # Dₖ/ζₖ, at k modulo 4m
        constant = arb(0)
        squared_errors = 0.0
        for part in parts(count):
            differences, errors = _differences(a, b, part, budget)
            if part.stop > 5 * mesh.size // 4:
                differences *= _taper(mesh, part)
            tau = frequencies(mesh, part, half=True)
            inverse_square = 1 / (0.25 + tau * tau)
            quotients[part] = differences * (0.5 - 1j * tau) * inverse_square
            constant += summed(differences.real * inverse_square, errors * inverse_square)
            squared_errors += float(product(errors * errors, inverse_square))
        np.conjugate(quotients[count - 1 :: -1], out=quotients[-count:])  # at −1 − k

        sums, rounding = convolve(quotients, _kernel(mesh), budget)
        self._conjugates = sums[: mesh.size].copy()  # of Σ (Dₖ/ζₖ)/(2k − 2j + 1)
        constant = 2 * constant / mesh.period
        self._constant = float(constant)

        # The kernel 1/(π(2d + 1)) has the norm 1/2, and each error comes at k and at −1 − k.
        from_the_samples = error_term(math.sqrt(2 * squared_errors) / 2)
        from_the_constant = error_term(float((constant - self._constant).abs_upper()))
        self._error = SAFE * (from_the_samples + from_the_constant + rounding / math.pi)

    def at(self, part: slice) -> Discs:
        """Q."""
        conjugates = self._conjugates[part]
        values = conjugates.conj() * (-1j / math.pi) + self._constant
        rounding = error_term(4 * UNIT * (moduli(values) + abs(self._constant)))
        return Discs(values, self._error + rounding)


def _differences(
    a: ArmMeasure, b: ArmMeasure, part: slice, budget: Budget
) -> tuple[Complexes, Floats]:
    """Dₖ, with errors that allow for all that is done to it before it is summed."""
    first = a.logarithms(part, True, budget)
    second = b.logarithms(part, True, budget)
    values = second.mid - first.mid
    inherited = error_term(first.rad + second.rad)
    rounding = error_term(24 * UNIT * moduli(values))
    return values, inherited + rounding


def _taper(mesh: Mesh, part: slice) -> Floats:
    """Falls linearly from 1 at τ = 5mδ/4 to 0 at 3mδ/2."""
    to_the_end = 1.5 * mesh.size - 0.5 - np.arange(part.start, part.stop)
    return np.minimum(to_the_end / (mesh.size / 4), 1.0)


def _kernel(mesh: Mesh) -> Complexes:
    """1/(2d − 1) for −5m/2 < d ≤ 3m/2, at d modulo 4m. So no sum for 0 ≤ j < m wraps round."""
    kernel = np.empty(4 * mesh.size, dtype=np.complex128)
    for part in parts(len(kernel)):
        d = np.arange(part.start, part.stop, dtype=np.float64)
        d[d > 1.5 * mesh.size] -= len(kernel)
        kernel[part] = 1 / (2 * d - 1)
    return kernel


class LogSpectrum:
    """log Φ(jδ) for 0 ≤ j < m."""

    def __init__(self, a: ArmMeasure, b: ArmMeasure, mesh: Mesh, budget: Budget) -> None:
        self._mesh = mesh
        cauchy = CauchySum(a, b, mesh, budget)
        bump = Bump(mesh)
        self._values = np.empty(mesh.size, dtype=np.complex128)
        self._rounding = np.empty(mesh.size)
        eta = arb(0)
        for part in parts(mesh.size):
            both = a.logarithms(part, False, budget) + b.logarithms(part, False, budget)
            eta += _integral(bump, part, both)
            found = both * arb(0.5) + _points(mesh, part) * cauchy.at(part)
            self._values[part], self._rounding[part] = found.mid, found.rad
        self._eta = float(eta.abs_upper())
        self._aliasing = float((a.aliasing + b.aliasing).abs_upper())

    def at(self, part: slice) -> Discs:
        """The errors are of rounding, of the period, and of the frequencies left out of Q."""
        t = frequencies(self._mesh, part)
        modulus = np.sqrt(0.25 + t * t)  # of z
        edge = doubles.to_float(2.5 * arb.pi() * self._mesh.size / self._mesh.period)  # Ω₁
        kappa = edge / (edge - t)
        ratio = modulus / edge
        from_the_period = error_term((1 + modulus) * self._aliasing)
        from_the_taper = error_term(0.21 * (1 + kappa) * self._eta * ratio * ratio)
        errors = self._rounding[part] + from_the_period + from_the_taper
        return Discs(self._values[part], SAFE * errors)

    def exponentials(self, part: slice) -> Discs:
        """Φ."""
        logarithms = self.at(part)
        if not np.max(logarithms.rad) < _MOST_ERROR:
            raise ArithmeticError("the spectrum has no digit")
        return logarithms.exp()


def _points(mesh: Mesh, part: slice) -> Discs:
    """z = 1/2 + ijδ."""
    t = frequencies(mesh, part)
    rounding = error_term(3 * UNIT * t)
    return Discs(0.5 + 1j * t, rounding)


def _integral(bump: Bump, part: slice, samples: Discs) -> arb:
    """These frequencies' part of the integral of the bump against the measure."""
    weights, weight_errors = bump.at(part)
    real = samples.mid.real
    errors = error_term(weights * samples.rad + weight_errors * (np.abs(real) + samples.rad))
    return summed(weights * real, errors)
