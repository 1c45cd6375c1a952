"""Normal observations: mₙ = erfc(y√n) with y = d/√8. See docs/methods/continuous.md."""

import math
from collections.abc import Iterator
from dataclasses import replace

from flint import arb

from keener.exact.numbers.balls import ball, error_term, log, magnitude, precision, within

from ..control.budget import MAX_BYTES, Budget, ball_bytes
from ..control.method import Inapplicable
from ..control.prices import Price, length, size
from .spitzer import Halves, Series, SumMethod, Sums

_BITS_PER_TERM = math.log2(3 + math.sqrt(8))


class NormalMethod(SumMethod):
    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if (variance := series.arm.normal_variance) is None or not series.discount:
            raise Inapplicable
        self.y_squared = variance / 8

    @staticmethod
    def _symmetric(total: arb) -> Sums:
        return Sums(total, Halves(total / 2, arb(0), total / 2))


class Erfc(NormalMethod):
    """The series itself, each term at the precision that its size needs."""

    name = "erfc"

    def cost(self, bits: int) -> float:
        per_term = Price.erfc_term + bits * Price.erfc_term_bit
        return size(self.series.terms(bits) + 1) * per_term * length(bits)

    def _sum(self, bits: int, budget: Budget) -> Sums:
        terms = self.series.terms(bits)
        total = arb(0)
        for n in range(1, terms + 1):
            budget.check()
            bits_of_term = bits * (terms - n + 1) // terms
            with precision(64 + bits_of_term):
                overlap = ball(n * self.y_squared).sqrt().erfc()
                term = ball(self.series.discount) ** n * overlap / n
            total += term
        omitted_terms = error_term(self.series.tail(terms))
        return self._symmetric(total).truncated(terms, omitted_terms)


class Zeta(NormalMethod):
    """For λ = −log β and μ = λ + y² ≤ 2, with I_k = ∫₀^y (λ + t²)^k dt:

    S = log(λ/(1 − β)) − 2·log(y + √μ) − (2/√π)·Σ (−1)^k·ζ(1/2 − k)·I_k/k!.
    With r = μ/2π, the terms from K ≥ 1 on change S by at most 1.5·y·r^K/(1 − r).
    """

    name = "zeta"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        with precision(64):
            mu = ball(self.y_squared) - log(series.discount)
            if not mu < 2:
                raise Inapplicable
            self.bits_per_term = float((2 * arb.pi() / mu).log()) / math.log(2)

    def cost(self, bits: int) -> float:
        if self._terms(bits) * ball_bytes(bits + self.series.guard) > MAX_BYTES:
            return math.inf
        per_term = Price.zeta_term + bits * Price.zeta_term_bit
        return self._terms(bits) * per_term * length(bits)

    def _terms(self, bits: int) -> int:
        return int(bits / self.bits_per_term) + 1

    def _sum(self, bits: int, budget: Budget) -> Sums:
        discount = self.series.discount
        terms = self._terms(bits)
        y = ball(self.y_squared).sqrt()
        rate = -log(discount)
        mu = rate + y * y
        leading = -2 * (y + mu.sqrt()).log()
        if discount < 1:
            leading += (rate / ball(1 - discount)).log()
        zeta_bits = max(bits + magnitude(y), 0) + 8  # each value is multiplied by at most y
        zetas = zeta_at_half_integers(terms, zeta_bits, budget)
        total = leading - 2 * _zeta_series(zetas, y, rate, budget) / arb.pi().sqrt()
        ratio = mu / (2 * arb.pi())
        omitted_terms = error_term(1.5 * y * ratio**terms / (1 - ratio))
        sums = self._symmetric(total + within(omitted_terms))
        return replace(sums, terms=terms, tail=omitted_terms)


def _zeta_series(zetas: list[arb], y: arb, rate: arb, budget: Budget) -> arb:
    """Σ (−1)^k·ζ(1/2 − k)·I_k/k!, from the values ζ(k + 1/2) and the functional equation."""
    mu = rate + y * y
    power = y  # y·μ^k
    integral = y  # I_k
    factor = arb(1)  # Γ(k + 1/2)/(√π·k!·(2π)^k)
    total = zetas[0] * integral
    for k in range(1, len(zetas)):
        budget.check()
        power *= mu
        integral = (power + 2 * k * rate * integral) / (2 * k + 1)
        factor *= (2 * k - 1) / (4 * k * arb.pi())
        sign = 1 if k % 4 < 2 else -1
        total += sign * factor * zetas[k] * integral
    return total


def zeta_at_half_integers(count: int, bits: int, budget: Budget) -> list[arb]:
    """ζ(k + 1/2) for k < count, each to about 2^−bits, in short steps and little memory.

    Arb's ζ takes minutes and gigabytes for very many digits, and cannot be interrupted.
    """
    terms = int(bits / _BITS_PER_TERM) + 3
    with precision(bits + 2 * terms.bit_length() + 16):
        return _accelerated(count, terms, budget)


def _accelerated(count: int, terms: int, budget: Budget) -> list[arb]:
    """η(s) = Σ (−1)^(j−1)·j^−s = (1 − 2^(1−s))·ζ(s) is within 1/Tₙ(3) of Σ_{j≤n} wⱼ·j^−s."""
    etas = [arb(0)] * count
    for j, weight in enumerate(_weights(terms), 1):
        budget.check()
        term = weight * arb(j).rsqrt()
        for k in range(count):
            etas[k] += term
            term /= j
    acceleration_error = error_term(1 / _chebyshev_at_three(terms))
    root_two = arb(2).sqrt()
    for k in range(count):
        budget.check()
        etas[k] = (etas[k] + within(acceleration_error)) / (1 - root_two / 2**k)
    return etas


def _weights(terms: int) -> Iterator[arb]:
    """The coefficients of (1 − P(x)/P(−1))/(1 + x), for P(x) = Tₙ(1 − 2x)."""
    coefficient = 1 / _chebyshev_at_three(terms)  # of x^j in P(x)/P(−1)
    weight = arb(-1)
    for j in range(terms):
        weight = -coefficient - weight
        yield weight
        coefficient = coefficient * (2 * (j + terms) * (j - terms)) / ((2 * j + 1) * (j + 1))


def _chebyshev_at_three(degree: int) -> arb:
    power = (3 + arb(8).sqrt()) ** degree
    return (power + 1 / power) / 2
