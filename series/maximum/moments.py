"""From A₊ to the ladder heights and the maximum, and their simple bounds.

The mean is at most 0, and lengths are in the law's own units. See docs/methods/walks.md.
"""

import math
from fractions import Fraction

from flint import arb

from keener.exact.numbers.interval import NONNEGATIVE, UNIT, Interval

from ..factor.lundberg import slope_at_root
from ..factor.wiener_hopf import LadderFactor
from ..laws.law import StepLaw
from ..numerics.power_series import exponential, times

ORDERS = range(1, 5)


def from_factor(law: StepLaw, factor: LadderFactor) -> dict[str, Interval]:
    """1 − h₊ = e^−A₊ and 1 − h₋ = (1 − φ)·e^(Z+A₊), and A₊ − A₊(0) generates M's cumulants."""
    constant = factor.upper[0]
    phi = [term.ball() for term in law.taylor(len(ORDERS) + 2)]
    inverse = exponential([-term for term in factor.upper])
    if law.drift:
        rising = [-term for term in inverse[1:]]
        quotient = [-term for term in phi[1:]]  # (1 − φ)/u
    else:  # e^−A₊ has the further factor −u
        rising = inverse
        quotient = phi[2:]  # (1 − φ)/(−u²)
    falling = times(quotient, exponential(factor.upper))
    falling = [term * (-1) ** k for k, term in enumerate(falling)]  # for |H|
    found = _heights("up", rising, Interval.exp(-constant))
    found |= _heights("down", falling, Interval.exp(constant + factor.tie))
    if law.drift:
        found["max_zero"] = Interval.exp(-constant)
        found["max_mean"] = Interval.of(factor.upper[1])
        found["max_variance"] = Interval.of(2 * factor.upper[2])
    return found


def _heights(side: str, terms: list[arb], multiple: Interval) -> dict[str, Interval]:
    """The k-th moment over k! is `multiple` times the k-th of the terms."""
    found = {
        f"{side}_moment_{k}": multiple * Interval.of(terms[k - 1]) * math.factorial(k)
        for k in ORDERS
    }
    first, second = (Interval.of(term) & NONNEGATIVE for term in terms[:2])
    return found | {f"{side}_rho": second / first}


def cramer(law: StepLaw, factor: LadderFactor, root: arb) -> Interval:
    """E e^(uM) has the residue −R at γ, where R = e^(−G−Z−A₋(γ))/φ′(γ)."""
    divisor = slope_at_root(law, root) * (root.expm1() if law.span else root)
    return Interval.exp(-factor.upper[0] - factor.lower) / (Interval.of(divisor) & NONNEGATIVE)


def never_rising(law: StepLaw) -> dict[str, Interval]:
    """M = 0, and the first step that is not 0 is the descending height."""
    found = {f"up_moment_{k}": Interval.of(0) for k in ORDERS}
    found |= {"max_zero": Interval.of(1), "max_mean": Interval.of(0)}
    found["max_variance"] = Interval.of(0)
    if not law.falls:
        return found | {f"down_moment_{k}": Interval.of(0) for k in ORDERS}
    moves = Interval.of(1)
    if law.support().high.point == 0:
        moves -= law.top_mass()
    terms = (-law).taylor(len(ORDERS) + 1)
    found |= {f"down_moment_{k}": terms[k] * math.factorial(k) / moves for k in ORDERS}
    return found | {"down_rho": terms[2] / terms[1]}


def simple_bounds(law: StepLaw, exponent: Interval) -> dict[str, Interval]:
    """For a walk that moves both ways. Under a drift, `exponent` holds γ."""
    lowest, highest = law.support()
    found = _within_a_step("up", highest) | _within_a_step("down", -lowest)
    if not law.drift:
        return found
    _, mean, variance = law.cumulants(3)
    for k in ORDERS:  # E[e^(γH); H exists] = 1
        found[f"up_moment_{k}"] &= _at_most(math.factorial(k) / _power(exponent, k))
    found["down_moment_1"] &= Interval(max(-mean.upper, Fraction(0)), math.inf)  # Wald
    # Lundberg: e^(−γ(x + highest)) ≤ P(M > x) ≤ e^(−γx).
    least = Interval.exp(-(exponent * highest).ball()).lower
    kingman = _at_most(variance / (-2 * mean & NONNEGATIVE))
    found["max_mean"] = Interval(least, Fraction(1)) / exponent & kingman
    found["max_variance"] = _at_most(2 / _power(exponent, 2))
    return found | {"max_zero": UNIT, "cramer": Interval(least, Fraction(1)), "lundberg": exponent}


def _within_a_step(side: str, longest: Interval) -> dict[str, Interval]:
    """A ladder height is no longer than the step that makes it."""
    found = {f"{side}_moment_{k}": _at_most(_power(longest, k)) for k in ORDERS}
    return found | {f"{side}_rho": _at_most(longest / 2)}


def _at_most(bound: Interval) -> Interval:
    return Interval(Fraction(0), bound.upper)


def _power(base: Interval, exponent: int) -> Interval:
    return math.prod([base] * exponent, start=Interval.of(1))
