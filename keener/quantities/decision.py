"""Which experiment next: the exact posterior against the threshold."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from keener.exact.numbers.interval import UNIT, Interval
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.rationals import height, text
from keener.exact.numbers.reading import Number, probability, whole
from keener.model.experiment import Kind
from keener.model.history import History, Pull, posterior_odds, pulls_of
from keener.model.problem import Problem, exchange_notes, in_own_names, two_armed
from keener.quantities.declaration import (
    OF_A_TEST,
    OF_A_WALK,
    PRIOR,
    Option,
    Output,
    Quantity,
)
from keener.results.enclosure import Enclosure
from keener.results.goal import DEFAULT_TIME_LIMIT, MAX_DIGITS, bits_for, seconds
from keener.results.refine import Question, refine
from keener.results.report import Report
from keener.series.bandit import Threshold, probability_of
from keener.series.control.budget import Budget
from keener.series.control.method import Work

Action: TypeAlias = Literal["A", "B", "either", "undecided"]

_FIRST_DIGITS = 9
_LONGEST_POINT = 4000  # bits of a posterior that is given as a fraction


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
    """Return the `Decision` of the optimal rule, from a `prior` and the `history` since then.

    A history is a list such as [("A", 1), ("B", 0)], where a third item is a count, or a mapping
    from such pairs to counts. As text it is "A:1 B:0", "A:1*300 A:0*9700" or "A:300 of 10,000". A
    DataFrame has the columns arm and outcome, with a count if a row is several pulls, or else arm,
    successes, and trials or failures. A categorical outcome is its label or its position.

    The action is "A" or "B"; "either" if the posterior is proved equal to ξ*; or "undecided" if the
    time ran out first. `digits` is the precision at which the comparison starts.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> keener.decide(problem, prior=0.5, history="A:1").action
    'A'
    """
    start = probability(prior, "prior")
    pulls = pulls_of(two_armed(problem), history)
    posterior = posterior_odds(problem, start, pulls)
    inputs = _inputs(problem, start, pulls)
    if posterior.certain and not problem.bandit.has_threshold:
        values = {"posterior": _probability(posterior, 1), "threshold": UNIT}
        return Decision("A" if posterior.certain == 1 else "B", Report(values, inputs))
    known = Threshold(problem.bandit)
    action: Action = "undecided"

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        nonlocal action
        indices = known.indices(bits, budget)
        action = _compare(posterior, posterior.enclosed(bits), indices.odds)
        values = {
            "posterior": _probability(posterior, bits),
            "threshold": probability_of(indices.odds),
        }
        return [Report(values, inputs, indices.work, exchange_notes(problem))]

    def missing_bits(report: Report) -> int:
        return step if action == "undecided" else 0

    # Each digit of a bracketed arm takes ten times as long.
    is_slow = problem.bandit.a.is_bracketed or problem.bandit.b.is_bracketed
    first_digits, step = (3, 1) if is_slow else (_FIRST_DIGITS, 32)
    bits = bits_for(first_digits if digits is None else whole(digits, "digits", 1, MAX_DIGITS))
    budget = Budget(seconds(time_limit, DEFAULT_TIME_LIMIT))
    report = refine(Question(evaluate, ()), missing_bits, bits, budget)
    return Decision(cast(Action, in_own_names(action, problem)), report)


def _inputs(problem: Problem, prior: Fraction, pulls: Sequence[Pull]) -> dict[str, Any]:
    history = [pull.to_json() for pull in pulls]
    return problem.to_dict() | {"prior": text(prior), "history": history}


def _probability(odds: Odds, bits: int) -> Interval:
    """Shortened, since the posterior after many pulls would be written to thousands of digits."""
    value = probability_of(odds.enclosed(bits))
    is_short = isinstance(value.point, Fraction) and height(value.point) <= _LONGEST_POINT
    return value if is_short else value.outward(bits // 3 + 34)


def _compare(posterior: Odds, enclosed: Interval, threshold: Interval) -> Action:
    """A certain state settles it, whatever the threshold; so does a threshold of 0 or 1."""
    if posterior.certain:
        return "A" if posterior.certain == 1 else "B"
    if threshold.upper == 0 or enclosed.lower > threshold.upper:
        return "A"
    if threshold.lower == math.inf or enclosed.upper < threshold.lower:
        return "B"
    return "either" if enclosed.width == threshold.width == 0 else "undecided"


def _ask(problem: Problem, prior: Fraction, history: str = "") -> Question:
    pulls = pulls_of(problem, history)
    odds = posterior_odds(problem, probability(prior, "prior"), pulls)
    inputs = _inputs(problem, prior, pulls)

    def evaluate(bits: int, budget: Budget) -> list[Report]:
        values = {"posterior": _probability(odds, bits)}
        return [Report(values, inputs, [Work("posterior", "formula")])]

    return Question(evaluate, ("posterior",))


POSTERIOR = Quantity(
    "decide",
    "problem",
    _ask,
    outputs=(Output("posterior", "the probability of θ1 after the `history`"),),
    options=(PRIOR, Option("history", "PULLS", "Pulls and outcomes.", Kind.WORD, column="history")),
    ignores=("rule", "policy_threshold", "pulls", *OF_A_WALK, *OF_A_TEST),
)
