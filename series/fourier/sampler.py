"""Samples of β·φ(1/2 + it), and of L(t) = −log(1 − βφ), at t = 2πj/P or halfway between."""

import contextlib
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, precision

from ..arms.arm import ArmLaw
from ..numerics import doubles
from ..numerics.discs import Discs
from ..numerics.doubles import UNIT, Floats, Integers
from .formula import BALL_COLUMNS, COLUMNS, ExponentialSum, Formula, Rounded, formula_for

MOST_INDEX = doubles.MOST_MULTIPLE // 2 - COLUMNS

_RESOLVED = 0.005  # the largest relative error of 1 − βφ that gives a logarithm
_LEAST_GAP = 2.0**-60


class Logarithms:
    """L = −log(1 − βφ) in doubles. The computed Re(1 − βφ) is first raised to `least_gap`.

    That is at most the true one, or else 2^−60.
    """

    def __init__(self, samples: Discs, least_gap: float = _LEAST_GAP) -> None:
        self.samples = samples
        self._gap = np.maximum(1 - samples.mid.real, least_gap)
        self.square = self._gap * self._gap + samples.mid.imag * samples.mid.imag  # |1 − βφ|²

    def real(self) -> Floats:
        return doubles.log(self.square) * -0.5

    def imag(self) -> Floats:
        return doubles.arg(self._gap, self.samples.mid.imag.copy())

    def inherited(self) -> Floats:
        """How far the errors of βφ move L. Infinite where doubles cannot tell 1 − βφ from zero."""
        return self._inherited(self.square)

    def most_inherited(self) -> float:
        """The largest of those."""
        share_a_radius = np.ndim(self.samples.rad) == 0
        return float(self._inherited(self.square.min() if share_a_radius else self.square).max())

    def discs(self) -> Discs:
        """L, with its rounding too."""
        mid = np.empty_like(self.samples.mid)
        mid.real = real = self.real()
        mid.imag = imag = self.imag()
        rounding = error_term(UNIT * (8 + 9 * np.abs(real) + 21 * np.abs(imag)))
        return Discs(mid, self.inherited() + rounding)

    def _inherited(self, square: Floats) -> Floats:
        relative = (self.samples.rad + _LEAST_GAP) / np.sqrt(square)
        return error_term(np.where(relative < _RESOLVED, 1.01 * relative, np.inf))


class Sampler:
    """Sample j lies at t = 2πj/period, or with `half` at 2π(j + 1/2)/period, for |j| < MOST_INDEX.

    It sets its own precision. An uninformative arm needs a discount. Runs of about 2^13 samples
    are the fastest: longer ones take twice the time for each, as their arrays leave the cache.
    """

    def __init__(self, arm: ArmLaw, discount: Fraction, period: Fraction | int) -> None:
        self.arm = arm
        self.discount = discount
        self.period = Fraction(period)
        self._lost_bits = arm.lost_bits(discount)
        self._bits = max(128, self._lost_bits + 88)
        self._formula: Formula = Rounded(self._in_balls)
        with precision(self._bits + self._lost_bits + 64), contextlib.suppress(ArithmeticError):
            unit = ball(1 / (2 * self.period))
            self._formula = formula_for(arm, discount, unit) or self._formula

    def at(self, first: int, count: int, half: bool = False) -> Discs:
        """β·φ for first ≤ j < first + count. The count is a multiple of 256."""
        if count % COLUMNS:
            raise ValueError(f"samples come in rows of {COLUMNS}")
        rows = self.rows(np.arange(first, first + count, COLUMNS, dtype=np.int64), half)
        return Discs(
            rows.mid.ravel(), rows.rad if isinstance(rows.rad, float) else rows.rad.ravel()
        )

    def rows(self, firsts: Integers, half: bool = False) -> Discs:
        """β·φ in a matrix, with a row of 256 samples from each of `firsts` on."""
        if not -MOST_INDEX < firsts.min() <= firsts.max() < MOST_INDEX:
            raise ArithmeticError("a frequency is outside the range of its rounding analysis")
        with np.errstate(all="ignore"):  # a sample that overflows gets the whole unit disc
            return self._formula.rows(2 * firsts + int(half))

    def logarithms(self, first: int, count: int, half: bool = False) -> Discs:
        """L for first ≤ j < first + count."""
        return Logarithms(self.at(first, count, half)).discs()

    def ball(self, j: int, half: bool = False) -> acb:
        """One sample of β·φ."""
        return self._in_balls(2 * j + int(half))

    def logarithm_ball(self, j: int, half: bool = False) -> acb:
        """One sample of L."""
        with precision(self._bits):
            return -(1 - self.ball(j, half)).log()

    def balls(self, first: int, count: int) -> Iterator[acb]:
        """β·φ for first ≤ j < first + count, a multiple of 16. Finite arms share their phases."""
        for start in range(first, first + count, BALL_COLUMNS):
            with precision(self._bits):
                if isinstance(self._formula, ExponentialSum):
                    row = self._formula.row_in_balls(2 * start)
                else:
                    row = [self.ball(j) for j in range(start, start + BALL_COLUMNS)]
            yield from row

    def _in_balls(self, multiple: int) -> acb:
        with precision(self._bits):
            t = arb.pi() * ball(multiple / self.period)
            return ball(self.discount) * self.arm.transform(acb(0.5, t))
