"""The command walk."""

import functools
import os
import re
from typing import Any

import click

from keener.cli.options import Command, arm_option, load_aloud, stacked, takes_goal
from keener.cli.quantities import print_answer
from keener.exact.numbers.commas import split_numbers
from keener.exact.numbers.errors import InputError, located
from keener.formats.shorthand import arm_from_words
from keener.model.problem import Problem
from keener.quantities.walks import ABOVE, PERCENTILE, STATE, WALKS
from keener.results.goal import Goal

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
    return load_aloud(steps) if is_file else Problem(None, walk=steps)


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
    STEPS is a sum of numbers and of independent pieces, each of which may be scaled:
    exp(rate), erlang(shape, rate), gamma(shape, rate), hyperexp(rate:mass ...),
    normal(mean, sd), uniform(low, high), poisson(mean), binomial(trials, p),
    geometric(p), which counts from 1, and lattice(value:mass ...).
    """
    for name in ("above", "percentile"):
        options[name] = tuple(
            item for typed in options[name] for item in split_numbers(typed, name)
        )
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return print_answer(WALKS.question(problem, **given), goal, as_json, WALKS.closing, arm)
