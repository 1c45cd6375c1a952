"""A walk in a row of cells. Its text may hold commas inside brackets."""

import itertools
import re
from collections.abc import Mapping
from typing import Any

from keener.exact.numbers import decimals
from keener.formats.exact_text import double_text, is_absent
from keener.model.keys import known_key
from keener.model.problem import WALK
from keener.model.steps.stated import StatedWalk
from keener.model.steps.steps import steps_of, sum_of


def is_a_walks_table(value: object) -> bool:
    """As a problem has it, and not the masses of a lattice."""
    if isinstance(value, Mapping):
        return any(known_key(key, StatedWalk._fields) for key in value)
    return isinstance(value, StatedWalk)


def walk_columns(table: object) -> dict[str, Any]:
    """A row asks about one point of the tail and one percentile, so longer lists stay behind."""
    walk = StatedWalk.of(table)
    lists = {"tail_at": walk.tail_at, "percentile": walk.percentile}
    singles = {column: values[0] for column, values in lists.items() if len(values) == 1}
    return ({WALK: walk.steps} if walk.steps else {"state": walk.state}) | singles


def walk_cell(value: object) -> str:
    if is_absent(value):
        return ""
    return value.strip() if isinstance(value, str) else str(steps_of(value, WALK))


def walk_in_doubles(cell: str, column: str) -> str:
    """The cell itself if all its numbers are doubles."""
    steps = sum_of(steps_of(cell, column))
    rounded = steps.written(lambda number: double_text(decimals.shortest(number), column))
    return cell if rounded == steps.written() else rounded


def rejoined(record: list[str], place: int, delimiter: str) -> list[str]:
    """The record with the law at `place` whole again, where it was cut for want of quotes."""
    depths = itertools.accumulate(map(_opened, record[place:]))
    end = next((end for end, depth in enumerate(depths, place + 1) if depth <= 0), place + 1)
    joint = f"{delimiter.strip()} "
    return [*record[:place], joint.join(record[place:end]), *record[end:]]


def laws_in(line: str) -> list[str]:
    """The laws between those commas or semicolons that no bracket holds."""
    laws: list[list[str]] = [[]]
    depth = 0
    for part in re.split("([,;])", line):
        depth += _opened(part)
        if part in (",", ";") and depth <= 0:
            laws.append([])
        else:
            laws[-1].append(part)
    return ["".join(parts).strip() for parts in laws]


def _opened(written: str) -> int:
    return sum(map(written.count, "([{")) - sum(map(written.count, ")]}"))
