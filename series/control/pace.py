"""What the clock has shown of a method, against what its cost formula says."""

import bisect
import functools
import math
import sys
from typing import Generic

from keener.exact.numbers.locks import imported

from .budget import SHORTEST_SECONDS, Budget, OutOfTime, Stopwatch
from .method import Method, Result
from .prices import IMPORT_SECONDS

_LEAST_RUN = 1.5  # times the cost of a single bit


class Candidate(Generic[Result]):
    """A method on its way to `goal` bits. Its `pace` is measured over estimated seconds."""

    def __init__(self, method: Method[Result], goal: int) -> None:
        self.method = method
        self.cost = functools.cache(method.cost)
        self.afterwards = functools.cache(method.cost_afterwards)
        self.rank = self.cost(goal) + method.handicap  # no clock enters it
        self.pace = 1.0
        self.tried = False
        self.last_bits = 0  # of the last run that finished
        self.last_seconds = 0.0
        self.ceiling = goal  # more bits than these are known not to fit
        self.stalled = False  # fell short with time to spare

    @property
    def import_seconds(self) -> float:
        library = self.method.library
        return 0.0 if library in sys.modules else IMPORT_SECONDS[library]

    def estimate(self, bits: int) -> float:
        """The formula's seconds for a run, once the library is loaded."""
        untimed = IMPORT_SECONDS[self.method.library] + self.afterwards(bits)
        return max(self.cost(bits) - untimed, SHORTEST_SECONDS)

    def forecast(self, bits: int) -> float:
        if self.stalled:
            return math.inf
        return self.pace * self.estimate(bits) + self.afterwards(bits)

    def fits(self, bits: int, seconds: float) -> bool:
        return bits <= self.ceiling and self.forecast(bits) + self.import_seconds <= seconds

    def most_bits(self, seconds: float) -> int:
        """The most bits whose forecast is within `seconds`, or zero."""
        if self.ceiling < 1 or self.forecast(1) > seconds:
            return 0
        return bisect.bisect_right(range(1, self.ceiling + 1), seconds, key=self.forecast)

    def least_run(self) -> int:
        """The bits of a run that is about as cheap as any."""
        return self.most_bits(_LEAST_RUN * self.forecast(1)) if self.forecast(1) < math.inf else 0

    def run(self, bits: int, budget: Budget) -> tuple[Result, int] | None:
        """The result and the bits that it has, or None after an overrun. Either sets the pace."""
        self.tried = True
        if self.method.library:
            imported(self.method.library)
        stopwatch = Stopwatch()
        try:
            result = self.method.run(bits, budget)
        except OutOfTime:
            self.pace = max(self.pace, 2 * stopwatch.seconds / self.estimate(bits))
            self.ceiling = bits - 1
            return None
        reached = self.method.reached(result, bits)
        self.last_bits = max(min(reached, bits), 1)
        self.last_seconds = stopwatch.seconds
        if self.estimate(self.last_bits) < math.inf:
            self.pace = self.last_seconds / self.estimate(self.last_bits)
        return result, reached
