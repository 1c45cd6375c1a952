"""Each bound against what it bounds, apart from the sum that uses it."""

import math
import random
import tracemalloc
from fractions import Fraction

import mpmath
import pytest
from flint import acb, arb, fmpq_poly
from hypothesis import assume, given
from hypothesis import strategies as st
from support import assert_agree, categoricals, discounts, interval, simple, sums

import keener
from keener import Bernoulli, Binomial, Categorical, Gamma, Geometric, Lattice, Normal, Poisson
from keener.exact.numbers.balls import ball, log, precision
from keener.series.engine.budget import Budget, OutOfTime
from keener.series.engine.quadrature import integrate
from keener.series.engine.strides import strides
from keener.series.ladders import heights
from keener.series.steps import path
from keener.series.sums import METHODS, direct
from keener.series.sums.aliasing import aliasing
from keener.series.sums.counts import blocks, harmonic, walk
from keener.series.sums.counts.increments import Increments, SharedWindow
from keener.series.sums.counts.interpolation import Ellipse, SummandBounds, choose_nodes
from keener.series.sums.counts.laws import BinomialCount, PoissonCount
from keener.series.sums.counts.rare import rare_head
from keener.series.sums.counts.walk import step_by_step
from keener.series.sums.counts.weights import BlockRules
from keener.series.sums.counts.words import Moments, boundary_word, cut
from keener.series.sums.spitzer import Series
from keener.series.sums.squeeze import crude_sums
from keener.series.sums.zeta_values import zeta_at_half_integers

chances = st.fractions(Fraction(1, 100), Fraction(99, 100), max_denominator=100)


@given(categoricals(3), discounts, st.integers(0, 5))
def test_the_tail_bound_covers_exact_terms(arm, discount, kept):
    assume(not arm.walk.uninformative)
    omitted = sum(discount**t.n * t.term / t.n for t in keener.terms(arm, 14)[kept:])
    with precision(64):
        assert omitted <= interval(Series(arm.walk, discount).tail(kept)).upper


def last_term(method, slope, terms, bits):
    *_, (start, word) = method._pieces(
        slope, terms, blocks.BlockBits.choose(method.crossing.sides[0].law, slope, terms, bits)
    )
    return start + word.length


def letters(word):
    return (
        [int(word.drift < 0)] if word.parts is None else [x for p in word.parts for x in letters(p)]
    )


@given(st.fractions(0, 3, max_denominator=500), st.integers(20, 400), st.integers(2, 19))
def test_blocks_spell_the_boundary(slope, terms, head):
    pieces = list(cut(boundary_word(slope, terms), head, terms))
    first, last = pieces[0][0], pieces[-1][0] + pieces[-1][1].length
    expected = [
        int(n * slope) - int((n - 1) * slope) - int(slope) for n in range(first + 1, last + 1)
    ]
    assert [x for _, word in pieces for x in letters(word)] == expected
    assert head / 2 <= first <= head
    assert terms <= last <= 2 * terms
    assert all(word.length <= start for start, word in pieces)


@pytest.mark.parametrize("columns", [3, 40, 41, 85])
def test_the_moments_of_a_word_are_its_sums(columns):
    slope = Fraction(11, 37)
    word = boundary_word(slope, 30)
    with precision(200):
        found = Moments(4, columns, Budget(60)).of(word)
    for matrix, counted in ((found.up, letters(word)), (found.every, [1] * word.length)):
        points = [(Fraction(i, word.length), i * slope % 1) for i, c in enumerate(counted, 1) if c]
        assert (matrix.nrows(), matrix.ncols()) == (4, columns)
        for u, row in enumerate(matrix.tolist()):
            for v, entry in enumerate(row):
                assert sum(x**u * theta**v for x, theta in points) in interval(entry)
                assert entry.rad() < 2.0**-100


def test_the_boundary_is_exact_beside_a_fraction():
    for nudge, floor in ((1, 4), (-1, 5)):
        arm = Bernoulli(Fraction(2, 3) - Fraction(nudge, 10**60), "1/3")
        crossing = METHODS["walk"](Series(arm.walk, Fraction(1))).crossing
        assert crossing.mirrored == (floor == 5)
        assert int(10 * crossing.slope(100)) == 4


@pytest.mark.parametrize(
    "count",
    [BinomialCount(Fraction(1, 2), 1), BinomialCount(Fraction(3), 10), PoissonCount(Fraction(3))],
)
def test_stirlings_bound_holds_at_complex_points(count):
    slope, rng, worst = count.mean * Fraction(101, 100), random.Random(1), arb(0)
    with precision(100):
        kernel = Increments(count, slope, 20, Budget(60))
        bounds, (eta, psi) = SummandBounds([kernel], slope), count.natural()
        for _ in range(200):
            x, reach = rng.uniform(400, 4000), rng.uniform(1, 30)
            t = acb(x - 1, rng.uniform(-x, x) * rng.randrange(2))
            k = t * ball(slope) - reach * acb(rng.random() * 2).exp_pi_i()
            mass = (count.bases(t, [k])[0] + k * eta + t * psi).exp()
            bound = bounds.masses(arb(x), reach - bounds.offset, 0)
            worst = worst.max(abs(mass) / bound)
    assert 0.3 < worst < 1


@pytest.mark.parametrize("arm", [Bernoulli(0.5, 0.52), Poisson(3.2, 3)], ids=repr)
@pytest.mark.parametrize("coarse", ["along", "across"])
def test_the_error_of_a_block_covers_too_few_nodes(arm, coarse, monkeypatch):
    """The sums stop at the same term, so no tail hides the error."""

    def few_nodes(*arguments):
        block = choose_nodes(*arguments)
        nodes = {"along": 4, "across": 2}[coarse]
        return block._replace(**{coarse: getattr(block, coarse)._replace(nodes=nodes)})

    monkeypatch.setattr(blocks, "choose_nodes", few_nodes)
    method = METHODS["blocks"](Series(arm.walk, Fraction(1)))
    slope, terms = method.crossing.slope(20_000), 10_000
    last = last_term(method, slope, terms, 40)
    found = method._side_sums(slope, terms, 40, Budget(60))
    for side, value in zip(method.crossing.sides, found, strict=True):
        truth = step_by_step(side, slope, last, 40, Budget(60)).sum
        assert interval(truth) in interval(value)
        assert abs(truth - value.mid()) > 2.0**-36


@pytest.mark.parametrize("kind", ["up", "every"])
@pytest.mark.parametrize("arm", [Bernoulli(0.5, 0.52), Poisson(3.2, 3)], ids=repr)
def test_weights_from_rough_moments_are_paid_for(arm, kind, monkeypatch):
    """One kind of moments is moved within wider balls, as a low precision would move it."""
    exact_moments = Moments.of

    def rough(self, word):
        found = exact_moments(self, word)
        return found._replace(**{kind: getattr(found, kind) * arb(1 + 2.0**-30, 2.0**-29)})

    monkeypatch.setattr(Moments, "of", rough)
    method = METHODS["blocks"](Series(arm.walk, Fraction(1)))
    slope, terms = method.crossing.slope(60_000), 30_000 if isinstance(arm, Bernoulli) else 3000
    last = last_term(method, slope, terms, 40)
    found = method._side_sums(slope, terms, 40, Budget(60))[0]
    truth = step_by_step(method.crossing.sides[0], slope, last, 60, Budget(60)).sum
    assert interval(truth) in interval(found)
    assert abs(truth - found.mid()) > 2.0**-38


def exact_partial(side, slope, terms):
    s, tails = side.law.mean, []
    for n in range(1, terms + 1):
        counts = range(int(n * slope) + 1)
        tails.append(sum(math.comb(n, k) * s**k * (1 - s) ** (n - k) for k in counts))
    tails = [tail - 1 + side.start for tail in tails]
    return tails[-1], sum(side.discount**n * tail / n for n, tail in enumerate(tails, 1))


@given(chances, chances, st.sampled_from(["1", "9/10", "1/3"]), st.integers(1, 40), st.booleans())
def test_the_walk_in_integers_allows_for_its_rounding(p, q, discount, terms, rough):
    assume(p != q)
    crossing = METHODS["walk"](Series(Bernoulli(p, q).walk, Fraction(discount))).crossing
    slope, bits = crossing.slope(terms), 20 if rough else 90
    for side in crossing.sides:
        with precision(bits):
            found = walk._bernoulli_steps(side, slope, terms, Budget(60))
        for truth, value in zip(exact_partial(side, slope, terms), found, strict=True):
            with precision(400):
                assert value.contains(ball(truth))
        assert found.sum.rad() < 2.0 ** (16 - bits)


@given(chances, chances, st.sampled_from(["1", "999/1000", "1/3"]), st.integers(1, 90))
def test_chunks_allow_for_the_end_of_the_sum_by_parts(p, q, discount, terms):
    assume(p != q)
    method = METHODS["chunks"](Series(Bernoulli(p, q).walk, Fraction(discount)))
    slope = method.crossing.slope(2 * terms)
    found = method._side_sums(slope, terms, 3000, Budget(60))
    for side, value in zip(method.crossing.sides, found, strict=True):
        with precision(4000):
            assert value.contains(ball(exact_partial(side, slope, terms + 1)[1]))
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


def test_a_narrow_window_is_paid_for(monkeypatch):
    method = METHODS["blocks"](Series(Poisson(3.2, 3).walk, Fraction(1)))
    slope, side = method.crossing.slope(8000), method.crossing.sides[0]
    truth = step_by_step(side, slope, 50, 60, Budget(60))
    narrow = step_by_step(side, slope, 50, 3, Budget(60))
    for exact, found in zip(truth, narrow, strict=True):
        assert interval(exact) in interval(found)
        assert abs(exact - found.mid()) > 1e-9
    last = last_term(method, slope, 4000, 40)
    monkeypatch.setattr(
        blocks, "Increments", lambda law, slope, _, budget: Increments(law, slope, 14, budget)
    )
    found = method._side_sums(slope, 4000, 40, Budget(60))[0]
    assert interval(step_by_step(side, slope, last, 40, Budget(60)).sum) in interval(found)


@pytest.mark.parametrize("discount", [Fraction(1), Fraction(9999, 10000)])
@pytest.mark.parametrize(
    "arm", [Bernoulli(0.001, 0.002), Poisson(0.001, 0.002), Binomial(0.0003, 0.0005, 4)], ids=repr
)
def test_the_closed_head_is_the_walk(arm, discount):
    crossing = METHODS["walk"](Series(arm.walk, discount)).crossing
    slope = crossing.slope(10_000)
    with precision(100):
        for side in crossing.sides:
            pairs = zip(
                rare_head(side, slope, 5000, Budget(60)),
                step_by_step(side, slope, 5000, 80, Budget(60)),
                strict=True,
            )
            for closed, walked in pairs:
                assert_agree(closed, walked, Fraction(1, 2**70))


@pytest.mark.parametrize("count", [1, 3, 10, 400])
@pytest.mark.parametrize("discount", [Fraction(1), Fraction(99, 100), Fraction(1, 3)])
def test_harmonic_sums_even_where_the_expansion_stalls(count, discount):
    with precision(100):
        found = interval(harmonic.harmonic(count, -log(discount)))
    assert sum(discount**n / n for n in range(1, count + 1)) in found
    assert found.width < max(Fraction(1, 200**count), Fraction(1, 2**85))


def test_the_direct_sum_rounds_outward():
    intervals = direct.MpmathIntervals(10, Lattice({1: 0.25, -2: 0.75}).walk.lattice)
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


def test_the_tie_allows_for_passes_that_stop_at_different_terms(monkeypatch):
    method = METHODS["walk"](Series(simple("0.55").walk, Fraction(1), halves=True))
    truth, side_sums = sums(simple("0.55"), "roots", 40).halves.tie, method._side_sums
    stops = iter([2, 1])
    monkeypatch.setattr(
        method,
        "_side_sums",
        lambda slope, terms, *rest: side_sums(slope, terms * next(stops), *rest),
    )
    assert interval(truth) in interval(method.run(1, Budget(60)).halves.tie)


def test_the_exponential_integral_of_a_wide_ball():
    with precision(100):
        assert harmonic._exponential_integral(arb(0.5, 0.01)).contains(arb(0.505).expint(1))


@pytest.mark.parametrize("x", ["1e-200", "0.3", "80", "99.9", "100.1", "1e9"])
def test_the_exponential_integral_against_mpmath(x):
    with mpmath.workdps(200):
        written = mpmath.nstr(mpmath.e1(mpmath.mpf(x)), 190)
    with precision(100):
        found = harmonic._exponential_integral(arb(x))
    with precision(700):
        assert found.contains(arb(written))
    assert found.rad() < 2.0**-88


@pytest.mark.parametrize("part", ["tail", "sum"])
def test_a_blocks_error_enters_both_its_sums(part):
    method = METHODS["blocks"](Series(Bernoulli(0.5, 0.52).walk, Fraction(1)))
    slope, sides = method.crossing.slope(20_000), method.crossing.sides
    start, word = next(cut(boundary_word(slope, 10_000), 2000, 10_000))
    with precision(150):
        kernels = [Increments(side.law, slope, 60, Budget(60)) for side in sides]
        block = choose_nodes(start, word, SummandBounds(kernels, slope), 4)
        before = [step_by_step(side, slope, start, 100, Budget(60)) for side in sides]
        rule = BlockRules([block], slope, 100, Budget(60)).of(block)
        shared = SharedWindow(kernels, block.across.nodes, Budget(60))
        rows = blocks._row_sums(rule, shared, slope, Budget(60))
        found = blocks._advance(before, sides, block, rule, rows)[0]
    truth = step_by_step(sides[0], slope, start + word.length, 100, Budget(60))
    assert interval(getattr(truth, part)) in interval(getattr(found, part))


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
    crude = interval(crude_sums(Series(arm.walk, Fraction(1))).total)
    for found in crude, interval(sums(arm, "squeeze", 8).total):
        assert truth in found
        assert found.width < 1.4


def test_aliasing_covers_an_atom_at_zero():
    """With M = −log(1 − 1/2) at 0, the periodisation adds M·2/(e^(P/2) − 1)."""
    with precision(64):
        added = arb(2).log() * 2 / arb(4).expm1()
        assert added < aliasing(lambda s: acb(0.5), Fraction(8)) < 1.1 * added


def test_the_error_of_an_ellipse_covers_a_chebyshev_polynomial():
    """T_m vanishes at the nodes, reaches 1 between them, and is at most ϱ^m on the ellipse."""
    assert 1 < Ellipse(arb(3), arb(3) ** 7).error(7) < 7


@pytest.mark.parametrize("mean", ["0.05", "0.3", "3"])
def test_every_block_of_a_very_weak_count_has_an_ellipse(mean):
    """The window grows with the terms, and not only with the bits that are asked for."""
    arm = Poisson(Fraction(mean), Fraction(mean) + Fraction(1, 10**60))
    method = METHODS["blocks"](Series(arm.walk, Fraction(1)))
    terms = method.series.terms(1)
    slope = method.crossing.slope(2 * terms)
    sizes = blocks.BlockBits.choose(method.crossing.sides[0].law, slope, terms, 1)
    with precision(sizes.working):
        kernels = [Increments(s.law, slope, sizes.terms, Budget(60)) for s in method.crossing.sides]
        for start, word in method._pieces(slope, terms, sizes)[:5]:
            block = choose_nodes(start, word, SummandBounds(kernels, slope), sizes.sums)
            assert block.error() < 2.0 ** (1 - sizes.sums)


@pytest.mark.parametrize("indices", [range(0), range(1, 12), range(20, 3, -1)])
def test_strides_cover_their_indices_in_order(indices):
    with precision(2**17):
        parts = list(strides(indices, Budget(60)))
    assert [i for part in parts for i in part] == list(indices)
    assert max(map(len, parts)) <= 3


@pytest.mark.parametrize("arm", [Poisson(3000, 3050), Binomial(0.3, 0.31, 5000)], ids=repr)
def test_a_window_of_many_strides_gives_the_same_sum(arm):
    crossing = METHODS["walk"](Series(arm.walk, Fraction(1))).crossing
    side, slope = crossing.sides[0], crossing.slope(10)
    few, many = (step_by_step(side, slope, 3, bits, Budget(60)).sum for bits in (40, 1000))
    assert_agree(few, many, Fraction(1, 2**36))


@pytest.mark.parametrize(
    ("arm", "method", "bits"),
    [
        (Poisson(10**12, 10**12 + 10**6), "walk", 30),
        (Poisson(10**12, 10**12 + 10**6), "blocks", 30),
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
    assert METHODS[method](Series(arm.walk, discount)).cost(bits) == math.inf


def test_a_wide_window_is_given_up_before_it_is_built():
    count = PoissonCount(Fraction(10**10))
    tracemalloc.start()
    with precision(100), pytest.raises(OutOfTime):
        Increments(count, count.mean, 30, Budget(-1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**6


def test_renewal_masses_get_the_bits_that_fit_in_memory(monkeypatch):
    monkeypatch.setattr(heights, "MAX_BYTES", 20_000)
    walk = simple("0.6").walk
    found, work = heights.heights(walk, walk.lattice, Fraction(1), 10, 5000, Budget(60))
    assert work.needs == math.inf
    assert Fraction(2, 3) ** 9 in found.down_renewal[9]
    assert Fraction(1, 2**1000) < found.down_renewal[9].width < Fraction(1, 2**300)
