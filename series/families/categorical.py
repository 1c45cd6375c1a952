"""Bernoulli and categorical experiments."""

from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from exact.errors import InputError, quoted
from exact.finite import MAX_OUTCOMES, FiniteLaw, distribution
from exact.numbers import Number, probability, rational, text, whole
from exact.odds import Odds
from series.families.atomic import Atoms

_SUCCESS = {"1": True, "success": True, "true": True, "0": False, "failure": False, "false": False}


class Bernoulli(Atoms):
    """One trial, with success probability `theta1` or `theta2`."""

    family = "bernoulli"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1, self.theta2 = probability(theta1, "theta1"), probability(theta2, "theta2")
        super().__init__(FiniteLaw.bernoulli(self.theta1, self.theta2))

    def parameters(self) -> dict[str, Any]:
        return {"theta1": text(self.theta1), "theta2": text(self.theta2)}

    def mirror(self) -> "Bernoulli":
        return Bernoulli(self.theta2, self.theta1)

    def evidence(self, outcome: object) -> Odds:
        success = _SUCCESS.get(str(outcome).strip().lower().removesuffix(".0"))
        if success is None:
            raise InputError(f"a Bernoulli outcome is 1 or 0, not {quoted(outcome)}")
        p, q = self.theta1, self.theta2
        return Odds.of(p, q) if success else Odds.of(1 - p, 1 - q)


class Categorical(Atoms):
    """One draw from the probabilities `theta1` or `theta2`. With `normalize`, from counts."""

    family = "categorical"

    def __init__(
        self,
        theta1: Iterable[Number],
        theta2: Iterable[Number],
        labels: Iterable[str] | None = None,
        normalize: bool = False,
    ) -> None:
        if not isinstance(normalize, bool):
            raise InputError(f"normalize: must be true or false, not {quoted(normalize)}")
        first, second = _numbers(theta1, "theta1"), _numbers(theta2, "theta2")
        if len(first) != len(second):
            raise InputError(f"theta2: has {len(second)} outcomes, but theta1 has {len(first)}")
        self.theta1 = distribution(first, "theta1", normalize)
        self.theta2 = distribution(second, "theta2", normalize)
        self.labels = None if labels is None else _labels(labels, len(first))
        super().__init__(FiniteLaw.of(self.theta1, self.theta2))

    def parameters(self) -> dict[str, Any]:
        laws = {"theta1": list(map(text, self.theta1)), "theta2": list(map(text, self.theta2))}
        return laws | ({"labels": list(self.labels)} if self.labels else {})

    def mirror(self) -> "Categorical":
        return self._mirror

    @cached_property
    def _mirror(self) -> "Categorical":
        return Categorical(self.theta2, self.theta1, self.labels)

    def evidence(self, outcome: object) -> Odds:
        """An outcome is its label or, where there are none, its position from 0."""
        if self.labels is None:
            position = whole(outcome, "an outcome's position", 0, len(self.theta1) - 1)
        elif (label := str(outcome).strip()) in self.labels:
            position = self.labels.index(label)
        else:
            raise InputError(f"{quoted(outcome)} is not among {quoted(', '.join(self.labels))}")
        return Odds.of(self.theta1[position], self.theta2[position])


def _listed(values: object, field: str) -> list[object]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(f"{field}: expected a list, not {quoted(values)}")
    items = [item for item, _ in zip(values, range(MAX_OUTCOMES + 1), strict=False)]
    if len(items) > MAX_OUTCOMES:
        raise InputError(f"{field}: at most {MAX_OUTCOMES:,} outcomes are allowed")
    return items


def _numbers(values: object, field: str) -> list[Fraction]:
    return [rational(value, f"{field}[{i}]") for i, value in enumerate(_listed(values, field))]


def _labels(values: object, count: int) -> tuple[str, ...]:
    items = _listed(values, "labels")
    labels = tuple(str(item).strip() for item in items if isinstance(item, str | int | Decimal))
    if not len(items) == len(set(labels)) == count:
        raise InputError(f"labels: expected {count} different names, one for each outcome")
    return labels
