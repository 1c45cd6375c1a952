"""The maximum and the ladder heights of random sums of pieces, and of the walks of arms."""

import contextlib
import math
from fractions import Fraction

import keener
from keener import Interval
from keener.exact.numbers.balls import precision
from keener.model.steps.steps import sum_of
from keener.series.control.budget import Budget, OutOfTime
from keener.series.control.method import meeting_hypotheses
from keener.series.factor.wiener_hopf import FactorContour, FactorRoots
from keener.series.maximum.tail.maximum import TAIL_METHODS, FiniteMaximum

from . import draws
from .trial import TIME_LIMIT, assert_all_overlap, assert_overlap


def walks(trial):
    if trial.random() < 0.12:
        walk_of_an_arm(trial)
        return
    steps = trial.noted(draws.accepted(random_steps, trial))
    law = sum_of(steps).law()
    length = _spread(law)
    x = trial.noted(trial.choice([0, 1, 1, 1, 5, 30, -1, draws.scale(trial)]) * length)
    level = trial.noted(trial.choice([Fraction(1, 2), Fraction(99, 100), 1 - draws.tiny(trial)]))
    found = trial.ask(keener.walk, steps)
    assert_identities(found, law)
    asked = trial.ask(keener.walk, steps, above=x, percentile=level)
    factor = trial.noted(trial.choice([1, Fraction(3, 7), 10**9]))
    with contextlib.suppress(keener.InputError):  # its numbers may have grown too long
        other = trial.ask_digits(keener.walk, steps * factor, above=x * factor, percentile=level)
        other = {key: value / Fraction(factor) ** _dimension(key) for key, value in other.items()}
        assert_all_overlap([("default", found), ("a tail", asked), ("other digits", other)])
    assert_tail_fits(found, asked, x, level)
    trial.count(f"walks with {['zero', 'positive', 'negative'][law.drift]} drift")
    if trial.random() < 0.2:
        goal = trial.choice([[], ["--json"], ["--decimals", 3], ["--digits", 40]])
        trial.command("walk", steps, "--above", x, "--time-limit", TIME_LIMIT, *goal)
    if law.rises and law.drift <= 0:
        with contextlib.suppress(OutOfTime):
            compare_factors(trial, law)
            compare_tails(trial, law, abs(x))


def random_steps(rng):
    """The drift is as it comes, or else a chosen multiple of about the standard deviation."""
    if rng.random() < 0.2:
        return draws.queue(rng)
    steps = draws.sum_of_pieces(rng)
    if rng.random() < 0.15:
        return steps
    law = sum_of(steps).law()
    mean = law.cumulants(2)[1].point
    drift = rng.choice([0, 0, 1, draws.tiny(rng), -draws.tiny(rng), -1, -1, -draws.scale(rng)])
    constant = drift * _spread(law) - mean
    if law.span and drift and rng.random() < 0.8:  # it stays on its lattice
        constant = math.floor(constant / law.span) * law.span
    return steps + constant


def _spread(law):
    """A power of 2 near the standard deviation."""
    variance = law.cumulants(3)[2].point
    return Fraction(2) ** (
        (variance.numerator.bit_length() - variance.denominator.bit_length()) // 2
    )


def _dimension(key):
    """The power of a length that the value is."""
    if "moment" in key:
        return int(key[-1])
    return {"max_tail": 0, "max_zero": 0, "cramer": 0, "max_variance": 2, "lundberg": -1}.get(
        key, 1
    )


def assert_identities(found, law):
    assert all(value.lower >= 0 for value in found.values()), found
    _, mean, variance = law.cumulants(3)
    if law.drift < 0 and found.max_zero.lower > 0:  # M is a geometric sum of ladder heights
        assert_overlap("E M", found.max_mean * found.max_zero, found.up_moment_1)
    if law.drift == 0 and law.span is None and law.rises:
        assert_overlap("E H₊·E H₋", found.up_moment_1 * found.down_moment_1, variance / 2)
    if law.drift < 0 and law.span is None:  # Wald's identity
        assert_overlap("E H₋", found.down_moment_1 * found.max_zero, -mean)


def assert_tail_fits(found, asked, x, level):
    if x == 0:
        assert_overlap("P(M > 0)", asked.max_tail, 1 - found.max_zero)
    if x > 0:
        assert asked.max_tail.lower * x <= found.max_mean.upper, "Markov's inequality fails"
    if asked.max_percentile.upper <= x:
        assert asked.max_tail.lower <= 1 - level, "the tail is too large past the percentile"
    if asked.max_percentile.lower > x:
        assert asked.max_tail.upper > 1 - level, "the tail is too small before the percentile"


def compare_factors(trial, law):
    contour = FactorContour(law.scaled(1 / (law.span or Fraction(1))), Budget(TIME_LIMIT))
    methods = [contour, contour, *meeting_hypotheses([FactorRoots], contour)]
    assert_all_overlap(
        (method.name, dict(enumerate([*factor.upper, factor.tie, factor.lower])))
        for method, _, factor in trial.runs(methods, "the ladder factor")
    )


def compare_tails(trial, law, x):
    if not law.drift:
        return
    with trial.within(TIME_LIMIT):
        maximum = FiniteMaximum(law, Budget(TIME_LIMIT))
    place = Fraction(x // law.span) if law.span else x or _spread(law)
    found = [("bounds", {"tail": maximum.simple_tail(place)})]
    methods = meeting_hypotheses(TAIL_METHODS, maximum.problem(Interval.of(place), 1))
    for method, bits, curve in trial.runs(methods, "the tail"):
        with precision(method.working_bits(bits)):
            found.append((method.name, {"tail": Interval.of(curve.at(place))}))
    assert_all_overlap(found)


def walk_of_an_arm(trial):
    """Under θ2, γ = 1 and P(M = 0) is one over the weak descending epoch's mean."""
    arm = trial.noted(draws.accepted(draws.arm, trial))
    x = trial.noted(draws.scale(trial))
    with contextlib.suppress(keener.InputError):
        found = trial.ask(keener.walk, arm, state="theta2", above=x)
        if "lundberg" in found:
            assert 1 in found.lundberg
            epoch = trial.ask(keener.ladder, arm).down_weak
            assert_overlap("P(M = 0)", found.max_zero, 1 / epoch)
            mirrored = trial.ask(keener.walk, arm.mirror(), state="theta1")
            assert_overlap("E H", found.up_moment_1, mirrored.down_moment_1)
        trial.count("walks of arms")
