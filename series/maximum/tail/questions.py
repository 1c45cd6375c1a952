"""The two questions, in the user's units, and the bits that they ask of the methods."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from keener.exact.numbers.balls import magnitude, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import NONNEGATIVE, UNIT, Interval

from ...control.budget import Budget, OutOfTime, Stopwatch
from ...control.method import Work
from ...control.scheduler import MAIN, REQUIRED, Schedule, refined
from ...laws.law import StepLaw
from .maximum import FiniteMaximum
from .search import PercentileSearch

_SEARCH_EVALUATIONS = 8  # about, for one percentile
_SEARCH_SECONDS = 0.2  # to read percentiles off a tail, however late it is
_LATTICE_BITS = 12  # past those that tell neighbours apart, these decide nearly every percentile
_TIE_BITS = 64  # what so many bits past those asked for do not decide is taken for a tie
_ROUNDS = 7
_LEAST_TAIL = Fraction(1, 2**199_000)  # an Interval has no ends much smaller

# Narrows some values by a run to so many bits, and gives its record and those values.
Improve: TypeAlias = Callable[[int], tuple[Work, list[Interval]]]


class Answers(NamedTuple):
    values: list[Interval]
    work: list[Work]
    obstacle: str | None = None  # what in the law's form kept the bits out of reach


def tail(law: StepLaw, points: Sequence[Fraction], bits: int, budget: Budget) -> Answers:
    """P(M > x) at each point, to about so many relative bits, or as far as the budget goes."""
    if law.drift >= 0 or not law.rises or all(x < 0 for x in points):
        values = [Interval.of(int(x < 0 or law.rises)) for x in points]
        return Answers(values, [Work("tail", "exact")])
    try:
        maximum = FiniteMaximum(law, budget)
    except OutOfTime:
        values = [Interval.of(1) if x < 0 else UNIT for x in points]
        return Answers(values, [Work("tail", "bounds", needs=math.inf)])
    places = {x: _place(law, x) for x in points if x >= 0}
    found, work = _tails(maximum, set(places.values()), bits, budget)
    values = [found[places[x]] if x >= 0 else Interval.of(1) for x in points]
    return Answers(values, [work], maximum.obstacle if work.needs else None)


def percentiles(
    law: StepLaw, probabilities: Sequence[Fraction], bits: int, budget: Budget
) -> Answers:
    """The least x with P(M ≤ x) ≥ p, for each probability p."""
    if not all(0 < p < 1 for p in probabilities):
        raise InputError("the probability of a percentile must lie strictly between 0 and 1")
    if law.drift >= 0 or not law.rises or not probabilities:
        value = Interval.of(math.inf if law.rises else 0)
        return Answers([value for _ in probabilities], [Work("percentile", "exact")])
    try:
        maximum = FiniteMaximum(law, budget)
    except OutOfTime:
        work = Work("percentile", "bounds", needs=math.inf)
        return Answers([NONNEGATIVE for _ in probabilities], [work])
    found, work = _crossings(maximum, {1 - p for p in probabilities}, bits, budget)
    with precision(bits + 64):
        unit = law.unit() * (law.span or 1)
    values = [found[1 - p] * unit for p in probabilities]
    return Answers(
        values, [replace(work, quantity="percentile")], maximum.obstacle if work.needs else None
    )


def _place(law: StepLaw, x: Fraction) -> Fraction:
    """On a lattice, the whole spans in x. If a span is a logarithm, no x > 0 is a multiple."""
    if law.span is None:
        return x
    bits = 64
    while True:
        with precision(bits):
            spans = x / (law.unit() * law.span)
        if spans.lower >= 0 and spans.upper < math.floor(spans.lower) + 1:
            return Fraction(math.floor(spans.lower))
        bits *= 2


def _tails(
    maximum: FiniteMaximum, places: set[Fraction], bits: int, budget: Budget
) -> tuple[dict[Fraction, Interval], Work]:
    works = [Work("tail", "bounds")]
    others = set(places)
    if 0 in places and maximum.law.span is None:  # the contour does better than the sums there
        others.remove(Fraction(0))
        schedule = Schedule(budget, zero=REQUIRED, others=REQUIRED if others else None)
        works.append(_refine_zero(maximum, bits, schedule.time_for("zero")))
    found = {x: maximum.simple_tail(x) for x in places}
    if vanishing := {x for x in others if found[x].upper < _LEAST_TAIL}:
        others -= vanishing
        works.append(Work("tail", "bounds", needs=math.inf))
    others = {x for x in others if _missing_bits(found[x], bits)}

    def improve(accuracy: int) -> tuple[Work, list[Interval]]:
        for refine in (maximum.refine_far, maximum.refine):
            if wide := sorted(x for x in others if _missing_bits(found[x], bits)):
                work = refine(Interval(min(wide), max(wide)), len(wide), accuracy, budget)
                for x in wide:
                    found[x] &= maximum.tail(x)
        return work, [found[x] for x in others]

    if others:
        works.append(_until_narrow(improve, bits, _first_extra_bits(maximum), budget))
    needs = max((work.needs for work in works if work.needs is not None), default=None)
    return found, replace(works[-1], needs=needs)


def _refine_zero(maximum: FiniteMaximum, bits: int, budget: Budget) -> Work:
    def improve(accuracy: int) -> tuple[Work, list[Interval]]:
        return maximum.refine_zero(accuracy, budget), [maximum.above_zero]

    return _until_narrow(improve, bits, 2, budget)


def _crossings(
    maximum: FiniteMaximum, chances: set[Fraction], bits: int, budget: Budget
) -> tuple[dict[Fraction, Interval], Work]:
    is_lattice = maximum.law.span is not None
    if not is_lattice and any(chance in maximum.above_zero for chance in chances):
        schedule = Schedule(budget, zero=REQUIRED, search=MAIN)
        maximum.refine_zero(bits + _TIE_BITS, schedule.time_for("zero"))
    found = {chance: maximum.simple_percentile(chance) for chance in chances}

    def improve(accuracy: int) -> tuple[Work, list[Interval]]:
        for refine in (maximum.refine_far, maximum.refine):
            if unsettled := [chance for chance in chances if is_open(found[chance])]:
                hull = functools.reduce(Interval.hull, (found[chance] for chance in unsettled))
                work = refine(hull, _SEARCH_EVALUATIONS * len(unsettled), accuracy, budget)
                time = Budget(max(budget.left, _SEARCH_SECONDS))
                found.update({chance: search(chance, time) for chance in unsettled})
                if time.left <= 0 and work.needs is None:  # the search was cut short
                    return replace(work, needs=2 * _SEARCH_SECONDS), list(found.values())
        return work, list(found.values())

    def search(chance: Fraction, time: Budget) -> Interval:
        crossing = PercentileSearch(maximum.tail, chance, found[chance])
        if is_lattice:
            return crossing.among_whole_numbers(time)
        return crossing.among_reals(maximum.root, bits, time)

    def is_open(value: Interval) -> bool:
        return value.width > 0 if is_lattice else _missing_bits(value, bits) > 0

    if not any(map(is_open, found.values())):
        return found, Work("percentile", "bounds")
    if not is_lattice:
        return found, _until_narrow(improve, bits, _first_extra_bits(maximum), budget)
    first = _LATTICE_BITS + _first_extra_bits(maximum) + max(0, -magnitude(maximum.root))
    steps = iter((first, bits + _TIE_BITS))

    def missing_bits(values: list[Interval]) -> int:
        return next(steps, 1) if any(map(is_open, values)) else 0

    return found, _refined(improve, missing_bits, first, budget, rounds=3)


def _first_extra_bits(maximum: FiniteMaximum) -> int:
    """e^(γx)·P(M > x) starts at P(M > 0), and seldom moves far."""
    return round(math.log2(int(4 / maximum.above_zero.upper)) - 1.7)


def _until_narrow(improve: Improve, bits: int, extra: int, budget: Budget) -> Work:
    """Ask for more than `bits`, until the values have that many or can get no more."""
    leap = bits + 2 * extra + 8

    def missing_bits(values: list[Interval]) -> int:
        missing = max(_missing_bits(value, bits) for value in values)
        is_unknown = any(value.width > value.lower for value in values)  # small, but how small?
        return max(missing, leap) if missing and is_unknown else missing

    return _refined(improve, missing_bits, bits + extra, budget, _ROUNDS)


def _refined(
    improve: Improve,
    missing_bits: Callable[[list[Interval]], int],
    bits: int,
    budget: Budget,
    rounds: int,
) -> Work:
    """The record of the last round, which says what the values need if they fell short."""

    def within_reach(found: tuple[Work, list[Interval]]) -> int:
        work, values = found
        return missing_bits(values) if work.needs is None else 0

    stopwatch = Stopwatch()
    work, values = refined(improve, within_reach, bits, budget, rounds=rounds)
    if not missing_bits(values):
        return replace(work, needs=None)
    if work.needs is None:
        return replace(work, needs=math.inf if budget.left > 0 else 2 * stopwatch.seconds)
    return work


def _missing_bits(value: Interval, bits: int) -> int:
    """For a width of at most 2^(1 − bits) times the value, which is not negative."""
    if not value.width:
        return 0
    if not value.lower:
        return bits
    excess: Fraction = Fraction(value.width) * 2 ** (bits - 1) / Fraction(value.lower)
    return (math.ceil(excess) - 1).bit_length()
