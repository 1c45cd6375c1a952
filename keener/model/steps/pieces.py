"""The laws that have names, with their parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import not_negative, positive, probability, rational, whole
from keener.model.outcomes import masses_of
from keener.series.laws.law import StepLaw
from keener.series.laws.outcomes import (
    UNIFORM,
    BetaDensity,
    GammaDensity,
    Gaussian,
    InverseGaussian,
    Logistic,
    Lognormal,
    OutcomeLaw,
    Student,
    Weibull,
)

Numeral: TypeAlias = Callable[[Fraction], str]

MAX_COUNT = 10**9  # of trials or phases

AS_FRACTIONS = "write them as fractions of their sum, as in 45/100"
_ONE = Fraction(1)


def _count(value: object, field: str) -> Fraction:
    return Fraction(whole(value, field, 1, MAX_COUNT))


def _chance(value: object, field: str) -> Fraction:
    return probability(positive(value, field), field)


def _gamma(shape: Fraction, rate: Fraction) -> OutcomeLaw:
    return OutcomeLaw.of(GammaDensity(shape), scale=1 / rate)


def _weibull(shape: Fraction, scale: Fraction) -> OutcomeLaw:
    return OutcomeLaw.of(GammaDensity(_ONE) if shape == 1 else Weibull(shape), scale=scale)


class NamedLaw(NamedTuple):
    """`readers` check the parameters, in order. A law of pairs has a reader for their left side.

    `as_step` gives the law for a walk, if it has a transform. `as_outcome` gives it for an arm,
    and is None for a count, whose step law says it all. `synonyms` are other names of parameters.
    The moments divide by the parameter `divisor`.
    """

    readers: Mapping[str, Callable[[object, str], Fraction]]
    as_step: Callable[..., StepLaw] | None
    as_outcome: Callable[..., OutcomeLaw] | None = None
    synonyms: Mapping[str, str] = MappingProxyType({})
    of_pairs: bool = False
    divisor: str = "rate"


_PLACED = {"loc": rational, "scale": positive}

LAWS = {
    "exp": NamedLaw(
        {"rate": positive},
        lambda rate: StepLaw.gamma(_ONE, rate),
        lambda rate: _gamma(_ONE, rate),
        {"lambda": "rate"},
    ),
    "erlang": NamedLaw({"shape": _count, "rate": positive}, StepLaw.gamma, _gamma, {"k": "shape"}),
    "gamma": NamedLaw({"shape": positive, "rate": positive}, StepLaw.gamma, _gamma),
    "hyperexp": NamedLaw(
        {"rate": positive},
        StepLaw.hyperexp,
        lambda masses: OutcomeLaw.mixture((_gamma(_ONE, rate), masses[rate]) for rate in masses),
        of_pairs=True,
    ),
    "normal": NamedLaw(
        {"mean": rational, "sd": positive},
        lambda mean, sd: StepLaw.normal(mean, sd**2),
        lambda mean, sd: OutcomeLaw.of(Gaussian(), mean, sd),
        {"mu": "mean", "sigma": "sd"},
    ),
    "uniform": NamedLaw(
        {"low": rational, "high": rational},
        StepLaw.uniform,
        lambda low, high: OutcomeLaw.of(UNIFORM, low, high - low),
        {"min": "low", "max": "high"},
    ),
    "laplace": NamedLaw(
        _PLACED,
        lambda loc, scale: (
            StepLaw.gamma(_ONE, 1 / scale) - StepLaw.gamma(_ONE, 1 / scale) + StepLaw.constant(loc)
        ),
        OutcomeLaw.laplace,
    ),
    "beta": NamedLaw(
        {"a": positive, "b": positive}, None, lambda a, b: OutcomeLaw.of(BetaDensity(a, b))
    ),
    "invgauss": NamedLaw(
        {"mean": positive, "shape": positive},
        None,
        lambda mean, shape: OutcomeLaw.of(InverseGaussian(shape / mean), scale=mean),
    ),
    "lognormal": NamedLaw(
        {"mu": rational, "sigma": positive}, None, lambda *given: OutcomeLaw.of(Lognormal(*given))
    ),
    "weibull": NamedLaw({"shape": positive, "scale": positive}, None, _weibull),
    "logistic": NamedLaw(_PLACED, None, lambda *place: OutcomeLaw.of(Logistic(), *place)),
    "cauchy": NamedLaw(_PLACED, None, lambda *place: OutcomeLaw.of(Student(_ONE), *place)),
    "t": NamedLaw(
        {"df": positive} | _PLACED, None, lambda df, *place: OutcomeLaw.of(Student(df), *place)
    ),
    "bernoulli": NamedLaw({"p": probability}, lambda p: StepLaw.binomial(1, p)),
    "binomial": NamedLaw(
        {"trials": _count, "p": probability}, StepLaw.binomial, synonyms={"n": "trials"}
    ),
    "poisson": NamedLaw({"mean": not_negative}, StepLaw.poisson, synonyms={"lambda": "mean"}),
    "geometric": NamedLaw({"p": _chance}, StepLaw.geometric, divisor="p"),
    "negbin": NamedLaw(
        {"successes": positive, "p": _chance}, StepLaw.negative_binomial, divisor="p"
    ),
    "lattice": NamedLaw(
        {"value": rational},
        StepLaw.listed,
        lambda masses: OutcomeLaw.mixture((OutcomeLaw.point(x), masses[x]) for x in masses),
        of_pairs=True,
    ),
}


class Summand(NamedTuple):
    """`scale` times a standard law. For a law of pairs, `values` are those pairs."""

    name: str
    values: tuple[Any, ...]
    scale: Fraction = Fraction(1)

    @classmethod
    def of(cls, name: str, *given: object) -> Summand:
        readers = LAWS[name].readers.items()
        with located(f"{name}'s "):
            values = [read(value, key) for (key, read), value in zip(readers, given, strict=True)]
        if name == "uniform" and values[0] >= values[1]:
            raise InputError("uniform's low must be less than its high")
        return cls(name, tuple(values))

    @classmethod
    def of_pairs(cls, name: str, pairs: Sequence[tuple[object, object]]) -> Summand:
        ((key, read),) = LAWS[name].readers.items()
        with located(f"{name}'s "):
            points = [read(point, key) for point, _ in pairs]
            if len(set(points)) < len(points):
                raise InputError(f"{key}: one appears twice")
            named = [(quoted(point), mass) for point, mass in pairs]
            masses = masses_of(named, "masses", normalize=False, remedy=AS_FRACTIONS)
        return cls(name, tuple(zip(points, masses, strict=True)))

    @property
    def parameters(self) -> dict[Any, Fraction]:
        """By name. For `lattice` and `hyperexp`, the masses by value or by rate."""
        kind = LAWS[self.name]
        return dict(self.values if kind.of_pairs else zip(kind.readers, self.values, strict=True))

    def denominators(self) -> list[int]:
        """Those of the exact moments are products of these."""
        kind = LAWS[self.name]
        if kind.of_pairs:
            (key,) = kind.readers
            named = [entry for point, mass in self.values for entry in ((key, point), ("", mass))]
        else:
            named = list(self.parameters.items())
        numbers = (1 / number if key == kind.divisor else number for key, number in named)
        return [number.denominator for number in (self.scale, *numbers)]

    @property
    def is_discrete(self) -> bool:
        return self.name == "lattice" or LAWS[self.name].as_outcome is None

    def step_law(self) -> StepLaw:
        """Without the scale."""
        if (build := LAWS[self.name].as_step) is None:
            raise InputError(f"{self.name} has no transform of the kind that a walk needs")
        return build(*self._arguments)

    def outcome_law(self) -> OutcomeLaw:
        """Without the scale."""
        build = LAWS[self.name].as_outcome
        return build(*self._arguments) if build else OutcomeLaw.of_count(self.step_law())

    @property
    def _arguments(self) -> tuple[Any, ...]:
        return (self.parameters,) if LAWS[self.name].of_pairs else self.values

    def numbers(self) -> list[Fraction]:
        return [
            x for value in self.values for x in (value if isinstance(value, tuple) else [value])
        ]

    def written(self, number: Numeral, position: Numeral, named: bool) -> str:
        """Without the scale."""
        items = self.parameters.items()
        if LAWS[self.name].of_pairs:
            left = position if self.is_discrete else number
            inside = " ".join(f"{left(point)}:{number(mass)}" for point, mass in items)
        elif named:
            inside = ", ".join(f"{key}={number(value)}" for key, value in items)
        else:
            inside = ", ".join(map(number, self.values))
        return f"{self.name}({inside})"
