"""What the methods can ask of an arm: the law of its step X = log dP/dQ under each state."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from flint import acb, arb

from keener.exact.laws.finite import UNINFORMATIVE, FiniteLaw
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import ball, precision
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.ratios import are_related

from ..control.budget import Budget
from ..laws.count import Count
from ..laws.law import StepLaw
from ..laws.piece import Cgf

NOT_MONOTONE = (
    "a pair of laws with no closed transform is only placed between a less and a more informative "
    "arm. That bounds the index, ξ* and the least risk, but not what was asked"
)


class Step(NamedTuple):
    """A finite step log(p/q) and its tilted mass √(pq)."""

    size: arb
    weight: arb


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


class Bracket(NamedTuple):
    """A less and a more informative arm, in Blackwell's order."""

    weaker: ArmLaw
    stronger: ArmLaw


class ArmLaw(ABC):
    """The law of a step, P under θ1 and Q under θ2. Balls come at the working precision.

    Three methods are required, and give the index, the epochs and the risk. Each of the others
    opens a quicker method or a further quantity.
    """

    is_listed = False  # whether `steps` lists all the finite steps
    noise = Fraction(0)  # the ε of the normal noise that has been added to `unsmoothed`
    choices: tuple[tuple[ArmLaw, Fraction], ...] = ()  # arms with masses, if φ is their mean

    @abstractmethod
    def mirror(self) -> ArmLaw:
        """Return the arm with the two states exchanged."""

    @abstractmethod
    def transform(self, s: acb) -> acb:
        """Return φ(s) = E_Q[e^(sX)] over the finite steps. φ(1/2) is Bhattacharyya's ρ."""

    @abstractmethod
    def information(self) -> arb:
        """Return KL(P‖Q) = E_P[X], for an arm that cannot reveal θ1."""

    def discounted_transform(self, discount: Fraction) -> Callable[[acb], acb]:
        """Return s ↦ β·φ(s)."""
        return lambda s: ball(discount) * self.transform(s)

    def lost_bits(self, discount: Fraction) -> int:
        """Return the bits that computing 1 − βρ loses."""
        if self.uninformative and discount == 1:
            raise ValueError("the series of an uninformative arm diverges without discount")
        bits = 64
        while True:  # 1 − βρ is positive, so some precision shows its first bits
            with precision(bits):
                gap = 1 - ball(discount) * self.transform(acb(0.5)).real
            if (kept := gap.rel_accuracy_bits()) >= 16:
                return max(bits - kept, 0)
            bits *= 2

    @property
    def transform_terms(self) -> int:
        """Return about how many exponentials and logarithms φ(s) takes, for estimates of time."""
        return 3

    # Other forms of the same law.

    def step_law(self) -> StepLaw | None:
        """Return the law of X under θ2, if it is finite and a sum of pieces."""
        return None

    @property
    def factors(self) -> tuple[tuple[ArmLaw, int], ...]:
        """Return arms with powers, if φ is the product of their transforms."""
        return ()

    @property
    def is_bracketed(self) -> bool:
        """Return whether the arm has no transform, and is known only through `bracket`."""
        return False

    def bracket(self, cells: int, budget: Budget) -> Bracket:
        """Return two arms with transforms on either side of this one, from so many cells."""
        return Bracket(self, self)

    def atomic_part(self) -> FiniteLaw:
        """Return some of the atoms of the step, from which ties can be counted."""
        return self.finite or FiniteLaw(())

    def cgf(self) -> Cgf | None:
        """Return log φ for 0 ≤ Re s ≤ 1, in a form that runs on doubles too."""
        return None

    def steps(self) -> list[Step]:
        """Return the finite steps in increasing order, if the arm `is_listed`."""
        return []

    @property
    def finite(self) -> FiniteLaw | None:
        """Return the steps with their masses, if they are few and rational."""
        return None

    @property
    def lattice(self) -> LatticeLaw | None:
        """Return the steps as whole multiples of one number, if they are few and are such."""
        return self.finite.lattice if self.finite else None

    @property
    def counts(self) -> tuple[Count, Count] | None:
        """Return the laws under θ1 and θ2 of the count of which X is a linear function, if any."""
        return None

    @property
    def normal_variance(self) -> Fraction | None:
        """Return the variance of X, if X is normal."""
        return None

    @property
    def exponential_ratio(self) -> Fraction | None:
        """Return the rate under θ1 over that under θ2, if the outcome is exponential."""
        return None

    @property
    def unsmoothed(self) -> ArmLaw:
        """Return the arm without its `noise`."""
        return self

    def reduction(self, discount: Fraction) -> Reduction | None:
        """Return a finite law with no discount and no idle step that gives the same series."""
        if self.finite is None:
            return None
        law, leaving = self.finite.moving(discount)
        return Reduction(law, tie=leaving)

    # Facts that are decided exactly.

    def same_law(self, other: ArmLaw) -> bool:
        """Return True only if the two steps have the same law."""
        return self.finite == other.finite if self.finite else self == other

    @property
    def uninformative(self) -> bool:
        """Return whether P = Q."""
        return self.is_listed and self.finite == UNINFORMATIVE

    @property
    def rises(self) -> bool:
        """Return whether a finite step can be positive."""
        return self.finite is None or any(p > q for p, q in self.finite.atoms)

    @property
    def reveals(self) -> bool:
        """Return whether some outcome is possible under θ1 alone."""
        return self.finite is not None and self.finite.mass.p < 1

    @property
    def has_density(self) -> bool:
        """Return True only if the finite steps have no atom."""
        return False

    @property
    def may_tie(self) -> bool:
        """Return False only if Sₙ is never exactly 0. A tie takes a relation between the ratios."""
        reduction = self.reduction(Fraction(1))
        if reduction is None:
            return not self.has_density
        return reduction.tie < 1 or are_related([atom.ratio for atom in reduction.law.atoms])

    @property
    def rational_ratios(self) -> list[Fraction]:
        """Return numbers of whose powers the rational part of every e^Sₙ is a product."""
        reduction = self.reduction(Fraction(1))
        return [atom.ratio for atom in reduction.law.atoms] if reduction else []

    def largest_step(self) -> arb | None:
        """Return the supremum of the finite steps, if the arm rises and it is finite."""
        return None


def step_under(arm: ArmLaw, state: int) -> StepLaw:
    """The log-likelihood ratio of one observation under θ1 (state 1) or θ2 (state 2)."""
    if arm.uninformative:
        return StepLaw()
    if arm.reveals or arm.mirror().reveals:
        raise InputError("an outcome of this arm reveals the state, so its step is infinite")
    if (law := (arm if state == 2 else arm.mirror()).step_law()) is None:
        raise InputError("the walk of these measurements together is not computed; its epochs are")
    return law if state == 2 else -law
