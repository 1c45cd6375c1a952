"""The language of laws and arms, as text and in Python."""

import pickle
from fractions import Fraction

import pytest
from scipy import stats
from support import ARMS, assert_agree, assert_near

import keener
from keener import Arm, Bernoulli, InputError, Problem, Steps

COIN = "bernoulli(0.7) vs bernoulli(0.4)"


@pytest.mark.parametrize(
    "text",
    [
        COIN,
        "(normal(1, 1) vs normal(0, 2)) and batch(exp(2) vs exp(1), 3)",
        f"mix({COIN}: 0.9, nothing: 0.1)",
        "mix(exp(1): 0.5, 1 + exp(2): 0.5) vs exp(1)",
        "min(2*weibull(2, 1), 1) vs min(exp(1), 1)",
        "tilt vs lattice(-3:0.75 2:0.25)",
    ],
)
def test_an_arm_reads_back(text):
    arm = Arm(text.upper())
    assert arm == Arm(text) == Arm(arm.laws) == arm.mirror().mirror() != arm.mirror()
    assert pickle.loads(pickle.dumps(arm)) == arm
    assert arm == Problem.from_dict({"A": {"laws": text}}).A


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exp(1)", "expected vs"),
        ("poisson(1) vs exp(1)", "discrete"),
        ("exp(1) + exp(2) vs exp(1)", "sum of several"),
        ("min(exp(2), 1) vs exp(1)", "censored at the same"),
        ("min(exp(2), 1) vs min(exp(1), 2)", "censored at the same"),
        (f"mix({COIN}: 0.9)", "sum to 0.9"),
        (f"mix({COIN}: 0.9 nothing: 0.1)", "comma"),
        (f"batch({COIN}, 0)", "size of a batch"),
        ("exp(1) vs tilt", "only a lattice"),
        ("exp(1) vs exp(2) vs exp(3)", "expected and"),
        ("(" * 30 + COIN + ")" * 30, "20 deep"),
    ],
)
def test_what_is_no_arm_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Arm(text)


@pytest.mark.parametrize("arm", [*ARMS, ARMS[-1].mirror()], ids=repr)
def test_every_arm_can_be_combined(arm):
    assert Arm(arm.as_laws()).law.same_law(arm.law)
    alone, both = (keener.index(x, digits=4) for x in (arm, arm & Bernoulli(0.7, 0.4)))
    assert alone < both
    assert_agree(keener.index(arm & arm, digits=5), keener.index(arm.batch(2), digits=5), 1e-4)


def test_batches_stay_in_their_family():
    assert Bernoulli(0.03, 0.031).batch(10**6).law.same_law(keener.Binomial(0.03, 0.031, 10**6).law)
    assert keener.Poisson(3, 1).batch(5).law.same_law(keener.Poisson(15, 5).law)
    assert keener.Exponential(2, 1).batch(7).law.same_law(keener.Gamma(2, 1, 7).law)
    assert (keener.Normal(3, 0) & keener.Normal(4, 0)).as_family() == keener.Normal(5, 0)


def test_pythons_and_is_refused():
    with pytest.raises(TypeError, match="a & b"):
        _ = Bernoulli(0.7, 0.4) and Bernoulli(0.2, 0.6)


def test_a_lost_pull_is_an_idle_step():
    lost = keener.mix({Bernoulli(0.7, 0.4): 0.9, None: 0.1})
    assert_near(keener.index(lost, digits=10), "0.1289171421")
    normal = keener.Normal(1, 0)
    found = keener.index(keener.mix({normal: "3/4", None: "1/4"}), digits=9)
    assert_agree(found, keener.index(normal) * Fraction(3, 4), 1e-9)


def test_an_arm_that_reduces_gets_a_certificate():
    problem = Problem(Arm(f"batch({COIN}, 3)"), Arm("weibull(2, 1) vs weibull(2, 2)"))
    assert "threshold" in keener.verify(keener.certify(problem, digits=2))
    with pytest.raises(InputError, match="not this pair of laws"):
        keener.certify(Problem(Arm("t(3, 1, 1) vs t(3, 0, 1)")))


@pytest.mark.parametrize(
    ("text", "outcome", "posterior"),
    [
        ("normal(1, 1) vs normal(0, 2)", 2, 2 / 3),
        ("geometric(0.5) vs geometric(0.25)", 2, 4 / 7),
        ("min(exp(2), 1) vs min(exp(1), 1)", 1, 0.2689414213699951),
        ("uniform(0, 1) vs uniform(0, 4)", 0.5, 0.8),
        ("uniform(0, 1) vs uniform(0, 4)", 3, 0),
        ("poisson(1) vs binomial(2, 0.5)", 1, 0.4238831152341709),
        ("mix(0: 0.1, exp(1): 0.9) vs exp(1)", 0, 1),
    ],
)
def test_a_history_takes_the_true_densities(text, outcome, posterior):
    found = keener.decide(Problem(Arm(text), keener.Normal(1, 0)), 0.5, [("A", outcome)])
    assert float(found.posterior.mid) == pytest.approx(posterior, rel=1e-12)


@pytest.mark.parametrize(
    ("law", "text"),
    [
        (stats.t(3, loc=1), "t(3, 1, 1)"),
        (stats.beta(2, 3, loc=1, scale=2), "2*beta(2, 3) + 1"),
        (stats.invgauss(0.5, scale=4), "invgauss(2, 4)"),
        (stats.weibull_min(2, scale=3), "weibull(2, 3)"),
        (stats.nbinom(2.5, 0.4), "negbin(2.5, 0.4)"),
        (stats.Normal(mu=1, sigma=2), "normal(1, 2)"),
        (2 * stats.Logistic() + 1, "2*logistic(0, 1) + 1"),
        (stats.rv_discrete(values=([1, 3], [0.3, 0.7])), "lattice(1:0.3 3:0.7)"),
        (stats.rv_discrete(values=([1, 3], [0.3, 0.7]))(loc=-2), "lattice(1:0.3 3:0.7) - 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_law_of_scipy(law, text):
    assert Steps(law) == Steps(text)


def test_the_echo_names_every_parameter_and_state(run):
    ran = run("index", "-A", "mix(batch(normal(1, 1) vs normal(0, 2), 2): 0.9, nothing: 0.1)")
    assert "normal(mean=1, sd=1) under θ1, against normal(mean=0, sd=2) under θ2" in ran.out
    assert all(words in ran.out for words in ("seen", "independent", "one cost"))


@pytest.mark.parametrize(
    ("steps", "mean"),
    [
        ("mix(erlang(2, 1): 0.4, erlang(3, 6): 0.6) - exp(0.8)", Fraction(26, 3)),
        ("mix(exp(2): 0.9, 3 + exp(1): 0.1) - exp(1)", Fraction(43, 6)),
        ("mix(0: 0.5, exp(2) - exp(1): 0.5)", Fraction(1, 2)),
        ("mix(normal(-1, 1): 0.5, normal(-1, 1): 0.5)", None),
    ],
)
def test_the_maximum_of_a_mixture(steps, mean):
    truth = keener.walk("normal(-1, 1)", digits=20).max_mean if mean is None else mean
    assert_agree(keener.walk(steps, digits=15).max_mean, truth, 1e-13)


@pytest.mark.parametrize("digits", [3, 15])
def test_a_mixture_with_an_atom(digits):
    found = keener.walk("mix(0: 0.95, erlang(100, 100): 0.05) - 1", digits=digits)
    assert Fraction("0.002066552963760130240651") in found.max_mean + keener.Interval(
        -Fraction(1, 10**24), Fraction(1, 10**24)
    )


def test_a_mixture_of_normal_laws_has_spitzers_mean():
    def rise(n, k):
        mean, sd = -k - 2 * (n - k), (k + 4 * (n - k)) ** 0.5
        return sd * stats.norm.pdf(mean / sd) + mean * stats.norm.cdf(mean / sd)

    terms = (
        stats.binom.pmf(k, n, 0.25) * rise(n, k) / n for n in range(1, 60) for k in range(n + 1)
    )
    found = keener.walk("mix(normal(-1, 1): 0.25, normal(-2, 2): 0.75)", digits=10).max_mean
    assert float(found.mid) == pytest.approx(sum(terms), rel=1e-9)


def test_a_mixture_on_a_lattice_has_the_span_of_its_values():
    mixed = keener.walk("mix(2*bernoulli(0.5) - 5: 0.5, 2*bernoulli(0.25) - 1: 0.5) + 1", digits=9)
    listed = keener.walk("lattice(-4:2/8 -2:2/8 0:3/8 2:1/8)", digits=9)
    for key in listed:
        assert_agree(mixed[key], listed[key], 1e-6)


def test_the_tail_of_hyper_erlang_service():
    steps = "mix(erlang(2, 1): 0.4, erlang(3, 6): 0.6) - 1.5"
    assert_near(keener.walk(steps, above=5, digits=20).max_tail, "0.0833444")


def test_weights_that_sum_to_one_point_to_mix():
    assert "mix(" in keener.walk("0.8*erlang(2, 3) + 0.2*erlang(2, 10) - exp(1)").notes[-1]


@pytest.mark.parametrize("steps", ["weibull(2, 1) - 2", "min(exp(1), 1) - 2"])
def test_a_walk_needs_a_transform(steps):
    with pytest.raises(InputError, match="no transform"):
        keener.walk(steps)


def test_successes_need_outcomes_that_are_1_and_0():
    def posterior(text):
        return keener.decide(Problem(Arm(text), Bernoulli(0.2, 0.6)), 0.5, "A:3 of 3").posterior

    assert posterior(COIN) == Fraction(343, 407)
    with pytest.raises(InputError, match="need a Bernoulli arm"):
        posterior("bernoulli(0.7) + 1 vs bernoulli(0.4) + 1")


def test_a_claim_or_a_premium():
    """The overshoot is exponential, so P(M = 0) = γ and E M = (1 − γ)/γ."""
    found = keener.walk("mix(exp(1): 0.3, -2: 0.7)", digits=20)
    assert_near(found.lundberg, "0.624680")
    assert_agree(found.max_zero, found.lundberg, 1e-19)
    assert_agree(found.max_mean, 1 / found.lundberg - 1, 1e-18)


def test_idle_steps_of_two_mixtures():
    found = keener.walk("mix(exp(1): 0.5, 0: 0.5) - mix(exp(0.5): 0.5, 0: 0.5)", digits=15)
    assert_agree(found.max_zero, found.lundberg, 1e-14)
