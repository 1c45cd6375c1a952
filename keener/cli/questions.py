"""The commands threshold, index, terms and decide."""

import click

from exact.algebraic import polynomial_text
from exact.convolution import TIE_SHARE, Split
from keener import decisions, thresholds
from keener.cli.options import (
    arm_option,
    exact_option,
    json_option,
    prior_option,
    smooth_option,
    takes_goal,
    takes_problem,
    time_option,
)
from keener.cli.output import DONE, OUT_OF_REACH, print_json, print_values, respond, say
from keener.exact_terms import Term, exact_terms, tilt
from keener.problem import Problem
from keener.refine import Goal
from series.methods import METHODS

_VERDICTS = {
    "A": "Pull A: the posterior is above ξ*.",
    "B": "Pull B: the posterior is below ξ*.",
    "either": "Pull either: the posterior is exactly ξ*.",
    "undecided": "Undecided: the posterior is so close to ξ* that either pull is all but optimal.",
}


@click.command()
@takes_problem
@takes_goal
@smooth_option
@exact_option
def threshold(problem: Problem, goal: Goal, as_json: bool, smooth: str, exact: bool) -> int:
    """The threshold ξ* of the optimal rule."""
    captions = {"threshold": "threshold ξ*", "index_A": "index of A", "index_B": "index of B"}
    rule = "Pull A when the posterior probability of θ1 is above ξ*, and B when it is below."
    return respond(
        thresholds.threshold_question(problem, smooth, exact), goal, as_json, captions, rule
    )


@click.command()
@takes_problem
@arm_option
@takes_goal
@smooth_option
@exact_option
@click.option("--method", metavar="NAME", help=f"Force one of: {', '.join(METHODS)}.")
def index(
    problem: Problem,
    arm: str,
    goal: Goal,
    as_json: bool,
    smooth: str,
    exact: bool,
    method: str | None,
) -> int:
    """The index of one arm: W, or V under a discount."""
    question = thresholds.index_question(problem.arm(arm), problem.discount, smooth, exact, method)
    return respond(
        question,
        goal,
        as_json,
        {"index": "index W" if problem.discount == 1 else "index V", "log_ratio": "log(V_ε/V)"},
    )


@click.command()
@takes_problem
@arm_option
@click.option("--count", metavar="N", default="10", help="How many terms.  [default: 10]")
@click.option(
    "--split", type=click.Choice(list(TIE_SHARE)), default="half",
    help="Count the atom at zero under θ2, under θ1, or half under each.  [default: half]",
)  # fmt: skip
@click.option("--digits", hidden=True, expose_value=False)
@time_option
@json_option
def terms(
    problem: Problem, arm: str, count: str, split: Split, time_limit: str | None, as_json: bool
) -> int:
    """The first terms of one arm's series, exactly."""
    rows, status = list[Term](), DONE
    try:
        rows += exact_terms(
            problem.arm(arm), count, split, time_limit, lambda p: polynomial_text(p, "r")
        )
    except TimeoutError as error:
        status = OUT_OF_REACH
        say(f"keener: {error}", err=True)
    ratio = None if problem.arm(arm).finite else tilt(problem.arm(arm))
    if as_json:
        definition = {"r": str(ratio)} if ratio else {}
        print_json({"terms": [row._asdict() for row in rows], "split": split, **definition})
        return status
    header = ["n", "P(Sₙ<0)", "P(Sₙ=0)", "Q(Sₙ>0)", "term", f"θ1 part ({split})", "θ2 part"]
    lines = [header, *(list(map(str, row)) for row in rows)]
    widths = [min(40, max(map(len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    if ratio:
        say(f"\nr = {ratio}")
    return status


@click.command()
@takes_problem
@prior_option
@click.option(
    "--history",
    metavar="PULLS",
    multiple=True,
    help='Pulls and their outcomes, as in "A:1 B:0 A:1".',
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
    action, report = decisions.decide(
        problem, prior, " ".join(history), digits=digits, time_limit=time_limit
    )
    goal = Goal.of(digits, None, None)
    if as_json:
        print_json({"action": action, **report.to_json(goal.target_digits)})
    else:
        say(click.style(_VERDICTS[action], bold=True) + "\n")
        print_values(report, goal, {"threshold": "threshold ξ*"})
    return OUT_OF_REACH if action == "undecided" else DONE


COMMANDS = threshold, index, terms, decide
