"""Closed forms: P(M = 0), and Erlang's formula for lattice service; see docs/methods/tail.md."""

import bisect
import itertools
import math
from collections import defaultdict
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, error_term, precision, total, within
from keener.exact.numbers.interval import Interval

from ...control.budget import MAX_BYTES, Budget, ball_bytes, checked
from ...control.method import Inapplicable
from ...control.prices import Price, length, size
from ...laws.count import Count
from ...laws.law import StepLaw
from ...laws.masses import MassRow
from ...numerics.power_series import convolve
from .problem import TailCurve, TailMethod, TailProblem

_FEW_VALUES = 8
_LONGEST_COUNT = 10**6  # values; one with a negative scale is listed whole
_MOST_ROWS = 10**8  # more would not fit the memory


def without_arrivals(law: StepLaw) -> tuple[Fraction, StepLaw] | None:
    """λ and B, if the step is B ≥ 0 less an exponential variable of rate λ (M/G/1)."""
    for piece in law.pieces:
        if (scale := piece.exponential_scale) and scale < 0:
            service = StepLaw(tuple(other for other in law.pieces if other is not piece))
            return None if service.falls else (-1 / scale, service)
    return None


def chance_of_zero(law: StepLaw, bits: int) -> Interval | None:
    """P(M = 0) = |EX|/E|H|, where the law of the weak descending ladder height H is plain."""
    with precision(bits):
        drift = -law.cumulants(2)[1]
        if parts := without_arrivals(law):
            return drift * parts[0]
        if law.span == 1 and law.support().low.point == -1:
            return drift / (-law).top_mass()
    return None


class ErlangCurve(TailCurve):
    """P(M ≤ x) = (1 − ρ)·Σₙ E[(−y)ⁿ·e^y; y ≥ 0]/n!, where y = λ(x − Bₙ) for n services Bₙ.

    The nth row pairs each Bₙ with its mass times (−λ)ⁿ·e^(−λBₙ)/n!. The `rest` bounds later rows.
    """

    def __init__(self, rate: arb, idle: arb, rows: list[list[tuple[arb, arb]]], rest: arb) -> None:
        self.rate = rate
        self.idle = idle
        self.rows = rows
        self.rest = rest

    def at(self, x: Fraction) -> arb:
        point, zero = ball(x), arb(0)
        terms = (
            weight * (point - served).max(zero) ** n
            for n, row in enumerate(self.rows, 1)
            for served, weight in row
        )
        return 1 - self.idle * (1 + total(terms)) * (self.rate * point).exp() + within(self.rest)


class ErlangFormula(TailMethod):
    """For exponential gaps, and a service that is a constant plus multiples of a `span`."""

    name = "erlang"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        if not (parts := without_arrivals(problem.law)):
            raise Inapplicable
        self.rate, self.service = parts
        varying = StepLaw(self.service.random_pieces)
        if varying.pieces and varying.span is None:
            raise Inapplicable
        self.span = varying.span or Fraction(1)
        spans = int(problem.farthest / self.span)
        self.row = MassRow(varying.scaled(1 / self.span), lambda count: _last(count, spans))
        self.length = min(self.row.length, spans + 1)
        with precision(64):
            self.arrivals = math.ceil((self._busy_rate() * problem.farthest).upper)  # λx
            least = self.service.support().low
        self.shortest = self.span if least.point == 0 else Fraction(least.lower)  # of those above 0
        if self.shortest <= 0:
            raise Inapplicable

    def _busy_rate(self) -> Interval:
        """That of the arrivals whose service is not 0. The others change nothing."""
        may_be_zero = self.service.support().low.point == 0
        return (
            (1 - (-self.service).top_mass()) * self.rate if may_be_zero else Interval.of(self.rate)
        )

    def _most_rows(self, bits: int) -> int:
        """Until the services pass the farthest point, or e^(2λx)·(λx)ⁿ/n! is negligible."""
        arrivals = size(self.arrivals + 1)
        halvings = size(bits + self.problem.fall_bits(self.problem.farthest) + 2)
        depth = 2 * arrivals + halvings * math.log(2)
        rows = range(min(int(self.problem.farthest / self.shortest), _MOST_ROWS))
        return bisect.bisect(
            rows, depth, key=lambda n: math.lgamma(n + 2) - (n + 1) * math.log(arrivals)
        )

    def working_bits(self, bits: int) -> int:
        """The terms sum to at most e^(2λx) in size, and cancel."""
        return bits + 40 + 3 * self.arrivals + self.problem.fall_bits(self.problem.farthest)

    def _terms(self, bits: int) -> float:
        rows = self._most_rows(bits) + 1
        spans = max(int((self.problem.farthest - rows * self.shortest / 2) / self.span), 0)
        terms = rows * (1 + min(rows * (self.length - 1) // 2, spans))
        if self.row.values <= _FEW_VALUES:
            terms = min(terms, math.comb(rows + self.row.values, self.row.values))
        return size(terms)

    def cost(self, bits: int) -> float:
        working = min(self.working_bits(bits), 10**30)
        terms = self._terms(bits) + size(self.length)
        if 3 * terms * ball_bytes(working) > MAX_BYTES:
            return math.inf
        return terms * Price.erlang_term * length(working) + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        products = self._terms(bits) * self._most_rows(bits).bit_length() * self.problem.evaluations
        return products * Price.erlang_product * length(min(self.working_bits(bits), 10**30))

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        rate, least, span = self._busy_rate().ball(), self.service.support().low, ball(self.span)
        services = {
            k: mass * ball(self.rate) * (-rate * (least.ball() + k * span)).exp()
            for k, mass in enumerate(self.row.first(self.length, budget))
            if not mass.is_zero() and (k or least.point != 0)
        }
        rows, sums, factor = [], {0: arb(1)}, arb(1)
        for n in checked(range(1, self._most_rows(bits) + 1), budget):
            stop = math.floor((self.problem.farthest - n * least).upper / self.span) + 1
            sums = _convolved(sums, services, min(stop, n * self.length))
            factor /= -n
            start = n * least.ball()
            rows.append([(start + k * span, factor * mass) for k, mass in sums.items()])
        idle = (-self.problem.law.cumulants(2)[1] * self.rate).ball()
        return ErlangCurve(rate, idle, rows, self._rest(rate, len(rows) + 1))

    def _rest(self, rate: arb, n: int) -> arb:
        """The rows from the nth on add at most e^(2λx)·(λx)ⁿ/n!, or nothing if they lie past x."""
        if n * self.shortest > self.problem.farthest:
            return arb(0)
        arrivals = rate * ball(self.problem.farthest)
        return error_term((2 * arrivals).exp() * arrivals**n / arb.fac_ui(n))


def _convolved(sums: dict[int, arb], services: dict[int, arb], stop: int) -> dict[int, arb]:
    """The masses below `stop`. A few values may lie far apart, and are taken one by one."""
    if len(services) > _FEW_VALUES and stop > 0:
        first, second = ([row.get(k, arb(0)) for k in range(stop)] for row in (sums, services))
        terms = enumerate(convolve(first, second, 0, stop))
        return {k: mass for k, mass in terms if not mass.is_zero()}
    found: dict[int, arb] = defaultdict(arb)
    for (j, mass), (k, factor) in itertools.product(sums.items(), services.items()):
        if j + k < stop:
            found[j + k] += mass * factor
    return found


def _last(count: Count, spans: int) -> int:
    """No service is negative, so it is at least any count in it that has a positive scale."""
    last = min(count.most or math.inf, spans // count.scale if count.scale > 0 else math.inf)
    if last > _LONGEST_COUNT:
        raise Inapplicable
    return int(last)
