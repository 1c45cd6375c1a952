"""The commands certify and verify. For certify, a number may be a range such as 0.9..1."""

import functools
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from keener.cli.options import Command, json_option, takes_problem, time_option
from keener.cli.output import DONE, FOUND_WRONG, print_json, say, write_file
from keener.exact.numbers.errors import InputError, located, quoted
from keener.exact.numbers.locks import IMPORTING
from keener.formats.values import arm_from_words
from keener.formats.writing import is_standard_output
from keener.model.problem import ARMS, SETTINGS, Problem
from keener.proofs import certificates, checker
from keener.proofs.claims import Claim
from keener.proofs.lemma import lemma
from keener.proofs.ranges import RANGES, ArmRange, ProblemRange

_RANGE = re.compile(r"([^\s=]+) *\.\. *(\S+)")


def takes_box(command: Command) -> Command:
    """Like `takes_problem`, but `problem` is a ProblemRange if any option holds a range."""

    @takes_problem
    @functools.wraps(command)
    def at_low_ends(problem: Problem, ranges: dict[str, Any], **options: Any) -> int:
        if ranges and problem.rewards:
            raise InputError("rewards: the costs would vary over a range; give c1 and c2")
        widened = replace(ProblemRange.of(problem), **ranges) if ranges else problem
        return command(problem=widened, **options)

    @functools.wraps(at_low_ends)
    def wrapper(**options: Any) -> int:
        ranges: dict[str, Any] = {}
        for key in ARMS + SETTINGS:
            if ".." in (options[key] or ""):
                with located(f"{key}: "):
                    low, high = _ends(options[key])
                ranges[key] = _arm_range(key, low, high) if key in ARMS else (low, high)
                options[key] = low
        return at_low_ends(ranges=ranges, **options)

    return wrapper


def _ends(written: str) -> tuple[str, str]:
    """The text with each range at its low end, and at its high end."""
    for low, high in _RANGE.findall(written):
        if "..." in written or ("%" in low) != ("%" in high):
            raise InputError(f"{quoted(written)}: a range is written as 0.03..0.04 or 3%..4%")
    return _RANGE.sub(r"\1", written), _RANGE.sub(r"\2", written)


def _arm_range(name: str, low: str, high: str) -> ArmRange:
    with located(f"{name}: "):
        lows = arm_from_words(low)
        highs = arm_from_words(high)
    family = lows.pop("family").lower()
    if family not in RANGES:
        raise InputError(f"{name}: only {' and '.join(RANGES)} arms take ranges")
    Problem.from_dict({name: lows | {"family": family}})  # names a key that is unknown or missing
    with located(f"{name}."):
        return RANGES[family](**{key: (lows[key], highs[key]) for key in lows})


@click.command()
@takes_box
@click.option(
    "--output", type=Path, metavar="FILE", help="Write the certificate here.  [default: print it]"
)
@click.option(
    "--claim",
    metavar="TEXT",
    help='What to enclose, as "index_B", or to prove, as "threshold > 5/8", '
    '"0.85 <= threshold < 0.86" or "index_A < index_B".  [default: threshold]',
)
@click.option(
    "--latex", type=Path, metavar="FILE", help="Also write the argument as a LaTeX lemma."
)
@click.option(
    "--coq",
    type=Path,
    metavar="FOLDER",
    help="Write a proof for Coq's kernel, which `make -C FOLDER` checks.",
)
@click.option(
    "--digits", metavar="D", help="Require D digits of an enclosure.  [default: up to 20]"
)
@time_option
@json_option
def certify(
    problem: Problem | ProblemRange,
    output: Path | None,
    claim: str | None,
    latex: Path | None,
    coq: Path | None,
    digits: str | None,
    time_limit: str | None,
    as_json: bool,
) -> int:
    """Write a certificate for an independent checker.

    For a claim over a box, write a range such as 0.69..0.71 for any cost, the discount, or a
    parameter of a Bernoulli or normal arm.
    """
    if digits is not None and claim and Claim.of(claim).inequalities:
        say("keener: --digits has no effect on an inequality, which gets all it needs", err=True)
    wants_certificate = coq is None or bool(output or latex or as_json)
    proof = None
    if coq:
        with IMPORTING:
            from keener.proofs.coq.folder import write_folder
            from keener.proofs.coq.proof import coq_proof
        proof = coq_proof(problem, claim, digits, time_limit)
    certificate = None
    if wants_certificate:
        certificate = certificates.certify(problem, claim, digits=digits, time_limit=time_limit)
    lines = _write_certificate(certificate, output, latex, as_json) if certificate else []
    if coq and proof:
        write_folder(coq, proof.source)
        if lines or not wants_certificate:
            lines += [
                f"Written to {coq}, for Coq to check: {proof.claim}",
                f"Run: make -C {shlex.quote(str(coq))}",
            ]
    for line in lines:
        say(line)
    return DONE


def _write_certificate(
    certificate: dict[str, Any], output: Path | None, latex: Path | None, as_json: bool
) -> list[str]:
    """Returns the lines that tell of it, or none if standard output is taken."""
    content = json.dumps(certificate, indent=1) + "\n"
    write_file(output, content)
    if latex:
        write_file(latex, lemma(certificate))
    if output is None or any(is_standard_output(path) for path in (output, latex) if path):
        return []
    if as_json:
        say(content.rstrip())
        return []
    return [f"Proved: {checker.statement(certificate['claim'])}", f"Written to {output}."]


@click.command()
@click.argument("file", required=False)
@click.option(
    "--show-checker", is_flag=True, help="Print the checker's source, to read or to run alone."
)
@json_option
def verify(file: str | None, show_checker: bool, as_json: bool) -> int:
    """Check a certificate."""
    if show_checker:
        write_file(None, Path(checker.__file__).read_text(encoding="utf-8"))
        return DONE
    if file is None:
        raise InputError("give the certificate's file")
    try:
        certificate = certificates.certificate_of(file)
        statement = checker.verify(certificate)
    except checker.Invalid as error:
        if as_json:
            print_json({"proved": False, "reason": str(error)})
        say(f"keener: not proved: {error}", err=True)
        return FOUND_WRONG
    if as_json:
        print_json(
            {
                "proved": True,
                "statement": statement,
                "problem": certificate["problem"],
                "claim": certificate["claim"],
            }
        )
    else:
        say(f"Proved: {statement}\n\nfor the problem")
        for key, value in certificate["problem"].items():
            say(f"  {key} = {json.dumps(value)}")
    return DONE
