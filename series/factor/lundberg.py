"""φ on the real axis: where a contour starts, and Lundberg's exponent; see docs/methods/walks.md.

log φ is convex and 0 at 0. If the mean is negative and a step can be positive, it falls to a
minimum, and is back at 0 at the exponent γ, before any pole.
"""

import functools
import math
from collections.abc import Hashable
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb, ctx

from keener.exact.numbers.balls import ball, magnitude, precision

from ..control.budget import Budget
from ..laws.law import StepLaw, StepTransform
from ..numerics.convex import root_brackets

_FIRST_BITS = 96
_SURE_BITS = 32


class Saddle(NamedTuple):
    """An exact c > 0 with φ(c) < 1, and L(c) = −log(1 − φ(c)), which loses `guard` bits."""

    c: arb
    size: arb
    guard: int


class ZeroDisc(NamedTuple):
    """At zero drift, |φ(s) − 1 − vs²/2| < v|s|²/2 for 0 < |s| ≤ radius ≤ 1, where v = E X²."""

    radius: arb
    guard: int


def natural_scale(law: StepLaw) -> arb:
    """A power of two near 1/√(E X²)."""
    with precision(_FIRST_BITS):
        return arb(2) ** -magnitude(ball(Fraction(law.taylor(3)[2].upper)).sqrt())


def saddle(law: StepLaw, budget: Budget) -> Saddle:
    """Near the minimum of φ, so that the integrand is about as large as its integral."""
    start = natural_scale(law)
    bits = _FIRST_BITS
    while True:
        with precision(bits):
            phi = law.transform()
            if (c := _near_minimum(phi, start, budget)) is not None:
                value = phi.real(_rounded(c))
                size = -(-value).log1p()
                kept = min(size.rel_accuracy_bits(), (1 - value).rel_accuracy_bits())
                if kept >= _SURE_BITS:
                    return Saddle(c, size, max(bits - kept, 0) + c.bits())
        bits *= 2


def disc(law: StepLaw, budget: Budget) -> ZeroDisc:
    """If |φ| ≤ B for |s| ≤ b, the terms past s² sum to at most 2B|s|³/b³ for |s| ≤ b/2."""
    scale = natural_scale(law)
    means = sum(abs(piece.cgf_series(2)[1]).upper for piece in law.pieces)
    cancelled = max(math.ceil(means).bit_length() + magnitude(scale), 0)
    bits = _FIRST_BITS + cancelled
    while (found := _bounded_circle(law, scale, bits, budget)) is None:
        bits *= 2
    b, bound = found
    with precision(bits):
        square = law.cumulants(3)[2].ball()
        most = (square * b**3 / (5 * bound)).min(b / 2).min(arb(1))
        radius = arb(2) ** (magnitude(most.lower()) - 1)
    lost = max(bits - bound.rel_accuracy_bits(), cancelled)
    return ZeroDisc(radius, lost + 2 * max(magnitude(scale) - magnitude(radius), 0))


def _bounded_circle(law: StepLaw, scale: arb, bits: int, budget: Budget) -> tuple[arb, arb] | None:
    """A radius b, and B = φ(b) + φ(−b) < 10. None if these bits are too few."""
    with precision(bits):
        right = law.transform()
        left = (-law).transform()
        for halvings in range(bits):
            budget.check()
            b = scale / 2**halvings
            bound = right.real(_rounded(b)) + left.real(_rounded(b))
            if bound < 10 and bound.rel_accuracy_bits() >= _SURE_BITS:
                return b, bound
    return None


def _rounded(point: arb) -> arb:
    """With a rounding error, as a path's nodes have. An exact point may hide what cancels."""
    return point * arb.pi() / arb.pi()


def lundberg(law: StepLaw, saddle: Saddle, budget: Budget) -> arb:
    """γ, as narrow as the working precision and the time allow. The ball may touch a pole."""
    first_bits = _FIRST_BITS + saddle.guard
    high, bits = _past_root(law, saddle.c, first_bits, budget)
    last_bits = ctx.prec + bits - first_bits  # the pieces may cancel more at γ than at c
    with precision(bits):
        low, high = _closed_in(law.transform(), saddle.c, high, budget)
    while bits < last_bits and budget.left > 0:
        bits = min(2 * bits, last_bits)
        with precision(bits):
            phi = law.transform()
            if phi.poles:  # the upper end may have been a pole's, at the lower precision
                high = functools.reduce(arb.min, phi.poles, high).upper()
            low, high = _closed_in(phi, low, high, budget)
    return low.union(high)


def _closed_in(phi: StepTransform, low: arb, high: arb, budget: Budget) -> tuple[arb, arb]:
    """Ends round γ that the working precision cannot bring much nearer."""
    slope = functools.partial(_real_slope, phi)
    for ends in root_brackets(lambda s: phi.real(s).log(), low, high, slope):
        if budget.left <= 0:
            return ends
    return ends


def slope_at_root(law: StepLaw, root: arb) -> arb:
    """φ′(γ), which may not be finite if γ cannot be told from a pole."""
    names = (form.name for piece in law.pieces if (form := piece.polar_form()))
    slopes = [_real_slope(law.transform(), root)]
    slopes += [_slope_by_gap(law, name, acb(root)).real for name in dict.fromkeys(names)]
    finite = (slope for slope in slopes if slope.is_finite())
    return min(finite, key=arb.rad, default=arb("nan"))


def _slope_by_gap(law: StepLaw, name: Hashable, root: acb) -> acb:
    """If φ = regular/gap^order, then gap(γ) = regular(γ)^(1/order), where nothing cancels."""
    forms = []
    factors = []
    for piece in law.pieces:
        if (form := piece.polar_form()) and form.name == name:
            forms.append(form)
            factors.append(form.regular)
        else:
            factors.append(piece.transform())
    order = ball(sum((form.order for form in forms), Fraction(0)))
    regular = math.prod((factor.value(root).real for factor in factors), start=arb(1))
    gap = regular ** (1 / order)
    return sum((factor.slope(root) for factor in factors), order * forms[0].fall(root) / gap)


def _real_slope(phi: StepTransform, s: arb) -> arb:
    return phi.slope(acb(s)).real if all(s < pole for pole in phi.poles) else arb("nan")


def _near_minimum(phi: StepTransform, start: arb, budget: Budget) -> arb | None:
    """By bisection on the sign of φ′. None if the working precision is too low."""
    left = arb(0)
    right = start
    while _real_slope(phi, right) < 0:
        budget.check()
        right *= 2
    for _ in range(ctx.prec):
        budget.check()
        middle = ((left + right) / 2).mid()
        slope = _real_slope(phi, middle)
        if not slope < 0:
            right = middle
            continue
        left = middle
        depth = -phi.real(left).log()
        if -4 * slope * (right - left) < depth.min(arb(1)):  # log φ falls little further
            return left
    return None


def _past_root(law: StepLaw, c: arb, bits: int, budget: Budget) -> tuple[arb, int]:
    """An exact point above γ, where φ > 1 or past a pole, and the bits that it took to tell."""
    with precision(bits):
        phi = law.transform()
        step = c / 2 ** c.bits()
        while all(c + step < pole for pole in phi.poles):
            high: arb = (c + step).mid()
            value = phi.real(_rounded(high))
            is_accurate = value.rel_accuracy_bits() >= _SURE_BITS
            if value > 1 and is_accurate:
                return high, bits
            budget.check()
            if not (value < 1 or is_accurate):
                return _past_root(law, c, 2 * bits, budget)
            step *= 2
        return functools.reduce(arb.min, phi.poles).upper(), bits
