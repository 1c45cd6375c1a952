"""The term mₙ = Σ min(Pⁿ, Qⁿ) of an arm with finitely many outcomes."""

import itertools
import math
from typing import TypeAlias

import sympy

from keener.exact.numbers.errors import InputError
from keener.formulas.laws import Law
from keener.formulas.polynomials import Expr
from keener.formulas.region import Region
from keener.series.control.budget import checked

MAX_COUNTS = 1_000

Counts: TypeAlias = tuple[int, ...]  # how often each outcome occurs


def term(law: Law, n: int, region: Region) -> Expr:
    """Each way to count n outcomes takes the mass that is smaller at the point."""
    outcomes = range(len(law.atoms))
    if math.comb(n + len(outcomes) - 1, n) > MAX_COUNTS:
        raise InputError(f"the formula is too large: it is a sum of more than {MAX_COUNTS:,} terms")
    picks = itertools.combinations_with_replacement(outcomes, n)
    every = [tuple(map(pick.count, outcomes)) for pick in picks]
    sides = {counts: _side(law, counts, region) for counts in checked(every, region.budget)}
    for counts in () if law.steps else _deciding(sides):
        p, q = _masses(law, counts)
        region.require(q <= p if sides[counts] > 0 else p <= q)
    parts = (_orders(counts) * _masses(law, counts)[side > 0] for counts, side in sides.items())
    return sympy.Add(*parts).xreplace(law.tilt)


def _orders(counts: Counts) -> int:
    return math.factorial(sum(counts)) // math.prod(map(math.factorial, counts))


def _masses(law: Law, counts: Counts) -> list[Expr]:
    """Of one sequence of outcomes, under each state."""
    return [sympy.Mul(*map(pow, masses, counts)) for masses in zip(*law.atoms, strict=True)]


def _side(law: Law, counts: Counts, region: Region) -> int:
    """The sign of Sₙ at the point. It is 0 only if it is 0 for all values of the symbols."""
    if law.steps:
        return int(sympy.sign(sum(k * count for k, count in zip(law.steps, counts, strict=True))))
    p, q = _masses(law, counts)
    if (ratio := (p / q).xreplace(region.near)) == 1 and p != q:
        raise InputError("near: the walk can tie there, so choose a point on one side")
    return int(sympy.sign(ratio - 1))


def _deciding(sides: dict[Counts, int]) -> list[Counts]:
    """Counts whose sides imply all the others.

    If putting outcome j for outcome i ever crosses from above to below, j has the lower ratio.
    Then any counts above stay above with an i for a j, and any below with a j for an i.
    """
    needed = dict.fromkeys(counts for counts, side in sides.items() if side)
    for i, j in itertools.permutations(range(len(next(iter(sides), ()))), 2):
        moves = [(counts, _moved(counts, i, j)) for counts in sides if counts[i]]
        if any(sides[higher] > 0 > sides[lower] for higher, lower in moves):
            for higher, lower in moves:
                if sides[higher] == sides[lower]:
                    needed.pop(higher if sides[higher] > 0 else lower, None)
    return list(needed)


def _moved(counts: Counts, i: int, j: int) -> Counts:
    return tuple(count - (k == i) + (k == j) for k, count in enumerate(counts))
