"""Exact values in comments, such as `# keener: discount = "2/3"`, which solvers skip.

A comment counts only while it rounds to the numbers in the file, so a file can be edited.
"""

import json
import re
from fractions import Fraction
from typing import Any

from keener.exact.laws.finite import distribution
from keener.exact.numbers.errors import InputError
from keener.formats.pomdp.rounding import Observed, observed, read_back
from keener.model.problem import ARMS, SETTINGS, Problem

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
