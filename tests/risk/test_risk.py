"""The risk methods against each other, against the rule played out, and against the operator T."""

import contextlib
import itertools
import math
from collections import defaultdict
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    BLIND,
    EVERYDAY,
    REVEALING,
    SINGULAR,
    THREE,
    assert_agree,
    assert_near,
    categoricals,
    discounts,
    simple,
)

import keener
from keener import (
    Bernoulli,
    Binomial,
    Exponential,
    Gamma,
    Geometric,
    Interval,
    Lattice,
    Normal,
    Poisson,
    Problem,
)
from keener.quantities.risk import NEAR_A_JUMP, ON_A_JUMP
from keener.series.control.budget import Budget
from keener.series.control.method import Inapplicable
from keener.series.risk.choosing import RISK_METHODS
from keener.series.risk.pair import Pair

SHARP_METHODS = [method for method in RISK_METHODS if method.sharp]

levels = st.sampled_from([Fraction(k, 12) for k in range(1, 12)])
odds = st.sampled_from([Fraction(1), Fraction(2), Fraction(1, 4), Fraction(10, 23), Fraction(50)])


def played_out(problem, prior, level, pulls):
    """f1 and f2 of the rule, from its first `pulls` pulls."""
    states, counts = {prior / (1 - prior): (Fraction(1), Fraction(1))}, [0, 0]
    for n in range(pulls):
        later = defaultdict(lambda: (0, 0))
        for ratio, (p, q) in states.items():
            pulls_b = ratio <= level / (1 - level)
            counts[not pulls_b] += problem.discount**n * (p if pulls_b else q)
            for a, b in (problem.B if pulls_b else problem.A).law.finite.atoms:
                old = later[ratio * a / b]
                later[ratio * a / b] = old[0] + p * a, old[1] + q * b
        states = later
    rest = problem.discount**pulls / (1 - problem.discount)
    return [Interval(count, count + rest) for count in map(Fraction, counts)]


@given(categoricals(3), categoricals(3), levels, levels)
def test_risk_against_the_rule_played_out(a, b, prior, level):
    problem = Problem(a, b, c1=2, discount=0.1)
    report = keener.risk(problem, prior, level, digits=9)
    (f1, f2) = played_out(problem, prior, level, 9)
    assert_agree(report.f1, f1, Fraction(1, 10**8))
    assert_agree(report.f2, f2, Fraction(1, 10**8))
    assert_agree(report.risk, 2 * prior * f1 + (1 - prior) * f2, Fraction(1, 10**8))
    assert report.regret.overlaps(report.risk - report.bayes_risk)


@given(categoricals(3), categoricals(3), levels)
def test_the_operator_brackets_the_risk(a, b, prior):
    problem = Problem(a, b, c2=3, discount=0.2)
    finite = keener.horizon(problem, 7)
    bracket = finite.risk(prior) + Interval(Fraction(0), 3 * Fraction(1, 5) ** 7 / Fraction(4, 5))
    assert_agree(keener.risk(problem, prior, digits=6).risk, bracket, Fraction(1, 10**4))
    deltas = [finite.delta(Fraction(k, 40)) for k in range(41)]
    assert deltas == sorted(deltas)
    assert finite.delta(finite.threshold) == 0


def test_finite_horizon_thresholds_approach_the_threshold():
    problem = EVERYDAY.replace(discount=0.7)
    limit = keener.threshold(problem).lower
    distances = [abs(keener.horizon(problem, n).threshold - limit) for n in (1, 4, 16)]
    assert keener.horizon(problem, 1).threshold == Fraction(1, 2)
    assert distances == sorted(distances, reverse=True)
    assert distances[-1] < 1e-4


def test_a_horizon_past_its_limits_is_refused():
    with pytest.raises(keener.InputError, match="too much"):
        keener.horizon(Problem(THREE, EVERYDAY.B), 200, time_limit=0.3)


def assert_methods_agree(pair, y, bits, truth=()):
    found = [pair.universal(y), *truth]
    for method in SHARP_METHODS:
        with contextlib.suppress(Inapplicable):
            if (instance := method(pair)).cost(bits) < 1:
                found.append(shares := instance.curve(bits, Budget(20))(y))
                assert y > 4 or shares.value.width < Fraction(64, 2**bits)
    for first, second in itertools.combinations(found, 2):
        assert all(a.overlaps(b) for a, b in zip(first, second, strict=True))
    return len(found)


@given(categoricals(3), categoricals(3), st.tuples(discounts, discounts), odds, st.integers(1, 14))
def test_methods_agree_on_finite_arms(a, b, betas, y, bits):
    assert_methods_agree(Pair(a.law, b.law, betas), y, bits)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (simple("2/3"), simple("4/5")),
        (Lattice({2: 0.25, -3: 0.75}), Lattice({-2: 0.25, 3: 0.75})),
        (simple("3/4"), Lattice({1: 0.25, -2: 0.75})),
        (EVERYDAY.A, EVERYDAY.A),
        (Normal(1, 0), Normal(2, 0)),
        (Normal(1.5, 0), SINGULAR),
    ],
    ids=repr,
)
@pytest.mark.parametrize("y", [Fraction(1), Fraction(1, 4), Fraction(3)])
def test_coarse_runs_hold_a_fine_one(a, b, y):
    pair = Pair(a.law, b.law, (Fraction(9, 10),) * 2)
    sharp = next(filter(None, (applicable_or_none(method, pair) for method in SHARP_METHODS)))
    truth = sharp.curve(24, Budget(60))(y)
    assert truth.value.digits >= 6
    for bits in (1, 3, 6, 12):
        assert assert_methods_agree(pair, y, bits, [truth]) >= 3


def applicable_or_none(method, pair):
    with contextlib.suppress(Inapplicable):
        return method(pair)


def gamma_cells(rate, shape):
    edges = [0, *((k / 16) ** 2 for k in range(1, 48)), mpmath.inf]
    cells = itertools.pairwise(edges)
    return [float(mpmath.gammainc(shape, rate * a, rate * b, regularized=True)) for a, b in cells]


@pytest.mark.parametrize(
    ("arm", "masses"),
    [
        (Poisson(3, 1), lambda m: [math.exp(-m) * m**k / math.factorial(k) for k in range(15)]),
        (Geometric(0.3, 0.7), lambda p: [p * (1 - p) ** k for k in range(35)]),
        (Gamma(1, 2, 2.5), lambda rate: gamma_cells(rate, 2.5)),
        (Exponential(3, 1), lambda rate: gamma_cells(rate, 1)),
        (
            Binomial(0.5, 0.53, 600),
            lambda p: [math.comb(600, k) * p**k * (1 - p) ** (600 - k) for k in range(245, 375)],
        ),
        (THREE, list),
    ],
    ids=["poisson", "geometric", "gamma", "exponential", "binomial", "categorical"],
)
def test_the_risk_knows_the_index(arm, masses):
    """Against a singular B, the two pulls cost the same at the odds 1/V, by the paper's theorem.

    Per unit of Pr(θ2), B costs 1/V there. A costs 1, and then the risk at the odds p/(qV) for an
    outcome of masses p and q. Those masses are computed here, a density's in narrow cells.
    """
    index = float(keener.index(arm, digits=8).mid)
    laws = (masses(np.array(theta, dtype=float)) for theta in (arm.theta1, arm.theta2))
    outcomes = list(zip(*laws, strict=True))
    to_b = sum(p / index for p, q in outcomes if p <= q)  # one pull of B ends it
    to_a = [(Fraction(p / index), Fraction(q)) for p, q in outcomes if p > q > 1e-5]
    reports = keener.risk_curve(Problem(arm, SINGULAR), [p / (p + q) for p, q in to_a], digits=2)
    later = sum((p + q) * report.risk for (p, q), report in zip(to_a, reports, strict=True))
    slack = Interval(Fraction(-1, 1000), Fraction(1, 1000))  # for cells, and for outcomes left out
    assert_agree(Fraction(index) * (1 + Fraction(to_b) + later) + slack, 1, Fraction(1, 200))


def test_the_power_one_test_for_exponential_observations():
    """The overshoot is exponential, so the false alarm has the probability r·e^−u."""
    report = keener.power_one_test(Exponential(4, 1), 0.5, alarm_cost=50, time_limit=3)
    assert report.false_alarm.overlaps(report.boundary / (1 - report.boundary) / 4)
    assert report.false_alarm.digits >= 1


def test_lordens_example():
    report = keener.power_one_test(simple("2/3"), 0.5, alarm_cost=10, digits=30)
    for name, value in {
        "boundary": "3/8",
        "false_alarm": "1/2",
        "sample_size": 3,
        "risk": 4,
    }.items():
        assert_agree(report[name], value, Fraction(1, 10**29))


def test_walds_bounds_for_very_weak_arms():
    problem = Problem(simple("0.5001"), simple("0.5001"))
    exact = keener.risk(problem, 0.3, digits=20)
    bounds = (
        Pair(problem.A.law, problem.B.law, problem.bandit.discounts).universal(Fraction(3, 7)).value
    )
    assert exact.risk in bounds * Fraction(7, 10) / keener.index(problem.A)
    assert bounds.digits >= 3
    assert (
        keener.risk(Problem(Bernoulli(0.5, 0.5001), Bernoulli(0.3, 0.3001)), 0.3, digits=2).risk
        > 10**7
    )


def test_a_prior_on_a_jump_is_decided():
    report = keener.risk(Problem(REVEALING, simple("2/3")), "1/4", digits=20)
    assert report.notes == (ON_A_JUMP,)
    assert_near(report.f1, "8.600463150802")


def test_a_jump_that_cannot_be_decided_widens_f1_but_not_the_risk():
    prior = keener.threshold(EVERYDAY, digits=100).lower
    report, jumps = keener.risk(EVERYDAY, prior, digits=6), keener.jumps(EVERYDAY)
    assert report.notes == (NEAR_A_JUMP,)
    assert float(report.f1.width) == pytest.approx(-float(jumps.f1_jump), rel=1e-4)
    assert report.risk.digits >= 6


@pytest.mark.parametrize(
    "problem",
    [
        Problem(simple("2/3"), simple("4/5")),
        keener.feldman(Bernoulli(0.8, 0.3)),
        keener.feldman(Normal(2, 0)),
    ],
)
def test_jumps_are_the_differences_across_the_threshold(problem):
    level = keener.threshold(problem).point
    at, past = keener.risk_curve(problem, [level, level + Fraction(1, 10**30)], digits=10)
    jumps = keener.jumps(problem, digits=10)
    slack = Interval(Fraction(-1, 10**20), Fraction(1, 10**20))
    assert_agree(past.f1 - at.f1 + slack, jumps.f1_jump, Fraction(1, 10**8))
    assert_agree(past.f2 - at.f2 + slack, jumps.f2_jump, Fraction(1, 10**8))
    assert (at.notes, past.notes) == ((ON_A_JUMP,), ())


@pytest.mark.parametrize(
    ("problem", "prior", "level", "expected"),
    [
        (EVERYDAY, 0, None, 0),
        (EVERYDAY, 1, 1, 0),
        (Problem(BLIND, REVEALING), 0.5, None, 2),
        (Problem(keener.feldman(REVEALING).B, BLIND, c2=3), 0.5, None, 6),
        (Problem(BLIND, simple("2/3")), 0.5, None, math.inf),
        (Problem(BLIND, simple("2/3")), 0.25, 0.5, math.inf),
        (Problem(BLIND, BLIND), 0.5, None, math.inf),
        (Problem(BLIND, BLIND, c1=3, discount=0.9), 0.5, None, 5),
        (Problem(THREE, Normal(1, 0), c1=2, c2=3, discount=0), 0.25, None, 0.5),
        (Problem(SINGULAR, SINGULAR), 0.25, None, 0.25),
        (EVERYDAY.replace(discount=0.9), 0.25, 0, 7.5),
        (EVERYDAY, 0.25, 1, math.inf),
    ],
)
def test_degenerate_risks(problem, prior, level, expected):
    assert_agree(keener.risk(problem, prior, level, digits=25).risk, expected, Fraction(1, 10**24))


def test_a_tiny_discount_with_a_rare_geometric_arm():
    problem = Problem(Geometric("1e-30", "2e-30"), EVERYDAY.A, discount="1e-30")
    assert_near(keener.risk(problem, 0.25, digits=2).risk, "0.25")


def test_a_far_prior_keeps_its_digits():
    for problem in (Problem(simple("2/3"), simple("4/5")), Problem(simple("2/3"), simple("3/4"))):
        report = keener.risk(problem, "1e-40", digits=20)
        assert min(value.digits for value in report.values()) >= 20
