"""The exact numbers of which an arm's steps are sums, and whether two walks can meet."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

from keener.exact.numbers.odds import Odds
from keener.exact.numbers.ratios import coprime_base

from ..arms.arm import ArmLaw
from ..arms.listed import OneStepArm
from ..laws.count import Count

MOST_RANKED = 100  # outcomes: with more, to look for relations takes too long
_MOST_SUMS = 400  # that one equation may add to the relations


def evidence_of_count(first: Count, second: Count) -> tuple[Odds, Odds]:
    """The likelihood ratio of the count 0, and the factor by which each further count moves it."""
    p, q = first.chance, second.chance
    per_count = Odds.of(first.mean * (1 - q), second.mean * (1 - p))
    if first.trials is None:
        return Odds(exponent=second.mean - first.mean), per_count
    return Odds.of(1 - p, 1 - q, first.trials), per_count


def equations(factors: Sequence[Odds]) -> list[list[int]]:
    """Rows r such that Π factorᵢ^cᵢ = 1 if r·c = 0 for all; with rational bases, only then.

    Logarithms of coprime integers are independent, and by Lindemann's theorem so is 1 of them.
    """
    members = coprime_base(base for odds in factors for base in odds.rational_bases)
    others = {base for odds in factors for base, _ in odds.powers if not isinstance(base, Fraction)}
    columns = []
    for odds in factors:
        powers = Odds.product([odds]).powers
        rational = Odds(tuple(pair for pair in powers if pair[0] not in others))
        irrational = [dict(powers).get(base, Fraction(0)) for base in others]
        columns.append([odds.exponent, *rational.coordinates(members), *irrational])
    scale = math.lcm(*(entry.denominator for column in columns for entry in column))
    return [[int(entry * scale) for entry in row] for row in zip(*columns, strict=True)]


def walks_may_meet(first: ArmLaw, second: ArmLaw) -> bool:
    """False only if no positive value of one walk is a value of the other.

    That takes a relation between their generators, with counts ≥ 0 and a positive common value.
    It is a positive sum of minimal relations, of which one has a positive value too.
    """
    ours, theirs = _generators(first), _generators(second)
    if not ours or not theirs or len(ours + theirs) > MOST_RANKED:
        return True
    relations = _minimal_relations(equations(ours + [odds**-1 for odds in theirs]), len(ours))
    if relations is None:
        return True
    for arm, place in (first, 0), (second, len(ours)):
        is_unbounded = arm.counts and not arm.counts[0].most
        if is_unbounded and not any(counts[place] for counts in relations):
            return False  # there are no counts without a step
    values = (Odds.product(map(pow, ours, counts)) for counts in relations)
    return any(any(map(any, equations([value]))) and value.sign() > 0 for value in values)


def _generators(arm: ArmLaw) -> list[Odds]:
    """Every e^Sₙ is a product of whole powers ≥ 0 of these. There are none if they are unknown."""
    if arm.counts:
        at_zero, per_count = evidence_of_count(*arm.counts)
        if trials := arm.counts[0].most:
            failure = at_zero ** Fraction(1, trials)
            return [failure, Odds.product([failure, per_count])]
        return [at_zero, per_count]
    if isinstance(arm, OneStepArm):
        return [arm.ratio]
    return [Odds.of(*atom) for atom in arm.finite.atoms] if arm.finite else []


def _minimal_relations(rows: list[list[int]], split: int) -> list[list[int]] | None:
    """The solutions c ≥ 0 of least support, by Motzkin's double description; None if too many.

    It gives up on them, with an empty list, once none can have counts on both sides of `split`.
    """
    size = len(rows[0])
    # Each holds its counts, and then its residual in each equation.
    found = [[int(i == j) for j in range(size)] + [row[i] for row in rows] for i in range(size)]
    while any(any(c[:split]) for c in found) and any(any(c[split:size]) for c in found):
        unsolved = [
            (sum(x > 0 for x in residuals) * sum(x < 0 for x in residuals), place)
            for place, residuals in enumerate(zip(*found, strict=True))
            if place >= size and any(residuals)
        ]
        if not unsolved:
            return [c[:size] for c in found]
        sums, place = min(unsolved)
        if sums + len(found) > _MOST_SUMS:
            return None
        solutions = [c for c in found if not c[place]]
        for up, down in itertools.product(found, repeat=2) if sums else ():
            if up[place] > 0 > down[place]:
                both = [y * up[place] - x * down[place] for x, y in zip(up, down, strict=True)]
                common = math.gcd(*both)
                solutions.append([x // common for x in both])
        by_support = {frozenset(itertools.compress(range(size), c)): c for c in solutions}
        found = [c for own, c in by_support.items() if not any(less < own for less in by_support)]
    return []
