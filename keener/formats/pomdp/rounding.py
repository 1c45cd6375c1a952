"""Arms and numbers as solvers can read them: safe names, and decimals with no exponent.

Exact values go in comments, such as `# keener: discount = "2/3"`, which solvers skip.
A comment counts only while it rounds to the numbers in the file, so a file can be edited.
"""

import json
import math
import re
from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from keener.exact.laws.finite import distribution
from keener.exact.numbers import decimals
from keener.exact.numbers.binary import plain_reading
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.rationals import height
from keener.exact.numbers.reading import MAX_NUMBER_BITS, MAX_NUMBER_DIGITS
from keener.formats.pomdp.grammar import RESERVED
from keener.model.experiment import Experiment
from keener.model.families.categorical import Bernoulli, Categorical
from keener.model.families.counts import Binomial
from keener.model.families.lattice import Lattice
from keener.model.problem import ARMS, SETTINGS, Problem

Observed: TypeAlias = dict[str, tuple[Fraction, Fraction]]  # the masses under θ1 and θ2, by name

MAX_TRIALS = 1_000

_DIGITS = 20
_PLACES = 40
_LONGEST_NAME = 24  # which leaves room for a number within the solvers' 32 characters


def rounded(number: Fraction) -> Fraction:
    significant = Fraction(decimals.rounded(number, _DIGITS, ROUND_HALF_EVEN))
    return round(significant, _PLACES)


def decimal_text(number: Fraction) -> str:
    """Of a rounded number. It has a digit on each side of the point, as the format demands."""
    whole, _, places = f"{decimals.to_places(number, _PLACES):f}".partition(".")
    return f"{whole}.{places.rstrip('0') or '0'}"


def read_back(number: Fraction) -> Fraction:
    """What a reader of the file takes the number for, once it is rounded and written."""
    return plain_reading(Decimal(decimal_text(rounded(number))))


def rounded_law(masses: list[Fraction]) -> list[Fraction]:
    """The largest mass takes up the rounding, so that the sum is exactly 1."""
    law = list(map(rounded, masses))
    law[law.index(max(law))] += 1 - sum(law)
    return law


def observed(arm: Experiment) -> Observed:
    """The arm as a file holds it."""
    labels, theta1, theta2 = _outcomes(arm.as_family())
    masses = zip(rounded_law(theta1), rounded_law(theta2), strict=True)
    return dict(zip(_safe_names(labels), masses, strict=True))


def _outcomes(arm: Experiment) -> tuple[list[str], list[Fraction], list[Fraction]]:
    match arm:
        case Bernoulli(theta1=p, theta2=q):
            return ["success", "failure"], [p, 1 - p], [q, 1 - q]
        case Categorical():
            labels = list(map(str, arm.labels or range(len(arm.theta1))))
            return labels, list(arm.theta1), list(arm.theta2)
        case Binomial(theta1=p, theta2=q, trials=trials):
            theta1 = _binomial(trials, p)
            return list(map(str, range(trials + 1))), theta1, _binomial(trials, q)
        case Lattice():
            if arm.scores.arm.law.is_wide:
                raise arm.scores.arm.law.refusal()
            if (law := arm.law.finite) is None:
                raise InputError("the probabilities of this lattice arm are irrational")
            scores = sorted((s for s, mass in arm.steps.items() if mass), reverse=arm.mirrored)
            labels = list(map(decimals.shortest, scores))
            return labels, [p for p, _ in law.atoms], [q for _, q in law.atoms]
    raise InputError("a POMDP file lists its observations, and this arm has infinitely many")


def _binomial(trials: int, p: Fraction) -> list[Fraction]:
    if trials > MAX_TRIALS or trials * height(p) > MAX_NUMBER_BITS:
        raise InputError(
            f"a binomial arm may have at most {MAX_TRIALS:,} trials here, "
            f"and probabilities of {MAX_NUMBER_DIGITS:,} digits"
        )
    return [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]


def _safe_names(labels: list[str]) -> list[str]:
    """Different names of ASCII letters, digits, _ and -, none of them a reserved word."""
    names = list(map(_safe_name, labels))
    if len(set(names)) == len(names):
        return names
    return [f"{name}_{position}" for position, name in enumerate(names)]


def _safe_name(label: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", label)
    if name in RESERVED or not name[:1].isalpha():
        name = f"o{name}"
    return name[:_LONGEST_NAME]


_COMMENT = re.compile(rf"#\s*+keener:\s*+({'|'.join(ARMS + SETTINGS)})\s*+=(.*+)")


def comment(key: str, value: object) -> str:
    return f"# keener: {key} = {json.dumps(value)}"


def with_exact_values(problem: Problem, content: str) -> tuple[Problem, list[str]]:
    """The problem with each value that a comment makes exact, and a caveat for each stale one."""
    last = {}
    for number, line in enumerate(content.split("\n"), 1):
        if match := _COMMENT.match(line.strip()):
            last[match[1]] = number, match[2]
    caveats = []
    for key, (number, written) in last.items():
        exact = _matching(key, written, getattr(problem, key))
        if exact is None:
            caveats.append(
                f"line {number}: the comment does not match {key} in the file, and is ignored"
            )
        else:
            problem = problem.replace(**{key: exact})
    return problem, caveats


def _matching(key: str, written: str, in_file: Any) -> Any:
    """The value in a comment, or None unless it would be written as the file has it."""
    try:
        data = json.loads(written, parse_float=str, parse_int=str)
        exact = getattr(Problem.from_dict({key: data}), key)
        if isinstance(exact, Fraction):
            return exact if read_back(exact) == in_file else None
        masses = zip(in_file.theta1, in_file.theta2, strict=True)
        listed = dict(zip(in_file.labels or (), masses, strict=False))
        return exact if _possible(_arm_read_back(observed(exact))) == _possible(listed) else None
    except (InputError, json.JSONDecodeError, RecursionError):
        return None


def _arm_read_back(outcomes: Observed) -> Observed:
    laws = (list(map(read_back, law)) for law in zip(*outcomes.values(), strict=True))
    theta1, theta2 = (distribution(law, "masses") for law in laws)
    return dict(zip(outcomes, zip(theta1, theta2, strict=True), strict=True))


def _possible(outcomes: Observed) -> Observed:
    return {name: masses for name, masses in outcomes.items() if any(masses)}
