"""A bandit problem, and its form as plain data."""

import difflib
import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exact.errors import InputError, located, quoted
from exact.numbers import Number, positive, probability, text
from series.families import FAMILIES, Experiment

ARMS = ("A", "B")
SETTINGS = ("c1", "c2", "discount")


@dataclass(frozen=True, init=False)
class Problem:
    """Two experiments. A pull of B costs `c1` under θ1, and a pull of A costs `c2` under θ2."""

    A: Experiment | None
    B: Experiment | None
    c1: Fraction
    c2: Fraction
    discount: Fraction

    def __init__(
        self,
        A: Experiment | None,
        B: Experiment | None = None,
        c1: Number = 1,
        c2: Number = 1,
        discount: Number = 1,
    ) -> None:
        arms = {
            name: arm if arm is None else experiment(arm, name)
            for name, arm in (("A", A), ("B", B))
        }
        costs = {"c1": positive(c1, "c1"), "c2": positive(c2, "c2")}
        vars(self).update(arms, **costs, discount=probability(discount, "discount"))

    @classmethod
    def from_dict(cls, data: object) -> "Problem":
        """From the keys of a problem file, in any letter case."""
        entries = known_keys(data, ARMS + SETTINGS, "the problem")
        for name in ARMS:
            entries[name] = _arm_from_dict(entries[name], name) if name in entries else None
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        arms = {name: arm_to_dict(arm) for name in ARMS if (arm := getattr(self, name))}
        return arms | {name: text(getattr(self, name)) for name in SETTINGS}

    def arm(self, name: str) -> Experiment:
        if name not in ARMS:
            raise InputError(f"arm: must be A or B, not {quoted(name)}")
        if (arm := self.A if name == "A" else self.B) is None:
            raise InputError(f"{name}: this question needs arm {name}, and the problem has none")
        return arm

    def replace(self, **changes: Any) -> "Problem":
        """A copy with some fields changed."""
        return Problem(**{**vars(self), **changes})


def experiment(value: object, field: str) -> Experiment:
    if not isinstance(value, Experiment):
        raise InputError(
            f"{field}: expected an experiment such as Bernoulli(0.7, 0.4), "
            f"not {type(value).__name__}"
        )
    return value


def two_armed(value: object) -> Problem:
    if not isinstance(value, Problem):
        raise InputError(f"problem: expected Problem(A, B), not {type(value).__name__}")
    value.arm("A"), value.arm("B")
    return value


def arm_to_dict(arm: Experiment) -> dict[str, Any]:
    return {"family": arm.family, **arm.parameters()}


def family_named(name: object) -> type[Experiment]:
    if (family := FAMILIES.get(str(name).strip().lower())) is None:
        raise InputError(f"family: {quoted(name)} is not one of {', '.join(FAMILIES)}")
    return family


def family_keys(family: type[Experiment]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(family).parameters


def known_keys(data: object, keys: Collection[str], owner: str) -> dict[str, Any]:
    """The entries under the proper spelling of their keys. Any other key is an error."""
    if not isinstance(data, Mapping):
        raise InputError(f"{owner}: expected a table of keys, not {quoted(data)}")
    entries = {}
    for written, value in data.items():
        if (key := known_key(written, keys)) is None:
            raise InputError(f"{owner} has no key {quoted(written)}{suggestion(written, keys)}")
        if key in entries:
            raise InputError(f"{owner} has the key {key} twice")
        entries[key] = value
    return entries


def known_key(written: object, keys: Collection[str]) -> str | None:
    return next((key for key in keys if key.lower() == str(written).strip().lower()), None)


def suggestion(written: object, keys: Collection[str]) -> str:
    close = difflib.get_close_matches(str(written)[:40], list(keys), n=1)
    return f"; did you mean {close[0]}?" if close else f"; it takes {', '.join(keys)}"


def _arm_from_dict(data: object, name: str) -> Experiment:
    if not isinstance(data, Mapping):
        raise InputError(f"{name}: expected a table with a family, not {quoted(data)}")
    with located(f"{name}."):
        written = next((value for key, value in data.items() if known_key(key, ["family"])), None)
        if written is None:
            raise InputError(f"family: is missing; it is one of {', '.join(FAMILIES)}")
        family = family_named(written)
    keys = family_keys(family)
    if misplaced := [key for key in data if known_key(key, SETTINGS)]:
        raise InputError(f"{name}.{misplaced[0]}: belongs to the problem; move it above the arms")
    entries = known_keys(data, ["family", *keys], f"{name}, a {family.family} arm,")
    del entries["family"]
    with located(f"{name}."):
        for key, parameter in keys.items():
            if key not in entries and parameter.default is parameter.empty:
                raise InputError(f"{key}: is missing")
        return family(**entries)
