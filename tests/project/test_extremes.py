"""Inputs at the ends of the ranges, which once ran far past their time limits."""

import math
from fractions import Fraction

import pytest
from flint import arb
from support import assert_agree

import keener
from keener import Interval, Steps
from keener.exact.numbers.balls import ball, precision
from keener.model.steps.steps import sum_of
from keener.series.control.budget import Budget
from keener.series.maximum.tail.search import PercentileSearch


def test_a_very_rare_event_is_nearly_poisson():
    limit = keener.index(keener.Poisson("1e-9", "2e-9"), digits=3) * 10**9
    rare = keener.index(keener.Bernoulli("1e-99", "2e-99"), method="blocks", digits=1)
    assert_agree(rare * 10**99, limit, 0.02)


@pytest.mark.parametrize("evaluations", [0, 2, 4])
def test_a_search_among_reals_stops_with_its_time(evaluations, monkeypatch):
    points = []
    monkeypatch.setattr(Budget, "left", property(lambda _: evaluations - len(points)))

    def curve(x):
        points.append(x)
        return Interval.of(1 / (1 + x))

    search = PercentileSearch(curve, Fraction(1, 10), Interval(Fraction(0), Fraction(99)))
    assert 9 in search.among_reals(arb(1), 100, Budget(1))
    assert len(points) == max(evaluations, 1)


def test_a_search_that_is_cut_short_blames_the_time(monkeypatch):
    monkeypatch.setattr("keener.series.maximum.tail.questions.Budget", lambda _: Budget(-1))
    with pytest.raises(keener.OutOfReach) as caught:
        keener.walk("exp(1) - exp(0.9)", percentile=99, digits=20)
    assert caught.value.report.needs < math.inf
    assert 10 * math.log(90) in caught.value.best


def test_a_percentile_to_many_digits():
    found = keener.walk("exp(1) - exp(0.9)", percentile=99, digits=50).max_percentile
    with precision(200):
        assert_agree(found, 10 * ball(90).log(), Fraction(1, 10**48))


def test_the_moments_of_a_long_mixture_are_exact():
    rates = range(1, 302)
    steps = Steps.hyperexp(dict.fromkeys(rates, Fraction(1, 301)))
    first, second = (sum(Fraction(k, 301 * rate**k) for rate in rates) for k in (1, 2))
    assert sum_of(steps).law().cumulants(3)[1:] == [first, second - first**2]


@pytest.mark.parametrize(
    "piece",
    [
        "exp({})",
        "gamma(1/{}, 1)",
        "hyperexp({}:1/2 1:1/2)",
        "lattice(1/{}:1/2 0:1/2)",
        "geometric({0}/({0} + 1))",
        "poisson(1)/{}",
    ],
)
def test_steps_with_too_long_a_common_denominator_are_refused(run, piece):
    def steps(numbers):
        return " + ".join(piece.format(10**900 + number) for number in numbers)

    ran = run("walk", steps(range(1, 8)))
    assert ran.status == 2
    assert "common denominator of more than 5,000 digits" in ran.err
    assert sum_of(Steps(steps([1] * 7))).law().drift == 1


def test_a_service_far_shorter_than_the_gaps():
    assert keener.walk("5e-400 - exp(1000)", above="1/1024", time_limit=0.3).max_tail < 1e-300
