"""Several named enclosures from one computation."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.interval import Interval
from keener.exact.numbers.locks import imported
from keener.results.enclosure import Enclosure, work_to_json
from keener.series.control.method import Work
from keener.version import __version__

FORMAT = 1


class Report(Mapping[str, Enclosure]):
    """Enclosures by name, as `report["risk"]` or `report.risk`, and `notes` for the reader."""

    def __init__(
        self,
        values: Mapping[str, Interval],
        inputs: Mapping[str, Any],
        work: Iterable[Work] = (),
        notes: Iterable[str] = (),
        version: str | None = __version__,
    ) -> None:
        self.inputs = inputs
        self.work = tuple(work)
        self.notes = tuple(notes)
        self.version = version  # of the keener that computed it, where that is recorded
        self._values = {
            name: replace(Enclosure.around(value), inputs=inputs, work=self.work)
            for name, value in values.items()
        }

    def __getitem__(self, name: str) -> Enclosure:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Enclosure:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(name)
        return self._values[name]

    @property
    def needs(self) -> float | None:
        """None, or the estimated seconds for a precision that was out of reach."""
        return max((work.needs for work in self.work if work.needs is not None), default=None)

    def with_closed_forms(self, forms: Mapping[str, Algebraic | None]) -> "Report":
        """Attach the closed forms that exist. A rational one replaces its enclosure."""
        if not forms:
            return self
        values = dict(self)
        missing = [name for name, form in forms.items() if form is None]
        notes = [f"No closed form was found for: {', '.join(missing)}."] if missing else []
        for name, form in forms.items():
            if form is not None:
                ends = self[name] if form.rational is None else Interval.of(form.rational)
                values[name] = Enclosure(ends.lower, ends.upper, exact=form)
        return Report(values, self.inputs, self.work, [*self.notes, *notes])

    def to_json(self, digits: int | None = None) -> dict[str, Any]:
        """Plain data, as the commands print it. `digits` says how far to write exact values."""
        bare = {name: replace(value, inputs={}, work=()) for name, value in self.items()}
        return {
            **{name: value.to_json(digits) for name, value in bare.items()},
            "inputs": self.inputs,
            "work": [work_to_json(work) for work in self.work],
            "notes": list(self.notes),
            "format": FORMAT,
            **({"version": self.version} if self.version else {}),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Report":
        """The inverse of `to_json`. It also reads what a command printed with --json."""
        if not isinstance(data, Mapping) or data.get("format") != FORMAT:
            raise InputError(f"expected a result of format {FORMAT}, as json.loads gives it")
        values = {
            name: Enclosure.from_json(value)
            for name, value in data.items()
            if isinstance(value, Mapping) and "lower" in value
        }
        work = (Work(**entry) for entry in data["work"])
        return cls(values, data["inputs"], work, data["notes"], data.get("version"))

    def __reduce__(self) -> tuple[object, ...]:
        return Report.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        width = max(map(len, self))
        return "\n".join([*(f"{name:<{width}}  {self[name]}" for name in self), *self.notes])

    def _repr_html_(self) -> str:
        return html_table([], [[name, str(value)] for name, value in self.items()], self.notes)


def html_table(heading: list[str], rows: list[list[str]], notes: Iterable[str]) -> str:
    """For Jupyter. All of it stays text."""
    escape = imported("html:escape")

    def line(tag: str, cells: list[str]) -> str:
        return "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)

    lines = [line("th", heading), *(line("td", row) for row in rows)]
    table = "".join(f"<tr>{cells}</tr>" for cells in lines if cells)
    return f'<table class="dataframe">{table}</table>' + "".join(
        f"<p>{escape(n)}</p>" for n in notes
    )
