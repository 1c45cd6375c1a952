"""Normal, gamma and exponential experiments."""

import itertools
from abc import abstractmethod
from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any

from flint import acb, arb

from exact.balls import ball, log
from exact.errors import InputError
from exact.finite import UNINFORMATIVE, FiniteLaw
from exact.numbers import Number, positive, rational, text
from exact.odds import Odds
from series.families.experiment import Cell, Experiment


class Continuous(Experiment):
    @abstractmethod
    def distribution(self, step: arb) -> Cell:
        """P(X ≤ step) and Q(X ≤ step)."""

    def cells(self, mesh: Fraction, reach: int) -> Iterator[Cell]:
        last = int(2 * reach / mesh)
        for direction in (1, -1):
            edges = (self.distribution(ball(direction * j * mesh)) for j in range(last))
            for near, far in itertools.pairwise(edges):
                yield Cell(direction * (far.p - near.p), direction * (far.q - near.q))
                beyond = far.p * far.q if direction < 0 else (1 - far.p) * (1 - far.q)
                if beyond < arb(-2 * reach).exp():
                    break


class NormalSteps(Continuous):
    """Steps N(±d²/2, d²), given by their `variance` d², as d itself may be irrational."""

    def __init__(self, variance: Fraction) -> None:
        self.variance = variance

    def parameters(self) -> dict[str, Any]:
        return {"variance": text(self.variance)}

    def mirror(self) -> Experiment:
        return self

    def evidence(self, outcome: object) -> Odds:
        return Odds(exponent=rational(outcome, "step"))

    @property
    def finite(self) -> FiniteLaw | None:
        return None if self.variance else UNINFORMATIVE

    @property
    def step_law(self) -> Hashable:
        return self.finite or ("normal", self.variance)

    def transform(self, s: acb) -> acb:
        return (self.information() * s * (s - 1)).exp()

    def information(self) -> arb:
        return ball(self.variance / 2)

    def distribution(self, step: arb) -> Cell:
        mean, spread = self.information(), ball(2 * self.variance).sqrt()
        return Cell(((mean - step) / spread).erfc() / 2, ((-mean - step) / spread).erfc() / 2)


class Normal(NormalSteps):
    """One observation with mean `theta1` or `theta2`, and standard deviation `sd`."""

    family = "normal"

    def __init__(self, theta1: Number, theta2: Number, sd: Number = 1) -> None:
        self.theta1, self.theta2 = rational(theta1, "theta1"), rational(theta2, "theta2")
        self.sd = positive(sd, "sd")
        super().__init__(((self.theta1 - self.theta2) / self.sd) ** 2)

    def parameters(self) -> dict[str, Any]:
        return {"theta1": text(self.theta1), "theta2": text(self.theta2), "sd": text(self.sd)}

    def mirror(self) -> "Normal":
        return Normal(self.theta2, self.theta1, self.sd)

    def evidence(self, outcome: object) -> Odds:
        offset = rational(outcome, "observation") - (self.theta1 + self.theta2) / 2
        return Odds(exponent=offset * (self.theta1 - self.theta2) / self.sd**2)


class Gamma(Continuous):
    """One gamma observation of the given `shape`, with rate `theta1` or `theta2`."""

    family = "gamma"

    def __init__(self, theta1: Number, theta2: Number, shape: Number) -> None:
        self.theta1, self.theta2 = positive(theta1, "theta1"), positive(theta2, "theta2")
        self.shape = positive(shape, "shape")
        self.ratio = self.theta1 / self.theta2

    def parameters(self) -> dict[str, Any]:
        return {"theta1": text(self.theta1), "theta2": text(self.theta2), "shape": text(self.shape)}

    def mirror(self) -> "Gamma":
        return Gamma(self.theta2, self.theta1, self.shape)

    def evidence(self, outcome: object) -> Odds:
        observation = rational(outcome, "observation")
        if observation < 0:
            raise InputError("observation: cannot be negative")
        return Odds(((self.ratio, self.shape),), (self.theta2 - self.theta1) * observation)

    @property
    def finite(self) -> FiniteLaw | None:
        return UNINFORMATIVE if self.ratio == 1 else None

    @property
    def step_law(self) -> Hashable:
        return self.finite or ("gamma", self.ratio, self.shape)

    def transform(self, s: acb) -> acb:
        mixed_rate = 1 - s + s * ball(self.ratio)
        return (ball(self.shape) * (s * log(self.ratio) - mixed_rate.log())).exp()

    def information(self) -> arb:
        return ball(self.shape) * (log(self.ratio) + ball(1 / self.ratio - 1))

    def largest_step(self) -> arb | None:
        return ball(self.shape) * log(self.ratio) if self.ratio > 1 else None

    def distribution(self, step: arb) -> Cell:
        # X = α·log(a/b) − (a − b)·Y, so X ≤ step on one side of this observation Y.
        edge = (ball(self.shape) * log(self.ratio) - step) / ball(self.theta1 - self.theta2)
        later = Cell(*(self._survival(ball(rate) * edge) for rate in (self.theta1, self.theta2)))
        return later if self.ratio > 1 else Cell(1 - later.p, 1 - later.q)

    def _survival(self, point: arb) -> arb:
        """Evaluated at exact ends, since Arb loses all accuracy on a ball at a large shape."""
        low, high = (
            end.gamma_upper(ball(self.shape), regularized=1) if end > 0 else arb(1)
            for end in (point.lower(), point.upper())
        )
        return low.union(high)


class Exponential(Gamma):
    """One waiting time with rate `theta1` or `theta2`."""

    family = "exponential"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        super().__init__(theta1, theta2, 1)

    def mirror(self) -> "Exponential":
        return Exponential(self.theta2, self.theta1)

    def parameters(self) -> dict[str, Any]:
        return {"theta1": text(self.theta1), "theta2": text(self.theta2)}
