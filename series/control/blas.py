"""Keeping numpy's products on the calling thread."""

import contextlib
import functools
from typing import Any

from keener.exact.numbers.locks import imported


def one_thread(library: str | None) -> contextlib.AbstractContextManager[object]:
    """Our products are too small to share, and a budget does not see other threads' time."""
    if library != "numpy":
        return contextlib.nullcontext()
    limit: contextlib.AbstractContextManager[object] = _pools().limit(limits=1, user_api="blas")
    return limit


@functools.cache
def _pools() -> Any:
    imported("numpy")  # the controller sees only what is loaded
    return imported("threadpoolctl:ThreadpoolController")()
