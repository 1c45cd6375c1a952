"""The first terms of A₊ in closed form, for sums of uniform and finite pieces.

Then φ(s)ⁿ = Σ c·e^(xs)/s^m, and inverting each term leaves its residue at the left of the line
if x > 0, and nothing otherwise. See docs/methods/walks.md.
"""

from __future__ import annotations

import math
from collections import defaultdict
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx, fmpq

from keener.exact.numbers.balls import ball, precision, total
from keener.exact.numbers.rationals import to_fmpq

from ..control.budget import Budget
from ..laws.law import StepLaw
from ..laws.piece import common_divisor

_MOST_TERMS = 300  # in φ itself
_PRODUCTS_PER_BIT = 300

Terms: TypeAlias = dict[int, fmpq]  # c for each x, counted in units


class Powers:
    def __init__(self, factors: list[dict[Fraction, Fraction]], uniforms: int) -> None:
        self.uniforms = uniforms
        self.unit = common_divisor(x for factor in factors for x in factor)
        self.factors = [{int(x / self.unit): to_fmpq(c) for x, c in f.items()} for f in factors]

    @staticmethod
    def of(law: StepLaw) -> Powers | None:
        """None unless φ is a short sum of that form, with m > 0."""
        factors = [f for piece in law.pieces if (f := piece.as_exponential_sum(_MOST_TERMS))]
        uniforms = int(sum(piece.decay_order for piece in law.pieces))
        if len(factors) < len(law.pieces) or not uniforms:
            return None
        powers = Powers(factors, uniforms)
        return powers if powers._size(1) <= _MOST_TERMS else None

    def choose_count(self, bits: int) -> int:
        """So many that the rest gains `bits` in about four octaves, unless they grow too long."""
        count = products = 0
        while (count + 1) * self.uniforms < bits / 4:
            products += self._size(count + 1) * sum(map(len, self.factors))
            if products > _PRODUCTS_PER_BIT * bits:
                break
            count += 1
        return count

    def size(self, count: int) -> int:
        """At most how many terms the first `count` powers have."""
        return sum(self._size(n) for n in range(1, count + 1))

    def _size(self, n: int) -> int:
        width = sum(max(factor) - min(factor) for factor in self.factors)
        return min(n * width + 1, math.prod(math.comb(n + len(f) - 1, n) for f in self.factors))

    def rising_terms(self, count: int, budget: Budget) -> list[Terms]:
        """Those with x > 0, of φ, φ², …"""
        found = []
        power = {0: fmpq(1)}
        for _ in range(count):
            for factor in self.factors:
                budget.check()
                power = _product(power, factor)
            found.append({x: c for x, c in power.items() if x > 0 and c})
        return found

    def taylor(self, rising: list[Terms], order: int, budget: Budget) -> arb:
        """Σ E[Sₙ^k/k!; Sₙ > 0]/n for k = order, where a term gives c·x^(m+k)/(m+k)!."""
        found = fmpq(0)
        for n, terms in enumerate(rising, 1):
            budget.check()
            degree = n * self.uniforms + order
            in_units = sum((c * x**degree for x, c in terms.items()), fmpq(0))
            found += in_units * to_fmpq(self.unit) ** degree / (math.factorial(degree) * n)
        return arb(found)

    def below_at_root(self, rising: list[Terms], root: arb, budget: Budget) -> arb:
        """Σ E[e^(γSₙ); Sₙ < 0]/n, where φ(γ) = 1. The part above 0 rises with γ."""
        least = self._above(rising, root.lower(), budget)
        most = self._above(rising, root.upper(), budget)
        return total(1 / arb(n) for n in range(1, len(rising) + 1)) - least.union(most)

    def _above(self, rising: list[Terms], u: arb, budget: Budget) -> arb:
        """Σ E[e^(uSₙ); Sₙ > 0]/n for an exact u, where a term gives c·x^m/m!·₁F₁(1; m + 1; ux)."""
        radius = arb(2) ** -ctx.prec
        bits = 2 * ctx.prec
        while True:  # the terms cancel
            with precision(bits):
                found = arb(0)
                for n, terms in enumerate(rising, 1):
                    m = n * self.uniforms
                    for x, c in terms.items():
                        budget.check()
                        size = ball(self.unit) * x
                        found += c * size**m * (u * size).hypgeom_1f1(1, m + 1, True) / n
            if found.rad() < radius:
                return found
            bits *= 2


def _product(first: Terms, second: Terms) -> Terms:
    found: Terms = defaultdict(fmpq)
    for x, c in first.items():
        for y, d in second.items():
            found[x + y] += c * d
    return found
