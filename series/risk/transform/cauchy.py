"""The one convolution, which splits the transforms between the two half-lines.

With τₖ = (k + 1/2)δ, ζₖ = 1/2 + iτₖ and Dₖ = L_B(τₖ) − L_A(τₖ), tapered to zero at |k| = 3m/2,
    Q(jδ) = Σ (Dₖ/ζₖ)/(iπ(2k − 2j + 1)) + (1/P)·Σ Dₖ/|ζₖ|².
"""

import math

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term

from ...control.budget import Budget
from ...numerics.doubles import UNIT, Complexes, Floats, product
from ...numerics.fft import convolve
from .arms import ArmMeasure, Logarithms
from .arrays import SAFE, frequencies, moduli, summed
from .sizes import Mesh, parts


class CauchySum:
    """Q at the frequencies of a mesh."""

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

    def at(self, part: slice) -> tuple[Complexes, Floats]:
        """Q and its errors."""
        conjugates = self._conjugates[part]
        values = conjugates.conj() * (-1j / math.pi) + self._constant
        rounding = error_term(4 * UNIT * (moduli(values) + abs(self._constant)))
        return values, self._error + rounding


def _differences(a: ArmMeasure, b: ArmMeasure, part: slice, budget: Budget) -> Logarithms:
    """Dₖ, with errors that allow for all that is done to it before it is summed."""
    first = a.logarithms(part, True, budget)
    second = b.logarithms(part, True, budget)
    values = second.values - first.values
    inherited = error_term(first.errors + second.errors)
    rounding = error_term(24 * UNIT * moduli(values))
    return Logarithms(values, inherited + rounding)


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
