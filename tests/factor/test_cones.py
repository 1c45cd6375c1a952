"""The contour integral of count arms. Its radius is far above its error, so each inequality is
also tested alone, at sampled points."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import acb, arb
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from support import assert_agree, discounts, interval, sums

import keener
from keener import Bernoulli, Binomial, Geometric, InputError, Poisson, Steps
from keener.exact.numbers.balls import ball, precision
from keener.model.steps.steps import sum_of
from keener.series.control.budget import Budget, OutOfTime
from keener.series.factor.cones import ConeIntegral, cones_below
from keener.series.factor.ring import CountWalk
from keener.series.factor.wiener_hopf import FactorCones, FactorContour
from keener.series.laws.slope import Slope


def count_walk(mean, trials, slope, sign, discount=1):
    trials = None if trials is None else Fraction(trials)
    slope = Slope(Fraction(slope))
    return CountWalk(lambda: ball(Fraction(mean)), trials, slope, sign, Fraction(discount))


WALKS = {
    "weak coin": count_walk("0.031", 1, "0.0305", 1),
    "negated coin": count_walk("0.45", 1, "0.4751", -1),
    "strong coin": count_walk("0.9", 1, "0.3137", 1),
    "binomial": count_walk("31", 100, "30.47", 1, "0.999"),
    "poisson": count_walk("3", None, "1.82", 1),
    "negated poisson": count_walk("1", None, "1.13", -1),
    "rare": count_walk("0.0002", None, "0.00013", 1),
    "negative binomial": count_walk("3", "-2.5", "2.41", 1),
    "negated geometric": count_walk("2", -1, "2.5", -1),
}
each_walk = pytest.mark.parametrize("walk", WALKS.values(), ids=WALKS)


def direct_sum(walk, terms, order=0):
    """Σ βⁿ·E[(nκ − Kₙ)^order; Kₙ < nκ]/(n·order!) in doubles, from scipy's masses."""
    total, mean, slope = 0.0, float(walk.mean()), walk.slope.multiple
    for n in range(1, terms + 1):
        reach = 12 * math.sqrt(n * mean * (1 + mean)) + 60
        k = np.arange(max(0, int(n * slope - reach)), int(n * slope + reach))
        if walk.trials is None:
            masses = stats.poisson.pmf(k, n * mean)
        elif (trials := float(walk.trials)) > 0:
            masses = stats.binom.pmf(k, n * trials, mean / trials)
        else:
            masses = stats.nbinom.pmf(k, -n * trials, trials / (trials - mean))
        gaps = walk.sign * (n * slope.numerator - k * slope.denominator) / slope.denominator
        total += float(walk.discount) ** n * masses[gaps > 0] @ gaps[gaps > 0] ** order / n
    return total / math.factorial(order)


def point(ring, along, across):
    """z, by mpmath's Jacobi functions, at these shares of the quarter period and of the width."""
    with mpmath.workdps(40):
        height = float(ring.height)
        modulus = mpmath.mpf(ring.modulus.str(40, radius=False))
        m = 1 - modulus**2
        width = mpmath.ellipf(mpmath.asin(height), modulus**2)
        u = along * mpmath.ellipk(m) + 1j * across * width
        root = mpmath.ellipfun("cn", u, m) + 1j * mpmath.ellipfun("sn", u, m)
        z = -mpmath.exp(-float(ring.depth)) * root**2
        return acb(arb(str(z.real)), arb(str(z.imag)))


def samples(ring):
    return [point(ring, k / 23, across) for k in range(24) for across in (0, 0.5, 1)]


@given(st.fractions(-3, 3, max_denominator=60), st.integers(1, 40), st.booleans())
def test_the_cones_hold_each_point_below_the_line_once(kappa, terms, with_ties):
    slope = Slope(kappa).separating_fraction(2 * terms, with_ties)
    below, above, points = np.array([0, -1]), np.array([1, math.floor(slope) + 1]), []
    for lowering, raising in cones_below(slope, terms):
        above = above + lowering * below
        held = (
            i * below + m * above
            for i in range(1, 300)
            for m in range(1, min(raising * i, terms) + 1)
        )
        points += [(n, k) for n, k in held if n <= terms and k > n * kappa - 5]
        below = below + raising * above
        assert -1 <= above[0] * kappa - above[1] <= 0 <= below[0] * kappa - below[1] <= 1
    lines = ((n, math.floor(n * kappa)) for n in range(1, terms + 1))
    near = ((n, k) for n, top in lines for k in range(top - 4, top + 1))
    assert sorted(points) == [(n, k) for n, k in near if with_ties or k != n * kappa]


@each_walk
def test_the_edges_and_the_nodes_are_those_of_jacobis_map(walk):
    ring = ConeIntegral(walk, Budget(60)).ring
    with precision(100):
        for j, (z, _) in enumerate(ring.nodes(5)):
            assert abs(z - point(ring, (j + 0.5) / 5, 0.5)) < 1e-14
        winding = sum(weight for _, weight in ring.nodes(200)).real
        assert abs(winding - 1) < 1e-14
        edge = list(ring.inner_edge())
        for z in (point(ring, k / 17, 1) for k in range(18)):
            depth, sine = -abs(z).log(), (z.arg() / 2).sin() ** 2
            assert any(
                after.depth - 1e-14 < depth < before.depth + 1e-14
                and after.sine - 1e-14 < sine < before.sine + 1e-14
                for before, after in zip(edge, edge[1:], strict=False)  # noqa: RUF007
            )


@each_walk
def test_the_damping_holds_and_is_sharp_near_the_axis(walk):
    with precision(100):
        generating, circle_at = walk.generating_function(), walk.circles()
        depth = ConeIntegral(walk, Budget(60)).ring.depth
        psi, _, variance = circle_at(depth)
        for angle in map(arb, (0.001, 0.3, 1.5, 3)):
            f, _ = generating(acb(-depth, angle).exp())
            fall = psi - (abs(f).log() + walk.kappa.ball() * depth)
            share = walk.damping((angle / 2).sin() ** 2, variance) / fall
            assert (0.999 if angle < 0.01 else 0) < share < 1 + 1e-15


@each_walk
def test_the_bounds_hold_throughout_the_ring(walk):
    integral = ConeIntegral(walk, Budget(60))
    gap, size = integral.bounds
    qs, sizes = [], []
    with precision(100):
        generating, kappa = walk.generating_function(), walk.kappa.ball()
        for z in samples(integral.ring):
            f, mean = generating(z)
            qs.append(float(abs(f) * abs(z) ** -kappa))
            sizes.append(qs[-1] * float(abs(mean - kappa) + 1))
    assert gap < 1 - max(qs) + 1e-15 < 1000 * gap
    assert 0.9 < size / max(sizes) - 0.1 < 200


@each_walk
def test_each_cone_is_within_its_bound(walk):
    integral = ConeIntegral(walk, Budget(60))
    plan = integral.plan(8, with_ties=False)._replace(small=arb(0))
    gap, size = integral.bounds
    with precision(150):
        generating = walk.generating_function()
        for z in samples(integral.ring)[3:-3]:
            before, cones = z, []
            for u, v, dv in integral._rays(plan, z, *generating(z)):
                cones.append(abs(((1 - before).log() - (1 - u).log()) * v * dv / (1 - v)))
                if before is not z and abs(before) < abs(z) / 2:  # as where a node stops
                    assert not cones[-1] > 2 * abs(before / z) * size / gap
                before = u
            assert cones[0] < integral._integrand_bound(0)
            assert sum(cones) < integral._integrand_bound(len(cones))


@pytest.mark.parametrize(
    "spoilt",
    [
        lambda plan: plan._replace(nodes=4),
        lambda plan: plan._replace(small=arb(0.01)),
        lambda plan: plan._replace(terms=2, cones=plan.cones[:1]),
    ],
    ids=["nodes", "stopping", "terms"],
)
def test_each_error_is_paid_for(spoilt):
    integral = ConeIntegral(WALKS["negated coin"], Budget(60))
    plan = integral.plan(60, with_ties=False)
    truths = [integral.total(plan, 60), *integral.taylor(plan, 60, 2)]
    found = [integral.total(spoilt(plan), 60), *integral.taylor(spoilt(plan), 60, 2)]
    for truth, value in zip(truths, found, strict=True):
        assert interval(truth) in interval(value)
        assert abs(truth - value.mid()) > 2.0**-45


@pytest.mark.parametrize(
    "name", ["strong coin", "poisson", "negative binomial", "negated geometric"]
)
def test_the_series_against_scipys_masses(name):
    integral = ConeIntegral(WALKS[name], Budget(60))
    plan = integral.plan(50, with_ties=False)
    for order, found in enumerate(integral.taylor(plan, 70, 2)):
        assert_agree(found + arb(0, 1e-10), direct_sum(WALKS[name], plan.terms, order), 1e-8)


chances = st.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=50)
families = st.sampled_from([Bernoulli, Geometric, Poisson, lambda p, q: Binomial(p, q, 7)])


@given(families, chances, chances, discounts, st.integers(1, 40))
def test_any_count_arm_against_the_walk(family, p, q, discount, bits):
    assume(abs(p - q) > Fraction(1, 7))
    arm = family(p, q)
    found, truth = sums(arm, "blocks", bits, discount, True), sums(arm, "walk", 50, discount, True)
    for ours, theirs in zip(
        (found.total, *found.halves), (truth.total, *truth.halves), strict=True
    ):
        assert_agree(ours, theirs, Fraction(2, 2**bits))


@pytest.mark.parametrize(
    "arm",
    [
        Bernoulli("0.99999999999999999999", 0.5),
        Poisson(10**18, 1),
        Binomial(0.3, "0.3000000001", 10**18),
    ],
    ids=repr,
)
@pytest.mark.parametrize("bits", [8, 100])
def test_extreme_arms_get_their_bits(arm, bits):
    assert sums(arm, "blocks", bits).accuracy(halves=False) >= bits


def test_the_budget_stops_the_search_for_a_ring():
    with pytest.raises(OutOfTime):
        ConeIntegral(WALKS["weak coin"], Budget(-1))


@pytest.mark.parametrize(
    "steps",
    [
        "poisson(0.9) - 1.25",
        "2 - poisson(2.5)",
        "3*binomial(4, 0.3) - 4",
        "geometric(0.6) - 2",
        "2 - geometric(0.4)",
        "lattice(2:0.55 -3:0.45)",
        "lattice(7:0.01 -1:0.99)",
    ],
)
@pytest.mark.parametrize("bits", [1, 60])
def test_the_ladder_factor_against_the_contour(steps, bits):
    law = sum_of(Steps(steps)).law()
    contour = FactorContour(law.scaled(1 / law.span), Budget(60))
    found, truth = FactorCones(contour).run(bits, Budget(60)), contour.run(70, Budget(60))
    pairs = zip([*found.upper, *found[1:]], [*truth.upper, *truth[1:]], strict=True)
    for ours, theirs in pairs:
        assert_agree(ours, theirs, interval(theirs).upper / 2**bits)


def test_a_fine_lattice_gets_its_constants():
    report = keener.walk("poisson(0.9) - 1.001", digits=25)
    rising = count_walk("0.9", None, "1.001", -1)
    assert float(report.max_zero) == pytest.approx(math.exp(-direct_sum(rising, 5000)), rel=1e-10)
    assert float(report.max_mean) == pytest.approx(direct_sum(rising, 5000, order=1), rel=1e-10)


@pytest.mark.parametrize(
    "arm",
    [
        Bernoulli(0.03, 0.031),
        Bernoulli(0.7, 0.4),
        Binomial(0.3, 0.31, 100),
        Binomial(0.501, 0.499, 10**5),
        Poisson(1, 1.01),
        Poisson(3, 1),
        Geometric(0.3, 0.4),
    ],
    ids=repr,
)
def test_the_walk_of_an_arm_agrees_with_its_series(arm):
    under1, under2 = (keener.walk(arm, state=state, digits=20) for state in (1, 2))
    epochs, constants = keener.ladder(arm, digits=20), keener.constants(arm, digits=20)
    assert_agree(under2.max_zero * epochs.down_weak, 1, 1e-18)
    assert_agree(under2.lundberg, 1, 1e-18)
    assert_agree(under1.up_moment_1 / epochs.up_strict, constants.kl_12, 1e-18)  # Wald
    assert_agree(under2.down_moment_1 / epochs.down_strict, constants.kl_21, 1e-18)
    if not arm.law.may_tie:
        assert_agree(under2.cramer, constants.overshoot, 1e-18)


def test_what_the_walk_of_an_arm_does_not_have():
    with pytest.raises(InputError, match="atoms that lie on no lattice"):
        keener.walk(Bernoulli(0.03, 0.031), state=2, above=1)
    assert keener.walk(Bernoulli(0.03, 0.031), state=1, above=1).max_tail == 1


def test_the_tail_of_a_binomial_arm_with_too_many_trials_to_list():
    """Its steps are even multiples of log(5001/4999), and Lundberg's bounds hold it."""
    report = keener.walk(Binomial(0.5001, 0.4999, 1000), state=2, above=[0, 3], digits=8)
    assert_agree(report["max_tail(0)"], 1 - report.max_zero, 1e-7)
    assert math.exp(-3.5) < report["max_tail(3)"] < math.exp(-3)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("geometric(0.001) - 1001.001", "large mean"),
        ("geometric(0.5) - 5000.0001", "seldom"),
        ("poisson(1) - 1 - 1e-40", "very weak"),
    ],
)
def test_a_count_that_is_out_of_reach_says_why(steps, cause):
    with pytest.raises(keener.OutOfReach, match=cause):
        keener.walk(steps, digits=300, time_limit=0.2)


def test_too_many_terms_to_draw():
    with pytest.raises(InputError, match="number of terms"):
        keener.plot_convergence(Poisson("1e-400", "2e-400"))


def test_the_picture_of_a_weak_arm_bounds_its_true_partial_sums():
    arm = Bernoulli(0.03, 0.031)
    upper_end, lower_end = keener.plot_convergence(arm).lines
    terms, distance = upper_end.get_xydata()[0]
    partial = sums(arm, "walk", 1)
    assert terms == partial.terms
    assert float(interval(sums(arm, "blocks", 20).total - partial.total.lower()).upper) < distance
    assert upper_end.get_xdata()[-1] > 10**6 > 1e-11 > lower_end.get_ydata()[-1] > 0
