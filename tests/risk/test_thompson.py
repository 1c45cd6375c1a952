"""Thompson sampling against a banded solve and closed forms, and each of its bounds alone."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import acb, arb
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solve_banded
from support import BLIND, EVERYDAY, SINGULAR, assert_agree, assert_near, interval, simple

import keener
from keener import Bernoulli, Categorical, Exponential, Gamma, Interval, Normal, Poisson, Problem
from keener.exact.numbers.balls import ball, precision, total
from keener.series.arms.family import FamilyArm, normal_arm
from keener.series.control.budget import Budget, OutOfTime
from keener.series.risk.thompson.integral import ThompsonIntegral, inner_sums, outer_sum
from keener.series.risk.thompson.rule import simple_bounds, thompson
from keener.series.risk.thompson.symbols import Symbols

HALF = Fraction(1, 2)
REACH = 150  # of the banded solve, in steps of log 2


def pulls(problem, prior=HALF, bits=104, seconds=60):
    (found,), _ = thompson(problem.bandit, [Fraction(prior)], bits, Budget(seconds))
    return found


def symbols_of(problem):
    return Symbols(problem.A.law, problem.B.law, problem.bandit.discounts)


@st.composite
def dyadic_arms(draw):
    """Likelihood ratios that are powers of 2, beside outcomes that reveal a state."""
    weights = draw(st.lists(st.integers(0, 4), min_size=5, max_size=5))
    theta1 = [w * 2 ** max(k, 0) for k, w in enumerate(weights, -2)]
    theta2 = [w * 2 ** max(-k, 0) for k, w in enumerate(weights, -2)]
    stands = sum(weights) == weights[2]  # then it must reveal, or it would be uninformative
    whole = max(sum(theta1), sum(theta2)) + draw(st.integers(int(stands), 3))
    return Categorical(
        [*theta1, whole - sum(theta1), 0], [*theta2, 0, whole - sum(theta2)], normalize=True
    )


def banded(problem, prior, state):
    """The wrong pulls under θ1 or θ2, from the rule's own one-step equation on the lattice."""
    odds = float(prior / (1 - prior)) * 2.0 ** np.arange(-REACH, REACH + 1)
    chances = odds / (1 + odds), 1 / (1 + odds)
    matrix = np.eye(len(odds))
    rows = np.arange(len(odds))
    for arm, chance in zip((problem.A, problem.B), chances, strict=True):
        for p, q in zip(arm.theta1, arm.theta2, strict=True):
            if p and q:
                columns = rows + round(math.log2(p / q))
                inside = (columns >= 0) & (columns < len(odds))
                mass = float(problem.discount * (p if state == 1 else q))
                matrix[rows[inside], columns[inside]] -= mass * chance[inside]
    diagonals = [np.pad(np.diag(matrix, k), (max(k, 0), max(-k, 0))) for k in range(2, -3, -1)]
    return solve_banded((2, 2), np.array(diagonals), chances[state == 1])[REACH]


@given(
    dyadic_arms(),
    dyadic_arms(),
    st.sampled_from([1, "9/10", "1/10", "1e-30"]),
    st.fractions("1/1000", "999/1000"),
    st.sampled_from([1, 4, 12, 36]),
)
def test_against_a_banded_solve(a, b, discount, prior, bits):
    problem = Problem(a, b, 2, 3, discount)
    found = pulls(problem, prior, bits)
    f1, f2 = (banded(problem, prior, state) for state in (1, 2))
    risk = 2 * prior * f1 + 3 * (1 - prior) * f2
    for value, solved in zip(found[:3], (risk, f1, f2), strict=True):
        assert value.overlaps(
            Interval(Fraction(solved * (1 - 1e-12)), Fraction(solved * (1 + 1e-12)))
        )
        assert value.width <= solved * 2.0 ** (3 - bits)


@pytest.mark.parametrize(("p", "prior"), [("3/5", "2/3"), ("9/10", "1e-12"), ("2/3", "0.999999")])
def test_feldmans_closed_form(p, prior):
    p, prior = Fraction(p), Fraction(prior)
    with precision(300):
        r, y = ball(p / (1 - p)), ball(prior / (1 - prior))
        terms = [r ** min(j, 0) / (1 + y * r**j) for j in range(-400, 400)]
        closed = interval(total(terms) / ball(2 * p - 1) + arb(0, 1e-60))
    assert_agree(pulls(keener.feldman(simple(p)), prior).f1, closed, closed.lower / 10**30)


@pytest.mark.parametrize(
    ("problem", "prior", "f1"),
    [
        (EVERYDAY, "1/2", "5.38901806624752553596157512554"),
        (
            Problem(Bernoulli("0.030", "0.031"), Bernoulli("0.020", "0.022")),
            "1/2",
            "29265.1776006392491470729117470",
        ),
        (keener.feldman(Bernoulli("0.01", "0.02")), "1/2", "386.967072007393495685455096784"),
        (
            Problem(Normal(1, 0), Normal(2, 0), discount="9/10"),
            "1/4",
            "1.73891366564286884549400245487",
        ),
        (
            Problem(Gamma(1, "3/2", "5/2"), Exponential(2, 1)),
            "2/5",
            "8.40295676605691329744760450450",
        ),
    ],
)
def test_thirty_digits_in_each_family(problem, prior, f1):
    assert_near(pulls(problem, prior).f1, f1)


def test_very_weak_arms_lose_no_digits():
    found = pulls(Problem(Normal("1e-20", 0), Normal("2e-20", 0)))
    assert_near(found.f1 / 10**40, "1.25100605884546969883296984723")


@pytest.mark.parametrize(
    ("problem", "prior", "f1", "f2"),
    [
        (Problem(BLIND, SINGULAR, discount="1/2"), "1/4", "6/7", "2/7"),
        (EVERYDAY.replace(discount=0), "1/4", "3/4", "1/4"),
        (Problem(SINGULAR, SINGULAR), "3/4", "1/4", "3/4"),
        (Problem(BLIND, Bernoulli("1/4", 0)), "3/4", 4, 12),
        (Problem(Bernoulli(0, "1/4"), BLIND), "1/4", 12, 4),
        (Problem(BLIND, simple("2/3")), "1/2", math.inf, math.inf),
        (Problem(BLIND, BLIND), "2/3", math.inf, math.inf),
        (EVERYDAY.replace(discount="1/2"), 0, 2, 0),
        (EVERYDAY, 1, 0, math.inf),
    ],
)
def test_exact_values(problem, prior, f1, f2):
    report = keener.risk(problem, prior, rule="thompson", digits=30)
    assert (report.f1, report.f2) == (f1, f2)
    assert report.risk.width == 0
    assert report.regret.lower >= 0


@pytest.mark.parametrize("mean", [Fraction(1, 10**30), Fraction(1, 10**50)])
def test_waiting_for_a_very_rare_event(mean):
    f1 = pulls(Problem(BLIND, Poisson(mean, 0))).f1
    assert_agree(f1, Interval(1 / mean + HALF, 1 / mean + HALF + mean), 1 / mean / 10**30)


def test_past_the_cap_on_nodes_the_simple_bounds_remain():
    f1 = pulls(keener.feldman(Bernoulli(0, "1e-9")), bits=50, seconds=0.3).f1
    assert Interval(Fraction(999_986_000), Fraction(999_988_000)).overlaps(f1)
    assert f1 in Interval(HALF, Fraction(10**9))


def test_a_prior_that_is_out_of_reach_is_refused_with_its_bounds():
    with pytest.raises(keener.OutOfReach, match="no method reaches") as error:
        keener.risk(EVERYDAY, "1e-1000", rule="thompson", digits=15, time_limit=0.3)
    assert 6882 in error.value.report.f1
    assert error.value.report.f1.upper < 6 * 6882


def test_a_run_stops_when_its_time_is_up():
    with pytest.raises(OutOfTime):
        ThompsonIntegral(symbols_of(EVERYDAY), [HALF], Budget(1)).run(100, Budget(-1))
    assert Fraction("5.389018") in pulls(EVERYDAY, bits=3000, seconds=0).f1


@given(dyadic_arms(), dyadic_arms(), st.sampled_from([1, "1/2"]), st.fractions("1/1000", "1/2"))
def test_the_simple_bounds(a, b, discount, prior):
    problem = Problem(a, b, discount=discount)
    (bounds,) = simple_bounds(symbols_of(problem), [prior / (1 - prior)], 30, Budget(1))
    solved = banded(problem, prior, 1)
    assert bounds.lower * (1 - 1e-12) <= solved <= bounds.upper * (1 + 1e-12) < math.inf


@pytest.mark.parametrize("edge", [1 / 64, 63 / 64])
def test_a_symbol_that_is_unknown_at_either_edge_has_no_lower_bound(edge):
    class Unknown(FamilyArm):
        def transform(self, s):
            return acb(math.nan) if s == edge else super().transform(s)

    arm = normal_arm(HALF)
    assert not Symbols(arm, Unknown(arm.step, arm.mirrored), (HALF, HALF)).least > 0


def samples_of(symbols, step, count):
    return [symbols.log_ratio(acb(0.75, j * step)) for j in range(count + 1)]


@pytest.mark.parametrize(("step", "end", "width"), [(1 / 4, 40, 2), (1 / 64, 96, 0.2)])
def test_the_inner_sum_with_a_long_step_or_an_early_cut(step, end, width):
    """A's one finite step is log 2, and B has none, so h is a plain series."""
    symbols = symbols_of(Problem(Bernoulli(1, HALF), SINGULAR, discount=HALF))
    with precision(100):
        samples = samples_of(symbols, arb(step), end)
        found = inner_sums(samples, arb(step), int(1 / step), symbols.least, Budget(9))[-1]
        z = acb(0.25, 1)
        h = sum((1 - acb(2) ** (-n * z)) / (2**n - 1) / (n * 2**n) for n in range(1, 80))
    assert found.overlaps(h)
    assert found.rad() < width


@pytest.mark.parametrize(("step", "last"), [(1 / 4, 80), (1 / 64, 128)])
def test_the_outer_sum_with_a_long_step_or_an_early_cut(step, last):
    """With almost no future, the inner sums have almost no error, and f1 is 1/(1 + y)."""
    symbols = symbols_of(EVERYDAY.replace(discount="1e-30"))
    with precision(100):
        samples = samples_of(symbols, arb(step), last)
        found = outer_sum(symbols, arb(step), samples, last, Budget(9)).at(arb(0), Budget(9))
    assert_agree(found, Interval(HALF, HALF + Fraction(1, 10**29)), 0.01)


def test_a_curve_has_one_set_up_for_each_side(monkeypatch):
    priors = [Fraction(k, 10) for k in range(11)]
    singly = [pulls(EVERYDAY, prior, 30).risk for prior in priors]
    served = []
    run = ThompsonIntegral.run
    monkeypatch.setattr(
        ThompsonIntegral, "run", lambda self, *rest: served.append(self) or run(self, *rest)
    )
    curve, _ = thompson(EVERYDAY.bandit, priors, 30, Budget(60))
    assert [len(method.odds) for method in dict.fromkeys(served)] == [5, 4]
    for found, single in zip(curve, singly, strict=True):
        assert_agree(found.risk, single, 1e-7)
