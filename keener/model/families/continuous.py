"""Normal, gamma and exponential experiments."""

from keener.exact.numbers.errors import InputError
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.reading import Number, positive, rational
from keener.model.experiment import Experiment, Kind
from keener.series.arms.continuous import GammaWalk, NormalWalk
from keener.series.arms.listed import STANDING


class Normal(Experiment):
    """One observation with mean `theta1` or `theta2`, and standard deviation `sd`."""

    family = "normal"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "sd": Kind.NUMBER}

    def __init__(self, theta1: Number, theta2: Number, sd: Number = 1) -> None:
        self.theta1 = rational(theta1, "theta1")
        self.theta2 = rational(theta2, "theta2")
        self.sd = positive(sd, "sd")
        self.law = NormalWalk.of(((self.theta1 - self.theta2) / self.sd) ** 2)

    def evidence(self, outcome: object) -> Odds:
        offset = rational(outcome, "observation") - (self.theta1 + self.theta2) / 2
        return Odds(exponent=offset * (self.theta1 - self.theta2) / self.sd**2)


class Gamma(Experiment):
    """One gamma observation of the given `shape`, with rate `theta1` or `theta2`."""

    family = "gamma"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "shape": Kind.NUMBER}

    def __init__(self, theta1: Number, theta2: Number, shape: Number) -> None:
        self.theta1 = positive(theta1, "theta1")
        self.theta2 = positive(theta2, "theta2")
        self.shape = positive(shape, "shape")
        ratio = self.theta1 / self.theta2
        self.law = STANDING if ratio == 1 else GammaWalk(ratio, self.shape)

    def evidence(self, outcome: object) -> Odds:
        observation = rational(outcome, "observation")
        if observation < 0:
            raise InputError("observation: cannot be negative")
        powers = ((self.theta1 / self.theta2, self.shape),)
        return Odds(powers, (self.theta2 - self.theta1) * observation)


class Exponential(Gamma):
    """One waiting time with rate `theta1` or `theta2`."""

    family = "exponential"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}

    def __init__(self, theta1: Number, theta2: Number) -> None:
        super().__init__(theta1, theta2, 1)
