"""The `formula` command."""

from pathlib import Path
from typing import Any

import click

from keener.cli.options import arm_option, json_option, load_aloud, problem_options, typed_keys
from keener.cli.output import DONE, print_json, say
from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import imported
from keener.formats.files import PROBLEM_READERS, read_document
from keener.formats.values import cell_of, mapped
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
@click.option("--time-limit", metavar="SECONDS", help="Give up by then.  [default: 60]")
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
    say(f"{found}\n\nThe problem, as it was read:")
    for name in (name for name in ARMS if name in inputs):
        keys = dict(inputs.pop(name))
        say(f"  {name}: {keys.pop('family')} with {_listed(keys)}")
    values = (f"{name} near {decimals.shortest(x)}" for name, x in found.near.items())
    for line in filter(None, (_listed(inputs), found.near and f"symbols: {', '.join(values)}")):
        say(f"  {line}")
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
        return load_aloud(file).to_dict()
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


def _listed(keys: dict[str, Any]) -> str:
    return ", ".join(f"{key} = {cell_of(value)}" for key, value in keys.items())
