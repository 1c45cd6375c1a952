"""The masses of a bounded lattice walk, from the roots of φ = 1; see docs/methods/tail.md."""

import math

from flint import fmpq_poly

from keener.exact.numbers.balls import total

from ...control.budget import Budget
from ...control.method import Inapplicable
from ...control.prices import Price, length
from ...laws.law import StepLaw
from ..roots import from_lowest, over_z_less_one, split_zeros
from .lattice import LatticeMethod
from .problem import TailProblem
from .renewal import LadderMasses

_HIGHEST_DEGREE = 5000
_MOST_VALUES = 100  # of all pieces together; more may be slow to multiply out


def characteristic(law: StepLaw) -> fmpq_poly:
    """z^m·(1 − E z^X)/(z − 1), for the least step −m. The masses must be rational."""
    lowest, highest = law.support()
    if (highest - lowest).upper > _HIGHEST_DEGREE:
        raise Inapplicable
    found = fmpq_poly([1])
    room = _MOST_VALUES
    for piece in law.pieces:
        if not (masses := piece.as_exponential_sum(room)):
            raise Inapplicable
        room -= len(masses)
        found *= from_lowest(masses)  # no coefficient is negative, so the product is safe
    return over_z_less_one(fmpq_poly([1]).left_shift(-int(lowest.lower)) - found)


class RootMasses(LatticeMethod):
    """1 − h = Π(1 − z/root) over the roots with |root| > 1. A near period does not slow it."""

    name = "roots"
    interruptible = False

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.polynomial = characteristic(problem.law)

    def _cost_of_masses(self, count: int, bits: int) -> float:
        degree = self.polynomial.degree()
        coefficient_bits = self.polynomial.numer().height_bits()
        pair = (6 + math.log2(degree)) * Price.root_pair
        pair += coefficient_bits * Price.root_pair_coefficient_bit
        return degree * (degree * pair + count * Price.kernel_value) * length(bits)

    def masses(self, count: int, bits: int, budget: Budget) -> LadderMasses:
        """aⱼ = Σ root^−j/j, and G = −Σ log|1 − 1/root|."""
        _, outer = split_zeros(self.polynomial)
        first = []
        for j in range(1, count + 1):
            budget.check()
            first.append(total((root**-j).real for root in outer) / j)
        return LadderMasses(-total(abs(1 - 1 / root).log() for root in outer), first)
