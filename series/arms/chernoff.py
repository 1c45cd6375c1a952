"""The least value of the transform φ on [0, 1], which bounds every term of the series."""

from collections.abc import Iterator

from flint import acb, arb

from .arm import ArmLaw


def brackets(arm: ArmLaw, start: arb | None = None) -> Iterator[arb]:
    """Ever narrower balls that hold a minimiser of φ on [0, 1], while comparisons are decided.

    φ is convex, so a minimiser cannot lie beyond the higher of two probes.
    The search may go on from an earlier ball, `start`.
    """
    low, high = arb(0), arb(1)
    if start is not None:  # its rounded ends may pass 0 or 1, where φ can be lower still
        low = low.max(start.lower())
        high = high.min(start.upper())
    while True:
        yield low.union(high)
        # The probes are lopsided, so that a symmetric φ does not make them tie.
        left = (low + (high - low) * 3 / 8).mid()
        right = (low + (high - low) * 4 / 7).mid()
        rise = (arm.transform(acb(right)) - arm.transform(acb(left))).real
        if rise > 0:
            high = right
        elif rise < 0:
            low = left
        else:
            return
