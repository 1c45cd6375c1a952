"""The methods that apply to a series, and the sums that the scheduler gets from them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from keener.exact.numbers.balls import narrower
from keener.exact.numbers.errors import InputError, quoted

from ..control.budget import Budget
from ..control.method import meeting_hypotheses
from ..control.scheduler import choose
from . import METHODS
from .smoothing import Unsmoothed
from .spitzer import Halves, Series, SumMethod, Sums
from .squeeze import crude_sums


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
    return replace(choice.narrowest(crude, _narrower), needs=choice.needs, stand_in=choice.stand_in)


def _methods(series: Series) -> Iterator[SumMethod]:
    yield from meeting_hypotheses(METHODS.values(), series)
    if (arm := series.arm).noise and not series.halves:
        for method in _methods(Series(arm.unsmoothed, series.discount)):
            yield Unsmoothed(series, method, arm.noise)


def _narrower(new: Sums, old: Sums) -> Sums:
    """The narrower ball for each sum, credited to the newer method."""
    halves = Halves(*map(narrower, new.halves, old.halves))
    return replace(new, total=narrower(new.total, old.total), halves=halves)
