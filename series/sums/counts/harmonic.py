"""Partial sums of Σ βⁿ/n, continued to real arguments."""

import math

from flint import arb, ctx

from keener.exact.numbers.balls import error_term, precision, within


def harmonic(count: int, rate: arb) -> arb:
    """Σ_{n≤count} βⁿ/n for β = e^−rate, accurate once `count` passes the working precision."""
    whole = arb.const_euler() if rate.is_zero() else -(-(-rate).expm1()).log()
    return whole - remainder(arb(count + 1), rate)


def remainder(z: arb, rate: arb) -> arb:
    """τ(z) = Σ_{j≥0} β^(z+j)/(z+j), or −ψ(z), which differs by a constant, at β = 1.

    With x = rate·z, τ(z) = E₁(x) + β^z/(2z) + Σ_{0<j<J} B₂ⱼ·Γ(2j, x)/((2j)!·z^(2j)),
    to within |B₂ⱼ|/(2J·z^(2J)) at j = J.
    """
    if rate.is_zero():
        return -z.digamma()
    x = z * rate
    power = (-x).exp()
    value = _exponential_integral(x) + power / (2 * z)
    negligible = arb(2) ** -ctx.prec
    k = 2  # 2j
    poisson_term = power * x  # e^−x·x^(k−1)/(k − 1)!
    poisson_sum = power + poisson_term  # Γ(k, x)/(k − 1)!, which is at most 1
    while True:
        coefficient = arb.bernoulli(k) / (k * z**k)
        if abs(coefficient) < negligible or not k < 6 * z:  # the terms are least near k = 2πz
            first_omitted = error_term(coefficient)
            return value + within(first_omitted)
        value += coefficient * poisson_sum
        for j in (k, k + 1):
            poisson_term *= x / j
            poisson_sum += poisson_term
        k += 2


def _exponential_integral(x: arb) -> arb:
    """E₁ at the midpoint, where Arb keeps its accuracy, and |E₁′| ≤ 1/x for the rest.

    It is taken as −Ei(−x), since Arb's `expint` can need minutes when x is near the precision.
    """
    if x > ctx.prec:
        whole_value = error_term((-x).exp() / x)  # 0 < E₁(x) < e^−x/x
        return within(whole_value)
    cancelled_bits = math.ceil(3 * min(float(x), ctx.prec))
    with precision(ctx.prec + cancelled_bits):
        off_centre = error_term(x.rad() / x)
        return -(-x.mid()).ei() + within(off_centre)
