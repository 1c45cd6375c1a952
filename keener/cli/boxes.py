"""A box of problems on the command line, where a number may be a range such as 0.9..1."""

import functools
import re
from dataclasses import replace
from typing import Any

from keener.cli.options import Command, takes_problem
from keener.exact.numbers.errors import InputError, located, quoted
from keener.formats.shorthand import arm_from_words
from keener.model.problem import ARMS, SETTINGS, Problem
from keener.proofs.ranges import RANGES, ArmRange, ProblemRange

_RANGE = re.compile(r"([^\s=]+) *\.\. *(\S+)")


def takes_box(command: Command) -> Command:
    """Like `takes_problem`, but `problem` is a ProblemRange if any option holds a range."""

    @takes_problem
    @functools.wraps(command)
    def at_low_ends(problem: Problem, ranges: dict[str, Any], **options: Any) -> int:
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
