"""A command for each quantity that has a summary, built from its declaration."""

import functools
from typing import Any

import click

from keener.cli.options import Command, Decorator, arm_option, stacked, takes_goal, takes_problem
from keener.cli.output import DONE
from keener.cli.reports import print_report
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.locks import IMPORTING
from keener.model.experiment import Kind
from keener.model.problem import ARMS, REWARDS, SETTINGS, Problem, in_own_names, one_armed
from keener.quantities.declaration import Option, Quantity
from keener.results.goal import Goal
from keener.results.refine import Question, attempt


def command_for(quantity: Quantity) -> click.Command:
    @click.command(quantity.name, help=quantity.summary)
    @(takes_problem_or_matrix if quantity.name == "constants" else takes_problem)
    @stacked(*([arm_option] if quantity.subject == "arm" else []))
    @stacked(*map(click_option, quantity.options))
    @takes_goal
    def command(problem: Problem, goal: Goal, as_json: bool, arm: str = "A", **options: Any) -> int:
        if quantity.subject == "arm":
            problem = problem.alone(arm)
        question = quantity.question(problem, **options)
        return print_answer(question, goal, as_json, in_own_names(quantity.closing, problem), arm)

    return command


def print_answer(question: Question, goal: Goal, as_json: bool, closing: str, arm: str) -> int:
    """What falls short of the goal is still valid, so it is printed before the error is raised."""
    (report,), shortfall = attempt(question, goal)
    print_report(report, goal, as_json, closing, arm)
    if shortfall:
        raise shortfall
    return DONE


def takes_problem_or_matrix(command: Command) -> Command:
    """Pass the command a `problem`, whose arm may be the scores of a matrix."""
    from_problem = takes_problem(command)

    @stacked(
        click.option("--matrix", metavar="FILE", help="A scoring matrix, in place of a problem."),
        click.option(
            "--background", metavar="FREQUENCIES",
            help='As in "A:0.3 C:0.2 G:0.2 T:0.3".  [default: the file\'s own, or else BLAST\'s]',
        ),
    )  # fmt: skip
    @functools.wraps(from_problem)
    def wrapper(matrix: str | None, background: str | None, **options: Any) -> int:
        if matrix is None:
            if background is not None:
                raise InputError("--background: needs --matrix")
            return from_problem(**options)
        sources = [options.pop(key) for key in ("file", *ARMS, *SETTINGS)]
        if options.pop(REWARDS) or any(source is not None for source in sources):
            raise InputError(
                "--matrix: stands in place of a problem, "
                "so it takes no problem file, -A, -B, costs or discount"
            )
        with IMPORTING:
            from keener.formats.matrices import matrix_arm
        return command(problem=one_armed(matrix_arm(matrix, background)), **options)

    return wrapper


def click_option(option: Option) -> Decorator:
    flag = f"--{option.name.replace('_', '-')}"
    if option.kind is Kind.FLAG:
        return click.option(flag, is_flag=True, help=option.help)
    return click.option(flag, metavar=option.metavar, required=option.required, help=option.help)
