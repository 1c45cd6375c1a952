"""A bandit problem or a walk, and its form as plain data."""

import functools
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, positive, probability
from keener.model.containers import known_key, known_keys
from keener.model.experiment import Experiment, experiment
from keener.model.families import FAMILIES
from keener.series.bandit import Bandit

if TYPE_CHECKING:
    from keener.model.steps.stated import StatedWalk

ARMS = ("A", "B")
SETTINGS = ("c1", "c2", "discount")
WALK = "walk"


@dataclass(frozen=True, init=False, repr=False)
class Problem:
    """Two experiments. A pull of B costs `c1` under θ1, and a pull of A costs `c2` under θ2.

    A problem may state a `walk` too, or alone.
    """

    A: Experiment | None
    B: Experiment | None
    c1: Fraction
    c2: Fraction
    discount: Fraction
    walk: "StatedWalk | None" = None

    def __init__(
        self,
        A: Experiment | None,
        B: Experiment | None = None,
        c1: Number = 1,
        c2: Number = 1,
        discount: Number = 1,
        walk: object = None,
    ) -> None:
        arms = {
            name: arm if arm is None else experiment(arm, name)
            for name, arm in (("A", A), ("B", B))
        }
        costs = {"c1": positive(c1, "c1"), "c2": positive(c2, "c2")}
        vars(self).update(arms, **costs, discount=probability(discount, "discount"))
        vars(self).update(walk=None if walk is None else _stated_walk(walk))

    @classmethod
    def from_dict(cls, data: object) -> "Problem":
        """From the keys of a problem file, in any letter case."""
        entries = known_keys(data, (*ARMS, *SETTINGS, WALK), "the problem")
        for name in ARMS:
            entries[name] = _arm_from_dict(entries[name], name) if name in entries else None
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        """The keys of a problem file, with exact numbers as text."""
        arms = {name: arm_to_dict(arm) for name in ARMS if (arm := getattr(self, name)) is not None}
        walk = {WALK: self.walk.to_dict()} if self.walk else {}
        return arms | {name: text(getattr(self, name)) for name in SETTINGS} | walk

    def arm(self, name: str) -> Experiment:
        """Arm "A" or "B". Raises InputError if the problem has none."""
        if name not in ARMS:
            raise InputError(f"arm: must be A or B, not {quoted(name)}")
        if (arm := self.A if name == "A" else self.B) is None:
            raise InputError(f"{name}: this question needs arm {name}, and the problem has none")
        return arm

    def replace(self, **changes: Any) -> "Problem":
        """A copy with some fields changed."""
        return Problem(**{**vars(self), **changes})

    @property
    def bandit(self) -> Bandit:
        """All that the numbers depend on. It needs both arms."""
        return Bandit(self.arm("A").law, self.arm("B").law, self.c1, self.c2, self.discount)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = text(self.c1), text(self.c2), text(self.discount)
        return Problem, (self.A, self.B, *settings, self.walk and self.walk.to_dict())

    def __repr__(self) -> str:
        fields = [f"{name}={getattr(self, name)!r}" for name in ARMS + SETTINGS]
        walk = [f"walk={self.walk.to_dict()}"] if self.walk else []
        return f"Problem({', '.join(fields + walk)})"


def feldman(arm: Experiment, c1: Number = 1, c2: Number = 1, discount: Number = 1) -> Problem:
    """Feldman's problem: B is A with the two states exchanged, and so ξ* = c2/(c1 + c2)."""
    return Problem(arm, experiment(arm, "arm").mirror(), c1, c2, discount)


def one_armed(arm: object, discount: Number = 1) -> Problem:
    return Problem(experiment(arm, "arm"), discount=discount)


def as_problem(value: object) -> Problem:
    if not isinstance(value, Problem):
        raise InputError(f"problem: expected Problem(A, B), not {type(value).__name__}")
    return value


def two_armed(value: object) -> Problem:
    problem = as_problem(value)
    for name in ARMS:
        problem.arm(name)  # which refuses a missing one
    return problem


def arm_inputs(problem: Problem) -> dict[str, Any]:
    """What a question about one arm reads of a problem."""
    return {"A": arm_to_dict(problem.arm("A")), "discount": text(problem.discount)}


def arm_to_dict(arm: Experiment) -> dict[str, Any]:
    return {"family": arm.family, **arm.parameters()}


def family_named(name: object) -> type[Experiment]:
    if (family := FAMILIES.get(str(name).strip().lower())) is None:
        raise InputError(f"family: {quoted(name)} is not one of {', '.join(FAMILIES)}")
    return family


def _stated_walk(walk: object) -> "StatedWalk":
    with IMPORTING:
        from keener.model.steps.stated import StatedWalk
    return StatedWalk.of(walk)


@functools.cache
def _parameters(family: type[Experiment]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(family).parameters


def _arm_from_dict(data: object, name: str) -> Experiment:
    if not isinstance(data, Mapping):
        raise InputError(f"{name}: expected a table with a family, not {quoted(data)}")
    with located(f"{name}."):
        written = next((value for key, value in data.items() if known_key(key, ["family"])), None)
        if written is None and any(known_key(key, ["laws"]) for key in data):
            written = "laws"
        if written is None:
            raise InputError(f"family: is missing; it is one of {', '.join(FAMILIES)}")
        family = family_named(written)
    keys = _parameters(family)
    if misplaced := [key for key in data if known_key(key, SETTINGS)]:
        raise InputError(f"{name}.{misplaced[0]}: belongs to the problem; move it above the arms")
    entries = known_keys(data, ["family", *family.keys], f"{name}, a {family.family} arm,")
    entries.pop("family", None)
    with located(f"{name}."):
        for key, parameter in keys.items():
            if key not in entries and parameter.default is parameter.empty:
                raise InputError(f"{key}: is missing")
        return family(**entries)
