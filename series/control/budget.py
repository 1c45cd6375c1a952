"""The time and the memory that a computation may still use."""

from __future__ import annotations

import contextlib
import itertools
import math
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from flint import ctx

Item = TypeVar("Item")

MAX_BYTES = 600_000_000  # what one method may plan to hold; a process stays under 1 GB
SHORTEST_SECONDS = 1e-6
_TICK = 1 / 64  # seconds: the step of the processor clock on Windows
_BATCH = 2_000  # items of a few operations each
_BITS_PER_STRIDE = 2**18  # operations times their precision: about a millisecond


class OutOfTime(Exception):
    """Raised inside a method, and caught by whoever holds a wider enclosure."""


class Budget:
    """Seconds of this thread's processor time, so that load and waiting do not change results.

    The `quota` is a second limit, in estimated seconds. It ends at the same point on any machine.
    """

    def __init__(self, seconds: float, quota: float = math.inf) -> None:
        self._deadline = time.thread_time() + seconds
        self.quota = quota

    @property
    def left(self) -> float:
        return self._deadline - time.thread_time()

    def share(self, fraction: float) -> Budget:
        return Budget(self.left * fraction)

    def at_most(self, seconds: float) -> Budget:
        return Budget(min(self.left, seconds))

    def check(self) -> None:
        if self.left < 0:
            raise OutOfTime

    def charge(self, estimate: float) -> None:
        """Count work against the quota, before doing it."""
        self.quota -= estimate
        if self.quota < 0:
            raise OutOfTime


class Stopwatch:
    """The processor time of some work, also where that clock moves only in ticks.

    There, brief work reads as nothing or as a whole tick. So the wall clock, which is fine but
    counts waiting too, may correct the reading by up to a tick.
    """

    def __init__(self) -> None:
        self._wall = time.perf_counter()
        self._processor = time.thread_time()

    @property
    def seconds(self) -> float:
        now = time.thread_time()
        tick = _TICK if time.thread_time() == now else 0  # a fine clock moves between two readings
        processor = now - self._processor
        wall = time.perf_counter() - self._wall
        return max(min(wall, processor + tick), processor - tick, SHORTEST_SECONDS)


class Rounds:
    """For a method that refines in rounds: each is planned at the speed of the one before."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._slowdown = 1.0

    @property
    def affordable(self) -> float:
        """The estimated seconds that the time left will buy."""
        return self.budget.left / self._slowdown

    @contextlib.contextmanager
    def timed(self, estimate: float) -> Iterator[None]:
        stopwatch = Stopwatch()
        yield
        self._slowdown = stopwatch.seconds / estimate


# Long loops, which look at the budget now and then.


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
