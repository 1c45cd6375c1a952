"""The risk from the transforms, against the other methods and on arms that only it can do."""

import math
from fractions import Fraction

import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import BLIND, EVERYDAY, ROOT, SINGULAR, assert_near, categoricals, discounts, simple

import keener
from keener import (
    Bernoulli,
    Binomial,
    Categorical,
    Exponential,
    Gamma,
    Geometric,
    Interval,
    Lattice,
    Normal,
    Poisson,
    Problem,
)
from keener.exact.numbers.balls import precision
from keener.quantities.risk import ON_A_JUMP
from keener.series.control.budget import Budget
from keener.series.control.method import meeting_hypotheses
from keener.series.fourier.formula import Negligible, formula_for
from keener.series.fourier.sampler import Sampler
from keener.series.index.value import index
from keener.series.risk import choosing
from keener.series.risk.pair import Pair, Queries
from keener.series.risk.threshold_rule import ThresholdRule
from keener.series.risk.transform import Transform
from keener.series.risk.transform import curve as transform_curve
from keener.series.risk.transform.sizes import Mesh

WEAK = Problem(Bernoulli(0.030, 0.031), Bernoulli(0.052, 0.050))
ROUNDED = Interval(1 - Fraction(1, 10**9), 1 + Fraction(1, 10**9))
odds = st.sampled_from([Fraction(1), Fraction(2), Fraction(1, 4), Fraction(10, 23), Fraction(50)])


def pair_of(a, b, discount, y=1):
    indices = tuple(index(arm.law, discount, 45, Budget(20)).value for arm in (a, b))
    return Pair(a.law, b.law, (discount, discount), indices, Queries(nearest=abs(math.log(y))))


def compared(pair, y, bits, truth_bits):
    """The transform's tangent, which must meet that of the quickest sharp method."""
    sharp = [m for m in meeting_hypotheses(choosing.RISK_METHODS, pair) if m.sharp]
    method = min(sharp, key=lambda method: method.cost(truth_bits))
    shares = method.run(truth_bits, Budget(60))(y)
    index_a, index_b = pair.indices
    found = Transform(pair).run(bits, Budget(60)).tangent(y * index_b / index_a, Interval.of(y))
    truth = shares.g1 / index_b, shares.g2 / index_a, shares.value / index_a
    assert all(ours.overlaps(theirs) for ours, theirs in zip(found, truth, strict=True))
    return found


@settings(max_examples=30)
@given(categoricals(3), categoricals(3), discounts, odds, st.integers(1, 18))
def test_against_atoms_and_lattices(a, b, discount, y, bits):
    assume(discount < 1 or not (a.law.uninformative or b.law.uninformative))
    pair = pair_of(a, b, discount, y)
    assume(min(pair.gaps) > 0.03)
    assert compared(pair, y, bits, 22).cost.digits >= 2


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (simple("0.51"), simple("0.51")),
        (Lattice({2: 0.25, -3: 0.75}), Lattice({1: 0.25, 0: 0.25, -2: 0.5})),
        (Binomial("2/3", "1/3", 4), simple("2/3")),
        (Normal(1, 0), Normal(2, 0)),
        (Normal(1.5, 0), SINGULAR),
        (Bernoulli(0, 0.25), Normal(1.5, 0)),
    ],
    ids=repr,
)
@pytest.mark.parametrize("y", [Fraction(1, 5), Fraction(3)])
def test_against_a_fine_run_of_a_sharp_method(a, b, y):
    found = compared(pair_of(a, b, Fraction(99, 100), y), y, 25, 26)
    assert found.cost.digits >= 6


@pytest.mark.parametrize(
    ("a", "b"),
    [(Normal(1, 0), Normal(2, 0)), (simple("2/3"), simple("4/5")), (simple("2/3"), simple("3/4"))],
    ids=repr,
)
@pytest.mark.parametrize("y", [Fraction(1, 5), Fraction(101, 100)])
def test_each_arm_may_have_its_own_discount(a, b, y):
    betas = Fraction(99, 100), Fraction(3, 5)
    sides = zip((a, b), betas, strict=True)
    indices = tuple(index(arm.law, beta, 45, Budget(20)).value for arm, beta in sides)
    pair = Pair(a.law, b.law, betas, indices, Queries(nearest=abs(math.log(y))))
    assert compared(pair, y, 22, 26).cost.digits >= 5


@pytest.mark.parametrize("y", [1 - Fraction(1, 10**20), Fraction(1), 1 + Fraction(1, 10**20)])
def test_the_atom_at_zero_is_put_on_its_side(y):
    found = compared(pair_of(Normal(2, 0), Normal(3, 0), Fraction(1)), y, 22, 26)
    assert found.cost.digits >= 6
    assert max(found.f1.width, found.f2.width) < 0.01


def test_a_point_that_may_be_on_either_side_of_the_atom():
    pair = pair_of(Normal(2, 0), Normal(2, 0), Fraction(1))
    near = Interval(1 - Fraction(1, 10**9), 1 + Fraction(1, 10**9))
    found = Transform(pair).run(20, Budget(60)).tangent(near, near)
    jump = keener.jumps(Problem(Normal(2, 0), Normal(2, 0)), digits=5).f2_jump
    assert jump.upper < found.f1.width < jump.upper + Fraction(1, 100)


@pytest.mark.parametrize(
    ("problem", "prior", "printed"),
    [
        (WEAK, 0.5, "34803.97611"),
        (keener.load(ROOT / "examples/conversion.toml"), 0.5, "2844.225240"),
        (Problem(Poisson(10.2, 10), Poisson(0.5, 0.53)), 0.3, "701.3131813"),
        (Problem(Gamma(1.05, 1, 2), Normal(0.05, 0)), 0.4, "559.6666962"),
        (Problem(Poisson(3, 2), Gamma(1, 2, 3), discount=0.95), 0.4, "1.540327065"),
    ],
)
def test_risks_that_a_fine_lattice_gave_in_doubles(problem, prior, printed):
    report = keener.risk(problem, prior, digits=7)
    assert report.work[-1].method == "transform"
    assert report.risk.overlaps(Interval.of(printed) * ROUNDED)


def test_ten_digits_and_four_of_the_counts():
    report = keener.risk(WEAK, 0.5, digits=10)
    assert_near(report.risk, "34803.97611")
    assert min(report.f1.digits, report.f2.digits) >= 4


@pytest.mark.parametrize("arm", [Geometric(0.3, 0.7), Geometric(0.2, 0.1), Exponential(3, 1)])
def test_exchanging_the_states_and_the_arms(arm):
    other = Binomial(0.3, 0.31, 2000)
    problem = Problem(arm, other, c1=3, discount=0.9)
    mirror = Problem(keener.feldman(other).B, keener.feldman(arm).B, c2=3, discount=0.9)
    first, second = keener.risk(problem, 0.3, digits=6), keener.risk(mirror, 0.7, digits=6)
    assert first.risk.overlaps(second.risk)
    assert first.f1.overlaps(second.f2)


def idle(rate):
    laws = [1 - rate, rate * 7 / 10, rate * 3 / 10], [1 - rate, rate * 3 / 10, rate * 7 / 10]
    return Problem(Categorical(*laws), Bernoulli(0.3, 0.7))


STRONG = Problem(Bernoulli(0.7, 0.3), Bernoulli(0.3, 0.7))
FAINT = Problem(Bernoulli(0.5, "0.5000000001"), Bernoulli(0.5, "0.5000000002"))


@pytest.mark.parametrize(
    ("problem", "prior", "level", "truth", "digits"),
    [
        (idle(Fraction(1, 10**9)), "1/3", None, "23.0814180234", 5),
        (idle(Fraction(1, 10**14)), "1/3", None, "34.4245475410", 3),
        (Problem(Poisson("1e13", "2e13"), Bernoulli(0.25, 0.6)), "1/3", None, "2/3", 6),
        (Problem(Poisson("1e18", "9e17"), Bernoulli(0.25, 0.6)), "1/3", None, "2/3", 6),
        (Problem(Normal("1e200", 0), Bernoulli(0.25, 0.6)), "1/3", None, "2/3", 6),
        (FAINT, "1/3", None, "1.69976730923e19", 7),
        (STRONG, "1e-30", None, None, 0),
        (STRONG, "1/3", "1/3", "65/24", 0),
        (STRONG.replace(discount=0.9), "1/3", 0, "20/3", 9),
        (STRONG.replace(discount=0.9), "1/3", 1, "10/3", 9),
        (Problem(BLIND, BLIND, discount=0.9), "1/3", None, "10/3", 6),
    ],
)
def test_extreme_problems_with_no_other_method(problem, prior, level, truth, digits, monkeypatch):
    truth = truth or keener.risk(problem, prior, digits=12).risk
    monkeypatch.setattr(choosing, "RISK_METHODS", (Transform,))
    rule = ThresholdRule(problem.bandit, None if level is None else Fraction(level))
    ((found,), _) = rule.assess([Fraction(prior)], 24 if level is None else 12, Budget(20))
    assert found.risk.overlaps(Interval.of(truth) * ROUNDED)
    assert found.risk.digits >= digits
    assert found.risk.upper < math.inf


def test_a_failure_of_doubles_leaves_the_bounds(monkeypatch):
    logarithms = Sampler.logarithms

    def spoilt(*arguments):
        found = logarithms(*arguments)
        found.mid[7] = math.nan
        return found

    monkeypatch.setattr(Sampler, "logarithms", spoilt)
    ((found,), work) = ThresholdRule(WEAK.bandit, None).assess([Fraction(1, 2)], 20, Budget(20))
    assert (work[-1].method, found.risk.digits) == ("bounds", 1)
    assert "34803.976" in found.risk


@pytest.mark.parametrize("mesh", [Mesh(23, 4096), Mesh(30, 2048)])
def test_a_mesh_outside_the_proofs_is_refused(mesh):
    with pytest.raises(ValueError, match="do not hold"):
        transform_curve.least_cost(pair_of(EVERYDAY.A, EVERYDAY.B, Fraction(1)), mesh, Budget(60))


def test_a_set_up_serves_until_it_can_be_bettered(monkeypatch):
    sizes, least_cost = [], transform_curve.least_cost

    def counted(pair, mesh, budget):
        sizes.append(mesh.size)
        return least_cost(pair, mesh, budget)

    monkeypatch.setattr(transform_curve, "least_cost", counted)
    monkeypatch.setattr("keener.series.risk.transform.sizes.SIZES", [4096, 16384])
    rule = ThresholdRule(WEAK.bandit, None)
    for bits in (12, 10, 40, 50):
        (found,), work = rule.assess([Fraction(1, 2)], bits, Budget(60))
    assert sizes.count(16384) == 1
    assert (work[-1].method, work[-1].needs) == ("transform", math.inf)
    assert found.risk.digits >= 5


def test_a_nearly_optimal_threshold_has_a_narrow_regret():
    problem = Problem(Bernoulli(0.030, 0.031), Bernoulli(0.020, 0.022))
    report = keener.risk(problem, 0.5, 0.85, digits=6)
    assert report.regret.overlaps(Interval(Fraction("0.06327"), Fraction("0.06418")))
    assert report.regret.width < 0.02
    closer = keener.risk(problem, 0.5, "0.85062858", digits=6)
    assert closer.regret.upper < 1e-5 < closer.bayes_risk.width


def test_a_threshold_that_acts_as_the_best_has_next_to_no_regret():
    problem = Problem(simple("2/3"), simple("3/4"))
    level = keener.threshold(problem, digits=12).outward(9).upper
    report = keener.risk(problem, 0.3, level, digits=4)
    assert report.regret.upper < report.bayes_risk.width / 10**6


def test_a_prior_equal_to_the_threshold_on_weak_arms():
    problem = Problem(Bernoulli(0.030, 0.031), Bernoulli(0.020, 0.022))
    report = keener.risk(problem, 0.5, 0.5, digits=4)
    assert report.notes == (ON_A_JUMP,)
    assert report.regret.overlaps(Interval(Fraction("15416.4"), Fraction("15418.2")))
    assert min(report.f1.digits, report.f2.digits) >= 4


def test_a_singular_arm_is_sampled_in_doubles():
    """It stands in for an uninformative one, such as the control of an A/B test."""
    with precision(128):
        assert isinstance(formula_for(Bernoulli(1, 0).law, Fraction(1), arb(1) / 8), Negligible)
