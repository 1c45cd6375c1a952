"""Each bound against what it bounds, apart from the sum that uses it."""

import math
import tracemalloc
from fractions import Fraction

import pytest
from flint import acb, arb, fmpq_poly
from hypothesis import assume, given
from hypothesis import strategies as st
from support import assert_agree, categoricals, discounts, interval, simple, sums

import keener
from keener import Bernoulli, Binomial, Categorical, Gamma, Geometric, Lattice, Normal, Poisson
from keener.exact.numbers.balls import ball, precision
from keener.series.control.budget import Budget, OutOfTime, strides
from keener.series.factor import path
from keener.series.fourier.kink import aliasing
from keener.series.index import METHODS, direct, heights
from keener.series.index.counts import stepwise as walk
from keener.series.index.counts.increments import Increments
from keener.series.index.counts.stepwise import step_by_step
from keener.series.index.normal import zeta_at_half_integers
from keener.series.index.spitzer import Series
from keener.series.index.squeeze import crude_sums
from keener.series.laws.count import Count
from keener.series.numerics.quadrature import integrate

chances = st.fractions(Fraction(1, 100), Fraction(99, 100), max_denominator=100)


@given(categoricals(3), discounts, st.integers(0, 5))
def test_the_tail_bound_covers_exact_terms(arm, discount, kept):
    assume(not arm.law.uninformative)
    omitted = sum(discount**t.n * t.term / t.n for t in keener.terms(arm, 14)[kept:])
    with precision(64):
        assert omitted <= interval(Series(arm.law, discount).tail(kept)).upper


def test_the_boundary_is_exact_beside_a_fraction():
    for nudge, floor in ((1, 4), (-1, 5)):
        arm = Bernoulli(Fraction(2, 3) - Fraction(nudge, 10**60), "1/3")
        crossing = METHODS["walk"](Series(arm.law, Fraction(1))).crossing
        assert crossing.mirrored == (floor == 5)
        assert int(10 * crossing.boundary(100)) == 4


def exact_partial(side, slope, terms):
    s, tails = side.law.mean, []
    for n in range(1, terms + 1):
        counts = range(int(n * slope) + 1)
        tails.append(sum(math.comb(n, k) * s**k * (1 - s) ** (n - k) for k in counts))
    tails = [tail - 1 + side.start for tail in tails]
    return sum(side.discount**n * tail / n for n, tail in enumerate(tails, 1))


@given(chances, chances, st.sampled_from(["1", "9/10", "1/3"]), st.integers(1, 40), st.booleans())
def test_the_walk_in_integers_allows_for_its_rounding(p, q, discount, terms, rough):
    assume(p != q)
    crossing = METHODS["walk"](Series(Bernoulli(p, q).law, Fraction(discount))).crossing
    slope, bits = crossing.boundary(terms), 20 if rough else 90
    for side in crossing.sides:
        with precision(bits):
            found = walk._bernoulli_steps(side, slope, terms, Budget(60))
        with precision(400):
            assert found.contains(ball(exact_partial(side, slope, terms)))
        assert found.rad() < 2.0 ** (16 - bits)


@given(chances, chances, st.sampled_from(["1", "999/1000", "1/3"]), st.integers(1, 90))
def test_chunks_allow_for_the_end_of_the_sum_by_parts(p, q, discount, terms):
    assume(p != q)
    method = METHODS["chunks"](Series(Bernoulli(p, q).law, Fraction(discount)))
    slope = method.crossing.boundary(2 * terms)
    found = method._side_sums(slope, terms, 3000, Budget(60))
    for side, value in zip(method.crossing.sides, found, strict=True):
        with precision(4000):
            assert value.contains(ball(exact_partial(side, slope, terms + 1)))
            assert value.rad() < 8 * (-method.series.decay * terms).exp()


@pytest.mark.parametrize("discount", ["1", "9/10"])
@pytest.mark.parametrize("arm", [Bernoulli(0.8, 0.3), simple("3/4"), Geometric(0.1, 0.6)], ids=repr)
def test_long_chunks_are_the_walk(arm, discount):
    found, truth = (sums(arm, name, 2500, discount, halves=True) for name in ("chunks", "walk"))
    for ours, theirs in zip(found.halves, truth.halves, strict=True):
        assert_agree(ours, theirs, Fraction(1, 2**2495))


def test_a_binomial_of_many_rare_trials_keeps_its_digits():
    arm = Binomial("1e-12", "1.5e-12", 10**12)
    assert all(sums(arm, name, 40).accuracy(False) >= 40 for name in ("walk", "blocks"))


def test_a_narrow_window_is_paid_for():
    crossing = METHODS["walk"](Series(Poisson(3.2, 3).law, Fraction(1))).crossing
    slope, side = crossing.boundary(100), crossing.sides[0]
    truth, narrow = (step_by_step(side, slope, 50, bits, Budget(60)) for bits in (60, 3))
    assert interval(truth) in interval(narrow)
    assert abs(truth - narrow.mid()) > 1e-9


def test_the_direct_sum_rounds_outward():
    intervals = direct.MpmathIntervals(10, Lattice({1: 0.25, -2: 0.75}).law.lattice)
    with precision(100):
        assert Fraction(1, 3) in interval(direct._to_ball(intervals.of(Fraction(1, 3))))
        inverse_ratio = direct._to_ball(intervals.evaluate(fmpq_poly([0, 1]), Budget(60)))
        assert inverse_ratio.contains(2 / (3 + arb(21).sqrt()))


def test_the_squeeze_after_few_bisections():
    arm, discount = Bernoulli(0.5, 0.5001), Fraction(999_999, 10**6)
    truth = interval(sums(arm, "blocks", 12, discount).total)
    for bits in (1, 3, 6):
        assert truth in interval(sums(arm, "squeeze", bits, discount).total)


def test_quadrature_holds_its_integral():
    with precision(100):
        (found,) = integrate(lambda s: [1 / s], [acb(1), acb(100)], 2, Budget(60))
        assert found.real.contains(arb(100).log())
        assert found.real.rad() < 4


def test_the_contours_tail(monkeypatch):
    """A small shape decays slowly, and with exact quadrature only the tail is left."""
    arm = Gamma(2, 1, "1/100")
    truth = interval(sums(arm, "contour", 40).total)
    monkeypatch.setattr(path, "integrate", lambda f, way, _, budget: integrate(f, way, 25, budget))
    assert truth in interval(sums(arm, "contour", 1).total)


@pytest.mark.parametrize(
    ("arm", "method", "reference"),
    [
        (simple("0.6"), "walk", "roots"),
        (simple("0.6"), "direct", "roots"),
        (Normal(0, 1), "erfc", "zeta"),
        (Normal(0, 3), "zeta", "erfc"),
    ],
)
@pytest.mark.parametrize("bits", [1, 6])
def test_a_short_sum_allows_for_the_terms_that_it_omits(arm, method, reference, bits):
    found, truth = sums(arm, method, bits, halves=True), sums(arm, reference, 40, halves=True)
    assert interval(truth.total) in interval(found.total)
    assert interval(truth.halves.below) in interval(found.halves.below)
    assert interval(found.total).width < Fraction(4, 2**bits)


@pytest.mark.parametrize("bits", [1, 10, 300])
def test_our_zeta_values_are_arbs(bits):
    with precision(bits + 60):
        for k, found in enumerate(zeta_at_half_integers(30, bits, Budget(60))):
            assert_agree(found, arb(k + 0.5).zeta(), Fraction(1, 2**bits))


@pytest.mark.parametrize("arm", [Bernoulli(0.03, 0.031), Poisson(3, 3.5), Gamma(2, 1, 1)], ids=repr)
def test_the_squeeze_without_a_small_step(arm):
    truth = interval(sums(arm, "lambert" if isinstance(arm, Gamma) else "blocks", 12).total)
    crude = interval(crude_sums(Series(arm.law, Fraction(1))).total)
    for found in crude, interval(sums(arm, "squeeze", 8).total):
        assert truth in found
        assert found.width < 1.4


def test_aliasing_covers_an_atom_at_zero():
    """With M = −log(1 − 1/2) at 0, the periodisation adds M·2/(e^(P/2) − 1)."""
    with precision(64):
        added = arb(2).log() * 2 / arb(4).expm1()
        assert added < aliasing(lambda s: acb(0.5), Fraction(8)) < 1.1 * added


@pytest.mark.parametrize("indices", [range(0), range(1, 12), range(20, 3, -1)])
def test_strides_cover_their_indices_in_order(indices):
    with precision(2**17):
        parts = list(strides(indices, Budget(60)))
    assert [i for part in parts for i in part] == list(indices)
    assert max(map(len, parts)) <= 3


@pytest.mark.parametrize("arm", [Poisson(3000, 3050), Binomial(0.3, 0.31, 5000)], ids=repr)
def test_a_window_of_many_strides_gives_the_same_sum(arm):
    crossing = METHODS["walk"](Series(arm.law, Fraction(1))).crossing
    side, slope = crossing.sides[0], crossing.boundary(10)
    few, many = (step_by_step(side, slope, 3, bits, Budget(60)) for bits in (40, 1000))
    assert_agree(few, many, Fraction(1, 2**36))


@pytest.mark.parametrize(
    ("arm", "method", "bits"),
    [
        (Poisson(10**12, 10**12 + 10**6), "walk", 30),
        (Binomial("0.5", "0.5000001", 10**14), "walk", 10),
        (Poisson(10**5, 10**5 + 10**3), "walk", 330_000),
        (Normal(0, 1), "zeta", 330_000),
        (Gamma(2, 1, 3), "contour", 100_000),
        (Lattice({700: "1/3", -701: "2/3"}), "roots", 330_000),
        (Categorical(range(1, 151), range(152, 302), normalize=True), "direct", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_run_past_the_memory_limit_is_never_planned(arm, method, bits):
    discount = Fraction(17, 20) if method == "direct" else Fraction(1)
    assert METHODS[method](Series(arm.law, discount)).cost(bits) == math.inf


def test_a_wide_window_is_given_up_before_it_is_built():
    count = Count(Fraction(10**10))
    tracemalloc.start()
    with precision(100), pytest.raises(OutOfTime):
        Increments(count, count.mean, 30, Budget(-1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**6


def test_renewal_masses_get_the_bits_that_fit_in_memory(monkeypatch):
    monkeypatch.setattr(heights, "MAX_BYTES", 20_000)
    walk = simple("0.6").law
    found, work = heights.heights(walk, walk.lattice, Fraction(1), 10, 5000, Budget(60))
    assert work.needs == math.inf
    assert Fraction(2, 3) ** 9 in found.down_renewal[9]
    assert Fraction(1, 2**1000) < found.down_renewal[9].width < Fraction(1, 2**300)
