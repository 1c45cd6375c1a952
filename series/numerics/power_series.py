"""Short power series, as lists of coefficients from the constant term up.

They are multiplied term by term, in balls or in exact intervals.
"""

from collections.abc import Sequence
from typing import TypeVar

from flint import acb, arb

from keener.exact.numbers.interval import Interval

Term = TypeVar("Term", arb, acb, Interval)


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
