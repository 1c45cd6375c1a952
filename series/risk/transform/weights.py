"""The cosine coefficients of the polynomials that are integrated against positive measures."""

from typing import NamedTuple

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term

from ...numerics import doubles
from ...numerics.doubles import UNIT, Floats, Phases, to_float
from .sizes import Mesh


class Coefficients(NamedTuple):
    values: Floats
    errors: Floats


class Extremals:
    """T_L ≤ f_P ≤ T_U, the polynomials of the sandwich, for f(x) = e^(−|x|/2)."""

    def __init__(self, mesh: Mesh) -> None:
        self._size = mesh.size
        a = arb(mesh.period) / (4 * mesh.size)
        self._sinh = to_float(a.sinh())
        self._cosh = to_float(a.cosh())
        self._a_over_pi = to_float(a / arb.pi())
        self._half_turn = Phases([1 / arb(2 * mesh.size)])

    def at(self, part: slice) -> Coefficients:
        """A row for T_L and a row for T_U. The errors hold for either."""
        size, sinh, cosh = self._size, self._sinh, self._cosh
        j = np.arange(part.start, part.stop, dtype=np.int64)
        phases = self._half_turn.at(np.minimum(j, size - j)).ravel()  # in the first quadrant
        sine = phases.imag
        cosine = np.where(2 * j < size, phases.real, -phases.real)
        rest = (size - j) / size
        scale = 2 / size / (sinh * sinh + sine * sine)
        if part.start == 0:
            scale[0] /= 2
        low = rest * cosine * sinh + self._a_over_pi * cosh * sine
        high = rest * (sinh * cosh) + self._a_over_pi * sine * cosine
        unsigned = (rest + sine / 3) * (sinh * cosh) * scale
        rounding = error_term(192 * UNIT * unsigned)
        return Coefficients(np.array([low, high]) * scale, rounding)


class Bump:
    """A polynomial above B(x) = 1/(1 + (m²/4)·sin²(δx/2)).

    With sinh α = 2/m, its coefficients are tanh α·sinh(2α(m − j))/sinh²(mα), halved at j = 0.
    """

    def __init__(self, mesh: Mesh) -> None:
        self._size = mesh.size
        alpha = (arb(2) / mesh.size).asinh()
        self._rate = to_float(2 * alpha)
        self._scale = to_float(alpha.tanh() / (mesh.size * alpha).sinh() ** 2 / 2)

    def at(self, part: slice) -> Coefficients:
        growth = doubles.exp(self._rate * (self._size - np.arange(part.start, part.stop)))
        values = self._scale * (growth - 1 / growth)
        if part.start == 0:
            values[0] /= 2
        rounding = error_term(48 * UNIT * self._scale * growth)
        return Coefficients(values, rounding)
