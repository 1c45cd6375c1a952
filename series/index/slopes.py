"""Derivatives of the index, by finite differences with proved remainders.

See docs/methods/slopes.md.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.balls import error_term, precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..arms.arm import ArmLaw
from ..control.budget import Budget
from ..control.method import Work
from .choosing import sum_series
from .spitzer import Series
from .value import Index, index, work_of

_ROUGH_BITS = 4
_SPARE_BITS = 10
_MOST_STEPS = 6
_EITHER_SIGN = Interval(Fraction(-1), Fraction(1))
_ANY = Interval(-math.inf, math.inf)


class Slopes(NamedTuple):
    """A value, and its derivatives from the left and from the right."""

    value: Interval
    left: Interval
    right: Interval
    work: list[Work]


def leading_zeros(number: Fraction | float) -> int:
    """About −log₂ of a positive fraction."""
    top, bottom = number.as_integer_ratio()
    return bottom.bit_length() - top.bit_length()


def constant(arm: ArmLaw, discount: Fraction, bits: int, budget: Budget, name: str) -> Slopes:
    """V, against a number on which it does not depend."""
    value, work = index(arm, discount, bits, budget, name)
    return Slopes(value, Interval.of(0), Interval.of(0), [work])


def in_discount(arm: ArmLaw, discount: Fraction, bits: int, budget: Budget, name: str) -> Slopes:
    """V and dV/dβ, to an absolute error of about 2^−bits."""
    rough, work = index(arm, discount, _ROUGH_BITS, budget.share(1 / 8), name)
    if arm.finite:
        first_term = sum(map(min, arm.finite.atoms), Fraction(0))
        if discount == 0 or first_term in (0, 1):  # V′(0) = −m₁, and in the other cases V is linear
            return Slopes(rough, Interval.of(-first_term), Interval.of(-first_term), [work])

    def at(beta: Fraction, bits: int, budget: Budget) -> Index:
        return index(arm, beta, bits, budget, name)

    found = _differentiated(at, discount, Fraction(rough.lower), bits, budget)
    slope = found.left & Interval(Fraction(-4), Fraction(0))
    return Slopes(found.value, slope, slope, found.work)


def _differentiated(
    function: Callable[[Fraction, int, Budget], Index],
    discount: Fraction,
    least_index: Fraction,
    bits: int,
    budget: Budget,
) -> Slopes:
    """Newton's forward differences, for a function of β with |f⁽ᵏ⁾|/k! ≤ 2(4/V)ᵏ.

    With j steps of h they are off by at most 2·j!·|h|ʲ(4/V)^(j+1), for V at the largest node.
    """
    steps = min(2 + bits // 24, _MOST_STEPS)
    is_forward = 2 * discount < 1  # the nodes span at most 1/4, and V ≥ 1 − β
    least = Fraction(1, 4) if is_forward else max(least_index, 1 - discount)
    bits += (bits + leading_zeros(least or 1)) // steps + _SPARE_BITS
    samples = [function(discount, bits, budget.share(1 / (steps + 1)))]
    here = samples[0].value
    if not least or here.width == math.inf:
        return Slopes(here, _ANY, _ANY, [samples[0].work])

    noise = max(here.width, least / 2**bits)
    halvings = leading_zeros(least / 16) + leading_zeros(noise) // (steps + 1)
    step = Fraction(1 if is_forward else -1, max(2 ** max(halvings, 0), 4 * steps))
    for i in range(1, steps + 1):
        samples.append(function(discount + i * step, bits, budget.share(1 / (steps + 1 - i))))
    slope = Interval.of(0)
    for i in range(1, steps + 1):
        slope -= (samples[i].value - here) * ((-1) ** i * math.comb(steps, i) / (i * step))
    remainder = 2 * math.factorial(steps) * abs(step) ** steps * (4 / least) ** (steps + 1)
    slope += _EITHER_SIGN * error_term(remainder)
    return Slopes(here, slope, slope, [sample.work for sample in samples])


class Trials(NamedTuple):
    """An arm of `size` trials, whose rate is `rate` in one state and `other` in the other.

    0 < rate < 1, and the two differ. `arm_at` gives the arm with another value for `rate`.
    """

    size: int
    rate: Fraction
    other: Fraction
    arm_at: Callable[[Fraction], ArmLaw]


def in_rate(trials: Trials, discount: Fraction, bits: int, budget: Budget, name: str) -> Slopes:
    """V and its one-sided derivatives in the rate p, to a relative error of about 2^−bits.

    For either derivative, V(p + h) ≥ V + V′h − V·t² if t = 4·size·|h|/(V·min(p, 1 − p)) ≤ 1/8.
    """
    rate = trials.rate
    rough, work = index(trials.arm_at(rate), discount, _ROUGH_BITS, budget.share(1 / 8), name)
    if not (least := Fraction(rough.lower)):
        return Slopes(rough, _ANY, _ANY, [work])
    reach = least * min(rate, 1 - rate) / (4 * trials.size)  # the h at which t = 1
    kink, kink_work = _kink(trials, discount, least, bits + 4, budget.share(1 / 3), name)

    bits = 2 * bits + leading_zeros(reach) + _SPARE_BITS
    here = index(trials.arm_at(rate), discount, bits, budget.share(1 / 3), name)
    noise = max(here.value.width / least, Fraction(1, 2**bits))
    step = Fraction(1, 2 ** (leading_zeros(reach) + max(leading_zeros(noise) // 2, 4)))
    before = index(trials.arm_at(rate - step), discount, bits, budget.share(1 / 2), name)
    after = index(trials.arm_at(rate + step), discount, bits, budget, name)

    value = here.value
    slack = value * error_term((step / reach) ** 2)
    least_left = ((value - before.value - slack) / step).lower
    most_right = ((after.value - value + slack) / step).upper
    both = Interval(least_left, most_right)
    jump = value * kink  # at most the right derivative less the left one
    work_done = [here.work, before.work, after.work, *kink_work]
    return Slopes(value, both & (both - jump), both & (both + jump), work_done)


def _kink(
    trials: Trials, discount: Fraction, least_index: Fraction, bits: int, budget: Budget, name: str
) -> tuple[Interval, list[Work]]:
    """The jump of (log V)′: size·|w − p|/(p(1 − p))·β·dZ/dβ, where a share w of successes ties."""
    rate = trials.rate
    lattice = FiniteLaw.bernoulli(rate, trials.other).lattice
    if lattice is None or len(lattice.masses) < 2:
        return Interval.of(0), []
    (down, _), (up, _) = lattice.masses
    share = Fraction(-down if rate > trials.other else up, up - down)
    arm = trials.arm_at(rate)

    def ties(beta: Fraction, bits: int, budget: Budget) -> Index:
        sums = sum_series(Series(arm, beta, halves=True), bits, budget)
        with precision(bits + 32):
            return Index(Interval.of(sums.halves.tie), work_of(name, sums))

    found = _differentiated(ties, discount, least_index, bits + leading_zeros(least_index), budget)
    score = trials.size * abs(share - rate) / (rate * (1 - rate))
    return (found.left & NONNEGATIVE) * (discount * score), found.work
