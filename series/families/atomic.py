"""Experiments with finitely many steps, seen through balls."""

from abc import abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from flint import acb, arb, ctx

from exact.balls import ball, log, total
from exact.finite import FiniteLaw
from exact.numbers import text
from exact.odds import Odds
from series.families.experiment import Cell, Experiment


class Step(NamedTuple):
    """A finite step log(p/q) and its tilted mass √(pq)."""

    size: arb
    weight: arb


class Atomic(Experiment):
    @abstractmethod
    def _steps(self) -> list[Step]: ...

    def steps(self) -> list[Step]:
        """The finite steps in increasing order."""
        if ctx.prec not in self._steps_by_precision:
            self._steps_by_precision.clear()
            self._steps_by_precision[ctx.prec] = self._steps()
        return self._steps_by_precision[ctx.prec]

    @cached_property
    def _steps_by_precision(self) -> dict[int, list[Step]]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Balls cannot be pickled."""
        return {**vars(self), "_steps_by_precision": {}}

    def transform(self, s: acb) -> acb:
        shift = s - 0.5
        return sum((weight * (shift * size).exp() for size, weight in self.steps()), acb(0))

    def information(self) -> arb:
        return total(size * weight * (size / 2).exp() for size, weight in self.steps())

    def largest_step(self) -> arb:
        return self.steps()[-1].size

    def cells(self, mesh: Fraction, reach: int) -> Iterator[Cell]:
        for size, weight in self.steps():
            root = (size / 2).exp()
            yield Cell(weight * root, weight / root)


class Atoms(Atomic):
    """A finite step law as an experiment: its outcomes are the steps."""

    def __init__(self, law: FiniteLaw) -> None:
        self._law = law

    @property
    def finite(self) -> FiniteLaw:
        return self._law

    def parameters(self) -> dict[str, Any]:
        return {"atoms": [[text(p), text(q)] for p, q in self._law.atoms]}

    def mirror(self) -> Experiment:
        return Atoms(self._law.mirror())

    def evidence(self, outcome: object) -> Odds:
        raise TypeError("a step law has no named outcomes")

    def _steps(self) -> list[Step]:
        return [Step(log(p / q), (ball(p) * ball(q)).sqrt()) for p, q in self._law.atoms]
