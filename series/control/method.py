"""What a method is: hypotheses, a cost and a run; and the record of its work."""

import contextlib
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from keener.exact.numbers.balls import precision
from keener.exact.numbers.locks import imported

from .budget import Budget

Result = TypeVar("Result")


class Inapplicable(Exception):
    """The problem does not meet a method's hypotheses."""


class Method(ABC, Generic[Result]):
    """One way to a result. The constructor checks the hypotheses, or raises Inapplicable."""

    name: str
    anytime = False  # refines until its time or its quota is up, and returns the best that it has
    interruptible = True  # checks its budget often
    library: str | None = None  # a slow import that it needs, which `cost` includes
    handicap = 0.0  # the seconds that another method may take longer and still be preferred

    @abstractmethod
    def cost(self, bits: int) -> float:
        """Return the estimated seconds for an error of 2^−bits, or infinity past its reach."""

    def cost_afterwards(self, bits: int) -> float:
        """Return the part of the cost that is spent on the result, once the run is over."""
        return 0.0

    @abstractmethod
    def _run(self, bits: int, budget: Budget) -> Result:
        """Return the result to about 2^−bits, or raise OutOfTime."""

    def working_bits(self, bits: int) -> int:
        """Return the precision at which a run starts."""
        return 64

    def reached(self, result: Result, bits: int) -> int:
        """Return the bits that a run to `bits` gave. Fewer mean that it has done all it can."""
        return bits

    def _take_after(self, inner: "Method[Any]") -> None:
        """For a method that only wraps `inner`: it has that name, and is scheduled alike."""
        self.name = inner.name
        self.anytime = inner.anytime
        self.interruptible = inner.interruptible
        self.library = inner.library

    def run(self, bits: int, budget: Budget) -> Result:
        announce(self.name, bits)
        # The number of BLAS threads is process-wide too, and the lock on the precision guards it.
        with precision(self.working_bits(bits)), one_thread(self.library):
            return self._run(bits, budget)


Kind = TypeVar("Kind", bound=Method[Any])


def meeting_hypotheses(kinds: Iterable[type[Kind]], subject: object) -> Iterator[Kind]:
    """The methods that apply to the subject, each built only when it is asked for."""
    for kind in kinds:
        with contextlib.suppress(Inapplicable):
            yield kind(subject)  # type: ignore[call-arg]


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


# Given a method's name and the bits that it runs to.
observer: ContextVar[Callable[[str, int], None] | None] = ContextVar("observer", default=None)


def announce(method: str, bits: int) -> None:
    if watcher := observer.get():
        watcher(method, bits)


@dataclass(frozen=True)
class Work:
    """`tail` bounds the part of a series that was left out.

    If the bits asked for were out of reach, so that asking for more gains nothing, `needs` holds
    the estimated seconds for them, at the speed that was measured. It is infinite where no method
    gets there. It is `time_limited` if the clock ruled out the method that comes first.
    """

    quantity: str
    method: str
    terms: int | None = None
    tail: str | None = None
    needs: float | None = field(default=None, compare=False, repr=False)
    time_limited: bool = field(default=False, compare=False, repr=False)

    def optional(self) -> "Work":
        """The record for a value whose missing digits are no reason to stop or to complain."""
        return replace(self, needs=None)
