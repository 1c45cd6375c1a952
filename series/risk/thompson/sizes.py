"""The step, the cut and the cost of the trapezoid sums. Floats choose them, and enter no bound."""

import bisect
import math
from typing import NamedTuple

from flint import acb

from keener.exact.numbers.balls import precision

from ...control.budget import MAX_BYTES, Budget
from ...control.prices import Price, length
from .symbols import EDGE, Symbols

HALF_WIDTH = 1 / 4 - EDGE  # α, of both strips
MARGIN = 1.5  # by which the inner sums reach further than the outer one

_NODE_BYTES = 3500
_NODE_BYTES_PER_BIT = 12
_FARTHEST_CUT = 1e5  # the nodes up to here would not fit in memory at any step


class Sizes(NamedTuple):
    """`decay` is the wanted fall of log|integrand| from v = 0 to the cut."""

    step: float
    decay: float
    bits: int

    @property
    def most_nodes(self) -> int:
        return MAX_BYTES // (_NODE_BYTES + _NODE_BYTES_PER_BIT * self.bits)


class Planner:
    """For log-odds from −`depth` to 0. It looks along the path for as long as `budget` lasts."""

    def __init__(self, symbols: Symbols, depth: float, priors: int, budget: Budget) -> None:
        self.symbols = symbols
        self.depth = depth
        self.priors = priors
        self.budget = budget
        with precision(64):
            a, b = (float(symbol(acb(0.25)).real.log()) for symbol in (symbols.a, symbols.b))
            self.log_least = float(symbols.least.log())
        self.log_value = -max(a, b)  # a guess at log f1, from the stronger arm
        self.log_start = (b - a) / 4  # and at h(1/4)
        self.heights = [0.0]
        self.decays = [0.0]  # of log|integrand| up to each height

    def sizes(self, bits: int) -> Sizes:
        """For a relative error of 2^−bits."""
        log_error = self.log_value - bits * math.log(2) - 2
        nats = 6 + math.log1p(-self.log_least) + self.depth / 2 - self.log_least - log_error
        decay = self.log_start + self.depth / 4 - 1.5 * self.log_least - log_error
        step = 2 * math.pi * HALF_WIDTH / nats
        mantissa, exponent = math.frexp(step)
        short_step = math.ldexp(math.floor(mantissa * 1024), exponent - 10)  # keeps nodes exact
        return Sizes(short_step, decay, math.ceil(nats / math.log(2)) + 32)

    def cost(self, bits: int) -> float:
        sizes = self.sizes(bits)
        if sizes.decay / (2 * math.pi) / sizes.step > sizes.most_nodes:  # at the steepest decay
            return math.inf
        nodes = (self._cut(sizes.decay) + MARGIN) / sizes.step
        if nodes > sizes.most_nodes:
            return math.inf
        first, second = (arm.transform_terms for arm in self.symbols.arms)
        terms = (first + 2 * second) * length(3 * (sizes.bits + self.symbols.guard))
        own = Price.thompson_node + Price.thompson_node_bit * sizes.bits
        sums = Price.thompson_node_prior * self.priors * length(3 * sizes.bits)
        return nodes * (own + sums + Price.thompson_node_term * terms)

    def _cut(self, decay: float) -> float:
        """About the height at which the integrand has fallen so far."""
        while self.decays[-1] < decay and self.heights[-1] < _FARTHEST_CUT:
            if self.budget.left < 0:
                return self.heights[-1] + (decay - self.decays[-1]) / math.pi
            self._look_further()
        above = min(bisect.bisect(self.decays, decay, lo=1), len(self.decays) - 1)
        stride = self.heights[above] - self.heights[above - 1]
        fall = max(self.decays[above] - self.decays[above - 1], 1e-9)
        return self.heights[above] + (decay - self.decays[above]) * stride / fall

    def _look_further(self) -> None:
        height = self.heights[-1]
        stride = max(0.5, height / 16)
        with precision(64):
            rate = decay_rate(self.symbols.log_ratio(acb(0.75, height + stride / 2)))
        self.heights.append(height + stride)
        self.decays.append(self.decays[-1] + stride * rate)


def decay_rate(log_ratio: acb) -> float:
    """About −d/dv log|integrand| at the height where L has this value, since h′ averages L."""
    return math.pi + float(log_ratio.imag)
