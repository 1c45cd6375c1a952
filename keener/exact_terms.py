"""The exact terms of the series, and the exact law of Sₙ."""

import collections
import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq_poly

from exact import convolution
from exact.algebraic import Algebraic
from exact.balls import to_fraction
from exact.convolution import TIE_SHARE, Split
from exact.errors import InputError, quoted
from exact.finite import FiniteLaw
from exact.lattice import LatticeLaw
from exact.numbers import Number, whole
from keener.problem import experiment
from keener.refine import DEFAULT_TIME_LIMIT, seconds
from series.budget import Budget, OutOfTime
from series.families import Experiment
from series.methods.direct import convolution_cost

MAX_TERMS = 10_000


class Term(NamedTuple):
    """P(Sₙ<0), P(Sₙ=0), Q(Sₙ>0), their sum mₙ, and its θ1 and θ2 parts under the chosen split."""

    n: int
    below: Any
    tie: Any
    above: Any
    term: Any
    theta1: Any
    theta2: Any


class State(NamedTuple):
    """A value log(ratio) of Sₙ, with its probability under each state."""

    ratio: Any
    theta1: Any
    theta2: Any


def terms(
    arm: Experiment, count: Number, *, split: Split = "half", time_limit: Number | None = None
) -> list[Term]:
    """The first `count` terms, undiscounted: Fractions, or sympy polynomials in an irrational r.

    The atom at zero goes to the θ2 part ("strict"), the θ1 part ("weak"), or half to each.
    """
    return list(exact_terms(arm, count, split, time_limit, _to_number))


def sum_law(arm: Experiment, n: Number, *, time_limit: Number | None = None) -> list[State]:
    """The law of Sₙ in increasing order. The ratios 0 and `math.inf` are the steps ∓∞."""
    law, steps, budget = _prepare(arm, n, "n", time_limit)
    if isinstance(law, LatticeLaw):
        return _lattice_states(law, steps, budget)
    (layer,) = collections.deque(_timed(convolution.layers(law), steps, budget), 1)
    finite = layer.law()
    states = [State(atom.ratio, *atom) for atom in finite.atoms]
    revealed = (
        State(Fraction(0), Fraction(0), 1 - finite.mass.q),
        State(math.inf, 1 - finite.mass.p, Fraction(0)),
    )
    return [state for state in (revealed[0], *states, revealed[1]) if state.theta1 or state.theta2]


def tilt(arm: Experiment) -> Algebraic | None:
    """The number r of a lattice arm: its finite likelihood ratios are the powers of r."""
    return law.ratio if (law := experiment(arm, "arm").lattice) else None


def exact_terms(
    arm: Experiment,
    count: Number,
    split: Split,
    time_limit: Number | None,
    convert: Callable[[fmpq_poly], Any],
) -> Iterator[Term]:
    """The terms as polynomials in r of least degree, each passed through `convert`."""
    if split not in TIE_SHARE:
        raise InputError(f"split: {quoted(split)} is not one of {', '.join(TIE_SHARE)}")
    law, steps, budget = _prepare(arm, count, "count", time_limit)
    for n, term in enumerate(_timed(convolution.terms(law), steps, budget), 1):
        parts = (
            term.below,
            term.tie,
            term.above,
            term.below + term.tie + term.above,
            *term.split(split),
        )
        if isinstance(law, LatticeLaw):
            parts = tuple(map(law.ratio.from_inverse_powers, parts))
        yield Term(n, *map(convert, parts))


def _prepare(
    arm: Experiment, count: Number, field: str, time_limit: Number | None
) -> tuple[FiniteLaw | LatticeLaw, int, Budget]:
    law = experiment(arm, "arm").finite or arm.lattice
    if law is None:
        raise InputError(
            f"exact terms need a short list of outcomes, which this {arm.family} arm lacks"
        )
    steps = whole(count, field, 1, MAX_TERMS)
    budget = Budget(seconds(time_limit, DEFAULT_TIME_LIMIT))
    if convolution_cost(law, steps) > 4 * budget.left:
        raise InputError(
            f"{field}: {steps:,} exact convolutions of this arm need too much time or memory"
        )
    budget.activity = "convolving"
    return law, steps, budget


def _timed(items: Iterator[Any], count: int, budget: Budget) -> Iterator[Any]:
    for item in itertools.islice(items, count):
        try:
            budget.check()
        except OutOfTime:
            raise TimeoutError("the time limit was reached before the last term") from None
        yield item


def _lattice_states(law: LatticeLaw, n: int, budget: Budget) -> list[State]:
    import sympy

    r = sympy.Symbol("r")
    ((masses, denominator),) = collections.deque(
        _timed(convolution.lattice_layers(law), n, budget), 1
    )
    known = [
        (r**k, sympy.Rational(m, denominator)) for k, m in enumerate(masses, -n * law.depth) if m
    ]
    if law.state == 1:
        return [State(ratio, mass, mass / ratio) for ratio, mass in known]
    return [State(ratio, mass * ratio, mass) for ratio, mass in known]


def _to_number(polynomial: fmpq_poly) -> Any:
    if polynomial.degree() < 1:
        return to_fraction(polynomial[0])
    import sympy

    coefficients = [sympy.Rational(to_fraction(c)) for c in reversed(polynomial.coeffs())]
    return sympy.Poly(coefficients, sympy.Symbol("r")).as_expr()
