"""The `formula` command."""

from pathlib import Path
from typing import Any

import click

from keener.cli.options import (
    arm_option,
    json_option,
    load_with_warnings,
    problem_options,
    time_option,
    typed_keys,
)
from keener.cli.output import DONE, print_json, say
from keener.cli.reports import print_problem
from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import imported
from keener.formats.files import PROBLEM_READERS, read_document
from keener.formats.values import mapped
from keener.formulas import result
from keener.model.containers import known_keys
from keener.model.experiment import Experiment
from keener.model.problem import ARMS, REWARDS, SETTINGS, WALK, Problem, arm_to_dict
from keener.model.symbolic import Symbolic


@click.command()
@click.argument("quantity")
@problem_options
@arm_option
@click.option("--prior", metavar="P", help="The probability of θ1, for the risk.")
@click.option(
    "--near", metavar="NAME=X", multiple=True,
    help="A symbol's value at the point where signs are decided. Repeat it for each.",
)  # fmt: skip
@time_option
@json_option
def formula(
    quantity: str,
    file: str | None,
    arm: str,
    prior: str | None,
    near: tuple[str, ...],
    time_limit: str | None,
    as_json: bool,
    **options: Any,
) -> int:
    """A formula in symbols, with the region on which it holds.

    QUANTITY is index, threshold, risk, term[n], up_strict, up_weak, down_strict or down_weak.

    \b
    keener formula index -A "bernoulli p 1-p" --discount beta --near p=0.7
    """
    expressions = imported("keener.formats.expressions")
    point = _point(near)
    problem = expressions.problem_with_symbols(_keys(file) | typed_keys(file, options), point)
    with located("prior: "):
        prior = expressions.expression(prior, point)
    found = result.formula(
        problem, quantity, prior=prior, near=point, arm=arm, time_limit=time_limit
    )
    inputs = _inputs(problem) | ({} if prior is None else {"prior": _inputs(prior)})
    if as_json:
        print_json(found.to_json() | {"inputs": inputs})
        return DONE
    say(str(found))
    print_problem({key: value for key, value in inputs.items() if key != WALK})
    if values := [f"{name} near {decimals.shortest(x)}" for name, x in found.near.items()]:
        say(f"  symbols: {', '.join(values)}")
    return DONE


def _point(pairs: tuple[str, ...]) -> dict[str, str]:
    point = {}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not value or "=" in value:
            raise InputError(f"--near: takes one pair such as p=0.7, not {quoted(pair)}")
        if name in point:
            raise InputError(f"--near: {quoted(name)} is given twice")
        point[name] = value
    return point


def _keys(file: str | None) -> dict[str, Any]:
    if file is None:
        return {}
    if Path(file).suffix.lower() in PROBLEM_READERS:
        return load_with_warnings(file).to_dict()
    return known_keys(read_document(file), (*ARMS, *SETTINGS, REWARDS, WALK), file)


def _inputs(value: Any) -> Any:
    """The keys of a problem file, with each number or expression as text."""
    if isinstance(value, Symbolic):
        keys = {key: _inputs(x) for key, x in value.arguments.items() if x is not None}
        return (
            {"family": value.maker.family} | keys if issubclass(value.maker, Experiment) else keys
        )
    if isinstance(value, Problem):
        return value.to_dict()
    if isinstance(value, Experiment):
        return arm_to_dict(value)
    return mapped(value, lambda item: str(item).replace(" ", ""))
