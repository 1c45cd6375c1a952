"""Binomial, geometric and Poisson experiments."""

from fractions import Fraction

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.reading import Number, positive, probability, rational, whole
from keener.model.experiment import ExponentialFamily, Kind
from keener.series.laws.law import StepLaw

MAX_COUNT = 10**18


class Binomial(ExponentialFamily):
    """The successes in `trials` trials, each with probability `theta1` or `theta2`."""

    family = "binomial"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "trials": Kind.WHOLE}
    law_text = "binomial({trials}, {theta})"

    def __init__(self, theta1: Number, theta2: Number, trials: Number) -> None:
        self.theta1 = probability(theta1, "theta1")
        self.theta2 = probability(theta2, "theta2")
        self.trials = whole(trials, "trials", 1, MAX_COUNT)

    def outcome_law(self, theta: Fraction) -> StepLaw:
        return StepLaw.binomial(self.trials, theta)

    def read_outcome(self, outcome: object) -> int:
        return whole(outcome, "successes", 0, self.trials)

    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        return Odds.of_trials(self.theta1, self.theta2, y, self.trials - y)


class Geometric(ExponentialFamily):
    """The trials up to and including the first success, of probability `theta1` or `theta2`."""

    family = "geometric"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}
    law_text = "geometric({theta})"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1 = probability(positive(theta1, "theta1"), "theta1")
        self.theta2 = probability(positive(theta2, "theta2"), "theta2")

    def outcome_law(self, theta: Fraction) -> StepLaw:
        return StepLaw.geometric(theta)

    def read_outcome(self, outcome: object) -> int:
        return whole(outcome, "trials up to the success", 1, MAX_COUNT)

    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        return Odds.of_trials(self.theta1, self.theta2, 1, y - 1)


class Poisson(ExponentialFamily):
    """A count with mean `theta1` or `theta2`."""

    family = "poisson"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}
    law_text = "poisson({theta})"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1 = rational(theta1, "theta1")
        self.theta2 = rational(theta2, "theta2")
        for field, value in (("theta1", self.theta1), ("theta2", self.theta2)):
            if not 0 <= value <= MAX_COUNT:
                raise InputError(f"{field}: a Poisson mean must lie between 0 and 1e18")

    def outcome_law(self, theta: Fraction) -> StepLaw:
        return StepLaw.poisson(theta)

    def read_outcome(self, outcome: object) -> int:
        return whole(outcome, "count", 0, 10 * MAX_COUNT)

    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        silence = Odds(exponent=self.theta2 - self.theta1)
        return Odds.product([silence, Odds.of(self.theta1, self.theta2, y)])
