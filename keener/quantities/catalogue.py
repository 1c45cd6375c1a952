"""Every quantity, and its values by the names that tables and checks use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from keener.exact.numbers.errors import InputError, quoted
from keener.model.containers import known_key, suggestion
from keener.model.problem import Problem
from keener.quantities import declared_quantities
from keener.quantities.declaration import Option, Output, Quantity
from keener.quantities.rules import OPTIMAL
from keener.results.refine import Question

CATALOGUE = tuple(declared_quantities())
OUTPUTS: dict[str, tuple[Quantity, Output]] = {
    output.name: (quantity, output) for quantity in CATALOGUE for output in quantity.outputs
}
OPTION_COLUMNS: dict[str, Option] = {
    option.column: option for quantity in CATALOGUE for option in quantity.options if option.column
}

_DEFAULTS = {"smooth": 0, "rule": OPTIMAL}  # which every quantity assumes
_ITEM = re.compile(r"(\w+)\[(\d{1,5})\]", re.ASCII)
_LISTS = {name.partition("[")[0]: name for name in OUTPUTS if name.endswith("]")}
_SINGLES = [name for name in OUTPUTS if not name.endswith("]")]


@dataclass(frozen=True)
class Case:
    """A problem, with the values of any of the OPTION_COLUMNS."""

    problem: Problem
    options: Mapping[str, Any] = field(default_factory=dict)

    def question(self, name: str) -> Question:
        """For the one value `name`, spelt as `output_named` gives it."""
        quantity, output = declared(name)
        self._refuse_unused_columns(quantity, name)
        given = {o.name: self._given(o, o.column) for o in quantity.options if o.column}
        if item := _ITEM.fullmatch(name):
            count = {output.length: int(item[2]) + 1} if output.length else {}
            question = quantity.question(self.problem, None, **given, **count)
            if name not in question.required:
                raise InputError(f"{name}: this case has no such value")
            return question.only(name)
        return quantity.question(self.problem, name, **given)

    def depends_on_ties(self, name: str) -> bool:
        return declared(name)[0].tied(self.problem, self.options, name)

    def _refuse_unused_columns(self, quantity: Quantity, name: str) -> None:
        accepted = {*quantity.columns, *quantity.ignores}
        assumed = {**_DEFAULTS, **quantity.assumes}
        for column in self.options:
            if column in accepted or self._given(OPTION_COLUMNS[column], column) == assumed.get(
                column
            ):
                continue
            readers = (other for other, (q, _) in OUTPUTS.items() if column in q.columns)
            raise InputError(
                f"{column}: {name} does not read it, though it could change the value; leave it "
                f"out, or ask for a quantity that reads it, such as {next(readers)}"
            )

    def _given(self, option: Option, column: str) -> Any:
        """Read here, so that a fault names the column."""
        value = self.options.get(column)
        return option.read(value, column) if option.read and value is not None else value

    def doubles_are_cheap(self, name: str) -> bool:
        """By cost estimates alone, so that the answer is the same on every machine."""
        quantity, output = declared(name)
        return (output.quick or quantity.quick)(self.problem)


def known_output(written: object) -> str | None:
    """The proper spelling of a value's name, such as "index_A" or "up[2]", if it is one."""
    item = _ITEM.fullmatch(str(written).strip())
    if item and (stem := known_key(item[1], _LISTS)):
        return f"{stem}[{int(item[2])}]"
    return known_key(written, _SINGLES)


def output_named(written: object) -> str:
    if (name := known_output(written)) is None:
        raise InputError(f"quantity: {quoted(written)} is unknown{suggestion(written, OUTPUTS)}")
    return name


def declared(name: str) -> tuple[Quantity, Output]:
    return OUTPUTS[_LISTS[name.partition("[")[0]] if name.endswith("]") else name]
