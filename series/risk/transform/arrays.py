"""What the rounding analysis needs of arrays of doubles."""

import math

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term, within

from ...numerics.doubles import UNIT, Complexes, Floats, to_float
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
