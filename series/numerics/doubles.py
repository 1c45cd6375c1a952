"""Phases, exp, log and arg on arrays of doubles, from + − × ÷ √ and tables rounded from balls.

The error bounds, in units of u = 2^−53, are derived in docs/methods/sampling.md.
Underflow may add 2^−1060 to a relative bound.
Each function raises ArithmeticError outside the range for which its bound holds.
"""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from keener.exact.numbers.balls import midpoint, precision

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Integers: TypeAlias = NDArray[np.int64]

UNIT = 2.0**-53
MOST_MULTIPLE = 2**40
_TURN_BITS = 10  # of a phase, which select a root of unity
_CELL_BITS = 9  # of a mantissa, which select a tabulated logarithm
_MANTISSA_BITS = 52
_EXPONENT_BIAS = 1023
_EXPONENTS = range(-128, 160)  # of the arguments of log and arg
_LEAST = 2.0**_EXPONENTS.start
_BEYOND = 2.0**_EXPONENTS.stop
_EXP_REACH = 512
_EXP_CELLS = 256  # in a unit of the exponent
_SMALL = 1 / 8  # below this, log1p takes its own series
MOST_ANGLE = 2.0**53


def to_float(value: arb) -> float:
    """The double nearest the midpoint: within 1.01u, relatively, or 2^−1000 of all the ball."""
    if abs(value) < arb(2) ** -1000:
        return 0.0
    if value.rel_accuracy_bits() < 64:
        raise ArithmeticError("a ball is too wide for its rounding analysis")
    return float(midpoint(value))


def to_floats(values: Iterable[arb]) -> Floats:
    return np.array([to_float(value) for value in values], dtype=np.float64)


def product(first: NDArray[Any], second: NDArray[Any]) -> Any:
    """first @ second, judged by its result: Apple's BLAS sets error flags after a correct product.

    A product only multiplies and adds, so any overflow or NaN in it reaches the result.
    """
    with np.errstate(all="ignore"):
        result = first @ second
    if not np.isfinite(result).all():
        raise ArithmeticError("a product is outside the range of doubles")
    return result


class Phases:
    """e^(2πi·j·θ) for some θ, known to 2^−104, and any integers |j| < 2^40, to within 6u."""

    def __init__(self, turns: list[arb]) -> None:
        if not all(turn.rad() < 2.0**-104 for turn in turns):
            raise ArithmeticError("a phase is too wide for its rounding analysis")
        # θ·2^64 = whole + rest, modulo 2^64.
        scaled = [midpoint(turn) * 2**64 for turn in turns]
        self.whole = np.array([math.floor(x) % 2**64 for x in scaled], dtype=np.uint64)
        self.rest = np.array([float(x % 1) for x in scaled], dtype=np.float64)

    def at(self, multiples: Integers) -> Complexes:
        """One row for each j. The whole turns drop out as the 64-bit product wraps."""
        multiples = multiples.astype(np.int64, casting="safe")
        _require(multiples, 1 - MOST_MULTIPLE, MOST_MULTIPLE, "a multiple of a phase")
        phase = np.multiply.outer(multiples.view(np.uint64), self.whole)
        cell, inside = np.divmod(phase, np.uint64(2 ** (64 - _TURN_BITS)))
        units = inside.astype(np.float64) + np.multiply.outer(multiples, self.rest)
        return _turned(cell.view(np.int64), units * _radians_per_unit())


class Angles:
    """2π(j·θ − n) for one θ, integers |j| < 2^40, and an integer n that brings it near [−π, π].

    It is within 8u, relatively, of an angle that is within `slack` of the truth.
    """

    def __init__(self, turn: arb) -> None:
        self.turn = turn - round(midpoint(turn))  # θ
        if not self.turn.rad() < 2.0**-120:
            raise ArithmeticError("a phase is too wide for its rounding analysis")
        self._rough = to_float(self.turn)
        scaled = midpoint(self.turn) * 2**64
        self._whole = np.uint64(round(scaled) % 2**64)
        self._rest = float(scaled - round(scaled))

    def at(self, multiples: Integers) -> Floats:
        _require(multiples, 1 - MOST_MULTIPLE, MOST_MULTIPLE, "a multiple of a phase")
        wrapped = (multiples.view(np.uint64) * self._whole).view(np.int64)
        return (wrapped.astype(np.float64) + multiples * self._rest) * _radians_per_unit()

    def windings(self, multiples: Integers, angles: Floats) -> Integers:
        """The n of each of these angles."""
        return np.rint(multiples * self._rough - angles / math.tau).astype(np.int64)

    def slack(self, multiples: Integers) -> float:
        largest = float(np.abs(multiples).max())
        winds = largest * abs(self._rough) > 1 / 4
        return largest * 2.0**-112 if winds else 2.0**-900


def rotation(angle: Floats) -> Complexes:
    """e^(i·angle) for |angle| ≤ 2^53, to within (3|angle| + 6)u."""
    _require(angle, -MOST_ANGLE, MOST_ANGLE + 2, "an angle")
    radians_per_cell = _radians_per_unit() * 2.0 ** (64 - _TURN_BITS)
    cells = angle / radians_per_cell
    nearest = np.rint(cells)
    cell = nearest.astype(np.int64) & (2**_TURN_BITS - 1)
    return _turned(cell, (cells - nearest) * radians_per_cell)


def _turned(cell: Integers, angle: Floats) -> Complexes:
    """A tabulated root of unity times e^(i·angle), for |angle| < 0.0062."""
    square = angle * angle
    small = np.empty(angle.shape, dtype=np.complex128)
    small.real = 1 - square * (0.5 - square * (1 / 24 - square / 720))
    small.imag = angle * (1 - square * (1 / 6 - square / 120))
    roots: Complexes = _roots_of_unity().take(cell)
    return roots * small


def exp(x: Floats) -> Floats:
    """e^x for −512 ≤ x < 512, to within 6u, relatively: tabulated e^n·e^(k/256), and a quintic."""
    _require(x, -_EXP_REACH, _EXP_REACH, "an exponent")
    nearest = np.rint(x * _EXP_CELLS)
    rest = x - nearest / _EXP_CELLS  # exact
    whole, cell = np.divmod(nearest.astype(np.int64), _EXP_CELLS)
    of_wholes, of_cells = _exponentials()
    tabulated: Floats = of_wholes.take(whole + _EXP_REACH) * of_cells.take(cell)
    return tabulated + tabulated * (rest * _horner(rest, [1, 1 / 2, 1 / 6, 1 / 24, 1 / 120]))


def versine(x: Floats) -> Floats:
    """1 − cos x for |x| < 3.15, to within 34u, relatively."""
    _require(x, -3.15, 3.15, "an angle")
    square = x * x
    return square * _horner(square, [(-1) ** k / math.factorial(2 * k + 2) for k in range(14)])


def sine_defect(x: Floats) -> Floats:
    """x − sin x for |x| < 3.15, to within 20u, relatively."""
    _require(x, -3.15, 3.15, "an angle")
    square = x * x
    series = _horner(square, [(-1) ** k / math.factorial(2 * k + 3) for k in range(14)])
    return x * square * series


def log(y: Floats) -> Floats:
    """log y for 2^−128 ≤ y < 2^160, to within 8u·(1 + |log y|).

    With y₀ the centre of y's cell, z = (y − y₀)/(y + y₀) is below 2^−11 and log(y/y₀) = 2·atanh z.
    """
    _require(y, _LEAST, _BEYOND, "the argument of a logarithm")
    # A cell is the doubles that share their exponent and the first bits of their mantissa.
    inner_bits = _MANTISSA_BITS - _CELL_BITS
    half_a_cell = np.int64(2 ** (inner_bits - 1))
    first_cell = (_EXPONENT_BIAS + _EXPONENTS.start) * 2**_CELL_BITS
    cell = y.view(np.int64) >> inner_bits
    centre = ((cell << inner_bits) | half_a_cell).view(np.float64)
    z = (y - centre) / (y + centre)
    twice_atanh: Floats = z * (2 + z * z * (2 / 3))
    centre_log: Floats = _cell_logs().take(cell - first_cell)
    return centre_log + twice_atanh


def log1p(x: Floats) -> Floats:
    """log(1 + x) for 2^−128 ≤ 1 + x < 2^160, to within 96u, relatively."""
    far = log(1 + x)
    z = x / (2 + x)
    near = z * _horner(z * z, [2 / (2 * k + 1) for k in range(7)])
    return np.where(np.abs(x) < _SMALL, near, far)


def arg(x: Floats, y: Floats) -> Floats:
    """arg(x + iy) for 2^−128 ≤ x < 2^160 and |y| < 2^160, to within 20u, relatively.

    Adding |x + iy| to x halves the angle. After three halvings, ten terms of atan suffice.
    """
    _require(x, _LEAST, _BEYOND, "a real part")
    _require(y, -_BEYOND, _BEYOND, "an imaginary part")
    for _ in range(3):
        x = x + np.sqrt(x * x + y * y)
    z = y / x
    return z * _horner(z * z, [(-1) ** k * 8 / (2 * k + 1) for k in range(10)])


def _horner(x: Floats, coefficients: list[float]) -> Floats:
    """The polynomial with these coefficients, from the constant term up."""
    value = np.full_like(x, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value *= x
        value += coefficient
    return value


def _require(values: Floats | Integers, least: float, beyond: float, what: str) -> None:
    """least ≤ value < beyond for every value. A NaN spreads to the minimum, and fails."""
    if values.size and not least <= values.min() <= values.max() < beyond:
        raise ArithmeticError(f"{what} is outside the range of its rounding analysis")


@cache
def _radians_per_unit() -> float:
    with precision(128):
        return to_float(arb.pi() / 2**63)


@cache
def _roots_of_unity() -> Complexes:
    with precision(128):
        pairs = [arb.sin_cos_pi_fmpq(fmpq(2 * k, 2**_TURN_BITS)) for k in range(2**_TURN_BITS)]
        return np.array([complex(to_float(cosine), to_float(sine)) for sine, cosine in pairs])


@cache
def _exponentials() -> tuple[Floats, Floats]:
    with precision(128):
        of_wholes = to_floats(arb(n).exp() for n in range(-_EXP_REACH, _EXP_REACH + 1))
        of_cells = to_floats((arb(k) / _EXP_CELLS).exp() for k in range(_EXP_CELLS))
    return of_wholes, of_cells


@cache
def _cell_logs() -> Floats:
    with precision(128):
        cells = 2**_CELL_BITS
        mantissas = to_floats((1 + arb(2 * k + 1) / (2 * cells)).log() for k in range(cells))
        exponents = to_floats(e * arb.const_log2() for e in _EXPONENTS)
    return np.add.outer(exponents, mantissas).ravel()
