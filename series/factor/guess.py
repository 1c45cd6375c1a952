"""Wiener–Hopf factors that are guessed in doubles, and proved by one exact product.

See "Wide lattices" in docs/methods/walks.md. The coefficient of z^j is tilted by e^(cj).
"""

import math
from typing import TypeAlias

import numpy as np
from flint import arb, arb_poly, fmpz_poly
from numpy.typing import NDArray

from keener.exact.numbers.balls import error_term, floor, within

from ..control.budget import Budget, batches, checked
from ..laws.law import StepLaw
from ..laws.masses import MassRow
from ..numerics.doubles import Floats
from ..numerics.fixed import coefficients, powers_rounded_down, rounded_down
from ..numerics.power_series import logarithm

Wholes: TypeAlias = NDArray[np.object_]

_KEPT_BITS = 60  # of the largest entry, when an array passes between doubles and integers
_DAMPING = 5  # over the length of a series; it aliases e^−20 of the terms four lengths on


class Factors:
    """1 − φ = up·down + r, in units of 2^−point. The `error` ε comes from r.

    up = 1 − Σ heights[j]·z^j and down = stay − Σ depths[j]·z^(j − depth), with no negative entry.
    """

    def __init__(self, law: StepLaw, row: MassRow, tilt: arb, point: int, budget: Budget) -> None:
        masses = [
            0 if mass.is_zero() else rounded_down(mass * (tilt * step).exp(), point)
            for batch in batches(enumerate(row.first(row.length, budget), row.least), budget)
            for step, mass in batch
        ]
        self.depth = depth = -row.least
        self.tilt = tilt
        self.point = point
        self.gap = 1 - law.transform().real(tilt)
        self.omitted = 1 - self.gap - sum(masses) / arb(2) ** point  # no mass is too large
        self.symbol = -np.array(masses, object)
        self.symbol[depth] += 1 << point
        self.heights: Wholes = np.zeros(len(masses) - depth, object)
        self.depths: Wholes = np.zeros(depth, object)
        self.stay = 0
        self.error = arb("inf")

    def refine(self, size: int, passes: int, bits: int, budget: Budget) -> None:
        """Newton's steps on the exact residual, until ε < 2^−bits or they gain nothing."""
        guide = _Guide(_doubles(self.symbol, self.point), self.depth, size, passes, budget)
        self._add(guide.up, guide.down, self.point)
        before = math.inf
        while True:
            budget.check()
            residual = self._residual()
            norm = int(np.abs(residual).sum())
            self.error = self._error(norm / arb(4) ** self.point)
            if self.error < arb(2) ** -bits or not 2 * norm < before:
                return
            before = norm
            scale = norm.bit_length()
            self._add(*guide.step(_doubles(residual, scale)), scale - self.point)

    def upper(self, order: int) -> list[arb]:
        """The Taylor coefficients of A₊. As j^k/k! ≤ e^(cj)/c^k, the k-th is within ε/c^k."""
        heights, sums = fmpz_poly(self.heights.tolist()), []
        for k in range(order + 1):  # Σ hⱼ·j^k/k!, untilted
            sums.append(arb_poly(heights)((-self.tilt).exp()) / (math.factorial(k) << self.point))
            heights = heights.derivative().left_shift(1)
        at_zero = 1 - sums[0]
        _, *rest = logarithm([arb(1), *(-term / at_zero for term in sums[1:])])
        terms = enumerate([at_zero.log(), *rest])
        return [within(error_term(self.error / self.tilt**k)) - term for k, term in terms]

    def lower(self, inverse: arb) -> arb:
        """Z + A₋(u) for u ≥ c, from the `inverse` e^−u. With 0 for that, it is Z."""
        depths = arb_poly([0, *self.depths[::-1]])(inverse * self.tilt.exp())
        return within(error_term(self.error)) - ((self.stay - depths) / (1 << self.point)).log()

    def heights_below(self, root: arb, reach: int, point: int) -> fmpz_poly:
        """Lower bounds on 2^point·hⱼ·e^(γj) for j up to the reach, where γ is the `root`.

        Tilted by c, each guess is within ‖up‖·(e^ε − 1) ≤ 2(e^ε − 1) of the true mass.
        """
        if not self.error.is_finite():
            return fmpz_poly()
        doubt = error_term(2 * self.error.expm1() * arb(2) ** self.point)
        heights = np.maximum(self.heights[: reach + 1] - floor(doubt.upper()) - 1, 0)
        tilts = powers_rounded_down(root - self.tilt, len(heights), point)
        return fmpz_poly((heights * np.array(tilts, object) >> self.point).tolist())

    def _add(self, to_up: Floats, to_down: Floats, exponent: int) -> None:
        """The true factors have no negative mass, so to clip a guess loses nothing."""
        up, down = _wholes(to_up, exponent), _wholes(to_down, exponent)
        self.heights[1:] = np.maximum(self.heights[1:] - up[1:], 0)
        self.depths = np.maximum(self.depths - down[:-1], 0)
        self.stay += down[-1]

    def _residual(self) -> Wholes:
        """In units of 4^−point. Neither polynomial has a negative coefficient."""
        both = fmpz_poly(self.heights.tolist()) * fmpz_poly(self.depths.tolist())
        residual: Wholes = self.symbol << self.point
        residual -= np.array(coefficients(both, len(residual)), object)
        residual[: self.depth] += self.depths << self.point
        residual[self.depth :] += self.heights * self.stay
        residual[self.depth] -= self.stay << self.point
        return residual

    def _error(self, norm: arb) -> arb:
        """‖A₊ + log up‖ + ‖Z + A₋ + log down‖ ≤ ε = −log(1 − ‖r‖/(1 − φ(c)))."""
        ratio = (error_term(norm) + error_term(self.omitted)) / self.gap
        have_logarithms = self.heights.sum() < 1 << self.point and self.depths.sum() < self.stay
        if not (have_logarithms and self.gap > 0 and ratio < 1):
            return arb("inf")
        return (-(-ratio).log1p()).upper()


class _Guide:
    """The factors and their corrections, in doubles. Nothing here enters a bound."""

    def __init__(self, symbol: Floats, depth: int, size: int, passes: int, budget: Budget) -> None:
        self.depth = depth
        self.size = size
        self.steps = np.arange(len(symbol)) - depth
        self.inverse = np.fft.rfft(self._inverse(symbol, passes, budget))
        slopes = self._divided(symbol * self.steps)  # z·(log(1 − φ))′
        logs = slopes / np.where(self.steps, self.steps, math.inf)
        self.up = _exponential(logs[depth:])
        falling = _exponential(logs[depth::-1])
        shared = min(len(self.up), len(falling))
        self.down = falling[::-1] * symbol[depth] / (self.up[:shared] * falling[:shared]).sum()

    def step(self, residual: Floats) -> tuple[Floats, Floats]:
        """up·[r/(1 − φ)]₊ and down·[r/(1 − φ)]₋."""
        ratio = self._divided(residual)
        to_down = self._times(self.down[::-1], ratio[self.depth :: -1])[::-1]
        ratio[self.depth] = 0
        return self._times(self.up, ratio[self.depth :]), to_down

    def _inverse(self, symbol: Floats, passes: int, budget: Budget) -> Floats:
        """1/(1 − φ) from 2·passes·size points of the circle, of which half mirror the others."""
        cyclic = np.zeros(self.size)
        cyclic[self.steps] = symbol
        twist = np.exp(-0.5j * math.pi * np.fft.fftfreq(self.size) / passes)
        turn = twist * twist
        found = np.zeros(self.size)
        for _ in checked(range(passes), budget):
            found += (np.fft.ifft(1 / np.fft.fft(cyclic * twist)) * twist.conj()).real
            twist *= turn
        return found / passes

    def _divided(self, row: Floats) -> Floats:
        return np.fft.irfft(np.fft.rfft(row, self.size) * self.inverse)[: len(row)]

    def _times(self, first: Floats, second: Floats) -> Floats:
        spectrum = np.fft.rfft(first, self.size) * np.fft.rfft(second, self.size)
        return np.fft.irfft(spectrum)[: len(first)]


def _exponential(series: Floats) -> Floats:
    damping: Floats = np.exp(np.linspace(0, -_DAMPING, len(series)))
    spectrum = np.fft.rfft(series * damping, 4 << len(series).bit_length())
    damped: Floats = np.fft.irfft(np.exp(spectrum))[: len(series)]
    return damped / damping


def _doubles(row: Wholes, point: int) -> Floats:
    dropped = max(point - 2 * _KEPT_BITS, 0)
    found: Floats = np.ldexp((row >> dropped).astype(float), dropped - point)
    return found


def _wholes(row: Floats, exponent: int) -> Wholes:
    """About 2^exponent times the row."""
    row = np.nan_to_num(row)
    scale = _KEPT_BITS - math.frexp(np.abs(row).max())[1]
    found: Wholes = np.ldexp(row, scale).astype(np.int64).astype(object)
    found <<= max(exponent - scale, 0)
    found >>= max(scale - exponent, 0)
    return found
