"""The strict ladder heights of a lattice arm under θ1, and their renewal measures."""

import contextlib
import math
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.interval import NONNEGATIVE, Interval

from ..arms.arm import ArmLaw
from ..control.budget import MAX_BYTES, Budget, OutOfTime, strides
from ..control.method import Work
from ..numerics.power_series import renewal_masses
from .roots import Factorisation, roots_cost
from .spitzer import Series

# A mass is held as a ball, and as two fractions in each of the copies that results make of it.
_BYTES_PER_BIT = 2


class Heights(NamedTuple):
    """The masses of the heights 1, 2, …, and of the renewal measures from 0, in `spacing`s."""

    spacing: Interval
    up: list[Interval]
    down: list[Interval]
    up_renewal: list[Interval]
    down_renewal: list[Interval]


def heights(
    arm: ArmLaw, law: LatticeLaw, discount: Fraction, count: int, bits: int, budget: Budget
) -> tuple[Heights, Work]:
    """`law` is the arm's lattice law, and `count` the number of renewal masses."""
    if law.is_wide:
        raise law.refusal()
    guard = Series(arm, discount).guard + law.span
    most_bits = MAX_BYTES // (_BYTES_PER_BIT * (law.span + 2 * count)) - guard
    working = min(bits, most_bits) + guard
    seconds = roots_cost(law, discount, working) if _moves_both_ways(law, discount) else 0.0
    short_of_memory = bits > most_bits
    with precision(working + count.bit_length()):
        spacing = Interval.of(law.spacing())
        if seconds <= max(budget.left, 0.01):
            with contextlib.suppress(OutOfTime):
                found = _listed(spacing, law, discount, count, budget)
                return found, Work("heights", "roots", needs=math.inf if short_of_memory else None)
    unknown = ([NONNEGATIVE] * size for size in (law.span - law.depth, law.depth, count, count))
    needs = math.inf if short_of_memory else seconds
    return Heights(spacing, *unknown), Work("heights", "roots", needs=needs)


def _listed(
    spacing: Interval, law: LatticeLaw, discount: Fraction, count: int, budget: Budget
) -> Heights:
    def intervals(masses: list[arb]) -> list[Interval]:
        places = strides(range(len(masses)), budget)
        return [Interval.of(masses[j]) & NONNEGATIVE for stride in places for j in stride]

    up, down = _height_masses(law, discount)
    up_renewal = intervals(renewal_masses(up, count, budget))
    down_renewal = intervals(renewal_masses(down, count, budget))
    return Heights(spacing, intervals(up), intervals(down), up_renewal, down_renewal)


def _moves_both_ways(law: LatticeLaw, discount: Fraction) -> bool:
    return discount > 0 and 0 < law.depth < law.span


def _height_masses(law: LatticeLaw, discount: Fraction) -> tuple[list[arb], list[arb]]:
    """Ascending and descending. If the arm moves one way, its first move is its ladder height."""
    if _moves_both_ways(law, discount):
        factorisation = Factorisation.of(law, discount)
        return factorisation.ascending_heights(), factorisation.descending_heights()
    masses = dict(law.masses)
    leaving = 1 - discount * masses.get(0, 0)

    def first_move(step: int) -> arb:
        return ball(discount * masses.get(step, 0) / leaving)

    up = [first_move(step) for step in range(1, law.span - law.depth + 1)]
    down = [first_move(-step) for step in range(1, law.depth + 1)]
    return up, down
