"""Reading a step from text. Nothing in it is ever evaluated as code.

sum     = product {(+|-) product}
product = factor {(*|/) factor}
factor  = {+|-} (number | "(" sum ")" | name "(" arguments ")")
          the arguments of mix are  sum ":" mass,  and those of min a sum and a number
"""

import difflib
import functools
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import NamedTuple, TypeVar

from keener.exact.laws.finite import MAX_OUTCOMES
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.reading import positive, rational
from keener.model.steps.pieces import LAWS, Summand
from keener.model.steps.sums import MAX_PIECES, PieceSum, bounded

Item = TypeVar("Item")

MAX_STEP_CHARACTERS = 200_000
MAX_DEPTH = 20

_SIGNS = str.maketrans("−–×·⋅∗÷", "--****/")
_TOKEN = re.compile(
    r"(?P<number>0x[0-9a-f.]++p[-+]?[0-9]++|(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:e[-+]?[0-9]++)?%?)"
    r"|(?P<name>[^\W\d]\w*+)|(?P<sign>\S)",
    re.IGNORECASE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LONG_NAMES = {
    "exponential": "exp",
    "hyperexponential": "hyperexp",
    "gaussian": "normal",
    "student": "t",
}
_IN_PLACE_OF_A_RATE = "scale", "mean"
_POINT_HINT = "; decimals take a point, and thousands no comma"
_PAIRS_HINT = "; write values with masses as lattice(value:mass ...), or give the family lattice"
_ONE = PieceSum((), Fraction(1))


class Lexeme(NamedTuple):
    """`kind` is number, name, sign or end."""

    kind: str
    text: str
    start: int


class Lexemes:
    def __init__(self, written: str) -> None:
        if len(written) > MAX_STEP_CHARACTERS:
            raise InputError(f"the text may have at most {MAX_STEP_CHARACTERS:,} characters")
        self._written = written.strip()
        matches = _TOKEN.finditer(self._written.translate(_SIGNS))
        found = [Lexeme(str(match.lastgroup), match[0].lower(), match.start()) for match in matches]
        self._tokens = [*found, Lexeme("end", "", len(self._written))]
        self._position = 0

    def peek(self, ahead: int = 0) -> Lexeme:
        if not ahead:
            return self._tokens[self._position]
        return self._tokens[max(0, min(self._position + ahead, len(self._tokens) - 1))]

    def take(self) -> Lexeme:
        token = self.peek()
        self._position += 1
        return token

    def take_any(self, *signs: str) -> Lexeme | None:
        return self.take() if self.peek().text in signs else None

    def count(self, word: str) -> int:
        return sum(token.text == word for token in self._tokens)

    def brackets_hold(self, ahead: int, *words: str) -> bool:
        """Whether a bracket opens so far ahead, and one of the words comes before it closes."""
        depth = 0
        for token in itertools.islice(self._tokens, self._position + ahead, None):
            depth += (token.text in _CLOSERS) - (token.text in _CLOSERS.values())
            if depth <= 0 or token.text in words:
                return depth > 0
        return False

    def fault(self, cause: str, token: Lexeme | None = None) -> InputError:
        return InputError(self._place(token or self.peek()) + cause)

    @contextmanager
    def at(self, token: Lexeme) -> Iterator[None]:
        """Point any InputError at the token."""
        try:
            yield
        except InputError as error:
            raise self.fault(str(error), token) from None

    def _place(self, token: Lexeme) -> str:
        if token.kind == "end":
            return "at the end: "
        rest = self._written[token.start : token.start + 41]
        return f"at character {token.start + 1:,}, {quoted(rest)}: "


def parsed(written: str) -> PieceSum:
    return LawReader(written).whole()


class LawReader:
    def __init__(self, written: str) -> None:
        self.tokens = Lexemes(written)
        self.depth = 0

    def whole(self) -> PieceSum:
        if self.tokens.peek().kind == "end":
            raise InputError("is empty; write a law such as exp(1) - exp(0.9)")
        total = self.sum()
        if self.tokens.peek().kind != "end":
            hint = _PAIRS_HINT if self.tokens.peek().text == ":" else ""
            raise self.expected(f"+, -, * or /{hint}")
        return total

    def sum(self) -> PieceSum:
        total = self.product()
        while (sign := self.tokens.peek()).text in ("+", "-"):
            term = self.product()  # which takes the sign as its own
            with self.tokens.at(sign):
                total = total.plus(term)
        return total

    def product(self) -> PieceSum:
        """The numbers are gathered first, so that a long law is scaled once."""
        first = self.tokens.peek()
        law = self.factor()
        if self.tokens.peek().text not in ("*", "/"):
            return law
        number = _ONE
        while sign := self.tokens.take_any("*", "/"):
            other = self.factor()
            with self.tokens.at(sign):
                if sign.text == "/":
                    number = number.divided(other)
                elif other.pieces:
                    law = law.multiplied(other)
                else:
                    number = number.multiplied(other)
        with self.tokens.at(first):
            return law.multiplied(number)

    def factor(self) -> PieceSum:
        is_negated = False
        while sign := self.tokens.take_any("+", "-"):
            is_negated ^= sign.text == "-"
        value = self.unsigned()
        return value.times(Fraction(-1)) if is_negated else value

    def unsigned(self) -> PieceSum:
        token = self.tokens.peek()
        if token.kind == "number":
            with self.tokens.at(token):
                return _constant(self.tokens.take().text)
        if token.kind == "name":
            return self.piece()
        with self.brackets("a number or a law such as exp(1)"):
            return self.sum()

    def piece(self) -> PieceSum:
        token = self.tokens.take()
        name = _LONG_NAMES.get(token.text, token.text)
        if name == "mix":
            laws, masses = self.choices(self.sum, "mix(exp(1): 0.4, exp(3): 0.6)")
            with self.tokens.at(token):
                return PieceSum.mixed(laws, masses)
        if name == "min":
            return self.censored()
        if name not in LAWS:
            raise self.tokens.fault(_unknown_law(name), token)
        if LAWS[name].of_pairs:
            with self.brackets(f"brackets, as in {_pattern(name)}"):
                pairs = self.pairs(name)
            with self.tokens.at(token):
                return PieceSum.of(Summand.of_pairs(name, pairs))
        with self.brackets(f"brackets, as in {_pattern(name)}"):
            arguments = self.arguments(name)
        with self.tokens.at(token):
            return PieceSum.of(Summand.of(name, *_in_order(name, arguments)))

    def choices(self, read: Callable[[], Item], example: str) -> tuple[list[Item], list[object]]:
        """The brackets of `mix`. Commas are required, since 1/4 -3 would be a difference."""
        items: list[Item] = []
        masses: list[object] = []
        with self.brackets(f"brackets, as in {example}"):
            while not (items and self.at_a_closer()):
                if len(items) == MAX_PIECES:
                    raise self.tokens.fault(f"mix takes at most {MAX_PIECES} choices")
                items.append(read())
                if not self.tokens.take_any(":"):
                    raise self.expected(f"a colon and a mass, as in {example}")
                masses.append(self.mass())
                if not self.tokens.take_any(",", ";") and not self.at_a_closer():
                    raise self.expected("a comma or a closing bracket")
        return items, masses

    def censored(self) -> PieceSum:
        with self.brackets("brackets, as in min(exp(1), 2)"):
            first = self.sum()
            if not self.tokens.take_any(",", ";"):
                raise self.expected("a comma, as in min(exp(1), 2)")
            token, second = self.tokens.peek(), self.sum()
        law, at = (first, second) if first.pieces else (second, first)
        return law.censored(self.number(token, at))

    def arguments(self, name: str) -> dict[str, Fraction]:
        """By their names. Those that have none come first."""
        keys = list(LAWS[name].readers)
        found: dict[str, Fraction] = {}
        is_named = False
        while not self.at_a_closer():
            token = self.tokens.peek()
            if token.kind == "name" and self.tokens.peek(1).text in ("=", ":"):
                key = self.key(name)
                is_named = True
            elif is_named:
                raise self.tokens.fault("after a named parameter, name the others too")
            elif len(found) == len(keys):
                raise self.tokens.fault(f"too many values for {_pattern(name)}{self.hint(-1)}")
            else:
                key = keys[len(found)]
            if key in found:
                raise self.tokens.fault(f"{name}'s {key} is given twice", token)
            found[key] = self.number(self.tokens.peek(), self.sum())
            if not self.tokens.take_any(",", ";") and not self.at_a_closer():
                raise self.expected("a comma or a closing bracket")
        return found

    def key(self, name: str) -> str:
        token = self.tokens.take()
        self.tokens.take()  # the sign after it
        kind = LAWS[name]
        keys = [*kind.readers, *(_IN_PLACE_OF_A_RATE if "rate" in kind.readers else ())]
        if (key := kind.synonyms.get(token.text, token.text)) not in keys:
            raise self.tokens.fault(f"{name} takes {', '.join(keys)}", token)
        return key

    def pairs(self, name: str) -> list[tuple[object, object]]:
        """A sign starts the next pair, so a sum inside one needs brackets."""
        if self.tokens.peek().text == "{":  # a dict, as Python prints it
            with self.brackets("{"):
                return self.pairs(name)
        found: list[tuple[object, object]] = []
        while not (found and self.at_a_closer()):
            if len(found) == MAX_OUTCOMES:
                raise self.tokens.fault(f"at most {MAX_OUTCOMES:,} pairs are allowed")
            point = self.number(self.tokens.peek(), self.product())
            if not self.tokens.take_any(":"):
                raise self.expected(f"a colon, as in {_pattern(name)}{self.hint(-2)}")
            found.append((point, self.mass()))
            self.tokens.take_any(",", ";")
        return found

    def mass(self) -> Fraction | str:
        """A hexadecimal float stays text, which shows that it was rounded."""
        token = self.tokens.peek()
        if token.text.startswith("0x") and self.tokens.peek(1).text not in ("*", "/"):
            return self.tokens.take().text
        return self.number(token, self.product())

    def number(self, start: Lexeme, value: PieceSum) -> Fraction:
        if value.pieces:
            raise self.tokens.fault("a parameter is a number, and cannot hold a law", start)
        return value.constant

    @contextmanager
    def brackets(self, wanted: str) -> Iterator[None]:
        if (opener := self.tokens.take_any(*_CLOSERS)) is None:
            raise self.expected(wanted)
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.tokens.fault(f"brackets may nest at most {MAX_DEPTH} deep", opener)
        yield
        self.depth -= 1
        if self.tokens.peek().kind == "end":
            raise self.tokens.fault("this bracket is never closed", opener)
        if not self.tokens.take_any(_CLOSERS[opener.text]):
            raise self.expected(quoted(_CLOSERS[opener.text]))

    def at_a_closer(self) -> bool:
        return self.tokens.peek().text in ("", *_CLOSERS.values())

    def expected(self, wanted: str) -> InputError:
        return self.tokens.fault(f"expected {wanted}{self.hint(0)}")

    def hint(self, place: int) -> str:
        """If a comma stands there, right between two numbers."""
        before, comma, after = (self.tokens.peek(place + shift) for shift in (-1, 0, 1))
        is_between = before.kind == after.kind == "number" and after.start == comma.start + 1
        return _POINT_HINT if comma.text == "," and is_between else ""


@functools.lru_cache(maxsize=256)
def _constant(numeral: str) -> PieceSum:
    """A long law repeats a few numbers, such as the denominator of its masses."""
    return PieceSum((), bounded(rational(numeral, "number")))


def _in_order(name: str, given: dict[str, Fraction]) -> list[Fraction]:
    """The parameters, with a rate worked out from a scale or a mean."""
    keys = LAWS[name].readers
    for other in _IN_PLACE_OF_A_RATE if "rate" in keys else ():
        if other in given and "rate" in given:
            raise InputError(f"{name} takes only one of rate, scale and mean")
        if other in given:
            shape = given.get("shape", 1) if other == "mean" else 1
            given = given | {"rate": shape / positive(given[other], f"{name}'s {other}")}
    if missing := [key for key in keys if key not in given]:
        raise InputError(f"the {missing[0]} is missing from {_pattern(name)}")
    return [given[key] for key in keys]


def _pattern(name: str) -> str:
    keys = ", ".join(LAWS[name].readers)
    return f"{name}({keys}:mass {keys}:mass)" if LAWS[name].of_pairs else f"{name}({keys})"


def _unknown_law(name: str) -> str:
    if close := difflib.get_close_matches(name[:40], LAWS, n=1, cutoff=0.7):
        return f"there is no such law; did you mean {_pattern(close[0])}?"
    return f"there is no such law; the laws are {', '.join(LAWS)}, mix and min"
