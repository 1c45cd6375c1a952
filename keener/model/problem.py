"""A bandit problem or a walk, and its form as plain data."""

import functools
import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import IMPORTING
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, positive, probability
from keener.model.containers import known_key, known_keys
from keener.model.experiment import (
    NOT_AN_ARMS,
    OF_THE_PROBLEM,
    OWN_DISCOUNT,
    Experiment,
    experiment,
    flag,
)
from keener.model.families import FAMILIES
from keener.model.rewards import Rewards
from keener.model.symbolic import Symbolic, TakesSymbols, refuse_symbols
from keener.series.bandit import Bandit, Discounts

if TYPE_CHECKING:
    from keener.model.steps.stated import StatedWalk

ARMS = ("A", "B")
SETTINGS = ("c1", "c2", "discount")
REWARDS = "rewards"
WALK = "walk"

NEEDS_ONE_DISCOUNT = "own_discount: is not supported here, where all pulls share one discount"


@dataclass(frozen=True, init=False, repr=False)
class Problem(TakesSymbols):
    """Two experiments. A pull of B costs `c1` under θ1, and a pull of A costs `c2` under θ2.

    With `rewards` the outcomes are the rewards, and the costs follow from their means.
    A problem may state a `walk` too, or alone.
    """

    A: Experiment | None
    B: Experiment | None
    walk: "StatedWalk | None"
    rewards: Rewards | None = field(hash=False)
    _costs: tuple[Fraction, Fraction]
    _discount: Fraction  # of an arm that has none of its own

    def __init__(
        self,
        A: Experiment | None,
        B: Experiment | None = None,
        c1: Number | None = None,
        c2: Number | None = None,
        discount: Number = 1,
        walk: object = None,
        rewards: bool = False,
    ) -> None:
        arms = {
            name: arm if arm is None else experiment(arm, name)
            for name, arm in (("A", A), ("B", B))
        }
        costs = positive(1 if c1 is None else c1, "c1"), positive(1 if c2 is None else c2, "c2")
        vars(self).update(arms, _costs=costs, _discount=probability(discount, "discount"))
        vars(self).update(walk=None if walk is None else _stated_walk(walk), rewards=None)
        if self._discount != 1 and not self._uses_discount:
            raise InputError("discount: would play no part, since own_discount replaces it")
        if flag(rewards, REWARDS):
            if c1 is not None or c2 is not None:
                raise InputError("rewards: the costs follow from them, so give no c1 or c2")
            found = Rewards.of(self.arm("A"), self.arm("B"), self._discounts_of(*ARMS))
            vars(self).update(rewards=found, _costs=found.costs)

    @classmethod
    def from_dict(cls, data: object) -> "Problem":
        """From the keys of a problem file, in any letter case."""
        entries = known_keys(data, (*ARMS, *SETTINGS, REWARDS, WALK), "the problem")
        for name in ARMS:
            entries[name] = _arm_from_dict(entries[name], name) if name in entries else None
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        """The keys of a problem file, with exact numbers as text."""
        arms = {name: arm_to_dict(arm) for name in ARMS if (arm := getattr(self, name)) is not None}
        settings = {key: x if key == REWARDS else text(x) for key, x in self.settings().items()}
        return arms | settings | ({WALK: self.walk.to_dict()} if self.walk else {})

    def settings(self) -> dict[str, Any]:
        """The costs or else `rewards`, and the discount unless each arm has its own."""
        c1, c2 = self._costs
        costs: dict[str, Any] = {REWARDS: True} if self.rewards else {"c1": c1, "c2": c2}
        return costs | ({"discount": self._discount} if self._uses_discount else {})

    def arm(self, name: str) -> Experiment:
        """Arm "A" or "B". Raises InputError if the problem has none."""
        if name not in ARMS:
            raise InputError(f"arm: must be A or B, not {quoted(name)}")
        if (arm := self.A if name == "A" else self.B) is None:
            raise InputError(f"{name}: this question needs arm {name}, and the problem has none")
        return arm

    def alone(self, name: str) -> "Problem":
        """The problem whose only arm, A, is that one with its discount."""
        arm = self.arm(name)
        return Problem(arm, discount=self._discount if arm.own_discount is None else 1)

    def replace(self, **changes: Any) -> "Problem":
        """A copy with some arguments changed."""
        stated = {key: x for key, x in self.settings().items() if key == REWARDS or x != 1}
        return Problem(**{"A": self.A, "B": self.B, WALK: self.walk, **stated, **changes})

    @property
    def discount(self) -> Fraction:
        """The one discount of all pulls. Raises InputError if an arm has its own."""
        if any(own is not None for own in self._own_discounts):
            raise InputError(NEEDS_ONE_DISCOUNT)
        return self._discount

    def discount_of(self, name: str) -> Fraction:
        """The discount after a pull of that arm."""
        own = self.arm(name).own_discount
        return self._discount if own is None else own

    @property
    def c1(self) -> Fraction:
        """The cost of a pull of B under θ1. Raises InputError if the rewards favour B there."""
        self.require_a_under_theta1()
        return self._costs[0]

    @property
    def c2(self) -> Fraction:
        """The cost of a pull of A under θ2. Raises InputError if the rewards favour A there."""
        self.require_a_under_theta1()
        return self._costs[1]

    @property
    def right_arms(self) -> tuple[str, str]:
        """The arm to pull under θ1, and under θ2. Only rewards can make them B and A."""
        return self.rewards.better if self.rewards else ARMS

    def require_a_under_theta1(self) -> None:
        if self.right_arms != ARMS:
            raise InputError("rewards: here A must be the better arm under θ1; exchange the arms")

    @property
    def bandit(self) -> Bandit:
        """All that the numbers depend on. Its first arm is the right one under θ1."""
        a, b = (self.arm(name).law for name in self.right_arms)
        return Bandit(a, b, *self._costs, self._discounts_of(*self.right_arms), self.right_arms)

    def _discounts_of(self, first: str, second: str) -> Discounts:
        return self.discount_of(first), self.discount_of(second)

    @property
    def _own_discounts(self) -> list[Fraction | None]:
        return [arm.own_discount for arm in (self.A, self.B) if arm is not None]

    @property
    def _uses_discount(self) -> bool:
        return not self._own_discounts or None in self._own_discounts

    def __reduce__(self) -> tuple[Any, ...]:
        costs = (None, None) if self.rewards else map(text, self._costs)
        walk = self.walk and self.walk.to_dict()
        return Problem, (self.A, self.B, *costs, text(self._discount), walk, bool(self.rewards))

    def __repr__(self) -> str:
        walk = {WALK: self.walk.to_dict()} if self.walk else {}
        fields = {"A": self.A, "B": self.B} | self.settings() | walk
        return f"Problem({', '.join(f'{key}={value!r}' for key, value in fields.items())})"


def feldman(arm: Experiment, c1: Number = 1, c2: Number = 1, discount: Number = 1) -> Problem:
    """Return the `Problem` in which A is `arm`, and B is that arm with the two states exchanged.

    This is Feldman's problem, whose threshold is c2/(c1 + c2).

    >>> import keener
    >>> print(keener.threshold(keener.feldman(keener.Poisson(3.1, 3), c2=2)))
    2/3
    """
    first = arm if isinstance(arm, Symbolic) else experiment(arm, "arm")
    return Problem(arm, first.mirror(), c1, c2, discount)


def one_armed(arm: object, discount: Number = 1) -> Problem:
    return Problem(experiment(arm, "arm"), discount=discount)


def as_problem(value: object) -> Problem:
    if not isinstance(value, Problem):
        refuse_symbols(value, "problem")
        raise InputError(f"problem: expected Problem(A, B), not {type(value).__name__}")
    return value


def two_armed(value: object) -> Problem:
    problem = as_problem(value)
    for name in ARMS:
        problem.arm(name)  # which refuses a missing one
    return problem


def exchange_notes(problem: Problem) -> list[str]:
    """What a reader must know where the rewards favour B under θ1."""
    note = (
        "B earns more under θ1 and A under θ2, so the arms change places: a rule pulls B above its "
        "threshold, f1 counts pulls of A, and f2 those of B."
    )
    return [] if problem.right_arms == ARMS else [note]


def in_own_names(sentence: str, problem: Problem) -> str:
    """A sentence about the bandit's A and B, in the names that the problem gives those arms."""
    return re.sub(r"\b[AB]\b", lambda arm: problem.right_arms[ARMS.index(arm[0])], sentence)


def arm_inputs(problem: Problem) -> dict[str, Any]:
    """What a question about one arm reads of a problem."""
    inputs = problem.alone("A").to_dict()
    return {key: inputs[key] for key in ("A", "discount") if key in inputs}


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
    if any(known_key(key, ["discount"]) for key in data):
        raise InputError(f"{name}.{NOT_AN_ARMS}")
    if misplaced := [key for key in data if known_key(key, (*SETTINGS, REWARDS))]:
        raise InputError(f"{name}.{misplaced[0]}: {OF_THE_PROBLEM}")
    owner = f"{name}, a {family.family} arm,"
    entries = known_keys(data, ["family", *family.keys, OWN_DISCOUNT], owner)
    entries.pop("family", None)
    own = entries.pop(OWN_DISCOUNT, None)
    with located(f"{name}."):
        for key, parameter in keys.items():
            if key not in entries and parameter.default is parameter.empty:
                raise InputError(f"{key}: is missing")
        arm: Experiment = family(**entries)
        if own is not None and arm.own_discount is not None:
            raise InputError("own_discount: is given twice")
        return arm if own is None else arm.with_own_discount(own)
