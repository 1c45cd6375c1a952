"""Brackets round a root or a minimiser of a convex function, such as φ on the real axis.

Each search goes on for as long as the working precision decides its comparisons, and its caller
stops it when the bracket is narrow enough. See "Convex functions" in docs/methods/walks.md.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from flint import arb

RealFunction: TypeAlias = Callable[[arb], arb]


def root_brackets(
    f: RealFunction, low: arb, high: arb, slope: RealFunction | None = None
) -> Iterator[tuple[arb, arb]]:
    """Ever nearer exact ends round the point below which f is negative, and above which positive.

    If f is convex, its `slope` makes them converge quadratically.
    """
    while True:
        yield low, high
        width = high - low
        for share in (0.375, 0.625):  # one of the two points may be the root itself
            low, high = _narrowed(f, slope, low, high, (low + share * (high - low)).mid())
        if not high - low < 0.75 * width:
            yield low, high
            return


def _narrowed(
    f: RealFunction, slope: RealFunction | None, low: arb, high: arb, point: arb
) -> tuple[arb, arb]:
    """Ends round the root, from the value of f at a point between them."""
    if not low < point < high:
        return low, high
    value = f(point)
    if value < 0:
        low = point
    elif value > 0:
        high = point
    if slope is None:
        return low, high
    # Newton's step for intervals: f′ rises, so it lies between its values at the ends.
    least, most = slope(low), slope(high)
    if least > 0 and most.is_finite() and value.is_finite():
        root = point - (value / least).union(value / most)
        return low.max(root.lower()).lower(), high.min(root.upper()).upper()
    return low, high


def minimiser_brackets(f: RealFunction, start: arb | None = None) -> Iterator[arb]:
    """Ever narrower balls that hold a minimiser of f on [0, 1].

    A minimiser cannot lie beyond the higher of two probes. The search may go on from an earlier
    ball, `start`.
    """
    low, high = arb(0), arb(1)
    if start is not None:  # its rounded ends may pass 0 or 1, where f can be lower still
        low = low.max(start.lower())
        high = high.min(start.upper())
    while True:
        yield low.union(high)
        # The probes are lopsided, so that a symmetric f does not make them tie.
        left = (low + (high - low) * 3 / 8).mid()
        right = (low + (high - low) * 4 / 7).mid()
        rise = f(right) - f(left)
        if rise > 0:
            high = right
        elif rise < 0:
            low = left
        else:
            return
