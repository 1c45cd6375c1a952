"""Samples of 1 − β·φ(1/2 + it) at t = 2πj/P, in balls and in doubles."""

import functools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import acb, arb, ctx

from keener.exact.numbers.balls import error_term, precision

from ...arms.arm import ArmLaw
from ...control.budget import Budget
from ...control.prices import Price
from ...fourier import prices
from ...fourier.formula import BALL_COLUMNS, COLUMNS
from ...fourier.kink import Extremals
from ...fourier.sampler import MOST_INDEX, Logarithms, Sampler
from ...numerics import doubles
from ...numerics.doubles import UNIT, Floats, Phases

ROWS = 32  # of a block; the rounding analysis allows no more
MOST_PAIRS = MOST_INDEX // 4


class Frequencies(NamedTuple):
    """The pairs of frequencies j and j − n for 0 ≤ j < `pairs`, where n = 2·pairs − 1."""

    period: Fraction
    pairs: int

    @property
    def size(self) -> int:
        return 2 * self.pairs - 1

    def extremals(self) -> Extremals:
        return Extremals.of(self.period, self.size)


class Samples(NamedTuple):
    """Doubles for start ≤ j < stop. Axis 0 of `g` holds j, then j − n."""

    start: int
    stop: int
    tau: Floats
    sine: Floats
    cosine: Floats
    logarithms: Logarithms
    g: Floats
    error: arb  # of each g and each argument, with the rounding of all that is done to them


class Spectrum:
    """g(t) = −log|1 − β·φ(1/2 + it)| − m₀ is the cosine transform of a positive measure."""

    def __init__(self, arm: ArmLaw, discount: Fraction, tie_mass: arb) -> None:
        self.arm = arm
        self.transform = arm.discounted_transform(discount)
        self.tie_mass = tie_mass
        # The latest is kept, since the head and the blocks of one period follow each other.
        self._sampler = functools.lru_cache(1)(functools.partial(Sampler, arm, discount))
        gap = 1 - self.transform(acb(0.5)).real
        self._least_gap = 0.999 * float(gap.lower())  # ≤ 1 − βρ ≤ Re(1 − βφ)

    def seconds(self, doubles: float, balls: float) -> float:
        """The estimated time for so many pairs of each kind."""
        in_doubles = doubles * (Price.pair_in_doubles + 2 * prices.seconds_in_doubles(self.arm))
        return in_doubles + balls * 2 * prices.seconds_in_a_row_of_balls(self.arm)

    def head(
        self, frequencies: Frequencies, stop: int, budget: Budget
    ) -> Iterator[tuple[arb, arb]]:
        """g at j and j − n in balls, for j < stop, a multiple of BALL_COLUMNS."""
        sampler = self._sampler(frequencies.period)
        rows = (sampler.balls(first, stop) for first in (0, -frequencies.size))
        for j, (near, far) in enumerate(zip(*rows, strict=True)):
            if j % BALL_COLUMNS == 0:
                budget.check()
            yield -abs(1 - near).log() - self.tie_mass, -abs(1 - far).log() - self.tie_mass

    def blocks(self, frequencies: Frequencies, first: int, budget: Budget) -> Iterator[Samples]:
        """The pairs from `first` on, whose number is a multiple of COLUMNS."""
        size = frequencies.size
        sampler = self._sampler(frequencies.period)
        with precision(ctx.prec + 64):
            half_turn = Phases([1 / arb(2 * size)])  # e^(πiτ)
        tie_mass = doubles.to_float(self.tie_mass)
        offsets = np.arange(ROWS * COLUMNS, dtype=np.float64)
        to_cosine, to_sine = _real_factors(half_turn.at(np.arange(COLUMNS, dtype=np.int64)))
        for start in range(first, frequencies.pairs, ROWS * COLUMNS):
            budget.check()
            stop = min(start + ROWS * COLUMNS, frequencies.pairs)
            down = np.arange(start, stop, COLUMNS, dtype=np.int64)
            discs = sampler.rows(np.concatenate([down, down - np.int64(size)]))
            logarithms = Logarithms(discs, self._least_gap)
            g = logarithms.real().reshape(2, -1, COLUMNS) - tie_mass
            turns = half_turn.at(down).view(np.float64)
            tau = ((offsets[: stop - start] + start) / size).reshape(-1, COLUMNS)
            sine, cosine = doubles.product(turns, to_sine), doubles.product(turns, to_cosine)
            yield Samples(start, stop, tau, sine, cosine, logarithms, g, self._error(logarithms))

    def _error(self, logarithms: Logarithms) -> arb:
        """What L inherits from samples with errors δ, plus 512u·Γ."""
        inherited = logarithms.most_inherited()
        if math.isinf(inherited):  # the slope of L is at most 1/(the least gap)
            inherited = 1.01 * float(np.max(logarithms.samples.rad)) / self._least_gap
        least = math.sqrt(logarithms.square.min())
        gamma = 2 + self.tie_mass - arb(min(0.999 * least, 1)).log()  # ≥ 1 + |g|
        from_the_transform = error_term(arb(inherited))
        from_later_roundings = error_term(512 * UNIT * gamma)
        return from_the_transform + from_later_roundings


def _real_factors(columns: doubles.Complexes) -> tuple[Floats, Floats]:
    """Real matrices that take rows of interleaved complex numbers to their products' parts."""
    conjugates = columns.conj()
    to_real = conjugates.view(np.float64).T.copy()
    to_imag = (1j * conjugates).view(np.float64).T.copy()
    return to_real, to_imag


def block_sum(terms: Floats, sign: int = 1) -> float:
    """Σ sign^j·terms, off by at most 32u·Σ|terms|. A block starts at an even j."""
    columns = terms.sum(axis=0)
    columns[1::2] *= sign
    return math.fsum(columns.tolist())
