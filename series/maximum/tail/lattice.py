"""Four ways to the ladder heights of a lattice walk; see docs/methods/tail.md."""

import math
from abc import abstractmethod
from fractions import Fraction

from flint import acb, arb

from keener.exact.laws.wiener_hopf import inner_and_outer, split_roots
from keener.exact.numbers.balls import error_term, floor, inverse_expm1, precision, total, up_to
from keener.exact.numbers.locks import IMPORTING

from ...control.budget import MAX_BYTES, Budget, ball_bytes, strides
from ...control.method import Inapplicable
from ...control.prices import Price, length, size
from ...factor.lundberg import lundberg
from ...factor.polynomial import characteristic, polynomial_cost
from ...factor.product import Factoring
from ...factor.wiener_hopf import FactorContour
from .problem import TailCurve, TailMethod, TailProblem
from .renewal import LadderMasses, RenewalTable, longest_table

_FURTHER_TILTS = range(-12, 4)  # the θ of Chernoff's bound are powers of 2
_LEAP = 16  # a leap to one far point costs about as much as a table of so many times J values
_SPARE_BITS = 6
_HIGHEST_DEGREE = 5000
_MOST_VALUES = 100  # of all pieces together; more may be slow to multiply out


class LongSteps:
    """ε(J) ≤ φ(γ + θ)·e^(−θJ)/((e^θ − 1)(1 − φ(c))) for any θ > 0, and ε(J) = 0 if X ≤ J."""

    def __init__(self, problem: TailProblem) -> None:
        self.factors: list[tuple[arb, arb]] = []  # θ, and the bound at J = 0
        with precision(64 + problem.saddle.guard):
            self.largest = problem.law.support().high.upper
            phi = problem.law.transform()
            visits = 1 / (1 - phi.real(problem.saddle.c))
            tilts = [arb(2) ** k for k in _FURTHER_TILTS]
            tilts += [((pole - problem.root) * 7 / 8).mid() for pole in phi.poles]
            for tilt in tilts:
                factor = visits * phi.real(problem.root + tilt) / tilt.expm1()
                if tilt > 0 and factor.is_finite():
                    self.factors.append((tilt, factor.upper()))

    def reach(self, bits: int) -> Fraction | float:
        """A J whose bound is about 2^−bits; infinite if there is none."""
        with precision(64):
            enough = ((factor * arb(2) ** bits).log() / tilt for tilt, factor in self.factors)
            return min([self.largest, *(float(reach) + 1 for reach in enough)])

    def bound(self, reach: int) -> arb:
        if reach >= self.largest:
            return arb(0)
        least = arb(1)
        for tilt, factor in self.factors:
            least = least.min(factor * (-tilt * reach).exp())
        return least


class LatticeMethod(TailMethod):
    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        if problem.law.span is None:
            raise Inapplicable
        self.long_steps = LongSteps(problem)

    def reach(self, bits: int) -> int:
        """J, the number of ladder heights."""
        enough = self.long_steps.reach(bits + self._table_bits())
        return max(1, math.ceil(min(enough, self.problem.farthest)))

    def accuracy(self, bits: int) -> int:
        """The bits of each mass. Its error is tilted, and then summed over the table."""
        reach = self.reach(bits)
        return bits + self.problem.fall_bits(reach) + 2 * reach.bit_length() + self._table_bits()

    def _table_bits(self) -> int:
        return int(self.problem.farthest).bit_length() + 3

    def working_bits(self, bits: int) -> int:
        return self.accuracy(bits) + self.problem.saddle.guard + 50

    def cost(self, bits: int) -> float:
        reach = self.reach(bits)
        if 2 * reach > longest_table(self.working_bits(bits)):
            return math.inf
        table = reach * Price.ladder_height * length(self.working_bits(bits))
        return table + self._cost_of_masses(reach, self.accuracy(bits))

    @abstractmethod
    def _cost_of_masses(self, count: int, bits: int) -> float: ...

    @abstractmethod
    def masses(self, count: int, bits: int, budget: Budget) -> LadderMasses:
        """G and the first masses, each to about 2^−bits."""

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        reach = self.reach(bits)
        root = lundberg(self.problem.law, self.problem.saddle, budget)
        masses = self.masses(reach, self.accuracy(bits), budget)
        table = RenewalTable(masses, root, self.long_steps.bound(reach), budget)
        as_dear_as_leaps = _LEAP * reach * self.problem.evaluations
        table.extend(min(int(self.problem.farthest), as_dear_as_leaps), bits)
        return table


class CircleMasses(LatticeMethod):
    """Means over N points of the line Re s = c, by one discrete Fourier transform."""

    name = "circle"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        with precision(64 + problem.saddle.guard):
            phi = problem.law.transform()
            self.centre = (problem.root.lower() / 2).lower()  # c
            self.margin = (self.centre * 15 / 16).lower()  # η
            edges = (phi.real(self.centre + side * self.margin) for side in (-1, 1))
            self.on_edges = sum((-(-value).log1p() for value in edges), arb(0))
        if not self.on_edges.is_finite():
            raise Inapplicable

    def nodes(self, count: int, bits: int) -> int:
        """N, a power of 2."""
        with precision(64):
            enough = floor((self.on_edges * arb(2) ** bits).log1p() / self.margin)
        return 1 << max(enough, count, 2).bit_length()

    def _cost_of_masses(self, count: int, bits: int) -> float:
        nodes = size(self.nodes(count, bits))
        if 6 * nodes * ball_bytes(bits) > MAX_BYTES:
            return math.inf
        each = Price.circle_node + self.problem.law.terms * Price.transform_term / 2
        return nodes * each * length(bits)

    def masses(self, count: int, bits: int, budget: Budget) -> LadderMasses:
        """Each mean is too large by at most (L(c + η) + L(c − η))/(e^(ηN) − 1)."""
        nodes = self.nodes(count, bits)
        phi = self.problem.law.transform()
        step = 2 * arb.pi() / nodes
        upper_half = []
        total = arb(0)
        for stride in strides(range(nodes // 2 + 1), budget, 10 * self.problem.law.terms):
            for k in stride:
                s = acb(self.centre, k * step)
                upper_half.append(-(1 - phi(s)).log())
                copies = 2 if 0 < k < nodes // 2 else 1  # the conjugate counts too
                total += copies * (upper_half[k] / s.expm1()).real
        lower_half = [value.conjugate() for value in reversed(upper_half[1:-1])]
        sums = acb.dft(upper_half + lower_half)
        means = [sums[j].real * (-self.centre * j).exp() / nodes for j in range(1, count + 1)]
        aliased_masses = error_term(self.on_edges * inverse_expm1(self.margin * nodes))
        excess = up_to(aliased_masses)
        return LadderMasses(total / nodes - excess, [mean - excess for mean in means])


class ContourMasses(LatticeMethod):
    """Adaptive quadrature, whose time hardly grows as γ shrinks."""

    name = "renewal"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.contour = FactorContour(problem.law, Budget(math.inf), order=0)

    def _cost_of_masses(self, count: int, bits: int) -> float:
        nodes = (30 + bits) * (10 + self.problem.saddle.guard / 4 + count / 20)
        kernels = nodes * count * Price.kernel_value * length(bits)
        return self.contour.cost(bits) + kernels

    def masses(self, count: int, bits: int, budget: Budget) -> LadderMasses:
        def kernels(s: acb) -> list[acb]:
            return [1 / s.expm1(), *((-j * s).exp() for j in range(1, count + 1))]

        with precision(self.contour.working_bits(bits)):
            total, *first = self.contour.path.integrals(kernels, bits, budget)
        return LadderMasses(total, first)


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


class ProductHeights(TailMethod):
    """The ladder heights of factors that an exact product proves. It suits a wide lattice."""

    name = "product"
    library = "numpy"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.factoring = Factoring(problem.law, problem.saddle)
        self.long_steps = LongSteps(problem)

    def reach(self, bits: int) -> int:
        """J, the number of ladder heights."""
        enough = self.long_steps.reach(bits + int(self.problem.farthest).bit_length() + 3)
        return max(1, math.ceil(min(enough, 10**30)))

    def point(self, bits: int) -> int:
        """Each of J masses is rounded at each height on the way, and a block's tail falls."""
        reach = self.reach(bits)
        roundings = reach + int(self.problem.farthest)
        return bits + roundings.bit_length() + self.problem.fall_bits(reach) + _SPARE_BITS

    def working_bits(self, bits: int) -> int:
        return self.factoring.point(self.point(bits)) + self.problem.saddle.guard + 40

    def cost(self, bits: int) -> float:
        point = self.point(bits)
        first_block = self._cost_of_products(4 + self._products_of_a_leap(bits), bits)
        return self.factoring.cost(point) + first_block + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        blocks = size(int(self.problem.farthest - self.problem.nearest) // self.reach(bits))
        leaps = (self.problem.evaluations - 1) * self._products_of_a_leap(bits)
        return self._cost_of_products(min(2 * blocks, leaps), bits)

    def _products_of_a_leap(self, bits: int) -> int:
        return 3 * (int(self.problem.farthest) // self.reach(bits)).bit_length()

    def _cost_of_products(self, count: float, bits: int) -> float:
        return count * self.reach(bits) * size(self.point(bits)) * Price.overshoot_bit

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        with IMPORTING:
            from .wide import OvershootBlocks
        point = self.point(bits)
        root = lundberg(self.problem.law, self.problem.saddle, budget)
        factors = self.factoring.factors(point, budget)
        return OvershootBlocks(self.problem, factors, root, self.reach(bits), point, budget)
