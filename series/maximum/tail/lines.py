"""The four errors of the trapezoid sums, and sizes that make them small; see docs/methods/tail.md.

The outer sum runs on Re u = c, and the inner sums on Re s = c/2.
"""

import bisect
import math
from collections.abc import Callable
from typing import NamedTuple

from flint import acb, arb

from keener.exact.numbers.balls import ball, floor, inverse_expm1

from .problem import TailProblem

_RUNGS_PER_OCTAVE = 16  # the sizes that we choose among
_MOST_OCTAVES = 32
_TERMS_PER_OCTAVE = 1500  # of φ, that planning may evaluate
_INFINITE = arb("inf")


class TrapezoidGrid(NamedTuple):
    """The nodes are the multiples of `step`, up to `outer` and `inner` of them."""

    step: arb
    outer: int
    inner: int


class TwoLines:
    """`gap` is the part of g ≤ γ that lies right of c. A bound is infinite where it fails."""

    def __init__(self, problem: TailProblem, gap: arb) -> None:
        self.problem = problem
        self.phi = problem.law.transform()
        self.root = problem.root.lower()  # g
        self.c = (self.root * (1 - gap)).lower()
        self.at_zero = problem.most_at_zero()
        self.drift = abs(problem.law.cumulants(2)[1].ball())
        largest = problem.law.support().high.upper
        self.free_steps = 1 if largest == math.inf else int(problem.nearest // largest) + 1  # K
        on_edges = self.phi.real(self.c / 8).max(self.phi.real(7 * self.c / 8))
        self.on_strip = -(-on_edges).log1p()  # Λ
        self._weights = [arb(0)]

    def inner_step(self, period: arb) -> arb:
        """In the exponent, over |u|: 8Λ/(c√7·(e^(3cℓ/8) − 1))."""
        return 8 * self.on_strip / (self.c * arb(7).sqrt()) * inverse_expm1(3 * self.c * period / 8)

    def inner_cut(self, outer: arb, inner: arb) -> arb:
        """In the exponent, over |u|: |log(1 − m(T))|/(π(1 + r(T))(T − Y))."""
        last = self.phi.majorant(self.c / 2, inner)
        if not (last < 1 and inner > outer >= 2 * self.c):
            return _INFINITE
        return -(-last).log1p() / (arb.pi() * (1 + self.phi.decay(inner)) * (inner - outer))

    def outer_step(self, period: arb, x: arb) -> arb:
        """The sum is too large by at most 1/(e^(cℓ) − 1) + e^(−gx)/(e^((g−c)ℓ) − 1)."""
        from_below = inverse_expm1(self.c * period)
        from_above = (-self.root * x).exp() * inverse_expm1((self.root - self.c) * period)
        return from_below + from_above

    def outer_cut(self, outer: arb) -> arb:
        """Over e^(−cx): 2e^−G·m(Y)^K/(πK·r(Y)(1 − m(Y)))."""
        last = self.phi.majorant(self.c, outer)
        if not (last < 1 and outer >= 2 * self.c):
            return _INFINITE
        decay = self.free_steps * self.phi.decay(outer)
        return 2 * self.at_zero * last**self.free_steps / (arb.pi() * decay * (1 - last))

    def grid(self, bits: int) -> TrapezoidGrid | None:
        """For a width of about 2^−bits·e^(−gx). The cuts are dear, so they get most of it."""
        farthest = ball(self.problem.farthest)
        allowed = arb(2) ** -(bits + 1) * ((self.c - self.root) * farthest).exp()
        outer = _least(2.1 * self.c, lambda y: self.outer_cut(y) < 0.4 * allowed)
        if outer is None:
            return None
        in_exponent = allowed / self._weight(outer)
        inner = _least(outer, lambda t: self.inner_cut(outer, t) < 0.4 * in_exponent)
        aliasing = 0.1 * allowed * (-self.c * farthest).exp()

        def is_long(period: arb) -> bool:
            outer_is_fine = self.outer_step(period, farthest) < aliasing
            return outer_is_fine and self.inner_step(period) < 0.05 * in_exponent

        period = _least(1 / self.c, is_long)
        if inner is None or period is None:
            return None
        step = (2 * arb.pi() / period).mid()
        outer_nodes = floor(outer / step) + 1
        return TrapezoidGrid(step, outer_nodes, outer_nodes + floor((inner - outer) / step) + 1)

    def _weight(self, outer: arb) -> arb:
        """About ∫|W|·|φ|^K dv/π up to Y, from three samples an octave, or fewer if φ is dear."""
        per_octave = min(3, _TERMS_PER_OCTAVE / self.problem.law.terms)
        ratio = arb(2) ** (1 / arb(per_octave))
        count = floor((16 * outer / (self.root - self.c)).log() / ratio.log()) + 1
        while len(self._weights) <= count:
            height = (self.root - self.c) / 16 * ratio ** len(self._weights)
            u = acb(self.c, height)
            phi = self.phi(u)
            size = (self.drift * abs(u)).min(self.at_zero) / abs(1 - phi)  # about |W|
            share = size * abs(phi).mid() ** self.free_steps * height * ratio.log() / arb.pi()
            self._weights.append((self._weights[-1] + share).mid())
        return self._weights[count]


def _least(start: arb, is_enough: Callable[[arb], bool]) -> arb | None:
    def size(rung: int) -> arb:
        return (start * 2 ** (rung / _RUNGS_PER_OCTAVE)).mid()

    top = _RUNGS_PER_OCTAVE
    while not is_enough(size(top)):
        top *= 2
        if top > _MOST_OCTAVES * _RUNGS_PER_OCTAVE:
            return None
    return size(bisect.bisect_left(range(top), True, key=lambda rung: is_enough(size(rung))))
