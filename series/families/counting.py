"""Binomial, geometric and Poisson experiments."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import acb, arb

from exact.balls import ball, log
from exact.errors import InputError
from exact.finite import UNINFORMATIVE, FiniteLaw
from exact.numbers import Number, height, probability, rational, text, whole
from exact.odds import Odds
from series.families.categorical import Bernoulli
from series.families.experiment import Cell, Experiment, Reduction

MAX_COUNT = 10**18
_MAX_LISTED_BITS = 1_000_000  # of all the probabilities of a binomial law that we list
_MAX_CELLS = 20_000


class Binomial(Experiment):
    """The successes in `trials` trials, each with probability `theta1` or `theta2`."""

    family = "binomial"

    def __init__(self, theta1: Number, theta2: Number, trials: Number) -> None:
        self.trial = Bernoulli(theta1, theta2)
        self.theta1, self.theta2 = self.trial.theta1, self.trial.theta2
        self.trials = whole(trials, "trials", 1, MAX_COUNT)

    def parameters(self) -> dict[str, Any]:
        return self.trial.parameters() | {"trials": text(self.trials)}

    def mirror(self) -> "Binomial":
        return Binomial(self.theta2, self.theta1, self.trials)

    def evidence(self, outcome: object) -> Odds:
        successes = whole(outcome, "successes", 0, self.trials)
        return _trials_evidence(self.theta1, self.theta2, successes, self.trials - successes)

    @cached_property
    def finite(self) -> FiniteLaw | None:
        if self.trial.uninformative or not self.trial.finite.atoms:
            return self.trial.finite
        count, bits = self.trials, height(self.theta1) + height(self.theta2)
        if count > 1 and count * count * bits > _MAX_LISTED_BITS:
            return None
        theta1, theta2 = (
            [math.comb(count, k) * s**k * (1 - s) ** (count - k) for k in range(count + 1)]
            for s in (self.theta1, self.theta2)
        )
        return FiniteLaw.of(theta1, theta2)

    @property
    def step_law(self) -> Hashable:
        return self.finite or (self.trial.finite, self.trials)

    @property
    def rises(self) -> bool:
        return self.trial.rises

    @property
    def reveals(self) -> bool:
        return self.trial.reveals

    def transform(self, s: acb) -> acb:
        return self.trial.transform(s) ** self.trials

    def information(self) -> arb:
        return self.trials * self.trial.information()

    def largest_step(self) -> arb:
        return self.trials * self.trial.largest_step()

    def cells(self, mesh: Fraction, reach: int) -> Iterator[Cell]:
        def mass(s: Fraction, k: int) -> arb:
            return arb(self.trials).bin(k) * ball(s) ** k * ball(1 - s) ** (self.trials - k)

        means = [self.trials * s for s in (self.theta1, self.theta2)]
        counts = itertools.takewhile(lambda k: k <= self.trials, _likely(means, reach))
        return _cells(mass, self.theta1, self.theta2, counts)


class Geometric(Experiment):
    """The trials up to and including the first success, of probability `theta1` or `theta2`."""

    family = "geometric"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1, self.theta2 = probability(theta1, "theta1"), probability(theta2, "theta2")
        for field, value in (("theta1", self.theta1), ("theta2", self.theta2)):
            if value == 0:
                raise InputError(f"{field}: a geometric law needs a success probability above 0")

    def parameters(self) -> dict[str, Any]:
        return {"theta1": text(self.theta1), "theta2": text(self.theta2)}

    def mirror(self) -> "Geometric":
        return Geometric(self.theta2, self.theta1)

    def evidence(self, outcome: object) -> Odds:
        trials = whole(outcome, "trials up to the success", 1, MAX_COUNT)
        return _trials_evidence(self.theta1, self.theta2, 1, trials - 1)

    @property
    def finite(self) -> FiniteLaw | None:
        if self.theta1 == self.theta2 or 1 in (self.theta1, self.theta2):
            return FiniteLaw.bernoulli(self.theta1, self.theta2)
        return None

    def reduction(self, discount: Fraction) -> Reduction | None:
        """Trial by trial, with a discount per success; see docs/methods/series.md."""
        if self.finite:
            return super().reduction(discount)
        p, q = self.theta1, self.theta2
        law = FiniteLaw.of((discount * p, 1 - p), (discount * q, 1 - q))
        return Reduction(law, below=1 / p) if p > q else Reduction(law, above=1 / q)

    def transform(self, s: acb) -> acb:
        p, q = self.theta1, self.theta2
        if 1 in (p, q):
            return _blend(p, q, s)
        return _blend(p, q, s) / -(s * log((1 - p) / (1 - q)) + log(1 - q)).expm1()

    def information(self) -> arb:
        return Bernoulli(self.theta1, self.theta2).information() / ball(self.theta1)

    def cells(self, mesh: Fraction, reach: int) -> Iterator[Cell]:
        failures = iter(range(int(reach / max(self.theta1, self.theta2) * 2) + 1))
        return _cells(lambda s, k: ball(s) * ball(1 - s) ** k, self.theta1, self.theta2, failures)


class Poisson(Experiment):
    """A count with mean `theta1` or `theta2`."""

    family = "poisson"

    def __init__(self, theta1: Number, theta2: Number) -> None:
        self.theta1, self.theta2 = rational(theta1, "theta1"), rational(theta2, "theta2")
        for field, value in (("theta1", self.theta1), ("theta2", self.theta2)):
            if not 0 <= value <= MAX_COUNT:
                raise InputError(f"{field}: a Poisson mean must lie between 0 and 1e18")

    def parameters(self) -> dict[str, Any]:
        return {"theta1": text(self.theta1), "theta2": text(self.theta2)}

    def mirror(self) -> "Poisson":
        return Poisson(self.theta2, self.theta1)

    def evidence(self, outcome: object) -> Odds:
        count = whole(outcome, "count", 0, 10 * MAX_COUNT)
        silence = Odds(exponent=self.theta2 - self.theta1)
        return Odds.product([silence, Odds.of(self.theta1, self.theta2, count)])

    @property
    def finite(self) -> FiniteLaw | None:
        return UNINFORMATIVE if self.theta1 == self.theta2 else None

    @property
    def rises(self) -> bool:
        return self.theta2 > 0 and self.theta1 != self.theta2

    @property
    def reveals(self) -> bool:
        return self.theta2 == 0 < self.theta1

    def transform(self, s: acb) -> acb:
        a, b = self.theta1, self.theta2
        return (_blend(a, b, s) - ball(b) - s * ball(a - b)).exp()

    def information(self) -> arb:
        a, b = self.theta1, self.theta2
        return ball(b - a) + (ball(a) * log(a / b) if a else 0)

    def largest_step(self) -> arb | None:
        return ball(self.theta2 - self.theta1) if self.theta1 < self.theta2 else None

    def cells(self, mesh: Fraction, reach: int) -> Iterator[Cell]:
        def mass(mean: Fraction, k: int) -> arb:
            return ball(mean) ** k * ball(-mean).exp() / arb(k).fac()

        return _cells(mass, self.theta1, self.theta2, _likely([self.theta1, self.theta2], reach))


def _blend(p: Fraction, q: Fraction, s: acb) -> acb:
    """p^s·q^(1−s), or 0 for an outcome that one state rules out."""
    return ball(q) * (s * log(p / q)).exp() if p and q else acb(0)


def _trials_evidence(p: Fraction, q: Fraction, successes: int, failures: int) -> Odds:
    return Odds.product([Odds.of(p, q, successes), Odds.of(1 - p, 1 - q, failures)])


def _likely(means: list[Fraction], reach: int) -> Iterator[int]:
    """The counts that are not very unlikely under either mean."""
    low, high = (int(mean) for mean in sorted(means))
    start = high - math.isqrt(4 * reach * (high + 1))
    return iter(range(max(0, start), low + math.isqrt(4 * reach * (low + 1)) + 2 * reach))


def _cells(
    mass: Callable[[Fraction, int], arb], theta1: Fraction, theta2: Fraction, counts: Iterator[int]
) -> Iterator[Cell]:
    return (Cell(mass(theta1, k), mass(theta2, k)) for k in itertools.islice(counts, _MAX_CELLS))
