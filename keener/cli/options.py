"""The arguments that commands on a problem share."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import click

from keener.cli.output import say
from keener.exact.numbers.errors import InputError, located
from keener.exact.numbers.locks import IMPORTING
from keener.formats.values import arm_from_words
from keener.model.problem import ARMS, REWARDS, SETTINGS, Problem
from keener.results.goal import Goal

Command: TypeAlias = Callable[..., int]
Decorator: TypeAlias = Callable[[Command], Command]

arm_option = click.option(
    "--arm", type=click.Choice(ARMS, case_sensitive=False), metavar="A|B", default="A",
    help="The arm to ask about.  [default: A]",
)  # fmt: skip
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
digits_option = click.option(
    "--digits", metavar="D", help="Require D certified digits.  [default: what is quick]"
)
time_option = click.option(
    "--time-limit", metavar="SECONDS", help="Stop refining by then.  [default: 60]"
)


def stacked(*decorators: Decorator) -> Decorator:
    """The decorators as one, with their options in the order given."""
    return lambda command: functools.reduce(lambda f, d: d(f), reversed(decorators), command)


problem_options = stacked(
    click.argument("file", required=False),
    click.option(
        "-A", "A", metavar="ARM", help='Arm A, as in "bernoulli 0.7 0.4" or "normal 1 0 sd=2".'
    ),
    click.option("-B", "B", metavar="ARM", help="Arm B."),
    click.option("--c1", metavar="COST", help="The cost of a pull of B under θ1.  [default: 1]"),
    click.option("--c2", metavar="COST", help="The cost of a pull of A under θ2.  [default: 1]"),
    click.option("--discount", metavar="BETA", help="From 0 to 1.  [default: 1]"),
)


def typed_keys(file: str | None, options: dict[str, Any]) -> dict[str, Any]:
    """Take the `problem_options` out of the `options`, as the keys of a problem file."""
    given = {key: value for key in ARMS + SETTINGS if (value := options.pop(key)) is not None}
    if file is None and not given.keys() & set(ARMS):
        raise InputError('give a problem file, or an arm such as -A "bernoulli 0.7 0.4"')
    for name in given.keys() & set(ARMS):
        with located(f"{name}: "):
            given[name] = arm_from_words(given[name])
    return given


def takes_problem(command: Command) -> Command:
    """Pass the command a `problem`, from a file, from options, or from a file and changes to it."""

    @problem_options
    @click.option(
        "--rewards", is_flag=True, help="The outcomes are the rewards, and give the costs."
    )
    @functools.wraps(command)
    def wrapper(file: str | None, rewards: bool, **options: Any) -> int:
        given = typed_keys(file, options)
        typed = Problem.from_dict(given)
        changes = given | {name: typed.arm(name) for name in given.keys() & set(ARMS)}
        changes |= {REWARDS: True} if rewards else {}
        problem = (typed if file is None else load_with_warnings(file)).replace(**changes)
        arms = (arm for arm in (problem.A, problem.B) if arm is not None)
        if "discount" in given and any(arm.own_discount is not None for arm in arms):
            raise InputError("--discount: cannot stand beside own_discount; give each arm its own")
        return command(problem=problem, **options)

    return wrapper


def load_with_warnings(path: str) -> Problem:
    """Like `load`, but it prints the caveats, and which state and action are θ1 and A."""
    with IMPORTING:
        from pathlib import Path

        from keener.formats.files import PROBLEM_READERS, read_problem
    file = read_problem(path)
    has_layout = Path(path).suffix.lower() in PROBLEM_READERS
    for remark in [*file.caveats, *([file.layout] if has_layout else [])]:
        say(f"keener: {path}: {remark}", err=True)
    return file.problem


def takes_goal(command: Command) -> Command:
    """Pass the command a `goal`, and `as_json`."""

    @stacked(
        digits_option,
        click.option("--decimals", metavar="N", help="Round correctly to N decimals, with proof."),
        click.option(
            "--time-limit",
            metavar="SECONDS",
            help="Stop refining by then.  [default: 1.5, or 60 with --digits or --decimals]",
        ),
        json_option,
    )
    @functools.wraps(command)
    def wrapper(
        digits: str | None, decimals: str | None, time_limit: str | None, **options: Any
    ) -> int:
        return command(goal=Goal.of(digits, decimals, time_limit), **options)

    return wrapper
