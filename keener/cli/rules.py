"""The commands decide and compare."""

from pathlib import Path

import click

from keener.cli.options import json_option, takes_goal, takes_problem, time_option
from keener.cli.output import DONE, OUT_OF_REACH, print_json, say, write_file
from keener.cli.quantities import click_option
from keener.cli.reports import print_problem, print_values, report_json, rounded_text, rounding_note
from keener.model.problem import Problem, in_own_names
from keener.quantities import decision as decisions
from keener.quantities.comparison import COLUMNS, LATEX_DECIMALS, Comparison, comparison_of
from keener.quantities.declaration import PRIOR
from keener.quantities.rules import NAMES
from keener.results.goal import Goal


@click.command()
@takes_problem
@click_option(PRIOR)
@click.option(
    "--history",
    metavar="PULLS",
    multiple=True,
    help='Pulls and their outcomes, as in "A:1 B:0", "A:1*300 A:0*9700" or "A:300 of 10,000".',
)
@click.option("--digits", metavar="D", help="Start the comparison at D digits.  [default: 9]")
@time_option
@json_option
def decide(
    problem: Problem,
    prior: str,
    history: tuple[str, ...],
    digits: str | None,
    time_limit: str | None,
    as_json: bool,
) -> int:
    """Which arm to pull next."""
    action, report = decision = decisions.decide(
        problem, prior, " ".join(history), digits=digits, time_limit=time_limit
    )
    goal = Goal.of(digits, None, None)
    if as_json:
        print_json({"action": action, **report.to_json(goal.target_digits)})
    else:
        say(click.style(_verdict(decision, problem), bold=True) + "\n")
        print_values(report, goal)
        print_problem(report.inputs)
    return OUT_OF_REACH if action == "undecided" else DONE


def _verdict(decision: decisions.Decision, problem: Problem) -> str:
    if decision.action == "undecided":
        return "Undecided: the enclosures of the posterior and of ξ* overlap."
    if decision.action == "either":
        return "Pull either: the posterior is exactly ξ*."
    if decision.posterior.point in (0, 1):
        return f"Pull {decision.action}: the state is certain."
    side = "above" if decision.action == problem.right_arms[0] else "below"
    return f"Pull {decision.action}: the posterior is {side} ξ*."


@click.command()
@takes_problem
@click_option(PRIOR)
@click.option(
    "--rule", "rules", metavar="RULE", multiple=True, default=NAMES,
    help=f"{', '.join(NAMES)} or a threshold; repeat it for more.  [default: the three]",
)  # fmt: skip
@click.option("--latex", metavar="FILE", type=Path, help="Also write it as a table for a paper.")
@takes_goal
def compare(
    problem: Problem,
    prior: str,
    rules: tuple[str, ...],
    latex: Path | None,
    goal: Goal,
    as_json: bool,
) -> int:
    """The risk and the regret of several rules, side by side.

    With no precision asked for, it shows up to 8 digits.
    """
    comparison, shortfall = comparison_of(problem, prior, rules, goal)
    _print_comparison(problem, comparison, goal, as_json)
    if latex:
        decimals = LATEX_DECIMALS if goal.decimals is None else goal.decimals
        write_file(latex, comparison.to_latex(decimals, f"tab:{latex.stem}"))
    if shortfall:
        raise shortfall
    return DONE


def _print_comparison(problem: Problem, comparison: Comparison, goal: Goal, as_json: bool) -> None:
    if as_json:
        rules = {
            rule: report_json(report, goal, comparison.digits)
            for rule, report in comparison.items()
        }
        print_json(comparison.to_json() | {"rules": rules})
        return
    digits = comparison.digits
    say(comparison.to_text(lambda value: rounded_text(value, goal) or value.show(digits)))
    counts = "f1 counts the pulls of B under θ1, and f2 those of A under θ2."
    lines = [in_own_names(counts, problem), *comparison.notes]
    values = [report[name] for report in comparison.values() for name in COLUMNS]
    if any(rounded_text(value, goal) for value in values):
        lines.append(rounding_note(values, goal))
    say("\n" + "\n".join(lines))
    print_problem(comparison.inputs)
