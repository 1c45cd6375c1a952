"""Term by term along the boundary: O(1) a term for two outcomes."""

import math
from fractions import Fraction

from flint import arb, ctx

from keener.exact.numbers.balls import ball, error_term, precision, within
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.rationals import height

from ...control.budget import MAX_BYTES, Budget, strides
from ...control.prices import Price, length, size
from .crossing import BoundaryMethod, Side
from .increments import Increments, window, window_bytes


class TermByTerm(BoundaryMethod):
    name = "walk"

    @cached_property
    def _rough_slope(self) -> Fraction:
        return self.crossing.boundary(1)

    def cost(self, bits: int) -> float:
        terms = self.series.terms(bits)
        slope = self._rough_slope
        return self.passes * sum(walk_cost(s, slope, terms, bits) for s in self.crossing.sides)

    def _side_sums(self, slope: Fraction, terms: int, bits: int, budget: Budget) -> list[arb]:
        sides = self.crossing.sides
        return [step_by_step(side, slope, terms, bits, budget) for side in sides]


def step_by_step(side: Side, slope: Fraction, terms: int, bits: int, budget: Budget) -> arb:
    with precision(_working_bits(side, slope, terms, bits)):
        if side.law.most == 1:
            return _bernoulli_steps(side, slope, terms, budget)
        increments = Increments(side.law, slope, _window_bits(terms, bits), budget)
        return _count_steps(side, increments, slope, terms, budget)


def _working_bits(side: Side, slope: Fraction, terms: int, bits: int) -> int:
    if side.law.most == 1:
        return bits + 2 * terms.bit_length() + 16
    largest_count = terms * int(slope + side.law.mean + 1)
    return bits + 3 * largest_count.bit_length() + side.law.cancelled_bits + 24


def _window_bits(terms: int, bits: int) -> int:
    return bits + terms.bit_length()


def _held_bytes(side: Side, slope: Fraction, terms: int, bits: int) -> int:
    working = _working_bits(side, slope, terms, bits)
    return window_bytes(side.law, slope, _window_bits(terms, bits), working)


def walk_cost(side: Side, slope: Fraction, terms: int, bits: int) -> float:
    if side.law.most == 1:
        words = (height(side.law.mean) + height(side.discount)) / 64
        per_step = Price.two_outcome_step + bits * Price.two_outcome_step_bit
        return size(terms) * per_step * (1 + words / 25)
    if _held_bytes(side, slope, terms, bits) > MAX_BYTES:
        return math.inf
    values = len(window(side.law, slope, bits))
    per_step = Price.count_step + values * Price.count_step_value + bits * Price.count_step_bit
    return size(terms + 2) * per_step * length(bits)


def _bernoulli_steps(side: Side, slope: Fraction, terms: int, budget: Budget) -> arb:
    """Xₙ − Xₙ₋₁ = (1{up} − s)·bₙ, where bₙ = g(n−1, kₙ) changes by a ratio of small integers.

    We count in whole units of 2^−precision, and every division rounds down.
    """
    success, scale = side.law.mean.as_integer_ratio()
    kept, whole = side.discount.as_integer_ratio()
    rise, run = slope.as_integer_ratio()
    failure = scale - success
    up = kept * success
    flat = kept * failure
    divisor = whole * scale
    one = 1 << ctx.prec
    # The state at n = 1. Each turn of the loop takes it from n to n + 1.
    k = 0  # kₙ
    theta = rise  # run·θₙ
    mass = kept * one // whole  # βⁿ·bₙ, and short of it by at most the slack
    slack = 1
    all_slack = slack
    tail = mass * (side.start * scale - success)  # scale·βⁿ·Xₙ
    total = tail
    for stride in strides(range(1, terms), budget):
        for n in stride:
            if kept != whole:
                tail = tail * kept // whole
            theta += rise
            if theta >= run:
                theta -= run
                k += 1
                top = n * up
                bottom = k * divisor
                weight = failure
            else:
                top = n * flat
                bottom = (n - k) * divisor
                weight = -success
            mass = mass * top // bottom
            slack = slack * top // bottom + 2
            all_slack += slack
            tail += mass * weight
            total += tail // (n + 1)
    # Each tail is off by at most `worst`, and Σ_{n≤L} 1/n is at most the number of bits of L.
    worst = scale * all_slack + terms
    sum_error = error_term(arb(worst * terms.bit_length() + terms))
    return (total + within(sum_error)) / (scale * one)


def _count_steps(
    side: Side, increments: Increments, slope: Fraction, terms: int, budget: Budget
) -> arb:
    """With a window that omits ε, Xₙ is off by at most nε, and so the sum by at most Lε."""
    discount = ball(side.discount)
    k = int(slope)  # kₙ
    power = discount  # βⁿ
    tail = increments.first_tail - 1 + side.start  # Xₙ
    total = power * tail
    for n in range(2, terms + 1):
        budget.check()
        previous = k
        k = n * slope.numerator // slope.denominator
        tail += increments.at(n, k, up=k - previous > increments.least_rise)
        power *= discount
        total += power * tail / n
    sum_error = error_term(terms * increments.omitted)
    return total + within(sum_error)
