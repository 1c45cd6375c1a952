"""The whole series: S = m₀ + F(P_J) − Σ_{l<J} D(P_l) − aliasing, with P_l = P₀/2^l.

F(P) integrates the P-periodic kink f_P against a positive measure, and D(P) its half-period shift.
Cosine polynomials bracket f_P, so finite sums of g bracket both.
"""

import contextlib
import math
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import error_term, total, up_to, within

from ...control.budget import Budget, OutOfTime, Rounds
from ...fourier.formula import BALL_COLUMNS, COLUMNS
from ...fourier.kink import Extremals, aliasing, long_period
from ...numerics.doubles import to_float
from .spectrum import MOST_PAIRS, Frequencies, Spectrum, block_sum

_PILOT_ROWS = 32
_PILOT_HEAD = 2 * BALL_COLUMNS
_SHORTEST_PERIOD = Fraction(1, 10**6)


@dataclass(frozen=True)
class Integral:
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
    """An integral's value. Its width is `gap` between the polynomials, plus `rounding`."""

    integral: Integral
    value: arb
    gap: float
    rounding: float


def whole_series(spectrum: Spectrum, bits: int, budget: Budget) -> arb:
    period = long_period(spectrum.transform, bits)
    brackets = _narrow_brackets(spectrum, period, 2.0 ** (1 - bits), budget)
    periodised = total(b.integral.sign * b.value for b in brackets)
    aliased = error_term(aliasing(spectrum.transform, period))
    return spectrum.tie_mass + periodised - up_to(aliased)


def bracket(spectrum: Spectrum, integral: Integral, budget: Budget) -> Bracket:
    """The integral lies between the sums of the minorant and of the majorant."""
    size = integral.frequencies.size
    head_lower, head_upper = _sums_in_balls(spectrum, integral, budget)
    rest_lower, rest_upper, weighted_error = _sums_in_doubles(spectrum, integral, budget)
    lower = 2 * (head_lower + rest_lower) / size
    upper = 2 * (head_upper + rest_upper) / size
    gap = error_term(upper - lower)
    # Each of the two samples of pair j has a weight of at most (2/n)·sinh a·cosh a·(n/2j)².
    sinh, cosh, _ = integral.frequencies.extremals()
    rounding = error_term(size * sinh * cosh * weighted_error)
    value = lower + up_to(gap) + within(rounding)
    return Bracket(integral, value, abs(float(gap)), 2 * float(rounding))


def _sums_in_balls(spectrum: Spectrum, integral: Integral, budget: Budget) -> tuple[arb, arb]:
    """Σ sign^j·L·g and Σ sign^j·U·g over the head, with term 0 halved."""
    frequencies = integral.frequencies
    extremals = frequencies.extremals()
    lower = upper = arb(0)
    for j, (near, far) in enumerate(spectrum.head(frequencies, integral.head, budget)):
        tau = arb(j) / frequencies.size
        low, high = extremals.pair(near, integral.sign * far, 1 - tau, tau, *tau.sin_cos_pi())
        weight = integral.sign**j if j else 0.5
        lower += weight * low
        upper += weight * high
    return lower, upper


def _sums_in_doubles(
    spectrum: Spectrum, integral: Integral, budget: Budget
) -> tuple[arb, arb, arb]:
    """The same two sums past the head, and a bound on Σ (the error of sample j)/j²."""
    extremals = Extremals(*map(to_float, integral.frequencies.extremals()))
    lower = upper = weighted_error = arb(0)
    for block in spectrum.blocks(integral.frequencies, integral.head, budget):
        near, far = block.g
        tau = block.tau
        low, high = extremals.pair(
            near, integral.sign * far, 1 - tau, tau, block.sine, block.cosine
        )
        lower += block_sum(low, integral.sign)
        upper += block_sum(high, integral.sign)
        inverse_squares = 1 / arb(block.start - 1) - 1 / arb(block.stop - 1)  # ≥ Σ 1/j²
        weighted_error += block.error * inverse_squares
    return lower, upper, weighted_error


# What follows only chooses sizes.


def _narrow_brackets(
    spectrum: Spectrum, period: Fraction, tolerance: float, budget: Budget
) -> list[Bracket]:
    """The pilot's integrals, lengthened until they are narrow enough, gain nothing or run out."""
    rounds = Rounds(budget)
    brackets = _pilot(spectrum, period, rounds)
    with contextlib.suppress(OutOfTime):
        while (width := _width(brackets)) > tolerance:
            goal = max(0.8 * tolerance, width / 1000)
            integrals = _affordable_plan(spectrum, brackets, goal, 0.9 * rounds.affordable)
            longer = {
                i: integral
                for i, integral in enumerate(integrals)
                if integral != brackets[i].integral
            }
            if not longer:
                break
            estimate = _seconds(spectrum, list(longer.values()))
            budget.charge(estimate)
            with rounds.timed(estimate):
                for i, integral in longer.items():
                    brackets[i] = bracket(spectrum, integral, budget)
            if _width(brackets) > 0.95 * width:
                break
    return brackets


def _width(brackets: list[Bracket]) -> float:
    return sum(b.gap + b.rounding for b in brackets)


def _pilot(spectrum: Spectrum, period: Fraction, rounds: Rounds) -> list[Bracket]:
    """Small runs that halve the period for as long as that lowers the predicted cost."""

    def small_run(integral: Integral) -> Bracket:
        with rounds.timed(_seconds(spectrum, [integral])):
            return bracket(spectrum, integral, rounds.budget)

    shifts: list[Bracket] = []
    last = small_run(Integral(period, 1))
    with contextlib.suppress(OutOfTime):
        while (period := last.integral.period) > _SHORTEST_PERIOD:
            shift = small_run(Integral(period, -1))
            half = small_run(Integral(period / 2, 1))
            if period < 16 and math.cbrt(shift.gap) + math.cbrt(half.gap) > math.cbrt(last.gap):
                break
            shifts.append(shift)
            last = half
    return [*shifts, last]


def _affordable_plan(
    spectrum: Spectrum, brackets: list[Bracket], goal: float, seconds: float
) -> list[Integral]:
    while goal < 0.85 * _width(brackets):
        integrals = _plan(brackets, goal)
        pairs = sum(integral.frequencies.pairs for integral in integrals)
        if pairs < MOST_PAIRS and _seconds(spectrum, integrals) < seconds:
            return integrals
        goal *= 1.3
    return []


def _seconds(spectrum: Spectrum, integrals: list[Integral]) -> float:
    return sum(
        spectrum.seconds(integral.frequencies.pairs, integral.head) for integral in integrals
    )


def _plan(brackets: list[Bracket], goal: float) -> list[Integral]:
    """The cheapest sizes for a width of `goal`, if gaps fall as 1/n² and rounding as 1/head."""
    gaps = [math.cbrt(b.gap * b.integral.frequencies.pairs**2) for b in brackets]
    roundings = [math.sqrt(b.rounding * b.integral.head) for b in brackets]
    integrals = []
    for b, gap, rounding in zip(brackets, gaps, roundings, strict=True):
        rows = math.ceil(gap * math.sqrt(sum(gaps) / (0.7 * goal)) / COLUMNS)
        head = BALL_COLUMNS * math.ceil(rounding * sum(roundings) / (0.3 * goal) / BALL_COLUMNS)
        integrals.append(
            replace(b.integral, head=max(head, b.integral.head), rows=max(rows, b.integral.rows))
        )
    return integrals
