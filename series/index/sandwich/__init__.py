"""Any arm, from its transform, to about 15 digits; see docs/methods/sandwich.md."""

import math
from fractions import Fraction

from keener.exact.numbers.balls import precision
from keener.exact.numbers.locks import IMPORTING

from ...control.budget import MAX_BYTES, Budget
from ...control.method import Inapplicable
from ...control.prices import IMPORT_SECONDS, Price
from ...fourier import prices
from ...fourier.kink import aliasing
from ..spitzer import Series, SumMethod, Sums

BITS = 128  # of all balls here

_SMALLEST_GAP = 2.0**-42  # of 1 − βρ, for each term of φ: doubles must resolve it
_PILOT_SAMPLES = 300_000  # about 20 small runs
_MOST_BITS = 62  # about as far as samples in doubles go
_MOST_HALF_BITS = 32  # each bit of a half-series doubles the samples
_MOST_OUTCOMES = MAX_BYTES // 40_000  # each has 256 phases, and about 16 doubles for a phase


class Sandwich(SumMethod):
    name = "sandwich"
    anytime = True
    library = "numpy"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.moving = series.reduced()
        self.arm = self.moving.arm
        terms = self.arm.transform_terms
        if self.arm.is_listed and not 2 <= terms <= _MOST_OUTCOMES:
            raise Inapplicable
        with precision(BITS):
            gap = self.moving.gap()
            if not gap > _SMALLEST_GAP * (terms + 6):
                raise Inapplicable
            transform = self.arm.discounted_transform(self.moving.discount)
            may_cancel = not self.arm.is_listed  # a vast parameter can use up the bits
            if may_cancel and not aliasing(transform, Fraction(1)).is_finite():
                raise Inapplicable
            self.gap = float(gap)

    def cost(self, bits: int) -> float:
        if bits > (_MOST_HALF_BITS if self.series.halves else _MOST_BITS):
            return math.inf
        if self.series.halves:
            pairs = 2.0**bits * 2 / math.sqrt(self.gap)
        else:
            pairs = 2 ** (bits / 2) * (0.8 + 0.05 * math.log2(self.gap) ** 2)
        start = Price.sandwich_start + self.arm.transform_terms * Price.sandwich_start_step
        start += _PILOT_SAMPLES * prices.seconds_in_doubles(self.arm)
        steps = prices.equivalent_steps(self.arm)
        per_pair = Price.foreseen_pair + steps * Price.foreseen_pair_step
        return IMPORT_SECONDS["numpy"] + start + pairs * per_pair

    def _sum(self, bits: int, budget: Budget) -> Sums:
        with IMPORTING:
            from . import halves, periods
            from .spectrum import Spectrum
            from .ties import tie_mass

        bits = min(bits, _MOST_BITS)
        with precision(BITS):
            ties = tie_mass(self.arm, self.moving.discount, bits, budget)
            spectrum = Spectrum(self.arm, self.moving.discount, ties.least)
            if self.series.halves:
                half_bits = min(bits, _MOST_HALF_BITS)
                sums = halves.half_series(spectrum, ties.possible, half_bits, budget)
            else:
                sums = Sums.of_total(periods.whole_series(spectrum, bits, budget))
        return self.series.restored(sums)
