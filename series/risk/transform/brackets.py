"""∫T_L(v + w) dμ(v) and ∫T_U(v + w) dμ(v), which bracket ∫f_P(v + w) dμ(v) for a positive μ."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term, within

from ...control.budget import Budget
from ...numerics.discs import Discs
from ...numerics.doubles import UNIT, Phases, product
from .arrays import SAFE, ExtremalWeights, frequencies, moduli
from .sizes import SIZE_UNIT, Mesh, parts

_ROW = 128  # j = j₀ + j₁ + j₂, with j₀ < _ROW and j₁ < SIZE_UNIT, so a phase is a product of three
_SUMMING = 440 * UNIT  # of Σ|terms|


class Integrals(NamedTuple):
    low: arb
    high: arb


class CosineSums:
    """Σ K(j)·Re(Φ(jδ)·e^(ijδw)) for the weights K of T_L and of T_U.

    `spectrum` gives Φ for a part of the frequencies.
    """

    def __init__(self, mesh: Mesh, spectrum: Callable[[slice], Discs], budget: Budget) -> None:
        self._mesh = mesh
        self._terms = np.empty((2, mesh.size), dtype=np.complex128)
        self._error = self._slope = 0.0
        extremals = ExtremalWeights(mesh)
        for part in parts(mesh.size):
            budget.check()
            weights, weight_errors = extremals.at(part)
            found = spectrum(part)
            np.multiply(weights, found.mid, out=self._terms[:, part])
            modulus = moduli(found.mid)
            sizes = np.abs(weights).max(axis=0) + weight_errors
            from_the_spectrum = error_term(float((sizes * found.rad).sum()))
            from_the_weights = error_term(float(product(weight_errors, modulus)))
            from_summing = error_term(_SUMMING * float(product(sizes, modulus)))
            self._error += SAFE * (from_the_spectrum + from_the_weights + from_summing)
            largest = sizes * (modulus + found.rad)
            self._slope += SAFE * float(product(largest, frequencies(mesh, part)))
        if not math.isfinite(self._error + self._slope):
            raise ArithmeticError("a spectrum is outside the range of doubles")

    def at(self, points: list[arb]) -> list[Integrals]:
        """The two sums, anywhere in each of these balls."""
        phases = Phases([w.mid() / self._mesh.period for w in points])
        near = phases.at(np.arange(_ROW))
        middle = phases.at(np.arange(0, SIZE_UNIT, _ROW))
        far = phases.at(np.arange(0, self._mesh.size, SIZE_UNIT))
        rows = product(self._terms.reshape(-1, _ROW), near).reshape(2, len(far), *middle.shape)
        rows *= middle
        blocks = (rows.sum(axis=2) * far).real
        found = []
        for w, (low, high) in zip(points, blocks.transpose(2, 0, 1).tolist(), strict=True):
            across_the_ball = error_term(self._slope * w.rad())
            error = within(self._error + across_the_ball)
            found.append(Integrals(math.fsum(low) + error, math.fsum(high) + error))
        return found


def unit_atom(part: slice) -> Discs:
    """The spectrum whose sums are T_L(w) and T_U(w)."""
    return Discs(np.ones(part.stop - part.start, dtype=np.complex128), 0.0)
