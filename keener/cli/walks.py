"""The commands on one random walk: walk and terms."""

import functools
import os
import re
from typing import Any

import click

from keener.cli.options import (
    Command,
    arm_option,
    json_option,
    load_with_warnings,
    stacked,
    takes_goal,
    takes_problem,
    time_option,
)
from keener.cli.output import DONE, OUT_OF_REACH, print_json, say
from keener.cli.quantities import print_answer
from keener.cli.reports import print_problem
from keener.exact.laws.convolution import TIE_SHARE, Split
from keener.exact.numbers.algebraic import polynomial_text
from keener.exact.numbers.commas import split_numbers
from keener.exact.numbers.errors import InputError, located
from keener.formats.values import arm_from_words
from keener.model.problem import Problem, arm_to_dict
from keener.quantities.terms import Term, exact_terms, tilt
from keener.quantities.walks import ABOVE, PERCENTILE, STATE, WALKS
from keener.results.goal import Goal
from keener.results.refine import OutOfReach

_FILE_NAME = re.compile(r"\.(toml|json|pomdp)$", re.IGNORECASE)


def takes_walk(command: Command) -> Command:
    """Pass the command a `problem` that holds the walk, or has as A the `arm` that is meant."""

    @stacked(
        click.argument("steps", metavar="[STEPS|FILE]", required=False),
        click.option("-A", "A", metavar="ARM", help='In place of STEPS, an arm: "normal 1 0".'),
        arm_option,
        click.option("--state", metavar=STATE.metavar, help=STATE.help),
    )
    @functools.wraps(command)
    def wrapper(steps: str | None, A: str | None, arm: str, **options: Any) -> int:
        problem = _problem(steps, A)
        if arm != "A":
            if problem.walk and problem.walk.steps:
                raise InputError("--arm: this walk has steps of its own")
            problem = problem.replace(A=problem.arm(arm))
        return command(problem=problem, arm=arm, **options)

    return wrapper


def _problem(steps: str | None, arm: str | None) -> Problem:
    if arm is not None and steps is None:
        with located("A: "):
            keys = arm_from_words(arm)
        return Problem.from_dict({"A": keys})
    if steps is None or arm is not None:
        raise InputError(
            'give one of: steps such as "exp(1) - exp(0.9)", a problem file, or -A with --state'
        )
    is_file = os.path.exists(steps) or _FILE_NAME.search(steps)  # noqa: PTH110, for any length
    return load_with_warnings(steps) if is_file else Problem(None, walk=steps)


@click.command()
@takes_walk
@click.option("--above", metavar=ABOVE.metavar, multiple=True, help=ABOVE.help)
@click.option("--percentile", metavar=PERCENTILE.metavar, multiple=True, help=PERCENTILE.help)
@takes_goal
def walk(problem: Problem, arm: str, goal: Goal, as_json: bool, **options: Any) -> int:
    """The ladder heights and the maximum M of a random walk.

    \b
    keener walk "erlang(2, 2) - erlang(2, 1.98)" --above 100 --percentile 99%

    \b
    STEPS is a sum of numbers and of independent laws, each of which may be scaled:
    exp(rate), erlang(shape, rate), gamma(shape, rate), hyperexp(rate:mass ...),
    normal(mean, sd), uniform(low, high), laplace(loc, scale), poisson(mean),
    bernoulli(p), binomial(trials, p), geometric(p), which counts from 1,
    negbin(successes, p), lattice(value:mass ...), and mix(LAW: mass, ...).
    """
    for name in ("above", "percentile"):
        options[name] = tuple(
            item for typed in options[name] for item in split_numbers(typed, name)
        )
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return print_answer(WALKS.question(problem, **given), goal, as_json, WALKS.closing, arm)


@click.command()
@takes_problem
@arm_option
@click.option("--count", metavar="N", default="10", help="How many terms.  [default: 10]")
@click.option(
    "--split", type=click.Choice(list(TIE_SHARE)), default="half",
    help="Count the atom at zero under θ2, under θ1, or half under each.  [default: half]",
)  # fmt: skip
@click.option("--digits", hidden=True, expose_value=False)  # exact terms meet any digits
@time_option
@json_option
def terms(
    problem: Problem, arm: str, count: str, split: Split, time_limit: str | None, as_json: bool
) -> int:
    """The first terms of one arm's series, exactly."""
    rows: list[Term] = []
    status = DONE
    try:
        rows += exact_terms(
            problem.arm(arm), count, split, time_limit, lambda p: polynomial_text(p, "r")
        )
    except OutOfReach as error:
        status = OUT_OF_REACH
        say(f"keener: {error}", err=True)
    ratio = None if problem.arm(arm).law.finite else tilt(problem.arm(arm))
    inputs = {"A": arm_to_dict(problem.arm(arm))}
    if as_json:
        definition = {"r": str(ratio)} if ratio else {}
        listed = [row._asdict() for row in rows]
        print_json({"terms": listed, "split": split, **definition, "inputs": inputs})
        return status
    header = ["n", "P(Sₙ<0)", "P(Sₙ=0)", "Q(Sₙ>0)", "term", f"θ1 part ({split})", "θ2 part"]
    lines = [header, *(list(map(str, row)) for row in rows)]
    widths = [min(40, max(map(len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    if ratio:
        say(f"\nr = {ratio}")
    print_problem(inputs, arm)
    return status
