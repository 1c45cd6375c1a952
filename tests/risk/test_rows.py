"""Count arms in rows of doubles, against other methods and the rule played out."""

import functools
import itertools
import math
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from support import SINGULAR, THREE, simple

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
    NegativeBinomial,
    Poisson,
    Problem,
)
from keener.exact.numbers.balls import precision
from keener.quantities.risk import ON_A_JUMP
from keener.series.control.budget import Budget, OutOfTime
from keener.series.risk.atoms import AtomLists
from keener.series.risk.common_lattice import CommonLattice
from keener.series.risk.pair import Pair, Queries
from keener.series.risk.rows import CountRows, exponential, listing, sources, sums
from keener.series.risk.rows.exponential import Cells, Delay
from keener.series.risk.threshold_rule import ThresholdRule
from keener.series.risk.transform import Transform

ONE = Fraction(1)
ODDS = Fraction(1, 9), ONE, Fraction(7, 4), Fraction(30)
DISCOUNTS = Fraction(9, 10), Fraction(4, 5)


def rows(a, b, bits=34, discounts=DISCOUNTS):
    return CountRows(Pair(a.law, b.law, discounts)).run(bits, Budget(60))


def assert_holds(found, truth):
    assert all(wide.overlaps(narrow) for wide, narrow in zip(found, truth, strict=True))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (Bernoulli(0.7, 0.4), Bernoulli(0.4, 0.7)),
        (Bernoulli(0.7, 0.4), Binomial(0.2, 0.6, 2)),
        (simple("2/3"), Bernoulli(0.2, 0.35)),
        (Bernoulli(0.2, 0.6), Lattice({2: 0.25, -3: 0.75})),
        (Categorical([0.5, 0.3, 0.2], [0.5, 0.1, 0.4]), SINGULAR),
    ],
    ids=repr,
)
def test_rows_against_exact_keys(a, b):
    truth = AtomLists(Pair(a.law, b.law, DISCOUNTS)).curve(62, Budget(60))
    for bits, y in itertools.product((1, 6, 34, 60), ODDS):
        found = rows(a, b, bits)(y)
        assert_holds(found, truth(y))
        assert max(found.g1.width, found.g2.width) < 2.0 ** (7 - min(bits, 42))


def ratios_and_masses(arm):
    first, second = arm.law.counts
    with precision(64):
        masses = [(float(first.mass(1, k)), float(second.mass(1, k))) for k in range(70)]
    return [(math.log(p / q), p, q) for p, q in masses if max(p, q) > 1e-13]


def played_out(a, b, discounts, u):
    """f1 and f2 in floats, from the states of the log-odds less the threshold."""
    arms, states, pulls = [ratios_and_masses(a), ratios_and_masses(b)], {0: (u, 1, 1)}, [0, 0]
    while states:
        later = defaultdict(lambda: (0, 0, 0))
        for odds, p, q in states.values():
            side = odds < 1e-9
            pulls[not side] += p if side else q
            beta = float(discounts[side])
            for step, first, second in arms[side]:
                old = later[key := round((odds + step) * 1e7)]
                later[key] = odds + step, old[1] + beta * p * first, old[2] + beta * q * second
        states = {key: state for key, state in later.items() if max(state[1:]) > 1e-11}
    return pulls


@pytest.mark.parametrize(
    ("a", "b", "prior"),
    [
        (Poisson(2, 3), Poisson(3, 2), 0.5),
        (Poisson(1, 2), Geometric(0.5, 0.75), 0.4),
        (Geometric(0.45, 0.55), Geometric(0.45, 0.55), 0.55),
        (NegativeBinomial(0.6, 0.8, 0.5), Binomial(0.3, 0.6, 3), 0.5),
    ],
    ids=repr,
)
def test_count_arms_against_the_rule_played_out(a, b, prior):
    report = keener.risk(Problem(a, b, discount=0.1), prior, 0.5, digits=9)
    pulls = played_out(a, b, (0.1, 0.1), math.log(prior / (1 - prior)))
    for found, expected in zip((report.f1, report.f2), pulls, strict=True):
        assert found.digits >= 9
        assert float(found.mid) == pytest.approx(expected, abs=2e-7)


@pytest.mark.parametrize("discounts", [(ONE, ONE), DISCOUNTS], ids=["plain", "discounted"])
@pytest.mark.parametrize("rates", [(1, 2), (2, 1), (30, 1), (1, 30)])
@pytest.mark.parametrize("order", [1, -1])
def test_beside_an_exponential_arm_against_the_transforms(order, rates, discounts):
    arms = (Exponential(*rates), Poisson(1, 3))[::order]
    indices = [
        keener.index(arm, discount=beta, digits=14)
        for arm, beta in zip(arms, discounts, strict=True)
    ]
    pair = Pair(arms[0].law, arms[1].law, discounts, tuple(indices), Queries(1, 0.5, 4))
    least_cost = Transform(pair).run(22, Budget(60))
    for bits in (2, 36):
        curve = rows(*arms, bits, discounts)
        for y in ODDS:
            found = curve(y)
            f1, f2, cost = least_cost.tangent(y * indices[1] / indices[0], Interval.of(y))
            assert_holds(found[:3], (f1 * indices[1], f2 * indices[0], cost * indices[0]))
            assert max(found.g1.width, found.g2.width) < 2.0 ** (7 - bits)


def test_a_prior_on_a_jump_beside_an_exponential_arm():
    problem = Problem(Exponential(1.5, 1), Bernoulli("6/7", "3/7"), c2=2)
    report = keener.risk(problem, "1/3", 0.5, digits=9)
    assert report.risk.overlaps(Interval(Fraction("8.2066954085"), Fraction("8.2066954102")))
    assert report.notes == (ON_A_JUMP,)


@pytest.mark.parametrize("side", [1, -1])
def test_a_prior_just_off_a_jump_is_decided(side, monkeypatch):
    arms, y = (Bernoulli(0.7, 0.4), Bernoulli(0.4, 0.7)), 1 + Fraction(side, 10**17)
    truth = AtomLists(Pair(*(arm.law for arm in arms), DISCOUNTS)).curve(62, Budget(60))(y)
    assert_holds(found := rows(*arms)(y), truth)
    assert found.g1.digits >= 8
    monkeypatch.setattr(sums, "_MOST_CLOSE", 0)
    assert_holds(rows(*arms)(y), truth)


def test_lighter_values_near_the_cut_count_on_both_sides():
    arms = Bernoulli(0.7, 0.4), Bernoulli(0.4, Fraction(7, 10) + Fraction(1, 10**16))
    truth = AtomLists(Pair(*(arm.law for arm in arms), DISCOUNTS)).curve(62, Budget(60))(ONE)
    assert_holds(found := rows(*arms)(ONE), truth)
    assert truth.g1.width < 1e-9 < 0.01 < found.g1.width


def test_equal_heights_are_merged():
    pairs = rows(Geometric(0.45, 0.55), Geometric(0.45, 0.55), discounts=(ONE, ONE))
    assert len(pairs.depths.heights) < 1000
    assert pairs(ONE).jump.digits >= 7


@pytest.mark.parametrize(
    ("problem", "prior"),
    [
        (Problem(Poisson(1, 100), Poisson(200, 20)), 0.1),
        (Problem(Poisson(2, 2.2), Bernoulli(0.05, 0.06), discount=0.5), 0.1),
        (Problem(Exponential(1, 1.2), Poisson(2, 2.2), discount=0.5), 0.99),
        (Problem(THREE, Bernoulli(0.3, 0.6), discount=0.01), 0.01),
    ],
)
def test_tiny_pulls_get_their_digits(problem, prior):
    report = keener.risk(problem, prior, 0.4, digits=8)
    assert min(report.f1.upper, report.f2.upper) < 1e-12
    assert min(report.f1.digits, report.f2.digits) >= 8


@pytest.mark.parametrize(
    ("arm", "cause"),
    [(Gamma(1, 2, 2.5), "density"), (Bernoulli(0.031, 0.03), "so weak"), (THREE, "three or more")],
)
def test_what_stays_hard_names_its_cause(arm, cause):
    with pytest.raises(keener.OutOfReach, match=cause) as raised:
        keener.risk(Problem(arm, Poisson(2, 3)), 0.4, 0.3, digits=8, time_limit=0.4)
    assert cause in raised.value.report.notes[-1]


@pytest.mark.parametrize(
    ("rates", "output", "method"),
    [
        ((0.1, 0.13), None, "transform"),
        ((0.1, 0.13), "f1", "rows"),
        ((0.1, 0.16), None, "rows"),
        ((0.1, 0.16), "risk", "transform"),
    ],
)
def test_atoms_are_listed_only_if_the_pulls_are_worth_it(rates, output, method):
    rule = ThresholdRule(Problem(Bernoulli(*rates), Poisson(2, 3)).bandit, None, output)
    _, work = rule.assess([Fraction(2, 5)], 20, Budget(60))
    assert work[-1].method == method


def test_rough_epochs_give_no_run_beside_an_exponential_arm(monkeypatch):
    epochs = exponential.epochs
    monkeypatch.setattr(exponential, "epochs", lambda a, b, _, *rest: epochs(a, b, 70, *rest))
    with pytest.raises(OutOfTime):
        rows(Poisson(2, 3), Exponential(1.05, 1), discounts=(ONE, ONE))


# Each error term, made large enough to see.


@pytest.mark.parametrize("limit", ["light", "kernel", "room"])
def test_what_a_listing_omits(limit, monkeypatch):
    """This arm's renewal measure has the mass 1/3 at each multiple of log 2."""
    line = functools.partial(sources.Line, Geometric("1/3", "2/3").law, ONE)
    if limit == "light":
        monkeypatch.setattr(sources.Line, "lightest", lambda self, bits: 0.01)
        kernel = listing._kernel
        monkeypatch.setattr(listing, "_kernel", lambda own, _, budget: kernel(own, 1e-30, budget))
    elif limit == "kernel":
        kernel = listing._kernel
        monkeypatch.setattr(listing, "_kernel", lambda own, _, budget: kernel(own, 0.1, budget))
    else:
        monkeypatch.setattr(listing, "MOST_ATOMS", 300)
    with precision(200):
        found = listing.listed(line(), 30, Budget(60))
        whole = 1 + 1 / (arb(2).sqrt() - 1) / 3
        assert 1e-4 < whole - found.totals.tilted < found.totals.omitted


def test_a_short_list_on_a_lattice(monkeypatch):
    monkeypatch.setattr(sources.OnLattice, "atoms", lambda self, bits: 3)
    pair = Pair(simple("2/3").law, simple("4/5").law, DISCOUNTS)
    for y in ODDS:
        found = CountRows(pair).run(30, Budget(60))(y)
        assert_holds(found, CommonLattice(pair).curve(60, Budget(60))(y))


def test_a_sum_holds_its_roundings():
    with precision(200):
        assert listing.summed(np.array([1, 2.0**-53]), 0).contains(1 + arb(2) ** -53)


@pytest.mark.parametrize(("degree", "margin"), [(2, 0), (30, 0.01), (30, 0)])
def test_cells_hold_the_solution(degree, margin):
    """F = −e^−s, less its value at a point, so that its polynomial cancels there."""
    with precision(200):
        delay, level = Delay(arb(-1), arb(0), arb(0)), -arb(-1.75).exp()
        knots = delay.knots(arb(-1), 3, Budget(9))
        cells = Cells(delay, knots, level, arb(0), degree, margin, Budget(9))
        for point in (9, *(1.75 - 2.0**-k for k in range(20, 50))):
            found = cells.sum(np.ones(1), np.array([point], dtype=float), 0)
            assert found.contains(abs(-(margin - arb(point)).exp() - level))


def test_a_weak_exponential_arm_needs_few_cells():
    for rates in (1, 1.001), (1.001, 1):
        pair = Pair(Exponential(*rates).law, Poisson(2, 3).law, DISCOUNTS)
        found, truth = (CountRows(pair).run(bits, Budget(60)) for bits in (1, 34))
        assert len(truth.gain.errors) < 300
        assert truth(ONE).g1.digits >= 8
        assert_holds(found(ONE), truth(ONE))


# Whether two walks can meet.


def early_heights(arm):
    ratios, reached = [atom.ratio for atom in arm.finite.atoms], {ONE}
    for _ in range(7):
        reached |= {value * ratio for value in reached for ratio in ratios}
    return {value for value in reached if value > 1}


def test_walks_that_meet_early_are_known_to():
    generator, verdicts = random.Random(5), []

    def law(size):
        weights = [generator.randint(1, 5) for _ in range(size)]
        return [Fraction(weight, sum(weights)) for weight in weights]

    for _ in range(150):
        a, b = (Categorical(law(n), law(n)) for n in generator.choices((2, 2, 3), k=2))
        pair = Pair(a.law, b.law, (ONE, ONE))
        meet = bool(set.intersection(*map(early_heights, pair.arms)))
        assert pair.may_meet or not meet
        verdicts.append(pair.may_meet == meet)
    assert sum(verdicts) > 135


@pytest.mark.parametrize(
    ("a", "b", "meet"),
    [
        (Bernoulli(0.2, 0.6), Bernoulli(0.75, 0.8), False),
        (Poisson(2, 3), Poisson(2, 1), False),
        (Poisson(2, 3), Poisson(3, 2), True),
        (Poisson(2, 3), Bernoulli(0.6, 0.4), False),
        (Poisson(2, 0), Poisson(1, 3), True),
        (Poisson(2, 0), Poisson(3, 1), False),
        (Geometric(0.3, 0.2), Bernoulli(0.2, 0.3), True),
        (Binomial(0.3, 0.2, 10**9), Bernoulli(0.2, 0.3), True),
        (NegativeBinomial(0.3, 0.2, 0.5), Poisson(3, 2), False),
    ],
    ids=repr,
)
def test_whether_count_arms_meet(a, b, meet):
    assert Pair(a.law, b.law, (ONE, ONE)).may_meet == meet
    if not meet:
        assert keener.jumps(Problem(a, b), digits=20).f1_jump < 0
