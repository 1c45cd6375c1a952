"""The error of replacing f(x) = e^(−|x|/2) by its periodisation; see docs/methods/sandwich.md."""

import math
from collections.abc import Callable
from fractions import Fraction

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
