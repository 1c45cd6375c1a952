"""Complex balls in arrays of doubles. A formula that is written for Arb's balls runs on these.

Each operation returns discs that hold its result for all points of its operands. A radius that is
infinite or NaN says nothing. The proofs are in docs/methods/sampling.md.
"""

from __future__ import annotations

import numpy as np
from flint import acb, arb

from keener.exact.numbers.balls import error_term

from . import doubles
from .doubles import MOST_ANGLE, UNIT, Complexes, Floats

_SPARE = 1.001  # for the rounding of a radius itself, and for terms in u²
_TINY = 2.0**-700  # for underflow, and for exponents below −500
_LARGEST = 2.0**400  # of a constant
_EXP_REACH = 500.0
_LEAST_REAL_PART = 1 / 8  # of the argument of a logarithm
_MOST_SIZE = 2.0**70  # of the same


class Discs:
    """One radius may stand for all. Use them where numpy's warnings of overflow are off."""

    __array_ufunc__ = None  # so that numpy leaves arithmetic to us

    def __init__(self, mid: Complexes, rad: Floats | float) -> None:
        self.mid = mid
        self.rad = rad

    @staticmethod
    def of(value: Discs | acb | arb) -> Discs:
        if isinstance(value, Discs):
            return value
        if not abs(value) < _LARGEST:
            raise ArithmeticError("a constant is outside the range of doubles")
        rounded = complex(value)
        distance = error_term(float((acb(value) - rounded).abs_upper()))
        return _rounded_up(np.array(rounded), distance)

    def __getitem__(self, places: np.typing.NDArray[np.bool_]) -> Discs:
        return Discs(self.mid[places], np.broadcast_to(self.rad, self.mid.shape)[places])

    def __add__(self, other: Discs | acb | arb) -> Discs:
        other = Discs.of(other)
        mid = self.mid + other.mid
        inherited = error_term(self.rad + other.rad)
        rounding = error_term(UNIT * _size(mid))
        return _rounded_up(mid, inherited + rounding)

    def __mul__(self, other: Discs | acb | arb) -> Discs:
        other = Discs.of(other)
        mine, theirs = _size(self.mid), _size(other.mid)
        inherited = error_term(mine * other.rad + (theirs + other.rad) * self.rad)
        rounding = error_term(mine * theirs * (3 * UNIT))
        return _rounded_up(self.mid * other.mid, inherited + rounding)

    def __pow__(self, power: int) -> Discs:
        """For a power of at least 1."""
        if power == 1:
            return self
        even = (self * self) ** (power // 2)
        return even * self if power % 2 else even

    def exp(self) -> Discs:
        """|e^w − e^z| ≤ min(r, 2)·e^(Re z + r) for |w − z| ≤ r, and e^r ≤ 1 + 2r for r ≤ 1."""
        z, r = self._known_where((self.mid.real + self.rad < _EXP_REACH) & np.isfinite(self.mid))
        angle = np.clip(z.imag, -MOST_ANGLE, MOST_ANGLE)
        modulus = _exp(z.real)
        largest = modulus * (1 + 2 * r) if np.all(r <= 1) else _exp(z.real + r)
        inherited = error_term(np.minimum(r, 2) * largest)
        rounding = error_term(modulus * np.minimum(UNIT * (14 + 3 * np.abs(angle)), 3))
        return _rounded_up(modulus * doubles.rotation(angle), inherited + rounding)

    def expm1(self) -> Discs:
        return self.exp() + arb(-1)

    def log1p(self) -> Discs:
        """For Re(1 + z) ≥ 1/8, where |1 + z|² = 1 + x(2 + x) + y² cancels little."""
        is_right = self.mid.real - 2 * self.rad > _LEAST_REAL_PART - 1
        z, r = self._known_where(is_right & (_size(self.mid) < _MOST_SIZE))
        x, y = z.real, z.imag
        excess = x * (2 + x) + y * y
        mid = doubles.log1p(excess) / 2 + 1j * doubles.arg(1 + x, y)
        inherited = error_term(r / (np.sqrt(1 + excess) - r))
        # Unobservable: it is less than what `rounding` has to spare at any z that was tried.
        of_the_excess = error_term(2 * UNIT * (np.abs(x) * (2 + x) + y * y) / (1 + excess))
        rounding = error_term(UNIT * (96 * np.abs(mid.real) + 21 * np.abs(mid.imag)))
        return _rounded_up(mid, inherited + of_the_excess + rounding)

    def rotation_defect(self) -> Discs:
        """e^(iθ) − 1 − iθ, for real θ with midpoints below 3.15. Its slope is at most |θ|."""
        angle = self.mid.real
        versine, sine_defect = doubles.versine(angle), doubles.sine_defect(angle)
        inherited = error_term(self.rad * (np.abs(angle) + self.rad))
        rounding = error_term(UNIT * (34 * versine + 20 * np.abs(sine_defect)))
        return _rounded_up(-versine - 1j * sine_defect, inherited + rounding)

    def in_unit_disc(self) -> Discs:
        """For values that are known to lie in it. No radius then exceeds 1."""
        is_narrower = self.rad < 1
        return Discs(np.where(is_narrower, self.mid, 0), np.where(is_narrower, self.rad, 1.0))

    def _known_where(self, is_known: np.typing.NDArray[np.bool_]) -> tuple[Complexes, Floats]:
        """The midpoints and radii, with 1 and NaN for the others."""
        return np.where(is_known, self.mid, 1), np.where(is_known, self.rad, np.nan)


def _rounded_up(mid: Complexes, rad: Floats | float) -> Discs:
    underflow = error_term(_TINY)
    return Discs(mid, _SPARE * rad + underflow)


def _size(z: Complexes) -> Floats:
    """At least |z|, and at most √2 times it."""
    return np.abs(z.real) + np.abs(z.imag)


def _exp(x: Floats) -> Floats:
    return doubles.exp(np.fmax(x, -_EXP_REACH))
