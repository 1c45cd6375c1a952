"""Normal arms, by Fourier inversion along a contour on which the integrand decays.

The tilted measure e^(v/2)·ν has the transform Φ(−ζ) = exp(L_A(ζ) − Λ_A(ζ) + Λ_B(ζ)), where
L(t) = −log(1 − β·e^(−d²(t² + 1/4)/2)) and Λ is its Cauchy integral. For u ≥ 0, less the atom at 0,
    ν(u, ∞) and ∫_{v<u} eᵛ dν = e^(∓u/2)/2π · ∫ (Φ − 1)·e^(iζu)/(1/2 ∓ iζ) dζ,
along ζ = sinh(x + iη)/2. Both integrals are trapezoid sums, and on a strip of half-width α such a
sum errs by at most 2M/(e^(2πα/h) − 1).
"""

import itertools
import math
import operator
from fractions import Fraction

from flint import acb, arb, ctx

from keener.exact.numbers.balls import ball, error_term, log, precision, total, within
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.rationals import rough_log

from ..control.budget import MAX_BYTES, Budget
from ..control.method import Inapplicable
from ..control.prices import Price, length, size
from .pair import SINGULAR, Curve, Pair, RiskMethod, ScaledPulls

_OUTER_STRIP = Fraction(36, 100)  # η
_INNER_STRIP = Fraction(16, 100)
_SPARE_NATS = 15


class CauchyIntegral:
    """L and Λ of one arm."""

    def __init__(self, variance: Fraction, discount: Fraction, nats: float, budget: Budget) -> None:
        self.variance = ball(variance)
        self.discount = ball(discount)
        self.shift = self.variance.sqrt()
        self.peak = -(-self.discount * (-self.variance / 16).exp()).log1p()  # p ≥ |L|
        self.decay = (1 + self.peak) * (2 + 5 / self.shift)  # ≥ (|L| + |Λ|)·cosh x
        self.step = _step(_INNER_STRIP, nats)
        count = min(_inner_nodes(variance, nats), _most_nodes())
        self.squares: list[acb] = []
        self.samples: list[acb] = []
        for j in range(count + 1):
            budget.check()
            node = acb(j * self.step)
            self.squares.append(node * node)
            self.samples.append(self.logarithm(node))
        self.samples[0] /= 2
        self.error = self._error(count * self.step)

    def _error(self, last: arb) -> arb:
        """64(p/d)/(e^(2πα/k) − 1) for the step k, and 2p·e^(−d²T²/2)/(d²T) for the last node T."""
        from_the_step = error_term(64 * self.peak / self.shift * _aliased(_INNER_STRIP, self.step))
        gaussian = (-self.variance * last * last / 2).exp()
        past_the_end = error_term(2 * self.peak * gaussian / (self.variance * last))
        return within(from_the_step + past_the_end)

    def logarithm(self, t: acb) -> acb:
        return -(-self.discount * (-self.variance * (t * t + 0.25) / 2).exp()).log1p()

    def at(self, zeta: acb) -> acb:
        """Λ(ζ) = (1/2πi)·∫ L(t)/(t − ζ) dt for Im ζ ≥ 0.176."""
        square = zeta * zeta
        gaps = map(operator.sub, self.squares, itertools.repeat(square))
        value: acb = sum(map(operator.truediv, self.samples, gaps), acb(0))
        return value * zeta * self.step / acb(0, arb.pi()) + acb(self.error, self.error)


class NormalArms(RiskMethod):
    name = "normal"
    lists_atoms = False

    def __init__(self, pair: Pair) -> None:
        super().__init__(pair)
        if not all(arm is SINGULAR or arm.normal_variance for arm in pair.arms):
            raise Inapplicable
        self.variances = [arm.normal_variance for arm in pair.arms]
        least = min((variance for variance in self.variances if variance), default=Fraction(1))
        self.spare = _SPARE_NATS + 4 * max(0.0, -rough_log(least))

    def cost(self, bits: int) -> float:
        nats = bits * math.log(2) + self.spare
        inner = sum(size(_inner_nodes(v, nats)) for v in self.variances if v)
        per_node = Price.outer_node + inner * Price.inner_node
        return _outer_nodes(nats) * per_node * length(bits) + self.cost_afterwards(bits)

    def cost_afterwards(self, bits: int) -> float:
        nodes = _outer_nodes(bits * math.log(2) + self.spare)
        return self.pair.queries.number * nodes * Price.outer_node_query * length(bits)

    def curve(self, bits: int, budget: Budget) -> Curve:
        nats = bits * math.log(2) + self.spare
        working = math.ceil(nats / math.log(2)) + 24
        with precision(working):
            integrals = [
                CauchyIntegral(variance, discount, nats, budget) if variance else None
                for variance, discount in zip(self.variances, self.pair.discounts, strict=True)
            ]
            inversion = Inversion(integrals, nats, budget)

        def shares(y: Fraction) -> ScaledPulls:
            with precision(working):
                return inversion.shares(y)

        return shares


class Inversion:
    """Φ − 1 at the nodes of the contour, for u ≥ 0 and, with the arms exchanged, for u < 0."""

    def __init__(self, integrals: list[CauchyIntegral | None], nats: float, budget: Budget) -> None:
        """A singular arm has no integral: its L and Λ are 0."""
        step = _step(_OUTER_STRIP, nats)
        count = min(_outer_nodes(nats), _most_nodes())
        self.zetas: list[acb] = []
        self.transforms: tuple[list[acb], list[acb]] = [], []
        for j in range(count + 1):
            budget.check()
            point = acb(j * step, ball(_OUTER_STRIP))
            zeta = point.sinh() / 2
            weight = point.cosh() * step / (2 if j == 0 else 1)
            cauchy = [integral.at(zeta) if integral else acb(0) for integral in integrals]
            for own, integral in enumerate(integrals):
                logarithm = integral.logarithm(zeta) if integral else acb(0)
                exponent = logarithm - cauchy[own] + cauchy[1 - own]
                self.transforms[own].append(exponent.expm1() * weight)
            self.zetas.append(zeta)
        present = [integral for integral in integrals if integral]
        self.constant = (-total(integral.at(acb(0, 0.5)).real for integral in present)).exp()
        self.error = self._error(present, step, count * step)

    @staticmethod
    def _error(integrals: list[CauchyIntegral], step: arb, last: arb) -> arb:
        """B₀/(e^(2πα/h) − 1) for the step h, and B₀·e^−X for the last node X."""
        decay = total(integral.decay for integral in integrals)
        peak = total(integral.peak for integral in integrals)
        bound = 2.25 * decay * (1.5 * peak).exp()  # on the strip, |integrand| ≤ B₀/cosh x
        from_the_step = error_term(bound * _aliased(_OUTER_STRIP, step))
        past_the_end = error_term(bound * (-last).exp())
        return within(from_the_step + past_the_end)

    def shares(self, y: Fraction) -> ScaledPulls:
        if y >= 1:
            first, second = self._integrals(log(y), self.transforms[0])
        else:
            second, first = self._integrals(-log(y), self.transforms[1])
        # The unit atom of ν at 0 lies in [u, ∞) or below u.
        if y <= 1:
            first += 1
        else:
            second += 1
        jump = arb(1 if y == 1 else 0)
        values = first, second, ball(y) * first + second, jump
        return ScaledPulls(*(Interval.of(self.constant * value) for value in values))

    def _integrals(self, u: arb, transform: list[acb]) -> tuple[arb, arb]:
        """ν(u, ∞) and ∫_{v<u} eᵛ dν, without the atom at 0, for u ≥ 0."""
        beyond = before = acb(0)
        for zeta, weighted in zip(self.zetas, transform, strict=True):
            turned = zeta * acb(0, 1)
            term = weighted * (turned * u).exp()
            beyond += term / (1 - 2 * turned)
            before += term / (1 + 2 * turned)
        root = (u / 2).exp()
        far = (beyond.real / arb.pi() + self.error) / root
        near = (before.real / arb.pi() + self.error) * root
        return far, near


def _aliased(strip: Fraction, step: arb) -> arb:
    """1/(e^(2πα/h) − 1)."""
    return 1 / (2 * arb.pi() * ball(strip) / step).expm1()


# What follows only chooses sizes.


def _step(strip: Fraction, nats: float) -> arb:
    return arb(2 * math.pi * float(strip) / nats)


def _most_nodes() -> int:
    """How many nodes each integral may have: the three hold seven complex balls a node."""
    return MAX_BYTES // (7 * (200 + ctx.prec // 4))


def _inner_nodes(variance: Fraction, nats: float) -> int:
    span = Fraction(2 * nats**3 / (2 * math.pi * float(_INNER_STRIP)) ** 2) / variance
    return math.isqrt(int(span)) + 1


def _outer_nodes(nats: float) -> int:
    return math.ceil(nats * nats / (2 * math.pi * float(_OUTER_STRIP)))
