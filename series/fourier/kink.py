"""The kink f(x) = e^(−|x|/2), its periodisation f_P, and the cosine polynomials that bracket f_P.

See docs/methods/sandwich.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from flint import acb, arb

from keener.exact.numbers.balls import ball, error_term, magnitude

_TILT = Fraction(63, 128)


def aliasing(transform: Callable[[acb], acb], period: Fraction) -> arb:
    """0 ≤ ∫(f_P − f) dM ≤ [G(1/2 + θ) + G(1/2 − θ)]/(e^(θP) − 1), for G = −log(1 − transform)."""

    def tilted_mass(tilt: Fraction) -> arb:
        value = transform(acb(ball(Fraction(1, 2) + tilt))).real
        return -(-value).log1p()

    both_tilts = tilted_mass(_TILT) + tilted_mass(-_TILT)
    return error_term(both_tilts / ball(_TILT * period).expm1())


def long_period(transform: Callable[[acb], acb], bits: int) -> Fraction:
    """A period, at least 8, whose aliasing is a small part of 2^−bits."""
    at_one = aliasing(transform, Fraction(1))
    excess = bits + 5 + (magnitude(at_one) if at_one.is_finite() else 10)
    return Fraction(max(8, math.ceil(excess * math.log(2) / _TILT)))


class Extremals(NamedTuple):
    """Graham and Vaaler's T_L ≤ f_P ≤ T_U of degree below n, in balls or in doubles.

    Their weights at τ = j/n are L(τ) and U(τ). Below, `rest` is 1 − τ, s = sin πτ and c = cos πτ.
    """

    sinh: Any  # of a = P/4n
    cosh: Any
    slope: Any  # a/π

    @classmethod
    def of(cls, period: Fraction | int, size: int) -> Extremals:
        a = ball(Fraction(period, 4 * size))
        return cls(a.sinh(), a.cosh(), a / arb.pi())

    def pair(self, near: Any, far: Any, rest: Any, tau: Any, s: Any, c: Any) -> tuple[Any, Any]:
        """K(τ)·near + K(1 − τ)·far, for K = L and for K = U."""
        sinh, cosh, slope = self
        inverse = 1 / (sinh * sinh + s * s)
        sloped = slope * s
        first = rest * near
        second = tau * far
        lower = c * sinh * (first - second) + cosh * sloped * (near + far)
        upper = sinh * cosh * (first + second) + c * sloped * (near - far)
        return lower * inverse, upper * inverse

    def weights(self, rest: Any, s: Any, c: Any) -> tuple[Any, Any]:
        """L(τ) and U(τ)."""
        return self.pair(1, 0, rest, 0, s, c)
