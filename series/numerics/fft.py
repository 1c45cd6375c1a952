"""Cyclic convolution in doubles, with a proved error; see docs/methods/transform.md.

A stage of radix r multiplies by the r × r Fourier matrix and then by roots of unity. The transform
leaves its output in a scrambled order, and its transpose takes that order back.
"""

import math
from functools import cache

import numpy as np
from flint import arb

from keener.exact.numbers.balls import error_term, precision

from ..control.budget import Budget
from .doubles import UNIT, Complexes, Integers, Phases

_LEAF = 4**6  # a transform of this length stays in the cache
_MOST_RADIX = 10
_FOURIER_4 = np.array([[1, 1, 1, 1], [1, -1j, -1, 1j], [1, -1, 1, -1], [1, 1j, -1, -1j]])

_ROOT = 6.0  # in units of u, as are the next three: the error of a root of unity
_TURN = _ROOT + 2.83  # of multiplying by one
_SUM_OF_FOUR = 3.0
_PRODUCT = 2.83


def convolve(first: Complexes, second: Complexes, budget: Budget) -> tuple[Complexes, float]:
    """cⱼ = Σₖ firstₖ·second₋ⱼ₋ₖ, with indices modulo the length, and the error of any cⱼ.

    The length is r·4ᵏ with r ≤ 10 and k ≥ 6. Both arrays are overwritten.
    """
    stages = _stages(len(first))
    with np.errstate(all="ignore"):  # as in `product`, an overflow or a NaN reaches the result
        rounding = error_term(_relative_error(stages) * _norm(first) * _norm(second))
        _forward(first, stages, budget)
        _forward(second, stages, budget)
        first *= second
        _transposed(first, stages, budget)
    if not (math.isfinite(rounding) and np.isfinite(first).all()):
        raise ArithmeticError("a convolution is outside the range of doubles")
    parts = first.view(np.float64)
    parts /= len(first)
    return first, rounding


class _Stage:
    """Splits a transform into `radix` shorter ones. Its roots are products of `near` and `far`."""

    def __init__(self, length: int, radix: int) -> None:
        self.radix = radix
        rows = np.arange(radix)
        self.matrix = _FOURIER_4 if radix == 4 else _roots(radix, np.outer(rows, rows))
        self.near = _roots(length, np.outer(rows, np.arange(_LEAF)))
        self.far = _roots(length, np.outer(np.arange(0, length // radix, _LEAF), rows))

    def apply(self, rows: Complexes, transposed: bool) -> None:
        for i, far in enumerate(self.far):
            block = rows[:, i * _LEAF : (i + 1) * _LEAF]
            roots = self.near * far[:, None] if i else self.near
            if transposed:
                block[:] = self.matrix @ (block * roots)
            else:
                np.multiply(self.matrix @ block, roots, out=block)


def _stages(length: int) -> list[_Stage]:
    """The stages that lead down to leaves."""
    radices = []
    rest = length // _LEAF
    while rest % 4 == 0:
        radices.append(4)
        rest //= 4
    if length % _LEAF or rest > _MOST_RADIX:
        raise ValueError("no transform of this length")
    if rest > 1:
        radices.append(rest)
    return [_Stage(_LEAF * math.prod(radices[i:]), radix) for i, radix in enumerate(radices)]


def _forward(values: Complexes, stages: list[_Stage], budget: Budget) -> None:
    if not stages:
        leaf = values
        for roots in _leaf_roots():  # each moves the leading digit of the index to its end
            leaf = leaf.reshape(4, -1).T @ _FOURIER_4
            leaf *= roots
        values[:] = leaf.ravel()
        return
    budget.check()
    rows = values.reshape(stages[0].radix, -1)
    stages[0].apply(rows, transposed=False)
    for row in rows:
        _forward(row, stages[1:], budget)


def _transposed(values: Complexes, stages: list[_Stage], budget: Budget) -> None:
    if not stages:
        leaf = values
        for roots in reversed(_leaf_roots()):
            leaf = _FOURIER_4 @ (leaf.reshape(-1, 4) * roots).T
        values[:] = leaf.ravel()
        return
    budget.check()
    rows = values.reshape(stages[0].radix, -1)
    for row in rows:
        _transposed(row, stages[1:], budget)
    stages[0].apply(rows, transposed=True)


@cache
def _leaf_roots() -> list[Complexes]:
    """After s stages, the last s digits of an index tell which shorter transform it is in."""
    index = np.arange(_LEAF // 4)
    return [_roots(_LEAF // 4**s, np.outer(index // 4**s, np.arange(4))) for s in range(6)]


def _roots(order: int, powers: Integers) -> Complexes:
    """e^(−2πi·power/order)."""
    with precision(128):
        return Phases([-1 / arb(order)]).at(powers.ravel()).reshape(powers.shape)


def _relative_error(stages: list[_Stage]) -> float:
    """Two transforms that err in the norm, a product, and a transform that errs term by term."""
    radices = [stage.radix for stage in stages] + [4] * len(_leaf_roots())
    turns = (2 * len(stages) + len(_leaf_roots())) * _TURN
    sums = [_SUM_OF_FOUR if radix == 4 else _PRODUCT * radix + _ROOT for radix in radices]
    by_term = turns + sum(sums)
    in_norm = turns + sum(math.sqrt(r) * error for r, error in zip(radices, sums, strict=True))
    return 1.001 * UNIT * (2 * in_norm + _PRODUCT + by_term + 1)


def _norm(values: Complexes) -> float:
    parts = values.view(np.float64)
    return math.sqrt(parts @ parts)
