"""Arrays over the frequencies of a mesh: moduli, sums, and the coefficients of polynomials."""

import math
from typing import NamedTuple

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term, within

from ...fourier.kink import Extremals
from ...numerics import doubles
from ...numerics.doubles import UNIT, Complexes, Floats, Phases, to_float
from .sizes import Mesh

SAFE = 1.001  # covers second-order terms, underflow, and the rounding of the bounds themselves


def moduli(values: Complexes) -> Floats:
    return np.sqrt(values.real * values.real + values.imag * values.imag)


def frequencies(mesh: Mesh, part: slice, half: bool = False) -> Floats:
    """jδ, or (j + 1/2)δ, to within 2.02u, relatively."""
    indices = np.arange(part.start + (0.5 if half else 0), part.stop, dtype=np.float64)
    return indices * to_float(2 * arb.pi() / mesh.period)


def summed(terms: Floats, errors: Floats) -> arb:
    """The sum of terms that have these errors. Columns of 32 are added, and then their totals."""
    value = math.fsum(terms.reshape(32, -1).sum(axis=0).tolist())
    from_the_terms = error_term(SAFE * float(errors.sum()))
    from_adding = error_term(33 * UNIT * float(np.abs(terms).sum()))
    return value + within(arb(from_the_terms) + from_adding)


class Coefficients(NamedTuple):
    values: Floats
    errors: Floats


class ExtremalWeights:
    """The coefficients of T_L ≤ f_P ≤ T_U, the polynomials of the sandwich."""

    def __init__(self, mesh: Mesh) -> None:
        self._size = mesh.size
        self._extremals = Extremals(*map(to_float, Extremals.of(mesh.period, mesh.size)))
        self._half_turn = Phases([1 / arb(2 * mesh.size)])

    def at(self, part: slice) -> Coefficients:
        """A row for T_L and a row for T_U. The errors hold for either."""
        size = self._size
        j = np.arange(part.start, part.stop, dtype=np.int64)
        phases = self._half_turn.at(np.minimum(j, size - j)).ravel()  # in the first quadrant
        sine = phases.imag
        cosine = np.where(2 * j < size, phases.real, -phases.real)
        rest = (size - j) / size
        scale = np.where(j, 2 / size, 1 / size)
        unsigned = np.maximum(*self._extremals.weights(rest, sine, 1))
        rounding = error_term(192 * UNIT * unsigned * scale)
        return Coefficients(np.array(self._extremals.weights(rest, sine, cosine)) * scale, rounding)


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
