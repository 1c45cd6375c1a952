"""The ways to the ladder heights of a lattice walk; see docs/methods/tail.md."""

import itertools
import math
from abc import abstractmethod
from fractions import Fraction

from flint import acb, arb, fmpz_poly

from keener.exact.laws.wiener_hopf import inner_and_outer, split_roots
from keener.exact.numbers.balls import error_term, floor, inverse_expm1, precision, total, up_to

from ...control.budget import MAX_BYTES, Budget, ball_bytes, strides
from ...control.method import Inapplicable
from ...control.prices import Price, length, size
from ...factor.lundberg import lundberg, natural_scale
from ...factor.polynomial import characteristic, polynomial_cost
from ...factor.product import Factoring
from ...factor.wiener_hopf import FactorContour
from ...numerics.fixed import rounded_down
from ...numerics.power_series import long_exponential
from .overshoots import LadderHeights, OvershootBlocks, longest_block
from .problem import TailCurve, TailMethod, TailProblem

_FURTHER_TILTS = range(-12, 4)  # the θ of Chernoff's bound are powers of 2
_SPARE_BITS = 7
_BALLS_PER_MASS = 32  # at the peak of a product
_HIGHEST_DEGREE = 5000
_MOST_VALUES = 100  # of all pieces together; more may be slow to multiply out


class LatticeMethod(TailMethod):
    """The sizes and the cost of the blocks that follow the ladder heights. None enters a bound."""

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        if problem.law.span is None:
            raise Inapplicable
        self.farthest = int(problem.farthest)
        with precision(64 + problem.saddle.guard):
            self.largest = problem.law.support().high.upper
            self.ladder_points = floor(self.farthest * natural_scale(problem.law)) + 1  # about
            phi = problem.law.transform()
            visits = 1 / (1 - phi.real(problem.saddle.c))
            tilts = [arb(2) ** k for k in _FURTHER_TILTS]
            tilts += [((pole - problem.root) * 7 / 8).mid() for pole in phi.poles]
            bounds = ((t, visits * phi.real(problem.root + t) / t.expm1()) for t in tilts if t > 0)
            self.chernoff = [(tilt, bound.upper()) for tilt, bound in bounds if bound.is_finite()]

    def reach(self, bits: int) -> int:
        """J. The tilted heights past it have at most φ(γ + θ)·e^(−θJ)/((e^θ − 1)(1 − φ(c)))."""
        with precision(64):
            goal = arb(2) ** (bits + self.farthest.bit_length() + _SPARE_BITS)
            enough = (float((bound * goal).log() / tilt) + 1 for tilt, bound in self.chernoff)
            return max(1, math.ceil(min(self.largest, 10**30, *enough)))

    def point(self, bits: int) -> int:
        """Each of J masses is rounded at each ladder point, and each renewal mass once."""
        roundings = self.reach(bits) * self.ladder_points + self.farthest
        return bits + roundings.bit_length() + _SPARE_BITS

    def cost_afterwards(self, bits: int) -> float:
        block = longest_block(self.problem.root, self.reach(bits))
        blocks = size((self.farthest - int(self.problem.nearest)) // block)
        leaps = (self.problem.evaluations - 1) * self._products_of_a_leap(bits)
        return self._cost_of_products(min(2 * blocks, leaps), bits)

    def _cost_of_blocks(self, bits: int) -> float:
        first_block = self._cost_of_products(4 + self._products_of_a_leap(bits), bits)
        return first_block + self.cost_afterwards(bits)

    def _products_of_a_leap(self, bits: int) -> int:
        return 3 * (self.farthest // self.reach(bits)).bit_length()

    def _cost_of_products(self, count: float, bits: int) -> float:
        return count * self.reach(bits) * size(self.point(bits)) * Price.overshoot_bit


class ProductHeights(LatticeMethod):
    """The ladder heights of factors that an exact product proves."""

    name = "product"
    library = "numpy"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.factoring = Factoring(problem.law, problem.saddle)

    def accuracy(self, bits: int) -> int:
        """The error of the factors is tilted on from γ/2 to γ."""
        return self.point(bits) + self.problem.fall_bits(self.reach(bits)) // 2

    def working_bits(self, bits: int) -> int:
        return self.factoring.point(self.accuracy(bits)) + self.problem.saddle.guard + 40

    def cost(self, bits: int) -> float:
        return self.factoring.cost(self.accuracy(bits)) + self._cost_of_blocks(bits)

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        point = self.point(bits)
        root = lundberg(self.problem.law, self.problem.saddle, budget)
        factors = self.factoring.factors(self.accuracy(bits), budget)
        masses = factors.heights_below(root, self.reach(bits), point)
        at_zero = (-factors.upper(0)[0]).exp()
        return OvershootBlocks(self.problem, LadderHeights(masses, point, root, at_zero), budget)


class _Table(TailCurve):
    """1 less the sums of the masses of M."""

    def __init__(self, masses: list[arb]) -> None:
        self.sums = list(itertools.accumulate(masses))

    def at(self, x: Fraction) -> arb:
        return 1 - self.sums[int(x)]


class MassMethod(LatticeMethod):
    """From the masses of A. For points below J they give those of M, and no blocks are needed."""

    def count(self, bits: int) -> int:
        return min(self.reach(bits), self.farthest)

    def accuracy(self, bits: int) -> int:
        """The bits of each mass. Its error is tilted, and then summed."""
        count = self.count(bits)
        needed = bits + _SPARE_BITS if count == self.farthest else self.point(bits)
        return needed + self.problem.fall_bits(count) + count.bit_length()

    def working_bits(self, bits: int) -> int:
        return self.accuracy(bits) + self.problem.saddle.guard + 50

    def cost(self, bits: int) -> float:
        count, working = self.count(bits), self.working_bits(bits)
        if count * _BALLS_PER_MASS * ball_bytes(working) > MAX_BYTES:
            return math.inf
        series = count * Price.ladder_height * length(working)
        blocks = self._cost_of_blocks(bits) if count < self.farthest else 0
        return self._cost_of_masses(count, self.accuracy(bits)) + series + blocks

    def cost_afterwards(self, bits: int) -> float:
        return super().cost_afterwards(bits) if self.count(bits) < self.farthest else 0

    @abstractmethod
    def _cost_of_masses(self, count: int, bits: int) -> float: ...

    @abstractmethod
    def masses(self, count: int, bits: int, budget: Budget) -> list[arb]:
        """−G, a₁, a₂ and so on, each to about 2^−bits. This is the series of log E z^M."""

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        series = self.masses(self.count(bits), self.accuracy(bits), budget)
        if self.count(bits) == self.farthest:
            return _Table(long_exponential(series, budget))
        point = self.point(bits)
        root = lundberg(self.problem.law, self.problem.saddle, budget)
        tilted = [-mass * (root * j).exp() for j, mass in enumerate(series[1:], 1)]
        _, *terms = long_exponential([arb(0), *tilted], budget)  # 1 − h = e^−A
        masses = fmpz_poly([0, *(rounded_down(-term, point) for term in terms)])
        heights = LadderHeights(masses, point, root, series[0].exp())
        return OvershootBlocks(self.problem, heights, budget)


class CircleMasses(MassMethod):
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

    def masses(self, count: int, bits: int, budget: Budget) -> list[arb]:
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
        return [excess - total / nodes, *(mean - excess for mean in means)]


class ContourMasses(MassMethod):
    """Adaptive quadrature, whose time hardly grows as γ shrinks."""

    name = "renewal"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.contour = FactorContour(problem.law, Budget(math.inf), order=0)

    def _cost_of_masses(self, count: int, bits: int) -> float:
        nodes = (30 + bits) * (10 + self.problem.saddle.guard / 4 + count / 20)
        kernels = nodes * count * Price.kernel_value * length(bits)
        return self.contour.cost(bits) + kernels

    def masses(self, count: int, bits: int, budget: Budget) -> list[arb]:
        def kernels(s: acb) -> list[acb]:
            return [1 / s.expm1(), *((-j * s).exp() for j in range(1, count + 1))]

        with precision(self.contour.working_bits(bits)):
            total, *first = self.contour.path.integrals(kernels, bits, budget)
        return [-total, *first]


class RootMasses(MassMethod):
    """1 − h = Π(1 − z/root) over the roots with |root| > 1. A near period does not slow it."""

    name = "roots"
    interruptible = False

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        self.polynomial = characteristic(problem.law, _HIGHEST_DEGREE, _MOST_VALUES)

    def _cost_of_masses(self, count: int, bits: int) -> float:
        powers = self.polynomial.degree() * count * Price.kernel_value * length(bits)
        return polynomial_cost(self.polynomial, bits) + powers

    def masses(self, count: int, bits: int, budget: Budget) -> list[arb]:
        """aⱼ = Σ root^−j/j, and G = −Σ log|1 − 1/root|."""
        _, outer = inner_and_outer(split_roots(self.polynomial))
        first = []
        for j in range(1, count + 1):
            budget.check()
            first.append(total((root**-j).real for root in outer) / j)
        return [total(abs(1 - 1 / root).log() for root in outer), *first]
