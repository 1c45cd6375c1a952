"""What a family of experiments declares: typed parameters, a law, and its outcomes' evidence."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum, auto
from fractions import Fraction
from typing import Any, ClassVar, NoReturn, Self, TypeAlias

from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.locks import cached_property, imported
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability, whole
from keener.model.symbolic import TakesSymbols, refuse_symbols
from keener.series.arms.arm import ArmLaw
from keener.series.arms.family import family_arm
from keener.series.arms.listed import Scores
from keener.series.laws.law import StepLaw

Means: TypeAlias = tuple[Fraction | None, Fraction | None]  # under θ1 and θ2

OWN_DISCOUNT = "own_discount"
OF_A_WHOLE_PULL = "own_discount: belongs to the whole pull, not to a part of and, &, batch or mix"
OF_THE_PROBLEM = "belongs to the problem; move it above the arms"
NOT_AN_ARMS = f"discount: {OF_THE_PROBLEM}, or write own_discount for this arm alone"


class Kind(Enum):
    """The type of a key's value, which tells every reader how to take it from text."""

    NUMBER = auto()
    WHOLE = auto()
    NUMBERS = auto()  # a list, or a table by label
    STEPS = auto()  # scores with their masses
    WORD = auto()
    WORDS = auto()  # a list
    FLAG = auto()

    @property
    def is_numeric(self) -> bool:
        return self in (Kind.NUMBER, Kind.WHOLE, Kind.NUMBERS, Kind.STEPS)


class Experiment(TakesSymbols, ABC):
    """A pair of laws, P under θ1 and Q under θ2."""

    family: ClassVar[str]
    keys: ClassVar[dict[str, Kind]]  # the constructor's arguments, in order
    _kept: ClassVar[tuple[str, ...]] = (OWN_DISCOUNT,)  # what a copy holds besides

    law: ArmLaw  # the law of log dP/dQ
    scores: Scores | None = None  # where the outcomes are scores, against their Cramér tilt
    own_discount: Fraction | None = None  # in place of the problem's discount

    @abstractmethod
    def evidence(self, outcome: object) -> Odds:
        """Return the likelihood ratio of one outcome, as a user gives it."""

    def means(self) -> Means:
        """Return the outcome's mean under each state, where it is one rational number."""
        return None, None

    def with_own_discount(self, discount: Number | None) -> Self:
        """This arm with a discount of its own, which replaces the problem's after its pulls."""
        if discount is None and self.own_discount is None:
            return self
        arm = copy.copy(self)
        arm.own_discount = None if discount is None else probability(discount, OWN_DISCOUNT)
        return arm

    def mirror(self) -> Self:
        """The experiment with the two states exchanged."""
        return self._mirrored().with_own_discount(self.own_discount)

    def _mirrored(self) -> Self:
        """Return the two laws exchanged, with no discount."""
        arguments = self.arguments()
        exchanged = {"theta1": arguments["theta2"], "theta2": arguments["theta1"]}
        return type(self)(**arguments | exchanged)

    def as_family(self) -> Experiment:
        """Return an arm with the same step law that is of a family with parameters, or this one."""
        return self

    def as_laws(self) -> str:
        """Return the arm as text such as "exp(2) vs exp(1)", for a law that has a name."""
        raise InputError(f"a {self.family} arm cannot be combined with others")

    def as_part(self) -> str:
        """Its laws as text, for an arm that is made of others."""
        if self.own_discount is not None:
            raise InputError(OF_A_WHOLE_PULL)
        return self.as_laws()

    def batch(self, size: Number) -> Experiment:
        """One pull with so many measurements, which are independent given the state."""
        return arm_of(f"batch({self.as_part()}, {whole(size, 'size', 1, 10**9)})")

    def __and__(self, other: Experiment) -> Experiment:
        """One pull with both measurements, which are independent given the state."""
        return arm_of(f"({self.as_part()}) and ({experiment(other, 'arm').as_part()})")

    def __bool__(self) -> NoReturn:
        raise TypeError("an arm has no truth value; for two measurements write a & b, not a and b")

    def parameters(self) -> dict[str, Any]:
        """The keys of a problem file, with exact numbers as text."""
        own = {} if self.own_discount is None else {OWN_DISCOUNT: self.own_discount}
        return _each_as_text(self.arguments() | own)

    def arguments(self) -> dict[str, Any]:
        """The constructor's arguments that differ from None and False."""
        values = {key: getattr(self, key, None) for key in self.keys}
        return {
            key: value for key, value in values.items() if value is not None and value is not False
        }

    def __reduce__(self) -> tuple[Any, ...]:
        parameters = _each_as_text(self.arguments())
        defaults = {key: False if kind is Kind.FLAG else None for key, kind in self.keys.items()}
        state = {key: x for key in self._kept if (x := getattr(self, key)) is not None}
        return type(self), tuple((defaults | parameters).values()), state or None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Experiment) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        parameters = self.parameters()
        own = parameters.pop(OWN_DISCOUNT, None)
        arguments = ", ".join(f"{key}={value!r}" for key, value in parameters.items())
        discounted = "" if own is None else f".with_own_discount({own!r})"
        return f"{type(self).__name__}({arguments}){discounted}"


class ExponentialFamily(Experiment):
    """Two laws whose log-likelihood ratio is linear in the outcome. All else follows from them."""

    theta1: Fraction
    theta2: Fraction
    law_text: ClassVar[str] = ""  # its law by name, with {theta} and its other keys

    @abstractmethod
    def outcome_law(self, theta: Fraction) -> StepLaw:
        """Return the law of an outcome, where the parameter is `theta`."""

    @abstractmethod
    def read_outcome(self, outcome: object) -> Fraction | int:
        """Return an outcome as a value of that law, or raise InputError."""

    @abstractmethod
    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        """Return the density under θ1 over that under θ2, by a formula that serves 0 and 1."""

    @cached_property
    def law(self) -> ArmLaw:  # type: ignore[override]
        first, second = map(self.outcome_law, (self.theta1, self.theta2))
        return family_arm(first, second, self.likelihood_ratio)

    def evidence(self, outcome: object) -> Odds:
        return self.likelihood_ratio(self.read_outcome(outcome))

    def means(self) -> Means:
        return arm_of(self.as_laws()).means() if self.law_text else super().means()

    def as_laws(self) -> str:
        if not self.law_text:
            return super().as_laws()
        keys = self.parameters()
        laws = (self.law_text.format(theta=keys[state], **keys) for state in ("theta1", "theta2"))
        return " vs ".join(laws)


def arm_of(laws: str) -> Experiment:
    arm: Experiment = imported("keener.model.families.laws:Arm")(laws)
    return arm


def experiment(value: object, field: str) -> Experiment:
    if not isinstance(value, Experiment):
        refuse_symbols(value, field)
        raise InputError(
            f"{field}: expected an experiment such as Bernoulli(0.7, 0.4), "
            f"not {type(value).__name__}"
        )
    return value


def flag(value: object, field: str) -> bool:
    is_numpy_bool = type(value).__module__ == "numpy" and str(value) in ("True", "False")
    if not (isinstance(value, bool) or is_numpy_bool):
        raise InputError(f"{field}: must be true or false, not {quoted(value)}")
    return bool(value)


def _each_as_text(values: dict[str, Any]) -> dict[str, Any]:
    return {key: _as_text(value) for key, value in values.items()}


def _as_text(value: Any) -> Any:
    """The value with each number in it as exact text."""
    if isinstance(value, Mapping):
        return {text(score): text(mass) for score, mass in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return value if isinstance(value, str | bool) else text(value)
