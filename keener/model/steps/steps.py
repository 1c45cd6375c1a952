"""The law of a walk's steps, as users build it in Python."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import Number, rational
from keener.model.containers import entries_of
from keener.model.steps.frozen import is_from_scipy, read_scipy
from keener.model.steps.parser import parsed
from keener.model.steps.pieces import Summand
from keener.model.steps.sums import PieceSum, Term, bounded
from keener.model.symbolic import refuse_symbols


class Steps:
    """A sum of independent pieces, from text, a frozen `scipy.stats` law, masses or a number.

    Each term of a sum is a draw of its own: `x + x` has two pieces, and `2 * x` has one.

    >>> print(Steps.erlang(2, 2) - Steps("exp(1)") / 2 - 1)
    erlang(2, 2) - 0.5*exp(1) - 1
    """

    __array_ufunc__ = None  # so that numpy's numbers leave arithmetic to us

    _sum: PieceSum

    def __new__(cls, law: object) -> Steps:
        if isinstance(law, Steps):
            return law
        if isinstance(law, str):
            return cls._of(parsed(law))
        if is_from_scipy(law):
            return cls._of(read_scipy(law))
        if isinstance(law, Mapping):
            return cls.lattice(law)
        if not hasattr(law, "__float__"):
            refuse_symbols(law, "arm")
            raise InputError(
                'expected text such as "exp(1) - 2", Steps, or a frozen law of scipy.stats, '
                f"not {type(law).__name__}"
            )
        return cls._of(PieceSum((), bounded(rational(law, "number"))))

    @classmethod
    def exp(cls, rate: Number) -> Steps:
        """The exponential law with mean 1/`rate`."""
        return cls._piece("exp", rate)

    @classmethod
    def erlang(cls, shape: Number, rate: Number) -> Steps:
        """The sum of `shape` exponential laws, each of that `rate`."""
        return cls._piece("erlang", shape, rate)

    @classmethod
    def gamma(cls, shape: Number, rate: Number) -> Steps:
        """The gamma law with mean `shape`/`rate`."""
        return cls._piece("gamma", shape, rate)

    @classmethod
    def hyperexp(cls, masses: Mapping[Any, Number]) -> Steps:
        """A mixture of exponential laws: the mass of each rate."""
        return cls._pairs("hyperexp", masses)

    @classmethod
    def normal(cls, mean: Number, sd: Number) -> Steps:
        """`sd` is the standard deviation, not the variance."""
        return cls._piece("normal", mean, sd)

    @classmethod
    def uniform(cls, low: Number, high: Number) -> Steps:
        """The continuous uniform law from `low` to `high`."""
        return cls._piece("uniform", low, high)

    @classmethod
    def poisson(cls, mean: Number) -> Steps:
        """A Poisson count: 0, 1, …"""
        return cls._piece("poisson", mean)

    @classmethod
    def binomial(cls, trials: Number, p: Number) -> Steps:
        """The successes in `trials` trials, each with probability `p`."""
        return cls._piece("binomial", trials, p)

    @classmethod
    def geometric(cls, p: Number) -> Steps:
        """The trials up to the first success: 1, 2, …"""
        return cls._piece("geometric", p)

    @classmethod
    def lattice(cls, masses: Mapping[Any, Number]) -> Steps:
        """The mass of each value."""
        return cls._pairs("lattice", masses)

    @property
    def pieces(self) -> tuple[Term, ...]:
        """Each has a `name`, `parameters` and a `scale`."""
        return self._sum.pieces

    @property
    def constant(self) -> Fraction:
        """The number that is added to the pieces."""
        return self._sum.constant

    def __add__(self, other: object) -> Steps:
        return self._combined(other, PieceSum.plus)

    def __radd__(self, other: object) -> Steps:
        return Steps(other) + self

    def __neg__(self) -> Steps:
        return self * -1

    def __pos__(self) -> Steps:
        return self

    def __sub__(self, other: object) -> Steps:
        return self + -Steps(other)

    def __rsub__(self, other: object) -> Steps:
        return Steps(other) - self

    def __mul__(self, other: object) -> Steps:
        return self._combined(other, PieceSum.multiplied)

    __rmul__ = __mul__

    def __truediv__(self, other: object) -> Steps:
        return self._combined(other, PieceSum.divided)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Steps) and self._sum == other._sum

    def __hash__(self) -> int:
        return hash(self._sum)

    def __str__(self) -> str:
        return self._sum.written()

    def __repr__(self) -> str:
        return f"Steps({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Steps, (str(self),)

    def _combined(self, other: object, how: Callable[[PieceSum, PieceSum], PieceSum]) -> Steps:
        return self._of(how(self._sum, Steps(other)._sum))

    @classmethod
    def _of(cls, total: PieceSum) -> Steps:
        steps = object.__new__(cls)
        steps._sum = total
        return steps

    @classmethod
    def _piece(cls, name: str, *given: Number) -> Steps:
        return cls._of(PieceSum.of(Summand.of(name, *given)))

    @classmethod
    def _pairs(cls, name: str, table: object) -> Steps:
        if (entries := entries_of(table, name)) is None:
            raise InputError(
                f"{name}: expected a table such as {{1: 0.5, 3: 0.5}}, not {quoted(table)}"
            )
        return cls._of(PieceSum.of(Summand.of_pairs(name, entries)))


def steps_of(law: object, field: str) -> Steps:
    with located(f"{field}: "):
        return Steps(law)


def sum_of(steps: Steps) -> PieceSum:
    return steps._sum
