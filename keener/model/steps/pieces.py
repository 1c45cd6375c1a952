"""The standard laws that a step is made of, with their parameters."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import positive, probability, rational, whole
from keener.model.outcomes import masses_of
from keener.series.laws.law import StepLaw

Numeral: TypeAlias = Callable[[Fraction], str]

MAX_COUNT = 10**9  # of trials or phases


def _count(value: object, field: str) -> Fraction:
    return Fraction(whole(value, field, 1, MAX_COUNT))


def _chance(value: object, field: str) -> Fraction:
    return probability(positive(value, field), field)


class NamedLaw(NamedTuple):
    """`readers` check the parameters, in order. A law of pairs has a reader for their left side.

    `synonyms` are other names of parameters. The moments divide by the parameter `divisor`.
    """

    build: Callable[..., StepLaw]
    readers: Mapping[str, Callable[[object, str], Fraction]]
    synonyms: Mapping[str, str] = MappingProxyType({})
    of_pairs: bool = False
    is_discrete: bool = False
    divisor: str = "rate"


LAWS = {
    "exp": NamedLaw(
        lambda rate: StepLaw.gamma(Fraction(1), rate), {"rate": positive}, {"lambda": "rate"}
    ),
    "erlang": NamedLaw(StepLaw.gamma, {"shape": _count, "rate": positive}, {"k": "shape"}),
    "gamma": NamedLaw(StepLaw.gamma, {"shape": positive, "rate": positive}),
    "hyperexp": NamedLaw(StepLaw.hyperexp, {"rate": positive}, of_pairs=True),
    "normal": NamedLaw(
        lambda mean, sd: StepLaw.normal(mean, sd**2),
        {"mean": rational, "sd": positive},
        {"mu": "mean", "sigma": "sd"},
    ),
    "uniform": NamedLaw(
        StepLaw.uniform, {"low": rational, "high": rational}, {"min": "low", "max": "high"}
    ),
    "poisson": NamedLaw(StepLaw.poisson, {"mean": positive}, {"lambda": "mean"}, is_discrete=True),
    "binomial": NamedLaw(
        StepLaw.binomial, {"trials": _count, "p": probability}, {"n": "trials"}, is_discrete=True
    ),
    "geometric": NamedLaw(StepLaw.geometric, {"p": _chance}, is_discrete=True, divisor="p"),
    "lattice": NamedLaw(StepLaw.atoms, {"value": rational}, of_pairs=True, is_discrete=True),
}


class Summand(NamedTuple):
    """`scale` times a standard law. For a law of pairs, `values` are those pairs."""

    name: str
    values: tuple[Any, ...]
    scale: Fraction = Fraction(1)

    @classmethod
    def of(cls, name: str, *given: object) -> "Summand":
        readers = LAWS[name].readers.items()
        with located(f"{name}'s "):
            values = [read(value, key) for (key, read), value in zip(readers, given, strict=True)]
        if name == "uniform" and values[0] >= values[1]:
            raise InputError("uniform's low must be less than its high")
        return cls(name, tuple(values))

    @classmethod
    def of_pairs(cls, name: str, pairs: Sequence[tuple[object, object]]) -> "Summand":
        ((key, read),) = LAWS[name].readers.items()
        with located(f"{name}'s "):
            points = [read(point, key) for point, _ in pairs]
            if len(set(points)) < len(points):
                raise InputError(f"{key}: one appears twice")
            named = [(quoted(point), mass) for point, mass in pairs]
            remedy = "write them as fractions of their sum, as in 45/100"
            masses = masses_of(named, "masses", normalize=False, remedy=remedy)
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

    def law(self) -> StepLaw:
        kind = LAWS[self.name]
        plain = kind.build(self.parameters) if kind.of_pairs else kind.build(*self.values)
        return plain.scaled(self.scale)

    def written(self, number: Numeral, position: Numeral, named: bool) -> str:
        """Without the scale."""
        items = self.parameters.items()
        if LAWS[self.name].of_pairs:
            left = position if LAWS[self.name].is_discrete else number
            inside = " ".join(f"{left(point)}:{number(mass)}" for point, mass in items)
        elif named:
            inside = ", ".join(f"{key}={number(value)}" for key, value in items)
        else:
            inside = ", ".join(map(number, self.values))
        return f"{self.name}({inside})"
