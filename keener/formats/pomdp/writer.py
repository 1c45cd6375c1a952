"""A problem in Cassandra's format."""

from fractions import Fraction
from pathlib import Path

from keener.exact.laws.finite import MAX_OUTCOMES
from keener.exact.numbers.errors import InputError, located
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability
from keener.formats.files import MAX_DOCUMENT_CHARACTERS, FilePath
from keener.formats.pomdp.rounding import (
    Observed,
    comment,
    decimal_text,
    observed,
    read_back,
    rounded,
    rounded_law,
)
from keener.formats.writing import is_stream, write
from keener.model.experiment import Experiment
from keener.model.problem import ARMS, SETTINGS, Problem, arm_to_dict, two_armed

_LEAST_COST, _MOST_COST = Fraction(1, 10**20), 10**300  # 20 digits in 40 places, and a double


def export(problem: Problem, path: FilePath, prior: Number | None = None) -> None:
    """Write a problem as a `.pomdp` file at `path`, and return nothing.

    The arms must have finitely many outcomes. The file starts at `prior`, or else at 1/2.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> keener.export(problem, "bandit.pomdp")
    >>> keener.load("bandit.pomdp") == problem
    True
    """
    content = pomdp_text(problem, prior)
    if Path(path).suffix.lower() != ".pomdp" and not is_stream(Path(path)):
        raise InputError(f"{path}: end the name in .pomdp")
    write(Path(path), content)


def pomdp_text(problem: Problem, prior: Number | None = None) -> str:
    """In rewards, since not every solver takes costs."""
    _require_doubles(two_armed(problem))
    arms = {name: _observed(problem.arm(name), name) for name in ARMS}
    names = list(arms["A"] | arms["B"])
    if len(names) > MAX_OUTCOMES:
        raise InputError(f"A, B: together they may have at most {MAX_OUTCOMES:,} outcomes")
    lines = [
        *_comments(problem),
        f"discount: {decimal_text(rounded(problem.discount))}",
        "values: reward",
        "states: theta1 theta2",
        "actions: A B",
        f"observations: {' '.join(names)}",
        f"start: {_start(prior)}",
        "T: * identity",
    ]
    for arm, outcomes in arms.items():
        columns = [outcomes.get(name, (Fraction(0), Fraction(0))) for name in names]
        rows = zip(*columns, strict=True)
        lines += [f"O: {arm}", *(" ".join(map(decimal_text, row)) for row in rows)]
    lines.append(f"R: B : theta1 : * : * {decimal_text(-rounded(problem.c1))}")
    lines.append(f"R: A : theta2 : * : * {decimal_text(-rounded(problem.c2))}")
    content = "\n".join(lines) + "\n"
    if len(content) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(f"the file would have more than {MAX_DOCUMENT_CHARACTERS:,} characters")
    return content


def _comments(problem: Problem) -> list[str]:
    settings = {key: getattr(problem, key) for key in SETTINGS}
    inexact = [key for key, x in settings.items() if not rounded(x) == read_back(x) == x]
    return [
        "# Keener's bandit. An exact value in a comment counts while the numbers below match it.",
        *(comment(name, arm_to_dict(problem.arm(name))) for name in ARMS),
        *(comment(key, text(settings[key])) for key in inexact),
    ]


def _start(prior: Number | None) -> str:
    if prior is None:
        return "uniform"
    xi = probability(prior, "prior")
    return " ".join(map(decimal_text, rounded_law([xi, 1 - xi])))


def _observed(arm: Experiment, name: str) -> Observed:
    with located(f"{name}: "):
        outcomes = observed(arm)
        if all(float(p) == float(q) for p, q in outcomes.values()) and not arm.law.uninformative:
            raise InputError("its two laws are too close for a solver's doubles to tell apart")
    return outcomes


def _require_doubles(problem: Problem) -> None:
    if problem.discount < 1 and float(problem.discount) == 1:
        raise InputError("discount: is so near 1 that a solver would read it as 1")
    for key, cost in (("c1", problem.c1), ("c2", problem.c2)):
        if not _LEAST_COST <= cost <= _MOST_COST:
            raise InputError(f"{key}: must lie between 1e-20 and 1e300 in a POMDP file")
