"""The exact terms, summed in mpmath with directed rounding. The reference for other methods."""

import itertools
import math
from fractions import Fraction
from typing import Any

from flint import arb, fmpq_poly

from keener.exact.laws import convolution
from keener.exact.laws.finite import FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import error_term, up_to
from keener.exact.numbers.locks import IMPORTING, cached_property
from keener.exact.numbers.ratios import extent_of_products

from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable
from ..control.prices import IMPORT_SECONDS, Price, size
from .spitzer import Halves, Series, SumMethod, Sums

_MAX_RANKED_OUTCOMES = 100  # with more, to look for relations takes too long
_STATE_BYTES = 600  # beside its key and its masses
_KEY_BYTES = 32  # for an outcome off a line: about two primes, at 64 bits for each of P and Q


class Direct(SumMethod):
    name = "direct"
    library = "sympy"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        law = series.arm.finite or series.arm.lattice
        if law is None or (isinstance(law, LatticeLaw) and law.is_wide):
            raise Inapplicable
        self.law = law

    def cost(self, bits: int) -> float:
        return IMPORT_SECONDS["sympy"] + convolution_cost(self.law, self.series.terms(bits))

    def _sum(self, bits: int, budget: Budget) -> Sums:
        count = self.series.terms(bits)
        intervals = MpmathIntervals(bits + 2 * count.bit_length() + 32, self.law)
        discount = intervals.of(self.series.discount)
        power = intervals.of(1)
        sums = [intervals.of(0)] * 3
        for n, term in enumerate(itertools.islice(convolution.terms(self.law), count), 1):
            budget.check()
            power *= discount
            parts = [intervals.evaluate(p, budget) for p in (term.below, term.tie, term.above)]
            sums = [before + part * power / n for before, part in zip(sums, parts, strict=True)]
        halves = Halves(*map(_to_ball, sums))
        omitted_terms = error_term(self.series.tail(count))
        return Sums.of_halves(halves).truncated(count, omitted_terms)


class MpmathIntervals:
    """mpmath's intervals where they are sound: + × ÷ at one private precision, fed integers."""

    def __init__(self, bits: int, law: FiniteLaw | LatticeLaw) -> None:
        with IMPORTING:
            from mpmath.ctx_iv import MPIntervalContext

        self.law = law
        self.context = MPIntervalContext()
        self.context.prec = bits

    def of(self, number: Fraction | int) -> Any:
        return self.context.mpf(number.numerator) / self.context.mpf(number.denominator)

    @cached_property
    def _inverse_ratio(self) -> Any:
        if isinstance(self.law, FiniteLaw):
            return self.of(0)  # the terms are constants
        lower, upper = self.law.ratio.narrowed(self.context.prec)
        bracket_width = error_term(upper - lower)
        least = self.of(1 / upper)
        most = self.of(1 / (upper - bracket_width))
        return self.context.mpf([least.a, most.b])

    def evaluate(self, mass: fmpq_poly, budget: Budget) -> Any:
        """A polynomial in 1/r."""
        value = self.of(0)
        for coefficient in reversed(mass.numer().coeffs()):
            budget.check()
            value = value * self._inverse_ratio + self.context.mpf(int(coefficient))
        return value / self.context.mpf(int(mass.denom()))


def convolution_cost(law: FiniteLaw | LatticeLaw, count: int) -> float:
    """Estimated seconds for the exact laws of S_1, …, S_count; infinite past the memory limit."""
    terms = size(count)
    state_bytes = _STATE_BYTES
    if isinstance(law, LatticeLaw):
        if law.is_wide:
            raise law.refusal()
        masses = [mass for _, mass in law.masses]
        states = law.span * terms
        per_state = Price.lattice_state
    else:
        masses = [mass for atom in law.atoms for mass in atom]
        if (line := convolution.line_positions(law)) is not None:
            states = max(line, default=0) * terms + 1
            per_state = Price.line_state
        else:
            states = _sparse_states(law, count)
            per_state = Price.sparse_state + len(law.atoms) * Price.sparse_state_step
            state_bytes += _KEY_BYTES * len(law.atoms)
    bits = math.lcm(*(mass.denominator for mass in masses)).bit_length()
    if states * (state_bytes + terms * bits) > MAX_BYTES:
        return math.inf
    words = terms * bits / 64
    longer_integers = 1 + words * (1 + bits / 500) / 60
    return terms * (Price.exact_term + states * per_state * longer_integers)


def _sparse_states(law: FiniteLaw, count: int) -> float:
    """About how many values S_count takes: one for each type, fewer if steps have relations."""
    outcomes = len(law.atoms)
    types = math.comb(min(count, 10**6) + outcomes - 1, min(count, outcomes - 1, 30))
    if outcomes > _MAX_RANKED_OUTCOMES:
        return size(types)
    dimension, width = extent_of_products([atom.ratio for atom in law.atoms])
    return size(min(types, (2 * width * count + 1) ** dimension))


def _to_ball(interval: Any) -> arb:
    """The ends are exact binary numbers (sign, mantissa, exponent, bits), and not negative."""
    lower, upper = (arb((int(mantissa), exponent)) for _, mantissa, exponent, _ in interval._mpi_)
    rounding = error_term(upper - lower)
    return lower + up_to(rounding)
