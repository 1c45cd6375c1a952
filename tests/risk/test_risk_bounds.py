"""Each error term of the risk methods, made large enough to see."""

from fractions import Fraction

import pytest
from flint import acb, arb
from support import SINGULAR, simple

import keener
from keener import Bernoulli, Interval, Normal
from keener.exact.numbers.balls import log, precision, total
from keener.series.control.budget import Budget
from keener.series.risk import atoms, normal, renewal
from keener.series.risk.atoms import AtomLists
from keener.series.risk.common_lattice import CommonLattice
from keener.series.risk.keys import Scale
from keener.series.risk.normal import CauchyIntegral, Inversion, NormalArms
from keener.series.risk.pair import Pair
from keener.series.risk.renewal import Renewal

ONE = Fraction(1)


def assert_holds(found, truth):
    for wide, narrow in zip(found, truth, strict=True):
        assert wide.overlaps(narrow)
    assert truth.value in found.value


@pytest.mark.parametrize("arms", [(simple("2/3"), SINGULAR), (SINGULAR, simple("2/3"))])
@pytest.mark.parametrize("y", [Fraction(1, 40), ONE, Fraction(40)])
def test_short_atom_lists(arms, y):
    pair = Pair(*(arm.law for arm in arms), (ONE, ONE))
    truth = CommonLattice(pair).curve(60, Budget(60))(y)
    for depth in (0.1, 1, 2):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(atoms, "extent", lambda law, bits, depth=depth: (1, depth))
            assert_holds(AtomLists(pair).curve(60, Budget(60))(y), truth)


@pytest.mark.parametrize("most_atoms", [3, 10**6])
@pytest.mark.parametrize("depth", [1, 4, 9])
def test_the_omitted_mass_of_a_walk(depth, most_atoms, monkeypatch):
    """For the simple walk at 2/3 the tilted renewal measure has the mass 1/(1 − 2^−1/2)."""
    monkeypatch.setattr(renewal, "most_atoms", lambda bits: most_atoms)
    law = simple("2/3").law.finite
    with precision(200):
        found = Renewal.of_walk(law, Scale([Fraction(2)], [], 60), depth, Budget(60))
        assert 0 < 1 / (1 - arb(0.5).sqrt()) - total(found.masses) < found.omitted


def test_the_omitted_mass_counts_rounding():
    """A walk that only rises loses nothing else until its mass is light."""
    law = Bernoulli(1, "1e-30").law.finite
    with precision(300):
        found = Renewal.of_walk(law, Scale([Fraction(10)], [], 60), 1, Budget(60))
        assert 0 < 1 / (1 - arb(10) ** -15) - total(found.masses) < found.omitted


def test_a_key_holds_its_logarithm():
    with precision(300):
        scale = Scale([Fraction(7, 4)], [], 4)
        (root,) = scale.roots([scale.key(Fraction(7, 4) ** 9)])
        assert root.contains((9 * log(Fraction(7, 4)) / 2).exp())


@pytest.mark.parametrize("side", [1, -1])
def test_pairs_too_close_to_a_cut_count_on_both_sides(side):
    pair, y = Pair(simple("2/3").law, simple("4/5").law, (ONE, ONE)), 2 + Fraction(side, 10**60)
    found = AtomLists(pair).curve(20, Budget(60))(y)
    assert_holds(found, CommonLattice(pair).curve(80, Budget(60))(y))
    assert found.g1.width > 0.1 > 10**4 * found.value.width


@pytest.mark.parametrize(("nats", "nodes"), [(2, 200), (30, 20)], ids=["coarse", "short"])
def test_the_cauchy_integral(nats, nodes, monkeypatch):
    """Λ(i/2) is the half-series N."""
    monkeypatch.setattr(normal, "_inner_nodes", lambda *_: nodes)
    with precision(100):
        found = Interval.exp(CauchyIntegral(ONE, ONE, nats, Budget(60)).at(acb(0, 0.5)).real)
    assert keener.ladder(Normal(1, 0)).up_weak in found


@pytest.mark.parametrize(("nats", "nodes"), [(3, 100), (40, 60)], ids=["coarse", "short"])
def test_the_inversion_integral(nats, nodes, monkeypatch):
    truth = NormalArms(Pair(Normal(3, 0).law, SINGULAR.law, (ONE, ONE))).curve(30, Budget(60))(ONE)
    monkeypatch.setattr(normal, "_outer_nodes", lambda _: nodes)
    with precision(100):
        integral = CauchyIntegral(Fraction(9), ONE, 40, Budget(60))
        found = Inversion([integral, None], nats, Budget(60)).shares(ONE)
    assert_holds(found, truth)


@pytest.mark.parametrize("arms", [(simple("0.9"), simple("0.6")), (simple("0.6"), simple("0.9"))])
def test_walds_bounds_allow_for_the_overshoot(arms):
    pair = Pair(*(arm.law for arm in arms), (ONE, ONE))
    for y in (Fraction(1, 30), ONE, Fraction(30)):
        assert_holds(pair.universal(y), AtomLists(pair).curve(20, Budget(60))(y))
