"""The vectors in pomdp-solve's `.alpha` files and in SARSOP's `.policy` files."""

import itertools
from fractions import Fraction
from typing import NamedTuple
from xml.parsers import expat

from keener.exact.numbers.errors import InputError, located, quoted
from keener.formats.files import FilePath, read_text
from keener.formats.pomdp.grammar import Token

MAX_SOLUTION_CHARACTERS = 10_000_000
MAX_VECTORS = 100_000

_PARENTS = {
    "Policy": None,
    "AlphaVector": "Policy",
    "Vector": "AlphaVector",
    "SparseVector": "AlphaVector",
    "Entry": "SparseVector",
}


class AlphaVector(NamedTuple):
    """A plan's first action, and its value in each state, in the solver's own order."""

    action: int
    values: tuple[Fraction, ...]


class SolverFile(NamedTuple):
    vectors: list[AlphaVector]
    is_policy: bool  # SARSOP's, where the greatest value wins by definition


def read_solution(path: FilePath) -> SolverFile:
    """A policy if it starts like XML, since the solvers let users choose the name."""
    content = read_text(path, MAX_SOLUTION_CHARACTERS)
    is_policy = content.lstrip().startswith("<")
    with located(f"{path}: "):
        vectors = _PolicyReader(content).vectors if is_policy else _alpha_vectors(content)
        if not vectors:
            raise InputError("the file has no vectors")
    return SolverFile(vectors, is_policy)


def _alpha_vectors(content: str) -> list[AlphaVector]:
    """A line with an action and a line with its values, in turn."""
    numbered = enumerate(content.split("\n"), 1)
    filled = (Token(line.strip(), number) for number, line in numbered if line.strip())
    lines = list(itertools.islice(filled, 2 * MAX_VECTORS + 2))
    _check_count(len(lines) // 2)
    vectors = [
        AlphaVector(_action(action), _values(values))
        for action, values in zip(lines[::2], lines[1::2], strict=False)
    ]
    if len(lines) % 2:
        _action(lines[-1])
        raise lines[-1].refused("the file ends before the values of this action")
    return vectors


class _PolicyReader:
    """Entities are declared in a DOCTYPE, and that is refused, so none is expanded."""

    def __init__(self, content: str) -> None:
        self.vectors: list[AlphaVector] = []
        self._open: list[str] = []
        self._text: list[str] = []
        self._action = 0
        self._entries: dict[int, Fraction] = {}
        self._announced: Token | None = None
        self._skipped_lines = content[: content.index("<")].count("\n")
        self._parser = expat.ParserCreate()
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler = self._start
        self._parser.CharacterDataHandler = self._text.append
        self._parser.EndElementHandler = self._end
        try:
            self._parser.Parse(content.lstrip(), True)
        except expat.ExpatError as error:
            raise self._here().refused(f"not valid XML: {expat.ErrorString(error.code)}") from None
        if self._announced and self._announced.whole != len(self.vectors):
            raise self._announced.refused(
                f"numVectors is {quoted(self._announced.text)}, "
                f"but the file has {len(self.vectors):,}"
            )

    def _here(self, text: str = "") -> Token:
        return Token(text.strip(), self._parser.CurrentLineNumber + self._skipped_lines)

    def _refuse_doctype(self, *declaration: object) -> None:
        raise self._here().refused("a policy may have no DOCTYPE")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1] if self._open else None
        if _PARENTS.get(name, "") != parent:
            raise self._here().refused(f"a SARSOP policy has no element {quoted(name)} here")
        for key, value in (("vectorLength", "2"), ("numObsValue", "1"), ("obsValue", "0")):
            if (given := self._here(attributes.get(key, value))).text != value:
                raise given.unexpected(f"{key} = {value}, for two hidden states")
        if name == "AlphaVector" and "numVectors" in attributes:
            self._announced = self._here(attributes["numVectors"])
        if parent == "AlphaVector":
            _check_count(len(self.vectors) + 1)
            self._action = _action(self._here(attributes.get("action", "")))
            self._entries = {}
        self._require_blank(self._take_text())
        self._open.append(name)

    def _end(self, name: str) -> None:
        self._open.pop()
        text = self._take_text()
        if name == "Vector":
            self.vectors.append(AlphaVector(self._action, _values(text)))
        elif name == "Entry":
            state, value = _two_words(text, "a state and its value")
            if state.whole not in (0, 1) or state.whole in self._entries:
                raise state.unexpected("the state 0 or 1, once each")
            self._entries[int(state.text)] = Fraction(value.number())
        else:
            self._require_blank(text)
        if name == "SparseVector":
            values = tuple(self._entries.get(state, Fraction(0)) for state in (0, 1))
            self.vectors.append(AlphaVector(self._action, values))

    def _take_text(self) -> Token:
        text = self._here("".join(self._text))
        self._text.clear()
        return text

    @staticmethod
    def _require_blank(text: Token) -> None:
        if text.text:
            raise text.unexpected("an element")


def _action(word: Token) -> int:
    if word.whole not in (0, 1):
        raise word.unexpected("the action 0 or 1")
    return int(word.text)


def _values(line: Token) -> tuple[Fraction, ...]:
    return tuple(
        Fraction(word.number()) for word in _two_words(line, "a value for each of 2 states")
    )


def _two_words(line: Token, expected: str) -> list[Token]:
    words = line.text.split(maxsplit=2)
    if len(words) != 2:
        raise line.unexpected(expected)
    return [Token(word, line.line) for word in words]


def _check_count(vectors: int) -> None:
    if vectors > MAX_VECTORS:
        raise InputError(f"the file may have at most {MAX_VECTORS:,} vectors")
