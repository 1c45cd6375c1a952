"""The rules whose risk we know, as users name them."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from keener.exact.numbers import decimals
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.rationals import text
from keener.exact.numbers.reading import Number, probability
from keener.model.containers import each_of, known_key, suggestion
from keener.model.problem import Problem, two_armed
from keener.series.bandit import Threshold, probability_of
from keener.series.control.budget import Budget

Rules: TypeAlias = Number | Iterable[Number]  # names or thresholds

OPTIMAL, MYOPIC, THOMPSON = NAMES = "optimal", "myopic", "thompson"
MOST_RULES = 100

_BITS_TO_AGREE = 20
_SECONDS_TO_AGREE = 0.5


class Rule(NamedTuple):
    """A `name`, if one was given, and a threshold, if it is known. With neither it is optimal."""

    name: str | None = None
    threshold: Fraction | None = None

    @property
    def is_optimal(self) -> bool:
        return self.name != THOMPSON and self.threshold is None

    @property
    def label(self) -> str:
        if self.name or self.threshold is None:
            return self.name or OPTIMAL
        return f"threshold {decimals.shortest(self.threshold)}"

    @property
    def inputs(self) -> dict[str, str]:
        named = {"rule": self.name} if self.name else {}
        return named | (
            {} if self.threshold is None else {"policy_threshold": text(self.threshold)}
        )

    @property
    def notes(self) -> list[str]:
        return [_MEANINGS[self.name]] if self.name else []


_MEANINGS = {
    OPTIMAL: "The optimal rule pulls B when the posterior is at most ξ*.",
    MYOPIC: "The myopic rule pulls B when the posterior is at most c2/(c1 + c2).",
    THOMPSON: "Thompson sampling pulls A with the posterior probability of θ1.",
}


def name_of(rule: object, field: str) -> str:
    if (name := known_key(rule, NAMES)) is None:
        hint = suggestion(rule, NAMES)
        if _is_number(rule):
            hint = "; a number goes under threshold, which in a table is policy_threshold"
        raise InputError(f"{field}: {quoted(rule)} is unknown{hint}")
    return name


def rule_of(problem: Problem, rule: object = None, threshold: Number | None = None) -> Rule:
    """From a name, a threshold, or both if they agree."""
    two_armed(problem)
    given = None if threshold is None else probability(threshold, "threshold")
    if rule is None:
        return Rule(None, given)
    name = name_of(rule, "rule")
    c1, c2 = problem.bandit.c1, problem.bandit.c2
    named = Rule(name, c2 / (c1 + c2) if name == MYOPIC else None)
    if given is not None:
        _refuse_disagreement(problem, named, given)
    return named


def rules_of(problem: Problem, given: Rules) -> list[Rule]:
    """Each name or threshold, once. A set has no order of its own, so it is sorted."""
    rules: dict[Rule, None] = {}
    for count, item in enumerate(each_of(given)):
        if count == MOST_RULES:
            raise InputError(f"rules: at most {MOST_RULES} are allowed at once")
        if _is_number(item):
            rules[rule_of(problem, None, probability(item, "threshold"))] = None
        else:
            rules[rule_of(problem, item)] = None
    is_set = isinstance(given, set | frozenset)
    return sorted(rules, key=lambda rule: rule.label) if is_set else list(rules)


def _is_number(given: object) -> bool:
    """Whether it is meant as a number, and not as a name."""
    return not isinstance(given, str) or any(map(str.isdigit, given))


def _refuse_disagreement(problem: Problem, rule: Rule, threshold: Fraction) -> None:
    if rule.name == THOMPSON:
        reason = "Thompson sampling has no threshold"
    elif rule.threshold is not None:
        if rule.threshold == threshold:
            return
        reason = f"the myopic rule has the threshold {decimals.shortest(rule.threshold)}"
    else:
        indices = Threshold(problem.bandit).indices(_BITS_TO_AGREE, Budget(_SECONDS_TO_AGREE))
        if probability_of(indices.odds).point == threshold:
            return
        reason = "the optimal rule has the threshold ξ*, and this is not proved equal to it"
    raise InputError(f"threshold: {reason}; give the rule or the threshold, not both")
