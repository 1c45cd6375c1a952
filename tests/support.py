"""Arms, strategies and brute force that several test files use."""

import itertools
import math
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb
from hypothesis import strategies as st

from keener import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    Gamma,
    Geometric,
    Interval,
    Lattice,
    NegativeBinomial,
    Normal,
    Poisson,
    Problem,
)
from keener.exact.numbers.balls import precision
from keener.series.control.budget import Budget
from keener.series.index import METHODS
from keener.series.index.spitzer import Series

ROOT = Path(__file__).parent.parent
EVERYDAY = Problem(Bernoulli(0.7, 0.4), Bernoulli(0.2, 0.6))
THREE = Categorical([0.5, 0.3, 0.2], [0.2, 0.35, 0.45])
TIED = Categorical(["2/5", "3/7", "6/35"], ["1/5", "2/7", "18/35"])
BLIND = Bernoulli(0.5, 0.5)
REVEALING = Bernoulli(0.25, 0)
SINGULAR = Bernoulli(1, 0)
ARMS = [
    Bernoulli(0.7, 0.4),
    THREE,
    Binomial(0.3, 0.5, 7),
    Geometric(0.3, 0.6),
    NegativeBinomial(0.5, 0.3, 2.5),
    Poisson(3, 1),
    Normal(1, 0, 2),
    Exponential(1, 3),
    Gamma(1, 2, 2.5),
    Lattice({2: 0.25, -3: 0.75}),
]

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files or signals")


def simple(p):
    """The simple walk: P = (p, 1 − p) against its reverse."""
    return Bernoulli(Fraction(p), 1 - Fraction(p))


def counts(outcomes):
    return st.lists(st.integers(0, 12), min_size=outcomes, max_size=outcomes).filter(any)


@st.composite
def categoricals(draw, most=4):
    """Small counts, so that ties, lattices and impossible outcomes are all common."""
    outcomes = draw(st.integers(2, most))
    return Categorical(draw(counts(outcomes)), draw(counts(outcomes)), normalize=True)


discounts = st.sampled_from([Fraction(1), Fraction(9, 10), Fraction(1, 2), Fraction(1, 10)])


def sums(arm, method, bits, discount=1, halves=False):
    return METHODS[method](Series(arm.law, Fraction(discount), halves)).run(bits, Budget(60))


def interval(value):
    with precision(4000):
        return Interval.of(value)


def assert_agree(first, second, width):
    """Both are narrow, which a nan is not, and they overlap."""
    first, second = (interval(x) if isinstance(x, arb) else Interval.of(x) for x in (first, second))
    assert max(first.width, second.width) <= width
    assert first.overlaps(second)


def assert_near(enclosure, printed):
    """`printed` is the value, to within a unit of its last decimal."""
    unit = Fraction(1, 10 ** len(printed.partition(".")[2]))
    assert enclosure in Interval(Fraction(printed) - unit, Fraction(printed) + unit)


def enumerated_term(arm, n):
    """P(Sₙ<0), P(Sₙ=0) and Q(Sₙ>0) over all sequences of outcomes."""
    below = tie = above = 0
    for outcomes in itertools.product(zip(arm.theta1, arm.theta2, strict=True), repeat=n):
        p, q = (math.prod(masses) for masses in zip(*outcomes, strict=True))
        below, tie, above = below + p * (p < q), tie + p * (p == q), above + q * (p > q)
    return below, tie, above
