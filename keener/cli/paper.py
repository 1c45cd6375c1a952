"""The commands risk, jumps, ladder and constants."""

import click

from keener.aliases import constants_question
from keener.cli.options import arm_option, prior_option, takes_goal, takes_problem
from keener.cli.output import respond
from keener.heights import heights_question
from keener.ladders import ladder_question
from keener.problem import Problem
from keener.refine import Goal
from keener.risks import risk_question
from keener.threshold_jumps import jumps_question


@click.command()
@takes_problem
@prior_option
@click.option(
    "--threshold", metavar="T", help="The rule pulls B when the posterior is ≤ T.  [default: ξ*]"
)
@takes_goal
def risk(problem: Problem, prior: str, threshold: str | None, goal: Goal, as_json: bool) -> int:
    """The risk of the optimal rule, or of another threshold."""
    captions = {
        "f1": "f1, pulls of B under θ1",
        "f2": "f2, pulls of A under θ2",
        "threshold": "threshold ξ*",
        "bayes_risk": "risk at ξ*",
    }
    return respond(risk_question(problem, prior, threshold), goal, as_json, captions)


@click.command()
@takes_problem
@takes_goal
def jumps(problem: Problem, goal: Goal, as_json: bool) -> int:
    """How f1 and f2 jump as the prior passes ξ*."""
    captions = {"f1_jump": "jump of f1", "f2_jump": "jump of f2"}
    return respond(jumps_question(problem), goal, as_json, captions)


@click.command()
@takes_problem
@arm_option
@click.option(
    "--heights",
    metavar="N",
    help="For a lattice arm, list ladder heights and N renewal masses instead.",
)
@takes_goal
def ladder(problem: Problem, arm: str, heights: str | None, goal: Goal, as_json: bool) -> int:
    """The expected ladder epochs of one arm."""
    if heights is not None:
        question = heights_question(problem.arm(arm), problem.discount, heights)
        return respond(question, goal, as_json, {})
    captions = {
        "up_strict": "time to Sₙ > 0 under θ1",
        "up_weak": "time to Sₙ ≥ 0 under θ1",
        "down_strict": "time to Sₙ < 0 under θ2",
        "down_weak": "time to Sₙ ≤ 0 under θ2",
    }
    return respond(ladder_question(problem.arm(arm), problem.discount), goal, as_json, captions)


@click.command()
@takes_problem
@arm_option
@takes_goal
def constants(problem: Problem, arm: str, goal: Goal, as_json: bool) -> int:
    """Siegmund's ν, information numbers, and BLAST's λ, H and K."""
    captions = {
        "overshoot": "overshoot ν",
        "lambda": "λ",
        "L": "L-number W",
        "kl_12": "KL(θ1‖θ2)",
        "kl_21": "KL(θ2‖θ1)",
        "chernoff": "Chernoff",
    }
    return respond(constants_question(problem.arm(arm)), goal, as_json, captions)


COMMANDS = risk, jumps, ladder, constants
