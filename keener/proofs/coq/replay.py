"""The library's computations, rounding for rounding, so that we know what Coq will find.

A mistake here could make a folder fail to compile. It could not make Coq accept a false claim.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.rationals import height
from keener.proofs.coq.arms import Masses

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Words = NDArray[np.uint64]

FULL = 2**61  # the mass 1, in StateBounds.v
_BITS_OF_A_SMALL_POWER = 1500

Ends = tuple[Fraction, Fraction]


def gap_below(masses: Masses, discount: Fraction, squarings: int) -> Fraction:
    """As in Enclosure.v: at most 1 − βρ."""
    grid = 4**squarings
    roots = sum(math.isqrt(math.floor(grid * grid * p * q)) + 1 for p, q in masses)
    return Fraction(math.floor(grid - discount * roots), grid)


def enclose(partial_sum: Ends, gap: Fraction, terms: int, squarings: int) -> Interval:
    """As in Enclosure.v: the index, from the sum of the first terms."""
    grid = 4**squarings
    least, most = partial_sum
    t = (terms + 1) * gap
    with_tail = Fraction(math.ceil(grid * (most + _decay_above(t, squarings) / t)), grid)
    return Interval(
        _decay_below(with_tail, squarings), _decay_above(max(least, Fraction(0)), squarings)
    )


def _decay_below(s: Fraction, squarings: int) -> Fraction:
    grid = 4**squarings
    bound = max(1 - s / 2**squarings, Fraction(0))
    for _ in range(squarings):
        bound = Fraction(math.floor(grid * bound * bound), grid)
    return bound


def _decay_above(s: Fraction, squarings: int) -> Fraction:
    grid = 4**squarings
    bound: Fraction = 1 / (1 + s / 2**squarings)
    for _ in range(squarings):
        bound = Fraction(math.ceil(grid * bound * bound), grid)
    return bound


def boundary(
    masses: Masses, discount: Fraction, bits: int, period: tuple[int, int], terms: int
) -> Ends | None:
    """As in BoundaryStep.v, with the outcome that raises the ratio first.

    None if the spans cannot tell the side, and Coq would have to take large powers.
    """
    (p1, q1), (p0, q0) = masses
    denominator = discount.denominator * math.lcm(p1.denominator, q1.denominator)
    beta, up_p, up_q, down_p, down_q = (
        int(discount * denominator * mass) for mass in (Fraction(1), p1, q1, p0, q0)
    )
    both_p = up_p * down_p
    both_q = up_q * down_q
    ups = downs = sum_low = sum_high = 0
    p_low = p_high = q_low = q_high = m_low = m_high = 1 << bits
    for n in range(1, terms + 1):
        loss_low = min(p_low * up_p - q_high * up_q, q_low * down_q - p_high * down_p)
        loss_high = min(p_high * up_p - q_low * up_q, q_high * down_q - p_low * down_p)
        m_low = (m_low * beta - loss_high) // denominator
        m_high = (m_high * beta - loss_low) // denominator + 1
        sum_low += m_low // n
        sum_high += m_high // n + 1
        if p_high * both_p < q_low * both_q:
            moves_up = True
        elif q_high * both_q < p_low * both_p:
            moves_up = False
        else:
            k, j = _less_periods(ups + 1, downs + 1, period)
            if (k + j) * max(height(p1 / q1), height(p0 / q0)) > _BITS_OF_A_SMALL_POWER:
                return None
            moves_up = p1**k * p0**j <= q1**k * q0**j
        if moves_up:
            ups += 1
            p_factor = up_p * n
            q_factor = up_q * n
            divisor = ups * denominator
        else:
            downs += 1
            p_factor = down_p * n
            q_factor = down_q * n
            divisor = downs * denominator
        p_low = p_low * p_factor // divisor
        p_high = p_high * p_factor // divisor + 1
        q_low = q_low * q_factor // divisor
        q_high = q_high * q_factor // divisor + 1
    return Fraction(sum_low, 1 << bits), Fraction(sum_high, 1 << bits)


def _less_periods(ups: int, downs: int, period: tuple[int, int]) -> tuple[int, int]:
    u, v = period
    periods = min(ups // u, downs // v) if u else 0
    return ups - periods * u, downs - periods * v


def states(
    masses: Masses, discount: Fraction, keys: Sequence[Sequence[int]], cut: int
) -> Iterator[tuple[int, Ends]]:
    """As in States.v. After each term, the number of live states and the sum so far."""
    with IMPORTING:
        import numpy as np
    steps = np.array([_hashed(key) for key in keys], np.uint64)
    chances = np.array([[int((2**63 - 1) * mass) for mass in pair] for pair in masses], np.uint64).T
    hashes = np.zeros(1, np.uint64)
    living = np.full((2, 1), FULL, np.uint64)  # each state's masses under θ1 and under θ2
    n = retired = sum_low = sum_high = 0
    power_low = power_high = FULL
    while True:
        n += 1
        children = _scaled(living[:, None, :], chances[:, :, None]).reshape(2, -1)
        lives = np.minimum(*children) > cut
        retired += int(np.maximum(*children).sum(where=~lives))
        children_hashes = np.add.outer(steps, hashes).ravel()
        hashes, living = _merged(children_hashes[lives], children.compress(lives, axis=1))
        m_low = int(np.minimum(*living).sum())
        m_high = 2 * FULL - retired - int(np.maximum(*living).sum())
        power_low = power_low * discount.numerator // discount.denominator
        power_high = power_high * discount.numerator // discount.denominator + 1
        sum_low += power_low * m_low // (FULL * n)
        sum_high += power_high * m_high // (FULL * n) + 1
        yield len(hashes), (Fraction(sum_low, FULL), Fraction(sum_high, FULL))


def _scaled(masses: Words, chances: Words) -> Words:
    """⌊mass·chance/2⁶³⌋, from halves of 32 bits so that nothing overflows."""
    mass_high, mass_low = masses >> 32, masses & 0xFFFFFFFF
    chance_high, chance_low = chances >> 32, chances & 0xFFFFFFFF
    middle = (mass_low * chance_low >> 32) + mass_high * chance_low + mass_low * chance_high
    scaled: Words = (middle >> 31) + 2 * mass_high * chance_high
    return scaled


def _merged(hashes: Words, masses: Words) -> tuple[Words, Words]:
    """Adds up the states that have one likelihood ratio."""
    with IMPORTING:
        import numpy as np
    order = hashes.argsort(kind="stable")  # quick on runs that are sorted already
    hashes = hashes[order]
    is_first = np.ones(len(hashes), bool)
    is_first[1:] = hashes[1:] != hashes[:-1]
    (firsts,) = is_first.nonzero()
    return hashes[firsts], np.add.reduceat(masses.take(order, axis=1), firsts, axis=1)


def _hashed(key: Sequence[int]) -> int:
    """One word for a vector of exponents. Words add as the vectors do, modulo 2⁶⁴."""
    weights = random.Random(0)
    return sum(exponent * weights.getrandbits(64) for exponent in key) % 2**64
