"""The command check, for a CSV of values or for what a POMDP solver wrote."""

from pathlib import Path
from typing import Any

import click

from keener.checks import check as checks
from keener.checks.solvers import SolverJudgement, check_solver
from keener.cli.batches import reading_and_running, workers
from keener.cli.options import json_option
from keener.cli.output import BAD_INPUT, DONE, FOUND_WRONG, OUT_OF_REACH, print_json, say
from keener.cli.problems import print_problem
from keener.exact.numbers.errors import InputError
from keener.formats.cells import Inputs
from keener.formats.sheet import sheet_of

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
