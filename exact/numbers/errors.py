"""The error for input that we refuse."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from .locks import imported
from .rationals import text


class InputError(ValueError):
    """Bad input, or a question with no answer. The message names the field and the cause."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}{error}") from None


def optional_package(module: str, purpose: str) -> Any:
    """Import it. The error names this Python, since a bare `pip` may belong to another."""
    try:
        return imported(module)
    except ImportError:
        name = module.partition(".")[0]
        raise InputError(
            f"{purpose} needs {name}: {sys.executable} -m pip install {name}"
        ) from None


def quoted(value: object) -> str:
    """A user's value, short and on one line, for a message."""
    try:
        shown = text(value) if isinstance(value, Fraction) or type(value) is int else str(value)
    except ValueError:  # str stops at 4,300 digits
        return f"a {type(value).__name__} with a very long number in it"
    return repr(shown if len(shown) <= 40 else f"{shown[:37]}...")
