"""Adaptive Gauss–Legendre quadrature with a proved error, which a time limit can interrupt.

On a segment m ± h, a function bounded by M on the disc of radius 3|h| is within 1.5·M·9^−n of a
polynomial of degree 2n − 1. So the n-point rule errs by at most 6·|h|·M·9^−n.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

from flint import acb, arb

from keener.exact.numbers.balls import error_term, floor, within

from ..control.budget import Budget, ball_bytes

# Several functions at once. Each value is nan unless the function is analytic on the whole ball.
Integrand: TypeAlias = Callable[[acb], list[acb]]


def integrate(
    functions: Integrand, vertices: Sequence[acb], bits: int, budget: Budget
) -> list[acb]:
    """The integrals along the segments that join the vertices, each piece to within 2^−bits."""
    rule = cache(_gauss_legendre)
    totals = [acb(0) for _ in functions(vertices[0])]
    pending = [((a + b) / 2, (b - a) / 2) for a, b in itertools.pairwise(vertices)]
    while pending:
        budget.check()
        centre, half = pending.pop()
        bounds = _error_bounds(functions, centre, half)
        count = _choose_nodes(bounds, bits)
        if count is None:
            pending += [(centre - half / 2, half / 2), (centre + half / 2, half / 2)]
            continue
        for i, bound in enumerate(bounds):
            rule_error = error_term(bound / 9**count)
            totals[i] += acb(within(rule_error), within(rule_error))
        for node, weight in rule(count, budget):
            budget.check()
            values = functions(centre + half * node)
            share = half * weight
            totals = [t + share * value for t, value in zip(totals, values, strict=True)]
    return totals


def rule_bytes(bits: int, working: int) -> int:
    """The memory of the rules that `integrate` keeps: three balls for each pair of nodes."""
    counts = range(0, _most_nodes(bits) + _size_step(bits) + 1, _size_step(bits))
    return 3 * sum(counts) // 2 * ball_bytes(working)


def _error_bounds(functions: Integrand, centre: acb, half: acb) -> list[arb]:
    """6·|h|·M for each function, with M taken over a square that holds the disc."""
    side = within(3 * abs(half))
    return [6 * abs(half) * value.abs_upper() for value in functions(centre + acb(side, side))]


def _choose_nodes(bounds: list[arb], bits: int) -> int | None:
    """An even count for an error of 2^−bits, or None if the segment had better be halved."""
    excess = sum(bounds, arb(0)).upper() * arb(2) ** bits
    if not excess < arb(9) ** _most_nodes(bits):
        return None
    if not excess > 1:
        return 0
    needed = excess.log() / arb(9).log()
    step = _size_step(bits)
    return step * (floor(needed / step) + 1)


def _most_nodes(bits: int) -> int:
    return bits // 3 + 8


def _size_step(bits: int) -> int:
    """Counts are multiples of this, so that few rules are computed."""
    return 4 + bits // 50 * 2


def _gauss_legendre(count: int, budget: Budget) -> list[tuple[arb, arb]]:
    """The nodes and weights for an even count."""
    rule = []
    for k in range(count // 2):
        budget.check()
        node, weight = arb.legendre_p_root(count, k, weight=True)
        rule += [(node, weight), (-node, weight)]
    return rule
