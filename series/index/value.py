"""The index V = e^−S, exactly or from the series, and the epochs and constants made of it."""

import contextlib
import math
from decimal import ROUND_CEILING
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.laws.wiener_hopf import algebraic_index
from keener.exact.numbers import decimals
from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import AT_LEAST_ONE, UNIT, Interval
from keener.exact.numbers.locks import IMPORTING

from ..arms.arm import ArmLaw
from ..arms.listed import Scores
from ..control.budget import Budget, OutOfTime
from ..control.method import Work
from ..control.scheduler import REQUIRED, Schedule
from .choosing import sum_series
from .spitzer import Series, Sums

QUICK_DEGREE = 6  # closed forms up to this degree cost next to nothing


class Index(NamedTuple):
    value: Interval
    work: Work


def index(
    arm: ArmLaw,
    discount: Fraction,
    bits: int,
    budget: Budget,
    name: str = "index",
    smooth: Fraction = Fraction(0),
    method: str | None = None,
) -> Index:
    """V to a relative error of about 2^−bits, of the arm smoothed by N(±ε, 2ε) if ε is given."""
    if arm.is_bracketed and discount:
        return _bracketed_index(arm, discount, bits, budget, name, smooth, method)
    if smooth and discount:
        with IMPORTING:
            from ..arms.composite import smoothed
        arm = smoothed(arm, smooth)
    else:
        diverges = arm.uninformative and discount == 1
        exact = exact_index(arm, discount, QUICK_DEGREE) if method is None or diverges else None
        if exact is not None and exact.rational is not None:
            return Index(Interval.of(exact.rational), Work(name, "exact"))
    sums = sum_series(Series(arm, discount), bits, budget, method)
    with precision(sums.useful_bits(bits)):
        return Index(Interval.exp(-sums.total) & UNIT, work_of(name, sums))


def _bracketed_index(
    arm: ArmLaw,
    discount: Fraction,
    bits: int,
    budget: Budget,
    name: str,
    smooth: Fraction,
    method: str | None,
) -> Index:
    """V rises with information."""
    with IMPORTING:
        from .bracketing import by_bracket
    if method is not None:
        raise InputError("method: this pair of laws has no closed transform, and only one method")

    def between(cells: int, bits: int, budget: Budget) -> list[Interval]:
        weaker, stronger = arm.bracket(cells, budget)
        schedule = Schedule(budget, least=REQUIRED, most=REQUIRED)
        least = index(weaker, discount, bits, schedule.time_for("least"), smooth=smooth)
        most = index(stronger, discount, bits, schedule.time_for("most"), smooth=smooth)
        return [Interval(least.value.lower, most.value.upper)]

    (value,), work = by_bracket(between, [UNIT], bits, budget, name)
    return Index(value, work)


def exact_index(
    arm: ArmLaw, discount: Fraction, max_degree: int, budget: Budget | None = None
) -> Algebraic | None:
    """V for an arm that moves one way only, or on a lattice. None if it is too large or slow."""
    if discount == 0:
        return Algebraic.of(Fraction(1))
    lattice, scale = arm.lattice, Fraction(1)
    if (reduction := arm.reduction(discount)) is not None:
        law, scale, discount = reduction.law, reduction.scale, Fraction(1)
        moves_one_way = len({p > q for p, q in law.atoms}) < 2
        if moves_one_way:
            return Algebraic.of(scale * (1 - min(law.mass)))
        lattice = law.lattice
    with contextlib.suppress(OutOfTime):
        check = (budget or Budget(math.inf)).check
        found = algebraic_index(lattice, discount, max_degree, check) if lattice else None
        return found and found.scaled(scale)
    return None


def ratio_by_symmetry(
    top: ArmLaw, bottom: ArmLaw, discount: Fraction, smooth: Fraction
) -> Fraction | None:
    """V(top)/V(bottom), where the two arms are the same but for the states or for idle steps."""
    if top.same_law(bottom) or top.same_law(bottom.mirror()) or discount == 0:
        return Fraction(1)
    first = top.reduction(discount)
    second = bottom.reduction(discount)
    if not smooth and first and second and second.law in (first.law, first.law.mirror()):
        return first.scale / second.scale if second.scale else None
    return None


def work_of(name: str, sums: Sums) -> Work:
    tail = None
    if sums.tail is not None:
        with precision(32):
            bound = Fraction(Interval.of(sums.tail.abs_upper()).upper)
        tail = f"{decimals.rounded(bound, 2, ROUND_CEILING):e}"
    return Work(name, sums.method, sums.terms, tail, sums.needs, sums.time_limited)


class Epochs(NamedTuple):
    """The discounted times to Sₙ > 0 and Sₙ ≥ 0 under θ1, and to Sₙ < 0 and Sₙ ≤ 0 under θ2."""

    up_strict: Interval
    up_weak: Interval
    down_strict: Interval
    down_weak: Interval


def epochs(
    arm: ArmLaw, discount: Fraction, bits: int, budget: Budget, name: str
) -> tuple[Epochs, Work]:
    if arm.uninformative:
        never = 1 / Interval.of(1 - discount)
        at_once = Interval.of(1)
        return Epochs(never, at_once, never, at_once), Work(name, "exact")
    sums = sum_series(Series(arm, discount, halves=True), bits + 1, budget)
    below, tie, above = sums.halves
    with precision(sums.useful_bits(bits)):
        found = Epochs(
            up_strict=_epoch(below + tie),
            up_weak=_epoch(below),
            down_strict=_epoch(above + tie),
            down_weak=_epoch(above),
        )
    return found, work_of(name, sums)


def _epoch(logarithm: arb) -> Interval:
    return Interval.exp(logarithm) & AT_LEAST_ONE


def overshoot(index: Interval, information: Interval) -> Interval:
    """ν = W/KL(P‖Q)."""
    return index / information & UNIT


def score_rate(scores: Scores, bits: int) -> Interval:
    """λ = log r for each unit of score."""
    with precision(bits):
        return Interval.of(scores.arm.law.spacing() / ball(scores.unit))


def karlin_altschul(scores: Scores, index: Interval, information: Interval, bits: int) -> Interval:
    """K = W²·log r/((1 − 1/r)·H), where H is the information of the scores."""
    with precision(bits):
        spacing = scores.arm.law.spacing()
        span_factor = Interval.of(spacing / -(-spacing).expm1())
    return index * index * span_factor / information
