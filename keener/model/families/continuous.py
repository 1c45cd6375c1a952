"""Normal, gamma and exponential experiments."""

from fractions import Fraction

from keener.exact.numbers.odds import Odds
from keener.exact.numbers.reading import Number, not_negative, positive, rational
from keener.model.experiment import ExponentialFamily, Kind
from keener.series.laws.law import StepLaw


class Normal(ExponentialFamily):
    """One observation with mean `theta1` or `theta2`, and standard deviation `sd`."""

    family = "normal"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "sd": Kind.NUMBER}
    law_text = "normal({theta}, {sd})"

    def __init__(self, theta1: Number, theta2: Number, sd: Number = 1) -> None:
        self.theta1 = rational(theta1, "theta1")
        self.theta2 = rational(theta2, "theta2")
        self.sd = positive(sd, "sd")

    def outcome_law(self, theta: Fraction) -> StepLaw:
        return StepLaw.normal(theta, self.sd**2)

    def read_outcome(self, outcome: object) -> Fraction:
        return rational(outcome, "observation")

    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        offset = y - (self.theta1 + self.theta2) / 2
        return Odds(exponent=offset * (self.theta1 - self.theta2) / self.sd**2)


class Gamma(ExponentialFamily):
    """One gamma observation of the given `shape`, with rate `theta1` or `theta2`."""

    family = "gamma"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "shape": Kind.NUMBER}
    law_text = "gamma({shape}, {theta})"

    def __init__(self, theta1: Number, theta2: Number, shape: Number) -> None:
        self.theta1 = positive(theta1, "theta1")
        self.theta2 = positive(theta2, "theta2")
        self.shape = positive(shape, "shape")

    def outcome_law(self, theta: Fraction) -> StepLaw:
        return StepLaw.gamma(self.shape, theta)

    def read_outcome(self, outcome: object) -> Fraction:
        return not_negative(outcome, "observation")

    def likelihood_ratio(self, y: Fraction | int) -> Odds:
        return Odds(((self.theta1 / self.theta2, self.shape),), (self.theta2 - self.theta1) * y)


class Exponential(Gamma):
    """One waiting time with rate `theta1` or `theta2`."""

    family = "exponential"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}
    law_text = "exp({theta})"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        super().__init__(theta1, theta2, 1)
