"""The threshold, its degenerate cases, and decisions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, stats
from support import ARMS, BLIND, EVERYDAY, REVEALING, ROOT, SINGULAR, THREE, assert_near, simple

import keener
from keener import (
    Bernoulli,
    Binomial,
    Categorical,
    Gamma,
    Geometric,
    InputError,
    Lattice,
    Normal,
    Poisson,
    Problem,
)


def test_the_everyday_example():
    assert_near(keener.threshold(EVERYDAY, digits=21), "0.63152430456431120717")


def test_the_blosum62_example():
    report = keener.solve(keener.load(ROOT / "examples" / "blosum62.toml"), digits=30)
    assert_near(report.index_A, "0.214411504104")
    assert_near(report.index_B, "0.525084429731")


def masses(arm):
    """The masses under θ1 and θ2 of each outcome, or of fine cells of outcomes, from scipy."""
    counts, points = np.arange(200), np.linspace(0, 1, 2001)[1:-1]
    match arm.family:
        case "categorical":
            return np.array([arm.theta1, arm.theta2], dtype=float)
        case "lattice":
            scores, theta2 = np.array(list(arm.steps.items()), dtype=float).T
            tilt = optimize.brentq(lambda x: theta2 @ np.exp(x * scores) - 1, 0.01, 5)
            return theta2 * np.exp(tilt * scores), theta2
    first, second = (
        {
            "bernoulli": lambda x: stats.bernoulli(x),
            "binomial": lambda x: stats.binom(arm.trials, x),
            "geometric": lambda x: stats.geom(x),
            "negbin": lambda x: stats.nbinom(float(arm.successes), x),
            "poisson": lambda x: stats.poisson(x),
            "normal": lambda x: stats.norm(x, float(arm.sd)),
            "exponential": lambda x: stats.expon(scale=1 / x),
            "gamma": lambda x: stats.gamma(float(arm.shape), scale=1 / x),
        }[arm.family](float(theta))
        for theta in (arm.theta1, arm.theta2)
    )
    if hasattr(first, "pmf"):
        return first.pmf(counts), second.pmf(counts)
    edges = np.unique([-np.inf, *first.ppf(points), *second.ppf(points), np.inf])
    return np.diff(first.cdf(edges)), np.diff(second.cdf(edges))


def index_by_integration(arm, discount):
    """−log V = (1/π)·∫₀^∞ −log|1 − β·Σ √(pq)·(p/q)^(it)|/(1/4 + t²) dt."""
    p, q = masses(arm)
    p, q = p[p * q > 1e-30], q[p * q > 1e-30]
    step = 0.1
    t = np.arange(step / 2, 40 if len(p) > 200 else 2000, step)
    samples = -np.log(abs(1 - discount * np.exp(1j * np.outer(t, np.log(p / q))) @ np.sqrt(p * q)))
    beyond = samples[len(t) // 2 :].mean() / t[-1]
    return math.exp(-(step * np.sum(samples / (0.25 + t * t)) + beyond) / math.pi)


@pytest.mark.parametrize("arm", ARMS, ids=lambda arm: arm.family)
def test_every_family_against_another(arm):
    problem = Problem(arm, Normal(1, 0), c1=2, c2=3, discount=0.9)
    report = keener.solve(problem, digits=12)
    # Corollary 1 from plain numerical integration, which shares no code with the methods.
    a, b = (index_by_integration(x, 0.9) for x in (arm, problem.B))
    assert report.threshold.digits >= 12
    assert float(report.threshold.mid) == pytest.approx(3 * b / (2 * a + 3 * b), rel=2e-4)
    assert keener.decide(problem, report.threshold.upper + Fraction(1, 10**14)).action == "A"
    assert keener.decide(problem, report.threshold.lower - Fraction(1, 10**14)).action == "B"


@pytest.mark.parametrize("arm", ARMS, ids=lambda arm: arm.family)
def test_feldmans_threshold_is_exact(arm):
    problem = keener.feldman(arm, c1=2, c2=3, discount=0.95)
    assert keener.threshold(problem, digits=100, time_limit=0.5) == Fraction(3, 5)
    assert keener.decide(problem, 0.6).action == "either"


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (Problem(BLIND, THREE), 1),
        (Problem(THREE, Normal(1, 1)), 0),
        (Problem(BLIND, Poisson(2, 2), c1=3, discount=0.9), "1/4"),
        (Problem(THREE, Gamma(1, 2, 3), c1=2, c2=3, discount=0), "3/5"),
        (Problem(REVEALING, simple("2/3")), "2/5"),
        (Problem(simple("2/3"), SINGULAR, c1=10), "3/8"),
        (Problem(simple("2/3"), simple("4/5")), "27/37"),
        (Problem(Bernoulli(0.7, 0.4), Geometric(0.7, 0.4)), "10/17"),
        (Problem(Bernoulli(0.7, 0.4), Categorical([0.35, 0.15, 0.5], [0.2, 0.3, 0.5])), "1/3"),
    ],
)
def test_exact_thresholds(problem, expected):
    assert keener.threshold(problem, digits=12) == expected


def test_an_uninformative_arm():
    report = keener.solve(Problem(BLIND, simple("2/3")))
    assert (report.odds, report.index_A) == (math.inf, 0)
    assert keener.index(BLIND, 0.9) == 0.1
    with pytest.raises(InputError, match="both are uninformative"):
        keener.threshold(Problem(BLIND, BLIND))


@pytest.mark.parametrize(
    "problem", [Problem(BLIND, REVEALING), Problem(REVEALING, BLIND), Problem(BLIND, BLIND)]
)
def test_a_certain_state_decides_whatever_the_threshold(problem):
    assert [keener.decide(problem, prior).action for prior in (0, 1)] == ["B", "A"]


def test_decide_raises_the_precision_until_it_knows():
    value = keener.threshold(EVERYDAY, digits=300)
    assert [keener.decide(EVERYDAY, end).action for end in (value.lower, value.upper)] == ["B", "A"]


def test_decide_says_undecided_when_it_cannot_know():
    prior = keener.threshold(Problem(THREE, simple("2/3")), digits=45).lower
    decision = keener.decide(Problem(THREE, simple("2/3")), prior, time_limit=0.2)
    assert decision.action == "undecided"
    assert prior in decision.threshold


def test_a_tie_between_irrational_indices():
    """Halving the masses of the steps is the same as discounting by a half."""
    steps = Categorical([8, 4, 3, 2], [1, 2, 6, 8], normalize=True)
    split = Categorical([8, 4, 3, 2, 17], [1, 2, 6, 8, 17], normalize=True)
    assert keener.index(steps, exact=True).exact.degree > 1
    assert keener.decide(Problem(steps, split), "1/3").action == "either"


def test_a_history_updates_the_posterior_exactly():
    problem = Problem(simple("2/3"), simple("4/5"))
    decision = keener.decide(problem, "27/37", [("A", 1), ("A", True), ("B", 0)])
    assert (decision.action, decision.posterior) == ("either", Fraction(27, 37))
    assert keener.decide(problem, "27/37", "A:1, b:failure").action == "B"
    assert keener.decide(problem, 0.5, [("A", 1), ("A", 0)] * 50_000).posterior == 0.5


@pytest.mark.parametrize(
    ("arm", "outcome", "ratio"),
    [
        (Categorical([0.5, 0.5], [0.1, 0.9], labels=["red", "dark blue"]), "dark blue", 5 / 9),
        (THREE, 2, 4 / 9),
        (Binomial(0.5, 0.25, 3), 2, 8 / 3),
        (Geometric(0.5, 0.25), 3, 8 / 9),
        (Poisson(3, 1), 2, 9 * math.exp(-2)),
        (Normal(1, 0, 2), 1.5, math.exp(0.25)),
        (Gamma(2, 1, 2.5), 0.5, 2**2.5 * math.exp(-0.5)),
        (Lattice({1: "1/3", -1: "2/3"}), -1, 0.5),
        (Lattice({4: 0.25, -6: 0.75}), 4, math.exp(2 * 0.6337314430979077)),
    ],
    ids=lambda value: getattr(value, "family", ""),
)
def test_the_evidence_of_each_family(arm, outcome, ratio):
    posterior = keener.decide(Problem(arm, arm), 0.5, f"A:{outcome}").posterior
    assert float(posterior.lower) == pytest.approx(ratio / (1 + ratio), rel=1e-12)
    assert posterior.digits >= 15


def test_evidence_that_cancels_exactly():
    assert keener.decide(keener.feldman(Normal(1, 0)), 0.5, "A:0.3 B:0.3").action == "either"
    assert keener.decide(keener.feldman(Gamma(4, 1, 0.5)), "1/3", "A:0").action == "either"
    scores = Lattice({2: 0.25, -3: 0.75})
    assert (
        keener.decide(keener.feldman(scores), 0.5, "A:2 A:2 A:2 A:-3 B:-3 A:-3 A:-3").action
        == "either"
    )


@pytest.mark.parametrize(
    ("prior", "history", "cause"),
    [
        (0.5, "A:2", "pull 1"),
        (0.5, "A:1 C:1", "pull 2"),
        (0.5, "A", "history"),
        (0, "B:1", "both states"),
        (2, "", "prior"),
    ],
)
def test_bad_histories(prior, history, cause):
    with pytest.raises(InputError, match=cause):
        keener.decide(Problem(EVERYDAY.A, REVEALING), prior, history)


def test_the_threshold_by_the_direct_method():
    report = keener.solve(EVERYDAY, digits=8, method="direct")
    assert [work.method for work in report.work] == ["direct", "direct"]
    assert_near(report.threshold, "0.63152430")
    with pytest.raises(InputError, match="B: method: direct does not apply"):
        keener.threshold(Problem(EVERYDAY.A, Normal(1, 0)), digits=4, method="direct")


def test_a_mirrored_lattice_arm_keeps_what_its_scores_mean():
    arm = Lattice({1: "3/10", -1: "7/10"})
    assert keener.decide(keener.feldman(arm), 0.5, "B:1").posterior == Fraction(3, 10)
    assert keener.decide(keener.feldman(arm), 0.5, "A:1").posterior == Fraction(7, 10)
    assert arm.mirror().mirror() == arm
