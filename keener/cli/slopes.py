"""The commands slope and invert."""

import click

from keener.cli.options import takes_goal, takes_problem
from keener.cli.output import DONE, print_json, say
from keener.cli.quantities import print_answer
from keener.cli.reports import print_problem, print_report, report_json
from keener.exact.numbers.errors import InputError
from keener.model.problem import ARMS, Problem
from keener.quantities.inverse import solutions_of
from keener.quantities.slopes import slope_question
from keener.results.goal import Goal

_KEY = "discount, c1, c2, or a parameter of an arm such as A.theta1."


@click.command()
@click.argument("quantity", type=click.Choice(["index", "threshold"]))
@takes_problem
@click.option("--against", metavar="KEY", required=True, help=_KEY)
@click.option(
    "--arm", type=click.Choice(ARMS, case_sensitive=False), metavar="A|B",
    help="Whose index.  [default: the arm of KEY, or else A]",
)  # fmt: skip
@takes_goal
def slope(
    quantity: str, problem: Problem, against: str, arm: str | None, goal: Goal, as_json: bool
) -> int:
    """The derivative of the index or of ξ*, from the left and from the right."""
    if arm and quantity != "index":
        raise InputError("--arm: chooses an index, and ξ* belongs to both arms")
    question = slope_question(problem, f"index_{arm}" if arm else quantity, against)
    return print_answer(question, goal, as_json, "", "A")


@click.command()
@takes_problem
@click.option("--threshold", metavar="X", required=True, help="The value that ξ* is to have.")
@click.option("--for", "key", metavar="KEY", required=True, help=_KEY)
@takes_goal
def invert(problem: Problem, threshold: str, key: str, goal: Goal, as_json: bool) -> int:
    """Every discount, cost or rate at which ξ* has a given value."""
    report, shortfall = solutions_of(problem, threshold, key, goal)
    if as_json:
        data = report_json(report, goal, goal.target_digits)
        print_json({"solutions": [data.pop(name) for name in report], **data})
    elif report:
        print_report(report, goal, as_json, "", "A")
    else:
        say("\n".join(report.notes))
        print_problem(report.inputs)
    if shortfall:
        raise shortfall
    return DONE
