"""The command plot."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from keener import plots
from keener.checks.check import check
from keener.cli.batches import inputs_option, keep_option
from keener.cli.options import arm_option, takes_problem
from keener.cli.output import DONE, say
from keener.cli.walks import takes_walk
from keener.exact.numbers.errors import InputError
from keener.formats.cells import Inputs
from keener.formats.objects import axis_values
from keener.formats.writing import is_stream, write
from keener.model.problem import Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUFFIXES = ".png", ".svg", ".pdf"


def _picture_path(name: str) -> Path:
    if Path(name).suffix.lower() not in _SUFFIXES:
        raise InputError(f"the name must end in {', '.join(_SUFFIXES)}")
    return Path(name)


_output_option = click.option(
    "--output", type=_picture_path, metavar="FILE", required=True, help="A .png, .svg or .pdf file."
)


@click.group()
def plot() -> None:
    """Draw a picture. Needs the extra 'plot'."""
    os.environ["MPLBACKEND"] = "agg"


@plot.command()
@takes_problem
@click.option("--threshold", metavar="T", help="Also draw the risk of this threshold.")
@click.option(
    "--rule", "rules", metavar="RULE", multiple=True,
    help="Also draw that of myopic, thompson or a threshold; repeat it for more.",
)  # fmt: skip
@click.option("--regret", is_flag=True, help="Draw the regrets of those rules instead.")
@_output_option
def risk(
    problem: Problem, threshold: str | None, rules: tuple[str, ...], regret: bool, output: Path
) -> int:
    """The risk or the regret against the prior, with ξ* marked."""
    return _save(plots.plot_risk(problem, threshold, rules=rules, regret=regret), output)


@plot.command()
@takes_problem
@click.option(
    "--against",
    metavar="KEY",
    default="discount",
    help='A parameter, such as "c1" or "A.theta1".  [default: discount]',
)
@click.option(
    "--values",
    metavar="VALUES",
    help='Values that span the range, as in "0.02, 0.04".  [default: where ξ* moves]',
)
@_output_option
def threshold(problem: Problem, against: str, values: str | None, output: Path) -> int:
    """ξ* against the discount or another parameter."""
    points = None if values is None else axis_values(values, against)
    return _save(plots.plot_threshold(problem, against, points), output)


@plot.command()
@takes_problem
@arm_option
@_output_option
def convergence(problem: Problem, arm: str, output: Path) -> int:
    """The enclosure of an index closing as terms are added."""
    plain = problem.arm(arm).with_own_discount(None)
    return _save(plots.plot_convergence(plain, problem.discount_of(arm)), output)


@plot.command()
@click.argument("file")
@click.option("--rtol", metavar="R", required=True, help="The relative error allowed.")
@inputs_option
@keep_option
@_output_option
def errors(file: str, rtol: str, inputs: Inputs, keep: tuple[str, ...], output: Path) -> int:
    """The errors of the values in a CSV of cases."""
    judgement = check(file, rtol, inputs=inputs, keep=keep)
    for verdict in judgement.verdicts:
        if verdict.outcome == "bad input":
            raise InputError(f"line {verdict.line}: {verdict.message}")
    return _save(plots.plot_errors(judgement), output)


@plot.command()
@takes_walk
@click.option("--up-to", metavar="X", help="The right edge.  [default: about 7/γ]")
@_output_option
def tail(problem: Problem, arm: str, state: str | None, up_to: str | None, output: Path) -> int:
    """P(M > x) for the maximum M of a walk.

    The walk is given as for `keener walk`.
    """
    return _save(plots.plot_tail(problem, up_to, state=state), output)


def _save(ax: "Axes", output: Path) -> int:
    picture = io.BytesIO()
    if figure := ax.get_figure(root=True):
        figure.savefig(picture, format=output.suffix[1:].lower(), dpi=150)
    write(output, picture.getvalue())
    if not is_stream(output):
        say(f"Written to {output}.")
    return DONE
