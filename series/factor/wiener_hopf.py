"""The Wiener–Hopf factor A₊(u) = Σ E[e^(uSₙ); Sₙ > 0]/n near u = 0, by contour, roots or cones.

The law has a mean of at most 0, moves both ways, and has the span 1 if it has a span.
See docs/methods/walks.md.
"""

from __future__ import annotations

import copy
import functools
import math
from dataclasses import replace
from typing import NamedTuple

from flint import acb, arb

from keener.exact.laws.lattice import MAX_LATTICE_DIGITS, MAX_SPAN
from keener.exact.laws.wiener_hopf import inner_and_outer, split_roots
from keener.exact.numbers.balls import ball, magnitude, narrower, precision, total, up_to

from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable, Method
from ..control.prices import Price, length, size
from ..laws.law import StepLaw
from ..numerics.power_series import logarithm, times
from ..numerics.quadrature import Integrand, rule_bytes
from .cones import ConeIntegral, integral_cost
from .lundberg import Saddle, ZeroDisc, disc, lundberg, natural_scale, saddle
from .path import Path, PathEnd
from .polynomial import characteristic, polynomial_cost
from .powers import Powers
from .ring import CountWalk

_SPARE_BITS = 14  # for the errors of all segments together
_CAUCHY_BITS = 4  # lost at each order, since the weights reach a sixteenth of the depth
_SERIES_COST = 6  # times that of one sum


class LadderFactor(NamedTuple):
    """A ball that is not finite says nothing."""

    upper: list[arb]  # the Taylor coefficients of A₊(u), plus log(−u) at zero drift
    tie: arb  # Z
    lower: arb  # Z + A₋(γ)

    def narrowed(self, other: LadderFactor) -> LadderFactor:
        upper = list(map(narrower, self.upper, other.upper))
        tie = narrower(self.tie, other.tie)
        return LadderFactor(upper, tie, narrower(self.lower, other.lower))


class FactorContour(Method[LadderFactor]):
    """Its bits are about the relative accuracy of the first four ladder moments."""

    name = "contour"

    def __init__(self, law: StepLaw, budget: Budget, order: int = 4) -> None:
        self.law = law
        self.order = order
        self.start = saddle(law, budget) if law.drift else disc(law, budget)
        self.path = Path(law, self.start, periodic=law.span is not None)
        self.powers = Powers.of(law) if self.path.oscillates else None
        self.with_constant = True
        # Under a weak drift the coefficients are large, and cancel in the moments.
        scale = natural_scale(law)
        self.octaves = max(magnitude(scale) - magnitude(self.path.nearest), 0)
        if self.path.periodic and scale > 1:
            self.octaves = max(-magnitude(self.path.nearest), 0)

    def for_cumulants(self) -> FactorContour:
        """Gives up A₊(0) under a drift. The rest converge on the straight line of any law."""
        method = copy.copy(self)
        method.path = Path(self.law, self.start)
        method.with_constant = False
        method.octaves = 0
        return method

    def crude(self) -> LadderFactor:
        """With no integral. As x^k/k! ≤ e^(cx)/c^k, the k-th coefficient is at most L(c)/c^k."""
        unknown = arb("nan")
        if isinstance(self.start, ZeroDisc):
            return LadderFactor([unknown] * (self.order + 1), unknown, unknown)
        c, whole, _ = self.start
        upper = [up_to(whole / c**k) for k in range(self.order + 1)]
        return LadderFactor(upper, up_to(whole) if self.law.may_tie else arb(0), up_to(whole))

    def working_bits(self, bits: int) -> int:
        return self.accuracy(bits) + self.start.guard + 24

    def cost(self, bits: int) -> float:
        accuracy = self.accuracy(bits)
        working = self.working_bits(bits)
        if rule_bytes(accuracy, working) > MAX_BYTES:
            return math.inf
        end = self.choose_end(bits)
        if end is None and not self.path.periodic:
            return math.inf
        seconds = self.path.seconds(accuracy, working, self.order + 2, end)
        if self.powers and end:
            terms = size(self.powers.size(end.subtracted))
            seconds += terms * Price.subtracted_term * length(2 * working)
        return seconds

    def accuracy(self, bits: int) -> int:
        """The bits of A₊ that give so many of the moments."""
        return bits + _SPARE_BITS + 3 * self.octaves

    def choose_end(self, bits: int) -> PathEnd | None:
        if self.path.periodic:
            return None
        accuracy = self.accuracy(bits)
        subtracted = self.powers.choose_count(accuracy) if self.powers else 0
        if not self.with_constant:
            targets = {1: bits + 2}
        elif self.path.oscillates and not (self.path.is_normal or self.powers):
            targets = {0: bits + 2}  # each further bit lengthens the path by a factor
        else:
            targets = {0: bits + 4, 1: accuracy - _SPARE_BITS + 4}
        return self.path.choose_end(targets, subtracted)

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        root = lundberg(self.law, self.start, budget) if isinstance(self.start, Saddle) else None
        if self.path.periodic:
            return self._on_lattice(root, self.accuracy(bits), budget)
        end = self.choose_end(bits)
        assert end is not None  # the cost is finite
        return self._on_line(root, end, self.accuracy(bits), budget)

    def _on_line(self, root: arb | None, end: PathEnd, bits: int, budget: Budget) -> LadderFactor:
        """The kernels are s^(−k−1) for the k-th coefficient, and 1/(γ − s) for A₋(γ)."""
        path = self.path

        def kernels(s: acb) -> list[acb]:
            inverse = 1 / s
            for_lower = acb(0) if root is None else 1 / (root - s)
            return [for_lower, *_geometric(inverse, path.nearest * inverse, self.order)]

        lower, *scaled = path.integrals(kernels, bits, budget, end)
        lower += path.beyond(end, 0)
        upper = [(x + path.beyond(end, k)) / path.nearest**k for k, x in enumerate(scaled)]
        if self.powers:
            rising = self.powers.rising_terms(end.subtracted, budget)
            upper = [x + self.powers.taylor(rising, k, budget) for k, x in enumerate(upper)]
            if root is not None:
                lower += self.powers.below_at_root(rising, root, budget)
        if root is None:  # the stretch from 0 to ε gives log(ε − u) − log(−u)
            radius = path.nearest
            upper[0] += radius.log()
            for k in range(1, self.order + 1):
                upper[k] -= 1 / (k * radius**k)
        return LadderFactor(upper, arb("nan") if self.law.may_tie else arb(0), lower)

    def _on_lattice(self, root: arb | None, bits: int, budget: Budget) -> LadderFactor:
        """With v = 1/(e^s − 1), A₊ has the kernel 1/(e^(s−u) − 1) = e^u·Σ (e^u − 1)^k·v^(k+1)."""
        first_weight = self.path.nearest.exp().mid()
        ratio_weight = self.path.nearest.expm1().mid()  # these make each kernel about 1
        kernels = _lattice_kernels(root, first_weight, ratio_weight, self.order)
        tie, lower, *scaled = self.path.integrals(kernels, bits, budget)
        exponential = [1 / arb.fac_ui(k) for k in range(self.order + 1)]
        power = exponential  # e^u·(e^u − 1)^k
        upper = [arb(0)] * (self.order + 1)
        for k, integral in enumerate(scaled):
            coefficient = integral / (first_weight * ratio_weight**k)
            upper = [x + coefficient * term for x, term in zip(upper, power, strict=True)]
            power = times(power, [arb(0), *exponential[1:]])
        if root is None:
            tie += self.path.nearest
            stretch = _lattice_stretch(self.path.nearest, self.order)
            upper = [x + y for x, y in zip(upper, stretch, strict=True)]
        return LadderFactor(upper, tie, lower)


def _lattice_kernels(root: arb | None, first: arb, ratio: arb, order: int) -> Integrand:
    """1 for Z, 1/(1 − e^(s−γ)) for Z + A₋(γ), and the weighted powers of v."""

    def kernels(s: acb) -> list[acb]:
        v = 1 / s.expm1()
        for_lower = acb(0) if root is None else -1 / (s - root).expm1()
        return [acb(1), for_lower, *_geometric(first * v, ratio * v, order)]

    return kernels


def _lattice_stretch(radius: arb, order: int) -> list[arb]:
    """From 0 to ε the integral is log((1 − e^(u−ε))/(1 − e^u)). Its series, plus log(−u)."""
    top = _log_factor(acb(radius.expm1()), order)
    return [x - y for x, y in zip(top, _log_factor_at_one(order), strict=True)]


def _log_factor(gap: acb, order: int) -> list[arb]:
    """The series of log|1 − e^u/z| for z = 1 + gap. It is log|gap/z| + log|1 − (e^u − 1)/gap|."""
    _, *rest = logarithm([acb(1), *(-1 / (gap * arb.fac_ui(k)) for k in range(1, order + 1))])
    return [-abs(1 + 1 / gap).log(), *(term.real for term in rest)]


def _log_factor_at_one(order: int) -> list[arb]:
    """The series of log((1 − e^u)/(−u))."""
    return logarithm([1 / arb.fac_ui(k + 1) for k in range(order + 1)])


def _geometric(first: acb, ratio: acb, order: int) -> list[acb]:
    found = [first]
    for _ in range(order):
        found.append(found[-1] * ratio)
    return found


class FactorRoots(Method[LadderFactor]):
    """For a finite lattice law, from the roots of 1 − φ. Its law and bits are the contour's.

    With z = e^u, 1 − h₊ = Π(1 − z/outer) and 1 − h₋ = Π(1 − inner/z). The root at 1 counts as
    inner, and at zero drift as outer too.
    """

    name = "roots"
    interruptible = False

    def __init__(self, contour: FactorContour) -> None:
        self.contour = contour
        self.polynomial = characteristic(contour.law, MAX_SPAN, most_digits=MAX_LATTICE_DIGITS)

    def working_bits(self, bits: int) -> int:
        """If the walk seldom rises, the terms of the zeros cancel down to about L(c)."""
        start = self.contour.start
        rarity = max(-magnitude(start.size), 0) if isinstance(start, Saddle) else 0
        return self.contour.working_bits(bits) + rarity

    def cost(self, bits: int) -> float:
        return polynomial_cost(self.polynomial, self.working_bits(bits))

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        inner, outer = inner_and_outer(split_roots(self.polynomial))
        order = self.contour.order
        upper = [arb(0)] * (order + 1)
        for zero in outer:
            upper = [x - y for x, y in zip(upper, _log_factor(zero - 1, order), strict=True)]
        leading = arb(abs(self.polynomial.leading_coefficient()))
        tie = -leading.log() - total(abs(zero).log() for zero in outer)
        if not self.contour.law.drift:
            upper = [x - y for x, y in zip(upper, _log_factor_at_one(order), strict=True)]
            return LadderFactor(upper, tie, lower=arb("nan"))
        nearest = functools.reduce(arb.min, map(abs, outer))  # e^γ
        below = -total(abs(1 - zero / nearest).log() for zero in [acb(1), *inner])
        return LadderFactor(upper, tie, tie + below)


class FactorCones(Method[LadderFactor]):
    """For a step a·K − b with a drift and a count K; see docs/methods/blocks.md.

    Its law and bits are the contour's.
    """

    name = "blocks"

    def __init__(self, contour: FactorContour) -> None:
        step = contour.law.as_count()
        if step is None or not isinstance(contour.start, Saddle):
            raise Inapplicable
        self.contour = contour
        self.saddle = contour.start
        self.unit = step.unit
        sign = -1 if step.unit > 0 else 1  # so that this walk is negative where ours is positive
        self.walk = CountWalk(step.mean, step.trials, step.slope, sign)

    def working_bits(self, bits: int) -> int:
        return self._accuracy(bits) + self.saddle.guard + 24

    def _accuracy(self, bits: int) -> int:
        """The errors are absolute, and if the walk seldom rises A₊ is only about L(c)."""
        rarity = max(-magnitude(self.saddle.size), 0)
        return self.contour.accuracy(bits) + rarity + _CAUCHY_BITS * self.contour.order

    def cost(self, bits: int) -> float:
        with precision(64):
            least_phi = -(-self.saddle.size).expm1()
            rate = -least_phi.log() if least_phi < 0.5 else -(-(-self.saddle.size).exp()).log1p()
        return (_SERIES_COST + 2) * integral_cost(self.walk, rate, self._accuracy(bits))

    def _run(self, bits: int, budget: Budget) -> LadderFactor:
        bits = self._accuracy(bits)
        rising = ConeIntegral(self.walk, budget)
        series = rising.taylor(rising.plan(bits, with_ties=False), bits, self.contour.order)
        upper = [term * ball(abs(self.unit)) ** k for k, term in enumerate(series)]
        tie = arb(0)
        if self.walk.slope.rational is not None:
            tie = rising.total(rising.plan(bits, with_ties=True), bits) - upper[0]
        # Z + A₋(γ) = Σ Pr(Sₙ ≤ 0)/n for the steps tilted by γ.
        tilted = replace(self.walk, mean=lambda: self._tilted_mean(budget), sign=-self.walk.sign)
        falling = ConeIntegral(tilted, budget)
        return LadderFactor(upper, tie, falling.total(falling.plan(bits, with_ties=True), bits))

    def _tilted_mean(self, budget: Budget) -> arb:
        root = lundberg(self.contour.law, self.saddle, budget)
        return self.walk.circles()(root * ball(abs(self.unit))).mean
