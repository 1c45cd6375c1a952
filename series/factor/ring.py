"""A count's walk, and the ring in which the series of its generating function converge.

With f(z) = β·E z^K and q = |f(z)|·|z|^−κ, that is where |z| < 1 and q < 1. The proofs are in
docs/methods/blocks.md.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from flint import acb, arb, ctx

from keener.exact.numbers.balls import ball, error_term, log

from ..control.budget import Budget
from ..laws.slope import Slope

GREATEST_HEIGHT = 0.64  # for a weak arm, q reaches 1 at a height a little above this
GREATEST_DEPTH = 4  # a deeper ring would save no node
_PIECE = 1.08  # the ratio of dn between the ends of a piece of the inner edge
_SURE_BITS = 32


class Circle(NamedTuple):
    """On a circle |z| = r: ψ = log f(r) − κ·log r, and two moments of the count tilted by r^K."""

    psi: arb
    mean: arb
    variance: arb


@dataclass(frozen=True)
class CountWalk:
    """The walk with the step sign·(K − slope), for a count K whose `mean` is made on demand.

    K is binomial, or Poisson if it has no `trials`, or negative binomial of the shape −`trials`.
    Elsewhere K and κ stand for the count and the slope times the sign.
    """

    mean: Callable[[], arb]
    trials: Fraction | None
    slope: Slope
    sign: int
    discount: Fraction = Fraction(1)

    @property
    def kappa(self) -> Slope:
        return self.slope * self.sign

    def generating_function(self) -> Callable[[acb], tuple[acb, acb]]:
        """z ↦ f(z) and z·f′(z)/f(z)."""
        trials = acb(ball(self.trials or 1))
        chance = acb(self.mean()) / trials
        failure = 1 - chance
        discount = acb(ball(self.discount))
        signed_trials = self.sign * trials

        def at(z: acb) -> tuple[acb, acb]:
            success = chance * z if self.sign > 0 else chance / z
            if self.trials is None:
                return discount * (success - chance).exp(), signed_trials * success
            one_trial = failure + success
            return discount * one_trial**trials, signed_trials * success / one_trial

        return at

    def circles(self) -> Callable[[arb], Circle]:
        """The Circle at each depth −log r. Its ψ is not finite where f diverges."""
        mean = self.mean()
        trials = ball(self.trials or 1)
        kappa = self.kappa.ball()
        log_discount = log(self.discount)

        def at(depth: arb) -> Circle:
            exponent = -self.sign * depth
            excess = mean * exponent.expm1()
            tilted = mean * exponent.exp()
            if self.trials is None:
                return Circle(log_discount + excess + kappa * depth, tilted, tilted)
            psi = log_discount + trials * (excess / trials).log1p() + kappa * depth
            one_trial = 1 + excess / trials
            return Circle(psi, tilted / one_trial, tilted * (1 - mean / trials) / one_trial**2)

        return at

    def damping(self, sine: arb, variance: arb) -> arb:
        """At most log f(|z|) − log|f(z)|, where `sine` is sin²(arg z/2). It rises with both."""
        if self.trials is None or self.trials > 0:
            return 2 * sine * variance
        shape = ball(-self.trials)
        return shape / 2 * (4 * sine * variance / shape).log1p()


class EdgePoint(NamedTuple):
    depth: arb  # −log|z|
    sine: arb  # sin²(arg z/2)


class Ring(NamedTuple):
    """The image of the strip 0 ≤ Im u ≤ τ under z = −e^−depth·exp(2i·am u), which has period 2K.

    The `modulus` is k′ = √(1 − k²), and the `height` is sn(τ, k′). All three numbers are exact.
    """

    depth: arb
    modulus: arb
    height: arb

    @property
    def greatest_depth(self) -> arb:
        return self.depth + 2 * self.height.atanh()

    @property
    def quarter_period(self) -> arb:
        """K."""
        return arb.pi() / (2 * self.modulus.agm(1))

    @property
    def width(self) -> arb:
        """τ."""
        return acb.elliptic_f(acb(self.height.asin()), acb(self.modulus**2)).real

    def outer_edge(self) -> list[EdgePoint]:
        return [EdgePoint(self.depth, arb(1)), EdgePoint(self.depth, arb(0))]

    def inner_edge(self) -> Iterator[EdgePoint]:
        """Points from arg z = π down to 0. Between them the depth and the sine both fall."""
        _, modulus, height = self
        stretch = (1 - (modulus * height) ** 2) / (1 - height**2)
        yield EdgePoint(self.greatest_depth, arb(1))
        dn = arb(1)
        while (dn := (dn / _PIECE).mid()) > modulus:
            near = (dn - modulus) * (dn + modulus)
            sine = near / (near + (1 - dn * dn) * stretch)
            yield EdgePoint(self.depth + 2 * (height * dn).atanh(), sine)
        yield EdgePoint(self.depth + 2 * (height * modulus).atanh(), arb(0))

    def nodes(self, count: int) -> Iterator[tuple[acb, acb]]:
        """z and its weight in the midpoint rule for (1/2πi)∮ … d log z, on half the middle line.

        The other half is the mirror image, so the rule is the real part of the weighted sum.
        """
        step = self.quarter_period / count
        sn, cn, dn = self._jacobi(acb(step / 2, self.width / 2))
        s, c, d = self._jacobi(acb(step))
        m = 1 - self.modulus**2
        cd, sd, msc, mss = c * d, s * d, m * s * c, m * s * s
        radius = acb(-(-self.depth).exp())
        weight = acb(2 * step / arb.pi())
        one, i = acb(1), acb(0, 1)
        for _ in range(count):
            root = cn + i * sn  # exp(i·am u)
            yield radius * root * root, weight * dn
            divisor = one - mss * sn * sn  # of the addition theorem
            sn, cn, dn = (
                (cd * sn + s * cn * dn) / divisor,
                (c * cn - sd * sn * dn) / divisor,
                (d * dn - msc * sn * cn) / divisor,
            )

    def _jacobi(self, u: acb) -> tuple[acb, acb, acb]:
        """sn, cn and dn, as quotients of theta functions."""
        periods_ratio = acb(0, self.modulus.agm(1) / (1 - self.modulus**2).sqrt().agm(1))
        theta: Any = acb.modular_theta  # its stub has one argument too many
        _, zero2, zero3, zero4 = theta(acb(0), periods_ratio)
        one, two, three, four = theta(u / (2 * self.quarter_period), periods_ratio)
        return (
            zero3 * one / (zero2 * four),
            zero4 * two / (zero2 * four),
            zero4 * three / (zero3 * four),
        )


class RingBounds(NamedTuple):
    """Throughout a ring, q ≤ 1 − `gap` and q·(|z·f′/f − κ| + 1) ≤ `size`."""

    gap: arb
    size: arb


def bounds_on(ring: Ring, walk: CountWalk, budget: Budget) -> RingBounds | None:
    """From the two edges, by the maximum principle. None unless the balls prove q < 1."""
    circle_at = walk.circles()
    log_q = arb.neg_inf()
    mean = arb(0)
    for edge in (ring.inner_edge(), ring.outer_edge()):
        points = ((circle_at(point.depth), point.sine) for point in edge)
        for (first, _), (second, least_sine) in itertools.pairwise(points):
            budget.check()
            # Along a piece ψ is convex, the variance is least at an end, the mean monotone.
            damping = walk.damping(least_sine, first.variance.min(second.variance))
            on_piece = first.psi.max(second.psi) - damping
            if not on_piece < 0:
                return None
            log_q = log_q.max(on_piece.upper())
            mean = mean.max(first.mean).max(second.mean)
    size = error_term(2 * mean + abs(walk.slope.ball()) + 1)
    return RingBounds((-log_q.expm1()).lower(), size.upper())


def crossing_depth(walk: CountWalk, budget: Budget) -> arb | None:
    """An exact depth near the greatest with ψ < 0. None if the precision is too low to tell."""
    circle_at = walk.circles()
    depth = arb(GREATEST_DEPTH)
    for _ in range(ctx.prec // 2):
        budget.check()
        if circle_at(depth).psi < 0:
            break
        depth /= 2
    else:
        return None
    while (deeper := (depth * _PIECE).mid()) < GREATEST_DEPTH and circle_at(deeper).psi < 0:
        depth = deeper
    return depth if circle_at(depth / 8).psi.rel_accuracy_bits() > _SURE_BITS else None


def fitted_ring(walk: CountWalk, depth: arb, budget: Budget) -> tuple[Ring, RingBounds]:
    """The widest that we can prove, for this crossing depth. A thin one is a circle with ψ < 0."""
    height = arb(GREATEST_HEIGHT)
    while True:
        modulus = ((0.4 * depth).tanh() / height).min(arb(0.9)).mid()  # the pinch lies in the depth
        ring = Ring(depth / 8, modulus, height)
        if bounds := bounds_on(ring, walk, budget):
            return ring, bounds
        height = (height / _PIECE).mid()
