"""Weak count arms: each half-series is one contour integral over cones of terms."""

from dataclasses import replace

from keener.exact.numbers.balls import ball
from keener.exact.numbers.locks import cached_property

from ...control.budget import Budget
from ...factor.cones import ConeIntegral, integral_cost
from ...factor.ring import CountWalk
from ..spitzer import Sums
from .crossing import CountMethod, Side


class Blocks(CountMethod):
    name = "blocks"

    @cached_property
    def walks(self) -> tuple[CountWalk, CountWalk]:
        """Sₙ under θ1 and −Sₙ under θ2. The half-series count where they are negative."""
        first, second = self.crossing.sides
        return self._walk(first, 1), self._walk(second, -1)

    def _walk(self, side: Side, sign: int) -> CountWalk:
        law, discount, _ = side
        return CountWalk(lambda: ball(law.mean), law.trials, self.crossing.slope, sign, discount)

    def cost(self, bits: int) -> float:
        return (self.passes + 1) * integral_cost(self.walks[0], self.series.decay, bits + 1)

    def _count_sums(self, bits: int, budget: Budget) -> Sums:
        first, second = (ConeIntegral(walk, budget) for walk in self.walks)
        bits += 1  # two errors add up
        weak, strict = first.plan(bits, with_ties=True), second.plan(bits, with_ties=False)
        sums = self._assembled(
            not_above=first.total(weak, bits),
            above=second.total(strict, bits),
            below=lambda: first.total(first.plan(bits, with_ties=False), bits),
        )
        tail = first.tail(weak.terms) + second.tail(strict.terms)
        return replace(sums, terms=max(weak.terms, strict.terms), tail=tail)
