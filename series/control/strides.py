"""Long loops over balls: the memory that they hold, and where they look at the budget."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

from flint import ctx

from .budget import Budget

Item = TypeVar("Item")

_BATCH = 2_000  # items of a few operations each
_BITS_PER_STRIDE = 2**18  # operations times their precision: about a millisecond


def strides(indices: range, budget: Budget, operations: int = 1) -> Iterator[range]:
    """Consecutive parts of `indices`, each of which costs about that many `operations`.

    The budget is checked between the parts, and not before the first.
    """
    length = 1 + _BITS_PER_STRIDE // (ctx.prec * max(operations, 1))
    yield indices[:length]
    while indices := indices[length:]:
        budget.check()
        yield indices[:length]


def batches(items: Iterable[Item], budget: Budget) -> Iterator[list[Item]]:
    """The items a few at a time, with a look at the budget before each few."""
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, _BATCH)):
        budget.check()
        yield batch


def checked(items: Iterable[Item], budget: Budget) -> Iterator[Item]:
    """Slow items, with a look at the budget before each."""
    for item in items:
        budget.check()
        yield item


def ball_bytes(bits: int) -> int:
    """The memory of one ball in a list."""
    return 112 + bits // 8
