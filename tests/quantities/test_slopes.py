"""Slopes and inverses, against closed forms, exact terms and plain thresholds."""

import doctest
import itertools
import random
from fractions import Fraction as F

import pytest
import sympy

import keener
from keener import Bernoulli, Binomial, InputError, Interval, Normal, OutOfReach, Poisson, Problem
from keener.quantities import inverse, slopes
from keener.series.control.budget import Budget
from keener.series.index import slopes as engine
from keener.series.index.value import Index

A, B = Bernoulli("0.7", "0.4"), Bernoulli("0.2", "0.6")
IDLE = Bernoulli("0.5", "0.5")
WEAK = Problem(Bernoulli("0.031", "0.030"), Bernoulli("0.020", "0.022"))
TINY = F(1, 10**20)


def moved(problem, key, value):
    return slopes.Parameter(problem, key).problem_at(value)


@pytest.mark.parametrize("digits", [1, 4, 25])
@pytest.mark.parametrize("discount", ["0", "0.3", "0.9", "1"])
@pytest.mark.parametrize("rate", ["0.7", "0.501"])
def test_the_slope_in_the_discount_is_that_of_the_closed_form(rate, discount, digits):
    beta, p = sympy.Symbol("beta"), sympy.Rational(rate)
    root = sympy.sqrt(1 - 4 * beta**2 * p * (1 - p))
    value = (1 - 4 * beta * p * (1 - p) + (2 * p - 1) * root) / (2 * p)
    truth = F(str(value.diff(beta).subs(beta, sympy.Rational(discount)).evalf(80)))
    problem = Problem(Bernoulli(rate, 1 - F(rate)), discount=discount)
    found = keener.slope(problem, "index", "discount", digits=digits)
    assert list(found) == {"0": ["right"], "1": ["left"]}.get(discount, ["left", "right"])
    for side in found.values():
        assert side.overlaps(Interval(truth - TINY**3, truth + TINY**3))
        assert side.digits >= digits


@pytest.mark.parametrize("bits", [1, 30, 200])
@pytest.mark.parametrize("at", [F(0), F(2, 5), F(1)])
def test_differences_of_exact_values_allow_for_their_remainder(at, bits):
    def function(beta, bits, budget):
        return Index(Interval.of(1 / (2 - beta)), keener.Work("f", "exact"))

    found = engine._differentiated(function, at, F(1), bits, Budget(10)).left
    assert 1 / (2 - at) ** 2 in found
    assert found.width < F(1, 2**bits)


@pytest.mark.parametrize("digits", [1, 20])
def test_a_concave_index_with_exact_values(digits):
    problem = Problem(Binomial("0.3", 0, trials=4), discount="0.9")  # V = 1 − β(1 − p)⁴
    for side in keener.slope(problem, "index", "A.theta1", digits=digits).values():
        assert F("0.9") * 4 * F("0.7") ** 3 in side


@pytest.mark.parametrize(
    ("problem", "key", "has_kink"),
    [
        (Problem(Bernoulli("2/3", "1/3"), B), "A.theta2", True),
        (Problem(A, Bernoulli("1/7", "4/7"), discount="0.4"), "B.theta1", True),
        (Problem(Bernoulli("1/7", "4/7"), B, c1=3), "A.theta2", True),
        (Problem(Binomial("1/4", "3/4", trials=3), B, discount="0.9"), "A.theta1", True),
        (Problem(A.with_own_discount("0.8"), Poisson(4, 1)), "A.theta1", False),
        (Problem(A, Normal(1, 0), c1=2, c2=5), "c1", False),
        (Problem(A, A.mirror(), c1=2, c2=5), "c2", False),
        (Problem(B, A, discount="0.9", rewards=True), "discount", False),
        (Problem(IDLE, A), "discount", False),
        (WEAK, "A.theta1", False),
    ],
)
def test_each_side_is_near_its_difference_quotient(problem, key, has_kink):
    found = keener.slope(problem, "threshold", key, digits=8)
    own = slopes.Parameter(problem, key).own
    here = keener.threshold(problem, digits=35)
    for side, value in found.items():
        step = TINY if side == "right" else -TINY
        there = keener.threshold(moved(problem, key, own + step), digits=35)
        assert value.overlaps((there - here) / step * Interval(1 - F("1e-12"), 1 + F("1e-12")))
    assert has_kink != found.left.overlaps(found.get("right", found.left))


@pytest.mark.parametrize(
    ("problem", "quantity", "key"),
    [
        (Problem(A, A.mirror(), discount="0.5"), "threshold", "discount"),
        (Problem(A, Bernoulli("0.5", "0.2"), discount=0), "threshold", "discount"),
        (Problem(A, B, discount=0), "threshold", "A.theta1"),
        (Problem(A, IDLE), "threshold", "A.theta1"),
        (Problem(A, B), "index_A", "B.theta1"),
        (Problem(A), "index", "c1"),
        (Problem(Bernoulli(1, 0)), "index", "discount"),
    ],
)
def test_slopes_that_are_exactly_zero(problem, quantity, key):
    assert {side.point for side in keener.slope(problem, quantity, key, digits=9).values()} == {0}


@pytest.mark.parametrize(
    ("problem", "key", "message"),
    [
        (Problem(Normal(1, 0), B), "A.theta1", "bernoulli or binomial"),
        (Problem(Binomial("0.1", "0.3", 4), B), "A.trials", "bernoulli or binomial"),
        (Problem(Bernoulli(1, "0.4"), B), "A.theta1", "no slope is proved"),
        (Problem(IDLE, B), "A.theta1", "no slope is proved"),
        (Problem(IDLE, IDLE), "discount", "no threshold"),
        (Problem(A.with_own_discount("0.9"), B), "discount", "own_discount"),
        (Problem(A, B, rewards=True), "A.theta1", "rewards"),
        (Problem(A), "discount", "needs arm B"),
    ],
)
def test_slopes_that_are_refused(problem, key, message):
    with pytest.raises(InputError, match=message):
        keener.slope(problem, "threshold", key)


def crosses(problem, key, target, solution):
    """Whether plain thresholds put the target between the values at the two ends."""
    ends = (moved(problem, key, end) for end in (solution.lower, solution.upper))
    first, second = (keener.threshold(end, digits=30) - F(target) for end in ends)
    return (first * second).upper <= 0


@pytest.mark.parametrize(
    ("problem", "target", "key", "count"),
    [
        (Problem(Bernoulli("0.7", "0.3"), Bernoulli("0.3", "0.01")), "0.495", "discount", 2),
        (Problem(Bernoulli("2/3", "1/3"), Bernoulli("4/5", "1/5")), "27/37", "discount", 1),
        (Problem(A, Bernoulli("0.5", "0.2")), "1/2", "discount", 1),  # a double one, at 0
        (Problem(A, IDLE), "0.4", "discount", 1),
        (Problem(A, A.mirror()), "0.4", "discount", 0),
        (Problem(B, A, rewards=True), "0.35", "discount", 1),
        (Problem(A, B, c1=3), "0.1", "c2", 1),
        (Problem(A, IDLE), "0.1", "c1", 0),
        (Problem(A, IDLE), "0.1", "A.theta1", 0),
        (Problem(A, B), "0.5", "B.theta2", 2),
        (Problem(A, B, discount=0), "0.4", "A.theta1", 0),
        (Problem(A.with_own_discount("0.9"), B), "0.5", "A.theta2", 2),
        (Problem(A, IDLE, discount="0.5"), "0.5", "A.theta1", 1),  # where A tells nothing either
        (Problem(Normal(2, 1), Normal(0, 1)), "0.5", "A.theta1", 2),  # one is 0
        (Problem(keener.Exponential(1, 2), Poisson(4, 1)), "0.5", "A.theta1", 2),
        (Problem(keener.Exponential(1, 2), Poisson(4, 1)), "0.1", "A.theta1", 0),
        (WEAK, "0.7", "discount", 1),
    ],
)
def test_each_solution_is_a_crossing(problem, target, key, count):
    solutions = keener.invert(problem, target, key, digits=8)
    assert len(solutions) == count
    assert all(x.digits >= 8 and crosses(problem, key, target, x) for x in solutions)
    assert all(x < y for x, y in itertools.pairwise(solutions))


@pytest.mark.parametrize("seed", range(6))
def test_no_crossing_on_a_grid_of_discounts_is_missed(seed):
    rng = random.Random(seed)
    p, q = F(rng.randint(660, 720), 1000), F(rng.randint(280, 330), 1000)
    problem = Problem(Bernoulli(p, 1 - p), Bernoulli(q, "0.01"))  # ξ* dips, and then rises
    grid = [F(i, 20) for i in range(21)]
    heights = [keener.threshold(problem.replace(discount=beta), digits=12).mid for beta in grid]
    target = (min(heights) + 2 * heights[0]) / 3 - F(1, 10**6)
    solutions = keener.invert(problem, target, "discount", digits=6)
    for (low, at_low), (high, at_high) in itertools.pairwise(zip(grid, heights, strict=True)):
        inside = sum(low < x.mid < high for x in solutions)
        assert inside % 2 == ((at_low - target) * (at_high - target) < 0)


def test_close_solutions_are_kept_apart_at_one_digit():
    low, high = keener.invert(Problem(A, B), 1 - F("1e-14"), "A.theta1", digits=1)
    assert low < F("0.4") < high


@pytest.mark.parametrize(
    ("problem", "target", "key", "message"),
    [
        (Problem(A, A.mirror()), "1/2", "discount", "at every discount"),
        (Problem(A, B, discount=0), "1/2", "A.theta1", "at every A.theta1"),
        (Problem(A, B), 1, "discount", "strictly between"),
        (Problem(Normal(1, 0), B), "1/2", "A.sd", "inverted only"),
        (Problem(A.with_own_discount("0.9"), B), "1/2", "discount", "own_discount"),
    ],
)
def test_inverses_that_are_refused(problem, target, key, message):
    with pytest.raises(InputError, match=message):
        keener.invert(problem, target, key)


def test_a_list_that_is_not_proved_complete_is_withheld():
    with pytest.raises(OutOfReach, match="could not be counted") as raised:
        keener.invert(WEAK, "0.7", "discount", time_limit="1e-6")
    assert raised.value.best is None


def test_the_commands(run):
    arms = "-A", "bernoulli 0.7 0.4", "-B", "bernoulli 2/3 1/3"
    found = run("slope", "index", *arms, "--against", "B.theta1", "--decimals", 3, "--json").json
    assert (found["left"]["rounded"], found["right"]["rounded"]) == ("0.750", "1.000")
    assert run("slope", "threshold", *arms, "--against", "c1", "--arm", "B").status == 2
    none = "invert", *arms, "--threshold", "0.01", "--for", "discount"
    assert run(*none, "--json").json["solutions"] == []
    assert run(*none).out.startswith("There is no value of discount")


@pytest.mark.parametrize("module", [slopes, inverse])
def test_the_docstrings(module):
    assert doctest.testmod(module) == (0, 3)
