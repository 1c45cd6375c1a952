"""f1 of Thompson sampling at log-odds s ≤ 0, by two nested trapezoid sums of one step k.

With z = 1/4 + iv, w = 3/4 + it and L = log(b/a),
    h(z) = (1/2) ∫ L(w)·(i·tanh π(v − t) − cot πw) dt,
    f1(s) = (1/2) ∫ exp(h(z) − zs) / (b(z)·sin πz) dv.
The bounds hold for any step and cuts; see docs/methods/thompson.md.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, arb_poly

from keener.exact.numbers.balls import (
    error_term,
    inverse_expm1,
    log,
    precision,
    total,
    up_to,
    within,
)
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.polynomials import product

from ...control.budget import Budget, checked
from ...control.method import Inapplicable, Method
from .sizes import HALF_WIDTH, MARGIN, Planner, Sizes, decay_rate
from .symbols import Symbols

_SHARE_FOR_PLANNING = 0.1


class OuterSum(NamedTuple):
    """All of the outer sum that does not depend on s."""

    step: arb
    weights: list[acb]  # k·e^h/(b·sin πz) at v = 0, k, … Y, with half of the first
    aliasing: arb  # 2ε/m
    tail: arb  # exp(Re h(1/4 + iY) − πY)/m^(3/2)

    def at(self, s: arb, budget: Budget) -> arb:
        """The step adds between 0 and aliasing·e^(−s/2), and the cut at most tail·e^(−s/4)."""
        angle = self.step * s
        partial = arb(0)
        for j in checked(range(len(self.weights)), budget):
            sine, cosine = (j * angle).sin_cos()
            partial += self.weights[j].real * cosine + self.weights[j].imag * sine
        scale = (-s / 4).exp()
        step_excess = error_term(self.aliasing * scale * scale)
        beyond_cut = error_term(self.tail * scale)
        return partial * scale - up_to(step_excess) + within(beyond_cut)


class ThompsonIntegral(Method[list[Interval]]):
    """f1 at each of the `odds`, which are at most 1. Its bits are relative to f1."""

    name = "mellin"

    def __init__(self, symbols: Symbols, odds: list[Fraction], budget: Budget) -> None:
        if not symbols.least > 0:
            raise Inapplicable
        self.symbols = symbols
        self.odds = odds
        with precision(64):
            depth = -float(log(min(odds)))
        self.planner = Planner(symbols, depth, len(odds), budget.share(_SHARE_FOR_PLANNING))

    def cost(self, bits: int) -> float:
        return self.planner.cost(bits)

    def working_bits(self, bits: int) -> int:
        return self.planner.sizes(bits).bits

    def _run(self, bits: int, budget: Budget) -> list[Interval]:
        sizes = self.planner.sizes(bits)
        samples, last = _sample(self.symbols, sizes, budget)
        outer = outer_sum(self.symbols, arb(sizes.step), samples, last, budget)
        return [Interval.of(outer.at(log(y), budget)) for y in self.odds]


def _sample(symbols: Symbols, sizes: Sizes, budget: Budget) -> tuple[list[acb], int]:
    """L at t = 0, k, … Y′, and the number Y/k of the node at which to cut the outer sum."""
    step = arb(sizes.step)
    samples: list[acb] = []
    decay = 0.0
    while decay < sizes.decay and len(samples) < sizes.most_nodes:
        budget.check()
        samples.append(symbols.log_ratio(acb(0.75, len(samples) * step)))
        decay += sizes.step * decay_rate(samples[-1])
    last = len(samples)
    for j in checked(range(last, last + math.ceil(MARGIN / sizes.step) + 1), budget):
        samples.append(symbols.log_ratio(acb(0.75, j * step)))
    return samples, last


def outer_sum(
    symbols: Symbols, step: arb, samples: list[acb], last: int, budget: Budget
) -> OuterSum:
    """The nodes at −v are the conjugates of those at v, so only real parts will count."""
    least = symbols.least
    exponents = inner_sums(samples, step, last, least, budget)
    weights = []
    for j in checked(range(last + 1), budget):
        z = acb(0.25, j * step)
        weights.append(step * exponents[j].exp() / (symbols.b(z) * z.sin_pi()))
    weights[0] /= 2
    at_cut = (exponents[last].real.upper() - arb.pi() * step * last).exp()
    return OuterSum(step, weights, 2 * _epsilon(step) / least, at_cut / (least * least.sqrt()))


def inner_sums(samples: list[acb], step: arb, last: int, least: arb, budget: Budget) -> list[acb]:
    """h at v = 0, k, … Y, from L at t = 0, k, … Y′, where Y ≤ Y′.

    With |L| ≤ Λ = −2·log m, the step costs at most 64Λ(1 + v)ε, and the cut Λ·e^(−2π(Y′ − v)).
    """
    size = -2 * least.log()
    epsilon = _epsilon(step)
    turn = 2 * arb.pi() * step
    end = len(samples) - 1
    with_cotangent = _cotangent_sum(samples, step, budget)
    with_tanh = _tanh_sums(samples, step, last, budget)
    exponents = []
    for j in checked(range(last + 1), budget):
        step_error = error_term(64 * size * (1 + j * step) * epsilon)
        cut_error = error_term(size * (turn * (j - end)).exp())
        error = within(step_error + cut_error)
        exponents.append(step / 2 * (with_tanh[j] - with_cotangent) + acb(error, error))
    return exponents


def _cotangent_sum(samples: list[acb], step: arb, budget: Budget) -> arb:
    """Σ L(w)·cot πw over |t| ≤ Y′. The terms at ±t are conjugate."""
    partial = arb(0)
    for j in checked(range(len(samples)), budget):
        term = (samples[j] * acb(0.75, j * step).cot_pi()).real
        partial += 2 * term if j else term
    return partial


def _tanh_sums(samples: list[acb], step: arb, last: int, budget: Budget) -> list[acb]:
    """Σ L(w)·i·tanh π(v − t) over |t| ≤ Y′, for each v, as the coefficients of one product.

    A kernel of one sign halves the work, so we add 2 to it, and take off the real 2·ΣL.
    """
    end = len(samples) - 1
    both_sides = [value.conjugate() for value in samples[:0:-1]] + samples
    angle = arb.pi() * step
    rising = [(j * angle).tanh() for j in checked(range(end + last + 1), budget)]
    kernel = arb_poly([2 - value for value in rising[end:0:-1]] + [2 + value for value in rising])
    real = product(arb_poly([value.real for value in both_sides]), kernel)
    budget.check()
    imag = product(arb_poly([value.imag for value in both_sides]), kernel)
    added = 2 * total(value.real for value in both_sides)
    return [acb(-imag[2 * end + j], real[2 * end + j] - added) for j in range(last + 1)]


def _epsilon(step: arb) -> arb:
    """ε = 1/(e^(2πα/k) − 1)."""
    return inverse_expm1(2 * arb.pi() * HALF_WIDTH / step)
