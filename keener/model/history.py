"""The pulls so far, as text, pairs, counts or a DataFrame, and the posterior odds after them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import whole
from keener.model.containers import items_of, known_keys
from keener.model.families.categorical import Bernoulli
from keener.model.problem import Problem

History: TypeAlias = str | Iterable[Any]

MAX_REPEATS = 10**18

_COLUMNS = "arm", "outcome", "count", "successes", "failures", "trials"
_NEXT_PULL = re.compile(r"(?<![\s,;])[\s,;]++(?=\w++\s*+:)")


class Pull(NamedTuple):
    """`repeats` pulls of an arm that all gave one outcome, at a `place` in the history from 1."""

    arm: str
    outcome: object
    repeats: int
    place: int

    def to_json(self) -> list[str]:
        outcome = text(self.outcome) if isinstance(self.outcome, Fraction) else str(self.outcome)
        return [self.arm, outcome if self.repeats == 1 else f"{outcome}*{self.repeats}"]


def pulls_of(problem: Problem, history: History) -> list[Pull]:
    pulls: list[Pull] = []
    for place, entry in _entries(history):
        with located(f"history, pull {place}: "):
            pulls += _read(problem, entry, place)
    return pulls


def posterior_odds(problem: Problem, prior: Fraction, pulls: Sequence[Pull]) -> Odds:
    """The evidence of an outcome is taken once, and raised to the number of its pulls."""
    evidence: dict[tuple[str, str], Odds] = {}
    repeats = Counter[tuple[str, str]]()
    for pull in pulls:
        key = pull.arm, repr(pull.outcome)
        if pull.repeats and key not in evidence:
            with located(f"history, pull {pull.place}: "):
                evidence[key] = problem.arm(pull.arm).evidence(pull.outcome)
        repeats[key] += pull.repeats
    factors = (odds ** repeats[key] for key, odds in evidence.items())
    with located("history: "):
        return Odds.product([Odds.of(prior, 1 - prior), *factors])


def _entries(history: Any) -> Iterable[tuple[int, Any]]:
    """Each with its place."""
    if isinstance(history, str):
        return enumerate(_from_words(history), 1)
    if hasattr(history, "reset_index"):
        return _from_pandas(history)
    if isinstance(history, Mapping):
        if not all(isinstance(key, tuple) and len(key) == 2 for key in history):
            raise InputError('history: a mapping holds counts, as in {("A", 1): 300}')
        return enumerate(((*key, count) for key, count in history.items()), 1)
    if not isinstance(history, Iterable):
        raise InputError(f"history: expected pulls such as 'A:1 B:0', not {quoted(history)}")
    return enumerate(history, 1)


def _from_words(line: str) -> list[tuple[str, str]]:
    """`A:1 B:0 A:1`, with spaces or commas between the pulls."""
    if not line.strip():
        return []
    pulls = [pull.partition(":") for pull in _NEXT_PULL.split(line.strip().strip(",;"))]
    if not all(colon for _, colon, _ in pulls):
        raise InputError(f"history: expected pulls such as 'A:1 B:0', not {quoted(line)}")
    return [(arm, outcome) for arm, _, outcome in pulls]


def _from_pandas(table: Any) -> Iterator[tuple[int, dict[str, Any]]]:
    """A DataFrame, or a Series of counts. An index with names counts as columns."""
    if not hasattr(table, "columns"):
        table = table.to_frame("count" if table.index.nlevels > 1 else table.name)
    if any(table.index.names):
        table = table.reset_index()
    positions = known_keys({name: i for i, name in enumerate(table.columns)}, _COLUMNS, "history")
    if len(positions) < len(table.columns):
        raise InputError("history: a column appears twice")
    columns = (items_of(table.iloc[:, position]) for position in positions.values())
    rows = zip(*columns, strict=True)
    if positions.keys() != {"arm", "outcome"}:
        yield from enumerate((dict(zip(positions, row, strict=True)) for row in rows), 1)
        return
    # There may be millions of rows, and few that differ.
    listed = list(rows)
    first_places = dict(zip(reversed(listed), range(len(listed), 0, -1), strict=True))
    for row, count in Counter(listed).items():
        yield first_places[row], dict(zip(positions, row, strict=True), count=count)


def _read(problem: Problem, entry: object, place: int) -> list[Pull]:
    if isinstance(entry, tuple | list) and len(entry) in (2, 3):
        entry = dict(zip(_COLUMNS, entry, strict=False))
    if not isinstance(entry, Mapping):
        raise InputError("expected an arm and an outcome, and perhaps a count")
    row = known_keys(entry, _COLUMNS, "a pull")
    arm = str(row.pop("arm", "")).strip().upper()
    labels = getattr(problem.arm(arm), "labels", None) or ()
    outcome = row.get("outcome")
    if row.keys() == {"outcome"} and isinstance(outcome, str) and outcome.strip() not in labels:
        row = _split_counts(outcome)
    if row.keys() in ({"outcome"}, {"outcome", "count"}):
        return [Pull(arm, row["outcome"], _count(row.get("count", 1), "count"), place)]
    if "successes" in row and len(row) > 1 and row.keys() <= {"successes", "failures", "trials"}:
        coin = problem.arm(arm).as_family()
        if not (isinstance(coin, Bernoulli) and problem.arm(arm).evidence(1) == coin.evidence(1)):
            raise InputError(f"successes among trials need a Bernoulli arm, which {arm} is not")
        successes, failures = _successes_and_failures(row)
        return [Pull(arm, 1, successes, place), Pull(arm, 0, failures, place)]
    raise InputError("expected an outcome, perhaps with a count, or successes with trials")


def _split_counts(written: str) -> dict[str, Any]:
    """`1*300`, or `300 of 10,000`."""
    outcome, star, count = written.rpartition("*")
    if star:
        return {"outcome": outcome.strip(), "count": count}
    words = written.split()
    if len(words) == 3 and words[1].lower() == "of":
        return {"successes": words[0], "trials": words[2]}
    return {"outcome": written}


def _successes_and_failures(row: Mapping[str, object]) -> tuple[int, int]:
    counts = {column: _count(value, column) for column, value in row.items()}
    successes = counts["successes"]
    failures = counts["failures"] if "failures" in counts else counts["trials"] - successes
    if failures < 0 or counts.get("trials", successes + failures) != successes + failures:
        raise InputError("the successes and failures must add up to the trials")
    return successes, failures


def _count(value: object, field: str) -> int:
    return whole(value, field, 0, MAX_REPEATS)
