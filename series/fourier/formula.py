"""Formulas for β·φ(1/2 + it) in doubles, with proved errors; see docs/methods/sampling.md."""

import functools
import itertools
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from flint import acb, acb_mat, arb, ctx

from keener.exact.numbers.balls import ball, error_term, precision
from keener.exact.numbers.locks import cached_property

from ..arms.arm import ArmLaw, Step
from ..laws.count import Count
from ..laws.piece import Cgf
from ..numerics import doubles
from ..numerics.discs import Discs
from ..numerics.doubles import UNIT, Angles, Floats, Integers, Phases

COLUMNS = 256  # the samples of a row in doubles
BALL_COLUMNS = 16  # and of a row in balls

_TINY = 2.0**-100  # covers underflow, and whatever else is too small to compute
_NEGLIGIBLE_DECAY = 40  # e^−40 < u/16
_MOST_LISTED_TRIALS = 128  # with more, the centred formula is right of its logarithm's cut
_WIDEST = 1e-4  # of the first sample of a formula that is worth using
_ACROSS = 2 * np.arange(COLUMNS, dtype=np.int64)


class Formula(ABC):
    """A function of t = 2π·J·unit, for integers |J| < 2^40.

    A constructor raises ArithmeticError for parameters outside its rounding analysis.
    """

    @abstractmethod
    def rows(self, starts: Integers) -> Discs:
        """Return one row for each start, at J = start, start + 2, …, start + 510."""


def formula_for(arm: ArmLaw, discount: Fraction, unit: arb) -> Formula | None:
    """β·φ(1/2 + it) at t = 2π·J·unit, if the arm has a form that runs on doubles."""
    beta = ball(discount)
    if steps := arm.steps():
        return ExponentialSum([Step(size, beta * weight) for size, weight in steps], unit)
    height = beta * arm.transform(acb(0.5)).real
    if abs(height) < _TINY:
        return Negligible()
    if arm.factors:
        powers = [(_of_part(part, Fraction(1), unit), power) for part, power in arm.factors]
        return Product([*powers, (ExponentialSum([Step(arb(0), beta)], unit), 1)])
    if arm.choices:
        return Sum([_of_part(part, discount * mass, unit) for part, mass in arm.choices])
    if arm.counts:
        return _of_count(arm, arm.counts[1], height, unit)
    cgf = arm.cgf()
    return _checked(FromCgf(cgf, beta, unit)) if cgf else None


def _of_part(arm: ArmLaw, discount: Fraction, unit: arb) -> Formula:
    """In balls if need be, so that the other parts stay in doubles."""
    bits = ctx.prec

    def in_balls(multiple: int) -> acb:
        with precision(bits):
            return ball(discount) * arm.transform(acb(0.5, 2 * arb.pi() * unit * multiple))

    return formula_for(arm, discount, unit) or Rounded(in_balls)


def _of_count(arm: ArmLaw, count: Count, height: arb, unit: arb) -> Formula:
    """A step is `spacing`·(K − slope), and at Re s = 1/2 the count K is tilted by half a step."""
    law = arm.step_law()
    step = law and law.as_count()
    assert law and step
    spacing = ball(step.unit) * law.base.log()
    first = -spacing * step.slope.ball()  # the step at K = 0
    normaliser = 1 + ball(count.chance) * (spacing / 2).expm1()
    mean = ball(count.mean) * (spacing / 2).exp() / normaliser
    p, q = mean / ball(count.trials or 1), ball(1 - count.chance) / normaliser
    if (n := count.most) and n <= _MOST_LISTED_TRIALS:
        masses = (arb(n).bin(k) * p**k * q ** (n - k) for k in range(n + 1))
        return ExponentialSum(
            [Step(first + k * spacing, height * m) for k, m in enumerate(masses)], unit
        )
    angles = Angles(spacing * unit)
    if count.trials and count.trials < 0:
        factor: Formula = NegativeBinomialFactor(ball(count.trials), p, angles)
        return _checked(Product([(ExponentialSum([Step(first, height)], unit), 1), (factor, 1)]))
    drift = ExponentialSum([Step(first * unit + mean * angles.turn, height)], arb(1))
    centred = CentredCount(mean, (p, q) if count.most else None, angles)
    return _checked(Product([(drift, 1), (centred, 1)]))


def _checked(formula: Formula) -> Formula:
    """Vast parameters overflow, or leave no digit."""
    with np.errstate(all="ignore"):
        if not np.ravel(formula.rows(np.array([0])).rad)[0] < _WIDEST:
            raise ArithmeticError("a parameter is outside the range of doubles")
    return formula


class ExponentialSum(Formula):
    """Σ weight·e^(it·size) over k steps, to within (3k + 15)u·Σ weight.

    A phase is one for the row times one for the column, so this is a matrix product.
    """

    def __init__(self, steps: list[Step], unit: arb) -> None:
        self.steps = steps
        self._turns = [step.size * unit for step in steps]
        self._phases = Phases(self._turns)
        self._weights = doubles.to_floats(step.weight for step in steps)
        mass = math.fsum(self._weights.tolist())
        self._error = error_term((3 * len(steps) + 15) * UNIT * mass + _TINY)

    def rows(self, starts: Integers) -> Discs:
        down = (self._weights * self._phases.at(starts)).view(np.float64)
        return Discs(doubles.product(down, self._across).view(np.complex128), self._error)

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


class FromCgf(Formula):
    """β·e^cgf, for any arm that has one."""

    def __init__(self, cgf: Cgf, beta: arb, unit: arb) -> None:
        self._cgf = cgf
        self._beta = Discs.of(beta)
        self._spacing = Discs.of(acb(0, 2 * arb.pi() * unit))

    def rows(self, starts: Integers) -> Discs:
        s = Discs(multiples(starts).astype(np.complex128), 0.0) * self._spacing + arb(0.5)
        return (self._cgf(s).exp() * self._beta).in_unit_disc()


class CentredCount(Formula):
    """E e^(iθK) for a Poisson or binomial count K, less the part of its phase that is linear in J.

    With θ = 2π(J·turn − n) in about [−π, π], it is e^(−2πi·n·mean)·E e^(iθ(K − mean)), in which a
    large mean does not cancel. Its modulus is at most e^(−variance·(1 − cos θ)).
    """

    def __init__(self, mean: arb, chances: tuple[arb, arb] | None, angles: Angles) -> None:
        self._mean = mean
        self._chances = chances
        self._variance = mean * chances[1] if chances else mean
        self._angles = angles
        self._unwinding = Phases([-mean])

    def rows(self, starts: Integers) -> Discs:
        grid = multiples(starts)
        angle = _angle_discs(self._angles, grid)
        of_poisson = angle.rotation_defect() * self._variance
        kept = ~(of_poisson.mid.real + of_poisson.rad < -_NEGLIGIBLE_DECAY)
        angle = angle[kept]
        cgf = self._of_trials(angle, *self._chances) if self._chances else of_poisson[kept]
        windings = self._angles.windings(grid[kept], angle.mid.real)
        unwound = Discs(self._unwinding.at(windings).ravel(), error_term(6 * UNIT))
        found = (cgf.exp() * unwound).in_unit_disc()
        values = np.zeros(grid.shape, dtype=np.complex128)
        values[kept] = found.mid
        left_out = error_term(UNIT / 16)
        errors = np.full(grid.shape, left_out, dtype=np.float64)
        errors[kept] = found.rad
        return Discs(values, errors)

    def _of_trials(self, angle: Discs, p: arb, q: arb) -> Discs:
        """One trial has the transform q·e^(−ipθ) + p·e^(iqθ), whose terms in θ cancel exactly."""
        excess = (angle * -p).rotation_defect() * q + (angle * q).rotation_defect() * p
        return excess.log1p() * (self._mean / p)


class NegativeBinomialFactor(Formula):
    """(1 + p·(e^(iθ) − 1))^trials, for negative p and trials."""

    def __init__(self, trials: arb, p: arb, angles: Angles) -> None:
        self._trials = trials
        self._p = p
        self._angles = angles

    def rows(self, starts: Integers) -> Discs:
        angle = _angle_discs(self._angles, multiples(starts))
        excess = (angle.rotation_defect() + angle * acb(0, 1)) * self._p
        return (excess.log1p() * self._trials).exp().in_unit_disc()


class Product(Formula):
    """Of formulas, each with its power."""

    def __init__(self, powers: list[tuple[Formula, int]]) -> None:
        self._powers = powers

    def rows(self, starts: Integers) -> Discs:
        factors = (formula.rows(starts) ** power for formula, power in self._powers)
        return functools.reduce(operator.mul, factors).in_unit_disc()


class Sum(Formula):
    def __init__(self, terms: list[Formula]) -> None:
        self._terms = terms

    def rows(self, starts: Integers) -> Discs:
        return functools.reduce(operator.add, (term.rows(starts) for term in self._terms))


class Negligible(Formula):
    """|βφ| ≤ βρ, which is tiny. The risk treats an uninformative arm so, as a singular one."""

    def rows(self, starts: Integers) -> Discs:
        return Discs(np.zeros((len(starts), COLUMNS), dtype=np.complex128), error_term(_TINY))


class Rounded(Formula):
    """Any function of modulus at most 1, computed in balls and rounded. It is slow."""

    def __init__(self, in_balls: Callable[[int], acb]) -> None:
        self._in_balls = in_balls

    def rows(self, starts: Integers) -> Discs:
        grid = multiples(starts)
        values = np.zeros(grid.shape, dtype=np.complex128)
        errors = np.ones(grid.shape)
        for place, multiple in np.ndenumerate(grid):
            sample = self._in_balls(int(multiple))
            if abs(sample) < 1.5:
                values[place] = rounded = complex(sample)
                errors[place] = error_term(1.001 * float((sample - rounded).abs_upper()) + _TINY)
        return Discs(values, errors)


def multiples(starts: Integers) -> Integers:
    """The J of each sample of these rows."""
    return np.add.outer(starts, _ACROSS)


def _angle_discs(angles: Angles, grid: Integers) -> Discs:
    angle = angles.at(grid)
    rounding = error_term(8.01 * UNIT * np.abs(angle))
    from_the_slack = error_term(angles.slack(grid))
    return Discs(angle.astype(np.complex128), rounding + from_the_slack)
