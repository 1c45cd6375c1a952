"""What every family of experiments tells the methods about its step X = log dP/dQ."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from flint import acb, arb

from exact.finite import UNINFORMATIVE, FiniteLaw
from exact.lattice import LatticeLaw
from exact.odds import Odds


class Reduction(NamedTuple):
    """An undiscounted law whose half-series, less the logarithms of these factors, are ours."""

    law: FiniteLaw
    below: Fraction = Fraction(1)
    tie: Fraction = Fraction(1)
    above: Fraction = Fraction(1)


class Cell(NamedTuple):
    """The masses under θ1 and θ2 of a set of outcomes whose steps are close together."""

    p: arb
    q: arb


class Experiment(ABC):
    """A pair of laws, P under θ1 and Q under θ2. Balls come at the working precision."""

    family: ClassVar[str]

    @abstractmethod
    def parameters(self) -> dict[str, Any]:
        """The keys of a problem file, with exact numbers as text."""

    @abstractmethod
    def mirror(self) -> Experiment:
        """The experiment with the two states exchanged."""

    @abstractmethod
    def evidence(self, outcome: object) -> Odds:
        """The likelihood ratio of one outcome."""

    @abstractmethod
    def transform(self, s: acb) -> acb:
        """φ(s) = E_Q[e^(sX)] over the finite steps. φ(1/2) is the Bhattacharyya coefficient ρ."""

    @abstractmethod
    def information(self) -> arb:
        """KL(P‖Q) = E_P[X], for an experiment that cannot reveal θ1."""

    @abstractmethod
    def cells(self, mesh: Fraction, reach: int) -> Iterator[Cell]:
        """Disjoint cells: single steps, or the steps between two adjacent multiples of `mesh`.

        They should leave out a tilted mass of about e^−reach at most.
        """

    @property
    def finite(self) -> FiniteLaw | None:
        """The step law, where it is a short list of rational masses."""
        return None

    @property
    def lattice(self) -> LatticeLaw | None:
        return self.finite.lattice if self.finite else None

    @property
    def step_law(self) -> Hashable:
        """Equal for two experiments only if their steps have the same law."""
        return self.finite or self

    @property
    def uninformative(self) -> bool:
        return self.finite == UNINFORMATIVE

    @property
    def rises(self) -> bool:
        """Whether a finite step can be positive."""
        return self.finite is None or any(p > q for p, q in self.finite.atoms)

    @property
    def reveals(self) -> bool:
        """Whether some outcome is possible under θ1 alone."""
        return self.finite is not None and self.finite.mass.p < 1

    def largest_step(self) -> arb | None:
        """The supremum of the finite steps, if the experiment rises and it is finite."""
        return None

    def reduction(self, discount: Fraction) -> Reduction | None:
        if self.finite is None:
            return None
        law, leaving = self.finite.moving(discount)
        return Reduction(law, tie=leaving)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Experiment) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.parameters().items())
        return f"{type(self).__name__}({arguments})"
