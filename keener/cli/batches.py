"""The commands on many cases: table, cases and check."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import click

from keener.checks import check as checks
from keener.checks.hard import HARD_CASES, hard_cases
from keener.checks.solvers import SolverJudgement, check_solver
from keener.cli.options import json_option, stacked
from keener.cli.output import (
    BAD_INPUT,
    DONE,
    FOUND_WRONG,
    OUT_OF_REACH,
    print_json,
    say,
    show_progress,
    write_file,
)
from keener.cli.reports import print_problem
from keener.exact.numbers.errors import InputError, quoted
from keener.formats.cells import Inputs
from keener.formats.delimited import csv_text
from keener.formats.objects import axis_values, grid
from keener.formats.sheet import sheet_of
from keener.formats.writing import is_stream
from keener.quantities.catalogue import OUTPUTS
from keener.series.control.method import observer
from keener.tables import table as tables
from keener.tables.entries import BAD, OK
from keener.tables.journal import may_be_journal
from keener.tables.table import WRITERS
from keener.workers import dask_cluster, every_core

inputs_option = click.option(
    "--inputs",
    type=click.Choice(["exact", "double"]),
    default="exact",
    help="Read each input as written, or as the double nearest to it.  [default: exact]",
)
keep_option = click.option(
    "--keep", metavar="NAME", multiple=True, help="Accept this column of your own. Repeat for more."
)
reading_and_running = stacked(
    inputs_option,
    keep_option,
    click.option("--time-limit", metavar="SECONDS", help="For each value.  [default: 60]"),
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Processes to use.  [default: one for each core]",
    ),
    click.option("--dask", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
)


@contextlib.contextmanager
def workers(
    rows: int, jobs: int | None, dask: str | None
) -> Iterator[tuple[Executor | None, Callable[[int, int], None]]]:
    """Where the rows run, and a function that shows how many are done."""
    token = observer.set(None)
    try:
        with dask_cluster(dask) if dask else every_core(1 if rows == 1 else jobs) as executor:
            yield executor, lambda done, count: show_progress(f"{done:,} of {count:,} done")
    finally:
        observer.reset(token)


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


_STATUSES = {"bad input": BAD_INPUT, "outside": FOUND_WRONG, "undecided": OUT_OF_REACH}
_CSV_DEFAULTS = {"rtol": None, "inputs": "exact", "keep": (), "jobs": None, "dask": None}


@click.command()
@click.argument("file")
@click.option("--rtol", metavar="R", help="The relative error allowed. Required for a CSV.")
@click.option(
    "--atol",
    metavar="A",
    help="The absolute error allowed. Required with --problem.  [default for a CSV: 0]",
)
@click.option("--problem", metavar="FILE", help="The problem that a POMDP solver was given.")
@click.option(
    "--prior", metavar="P", help="For start_error and regret.  [default: the file's start, or 1/2]"
)
@click.option("--pulls", metavar="N", help="The solver's horizon.  [default: infinite]")
@json_option
@reading_and_running
def check(
    file: str,
    problem: str | None,
    prior: str | None,
    pulls: str | None,
    atol: str | None,
    time_limit: str | None,
    as_json: bool,
    **for_csv: Any,
) -> int:
    """Judge a CSV of values, or a POMDP solver's solution.

    In a CSV, each column named after a quantity, such as threshold, index, overshoot or K, is
    judged. With --problem, FILE is pomdp-solve's .alpha or SARSOP's .policy.
    """
    if problem is not None:
        for name, default in _CSV_DEFAULTS.items():
            if for_csv[name] != default:
                raise InputError(f"--{name}: is for a CSV; a solver's file is judged by --atol")
        if atol is None:
            raise InputError("--atol: is needed with --problem")
        judgement = check_solver(
            file, problem, atol, prior=prior, pulls=pulls, time_limit=time_limit
        )
        return _print_solver(judgement, as_json)
    if Path(file).suffix.lower() in (".alpha", ".policy"):
        raise InputError("--problem: is needed to judge a solver's file")
    for name, value in (("prior", prior), ("pulls", pulls)):
        if value is not None:
            raise InputError(f"--{name}: goes with --problem; in a CSV, give the column {name}")
    if for_csv["rtol"] is None:
        raise click.UsageError("Missing option '--rtol'.")
    return _check_csv(file, "0" if atol is None else atol, time_limit, as_json, **for_csv)


def _print_solver(judgement: SolverJudgement, as_json: bool) -> int:
    if as_json:
        print_json(judgement.to_json())
    else:
        say(repr(judgement))
        print_problem(judgement.report.inputs)
    return _STATUSES.get(judgement.outcome, DONE)


def _check_csv(
    file: str,
    atol: str,
    time_limit: str | None,
    as_json: bool,
    *,
    rtol: str,
    inputs: Inputs,
    keep: tuple[str, ...],
    jobs: int | None,
    dask: str | None,
) -> int:
    sheet = sheet_of(file, keep, inputs)
    with workers(len(sheet.rows), jobs, dask) as (executor, progress):
        judgement = checks.check(
            sheet,
            rtol,
            atol=atol,
            inputs=inputs,
            time_limit=time_limit,
            executor=executor,
            progress=progress,
        )
    if as_json:
        print_json(judgement.to_json())
    else:
        say(repr(judgement))
    for line, message in dict.fromkeys(
        (v.line, v.message) for v in judgement.verdicts if v.outcome == "bad input"
    ):
        say(f"keener: line {line}: {message}", err=True)
    return next((status for name, status in _STATUSES.items() if judgement.counts[name]), DONE)
