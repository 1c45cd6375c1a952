"""ζ(1/2), ζ(3/2), … together, in short steps and little memory; see docs/methods/continuous.md.

Arb's ζ takes minutes and gigabytes for one value to very many digits, and cannot be interrupted.
"""

import math
from collections.abc import Iterator

from flint import arb

from keener.exact.numbers.balls import error_term, precision, within

from ..control.budget import Budget

_BITS_PER_TERM = math.log2(3 + math.sqrt(8))


def zeta_at_half_integers(count: int, bits: int, budget: Budget) -> list[arb]:
    """ζ(k + 1/2) for k < count, each to about 2^−bits."""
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
