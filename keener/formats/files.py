"""Reading problem files, with what they say besides the problem, and other small documents."""

import json
import os
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import imported
from keener.model.problem import Problem


class Layout(NamedTuple):
    """How a solver that reads the file numbers its states and actions."""

    states: tuple[str, ...] = ("theta1", "theta2")
    actions: tuple[str, ...] = ("A", "B")
    theta1: int = 0  # the position of θ1 among the states
    arm_a: int = 0  # that of A among the actions
    in_costs: bool = False  # and not in rewards
    best: tuple[Fraction, Fraction] = (Fraction(0), Fraction(0))  # mean reward under θ1 and θ2

    def __str__(self) -> str:
        state = _numbered(self.states, self.theta1)
        order = f"θ1 is state {state}, and A is action {_numbered(self.actions, self.arm_a)}."
        first, second = map(decimals.shortest, self.best)
        loss = f" A cost is the loss against the best reward: {first} under θ1, {second} under θ2."
        return order + loss if any(self.best) else order


class ProblemFile(NamedTuple):
    """`start` is the file's prior. The `caveats` are what its reader must be told."""

    problem: Problem
    layout: Layout = Layout()
    start: Fraction | None = None
    caveats: tuple[str, ...] = ()


def _numbered(names: tuple[str, ...], position: int) -> str:
    return str(position) if names[position].isdigit() else f"{position} ({names[position]})"


FilePath: TypeAlias = str | os.PathLike[str]

MAX_DOCUMENT_CHARACTERS = 2_000_000

# By suffix, each from a file's text and loaded at its first use. Any other file is TOML or JSON.
PROBLEM_READERS = {".pomdp": "keener.formats.pomdp.reader:read_pomdp"}

_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")
_BARE = re.compile(r"[=:,\[] *[\d.]{1,40} *[/%]|[=:] *\d{1,40},\d")
_QUOTES_HINT = '; a fraction, a percentage or a decimal comma needs quotes, as in "7/10"'


def load(path: FilePath) -> Problem:
    """Return the `Problem` in the TOML, JSON or `.pomdp` file at `path`.

    >>> import keener
    >>> keener.load("examples/bernoulli.toml").A
    Bernoulli(theta1='7/10', theta2='2/5')
    """
    file = read_problem(path)
    for caveat in file.caveats:
        warnings.warn(f"{path}: {caveat}", stacklevel=2)
    return file.problem


def read_problem(path: FilePath) -> ProblemFile:
    if name := PROBLEM_READERS.get(Path(path).suffix.lower()):
        reader: Callable[[str], ProblemFile] = imported(name)
        content = read_text(path, MAX_DOCUMENT_CHARACTERS, has_comments=True)
        with located(f"{path}: "):
            return reader(content)
    document = read_document(path)
    with located(f"{path}: "):
        return ProblemFile(Problem.from_dict(document))


def read_document(path: FilePath) -> Any:
    """TOML, or JSON if it starts like JSON, with every number as it was written."""
    content = read_text(path, MAX_DOCUMENT_CHARACTERS)
    is_json = content.lstrip().startswith("{") or Path(path).suffix.lower() == ".json"
    try:
        if is_json:
            return json.loads(
                content, parse_float=Decimal, parse_int=Decimal, object_pairs_hook=_without_repeats
            )
        return tomllib.loads(content, parse_float=Decimal)
    except (ValueError, RecursionError, InvalidOperation) as error:
        cause = "a number is too large" if isinstance(error, InvalidOperation) else error
        hint = _QUOTES_HINT if _BARE.search(content) else ""
        raise InputError(
            f"{path}: not valid {'JSON' if is_json else 'TOML'}: {cause}{hint}"
        ) from None


def read_text(
    path: FilePath, limit: int, newline: str | None = None, has_comments: bool = False
) -> str:
    """UTF-8. In a format that `has_comments`, any bytes may follow a `#`."""
    try:
        with Path(path).open(
            encoding="utf-8-sig", errors="surrogateescape", newline=newline
        ) as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if _NOT_UTF8.search(re.sub("#.*", "", content) if has_comments else content):
        raise InputError(f"{path}: the text is not UTF-8; save it with that encoding")
    if len(content) > limit:
        raise InputError(f"{path}: the file may have at most {limit:,} characters")
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"the key {quoted(key)} appears twice")
    return dict(pairs)
