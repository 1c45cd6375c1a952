"""One case as a row of text cells, named after the keys of a problem file."""

import itertools
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, quoted
from keener.formats.exact_text import (
    double_text,
    is_absent,
    numeric_cell,
    plain_cell,
    refuse_ambiguous_labels,
    result_cell,
)
from keener.formats.values import cell_of, is_missing, mapped, value_of
from keener.model.containers import entries_of, is_list, items_of, known_key
from keener.model.experiment import OWN_DISCOUNT, Experiment, Kind
from keener.model.families import FAMILIES
from keener.model.families.laws import Arm
from keener.model.outcomes import need_scaling
from keener.model.problem import ARMS, REWARDS, SETTINGS, WALK, Problem
from keener.model.steps.stated import StatedWalk, percentile_of
from keener.model.steps.steps import Steps, steps_of, sum_of
from keener.quantities.catalogue import OPTION_COLUMNS, Case, known_output

Cells: TypeAlias = dict[str, str]
Inputs: TypeAlias = Literal["exact", "double"]

FAMILY = "family"
ENDS = "lower", "upper"
VALUE = "value"  # in a table with decimals, the rounded value

_ARM_KINDS = [(FAMILY, Kind.WORD), *(pair for f in FAMILIES.values() for pair in f.keys.items())]
_ARM_KINDS.append((OWN_DISCOUNT, Kind.NUMBER))
_OWN_KINDS = dict.fromkeys(SETTINGS, Kind.NUMBER) | {c: o.kind for c, o in OPTION_COLUMNS.items()}
_OWN_KINDS |= {REWARDS: Kind.FLAG, WALK: Kind.WORD}
_ARM_COLUMNS = {
    prefix + key: (arm, key)
    for prefix, arm in (("", ARMS[0]), *((f"{arm}.", arm) for arm in ARMS))
    for key, _ in _ARM_KINDS
}
_NUMERIC_KEYS = {key for key, kind in (*_ARM_KINDS, *_OWN_KINDS.items()) if kind.is_numeric}

INPUT_COLUMNS = (*_ARM_COLUMNS, *_OWN_KINDS)

_BY_SPELLING = {column.lower().replace(".", "_"): column for column in INPUT_COLUMNS}
_BY_SPELLING["walk_steps"] = WALK


def input_named(written: object) -> str | None:
    """The proper spelling of an input column, such as A.theta1 for a_theta1."""
    return _BY_SPELLING.get(re.sub(r"[.\s-]", "_", str(written).strip().lower()))


def is_numeric(column: str) -> bool:
    """Whether an input column holds numbers, alone or in lists."""
    return column in INPUT_COLUMNS and column.rpartition(".")[2] in _NUMERIC_KEYS


def is_flag(column: str) -> bool:
    return column == REWARDS or (column.rpartition(".")[2], Kind.FLAG) in _ARM_KINDS


def holds_results(column: str) -> bool:
    return column in (VALUE, *ENDS) or known_output(column) is not None


def kind_of(column: str, cells: Cells) -> Kind:
    """An arm's key has the kind that this row's family declares, and is a word if none does."""
    if column not in _ARM_COLUMNS:
        return _OWN_KINDS[column]
    arm, key = _ARM_COLUMNS[column]
    if key == OWN_DISCOUNT:
        return Kind.NUMBER
    name = cells.get(f"{arm}.{FAMILY}") or (cells.get(FAMILY, "") if arm == ARMS[0] else "")
    family = FAMILIES.get(name.strip().lower())
    return family.keys.get(key, Kind.WORD) if family else Kind.WORD


def is_walk(column: str, cells: Mapping[str, Any]) -> bool:
    """Steps that belong to no family are those of a walk."""
    families = (plain_cell(cells.get(name)) for name in (FAMILY, f"{ARMS[0]}.{FAMILY}"))
    return column == WALK or (column == "steps" and all(map(is_missing, families)))


def inputs_of(cells: Cells) -> Cells:
    """All that a row's results depend on."""
    return {column: cell for column, cell in cells.items() if cell and column in INPUT_COLUMNS}


def values_of(cells: Cells) -> dict[str, Any]:
    """The inputs that are not empty, with lists and steps split up and numbers still as text."""
    return {
        column: value_of(cell, kind_of(column, cells), column)
        for column, cell in cells.items()
        if cell and column in INPUT_COLUMNS
    }


def case_of(cells: Cells) -> Case:
    """An empty cell takes the default."""
    problem: dict[str, Any] = {}
    options = {}
    for column, value in values_of(cells).items():
        if is_walk(column, cells):
            if problem.setdefault(WALK, value) != value:
                raise InputError("walk: is given both under that name and under steps")
        elif column in _ARM_COLUMNS:
            name, key = _ARM_COLUMNS[column]
            if key in (arm := problem.setdefault(name, {})):
                raise InputError(f"{key}: is given both with and without '{name}.'")
            arm[key] = value
        elif column in (*SETTINGS, REWARDS):
            problem[column] = value
        else:
            options[column] = value
    try:
        return Case(Problem.from_dict(problem), options)
    except InputError as error:
        raise InputError(_with_column_names(str(error), cells)) from None


def as_doubles(cells: Cells) -> Cells:
    """Each number replaced by the double nearest to it, in hexadecimal if that is a change."""
    doubles = dict(cells)
    for column, value in values_of(cells).items():
        if column == "percentile":  # the double is that of the probability, however it is written
            value = decimals.shortest(percentile_of(value, column))
        if is_walk(column, cells):
            doubles[column] = walk_in_doubles(value, column)
        elif column.rpartition(".")[2] == "laws":
            doubles[column] = _arm_in_doubles(value, column)
        elif (kind := kind_of(column, cells)).is_numeric and kind is not Kind.WHOLE:
            doubles[column] = cell_of(_nearest(value, column))
    return doubles


def columns_of(case: object) -> dict[str, Any]:
    """The values by column of a Problem, an experiment, or a mapping that may hold arms."""
    if isinstance(case, Experiment):
        own = {} if case.own_discount is None else {OWN_DISCOUNT: case.own_discount}
        return {FAMILY: case.family, **case.arguments(), **own}
    if isinstance(case, Steps):
        return {WALK: case}
    if isinstance(case, Problem):
        parts = {"A": case.A, "B": case.B, **case.settings(), WALK: case.walk}
        case = {key: value for key, value in parts.items() if value is not None}
    if (entries := entries_of(case, "a case")) is None:
        raise InputError(f"a case is a Problem, an experiment or a mapping, not {quoted(case)}")
    values: dict[str, Any] = {}
    for column, value in entries:
        if known_key(column, [WALK]) and is_a_walks_table(value):
            found = walk_columns(value)
        elif (arm := known_key(column, ARMS)) is None:
            found = {str(column): value}
        elif is_absent(value):
            found = {}
        else:
            found = {f"{arm}.{key}": item for key, item in columns_of(value).items()}
        if twice := found.keys() & values.keys():
            raise InputError(f"the column {quoted(twice.pop())} appears twice")
        values |= found
    return values


def cells_of(values: Mapping[str, Any], inputs: Inputs) -> Cells:
    """Python values as text that means the same. None, nan and pandas' NA are empty cells."""
    cells: Cells = {}
    for column, value in values.items():
        if is_walk(column, values):
            cell = walk_cell(value)
        elif is_numeric(column):
            cell = numeric_cell(value, column, inputs == "double")
        elif holds_results(column):
            cell = result_cell(value, column, inputs == "double")
        else:
            cell = plain_cell(value)
        cells[column] = "" if column in INPUT_COLUMNS and is_missing(cell) else cell
    for prefix, laws in _laws_by_prefix(values, cells).items():
        refuse_ambiguous_labels(laws, f"{prefix}labels")
        if need_scaling(list(map(_masses, laws)), inputs == "double"):
            cells[f"{prefix}normalize"] = "true"  # text does not show how coarse the floats were
    return cells


def _with_column_names(message: str, cells: Cells) -> str:
    """A problem's fault under the row's own columns, which may be theta1 and steps."""
    given = [column for column in inputs_of(cells) if column in _ARM_COLUMNS]
    if not any(column.startswith("A.") for column in given):
        message = message.removeprefix("A.")
    return message if cells.get(WALK) else re.sub(f"^{WALK}:", "steps:", message)


def _laws_by_prefix(values: Mapping[str, Any], cells: Cells) -> dict[str, list[Any]]:
    """Each arm's lists and tables of masses, unless they were given as text."""
    laws: dict[str, list[Any]] = {}
    for column, value in values.items():
        is_law = column in _ARM_COLUMNS and kind_of(column, cells) in (Kind.NUMBERS, Kind.STEPS)
        if is_law and is_list(value):
            laws.setdefault(column.removesuffix(_ARM_COLUMNS[column][1]), []).append(value)
    return laws


def _masses(law: Any) -> list[Any]:
    entries = entries_of(law, "masses")
    return list(items_of(law)) if entries is None else [mass for _, mass in entries]


def _nearest(value: Any, column: str) -> Any:
    return mapped(value, lambda written: double_text(written, column))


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
    return _in_doubles(sum_of(steps_of(cell, column)).written, cell, column)


def _arm_in_doubles(cell: str, column: str) -> str:
    arm = Arm(cell)
    if arm.own_discount is None:
        return _in_doubles(arm.written.written, cell, column)
    laws = _in_doubles(arm.written.written, arm.laws, column)
    return f"{laws} {OWN_DISCOUNT}={double_text(decimals.shortest(arm.own_discount), column)}"


def _in_doubles(written: Callable[..., str], cell: str, column: str) -> str:
    """The cell itself if all its numbers are doubles."""
    rounded = written(lambda number: double_text(decimals.shortest(number), column))
    return cell if rounded == written() else rounded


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
