"""Telling whoever watches what long work has begun."""

from collections.abc import Callable
from contextvars import ContextVar

# Given a method's name and the bits that it runs to.
observer: ContextVar[Callable[[str, int], None] | None] = ContextVar("observer", default=None)


def announce(method: str, bits: int) -> None:
    if watcher := observer.get():
        watcher(method, bits)
