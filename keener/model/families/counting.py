"""Binomial, geometric and Poisson experiments."""

from fractions import Fraction

from keener.exact.laws.finite import FiniteLaw
from keener.exact.numbers.errors import InputError
from keener.exact.numbers.odds import Odds
from keener.exact.numbers.reading import Number, probability, rational, whole
from keener.model.experiment import Experiment, Kind
from keener.series.arms.counts import BinomialWalk, GeometricWalk, PoissonWalk
from keener.series.arms.listed import STANDING, FiniteArm

MAX_COUNT = 10**18


class Binomial(Experiment):
    """The successes in `trials` trials, each with probability `theta1` or `theta2`."""

    family = "binomial"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER, "trials": Kind.WHOLE}

    def __init__(self, theta1: Number, theta2: Number, trials: Number) -> None:
        self.theta1 = probability(theta1, "theta1")
        self.theta2 = probability(theta2, "theta2")
        self.trials = whole(trials, "trials", 1, MAX_COUNT)
        self.law = BinomialWalk(self.theta1, self.theta2, self.trials)

    def evidence(self, outcome: object) -> Odds:
        successes = whole(outcome, "successes", 0, self.trials)
        return _trials_evidence(self.theta1, self.theta2, successes, self.trials - successes)


class Geometric(Experiment):
    """The trials up to and including the first success, of probability `theta1` or `theta2`."""

    family = "geometric"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1 = probability(theta1, "theta1")
        self.theta2 = probability(theta2, "theta2")
        for field, value in (("theta1", self.theta1), ("theta2", self.theta2)):
            if value == 0:
                raise InputError(f"{field}: a geometric law needs a success probability above 0")
        if self.theta1 == self.theta2 or 1 in (self.theta1, self.theta2):
            # Only whether the first trial succeeds tells anything.
            self.law = FiniteArm(FiniteLaw.bernoulli(self.theta1, self.theta2))
        else:
            self.law = GeometricWalk(self.theta1, self.theta2)

    def evidence(self, outcome: object) -> Odds:
        trials = whole(outcome, "trials up to the success", 1, MAX_COUNT)
        return _trials_evidence(self.theta1, self.theta2, 1, trials - 1)


class Poisson(Experiment):
    """A count with mean `theta1` or `theta2`."""

    family = "poisson"
    keys = {"theta1": Kind.NUMBER, "theta2": Kind.NUMBER}

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1 = rational(theta1, "theta1")
        self.theta2 = rational(theta2, "theta2")
        for field, value in (("theta1", self.theta1), ("theta2", self.theta2)):
            if not 0 <= value <= MAX_COUNT:
                raise InputError(f"{field}: a Poisson mean must lie between 0 and 1e18")
        equal = self.theta1 == self.theta2
        self.law = STANDING if equal else PoissonWalk(self.theta1, self.theta2)

    def evidence(self, outcome: object) -> Odds:
        count = whole(outcome, "count", 0, 10 * MAX_COUNT)
        silence = Odds(exponent=self.theta2 - self.theta1)
        return Odds.product([silence, Odds.of(self.theta1, self.theta2, count)])


def _trials_evidence(p: Fraction, q: Fraction, successes: int, failures: int) -> Odds:
    return Odds.product([Odds.of(p, q, successes), Odds.of(1 - p, 1 - q, failures)])
