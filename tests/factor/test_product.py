"""Factors that an exact product proves, and the tail from them, against the other methods."""

import math
import random
from fractions import Fraction as F

import pytest
from flint import arb

import keener
from keener.exact.numbers.balls import precision
from keener.exact.numbers.interval import Interval
from keener.series.control.budget import Budget
from keener.series.control.method import Inapplicable
from keener.series.factor import guess
from keener.series.factor.lundberg import lundberg
from keener.series.factor.product import Factoring, FactorProduct
from keener.series.factor.wiener_hopf import FactorCones, FactorContour, FactorRoots
from keener.series.laws.law import StepLaw
from keener.series.laws.mixture import mixture
from keener.series.maximum.tail import tail
from keener.series.maximum.tail.lattice import CircleMasses, ProductHeights, RootMasses
from keener.series.maximum.tail.maximum import FiniteMaximum
from keener.series.maximum.tail.overshoots import LadderHeights, OvershootBlocks

AMPLE = Budget(math.inf)
CLAIMS = "lattice(0:0.9 100:0.06 500:0.03 1000:0.01)"


def listed(seed):
    draw = random.Random(seed)
    rise = draw.choice([17, 23, 29])
    steps = {rise: F(1, 4), draw.randint(-9, 9): F(1, 4), -draw.randint(18, 22): F(1, 2)}
    return StepLaw.listed({F(step): mass for step, mass in steps.items()})


def count(law, scale, less):
    return law.scaled(F(scale)) - StepLaw.constant(F(less))


POISSON = count(StepLaw.poisson(F(1)), 20, 31)
COUNTS = [
    POISSON,
    count(StepLaw.geometric(F(1, 2)), 11, 40),
    count(StepLaw.binomial(6, F(3, 4)), 15, 77),
    count(StepLaw.poisson(F(2)), -13, -15),
]


def balls(factor):
    return [*factor.upper, factor.tie, factor.lower]


def agree(first, second):
    return all(a.overlaps(b) for a, b in zip(first, second, strict=True))


def problem_of(law, points):
    return FiniteMaximum(law, AMPLE).problem(Interval(F(min(points)), F(max(points))), 1)


def blocks(problem, factors, root, reach, point):
    masses = factors.heights_below(root, reach, point)
    heights = LadderHeights(masses, point, root, (-factors.upper(0)[0]).exp())
    return OvershootBlocks(problem, heights, AMPLE)


def tails(kind, law, points, bits):
    problem = problem_of(law, points)
    method = kind(problem)
    curve = method.run(bits, AMPLE)
    with precision(method.working_bits(bits)):
        values = [curve.at(F(n)) for n in points]
        for n, value in zip(points, values, strict=True):
            assert value.rad() * (problem.root * n).exp() < arb(2) ** -bits
    return values


@pytest.mark.parametrize(
    ("law", "other"),
    [*((listed(seed), FactorRoots) for seed in range(4)), *((law, FactorCones) for law in COUNTS)],
)
def test_the_factor_agrees_with_the_roots_or_the_cones(law, other):
    contour = FactorContour(law, AMPLE)
    exact = balls(other(contour).run(60, AMPLE))
    for bits in (1, 120):
        found = balls(FactorProduct(contour).run(bits, AMPLE))
        assert agree(found, exact)
        assert max(value.rad() / (1 + abs(value)) for value in found) < arb(2) ** -bits


@pytest.mark.parametrize("seed", range(4))
def test_the_tail_agrees_with_the_roots(seed):
    for points in ([0], [0, 1, 16, 17, 18, 40], [333, 350, 3000, 334]):
        exact = tails(RootMasses, listed(seed), points, 50)
        for bits in (1, 50):
            assert agree(tails(ProductHeights, listed(seed), points, bits), exact)


@pytest.mark.parametrize(
    "law", [*COUNTS, mixture([(POISSON, F(2, 3)), (COUNTS[1] + COUNTS[3], F(1, 3))])]
)
def test_the_tail_of_counts_agrees_with_the_circle(law):
    points = [0, 9, 300]
    exact = tails(CircleMasses, law, points, 20)
    for bits in (1, 30):
        assert agree(tails(ProductHeights, law, points, bits), exact)


@pytest.mark.parametrize("fault", ["rounding", "cut count", "heights", "depths"])
@pytest.mark.parametrize("size", [8, 14])
def test_poor_factors_still_enclose(fault, size, monkeypatch):
    contour = FactorContour(POISSON, AMPLE)
    exact = balls(FactorProduct(contour).run(60, AMPLE))
    points = [0, 5, 70, 400]
    exact += tails(ProductHeights, POISSON, points, 60)
    if fault == "rounding":
        monkeypatch.setattr(Factoring, "point", lambda *_: size + 14)
    if fault == "cut count":
        monkeypatch.setattr(Factoring, "_last", lambda *_: size // 2 + 4)
    residual = guess.Factors._residual

    def spoiled(factors):
        """One mass is too large."""
        row = getattr(factors, fault)
        row[9] += 1 << factors.point - size - 6
        return residual(factors)

    if fault in ("heights", "depths"):
        monkeypatch.setattr(guess.Factors, "_residual", spoiled)
    with precision(200):
        factors = Factoring(POISSON, contour.start).factors(60, AMPLE)
        root = lundberg(POISSON, contour.start, AMPLE)
        curve = blocks(problem_of(POISSON, points), factors, root, 250, 60)
        found = [*factors.upper(4), factors.lower(arb(0)), factors.lower((-root).exp())]
        found += [curve.at(F(n)) for n in points]
    assert agree(found, exact)
    assert 2**-40 < factors.error < 2**-4
    assert curve.heights(1) <= 2**60  # the true heights have the total 1


@pytest.mark.parametrize(("reach", "point"), [(20, 60), (60, 60), (200, 14), (200, 22)])
def test_few_heights_or_few_bits_still_enclose_the_tail(reach, point):
    points = [0, 19, 20, 150, 900]
    problem = problem_of(POISSON, points)
    with precision(200):
        factors = Factoring(POISSON, problem.saddle).factors(60, AMPLE)
        root = lundberg(POISSON, problem.saddle, AMPLE)
        curve = blocks(problem, factors, root, reach, point)
        found = [curve.at(F(n)) for n in points]
    assert agree(found, tails(ProductHeights, POISSON, points, 50))
    assert found[0].rad() < 0.2


def test_a_block_that_comes_too_late_says_nothing():
    curve = ProductHeights(problem_of(POISSON, [0, 900])).run(20, AMPLE)
    curve.budget = Budget(-1)
    assert curve.at(F(900)).contains(*tails(ProductHeights, POISSON, [900], 20))


def test_a_useless_guess_proves_nothing(monkeypatch):
    monkeypatch.setattr(guess, "_exponential", lambda series: series * 0 + 1)
    factor = FactorProduct(FactorContour(POISSON, AMPLE)).run(20, AMPLE)
    assert not any(value.is_finite() for value in balls(factor))
    curve = ProductHeights(problem_of(POISSON, [30])).run(20, AMPLE)
    assert curve.heights.is_zero()
    assert curve.at(F(30)).contains(arb(0).union(arb(1) / 10))


def test_a_nearly_balanced_coin_is_left_to_the_roots():
    coin = StepLaw.listed({F(1): F("0.4999999"), F(-1): F("0.5000001")})
    with pytest.raises(Inapplicable):
        FactorProduct(FactorContour(coin, AMPLE))


def test_a_ruin_problem_with_decimals():
    """The figures are those of a plain FFT in doubles."""
    report = keener.walk(f"{CLAIMS} - 34.1", above=5000, percentile=99, digits=10)
    assert f"{report.max_tail:.9f}" == "0.173196993"
    assert report.max_percentile.lower == report.max_percentile.upper == 13549
    assert min(report[key].digits for key in report) >= 10


def test_eight_digits_may_pass_the_quick_time_limit(monkeypatch):
    monkeypatch.setattr("keener.results.goal.QUICK_TIME_LIMIT", 1e-3)
    monkeypatch.setattr("keener.results.refine._PATIENCE", 10**5)
    report = keener.walk(f"34.1 - {CLAIMS}")
    assert min(report[key].digits for key in report) >= 8


def test_a_wide_value_beside_the_tail_does_not_raise_the_bits_of_the_tail(monkeypatch):
    asked = []

    def watched(law, points, bits, budget):
        asked.append(bits)
        assert len(asked) <= 2
        return tail(law, points, bits, budget)

    monkeypatch.setattr("keener.quantities.walks.tail", watched)
    report = keener.walk("237*bernoulli(1e-40) - 137", above=150)
    assert report.max_tail.digits >= 25
