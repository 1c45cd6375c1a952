"""A discount for each arm, and outcomes as rewards, against plain dynamic programming."""

import functools
import itertools
import pickle
from fractions import Fraction

import pytest

import keener
from keener import Arm, Bernoulli, InputError, Problem

A = Bernoulli("2/3", "1/3").with_own_discount("9/10")
B = Bernoulli("1/5", "4/5").with_own_discount("4/5")
PRIOR = Fraction(37, 100)


def iterated(problem, prior, payoff, chance_of_a=None, pulls=22):
    """The total payoff of the best rule, or of one that pulls A with a chance at each posterior."""
    arms = [problem.A, problem.B]
    laws = [[(arm.theta1, arm.theta2), (1 - arm.theta1, 1 - arm.theta2)] for arm in arms]
    laws = [[(float(p), float(q)) for p, q in law] for law in laws]
    discounts = [float(problem.discount_of(name)) for name in "AB"]

    @functools.cache
    def value(counts):
        if sum(counts) == pulls:
            return 0.0
        x, y = float(prior), float(1 - prior)
        for (p, q), count in zip(itertools.chain(*laws), counts, strict=True):
            x, y = x * p**count, y * q**count
        if x + y == 0:
            return 0.0
        xi = x / (x + y)
        totals = []
        for side, law in enumerate(laws):
            total = xi * payoff[side][0] + (1 - xi) * payoff[side][1]
            for k, (p, q) in enumerate(law, 2 * side):
                later = value((*counts[:k], counts[k] + 1, *counts[k + 1 :]))
                total += discounts[side] * (xi * p + (1 - xi) * q) * later
            totals.append(total)
        if chance_of_a is None:
            return max(totals)
        return chance_of_a(xi) * totals[0] + (1 - chance_of_a(xi)) * totals[1]

    return value((0, 0, 0, 0))


def own(a, beta_a, b, beta_b):
    return Bernoulli(*a).with_own_discount(beta_a), Bernoulli(*b).with_own_discount(beta_b)


PAIRS = [
    own(("2/3", "1/3"), 0.45, ("1/5", "4/5"), 0.3),
    own((0.7, 0.4), 0.3, (0.2, 0.6), 0.45),
    own((0.7, 0.4), 0.45, (0.4, 0.7), 0),
    own((0.5, 0.5), 0.4, (0, 0.9), 0.45),
]
RULES = {
    "optimal": ({}, None),
    "thompson": ({"rule": "thompson"}, lambda xi: xi),
    "threshold": ({"threshold": 0.61}, lambda xi: xi > 0.61),
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("arms", PAIRS)
def test_the_risk_under_two_discounts_is_that_of_value_iteration(arms, rule):
    problem = Problem(*arms, c1=2, c2=3)
    options, policy = RULES[rule]
    for prior in (PRIOR, 1 - PRIOR):
        expected = -iterated(problem, prior, [(0, -3), (-2, 0)], policy)
        found = keener.risk(problem, prior, digits=8, **options).risk
        assert float(found.mid) == pytest.approx(expected, abs=2e-7)


@pytest.mark.parametrize("exchanged", [False, True])
@pytest.mark.parametrize("arms", PAIRS[:2])
def test_the_reward_is_that_of_value_iteration(arms, exchanged):
    problem = Problem(*(arms[::-1] if exchanged else arms), rewards=True)
    payoff = [(float(arm.theta1), float(arm.theta2)) for arm in (problem.A, problem.B)]
    found = keener.risk(problem, PRIOR, digits=9).reward
    assert float(found.mid) == pytest.approx(iterated(problem, PRIOR, payoff), abs=1e-7)


def test_an_idle_arm_is_never_pulled_beside_a_discounted_one():
    problem = Problem(Bernoulli(0.5, 0.5), B)
    assert keener.threshold(problem).point == 1
    assert keener.risk(problem, 0.5).risk.point == Fraction(5, 2)
    assert keener.risk(problem, 0.5, rule="thompson").f1.point == 5


def test_twins_with_two_discounts_have_two_indices():
    report = keener.solve(Problem(A, A.mirror().with_own_discount(0.5)), digits=12)
    assert report.index_B.lower > report.index_A.upper
    assert report.threshold.lower > 0.5
    assert keener.index(A, digits=12).rounded(9) == report.index_A.rounded(9)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (keener.Normal(1, 0), keener.Normal(0, 2)),
        (Bernoulli(0.7, 0.4), keener.Poisson(1, 2)),
        (A, B),
    ],
)
def test_no_method_prefers_a_side(a, b):
    a, b = a.with_own_discount(0.9), b.with_own_discount(0.6)
    first = keener.risk(Problem(a, b, 1, 2), PRIOR, digits=6).risk
    second = keener.risk(Problem(b.mirror(), a.mirror(), 2, 1), 1 - PRIOR, digits=6).risk
    assert first.lower <= second.upper and second.lower <= first.upper


def test_the_jumps_are_those_of_the_counts():
    problem = Problem(A, B)
    cut, step = Fraction(keener.threshold(problem).mid), Fraction(1, 10**9)
    below, above = keener.risk_curve(problem, [cut - step, cut + step], digits=10)
    jumps = keener.jumps(problem, digits=10)
    for name in ("f1", "f2"):
        assert above[name].mid - below[name].mid == pytest.approx(jumps[f"{name}_jump"].mid)


def test_exchanged_arms_keep_their_names():
    plain, exchanged = Problem(A, B, rewards=True), Problem(B, A, rewards=True)
    assert (plain.c1, plain.c2) == (Fraction(17, 15), Fraction(1, 15))
    first, second = (keener.solve(problem, digits=12) for problem in (plain, exchanged))
    assert str(first.threshold.rounded(6)) == str(second.threshold.rounded(6)) == "0.110003"
    assert first.index_A.rounded(9) == second.index_B.rounded(9)
    assert "change places" in second.notes[0]
    assert keener.decide(plain, 0.2, "B:1").action == "B"
    assert keener.decide(exchanged, 0.2, "A:1").action == "A"
    assert keener.decide(exchanged, 0.2, "B:1").action == "B"


@pytest.mark.parametrize(
    ("arm", "means"),
    [
        (keener.Binomial(0.25, 0.5, 8), (2, 4)),
        (keener.Geometric(0.25, 0.5), (4, 2)),
        (keener.Gamma(2, 3, 6), (3, 2)),
        (keener.Exponential(0.5, 0.25), (2, 4)),
        (keener.Poisson(1, 2), (1, 2)),
        (keener.Normal(-1, 2), (-1, 2)),
        (keener.Categorical({0: 0.5, 4: 0.5}, {0: 0.25, 4: 0.75}), (2, 3)),
        (keener.Lattice({3: "1/3", -3: "2/3"}), (1, -1)),
        (keener.Lattice({3: "1/3", -3: "2/3"}).mirror(), (-1, 1)),
        (Bernoulli(0, 0.25).batch(8), (0, 2)),
        (keener.Categorical({4: 0.5, 0: 0.5}, {4: 0.75, 0: 0.25}).batch(2), (4, 6)),
        (keener.Categorical({"win": 0.5, "loss": 0.5}, {"win": 1}).batch(2), (None, None)),
    ],
)
def test_means(arm, means):
    assert arm.means() == means


@pytest.mark.parametrize("problem", [Problem(A, B.with_own_discount(None), discount=0.5),
                                     Problem(B, A, rewards=True)])  # fmt: skip
def test_a_problem_keeps_both_through_files_pickles_and_tables(problem):
    assert Problem.from_dict(problem.to_dict()) == pickle.loads(pickle.dumps(problem)) == problem
    (row,) = keener.table([problem], ["threshold"], decimals=8).rows
    assert row["value"] == str(keener.threshold(problem).rounded(8))


def test_an_arm_with_its_own_discount_can_be_smoothed():
    own = keener.index(A, smooth=0.1, digits=4)
    assert own.overlaps(keener.index(A.with_own_discount(None), 0.9, smooth=0.1, digits=4))


def test_an_arms_text_may_end_in_its_discount():
    arm = Arm("exp(2) vs exp(1) own_discount = 9/10")
    assert arm == Arm("exp(2) vs exp(1)").with_own_discount(0.9) == arm.mirror().mirror()
    cases = [{"laws": "exp(2) vs exp(1) own_discount=0.9"}]
    (row,) = keener.table(cases, ["index"], decimals=8, inputs="double").rows
    assert row["value"] == str(keener.index(keener.Exponential(2, 1), 0.9).rounded(8))


@pytest.mark.parametrize(
    ("attempt", "says"),
    [
        (lambda: A & Bernoulli(0.1, 0.2), "whole pull"),
        (lambda: A.batch(2), "whole pull"),
        (lambda: keener.mix({A: 0.5, None: 0.5}), "whole pull"),
        (lambda: Arm("batch(exp(2) vs exp(1) own_discount=0.9, 2)"), "whole pull"),
        (lambda: Arm("exp(2) vs exp(1) discount=0.9"), "own_discount"),
        (lambda: keener.index(A, 0.5), "no part"),
        (lambda: keener.horizon(Problem(A, B), 3), "own_discount"),
        (lambda: keener.certify(Problem(A, B), "threshold > 0.1"), "own_discount"),
        (lambda: keener.threshold_range(A, B), "own_discount"),
        (lambda: keener.export(Problem(A, B), "never.pomdp"), "own_discount"),
        (lambda: Problem(A, B, c1=1, rewards=True), "no c1"),
        (lambda: Problem(A, Bernoulli(0.2, 0.8), rewards=True), "discount both"),
        (lambda: Problem(Bernoulli(0.3, 0.4), Bernoulli(0.3, 0.2), rewards=True), "A earns"),
        (lambda: Problem(A, Arm("cauchy(0, 1) vs cauchy(1, 1) own_discount=0.5"), rewards=True),
         "rational mean"),
        (lambda: Problem(B, A, rewards=True).c1, "exchange the arms"),
    ],
)  # fmt: skip
def test_what_cannot_follow_is_refused(attempt, says):
    with pytest.raises(InputError, match=says):
        attempt()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_solver_is_judged_in_the_rewards_of_its_file(tmp_path, sign):
    """Each success pays 1. The vectors are those of two pulls, as pomdp-solve would write them."""
    model, solution = tmp_path / "p.pomdp", tmp_path / "p.alpha"
    model.write_text(
        f"discount: 0.5\nvalues: {'reward' if sign > 0 else 'cost'}\nstates: 2\nactions: 2\n"
        "observations: 2\nT: * identity\nO: 0\n0.25 0.75\n0.5 0.5\nO: 1\n0.75 0.25\n0.25 0.75\n"
        f"R: * : * : * : 0 {sign}\n"
    )
    chances = [(0.25, 0.5), (0.75, 0.25)]
    vectors = []
    for first, won, lost in itertools.product((0, 1), repeat=3):
        plan = zip(chances[first], chances[won], chances[lost], strict=True)
        values = (str(p + (p * x + (1 - p) * y) / 2) for p, x, y in plan)
        vectors.append(f"{first}\n{' '.join(values)}\n")
    solution.write_text("\n".join(vectors))
    problem = keener.load(model)
    assert (problem.c1, problem.c2) == (Fraction(1, 2), Fraction(1, 4))
    assert keener.check_solver(solution, model, 0, pulls=2).value_error.point == 0
    # For ever, a known θ1 earns 3/2, of which two pulls get 9/8.
    assert Fraction(3, 8) in keener.check_solver(solution, model, 0.1).value_error
