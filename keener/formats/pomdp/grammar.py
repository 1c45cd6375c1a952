"""Cassandra's format, for two states and two actions: from words and statements to T, O and R."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from keener.exact.laws.finite import MAX_OUTCOMES
from keener.exact.numbers.binary import plain_reading
from keener.exact.numbers.errors import InputError, quoted

MAX_NUMBER_LENGTH = 1_000

PREAMBLE = ("discount", "values", "states", "actions", "observations")
HEADS = (*PREAMBLE, "start", "T", "O", "R")
RESERVED = {*HEADS, "uniform", "identity", "reset", "reward", "cost", "include", "exclude"}

# Possessive throughout, so that the time is linear.
_UNSIGNED = r"(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++)(?:[eE][+-]?+[0-9]++)?+"
_NUMBER = re.compile(rf"[+-]?{_UNSIGNED}")
_NAME = re.compile(r"[^\W\d][\w.-]*+")
_WORD = re.compile(rf"[:*+-]|{_UNSIGNED}(?![^\s:*+-])|[^\s:*]++")


class Token(NamedTuple):
    text: str
    line: int

    def refused(self, cause: str) -> InputError:
        return InputError(f"line {self.line}: {cause}")

    def unexpected(self, expected: str) -> InputError:
        return self.refused(f"expected {expected}, not {quoted(self.text)}")

    def number(self) -> Decimal:
        """Exactly as written."""
        if not _NUMBER.fullmatch(self.text):
            raise self.unexpected("a number such as 0.25")
        exponent = self.text.lower().partition("e")[2].lstrip("+-0")
        if len(self.text) > MAX_NUMBER_LENGTH or len(exponent) > 3:
            raise self.refused(
                f"a number may have at most {MAX_NUMBER_LENGTH:,} characters, "
                "and an exponent of three digits"
            )
        return Decimal(self.text)

    @property
    def whole(self) -> int | None:
        is_whole = self.text.isascii() and self.text.isdigit()
        return int(self.text) if is_whole and len(self.text) <= MAX_NUMBER_LENGTH else None

    @property
    def is_name(self) -> bool:
        return self.text not in RESERVED and _NAME.fullmatch(self.text) is not None


class Statement(NamedTuple):
    """A word such as `states` or `T`, and all up to the next such word."""

    head: Token
    body: list[Token]

    def after_colon(self, position: int = 0) -> list[Token]:
        if position >= len(self.body) or self.body[position].text != ":":
            raise self.head.refused(f"expected ':' after {self.head.text}, a reserved word")
        if position + 1 == len(self.body):
            raise self.head.refused(f"{self.head.text}: has no value")
        return self.body[position + 1 :]


def statements(content: str) -> list[Statement]:
    found: list[Statement] = []
    for token in _with_signs(_tokens(content)):
        if token.text in HEADS:
            found.append(Statement(token, []))
        elif found:
            found[-1].body.append(token)
        else:
            raise token.unexpected(f"one of {', '.join(PREAMBLE)}")
    return found


def _tokens(content: str) -> Iterator[Token]:
    for number, line in enumerate(content.split("\n"), 1):
        for word in _WORD.findall(line.partition("#")[0]):
            yield Token(word, number)


def _with_signs(tokens: Iterator[Token]) -> Iterator[Token]:
    """White space may stand between a sign and its number."""
    for token in tokens:
        if token.text in ("+", "-") and (unsigned := next(tokens, None)):
            yield Token(token.text + unsigned.text, token.line)
        else:
            yield token


@dataclass
class SparseRow:
    """The entries along a table's last axis. A `*` there costs no more than one entry."""

    default: Fraction = Fraction(0)
    entries: dict[int, Fraction] = field(default_factory=dict)
    line: int | None = None  # of the last statement that wrote to it

    def values(self, count: int) -> list[Fraction]:
        return [self.entries.get(position, self.default) for position in range(count)]


class Axis:
    """The states, actions or observations. Given by a count, their names are their numbers."""

    def __init__(self, statement: Statement, least: int, most: int) -> None:
        self.kind = statement.head.text
        words = statement.after_colon()
        count = words[0].whole if len(words) == 1 else None
        self.named = count is None
        for word in words if self.named else ():
            if not word.is_name:
                raise word.unexpected(
                    f"the count of {self.kind}, or names that start with a letter "
                    "and are not reserved"
                )
        count = len(words) if count is None else count
        if not least <= count <= most:
            allowed = f"exactly {most}" if least == most else f"from {least} to {most:,}"
            raise statement.head.refused(
                f"keener's bandit has {allowed} {self.kind}, not {quoted(count)}"
            )
        self.names = tuple(word.text for word in words) if self.named else _numbers(count)
        self._positions = {name: position for position, name in enumerate(self.names)}
        if len(self._positions) < count:
            raise statement.head.refused(f"two {self.kind} have the same name")

    def __len__(self) -> int:
        return len(self.names)

    def select(self, word: Token) -> Sequence[int]:
        """The positions meant by a name, a number or `*`."""
        if word.text == "*":
            return range(len(self))
        position = self._positions.get(word.text, word.whole)
        if position is None or position >= len(self):
            raise word.unexpected(f"one of the {self.kind}, by name or by number from 0")
        return [position]


class Pomdp:
    """The numbers of a file. A later entry overrides an earlier; none means 0."""

    def __init__(self, content: str) -> None:
        found = statements(content)
        given = _preamble(found)
        self.discount = _probability(_only_word(given["discount"]))
        values = _only_word(given["values"])
        if values.text not in ("reward", "cost"):
            raise values.unexpected("reward or cost")
        self.in_costs = values.text == "cost"
        self.states = Axis(given["states"], 2, 2)
        self.actions = Axis(given["actions"], 2, 2)
        self.observations = Axis(given["observations"], 1, MAX_OUTCOMES)
        self.start = self._start(given["start"]) if "start" in given else None
        self._axes = {
            "T": (self.actions, self.states, self.states),
            "O": (self.actions, self.states, self.observations),
            "R": (self.actions, self.states, self.states, self.observations),
        }
        self._rows: defaultdict[tuple[str | int, ...], SparseRow] = defaultdict(SparseRow)
        for statement in found:
            if statement.head.text in self._axes:
                self._enter(statement)

    def row(self, table: str, *place: int) -> SparseRow:
        """The row of T, O or R at a position on each axis but the last."""
        return self._rows[table, *place]

    def _start(self, statement: Statement) -> SparseRow:
        line = statement.head.line
        form = statement.body[0].text if statement.body else ""
        if form in ("include", "exclude"):
            listed = {s for word in statement.after_colon(1) for s in self.states.select(word)}
            chosen = listed if form == "include" else {0, 1} - listed
        elif len(words := statement.after_colon()) > 1:
            return self._listed_rows(statement.head, words, 1, 2)[0]
        else:
            chosen = {0, 1} if words[0].text == "uniform" else set(self.states.select(words[0]))
        return SparseRow(entries={state: Fraction(1, len(chosen)) for state in chosen}, line=line)

    def _enter(self, statement: Statement) -> None:
        head = statement.head
        axes = self._axes[head.text]
        indices, words = _indices_and_values(statement)
        open_axes = len(axes) - len(indices)
        if not 0 <= open_axes <= 2:
            raise head.refused(
                f"{head.text} takes from {len(axes) - 2} to {len(axes)} indices, not {len(indices)}"
            )
        chosen = [axis.select(index) for axis, index in zip(axes, indices, strict=False)]
        if open_axes == 0:
            (value,) = _values(head, words, 1)
            for place in itertools.product(*chosen[:-1]):
                if indices[-1].text == "*":
                    self._rows[head.text, *place] = SparseRow(value)
                else:
                    self.row(head.text, *place).entries[chosen[-1][0]] = value
                self.row(head.text, *place).line = head.line
            return
        is_matrix = open_axes == 2
        rows = self._block(head, words, is_matrix, len(axes[-1]))
        for state, row in enumerate(rows):
            selection = [*chosen, [state]] if is_matrix else chosen
            for place in itertools.product(*selection):
                self._rows[head.text, *place] = SparseRow(row.default, dict(row.entries), row.line)

    def _block(
        self, head: Token, words: list[Token], is_matrix: bool, width: int
    ) -> list[SparseRow]:
        """One row, or for a matrix a row for each state."""
        height = 2 if is_matrix else 1
        keyword = words[0].text if len(words) == 1 and head.text != "R" else None
        if keyword == "uniform":
            return [SparseRow(Fraction(1, width), line=head.line)] * height
        if keyword == "identity" and height == width == 2:
            return [SparseRow(entries={state: Fraction(1)}, line=head.line) for state in (0, 1)]
        if keyword == "reset" and head.text == "T" and not is_matrix:
            start = self.start or SparseRow(Fraction(1, 2))
            return [SparseRow(start.default, start.entries, head.line)]
        return self._listed_rows(head, words, height, width)

    @staticmethod
    def _listed_rows(head: Token, words: list[Token], height: int, width: int) -> list[SparseRow]:
        values = _values(head, words, height * width)
        return [
            SparseRow(entries=dict(enumerate(values[at : at + width])), line=words[at].line)
            for at in range(0, len(values), width)
        ]


def _preamble(found: list[Statement]) -> dict[str, Statement]:
    given: dict[str, Statement] = {}
    for statement in found:
        key = statement.head.text
        if key in ("discount", "values"):  # the last counts, as in pomdp-solve
            _only_word(statement)
        elif key in given:
            raise statement.head.refused(f"{key}: is given twice")
        if key in (*PREAMBLE, "start"):
            given[key] = statement
    for key in PREAMBLE:
        if key not in given:
            raise InputError(f"'{key}:' is missing; a POMDP file needs {', '.join(PREAMBLE)}")
    return given


def _only_word(statement: Statement) -> Token:
    first, *others = statement.after_colon()
    if others:
        raise others[0].unexpected(f"a new statement after the value of {statement.head.text}")
    return first


def _indices_and_values(statement: Statement) -> tuple[list[Token], list[Token]]:
    """`: a : s 0.2 0.8` has the indices a and s."""
    words = statement.after_colon()
    end = 1
    while end + 1 < len(words) and words[end].text == ":":
        end += 2
    return words[:end:2], words[end:]


def _values(head: Token, words: list[Token], count: int) -> list[Fraction]:
    read = _meant if head.text == "R" else _probability
    values = [read(word) for word in words[: count + 1]]
    if len(words) != count:
        raise head.refused(f"{head.text}: has {len(words):,} numbers here, and needs {count:,}")
    return values


def _meant(word: Token) -> Fraction:
    """Programs write these files, and solvers read them, in doubles."""
    return plain_reading(word.number())


def _probability(word: Token) -> Fraction:
    if not 0 <= (number := _meant(word)) <= 1:
        raise word.unexpected("a number from 0 to 1")
    return number


def _numbers(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
