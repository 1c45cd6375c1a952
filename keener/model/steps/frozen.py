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
    "poisson": lambda mu, loc, scale: (Summand.of("poisson", mu), loc),
    "bernoulli": lambda p, loc, scale: (Summand.of("binomial", 1, p), loc),
    "binom": lambda n, p, loc, scale: (Summand.of("binomial", n, p), loc),
    "geom": lambda p, loc, scale: (Summand.of("geometric", p), loc),
}


def is_from_scipy(law: object) -> bool:
    return any(kind.__module__.startswith("scipy.stats") for kind in type(law).__mro__)


def read_frozen(law: Any) -> PieceSum:
    """The same law, from the numbers that were given to scipy."""
    if (family := getattr(law, "dist", None)) is None:
        shown = quoted(getattr(law, "name", type(law).__name__))
        raise InputError(f"scipy's {shown} is not a frozen law such as scipy.stats.expon(scale=2)")
    is_scipys_own = type(family).__module__.startswith("scipy.stats")
    name = type(family).__name__.removesuffix("_gen")
    if not is_scipys_own or name not in _LAWS:
        raise InputError(
            f"scipy's law {quoted(name)} is not of a kind that we have: {', '.join(_LAWS)}"
        )
    keys = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1} | dict(zip(keys, law.args, strict=False)) | law.kwds
    with located(f"{name}'s "):
        numbers = [(positive if key == "scale" else rational)(given[key], key) for key in keys]
    piece, shift = _LAWS[name](*numbers)
    return PieceSum.of(piece).plus(PieceSum((), Fraction(shift)))
