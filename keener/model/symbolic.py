"""Arms and problems whose numbers are rational functions of symbols."""

import inspect
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from keener.exact.numbers.binary import DOUBLE_BITS
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import ONLY_IN_FORMULAS, rational
from keener.exact.numbers.symbolic import rational_number

MAX_TERMS = 20_000  # that one expression may have when it is multiplied out
MAX_SYMBOL_DEGREE = 200


class TakesSymbols:
    """Called with a symbol among its arguments, such a class gives a `Symbolic` instead."""

    def __new__(cls, *arguments: Any, **named: Any) -> Any:
        if "sympy" in sys.modules and symbols_in([arguments, named]):
            return Symbolic.of(cls, inspect.signature(cls).bind(*arguments, **named).arguments)
        return super().__new__(cls)


@dataclass(repr=False)
class Symbolic:
    """The call that makes an arm or a problem, put off until its symbols have values."""

    maker: type
    arguments: dict[str, Any]

    @classmethod
    def of(cls, maker: type, arguments: Mapping[str, Any]) -> "Symbolic":
        exact = {}
        for key, value in arguments.items():
            with located(f"{key}: "):
                exact[key] = _mapped(value, _rational_function)
        return cls(maker, exact)

    def mirror(self) -> "Symbolic":
        """The arm with the two states exchanged."""
        given = self.arguments
        if "steps" in given:
            return Symbolic(self.maker, given | {"mirrored": not given.get("mirrored")})
        return Symbolic(self.maker, given | {"theta1": given["theta2"], "theta2": given["theta1"]})

    def __getattr__(self, name: str) -> NoReturn:
        """Whatever else is asked of an arm or a problem needs numbers."""
        if name.startswith("_") or not hasattr(self.maker, name):
            raise AttributeError(f"a {self.maker.__name__} with symbols has no {name}")
        raise InputError(f"{name}: needs numbers, and this {self.maker.__name__} has symbols")

    def __reduce__(self) -> tuple[Any, ...]:
        parameters = inspect.signature(self.maker).parameters
        return self.maker, tuple(self.arguments.get(k, p.default) for k, p in parameters.items())

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.arguments.items())
        return f"{self.maker.__name__}({arguments})"


def refuse_symbols(value: object, field: str) -> None:
    if isinstance(value, Symbolic):
        raise InputError(f"{field}: {ONLY_IN_FORMULAS}")


def symbols_in(value: object) -> set[Any]:
    """Those of a sympy expression, or of all that a list, a table or a `Symbolic` holds."""
    if isinstance(value, Symbolic):
        return symbols_in(value.arguments)
    if isinstance(value, Mapping):
        return symbols_in(list(value.values()))
    if isinstance(value, list | tuple):
        return set().union(*map(symbols_in, value))
    return set(getattr(value, "free_symbols", ()))


def at(value: Any, point: Mapping[Any, Any]) -> Any:
    """The number, arm or problem where each symbol has the value that `point` gives it."""
    if isinstance(value, Symbolic):
        return value.maker(**{key: at(given, point) for key, given in value.arguments.items()})
    return _mapped(value, lambda expression: _number(expression, point))


def _number(expression: Any, point: Mapping[Any, Any]) -> Any:
    if not hasattr(number := expression.xreplace(point), "denominator"):
        raise InputError(f"{quoted(expression)} divides by zero")
    return number


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """With each expression in symbols changed, also inside a list or a table."""
    if isinstance(value, Mapping):
        return {key: _mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(item, change) for item in value]
    return change(value) if getattr(value, "free_symbols", None) else value


def _rational_function(expression: Any) -> Any:
    """With each float as the number that it means."""
    floats = (atom for atom in expression.atoms() if atom.is_Float)
    meant = {x: rational(float(x) if x._prec == DOUBLE_BITS else x, "a float") for x in floats}
    exact = expression.xreplace({x: rational_number(number) for x, number in meant.items()})
    degree = _degree(exact)
    if (
        degree > MAX_SYMBOL_DEGREE
        or math.comb(degree + len(exact.free_symbols), degree) > MAX_TERMS
    ):
        raise InputError(f"{quoted(exact)} has too high a degree")
    return exact


def _degree(expression: Any) -> int:
    """A bound on the degrees of its numerator and its denominator."""
    if getattr(expression, "is_Atom", False) and (expression.is_Symbol or expression.is_Rational):
        return int(expression.is_Symbol)
    if getattr(expression, "is_Pow", False) and expression.exp.is_Integer:
        return abs(int(expression.exp)) * _degree(expression.base)
    if getattr(expression, "is_Add", False) and expression.is_polynomial():
        return max(map(_degree, expression.args))
    if getattr(expression, "is_Add", False) or getattr(expression, "is_Mul", False):
        return sum(map(_degree, expression.args))
    raise InputError(
        f"{quoted(expression)} is not made of fractions and symbols by + - * / and whole powers; "
        "give it a symbol of its own, and substitute in the result"
    )
