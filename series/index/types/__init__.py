"""A few outcomes at any precision: the sum over heavy types; see docs/methods/types.md."""

import math

from keener.exact.numbers.balls import precision, total
from keener.exact.numbers.locks import IMPORTING

from ...arms.listed import FiniteArm
from ...control.budget import MAX_BYTES, Budget
from ...control.method import Inapplicable
from ...control.prices import IMPORT_SECONDS, Price, length
from ..spitzer import Series, SumMethod, Sums

_MOST_OUTCOMES = 6
_MOST_SCANNED = 10**6  # types of one length, which are all in memory at once


def most_types(bits: int) -> int:
    """How many types, of two balls each, fit in memory."""
    return MAX_BYTES // (220 + bits // 4)


class Types(SumMethod):
    name = "types"
    library = "numpy"

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        if not series.reduction or not 2 <= len(series.reduction.law.atoms) <= _MOST_OUTCOMES:
            raise Inapplicable
        self.arm = FiniteArm(series.reduction.law)

    def cost(self, bits: int) -> float:
        with precision(self.series.guard + 53):
            decay = max(float(-total(step.weight for step in self.arm.steps()).log()), 1e-30)
        depth = 0.7 * bits + 4 - min(0, math.log(decay))
        longest = depth / decay + 1
        outcomes = len(self.arm.finite.atoms)
        spread = min(0.5 * math.sqrt(longest * depth), 0.4 * longest) + 1
        first = outcomes // 2
        second = outcomes - first
        pairs = longest * spread**first / math.pow(math.factorial(first), 1.5)
        listed = longest * spread ** (second - 1) / math.factorial(second - 1)
        held = listed * (first / second + 0.5)
        if held > most_types(bits) or longest ** (second - 1) > _MOST_SCANNED:
            return math.inf
        seconds = longest * Price.type_length
        seconds += (pairs + listed) * Price.type_weighed
        seconds += longest**second * Price.type_scanned
        return IMPORT_SECONDS["numpy"] + seconds * length(bits)

    def _sum(self, bits: int, budget: Budget) -> Sums:
        with IMPORTING:
            from .pairing import sum_over_types

        return self.series.restored(sum_over_types(self.arm, bits, most_types(bits), budget))
