"""The masses of a bounded lattice walk, from the roots of φ = 1; see docs/methods/tail.md."""

from keener.exact.laws.wiener_hopf import inner_and_outer, split_roots
from keener.exact.numbers.balls import total

from ...control.budget import Budget
from ...control.prices import Price, length
from ...factor.polynomial import characteristic, polynomial_cost
from .lattice import LatticeMethod
from .problem import TailProblem
from .renewal import LadderMasses

_HIGHEST_DEGREE = 5000
_MOST_VALUES = 100  # of all pieces together; more may be slow to multiply out


class RootMasses(LatticeMethod):
    """1 − h = Π(1 − z/root) over the roots with |root| > 1. A near period does not slow it."""

    name = "roots"
    interruptible = False

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.polynomial = characteristic(problem.law, _HIGHEST_DEGREE, _MOST_VALUES)

    def _cost_of_masses(self, count: int, bits: int) -> float:
        powers = self.polynomial.degree() * count * Price.kernel_value * length(bits)
        return polynomial_cost(self.polynomial, bits) + powers

    def masses(self, count: int, bits: int, budget: Budget) -> LadderMasses:
        """aⱼ = Σ root^−j/j, and G = −Σ log|1 − 1/root|."""
        _, outer = inner_and_outer(split_roots(self.polynomial))
        first = []
        for j in range(1, count + 1):
            budget.check()
            first.append(total((root**-j).real for root in outer) / j)
        return LadderMasses(-total(abs(1 - 1 / root).log() for root in outer), first)
