"""Bernoulli and categorical experiments."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability, rational, whole
from keener.model.experiment import Experiment, Kind, Means, arm_of, flag
from keener.model.outcomes import label_of, masses_of, mean_of, paired
from keener.series.arms.listed import FiniteArm

_SUCCESS = {"1": True, "success": True, "true": True, "0": False, "failure": False, "false": False}


class Bernoulli(Experiment):
    """One trial, with success probability `theta1` or `theta2`."""

    family = "bernoulli"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1 = probability(theta1, "theta1")
        self.theta2 = probability(theta2, "theta2")
        self.law = FiniteArm(FiniteLaw.bernoulli(self.theta1, self.theta2))

    def evidence(self, outcome: object) -> Odds:
        success = _SUCCESS.get(str(outcome).strip().lower().removesuffix(".0"))
        if success is None:
            raise InputError(f"a Bernoulli outcome is 1 or 0, not {quoted(outcome)}")
        p, q = self.theta1, self.theta2
        return Odds.of(p, q) if success else Odds.of(1 - p, 1 - q)

    def means(self) -> Means:
        return self.theta1, self.theta2

    def as_laws(self) -> str:
        return f"bernoulli({text(self.theta1)}) vs bernoulli({text(self.theta2)})"


class Categorical(Experiment):
    """One draw from the probabilities `theta1` or `theta2`. With `normalize`, from counts.

    Two mappings or pandas Series are paired by label. A label that one lacks has mass 0 there.
    """

    family = "categorical"
    keys = {
        "theta1": Kind.NUMBERS,
        "theta2": Kind.NUMBERS,
        "labels": Kind.WORDS,
        "normalize": Kind.FLAG,
    }

    def __init__(
        self,
        theta1: Iterable[Number] | Mapping[Any, Number],
        theta2: Iterable[Number] | Mapping[Any, Number],
        labels: Iterable[str] | None = None,
        normalize: bool = False,
    ) -> None:
        normalize = flag(normalize, "normalize")
        outcomes = paired(theta1, theta2, labels)
        self.theta1 = masses_of(list(enumerate(outcomes.theta1)), "theta1", normalize)
        self.theta2 = masses_of(list(enumerate(outcomes.theta2)), "theta2", normalize)
        self.labels = outcomes.labels
        self.law = FiniteArm(FiniteLaw.of(self.theta1, self.theta2))

    def evidence(self, outcome: object) -> Odds:
        """An outcome is its label or, where there are none, its position from 0."""
        if self.labels is None:
            position = whole(outcome, "an outcome's position", 0, len(self.theta1) - 1)
        elif (label := label_of(outcome)) in self.labels:
            position = self.labels.index(label)
        else:
            raise InputError(f"{quoted(outcome)} is not among {quoted(', '.join(self.labels))}")
        return Odds.of(self.theta1[position], self.theta2[position])

    def means(self) -> Means:
        """Only labels that are numbers have a mean. A position is no amount."""
        if self.labels is None:
            return None, None
        amounts = [rational(label, "labels") for label in self.labels]
        return mean_of(amounts, self.theta1), mean_of(amounts, self.theta2)

    def as_laws(self) -> str:
        """An outcome is its label if that is an amount, and else its position from 0."""
        values = self._amounts() or list(map(Fraction, range(len(self.theta1))))
        laws = (
            " ".join(f"{text(value)}:{text(mass)}" for value, mass in zip(values, law, strict=True))
            for law in (self.theta1, self.theta2)
        )
        return " vs ".join(f"lattice({law})" for law in laws)

    def batch(self, size: Number) -> Experiment:
        """Positions must not add up to a reward. Beside `nothing`, they have no sum."""
        arm = super().batch(size)
        return arm if self._amounts() else arm_of(f"{arm.as_laws()} and nothing")

    def _amounts(self) -> list[Fraction]:
        """The labels, if they are different numbers."""
        try:
            amounts = [rational(label, "labels") for label in self.labels or ()]
        except InputError:
            return []
        return amounts if len(set(amounts)) == len(amounts) else []
