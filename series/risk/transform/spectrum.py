"""The transform Φ of μ at the frequencies of a mesh: log Φ = (L_A + L_B)/2 + z·Q, z = 1/2 + it."""

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term

from ...control.budget import Budget
from ...numerics import doubles
from ...numerics.doubles import UNIT, Floats
from .arms import ArmMeasure, Logarithms
from .arrays import SAFE, frequencies, moduli, summed
from .cauchy import CauchySum
from .sizes import Mesh, parts
from .weights import Bump

_MOST_ERROR = 64  # of log Φ. Below it, a modulus that underflows hides no error that counts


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
            both = _sum(a.logarithms(part, False, budget), b.logarithms(part, False, budget))
            eta += _integral(bump, part, both)
            sums, errors = cauchy.at(part)
            t = frequencies(mesh, part)
            self._values[part] = both.values / 2 + (0.5 + 1j * t) * sums
            from_the_samples = error_term(both.errors / 2)
            from_the_product = error_term(6 * UNIT * moduli(sums))
            from_the_sums = error_term(_modulus_of_z(t) * (errors + from_the_product))
            self._rounding[part] = from_the_samples + from_the_sums
        self._eta = float(eta.abs_upper())
        self._aliasing = float((a.aliasing + b.aliasing).abs_upper())

    def at(self, part: slice) -> Logarithms:
        """The errors are of rounding, of the period, and of the frequencies left out of Q."""
        t = frequencies(self._mesh, part)
        modulus = _modulus_of_z(t)
        edge = doubles.to_float(2.5 * arb.pi() * self._mesh.size / self._mesh.period)  # Ω₁
        kappa = edge / (edge - t)
        ratio = modulus / edge
        from_the_period = error_term((1 + modulus) * self._aliasing)
        from_the_taper = error_term(0.21 * (1 + kappa) * self._eta * ratio * ratio)
        errors = self._rounding[part] + from_the_period + from_the_taper
        return Logarithms(self._values[part], SAFE * errors)

    def exponentials(self, part: slice) -> tuple[doubles.Complexes, Floats]:
        """Φ, and its errors relative to the computed moduli: e^ε − 1 ≤ ε·e^ε."""
        logarithms, errors = self.at(part)
        if not errors.max() < _MOST_ERROR:
            raise ArithmeticError("the spectrum has no digit")
        errors += error_term((3 * np.abs(logarithms.imag) + 14) * UNIT)
        relative = error_term(SAFE * errors * doubles.exp(errors))
        return doubles.complex_exp(logarithms), relative


def _sum(first: Logarithms, second: Logarithms) -> Logarithms:
    """L_A + L_B, with errors that allow for two more roundings."""
    values = first.values + second.values
    inherited = error_term(first.errors + second.errors)
    rounding = error_term(3 * UNIT * moduli(values))
    return Logarithms(values, inherited + rounding)


def _integral(bump: Bump, part: slice, samples: Logarithms) -> arb:
    """These frequencies' part of the integral of the bump against the measure."""
    weights, weight_errors = bump.at(part)
    real = samples.values.real
    errors = error_term(weights * samples.errors + weight_errors * (np.abs(real) + samples.errors))
    return summed(weights * real, errors)


def _modulus_of_z(t: Floats) -> Floats:
    return np.sqrt(0.25 + t * t)
