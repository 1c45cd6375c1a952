"""The commands table and cases."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import click

from keener.checks.hard import HARD_CASES, hard_cases
from keener.cli.batches import reading_and_running, workers
from keener.cli.options import json_option
from keener.cli.output import BAD_INPUT, DONE, OUT_OF_REACH, say, write_file
from keener.exact.numbers.errors import InputError, quoted
from keener.formats.cells import Inputs
from keener.formats.csv_output import csv_text
from keener.formats.grids import axis_values, grid
from keener.formats.sheet import sheet_of
from keener.formats.writing import is_stream
from keener.quantities.catalogue import OUTPUTS
from keener.tables import table as tables
from keener.tables.entries import BAD, OK
from keener.tables.journal import may_be_journal
from keener.tables.writers import WRITERS


@click.command()
@click.argument("file", required=False)
@click.option(
    "--grid",
    "axes",
    metavar="KEY=VALUES",
    multiple=True,
    help='An axis in place of a file, as in "theta1=0.6,0.7" or "discount=0..1 by 0.1".',
)
@click.option(
    "--quantity",
    "quantities",
    metavar="KEY",
    required=True,
    multiple=True,
    help=f"Repeat for more. One of: {', '.join(OUTPUTS)}.",
)
@click.option(
    "--digits",
    metavar="D",
    help=f"Certified digits.  [default: {tables.DEFAULT_TABLE_DIGITS}, without --decimals]",
)
@click.option(
    "--decimals", metavar="N", help="Round each value correctly to N decimals, with proof."
)
@click.option(
    "--output",
    type=Path,
    metavar="FILE",
    help="Write here. Run the same command again to resume after a kill.",
)
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(WRITERS)),
    help="[default: by the suffix of FILE, or csv]",
)
@json_option
@reading_and_running
def table(
    file: str | None,
    axes: tuple[str, ...],
    quantities: tuple[str, ...],
    digits: str | None,
    decimals: str | None,
    output: Path | None,
    kind: str | None,
    as_json: bool,
    inputs: Inputs,
    keep: tuple[str, ...],
    time_limit: str | None,
    jobs: int | None,
    dask: str | None,
) -> int:
    """Reference values for a CSV of cases, or for a grid."""
    if bool(file) == bool(axes):
        raise InputError("give either a CSV file or --grid")
    writer = WRITERS[_format(kind, as_json, output)]
    sheet = sheet_of(file or grid(_axes(axes)), keep, inputs)
    with _journal(output) as journal:
        with workers(len(sheet.rows) * len(quantities), jobs, dask) as (executor, progress):
            result = tables.table(
                sheet,
                quantities,
                digits=digits,
                decimals=decimals,
                time_limit=time_limit,
                executor=executor,
                journal=journal,
                progress=progress,
            )
        name = None if output is None or is_stream(output) else output.stem
        write_file(output, writer.text(result, name))
    for line, row in zip(result.lines, result.rows, strict=True):
        if not row["status"].startswith(OK):
            which = f", {row['quantity']}" if len(quantities) > 1 else ""
            say(f"keener: {'line' if file else 'case'} {line}{which}: {row['status']}", err=True)
    if any(status.startswith(BAD) for _, status in result.faults):
        return BAD_INPUT
    return OUT_OF_REACH if result.faults else DONE


@click.command(
    epilog=f"The sets of arms are {', '.join(HARD_CASES)}; by default all are printed. "
    "For step laws in place of arms, name the set 'walks'."
)
@click.argument("sets", nargs=-1)
@click.option("--family", metavar="NAME", help="Only the cases of this family.")
def cases(sets: tuple[str, ...], family: str | None) -> int:
    """Print ready sets of hard cases as CSV."""
    sheet = sheet_of(hard_cases(*sets, family=family))
    write_file(None, csv_text(sheet.columns, [row.cells for row in sheet.rows]))
    return DONE


def _format(kind: str | None, as_json: bool, output: Path | None) -> str:
    if as_json and kind not in (None, "json"):
        raise InputError(f"give either --json or --format {kind}")
    if kind or as_json:
        return kind or "json"
    if output is None or not output.suffix:
        return "csv"
    formats = {suffix: name for name, writer in WRITERS.items() for suffix in writer.suffixes}
    if output.suffix.lower() not in formats:
        raise InputError(f"--output: end the name in one of {', '.join(formats)}, or give --format")
    return formats[output.suffix.lower()]


@contextlib.contextmanager
def _journal(output: Path | None) -> Iterator[Path | None]:
    """The journal of an output that is a file. It is removed once the output is written."""
    if output is None or is_stream(output):
        yield None
        return
    journal = output.with_name(f"{output.name}.partial")
    if journal.is_symlink() or not may_be_journal(journal):
        raise InputError(f"{journal}: is not keener's journal; move it, or name another --output")
    try:
        yield journal
    except BaseException as error:
        if journal.exists() and not isinstance(error, InputError):
            error.add_note(f"finished rows are in {journal}; run the same command to resume")
        raise
    journal.unlink(missing_ok=True)


def _axes(axes: tuple[str, ...]) -> dict[str, list[str]]:
    parsed = {}
    for axis in axes:
        key, equals, values = (part.strip() for part in axis.partition("="))
        if not equals or key in parsed:
            raise InputError(f"--grid: expected KEY=VALUES, once for each key, not {quoted(axis)}")
        parsed[key] = axis_values(values, key)
    return parsed
