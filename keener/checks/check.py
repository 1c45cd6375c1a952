"""Judging someone's values against certified enclosures."""

from collections.abc import Callable, Collection
from concurrent.futures import Executor

from keener.checks.judgement import Judgement, accuracy_of
from keener.checks.verdicts import Trial, Verdict, judge
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.reading import Number, not_negative
from keener.formats.cells import ENDS, VALUE, Inputs, inputs_of
from keener.formats.rows import INTERVAL_COLUMNS, Row
from keener.formats.sheet import Cases, sheet_of
from keener.quantities.catalogue import OUTPUTS, declared, known_output
from keener.results.goal import DEFAULT_TIME_LIMIT, seconds
from keener.workers import completed


def check(
    cases: Cases,
    rtol: Number,
    *,
    atol: Number = 0,
    inputs: Inputs = "exact",
    keep: Collection[str] = (),
    time_limit: Number | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Judgement:
    """Return a `Judgement` of each column of the `cases` that is named after a quantity.

    The cases are a CSV file, a DataFrame or a list of mappings. A value is within the tolerance if
    it is off by at most `atol` plus `rtol` times the size of the truth. The columns `lower` and
    `upper`, beside `quantity`, must hold the truth between them. Where there is no other column of
    values, they must be within the tolerance too.

    With inputs="double", each input is the double nearest to it, and so is a value that is printed
    like a double. Columns in `keep` are not judged. `time_limit` is for each value.

    >>> import keener
    >>> case = {"family": "normal", "theta1": 1, "theta2": 0, "overshoot": 0.5604}
    >>> keener.check([case], rtol=1e-4).counts, keener.check([case], rtol=1e-5).counts
    (Counter({'within': 1}), Counter({'outside': 1}))
    """
    relative = not_negative(rtol, "rtol")
    absolute = not_negative(atol, "atol")
    sheet = sheet_of(cases, keep, inputs)
    limit = seconds(time_limit, DEFAULT_TIME_LIMIT)
    present = [column for column in sheet.columns if column not in sheet.kept]
    values = [column for column in present if known_output(column)]
    rounded = [VALUE] if VALUE in present else []
    columns = [*values, *rounded, *ENDS] if set(INTERVAL_COLUMNS) <= set(present) else values
    if not any(row.cells.get(column) for row in sheet.rows for column in columns):
        raise _nothing_to_judge()

    def trial(row: Row, column: str) -> Trial:
        doubles = inputs == "double"
        if column in values:
            return Trial(row, column, column, relative, absolute, limit, doubles)
        doubles = doubles and "format" not in present  # the ends that we write are exact
        quantity = row.cells.get("quantity", "")
        near = column == VALUE or not (values or rounded)
        return Trial(row, column, quantity, relative, absolute, limit, doubles, near)

    trials = [trial(row, column) for row in sheet.rows for column in columns]
    verdicts = []
    for done, (_, verdict) in enumerate(completed(judge, trials, executor), 1):
        if verdict.outcome != "not asked":
            verdicts.append(_with_hint(verdict, values, present))
        if progress:
            progress(done, len(trials))
    if not verdicts:
        raise _nothing_to_judge()
    verdicts.sort(key=lambda verdict: (verdict.line, columns.index(verdict.column)))
    judged = {
        c: [v for v in verdicts if v.column == c and v.outcome != "bad input"] for c in columns
    }
    given = {row.line: inputs_of(row.cells) for row in sheet.rows}
    accuracy = {column: accuracy_of(found, given) for column, found in judged.items() if found}
    return Judgement(verdicts, accuracy, relative, absolute, given)


def _with_hint(verdict: Verdict, values: list[str], present: list[str]) -> Verdict:
    """A wrong value may have been meant as an option of the same name, for another column."""
    if verdict.outcome != "outside" or verdict.message:
        return verdict
    for option in (option for name in values for option in declared(name)[0].options):
        if option.name == verdict.column and option.column not in present:
            return verdict._replace(message=f"if it is an input, name its column {option.column}")
    return verdict


def _nothing_to_judge() -> InputError:
    return InputError(
        f"there is nothing to judge: no column of values is named {', '.join(OUTPUTS)}"
    )
