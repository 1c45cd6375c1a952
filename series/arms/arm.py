"""What the methods know of a step X = log dP/dQ."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb

from keener.exact.laws.finite import UNINFORMATIVE, FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.ratios import are_related


class Reduction(NamedTuple):
    """An undiscounted law whose half-series, less the logarithms of these factors, are ours."""

    law: FiniteLaw
    below: Fraction = Fraction(1)
    tie: Fraction = Fraction(1)
    above: Fraction = Fraction(1)

    @property
    def scale(self) -> Fraction:
        """V of the experiment over V of the reduced law."""
        return self.below * self.tie * self.above


class ArmLaw(ABC):
    """The law of a step, P under θ1 and Q under θ2. Balls come at the working precision."""

    @abstractmethod
    def mirror(self) -> ArmLaw:
        """The walk with the two states exchanged."""

    @abstractmethod
    def transform(self, s: acb) -> acb:
        """φ(s) = E_Q[e^(sX)] over the finite steps. φ(1/2) is the Bhattacharyya coefficient ρ."""

    @abstractmethod
    def information(self) -> arb:
        """KL(P‖Q) = E_P[X], for a walk that cannot reveal θ1."""

    def discounted_transform(self, discount: Fraction) -> Callable[[acb], acb]:
        """s ↦ β·φ(s)."""
        return lambda s: ball(discount) * self.transform(s)

    def lost_bits(self, discount: Fraction) -> int:
        """The bits that computing 1 − βρ loses."""
        if self.uninformative and discount == 1:
            raise ValueError("the series of an uninformative walk diverges without discount")
        bits = 64
        while True:  # 1 − βρ is positive, so some precision shows its first bits
            with precision(bits):
                gap = 1 - ball(discount) * self.transform(acb(0.5)).real
            if (kept := gap.rel_accuracy_bits()) >= 16:
                return max(bits - kept, 0)
            bits *= 2

    @property
    def finite(self) -> FiniteLaw | None:
        """The step law, where it is a short list of rational masses."""
        return None

    @property
    def transform_terms(self) -> int:
        """About how many exponentials and logarithms φ(s) takes. For estimates of time."""
        return 3

    @property
    def lattice(self) -> LatticeLaw | None:
        return self.finite.lattice if self.finite else None

    def same_law(self, other: ArmLaw) -> bool:
        """True only if the two steps have the same law."""
        return self.finite == other.finite if self.finite else self == other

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

    @property
    def may_tie(self) -> bool:
        """False only if Sₙ is never exactly 0. That takes a relation between the ratios."""
        reduction = self.reduction(Fraction(1))
        if reduction is None:
            return True
        return reduction.tie < 1 or are_related([atom.ratio for atom in reduction.law.atoms])

    @property
    def rational_ratios(self) -> list[Fraction]:
        """Numbers of whose powers the rational part of every e^Sₙ is a product."""
        reduction = self.reduction(Fraction(1))
        return [atom.ratio for atom in reduction.law.atoms] if reduction else []

    def largest_step(self) -> arb | None:
        """The supremum of the finite steps, if the walk rises and it is finite."""
        return None

    def reduction(self, discount: Fraction) -> Reduction | None:
        if self.finite is None:
            return None
        law, leaving = self.finite.moving(discount)
        return Reduction(law, tie=leaving)
