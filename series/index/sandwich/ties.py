"""A lower bound m₀ for M({0}) = Σ Pr(Sₙ = 0)/n. Every truncation here only lowers it."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, arb_poly, fmpz_mat

from keener.exact.numbers.balls import ball, floor, total
from keener.exact.numbers.polynomials import product
from keener.exact.numbers.ratios import exponent_vectors

from ...arms.arm import ArmLaw
from ...arms.listed import FiniteArm
from ...control.budget import Budget
from ...laws.count import Count

# These limits keep the count of ties short beside the sandwich. They cost only width.
_MOST_OUTCOMES = 300
_MOST_OF_MANY = 12  # of a longer list of ratios, whose vectors would take long to find
_MOST_WORK = 400_000  # products in the convolutions
_LONGEST = 20_000  # steps of a tie

_FIXED_POINT = 80  # bits of a convolved mass
_LIGHTEST = 2 ** (_FIXED_POINT - 46)  # of the states that are convolved further


class Outcome(NamedTuple):
    vector: tuple[int, ...]
    weight: arb


class Ties(NamedTuple):
    least: arb
    possible: bool


def tie_mass(arm: ArmLaw, discount: Fraction, bits: int, budget: Budget) -> Ties:
    if arm.is_listed:
        return _of_outcomes(arm, discount, bits, budget)
    step = arm.counts and (law := arm.step_law()) and law.as_count()
    if arm.counts and step and (slope := step.slope.rational):
        return Ties(_at_most(_of_count(arm.counts[1], slope, discount, bits, budget)), True)
    if (atoms := arm.atomic_part()).atoms:
        return Ties(_of_outcomes(FiniteArm(atoms), discount, bits, budget).least, True)
    return Ties(arb(0), possible=arm.may_tie)


def _at_most(mass: arb) -> arb:
    """An exact number from 0 to the mass."""
    return mass.lower() if mass > 0 else arb(0)


def _of_count(count: Count, slope: Fraction, discount: Fraction, bits: int, budget: Budget) -> arb:
    """The first terms of Σ βⁿ·Q(Kₙ = n·slope)/n."""
    stride = slope.denominator
    counting = budget.share(0.4)
    mass = arb(0)
    for n in range(stride, stride * min(_LONGEST, 2 ** (bits // 2) + 1), stride):
        term = ball(discount) ** n * count.mass(n, int(n * slope)) / n
        mass += term
        if term < arb(2) ** -bits or counting.left < 0:
            break
    return mass


def _of_outcomes(arm: ArmLaw, discount: Fraction, bits: int, budget: Budget) -> Ties:
    """With E(y) = Σ Hⁿ({0})·yⁿ/n! for each independent group, M({0}) = Σ (n−1)!·[yⁿ] Π E(y)."""
    most = _MOST_OUTCOMES if len(arm.steps()) <= _MOST_OUTCOMES or not arm.finite else _MOST_OF_MANY
    has_too_many = len(arm.steps()) > most
    heaviest = heapq.nlargest(most, enumerate(arm.steps()), key=lambda item: item[1].weight.mid())
    outcomes = _outcomes(arm, sorted(place for place, _ in heaviest), discount)
    groups = _independent_groups(outcomes, budget)
    if not groups:
        return Ties(arb(0), possible=has_too_many)
    length, work = _sizes(groups, bits)
    convolving = budget.share(0.4)
    returns = arb_poly([1])
    for group in groups:
        budget.check()
        factor = arb_poly(_return_series(group, length, work, convolving))
        returns = product(returns, factor).truncate(length + 1)
    mass = total(c * arb.fac_ui(n - 1) for n, c in enumerate(returns.coeffs()) if n)
    return Ties(_at_most(mass), possible=True)


def _outcomes(arm: ArmLaw, places: list[int], discount: Fraction) -> list[Outcome]:
    """Those at these places among the steps. Steps cancel exactly when their vectors do."""
    if arm.finite:
        vectors = exponent_vectors([arm.finite.atoms[place].ratio for place in places])
    else:
        vectors = [(arm.lattice.masses[place][0],) for place in places] if arm.lattice else []
    weights = [ball(discount) * arm.steps()[place].weight for place in places]
    return [Outcome(vector, weight) for vector, weight in zip(vectors, weights, strict=False)]


def _sizes(groups: list[list[Outcome]], bits: int) -> tuple[int, int]:
    """The longest tie to count, and the products that each group may spend on it."""
    work = int(min(_MOST_WORK, 2 ** (bits / 2))) // len(groups)
    gap = float(1 - total(outcome.weight for group in groups for outcome in group))
    useful = 30 / max(gap, 1e-9)
    affordable = max(60, min(work / 10, _LONGEST / len(groups) ** 2))
    return int(min(useful, affordable)), work


def _independent_groups(outcomes: list[Outcome], budget: Budget) -> list[list[Outcome]]:
    """Drop outcomes that can never cancel, and split the rest so that each group cancels alone."""
    while outcomes:
        budget.check()
        rows = [list(row) for row in zip(*(outcome.vector for outcome in outcomes), strict=True)]
        one_signed = _one_signed(rows)
        if not one_signed:
            reduced, _, rank = fmpz_mat(rows).rref()
            rows = [list(map(int, row)) for row in reduced.tolist()[:rank]]
            one_signed = _one_signed(rows)
        if not one_signed:
            return [[outcomes[i] for i in group] for group in _linked(rows, len(outcomes))]
        outcomes = [o for i, o in enumerate(outcomes) if not any(row[i] for row in one_signed)]
    return []


def _one_signed(rows: list[list[int]]) -> list[list[int]]:
    return [row for row in rows if (min(row) < 0) != (max(row) > 0)]


def _linked(rows: list[list[int]], count: int) -> list[list[int]]:
    groups = [{i} for i in range(count)]
    for row in rows:
        used = {i for i, entry in enumerate(row) if entry}
        joined = used.union(*(group for group in groups if group & used))
        groups = [group for group in groups if not group & used] + [joined]
    return list(map(sorted, groups))


def _return_series(group: Sequence[Outcome], length: int, work: int, budget: Budget) -> list[arb]:
    """Lower bounds for Hⁿ({0})/n!, from n = 0."""
    vectors = fmpz_mat([list(outcome.vector) for outcome in group])
    basis, nullity = vectors.transpose().nullspace()
    if nullity == 0:
        return [arb(1)]
    if nullity > 1:
        return _convolved(group, length, work, budget)
    relation = [int(basis[i, 0]) for i in range(len(group))]
    unit = math.gcd(*relation) * (-1 if relation[0] < 0 else 1)
    counts = [entry // unit for entry in relation]
    return _multiples(group, counts, length) if min(counts) >= 0 else [arb(1)]


def _multiples(group: Sequence[Outcome], counts: list[int], length: int) -> list[arb]:
    """Every tie is a multiple of the type `counts`, and a type c has the term Π wᵢ^cᵢ/cᵢ!."""
    series = [arb(1)] + [arb(0)] * length
    for m in range(1, length // sum(counts) + 1):
        pairs = zip(group, counts, strict=True)
        factors = (o.weight ** (m * count) / arb.fac_ui(m * count) for o, count in pairs)
        series[m * sum(counts)] = math.prod(factors, start=arb(1))
    return series


def _convolved(group: Sequence[Outcome], length: int, work: int, budget: Budget) -> list[arb]:
    """Convolve the heaviest states in integers rounded down, and meet in the middle."""
    weights = [floor((outcome.weight * 2**_FIXED_POINT).lower()) for outcome in group]
    steps = list(zip(_keys(group, length + 1), weights, strict=True))
    series = [arb(1)]
    states = {0: 2**_FIXED_POINT}
    while states and len(series) < length and budget.left > 0:
        sums: defaultdict[int, int] = defaultdict(int)
        for key, mass in states.items():
            for step, weight in steps:
                sums[key + step] += mass * weight
        later = {key: mass >> _FIXED_POINT for key, mass in sums.items()}
        for half in (states, later):  # the lengths 2m − 1 and 2m
            returns = sum(mass * later.get(-key, 0) for key, mass in half.items())
            series.append(arb(returns) / 4**_FIXED_POINT / arb.fac_ui(len(series)))
        work -= len(states) * len(steps)
        heavy = heapq.nlargest(work // (3 * len(steps)), later.items(), key=lambda item: item[1])
        states = {key: mass for key, mass in heavy if mass >= _LIGHTEST}
    return series


def _keys(group: Sequence[Outcome], length: int) -> list[int]:
    """The vectors as digits of integers, of which `length` sum to 0 only if the vectors do."""
    largest = max(abs(entry) for outcome in group for entry in outcome.vector)
    radix = 2 * length * largest + 1
    return [sum(entry * radix**i for i, entry in enumerate(o.vector)) for o in group]
