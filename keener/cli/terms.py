"""The command terms."""

import click

from keener.cli.options import arm_option, json_option, takes_problem, time_option
from keener.cli.output import DONE, OUT_OF_REACH, print_json, say
from keener.cli.problems import print_problem
from keener.exact.laws.convolution import TIE_SHARE, Split
from keener.exact.numbers.algebraic import polynomial_text
from keener.model.problem import Problem, arm_to_dict
from keener.quantities.terms import Term, exact_terms, tilt
from keener.results.refine import OutOfReach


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
