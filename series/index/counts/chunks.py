"""Very many digits for two outcomes: the steps of the walk are multiplied out exactly, in chunks.

For any R with R(n) − R(n + 1) = βⁿ/n,
    Σ_{n≤N} βⁿ·Xₙ/n = X₀·R(1) + Σ_{n≤N} Δₙ·R(n) − X_N·R(N + 1),        Δₙ = (1{up} − s)·bₙ.
A step is a linear map of the `mass` βⁿ·bₙ, the `term` bₙ·R(n) and the `sum` so far.
"""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpz

from keener.exact.numbers.balls import ball, error_term, log, magnitude, precision, within
from keener.exact.numbers.rationals import height

from ...control.budget import Budget
from ...control.method import Inapplicable
from ...control.prices import Price, size
from ..spitzer import Series, Sums
from .crossing import BoundaryMethod, Side

_LEAF_STEPS = 32  # up to here Python's own integers are the faster
_END_BITS = 16  # for the factor R in the last term of the identity


class Chunk(NamedTuple):
    """The map of some steps: a triangular matrix of integers, over a `denominator`."""

    mass_to_mass: fmpz
    mass_to_term: fmpz
    mass_to_sum: fmpz
    term_to_term: fmpz
    term_to_sum: fmpz
    denominator: fmpz

    def then(self, later: Chunk) -> Chunk:
        return Chunk(
            self.mass_to_mass * later.mass_to_mass,
            self.mass_to_mass * later.mass_to_term + self.mass_to_term * later.term_to_term,
            self.mass_to_mass * later.mass_to_sum
            + self.mass_to_term * later.term_to_sum
            + self.mass_to_sum * later.denominator,
            self.term_to_term * later.term_to_term,
            self.term_to_term * later.term_to_sum + self.term_to_sum * later.denominator,
            self.denominator * later.denominator,
        )


class Chunks(BoundaryMethod):
    name = "chunks"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if self.crossing.sides[0].law.most != 1:
            raise Inapplicable

    def cost(self, bits: int) -> float:
        terms = self.series.terms(bits + _END_BITS) + 1
        seconds = 0.0
        for side in self.crossing.sides:
            step_bits = _step_bits(side, terms)
            applying = Price.chunk * min(1, step_bits / bits)
            multiplying = Price.chunk_step + Price.chunk_step_bit * step_bits * bits**0.5
            seconds += size(terms) * (applying + multiplying)
        return self.passes * seconds

    def _sum(self, bits: int, budget: Budget) -> Sums:
        with precision(self.working_bits(bits + _END_BITS)):
            return super()._sum(bits + _END_BITS, budget)

    def _side_sums(self, slope: Fraction, terms: int, bits: int, budget: Budget) -> list[arb]:
        last = terms + 1
        with precision(bits + 2 * last.bit_length() + 16):
            return [self._side_sum(side, slope, last, budget) for side in self.crossing.sides]

    def _side_sum(self, side: Side, slope: Fraction, last: int, budget: Budget) -> arb:
        """βᴺ·|X_N| ≤ e^(−μN), and |R(N + 1)|/βᴺ ≤ `spread`."""
        if side.discount == 1:
            first_weight = arb(0)  # R(1)
            spread = 1 + arb(last).log()
        else:
            first_weight = -log(1 - side.discount)
            spread = first_weight
        found = _sum_by_parts(side, slope, last, first_weight, budget)
        with precision(64):
            end_term = error_term((-self.series.decay * last).exp() * spread)
        return found + within(end_term)


def _sum_by_parts(side: Side, slope: Fraction, last: int, first_weight: arb, budget: Budget) -> arb:
    """X₀·R(1) + Σ_{n≤last} Δₙ·R(n). The precision falls with the terms."""
    success, scale = side.law.mean.as_integer_ratio()
    step_bits = _step_bits(side, last)
    mass = ball(side.discount)
    term = first_weight
    total = (side.start * scale - success) * first_weight  # scale times the sum
    n = 1
    while n < last:
        budget.check()
        bits = max(ctx.prec + magnitude(abs(mass) + abs(term)), 64)
        steps = range(n, min(n + 1 + bits // step_bits, last))
        chunk = _chunk(side, slope, steps)
        with precision(bits):
            mass /= chunk.denominator
            term /= chunk.denominator
            added = mass * chunk.mass_to_sum + term * chunk.term_to_sum
            term = mass * chunk.mass_to_term + term * chunk.term_to_term
            mass *= chunk.mass_to_mass
        total += added
        n = steps.stop
    return total / scale


def _step_bits(side: Side, terms: int) -> int:
    """About how much longer each step makes the integers of a chunk."""
    return terms.bit_length() + height(side.law.mean) + height(side.discount)


def _chunk(side: Side, slope: Fraction, steps: range) -> Chunk:
    if len(steps) <= _LEAF_STEPS:
        return _leaf(side, slope, steps)
    half = len(steps) // 2
    return _chunk(side, slope, steps[:half]).then(_chunk(side, slope, steps[half:]))


def _leaf(side: Side, slope: Fraction, steps: range) -> Chunk:
    """From n to n + 1, b is multiplied by n·s/kₙ₊₁ on an up step, or n·(1 − s)/(n − kₙ₊₁).

    That factor n clears the denominator in bₙ·R(n + 1) = term − mass/n.
    """
    success, scale = side.law.mean.as_integer_ratio()
    kept, whole = side.discount.as_integer_ratio()
    rise, run = slope.as_integer_ratio()
    failure = scale - success
    divisor = scale * whole
    up = success * kept, success * whole, failure
    flat = failure * kept, failure * whole, -success
    k, theta = divmod(steps.start * rise, run)  # kₙ and run·θₙ
    mass_to_mass = term_to_term = denominator = 1
    mass_to_term = mass_to_sum = term_to_sum = 0
    for n in steps:
        theta += rise
        if theta >= run:
            theta -= run
            k += 1
            of_mass, of_term, weight = up
            bottom = k * divisor
        else:
            of_mass, of_term, weight = flat
            bottom = (n - k) * divisor
        mass_to_term = (mass_to_term * n - mass_to_mass) * of_term
        mass_to_mass *= n * of_mass
        term_to_term *= n * of_term
        mass_to_sum = mass_to_sum * bottom + mass_to_term * weight
        term_to_sum = term_to_sum * bottom + term_to_term * weight
        denominator *= bottom
    entries = mass_to_mass, mass_to_term, mass_to_sum, term_to_term, term_to_sum, denominator
    return Chunk(*map(fmpz, entries))
