"""A table for a paper: a row for each case, with what all cases share in the caption."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping

from keener.exact.numbers.errors import InputError
from keener.formats.cells import FAMILY, INPUT_COLUMNS, Cells, is_walk, kind_of
from keener.formats.values import value_of
from keener.model.experiment import Kind
from keener.model.problem import REWARDS, SETTINGS
from keener.results.latex import number_latex, table_latex, text_latex
from keener.tables.entries import BAD, OK, SHORT, enclosure_of
from keener.tables.latex_names import WORDS, Name, input_name, quantity_name

_LONGEST_INPUT = 300  # characters; TeX cannot measure a caption of a few thousand
_REASONS_SHOWN = 3
_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+|/\d+)?%?", re.ASCII)


def latex_table(own: list[str], rows: list[Cells], rounded: list[str], label: str | None) -> str:
    """`own` are the columns of the cases. Each row has its `rounded` value, or ""."""
    cases, values = _by_case(own, rows, list(map(_value, rows, rounded)))
    given = {column: [_input(column, case) for case in cases] for column in own}
    shared = {column: cells[0] for column, cells in given.items() if len(set(cells)) == 1}
    varied = {column: input_name(column) for column in own if column not in shared}
    discounts = {cell for column in given if column.endswith("discount") for cell in given[column]}
    discounted = bool(discounts - {"", "$1$", "$1.0$"})
    names = {quantity: quantity_name(quantity, discounted) for quantity in values}

    if len(cases) == 1 and len(names) > 1:
        columns = [
            ["quantity", *(name.heading for name in names.values())],
            ["value", *(cells[0] for cells in values.values())],
        ]
    else:
        columns = [[name.heading, *given[column]] for column, name in varied.items()]
        for quantity, cells in values.items():
            columns.append(
                [names[quantity].heading, *(cells.get(k, "") for k in range(len(cases)))]
            )
    subject = f"The {_listed(list(names.values()))}"
    if symbols := [name for name in varied.values() if name.words and name.symbol]:
        subject += f", by the {_listed(symbols)}"
    caption = " ".join([f"{subject}.", *_constants(shared), *_notes(rows)])
    return table_latex(columns, caption, label)


def _by_case(
    own: list[str], rows: list[Cells], printed: list[str]
) -> tuple[list[Cells], dict[str, dict[int, str]]]:
    """A row of each case, and each quantity's values by case. A case given twice stays two."""
    cases: list[Cells] = []
    positions: dict[tuple[object, ...], int] = {}
    values: dict[str, dict[int, str]] = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for row, value in zip(rows, printed, strict=True):
        inputs = [row[column] for column in own]
        seen[row["quantity"], *inputs] += 1
        position = positions.setdefault((seen[row["quantity"], *inputs], *inputs), len(cases))
        if position == len(cases):
            cases.append(row)
        values.setdefault(row["quantity"], {})[position] = value
    return cases, values


def _value(row: Cells, rounded: str) -> str:
    if row["status"].startswith(BAD):
        return "---"
    mark = "" if row["status"].startswith(OK) else r"\rlap{$\,^\dagger$}"
    if not row["lower"]:
        return f"?{mark}"
    return f"${number_latex(rounded or enclosure_of(row).show())}${mark}"


def _input(column: str, row: Cells) -> str:
    """An input as it was given."""
    has_rewards = value_of(row.get(REWARDS, ""), Kind.FLAG, REWARDS) is True
    defaults = ("discount",) if has_rewards else SETTINGS
    cell = row[column].strip() or ("1" if column in defaults else "")
    if len(cell) > _LONGEST_INPUT:
        return text_latex(cell[:_LONGEST_INPUT]) + r"\dots"
    if column not in INPUT_COLUMNS or not cell:
        return _number_or_text(cell)
    if is_walk(column, row):
        return text_latex(cell.replace("-", "−").replace("*", "·"))
    if (kind := kind_of(column, row)) in (Kind.NUMBERS, Kind.STEPS):
        with contextlib.suppress(InputError):
            items = value_of(cell, kind, column)
            parts = items.items() if isinstance(items, Mapping) else zip(items)
            return ", ".join(r":\,".join(map(_number_or_text, part)) for part in parts)
    return WORDS.get(cell.lower()) or _number_or_text(cell)


def _number_or_text(cell: str) -> str:
    if not _NUMBER.fullmatch(cell):
        return text_latex(cell)
    latex = number_latex(re.sub(r"(e[-+]?)0+(?=\d)", r"\1", cell)).replace("%", r"\%")
    return f"${latex}$"


def _listed(names: list[Name]) -> str:
    """Neighbours with the same words share them."""
    phrases = []
    for words, group in itertools.groupby(names, lambda name: name.words):
        symbols = ", ".join(name.heading for name in group if name.symbol)
        phrases.append(f"{words} ({symbols})" if symbols else words)
    *first, last = phrases
    return f"{', '.join(first)} and {last}" if first else last


def _constants(shared: dict[str, str]) -> Iterator[str]:
    """A sentence for each arm, and one for the rest."""
    parts: dict[str, list[str]] = {"Arm": [], "Arm A": [], "Arm B": [], "Throughout": []}
    for column, cell in shared.items():
        arm, _, key = column.rpartition(".") if column in INPUT_COLUMNS else ("", "", column)
        of_an_arm = arm or (shared.get(FAMILY) and f"A.{column}" in INPUT_COLUMNS)
        if cell:
            phrase = cell if key == FAMILY else f"{input_name(key).phrase}~= {cell}"
            parts[f"Arm {arm}".strip() if of_an_arm else "Throughout"].append(phrase)
    return (f"{start}: {'; '.join(found)}." for start, found in parts.items() if found)


def _notes(rows: list[Cells]) -> Iterator[str]:
    statuses = [row["status"].partition(": ") for row in rows]
    yield "Each computed value is proved to be correctly rounded, or has proved bounds."
    if any(kind == SHORT for kind, _, _ in statuses):
        yield r"A dagger ($\dagger$) marks one for which the precision sought was out of reach."
    if reasons := list(dict.fromkeys(reason for kind, _, reason in statuses if kind == BAD)):
        others = ["and others"] if len(reasons) > _REASONS_SHOWN else []
        shown = text_latex("; ".join(reasons[:_REASONS_SHOWN] + others))
        yield f"A dash marks one that was refused ({shown})."
