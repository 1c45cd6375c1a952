"""Fit the prices in series/control/prices.py:  python benchmarks/fit_costs.py [--write]

Each method runs on several problems at several precisions. The fit is by least squares in the
logarithms of the times, and a price that the runs say little about stays near its old value.
"""

import contextlib
import math
import random
import re
import sys
import time
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sympy  # noqa: F401 (loaded before any run is timed)
from flint import arb

from keener import (
    Bernoulli,
    Binomial,
    Categorical,
    Gamma,
    Interval,
    Lattice,
    Normal,
    Poisson,
    index,
)
from keener.exact.numbers.balls import precision
from keener.series.arms.composite import smoothed
from keener.series.control import prices
from keener.series.control.budget import Budget, OutOfTime
from keener.series.control.method import Method, meeting_hypotheses
from keener.series.control.prices import IMPORT_SECONDS, Price
from keener.series.factor.wiener_hopf import FactorCones, FactorContour
from keener.series.fourier.formula import BALL_COLUMNS
from keener.series.index import METHODS
from keener.series.index.sandwich import BITS
from keener.series.index.sandwich.periods import Integral, bracket
from keener.series.index.sandwich.spectrum import Spectrum
from keener.series.index.spitzer import Series
from keener.series.laws.law import StepLaw
from keener.series.maximum.tail.maximum import TAIL_METHODS, FiniteMaximum
from keener.series.maximum.tail.problem import TailMethod
from keener.series.risk.choosing import RISK_METHODS
from keener.series.risk.pair import LeastCost, Pair, Queries
from keener.series.risk.thompson.integral import ThompsonIntegral
from keener.series.risk.thompson.symbols import Symbols

NAMES = [name for name in vars(Price) if not name.startswith("_")]
TARGET_SECONDS = 0.004, 0.03, 0.15, 0.8
LONGEST_SECONDS = 2.5
MOST_BITS = 40_000
INERTIA = 0.3  # the weight of an old price, against that of one run
OUTLIER = 0.5  # a run whose logarithm is further off than this counts for less
ONE = Fraction(1)


def random_arm(outcomes):
    rng = random.Random(outcomes)
    laws = ([rng.randint(1, 1000) for _ in range(outcomes)] for _ in "PQ")
    return Categorical(*laws, normalize=True)


def random_lattice(reach):
    rng = random.Random(reach)
    masses = {k: rng.randint(1, 1000) * (1 + (k < 0)) for k in range(-reach, reach + 1)}
    return Lattice(masses, normalize=True)


class SandwichRound(Method):
    """One integral of the sandwich, which is longer for more `bits`."""

    name = "round"
    library = "numpy"

    def __init__(self, walk, rows):
        self.rows = rows
        with precision(BITS):
            self.spectrum = Spectrum(walk, ONE, arb(0))

    def integral(self, bits):
        return Integral(Fraction(64), 1, BALL_COLUMNS * bits, self.rows * bits)

    def cost(self, bits):
        integral = self.integral(bits)
        return IMPORT_SECONDS["numpy"] + self.spectrum.seconds(
            integral.frequencies.pairs, integral.head
        )

    def working_bits(self, bits):
        return BITS

    def _run(self, bits, budget):
        return bracket(self.spectrum, self.integral(bits), budget)


def contours():
    near = Fraction(999, 1000)
    wide = {Fraction(k): Fraction(1, 20) for k in range(-10, 10)}
    laws = [
        StepLaw.normal(-ONE, ONE),
        StepLaw.normal(0 * ONE, ONE),
        StepLaw.constant(ONE) - StepLaw.gamma(ONE, near),
        StepLaw.gamma(ONE / 2, ONE) - StepLaw.gamma(ONE / 2, near),
        StepLaw.uniform(0 * ONE, near) - StepLaw.uniform(0 * ONE, ONE),
        StepLaw.poisson(9 * ONE) - StepLaw.constant(10 * ONE),
        StepLaw.poisson(ONE / 2) + StepLaw.gamma(4 * ONE, 16 * ONE) - StepLaw.constant(ONE),
        StepLaw.listed({10 * ONE: ONE / 2, -11 * ONE: ONE / 2}),
        StepLaw.listed(wide),
    ]
    return [FactorContour(law, Budget(math.inf), order) for law in laws for order in (4, 12)]


def cones():
    for count, shift in ((StepLaw.poisson(ONE), "1.001"), (StepLaw.geometric(ONE / 2), "2.1")):
        law = count - StepLaw.constant(Fraction(shift))
        yield FactorCones(FactorContour(law, Budget(math.inf)))


def tails():
    service = StepLaw.constant(ONE)
    laws_and_points = [
        (StepLaw.poisson(9 * ONE) - service.scaled(10), 200),
        (StepLaw.poisson(99 * ONE) - service.scaled(100), 500),
        (StepLaw.geometric(ONE / 2) - service.scaled(3), 100),
        (StepLaw.listed({10 * ONE: ONE / 2, -11 * ONE: ONE / 2}), 1000),
        (StepLaw.listed({50 * ONE: ONE / 3, -51 * ONE: 2 * ONE / 3}), 100),
        (StepLaw.gamma(2 * ONE, 2 * ONE) - StepLaw.gamma(3 * ONE, 2 * ONE), 5),
        (StepLaw.gamma(20 * ONE, 20 * ONE) - StepLaw.gamma(3 * ONE, 2 * ONE), 5),
        (service - StepLaw.gamma(ONE, 9 * ONE / 10), 10),
        (service - StepLaw.gamma(ONE, 99 * ONE / 100), 1000),
        (StepLaw.geometric(ONE / 20) - StepLaw.gamma(ONE, ONE / 25), 100),
        (StepLaw.listed({1234 * ONE: ONE / 4, 301 * ONE: ONE / 4, -1000 * ONE: ONE / 2}), 9000),
        (StepLaw.normal(-ONE / 2, ONE), 2),
        (StepLaw.normal(-ONE / 50, ONE), 20),
    ]
    for law, x in laws_and_points:
        maximum = FiniteMaximum(law, Budget(math.inf))
        for evaluations in (1, 50):
            problem = maximum.problem(Interval.of(x), evaluations)
            yield from meeting_hypotheses(TAIL_METHODS, problem)


def methods():
    yield from contours()
    yield from cones()
    yield from tails()
    for outcomes in (3, 200):
        for rows in (1, 256):  # mostly in balls, or mostly in doubles
            yield SandwichRound(random_arm(outcomes).law, rows)
    for arm in (Poisson(3, 1), Poisson(10**6, 1001000), Binomial(0.03, 0.031, 10**4)):
        yield SandwichRound(arm.law, 256)
    everyday, three = Bernoulli(0.7, 0.4), Categorical([0.6, 0.25, 0.15], [0.17, 0.3, 0.53])
    arms = [
        *(everyday, Bernoulli(0.5, 0.51), Bernoulli(0.03, 0.031), Bernoulli("1e-6", "2e-6")),
        *(Bernoulli(0.5, "0.500000000001"), Binomial(0.3, 0.35, 10)),
        *(Poisson(3, 1), Poisson(1, 1.1), Poisson(50, 51)),
        *(three, *map(random_arm, (3, 4, 5, 10, 50, 200))),
        *(Bernoulli("2/3", "1/3"), *map(random_lattice, (3, 10, 30))),
        *(Normal(0.1, 0), Normal(1, 0), Normal(3, 0), Gamma(1, 2, 1), Gamma(1, 1.01, 2.5)),
    ]
    noisy = [smoothed(arm.law, Fraction(1, 100)) for arm in (everyday, random_arm(10))]
    for walk in [*(arm.law for arm in arms), *noisy]:
        yield from meeting_hypotheses(METHODS.values(), Series(walk, ONE))
    pairs = [
        (everyday, Bernoulli(0.2, 0.6)),
        (three, everyday),
        (Bernoulli(0.5, 0.6), Bernoulli(0.3, 0.4)),
        (Bernoulli("2/3", "1/3"), Bernoulli("16/17", "1/17")),
        (random_lattice(10), random_lattice(10)),
        (Normal(1, 0), Normal(1.5, 0)),
        (Normal(0.3, 0), Normal(0.4, 0)),
    ]
    for a, b in pairs:
        indices = Interval.of(index(a, digits=8)), Interval.of(index(b, digits=8))
        pair = Pair(a.law, b.law, (ONE, ONE), indices, Queries(nearest=1, farthest=1))
        yield from meeting_hypotheses(RISK_METHODS, pair)
        for priors in (1, 50):
            odds = [Fraction(1, k + 1) for k in range(priors)]
            yield ThompsonIntegral(Symbols(a.law, b.law, (ONE, ONE)), odds, Budget(math.inf))


def estimate(method, bits):
    return method.cost(bits) - IMPORT_SECONDS[method.library]


class Timing(NamedTuple):
    method: Method
    bits: int
    seconds: float


def timings(method):
    """Runs whose estimates are just under each of the targets."""
    ladder = sorted({round(8 * 1.1**k) for k in range(round(math.log(MOST_BITS / 8, 1.1)))})
    chosen = {
        max((bits for bits in ladder if 0 < estimate(method, bits) <= target), default=0)
        for target in TARGET_SECONDS
    }
    with contextlib.suppress(OutOfTime):
        for bits in sorted(chosen - {0}):
            start = time.thread_time()
            result = method.run(bits, Budget(LONGEST_SECONDS))
            if callable(result):
                result(Fraction(9, 10)), result(Fraction(11, 10))
            elif isinstance(result, LeastCost):
                result.tangent(Interval.of(3), Interval(Fraction(0), math.inf))
            elif isinstance(method, TailMethod):
                with precision(method.working_bits(bits)):
                    for _ in range(method.problem.evaluations):
                        result.at(method.problem.farthest)
            if method.reached(result, bits) < bits:
                return
            yield Timing(method, bits, time.thread_time() - start)


def misfits(runs, logarithms):
    """log(estimated/measured) for each run, under these prices."""
    for name, logarithm in zip(NAMES, logarithms, strict=True):
        setattr(Price, name, math.exp(logarithm))
    return np.log([estimate(run.method, run.bits) / run.seconds for run in runs])


def fit(runs):
    """Damped Gauss–Newton steps in the logarithms of the prices."""
    old = np.log([getattr(Price, name) for name in NAMES])
    new, identity, nudge = old.copy(), np.eye(len(NAMES)), 1e-4
    for _ in range(8):
        errors = misfits(runs, new)
        slopes = [(misfits(runs, new + nudge * unit) - errors) / nudge for unit in identity]
        weights = 1 / np.hypot(1, errors / OUTLIER)
        matrix = np.vstack([np.transpose(weights * slopes), INERTIA * identity])
        wanted = np.concatenate([weights * errors, INERTIA * (new - old)])
        step = np.linalg.lstsq(matrix, wanted)[0]
        new -= 0.7 * np.clip(step, -1, 1)
    return misfits(runs, old), misfits(runs, new)


def report(runs, before, after):
    print("method    runs  estimated/measured: least, median, most before; the same after")
    for name in dict.fromkeys(run.method.name for run in runs):
        own = np.array([run.method.name == name for run in runs])
        ratios = np.exp([np.quantile(errors[own], [0, 0.5, 1]) for errors in (before, after)])
        print(f"{name:9} {own.sum():4}", *(f"{ratio:7.2f}" for ratio in ratios.flat))


def write():
    path = Path(prices.__file__)
    text = path.read_text(encoding="utf-8")
    for name in NAMES:
        text = re.sub(rf"(?m)^    {name} = .*", f"    {name} = {getattr(Price, name):.2g}", text)
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    measured = [timing for method in methods() for timing in timings(method)]
    report(measured, *fit(measured))
    if "--write" in sys.argv:
        write()
