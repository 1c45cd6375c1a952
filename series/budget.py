"""The time that a computation may still use."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextvars import ContextVar

MAX_BYTES = 600_000_000  # what one method may plan to hold; a process stays under 1 GB

# Called often during long work with a few words on what is running.
observer: ContextVar[Callable[[str], None] | None] = ContextVar("observer", default=None)


class OutOfTime(Exception):
    """Raised inside a method, and caught by whoever holds a wider enclosure."""


class Budget:
    """Seconds of this thread's processor time, so that load and waiting do not change results."""

    def __init__(self, seconds: float, parent: Budget | None = None) -> None:
        self._deadline = time.thread_time() + seconds
        self._parent = parent
        self.activity: str = parent.activity if parent else "starting"
        self.fell_short = False

    @property
    def left(self) -> float:
        return self._deadline - time.thread_time()

    def share(self, fraction: float) -> Budget:
        return Budget(self.left * fraction, self)

    def fall_short(self) -> None:
        """Record that asking for more precision would gain nothing."""
        self.fell_short = True
        if self._parent:
            self._parent.fall_short()

    def check(self) -> None:
        if report := observer.get():
            report(self.activity)
        if self.left < 0:
            raise OutOfTime
