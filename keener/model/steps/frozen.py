"""The laws of scipy.stats that are of our kinds. scipy itself is never imported."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import positive, rational
from keener.model.steps.pieces import Summand
from keener.model.steps.sums import PieceSum

# From scipy's shapes, its loc and its scale: a piece, and what is left to add to it.
_LAWS: dict[str, Callable[..., tuple[Summand, Any]]] = {
    "expon": lambda loc, scale: (Summand.of("exp", 1 / scale), loc),
    "erlang": lambda a, loc, scale: (Summand.of("erlang", a, 1 / scale), loc),
    "gamma": lambda a, loc, scale: (Summand.of("gamma", a, 1 / scale), loc),
    "chi2": lambda df, loc, scale: (Summand.of("gamma", df / 2, 1 / (2 * scale)), loc),
    "norm": lambda loc, scale: (Summand.of("normal", loc, scale), 0),
    "uniform": lambda loc, scale: (Summand.of("uniform", loc, loc + scale), 0),
    "laplace": lambda loc, scale: (Summand.of("laplace", loc, scale), 0),
    "logistic": lambda loc, scale: (Summand.of("logistic", loc, scale), 0),
    "cauchy": lambda loc, scale: (Summand.of("cauchy", loc, scale), 0),
    "t": lambda df, loc, scale: (Summand.of("t", df, loc, scale), 0),
    "beta": lambda a, b, loc, scale: (Summand.of("beta", a, b)._replace(scale=scale), loc),
    "invgauss": lambda mu, loc, scale: (Summand.of("invgauss", mu * scale, scale), loc),
    "lognorm": lambda s, loc, scale: (Summand.of("lognormal", 0, s)._replace(scale=scale), loc),
    "weibull_min": lambda c, loc, scale: (Summand.of("weibull", c, scale), loc),
    "poisson": lambda mu, loc, scale: (Summand.of("poisson", mu), loc),
    "bernoulli": lambda p, loc, scale: (Summand.of("binomial", 1, p), loc),
    "binom": lambda n, p, loc, scale: (Summand.of("binomial", n, p), loc),
    "geom": lambda p, loc, scale: (Summand.of("geometric", p), loc),
    "nbinom": lambda n, p, loc, scale: (Summand.of("negbin", n, p), loc),
}

# scipy's newer classes.
_CLASSES: dict[str, Callable[[Any], Summand]] = {
    "Normal": lambda law: Summand.of("normal", law.mu, law.sigma),
    "StandardNormal": lambda law: Summand.of("normal", 0, 1),
    "Logistic": lambda law: Summand.of("logistic", 0, 1),
    "Uniform": lambda law: Summand.of("uniform", law.a, law.b),
    "Binomial": lambda law: Summand.of("binomial", law.n, law.p),
}


def is_from_scipy(law: object) -> bool:
    return any(kind.__module__.startswith("scipy.stats") for kind in type(law).__mro__)


def read_scipy(law: Any) -> PieceSum:
    """The same law, from the numbers that were given to scipy."""
    name = _own_name(law)
    if name in _CLASSES:
        return PieceSum.of(_CLASSES[name](law))
    if name == "Mixture":
        return PieceSum.mixed(list(map(read_scipy, law.components)), list(law.weights))
    if name == "ShiftedScaledDistribution":
        scaled = read_scipy(law._dist).times(rational(law.scale, "scale"))
        return scaled.plus(PieceSum((), rational(law.loc, "loc")))
    if name == "rv_sample":
        return PieceSum.of(Summand.of_pairs("lattice", list(zip(law.xk, law.pk, strict=True))))
    if not hasattr(law, "dist"):
        shown = quoted(getattr(law, "name", type(law).__name__))
        raise InputError(f"scipy's {shown} is not a frozen law such as scipy.stats.expon(scale=2)")
    return _read_frozen(law)


def _own_name(law: object) -> str | None:
    """That of its class, unless a user has derived it and may have changed the law."""
    return type(law).__name__ if type(law).__module__.startswith("scipy.stats") else None


def _read_frozen(law: Any) -> PieceSum:
    family = law.dist
    name = type(family).__name__.removesuffix("_gen")
    if not _own_name(family) or name not in (*_LAWS, "rv_sample"):
        raise InputError(
            f"scipy's law {quoted(name)} is not of a kind that we have: {', '.join(_LAWS)}"
        )
    shapes = "" if name == "rv_sample" else family.shapes or ""
    keys = [*shapes.replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1} | dict(zip(keys, law.args, strict=False)) | law.kwds
    with located(f"{name}'s "):
        numbers = [(positive if key == "scale" else rational)(given[key], key) for key in keys]
    if name == "rv_sample":
        return read_scipy(family).plus(PieceSum((), numbers[0]))
    piece, shift = _LAWS[name](*numbers)
    return PieceSum.of(piece).plus(PieceSum((), Fraction(shift)))
