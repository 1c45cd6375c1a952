"""The command export."""

from pathlib import Path

import click

from keener.cli.options import takes_problem
from keener.cli.output import DONE, write_file
from keener.exact.numbers.reading import Number
from keener.formats.files import read_problem
from keener.formats.pomdp import writer
from keener.model.problem import Problem


@click.command()
@takes_problem
@click.option(
    "--prior",
    metavar="P",
    help="The probability of θ1 at the start.  [default: the file's start, or 1/2]",
)
@click.option("--output", type=Path, metavar="FILE", help="A .pomdp file.  [default: print it]")
def export(problem: Problem, prior: str | None, output: Path | None) -> int:
    """Write a problem as a .pomdp file, for POMDP solvers.

    The format is Cassandra's, and the arms must have finitely many outcomes.
    """
    start: Number | None = prior
    if prior is None and (file := click.get_current_context().params["file"]):
        start = read_problem(file).start
    if output is None:
        write_file(None, writer.pomdp_text(problem, start))
    else:
        writer.export(problem, output, start)
    return DONE
