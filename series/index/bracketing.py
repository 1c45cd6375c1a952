"""Values that are monotone in Blackwell's order, from ever closer finite arms on either side.

The width falls with the square of the cells, and the time grows with it. See docs/methods/pairs.md.
"""

import contextlib
import math
from collections.abc import Callable
from typing import TypeAlias

from keener.exact.numbers.interval import Interval

from ..control.budget import Budget, OutOfTime, Stopwatch
from ..control.method import Work

# Enclosures from so many cells, whose finite arms are each computed to so many bits.
Between: TypeAlias = Callable[[int, int, Budget], list[Interval]]

_FIRST_CELLS = 120
_FIRST_BITS = 10  # about what they give
_MOST_CELLS = 7_000
_MOST_GROWTH = 4  # of the cells in one round
_LEAST_GROWTH = 1.3
_SPARE_BITS = 2  # of the finite arms' own values


def by_bracket(
    between: Between, known: list[Interval], bits: int, budget: Budget, name: str
) -> tuple[list[Interval], Work]:
    """What was `known`, narrowed to a relative error of 2^−bits or as far as the time allows."""
    cells, aim = _FIRST_CELLS, min(bits, _FIRST_BITS)
    needs = 1.0
    with contextlib.suppress(OutOfTime):
        while True:
            stopwatch = Stopwatch()
            before = _bits_of(known)
            found = between(cells, aim + _SPARE_BITS, budget)
            known = [old & new for old, new in zip(known, found, strict=True)]
            if (reached := _bits_of(known)) >= bits:
                return known, Work(name, "bracket")
            wanted = max(1.15 * 2 ** (min(bits - reached, 100) / 2), _LEAST_GROWTH)
            affordable = math.sqrt(max(0.7 * budget.left, 0) / stopwatch.seconds)
            needs = stopwatch.seconds * wanted**2
            if affordable < _LEAST_GROWTH:
                break
            if cells == _MOST_CELLS and reached < before + 1:
                needs = math.inf
                break
            growth = min(wanted, affordable, _MOST_GROWTH)
            cells = min(math.ceil(cells * growth), _MOST_CELLS)
            aim = min(math.ceil(max(reached, 0) + 2 * math.log2(growth)), bits)
    return known, Work(name, "bracket", needs=needs)


def _bits_of(values: list[Interval]) -> float:
    """Those of the least accurate, relative to its size."""

    def bits(value: Interval) -> float:
        if value.point is not None:
            return math.inf
        if not 0 < value.lower < value.upper < math.inf:
            return -1
        return -math.log2(max(float(min(value.width / value.lower, 4)), 1e-300) / 2)

    return min(map(bits, values))
