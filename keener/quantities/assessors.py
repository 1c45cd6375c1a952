"""What is computed for each kind of rule, and how the time is shared with the Bayes risk."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from keener.exact.numbers.interval import NONNEGATIVE, Interval
from keener.quantities.rules import THOMPSON, Rule
from keener.series.bandit import Bandit, probability_of
from keener.series.control.budget import Budget
from keener.series.control.work import Work
from keener.series.risk.thompson.rule import thompson
from keener.series.risk.threshold_rule import Assessment, Jump, Pulls, ThresholdRule

REGRETS = "regret", "bayes_risk"

# For the Bayes risk beside that of Thompson sampling, when it was not asked for.
_BRIEF_SECONDS = 0.5
_LEAST_SECONDS = 0.12
_SECONDS_FOR_EACH_PRIOR = 0.02


class Findings(NamedTuple):
    """At one prior."""

    values: dict[str, Interval]
    work: list[Work]
    jump: Jump = Jump.NOT_SEEN


class Assessor(ABC):
    """One rule at some priors, for the one `output` that counts, or for all."""

    def __init__(
        self, bandit: Bandit, priors: list[Fraction], rule: Rule, output: str | None
    ) -> None:
        self.bandit = bandit
        self.priors = priors
        self.rule = rule
        self.output = output
        self.thresholds = ThresholdRule(bandit, rule.level)

    @property
    def sharp(self) -> bool:
        """Whether f1 and f2 can be had to as many digits as the risk."""
        return True

    @abstractmethod
    def findings(self, bits: int, budget: Budget) -> list[Findings]: ...


class NoRegret(Assessor):
    """That of the optimal rule is 0 by definition."""

    def findings(self, bits: int, budget: Budget) -> list[Findings]:
        return [Findings({"regret": Interval.of(0)}, [Work("regret", "exact")])] * len(self.priors)


class ThresholdAssessor(Assessor):
    @property
    def sharp(self) -> bool:
        return self.thresholds.sharp

    def findings(self, bits: int, budget: Budget) -> list[Findings]:
        assessments, work = self.thresholds.assess(self.priors, bits, budget)
        return [Findings(self._values(found), work, found.pulls.jump) for found in assessments]

    def _values(self, found: Assessment) -> dict[str, Interval]:
        if self.rule.level is None and self.output not in REGRETS:
            return _named(found.pulls) | {"threshold": probability_of(found.best_odds)}
        return _named(found.pulls) | {"regret": found.regret, "bayes_risk": found.bayes_risk}


class ThompsonAssessor(Assessor):
    """The Bayes risk is far slower, so it gets one short run unless the output needs it."""

    _in_passing: tuple[list[Assessment], list[Work]] | None = None

    def findings(self, bits: int, budget: Budget) -> list[Findings]:
        before = budget.left
        share = budget.share(0.5) if self.output == "regret" else budget
        pulls, work = thompson(self.bandit, self.priors, bits, share)
        if self.output == "regret":
            best, best_work = self.thresholds.assess(self.priors, bits, budget)
        elif self.output is None:
            best, best_work = self._best_in_passing(bits, budget, before - budget.left)
        else:
            return [Findings(_named(own), work) for own in pulls]
        return [
            Findings(_beside(own, other.bayes_risk), work + best_work)
            for own, other in zip(pulls, best, strict=True)
        ]

    def _best_in_passing(
        self, bits: int, budget: Budget, spent: float
    ) -> tuple[list[Assessment], list[Work]]:
        """It gets what the seconds `spent` on Thompson sampling leave of a brief answer."""
        if self._in_passing is None:
            brief = _BRIEF_SECONDS + _SECONDS_FOR_EACH_PRIOR * len(self.priors)
            seconds = max(brief - spent, _LEAST_SECONDS)
            share = budget.share(0.5).at_most(seconds)  # another round may need the rest
            best, work = self.thresholds.assess(self.priors, bits, share)
            self._in_passing = best, [replace(entry, needs=None) for entry in work]
        return self._in_passing


def assessor_for(
    bandit: Bandit, priors: list[Fraction], rule: Rule, output: str | None
) -> Assessor:
    if output == "regret" and rule.is_optimal:
        return NoRegret(bandit, priors, rule, output)
    if rule.name == THOMPSON and output != "bayes_risk":
        return ThompsonAssessor(bandit, priors, rule, output)
    return ThresholdAssessor(bandit, priors, rule, output)


def regret_of(risk: Interval, bayes_risk: Interval) -> Interval:
    """Where the Bayes risk may be infinite, only the sign of the difference is known."""
    return NONNEGATIVE if bayes_risk.upper == math.inf else (risk - bayes_risk) & NONNEGATIVE


def _named(pulls: Pulls) -> dict[str, Interval]:
    return {"risk": pulls.risk, "f1": pulls.f1, "f2": pulls.f2}


def _beside(pulls: Pulls, bayes_risk: Interval) -> dict[str, Interval]:
    """No rule has less than the Bayes risk, so each of the two bounds the other."""
    risk = pulls.risk & Interval(bayes_risk.lower, math.inf)
    least = bayes_risk & Interval(Fraction(0), risk.upper)
    regrets = {"regret": regret_of(risk, least), "bayes_risk": least}
    return _named(pulls._replace(risk=risk)) | regrets
