"""The whole series: S = m₀ + F(P_J) − Σ_{l<J} D(P_l) − aliasing, with P_l = P₀/2^l.

F(P) integrates the P-periodic kink f_P against a positive measure, and D(P) its half-period shift.
Cosine polynomials bracket f_P, so finite sums of g bracket both.
"""

import contextlib
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import arb

from keener.exact.numbers.balls import error_term, total, up_to, within

from ...control.budget import Budget, OutOfTime, Rounds
from ...fourier.aliasing import aliasing, long_period
from ...fourier.formula import COLUMNS
from ...numerics.doubles import to_float
from .spectrum import HEAD_COLUMNS, MOST_PAIRS, Frequencies, Spectrum, block_sum

_PILOT_ROWS = 32
_PILOT_HEAD = 2 * HEAD_COLUMNS
_SHORTEST_PERIOD = Fraction(1, 10**6)


@dataclass(frozen=True)
class Level:
    """F(period) if `sign` is 1, or D(period) if −1, with `head` pairs in balls and `rows` more."""

    period: Fraction
    sign: int
    head: int = _PILOT_HEAD
    rows: int = _PILOT_ROWS

    @property
    def frequencies(self) -> Frequencies:
        return Frequencies(self.period, self.head + self.rows * COLUMNS)


@dataclass(frozen=True)
class Bracket:
    """A level's value. Its width is `gap` between the polynomials, plus `rounding`."""

    level: Level
    value: arb
    gap: float
    rounding: float


def whole_series(spectrum: Spectrum, bits: int, budget: Budget) -> arb:
    period = long_period(spectrum.transform, bits)
    brackets = _narrow_brackets(spectrum, period, 2.0 ** (1 - bits), budget)
    periodised = total(b.level.sign * b.value for b in brackets)
    aliased = error_term(aliasing(spectrum.transform, period))
    return spectrum.tie_mass + periodised - up_to(aliased)


def bracket(spectrum: Spectrum, level: Level, budget: Budget) -> Bracket:
    """The level lies between the sums of the minorant and of the majorant."""
    size = level.frequencies.size
    head_lower, head_upper = _sums_in_balls(spectrum, level, budget)
    rest_lower, rest_upper, weighted_error = _sums_in_doubles(spectrum, level, budget)
    lower = 2 * (head_lower + rest_lower) / size
    upper = 2 * (head_upper + rest_upper) / size
    gap = error_term(upper - lower)
    # Each of the two samples of pair j has a weight of at most (2/n)·sinh a·cosh a·(n/2j)².
    sinh, cosh, _ = level.frequencies.kernel()
    rounding = error_term(size * sinh * cosh * weighted_error)
    value = lower + up_to(gap) + within(rounding)
    return Bracket(level, value, abs(float(gap)), 2 * float(rounding))


def _sums_in_balls(spectrum: Spectrum, level: Level, budget: Budget) -> tuple[arb, arb]:
    """Σ sign^j·L·g and Σ sign^j·U·g over the head, with term 0 halved."""
    frequencies = level.frequencies
    kernel = frequencies.kernel()
    lower = upper = arb(0)
    for j, (near, far) in enumerate(spectrum.head(frequencies, level.head, budget)):
        tau = arb(j) / frequencies.size
        low, high = _kink(near, level.sign * far, tau, *tau.sin_cos_pi(), *kernel)
        weight = level.sign**j if j else 0.5
        lower += weight * low
        upper += weight * high
    return lower, upper


def _sums_in_doubles(spectrum: Spectrum, level: Level, budget: Budget) -> tuple[arb, arb, arb]:
    """The same two sums past the head, and a bound on Σ (the error of sample j)/j²."""
    kernel = [to_float(constant) for constant in level.frequencies.kernel()]
    lower = upper = weighted_error = arb(0)
    for block in spectrum.blocks(level.frequencies, level.head, budget):
        near, far = block.g
        low, high = _kink(near, level.sign * far, block.tau, block.sine, block.cosine, *kernel)
        lower += block_sum(low, level.sign)
        upper += block_sum(high, level.sign)
        inverse_squares = 1 / arb(block.start - 1) - 1 / arb(block.stop - 1)  # ≥ Σ 1/j²
        weighted_error += block.error * inverse_squares
    return lower, upper, weighted_error


def _kink(
    near: Any, far: Any, tau: Any, s: Any, c: Any, sinh: Any, cosh: Any, slope: Any
) -> tuple[Any, Any]:
    """Terms j and n − j of the minorant's sum and of the majorant's, for balls or for arrays."""
    inverse = 1 / (sinh * sinh + s * s)
    sloped = slope * s
    first = (1 - tau) * near
    second = tau * far
    lower = c * sinh * (first - second) + cosh * sloped * (near + far)
    upper = sinh * cosh * (first + second) + c * sloped * (near - far)
    return lower * inverse, upper * inverse


# What follows only chooses sizes.


def _narrow_brackets(
    spectrum: Spectrum, period: Fraction, tolerance: float, budget: Budget
) -> list[Bracket]:
    """The pilot's levels, lengthened until they are narrow enough, gain nothing or run out."""
    rounds = Rounds(budget)
    brackets = _pilot(spectrum, period, rounds)
    with contextlib.suppress(OutOfTime):
        while (width := _width(brackets)) > tolerance:
            goal = max(0.8 * tolerance, width / 1000)
            levels = _affordable_plan(spectrum, brackets, goal, 0.9 * rounds.affordable)
            longer = {i: level for i, level in enumerate(levels) if level != brackets[i].level}
            if not longer:
                break
            estimate = _seconds(spectrum, list(longer.values()))
            budget.charge(estimate)
            with rounds.timed(estimate):
                for i, level in longer.items():
                    brackets[i] = bracket(spectrum, level, budget)
            if _width(brackets) > 0.95 * width:
                break
    return brackets


def _width(brackets: list[Bracket]) -> float:
    return sum(b.gap + b.rounding for b in brackets)


def _pilot(spectrum: Spectrum, period: Fraction, rounds: Rounds) -> list[Bracket]:
    """Small runs that halve the period for as long as that lowers the predicted cost."""

    def small_run(level: Level) -> Bracket:
        with rounds.timed(_seconds(spectrum, [level])):
            return bracket(spectrum, level, rounds.budget)

    shifts: list[Bracket] = []
    last = small_run(Level(period, 1))
    with contextlib.suppress(OutOfTime):
        while (period := last.level.period) > _SHORTEST_PERIOD:
            shift = small_run(Level(period, -1))
            half = small_run(Level(period / 2, 1))
            if period < 16 and math.cbrt(shift.gap) + math.cbrt(half.gap) > math.cbrt(last.gap):
                break
            shifts.append(shift)
            last = half
    return [*shifts, last]


def _affordable_plan(
    spectrum: Spectrum, brackets: list[Bracket], goal: float, seconds: float
) -> list[Level]:
    while goal < 0.85 * _width(brackets):
        levels = _plan(brackets, goal)
        pairs = sum(level.frequencies.pairs for level in levels)
        if pairs < MOST_PAIRS and _seconds(spectrum, levels) < seconds:
            return levels
        goal *= 1.3
    return []


def _seconds(spectrum: Spectrum, levels: list[Level]) -> float:
    return sum(spectrum.seconds(level.frequencies.pairs, level.head) for level in levels)


def _plan(brackets: list[Bracket], goal: float) -> list[Level]:
    """The cheapest sizes for a width of `goal`, if gaps fall as 1/n² and rounding as 1/head."""
    gaps = [math.cbrt(b.gap * b.level.frequencies.pairs**2) for b in brackets]
    roundings = [math.sqrt(b.rounding * b.level.head) for b in brackets]
    levels = []
    for b, gap, rounding in zip(brackets, gaps, roundings, strict=True):
        rows = math.ceil(gap * math.sqrt(sum(gaps) / (0.7 * goal)) / COLUMNS)
        head = HEAD_COLUMNS * math.ceil(rounding * sum(roundings) / (0.3 * goal) / HEAD_COLUMNS)
        levels.append(replace(b.level, head=max(head, b.level.head), rows=max(rows, b.level.rows)))
    return levels
