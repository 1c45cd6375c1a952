"""The command compare."""

import click

from keener.cli.options import takes_goal, takes_problem
from keener.cli.output import DONE, print_json, say
from keener.cli.problems import print_problem
from keener.cli.quantities import click_option
from keener.cli.reports import report_json, rounded_text, rounding_note
from keener.model.problem import Problem
from keener.quantities.comparison import COLUMNS, Comparison, comparison_of
from keener.quantities.declaration import PRIOR
from keener.quantities.rules import NAMES
from keener.results.goal import Goal


@click.command()
@takes_problem
@click_option(PRIOR)
@click.option(
    "--rule", "rules", metavar="RULE", multiple=True, default=NAMES,
    help=f"{', '.join(NAMES)} or a threshold; repeat it for more.  [default: the three]",
)  # fmt: skip
@takes_goal
def compare(problem: Problem, prior: str, rules: tuple[str, ...], goal: Goal, as_json: bool) -> int:
    """The risk and the regret of several rules, side by side."""
    comparison, shortfall = comparison_of(problem, prior, rules, goal)
    _print(comparison, goal, as_json)
    if shortfall:
        raise shortfall
    return DONE


def _print(comparison: Comparison, goal: Goal, as_json: bool) -> None:
    if as_json:
        rules = {
            rule: report_json(report, goal, comparison.digits)
            for rule, report in comparison.items()
        }
        print_json(comparison.to_json() | {"rules": rules})
        return
    digits = comparison.digits
    say(comparison.to_text(lambda value: rounded_text(value, goal) or value.show(digits)))
    lines = ["f1 counts the pulls of B under θ1, and f2 those of A under θ2.", *comparison.notes]
    values = [report[name] for report in comparison.values() for name in COLUMNS]
    if any(rounded_text(value, goal) for value in values):
        lines.append(rounding_note(values, goal))
    say("\n" + "\n".join(lines))
    print_problem(comparison.inputs)
