"""The methods that apply to a series, and the sums that the scheduler gets from them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.numbers.balls import ball, error_term, magnitude, narrower, precision, up_to
from keener.exact.numbers.errors import InputError, quoted

from ..control.budget import Budget
from ..control.method import meeting_hypotheses
from ..control.scheduler import choose
from . import METHODS
from .spitzer import Halves, Series, SumMethod, Sums
from .squeeze import crude_sums

_SPARE_BITS = 4  # of the plain sum, so that the gap makes nearly all of the width


def smoothing_gap(series: Series, noise: Fraction) -> arb:
    """0 ≤ log(V_ε/V) ≤ √(ε/π)·Σ e^(−μn)/√n ≤ √(ε/μ)."""
    return (ball(noise) / series.decay).sqrt().upper()


class Unsmoothed(SumMethod):
    """Any method of the `plain` series, under its own name, widened by the smoothing gap."""

    def __init__(self, series: Series, plain: SumMethod, noise: Fraction) -> None:
        super().__init__(series)
        self.plain = plain
        self._take_after(plain)
        with precision(64):
            self.gap = smoothing_gap(plain.series, noise)

    def cost(self, bits: int) -> float:
        return self.plain.cost(bits + _SPARE_BITS) if bits <= -magnitude(self.gap) else math.inf

    def _sum(self, bits: int, budget: Budget) -> Sums:
        sums = self.plain.run(min(bits, 1 - magnitude(self.gap)) + _SPARE_BITS, budget)
        gain_from_noise = error_term(up_to(self.gap))
        total = sums.total - gain_from_noise
        return replace(Sums.of_total(total), terms=sums.terms, tail=sums.tail)


class Plan(NamedTuple):
    method: SumMethod
    seconds: float


def applicable(series: Series, forced: str | None = None) -> list[SumMethod]:
    """The methods whose hypotheses the series meets, or just the one that is forced."""
    if forced is None:
        return list(_methods(series))
    if forced not in METHODS:
        raise InputError(f"method: {quoted(forced)} is not one of {', '.join(METHODS)}")
    if methods := [method for method in _methods(series) if method.name == forced]:
        return methods
    names = ", ".join(dict.fromkeys(method.name for method in _methods(series)))
    raise InputError(f"method: {forced} does not apply to this arm; these do: {names}")


def cheapest(methods: list[SumMethod], bits: int) -> Plan:
    plans = (Plan(method, method.cost(bits)) for method in methods)
    return min(plans, key=lambda plan: plan.seconds)


def sum_series(series: Series, bits: int, budget: Budget, forced: str | None = None) -> Sums:
    """The sums to about 2^−bits, or else the best that the budget allows."""
    methods = _methods(series) if forced is None else applicable(series, forced)
    crude = crude_sums(series)
    choice = choose(methods, bits, budget)
    return replace(
        choice.narrowest(crude, _narrower), needs=choice.needs, time_limited=choice.time_limited
    )


def _methods(series: Series) -> Iterator[SumMethod]:
    yield from meeting_hypotheses(METHODS.values(), series)
    if (arm := series.arm).noise and not series.halves:
        for method in _methods(Series(arm.unsmoothed, series.discount)):
            yield Unsmoothed(series, method, arm.noise)


def _narrower(new: Sums, old: Sums) -> Sums:
    """The narrower ball for each sum, credited to the newer method."""
    halves = Halves(*map(narrower, new.halves, old.halves))
    return replace(new, total=narrower(new.total, old.total), halves=halves)
