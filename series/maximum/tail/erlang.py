"""Closed forms: P(M = 0), and Erlang's formula for M/D/1; see docs/methods/tail.md."""

import math
from fractions import Fraction

from flint import arb

from keener.exact.numbers.balls import ball, precision, total
from keener.exact.numbers.interval import Interval

from ...control.budget import Budget
from ...control.method import Inapplicable
from ...control.prices import Price, length, size
from ...laws.law import StepLaw
from .problem import TailCurve, TailMethod, TailProblem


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
    """P(M ≤ x) = (1 − ρ)·Σ (−yₖ)^k·e^yₖ/k! over all k with yₖ = λx − kρ ≥ 0."""

    def __init__(self, rate: Fraction, load: arb) -> None:
        self.rate = rate
        self.load = load

    def at(self, x: Fraction) -> arb:
        arrivals = ball(self.rate * x)
        factor = arrivals.exp()  # e^yₖ/k!, with the sign
        ratio = -(-self.load).exp()
        terms = [factor]
        while not (left := arrivals - len(terms) * self.load) < 0:
            factor *= ratio / len(terms)
            terms.append(factor * left.max(arb(0)) ** len(terms))  # a term with yₖ < 0 is 0
        return 1 - (1 - self.load) * total(terms)


class ErlangFormula(TailMethod):
    name = "erlang"
    interruptible = False

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        parts = without_arrivals(problem.law)
        if not parts or parts[1].random_pieces:
            raise Inapplicable
        self.rate, self.service = parts
        with precision(64):
            self.count = math.ceil(problem.farthest / self.service.support().high.upper) + 1

    def working_bits(self, bits: int) -> int:
        """The terms sum to at most e^(2λx) in size, and cancel."""
        farthest = self.problem.farthest
        return bits + 40 + int(3 * self.rate * farthest) + self.problem.fall_bits(farthest)

    def cost(self, bits: int) -> float:
        return self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        products = size(self.count * self.count.bit_length() * self.problem.evaluations)
        return products * Price.erlang_product * length(min(self.working_bits(bits), 10**30))

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        return ErlangCurve(self.rate, (self.service.support().high * self.rate).ball())
