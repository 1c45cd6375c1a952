"""Which experiment next: the exact posterior against the threshold."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from exact.balls import precision
from exact.errors import InputError, located
from exact.numbers import Number, from_text, probability, text
from exact.odds import Odds
from keener.bandit import Bandit, has_no_threshold, probability_of
from keener.problem import Problem, two_armed
from keener.refine import DEFAULT_TIME_LIMIT, Goal, Question, bits_for, refine, seconds
from keener.report import Report
from keener.shorthand import history_from_words
from series.budget import Budget
from series.enclosure import Enclosure
from series.interval import UNIT, Interval

Action: TypeAlias = Literal["A", "B", "either", "undecided"]
History: TypeAlias = str | Iterable[tuple[str, object]]

_FIRST_DIGITS = 9


class Decision(NamedTuple):
    """The `action`, and a report of the `posterior` and the `threshold` that prove it."""

    action: Action
    report: Report

    @property
    def posterior(self) -> Enclosure:
        return self.report["posterior"]

    @property
    def threshold(self) -> Enclosure:
        return self.report["threshold"]

    def __repr__(self) -> str:
        return f"action     {self.action}\n{self.report!r}"


def decide(
    problem: Problem,
    prior: Number,
    history: History = (),
    *,
    digits: Number | None = None,
    time_limit: Number | None = None,
) -> Decision:
    """The optimal pull after `history`, such as [("A", 1), ("B", 0)] or "A:1 B:0".

    The action is "A" or "B"; "either" if the posterior is proved equal to ξ*; or "undecided" if
    the time ran out first. `digits` is the precision at which the comparison starts.
    """
    start = probability(prior, "prior")
    pulls = history_from_words(history) if isinstance(history, str) else list(history)
    posterior = posterior_odds(two_armed(problem), start, pulls)
    inputs = problem.to_dict() | {
        "prior": text(start),
        "history": [list(map(str, p)) for p in pulls],
    }
    if posterior.certain and has_no_threshold(problem):
        values = {"posterior": Interval.of(2 - posterior.certain), "threshold": UNIT}
        return Decision("A" if posterior.certain == 1 else "B", Report(values, inputs))
    bandit = Bandit(problem)
    action: Action = "undecided"

    def evaluate(bits: int, budget: Budget) -> Report:
        nonlocal action
        balance = bandit.balance(bits, budget)
        odds = _enclosed(posterior, bits)
        action = _compare(posterior, odds, balance.odds)
        values = {
            "posterior": _shortened(probability_of(odds), bits),
            "threshold": probability_of(balance.odds),
        }
        return Report(values, inputs, balance.work)

    bits = bits_for(Goal.of(digits or _FIRST_DIGITS, None, None).target_digits)
    budget = Budget(seconds(time_limit, DEFAULT_TIME_LIMIT))
    report = refine(Question(evaluate, ()), lambda _: 32 * (action == "undecided"), bits, budget)
    return Decision(action, report)


def posterior_odds(problem: Problem, prior: Fraction, pulls: Sequence[object]) -> Odds:
    factors = [Odds.of(prior, 1 - prior)]
    for number, pull in enumerate(pulls, 1):
        with located(f"history, pull {number}: "):
            if not isinstance(pull, tuple | list) or len(pull) != 2:
                raise InputError("expected a pair of an arm and an outcome")
            factors.append(problem.arm(str(pull[0]).strip().upper()).evidence(pull[1]))
    with located("history: "):
        return Odds.product(factors)


def _enclosed(odds: Odds, bits: int) -> Interval:
    if odds.certain:
        return Interval.of(math.inf if odds.certain == 1 else 0)
    if (exact := odds.rational()) is not None:
        return Interval.of(exact)
    with precision(bits + 32):
        lost = max(0, bits + 32 - odds.log().rel_one_accuracy_bits())
    with precision(bits + 96 + lost):
        return Interval.exp(odds.log())


def _shortened(value: Interval, bits: int) -> Interval:
    """A posterior very near 1 would otherwise be written to thousands of digits."""
    if value.width == 0:
        return value
    return Interval(*map(from_text, Enclosure(value.lower, value.upper).to_text(bits // 3 + 30)))


def _compare(posterior: Odds, enclosed: Interval, threshold: Interval) -> Action:
    """A certain state settles it, whatever the threshold; so does a threshold of 0 or 1."""
    if posterior.certain:
        return "A" if posterior.certain == 1 else "B"
    if threshold.upper == 0 or enclosed.lower > threshold.upper:
        return "A"
    if threshold.lower == math.inf or enclosed.upper < threshold.lower:
        return "B"
    return "either" if enclosed.width == threshold.width == 0 else "undecided"
