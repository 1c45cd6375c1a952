"""Problems whose numbers are text with symbols, such as 1-p. We parse it, and never evaluate it."""

import contextlib
import re
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

import sympy

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.reading import rational
from keener.formats.values import mapped
from keener.model.containers import known_key
from keener.model.problem import ARMS, SETTINGS, Problem

_LONGEST = 500  # characters
_LONGEST_POWER = 5_000  # characters of the base, times the exponent
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?%?"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]\w*|\*\*|\S")
_CONSTANTS = "e", "pi", "π", "i", "inf", "infinity", "nan", "oo"
_NOT_NUMBERS = "family", "labels", "normalize", "mirrored", "laws"


def problem_with_symbols(data: Mapping[str, Any], names: Collection[str]) -> Problem:
    """Like `Problem.from_dict`. The `names` are of the symbols that the user has declared."""

    def read(key: str, value: Any) -> Any:
        if known_key(key, ["laws"]) and set(_TOKEN.findall(str(value))) & set(names):
            raise InputError('laws: an arm with symbols is written as in "bernoulli p 1-p"')
        if known_key(key, _NOT_NUMBERS):
            return value
        with located(f"{key}: "):
            return mapped(value, lambda item: expression(item, names))

    entries = dict(data)
    for key, value in data.items():
        if known_key(key, ARMS) and isinstance(value, Mapping):
            with located(f"{key}."):
                entries[key] = {inner: read(inner, item) for inner, item in value.items()}
        elif known_key(key, SETTINGS):
            entries[key] = read(key, value)
    return Problem.from_dict(entries)


def expression(written: object, names: Collection[str]) -> Any:
    """A sympy expression for text that is not just a number. Anything else stays as it is."""
    if not isinstance(written, str):
        return written
    if not any(letter in names for letter in re.findall("[dDqQ]", written)):  # Fortran's 2d+1
        with contextlib.suppress(InputError):
            rational(written, "number")
            return written
    return _Parser(written).whole()


class _Parser:
    """sum := product (± product)*,  product := signed (*|/ signed)*,  signed := ±* atom [^ n]."""

    def __init__(self, written: str) -> None:
        self.written = written
        if len(written) > _LONGEST or written.count("(") > _LONGEST // 10:
            self._refuse("it is too long")
        self.tokens = _TOKEN.findall(written.replace("−", "-"))[::-1]

    def whole(self) -> Any:
        value = self._sum()
        if self.tokens:
            self._refuse(f"{quoted(self.tokens[-1])} cannot stand there")
        return value

    def _take(self, *tokens: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in tokens else None

    def _sum(self) -> Any:
        value = self._product()
        while sign := self._take("+", "-"):
            value += self._product() * (1 if sign == "+" else -1)
        return value

    def _product(self) -> Any:
        value = self._signed()
        while operator := self._take("*", "/"):
            value *= self._power(self._signed(), 1 if operator == "*" else -1)
        return value

    def _signed(self) -> Any:
        sign = -1 if self._take("+", "-") == "-" else 1
        base = self._atom()
        if not self._take("^", "**"):
            return sign * base
        exponent = (-1 if self._take("-") else 1) * self._atom()
        if not exponent.is_Integer or len(str(base)) * abs(exponent) > _LONGEST_POWER:
            self._refuse("a power must be a small whole number")
        return sign * self._power(base, exponent)

    def _power(self, base: Any, exponent: int) -> Any:
        if base == 0 and exponent < 0:
            self._refuse("it divides by zero")
        return base**exponent

    def _atom(self) -> Any:
        if self._take("("):
            value = self._sum()
            return value if self._take(")") else self._refuse("a bracket is not closed")
        token = self.tokens.pop() if self.tokens else ""
        if re.fullmatch(_NUMBER, token):
            return sympy.Rational(rational(token, "a number"))
        if token.lower() in _CONSTANTS:
            self._refuse(f"{token} could be taken for a constant, so name the symbol otherwise")
        if not token.isidentifier() or token == "_":
            self._refuse(f"{quoted(token)} cannot stand there" if token else "it ends too soon")
        return sympy.Symbol(token)

    def _refuse(self, cause: str) -> NoReturn:
        raise InputError(
            f"cannot read {quoted(self.written)}: {cause}. An expression has numbers, symbols, "
            "+ - * / and whole powers, and no spaces, as in 1-2*p^2"
        )
