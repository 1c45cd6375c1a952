"""Lattices whose tilt is enclosed without its polynomial."""

import pickle
import random
from fractions import Fraction

import pytest
from flint import arb
from support import assert_agree, interval, sums

import keener
from keener import Bernoulli, InputError, Lattice, Problem
from keener.exact.laws import lattice
from keener.exact.laws.cramer import CramerRoot
from keener.exact.laws.lattice import LatticeLaw
from keener.exact.numbers.balls import precision
from keener.formats.pomdp.writer import pomdp_text
from keener.series.arms.listed import LatticeArm
from keener.series.control.budget import Budget
from keener.series.index import METHODS
from keener.series.index.sandwich.ties import tie_mass
from keener.series.index.spitzer import Series

FAR = {1: "0.7", -1: "0.2998", -4001: "0.0002"}
OTHER = Bernoulli(0.2, 0.6)


def random_steps(seed):
    rng = random.Random(seed)
    scores = {-rng.randint(1, 12), rng.randint(1, 12), *rng.sample(range(-12, 13), 3)}
    return {score: rng.randint(1, 10 ** rng.randint(1, 4)) for score in sorted(scores)}


@pytest.fixture
def as_wide(monkeypatch):
    def build(steps):
        with monkeypatch.context() as patch:
            patch.setattr(lattice, "MAX_LATTICE_DIGITS", 0)
            arm = Lattice(steps, normalize=True)
        assert isinstance(arm.law.lattice.base, CramerRoot)
        return arm

    return build


@pytest.mark.parametrize("seed", range(40))
def test_wide_and_narrow_tilts_agree(seed, as_wide):
    steps = random_steps(seed)
    with precision(1200):
        narrow = interval(Lattice(steps, normalize=True).law.lattice.spacing())
    law = as_wide(steps).law.lattice
    for bits in (2, 20, 33, 64, 1000):
        with precision(bits):
            wide = interval(law.spacing())
        assert narrow in wide
        assert wide.width <= Fraction(narrow.upper) * 4 / 2**bits


@pytest.mark.parametrize("down", [10**30 + 1, 10**300 + 1, 10**900])
def test_the_tilt_of_a_very_weak_or_strong_law(down, as_wide):
    up = 10**300 if down == 10**300 + 1 else 10**30
    with precision(100):
        spacing = as_wide({1: up, -1: down}).law.lattice.spacing()
    with precision(3000):
        assert spacing.contains((arb(down) / up).log())
    assert spacing.rel_accuracy_bits() >= 100


@pytest.mark.parametrize("steps", [*map(random_steps, range(4)), {1: 499, 0: 300, -1: 501}])
def test_wide_and_narrow_constants_agree(steps, as_wide):
    wide = keener.constants(as_wide(steps), digits=7)
    narrow = keener.constants(Lattice(steps, normalize=True), digits=20)
    assert wide.work[0].method in ("sandwich", "contour")
    for name in narrow:
        assert_agree(wide[name], narrow[name], Fraction(narrow[name].upper) / 10**6)


def test_wide_and_narrow_risks_and_decisions_agree(as_wide):
    steps = {2: 1, -3: 3}
    wide, narrow = Problem(as_wide(steps), OTHER), Problem(Lattice(steps, normalize=True), OTHER)
    risks = [keener.risk(problem, "0.4", digits=4).risk for problem in (wide, narrow)]
    assert_agree(*risks, 1e-3)
    decisions = [keener.decide(problem, "0.4", "A:2*3 A:-3") for problem in (wide, narrow)]
    assert_agree(*(decision.posterior for decision in decisions), 1e-9)


def test_a_posterior_takes_a_bounded_precision():
    evidence = Lattice(FAR).evidence(-4001).enclosed(100_000)
    assert 550 < evidence.digits < 700


def test_one_far_step():
    """The walk rises by single steps, so K = (1 − 1/r)·H/log r."""
    arm = Lattice(FAR)
    found = keener.constants(arm, digits=6)
    with precision(100):
        spacing = arm.law.lattice.spacing()
        expected = found.H * interval(-(-spacing).expm1() / spacing)
    assert_agree(found.K, expected, 1e-9)
    assert pickle.loads(pickle.dumps(arm)) == arm


def test_ties_count_among_many_scores():
    light = dict.fromkeys(range(-2500, 1000, 9), 1)
    arm = Lattice(light | {0: 4000}, normalize=True)
    with precision(128):
        ties = tie_mass(arm.law, Fraction(1), 30, Budget(60))
        standing = -(1 - arb(4000) / (4000 + len(light))).log()
        assert 0.99 * standing < ties.least < 1.01 * standing


def test_ties_stay_possible_through_the_lightest_scores():
    arm = Lattice(dict.fromkeys(range(-3000, -2600), 10**6) | {1: 1}, normalize=True)
    with precision(128):
        assert tie_mass(arm.law, Fraction(1), 20, Budget(60)).possible


@pytest.mark.parametrize("steps", [FAR, {150: 1, -149: 10**900, 1: 10**899}])
def test_what_needs_the_polynomial_is_refused(steps):
    arm = Lattice(steps, normalize=True)
    for ask in (keener.tilt, lambda a: keener.terms(a, 1), lambda a: keener.sum_law(a, 5)):
        with pytest.raises(InputError, match="too wide for exact algebra"):
            ask(arm)
    with pytest.raises(InputError):
        keener.ladder_heights(arm)
    with pytest.raises(InputError, match="does not apply"):
        keener.index(arm, method="direct")


def test_an_export_does_not_call_a_wide_tilt_irrational(as_wide):
    with pytest.raises(InputError, match="too wide for exact algebra"):
        pomdp_text(Problem(as_wide({1: 1, -1: 2}), OTHER, discount="0.9"))


def test_the_widest_lattice():
    assert Lattice({10**9 - 1: "1/4", -1: "3/4"}).law.lattice.span == 10**9
    with pytest.raises(InputError, match="at most 1,000,000,000 times"):
        Lattice({10**9: "1/4", -1: "3/4"})


@pytest.mark.parametrize("discount", [1, Fraction(9, 10)], ids=str)
@pytest.mark.parametrize("steps", [{1: 2, 0: 1, -2: 3}, {3: 5, -1: 2}], ids=str)
def test_the_contour_of_a_wide_lattice_has_the_half_series_of_its_roots(steps, discount):
    arm = keener.Lattice(steps, normalize=True)
    lattice = arm.law.lattice
    falling = lattice if lattice.state == 2 else lattice.mirror()
    as_wide = LatticeArm(LatticeLaw(lattice.masses, lattice.state, CramerRoot.of(falling.masses)))
    found = METHODS["contour"](Series(as_wide, Fraction(discount), True)).run(80, Budget(60))
    for mine, theirs in zip(found.halves, sums(arm, "roots", 90, discount).halves, strict=True):
        assert_agree(mine, theirs, Fraction(1, 2**79))
