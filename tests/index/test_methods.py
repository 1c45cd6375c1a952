"""Any two methods that apply must overlap, from one bit up, and be as narrow as asked."""

import itertools
from fractions import Fraction

import mpmath
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import (
    THREE,
    TIED,
    assert_agree,
    assert_near,
    categoricals,
    discounts,
    interval,
    simple,
    sums,
)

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
    Normal,
    Poisson,
)
from keener.series.control.budget import Budget, OutOfTime
from keener.series.index import METHODS
from keener.series.index.choosing import applicable
from keener.series.index.spitzer import Series
from keener.series.index.squeeze import crude_sums

shares = st.integers(1, 19).map(lambda k: Fraction(k, 20))
rates = st.integers(1, 40).map(lambda k: Fraction(k, 4))
score_laws = st.dictionaries(st.integers(-4, 4), st.integers(1, 9), min_size=2, max_size=4).filter(
    lambda law: min(law) < 0 < max(law) and sum(k * mass for k, mass in law.items())
)
FAMILIES = {
    "categorical": categoricals(5),
    "bernoulli": st.builds(Bernoulli, shares, shares),
    "binomial": st.builds(Binomial, shares, shares, st.integers(1, 6)),
    "geometric": st.builds(Geometric, shares, shares),
    "negbin": st.builds(NegativeBinomial, shares, shares, rates.filter(bool)),
    "lattice": st.builds(Lattice, score_laws, normalize=st.just(True)),
    "poisson": st.builds(Poisson, rates, rates),
    "normal": st.builds(Normal, rates, rates, rates),
    "exponential": st.builds(Exponential, rates, rates),
}


@pytest.mark.parametrize("family", FAMILIES)
@given(data=st.data(), discount=discounts, halves=st.booleans())
def test_methods_agree(family, data, discount, halves):
    arm = data.draw(FAMILIES[family])
    assume(not arm.law.uninformative)
    series = Series(arm.law, discount, halves)
    results = [crude_sums(series), applicable(series, "squeeze")[0].run(8, Budget(5))]
    for method in applicable(series):
        bits = data.draw(st.integers(1, 12) | st.integers(13, 60))
        if method.cost(bits) < 0.45:
            may_fall_short = method.anytime and halves
            results.append(found := method.run(bits, Budget(0.3 if may_fall_short else 20)))
            assert may_fall_short or found.accuracy(halves) >= bits - 1
    for first, second in itertools.combinations(results, 2):
        for a, b in zip((first.total, *first.halves), (second.total, *second.halves), strict=True):
            assert_agree(a, b, 30)


def index(arm, discount=1):
    return keener.index(arm, discount, digits=8)


@given(categoricals(), discounts, st.randoms())
def test_the_index_ignores_the_states_labels_and_splits(arm, discount, random):
    pairs = list(zip(arm.theta1, arm.theta2, strict=True))
    random.shuffle(pairs)
    (p, q), *rest = pairs
    theta1, theta2 = zip((p / 3, q / 3), *rest, (2 * p / 3, 2 * q / 3), strict=True)
    assert_agree(
        index(arm, discount), index(Categorical(theta2, theta1), discount), Fraction(1, 10**8)
    )


@given(categoricals(5), discounts)
def test_merging_outcomes_never_raises_the_index(arm, discount):
    merged = Categorical(*([law[0] + law[1], *law[2:]] for law in (arm.theta1, arm.theta2)))
    assert index(merged, discount).lower <= index(arm, discount).upper


def summed_by_mpmath(term, count, discount):
    """Σ βⁿ·part/n for each part of the term, at 30 digits."""
    with mpmath.workdps(30):
        beta = mpmath.mpf(discount.numerator) / discount.denominator
        rows = [[beta**n * part / n for part in term(n)] for n in range(1, count)]
        return [Fraction(str(mpmath.fsum(column))) for column in zip(*rows, strict=True)]


def poisson_term(n):
    cut = mpmath.ceil(n * 5 / mpmath.log(6))
    return mpmath.gammainc(cut, 6 * n, regularized=True), mpmath.gammainc(
        cut, 0, n, regularized=True
    )


def geometric_term(n):
    p, q = mpmath.mpf(9) / 10, mpmath.mpf(1) / 5
    cut = mpmath.ceil(n * mpmath.log(p / q) / mpmath.log((1 - q) / (1 - p)))
    return mpmath.betainc(n, cut, p, 1, regularized=True), mpmath.betainc(
        n, cut, 0, q, regularized=True
    )


def gamma_term(n):
    shape = mpmath.mpf(5) / 2 * n
    cut = shape * mpmath.log(4) / 3
    return mpmath.gammainc(shape, 4 * cut, regularized=True), mpmath.gammainc(
        shape, 0, cut, regularized=True
    )


@pytest.mark.parametrize("discount", [Fraction(1), Fraction(3, 4)])
@pytest.mark.parametrize(
    ("arm", "term"),
    [
        (Poisson(6, 1), poisson_term),
        (Geometric(0.9, 0.2), geometric_term),
        (Gamma(4, 1, 2.5), gamma_term),
        (Normal(2, 0), lambda n: [mpmath.ncdf(-mpmath.sqrt(n))] * 2),
    ],
)
def test_families_against_their_textbook_terms(arm, term, discount):
    below, above = summed_by_mpmath(term, 100, discount)
    slack = Interval(Fraction(-1, 10**15), Fraction(1, 10**15))
    for experiment, expected in ((arm, (below, above)), (arm.mirror(), (above, below))):
        series = Series(experiment.law, discount, halves=True)
        for method, bits in itertools.product(applicable(series), (1, 2, 3, 5, 8, 45)):
            if method.cost(bits) < 0.5 and not method.anytime:
                halves = method.run(bits, Budget(20)).halves
                assert_agree(halves.below, slack + expected[0], Fraction(4, 2**bits))
                assert_agree(halves.above, slack + expected[1], Fraction(4, 2**bits))


@pytest.mark.parametrize(
    "arm",
    [
        Bernoulli(0.5, 0.53),
        Bernoulli(0.002, 0.004),
        Bernoulli(0.998, 0.996),
        Binomial(0.31, 0.28, 5),
        Poisson(3.3, 3),
        Poisson(400, 403),
        Geometric(0.5, 0.52),
        Categorical([0.5, 0.4999, 0.0001], [0.47, 0.53, 0]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("discount", [1, "9999/10000"])
def test_blocks_against_the_walk(arm, discount):
    walk = sums(arm, "walk", 22, discount, halves=True)
    for bits in (1, 4, 22):
        blocks = sums(arm, "blocks", bits, discount, halves=True)
        for a, b in zip(walk.halves, blocks.halves, strict=True):
            assert_agree(a, b, Fraction(2, 2**bits))


@pytest.mark.parametrize("arm", [simple("0.50001"), Binomial("0.50001", "0.49999", 3)], ids=repr)
def test_blocks_against_the_roots_past_ten_billion_terms(arm):
    blocks, roots = (sums(arm, method, 40, halves=True) for method in ("blocks", "roots"))
    assert blocks.terms > 10**10
    for a, b in zip(blocks.halves, roots.halves, strict=True):
        assert_agree(a, b, Fraction(1, 2**39))


def test_blocks_against_the_squeeze_off_the_lattice():
    arm = Bernoulli(0.3, "0.3000000001")
    assert_agree(sums(arm, "blocks", 30).total, sums(arm, "squeeze", 30).total, Fraction(1, 2**28))


@pytest.mark.parametrize(
    "arm",
    [
        TIED,
        Categorical([2, 4, 6, 5, 3], [4, 5, 5, 4, 2], normalize=True),
        Categorical([1, 2, 3, 5, 6, 10], [10, 6, 5, 3, 2, 1], normalize=True),
        Categorical([8, 4, 3, 2], [1, 2, 6, 8], normalize=True),
    ],
    ids=["three", "five", "mirrored", "lattice"],
)
def test_the_sandwich_reaches_twelve_digits_despite_ties(arm):
    other = sums(arm, "types", 42, "1/3").total
    assert_agree(sums(arm, "sandwich", 42, "1/3").total, other, Fraction(1, 10**12))


@pytest.mark.parametrize("discount", ["1/2", "0.99999"])
def test_the_tie_mass_of_an_irrational_lattice_is_discounted(discount):
    arm = Lattice({-3: "1/3", 2: "2/3"})
    found, truth = (sums(arm, m, 8, discount, halves=True) for m in ("sandwich", "roots"))
    assert interval(truth.halves.tie).overlaps(interval(found.halves.tie))
    assert_agree(
        sums(arm, "sandwich", 26, discount).total,
        sums(arm, "roots", 40, discount).total,
        Fraction(1, 2**20),
    )


def test_a_contour_that_runs_out_of_time_still_encloses():
    arm = Gamma(1, 1000, "1/1000")
    with pytest.raises(OutOfTime):
        applicable(Series(arm.law, Fraction(1)), "contour")[0].run(3000, Budget(0.05))
    assert keener.index(arm, digits=30) in keener.index(arm, time_limit=0.001)


def test_many_outcomes_with_ties():
    counts = list(range(20, 70))
    assert keener.index(Categorical(counts, counts[::-1], normalize=True), digits=12).digits >= 12


def test_geometric_and_gamma_arms_in_either_order():
    assert keener.index(Geometric("1/3", "2/3")) == Fraction(1, 4)
    for arm in (Gamma(1, 2, 1), Exponential(2, 1)):
        assert_near(keener.index(arm, method="contour", digits=12), "0.153426409720")


@pytest.mark.parametrize(
    ("arm", "discount", "printed"),
    [
        (Normal(1, 0), "1e-18", "0.999999999999999999382925"),
        (Normal(7.08, 0), 1, "0.9995997"),
        (Normal(7.0898, 0), 1, "0.9996071"),
        (Gamma(2, 1, "1e18"), 1, "1.000000000000000000000000"),
        (Bernoulli(1 - Fraction(1, 10**400), "1e-400"), 1, "1.000000000000000000000000"),
        (Poisson(2, 0), 0.5, "0.932332358381693654053"),
        (Binomial(0, 0.001, 1000), 1, "0.632304575229"),
        (THREE, "1e-400", "1.000000000000000000000000"),
    ],
    ids=repr,
)
def test_extreme_arms(arm, discount, printed):
    found = keener.index(arm, discount, digits=30)
    assert_near(found, printed)
    assert found.upper <= 1


def test_a_tiny_gamma_shape():
    """For a small shape the index is nearly proportional to it."""
    small, smaller = (keener.index(Gamma(2, 1, shape), digits=10) for shape in ("1e-4", "1e-8"))
    assert small / smaller / 10**4 in Interval(Fraction(99, 100), Fraction(1))


@pytest.mark.parametrize("exponent", [9, 40, 150, 154, 2000])
def test_arms_far_too_weak_for_doubles(exponent):
    gap = Fraction(1, 10**exponent)
    exact = keener.index(simple(Fraction(1, 2) + gap))
    assert exact == 4 * gap**2 / (Fraction(1, 2) + gap)
    bent = keener.index(Bernoulli(Fraction(1, 2) + gap, Fraction(1, 2) - gap + gap**3), digits=8)
    assert abs((bent / exact - 1).upper) < Fraction(1, 10**7)
    three = Categorical([1 + gap, 1, 1 - gap], [1, 1 + gap, 1 - gap], normalize=True)
    assert_near(keener.index(three, digits=6) / gap**2, "0.333333")


@pytest.mark.parametrize(
    "arm",
    [Bernoulli("1e-30", "2e-30"), Poisson("1e-30", "2e-30"), Binomial("1e-31", "2e-31", 10)],
    ids=repr,
)
def test_a_very_rare_event(arm):
    """In the limit this is a Poisson process, for which W is the rate times 1 − log 2."""
    assert_near(keener.index(arm, digits=13) * 10**30, "0.306852819440")


def test_out_of_reach_carries_the_best_enclosure():
    arm = Categorical(range(1, 501), [(7 * k) % 500 + 1 for k in range(500)], normalize=True)
    with pytest.raises(keener.OutOfReach, match="out of reach") as caught:
        keener.index(arm, digits=100, time_limit=2)
    assert 4 <= caught.value.best.digits < 100
    assert caught.value.best.overlaps(keener.index(arm, digits=3))


@pytest.mark.parametrize("method", ["direct", "walk", "types"])
def test_a_forced_method_past_its_reach_still_encloses(method):
    with pytest.raises(keener.OutOfReach) as caught:
        keener.index(Bernoulli(0.5, 0.500001), digits=30, method=method, time_limit=0.2)
    assert keener.index(Bernoulli(0.5, 0.500001), digits=8) in caught.value.best


@pytest.mark.parametrize(
    ("arm", "method"),
    [
        (THREE, "walk"),
        (THREE, "roots"),
        (Normal(7, 0), "zeta"),
        (Normal(1, 0), "direct"),
        (Gamma(1, 2, 2), "lambert"),
        (THREE, "guess"),
    ],
)
def test_each_method_checks_its_hypotheses(arm, method):
    with pytest.raises(keener.InputError, match="method"):
        keener.index(arm, method=method)


@pytest.mark.parametrize(
    ("arm", "discount", "digits", "method"),
    [
        (simple("2/3"), 0.9, 30, "roots"),
        (Bernoulli(0.7, 0.4), 1, 30, "walk"),
        (Bernoulli(0.5, 0.501), 1, 10, "blocks"),
        (THREE, 0.9, 30, "types"),
        (Categorical([1, 2, 3, 4], [3, 3, 2, 2], normalize=True), 1, 10, "sandwich"),
        (
            Categorical(range(1, 9), [7, 3, 11, 13, 17, 2, 5, 19], normalize=True),
            "1e-9",
            30,
            "direct",
        ),
    ],
)
def test_the_chooser(arm, discount, digits, method):
    assert keener.index(arm, discount, digits=digits).work[0].method == method


def test_a_thousand_digits_by_two_methods():
    arm = Bernoulli("4/7", "1/7")
    walk, roots = (keener.index(arm, 0.9, digits=1000, method=m) for m in ("walk", "roots"))
    assert_agree(walk, roots, Fraction(1, 10**1000))


def test_each_method_is_listed_under_its_own_name():
    assert [method.name for method in METHODS.values()] == list(METHODS)
