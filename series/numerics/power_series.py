"""Power series, as lists of coefficients from the constant term up.

Short ones are multiplied term by term, in balls or in exact intervals. Long ones are balls, and
use the safe product of polynomials, where Arb's own series would use the unsafe one.
"""

import operator
from collections.abc import Sequence
from typing import TypeVar

from flint import acb, arb, arb_poly

from keener.exact.numbers.balls import total
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.polynomials import product

from ..control.budget import Budget, strides

Term = TypeVar("Term", arb, acb, Interval)

_SHORT = 24  # terms, up to which a plain sum is quicker than a product


def times(first: Sequence[Term], second: Sequence[Term]) -> list[Term]:
    """The product, as far as both series are known."""
    return [
        sum((first[j] * second[k - j] for j in range(k)), first[k] * second[0])
        for k in range(min(len(first), len(second)))
    ]


def exponential(series: Sequence[Term]) -> list[Term]:
    """exp(f − f(0)), from g′ = f′·g."""
    found = [series[0] * 0 + 1]
    for k in range(1, len(series)):
        earlier = (series[j] * found[k - j] * j / k for j in range(1, k))
        found.append(sum(earlier, series[k]))
    return found


def logarithm(series: Sequence[Term]) -> list[Term]:
    """log g for a series with g(0) = 1, by the same equation."""
    found = [series[0] * 0]
    for k in range(1, len(series)):
        earlier = (-found[j] * series[k - j] * j / k for j in range(1, k))
        found.append(sum(earlier, series[k]))
    return found


def convolve(first: list[arb], second: list[arb], start: int, stop: int) -> list[arb]:
    """The terms of the product from `start` up to `stop`."""
    whole = product(arb_poly(first[:stop]), arb_poly(second[:stop]))
    return [whole[n] for n in range(start, stop)]


def long_exponential(series: list[arb], budget: Budget) -> list[arb]:
    """y = exp(a), from n·yₙ = Σ k·aₖ·yₙ₋ₖ. Each half of a range is finished before the next."""
    slopes = [k * term for k, term in enumerate(series)]
    result = [series[0].exp()] + [arb(0)] * (len(series) - 1)

    def finish(start: int, stop: int) -> None:
        """On entry, `result` holds the part of each sum that comes from before `start`."""
        budget.check()
        if stop - start <= _SHORT:
            for n in range(max(start, 1), stop):
                recent = total(slopes[n - i] * result[i] for i in range(start, n))
                result[n] = (result[n] + recent) / n
            return
        middle = (start + stop) // 2
        finish(start, middle)
        shares = convolve(result[start:middle], slopes, middle - start, stop - start)
        for n, share in enumerate(shares, middle):
            result[n] += share
        finish(middle, stop)

    finish(0, len(series))
    return result


def renewal_masses(heights: Sequence[arb], count: int, budget: Budget) -> list[arb]:
    """U(0), …, U(count − 1) for the masses of the heights 1, 2, …, in little memory."""
    masses = [arb(1)]
    for stride in strides(range(1, count), budget, operations=len(heights)):
        for _ in stride:
            masses.append(total(map(operator.mul, heights, reversed(masses))))
    return masses
