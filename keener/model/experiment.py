"""What a family of experiments declares: typed parameters, a law, and its outcomes' evidence."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum, auto
from fractions import Fraction
from typing import Any, ClassVar, Self

from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.locks import cached_property
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import text
from keener.series.arms.arm import ArmLaw
from keener.series.arms.family import family_arm
from keener.series.arms.listed import Scores
from keener.series.laws.law import StepLaw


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


class Experiment(ABC):
    """A pair of laws, P under θ1 and Q under θ2."""

    family: ClassVar[str]
    keys: ClassVar[dict[str, Kind]]  # the constructor's arguments, in order

    law: ArmLaw  # the law of log dP/dQ
    scores: Scores | None = None  # where the outcomes are scores, against their Cramér tilt

    @abstractmethod
    def evidence(self, outcome: object) -> Odds:
        """Return the likelihood ratio of one outcome, as a user gives it."""

    def mirror(self) -> Self:
        """The experiment with the two states exchanged."""
        arguments = self.arguments()
        exchanged = {"theta1": arguments["theta2"], "theta2": arguments["theta1"]}
        return type(self)(**arguments | exchanged)

    def parameters(self) -> dict[str, Any]:
        """The keys of a problem file, with exact numbers as text."""
        return {key: _as_text(value) for key, value in self.arguments().items()}

    def arguments(self) -> dict[str, Any]:
        """The constructor's arguments that differ from None and False."""
        values = {key: getattr(self, key, None) for key in self.keys}
        return {
            key: value for key, value in values.items() if value is not None and value is not False
        }

    def __reduce__(self) -> tuple[Any, ...]:
        parameters = self.parameters()
        defaults = {key: False if kind is Kind.FLAG else None for key, kind in self.keys.items()}
        return type(self), tuple((defaults | parameters).values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Experiment) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.parameters().items())
        return f"{type(self).__name__}({arguments})"


class ExponentialFamily(Experiment):
    """Two laws whose log-likelihood ratio is linear in the outcome. All else follows from them."""

    theta1: Fraction
    theta2: Fraction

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


def experiment(value: object, field: str) -> Experiment:
    if not isinstance(value, Experiment):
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


def _as_text(value: Any) -> Any:
    """The value with each number in it as exact text."""
    if isinstance(value, Mapping):
        return {text(score): text(mass) for score, mass in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return value if isinstance(value, str | bool) else text(value)
