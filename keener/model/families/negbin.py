"""Negative binomial experiments."""

from fractions import Fraction

from keener.exact.numbers.odds import Odds
from keener.exact.numbers.reading import Number, positive, probability, whole
from keener.model.experiment import ExponentialFamily, Kind
from keener.series.laws.law import StepLaw


class NegativeBinomial(ExponentialFamily):
    """The failures before so many `successes`, each of probability `theta1` or `theta2`."""

    family = "negbin"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "successes": Kind.NUMBER}
    law_text = "negbin({successes}, {theta})"

    def __init__(self, theta1: Number, theta2: Number, successes: Number) -> None:
        self.theta1 = probability(positive(theta1, "theta1"), "theta1")
        self.theta2 = probability(positive(theta2, "theta2"), "theta2")
        self.successes = positive(successes, "successes")

    def outcome_law(self, theta: Fraction) -> StepLaw:
        return StepLaw.negative_binomial(self.successes, theta)

    def read_outcome(self, outcome: object) -> int:
        return whole(outcome, "failures", 0, 10**18)

    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        return Odds.of_trials(self.theta1, self.theta2, self.successes, y)
