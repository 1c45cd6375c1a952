"""Any two laws as an arm: closed transforms and brackets, against each other and against scipy."""

import itertools
import math
from fractions import Fraction

import pytest
from flint import acb, arb
from scipy import integrate, stats
from support import assert_agree, assert_near

import keener
from keener import Arm, InputError, Problem
from keener.exact.numbers.balls import ball, precision
from keener.model.steps.parser import parsed
from keener.series.arms.bracket import BracketedArm, Partition
from keener.series.control.budget import Budget
from keener.series.index.value import index
from keener.series.laws import partition

ONE = Fraction(1)

DENSITIES = {
    "normal(1, 2)": stats.norm(1, 2),
    "gamma(2.5, 3)": stats.gamma(2.5, scale=1 / 3),
    "gamma(900, 300)": stats.gamma(900, scale=1 / 300),
    "2 - exp(3)": stats.weibull_max(1, loc=2, scale=1 / 3),
    "beta(2, 0.5)": stats.beta(2, 0.5),
    "invgauss(2, 3)": stats.invgauss(2 / 3, scale=3),
    "lognormal(1, 0.5)": stats.lognorm(0.5, scale=math.e),
    "weibull(1.5, 2)": stats.weibull_min(1.5, scale=2),
    "logistic(1, 2)": stats.logistic(1, 2),
    "t(3, 1, 2)": stats.t(3, 1, 2),
    "cauchy(1, 2)": stats.cauchy(1, 2),
    "laplace(5, 2)": stats.laplace(5, 2),
    "mix(normal(0, 1): 0.9, normal(3, 2): 0.1)": stats.Mixture(
        [stats.Normal(mu=0, sigma=1), stats.Normal(mu=3, sigma=2)], weights=[0.9, 0.1]
    ),
}
CLOSED = [
    "normal(1, 1) vs normal(0, 2)",
    "lognormal(0, 2) vs lognormal(1, 1)",
    "gamma(3, 2) vs gamma(2, 1)",
    "gamma(2, 1) vs gamma(3, 1)",
    "beta(2, 3) vs beta(3, 2)",
    "beta(2, 3) vs beta(2, 5)",
    "invgauss(1, 2) vs invgauss(2, 1)",
    "invgauss(1, 2) vs invgauss(2, 2)",
    "weibull(1.5, 1) vs weibull(1.5, 2)",
]
REDUCED = {
    "bernoulli(3%) vs bernoulli(3.1%)": keener.Bernoulli(0.03, 0.031),
    "2*poisson(3) + 1 vs 2*poisson(1) + 1": keener.Poisson(3, 1),
    "geometric(0.3) vs geometric(0.6)": keener.Geometric(0.3, 0.6),
    "binomial(9, 0.7) vs binomial(9, 0.4)": keener.Binomial(0.7, 0.4, 9),
    "negbin(2.5, 0.7) vs negbin(2.5, 0.4)": keener.NegativeBinomial(0.7, 0.4, 2.5),
    "lognormal(1, 2) vs lognormal(0, 2)": keener.Normal(1, 0, 2),
    "normal(3, 1) vs normal(3, 2)": keener.Gamma(4, 1, 0.5),
    "1 - erlang(2, 3) vs 1 - erlang(2, 1)": keener.Gamma(3, 1, 2),
    "weibull(2, 1) vs weibull(2, 2)": keener.Exponential(4, 1),
    "laplace(1, 1) vs laplace(1, 3)": keener.Exponential(3, 1),
    "uniform(0, 1) vs uniform(0, 4)": keener.Bernoulli(1, 0.25),
    "min(binomial(3, 0.5), 1) vs min(binomial(2, 0.5), 1)": keener.Bernoulli("7/8", "3/4"),
}


def outcome_law(text):
    return parsed(text).outcome_law()


def as_bracket(text):
    return BracketedArm(*map(outcome_law, text.split(" vs ")))


@pytest.mark.parametrize("text", DENSITIES)
def test_a_density_its_scores_and_its_masses(text):
    law, truth = outcome_law(text), DENSITIES[text]
    quantile = getattr(truth, "ppf", None) or truth.icdf
    a, b = (Fraction(float(quantile(share))) for share in (0.1, 0.3))
    step = Fraction(1, 10**20)
    with precision(300):
        stretch = law.density_on(a, b)
        assert float(stretch.below(b) - stretch.below(a)) == pytest.approx(0.2, rel=1e-9)
        assert float(stretch.log(a)) == pytest.approx(truth.logpdf(float(a)), rel=1e-9)
        before, at, after = (stretch.log(a + k * step) for k in (-1, 0, 1))
        first, second = stretch.scores(a, a)
        assert abs(first - (after - before) / ball(2 * step)) < 1e-30
        assert abs(second - (after - 2 * at + before) / ball(step**2)) < 1e-30


@pytest.mark.parametrize("text", CLOSED)
def test_a_closed_transform_is_the_integral_of_its_densities(text):
    first, second = map(outcome_law, text.split(" vs "))
    low, high = map(float, first.parts[0].ends())

    def blend(y):
        p, q = (law.at(Fraction(y)).log(Fraction(y)) for law in (first, second))
        return float((0.3 * p + 0.7 * q).exp())

    with precision(80):
        truth, _ = integrate.quad(blend, low, high, epsabs=1e-10)
        assert float(Arm(text).law.transform(acb(0.3)).real) == pytest.approx(truth, rel=1e-7)


@pytest.mark.parametrize("text", CLOSED)
def test_the_series_of_a_closed_transform(text):
    law = Arm(text).law.step_law().scaled(Fraction(-2, 3))
    with precision(200):
        s = arb(2) ** -20
        value = sum(term.ball() * s**k for k, term in enumerate(law.taylor(8)))
        assert abs(law.transform().real(s) - value) < 1e-40


@pytest.mark.parametrize("text", CLOSED)
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_slope_stays_in_its_ball_above_its_height(text, mirrored):
    arm = Arm(text).law
    (piece,) = (arm.mirror() if mirrored else arm).step_law().pieces
    height, (low, high), fall = piece._far
    assert low.lower > 0 or high.upper < 0 or fall > 0
    with precision(100):
        for x, y in itertools.product([-1e4, -30, -1, 0, 0.5, 2, 30, 1e4], [1, 1.5, 10, 1e6]):
            slope = piece.transform().slope(acb(x, y) * height)
            assert not slope.real < low.ball()
            assert not slope.real > high.ball()
            assert not (fall > 0 and slope.imag < fall)


@pytest.mark.parametrize(
    "term",
    [
        partition.LogGamma(partition.Line(ONE / 100, ONE)),
        partition.Roots(partition.Line(ONE, ONE), partition.Line(ONE, Fraction(0))),
    ],
    ids=["log gamma", "one root"],
)
def test_a_far_bound_holds_the_derivative(term):
    with precision(100):
        s = acb(0, 1)
        growth, rest = term.far(acb(arb(0, 1), arb(0, 1)))
        assert (ball(growth) * s.log() + rest).contains(term.functions().slope(s))


def test_log_gamma_holds_the_edge_of_a_wide_ball():
    with precision(100):
        wide, edge = acb(arb(-3, 0.5), arb(10, 0.5)), acb(-3.49, 10.49)
        assert partition._log_gamma(wide).contains(edge.lgamma())
        assert partition._digamma(acb(arb(-3, 0.02), 10)).contains(acb(-3, 10).digamma())
        assert not partition._log_gamma(acb(-1.5, arb(0, 0.1))).is_finite()


@pytest.mark.parametrize("text", [*CLOSED, "exp(2) vs exp(1)", "poisson(3) vs poisson(1)"])
@pytest.mark.parametrize("bits", [3, 11])
def test_a_bracket_holds_the_index_of_a_closed_form(text, bits):
    discount = Fraction(9, 10) if len(text) % 2 else ONE
    truth = keener.index(Arm(text), discount, digits=20)
    found = index(as_bracket(text), discount, bits, Budget(60)).value
    assert truth in found
    assert found.width < truth.lower * 2 ** (1 - bits)


@pytest.mark.parametrize("text", ["t(3, 1, 1) vs t(3, 0, 1)", "normal(0, 1) vs logistic(0, 0.5)"])
@pytest.mark.parametrize("count", [8, 60])
def test_the_ratio_in_a_cell_lies_between_its_bounds(text, count):
    arm = as_bracket(text)
    with precision(160):
        cells = Partition(arm.first, arm.second).refined(count, Budget(60))
        bounded = [cell for cell in cells if cell.steps[0].is_finite()]
        assert len(bounded) > count / 3
        for cell in bounded:
            comparison, left, right = cell.span
            for k in range(1, 16):
                step = comparison.edge(left.y + (right.y - left.y) * k / 16).step
                assert cell.steps[0].union(cell.steps[1]).contains(step)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("min(exp(2), 1) vs min(exp(1), 1)", "0.1326624"),
        ("laplace(1, 1) vs laplace(0, 1)", "0.2432240"),
        ("exp(2) + 0.5 vs exp(1)", "0.4579936"),
    ],
)
def test_a_bracket_with_atoms_and_jumps(text, value):
    found = keener.index(Arm(text), digits=4)
    assert Fraction(value) in found
    assert found.digits >= 4


def test_a_bracket_orders_the_overlaps_of_a_density_that_jumps():
    """∫ min(P, λQ), for a mixture whose density jumps at 1."""
    arm = Arm("mix(exp(2): 0.5, 1 + exp(2): 0.5) vs exp(1)").law
    weaker, stronger = (side.finite.atoms for side in arm.bracket(200, Budget(60)))

    def least(y, scale):
        return min(math.exp(-2 * y) * (1 + math.e**2 * (y > 1)), scale * math.exp(-y))

    for scale in (Fraction(1, 3), ONE, Fraction(2)):
        truth = sum(
            integrate.quad(least, *ends, args=(scale,), limit=200)[0] for ends in ((0, 1), (1, 40))
        )
        most, fewest = (sum(min(p, scale * q) for p, q in atoms) for atoms in (weaker, stronger))
        assert fewest - 1e-7 < truth < most + 1e-7 < fewest + 1e-3


def test_a_weak_censored_life_test():
    found = keener.index(Arm("min(weibull(2, 1), 1) vs min(weibull(2, 1.015), 1)"), digits=3)
    assert found.digits >= 3
    assert found < keener.index(Arm("weibull(2, 1) vs weibull(2, 1.015)"))


def test_the_least_risk_of_a_bracket():
    other = keener.Normal(1, 0)
    truth = keener.risk(Problem(keener.Exponential(2, 1), other), 0.4, digits=6).risk
    nearly = Arm("min(exp(2), 40) vs min(exp(1), 40)")
    found = keener.risk(Problem(nearly, other), 0.4, digits=3)
    assert_agree(found.risk, truth, 5e-3)
    assert "f1" not in found


@pytest.mark.parametrize(
    "ask",
    [
        keener.ladder,
        keener.constants,
        lambda arm: keener.walk(arm, state=2),
        lambda arm: keener.risk(Problem(arm, keener.Normal(1, 0)), 0.4, rule="thompson"),
        lambda arm: keener.risk(Problem(arm, keener.Normal(1, 0)), 0.4, 0.5),
        lambda arm: keener.compare(Problem(arm, keener.Normal(1, 0)), 0.4, ["optimal"]),
        lambda arm: keener.power_one_test(arm, 0.4, 100),
        lambda arm: keener.jumps(Problem(arm, keener.Normal(1, 0))),
    ],
)
def test_what_is_not_monotone_is_refused(ask):
    with pytest.raises(InputError, match="no closed transform"):
        ask(Arm("t(3, 1, 1) vs t(3, 0, 1)"))


@pytest.mark.parametrize("text", REDUCED)
def test_a_pair_that_reduces_has_the_law_of_its_family(text):
    arm = Arm(text)
    assert arm.law.same_law(REDUCED[text].law)
    assert arm.as_family().law.same_law(arm.law)


def test_a_closed_form_gets_its_epochs_and_its_walk():
    arm = Arm("gamma(3, 2) vs gamma(2, 1)")
    assert_near(keener.index(arm, digits=20), "0.09994588422")
    walk = keener.walk(arm, state="theta2", digits=10)
    assert_agree(walk.max_zero, 1 / keener.ladder(arm, digits=10).down_weak, 1e-9)
    assert 1 in walk.lundberg


@pytest.mark.parametrize("sigma", [1, 2])
def test_lognormal_laws_of_two_scales(sigma):
    """The means of their logarithms differ by log 2."""
    arm = Arm(stats.lognorm(sigma, scale=2), stats.lognorm(1))
    below, above = (
        keener.index(Arm(f"normal({mean}, {sigma}) vs normal(0, 1)"), digits=25)
        for mean in ("0.69314718055994530941", "0.69314718055994530942")
    )
    found = keener.index(arm, digits=25)
    assert below < found < above
    assert_agree(
        keener.walk(arm, state=2, digits=9).max_zero, 1 / keener.ladder(arm).down_weak, 1e-8
    )


@pytest.mark.parametrize("text", ["t(3, 0, 1) vs -t(3, 0, 1)", "beta(2, 3) vs 1 - beta(3, 2)"])
def test_equal_laws_that_are_written_in_two_ways(text):
    assert Arm(text).law.uninformative


def test_laws_that_cannot_be_told_apart_are_refused():
    with pytest.raises(InputError, match="told apart"):
        Arm("mix(beta(2, 1): 0.5, beta(1, 2): 0.5) vs uniform(0, 1)")


@pytest.mark.parametrize(
    "arm",
    [keener.Poisson(0, 1), keener.Geometric(0.3, 1), keener.Binomial(1, 0.9, 10**6)],
    ids=repr,
)
def test_a_count_that_is_constant_in_one_state(arm):
    assert Arm(arm.as_laws()).law.same_law(arm.law)


@pytest.mark.parametrize(
    "text",
    [
        "min(uniform(0, 1), 2) vs min(uniform(0, 3), 2)",
        "weibull(2800000000, 1.9) vs weibull(0.014, 2.7)",
        "min(laplace(0, 30), 2) vs min(laplace(0.012, 1e-9), 2)",
        "t(3, 1, 1) vs t(3, 0, 1) and mix(exp(2) vs exp(1): 0.9, nothing: 0.1)",
    ],
)
def test_awkward_pairs_get_their_digits(text):
    assert keener.index(Arm(text), digits=2).digits >= 2


def test_a_bracketed_arm_under_noise():
    plain, noisy = (
        keener.index(Arm("t(3, 1, 1) vs t(3, 0, 1)"), smooth=e, digits=2) for e in (0, 0.1)
    )
    assert plain < noisy
