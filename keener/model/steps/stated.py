"""A walk as a problem states it: its steps or an arm's state, and what is asked of its maximum."""

import itertools
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from keener.exact.numbers import decimals
from keener.exact.numbers.commas import split_numbers
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import rational
from keener.model.containers import each_of, known_keys
from keener.model.steps.steps import Steps, steps_of

MAX_POINTS = 1000  # of the tail, or percentiles, in one question

_STATES = {name.format(n): f"theta{n}" for n in "12" for name in ("theta{}", "θ{}", "{}", "{}.0")}


class StatedWalk(NamedTuple):
    """The table `[walk]`. With no `steps`, the step is arm A's log-likelihood ratio in `state`."""

    steps: Steps | None = None
    state: str | None = None
    tail_at: tuple[Fraction, ...] = ()
    percentile: tuple[Fraction, ...] = ()

    @classmethod
    def of(cls, data: object) -> "StatedWalk":
        """From the keys of that table, or from the steps alone."""
        if isinstance(data, StatedWalk):
            return data
        if not isinstance(data, Mapping):
            return cls(steps_of(data, "walk"))
        entries = known_keys(data, cls._fields, "walk")
        readers = {
            "steps": steps_of,
            "state": state_of,
            "tail_at": points,
            "percentile": percentiles_of,
        }
        with located("walk."):
            if ("steps" in entries) == ("state" in entries):
                raise InputError("steps: give either these or the state of an arm")
            read: dict[str, Any] = {key: readers[key](value, key) for key, value in entries.items()}
        return cls(**read)

    def to_dict(self) -> dict[str, Any]:
        entries = {
            "steps": self.steps and str(self.steps),
            "state": self.state,
            "tail_at": list(map(text, self.tail_at)),
            "percentile": list(map(percent, self.percentile)),
        }
        return {key: value for key, value in entries.items() if value}


def state_of(value: object, field: str) -> str:
    if (state := _STATES.get(str(value).strip().lower())) is None:
        raise InputError(f"{field}: must be theta1 or theta2, not {quoted(value)}")
    return state


def points(given: object, field: str) -> tuple[Fraction, ...]:
    return _each(given, field, rational)


def percentiles_of(given: object, field: str) -> tuple[Fraction, ...]:
    return _each(given, field, percentile_of)


def percentile_of(value: object, field: str) -> Fraction:
    """A probability: 99, 0.99 and "99%" are the same. Only 1 could be read in two ways."""
    number = rational(value, field)
    is_bare = not (isinstance(value, str) and "%" in value)
    if is_bare and number == 1:
        raise InputError(f"{field}: '1' is ambiguous: write 1% if you mean that; 100% is too high")
    share = number / 100 if is_bare and number > 1 else number
    if not 0 < share < 1:
        raise InputError(f"{field}: must lie strictly between 0% and 100%, not {quoted(value)}")
    return share


def percent(share: Fraction) -> str:
    return f"{decimals.shortest(100 * share)}%"


def _each(
    given: object, field: str, read: Callable[[object, str], Fraction]
) -> tuple[Fraction, ...]:
    """One number or several, each once. Text may list them."""
    if isinstance(given, str):
        given = split_numbers(given, field)
    items = [given] if isinstance(given, Mapping) else each_of(given)
    values = [read(item, field) for item in itertools.islice(items, MAX_POINTS + 1)]
    if len(values) > MAX_POINTS:
        raise InputError(f"{field}: at most {MAX_POINTS:,} values are allowed at once")
    return tuple(dict.fromkeys(values))
