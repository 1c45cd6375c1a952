"""X = Σ βⁿ·Pr(Kₙ < nκ)/n as one contour integral over the convergents of κ.

A point (n, k) has the monomial fⁿz⁻ᵏ. With Uⱼ for the convergents below the line, and Vⱼ for those
above it, the points in the cone between Uⱼ and Uⱼ₊₁ add up to

    (1/2πi) ∮ log((1 − Uⱼ)/(1 − Uⱼ₊₁)) · dVⱼ/(1 − Vⱼ).

The proofs are in docs/methods/blocks.md.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb

from keener.exact.numbers.balls import error_term, floor, precision, within

from ..control.budget import Budget
from ..control.prices import Price, length
from ..numerics.power_series import times
from .ring import GREATEST_DEPTH, CountWalk, crossing_depth, fitted_ring

_FIRST_BITS = 96
_ATTEMPTS = 4  # at ever higher precision, if the balls come out wide


class Cone(NamedTuple):
    """A step of Euclid's algorithm: first V ← V·U^`lowering`, and then U ← U·V^`raising`."""

    lowering: int
    raising: int


class Plan(NamedTuple):
    """The cones hold all points up to n = `terms`. A node stops at the first U below `small`."""

    terms: int
    first_count: int  # the k of the first V
    cones: list[Cone]
    nodes: int
    small: arb


def cones_below(slope: Fraction, terms: int) -> Iterator[Cone]:
    """From U = (0, −1) and V = (1, ⌊slope⌋ + 1). The slope's denominator must pass 2·terms."""
    below, above = slope.denominator, -slope.numerator % slope.denominator  # distances to the line
    n_below, n_above = 0, 1
    lowering = 0
    while n_below + n_above <= terms:
        raising = min(below // above, terms // n_above + 1)
        yield Cone(lowering, raising)
        below -= raising * above
        n_below += raising * n_above
        lowering = above // below
        above -= lowering * below
        n_above += lowering * n_below


class ConeIntegral:
    """For a walk with ψ ≤ 0 on the unit circle, and ψ < 0 somewhere inside it."""

    def __init__(self, walk: CountWalk, budget: Budget) -> None:
        self.walk = walk
        self.budget = budget
        self.sizing_bits = _FIRST_BITS
        while True:
            with precision(self.sizing_bits):
                if (depth := crossing_depth(walk, budget)) is not None:
                    self.ring, self.bounds = fitted_ring(walk, depth, budget)
                    self.rate = (-walk.circles()(depth / 2).psi).lower()
                    break
            self.sizing_bits *= 2
        assert self.rate > 0  # by convexity, since ψ is clearly negative at an eighth of the depth
        self.reach = self.ring.depth / 2  # the errors hold with weights e^(t(nκ − k)), |t| ≤ this

    def plan(self, bits: int, with_ties: bool) -> Plan:
        """For an error of about 2^−bits. This choice of `small` keeps it below |z|/2."""
        with precision(self.sizing_bits):
            target = arb(2) ** -(max(bits, 1) + 2)
            terms = floor(-target.log() / self.rate) + 1
            slope = self.walk.kappa.separating_fraction(2 * terms, with_ties)
            cones = list(cones_below(slope, terms))
            nats = (3 * self._integrand_bound(len(cones)) / target).log()
            nodes = floor(nats * self.ring.quarter_period / (arb.pi() * self.ring.width)) + 1
            small = (target / self._later_cones(len(cones))).lower()
        return Plan(terms, math.floor(slope) + 1, cones, nodes, small)

    def total(self, plan: Plan, bits: int) -> arb:
        """X, which counts the points on the line if the plan does."""
        (value,) = self._narrow(lambda: [self._sum(plan)], plan, bits)
        return value + within(self.error(plan))

    def taylor(self, plan: Plan, bits: int, order: int) -> list[arb]:
        """The coefficients of t⁰ to t^order, where each point is weighed by e^(t(nκ − k))."""
        values = self._narrow(lambda: self._series(plan, order), plan, bits)
        by_cauchy = (error_term(self.error(plan) / self.reach**j) for j in itertools.count())
        return [value + within(bound) for value, bound in zip(values, by_cauchy, strict=False)]

    # The errors.

    def error(self, plan: Plan) -> arb:
        """Of the midpoint rule, of the cones that a node leaves out, and of later points."""
        with precision(self.sizing_bits):
            nats = arb.pi() * self.ring.width * plan.nodes / self.ring.quarter_period
            of_the_rule = error_term(3 * self._integrand_bound(len(plan.cones)) / nats.expm1())
            of_stopping = error_term(plan.small * self._later_cones(len(plan.cones)))
            of_the_tail = error_term(self.tail(plan.terms))
            return of_the_rule + of_stopping + of_the_tail

    def tail(self, terms: int) -> arb:
        """Chernoff's bound: the n-th term is at most e^(−rate·n)/n."""
        return (-self.rate * (terms + 1)).exp() / ((terms + 1) * -(-self.rate).expm1())

    def _integrand_bound(self, cones: int) -> arb:
        """A cone is at most −log(1 − qⁿ)·size/(1 − q), with 1 − log(1 − r·e^|t|) for the first."""
        gap, size = self.bounds
        first = 1 - (-(self.reach - self.ring.depth).expm1()).log()
        return (first - cones * gap.log()) * size / gap

    def _later_cones(self, cones: int) -> arb:
        """After a U below ε, qⁿ ≤ ε/|z| ≤ 1/2. So the rule omits at most ε times this.

        Its weights have sizes that sum to at most 2K/(π(1 − height)).
        """
        gap, size = self.bounds
        weights = 2 * self.ring.quarter_period / (arb.pi() * (1 - self.ring.height))
        return weights * cones * 2 * self.ring.greatest_depth.exp() * size / gap

    # The sums.

    def _narrow(self, sums: Callable[[], list[arb]], plan: Plan, bits: int) -> list[arb]:
        """Powers widen the balls. So does a node near V = 1, which is no pole, though we divide."""
        largest_power = plan.terms * (floor(self.bounds.size) + abs(int(self.walk.trials or 0)))
        guard = 3 * largest_power.bit_length() // 2 + 24
        for attempt in range(_ATTEMPTS):
            with precision(bits + (guard << attempt)):
                values = sums()
                radii = (value.rad() * self.reach**j for j, value in enumerate(values))
                if all(radius < arb(2) ** -(bits + 2) for radius in radii):
                    break
        return values

    def _rays(self, plan: Plan, z: acb, f: acb, mean: acb) -> Iterator[tuple[acb, acb, acb]]:
        """For each cone that counts at z: Uⱼ₊₁, Vⱼ, and d log Vⱼ/d log z."""
        u, du = z, acb(1)
        v, dv = f * z**-plan.first_count, mean - plan.first_count
        for lowering, raising in plan.cones:
            if lowering:
                v *= u**lowering
                dv += du * lowering
            u *= v**raising
            du += dv * raising
            yield u, v, dv
            if abs(u) < plan.small:
                return

    def _sum(self, plan: Plan) -> arb:
        generating = self.walk.generating_function()
        one = acb(1)
        total = acb(0)
        for z, weight in self.ring.nodes(plan.nodes):
            self.budget.check()
            integrand = acb(0)
            before = (one - z).log()
            for u, v, dv in self._rays(plan, z, *generating(z)):
                after = (one - u).log()
                integrand += (before - after) * v * dv / (one - v)
                before = after
            total += weight * integrand
        return total.real

    def _series(self, plan: Plan, order: int) -> list[arb]:
        """As `_sum`, in power series. The weights multiply each U and V by e^(t(nκ − k))."""
        generating = self.walk.generating_function()
        below, above = arb(1), self.walk.kappa.ball() - plan.first_count  # nκ − k of U and of V
        gaps = []
        for lowering, raising in plan.cones:
            above += lowering * below
            below += raising * above
            gaps.append((below, above))
        totals = [acb(0)] * (order + 1)
        for z, weight in self.ring.nodes(plan.nodes):
            self.budget.check()
            before = _log_series(z, arb(1), order)
            rays = self._rays(plan, z, *generating(z))
            for (u, v, dv), (below, above) in zip(rays, gaps, strict=False):
                after = _log_series(u, below, order)
                difference = [a - b for a, b in zip(before, after, strict=True)]
                cone = times(difference, _geometric_series(v, above, order))
                factor = weight * dv
                totals = [total + factor * term for total, term in zip(totals, cone, strict=True)]
                before = after
        return [total.real for total in totals]


def _log_series(u: acb, gap: arb, order: int) -> list[acb]:
    """log(1 − u·e^(t·gap)) in powers of t. Its derivative is −gap times the geometric series."""
    derivative = _geometric_series(u, gap, order - 1)
    return [(1 - u).log(), *(term * -gap / k for k, term in enumerate(derivative, 1))]


def _geometric_series(v: acb, gap: arb, order: int) -> list[acb]:
    """w = v·e^(t·gap)/(1 − v·e^(t·gap)) in powers of t, from w′ = gap·(w + w²)."""
    w = [v / (1 - v)]
    for k in range(order):
        w.append(sum((w[j] * w[k - j] for j in range(k + 1)), w[k]) * gap / (k + 1))
    return w


def integral_cost(walk: CountWalk, rate: arb, bits: int) -> float:
    """Seconds for X, where the terms fall like e^(−rate·n). It takes ψ for a parabola."""
    with precision(64):
        _, mean, variance = walk.circles()(arb(0))
        depth = (8 * rate / variance).sqrt().min(arb(GREATEST_DEPTH))
        quarter_period = max(float((6 / depth).log()), 1.7)
        overdispersion = float((variance / mean).min(arb(1e30)))  # it makes the ring thin
        terms = floor(bits * arb.const_log2() / rate) + 1
    width = 0.65 / max(2 * overdispersion - 1, 1)
    nats = (bits + terms.bit_length() + 10) * math.log(2)
    nodes = nats * quarter_period / (math.pi * width)
    cones = sum(1 for _ in cones_below(walk.kappa.separating_fraction(2 * terms, True), terms))
    at_node = (Price.cone_node + cones * Price.cone) * length(bits + terms.bit_length())
    return Price.ring_piece * quarter_period + nodes * at_node
