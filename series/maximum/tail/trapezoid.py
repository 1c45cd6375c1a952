"""P(M > x) for a step with a density, by two trapezoid sums; see docs/methods/tail.md.

W(u) = exp(∫ L(s)·u/(s(s − u)) dt/2π)/(1 − φ(u)), and P(M > x) = ∫ W·φ^K·e^(−ux)/u dv/2π.
"""

import functools
import math
from fractions import Fraction

from flint import acb, acb_mat, arb, ctx

from keener.exact.numbers.balls import ball, error_term, precision, up_to, within

from ...control.budget import MAX_BYTES, Budget, OutOfTime, Rounds, ball_bytes, strides
from ...control.method import Inapplicable
from ...control.prices import Price, length, size
from ...numerics.power_series import convolve
from .lines import TrapezoidGrid, TwoLines
from .problem import TailCurve, TailMethod, TailProblem

_SHORTEST_BLOCK = 4096  # inner nodes in one product
_BALLS_PER_NODE = 80  # at the peak of a product, for each outer node


class TrapezoidCurve(TailCurve):
    """The outer sum is Re Σ terms[j]·e^(−ux), at u = c + i·j·step."""

    def __init__(self, lines: TwoLines, grid: TrapezoidGrid, budget: Budget) -> None:
        self.lines = lines
        self.step = grid.step
        self.period = 2 * arb.pi() / grid.step
        inner_step = error_term(lines.inner_step(self.period))
        inner_cut = error_term(lines.inner_cut(grid.outer * grid.step, grid.inner * grid.step))
        outer_cut = error_term(lines.outer_cut(grid.outer * grid.step))
        self.error = outer_cut  # over e^(−cx)
        exponents = _exponents(lines, grid, budget)
        terms = []
        for stride in strides(range(grid.outer + 1), budget, 30):
            for j in stride:
                u = acb(lines.c, j * grid.step)
                phi = lines.phi(u)
                weight = (2 if j else 1) / self.period  # the conjugate counts too
                term = weight * exponents[j].exp() * phi**lines.free_steps / ((1 - phi) * u)
                self.error += abs(term) * ((inner_step + inner_cut) * abs(u)).expm1()
                terms.append(term)
        side = math.isqrt(grid.outer) + 1
        self.terms = acb_mat(side, side, terms + [acb(0)] * (side * side - len(terms)))

    def at(self, x: Fraction) -> arb:
        """The terms fill a square, so that two short lists of powers give all e^(−ivx)."""
        side = self.terms.nrows()
        point = ball(x)
        turn = acb(0, -self.step * point)
        by_column = acb_mat([[(k * turn).exp()] for k in range(side)])
        by_row = acb_mat([[(k * side * turn).exp() for k in range(side)]])
        total = (by_row * (self.terms * by_column))[0, 0].real
        outer_step = error_term(self.lines.outer_step(self.period, point))
        return (total + within(self.error)) * (-self.lines.c * point).exp() - up_to(outer_step)


def _exponents(lines: TwoLines, grid: TrapezoidGrid, budget: Budget) -> list[acb]:
    """The inner sum of L(s)·(1/(s − u) − 1/s)/ℓ for each outer node.

    We sum over t ≥ 0 only. The rest is the conjugate of that sum at the conjugate of u.
    """
    outer = grid.outer
    real = lines.c / 2
    sums = [acb(0)] * (2 * outer + 1)  # of L(s)/(s − u), for v from −Y to Y
    at_zero = arb(0)  # Re of the sum of L(s)/s
    block = max(2 * outer, _SHORTEST_BLOCK)
    for start in range(0, grid.inner + 1, block):
        nodes = range(start, min(start + block, grid.inner + 1))
        values = []
        for stride in strides(nodes, budget, 20):
            for i in stride:
                s = acb(real, i * grid.step)
                values.append(-(1 - lines.phi(s)).log() / (1 if i else 2))
                at_zero += (values[-1] / s).real
        distances = range(-outer - nodes[-1], outer - start + 1)  # v − t, in steps
        kernel = [-1 / acb(real, k * grid.step) for ks in strides(distances, budget, 5) for k in ks]
        shares = _complex_convolution(values, kernel, budget)
        sums = [so_far + share for so_far, share in zip(sums, shares, strict=True)]
    weight = grid.step / (2 * arb.pi())
    return [
        weight * (sums[outer + j] + sums[outer - j].conjugate() - 2 * at_zero)
        for j in range(outer + 1)
    ]


def _complex_convolution(values: list[acb], kernel: list[acb], budget: Budget) -> list[acb]:
    """The terms of the product to which every value contributes, by four real products.

    One of those cannot be interrupted. So it starts only if it fits, at the pace of the last.
    """
    rounds = Rounds(budget)
    estimate = (len(values) + len(kernel)) * Price.convolution_term * length(ctx.prec)

    def product(first: list[arb], second: list[arb]) -> list[arb]:
        if rounds.affordable < estimate:
            raise OutOfTime
        with rounds.timed(estimate):
            return convolve(first, second, len(values) - 1, len(kernel))

    a, b = _real_and_imaginary(values)
    c, d = _real_and_imaginary(kernel)
    parts = zip(product(a, c), product(b, d), product(a, d), product(b, c), strict=True)
    return [acb(ac - bd, ad + bc) for ac, bd, ad, bc in parts]


def _real_and_imaginary(numbers: list[acb]) -> tuple[list[arb], list[arb]]:
    return [number.real for number in numbers], [number.imag for number in numbers]


class TrapezoidSums(TailMethod):
    name = "trapezoid"

    def __init__(self, problem: TailProblem) -> None:
        super().__init__(problem)
        if problem.law.span is not None:
            raise Inapplicable
        # The errors fall like e^(−cx), so far points need c near γ, and pay with a shorter step.
        octaves = problem.fall_bits(problem.farthest).bit_length()
        with precision(64 + problem.saddle.guard):
            self.gaps = [arb(2) ** -k for k in range(max(2, octaves - 6), max(3, octaves))]
            self.lines = [TwoLines(problem, gap) for gap in self.gaps]
        self.plan = functools.cache(self._plan)  # both costs and the run ask for it

    def _plan(self, bits: int) -> tuple[arb, TrapezoidGrid] | None:
        """The gap and the grid that take the fewest nodes, and do better than the simple bounds."""
        with precision(64 + self.problem.saddle.guard):
            grids = [lines.grid(max(bits, self.problem.known_bits)) for lines in self.lines]
        plans = [(gap, grid) for gap, grid in zip(self.gaps, grids, strict=True) if grid]
        return min(plans, key=lambda plan: plan[1].outer + plan[1].inner, default=None)

    def working_bits(self, bits: int) -> int:
        growth = min(self.problem.fall_bits(self.problem.farthest) // 4, 128)  # of e^((γ − c)x)
        return bits + self.problem.saddle.guard + growth + 30

    def cost(self, bits: int) -> float:
        if not (plan := self.plan(bits)):
            return math.inf
        _, grid = plan
        working = self.working_bits(bits)
        if _BALLS_PER_NODE * grid.outer * ball_bytes(working) > MAX_BYTES:
            return math.inf
        transform = self.problem.law.terms * Price.transform_term
        inner = size(grid.inner) * (Price.trapezoid_inner_node + transform)
        outer = grid.outer * (Price.trapezoid_outer_node + transform)
        return (inner + outer) * length(working) + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        if not (plan := self.plan(bits)):
            return 0.0
        return size(plan[1].outer) * self.problem.evaluations * Price.trapezoid_node_point

    def _run(self, bits: int, budget: Budget) -> TailCurve:
        plan = self.plan(bits)
        assert plan, "the cost is finite"
        gap, grid = plan
        return TrapezoidCurve(TwoLines(self.problem, gap), grid, budget)
