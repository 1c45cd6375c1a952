"""What a formula for β·φ(1/2 + it) provides, and the two that serve many families."""

import itertools
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import acb, acb_mat, arb

from keener.exact.numbers.balls import error_term
from keener.exact.numbers.locks import cached_property

from ..arms.listed import Step
from ..numerics import doubles
from ..numerics.doubles import UNIT, Complexes, Floats, Integers, Phases

COLUMNS = 256  # the samples of a row in doubles
BALL_COLUMNS = 16  # and of a row in balls
TINY = 2.0**-100  # covers underflow, and whatever else is too small to compute
MOST_DECAY = 80.0  # 4·e^−80 < TINY

_ACROSS = 2 * np.arange(COLUMNS, dtype=np.int64)


class Sampled(NamedTuple):
    """Doubles, and bounds on their distance from the truth: one for each, or one for all."""

    values: Complexes
    errors: Floats | float

    def times(self, other: "Sampled") -> "Sampled":
        """The product, where both true values have a modulus of at most 1."""
        inherited = error_term(self.errors + other.errors * (1 + self.errors))
        rounding = error_term(3 * UNIT * (1 + self.errors) * (1 + other.errors))
        return Sampled(self.values * other.values, 1.001 * (inherited + rounding))


class Formula(ABC):
    """A function of t = 2π·J·unit, for integers |J| < 2^40.

    A constructor raises ArithmeticError for parameters outside its rounding analysis.
    """

    @abstractmethod
    def rows(self, starts: Integers) -> Sampled:
        """One row for each start, at J = start, start + 2, …, start + 510."""


class Waves(Formula):
    """Σ weight·e^(it·size) over k steps, to within (3k + 15)u·Σ weight.

    A phase is one for the row times one for the column, so this is a matrix product.
    """

    def __init__(self, steps: list[Step], unit: arb) -> None:
        self.steps = steps
        self._turns = [step.size * unit for step in steps]
        self._phases = Phases(self._turns)
        self._weights = doubles.to_floats(step.weight for step in steps)
        mass = math.fsum(self._weights.tolist())
        self._error = error_term((3 * len(steps) + 15) * UNIT * mass + TINY)

    def rows(self, starts: Integers) -> Sampled:
        down = (self._weights * self._phases.at(starts)).view(np.float64)
        return Sampled(doubles.product(down, self._across).view(np.complex128), self._error)

    @cached_property
    def _across(self) -> Floats:
        """The real matrix that acts on interleaved real and imaginary parts as the phases do."""
        phases = self._phases.at(_ACROSS).T
        matrix = np.empty((2 * len(phases), COLUMNS), dtype=np.complex128)
        matrix[0::2] = phases
        matrix[1::2] = 1j * phases
        return matrix.view(np.float64)

    def row_in_balls(self, start: int) -> list[acb]:
        """The first BALL_COLUMNS samples of a row."""
        pairs = zip(self.steps, self._turns, strict=True)
        down = [step.weight * acb(turn * (2 * start)).exp_pi_i() for step, turn in pairs]
        return list((acb_mat([down]) * self._across_in_balls).entries())

    @cached_property
    def _across_in_balls(self) -> acb_mat:
        def powers(phase: acb) -> list[acb]:
            factors = itertools.repeat(phase, BALL_COLUMNS - 1)
            return list(itertools.accumulate(factors, operator.mul, initial=acb(1)))

        return acb_mat([powers(acb(4 * turn).exp_pi_i()) for turn in self._turns])


class Rounded(Formula):
    """Any function of modulus at most 1, computed in balls and rounded. It is slow."""

    def __init__(self, in_balls: Callable[[int], acb]) -> None:
        self._in_balls = in_balls

    def rows(self, starts: Integers) -> Sampled:
        grid = multiples(starts)
        values = np.zeros(grid.shape, dtype=np.complex128)
        errors = np.ones(grid.shape)
        for place, multiple in np.ndenumerate(grid):
            sample = self._in_balls(int(multiple))
            if abs(sample) < 1.5:
                values[place] = rounded = complex(sample)
                errors[place] = error_term(1.001 * float((sample - rounded).abs_upper()) + TINY)
        return Sampled(values, errors)


def multiples(starts: Integers) -> Integers:
    """The J of each sample of these rows."""
    return np.add.outer(starts, _ACROSS)


def damped(decay: Floats, angle: Floats, exponent_error: Floats) -> Sampled:
    """e^(−decay + i·angle). The errors of both add up to `exponent_error` at most.

    The decay is not negative, and within 256u, relatively, however large it is.
    """
    angle = np.clip(angle, -doubles.MOST_ANGLE, doubles.MOST_ANGLE)
    modulus = doubles.exp(-np.minimum(decay, MOST_DECAY))
    rounding = error_term(UNIT * (14 + 3 * np.abs(angle)))
    relative = np.minimum(exponent_error + rounding, 3)
    beyond_most_decay = error_term(TINY)
    errors = 1.001 * modulus * relative + beyond_most_decay
    return Sampled(modulus * doubles.rotation(angle), errors)
