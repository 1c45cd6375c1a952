"""The exact terms of the series, and the exact law of Sₙ."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from flint import fmpq_poly

from keener.exact.laws import convolution
from keener.exact.laws.convolution import TIE_SHARE, Split, TermParts
from keener.exact.laws.finite import FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers import symbolic
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.balls import precision
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import to_fraction
from keener.exact.numbers.reading import Number, whole
from keener.model.experiment import Experiment, experiment
from keener.model.problem import Problem, arm_to_dict
from keener.quantities.declaration import OF_A_PLAYER, OF_A_TEST, Output, Quantity
from keener.results.goal import DEFAULT_TIME_LIMIT, seconds
from keener.results.refine import OutOfReach, Question
from keener.results.report import Report
from keener.series.control.budget import MAX_BYTES, Budget
from keener.series.control.method import Work
from keener.series.index.direct import convolution_cost

MAX_TERMS = 10_000

_PARTS = "below", "tie", "above", "term"
_COPIES = 40  # a polynomial is in three columns, and is written out as text several times
_SHORT_KEY_BYTES = 400  # which the cost of a convolution allows for

Item = TypeVar("Item")


class Term(NamedTuple):
    """P(Sₙ<0), P(Sₙ=0), Q(Sₙ>0), their sum mₙ, and its θ1 and θ2 parts under the chosen split."""

    n: int
    below: Any
    tie: Any
    above: Any
    term: Any
    theta1: Any
    theta2: Any

    @classmethod
    def from_plain(cls, *fields: Any) -> "Term":
        """With each polynomial in r given as a mapping of powers to Fractions."""
        return cls(*map(_from_plain, fields))

    def __reduce__(self) -> tuple[Any, ...]:
        return Term.from_plain, tuple(map(_to_plain, self))

    def __repr__(self) -> str:
        return symbolic.record_text("Term", self._asdict())


class State(NamedTuple):
    """A value log(ratio) of Sₙ, with its probability under each state."""

    ratio: Any
    theta1: Any
    theta2: Any

    @classmethod
    def from_plain(cls, *fields: Any) -> "State":
        """As `Term.from_plain`."""
        return cls(*map(_from_plain, fields))

    def __reduce__(self) -> tuple[Any, ...]:
        return State.from_plain, tuple(map(_to_plain, self))

    def __repr__(self) -> str:
        return symbolic.record_text("State", self._asdict())


def _to_plain(value: Any) -> Any:
    return symbolic.coefficients_of(value) if symbolic.is_expression(value) else value


def _from_plain(value: Any) -> Any:
    return symbolic.in_powers_of_r(value) if isinstance(value, dict) else value


def terms(
    arm: Experiment, count: Number, *, split: Split = "half", time_limit: Number | None = None
) -> list[Term]:
    """Return the first `count` terms of an arm's series, undiscounted, as a list of `Term`.

    They are Fractions or, for a lattice arm with an irrational ratio, sympy polynomials in r. With
    the `split` "strict" a tie counts in the θ2 part, with "weak" in the θ1 part, and else half in
    each.

    >>> import keener
    >>> coin = keener.Bernoulli("2/3", "1/3")
    >>> [str(row.term) for row in keener.terms(coin, 4)]
    ['2/3', '2/3', '14/27', '14/27']
    """
    return list(exact_terms(arm, count, split, time_limit, _to_number))


def sum_law(arm: Experiment, n: Number, *, time_limit: Number | None = None) -> list[State]:
    """Return the exact law of Sₙ for an arm with finitely many outcomes, as a list of `State`.

    The list rises by likelihood ratio. The ratios 0 and `math.inf` are where the state is revealed.

    >>> import keener
    >>> coin = keener.Bernoulli("2/3", "1/3")
    >>> keener.sum_law(coin, 2)[1]
    State(ratio=Fraction(1, 1), theta1=Fraction(4, 9), theta2=Fraction(4, 9))
    """
    law, steps, budget = _prepare(arm, n, "n", time_limit)
    if isinstance(law, LatticeLaw):
        return list(_timed(_lattice_states(law, steps, budget), budget))
    finite = sorted(_timed(_finite_states(law, steps, budget), budget))
    zero = Fraction(0)
    only_theta2 = State(zero, zero, 1 - law.mass.q**steps)
    only_theta1 = State(math.inf, 1 - law.mass.p**steps, zero)
    return [state for state in (only_theta2, *finite, only_theta1) if state.theta1 or state.theta2]


def tilt(arm: Experiment) -> Algebraic | None:
    """Return the `Algebraic` r whose powers are a lattice arm's likelihood ratios, or else None.

    >>> import keener
    >>> print(keener.tilt(keener.Lattice({1: "1/4", -2: "3/4"})))
    3/2 + sqrt(21)/2
    """
    return law.ratio if (law := experiment(arm, "arm").law.lattice) else None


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
    return _terms(*_prepare(arm, count, "count", time_limit), split, convert)


def _terms(
    law: FiniteLaw | LatticeLaw,
    steps: int,
    budget: Budget,
    split: Split,
    convert: Callable[[fmpq_poly], Any],
) -> Iterator[Term]:
    held = 0
    for n, term in enumerate(_timed(itertools.islice(convolution.terms(law), steps), budget), 1):
        parts = [term.below, term.tie, term.above]
        if isinstance(law, LatticeLaw):
            if _COPIES * (held + _reduced_bytes(parts, law.ratio)) > MAX_BYTES:
                raise OutOfReach(f"term {n:,} and those before it would need too much memory")
            parts = [law.ratio.from_inverse_powers(p, lambda: _check(budget)) for p in parts]
            held += sum(part.length() * part.numer().height_bits() // 8 for part in parts)
        below, tie, above = parts
        fields = [*parts, below + tie + above, *TermParts(below, tie, above).split(split)]
        yield Term(n, *map(convert, _timed(fields, budget)))


def _reduced_bytes(parts: list[fmpq_poly], ratio: Algebraic) -> int:
    """About the size of polynomials in 1/r as polynomials in r. Each power lengthens them all."""
    powers = max(part.length() for part in parts)
    bits = max(abs(coefficient) for coefficient in ratio.coefficients).bit_length()
    return ratio.degree * powers * bits // 8


def _prepare(
    arm: Experiment, count: Number, field: str, time_limit: Number | None
) -> tuple[FiniteLaw | LatticeLaw, int, Budget]:
    law = experiment(arm, "arm").law.finite or arm.law.lattice
    if law is None:
        raise InputError(
            f"exact terms need a short list of outcomes, which this {arm.family} arm lacks"
        )
    steps = whole(count, field, 1, MAX_TERMS)
    limit = seconds(time_limit, DEFAULT_TIME_LIMIT)
    budget = Budget(limit)
    cost = convolution_cost(law, steps) if steps > 1 else 0
    refusal = f"{field}: {steps:,} exact convolutions of this arm need too much"
    if 4 * limit < cost < math.inf:
        raise InputError(f"{refusal} time: about {cost:.2g} s, with a time limit of {limit:g} s")
    if cost == math.inf or _keys_overflow(law, steps):
        raise InputError(f"{refusal} memory")
    return law, steps, budget


def _keys_overflow(law: FiniteLaw | LatticeLaw, steps: int) -> bool:
    """With many unrelated ratios, nearly every type is a state, and its key outweighs it."""
    if isinstance(law, LatticeLaw) or steps == 1:
        return False
    size = convolution.key_bytes(law)
    if size <= _SHORT_KEY_BYTES:
        return False
    types = math.comb(steps + len(law.atoms) - 1, steps)
    return 2 * types * size > MAX_BYTES  # one key under each state


def _check(budget: Budget) -> None:
    if budget.left < 0:
        raise OutOfReach("the time limit was reached before the last term")


def _timed(items: Iterable[Item], budget: Budget) -> Iterator[Item]:
    for item in items:
        _check(budget)
        yield item


def _nth(items: Iterator[Item], n: int, budget: Budget) -> Item:
    return next(itertools.islice(_timed(items, budget), n - 1, None))


def _finite_states(law: FiniteLaw, n: int, budget: Budget) -> Iterator[State]:
    masses, denominator = _nth(convolution.layers(law), n, budget)
    for p, q in masses:
        theta1 = Fraction(int(p), denominator)
        theta2 = Fraction(int(q), denominator)
        yield State(Fraction(int(p), int(q)), theta1, theta2)


def _lattice_states(law: LatticeLaw, n: int, budget: Budget) -> Iterator[State]:
    masses, denominator = _nth(convolution.lattice_layers(law), n, budget)
    for k, numerator in enumerate(masses, -n * law.depth):
        if numerator:
            mass = Fraction(numerator, denominator)
            theta1 = {0 if law.state == 1 else k: mass}
            theta2 = {0 if law.state == 2 else -k: mass}
            yield State.from_plain({k: Fraction(1)}, theta1, theta2)


def _to_number(polynomial: fmpq_poly) -> Any:
    if polynomial.degree() < 1:
        return to_fraction(polynomial[0])
    return symbolic.in_powers_of_r(dict(enumerate(map(to_fraction, polynomial.coeffs()))))


def _ask(problem: Problem, count: Number = 1) -> Question:
    """The terms as enclosures, which are points unless r is irrational."""
    arm = problem.arm("A")
    law, steps, _ = _prepare(arm, count, "count", None)
    names = tuple(f"{part}[{n}]" for n in range(1, steps + 1) for part in _PARTS)
    polynomials: dict[str, fmpq_poly] = {}

    def value(polynomial: fmpq_poly) -> Interval:
        if polynomial.degree() < 1 or arm.law.lattice is None:
            return Interval.of(to_fraction(polynomial[0]))
        return Interval.of(polynomial.numer()(arm.law.lattice.ratio.ball()) / polynomial.denom())

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        if not polynomials:
            rows = _terms(law, steps, budget, "half", lambda polynomial: polynomial)
            found = [getattr(row, part) for row in rows for part in _PARTS]
            polynomials.update(zip(names, found, strict=True))
        with precision(bits + 32):
            values = {name: value(polynomial) for name, polynomial in polynomials.items()}
        return [Report(values, {"A": arm_to_dict(arm)}, [Work("terms", "exact")])]

    return Question(evaluate, names)


TERMS = Quantity(
    "terms",
    "arm",
    _ask,
    outputs=(
        Output("below[n]", "P(Sₙ < 0)", length="count"),
        Output("tie[n]", "P(Sₙ = 0)", length="count"),
        Output("above[n]", "Q(Sₙ > 0)", length="count"),
        Output("term[n]", "their sum mₙ, undiscounted", length="count"),
    ),
    ignores=(*OF_A_PLAYER, *OF_A_TEST, "pulls"),
    tied=lambda problem, options, output: problem.arm("A").law.may_tie,
)
