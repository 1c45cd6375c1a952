"""Caching and lazy imports that survive threads and forks.

A child process has only the thread that forked, so a lock that another thread held stays held.
The lock on Arb's precision is dealt with in balls.py.
"""

import functools
import importlib
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

# Hold this round a lazy import, and take no other lock of ours meanwhile.
IMPORTING = threading.RLock()


def imported(name: str) -> Any:
    """The object "module:attribute", or the module alone."""
    module, _, attribute = name.partition(":")
    with IMPORTING:
        found = importlib.import_module(module)
    return getattr(found, attribute) if attribute else found


def in_forked_child(action: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)


@functools.cache
def make_forks_wait_for_imports() -> None:
    """A child could never finish an import. Any process that may fork calls this first.

    Libraries use logging as they load, so a fork must wait before it takes logging's lock. Hooks
    run in reverse order, so logging must register its own before we do.
    """
    import logging  # noqa: F401

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=IMPORTING.acquire,
            after_in_parent=IMPORTING.release,
            after_in_child=IMPORTING.release,
        )


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """That of Python 3.12. In 3.11 it holds one lock for all instances while it computes."""

        def __init__(self, compute: Callable[[object], object]) -> None:
            self.compute = compute
            self.__doc__ = compute.__doc__

        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            return vars(instance).setdefault(self.compute.__name__, self.compute(instance))
